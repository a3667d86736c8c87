import { fold, HOUR_MS, laneOf, tags } from '@outerloop/core';
import type { Listed } from '@outerloop/event-store';
import pLimit from 'p-limit';
import { alone } from './alone.ts';
import { Archive } from './archive.ts';
import type { ArchivedStore } from './archived-store.ts';
import { blobsOf, indexed } from './logs.ts';
import { copyRecords } from './tied-records.ts';

const BATCH = 2_000;
const ENDED = ['done', 'failed', 'cancelled'] as const;

export interface ArchiveOptions {
  agents: readonly string[];
  afterMs: number;
  signal?: AbortSignal | undefined;
}

/** Moves threads that ended long enough ago out of Redis, and resolves to how many. A crash at any point loses nothing. */
export function archiveEnded(store: ArchivedStore, options: ArchiveOptions): Promise<number> {
  return alone(store, (confirmLease) => moveEnded(store, options, confirmLease), options.signal);
}

async function moveEnded(
  store: ArchivedStore,
  { agents, afterMs, signal }: ArchiveOptions,
  confirmLease: () => Promise<void>,
): Promise<number> {
  const until = store.now() - afterMs;
  const any = [null, ...agents].flatMap((agent) => ENDED.map((status) => tags.status(agent, status)));
  const limit = pLimit(32);
  let moved = 0;
  let after: Listed | undefined;
  await store.raiseNewest(until);
  while (!signal?.aborted) {
    const page = await store.listInRedis({ any, until, after, limit: BATCH });
    const copied = await store.archive.shelf.together((shelf) =>
      limit.map(page, ({ id }) => copy(store, new Archive(shelf), id, until)),
    );
    const batch = copied.filter((entry) => entry !== undefined);
    await store.archive.index(batch.map(({ id, tags }) => ({ id, tags })));
    await Promise.all([confirmLease(), store.archive.confirm()]);
    // Redis syncs its log once for the removals that reach it together.
    const removed = await pLimit(256).map(batch, async ({ id, tags, length, lane, blobs, removeRecords }) => {
      // A blob that a live thread shares is simply read from the archive from now on.
      for (const hash of blobs) await store.records.deleteBlob(hash);
      await removeRecords();
      return store.remove(id, { length, lane, tags: Object.keys(tags) });
    });
    moved += removed.filter(Boolean).length;
    after = page[BATCH - 1];
    if (!after) break;
  }
  return moved;
}

async function copy(store: ArchivedStore, archive: Archive, id: string, until: number) {
  const events = await store.read(id);
  if ((events.at(-1)?.at ?? until + 1) > until) return;
  const thread = fold(id, events);
  const blobs = blobsOf(events);
  for (const hash of blobs) {
    const content = await store.records.blob(hash);
    if (content) await archive.putBlob(hash, content);
  }
  const removeRecords = await copyRecords(store, archive, id);
  await archive.putThread(id, events);
  return { ...indexed(thread), length: events.length, lane: laneOf(thread), blobs, removeRecords };
}

/** Archives from time to time, in one process at a time. Returns a function that stops. */
export function keepArchiving(
  store: ArchivedStore,
  afterMs: number,
  agents: () => Promise<string[]>,
  report: (outcome: { moved: number } | { err: unknown }) => void,
): () => Promise<void> {
  const everyMs = Math.min(afterMs / 2, HOUR_MS);
  const stopping = new AbortController();
  let pass: Promise<void> | undefined;
  const archive = async () => {
    if (!(await store.records.swap('archive:turn', null, 'taken', everyMs * 0.9))) return;
    report({ moved: await archiveEnded(store, { agents: await agents(), afterMs, signal: stopping.signal }) });
  };
  const timer = setInterval(
    () => {
      pass ??= archive()
        .catch((err) => void (err === stopping.signal.reason || report({ err })))
        .finally(() => {
          pass = undefined;
        });
    },
    Math.min(everyMs, 60_000),
  );
  return async () => {
    clearInterval(timer);
    stopping.abort();
    await pass;
  };
}
