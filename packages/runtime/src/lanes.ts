import { setMaxListeners } from 'node:events';
import { type Event, FORMAT, fold, type Thread } from '@outerloop/core';
import { LEASE_MS, type Lease } from '@outerloop/event-store';
import { randomHex } from './ids.ts';
import { Journal, type Outlet } from './journal.ts';
import { type Opening, Run } from './run.ts';
import type { Setup } from './setup.ts';
import { within } from './time.ts';

const SWEEP_MS = 1_000;
const RENEW_MS = LEASE_MS / 3;
/** The sweeper takes no more threads than this beyond the free places. */
const MOST_WAITING = 32;
/** A timer may fire a little early by Redis's clock. */
const TIMER_SLACK_MS = 5;

/** Works on a thread until it releases or loses the lease. */
export type Work = (run: Run) => Promise<void>;

interface Lane {
  name: string;
  work: Work;
  free: number;
  /** Those who wait for a place, in order. */
  waiting: (() => void)[];
  /** Threads that the sweeper has sent to wait, or to work. */
  swept: Set<string>;
  stopConsuming?: (() => Promise<void>) | undefined;
}

/** A place in a lane, kept for a thread whose lease is about to be taken. */
export interface Place {
  lease: Lease;
  /** Runs the thread here, and resolves to it as it was left, or to nothing if that is not known. */
  run(journal: Journal, opening?: Opening): Promise<Thread | undefined>;
  giveUp(): void;
}

/**
 * The lanes that this process works in. A thread reaches one in three ways: straight from the append that made it due,
 * through a queue, or by the sweeper. The lease decides who runs it, so any of them may be lost or repeated.
 */
export class Lanes {
  /** True once the process takes no more work. */
  draining = false;
  readonly #lanes = new Map<string, Lane>();
  readonly #runs = new Set<Run>();
  readonly #turns = new Set<Promise<unknown>>();
  readonly #abandon = new AbortController();
  #timers: NodeJS.Timeout[] = [];
  #sweeping = false;

