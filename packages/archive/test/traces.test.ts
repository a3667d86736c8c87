import { inflateSync } from 'node:zlib';
import { notifier } from '@outerloop/notifier';
import { router } from '@outerloop/router';
import { Queue } from 'bullmq';
import { expect, onTestFinished, test } from 'vitest';
import { email, startMail } from '../../../test/support/mail.ts';
import { people, refundsAgent } from '../../../test/support/refunds.ts';
import { useRedis } from '../../../test/support/system.ts';
import { erase } from '../src/index.ts';
import { everything, folder, refundsSystem, wait } from './stories.ts';

const redis = useRedis();

/** The keys whose name or content matches. */
async function keysWith({ client, prefix }, pattern) {
  const read = {
    string: (key) => client.getBuffer(key).then((bytes) => String(key.includes(':blob:') ? inflateSync(bytes) : bytes)),
    hash: (key) => client.hgetall(key),
    list: (key) => client.lrange(key, 0, -1),
    stream: (key) => client.xrange(key, '-', '+'),
  };
  const found = [];
  for (const key of await client.keys(`*${prefix}*`))
    if (pattern.test(key + JSON.stringify(await read[await client.type(key)]?.(key)))) found.push(key);
  return found;
}

test('after an erasure, no key of a whole system holds the person or their threads', async () => {
  const mail = await startMail();
  const { agent } = refundsAgent({ tool: { index: ({ order }) => [order, 'shared'] } });
  const [findOrder, ...tools] = agent.tools;
  const addressed = (id, name) => ({ ...people[id], name, email: `${id}@example.com` });
  const config = {
    agents: [{ ...agent, tools: [{ ...findOrder, cacheMs: 600_000 }, ...tools] }],
    people: { ...people, clerk: addressed('clerk', 'Kim Park'), lead: addressed('lead', 'Dana Li') },
    email,
    notifications: { digest: { after: 2, everyMs: 86_400_000 } },
  };
  const system = await refundsSystem(redis, config, { services: [router, notifier], env: mail.env });
  const { refund, approve, runtime, store } = system;
  const clerk = { kind: 'person', id: 'clerk' };
  const other = await refund('other', 9_000);
  await mail.reply(await mail.find({ kind: 'request' }), 'approve');
  const theirs = await refund('private-1', 9_000, { requester: clerk });
  await mail.find({ kind: 'request' }, 2);
  const digested = await refund('private-2', 9_000, { requester: clerk });
  await expect.poll(() => store.records.table('digest:lead'), { interval: 5 }).not.toEqual({});
  for (const thread of [theirs, digested]) await approve(thread);
  const fork = await runtime.fork(theirs.id, clerk, { at: 2, prompt: 'A private prompt.' }, wait);
  await runtime.cancel(fork.id, clerk);
  const memory = { confidence: 1, source: { threadId: other.id } };
  await runtime.memories.add('refunds', clerk, { ...memory, scope: 'requester', text: 'Likes private rooms.' });
  for (const text of ['Kim Park pays late.', 'Refunds take a day.'])
    await runtime.memories.add('refunds', other.requester, { ...memory, scope: 'agent', text });
  const inbox = new Queue('inbox', { connection: store.client, prefix: `{${store.prefix}}` });
  onTestFinished(() => inbox.close());
  const data = { order: 'private-3', cents: 1 };
  const job = await inbox.add('job', { text: 'Refund.', agent: 'refunds', data, requestedBy: 'clerk' });
  const busy = async () => [await job.isCompleted(), await store.client.keys(`{${store.prefix}:?}:due:*`)];
  await expect.poll(busy, { interval: 5 }).toEqual([true, []]);

  const kinds = (await keysWith(store, /private/)).map((key) => key.split(':')[1]);
  expect(kinds).toEqual(
    expect.arrayContaining(['cache', 'mailed', 'digest', 'effect-keys', 'blob', 'inbox', 'memory']),
  );
  expect(await erase(store, system.config, { person: 'clerk' })).toMatchObject({ memories: 2 });
  expect(await keysWith(store, /private|clerk|Kim/)).toEqual([]);
  await erase(store, system.config, { person: 'Dana Li' });
  expect(await keysWith(store, /lead|Dana/)).toEqual([]);

  expect(await store.records.table('effect-keys:refund')).toEqual({ other: other.id, shared: other.id });
  expect(await runtime.memories.all()).toMatchObject([{ text: 'Refunds take a day.' }]);
});

test("an archived thread is erased past Redis's memory limit too, and stays in the lists", async () => {
  const system = await refundsSystem(redis, { archive: { to: folder() } }, { services: [router] });
  const { store, config, archive } = system;
  const inbox = new Queue('inbox', { connection: store.client, prefix: `{${store.prefix}}` });
  const notices = new Queue('notices', { connection: store.client, prefix: `{${store.prefix}:notices}` });
  onTestFinished(() => Promise.all([inbox.close(), notices.close()]));
  const job = await inbox.add('job', { text: 'Refund.', agent: 'refunds', data: { order: 'private', cents: 1 } });
  await expect.poll(archive, { interval: 5 }).toBe(1);
  await expect.poll(() => job.isCompleted(), { interval: 5 }).toBe(true);
  const listed = await store.list(everything);
  const [{ id }] = listed;
  await notices.add('notice', { title: `A private matter: ${id}` });

  await store.client.config('SET', 'maxmemory', 1);
  onTestFinished(() => store.client.config('SET', 'maxmemory', 0));
  await erase(store, config, { thread: id });
  expect(await store.list(everything)).toEqual(listed);
  expect(await keysWith(store, /private/)).toEqual([]);
  expect(JSON.stringify(await store.archive.thread(id))).not.toContain('private');
});
