import { budgetOf, clip, failure, findLoop, foldRepeats, MAX_FAILURES, overBudget, SAY } from '@outerloop/core';
import type { Intent } from '@outerloop/sdk';
import { inTime, stateOf } from './agent-state.ts';
import { ask, GO_ON_OR_STOP, type Question } from './ask.ts';
import { consult } from './consult.ts';
import type { Run } from './run.ts';
import { causeOf } from './tool-call.ts';
import { propose, type StepEnd, type Worker } from './worker.ts';

/** Gets the next step from the playbook, else the model, unless a bound says to stop or to ask a person. */
export async function decide(worker: Worker, run: Run): Promise<StepEnd> {
  const { agent, setup } = worker;
  const { thread } = run;
  const inTrouble = (cause: Question['cause'], reason: string, evidence?: string) =>
    ask(setup, run, worker.owner, {
      cause,
      title: SAY.howToGoOn(clip(thread.goal, 120)),
      reason,
      evidence,
      choices: GO_ON_OR_STOP,
    });

  const over = overBudget(thread, budgetOf(thread, agent.budget));
  if (over) return void run.record(failure(thread, over));
  if (thread.failures.length >= MAX_FAILURES) {
    return inTrouble('failures', SAY.stepsFailed(thread.failures.length), foldRepeats(thread.failures).join('\n'));
  }
  const loop = findLoop(thread);
  if (loop) return inTrouble('loop', SAY.repeating(loop.join(', ')));

  let chosen: Intent | undefined;
  try {
    chosen = setup.redact.value((await inTime(run, agent.playbook?.(stateOf(worker, thread)))) || undefined);
    if (chosen && typeof chosen.intent !== 'string') throw new Error('It must return { intent, input } or nothing.');
  } catch (error) {
    return void run.record({
      type: 'decision_discarded',
      cause: 'invalid',
      reason: `The playbook failed: ${causeOf(worker, error)}`,
    });
  }
  if (chosen) return propose(worker, run, chosen, { by: 'playbook' });

  const model = setup.modelFor(agent, thread.fork?.model);
  if (model) return consult(worker, run, model);
  const last = thread.actions.at(-1);
  const reason = SAY.noDecider(agent.name);
  return inTrouble('no_decider', reason, last && `${SAY.lastStep(last.tool, last.outcome)} ${last.error ?? ''}`.trim());
}
