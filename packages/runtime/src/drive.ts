import {
  budgetOf,
  clip,
  currentAction,
  type Draft,
  failure,
  isAtRest,
  isInFlight,
  type Limits,
  laneOf,
  nextStep,
  openRequest,
  SAY,
  type Step,
} from '@outerloop/core';
import { ask, GO_ON_OR_STOP, givenUp } from './ask.ts';
import type { Commands } from './commands.ts';
import { cancelChild, cancellationOf, informParent } from './hand-offs.ts';
import type { Run } from './run.ts';
import { sleep } from './time.ts';
import type { StepEnd } from './worker.ts';

/** After this many workers have died on a thread in a row, it is set aside for a person. */
const MOST_CRASHES = 4;
/** A retry that is due sooner keeps its worker, which is cheaper than another job. */
const LONGEST_BACKOFF_HELD_MS = 1_500;

/** The steps that differ between an agent and the router. */
export interface Driver {
  owner: string;
  limits?: Limits | undefined;
  step(run: Run, step: Step): Promise<StepEnd>;
  setAside?(run: Run): boolean;
}

/** Runs a thread until it waits or ends. */
export async function drive(commands: Commands, driver: Driver, run: Run): Promise<void> {
  const { setup, threads } = commands;
  const { store } = setup;
  if (run.crashes >= MOST_CRASHES) setAside(commands, driver, run);

  while (run.leased) {
    if (run.behind) await run.save();
    const { thread, reloads } = run;
    const now = store.now();
    const step = nextStep(thread, now);
    const inFlight = isInFlight(currentAction(thread));
    const deadline = thread.end || inFlight ? undefined : budgetOf(thread, driver.limits).deadline;

    if (!run.leased) break;
    if (laneOf(thread) !== run.lease.lane) await run.release(undefined);
    else if (deadline !== undefined && now >= deadline) {
      await endWith(
        commands,
        run,
        failure(thread, `The thread passed its deadline, ${new Date(deadline).toISOString()}.`, 'state'),
      );
    } else if (step.do === 'rest') {
      const until = deadline === undefined ? step.until : Math.min(deadline, step.until ?? deadline);
      const backingOff = until !== undefined && until - now < LONGEST_BACKOFF_HELD_MS && !isAtRest(thread);
      if (backingOff && !threads.lanes.draining) await run.during((setup.sleep ?? sleep)(until - now));
      else await run.release(until);
    } else if (step.do === 'record') run.record(step.event);
    else if (threads.lanes.draining) {
      if (await run.release(now)) threads.lanes.wake(run.lease.lane, thread.id);
    } else if (step.do === 'inform_parent') {
      if ((await run.save()) !== 'saved') continue;
      await informParent(commands, thread);
      run.record({ type: 'parent_informed' });
    } else if (step.do === 'cancel') {
      await endWith(commands, run, cancellationOf(thread));
    } else {
      const ending = step.do !== 'recover' && givenUp(thread);
      const end = ending ? void (await endWith(commands, run, ending)) : await driver.step(run, step);
      // The step's verdict stands only if nobody else has written meanwhile, or if it holds the thread anew.
      if (end && run.leased && (run.reloads === reloads || run.thread.hold)) await run.release(end.lookAgainAt);
    }
  }
  await run.handIn();
}

/** Ends a thread from outside its own course, once its hand-off has ended. */
async function endWith(commands: Commands, run: Run, ending: Draft): Promise<void> {
  const held = await cancelChild(commands, run);
  if (held) await run.release(held.lookAgainAt);
  else run.record(ending);
}

function setAside({ setup }: Commands, driver: Driver, run: Run): void {
  const { thread } = run;
  if (thread.end || openRequest(thread) || driver.setAside?.(run)) return;
  ask(setup, run, driver.owner, {
    cause: 'crashes',
    role: driver.owner,
    title: SAY.setAside(clip(thread.goal, 120)),
    reason: SAY.crashed(run.crashes),
    choices: GO_ON_OR_STOP,
  });
}
