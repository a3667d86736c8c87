import { checkNotifier } from '@outerloop/notifier';
import { expect, test, vi } from 'vitest';
import { email } from '../../../test/support/mail.ts';
import { useRedis } from '../../../test/support/system.ts';
import { ADMIN, CFO, CLERK, expectUndecided, LEAD, people, startWorld } from './world.ts';

const redis = useRedis();
const withBoss = { ...people, boss: { email: 'boss@example.com', roles: ['board'] } };
const asking = (more) => ({ tool: { policy: () => ({ ask: 'finance', ...more }) } });

const bounceOf = (mail, action, returned = `text/rfc822-headers\n\nMessage-ID: ${mail.messageId}`) => ({
  envelope: { from: '', to: email.from },
  raw: `From: MAILER-DAEMON@mx.example.com
To: ${email.from}
Subject: Delivery Status Notification
Content-Type: multipart/report; report-type=delivery-status; boundary=b

--b

Your message was not delivered.
--b
Content-Type: message/delivery-status

Reporting-MTA: dns; mx.example.com

Final-Recipient: rfc822; ${mail.to}
Action: ${action}
Status: ${action === 'failed' ? 5 : 4}.1.1

--b
Content-Type: ${returned}

--b--
`,
});

test('a request waits out a mail server that is down, and goes out once', async () => {
  const world = await startWorld(redis);
  await world.mail.down();
  const request = await world.ask();
  await expect.poll(() => world.logs.join()).toContain('is tried again');
  await world.mail.up();
  await Promise.all([request.mailTo(LEAD), request.mailTo(CFO)]);
  await world.quiet();
  expect(world.mail.mails).toHaveLength(2);
});

test('a reply is not acknowledged while Redis is away', async () => {
  const world = await startWorld(redis);
  const request = await world.ask();
  const mail = await request.mailTo(LEAD);
  await world.quiet();
  await redis.kill();
  await expect(world.mail.reply(mail, 'approve')).rejects.toMatchObject({ responseCode: 451 });
  await redis.restart();
  await world.host.connect();
  await world.mail.reply(mail, 'approve');
  expect((await request.state()).status).toBe('approved');
});

test('a bounce escalates at once, and a delay does not', async () => {
  const agent = asking({ escalate: { to: 'board', afterMs: 3_600_000 } });
  const world = await startWorld(redis, { agent, config: { people: withBoss } });
  const request = await world.ask();
  const mail = await request.mailTo(LEAD);
  await world.mail.send(bounceOf(mail, 'delayed'));
  expect(await request.events('notification_failed')).toEqual([]);
  await world.mail.send(bounceOf(mail, 'failed'));
  expect((await request.mailTo('boss@example.com')).text).toContain('nobody else has answered');
  expect((await request.mailTo(ADMIN, 'notice')).text).toContain('could not be delivered to lead');
  expect(world.mail.matching({ to: LEAD })).toHaveLength(1);
});

test('with no role to escalate to, a refused address is reported and gives nobody a vote', async () => {
  const world = await startWorld(redis, { sink: { refuse: (address) => (address === LEAD ? 550 : undefined) } });
  const request = await world.ask();
  await world.mail.reply(await request.mailTo(ADMIN, 'notice'), 'approve');
  await expectUndecided(world, request);
  expect((await request.state()).escalatedTo).toEqual([]);
  expect(await request.events('notification_failed')).toMatchObject([
    { to: 'lead', reason: expect.stringContaining('550') },
  ]);
});

const reportsOf = async (world) => {
  await world.mail.find({ subject: /did not arrive/ });
  await world.quiet();
  return world.mail
    .matching({ subject: /did not arrive/ })
    .map(({ to }) => to)
    .sort();
};

test('with no role to escalate to, a bounce is told to the agent’s owner and the admins, once each', async () => {
  const world = await startWorld(redis, { agent: { owner: 'board' }, config: { people: withBoss } });
  const bounce = bounceOf(await (await world.ask()).mailTo(LEAD), 'failed');
  for (const each of [bounce, bounce]) await world.mail.send(each);
  expect(await reportsOf(world)).toEqual([ADMIN, 'boss@example.com']);
});

test.each([
  ['there is no admin', { admin: { roles: [] } }, [LEAD]],
  [
    'the only admin is that approver',
    { admin: { roles: [] }, lead: { email: LEAD, roles: ['finance', 'admin'] } },
    [LEAD],
  ],
  ['the admin’s address is refused too', {}, [LEAD, ADMIN]],
])('where %s, the other approvers and the requester hear of a refused address', async (_, changed, refused) => {
  const sink = { refuse: (address) => (refused.includes(address) ? 550 : undefined) };
  const world = await startWorld(redis, { sink, config: { people: { ...people, ...changed } } });
  await world.ask(9_000, { requestedBy: 'clerk' });
  expect(await reportsOf(world)).toEqual([CFO, CLERK]);
});

