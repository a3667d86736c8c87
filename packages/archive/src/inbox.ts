import type { RedisStore } from '@outerloop/event-store';

/** BullMQ's lists of the jobs that have yet to finish. It gives the first three as lists, and the others as sorted sets. */
const LISTS = ['wait', 'paused', 'active'];
const SORTED = ['delayed', 'prioritized', 'waiting-children'];
export const PENDING = [...LISTS, ...SORTED];

export const inboxKey = (prefix: string, name: string): string => `{${prefix}}:inbox:${name}`;

/** The inbox's unfinished jobs at one moment, since they move between its lists. `values` is how an export gives one. */
export async function pendingJobs({ client, prefix }: RedisStore) {
  const keys = PENDING.map((name) => inboxKey(prefix, name));
  const script = `#!lua flags=no-writes
local found = {}
for i, key in ipairs(KEYS) do
  found[i] = i <= ${LISTS.length} and redis.call('LRANGE', key, 0, -1) or redis.call('ZRANGE', key, 0, -1, 'WITHSCORES')
end
return found`;
  const found = (await client.eval(script, keys.length, keys)) as string[][];
  return found.map((flat, index) => {
    const type = index < LISTS.length ? ('list' as const) : ('zset' as const);
    const jobs = flat.flatMap((id, at) => {
      if (type === 'list') return { id, values: [id] };
      return at % 2 ? [] : { id, values: flat.slice(at, at + 2) };
    });
    return { key: keys[index] as string, type, jobs };
  });
}
