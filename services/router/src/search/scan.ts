import type { Event } from '@outerloop/core';
import {
  KeyList,
  type Listed,
  type ListQuery,
  newestFirst,
  PARTITIONS,
  TAG_QUERY,
  unavailable,
} from '@outerloop/event-store';
import type { Host } from '@outerloop/service';
import { isAfter, type Stretch } from '../api/pages.ts';
import type { Matcher } from './words.ts';

/** With `threads`, this bounds how long one call keeps Redis from other work. */
const BYTES_PER_CALL = 256 * 1024;

/**
 * KEYS: tags. ARGV: a query that names them by position. Reads the first events of a partition's newest threads, whose
 * logs share the tags' slot. Returns the score down to which every thread was read (-1 for all), and JSON of
 * [id, score, event] for each. That score is below `max`, so a caller always gets on.
 */
const SCAN = `${TAG_QUERY}
local tags, counts, total = {}, {}, 0
for _, index in ipairs(query.any) do
  local count = redis.call('ZCOUNT', KEYS[index], query.min, query.max)
  if count > 0 then tags[#tags + 1], counts[KEYS[index]], total = KEYS[index], count, total + count end
end
-- The step ends where the first tag has had its share. The few extra keep a rare tag from ending it by chance.
local oldest, reached = query.min, -1
for _, tag in ipairs(tags) do
  local share = math.floor(query.threads * counts[tag] / total) + 16
  local edge = redis.call('ZREVRANGEBYSCORE', tag, '(' .. query.max, oldest, 'WITHSCORES', 'LIMIT', share, 1)[2]
  if edge then oldest, reached = edge, tonumber(edge) end
end

local ids, written, scores = {}, {}, {}
for _, tag in ipairs(tags) do
  local page = redis.call('ZREVRANGEBYSCORE', tag, query.max, oldest, 'WITHSCORES')
  for i = 1, #page, 2 do
    local id = page[i]
    if not scores[id] and isWithin(id) then ids[#ids + 1], written[id], scores[id] = id, page[i + 1], tonumber(page[i + 1]) end
  end
end
table.sort(ids, function(a, b) return scores[a] > scores[b] end)

local rows, bytes, last = {}, 0, nil
for _, id in ipairs(ids) do
  if bytes > ${BYTES_PER_CALL} and scores[id] < last and last < tonumber(query.max) then
    reached = last
    break
  end
  local first = redis.call('LINDEX', query.logs .. id, 0) or 'null'
  rows[#rows + 1], bytes, last = '["' .. id .. '",' .. written[id] .. ',' .. first .. ']', bytes + #first, scores[id]
end
return {reached, '[' .. table.concat(rows, ',') .. ']'}`;

/** The place after every thread that has this score. */
const endOf = (score: number): Listed => ({ score, id: '0'.repeat(24) });

/** Reads the requests of about `threads` threads in Redis, from `after` back in time, and gives those that match. */
export async function scanRedis(
  { redis, store }: Host,
  { any, within = [], since = 0, until = Number.MAX_SAFE_INTEGER, after }: Omit<ListQuery, 'limit'>,
  matches: Matcher,
  threads: number,
): Promise<Stretch> {
  const bounds = { min: String(since), max: String(Math.min(until, after?.score ?? until)) };
  const parts = PARTITIONS.map(async (partition) => {
    const list = new KeyList();
    const positions = (names: readonly string[]) => names.map((name) => list.at(store.keys.tag(partition, name)));
    const logs = store.keys.log(partition).slice(0, -partition.length);
    const query = { any: positions(any), within: within.map(positions), ...bounds, logs };
    const plan = JSON.stringify({ ...query, threads: threads / PARTITIONS.length });
    const reply = await redis.eval(SCAN, list.keys.length, ...list.keys, plan).catch(unavailable);
    return reply as [reached: number, json: string];
  });
  const read = await Promise.all(parts);
  const reached = Math.max(...read.map(([score]) => score));
  const listed = read
    .flatMap(([, json]): [id: string, score: number, first: Event | undefined][] => JSON.parse(json))
    .filter(([id, score, first]) => score >= reached && (!after || isAfter(after, { id, score })) && matches(id, first))
    .map(([id, score]) => ({ id, score }));
  return { listed: listed.sort(newestFirst), reached: reached < 0 ? undefined : endOf(reached) };
}
