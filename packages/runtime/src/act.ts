import {
  type Action,
  actorOf,
  canonical,
  clip,
  copy,
  describeIssues,
  findAction,
  gate,
  hidesFromJson,
  isInFlight,
  type Json,
  sameJson,
} from '@outerloop/core';
import { sha256 } from '@outerloop/event-store';
import { isDidNotRun, isToolFailed, type Tool } from '@outerloop/sdk';
import { inTime, stateBefore } from './agent-state.ts';
import { attempt, type Cleared, takeTurn } from './effect.ts';
import { newRequestId } from './ids.ts';
import { INTENTS } from './intents.ts';
import { lock, unlock } from './locks.ts';
import type { Run } from './run.ts';
import { backoffMs, msSince } from './time.ts';
import { causeOf, retriesOf, ToolCall, titleOf } from './tool-call.ts';
import { deny, hold, type StepEnd, type Worker } from './worker.ts';

const LOCK_POLL_MS = 1_000;

/** Takes an action of one of the agent's tools through validation and the gate, and runs it if it may. */
export async function act(worker: Worker, run: Run, action: Action): Promise<StepEnd> {
  const tool = worker.tools.get(action.tool);
  if (!tool) {
    const problem = action.approval
      ? `The approved tool "${action.tool}" no longer exists.`
      : `There is no tool "${clip(action.tool, 64)}".`;
    const known = [...worker.tools.keys(), ...INTENTS.keys()];
    return deny(run, action, 'unknown_tool', `${problem} The intents are: ${known.join(', ')}.`);
  }
  const parsed = await validate(worker, tool, action);
  if ('problem' in parsed) return deny(run, action, 'invalid_input', parsed.problem);
  const { input } = parsed;
  if (tool.exclusive && tool.effect !== 'read') return actAlone(worker, run, tool, action, input);
  const cleared = await clear(worker, run, tool, action, input);
  return cleared && (tool.effect === 'read' ? read : attempt)(worker, run, tool, action, cleared);
}

/** Runs an effect under its exclusive key. The checks that count are made under it: its last holder changed things. */
async function actAlone(worker: Worker, run: Run, tool: Tool, action: Action, input: Json): Promise<StepEnd> {
  // An action that must ask, or is denied, need not wait its turn for that.
  const waitsItsTurn = action.stage === 'approved' || run.thread.hold?.on === 'lock';
  if (!waitsItsTurn && !(await clear(worker, run, tool, action, input))) return;
  let key: string;
  try {
    key = String(tool.exclusive?.(copy(input)));
  } catch (error) {
    return deny(run, action, 'precondition', `The tool's "exclusive" failed: ${causeOf(worker, error)}`);
  }
  if ((await run.save()) !== 'saved') return;
  const holder = await lock(worker, key, run.thread.id, action.id);
  if (holder)
    return hold(run, 'lock', `"${key}" is held by thread ${holder}.`, worker.setup.store.now() + LOCK_POLL_MS);
  const cleared = await clear(worker, run, tool, action, input);
  const end = cleared && (await attempt(worker, run, tool, action, { ...cleared, lock: key }));
  await unlockIfKnown(worker, run, action.id, key);
  return end;
}

/** Frees an exclusive key once the log shows that its effect is no longer in doubt. */
export async function unlockIfKnown(worker: Worker, run: Run, actionId: string, key: string): Promise<void> {
  if (!run.leased || (await run.save()) !== 'saved' || isInFlight(findAction(run.thread, actionId))) return;
  await unlock(worker, key, run.thread.id, actionId);
}

/**
 * The arguments as the tool gets them. Approved ones are kept where today's schema leaves them as they are, so that a
 * default that differs each time does not void every approval.
 */
export async function validate(
  worker: Worker,
  tool: Tool,
  action: Action,
): Promise<{ input: Json } | { problem: string }> {
  try {
    if (action.input !== action.proposed) {
      const stored = await tool.input.safeParseAsync(copy(action.input));
      if (stored.success && sameJson(stored.data, action.input)) return { input: stored.data };
    }
    const parsed = await tool.input.safeParseAsync(copy(action.proposed));
    if (parsed.success && (tool.policy || tool.effect !== 'read') && hidesFromJson(parsed.data)) {
      return {
        problem: "The tool's schema makes a value that is not JSON, such as a set, which an approver could not see.",
      };
    }
    if (parsed.success) return { input: parsed.data };
    return {
      problem: `${action.approval ? 'The approved arguments no longer fit the tool. ' : ''}${describeIssues(parsed.error)}`,
    };
  } catch (error) {
    return { problem: causeOf(worker, error) };
  }
}

