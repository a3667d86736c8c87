import { archiveEnded, erase, exportTo, importFrom } from '@outerloop/archive';
import { expect, test } from 'vitest';
import { folder } from '../../../packages/archive/test/stories.ts';
import { compose, email } from '../../../test/support/mail.ts';
import { startSystem, useRedis } from '../../../test/support/system.ts';
import { CFO, CLERK, LEAD, startWorld } from './world.ts';

const redis = useRedis();
const SUPPORT = 'support@example.com';
const playbook = ({ goal, actions }) =>
  /order 7/.test(goal) && actions.length === 0
    ? { intent: 'refund', input: { order: '7', cents: 9_000 } }
    : { intent: 'done', input: { summary: 'Dealt with.' } };

/** A thread that came by mail, was approved by mail, and has gone to the archive. */
async function archived() {
  const config = { archive: { to: folder() }, email: { ...email, intake: { [SUPPORT]: { agent: 'refunds' } } } };
  const world = await startWorld(redis, { config, agent: { playbook } });
  const { store, redis: client } = world.host;
  const sent = { from: CLERK, to: SUPPORT };
  await world.mail.send({ raw: await compose({ ...sent, subject: 'Refund order 7' }), envelope: sent });
  const [request, cfosRequest] = [await world.mail.find({ to: LEAD }), await world.mail.find({ to: CFO })];
  await world.mail.reply(request, 'approve');
  const result = await world.mail.find({ to: CLERK });
  await world.quiet();

  const kept = async () => {
    const keys = await client.keys(`${store.prefix}:*`);
    return keys.map((key) => key.split(':')[1]).filter((kind) => /^(ticket|mailed|conversation|tied)$/.test(kind));
  };
  expect(new Set(await kept()).size).toBe(4);
  expect(await archiveEnded(store, { agents: ['refunds'], afterMs: -1_000 })).toBe(1);
  return { ...world, store, kept, cfosRequest, result };
}

test("a thread's mail leaves Redis with it, and late replies still find the thread", async () => {
  const { mail, store, runtime, kept, cfosRequest, result, ran } = await archived();
  expect(await kept()).toEqual([]);

  await mail.reply(cfosRequest, 'No.');
  await mail.find({ to: CFO, text: /Approved by lead\. It was already settled/ });
  await mail.reply(result, 'Please send them an apology as well.');
  const [{ id }] = await store.list({ any: ['by:person:clerk'], limit: 1 });
  expect([(await runtime.threads.get(id)).goal, ran.length]).toEqual(['Please send them an apology as well.', 1]);
});

test('archived reply secrets are exported, and erased with their person', async () => {
  const { store, config } = await archived();
  const holders = async ({ archive }) => {
    const people = [];
    await archive.deleteRecords(
      ({ key, value }) => key.startsWith('ticket:') && !people.push(JSON.parse(value).person),
    );
    return people.sort();
  };
  const file = `${folder()}/backup.jsonl.gz`;
  await exportTo(file, store);
  const { host } = await startSystem(redis, { config: { archive: { to: folder() } } });
  await importFrom(file, host.store);
  expect(await holders(host.store)).toEqual(['cfo', 'lead']);

  await erase(store, config, { person: 'cfo' });
  expect(await holders(store)).toEqual(['lead']);
});
