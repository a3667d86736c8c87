import { CALLBACKS, NOTIFIER, ROUTER, tags } from '@outerloop/core';
import type { Runtime } from '@outerloop/runtime';
import { Family } from './family.ts';

const OWN_LANES = [ROUTER, NOTIFIER, CALLBACKS];
const MOST_UNKNOWN = 1_000;

const gauge = (name: string, help: string, ...labels: string[]) =>
  new Family('gauge', `outerloop_${name}`, help, ['agent', ...labels]);

/**
 * The system's state, read from the store. A router reports every lane, also one with no worker, which is what lets an
 * agent scale up from zero. Any other process reports its own.
 */
export async function readGauges(runtime: Runtime): Promise<Family[]> {
  const { store } = runtime.setup;
  const backlog = gauge('backlog_threads', 'Threads that are due, and that no worker has taken.');
  const age = gauge('backlog_age_seconds', 'How long the oldest of them has been due.');
  const workers = gauge('workers', 'Live processes that work for the agent.');
  const threads = gauge('threads', 'Threads that have not ended.', 'status');
  const unknown = gauge('unknown_outcomes', 'Effects whose outcome waits for a person to decide it.');
  const stopSwitch = gauge('stop_switch', '1 while the stop switch of the agent, or the one for all, is on.');
  const full = new Family('gauge', 'outerloop_redis_full', '1 while Redis has no room for new threads.');

  const [known, present, stopped, anyUnknown, noRoom] = await Promise.all([
    runtime.agents.list(0),
    runtime.workers(),
    store.stopped(),
    store.count(tags.unknownOutcome),
    store.noRoom(),
  ]);
  full.value = noRoom ? 1 : 0;
  const hosted = runtime.threads.lanes.names;
  const lanes = hosted.includes(ROUTER) ? [...OWN_LANES, ...known.map(({ name }) => name)] : hosted;

  await Promise.all(
    lanes.map(async (lane) => {
      const { count, oldestAt = store.now() } = await store.backlog(lane);
      backlog.of(lane).value = count;
      age.of(lane).value = Math.max(0, store.now() - oldestAt) / 1_000;
      workers.of(lane).value = present.get(lane) ?? 0;
      if (OWN_LANES.includes(lane)) return;
      const isRetired = known.some(({ name, retired }) => name === lane && retired);
      if (!isRetired) stopSwitch.of(lane).value = Number(stopped.includes(lane) || stopped.includes('*'));
      for (const status of ['active', 'waiting'] as const) {
        threads.of(lane).of(status).value = await store.count(tags.status(lane, status));
      }
      const doubtful = { any: [tags.unknownOutcome], within: [[tags.status(lane, 'waiting')]], limit: MOST_UNKNOWN };
      unknown.of(lane).value = anyUnknown > 0 ? (await store.list(doubtful)).length : 0;
    }),
  );
  return [backlog, age, workers, threads, unknown, stopSwitch, full];
}
