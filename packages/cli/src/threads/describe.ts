import type { OpenRequest, Thread, ThreadEvent } from '@outerloop/client';
import { clock, count, facts, oneLine, paint, plain } from '../output.ts';

const PHASE_COLOURS = { done: 'green', failed: 'red', cancelled: 'red', waiting: 'yellow' } as const;

function partsOf(event: ThreadEvent): unknown[] {
  switch (event.type) {
    case 'user_message':
      return [`${event.actor}:`, event.text, ...(event.files ?? []).map((file) => `[${file.name}]`)];
    case 'routed':
      return [`to ${event.agent}, by ${event.by}`];
    case 'agent_selected_action':
      return [event.intent, `(${event.by})`, event.input];
    case 'approval_requested':
    case 'question_asked':
    case 'outcome_unknown':
      return [event.title];
    case 'human_approved':
    case 'human_rejected':
      return [`by ${event.person}, through ${event.channel}`, event.comment && `"${event.comment}"`];
    case 'human_responded':
      return [`${event.person}:`, event.decision, event.text];
    case 'action_edited':
      return [`by ${event.person}`, event.input];
    case 'action_started':
      return [`attempt ${event.attempt}`, event.title];
    case 'action_pending':
      return [`attempt ${event.attempt}`];
    case 'tool_result':
      return [event.stored?.preview ?? event.result];
    case 'tool_error':
      return [event.error];
    case 'wait_started':
      return [event.callback, `until ${new Date(event.until).toISOString()}`];
    case 'callback_received':
      return [event.name, event.data];
    case 'hand_off_started':
      return [`to ${event.agent}, thread ${event.child}`];
    case 'thread_forked':
      return [`from ${event.from}`];
    case 'thread_completed':
    case 'thread_failed':
    case 'thread_cancelled':
      return [event.result.summary];
    case 'notification_sent':
      return [event.channel, event.to && `to ${event.to}`];
    case 'attention_dismissed':
    case 'thread_resumed':
      return [`by ${event.actor}`];
    case 'reply_noted':
      return [`${event.person}: ${event.cause}`, event.text];
    default:
      return 'reason' in event ? [event.reason] : [];
  }
}

export function gistOf(event: ThreadEvent, width: number): string {
  const parts = partsOf(event).map((part) => oneLine(part, width));
  return oneLine(parts.join(' '), width);
}

/** One line of a timeline. */
export function describeEvent(event: ThreadEvent): string {
  const room = Math.max(40, (process.stdout.columns || 200) - 38);
  const head = paint('dim', `${String(event.seq).padStart(3)} ${clock(event.at)}`);
  return `${head}  ${event.type.padEnd(22)} ${gistOf(event, room)}`.trimEnd();
}

const ANSWERS = { approval: 'approve|reject', question: '"YOUR ANSWER"', outcome_unknown: 'happened|retry|abandon' };

export const answerCommand = ({ id, kind }: Pick<OpenRequest, 'id' | 'kind'>): string =>
  `outerloop answer ${id} ${ANSWERS[kind]}`;

/** Nothing here is cut short, since someone may approve on the strength of it. */
function describeRequest(request: OpenRequest): string {
  const { role, person, quorum, approvedBy, choices } = request;
  const who = role ? `${quorum > 1 ? quorum : 'someone'} with the role ${role}` : person;
  return facts({
    Request: request.title,
    Runs: request.tool && `${request.tool} ${plain(request.input)}`,
    Pinned: request.pinned,
    Reason: request.reason,
    Overrides: request.overrides,
    Evidence: request.evidence,
    'Model says': request.modelSays,
    Choices: choices?.map(({ label }, index) => `${index + 1}. ${label}`).join('\n'),
    Needs: who,
    Stuck: request.whyUnanswerable,
    'Approved by': approvedBy.join(', '),
    Expires: request.expiresAt,
    Answer: answerCommand(request),
  });
}

/** What a thread waits on, and the command that shows more or lets it go on. */
function describeWait(id: string, { on, detail }: NonNullable<Thread['waitingOn']>): string {
  if (on === 'agent') return `a hand-off: outerloop show ${detail}`;
  if (on === 'resume') return `the end of its pause: outerloop resume ${id}`;
  return `${on}: ${detail}`;
}

/** Where a thread stands: its result, or what it waits on and how to answer. */
export function describeState({ id, agent, phase, result, failure, waitingOn, requests, files }: Thread): string {
  const colour = PHASE_COLOURS[phase as keyof typeof PHASE_COLOURS] ?? 'bold';
  const head = `Thread ${id} (${agent ?? 'not routed'}): ${paint(colour, phase)}`;
  const { summary, ...more } = result ?? {};
  const state = facts({
    Result: summary,
    Details: Object.keys(more).length > 0 ? more : undefined,
    Failure: failure && `${failure.kind}: ${failure.evidence}`,
    'Waits on': waitingOn && requests.length === 0 ? describeWait(id, waitingOn) : undefined,
    Files: files.map((file) => `${oneLine(file.name)} (${file.bytes} bytes)`).join('\n'),
  });
  return [head, state, ...requests.map(describeRequest)].filter(Boolean).join('\n');
}

/** Where a thread came from, and what it has used and changed. */
export const describeOrigin = ({ requester, requestedBy, spent, ...thread }: Thread): string =>
  facts({
    Goal: thread.goal,
    From: `${requester.id} (${requester.kind})${requestedBy ? ` for ${requestedBy}` : ''}, through ${thread.source}`,
    Started: thread.createdAt,
    Parent: thread.parent,
    'Fork of': thread.forkOf,
    Effects: thread.effects.map(({ tool, outcome }) => `${tool} ${outcome}`).join(', '),
    Spent: `${count(spent.steps, 'step')}, ${count(spent.tokens, 'token')}, ${spent.cost.toFixed(4)} USD`,
  });
