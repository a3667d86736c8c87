import { pipeline } from 'node:stream/promises';
import { createGzip } from 'node:zlib';
import { FORMAT } from '@outerloop/core';
import { type Client, gatherWrites, type RedisStore, unavailable } from '@outerloop/event-store';
import { FOLDERS } from './archive.ts';
import { ArchivedStore, requireArchive } from './archived-store.ts';
import { EXPORT_FORMAT, type Line, STREAM_BYTES } from './backup-format.ts';
import { scan, threadIdsIn } from './logs.ts';
import { writeWhole } from './whole-file.ts';

export interface Progress {
  threads: number;
  keys: number;
  archived: number;
}

const CHUNK = 1_000;
/** Logs have lines of their own, and the rest follows from them: tags, leases, heartbeats, and the queues' hints. */
const DERIVED = /^(\{\*:(.\}:(thread:|tag:|leases$)|queue:)|\*:(archive:|workers$))/;

/** Writes all that is stored to a file, while the system runs. Only `force` replaces a file, and only by a whole export. */
export async function exportTo(
  file: string,
  store: RedisStore,
  { force, onProgress }: { force?: boolean | undefined; onProgress?: (done: Progress) => void } = {},
): Promise<Progress> {
  await requireArchive(store);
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
  const gzip = () => createGzip({ level: 3, chunkSize: STREAM_BYTES });
  await writeWhole(file, (out) => pipeline(text, gzip(), out), { force, mode: 0o600 });
  return done;
}

/** Threads come first. What a log refers to was written before it, and so is found later, in Redis or the archive. */
async function* lines(store: RedisStore, done: Progress): AsyncGenerator<Line | string> {
  const { client, prefix } = store;
  yield { outerloopExport: EXPORT_FORMAT, eventFormat: FORMAT, takenAt: new Date(store.now()).toISOString() };
  for await (const ids of threadIdsIn(store)) {
    gatherWrites(client);
    const logs = await Promise.all(ids.map((id) => client.lrange(store.keys.log(id), 0, -1))).catch(unavailable);
    for (const [index, log] of logs.entries()) {
      if (log.length === 0) continue;
      done.threads++;
      // The events are JSON already.
      yield `{"thread":"${ids[index]}","events":[${log.join()}]}`;
    }
  }
  for (const match of [`${prefix}:*`, `{${prefix}[:}]*`]) {
    for await (const batch of scan(client, match)) {
      const keys = batch.filter((key) => !DERIVED.test(key.replace(prefix, '*')));
      const described = await Promise.all(
        keys.map((key) => Promise.all([key, client.type(key), client.pexpiretime(key)])),
      );
      for (const [key, type, expiry] of described) {
        done.keys++;
        for await (const values of valuesOf(client, key, type)) {
          const expiresAt = expiry > 0 ? expiry : undefined;
          if (values.length > 0) yield { key: key.replace(prefix, '*'), type: type as 'string', values, expiresAt };
        }
      }
    }
  }
  if (!(store instanceof ArchivedStore)) return;
  // The index comes first, for the same reason.
  for (const folder of FOLDERS) {
    for await (const archived of store.archive.shelf.list(folder)) {
      const content = await store.archive.shelf.get(archived);
      done.archived++;
      if (content) yield { archived, base64: content.toString('base64') };
    }
  }
  await store.archive.confirm();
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
