import { DAY_MS } from './durations.ts';
import { actorOf, type Event, type EventType, type Principal } from './events.ts';
import { waitingOn } from './next.ts';
import { type EndPhase, findAction, openRequest, type Thread } from './thread.ts';

/** Phases as lists see them: `planning`, `acting` and `observing` change too fast to index. */
export type Status = 'active' | 'waiting' | EndPhase;
export const STATUSES: readonly Status[] = ['active', 'waiting', 'done', 'failed', 'cancelled'];

type Addressee = { role?: string | undefined; person?: string | undefined };
const addressee = ({ role, person }: Addressee) => (role ? `role:${role}` : `person:${person}`);

/** The names under which threads are indexed. */
export const tags = {
  status: (agent: string | null, status: Status) => `status:${agent ?? ''}:${status}`,
  requester: (requester: Principal) => `by:${actorOf(requester)}`,
  sourceOwner: (role: string) => `owner:${role}`,
  /** Ever had a request for this role or person. */
  asked: (to: Addressee) => `asked:${addressee(to)}`,
  /** Has one open now. */
  open: (to: Addressee) => `open:${addressee(to)}`,
  /** Started this effect. Ordered by that start, where all others are ordered by the thread's. */
  effect: (tool: string) => `effect:${tool}`,
  unknownOutcome: 'unknown',
  /** These two stay until someone has dealt with the thread. */
  undelivered: 'undelivered',
  failure: 'failure',
  /** Had an answer or an effect more than `LATE_MS` after its start. Ordered by the last of those. */
  late: 'late',
};

export const LATE_MS = DAY_MS;
const DECISIVE = new Set<EventType>([
  'human_approved',
  'human_rejected',
  'action_edited',
  'human_responded',
  'request_expired',
  'action_started',
]);

/** The tags that a thread has in its present state, and may lose. */
export function currentTags(thread: Thread): string[] {
  const current = [tags.status(thread.agent, thread.end?.phase ?? (waitingOn(thread) ? 'waiting' : 'active'))];
  const request = openRequest(thread);
  if (request) current.push(tags.open(request), ...request.escalatedTo.map((role) => tags.open({ role })));
  if (request?.kind === 'outcome_unknown') current.push(tags.unknownOutcome);
  if (thread.attention?.undelivered) current.push(tags.undelivered);
  if (thread.attention?.failure) current.push(tags.failure);
  return current;
}

/** The tags that an event gives its thread for good, each with the time by which it is ordered. */
export function lastingTags(thread: Thread, event: Event): { name: string; score: number }[] {
  const score = event.type === 'action_started' ? event.at : thread.createdAt;
  const lasting = lastingNames(thread, event).map((name) => ({ name, score }));
  if (event.at - thread.createdAt > LATE_MS && DECISIVE.has(event.type))
    lasting.push({ name: tags.late, score: event.at });
  return lasting;
}

function lastingNames(thread: Thread, event: Event): string[] {
  switch (event.type) {
    case 'user_message':
      if (!event.requester) return [];
      return [tags.requester(event.requester), ...(event.source?.owner ? [tags.sourceOwner(event.source.owner)] : [])];
    case 'thread_forked':
      return [tags.requester(event.requester)];
    case 'approval_requested':
    case 'question_asked':
    case 'outcome_unknown':
    case 'request_escalated':
      return [tags.asked(event)];
    case 'action_started':
      return [tags.effect(findAction(thread, event.actionId)?.tool ?? '')];
    default:
      return [];
  }
}
