import type { Event } from './events.ts';
import type { Json } from './json.ts';
import { type Action, isInFlight, type Outcome, openRequest, type Thread } from './thread.ts';

/** The events that move an action along without a person. */
export function advance(thread: Thread, action: Action, event: Event): void {
  switch (event.type) {
    case 'action_denied':
      action.deniedFor = event.cause;
      settle(action, 'denied', event.at, event.reason);
      thread.failures.push(`${action.tool}: ${event.reason}`);
      break;
    case 'action_started':
      action.stage = 'started';
      action.attempts = event.attempt;
      action.tries++;
      action.effect = event.effect ?? action.effect;
      action.input = event.input ?? action.input;
      action.pinned = event.pinned ?? action.pinned;
      action.firstStartedAt ??= event.at;
      action.startedAt = event.at;
      action.deadline = event.deadline;
      action.lock = event.lock;
      action.title = event.title;
      action.doubted = undefined;
      action.retryAt = undefined;
      break;
    case 'action_pending':
      if (!isInFlight(action) || event.attempt !== action.attempts) break;
      withdrawRequestFor(thread, action);
      action.stage = 'running';
      action.outcome = 'pending';
      action.handle = event.handle ?? action.handle;
      break;
    case 'wait_started':
      action.stage = 'waiting';
      action.wait = { until: event.until, callback: event.callback };
      break;
    case 'hand_off_started':
      if (action.stage !== 'settled') action.stage = 'waiting';
      action.child = event.child;
      break;
    case 'tool_result':
      // A result counts however late it comes, even after a person has given up on it.
      withdrawRequestFor(thread, action);
      settle(action, 'succeeded', event.at);
      action.result = event.result;
      action.stored = event.stored;
      if (event.stored) thread.hasStoredResults = true;
      if (action.wait?.callback) thread.callbacks.delete(action.wait.callback);
      thread.files.push(...(event.files ?? []));
      thread.failures = [];
      absorb(thread, action, event);
      break;
    case 'tool_error':
      absorb(thread, action, event);
      if (action.stage !== 'settled' && (event.attempt ?? action.attempts) === action.attempts) {
        errored(thread, action, event);
      }
      break;
  }
}

function errored(thread: Thread, action: Action, event: Event<'tool_error'>): void {
  if (event.attempt === undefined) action.tries++;
  action.error = event.error;
  action.retryAt = event.retryAt;
  if (event.unknown) {
    if (isInFlight(action)) action.stage = 'doubtful';
    return;
  }
  withdrawRequestFor(thread, action);
  if (event.retryAt === undefined) {
    settle(action, 'failed', event.at, event.error);
    thread.failures.push(`${action.tool}: ${event.error}`);
  } else again(action);
}

export function settle(action: Action | undefined, outcome: Outcome, at: number, error?: string): void {
  if (!action) return;
  action.stage = 'settled';
  action.outcome = action.doubted && outcome !== 'succeeded' ? 'unknown' : outcome;
  action.settledAt = at;
  action.error = error;
}

export function again(action: Action): void {
  action.stage = action.approval ? 'approved' : 'proposed';
  action.outcome = 'pending';
}

export function repropose(action: Action, input: Json): void {
  action.stage = 'proposed';
  action.input = action.proposed = input;
  action.approval = action.pinned = action.wait = action.child = action.retryAt = undefined;
}

/** What a hand-off used and did counts as its parent's. */
function absorb(thread: Thread, action: Action, { child }: Event<'tool_result' | 'tool_error'>): void {
  if (!child) return;
  action.childEffects = child.effects;
  for (const key of ['steps', 'tokens', 'cost', 'workMs'] as const) thread.spent[key] += child.spent[key];
  thread.ranBefore = [...thread.ranBefore, ...child.effects];
}

export function withdraw(thread: Thread): void {
  const request = openRequest(thread);
  if (request) request.status = 'withdrawn';
}

function withdrawRequestFor(thread: Thread, action: Action): void {
  if (openRequest(thread)?.actionId === action.id) withdraw(thread);
}
