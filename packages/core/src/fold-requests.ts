import type { Event } from './events.ts';
import { again, repropose, settle } from './fold-actions.ts';
import { type Action, findAction, type Request, type RequestKind, type Thread, type Vote } from './thread.ts';

type AnswerEvent = Event<'human_approved' | 'human_rejected' | 'action_edited' | 'human_responded'>;

export function answered(thread: Thread, request: Request, event: AnswerEvent): void {
  const { person, channel, proof, at } = event;
  const action = findAction(thread, request.actionId);
  const comment = event.type === 'human_responded' ? event.text : event.comment;
  const vote = (decision: Vote['decision']) => request.votes.push({ person, decision, comment, channel, proof, at });

  if (event.type === 'human_approved') {
    vote('approve');
    if (new Set(request.votes.map((cast) => cast.person)).size < (request.quorum ?? 1)) return;
    request.status = 'approved';
    if (action) action.stage = 'approved';
  } else if (event.type === 'human_rejected') {
    vote('reject');
    request.status = 'rejected';
    settle(action, 'rejected', at, `Rejected by ${person}${comment ? `: ${comment}` : '.'}`);
  } else if (event.type === 'action_edited') {
    vote('edit');
    request.status = 'edited';
    if (action) repropose(action, event.input);
  } else {
    vote(event.decision ?? 'answer');
    request.status = 'answered';
    if (action) responded(action, event);
    else thread.messages.push({ from: `person:${person}`, text: comment ?? '', seq: thread.events.length });
    heardFromPerson(thread);
  }
}

function responded(action: Action, { decision, text, person, at }: Event<'human_responded'>): void {
  if (decision === 'retry') {
    again(action);
    action.tries = 0;
    action.doubted = true;
  } else if (decision === 'abandon') {
    settle(action, 'unknown', at, `${person} chose to go on without knowing whether it happened.`);
  } else {
    settle(action, 'succeeded', at);
    action.result = decision ? { confirmedBy: person, comment: text } : { answer: text, from: person };
  }
}

export function open(
  thread: Thread,
  kind: RequestKind,
  event: Event<'approval_requested' | 'question_asked' | 'outcome_unknown'>,
): Request {
  const { type: _type, v: _v, id: _id, actor: _actor, at, requestId, title, ...details } = event;
  const seq = thread.events.length;
  const request: Request = {
    id: requestId,
    kind,
    title,
    status: 'open',
    openedAt: at,
    seq,
    votes: [],
    escalatedTo: [],
  };
  thread.requests.push(Object.assign(request, details));
  return request;
}

export function heardFromPerson(thread: Thread): void {
  thread.failures = [];
  thread.heardAt = thread.actions.length;
}
