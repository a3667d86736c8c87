import type { Draft } from './events.ts';
import {
  type Action,
  currentAction,
  isInFlight,
  openRequest,
  type Phase,
  type Request,
  type Thread,
} from './thread.ts';

/** What a worker must do next for a thread. */
export type Step =
  | { do: 'route' | 'decide' | 'cancel' | 'inform_parent' }
  /** Validate and gate the action, and run it if it may. */
  | { do: 'act'; action: Action }
  /** Find out what became of an effect that was started. */
  | { do: 'recover'; action: Action }
  /** Record what the clock has decided. */
  | { do: 'record'; event: Draft }
  /** Nothing, until the time `until` or an event from outside. */
  | { do: 'rest'; until?: number };

export function nextStep(thread: Thread, now: number): Step {
  if (thread.end) return thread.parent && !thread.parent.informed ? { do: 'inform_parent' } : { do: 'rest' };
  const action = currentAction(thread);
  const request = openRequest(thread);
  // An effect's outcome is established before anything else, a pause or a cancel included.
  if (action && isInFlight(action) && !request) return after(action.retryAt, now, { do: 'recover', action });
  if (thread.cancelling && !isInFlight(action)) return { do: 'cancel' };
  if (request) return timers(request, now);
  if (thread.paused) return { do: 'rest' };
  if (!thread.agent) return { do: 'route' };
  if (!action) return { do: 'decide' };
  if (action.stage === 'waiting') return endOfWait(thread, action, now);
  return after(action.retryAt, now, { do: 'act', action });
}

const after = (time: number | undefined, now: number, step: Step): Step =>
  time !== undefined && time > now ? { do: 'rest', until: time } : step;

function timers(request: Request, now: number): Step {
  const { id: requestId, expiresAt, escalateAt, escalateTo: role, remindAt } = request;
  if (expiresAt !== undefined && now >= expiresAt) return record({ type: 'request_expired', requestId });
  const escalation = role && !request.escalatedTo.includes(role) ? escalateAt : undefined;
  if (role && escalation !== undefined && now >= escalation) {
    return record({ type: 'request_escalated', requestId, role, reason: 'Nobody has answered.' });
  }
  const reminder = request.reminded ? undefined : remindAt;
  if (reminder !== undefined && now >= reminder) return record({ type: 'request_reminded', requestId });
  const times = [expiresAt, escalation, reminder].filter((time) => time !== undefined);
  return { do: 'rest', until: times.length > 0 ? Math.min(...times) : undefined };
}

function endOfWait(thread: Thread, { id: actionId, wait }: Action, now: number): Step {
  if (!wait) return { do: 'rest' };
  const { callback, until } = wait;
  if (callback && thread.callbacks.has(callback)) {
    return record({ type: 'tool_result', actionId, result: { callback, data: thread.callbacks.get(callback) } });
  }
  if (now < until) return { do: 'rest', until };
  return callback
    ? record({ type: 'tool_error', actionId, error: `The callback "${callback}" did not come in time.` })
    : record({ type: 'tool_result', actionId, result: { waitedUntil: new Date(until).toISOString() } });
}

const record = (event: Draft): Step => ({ do: 'record', event });

export interface WaitingOn {
  on: 'person' | 'time' | 'callback' | 'agent' | 'outside' | 'resume' | NonNullable<Thread['hold']>['on'];
  detail: string;
}

/** What a waiting thread waits on. Every wait has a name. */
export function waitingOn(thread: Thread): WaitingOn | undefined {
  if (thread.end) return;
  const action = currentAction(thread);
  const request = openRequest(thread);
  if (thread.cancelling && !isInFlight(action) && !thread.hold) return;
  if (request) return { on: 'person', detail: request.title };
  if (action?.stage === 'running') return { on: 'outside', detail: action.tool };
  if (thread.paused && !isInFlight(action)) return { on: 'resume', detail: 'The thread is paused.' };
  if (thread.hold) return { on: thread.hold.on, detail: thread.hold.reason };
  if (action?.stage !== 'waiting') return;
  if (!action.wait) return { on: 'agent', detail: action.child ?? '' };
  const { callback, until } = action.wait;
  if (!callback) return { on: 'time', detail: new Date(until).toISOString() };
  if (!thread.callbacks.has(callback)) return { on: 'callback', detail: callback };
}

export function phaseOf(thread: Thread): Phase {
  if (thread.end) return thread.end.phase;
  if (waitingOn(thread)) return 'waiting';
  if (currentAction(thread)) return 'acting';
  return thread.actions.length > 0 ? 'observing' : 'planning';
}

/** True once a thread waits or has ended. */
export const isAtRest = (thread: Thread): boolean => Boolean(thread.end ?? waitingOn(thread));
