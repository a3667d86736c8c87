import { CALLBACKS, type Counts, DAY_MS, type Event, NOTIFIER } from '@outerloop/core';
import { RedisClock } from './clock.ts';
import { type Client, defineScripts, gatherWrites, type RunScript, unavailable } from './connection.ts';
import { KeyList, type Keys, keysOf, PARTITIONS } from './keys.ts';
import { redisRecords } from './redis-records.ts';
import { Replicas } from './replicas.ts';
import {
  type Append,
  type Appended,
  type Change,
  type Claim,
  isThreadId,
  type Lease,
  type Listed,
  type ListQuery,
  mergePage,
  PERIODS,
  type Period,
  type Records,
  type Store,
  suspectDelayMs,
} from './store.ts';
import { Vitals } from './vitals.ts';

const leaseField = (id: string, lane: string) => `${id}:${lane}`;
const startOf = (event: Event | undefined) => `{"id":"${event?.id}"`;
/** A process that has stopped waiting for threads stays subscribed this long, in case it soon waits again. */
const LINGER_MS = 5_000;

/** A thread is a list of JSON events, which `redis-cli` can read. */
export class RedisStore implements Store {
  readonly records: Records;
  readonly keys: Keys;
  readonly #run: RunScript;
  readonly #clock = new RedisClock();
  readonly #vitals: Vitals;
  readonly #replicas: Replicas;
  readonly #listeners = new Set<(change: Change) => void>();
  #subscriber: Client | undefined;
  #subscribed: Promise<unknown> | undefined;
  #linger: NodeJS.Timeout | undefined;

