import { type Counts, type Event, sumCounts } from '@outerloop/core';
import { memoryRecords } from './memory-records.ts';
import {
  type Append,
  type Appended,
  type Change,
  type Claim,
  LEASE_MS,
  type Lease,
  type Listed,
  type ListQuery,
  mergePage,
  newestFirst,
  PERIODS,
  type Period,
  periodStart,
  type Records,
  type Store,
  SUSPECT_AFTER_CRASHES,
  suspectDelayMs,
} from './store.ts';

/** Maps that come into being when they are first asked for. */
class Shelves<V> {
  readonly #maps = new Map<string | number, Map<string, V>>();

  of(name: string | number): Map<string, V> {
    const map = this.#maps.get(name) ?? new Map();
    this.#maps.set(name, map);
    return map;
  }
}

/** The store of evals, unit tests and the simulation. It keeps nothing past its process. */
export class MemoryStore implements Store {
  readonly records: Records = memoryRecords(() => this.now());
  readonly #logs = new Map<string, string[]>();
  readonly #due = new Shelves<number>();
  readonly #leases = new Shelves<{ token: string | undefined; expiry: number; crashes: number }>();
  readonly #tags = new Shelves<number>();
  readonly #stats = new Shelves<Counts>();
  readonly #stopped = new Set<string>();
  readonly #listeners = new Set<(change: Change) => void>();
  #skippedMs = 0;

  now(): number {
    return Date.now() + this.#skippedMs;
  }

  /** Moves the clock forward. */
  skip(ms: number): void {
    this.#skippedMs += ms;
  }

  /** When a thread is next due in a lane. */
  dueAt(id: string, lane: string): number | undefined {
    return this.#due.of(lane).get(id);
  }

  async read(id: string, after = 0): Promise<Event[]> {
    return this.#parse(id, after);
  }

  async noRoom(): Promise<undefined> {}

  async append(id: string, write: Append): Promise<Appended> {
    const log = this.#logs.get(id) ?? [];
    const { lease } = write;
    const events = write.events.map((event) => JSON.stringify(event));
    const held = lease && this.#leases.of(lease.lane).get(id);
    const ours = held?.token === lease?.token;
    const last = log.at(-1);
    if (log.length !== write.length || (last ? JSON.parse(last).id : '') !== write.lastId) {
      if (events.length === 0 || last !== events.at(-1)) return 'conflict';
      return ours || lease?.mode === 'release' ? 'ok' : lease?.mode === 'take' ? 'unleased' : 'lease_lost';
    }
    if (lease && lease.mode !== 'take' && !ours && (held || !lease.first)) return 'lease_lost';
    if (write.unlessStopped && (this.#stopped.has(write.unlessStopped) || this.#stopped.has('*'))) return 'stopped';

    this.#logs.set(id, write.replace ? events : log.concat(events));
    this.#index(id, write);
    const change = { id, length: log.length + events.length, atRest: write.atRest };
    if (events.length > 0) for (const listener of this.#listeners) queueMicrotask(() => listener(change));
    if (lease?.mode === 'release') {
      this.#leases.of(lease.lane).delete(id);
      this.#due.of(lease.lane).delete(id);
      if (lease.dueAt !== undefined) this.#due.of(lease.lane).set(id, lease.dueAt);
    } else if (lease?.mode === 'take' && held) {
      this.#bringForward(id, lease.lane, this.now());
      return 'unleased';
    } else if (lease) this.#hold(id, lease, events.length > 0 ? 0 : (held?.crashes ?? 0));
    return 'ok';
  }

  #index(id: string, { due = [], untag = [], tag = [], stats }: Append): void {
    for (const { lane, at } of due) {
      if (at === null) this.#due.of(lane).delete(id);
      else this.#bringForward(id, lane, at);
    }
    for (const name of untag) this.#tags.of(name).delete(id);
    for (const { name, score } of tag) this.#tags.of(name).set(id, score);
    if (!stats) return;
    for (const period of PERIODS) {
      const groups = this.#statsOf(period, this.now());
      groups.set(stats.group, sumCounts([groups.get(stats.group) ?? {}, stats.counts]));
    }
  }

  #statsOf(period: Period, at: number) {
    return this.#stats.of(`${period}:${periodStart(period, at)}`);
  }

  async claim(id: string, lease: Lease): Promise<Claim> {
    const due = this.#due.of(lease.lane);
    const leases = this.#leases.of(lease.lane);
    if ((due.get(id) ?? Number.POSITIVE_INFINITY) > this.now()) return;
    const held = leases.get(id);
    if (held && held.expiry > this.now()) {
      due.set(id, held.expiry);
      return;
    }
    const crashes = (held?.crashes ?? 0) + (held?.token ? 1 : 0);
    if (held?.token && crashes >= SUSPECT_AFTER_CRASHES) {
      leases.set(id, { token: undefined, expiry: 0, crashes });
      const dueInMs = suspectDelayMs();
      due.set(id, this.now() + dueInMs);
      return { dueInMs };
    }
    this.#hold(id, lease, crashes);
    return { events: this.#parse(id), crashes };
  }

  async renew(leases: readonly (Lease & { id: string })[]): Promise<void> {
    for (const lease of leases) {
      const held = this.#leases.of(lease.lane).get(lease.id);
      if (held?.token === lease.token) this.#hold(lease.id, lease, held.crashes);
    }
  }

  async overdue(lanes: readonly string[], limit: number): Promise<Record<string, string[]>> {
    return Object.fromEntries(
      lanes.map((lane) => [
        lane,
        this.#overdue(lane)
          .slice(0, limit)
          .map(([id]) => id),
      ]),
    );
  }

  async backlog(lane: string) {
    const overdue = this.#overdue(lane);
    return { count: overdue.length, oldestAt: overdue[0]?.[1] };
  }

  async list({
    any,
    within = [],
    since = 0,
    until = Number.POSITIVE_INFINITY,
    after,
    limit,
  }: ListQuery): Promise<Listed[]> {
    const entries = any
      .flatMap((name) => [...this.#tags.of(name)].map(([id, score]) => ({ id, score })))
      .filter(({ score }) => score >= since && score <= until)
      .filter((entry) => !after || (entry.id !== after.id && newestFirst(after, entry) < 0))
      .filter(({ id }) => within.every((group) => group.some((name) => this.#tags.of(name).has(id))));
    return mergePage(entries, limit);
  }

  async count(tag: string): Promise<number> {
    return this.#tags.of(tag).size;
  }

  async stats(period: Period, at: number): Promise<Record<string, Counts>> {
    return Object.fromEntries(this.#statsOf(period, at));
  }

  async watch(listener: (change: Change) => void): Promise<() => void> {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  async setStopped(agent: string, stopped: boolean): Promise<void> {
    this.#stopped[stopped ? 'add' : 'delete'](agent);
  }

  async stopped(): Promise<string[]> {
    return [...this.#stopped].sort();
  }

  #parse(id: string, after = 0): Event[] {
    return (this.#logs.get(id) ?? []).slice(after).map((json) => JSON.parse(json));
  }

  #overdue(lane: string): [string, number][] {
    return [...this.#due.of(lane)].filter(([, at]) => at <= this.now()).sort(([, a], [, b]) => a - b);
  }

  #bringForward(id: string, lane: string, at: number): void {
    this.#due.of(lane).set(id, Math.min(at, this.dueAt(id, lane) ?? at));
  }

  #hold(id: string, { lane, token }: Lease, crashes: number): void {
    const expiry = this.now() + LEASE_MS;
    this.#leases.of(lane).set(id, { token, expiry, crashes });
    this.#due.of(lane).set(id, expiry);
  }
}
