import { join } from 'node:path';
import { Queue, Worker } from 'bullmq';
import { expect, onTestFinished, test, vi } from 'vitest';
import { refundsAgent } from '../../../test/support/refunds.ts';
import { useRedis } from '../../../test/support/system.ts';
import { exportTo, importFrom } from '../src/index.ts';
import { folder, refundsSystem } from './stories.ts';

// Work moves on while an export is taken. Each test lets that happen at the worst moment.

const redis = useRedis();

function inboxOf({ store }) {
  const options = { connection: store.client, prefix: `{${store.prefix}}` };
  const queue = new Queue('inbox', options);
  onTestFinished(() => queue.close());
  return queue;
}

/** Runs `meanwhile` once, before or after the export's scan for keys that match. */
function during({ store: { client } }, pattern, when, meanwhile) {
  const scanStream = client.scanStream.bind(client);
  const spy = vi.spyOn(client, 'scanStream').mockImplementation(async function* (options) {
    if (!pattern.test(options.match)) return yield* scanStream(options);
    spy.mockRestore();
    if (when === 'before') await meanwhile();
    yield* scanStream(options);
    if (when === 'after') await meanwhile();
  });
}

async function restored(source, config, options) {
  const file = join(folder(), 'backup.jsonl.gz');
  await exportTo(file, source.store);
  const target = await refundsSystem(redis, config, options);
  await importFrom(file, target.store);
  return target;
}

test.each([
  ['before', /}\*$|\]\*$/],
  ['after', /thread/],
])('an inbox job that becomes a thread %s a scan is restored as one of the two', async (when, pattern) => {
  const source = await refundsSystem(redis);
  const inbox = inboxOf(source);
  await inbox.add('job', { text: 'taken' }, { removeOnComplete: true });
  await inbox.add('job', { text: 'delayed' }, { delay: 600_000 });
  let thread = null;
  during(source, pattern, when, async () => {
    const connection = source.host.openRedis({ maxRetriesPerRequest: null, enableOfflineQueue: true });
    const worker = new Worker('inbox', null, { connection, prefix: inbox.opts.prefix });
    const job = await worker.getNextJob('token');
    thread = await source.refund('taken', 10);
    await job.moveToCompleted({}, 'token', false);
    await worker.close();
    await inbox.add('job', { text: 'late' }, { jobId: 'late' });
  });
  const target = await restored(source);

  const queue = inboxOf(target);
  // Its producer adds again what came after the export.
  await queue.add('job', { text: 'late' }, { jobId: 'late' });
  const texts = (await queue.getJobs()).map((job) => job.data.text);
  if (await target.store.holds(thread.id)) texts.push('taken');
  expect([texts.sort(), await queue.count()]).toEqual([['delayed', 'late', 'taken'], when === 'after' ? 3 : 2]);
});

test('jobs that have reached the new Redis are not overwritten', async () => {
  const [source, target] = [await refundsSystem(redis), await refundsSystem(redis)];
  for (const system of [source, target]) await inboxOf(system).add('job', { text: system.store.prefix });
  const file = join(folder(), 'backup.jsonl.gz');
  await exportTo(file, source.store);
  await expect(importFrom(file, target.store)).rejects.toThrow('already holds inbox jobs');
  expect(await inboxOf(target).getJobs()).toMatchObject([{ data: { text: target.store.prefix } }]);
});

test.each(['ends between its parent and itself', 'is missed by the scan'])(
  'a hand-off that %s strands no one',
  async (kind) => {
    const playbook = ({ data, actions }) =>
      actions.length > 0
        ? { intent: 'done', input: { summary: 'Handed off.' } }
        : { intent: 'hand_off', input: { agent: 'refunds', text: 'Refund.', data } };
    const config = {
      agents: [refundsAgent().agent, { name: 'front', description: 'Front.', prompt: '.', tools: [], playbook }],
    };
    const source = await refundsSystem(redis, config);
    const parent = await source.refund('1', 9_000, { agent: 'front' });
    const { child } = parent.actions[0];
    const childIn = ({ runtime }) => runtime.threads.get(child);
    await expect.poll(async () => (await childIn(source)).requests, { interval: 5 }).toHaveLength(1);

    const { client, keys } = source.store;
    vi.spyOn(client, 'scanStream').mockImplementation(async function* ({ match }) {
      if (!match.includes('thread')) return;
      yield [keys.log(parent.id)];
      if (kind.includes('missed')) return;
      await source.approve(await childIn(source));
      await expect.poll(async () => (await childIn(source)).parent.informed, { interval: 5 }).toBe(true);
      yield [keys.log(child)];
    });
    const { runtime, store } = await restored(source, config, { agents: false });

    const isSettled = (await runtime.threads.get(parent.id)).actions[0].stage === 'settled';
    expect([isSettled, await store.holds(child)]).toEqual([!kind.includes('missed'), true]);
  },
);