/** Checks preconditions, the policy and any approval. Where the action may not run now, it records why. */
async function clear(worker: Worker, run: Run, tool: Tool, action: Action, input: Json): Promise<Cleared | undefined> {
  const { config, redact, store } = worker.setup;
  const { prepare } = tool;
  const began = performance.now();
  const prepared =
    prepare &&
    (await new ToolCall(worker, run, tool, action).make((context) => prepare(copy(input), context), undefined));
  if (prepared && 'error' in prepared) return failBeforeStart(worker, run, tool, action, prepared.error, began);
  const found = prepared?.value ?? {};
  if (typeof found !== 'object')
    return deny(run, action, 'precondition', `The tool's "prepare" must return an object or nothing.`);
  if ('deny' in found) return deny(run, action, 'precondition', redact.text(String(found.deny)));

  const { thread } = run;
  const now = store.now();
  try {
    const pinned = redact.value(found.pinned);
    const seen = tool.policy && {
      ...stateBefore(worker, thread),
      input: copy(input),
      pinned: copy(pinned),
      decidedBy: action.by,
      now: new Date(now),
    };
    const policy = seen && { verdict: redact.value(await inTime(run, tool.policy?.(seen))) };
    const settings = { directory: config, owner: worker.owner, timing: config.requests, now };
    const stored = tool.effect === 'read' && !policy ? input : redact.value(input);
    const ruling = gate(thread, { action, effect: tool.effect, input: stored, pinned, policy }, settings);
    if (ruling.rule === 'run') return { input, pinned, keys: tool.index?.(copy(input), copy(pinned)).map(String) };
    if (ruling.rule === 'deny') return deny(run, action, ruling.cause, ruling.reason);
    run.record({
      type: 'approval_requested',
      requestId: newRequestId(thread.id),
      actionId: action.id,
      tool: tool.name,
      title: titleOf(worker, tool, input, pinned),
      input: stored,
      pinned,
      reason: ruling.reason,
      evidence: found.evidence && clip(redact.text(found.evidence), 20_000),
      ...ruling.terms,
    });
  } catch (error) {
    return deny(run, action, 'policy', `The tool's policy, title or index failed: ${causeOf(worker, error)}`);
  }
}

async function read(
  worker: Worker,
  run: Run,
  tool: Tool,
  action: Action,
  { input, pinned }: Cleared,
): Promise<StepEnd> {
  if ((action.approval || tool.rateLimit) && !(await run.stands())) return;
  const { records } = worker.setup.store;
  const actionId = action.id;
  const asked = tool.cacheMs && [worker.agent.name, tool.name, actorOf(run.thread.requester), input, pinned];
  const key = asked && `cache:${sha256(canonical(asked))}`;
  const cached = key && (await records.get(key));
  if (cached) return void run.record({ type: 'tool_result', actionId, ...JSON.parse(cached), via: 'cache' });
  const limited = tool.rateLimit && (await takeTurn(worker, run, tool));
  if (limited) return limited;

  const began = performance.now();
  const call = new ToolCall(worker, run, tool, action);
  const called = await call.make((context) => tool.run(input, context), pinned);
  if ('error' in called) return failBeforeStart(worker, run, tool, action, called.error, began);
  const result = await call.pack(called.value);
  run.record({ type: 'tool_result', actionId, ...result, ms: msSince(began) });
  if (key) await records.set(key, JSON.stringify(result), tool.cacheMs);
}

/** Nothing has changed outside, so any fault but a lasting one is tried again. */
function failBeforeStart(
  worker: Worker,
  run: Run,
  tool: Tool,
  action: Action,
  error: unknown,
  began: number,
): undefined {
  if (run.abandoned.aborted) return;
  const lasting = isToolFailed(error) || (isDidNotRun(error) && !error.retry) || action.tries >= retriesOf(tool);
  const waitMs = (isDidNotRun(error) ? error.retryAfterMs : undefined) ?? backoffMs(action.tries + 1);
  const retryAt = lasting ? undefined : worker.setup.store.now() + waitMs;
  run.record({ type: 'tool_error', actionId: action.id, error: causeOf(worker, error), retryAt, ms: msSince(began) });
}
