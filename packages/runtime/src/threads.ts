import {
  currentAction,
  type Draft,
  type Event,
  evolve,
  fold,
  isAtRest,
  isEffect,
  laneOf,
  nextStep,
  Refusal,
  type Thread,
} from '@outerloop/core';
import { isReachable } from '@outerloop/sdk';
import { Journal, type Outlet } from './journal.ts';
import { Lanes, type Place } from './lanes.ts';
import type { AppendListener, Setup } from './setup.ts';
import { within } from './time.ts';
import { type Watcher, Watchers } from './watchers.ts';

/** Holds the reply until the thread waits or ends, for at most `waitMs`. */
export interface Wait {
  waitMs?: number | undefined;
  signal?: AbortSignal | undefined;
}

/** True where the next write would be an effect's start. */
function startsApprovedEffect(thread: Thread): boolean {
  const action = currentAction(thread);
  return action?.stage === 'approved' && isEffect(action) && !thread.paused;
}

/** Reads, writes and watches threads from outside a worker's turn. */
export class Threads {
  readonly lanes: Lanes;
  readonly listeners = new Set<AppendListener>();
  readonly #outlet: Outlet;
  readonly #watchers: Watchers;

  constructor(readonly setup: Setup) {
    this.#outlet = {
      store: setup.store,
      anyoneReachable: Object.values(setup.config.people).some(isReachable),
      appended: (thread, events, lanes) => {
        for (const listener of this.listeners) listener(thread, events);
        for (const lane of lanes) this.lanes.wake(lane, thread.id);
      },
    };
    this.#watchers = new Watchers(setup.store);
    this.lanes = new Lanes(setup, this.#outlet);
  }

  async find(id: string): Promise<Thread | undefined> {
    const events = await this.setup.store.read(id);
    return events.length > 0 ? fold(id, events) : undefined;
  }

  async get(id: string): Promise<Thread> {
    const thread = await this.find(id);
    if (!thread) throw new Refusal('not_found', `There is no thread ${id.slice(0, 64)}.`);
    return thread;
  }

  /** Resolves to nothing if a thread with this id exists. `isFresh`: the id is random, so none does. */
  async create(id: string, events: Event[], wait?: Wait, isFresh = false): Promise<Thread | undefined> {
    const commit = (mayRunAhead: boolean) =>
      this.#commit(new Journal(this.#outlet, fold(id, events), 0), mayRunAhead, wait);
    // No other thread has a fresh id, so only the stop switch can have refused it, for an effect that shared the write.
    return (isFresh && (await commit(true))) || commit(false);
  }

  /** Appends what `decide` makes of the thread. If someone else writes first, it is asked again. */
  async update(id: string, decide: (thread: Thread) => Draft[] | Promise<Draft[]>, wait?: Wait): Promise<Thread> {
    for (let tries = 1; ; tries++) {
      const journal = new Journal(this.#outlet, await this.get(id));
      let drafts: Draft[] = [];
      try {
        drafts = await decide(journal.thread);
      } finally {
        // "Already done" acknowledges an earlier write, whose own reply may have been that no replica has it.
        if (drafts.length === 0) await this.setup.store.confirm?.(id, journal.thread.events);
      }
      if (drafts.length === 0) return this.untilAtRest(journal.thread, wait);
      for (const draft of drafts) journal.record(draft);
      const thread = await this.#commit(journal, tries === 1 && startsApprovedEffect(journal.thread), wait);
      if (thread) return thread;
    }
  }

  /** Saves, and runs the thread at once if this process has a place for it. Resolves to nothing if nothing was stored. */
  async #commit(journal: Journal, mayRunAhead: boolean, wait: Wait = {}): Promise<Thread | undefined> {
    const { thread } = journal;
    const hasWork = nextStep(thread, this.setup.store.now()).do !== 'rest';
    const place = hasWork ? this.lanes.reserve(laneOf(thread)) : undefined;
    if (!place) return this.#commitForOthers(journal, wait);
    if (mayRunAhead && wait.waitMs && thread.agent) return this.#runAhead(place, journal, wait);
    const outcome = await journal.save({ lease: { ...place.lease, mode: 'take' } }).catch((error) => {
      place.giveUp();
      throw error;
    });
    if (outcome !== 'ok') {
      place.giveUp();
      return outcome === 'conflict' ? undefined : this.untilAtRest(thread, wait);
    }
    return this.#outcomeOf(place.run(journal), journal, wait);
  }

