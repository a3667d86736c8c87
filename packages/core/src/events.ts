import { z } from 'zod';
import type { Json } from './json.ts';

/** The format of stored events. A log with a higher one is refused, never misread. */
export const FORMAT = 1;

const json = z.custom<Json>();
const text = z.string();
const time = z.number();
const actionId = text;
const requestId = text;

/** Who started a thread. An outsider is anyone that the config does not list, such as a customer. */
export const principalSchema = z.object({ kind: z.enum(['person', 'system', 'outsider']), id: text });

/** Where a request came from. `replyTo` belongs to whoever delivers the result there. */
const source = z.object({
  /** `http`, `inbox`, `webhook`, `schedule`, `hand_off`, or a channel's name such as `email`. */
  kind: text,
  name: text.optional(),
  /** The role that hears of this source's failures and answers its questions. */
  owner: text.optional(),
  /** The lane that takes the result back: the notifier's for a conversation, else `callbacks`. */
  replyLane: z.enum(['notifier', 'callbacks']).optional(),
  replyTo: json.optional(),
});

const file = z.object({ name: text, type: text, bytes: z.int(), hash: text });
/** A result too large for the log: the blob store has it whole. */
const stored = z.object({ hash: text, bytes: z.int(), preview: text });
const plan = z.object({ next: text, doneWhen: text, fallback: text });
const spent = z.object({ steps: z.number(), tokens: z.number(), cost: z.number(), workMs: z.number() });
const budget = spent.extend({ deadline: time }).partial();
const failureKind = z.enum(['perception', 'reasoning', 'tool', 'state', 'goal']);
const effect = z.enum(['read', 'idempotent', 'once']);
/** `proposed` is present where validation changed the arguments. `unsure`: it is not known to have succeeded. */
const ranEffect = z.object({ tool: text, input: json, proposed: json.optional(), unsure: z.boolean().optional() });
/** What a hand-off's thread used and did. */
const child = z.object({ spent, effects: z.array(ranEffect) });

/** One call to a model. `prompt` and `context` are hashes of the exact text that it saw; `cost` is in US dollars. */
const modelCall = z.object({
  name: text,
  prompt: text.optional(),
  context: text.optional(),
  inputTokens: z.number(),
  cachedTokens: z.number().optional(),
  outputTokens: z.number(),
  cost: z.number(),
});

/** Who may answer a request, and what happens when nobody does. */
const terms = z.object({
  /** A role. A question may name one `person` in its place. */
  role: text.optional(),
  person: text.optional(),
  quorum: z.int().optional(),
  selfApproval: z.boolean().optional(),
  exclude: z.array(text).optional(),
  urgent: z.boolean().optional(),
  /** The rule that a yes overrides. Such a yes needs a reason. */
  overrides: text.optional(),
  remindAt: time.optional(),
  escalateAt: time.optional(),
  escalateTo: text.optional(),
  expiresAt: time.optional(),
});

const request = terms.extend({ requestId, title: text, reason: text.optional(), evidence: text.optional() });
/** `channel` is where the answer came in; `proof` is how its author was established, such as `token` or `dkim`. */
const answer = z.object({ requestId, actionId: actionId.optional(), person: text, channel: text, proof: text });
const ending = z.object({ result: z.looseObject({ summary: text }) });
const choice = z.object({ value: text, label: text });

