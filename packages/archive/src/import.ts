import { type Event, fold, messageOf, NOTIFIER, openRequest, Refusal, type Thread } from '@outerloop/core';
import { isThreadId, type RedisStore } from '@outerloop/event-store';
import { threadIdOf, unpackLines } from './archive.ts';
import { ArchivedStore } from './archived-store.ts';
import { type KeyLine, type Line, readLines } from './backup-format.ts';
import type { Progress } from './export.ts';
import { inboxKey, PENDING, pendingJobs } from './inbox.ts';
import { appendInRedis, inPlaceOf, wholeLog } from './logs.ts';
import { threadIdsIn } from './scan.ts';
import { isShelfName } from './shelf.ts';

const AT_ONCE = { lines: 256, bytes: 16 << 20 };
/** The record that is there from an import's first write to its last. */
const UNFINISHED = 'import:unfinished';

/** Refuses a store that holds part of an export. The requests of the threads that it lacks could run again. */
export async function requireImported({ records }: RedisStore): Promise<void> {
  const takenAt = await records.get(UNFINISHED);
  if (takenAt)
    throw new Refusal(
      'conflict',
      `The import of the export from ${takenAt} has not finished. Wait for it, or run it again.`,
    );
}

export interface Imported extends Progress {
  takenAt: string;
  /** How many threads had not ended. Each may have gone on after the export. */
  live: number;
  /** How many had gone on, as the archive showed. They are left as it has them. */
  overtaken: number;
}

/**
 * Fills an empty store from an export, which errors call `name`. The stop switch is left on, since the export does not
 * know what ran after it was taken. An import that broke off can be run again.
 */
export async function importFrom(
  file: string,
  store: RedisStore,
  { name = file, onProgress }: { name?: string; onProgress?: (done: Progress) => void } = {},
): Promise<Imported> {
  const { takenAt, lastLines } = await check(file, name, store);
  if ((await store.records.get(UNFINISHED)) !== takenAt) await requireEmpty(store);
  if (store instanceof ArchivedStore) await store.raiseNewest(store.now());
  await store.setStopped('*', true);
  await store.records.set(UNFINISHED, takenAt);

  const done = { threads: 0, keys: 0, archived: 0, live: 0, overtaken: 0, takenAt };
  // What makes work due is written last, so that a process which is running meets no thread without its files.
  const last: KeyLine[] = [];
  const queues = new Set(PENDING.map((list) => inboxKey('*', list)));
  const write = async (line: Line, number: number) => {
    if ('thread' in line && (lastLines.get(line.thread) ?? number) === number) {
      const events = await stillToKeep(store, line.thread, line.events);
      if (events !== line.events) done.overtaken++;
      if (!events) return;
      const thread = fold(line.thread, events);
      if (!thread.end) done.live++;
      done.threads++;
      last.push(...(await putThread(store, thread)));
    } else if ('key' in line) {
      done.keys++;
      if (queues.has(line.key) || /^\{\*:.\}:due:/.test(line.key)) last.push(line);
      else await putKey(store, line);
    } else if ('archived' in line && store instanceof ArchivedStore) {
      done.archived++;
      await putArchived(store, line.archived, Buffer.from(line.base64, 'base64'));
    }
  };
  await inBatches(readLines(file, name), write, () => onProgress?.(done));
  await inBatches(last, (line) => putKey(store, line));
  await store.records.swap(UNFINISHED, takenAt, null);
  return done;
}

const bytesOf = (line: Line) =>
  ('archived' in line ? line.base64.length : 'key' in line ? line.values[0]?.length : 0) ?? 0;

async function inBatches<T extends Line>(
  items: AsyncIterable<T> | T[],
  write: (item: T, number: number) => Promise<void>,
  onBatch?: () => void,
): Promise<void> {
  const writes: Promise<void>[] = [];
  const finish = async () => {
    await Promise.allSettled(writes);
    await Promise.all(writes.splice(0));
  };
  let number = 0;
  let bytes = 0;
  for await (const item of items) {
    const written = write(item, number++);
    written.catch(() => {});
    bytes += bytesOf(item);
    if (writes.push(written) < AT_ONCE.lines && bytes < AT_ONCE.bytes) continue;
    await finish();
    bytes = 0;
    onBatch?.();
  }
  await finish();
}

