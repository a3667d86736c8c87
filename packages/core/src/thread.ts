import type {
  Budget,
  Choice,
  Effect,
  Event,
  FailureKind,
  FileRef,
  Plan,
  Principal,
  RanEffect,
  Result,
  Source,
  Spent,
  StoredResult,
  Terms,
} from './events.ts';
import { type Json, sameJson } from './json.ts';

export type Outcome = 'pending' | 'succeeded' | 'failed' | 'denied' | 'rejected' | 'unknown';

/**
 * Where an action stands.
 *
 * proposed ─▶ asking ─▶ approved ─▶ started ─▶ settled
 * `started` leads to `running` (outside, polled), `doubtful` (no result: find out) or back to `approved` (a retry).
 * `waiting` belongs to the built-in `wait` and `hand_off`.
 */
export type Stage = 'proposed' | 'asking' | 'approved' | 'started' | 'running' | 'doubtful' | 'waiting' | 'settled';

export interface Action {
  id: string;
  tool: string;
  /** The arguments. From the gate on, these are the validated ones. */
  input: Json;
  outcome: Outcome;
  /** What the tool returned, or what the person answered. */
  result?: Json;
  /** Why it failed, was denied or was rejected. */
  error?: string;
  /** What `prepare` fixed, such as a tag's commit. */
  pinned?: Json;
  effect?: Effect;
  by: 'playbook' | 'model' | 'script';
  /** The decider's own words. */
  reason?: string;
  stage: Stage;
  /** The arguments as they were proposed or edited. */
  proposed: Json;
  seq: number;
  settledAt?: number;
  deniedFor?: Event<'action_denied'>['cause'];
  stored?: StoredResult;
  /** The latest request for approval. */
  approval?: Request;
  /** Starts of an effect. */
  attempts: number;
  /** Tries of any kind since the proposal, or since a person said to retry. */
  tries: number;
  /** A person has said to retry an attempt that may have run. If no other starts, the outcome stays unknown. */
  doubted?: true;
  firstStartedAt?: number;
  startedAt?: number;
  /** When the current attempt times out. */
  deadline?: number;
  retryAt?: number;
  lock?: string;
  /** Of an effect that ran without a request. */
  title?: string;
  handle?: Json;
  wait?: { until: number; callback?: string };
  child?: string;
  /** What the hand-off ran, once it has reported. */
  childEffects?: RanEffect[];
}

export type RequestKind = 'approval' | 'question' | 'outcome_unknown';

export interface Vote {
  person: string;
  decision: 'approve' | 'reject' | 'edit' | 'answer' | 'happened' | 'retry' | 'abandon';
  comment?: string;
  channel: string;
  proof: string;
  at: number;
}

export interface Request extends Terms {
  id: string;
  kind: RequestKind;
  title: string;
  /** Why a person is needed, in the policy's or the runtime's words. */
  reason?: string;
  /** What tools found. */
  evidence?: string;
  actionId?: string;
  tool?: string;
  input?: Json;
  pinned?: Json;
  cause?: Event<'question_asked'>['cause'];
  choices?: Choice[];
  openedAt: number;
  seq: number;
  votes: Vote[];
  /** Roles that escalation has added to `role`. */
  escalatedTo: string[];
  reminded?: boolean;
  /** `withdrawn`: the thread was cancelled or forked, or a late result made the request needless. */
  status: 'open' | 'approved' | 'rejected' | 'answered' | 'edited' | 'expired' | 'withdrawn';
}

/** Something said after the goal: a follow-up, or the answer to a question that the runtime asked. */
export interface Message {
  from: string;
  text: string;
  data?: Json;
  key?: string;
  seq: number;
}

export type EndPhase = 'done' | 'failed' | 'cancelled';
export type Phase = 'planning' | 'acting' | 'observing' | 'waiting' | EndPhase;

/** A thread's state: the fold of its log. */
export interface Thread {
  id: string;
  /** The log. Event number `seq` is `events[seq - 1]`. */
  events: Event[];
  createdAt: number;
  traceId: string;
  goal: string;
  data?: Json;
  files: FileRef[];
  requester: Principal;
  requestedBy?: string;
  /** People who count as having asked for this work, and so may not approve it. */
  barred: string[];
  source: Source;
  agents?: string[];
  /** Limits handed down by a parent. The agent's own apply too. */
  budget?: Budget;
  parent?: { threadId: string; actionId: string; depth: number; informed?: boolean };
  /** `seq` is that of `thread_forked`: earlier events are copies, and nobody is told of them again. */
  fork?: { from: string; seq: number; prompt?: string; model?: string };
  /** Effects that an original, a parent or a hand-off ran. Proposing one again asks. */
  ranBefore: RanEffect[];
  agent: string | null;
  /** The hash of the prompt behind the latest model decision. */
  prompt?: string;
  plan?: Plan;
  actions: Action[];
  /** True once some action's result is in the blob store. */
  hasStoredResults?: boolean;
  requests: Request[];
  messages: Message[];
  /** Callbacks that no wait has used yet. */
  callbacks: Map<string, Json>;
  spent: Spent;
  /** The causes of the failures since the last success or word from a person. */
  failures: string[];
  /** How many actions there were when a person last spoke. Loops are looked for after that. */
  heardAt: number;
  hold?: Pick<Event<'thread_held'>, 'on' | 'reason' | 'at'>;
  paused: boolean;
  /** What someone should look at, until they dismiss it. */
  attention?: { undelivered?: true; failure?: true };
  cancelling?: { reason?: string };
  end?: { phase: EndPhase; at: number; result: Result; failure?: { kind: FailureKind; evidence: string } };
}

/** Actions run one at a time, so only the last can be unsettled. */
export function currentAction(thread: Thread): Action | undefined {
  const action = thread.actions.at(-1);
  return action?.stage === 'settled' ? undefined : action;
}

/** While a request is open nobody decides, so only the last can be open. */
export function openRequest(thread: Thread): Request | undefined {
  const request = thread.requests.at(-1);
  return request?.status === 'open' ? request : undefined;
}

export const findAction = (thread: Thread, id: string | undefined): Action | undefined =>
  thread.actions.findLast((action) => action.id === id);

export const findRequest = (thread: Thread, id: string): Request | undefined =>
  thread.requests.findLast((request) => request.id === id);

export const isEffect = (action: Action): boolean => action.effect === 'once' || action.effect === 'idempotent';

/** True of an effect that was started, and is not known to have come to nothing. */
export const mayHaveRun = (action: Action): boolean => action.attempts > 0 && action.outcome !== 'failed';

/** Every effect that this thread knows to have run, or to have perhaps run, here or in its relatives. */
export const effectsOf = (thread: Thread): RanEffect[] => [
  ...thread.ranBefore,
  ...thread.actions.filter(mayHaveRun).map(asRanEffect),
];

export const asRanEffect = ({ tool, input, proposed, outcome }: Action): RanEffect => ({
  tool,
  input,
  proposed: sameJson(input, proposed) ? undefined : proposed,
  unsure: outcome === 'succeeded' ? undefined : true,
});

/** True while an effect may be happening outside, with its outcome not yet recorded. */
export const isInFlight = (action: Action | undefined): boolean =>
  action?.stage === 'started' || action?.stage === 'running' || action?.stage === 'doubtful';

/** A request's id starts with its thread's, so that an answer finds the log. */
export const threadIdOf = (requestId: string): string => requestId.split('-', 1)[0] ?? '';
