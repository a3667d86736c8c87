import {
  type Action,
  clip,
  describeCall,
  HOUR_MS,
  SAY,
  sameJson,
  schedule,
  type Terms,
  whoMayAnswer,
} from '@outerloop/core';
import { isPending, pending, type Reconciled, type Tool } from '@outerloop/sdk';
import { unlockIfKnown, validate } from './act.ts';
import { attempt, awaitOutside } from './effect.ts';
import { newRequestId } from './ids.ts';
import type { Run } from './run.ts';
import { backoffMs, sleep } from './time.ts';
import { causeOf, retriesOf, ToolCall } from './tool-call.ts';
import type { StepEnd, Worker } from './worker.ts';

const KEY_LIFETIME_MS = 23 * HOUR_MS;
/** An outside job that cannot be reached is polled this long after its start before a person is asked. */
const PATIENCE_MS = 6 * HOUR_MS;

/** Finds out what became of an effect that has no result. It never guesses: without a clear answer, a person decides. */
export async function recover(worker: Worker, run: Run, action: Action): Promise<StepEnd> {
  const end = await findOut(worker, run, action);
  if (action.lock) await unlockIfKnown(worker, run, action.id, action.lock);
  return end;
}

async function findOut(worker: Worker, run: Run, action: Action): Promise<StepEnd> {
  const { store, redact } = worker.setup;
  const tool = worker.tools.get(action.tool);
  const parsed = tool && (await validate(worker, tool, action));
  if (!tool || !parsed || 'problem' in parsed || !sameJson(redact.value(parsed.input), action.input)) {
    return askPerson(worker, run, action, SAY.changedSinceStart);
  }
  const { input } = parsed;
  const keyHolds = store.now() < (action.firstStartedAt ?? 0) + (tool.keyLifetimeMs ?? KEY_LIFETIME_MS);
  const repeatable = action.effect === 'idempotent' && tool.effect === 'idempotent' && action.stage !== 'running';
  const mayRetry = action.tries <= retriesOf(tool);
  if (repeatable && keyHolds && mayRetry)
    return attempt(worker, run, tool, action, { input, pinned: action.pinned, lock: action.lock });

  const call = new ToolCall(worker, run, tool, action);
  const found = await reconcile(worker, call, tool, input);
  if (run.abandoned.aborted) return;
  const which = { actionId: action.id, attempt: action.attempts };
  if (isPending(found)) return awaitOutside(worker, run, action, found);
  if (found?.outcome === 'happened') {
    run.record({ type: 'tool_result', ...which, ...(await call.pack(found.result)), via: 'reconcile' });
  } else if (found?.outcome === 'failed') {
    run.record({ type: 'tool_error', ...which, error: causeOf(worker, found.error) });
  } else if (found?.outcome === 'never_ran') {
    const error = 'The attempt did not happen, and no longer can.';
    run.record({ type: 'tool_error', ...which, error, retryAt: mayRetry ? store.now() : undefined });
  } else askPerson(worker, run, action, found?.evidence);
}

async function reconcile(worker: Worker, call: ToolCall, tool: Tool, input: unknown): Promise<Reconciled | undefined> {
  const { action, run } = call;
  for (let tries = 1; tool.reconcile; tries++) {
    const called = await call.make((context) => tool.reconcile?.(input, context), action.pinned);
    if ('value' in called) return called.value;
    if (action.stage === 'running' && worker.setup.store.now() < (action.startedAt ?? 0) + PATIENCE_MS) {
      return pending({ checkInMs: 15_000 });
    }
    if (run.abandoned.aborted || tries > retriesOf(tool)) {
      return {
        outcome: 'unknown',
        evidence: SAY.couldNotAsk(causeOf(worker, called.error)),
      };
    }
    await run.during((worker.setup.sleep ?? sleep)(backoffMs(tries)));
  }
}

/** The request goes to those who could approve the action, else to the owner. It never expires. */
export function askPerson(worker: Worker, run: Run, action: Action, evidence: string | undefined): undefined {
  const { setup, owner } = worker;
  const { config, store, redact } = setup;
  const { approval } = action;
  const approvers: Terms = { role: approval?.role, selfApproval: approval?.selfApproval, exclude: approval?.exclude };
  const canAnswer =
    whoMayAnswer(config, run.thread, { ...approvers, kind: 'outcome_unknown', escalatedTo: [] }).length > 0;
  const what = approval?.title ?? action.title ?? describeCall(action.tool, action.input);
  const error = action.error?.replace(/(?<![.!?。…])$/, '.') ?? '';
  const cause = action.stage === 'started' ? SAY.workerStopped : error;
  run.record({
    type: 'outcome_unknown',
    requestId: newRequestId(run.thread.id),
    actionId: action.id,
    title: clip(SAY.didThisHappen(what), 300),
    reason: `${SAY.outcomeUnknown} ${cause} ${SAY.mayStillLand}`,
    evidence: evidence && clip(redact.text(evidence), 20_000),
    ...(canAnswer ? approvers : { role: owner, selfApproval: approval ? approval.selfApproval : true }),
    ...schedule({}, { timing: config.requests, now: store.now() }),
    expiresAt: undefined,
    urgent: true,
  });
}
