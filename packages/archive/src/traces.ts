import type { Json } from '@outerloop/core';
import { type Client, defineScripts, type RedisStore } from '@outerloop/event-store';
import { ArchivedStore } from './archived-store.ts';
import { inboxKey } from './inbox.ts';
import { ERASED, type Mentions } from './mentions.ts';
import { scan } from './scan.ts';

export interface Erased {
  them: Mentions;
  /** The threads that are emptied. */
  own: Set<string>;
  /** Those, and the ones that lose the person's name and words. */
  changed: Set<string>;
}

/** Counters whose key names a person, in the group. */
const COUNTERS =
  /^(?:flood:\w+:(.*)|unasked:(.*)|unproven-bytes:(.*)|rate:((?:person|outsider):.*)|wrong-codes:[^:]+:(.*)|notes:[^:]+:(.*):[^:]+)$/;

/** KEYS: a tool's search keys. ARGV: a row, and a thread to take out of it. */
const UNLINK = `#!lua flags=allow-oom
local ids = string.gsub(redis.call('HGET', KEYS[1], ARGV[1]) or '', ARGV[2], '')
ids = string.match(string.gsub(ids, '  ', ' '), '^ ?(.-) ?$')
if ids == '' then redis.call('HDEL', KEYS[1], ARGV[1]) else redis.call('HSET', KEYS[1], ARGV[1], ids) end`;

const threadOf = (requestId = '') => requestId.slice(0, 24);

const isErasedTicket = ({ person, requestId }: Json, { them, own }: Erased) =>
  them.isThem(person) || own.has(threadOf(requestId));

async function* rowsOf(client: Client, key: string): AsyncGenerator<[string, string]> {
  for await (const flat of client.hscanStream(key, { count: 1_000 }))
    for (let at = 0; at < flat.length; at += 2) yield [flat[at], flat[at + 1]];
}

/** Deletes the memories that came from the erased threads, are kept for the person or name them. Resolves to how many. */
export async function eraseMemories({ records }: RedisStore, { them, own }: Erased, dryRun: boolean): Promise<number> {
  let count = 0;
  for (const table of Object.keys(await records.table('memory-scopes'))) {
    const isTheirs = them.isThem(table.split(':').slice(2).join(':'));
    for (const [id, json] of Object.entries(await records.table(table))) {
      const { text, source } = JSON.parse(json);
      if (!(isTheirs || own.has(source.threadId) || them.areIn({ summary: text }))) continue;
      count++;
      if (!dryRun) await records.setRow(table, id, null);
    }
    if (isTheirs && !dryRun) await records.setRow('memory-scopes', table, null);
  }
  return count;
}

/** Deletes what the services keep beside the logs. */
export async function eraseTraces(store: RedisStore, erased: Erased): Promise<void> {
  await eraseRecords(store, erased);
  if (store instanceof ArchivedStore)
    await store.archive.deleteRecords(
      ({ key, value }) => key.startsWith('ticket:') && isErasedTicket(JSON.parse(value), erased),
    );
  await eraseNotices(store, erased);
  if (erased.own.size > 0) await blankInboxJobs(store, erased);
}

/** Copies of mail, reply secrets, digests, sign-ins, counters, cached results and tools' search keys. */
async function eraseRecords({ client, prefix, keys }: RedisStore, erased: Erased): Promise<void> {
  const { them, own, changed } = erased;
  const read = async (key: string): Promise<Json> => JSON.parse((await client.get(key)) ?? '{}');
  const dropRows = async (key: string, isErased: (row: Json) => boolean) => {
    for await (const [name, json] of rowsOf(client, key)) if (isErased(JSON.parse(json))) await client.hdel(key, name);
  };

  /** Resolves to true if the whole key is to go. */
  async function clean(key: string): Promise<unknown> {
    const name = key.slice(prefix.length + 1);
    const [kind, second, ...rest] = name.split(':');
    switch (kind) {
      // A cached result does not say whose it is, and may point to a file that is going.
      case 'cache':
        return changed.size > 0;
      case 'tied':
        for await (const [tied] of rowsOf(client, key))
          if (await clean(keys.record(tied))) await client.hdel(key, tied);
        return;
      case 'mailed':
        return changed.has(threadOf(second)) || them.isThem(rest.join(':'));
      case 'ticket': {
        const ticket = await read(key);
        if (ticket.confirms && them.isThem(ticket.person)) await client.del(keys.record(`unproven:${ticket.confirms}`));
        return isErasedTicket(ticket, erased);
      }
      case 'sign-in':
        return second !== 'rate' && them.isThem((await read(key)).person);
      case 'digest':
        return them.isThem([second, ...rest].join(':')) || dropRows(key, ({ threadId }) => changed.has(threadId));
      case 'effect-keys':
        for await (const [row, ids] of rowsOf(client, key))
          for (const id of ids.split(' ')) if (own.has(id)) await client.eval(UNLINK, 1, key, row, id);
        return;
      default:
        return COUNTERS.exec(name)?.slice(1).some(them.isThem);
    }
  }
  for await (const batch of scan(client, `${prefix}:*`))
    await Promise.all(batch.map(async (key) => (await clean(key)) && client.del(key)));
}

/** Messages that belong to no thread, and are waiting to go out or have failed. */
async function eraseNotices({ client, prefix }: RedisStore, { them, own }: Erased): Promise<void> {
  const { Queue } = await import('bullmq');
  const queue = new Queue('notices', { connection: client, prefix: `{${prefix}:notices}`, skipMetasUpdate: true });
  try {
    for (const job of await queue.on('error', () => {}).getJobs(['waiting', 'delayed', 'failed'])) {
      const { person, to, title, text = '' } = job?.data ?? {};
      const isOfThread = `${title} ${text}`.match(/[\da-f]{24}/g)?.some((id) => own.has(id));
      if (isOfThread || them.areIn({ person, to: to?.person, title, summary: text })) await queue.remove(job.id ?? '');
    }
  } finally {
    await queue.close();
  }
}

/** A finished job stays, since its id is what tells its producer's repeat from new work. */
async function blankInboxJobs({ client, prefix }: RedisStore, { own }: Erased): Promise<void> {
  const run = defineScripts(client);
  const blank = async (key: string) => {
    if ((await client.type(key)) !== 'hash') return;
    const result = JSON.parse((await client.hget(key, 'returnvalue')) ?? 'null');
    if (own.has(result?.threadId)) await run('write', [key], ['hset', 'data', JSON.stringify({ text: ERASED })]);
  };
  for await (const batch of scan(client, inboxKey(prefix, '*'))) await Promise.all(batch.map(blank));
}