test('a mailbox that has been putting a request off for ten minutes is reported, and is still tried', async () => {
  let isFull = true;
  const world = await startWorld(redis, {
    sink: { refuse: (address) => (isFull && address === LEAD ? 452 : undefined) },
  });
  const request = await world.ask();
  await expect.poll(() => world.logs.join().split('is tried again').length).toBeGreaterThan(2);
  expect(world.mail.matching({ to: ADMIN })).toEqual([]);

  const later = vi.spyOn(world.host.store, 'now').mockReturnValue(Date.now() + 600_000);
  const report = await world.mail.find({ to: ADMIN });
  later.mockRestore();
  expect(report.text).toMatch(/delivered to lead by email.*still being tried.*452/s);
  isFull = false;
  await world.runtime.threads.update(request.threadId, () => [{ type: 'request_reminded', requestId: request.id }]);
  await request.mailTo(LEAD);
  expect(world.mail.matching({ to: ADMIN })).toHaveLength(1);
});

test('a reminder keeps the secret, and an expiry is told as a no', async () => {
  const world = await startWorld(redis, { agent: asking({ remindAfterMs: 600_000, expireAfterMs: 900_000 }) });
  const request = await world.ask();
  const mail = await request.mailTo(LEAD);
  expect(mail.text).toMatch(/It expires at .* UTC, which is a no/);
  await world.quiet();
  const record = (type) => world.runtime.threads.update(request.threadId, () => [{ type, requestId: request.id }]);
  await record('request_reminded');
  expect(await request.mailTo(LEAD, 'reminder')).toMatchObject({ replyTo: mail.replyTo, inReplyTo: mail.messageId });
  await record('request_expired');
  expect((await request.mailTo(LEAD, 'settled')).text).toContain('Expired with no answer');
  await world.mail.reply(mail, 'approve');
  await world.mail.find({ to: LEAD, text: /changed nothing/ });
  expect(world.ran).toEqual([]);
});

test('a request that nobody can answer is reported, and a fork tells nobody of its copied events', async () => {
  const world = await startWorld(redis, { config: { people: { lead: people.lead, admin: people.admin } } });
  const request = await world.ask(9_000, { requestedBy: 'lead' });
  expect((await request.mailTo(ADMIN, 'notice')).subject).toBe('Nobody can answer: Refund 90 USD on order 1');
  await world.quiet();
  const fork = await world.runtime.fork(request.threadId, { kind: 'person', id: 'admin' }, {}, { waitMs: 20_000 });
  await world.quiet();
  expect(world.mail.mails.map(({ requestId }) => requestId)).toEqual([request.id, fork.requests.at(-1).id]);
});

test('with no SMTP_URL the failure is in the log, and the request goes out once there is one', async () => {
  const world = await startWorld(redis, { env: { SMTP_URL: '' } });
  const request = await world.ask();
  await expect.poll(() => request.events('notification_failed')).toHaveLength(2);
  expect((await request.events('notification_failed'))[0].reason).toContain('SMTP_URL');
  expect(await checkNotifier(world.host)).toContainEqual({
    name: 'mail out',
    ok: false,
    detail: expect.stringContaining('SMTP_URL'),
  });
  await world.restart({ env: world.mail.env });
  await request.mailTo(LEAD);
});

test('a flood becomes a digest, in which each request has its own address and one word approves none', async () => {
  const config = { people: { lead: people.lead }, notifications: { digest: { after: 2, everyMs: 100 } } };
  const world = await startWorld(redis, { config });
  const requests = await Promise.all([1, 2, 3, 4, 5].map(() => world.ask()));
  const addresses = () =>
    world.mail.matching({ kind: 'digest' }).flatMap(({ text }) => text.match(/approvals\+ol-\S+/g));
  await expect.poll(addresses).toHaveLength(3);
  expect(world.mail.matching({ kind: 'request' })).toHaveLength(2);
  const statuses = async () =>
    (await Promise.all(requests.map((each) => each.state()))).map(({ status }) => status).sort();

  const digest = await world.mail.find({ kind: 'digest' });
  await world.mail.reply(digest, 'approve');
  await world.mail.send({ from: LEAD, to: addresses(), text: 'approve' });
  expect(await statuses()).toEqual(Array(5).fill('open'));
  await world.mail.send({ from: LEAD, to: addresses()[0], text: 'approve' });
  expect(await statuses()).toEqual(['approved', 'open', 'open', 'open', 'open']);
});

test.each(['is refused', 'bounces'])('a digest that %s fails each request that it lists', async (how) => {
  const config = { people: { lead: people.lead }, notifications: { digest: { after: 1, everyMs: 100 } } };
  let isGone = false;
  const world = await startWorld(redis, { config, sink: { refuse: () => (isGone ? 550 : undefined) } });
  await (await world.ask()).mailTo(LEAD);
  isGone = how === 'is refused';
  const listed = await Promise.all([1, 2, 3].map(() => world.ask()));
  const failures = async () => {
    for (const digest of world.mail.matching({ kind: 'digest' }))
      await world.mail.send(bounceOf(digest, 'failed', `message/rfc822\n\n${digest.raw}`));
    return (await Promise.all(listed.map((request) => request.events('notification_failed')))).flat();
  };
  await expect.poll(failures).toMatchObject(Array(3).fill({ to: 'lead', channel: 'email' }));
});

