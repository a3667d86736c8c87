import { eventFields, principalSchema, summariseCounts } from '@outerloop/core';
import { z } from 'zod';
import { TROUBLES } from '../oversight/attention.ts';
import { PHASES } from './list.ts';

const text = z.string();
const time = z.iso.datetime();
const json = z.unknown().optional();
const page = {
  next: text.nullable().describe('The `cursor` of the next page, if there may be one.'),
  lookedBackTo: time.optional().describe('The page is short because time ran out here. Go on from `next`.'),
};

const OpenRequest = z.object({
  id: text,
  kind: z.enum(['approval', 'question', 'outcome_unknown']),
  title: text,
  status: z.enum(['open', 'approved', 'rejected', 'answered', 'edited', 'expired', 'withdrawn']),
  tool: text.optional(),
  input: json,
  pinned: json,
  reason: text.optional(),
  evidence: text.optional(),
  modelSays: text.optional().describe("The model's own words: a claim, not evidence."),
  cause: eventFields.question_asked.shape.cause.optional().describe('Why a question is asked.'),
  choices: eventFields.question_asked.shape.choices,
  role: text.optional(),
  person: text.optional(),
  overrides: text.optional(),
  quorum: z.int(),
  approvedBy: z.array(text),
  openedAt: time,
  expiresAt: time.optional(),
  unanswerable: z.boolean().describe('It is open, and too few people may answer for it ever to be settled.'),
  whyUnanswerable: text.optional().describe('The cause of that, and what to do.'),
});

const asked = { agent: text.nullable(), goal: text, requester: principalSchema, requestedBy: text.optional() };

const Thread = z.object({
  id: text,
  phase: z.enum(PHASES),
  ...asked,
  requests: z.array(OpenRequest),
  result: z.looseObject({ summary: text }).nullable(),
  failure: eventFields.thread_failed.pick({ kind: true, evidence: true }).optional(),
  waitingOn: z.object({ on: text, detail: text }).optional(),
  effects: z.array(z.object({ id: text, tool: text, outcome: text })),
  source: text,
  parent: text.optional(),
  forkOf: text.optional(),
  files: z.array(z.object({ name: text, type: text, bytes: z.int(), hash: text })),
  spent: z.object({ steps: z.number(), tokens: z.number(), cost: z.number(), workMs: z.number() }),
  seq: z.int(),
  createdAt: time,
  updatedAt: time,
});

const Request = OpenRequest.extend({
  threadId: text,
  ...asked,
  mayAnswer: z.boolean(),
  whyNot: text.optional().describe('Why you may not answer it, while it is open.'),
});

const envelope = { seq: z.int(), v: z.int(), id: text, at: time, actor: text, threadId: text, traceId: text };
const Event = z.union(
  Object.entries(eventFields).map(([type, fields]) =>
    z.object({ type: z.literal(type), ...fields.shape, ...envelope }),
  ),
);

const Agent = z.object({
  name: text,
  description: text,
  examples: z.array(text),
  owner: text,
  retired: z.boolean().describe('It takes no new work, and nothing runs its unfinished threads.'),
  stopped: z.boolean(),
  allStopped: z.boolean().describe('The switch for all agents is on.'),
  workers: z.int().describe('Live processes that host it.'),
  backlog: z.object({ count: z.int(), oldestAt: time.nullable() }).describe('Threads that no worker has taken yet.'),
  active: z.int(),
  waiting: z.int(),
});

const Memory = z.object({
  id: text,
  agent: text,
  requester: text.optional(),
  text,
  scope: z.enum(['agent', 'requester']),
  source: z.object({ threadId: text, by: text }),
  confidence: z.number(),
  at: time,
});

const numbers = (...names: string[]) => z.object(Object.fromEntries(names.map((name) => [name, z.number()])));
const { failures, ...figures } = summariseCounts({});
const Figures = numbers(...Object.keys(figures)).extend({ failures: numbers(...Object.keys(failures)) });
const Series = z.object({
  total: Figures,
  points: z.array(Figures.nullable()).describe('One for each of `times`: null where no thread ended.'),
});
const prompt = text.nullable().describe("The start of the prompt's hash, or null where no model decided.");

const Trouble = z
  .object({
    threadId: text,
    goal: text,
    ended: z.boolean(),
    detail: text,
    at: time,
    requestId: text,
    mayAnswer: z.boolean(),
    to: text.describe('Whom the request or the message is for.'),
    failure: eventFields.thread_failed.shape.kind,
    backlog: z.int(),
    lane: text.describe('What has no worker: an agent, `notifier`, `router` or `callbacks`.'),
    service: text.describe('The name that `outerloop start` takes to give it one.'),
  })
  .partial()
  .extend({ kind: z.enum(TROUBLES), agent: text.nullable() });

/** What the API answers with. Only the OpenAPI document and its tests load this. */
export const RESPONSES = {
  Thread,
  ThreadPage: z.object({ threads: z.array(Thread), ...page }),
  Request,
  RequestPage: z.object({ requests: z.array(Request), ...page }),
  Event,
  Events: z.array(Event),
  Context: z.object({ seq: z.int(), model: text, prompt: text, context: text }),
  Agents: z.array(Agent),
  Metrics: Series.extend({ times: z.array(time), versions: z.array(Series.extend({ prompt })) }),
  Attention: z.object({ items: z.array(Trouble), more: z.boolean().describe('There may be more than these.') }),
  Dealt: z.array(z.object({ threadId: text, fork: text.optional(), error: text.optional() })),
  Access: z.object({ level: z.enum(['read', 'steer', 'oversee']) }),
  Me: principalSchema.extend({
    name: text.optional(),
    roles: z.array(text),
    agents: z.array(text),
    owns: z.array(text).describe('The agents that you oversee.'),
    mailbox: z.boolean().describe('True where the built-in mailbox of `dev` gets the mail.'),
  }),
  Memories: z.array(Memory),
  Received: z.object({ threads: z.array(text), ignored: text.optional().describe('Why no thread was started.') }),
  Problem: z.object({ type: text, title: text, status: z.int(), detail: text }),
};

export type ResponseName = keyof typeof RESPONSES;