const fields = {
  /** The first event of every thread. Later ones carry only `text`, and perhaps `data`, `files` and `key`. */
  user_message: z.object({
    text,
    data: json.optional(),
    files: z.array(file).optional(),
    /** A later message with the same key is a repeat. */
    key: text.optional(),
    requester: principalSchema.optional(),
    requestedBy: text.optional(),
    /** Others who count as having asked. */
    barred: z.array(text).optional(),
    source: source.optional(),
    traceId: text.optional(),
    parentSpanId: text.optional(),
    /** The caller's trace is not being recorded. */
    unsampled: z.boolean().optional(),
    /** A hash of the request, which tells a repeat from the reuse of an idempotency key. */
    fingerprint: text.optional(),
    /** The only agents that may work on this thread and on its hand-offs. */
    agents: z.array(text).optional(),
    budget: budget.optional(),
    parent: z.object({ threadId: text, actionId, depth: z.int() }).optional(),
    ranBefore: z.array(ranEffect).optional(),
  }),
  routed: z.object({
    agent: text,
    by: z.enum(['caller', 'rule', 'model', 'classifier', 'person']),
    why: text.optional(),
    model: modelCall.optional(),
  }),
  agent_selected_action: z.object({
    actionId,
    intent: text,
    input: json,
    by: z.enum(['playbook', 'model', 'script']),
    effect: effect.optional(),
    reason: text.optional(),
    plan: plan.optional(),
    model: modelCall.optional(),
    ms: z.number().optional(),
  }),
  /** A model call that gave no usable decision, or whose thread changed while it was thinking. */
  decision_discarded: z.object({
    cause: z.enum(['invalid', 'refused', 'cut_off', 'outdated']),
    reason: text,
    model: modelCall.optional(),
    ms: z.number().optional(),
  }),
  action_denied: z.object({
    actionId,
    cause: z.enum(['unknown_tool', 'invalid_input', 'policy', 'precondition', 'repeat', 'check']),
    reason: text,
  }),
  approval_requested: request.extend({ actionId, tool: text, input: json, pinned: json.optional() }),
  human_approved: answer.extend({ comment: text.optional() }),
  human_rejected: answer.extend({ comment: text.optional() }),
  action_edited: answer.extend({ actionId, input: json, comment: text.optional() }),
  question_asked: request.extend({
    actionId: actionId.optional(),
    cause: z.enum(['agent', 'routing', 'failures', 'loop', 'no_decider', 'crashes']),
    choices: z.array(choice).optional(),
  }),
  outcome_unknown: request.extend({ actionId }),
  /** The answer to a question (`text`) or to an unknown outcome (`decision`). */
  human_responded: answer.extend({
    text: text.optional(),
    decision: z.enum(['happened', 'retry', 'abandon']).optional(),
  }),
  request_reminded: z.object({ requestId }),
  request_escalated: z.object({ requestId, role: text, reason: text }),
  request_expired: z.object({ requestId }),
  /** On disk before an effect runs. `input` is present where validation changed the proposal. */
  action_started: z.object({
    actionId,
    attempt: z.int(),
    deadline: time,
    effect: effect.optional(),
    input: json.optional(),
    pinned: json.optional(),
    lock: text.optional(),
    /** The tool's own title for the call, where no request has shown one. */
    title: text.optional(),
  }),
  /** The outside system is still working. No worker is held meanwhile. */
  action_pending: z.object({ actionId, attempt: z.int(), handle: json.optional() }),
  tool_result: z.object({
    actionId,
    attempt: z.int().optional(),
    result: json.optional(),
    stored: stored.optional(),
    files: z.array(file).optional(),
    via: z.enum(['cache', 'reconcile']).optional(),
    child: child.optional(),
    ms: z.number().optional(),
  }),
  /** With `unknown` the effect may have happened; with `retryAt` it is taken up again; with neither it has failed. */
  tool_error: z.object({
    actionId,
    attempt: z.int().optional(),
    error: text,
    retryAt: time.optional(),
    unknown: z.boolean().optional(),
    child: child.optional(),
    ms: z.number().optional(),
  }),
  wait_started: z.object({ actionId, until: time, callback: text.optional() }),
  callback_received: z.object({ name: text, data: json.optional() }),
  hand_off_started: z.object({ actionId, child: text, agent: text }),
  /** Work is due but cannot go on yet. The next step of any kind ends the hold. */
  thread_held: z.object({
    on: z.enum(['agent', 'model', 'lock', 'rate_limit', 'stop_switch', 'daily_cost']),
    reason: text,
  }),
  thread_paused: z.object({ reason: text.optional() }),
  thread_resumed: z.object({}),
  /** A cancel that has to wait: an effect's outcome must be known first, and a hand-off stopped. */
  cancel_requested: z.object({ reason: text.optional() }),
  /** Everything before this event is a copy of another thread's log. */
  thread_forked: z.object({
    from: text,
    requester: principalSchema,
    traceId: text,
    agents: z.array(text).optional(),
    prompt: text.optional(),
    model: text.optional(),
    ranBefore: z.array(ranEffect),
  }),
  thread_completed: ending,
  thread_failed: ending.extend({ kind: failureKind, evidence: text }),
  thread_cancelled: ending,
  parent_informed: z.object({}),
  /** `key` names the message, so that it goes out once. `ref` is the channel's handle on it, and never a secret. */
  notification_sent: z.object({ key: text, channel: text, to: text.optional(), ref: json.optional() }),
  notification_failed: z.object({ key: text, channel: text, to: text.optional(), reason: text }),
  /** A message about a request that decided nothing, such as an unclear reply. */
  reply_noted: z.object({
    key: text,
    requestId,
    person: text,
    channel: text,
    cause: text,
    text: text.optional(),
  }),
  /** Someone has dealt with the thread's failure, or with its undelivered message. */
  attention_dismissed: z.object({}),
};

type Fields = { [T in keyof typeof fields]: z.infer<(typeof fields)[T]> };
export type EventType = keyof Fields;

/** An event before the store's envelope is put on it. */
export type Draft<T extends EventType = EventType> = {
  [K in T]: { type: K; actor?: string } & (K extends 'thread_resumed' | 'parent_informed' | 'attention_dismissed'
    ? unknown
    : Fields[K]);
}[T];

/**
 * An event as it is stored. Its position, thread and trace follow from the log that holds it, and an absent `actor`
 * is the thread's agent: `publicEvents` spells all of these out.
 */
export type Event<T extends EventType = EventType> = Draft<T> & { v: number; id: string; at: number };

/** The fields of each type of event, without the envelope. */
export const eventFields: Readonly<Record<EventType, z.ZodObject>> = fields;

export type Principal = z.infer<typeof principalSchema>;
export type Source = z.infer<typeof source>;
export type FileRef = z.infer<typeof file>;
export type StoredResult = z.infer<typeof stored>;
export type Plan = z.infer<typeof plan>;
export type Spent = z.infer<typeof spent>;
export type Budget = z.infer<typeof budget>;
export type FailureKind = z.infer<typeof failureKind>;
export type Effect = z.infer<typeof effect>;
export type RanEffect = z.infer<typeof ranEffect>;
export type ModelCall = z.infer<typeof modelCall>;
export type Terms = z.infer<typeof terms>;
export type Choice = z.infer<typeof choice>;
export type Result = z.infer<typeof ending>['result'];

export const actorOf = ({ kind, id }: Principal): string => `${kind}:${id}`;

const BOOKKEEPING = new Set<EventType>([
  'notification_sent',
  'notification_failed',
  'reply_noted',
  'attention_dismissed',
]);

/** True of events that record contact with people and change nothing about what the agent does next. */
export const isBookkeeping = (event: Draft): boolean => BOOKKEEPING.has(event.type);
