import type { FailureKind, Json, Metrics, Phase, Principal, RequestView, ThreadView } from '@outerloop/core';

export type { Answer, Metrics, Phase, PublicEvent as ThreadEvent } from '@outerloop/core';

export type OpenRequest = RequestView & {
  /** Why a question is asked: `agent` where the words are the agent's own. */
  cause?: string | undefined;
  /** It is open, and too few people may answer for it ever to be settled. */
  unanswerable: boolean;
  /** The cause of that, and what to do. */
  whyUnanswerable?: string | undefined;
};

export type Thread = Omit<ThreadView, 'requests'> & { requests: OpenRequest[] };

export interface NewFile {
  name: string;
  type?: string | undefined;
  /** Text is sent as UTF-8. */
  content: string | Uint8Array | { base64: string };
}

export interface NewMessage {
  text: string;
  data?: Json;
  files?: NewFile[] | undefined;
}

export interface NewThread extends NewMessage {
  /** Left out, the router picks one. */
  agent?: string | undefined;
  /** Whom the caller acts for. That person cannot approve. */
  requestedBy?: string | undefined;
  /** An address that the config allows, to which the result is sent. */
  callback?: string | undefined;
}

export interface Fork {
  /** The last event to keep. Default: all before the end. */
  at?: number | undefined;
  prompt?: string | undefined;
  model?: string | undefined;
}

export interface CallOptions {
  /** Holds the reply for up to this many seconds (at most 60), until the thread waits or ends. */
  wait?: number | undefined;
  signal?: AbortSignal | undefined;
}

export interface KeyedOptions extends CallOptions {
  /** The same key again changes nothing. Default: a random one, which covers the client's own retries. */
  idempotencyKey?: string | undefined;
}

export interface Page {
  limit?: number | undefined;
  /** The `next` of the page before. */
  cursor?: string | undefined;
}

export interface PageEnd {
  /** The `cursor` of the next page, if there may be one. */
  next: string | null;
  /** The page is short because time ran out when it had got back to this moment. Go on from `next`. */
  lookedBackTo?: string;
}

export interface ThreadFilter extends Page {
  /** Words that are all in the request, or the start of a thread's id. */
  q?: string | undefined;
  agent?: string | undefined;
  phase?: Phase | 'active' | undefined;
  requester?: string | undefined;
  since?: Date | string | undefined;
  until?: Date | string | undefined;
}

export type Request = OpenRequest &
  Pick<ThreadView, 'agent' | 'goal' | 'requester' | 'requestedBy'> & {
    threadId: string;
    mayAnswer: boolean;
    /** Why this person may not, while it is open. */
    whyNot?: string;
  };

export interface Agent {
  name: string;
  description: string;
  examples: string[];
  owner: string;
  /** It takes no new work, and nothing runs its unfinished threads. */
  retired: boolean;
  stopped: boolean;
  /** The switch for all agents is on. */
  allStopped: boolean;
  /** Live processes that host it. */
  workers: number;
  /** Threads that no worker has taken yet. */
  backlog: { count: number; oldestAt: string | null };
  active: number;
  waiting: number;
}

export interface Me extends Principal {
  name?: string;
  roles: string[];
  agents: string[];
  /** The agents that this caller oversees. */
  owns: string[];
  /** True where the built-in mailbox of `dev` gets the mail. */
  mailbox: boolean;
}

export type Level = 'read' | 'steer' | 'oversee';
export type Range = '24h' | '7d' | '30d';

export interface Series {
  total: Metrics;
  /** One for each of `times`: null where no thread ended. */
  points: (Metrics | null)[];
}

export interface AgentMetrics extends Series {
  times: string[];
  /** `prompt` is the start of its hash, or null where no model decided. */
  versions: (Series & { prompt: string | null })[];
}

/** Something that needs attention. `no_worker` is about a lane, and the others about a thread. */
export interface Trouble {
  kind: 'unknown_outcome' | 'no_worker' | 'retired' | 'unanswerable' | 'undelivered' | 'failed';
  agent: string | null;
  threadId?: string;
  goal?: string;
  ended?: boolean;
  detail?: string;
  at?: string;
  requestId?: string;
  mayAnswer?: boolean;
  /** Whom the request or the message is for. */
  to?: string;
  failure?: FailureKind;
  backlog?: number;
  /** What has no worker: an agent, `notifier`, `router` or `callbacks`. */
  lane?: string;
  /** The name that `outerloop start` takes to give it one. */
  service?: string;
}

export type Dealing = 'retry' | 'cancel' | 'dismiss';

export interface Dealt {
  threadId: string;
  /** The thread that a retry started. */
  fork?: string;
  error?: string;
}

export interface Memory {
  id: string;
  agent: string;
  requester?: string;
  text: string;
  scope: 'agent' | 'requester';
  source: { threadId: string; by: string };
  confidence: number;
  at: string;
}

export interface Context {
  seq: number;
  model: string;
  prompt: string;
  context: string;
}

export interface Mail {
  id: number;
  at: string;
  to: string;
  from: string;
  subject: string;
  requestId?: string;
  answerable: boolean;
}
