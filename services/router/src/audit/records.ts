import {
  type Action,
  actorOf,
  describeCall,
  type Event,
  evolve,
  findAction,
  findRequest,
  fold,
  type Json,
  type Request,
  sameJson,
  type Thread,
  type Vote,
} from '@outerloop/core';

/** The fields of a record, in the order of the CSV's columns. */
export const COLUMNS = [
  'at',
  'decision',
  'person',
  'channel',
  'proof',
  'comment',
  'agent',
  'tool',
  'title',
  'input',
  'pinned',
  'editedInput',
  'role',
  'quorum',
  'overrides',
  'outcome',
  'startedAt',
  'endedAt',
  'attempts',
  'error',
  'requester',
  'requestedBy',
  'proposedBy',
  'threadId',
  'seq',
  'actionId',
  'requestId',
  'traceId',
] as const;

export type AuditRecord = Partial<Record<(typeof COLUMNS)[number], Json>> & { at: string };

/** The attempts at one action under one permission: a request's yes, or the policy's. */
interface Execution {
  actionId: string;
  approval: Request | undefined;
  title: string | undefined;
  input: Json;
  pinned: Json;
  attempts: number[];
  outcome: 'pending' | 'succeeded' | 'failed' | 'unknown';
  startedAt: number;
  endedAt?: number | undefined;
  error?: string | undefined;
}

interface Decision {
  event: Event;
  seq: number;
  action: Action;
  request?: Request | undefined;
  vote?: Vote | undefined;
  execution?: Execution | undefined;
}

const iso = (time: number | undefined) => (time === undefined ? undefined : new Date(time).toISOString());

/** One record for each decision on an action, oldest first. A fork's copied events are its original's. */
export function auditRecords(id: string, events: readonly Event[]): AuditRecord[] {
  const copied = events.findLastIndex((event) => event.type === 'thread_forked') + 1;
  const thread = fold(id, events.slice(0, copied || 1));
  const decisions: Decision[] = [];
  const executions: Execution[] = [];

  for (const event of events.slice(thread.events.length)) {
    const request = 'requestId' in event ? findRequest(thread, event.requestId) : undefined;
    const votes = request?.votes.length ?? 0;
    evolve(thread, event);
    const action = findAction(thread, request?.actionId ?? ('actionId' in event ? event.actionId : undefined));
    if (!action || request?.kind === 'question') continue;
    const about = { event, seq: thread.events.length, action };

    const begun = follow(executions, action, event);
    if (begun && !begun.approval) decisions.push({ ...about, execution: begun });
    const vote = request?.votes[votes];
    if (vote || event.type === 'request_expired') {
      const doubted = request?.kind === 'outcome_unknown' ? executions.at(-1) : undefined;
      decisions.push({ ...about, request, vote, execution: doubted });
    }
  }
  return decisions.map((decision) =>
    recordOf(thread, decision, decision.execution ?? executions.find(({ approval }) => approval === decision.request)),
  );
}

/** Brings `executions` up to date with an event, and returns the one that it begins, if any. */
function follow(executions: Execution[], action: Action, event: Event): Execution | undefined {
  const { id: actionId, title, input, pinned } = action;
  const latest = executions.at(-1)?.actionId === actionId ? executions.at(-1) : undefined;
  const ended = event.type === 'tool_result' || event.type === 'tool_error';
  // A read records no start. It is of interest only where a person approved it.
  const approvedRead = ended && action.effect === 'read' && action.approval;
  let begun: Execution | undefined;

  if (event.type === 'action_started' || approvedRead) {
    const same = (other: { input?: Json; pinned?: Json }) =>
      sameJson(other.input, input) && sameJson(other.pinned, pinned);
    const approval = action.approval?.status === 'approved' && same(action.approval) ? action.approval : undefined;
    if (!latest || latest.approval !== approval || !same(latest)) {
      const startedAt = event.at - ((ended && event.ms) || 0);
      begun = { actionId, approval, title, input, pinned, attempts: [], outcome: 'pending', startedAt };
      executions.push(begun);
    }
    executions.at(-1)?.attempts.push(action.attempts);
  }

  const attempt = ('attempt' in event && event.attempt) || action.attempts;
  const execution = executions.findLast((each) => each.actionId === actionId && each.attempts.includes(attempt));
  if (execution && execution.outcome !== 'succeeded') Object.assign(execution, progress(action, event));
  return begun;
}

function progress(action: Action, event: Event): Partial<Execution> | undefined {
  if (event.type === 'tool_result' || (event.type === 'human_responded' && event.decision === 'happened'))
    return { outcome: 'succeeded', endedAt: event.at, error: undefined };
  if (event.type === 'action_started' || (event.type === 'action_pending' && action.stage === 'running'))
    return { outcome: 'pending', endedAt: undefined, error: undefined };
  if (event.type === 'outcome_unknown') return { outcome: 'unknown' };
  // An error before a start, or from an attempt that a later one has replaced, says nothing of what ran last.
  if (event.type !== 'tool_error' || (event.attempt ?? 0) !== action.attempts) return;
  return event.unknown
    ? { outcome: 'unknown', error: event.error }
    : { outcome: 'failed', endedAt: event.at, error: event.error };
}

const WORDS = {
  approve: 'approved',
  reject: 'rejected',
  edit: 'edited',
  answer: 'answered',
  happened: 'confirmed',
  retry: 'retried',
  abandon: 'abandoned',
} satisfies Record<Vote['decision'], string>;

function wordFor({ request, vote }: Decision): string {
  if (!vote) return request ? 'expired' : 'allowed';
  return vote.decision === 'approve' && request?.overrides ? 'overrode' : WORDS[vote.decision];
}

function recordOf(thread: Thread, decision: Decision, execution: Execution | undefined): AuditRecord {
  const { event, seq, action, request, vote } = decision;
  const { input, pinned } = execution ?? request ?? action;
  const current = action.approval === request;
  return {
    at: new Date(event.at).toISOString(),
    decision: wordFor(decision),
    person: vote?.person,
    channel: vote?.channel,
    proof: vote?.proof,
    comment: vote?.comment,
    agent: thread.agent,
    tool: action.tool,
    title: request?.title ?? execution?.title ?? describeCall(action.tool, input),
    input,
    pinned,
    editedInput: event.type === 'action_edited' ? event.input : undefined,
    role: request?.role,
    quorum: request && (request.quorum ?? 1),
    overrides: request?.overrides,
    outcome: execution?.outcome ?? (current && action.stage !== 'settled' ? 'pending' : 'not_run'),
    startedAt: iso(execution?.startedAt),
    endedAt: iso(execution?.endedAt),
    attempts: execution?.attempts.length ?? 0,
    error: execution ? execution.error : current ? action.error : undefined,
    requester: actorOf(thread.requester),
    requestedBy: thread.requestedBy,
    proposedBy: action.by,
    threadId: thread.id,
    seq,
    actionId: action.id,
    requestId: request?.id,
    traceId: thread.traceId,
  };
}
