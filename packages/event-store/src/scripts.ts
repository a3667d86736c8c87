import { LEASE_MS, SUSPECT_AFTER_CRASHES } from './store.ts';

const CLOCK = `
local time = redis.call('TIME')
local now = time[1] * 1000 + math.floor(time[2] / 1000)`;

/** A lease is a field of the partition's hash: "token expiry crashes". A held thread is due when its lease ends. */
const LEASES = `${CLOCK}
local function leaseOf(key, field)
  local value = redis.call('HGET', key, field)
  if not value then return nil, 0, 0 end
  local token, expiry, crashes = string.match(value, '(%S+) (%d+) (%d+)')
  return token, tonumber(expiry), tonumber(crashes)
end
local function hold(key, field, dueKey, id, token, crashes)
  redis.call('HSET', key, field, token .. ' ' .. (now + ${LEASE_MS}) .. ' ' .. crashes)
  redis.call('ZADD', dueKey, now + ${LEASE_MS}, id)
end`;

/**
 * KEYS: the log, the leases, then those that the plan names by position. ARGV: the plan, then the events, each of
 * which starts with its id. Returns an `Appended`.
 */
const APPEND = `${LEASES}
local plan = cjson.decode(ARGV[1])
local count = #ARGV - 1
local length = redis.call('LLEN', KEYS[1])
local last = length > 0 and redis.call('LINDEX', KEYS[1], -1) or ''
local holder, expiry, crashes
if plan.mode then holder, expiry, crashes = leaseOf(KEYS[2], plan.field) end

if length ~= plan.length or string.sub(last, 8, 7 + #plan.lastId) ~= plan.lastId then
  if count == 0 or last ~= ARGV[#ARGV] then return 'conflict' end
  if plan.mode == 'take' and holder ~= plan.token then return 'unleased' end
  if plan.mode == 'keep' and holder ~= plan.token then return 'lease_lost' end
  return 'ok'
end
if plan.mode and plan.mode ~= 'take' and holder ~= plan.token and (holder or not plan.first) then return 'lease_lost' end
if plan.stop then
  local stopped = redis.call('HMGET', KEYS[plan.stop], plan.agent, '*')
  if stopped[1] or stopped[2] then return 'stopped' end
end

if plan.replace then redis.call('DEL', KEYS[1]) end
for first = 2, #ARGV, 1000 do redis.call('RPUSH', KEYS[1], unpack(ARGV, first, math.min(first + 999, #ARGV))) end
for _, op in ipairs(plan.ops) do redis.call(op[1], KEYS[op[2]], unpack(op, 3)) end
if count > 0 then redis.call('PUBLISH', plan.channel, plan.change) end

if plan.mode == 'release' then
  redis.call('HDEL', KEYS[2], plan.field)
  if plan.dueAt then redis.call('ZADD', KEYS[plan.due], plan.dueAt, plan.id)
  else redis.call('ZREM', KEYS[plan.due], plan.id) end
elseif plan.mode == 'take' and holder then
  redis.call('ZADD', KEYS[plan.due], 'LT', now, plan.id)
  return 'unleased'
elseif plan.mode and (expiry - now < ${LEASE_MS * 0.9} or (crashes > 0 and count > 0)) then
  hold(KEYS[2], plan.field, KEYS[plan.due], plan.id, plan.token, count > 0 and 0 or crashes)
end
return 'ok'`;

/** The start of a script whose ARGV[1] is a `ListQuery` that names tags by their position in KEYS. */
export const TAG_QUERY = `
local query = cjson.decode(ARGV[1])
local function isWithin(id)
  for _, group in ipairs(query.within) do
    local member = false
    for _, index in ipairs(group) do member = member or redis.call('ZSCORE', KEYS[index], id) end
    if not member then return false end
  end
  return true
end`;

const EVEN_WHEN_FULL = '#!lua flags=allow-oom';

