import { fold, NOTIFIER, openRequest, Refusal, type Thread } from '@outerloop/core';
import { type Client, RedisStore } from '@outerloop/event-store';
import { ArchivedStore } from './archived-store.ts';
import { type Line, readLines } from './backup-format.ts';
import type { Progress } from './export.ts';
import { threadIdsIn, wholeLog } from './logs.ts';
import { isShelfName } from './shelf.ts';

const AT_ONCE = 256;
const UNFINISHED = 'import:unfinished';

export interface Imported extends Progress {
  takenAt: string;
  /** How many threads had not ended. Each may have gone on after the export. */
  live: number;
}

/**
 * Fills an empty store from an export. The stop switch is left on, since the export does not know what ran after it was
 * taken. An import that broke off can be run again.
 */
export async function importFrom(
  file: string,
  store: RedisStore,
  onProgress?: (done: Progress) => void,
): Promise<Imported> {
  const takenAt = await check(file, store);
  await store.setStopped('*', true);
  await store.records.set(UNFINISHED, takenAt);
  if (store instanceof ArchivedStore) await store.raiseNewest(store.now());
  const done = { threads: 0, keys: 0, archived: 0, live: 0, takenAt };
  let writes: Promise<unknown>[] = [];
  const write = async (line: Line) => {
    if ('thread' in line) {
      const thread = fold(line.thread, line.events);
      if (!thread.end) done.live++;
      done.threads++;
      await putThread(store, thread);
    } else if ('key' in line) {
      done.keys++;
      await putKey(store.client, line.key.replace('*', store.prefix), line);
    } else if ('archived' in line && store instanceof ArchivedStore) {
      done.archived++;
      await store.archive.shelf.put(line.archived, Buffer.from(line.base64, 'base64'));
    }
  };
  for await (const line of readLines(file)) {
    const written = write(line);
    written.catch(() => {});
    if (writes.push(written) < AT_ONCE) continue;
    await Promise.all(writes);
    writes = [];
    onProgress?.(done);
  }
  await Promise.all(writes);
  await store.records.swap(UNFINISHED, takenAt, null);
  return done;
}

/** Reads the whole file before anything is written, and resolves to when it was taken. */
async function check(file: string, store: RedisStore): Promise<string> {
  let takenAt = '';
  for await (const line of readLines(file, { skipThreads: true })) {
    if ('takenAt' in line) takenAt = line.takenAt;
    if ('key' in line && !/^(\*:|\{\*[:}])/.test(line.key))
      throw new Refusal('invalid', `${file} holds a key outside its prefix.`);
    if (!('archived' in line)) continue;
    if (!isShelfName(line.archived)) throw new Refusal('invalid', `${file} holds a file outside its archive.`);
    if (!(store instanceof ArchivedStore))
      throw new Refusal('invalid', `${file} holds archived threads. Set "archive" in the config.`);
  }
  if ((await store.records.get(UNFINISHED)) === takenAt) return takenAt;
  for await (const ids of threadIdsIn(store)) {
    if (ids.length > 0)
      throw new Refusal(
        'conflict',
        'This Redis already holds threads. Import into an empty one, or under another prefix.',
      );
  }
  return takenAt;
}

function putThread(store: RedisStore, thread: Thread): Promise<unknown> {
  const write = wholeLog(thread, store.now());
  // Its mail may not have gone out yet. What did is in the log, and is not sent again.
  const due = [...(write.due ?? []), ...(openRequest(thread) ? [{ lane: NOTIFIER, at: store.now() }] : [])];
  // An archive that the export's system shared may hold this thread by now, and Redis's copy is the export's.
  return RedisStore.prototype.append.call(store, thread.id, { ...write, due });
}

async function putKey(
  client: Client,
  key: string,
  { type, values, expiresAt }: Extract<Line, { key: string }>,
): Promise<void> {
  if (type === 'string') await client.set(key, Buffer.from(values[0] ?? '', 'base64'));
  else if (type === 'hash') await client.hset(key, values);
  else if (type === 'set') await client.sadd(key, values);
  else if (type === 'zset') await client.call('zadd', [key, 'LT', ...values.toReversed()]);
  else await Promise.all([client.del(key), client.call('rpush', [key, ...values])]);
  if (expiresAt) await client.pexpireat(key, expiresAt);
}
