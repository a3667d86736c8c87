import { type Choice, currentAction, type Draft, isInFlight, ROUTER, SAY, type Thread } from '@outerloop/core';
import type { Agent, ModelReply } from '@outerloop/sdk';
import { act } from './act.ts';
import { ask } from './ask.ts';
import { Commands } from './commands.ts';
import { awaitModel } from './consult.ts';
import { decide } from './decide.ts';
import { type Driver, drive } from './drive.ts';
import { INTENTS, perform } from './intents.ts';
import { Presence } from './presence.ts';
import { askPerson, recover } from './recover.ts';
import { ownerOf } from './registry.ts';
import { loadResults } from './tool-call.ts';
import { loadWorker } from './worker.ts';

const CONCURRENCY = 1_000;

/** What the router makes of a thread that has no agent. A question's answer comes back in `thread.messages`. */
export type Routing =
  | Omit<Draft<'routed'>, 'type'>
  | { ask: string; choices?: Choice[]; reason?: string }
  | { refuse: string }
  | Extract<ModelReply, { status: 'unavailable' }>;

/** A follower's hold on one thread. `thread` is always the latest that it knows. */
export interface Following {
  readonly thread: Thread;
  /** Resolves once the events are on disk. */
  record(...events: Draft<'notification_sent' | 'notification_failed' | 'reply_noted'>[]): Promise<void>;
}

/** Does what is owed for a thread, and may say when to look again. It is called again whenever the thread changes. */
export type Follower = (following: Following) => Promise<{ lookAgainAt?: number | undefined } | undefined>;

/** The commands, and the work that this process takes on. */
export class Runtime extends Commands {
  readonly #presence = new Presence(this.setup);

  /** Registers an agent, and runs its threads here. */
  async host(agent: Agent): Promise<void> {
    const worker = await loadWorker(this, agent);
    const driver: Driver = {
      owner: worker.owner,
      limits: agent.budget,
      async step(run, step) {
        if (run.thread.hasStoredResults) await loadResults(worker, run.thread.actions);
        if (step.do === 'recover') return recover(worker, run, step.action);
        if (step.do !== 'act') return decide(worker, run);
        const intent = INTENTS.get(step.action.tool);
        return intent ? perform(intent, worker, run, step.action) : act(worker, run, step.action);
      },
      setAside(run) {
        const action = currentAction(run.thread);
        if (action && isInFlight(action)) askPerson(worker, run, action, SAY.nobodyFoundOut);
        return isInFlight(action);
      },
    };
    await this.agents.register(agent);
    await this.threads.lanes.open(agent.name, agent.concurrency ?? CONCURRENCY, (run) => drive(this, driver, run));
  }

  /** Routes threads here. `route` must give an agent that `thread.agents` allows. */
  route(route: (thread: Thread) => Promise<Routing>): Promise<void> {
    const owner = ownerOf(undefined);
    const step: Driver['step'] = async (run) => {
      const routing = await run.during(route(run.thread));
      if ('status' in routing) return awaitModel(this.setup, run, owner, routing);
      if ('ask' in routing)
        return ask(this.setup, run, owner, {
          cause: 'routing',
          title: routing.ask,
          choices: routing.choices,
          reason: routing.reason,
        });
      if ('refuse' in routing)
        run.record({ type: 'thread_completed', result: { summary: routing.refuse, refused: true } });
      else if (run.thread.agents?.includes(routing.agent) === false)
        throw new Error(`The thread may not use "${routing.agent}".`);
      else run.record({ type: 'routed', ...routing, why: routing.why && this.setup.redact.text(routing.why) });
    };
    return this.threads.lanes.open(ROUTER, CONCURRENCY, (run) => drive(this, { owner, step }, run));
  }

  /**
   * Works here on the lane `notifier` or `callbacks`. One follower at a time has a thread. If it throws or dies, the
   * thread is due again when the lease ends.
   */
  follow(lane: string, follower: Follower, concurrency = 64): Promise<void> {
    return this.threads.lanes.open(lane, concurrency, async (run) => {
      const following: Following = {
        get thread() {
          return run.thread;
        },
        record: async (...events) => {
          for (const event of events) run.record(this.setup.redact.value(event));
          while (run.leased && !run.isSaved) await run.save();
          await run.handIn();
        },
      };
      while (run.leased) {
        const { reloads } = run;
        const next = await follower(following);
        if (run.leased && run.reloads === reloads) await run.release(next?.lookAgainAt);
      }
    });
  }

  /** Counts this process among the `workers` of the lanes that it has opened, until it closes. */
  announce(): Promise<void> {
    return this.#presence.announce(this.threads.lanes.names);
  }

  /** How many live processes work in each lane. A lane with none is absent. */
  workers(): Promise<Map<string, number>> {
    return this.#presence.count();
  }

  /** Drains: takes no more work, and gives steps that are under way `graceMs` to finish. */
  async close(graceMs = 25_000): Promise<void> {
    await Promise.all([this.threads.close(graceMs), this.#presence.leave()]);
  }
}
