import { type Counts, DAY_MS, type Event, HOUR_MS } from '@outerloop/core';

/** How long a lease lasts without renewal, and so how long a dead worker's thread stands still. */
export const LEASE_MS = 6_000;

/** Statistics are added up for each UTC hour and day, so that a chart reads one sum for each of its points. */
export const PERIOD_MS = { hour: HOUR_MS, day: DAY_MS };
export type Period = keyof typeof PERIOD_MS;
export const PERIODS = Object.keys(PERIOD_MS) as Period[];
export const periodStart = (period: Period, at: number): number => at - (at % PERIOD_MS[period]);

/** A thread's id is 24 hex digits. The first names its partition. */
export const isThreadId = (id: string): boolean => /^[0-9a-f]{24}$/.test(id);

/** A lane is a kind of work on threads: an agent's name, `router`, `notifier` or `callbacks`. */
export interface Lease {
  lane: string;
  token: string;
}

/** One atomic write: all of it happens or none. */
export interface Append {
  /** The length of the log that the writer read, and the id of its last event. */
  length: number;
  lastId: string;
  events: readonly Event[];
  /** Brings a lane's due time forward to `at`; `null` clears it. Only the lease's holder can put it off. */
  due?: readonly { lane: string; at: number | null }[];
  /**
   * `take` gets the lease if it is free, and writes either way. `keep` and `release` write only while nobody else has
   * taken it. `release` sets the lane's due time to `dueAt`, or clears it. With `first`, these two also write if nobody has it.
   */
  lease?: Lease & { mode: 'take' | 'keep' | 'release'; dueAt?: number | undefined; first?: boolean };
  /** Refuses the write while this agent's stop switch, or the one for all, is on. */
  unlessStopped?: string | undefined;
  tag?: readonly { name: string; score: number }[];
  untag?: readonly string[];
  /** Added to this hour's and this day's statistics under `group`. */
  stats?: { group: string; counts: Counts } | undefined;
  /** Puts `events` in place of the log, also when the store is full. Only erasure and import do this. */
  replace?: boolean;
  /** Passed on to watchers. */
  atRest: boolean;
}

/** `unleased`: written, but `take` found the lease taken. The last three wrote nothing. */
export type Appended = 'ok' | 'unleased' | 'conflict' | 'lease_lost' | 'stopped';

/**
 * `crashes` counts the holders in a row whose lease ran out with nothing written. `dueInMs`: the thread is suspected of
 * causing that, and has been put off.
 */
export type Claim = { events: Event[]; crashes: number } | { dueInMs: number } | undefined;

export interface Listed {
  id: string;
  score: number;
}

export interface ListQuery {
  /** Threads with any of these tags… */
  any: readonly string[];
  /** …and with at least one tag from each of these groups. */
  within?: readonly (readonly string[])[];
  since?: number | undefined;
  until?: number | undefined;
  /** The last entry of the page before. */
  after?: Listed | undefined;
  limit: number;
}

export interface Change {
  id: string;
  length: number;
  atRest: boolean;
}

/** Small values beside the logs. Nothing about a thread's state is kept here. */
export interface Records {
  get(key: string): Promise<string | null>;
  set(key: string, value: string, ttlMs?: number): Promise<void>;
  /** Writes `next` only if the key holds `expected`. `null` is absence. */
  swap(key: string, expected: string | null, next: string | null, ttlMs?: number): Promise<boolean>;
  /** Adds a whole number, and returns the sum. */
  add(key: string, amount: number, ttlMs: number): Promise<number>;
  /** Takes one of `calls` places in a sliding window. Returns 0, or how long until one is free. */
  take(key: string, calls: number, perMs: number): Promise<number>;
  table(name: string): Promise<Record<string, string>>;
  /** `null` deletes the row. */
  setRow(table: string, row: string, value: string | null): Promise<void>;
  /** Notes a thread under each of many keys. */
  link(table: string, keys: readonly string[], threadId: string): Promise<void>;
  /** The `latest` threads under each key. */
  linked(table: string, keys: readonly string[], latest: number): Promise<string[]>;
  /** Stores bytes once, under their SHA-256, which it returns. */
  putBlob(content: string | Uint8Array): Promise<string>;
  blob(hash: string): Promise<Buffer | undefined>;
  deleteBlob(hash: string): Promise<void>;
}

/** A call that cannot reach the store rejects with the refusal `unavailable`. Its write may have happened. */
export interface Store {
  /** The store's clock, which every process shares. */
  now(): number;
  /** The events after number `after`. An unknown thread has none. */
  read(id: string, after?: number): Promise<Event[]>;
  /** Why the store takes no new work, if it takes none. Threads that have started can still write. */
  noRoom(): Promise<string | undefined>;
  /** Safe to repeat: a write that has already happened, and is still the last, reports `ok`. */
  append(id: string, write: Append): Promise<Appended>;
  /** Where there are replicas: rejects unless they have this log, which was read and not written. */
  confirm?(id: string, log: readonly Event[]): Promise<void>;
  /** Takes the lease and reads the log, if the thread is due in that lane and nobody holds it. */
  claim(id: string, lease: Lease): Promise<Claim>;
  renew(leases: readonly (Lease & { id: string })[]): Promise<void>;
  /** The longest overdue threads of each lane: about `limit` of them at most. */
  overdue(lanes: readonly string[], limit: number): Promise<Record<string, string[]>>;
  /** How many threads are overdue in a lane, and since when. */
  backlog(lane: string): Promise<{ count: number; oldestAt: number | undefined }>;
  /** Newest first. */
  list(query: ListQuery): Promise<Listed[]>;
  count(tag: string): Promise<number>;
  /** Counts by group, for the hour or day that holds `at`. An hour's may be gone after two days. */
  stats(period: Period, at: number): Promise<Record<string, Counts>>;
  /** Calls back on every append, from when it resolves until the returned function is called. Calls can be lost. */
  watch(listener: (change: Change) => void): Promise<() => void>;
  /** `*` stands for all agents. */
  setStopped(agent: string, stopped: boolean): Promise<void>;
  stopped(): Promise<string[]>;
  records: Records;
}

export const newestFirst = (a: Listed, b: Listed): number => b.score - a.score || (a.id < b.id ? 1 : -1);

/** One page from lists that overlap. */
export const mergePage = (entries: Listed[], limit: number): Listed[] =>
  [...new Map(entries.map((entry) => [entry.id, entry])).values()].sort(newestFirst).slice(0, limit);

/**
 * From the second crash on, a claim first waits a random time, so that the thread at fault next crashes alone. With the
 * lease and a sweep, that stays under ten seconds.
 */
export const SUSPECT_AFTER_CRASHES = 2;
export const suspectDelayMs = (): number => Math.floor(Math.random() * 2_500);
