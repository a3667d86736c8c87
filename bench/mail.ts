// Requests out and replies in, beside the mail libraries alone: npx jiti bench/mail.ts [MAILS] [PATTERN OF CASES]
// Redis and Dovecot are processes. All else is in this one, the people's mail server and client too, for the baselines
// as for Outerloop. docs/email.md says what each figure counts.
import { randomUUID } from 'node:crypto';
import { Resolver } from 'node:dns/promises';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { ImapFlow } from 'imapflow';
import { dkimVerify } from 'mailauth/lib/dkim/verify.js';
import PostalMime from 'postal-mime';
import { findRedis } from '../packages/cli/src/redis/find.ts';
import { launchRedis } from '../packages/cli/src/redis/launch.ts';
import { parseConfig } from '../packages/sdk/src/index.ts';
import { agentService, serve } from '../packages/service/src/index.ts';
import { notifier } from '../services/notifier/src/index.ts';
import { startDns } from '../services/notifier/test/dns.ts';
import { startDovecot, USER } from '../services/notifier/test/dovecot.ts';
import { freePort } from '../test/support/ports.ts';
import { refundsAgent } from '../test/support/refunds.ts';
import { copyOf, EVIDENCE, replyTo } from './mail/replies.ts';
import { alone, clientOf, counter, host, listen, slowed, together } from './mail/stage.mjs';

const MAILS = Number(process.argv[2] ?? 1_000);
/** `share` is the part of MAILS that a case sends at once, and `few` how many it first sends one at a time. */
const CASES = {
  small: { few: 50 },
  large: { large: true, share: 0.1 },
  'SMTP after 20 ms': { delayMs: 20, share: 0.3 },
  'a connection a reply': { pool: false, share: 0.2 },
  'DKIM, DNS after 20 ms': { dkim: true, share: 0.5 },
  IMAP: { imap: true, share: 3, few: 5 },
  'IMAP, large': { imap: true, large: true, share: 0.1, few: 5 },
  'IMAP and SMTP after 20 ms': { imap: true, delayMs: 20, share: 0.3, few: 5 },
  'IMAP, 50,000 old mails': { imap: true, old: 50_000, few: 5 },
};

const dir = mkdtempSync(join(tmpdir(), 'outerloop-bench-'));
const redisPort = await freePort();
const redis = await launchRedis(await findRedis(), { dir, port: redisPort });
const dns = await startDns({ delayMs: 20 });
const cleanUps = [() => redis.kill(), () => rmSync(dir, { recursive: true, force: true })];

/** Everyone's mailbox. A reply has been dealt with once both its receipt and its result are here. */
async function openSink(delayMs) {
  const mails = { request: [], receipt: [], result: [] };
  const [asked, told] = [counter(), counter()];
  const port = await listen((raw) => {
    const kind = /^X-Outerloop: (\w+)/im.exec(raw.toString('latin1', 0, 2_000))[1];
    const count = mails[kind].push(raw);
    if (kind === 'request') asked.add();
    else if (count <= mails[kind === 'result' ? 'receipt' : 'result'].length) told.add();
  });
  return { port: await slowed(port, delayMs), mails, asked, told };
}

/** A Dovecot that has already indexed its `old` mails, half of them unread. */
async function openMailbox({ old = 0, delayMs }) {
  const dovecot = await startDovecot({ atEnd: (stop) => cleanUps.push(stop) });
  for (let n = 0; n < old; n++)
    dovecot.deliver(`From: a@example.com\r\nSubject: ${n}\r\n\r\nOld.\r\n`, { seen: n % 2, at: new Date(2020, 0) });
  const port = await slowed(dovecot.port, delayMs);
  const open = async () => {
    const auth = { user: USER, pass: 'secret/1' };
    const client = new ImapFlow({ host, port, auth, secure: false, logger: false, autoIdleDelay: 100 });
    await client.connect();
    await client.mailboxOpen('INBOX');
    return client;
  };
  const client = await open();
  await client.search({ since: new Date() });
  await client.logout();
  return { url: dovecot.url.replace(/\d+$/, port), open, deliver: ({ raw }) => dovecot.deliver(raw) };
}

/** Replies that wait in the mailbox when `watch` connects, and then some that come one at a time. */
async function overImap(mailbox, [first, rest], watch, reached, told) {
  rest.forEach(mailbox.deliver);
  const rate = await together(rest.length, watch, told);
  // The pause lets the client go back to IDLE, where a reply usually finds it.
  return { ...(await alone(first, mailbox.deliver, reached, told, 300)), ...rate };
}

const oneThenAll = async ([first, rest], work, reached, finished = reached) => ({
  ...(await alone(first, work, reached, finished)),
  ...(await together(rest.length, () => Promise.all(rest.map(work)), finished)),
});
const sendBy = (client) => (mail) => client.sendMail(mail);