export const SCRIPTS = {
  /** At Redis's memory limit a new thread is refused, and one that has started can still go on. */
  create: APPEND,
  append: `${EVEN_WHEN_FULL}${APPEND}`,

  /** KEYS: the log, the leases, the lane's due set. ARGV: id, field, token, a suspect's delay. Returns {crashes, log}, or that delay. */
  claim: `${EVEN_WHEN_FULL}${LEASES}
local dueAt = redis.call('ZSCORE', KEYS[3], ARGV[1])
if not dueAt or tonumber(dueAt) > now then return nil end
local holder, expiry, crashes = leaseOf(KEYS[2], ARGV[2])
if expiry > now then
  redis.call('ZADD', KEYS[3], expiry, ARGV[1])
  return nil
end
if holder and holder ~= '-' then
  crashes = crashes + 1
  if crashes >= ${SUSPECT_AFTER_CRASHES} then
    redis.call('HSET', KEYS[2], ARGV[2], '- 0 ' .. crashes)
    redis.call('ZADD', KEYS[3], now + ARGV[4], ARGV[1])
    return tonumber(ARGV[4])
  end
end
local log = redis.call('LRANGE', KEYS[1], 0, -1)
if #log == 0 then
  redis.call('ZREM', KEYS[3], ARGV[1])
  redis.call('HDEL', KEYS[2], ARGV[2])
  return nil
end
hold(KEYS[2], ARGV[2], KEYS[3], ARGV[1], ARGV[3], crashes)
return {crashes, '[' .. table.concat(log, ',') .. ']'}`,

  /** KEYS: the log, three due sets, then its tags. ARGV: id, the log's length. Returns 1 if it is gone. */
  remove: `${EVEN_WHEN_FULL}
if redis.call('LLEN', KEYS[1]) ~= tonumber(ARGV[2]) then return 0 end
for i = 2, 4 do if redis.call('ZSCORE', KEYS[i], ARGV[1]) then return 0 end end
for i = 5, #KEYS do redis.call('ZREM', KEYS[i], ARGV[1]) end
return redis.call('DEL', KEYS[1])`,

  /** KEYS: the leases, then a due set for each lease. ARGV: id, field and token of each. */
  renew: `${EVEN_WHEN_FULL}${LEASES}
for i = 2, #KEYS do
  local id, field, token = unpack(ARGV, i * 3 - 5, i * 3 - 3)
  local holder, _, crashes = leaseOf(KEYS[1], field)
  if holder == token then hold(KEYS[1], field, KEYS[i], id, token, crashes) end
end`,

  /** KEYS: due sets. ARGV: a limit. Returns the time, and the overdue ids of each. */
  overdue: `${CLOCK}
local found = {}
for i, key in ipairs(KEYS) do found[i] = redis.call('ZRANGEBYSCORE', key, '-inf', now, 'LIMIT', 0, ARGV[1]) end
return {now, found}`,

  /** KEYS: tags. ARGV: a query that names them by position. Returns id, score, id, score… */
  list: `${TAG_QUERY}
local function wanted(id, score)
  return not (query.afterId and tonumber(score) == query.afterScore and id >= query.afterId) and isWithin(id)
end
-- Once one tag has filled a page, nothing older than that page can be wanted from the others.
local found, oldest = {}, query.min
for _, index in ipairs(query.any) do
  local rank, taken = redis.call('ZCOUNT', KEYS[index], '(' .. query.max, '+inf'), 0
  local size = math.min(query.limit, redis.call('ZCOUNT', KEYS[index], oldest, query.max) + 1)
  while taken < query.limit do
    local page = redis.call('ZREVRANGE', KEYS[index], rank, rank + size - 1, 'WITHSCORES')
    for i = 1, #page, 2 do
      if tonumber(page[i + 1]) < tonumber(oldest) then taken = query.limit end
      if taken < query.limit and wanted(page[i], page[i + 1]) then
        found[#found + 1] = page[i]
        found[#found + 1] = page[i + 1]
        taken = taken + 1
        if taken == query.limit then oldest = page[i + 1] end
      end
    end
    if #page < size * 2 then break end
    rank, size = rank + size, 500
  end
end
return found`,

  /** Any write that must not be refused when Redis is full. KEYS: its key. ARGV: the command, and its other arguments. */
  write: `${EVEN_WHEN_FULL}
return redis.call(ARGV[1], KEYS[1], unpack(ARGV, 2))`,

  /** KEYS: a record. ARGV: expected, next (both empty for absence), a lifetime or 0. */
  swap: `${EVEN_WHEN_FULL}
if (redis.call('GET', KEYS[1]) or '') ~= ARGV[1] then return 0 end
if ARGV[2] == '' then redis.call('DEL', KEYS[1])
elseif ARGV[3] == '0' then redis.call('SET', KEYS[1], ARGV[2])
else redis.call('SET', KEYS[1], ARGV[2], 'PX', ARGV[3]) end
return 1`,

  /** KEYS: a counter. ARGV: the amount, a lifetime. */
  add: `${EVEN_WHEN_FULL}
local sum = redis.call('INCRBY', KEYS[1], ARGV[1])
redis.call('PEXPIRE', KEYS[1], ARGV[2], 'NX')
return sum`,

  /** KEYS: the times of the latest calls. ARGV: calls, window. Returns 0 or the wait. */
  take: `${EVEN_WHEN_FULL}${CLOCK}
local oldest = redis.call('LINDEX', KEYS[1], ARGV[1] - 1)
if oldest and oldest + ARGV[2] > now then return oldest + ARGV[2] - now end
redis.call('LPUSH', KEYS[1], now)
redis.call('LTRIM', KEYS[1], 0, ARGV[1] - 1)
redis.call('PEXPIRE', KEYS[1], ARGV[2])
return 0`,

  /** KEYS: a table. ARGV: a thread's id, then the rows to note it in. */
  link: `${EVEN_WHEN_FULL}
for i = 2, #ARGV do
  local ids = redis.call('HGET', KEYS[1], ARGV[i])
  if not ids then redis.call('HSET', KEYS[1], ARGV[i], ARGV[1])
  elseif not string.find(ids, ARGV[1], 1, true) then redis.call('HSET', KEYS[1], ARGV[i], ids .. ' ' .. ARGV[1]) end
end`,
};