  constructor(
    readonly setup: Setup,
    readonly outlet: Outlet,
  ) {
    setMaxListeners(0, this.#abandon.signal);
  }

  get names(): string[] {
    return [...this.#lanes.keys()];
  }

  async open(name: string, concurrency: number, work: Work): Promise<void> {
    const lane: Lane = { name, work, free: concurrency, waiting: [], swept: new Set() };
    this.#lanes.set(name, lane);
    if (this.#timers.length === 0) {
      this.#timers = [setInterval(() => this.sweep(), SWEEP_MS), setInterval(() => this.#renew(), RENEW_MS)];
    }
    // A job ends once its thread has a place: from there on the lease covers a crash, and the queue need not.
    lane.stopConsuming = await this.setup.queues?.consume(name, concurrency, async (id) => {
      await this.#placeIn(lane);
      void this.#claim(lane, id);
    });
  }

  wake(name: string, id: string): void {
    const lane = this.#takeFreePlace(name);
    if (lane) void this.#claim(lane, id);
    else
      this.setup.queues
        ?.add(name, id)
        .catch((error) => this.#warn(error, id, 'No job was added. The sweeper will find the thread.'));
  }

  reserve(name: string): Place | undefined {
    const lane = this.#takeFreePlace(name);
    if (!lane) return;
    const lease = { lane: name, token: randomHex(12) };
    const run = (journal: Journal, opening?: Opening) =>
      this.#turn(lane, journal.thread.id, this.#work(lane, journal, lease, 0, opening));
    return { lease, run, giveUp: () => this.#leave(lane) };
  }

  /** Takes up what is overdue: timers, lost jobs and dead workers' threads. */
  async sweep(): Promise<void> {
    if (this.#sweeping || this.draining) return;
    this.#sweeping = true;
    try {
      const overdue = await this.setup.store.overdue(this.names, 512);
      for (const lane of this.#lanes.values()) this.#takeUp(lane, overdue[lane.name] ?? []);
    } catch (error) {
      this.setup.log.debug({ err: error }, 'The sweep failed.');
    }
    this.#sweeping = false;
  }

  #takeUp(lane: Lane, ids: string[]): void {
    const room = Math.max(0, lane.free + MOST_WAITING - lane.waiting.length);
    const fresh = ids.filter((id) => !lane.swept.has(id));
    // Every worker sees the same list. Each starts at a place of its own, so that they seldom claim the same threads.
    const from = fresh.length > room ? Math.floor(Math.random() * fresh.length) : 0;
    const turns = [...fresh.slice(from), ...fresh.slice(0, from)].slice(0, room).map(async (id) => {
      lane.swept.add(id);
      await this.#placeIn(lane);
      const thread = await this.#claim(lane, id);
      lane.swept.delete(id);
      return thread;
    });
    // With more behind these, the next sweep does not wait for the timer.
    if (turns.length >= MOST_WAITING)
      void Promise.all(turns).then((threads) => (threads.some(Boolean) ? this.sweep() : undefined));
  }

  /** Resolves when no thread is being worked on. */
  async idle(): Promise<void> {
    while (this.#turns.size > 0) await Promise.all(this.#turns);
  }

  /** Takes no more work, lets each thread finish its step and hand itself on, and after `graceMs` aborts the rest. */
  async close(graceMs: number): Promise<void> {
    this.draining = true;
    const lanes = [...this.#lanes.values()];
    for (const lane of lanes) {
      lane.free -= lane.waiting.length;
      for (const admit of lane.waiting.splice(0)) admit();
    }
    const stopped = Promise.allSettled(lanes.map((lane) => lane.stopConsuming?.()));
    await within(this.idle(), graceMs);
    this.#abandon.abort(new Error('The worker was shut down.'));
    await within(Promise.all([this.idle(), stopped]), 2_000);
    for (const timer of this.#timers) clearInterval(timer);
  }

  #takeFreePlace(name: string): Lane | undefined {
    const lane = this.#lanes.get(name);
    if (!lane || lane.free <= 0 || this.draining) return;
    lane.free--;
    return lane;
  }

  #placeIn(lane: Lane): Promise<void> | undefined {
    if (lane.free <= 0 && !this.draining) return new Promise((admit) => lane.waiting.push(admit));
    lane.free--;
  }

  #leave(lane: Lane): void {
    const admit = lane.waiting.shift();
    if (admit) admit();
    else lane.free++;
  }

  #claim(lane: Lane, id: string): Promise<Thread | undefined> {
    const claimAndWork = async () => {
      const lease = { lane: lane.name, token: randomHex(12) };
      const claim = this.draining ? undefined : await this.setup.store.claim(id, lease);
      if (!claim) return;
      if ('dueInMs' in claim) return this.#wakeLater(lane, id, claim.dueInMs);
      if (claim.events.some(({ v }) => v > FORMAT)) return this.#leaveToNewer(id, lease, claim.events);
      return this.#work(lane, new Journal(this.outlet, fold(id, claim.events)), lease, claim.crashes);
    };
    return this.#turn(lane, id, claimAndWork());
  }

  /** The sweeper would start all of a second's suspects together. */
  #wakeLater(lane: Lane, id: string, ms: number): undefined {
    setTimeout(() => this.draining || this.wake(lane.name, id), ms + TIMER_SLACK_MS).unref();
  }

  /** Gives the lease back, since one that ran out would count as a crash, and soon have the thread set aside. */
  async #leaveToNewer(id: string, lease: Lease, log: Event[]): Promise<undefined> {
    const { store } = this.setup;
    const release = { ...lease, mode: 'release', dueAt: store.now() + RENEW_MS } as const;
    await store.append(id, {
      length: log.length,
      lastId: log.at(-1)?.id ?? '',
      events: [],
      atRest: false,
      lease: release,
    });
    this.#warn(undefined, id, 'This thread is stored in a newer format. It waits for a worker of a newer release.');
  }

  async #work(
    lane: Lane,
    journal: Journal,
    lease: Lease,
    crashes: number,
    opening?: Opening,
  ): Promise<Thread | undefined> {
    const run = new Run(journal, lease, crashes, this.#abandon.signal);
    if (opening) run.beginUnsaved(opening);
    this.#runs.add(run);
    try {
      await lane.work(run);
      return run.isSaved ? run.thread : undefined;
    } finally {
      this.#runs.delete(run);
    }
  }

  #turn(lane: Lane, id: string, work: Promise<Thread | undefined>): Promise<Thread | undefined> {
    const done = (thread?: Thread) => {
      this.#turns.delete(turn);
      this.#leave(lane);
      return thread;
    };
    const turn: Promise<Thread | undefined> = work.then(done, (error) => {
      this.#warn(error, id, 'Work on a thread broke off. It goes on when its lease ends.');
      return done();
    });
    this.#turns.add(turn);
    return turn;
  }

  #renew(): void {
    const leases = [...this.#runs].map((run) => ({ ...run.lease, id: run.thread.id }));
    if (leases.length > 0)
      this.setup.store.renew(leases).catch((error) => this.#warn(error, undefined, 'Leases were not renewed.'));
  }

  #warn(err: unknown, threadId: string | undefined, message: string): void {
    this.setup.log.warn({ err, threadId }, message);
  }
}