/** Reads the whole file before anything is written. `lastLines` has the line that counts for each repeated thread. */
async function check(file: string, name: string, store: RedisStore) {
  const refuse = (cause: string) => new Refusal('invalid', `${name} ${cause}`);
  const lastLines = new Map<string, number>();
  let takenAt = '';
  let number = 0;
  for await (const line of readLines(file, name)) {
    if ('takenAt' in line) takenAt = line.takenAt;
    if ('thread' in line) {
      try {
        if (!isThreadId(fold(line.thread, line.events).id)) throw new Error('Its id is not valid.');
      } catch (error) {
        throw refuse(`holds a thread that cannot be read, at line ${number + 1}: ${messageOf(error)}`);
      }
      if (line.again) lastLines.set(line.thread, number);
    }
    number++;
    if ('key' in line && !/^(\*:|\{\*[:}])/.test(line.key)) throw refuse('holds a key outside its prefix.');
    if (!('archived' in line)) continue;
    if (!isShelfName(line.archived)) throw refuse('holds a file outside its archive.');
    if (!(store instanceof ArchivedStore)) throw refuse('holds archived threads. Set "archive" in the config.');
  }
  return { takenAt, lastLines };
}

async function requireEmpty(store: RedisStore): Promise<void> {
  const refuse = (what: string) =>
    new Refusal('conflict', `This Redis already holds ${what}. Import into an empty one, or under another prefix.`);
  for await (const ids of threadIdsIn(store)) if (ids.length > 0) throw refuse('threads');
  if ((await pendingJobs(store)).some(({ jobs }) => jobs.length > 0))
    throw refuse("inbox jobs, which the export's would overwrite");
}

/** An archive that has outlived its Redis may know how a thread went on. This gives that log, if so. */
async function continued(store: RedisStore, id: string, events: Event[]): Promise<Event[] | undefined> {
  const archived = store instanceof ArchivedStore ? await store.archive.thread(id) : undefined;
  const goesOn = archived && archived.length > events.length && archived[events.length - 1]?.id === events.at(-1)?.id;
  return goesOn ? archived : undefined;
}

/** The log that Redis is to hold. A hand-off that reported after the export reports again: its parent may not know. */
async function stillToKeep(store: RedisStore, id: string, events: Event[]): Promise<Event[] | undefined> {
  const later = await continued(store, id, events);
  if (!later) return events;
  const report = later.findIndex(({ type }) => type === 'parent_informed');
  return report >= events.length ? later.slice(0, report) : undefined;
}

async function putArchived(store: ArchivedStore, name: string, content: Buffer): Promise<void> {
  const { shelf } = store.archive;
  const held = await shelf.get(name);
  if (held?.equals(content)) return;
  const id = held && threadIdOf(name);
  // A damaged file is one of the things that a restore is for.
  if (id && (await continued(store, id, await unpackLines(content)).catch(() => undefined))) return;
  await shelf.put(name, content);
}

/** Resolves to the thread's due times, which are yet to be written. */
async function putThread(store: RedisStore, thread: Thread): Promise<KeyLine[]> {
  const { id } = thread;
  const { due = [], ...write } = wholeLog(thread, store.now());
  while ((await appendInRedis(store, id, write)) === 'conflict') {
    const held = await store.read(id);
    if (held[0]?.id === thread.events[0]?.id) break;
    // Its request was repeated during the import, and began anew. The stop switch has held its effects.
    await appendInRedis(store, id, { ...write, ...inPlaceOf(fold(id, held)) });
  }
  // Its mail may not have gone out yet. What did is in the log, and is not sent again.
  const lanes = [...due.map(({ lane }) => lane), ...(openRequest(thread) ? [NOTIFIER] : [])];
  const keyOf = (lane: string) => store.keys.due(id, lane).replace(store.prefix, '*');
  return lanes.map((lane) => ({ key: keyOf(lane), type: 'zset', values: [id, String(store.now())] }));
}

async function putKey({ client, prefix }: RedisStore, { type, values, expiresAt, ...line }: KeyLine): Promise<void> {
  const key = line.key.replace('*', prefix);
  if (type === 'string') await client.set(key, Buffer.from(values[0] ?? '', 'base64'));
  else if (type === 'hash') await client.hset(key, values);
  else if (type === 'set') await client.sadd(key, values);
  else if (type === 'zset') await client.call('zadd', [key, 'LT', ...values.toReversed()]);
  else await Promise.all([client.del(key), client.call('rpush', [key, ...values])]);
  if (expiresAt) await client.pexpireat(key, expiresAt);
}
