import {
  asRanEffect,
  canonical,
  currentAction,
  type Draft,
  effectsOf,
  findAction,
  isEffect,
  nextStep,
  type RanEffect,
  Refusal,
  type Step,
  type Thread,
} from '@outerloop/core';
import type { Commands } from './commands.ts';
import { childIdFor } from './ids.ts';
import type { Run } from './run.ts';
import { hold, type StepEnd } from './worker.ts';

/** A hand-off's end wakes its parent, so this is only a safety net. */
const CHILD_POLL_MS = 60_000;

/** What an ended hand-off tells its parent. */
export function reportOf(thread: Thread): Draft | undefined {
  const { parent, end, id, agent, spent } = thread;
  if (!parent || !end) return;
  const [opening] = thread.events;
  const inherited = opening?.type === 'user_message' ? (opening.ranBefore?.length ?? 0) : 0;
  const about = {
    actor: `agent:${agent}`,
    actionId: parent.actionId,
    child: { spent, effects: effectsOf(thread).slice(inherited) },
  };
  return end.phase === 'done'
    ? { type: 'tool_result', ...about, result: { ...end.result, agent, threadId: id } }
    : { type: 'tool_error', ...about, error: `${agent} did not finish (${end.phase}): ${end.result.summary}` };
}

/** Gives an ended thread's result to the thread that handed it the work. Doing so again changes nothing. */
export async function informParent({ threads }: Commands, thread: Thread): Promise<void> {
  const [{ parent }, report] = [thread, reportOf(thread)];
  if (!parent || !report) return;
  await unlessGone(
    threads.update(parent.threadId, (waiting) =>
      findAction(waiting, parent.actionId)?.stage === 'settled' ? [] : [report],
    ),
  );
}

/** Cancels the thread that this one is waiting for, if there is one, and gives it as it then is. */
async function stopChild(commands: Commands, thread: Thread): Promise<Thread | undefined> {
  const action = currentAction(thread);
  if (action?.tool !== 'hand_off') return;
  const id = childIdFor(thread.id, action.id);
  const cancelled = await unlessGone(
    commands.cancel(id, thread.requester, 'The thread that asked for this has ended.'),
  );
  return cancelled ?? commands.threads.find(id);
}

/**
 * Where the child must first learn an effect's outcome, this thread is held: it must not end, and say that nothing ran,
 * while that effect may still land.
 */
export async function cancelChild(commands: Commands, run: Run): Promise<StepEnd> {
  const child = await stopChild(commands, run.thread);
  if (!child) return;
  const report = reportOf(child);
  if (!report) return hold(run, 'agent', child.id, commands.setup.store.now() + CHILD_POLL_MS);
  run.record(report);
}

/** Ends a thread whose cancel had to wait. */
export const cancellationOf = ({ cancelling }: Thread): Draft => ({
  type: 'thread_cancelled',
  result: { summary: cancelling?.reason ?? 'Cancelled.' },
});

/**
 * Does a worker's part of a cancel, for an agent that will have none: ends the thread's hand-off, then the thread, and
 * tells its parent. It stops short where an effect may still land, here or in the hand-off. Safe to repeat.
 */
export async function cancelWithoutWorker(commands: Commands, cancelling: Thread): Promise<Thread> {
  const { threads, setup } = commands;
  const isNext = (thread: Thread, step: Step['do']) => nextStep(thread, setup.store.now()).do === step;
  const recordIfNext = (step: Step['do'], event: Draft) =>
    threads.update(cancelling.id, (thread) => (isNext(thread, step) ? [event] : []));

  const child = isNext(cancelling, 'cancel') ? await stopChild(commands, cancelling) : undefined;
  if (child && !child.end) return cancelling;
  if (child) await informParent(commands, child);
  const thread = await recordIfNext('cancel', cancellationOf(cancelling));
  if (!isNext(thread, 'inform_parent')) return thread;
  await informParent(commands, thread);
  return recordIfNext('inform_parent', { type: 'parent_informed' });
}

/** The effects that a thread and its hand-offs have run or are about to, whether or not those have reported yet. */
export async function effectsUnder(commands: Commands, thread: Thread): Promise<RanEffect[]> {
  const action = currentAction(thread);
  const effects = [...effectsOf(thread), ...(action && isEffect(action) ? [asRanEffect(action)] : [])];
  for (const { id, tool } of thread.actions) {
    const child = tool === 'hand_off' && (await commands.threads.find(childIdFor(thread.id, id)));
    if (child) effects.push(...(await effectsUnder(commands, child)));
  }
  return [...new Map(effects.map((effect) => [canonical(effect), effect])).values()];
}

function unlessGone(command: Promise<Thread>): Promise<Thread | undefined> {
  return command.catch((error): undefined => {
    if (!(error instanceof Refusal && (error.code === 'not_found' || error.code === 'conflict'))) throw error;
  });
}