  /** `openSubscriber` is called when something first watches. `replicas` is as in `Address`. */
  constructor(
    readonly client: Client,
    readonly prefix: string,
    readonly openSubscriber: () => Client,
    replicas?: number,
  ) {
    this.keys = keysOf(prefix);
    this.#run = defineScripts(client);
    this.#vitals = new Vitals(client);
    this.#replicas = new Replicas(client, this.#vitals, replicas);
    this.records = redisRecords(client, this.#run, this.keys, this.#replicas);
  }

  now(): number {
    return this.#clock.now();
  }

  /** Sets `now` by Redis's clock, as each sweep does again. */
  async syncClock(): Promise<void> {
    const askedAt = performance.now();
    const [seconds, micros] = await this.client.time().catch(unavailable);
    this.#clock.set(Number(seconds) * 1000 + Math.floor(Number(micros) / 1000), askedAt);
  }

  async read(id: string, after = 0): Promise<Event[]> {
    if (!isThreadId(id)) return [];
    gatherWrites(this.client);
    const log = await this.client.lrange(this.keys.log(id), after, -1).catch(unavailable);
    return log.map((json) => JSON.parse(json));
  }

  async holds(id: string): Promise<boolean> {
    return (await this.client.exists(this.keys.log(id)).catch(unavailable)) === 1;
  }

  /** Takes an archived thread out of Redis, unless its log has grown or someone still has work to do for it. */
  async remove(id: string, { length, lane, tags }: { length: number; lane: string; tags: string[] }): Promise<boolean> {
    const { log, due, tag } = this.keys;
    const keys = [
      log(id),
      ...[lane, NOTIFIER, CALLBACKS].map((each) => due(id, each)),
      ...tags.map((name) => tag(id, name)),
    ];
    return (await this.#run('remove', keys, [id, length])) === 1;
  }

  async noRoom(): Promise<string | undefined> {
    await this.#vitals.refresh();
    return this.#vitals.full;
  }

  async append(id: string, write: Append): Promise<Appended> {
    const stale = this.#vitals.refresh();
    if (stale) await stale;
    const outcome = await this.#append(id, write);
    const last = write.events.at(-1);
    if (!last || !this.#replicas.needed) return outcome;
    const key = this.keys.log(id);
    if (outcome === 'ok' || outcome === 'unleased') {
      await this.#replicas.confirm({
        key,
        at: (write.replace ? 0 : write.length) + write.events.length - 1,
        text: startOf(last),
      });
    } else if (write.length === 0) {
      // A duplicate start is acknowledged too, and the first may have been refused for want of replicas.
      await this.#replicas.confirm({ key, at: 0, text: '' });
    }
    return outcome;
  }

  async confirm(id: string, log: readonly Event[]): Promise<void> {
    await this.#vitals.refresh();
    if (!this.#replicas.needed || !(await this.holds(id))) return;
    await this.#replicas.confirm({ key: this.keys.log(id), at: log.length - 1, text: startOf(log.at(-1)) });
  }

  #append(id: string, write: Append): Promise<Appended> {
    const { keys } = this;
    const { length, lastId, events, lease, unlessStopped, stats } = write;
    const list = new KeyList();
    list.at(keys.log(id));
    list.at(keys.leases(id));
    const ops: (string | number)[][] = [];
    for (const { lane, at } of write.due ?? []) {
      const key = list.at(keys.due(id, lane));
      ops.push(at === null ? ['ZREM', key, id] : ['ZADD', key, 'LT', String(at), id]);
    }
    for (const name of write.untag ?? []) ops.push(['ZREM', list.at(keys.tag(id, name)), id]);
    for (const { name, score } of write.tag ?? []) ops.push(['ZADD', list.at(keys.tag(id, name)), String(score), id]);
    if (stats) {
      const now = this.now();
      for (const period of PERIODS) {
        const key = list.at(keys.stats(id, period, now));
        for (const name in stats.counts)
          ops.push(['HINCRBY', key, `${stats.group}|${name}`, String(Math.round(stats.counts[name] ?? 0))]);
        if (period === 'hour') ops.push(['PEXPIRE', key, String(2 * DAY_MS), 'NX']);
      }
    }
    const plan = {
      id,
      length,
      lastId,
      ops,
      replace: write.replace,
      channel: keys.changes,
      change: `${id} ${length + events.length} ${Number(write.atRest)}`,
      mode: lease?.mode,
      token: lease?.token,
      first: lease?.first,
      field: lease && leaseField(id, lease.lane),
      due: lease && list.at(keys.due(id, lease.lane)),
      dueAt: lease?.dueAt,
      agent: unlessStopped,
      stop: unlessStopped && list.at(keys.stopped(id)),
    };
    return this.#run(length === 0 && !write.replace ? 'create' : 'append', list.keys, [
      JSON.stringify(plan),
      ...events.map((event) => JSON.stringify(event)),
    ]);
  }

  async claim(id: string, { lane, token }: Lease): Promise<Claim> {
    if (!isThreadId(id)) return;
    const keys = [this.keys.log(id), this.keys.leases(id), this.keys.due(id, lane)];
    const args = [id, leaseField(id, lane), token, suspectDelayMs()];
    const reply = await this.#run<[number, string] | number | null>('claim', keys, args);
    if (typeof reply === 'number') return { dueInMs: reply };
    return reply ? { crashes: reply[0], events: JSON.parse(reply[1]) } : undefined;
  }

  async renew(leases: readonly (Lease & { id: string })[]): Promise<void> {
    await this.#inEachPartition(async (partition) => {
      const own = leases.filter(({ id }) => id[0] === partition);
      if (own.length === 0) return;
      const keys = [this.keys.leases(partition), ...own.map(({ id, lane }) => this.keys.due(id, lane))];
      await this.#run(
        'renew',
        keys,
        own.flatMap(({ id, lane, token }) => [id, leaseField(id, lane), token]),
      );
    });
  }

  async overdue(lanes: readonly string[], limit: number): Promise<Record<string, string[]>> {
    const askedAt = performance.now();
    const found = await this.#inEachPartition(async (partition) => {
      const keys = lanes.map((lane) => this.keys.due(partition, lane));
      const [now, ids] = await this.#run<[number, string[][]]>('overdue', keys, [Math.ceil(limit / PARTITIONS.length)]);
      if (partition === PARTITIONS[0]) this.#clock.set(now, askedAt);
      return ids;
    });
    return Object.fromEntries(lanes.map((lane, index) => [lane, found.flatMap((ids) => ids[index] ?? [])]));
  }

  async backlog(lane: string) {
    const now = this.now();
    const parts = await this.#inEachPartition((partition) => {
      const key = this.keys.due(partition, lane);
      const oldest = this.client.zrangebyscore(key, '-inf', now, 'WITHSCORES', 'LIMIT', 0, 1);
      return Promise.all([this.client.zcount(key, '-inf', now), oldest]).catch(unavailable);
    });
    const times = parts.flatMap(([, oldest]) => (oldest.length > 0 ? [Number(oldest.flat()[1])] : []));
    return { count: sum(parts.map(([count]) => count)), oldestAt: times.length > 0 ? Math.min(...times) : undefined };
  }

  async list({ any, within = [], since = 0, until, after, limit }: ListQuery): Promise<Listed[]> {
    if (any.length === 0) return [];
    const max = String(Math.min(until ?? Number.MAX_SAFE_INTEGER, after?.score ?? Number.MAX_SAFE_INTEGER));
    const pages = await this.#inEachPartition((partition) => {
      const list = new KeyList();
      const positions = (names: readonly string[]) => names.map((name) => list.at(this.keys.tag(partition, name)));
      const bounds = { min: String(since), max, limit, afterId: after?.id, afterScore: after?.score };
      const query = { any: positions(any), within: within.map(positions), ...bounds };
      return this.#run<string[]>('list', list.keys, [JSON.stringify(query)]);
    });
    const entries = pages.flatMap((page) => page.flatMap((id, i) => (i % 2 ? [] : { id, score: Number(page[i + 1]) })));
    return mergePage(entries, limit);
  }

  async count(tag: string): Promise<number> {
    return sum(
      await this.#inEachPartition((partition) => this.client.zcard(this.keys.tag(partition, tag)).catch(unavailable)),
    );
  }

  async stats(period: Period, at: number): Promise<Record<string, Counts>> {
    const groups: Record<string, Counts> = {};
    const hashes = await this.#inEachPartition((partition) =>
      this.client.hgetall(this.keys.stats(partition, period, at)).catch(unavailable),
    );
    for (const [field, n] of hashes.flatMap((hash) => Object.entries(hash))) {
      const [group = '', name = ''] = field.split('|');
      groups[group] ??= {};
      groups[group][name] = (groups[group][name] ?? 0) + Number(n);
    }
    return groups;
  }

  async watch(listener: (change: Change) => void): Promise<() => void> {
    this.#subscriber ??= this.openSubscriber().on('message', (_: string, message: string) => {
      const [id = '', length, atRest] = message.split(' ');
      for (const each of this.#listeners) each({ id, length: Number(length), atRest: atRest === '1' });
    });
    const subscriber = this.#subscriber;
    clearTimeout(this.#linger);
    this.#listeners.add(listener);
    this.#subscribed ??= subscriber.subscribe(this.keys.changes).catch(() => {
      this.#subscribed = undefined;
    });
    await this.#subscribed;
    return () => {
      if (!this.#listeners.delete(listener) || this.#listeners.size > 0) return;
      this.#linger = setTimeout(() => {
        this.#subscribed = undefined;
        subscriber.unsubscribe(this.keys.changes).catch(() => {});
      }, LINGER_MS).unref();
    };
  }

  /** Each partition has its own copy of the switch, which its appends check. */
  async setStopped(agent: string, stopped: boolean): Promise<void> {
    await this.#vitals.refresh();
    await this.#inEachPartition(async (partition) => {
      const key = this.keys.stopped(partition);
      if (!stopped) return this.client.hdel(key, agent).catch(unavailable);
      await this.#run('write', [key], ['hset', agent, 'on']);
      if (this.#replicas.needed) await this.#replicas.confirm({ key, at: agent, text: 'on' });
    });
  }

  async stopped(): Promise<string[]> {
    const sets = await this.#inEachPartition((partition) =>
      this.client.hkeys(this.keys.stopped(partition)).catch(unavailable),
    );
    return [...new Set(sets.flat())].sort();
  }

  /** Closes the store's own connections. The client is its opener's to close. */
  close(): void {
    clearTimeout(this.#linger);
    this.#subscriber?.disconnect();
    this.#replicas.close();
  }

  #inEachPartition<T>(call: (partition: string) => Promise<T>): Promise<T[]> {
    return Promise.all(PARTITIONS.map(call));
  }
}

const sum = (numbers: number[]) => numbers.reduce((a, b) => a + b, 0);
