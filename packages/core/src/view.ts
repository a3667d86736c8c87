import { actorOf, type Draft } from './events.ts';
import { clip, type Json } from './json.ts';
import { phaseOf, waitingOn } from './next.ts';
import { type Action, findAction, isEffect, openRequest, type Request, type Thread } from './thread.ts';

const iso = (time: number) => new Date(time).toISOString();

/** The title of a call whose tool gives none. A request always shows the exact arguments beside it. */
export function describeCall(tool: string, input: Json): string {
  const fields = Object.entries(input ?? {}).map(([name, value]) => `${name}: ${clip(JSON.stringify(value), 40)}`);
  return clip(fields.length > 0 ? `${tool} (${fields.join(', ')})` : tool, 120);
}

export function requestView(thread: Thread, request: Request) {
  const { id, kind, title, status, tool, input, pinned, reason, evidence, choices, role, person, overrides } = request;
  return {
    id,
    kind,
    title,
    status,
    tool,
    input,
    pinned,
    reason,
    evidence,
    /** The model's own words on why it wants this: a claim, not evidence. */
    modelSays: findAction(thread, request.actionId)?.reason,
    choices,
    role,
    person,
    overrides,
    quorum: request.quorum ?? 1,
    approvedBy: request.votes.filter((vote) => vote.decision === 'approve').map((vote) => vote.person),
    openedAt: iso(request.openedAt),
    expiresAt: request.expiresAt === undefined ? undefined : iso(request.expiresAt),
  };
}

function effectViews(action: Action): Pick<Action, 'id' | 'tool' | 'outcome'>[] {
  const { id, tool, outcome, childEffects = [] } = action;
  if (isEffect(action)) return action.attempts > 0 ? [{ id, tool, outcome }] : [];
  return childEffects.map(({ tool, unsure }, n) => ({
    id: `${id}.${n + 1}`,
    tool,
    outcome: unsure ? 'unknown' : 'succeeded',
  }));
}

/** A thread as the API shows it. */
export function threadView(thread: Thread) {
  const request = openRequest(thread);
  return {
    id: thread.id,
    agent: thread.agent,
    phase: phaseOf(thread),
    requests: request ? [requestView(thread, request)] : [],
    result: thread.end?.result ?? null,
    failure: thread.end?.failure,
    waitingOn: waitingOn(thread),
    /** What changed outside, by the log and not by the agent's word. A hand-off's effects come with its result. */
    effects: thread.actions.flatMap(effectViews),
    goal: thread.goal,
    requester: thread.requester,
    requestedBy: thread.requestedBy,
    source: thread.source.name ?? thread.source.kind,
    parent: thread.parent?.threadId,
    forkOf: thread.fork?.from,
    files: thread.files,
    spent: thread.spent,
    seq: thread.events.length,
    createdAt: iso(thread.createdAt),
    updatedAt: iso(thread.events.at(-1)?.at ?? thread.createdAt),
  };
}

export type ThreadView = ReturnType<typeof threadView>;
export type RequestView = ReturnType<typeof requestView>;
export type PublicEvent = Draft & {
  v: number;
  id: string;
  seq: number;
  at: string;
  actor: string;
  threadId: string;
  traceId: string;
};

/** The events after number `after`, as the API shows them. */
export function publicEvents(thread: Thread, after = 0): PublicEvent[] {
  const { id: threadId, traceId } = thread;
  return thread.events.slice(after).map((event, index) => {
    const requester = event.type === 'user_message' && event.requester;
    const byRouter = event.type === 'routed' || !thread.agent || ('cause' in event && event.cause === 'routing');
    const actor = event.actor ?? (requester ? actorOf(requester) : byRouter ? 'router' : `agent:${thread.agent}`);
    // Where the result goes is between its requester and us, and an address may hold a key.
    const source = event.type === 'user_message' && event.source && { source: { ...event.source, replyTo: undefined } };
    return { seq: after + index + 1, ...event, ...source, at: iso(event.at), actor, threadId, traceId };
  });
}
