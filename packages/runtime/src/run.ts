import { type Draft, type Event, evolve, fold, isBookkeeping, Refusal, type Thread } from '@outerloop/core';
import type { Append, Lease } from '@outerloop/event-store';
import { Journal } from './journal.ts';
import { sleep } from './time.ts';

const RETRY_MS = 250;

type WriteOptions = { lease: NonNullable<Append['lease']>; unlessStopped?: string | undefined };

/** Hears whether a turn's first write was stored. It rejects if the store could not say. */
export type Opening = (stored: Promise<boolean>) => void;

/**
 * One worker's turn at a thread, under a lease. Events gather in memory and are saved together: before an effect,
 * when the turn ends, and whenever a step turns out to be slow.
 */
export class Run {
  /** False once the lease is released, or another worker has taken it. */
  leased = true;
  /** How often the thread was read again. Objects taken from `thread` before a reload are stale. */
  reloads = 0;
  /** True when someone else is known to have written. */
  behind = false;
  #journal: Journal;
  #saving: Promise<void> | undefined;
  #opening: Opening | undefined;
  #dropped = false;

  constructor(
    journal: Journal,
    readonly lease: Lease,
    /** How many workers in a row died on this thread. */
    readonly crashes: number,
    /** Aborts when the process gives up on its work. */
    readonly abandoned: AbortSignal,
  ) {
    this.#journal = journal;
  }

  get thread(): Thread {
    return this.#journal.thread;
  }

  get isSaved(): boolean {
    return this.#journal.saved === this.thread.events.length;
  }

