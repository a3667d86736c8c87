import { once } from 'node:events';
import { createServer as createHttpServer } from 'node:http';
import { connect, createServer } from 'node:net';
import { checkNotifier } from '@outerloop/notifier';
import { execa } from 'execa';
import { ImapFlow } from 'imapflow';
import { expect, onTestFinished, test, vi } from 'vitest';
import { compose, replyTo } from '../../../test/support/mail.ts';
import { useRedis } from '../../../test/support/system.ts';
import { FILES, misread, setting } from './corpus.ts';
import { startDovecot, USER } from './dovecot.ts';
import { ADMIN, CFO, LEAD, startWorld } from './world.ts';

const redis = useRedis();
const email = { from: USER, receiver: 'mx.example.com' };
const VERDICT = 'Authentication-Results: mx.example.com; dmarc=pass header.from=example.com\r\n';
const yesTo = async (request) => VERDICT + (await compose(replyTo(await request.mailTo(LEAD), 'approve')));
const taken = (...worlds) =>
  worlds.flatMap(({ logs }) => logs).filter((line) => line.includes('A mail came in')).length;

async function listening(server) {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  return server.address().port;
}

test('each of the sixty replies gives its outcome over IMAP, and two notifiers take each once', async () => {
  const dovecot = await startDovecot();
  const env = { IMAP_URL: dovecot.url, SMTP_LISTEN: '' };
  const world = await startWorld(redis, { agent: setting.agent, config: { people: setting.people, email }, env });
  const copy = await world.copy();
  const allTaken = () => expect.poll(() => taken(world, copy), { timeout: 60_000 }).toBe(60);
  expect(await misread(world, FILES, (raw) => dovecot.deliver(VERDICT + raw), allTaken)).toEqual([]);
  expect(taken(world, copy)).toBe(60);
});

test('the mailbox is watched again after a broken connection, and nothing that came meanwhile is lost', async () => {
  const dovecot = await startDovecot();
  const sockets = [];
  const port = await listening(
    createServer((socket) => {
      const upstream = connect(dovecot.port, '127.0.0.1');
      for (const each of [socket, upstream]) sockets.push(each.on('error', () => {}));
      socket.pipe(upstream).pipe(socket);
    }),
  );
  const env = { IMAP_URL: dovecot.url.replace(/\d+$/, port) };
  const world = await startWorld(redis, { config: { email: { ...email, maxBytes: 50_000 } }, env });
  const [first, second] = [await world.ask(), await world.ask()];
  dovecot.deliver(await compose({ from: LEAD, text: 'word '.repeat(20_000) }));
  dovecot.deliver(await yesTo(first));
  await first.ended();
  expect((await world.mail.find({ to: ADMIN })).text).toContain('limit of 50000 bytes');

  for (const socket of sockets) socket.destroy();
  dovecot.deliver(await yesTo(second), { seen: true });
  await second.ended();
  expect(world.ran).toHaveLength(2);
});

test('a backlog is taken in batches, and of two answers to one request the earlier decides', async () => {
  const dovecot = await startDovecot();
  const world = await startWorld(redis, { config: { email: { ...email, maxBytes: 50_000 } } });
  const requests = await Promise.all(Array.from({ length: 40 }, () => world.ask()));
  dovecot.deliver(await yesTo(requests[0]), { at: new Date(2020, 0) });
  for (const [at, request] of requests.entries()) {
    // The no is the slower to read, so that a yes would overtake it.
    const reject = replyTo(await request.mailTo(CFO), 'reject', { attachments: [{ content: 'x'.repeat(20_000) }] });
    const both = [VERDICT + (await compose(reject)), await yesTo(request)];
    for (const raw of at % 2 ? both.reverse() : both) dovecot.deliver(raw);
    if (at === 20) dovecot.deliver(await compose({ from: LEAD, text: 'word '.repeat(20_000) }));
  }
  await world.restart({ env: { IMAP_URL: dovecot.url } });
  await expect.poll(() => taken(world), { timeout: 60_000 }).toBe(80);
  const statuses = await Promise.all(requests.map(async (request) => (await request.state()).status));
  expect(statuses).toEqual(requests.map((_, at) => (at % 2 ? 'approved' : 'rejected')));
  await world.mail.find({ to: ADMIN, text: /limit of 50000 bytes/ });
});

test('a mail that Redis was away for stays unread, and counts once it is back', async () => {
  const dovecot = await startDovecot();
  const world = await startWorld(redis, { config: { email }, env: { IMAP_URL: dovecot.url } });
  const [first, second] = [await world.ask(), await world.ask()];
  dovecot.deliver(await yesTo(first));
  await first.ended();
  const yes = await yesTo(second);
  await world.quiet();
  await redis.kill();
  dovecot.deliver(yes);
  await expect.poll(() => world.logs.join()).toContain('The imap connection failed');
  await redis.restart();
  await world.host.connect();
  await second.ended();
  expect(world.ran).toHaveLength(2);
});

