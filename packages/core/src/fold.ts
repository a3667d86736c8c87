import { Refusal } from './errors.ts';
import { type Event, FORMAT, isBookkeeping, type ModelCall, type Spent } from './events.ts';
import { advance, repropose, settle, withdraw } from './fold-actions.ts';
import { answered, heardFromPerson, open } from './fold-requests.ts';
import { currentAction, type EndPhase, findAction, findRequest, isInFlight, type Thread } from './thread.ts';

export function fold(id: string, events: readonly Event[]): Thread {
  const [first] = events;
  if (first) checkFormat(id, first);
  if (first?.type !== 'user_message' || !first.requester) throw new Error(`Thread ${id} has no opening message.`);
  const { requester, requestedBy } = first;
  const thread: Thread = {
    id,
    events: [first],
    createdAt: first.at,
    traceId: first.traceId ?? id,
    goal: first.text,
    data: first.data,
    files: [...(first.files ?? [])],
    requester,
    requestedBy,
    barred: [requester.kind === 'person' ? requester.id : [], requestedBy ?? [], first.barred ?? []].flat(),
    source: first.source ?? { kind: 'http' },
    agents: first.agents,
    budget: first.budget,
    parent: first.parent && { ...first.parent },
    ranBefore: first.ranBefore ?? [],
    agent: null,
    actions: [],
    requests: [],
    messages: [],
    callbacks: new Map(),
    spent: nothingSpent(),
    failures: [],
    heardAt: 0,
    paused: false,
  };
  for (let i = 1; i < events.length; i++) evolve(thread, events[i] as Event);
  return thread;
}

/** Adds one event to a thread's state, in place, so that a step costs the same however long the log is. */
export function evolve(thread: Thread, event: Event): void {
  checkFormat(thread.id, event);
  const seq = thread.events.push(event);
  if (event.type === 'notification_failed') thread.attention = { ...thread.attention, undelivered: true };
  if (event.type === 'attention_dismissed') thread.attention = undefined;
  if (isBookkeeping(event)) return;
  thread.hold = undefined;
  const action = 'actionId' in event ? findAction(thread, event.actionId) : undefined;
  const request = 'requestId' in event ? findRequest(thread, event.requestId) : undefined;
  if ('ms' in event) thread.spent.workMs += event.ms ?? 0;

  switch (event.type) {
    case 'user_message':
      thread.messages.push({ from: event.actor ?? '', text: event.text, data: event.data, key: event.key, seq });
      thread.files.push(...(event.files ?? []));
      if (event.actor?.startsWith('person:')) heardFromPerson(thread);
      break;
    case 'routed':
      thread.agent = event.agent;
      charge(thread, event.model);
      break;
    case 'agent_selected_action': {
      const { actionId: id, intent: tool, input, effect, by, reason } = event;
      const fresh = { outcome: 'pending', stage: 'proposed', attempts: 0, tries: 0 } as const;
      thread.actions.push({ id, tool, input, proposed: input, effect, by, reason, seq, ...fresh });
      thread.plan = event.plan ?? thread.plan;
      thread.spent.steps++;
      charge(thread, event.model);
      break;
    }
    case 'decision_discarded':
      thread.spent.steps++;
      charge(thread, event.model);
      if (event.cause !== 'outdated') thread.failures.push(event.reason);
      break;
    case 'approval_requested':
      if (!action) break;
      action.approval = open(thread, 'approval', event);
      action.input = event.input;
      action.pinned = event.pinned;
      action.stage = 'asking';
      break;
    case 'question_asked':
      open(thread, 'question', event);
      if (action) action.stage = 'asking';
      break;
    case 'outcome_unknown':
      open(thread, 'outcome_unknown', event);
      if (!action) break;
      action.stage = 'doubtful';
      action.outcome = 'unknown';
      break;
    case 'human_approved':
    case 'human_rejected':
    case 'action_edited':
    case 'human_responded':
      if (request?.status === 'open') answered(thread, request, event);
      break;
    case 'request_reminded':
      if (request) request.reminded = true;
      break;
    case 'request_escalated':
      request?.escalatedTo.push(event.role);
      break;
    case 'request_expired':
      if (request?.status !== 'open') break;
      request.status = 'expired';
      settle(findAction(thread, request.actionId), 'rejected', event.at, 'Nobody answered in time, which is a no.');
      break;
    case 'callback_received':
      thread.callbacks.set(event.name, event.data ?? null);
      break;
    case 'thread_held':
      thread.hold = { on: event.on, reason: event.reason, at: event.at };
      break;
    case 'thread_paused':
    case 'thread_resumed':
      thread.paused = event.type === 'thread_paused';
      break;
    case 'cancel_requested':
      thread.cancelling = { reason: event.reason };
      break;
    case 'thread_forked':
      forked(thread, event);
      break;
    case 'thread_completed':
      settle(currentAction(thread), 'succeeded', event.at);
      end(thread, 'done', event);
      break;
    case 'thread_failed':
      end(thread, 'failed', event);
      thread.attention = { ...thread.attention, failure: true };
      break;
    case 'thread_cancelled':
      end(thread, 'cancelled', event);
      break;
    case 'parent_informed':
      if (thread.parent) thread.parent.informed = true;
      break;
    default:
      if (action) advance(thread, action, event);
  }
}

/** A fork keeps what was learned, and none of the permission that was given. */
function forked(thread: Thread, event: Event<'thread_forked'>): void {
  const action = currentAction(thread);
  withdraw(thread);
  if (isInFlight(action)) settle(action, 'unknown', event.at, 'The original thread started this.');
  else if (action) repropose(action, action.proposed);
  const { from, prompt, model, requester } = event;
  if (requester.kind === 'person') thread.barred.push(requester.id);
  thread.fork = { from, seq: thread.events.length, prompt, model };
  thread.requester = requester;
  // Policies judge by where work came from. Its result is no longer owed there.
  thread.source = { kind: thread.source.kind, name: thread.source.name, owner: thread.source.owner };
  thread.traceId = event.traceId;
  thread.createdAt = event.at;
  thread.agents = event.agents;
  thread.ranBefore = event.ranBefore;
  thread.spent = nothingSpent();
  thread.parent = thread.budget = thread.end = thread.cancelling = thread.attention = undefined;
  thread.paused = false;
  heardFromPerson(thread);
}

function end(
  thread: Thread,
  phase: EndPhase,
  event: Event<'thread_completed' | 'thread_failed' | 'thread_cancelled'>,
): void {
  withdraw(thread);
  settle(currentAction(thread), 'failed', event.at, 'The thread ended first.');
  const failure = event.type === 'thread_failed' ? { kind: event.kind, evidence: event.evidence } : undefined;
  thread.end = { phase, at: event.at, result: event.result, failure };
}

function charge(thread: Thread, call: ModelCall | undefined): void {
  if (!call) return;
  thread.spent.tokens += call.inputTokens + call.outputTokens;
  thread.spent.cost += call.cost;
  thread.prompt = call.prompt ?? thread.prompt;
}

const nothingSpent = (): Spent => ({ steps: 0, tokens: 0, cost: 0, workMs: 0 });

function checkFormat(threadId: string, event: Event): void {
  if (event.v <= FORMAT) return;
  const reason = `Thread ${threadId} is stored in format ${event.v}, and this release reads up to ${FORMAT}. Upgrade it.`;
  throw new Refusal('unavailable', reason);
}