  /**
   * For a caller who waits anyway: lets the new events share a write with the steps that follow them, such as a yes with
   * its effect's start.
   */
  #runAhead(place: Place, journal: Journal, wait: Wait): Promise<Thread | undefined> {
    let turn: Promise<Thread | undefined>;
    const stored = new Promise<boolean>((opening) => {
      turn = place.run(journal, opening);
    });
    return stored.then((isStored) => (isStored ? this.#outcomeOf(turn, journal, wait) : undefined));
  }

  async #outcomeOf(turn: Promise<Thread | undefined>, journal: Journal, wait: Wait): Promise<Thread> {
    if (!wait.waitMs) return journal.snapshot();
    const began = performance.now();
    const left = (await within(turn, wait.waitMs, wait.signal)) ?? journal.snapshot();
    return isAtRest(left)
      ? left
      : this.untilAtRest(left, { ...wait, waitMs: wait.waitMs - (performance.now() - began) });
  }

  /** Listening from before the write spares the read that would find out what was missed. */
  async #commitForOthers(journal: Journal, wait: Wait): Promise<Thread | undefined> {
    const { thread } = journal;
    const watcher = wait.waitMs && !isAtRest(thread) ? await this.#watchForRest(thread) : undefined;
    try {
      if ((await journal.save()) === 'conflict') return;
      return watcher ? await this.#awaitRest(thread, watcher, wait, false) : thread;
    } finally {
      watcher?.close();
    }
  }

  async untilAtRest(thread: Thread, wait: Wait = {}): Promise<Thread> {
    if ((wait.waitMs ?? 0) <= 0 || isAtRest(thread)) return thread;
    const watcher = await this.#watchForRest(thread);
    return this.#awaitRest(thread, watcher, wait, true).finally(watcher.close);
  }

  #watchForRest(thread: Thread): Promise<Watcher> {
    return this.#watchers.open(thread.id, ({ length, atRest }) => atRest && length > thread.events.length);
  }

  async #awaitRest(thread: Thread, watcher: Watcher, wait: Wait, mayBeBehind: boolean): Promise<Thread> {
    let latest = thread;
    try {
      for await (latest of this.#follow(thread, watcher, wait, mayBeBehind)) if (isAtRest(latest)) break;
    } catch (error) {
      // The caller's write is stored, so it must not hear that it failed.
      if (!(error instanceof Refusal)) throw error;
    }
    return latest;
  }

  /** Yields the thread whenever it has changed, until the time is up, the signal aborts or the process drains. */
  async *watch(thread: Thread, wait: Wait = {}): AsyncGenerator<Thread> {
    const watcher = await this.#watchers.open(thread.id, ({ length }) => length > thread.events.length);
    try {
      yield* this.#follow(thread, watcher, wait, true);
    } finally {
      watcher.close();
    }
  }

  async *#follow(thread: Thread, watcher: Watcher, wait: Wait, mayBeBehind: boolean): AsyncGenerator<Thread> {
    const { waitMs = Number.POSITIVE_INFINITY, signal } = wait;
    const deadline = performance.now() + waitMs;
    if (!mayBeBehind) await watcher.changed(waitMs, signal);
    for (let latest = thread; ; ) {
      const [last, ...news] = await this.setup.store.read(latest.id, latest.events.length - 1);
      // A failover can take back events that a read has shown. Those that follow belong to another history.
      const isIntact = last?.id === latest.events.at(-1)?.id;
      if (isIntact) for (const event of news) evolve(latest, event);
      else latest = await this.get(latest.id);
      if (!isIntact || news.length > 0) yield latest;
      const leftMs = deadline - performance.now();
      if (leftMs <= 0 || signal?.aborted || this.lanes.draining) return;
      await watcher.changed(leftMs, signal);
    }
  }

  async close(graceMs: number): Promise<void> {
    const closed = this.lanes.close(graceMs);
    this.#watchers.wakeAll();
    await closed;
  }
}