test('on a full Redis, a mail that cannot be reported holds up no answer behind it', async () => {
  const dovecot = await startDovecot();
  const config = { email: { ...email, maxBytes: 50_000 } };
  const world = await startWorld(redis, { config, env: { IMAP_URL: dovecot.url } });
  const request = await world.ask();
  const yes = await yesTo(request);
  await world.host.redis.config('SET', 'maxmemory', 1);
  onTestFinished(() => world.host.redis.config('SET', 'maxmemory', 0));
  await expect.poll(() => world.host.store.noRoom()).toBeDefined();
  dovecot.deliver(await compose({ from: LEAD, text: 'word '.repeat(20_000) }));
  dovecot.deliver(yes);
  await request.ended();
  expect(world.logs.join()).toContain('A mail has to wait');
});

test('a mail that was opened and has to wait is not passed over when the connection breaks', async () => {
  const dovecot = await startDovecot();
  const world = await startWorld(redis, { config: { email }, env: { IMAP_URL: dovecot.url } });
  const [first, second] = [await world.ask(), await world.ask()];
  dovecot.deliver(await yesTo(first));
  await first.ended();
  onTestFinished(() => void vi.restoreAllMocks());
  vi.spyOn(world.runtime, 'answer').mockRejectedValueOnce(new Error('Not now.'));
  const { exec } = ImapFlow.prototype;
  vi.spyOn(ImapFlow.prototype, 'exec').mockImplementation(function (...command) {
    if (JSON.stringify(command[1] ?? []).includes('-FLAGS')) this.close();
    return exec.apply(this, command);
  });
  dovecot.deliver(await yesTo(second), { seen: true });
  await second.ended();
  expect(world.logs.join()).toContain('A mail has to wait: Not now.');
});

test('OAuth2 signs in to both servers', async () => {
  const grants = [];
  const port = await listening(
    createHttpServer(async (request, response) => {
      response.setHeader('content-type', 'application/json');
      if (request.url === '/token') {
        grants.push(Object.fromEntries(new URLSearchParams(String(Buffer.concat(await request.toArray())))));
        return response.end(JSON.stringify({ access_token: 'granted', expires_in: 3_600 }));
      }
      response.statusCode = request.headers.authorization === 'Bearer granted' ? 200 : 401;
      response.end(JSON.stringify({ email: USER }));
    }),
  );
  const dovecot = await startDovecot({ introspectAt: `http://127.0.0.1:${port}/who` });
  const oauth2 = {
    tokenUrl: `http://127.0.0.1:${port}/token`,
    clientId: 'app',
    clientSecret: 'of-the-app',
    refreshToken: 'refresh-me',
  };
  const onAuth = ({ accessToken, username }, _, done) =>
    accessToken === 'granted' ? done(null, { user: username }) : done(new Error('No.'));
  const sink = { server: { authOptional: false, authMethods: ['XOAUTH2'], onAuth } };
  const world = await startWorld(redis, { sink, config: { email: { ...email, oauth2 } }, env: { SMTP_URL: '' } });
  await world.restart({
    env: { IMAP_URL: dovecot.url, SMTP_URL: `smtp://${encodeURIComponent(USER)}@127.0.0.1:${world.mail.port}` },
  });

  const request = await world.ask();
  dovecot.deliver(await yesTo(request));
  await request.ended();
  expect(world.ran).toHaveLength(1);
  expect(grants[0]).toEqual({
    grant_type: 'refresh_token',
    refresh_token: 'refresh-me',
    client_id: 'app',
    client_secret: 'of-the-app',
  });
});

test('the doctor names a wrong password', async () => {
  const dovecot = await startDovecot();
  const { host } = await startWorld(redis, { env: { SMTP_URL: '' } });
  const checked = await checkNotifier({ ...host, env: { IMAP_URL: dovecot.url.replace('secret', 'wrong') } });
  expect(checked).toContainEqual({ name: 'mailbox', ok: false, detail: 'IMAP_URL: Authentication failed.' });
});

test('a reply sent with swaks approves', async () => {
  const world = await startWorld(redis);
  const request = await world.ask();
  const { replyTo: to } = await request.mailTo(LEAD);
  await execa('swaks', ['--server', world.mail.env.SMTP_LISTEN, '--from', LEAD, '--to', to, '--body', 'approve'], {
    stdin: 'ignore',
  });
  await request.ended();
  expect(world.ran).toHaveLength(1);
});