  /**
   * Begins the turn on events that are not stored yet, and with no lease. Its first write brings both, and comes at the
   * latest when a step does not answer at once. If the store refuses that write, the turn is dropped whole.
   */
  beginUnsaved(opening: Opening): void {
    this.#opening = opening;
    setImmediate(() => this.#opening && this.stands());
  }

  /** False if the turn was dropped. Whatever costs something, or rests on a yes, asks this first. */
  async stands(): Promise<boolean> {
    if (this.#opening) this.#saving ??= this.#saveEarly();
    await this.#saving;
    return !this.#dropped;
  }

  record(draft: Draft): Event {
    return this.#journal.record(draft);
  }

  /** Awaits a tool or a model. If it does not answer at once, what is recorded so far is saved meanwhile. */
  async during<T>(work: T | Promise<T>): Promise<T> {
    if (this.isSaved) return work;
    const timer = setImmediate(() => {
      if (!this.#dropped && !this.isSaved) this.#saving ??= this.#saveEarly();
    });
    try {
      return await work;
    } finally {
      clearImmediate(timer);
    }
  }

  async #saveEarly(): Promise<void> {
    const options = { lease: { ...this.lease, mode: 'keep' } } as const;
    if (this.#opening) await this.#open(this.#opening, options);
    else {
      const outcome = await this.#journal.save(options).catch(() => 'failed');
      this.behind ||= outcome !== 'ok';
    }
    this.#saving = undefined;
  }

  /** Resolves to whether the first write is known to be stored. */
  async #open(opening: Opening, { lease, unlessStopped }: WriteOptions): Promise<boolean> {
    this.#opening = undefined;
    const stored = this.#journal
      .save({ lease: { ...lease, first: true }, unlessStopped })
      .then((outcome) => outcome === 'ok');
    opening(stored);
    const known = await stored.catch(() => undefined);
    // An effect's start that turns out to be stored is followed up. Left alone, it would be in doubt as after a crash.
    const goesOn = known ?? (unlessStopped !== undefined && (await this.#holdsLast()));
    if (!goesOn) [this.#dropped, this.leased] = [true, false];
    return known === true;
  }

  async #holdsLast(): Promise<boolean> {
    const { outlet, thread } = this.#journal;
    const log = await this.persist(() => outlet.store.read(thread.id));
    return log.some(({ id }) => id === thread.events.at(-1)?.id);
  }

  /** `changed`: someone else wrote first, so the step must be worked out again from `thread`. */
  save(unlessStopped?: string): Promise<'saved' | 'changed' | 'stopped'> {
    return this.#write({ lease: { ...this.lease, mode: 'keep' }, unlessStopped });
  }

  /** Saves and ends the turn, unless the thread has changed. */
  async release(dueAt: number | undefined): Promise<boolean> {
    const released = (await this.#write({ lease: { ...this.lease, mode: 'release', dueAt } })) === 'saved';
    if (released) this.leased = false;
    return released;
  }

  /** Forgets the last event, which the store has refused. */
  takeBack(): void {
    this.#rebuild(this.thread.events.slice(0, this.#journal.saved), this.#journal.unsaved.slice(0, -1));
  }

  async #write(options: WriteOptions): Promise<'saved' | 'changed' | 'stopped'> {
    if (this.#saving) await this.#saving;
    if (this.#opening && (await this.#open(this.#opening, options))) return 'saved';
    if (this.#dropped) return 'changed';
    this.behind = false;
    const outcome = await this.persist(() => this.#journal.save(options));
    if (outcome === 'ok') return 'saved';
    if (outcome === 'stopped') return outcome;
    this.leased = outcome === 'conflict';
    await this.#reload(options.unlessStopped !== undefined);
    if (!this.leased) await this.handIn();
    return 'changed';
  }

  /** Without the lease, a worker still hands in the facts that it alone knows. */
  async handIn(): Promise<void> {
    if (this.#dropped) return;
    while (!this.isSaved && (await this.persist(() => this.#journal.save())) !== 'ok') await this.#reload(false);
  }

  /** Reads the log again, and lays over it those unsaved events that still hold. */
  async #reload(starting: boolean): Promise<void> {
    const { outlet, saved, thread } = this.#journal;
    const log = await this.persist(() => outlet.store.read(thread.id));
    if (log.length === 0) throw new Error(`Thread ${thread.id} is no longer stored.`);
    const newer = log.slice(saved);
    const ours = new Set(this.#journal.unsaved.map((event) => event.id));
    const unsaved = this.#journal.unsaved.filter((event) => !newer.some(({ id }) => id === event.id));
    const intact = log[saved - 1]?.id === thread.events[saved - 1]?.id;
    const undisturbed = this.leased && intact && newer.every((event) => ours.has(event.id) || isBookkeeping(event));
    // A start is never carried over: its effect runs only straight after the write that stored it.
    const carried = starting && unsaved.at(-1)?.type === 'action_started' ? unsaved.slice(0, -1) : unsaved;
    this.#rebuild(log, undisturbed ? carried : carried.flatMap((event) => stillTrue(event, log)));
  }

  #rebuild(log: Event[], unsaved: Event[]): void {
    this.#journal = new Journal(this.#journal.outlet, fold(this.thread.id, log));
    for (const event of unsaved) evolve(this.thread, event);
    this.reloads++;
  }

  /** An effect's result must not be lost because Redis is restarting. */
  async persist<T>(call: () => Promise<T>): Promise<T> {
    for (;;) {
      try {
        return await call();
      } catch (error) {
        if (!(error instanceof Refusal && error.code === 'unavailable') || this.abandoned.aborted) throw error;
        await sleep(RETRY_MS);
      }
    }
  }
}

/** What is left of an unsaved event once the thread has changed under it: what happened outside, and what was paid. */
function stillTrue(event: Event, log: readonly Event[]): Event[] {
  if (isBookkeeping(event)) return [event];
  if ('attempt' in event && event.attempt !== undefined && event.type !== 'action_started') {
    const { actionId } = event;
    return log.some((other) => other.type === 'action_started' && other.actionId === actionId) ? [event] : [];
  }
  if ((event.type !== 'agent_selected_action' && event.type !== 'decision_discarded') || !event.model) return [];
  const { id, v, at, model, ms } = event;
  const reason = 'The thread changed while the model was deciding.';
  return [{ id, v, at, type: 'decision_discarded', cause: 'outdated', reason, model, ms }];
}