async function ours(setting, sink, mailbox, orders) {
  const refunded = [];
  const reached = counter();
  const run = ({ order }) => reached.add(refunded.push(order));
  const { agent } = refundsAgent({ tool: { run, prepare: setting.large && (() => ({ evidence: EVIDENCE })) } });
  const inbound = await freePort();
  const config = parseConfig({
    agents: [agent],
    prefix: `bench${inbound}`,
    people: { lead: { email: 'lead@example.com', roles: ['finance'] } },
    email: {
      from: USER,
      trustedRelays: setting.dkim ? [] : [host],
      receiver: 'mx.example.com',
      dnsServers: dns.servers,
    },
    notifications: { digest: { after: 100 * MAILS } },
  });
  const env = {
    REDIS_URL: `redis://${host}:${redisPort}`,
    OUTERLOOP_SECRET: randomUUID(),
    SMTP_URL: `smtp://${host}:${sink.port}`,
    SMTP_LISTEN: `${host}:${inbound}`,
  };
  let serving = null;
  const start = async (more) => {
    const services = [notifier, agentService(agent)];
    const PORT = String(await freePort());
    serving = await serve({ config, env: { ...env, PORT, ...more }, services, logTo: { write() {} } });
  };
  await start();

  const from = { requester: { kind: 'system', id: 'shop' }, source: { kind: 'http' } };
  const ask = (data) => serving.host.runtime.start({ text: 'refund', agent: 'refunds', data, ...from });
  const out = await oneThenAll(orders, ask, sink.asked);
  const all = await Promise.all(sink.mails.request.map((request) => replyTo(request, setting)));
  const replies = [all.splice(0, orders[0].length), all];
  if (mailbox) await serving.stop(5_000);
  const back = mailbox
    ? await overImap(mailbox, replies, () => start({ IMAP_URL: mailbox.url }), reached, sink.told)
    : await oneThenAll(replies, sendBy(clientOf(inbound, setting.pool)), reached, sink.told);
  await serving.stop(5_000);
  const count = orders.flat().length;
  if (refunded.length !== count || new Set(refunded).size !== count) throw new Error('Not every refund ran once.');
  return { out, back, replies };
}

/** The same mails through the libraries alone. Nothing is stored, no reply is read, and no thread runs. */
async function plain(setting, sink, mailbox, replies) {
  const send = sendBy(clientOf(sink.port));
  const requests = await Promise.all(sink.mails.request.map(copyOf));
  const answers = await Promise.all([sink.mails.receipt[0], sink.mails.result[0]].map(copyOf));
  const out = await oneThenAll([requests.splice(0, replies[0].length), requests], send, sink.asked);

  const reached = counter();
  const resolver = new Resolver();
  resolver.setServers(dns.servers);
  const take = async (raw) => {
    await PostalMime.parse(raw);
    if (setting.dkim) await dkimVerify(raw, { resolver: (name) => resolver.resolveTxt(name) });
    reached.add();
    answers.forEach(send);
  };
  if (!mailbox) {
    const client = clientOf(await listen(take), setting.pool);
    return { out, back: await oneThenAll(replies, sendBy(client), reached, sink.told) };
  }
  let client = null;
  const fetch = async (range) => {
    const uids = [];
    for await (const { uid, source } of client.fetch(range, { source: true })) await take(source, uids.push(uid));
    await client.messageFlagsAdd(uids, ['\\Seen'], { uid: true });
  };
  const watch = async () => {
    client = await mailbox.open();
    await fetch({ seen: false, since: new Date(Date.now() - 86_400_000) });
    client.on('exists', ({ prevCount }) => fetch(`${prevCount + 1}:*`).catch(() => {}));
  };
  const back = await overImap(mailbox, replies, watch, reached, sink.told);
  client.close();
  return { out, back };
}

const rows = {};
const beside = (a, b) => Object.fromEntries(Object.keys(a).map((column) => [column, `${a[column]} (${b[column]})`]));
try {
  for (const [name, { share = 1, few = 20, ...setting }] of Object.entries(CASES)) {
    if (!new RegExp(process.argv[3] ?? '').test(name)) continue;
    const all = Array.from({ length: few + MAILS * share }, (_, order) => ({ order: String(order), cents: 9_000 }));
    const sink = await openSink(setting.delayMs);
    const mailbox = setting.imap && (await openMailbox(setting));
    const measured = await ours(setting, sink, mailbox, [all.splice(0, few), all]);
    const baseline = await plain(setting, sink, mailbox, measured.replies);
    const isNewForRequests = !setting.imap && !setting.dkim && setting.pool !== false;
    if (isNewForRequests) rows[`requests: ${name}`] = beside(measured.out, baseline.out);
    rows[`replies: ${name}`] = beside(measured.back, baseline.back);
  }
  console.log('Outerloop (the libraries alone)');
  console.table(rows);
} finally {
  for (const cleanUp of cleanUps) await cleanUp();
}
process.exit();
