// Records that matter only with one thread, such as its reply secrets, leave Redis when it does.
import { DAY_MS } from '@outerloop/core';
import { gatherWrites, isThreadId, type RedisStore } from '@outerloop/event-store';
import type { Archive } from './archive.ts';
import { ArchivedStore } from './archived-store.ts';

/** What becomes of a record when its thread is archived. */
export type Fate = 'archive' | 'drop';

/** A tie to a thread that has already left would otherwise stay for ever. */
const TIE_MS = 400 * DAY_MS;
const tiesOf = (threadId: string) => `tied:${threadId}`;

/** The record must expire by itself too: that is all that happens without an archive, or if this write is lost. */
export function tieRecord(store: RedisStore, threadId: string, key: string, fate: Fate): void {
  if (!(store instanceof ArchivedStore)) return;
  const ties = store.keys.record(tiesOf(threadId));
  gatherWrites(store.client);
  Promise.all([store.client.hset(ties, key, fate), store.client.pexpire(ties, TIE_MS)]).catch(() => {});
}

/** Reads a record that may have gone to the archive. */
export async function findRecord(store: RedisStore, key: string): Promise<string | undefined> {
  return (await store.records.get(key)) ?? (store instanceof ArchivedStore ? store.archive.record(key) : undefined);
}

/** Copies a thread's records, and gives the function that removes them from Redis, but for any that has changed since. */
export async function copyRecords(
  { records }: RedisStore,
  archive: Archive,
  threadId: string,
): Promise<() => Promise<unknown>> {
  const ties = Object.entries(await records.table(tiesOf(threadId)));
  const values = await Promise.all(
    ties.map(async ([key, fate]) => {
      const value = await records.get(key);
      // A record that now names another thread, as a conversation that has gone on does, leaves with that one.
      if (value && isThreadId(value) && value !== threadId) return null;
      if (value && fate === 'archive') await archive.putRecord(key, value);
      return value;
    }),
  );
  return () =>
    Promise.all(
      ties.flatMap(([key], at) => [
        records.swap(key, values[at] ?? null, null),
        records.setRow(tiesOf(threadId), key, null),
      ]),
    );
}
