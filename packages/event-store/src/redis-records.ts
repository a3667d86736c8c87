import { promisify } from 'node:util';
import { deflate, deflateSync, inflate } from 'node:zlib';
import { messageOf } from '@outerloop/core';
import { type Client, gatherWrites, type RunScript, unavailable } from './connection.ts';
import { sha256 } from './hash.ts';
import type { Keys } from './keys.ts';
import type { Replicas } from './replicas.ts';
import type { Records } from './store.ts';

const ROWS_PER_CALL = 1_000;
/** Handing less than this to another thread costs more than packing it here. */
const SMALL_BLOB = 65_536;

function batches<T>(items: readonly T[]): T[][] {
  return Array.from({ length: Math.ceil(items.length / ROWS_PER_CALL) }, (_, index) =>
    items.slice(index * ROWS_PER_CALL, (index + 1) * ROWS_PER_CALL),
  );
}

export function redisRecords(client: Client, run: RunScript, { record }: Keys, replicas: Replicas): Records {
  // Threads that have started need their records even when Redis is full, as does a worker that starts in order to finish
  // them. New work is refused before it writes any. A script would copy every blob, so it is only the second try.
  const write = async (command: 'set' | 'hset', key: string, ...args: (string | number | Buffer)[]) => {
    gatherWrites(client);
    await client
      .call(command, record(key), ...args)
      .catch((error) => {
        if (!messageOf(error).startsWith('OOM')) throw error;
        return run('write', [record(key)], [command, ...args]);
      })
      .catch(unavailable);
  };
  return {
    get(key) {
      gatherWrites(client);
      return client.get(record(key)).catch(unavailable);
    },
    set: (key, value, ttlMs) => write('set', key, value, ...(ttlMs ? ['PX', Math.ceil(ttlMs)] : [])),
    async swap(key, expected, next, ttlMs = 0) {
      const swapped = (await run('swap', [record(key)], [expected ?? '', next ?? '', Math.ceil(ttlMs)])) === 1;
      if (swapped && next && replicas.needed) await replicas.confirm({ key: record(key), text: next });
      return swapped;
    },
    add: (key, amount, ttlMs) => run('add', [record(key)], [amount, ttlMs]),
    take: (key, calls, perMs) => run('take', [record(key)], [calls, perMs]),
    table(name) {
      gatherWrites(client);
      return client.hgetall(record(name)).catch(unavailable);
    },
    async setRow(table, row, value) {
      await (value === null ? client.hdel(record(table), row).catch(unavailable) : write('hset', table, row, value));
    },
    async link(table, keys, threadId) {
      for (const rows of batches(keys)) {
        await run('link', [record(table)], [threadId, ...rows]);
        if (replicas.needed) await replicas.confirm({ key: record(table), at: rows.at(-1), text: threadId });
      }
    },
    async linked(table, keys, latest) {
      const found = await Promise.all(batches(keys).map((rows) => client.hmget(record(table), ...rows))).catch(
        unavailable,
      );
      return [...new Set(found.flat().flatMap((ids) => ids?.split(' ').slice(-latest) ?? []))];
    },
    async putBlob(content) {
      const hash = sha256(content);
      const packed =
        content.length < SMALL_BLOB
          ? deflateSync(content, { level: 1, memLevel: 5 })
          : await promisify(deflate)(content, { level: 1 });
      await write('set', `blob:${hash}`, packed, 'NX');
      if (replicas.needed) await replicas.confirm({ key: record(`blob:${hash}`), text: '' });
      return hash;
    },
    deleteBlob: async (hash) => void (await client.del(record(`blob:${hash}`)).catch(unavailable)),
    async blob(hash) {
      const packed = await client.getBuffer(record(`blob:${hash}`)).catch(unavailable);
      return packed ? promisify(inflate)(packed) : undefined;
    },
  };
}