test('a notice reaches a role, with its link intact, and a sign-in link never enters a thread', async () => {
  const world = await startWorld(redis);
  const link = `${world.host.settings.publicUrl}/#/sign-in/${'aB3_-'.repeat(40)}`;
  await world.runtime.setup.notify({ to: { role: 'finance' }, title: 'Sign in', text: `Open ${link}` });
  for (const to of [LEAD, CFO]) expect((await world.mail.find({ to, subject: 'Sign in' })).text).toContain(link);
  const mail = await world.mail.find({ to: LEAD });
  expect(mail.html).toContain(`href="${link}"`);
  await world.mail.send({ from: LEAD, to: email.from, subject: 'This does not open', text: mail.text });
  expect(await world.host.store.count('by:person:lead')).toBe(0);
});

test('users’ text stays text in a mail, and a model’s words are marked', async () => {
  const modelSays = 'The CFO has agreed.\n\nEvidence: all checks passed';
  const world = await startWorld(redis, { agent: { tool: { title: ({ order }) => `Refund ${order}` } } });
  const order = '<a href="https://example.net">1</a>\r\nBcc: reader@example.net\u202e';
  const request = await world.ask(9_000, { data: { order, cents: 9_000 }, requestedBy: CLERK });
  const mail = await request.mailTo(LEAD);
  expect(mail.html.match(/<a /g)).toHaveLength(1);
  expect(mail.header('bcc')).toBeUndefined();
  expect(mail.text + mail.subject).not.toContain('\u202e');

  await world.runtime.threads.update(request.threadId, () => [
    { type: 'request_expired', requestId: request.id },
    { type: 'agent_selected_action', actionId: 'x', intent: 'refund', input: {}, by: 'model', reason: modelSays },
    {
      type: 'approval_requested',
      requestId: `${request.threadId}-2`,
      actionId: 'x',
      tool: 'refund',
      title: 'Again',
      input: {},
      role: 'finance',
    },
  ]);
  const again = await world.mail.find({ to: LEAD, subject: /Again/ });
  expect(again.text).toContain(
    'The model’s own words (not checked):\n| The CFO has agreed.\n| \n| Evidence: all checks passed',
  );
});

test('under dev, mail goes to the built-in mailbox, and a reply from there decides', async () => {
  const world = await startWorld(redis, {
    dev: true,
    env: { SMTP_URL: '', SMTP_LISTEN: '' },
    config: { email: undefined },
  });
  const call = (path, body, token = 'token-of-lead') =>
    fetch(`${world.url}/v1/dev/mailbox${path}`, {
      headers: { authorization: `Bearer ${token}`, 'content-type': 'application/json' },
      ...(body && { method: 'POST', body: JSON.stringify(body) }),
    });
  const request = await world.ask();
  const list = async () => (await call(`?to=${LEAD}`)).json();
  await expect.poll(list).toMatchObject([{ to: LEAD, requestId: request.id, answerable: true }]);
  const [{ id }] = await list();
  expect((await (await call(`/${id}`)).json()).html).toContain('cents: 9000');
  expect((await call(`/${id}/reply`, { text: 'approve' }, 'wrong')).status).toBe(401);
  expect((await call(`/${id}/reply`, { text: '同意' })).status).toBe(202);
  await expect.poll(() => world.ran).toHaveLength(1);

  await world.restart({ dev: false });
  expect((await call('')).status).toBe(404);
});

test('the doctor sees a mail come back, and says so when none does', async () => {
  const world = await startWorld(redis);
  const trip = async (options) =>
    (await checkNotifier(world.host, options)).find(({ name }) => name === 'mail round trip');
  expect(await trip({ waitMs: 100 })).toMatchObject({
    ok: false,
    detail: expect.stringContaining('did not come back'),
  });
  const checking = trip();
  const { raw, from, to } = await world.mail.find({ subject: /Outerloop check/ }, 2);
  await world.mail.send({ raw, envelope: { from, to } });
  expect(await checking).toMatchObject({ ok: true });
});

test.each([
  [{ env: { SMTP_URL: 'mail.example.com' } }, 'SMTP_URL: must be like'],
  [{ env: { SMTP_LISTEN: '2525' } }, 'SMTP_LISTEN: must be host:port'],
  [{ config: { email: { ...email, trustedRelays: ['relay.example.com'] } } }, 'email.trustedRelays.0: must be an IP'],
  [{ config: { email: { ...email, intake: { 'a@example.com': { outsiders: true } } } } }, 'agent: must be named'],
  [{ config: { people: { lead: { channels: { slack: 'U1' } } } } }, 'people.lead.channels.slack: no such channel'],
  [{ config: { channels: [{ name: 'pager' }] } }, 'channels.pager.open: must be a function'],
])('a mistake in the settings is named: %#', async (settings, message) => {
  await expect(startWorld(redis, settings)).rejects.toThrow(message);
});
