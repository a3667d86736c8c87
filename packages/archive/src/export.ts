import type { Writable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { createGzip } from 'node:zlib';
import { currentAction, type Event, FORMAT, fold, MINUTE_MS } from '@outerloop/core';
import { type Client, gatherWrites, type RedisStore, unavailable } from '@outerloop/event-store';
import { readAhead } from './ahead.ts';
import { FOLDERS } from './archive.ts';
import { ArchivedStore, requireArchive } from './archived-store.ts';
import { EXPORT_FORMAT, type KeyLine, type Line, STREAM_BYTES } from './backup-format.ts';
import { requireImported } from './import.ts';
import { inboxKey, pendingJobs } from './inbox.ts';
import { scan, threadIdsIn } from './scan.ts';
import { writeWhole } from './whole-file.ts';

export interface Progress {
  threads: number;
  keys: number;
  archived: number;
}

const CHUNK = 1_000;
/** A blob may have tens of megabytes. */
const AT_ONCE = { keys: 64, files: 32, blobs: 4 };
/** Logs have lines of their own, and the rest follows from them: tags, leases, heartbeats, and the queues' hints. */
const DERIVED = /^(\{\*:(.\}:(thread:|tag:|leases$)|queue:)|\*:(archive:|workers$))/;

/**
 * Writes all that is stored to a file or a stream, while the system runs. Only `force` replaces a file, and only by a
 * whole export.
 */
export async function exportTo(
  target: string | Writable,
  store: RedisStore,
  { force, onProgress }: { force?: boolean | undefined; onProgress?: (done: Progress) => void } = {},
): Promise<Progress> {
  await Promise.all([requireArchive(store), requireImported(store)]);
  const done = { threads: 0, keys: 0, archived: 0 };
  async function* text() {
    let count = 0;
    let gathered = '';
    for await (const line of lines(store, done)) {
      count++;
      gathered += `${typeof line === 'string' ? line : JSON.stringify(line)}\n`;
      onProgress?.(done);
      if (gathered.length < STREAM_BYTES) continue;
      yield gathered;
      gathered = '';
    }
    yield `${gathered}${JSON.stringify({ end: count })}\n`;
  }
  const fill = (out: Writable) => pipeline(text, createGzip({ level: 3, chunkSize: STREAM_BYTES }), out);
  await (typeof target === 'string' ? writeWhole(target, fill, { force, mode: 0o600 }) : fill(target));
  return done;
}

/**
 * The order is the one in which work moves, so whatever moves meanwhile is found later: a job becomes a thread, what a
 * log refers to was written before it, and both go to the archive.
 */
async function* lines(store: RedisStore, done: Progress): AsyncGenerator<Line | string> {
  const { client, prefix } = store;
  const takenAt = store.now();
  yield { outerloopExport: EXPORT_FORMAT, eventFormat: FORMAT, takenAt: new Date(takenAt).toISOString() };
  yield* inboxLines(store, done);
  yield* threadLines(store, done, takenAt - MINUTE_MS);
  for (const match of [`${prefix}:*`, `{${prefix}:*`]) {
    for await (const batch of scan(client, match)) {
      const keys = batch.filter((key) => !DERIVED.test(key.replace(prefix, '*')));
      yield* keyLines(store, done, keys);
    }
  }
  if (!(store instanceof ArchivedStore)) return;
  // The index comes first, for the same reason.
  const { shelf } = store.archive;
  const read = async (archived: string) => ({ archived, content: await shelf.get(archived) });
  for (const folder of FOLDERS) {
    const most = folder === 'blobs' ? AT_ONCE.blobs : AT_ONCE.files;
    for await (const { archived, content } of readAhead(shelf.list(folder), most, read)) {
      done.archived++;
      if (content) yield { archived, base64: content.toString('base64') };
    }
  }
  await store.archive.confirm();
}

/** A job is exported with its place in a list, or not at all: one without the other would never run, or would fail. */
async function* inboxLines(store: RedisStore, done: Progress): AsyncGenerator<KeyLine> {
  const { client, prefix } = store;
  const lists = await pendingJobs(store);
  const listed = new Set(lists.flatMap(({ jobs }) => jobs.map(({ id }) => inboxKey(prefix, id))));
  const pending = new Set<string>();
  for await (const batch of scan(client, `{${prefix}}*`)) {
    const keys = batch.filter((key) => !lists.some((list) => list.key === key));
    for await (const line of keyLines(store, done, keys)) {
      const key = line.key.replace('*', prefix);
      const has = (field: string) => line.values.some((name, at) => at % 2 === 0 && name === field);
      const isUnfinishedJob = line.type === 'hash' && has('timestamp') && !has('finishedOn');
      if (isUnfinishedJob && listed.has(key)) pending.add(key);
      if (!isUnfinishedJob || pending.has(key)) yield line;
    }
  }
  for (const { key, type, jobs } of lists) {
    const values = jobs.filter(({ id }) => pending.has(inboxKey(prefix, id))).flatMap((job) => job.values);
    if (values.length === 0) continue;
    done.keys++;
    yield { key: key.replace(prefix, '*'), type, values };
  }
}

async function* threadLines(store: RedisStore, done: Progress, since: number): AsyncGenerator<Line | string> {
  const { client, keys } = store;
  const again = new Set<string>();
  const note = (id: string, events: Event[]) => {
    for (const other of mustFollow(id, events, since)) again.add(other);
  };
  const parse = (json: string): Event => JSON.parse(json);
  for await (const ids of threadIdsIn(store)) {
    gatherWrites(client);
    const logs = await Promise.all(ids.map((id) => client.lrange(keys.log(id), 0, -1))).catch(unavailable);
    for (const [index, log] of logs.entries()) {
      if (log.length === 0) continue;
      const [id = '', json] = [ids[index], log.join()];
      done.threads++;
      if (/"type":"(hand_off_started|parent_informed)"/.test(json)) note(id, log.map(parse));
      // The events are JSON already.
      yield `{"thread":"${id}","events":[${json}]}`;
    }
  }
  const lengths = new Map<string, number>();
  for (const id of again) {
    again.delete(id);
    const events = await store.read(id);
    if (events.length === (lengths.get(id) ?? 0)) continue;
    lengths.set(id, events.length);
    note(id, events);
    yield { thread: id, events, again: true };
  }
}

/**
 * The threads that must be read after this one, or a restored thread would wait for ever: the hand-off that it awaits,
 * and the thread to which it has lately reported.
 */
function mustFollow(id: string, events: Event[], since: number): string[] {
  const thread = fold(id, events);
  const awaited = !thread.end && currentAction(thread)?.child;
  const told = events.some(({ type, at }) => type === 'parent_informed' && at >= since) && thread.parent?.threadId;
  return [awaited || [], told || []].flat();
}

async function* keyLines({ client, prefix }: RedisStore, done: Progress, keys: string[]): AsyncGenerator<KeyLine> {
  const describe = async (key: string) => {
    const [type, expiry] = await Promise.all([client.type(key), client.pexpiretime(key)]);
    const chunks = valuesOf(client, key, type);
    const isLarge = /^\*:(blob|unproven):/.test(key.replace(prefix, '*'));
    return { key, type, expiry, chunks, first: isLarge ? undefined : await chunks.next() };
  };
  for await (const { key, type, expiry, chunks, first } of readAhead(keys, AT_ONCE.keys, describe)) {
    done.keys++;
    const about = { key: key.replace(prefix, '*'), type: type as 'string', expiresAt: expiry > 0 ? expiry : undefined };
    if (first?.value?.length > 0) yield { ...about, values: first?.value };
    for await (const values of chunks) if (values.length > 0) yield { ...about, values };
  }
}

/** A string is given in base64. The only streams are BullMQ's feeds of recent events, which are left out. */
async function* valuesOf(client: Client, key: string, type: string): AsyncGenerator<string[]> {
  if (type === 'string') yield [await client.getBuffer(key)].flatMap((bytes) => bytes?.toString('base64') ?? []);
  else if (type === 'hash') yield* client.hscanStream(key, { count: CHUNK });
  else if (type === 'set') yield* client.sscanStream(key, { count: CHUNK });
  else if (type === 'zset') yield* client.zscanStream(key, { count: CHUNK });
  // A queue's list changes at both ends, so it is read at once. It holds only jobs' ids.
  else if (type === 'list') yield await client.lrange(key, 0, -1);
}
