import { type Action, type Draft, type Json, sameJson } from '@outerloop/core';
import { LEASE_MS } from '@outerloop/event-store';
import { isDidNotRun, isPending, isToolFailed, type Pending, type Tool } from '@outerloop/sdk';
import type { Run } from './run.ts';
import { backoffMs, msSince, sleep } from './time.ts';
import { causeOf, indexTable, retriesOf, ToolCall, timeoutOf, titleOf } from './tool-call.ts';
import { hold, type StepEnd, type Worker } from './worker.ts';

const STOP_POLL_MS = 2_000;
/** A shorter wait for a rate limit is spent in the worker. */
const LONGEST_PAUSE_MS = 1_000;

/** Arguments that the gate has let through. */
export interface Cleared {
  input: Json;
  pinned: Json;
  lock?: string | undefined;
  /** What the tool's `index` gave. */
  keys?: string[] | undefined;
}

/** Takes a place under the tool's rate limit, or holds the thread until there may be one. */
export async function takeTurn({ setup, agent }: Worker, run: Run, { name, rateLimit }: Tool): Promise<StepEnd> {
  if (!rateLimit) return;
  const { store } = setup;
  const { calls, perMs } = rateLimit;
  const giveUpAt = store.now() + LONGEST_PAUSE_MS;
  for (;;) {
    const waitMs = await store.records.take(`rate:${agent.name}:${name}`, calls, perMs);
    if (waitMs === 0) return;
    const freeAt = store.now() + waitMs;
    if (freeAt > giveUpAt) return hold(run, 'rate_limit', `${name} allows ${calls} calls in ${perMs} ms.`, freeAt);
    await run.during((setup.sleep ?? sleep)(waitMs));
  }
}

/** Makes one attempt at an effect: the start goes to disk, then the tool runs, then what came of it is recorded. */
export async function attempt(
  worker: Worker,
  run: Run,
  tool: Tool,
  action: Action,
  cleared: Cleared,
): Promise<StepEnd> {
  const { store, redact } = worker.setup;
  const { input, pinned, lock, keys } = cleared;
  if (tool.rateLimit && !(await run.stands())) return;
  const limited = tool.rateLimit && (await takeTurn(worker, run, tool));
  if (limited) return limited;
  if (keys) await store.records.link(indexTable(tool.name), keys, run.thread.id);

  // An earlier attempt under the same key may have happened, whatever becomes of this one.
  const inDoubt = action.stage === 'started' || action.stage === 'doubtful';
  const which = { actionId: action.id, attempt: action.attempts + 1 };
  const started = run.record({
    type: 'action_started',
    ...which,
    deadline: store.now() + timeoutOf(tool),
    effect: tool.effect === action.effect ? undefined : tool.effect,
    input: sameJson(input, action.input) ? undefined : redact.value(input),
    pinned: sameJson(pinned, action.pinned) ? undefined : pinned,
    lock,
    title: tool.title && !action.approval ? titleIfAny(worker, tool, cleared) : undefined,
  });
  const saved = await saveStart(worker, run);
  if (saved === 'stopped' && !run.isSaved) {
    run.takeBack();
    return hold(run, 'stop_switch', 'The stop switch is on.', store.now() + STOP_POLL_MS);
  }
  if (saved !== 'saved') {
    if (!run.thread.events.some(({ id }) => id === started.id)) return;
    const error = 'The worker was held up before it began.';
    return void run.record({
      type: 'tool_error',
      ...which,
      error,
      retryAt: store.now(),
      unknown: inDoubt || undefined,
    });
  }

  const began = performance.now();
  const call = new ToolCall(worker, run, tool, action);
  const called = await call.make((context) => tool.run(input, context), pinned);
  if ('error' in called) {
    const { error, late } = called;
    if (late) void recordLateResult(worker, call, late, which);
    const didNotRun = isDidNotRun(error) && !inDoubt;
    const unknown = inDoubt || (!didNotRun && !isToolFailed(error));
    const again =
      (didNotRun ? error.retry : unknown && tool.effect === 'idempotent') && action.tries <= retriesOf(tool);
    const waitMs = (isDidNotRun(error) ? error.retryAfterMs : undefined) ?? backoffMs(action.tries);
    const outcome = { retryAt: again ? store.now() + waitMs : undefined, unknown: unknown || undefined };
    return void run.record({
      type: 'tool_error',
      ...which,
      error: causeOf(worker, error),
      ...outcome,
      ms: msSince(began),
    });
  }
  if (isPending(called.value)) return awaitOutside(worker, run, action, called.value);
  run.record({ type: 'tool_result', ...which, ...(await call.pack(called.value)), ms: msSince(began) });
}

/** An effect that is allowed does not fail for want of a title. */
function titleIfAny(worker: Worker, tool: Tool, { input, pinned }: Cleared): string | undefined {
  try {
    return titleOf(worker, tool, input, pinned);
  } catch {
    return undefined;
  }
}

/** After a slow write, or a freeze, another worker may have taken over: the lease is confirmed before anything runs. */
async function saveStart({ agent }: Worker, run: Run): ReturnType<Run['save']> {
  for (;;) {
    const began = performance.now();
    const saved = await run.save(agent.name);
    if (saved !== 'saved' || performance.now() - began < LEASE_MS / 2) return saved;
  }
}

export function awaitOutside({ setup }: Worker, run: Run, action: Action, { handle, checkInMs }: Pending): StepEnd {
  if (action.stage !== 'running' || (handle !== undefined && !sameJson(handle, action.handle))) {
    run.record({
      type: 'action_pending',
      actionId: action.id,
      attempt: action.attempts,
      handle: setup.redact.value(handle),
    });
  }
  return { lookAgainAt: setup.store.now() + checkInMs };
}

/** A call that outlives its timeout and then succeeds settles the doubt by itself. */
async function recordLateResult(
  { commands, setup }: Worker,
  call: ToolCall,
  late: Promise<unknown>,
  which: { actionId: string; attempt: number },
): Promise<void> {
  const threadId = call.run.thread.id;
  const [settled] = await Promise.allSettled([late]);
  if (settled.status === 'rejected' || isPending(settled.value)) return;
  try {
    const result: Draft = { type: 'tool_result', ...which, ...(await call.pack(settled.value)) };
    await call.run.persist(() =>
      commands.threads.update(threadId, ({ events }) =>
        events.some((event) => event.type === 'tool_result' && event.actionId === which.actionId) ? [] : [result],
      ),
    );
  } catch (err) {
    setup.log.error(
      { err, threadId, actionId: which.actionId },
      'An effect succeeded late, and that could not be recorded.',
    );
  }
}
