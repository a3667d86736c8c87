import { currentTags, dueAt, type Event, laneOf, lastingTags, modelCallOf, type Thread } from '@outerloop/core';
import { type Append, type Appended, RedisStore } from '@outerloop/event-store';
import type { Indexed } from './archive.ts';

/** Every tag that a thread has, from its log alone. */
export function indexed(thread: Thread): Indexed {
  const tags = Object.fromEntries(currentTags(thread).map((name) => [name, thread.createdAt]));
  for (const event of thread.events.slice((thread.fork?.seq ?? 1) - 1)) {
    for (const { name, score } of lastingTags(thread, event)) tags[name] = score;
  }
  return { id: thread.id, tags };
}

/** The write that puts a whole log into Redis, with its indexes. Its worker works out the exact due time. */
export function wholeLog(thread: Thread, now: number): Append {
  const hasWork = !thread.end || dueAt(thread, now) !== undefined;
  return {
    length: 0,
    lastId: '',
    events: thread.events,
    tag: Object.entries(indexed(thread).tags).map(([name, score]) => ({ name, score })),
    due: hasWork ? [{ lane: laneOf(thread), at: now }] : [],
    atRest: true,
  };
}

/** What a write needs in order to take the place of a log that is in Redis. */
export const inPlaceOf = (thread: Thread) => ({
  length: thread.events.length,
  lastId: thread.events.at(-1)?.id ?? '',
  replace: true,
  untag: Object.keys(indexed(thread).tags),
});

/** Writes whether or not an archive has the thread. */
export const appendInRedis = (store: RedisStore, id: string, write: Append): Promise<Appended> =>
  RedisStore.prototype.append.call(store, id, write);

/** The hashes of a log's files, large results and contexts. Prompts belong to their agents, and are not among them. */
export function blobsOf(events: readonly Event[]): string[] {
  const hashes = events.flatMap((event) => [
    ...(('files' in event && event.files?.map(({ hash }) => hash)) || []),
    ...('stored' in event && event.stored ? [event.stored.hash] : []),
    modelCallOf(event)?.context ?? [],
  ]);
  return [...new Set(hashes.flat())];
}
