import {
  type Answer,
  type Answerer,
  actorOf,
  canonical,
  currentAction,
  type Draft,
  decideAnswer,
  describeIssues,
  type FileRef,
  findRequest,
  isInFlight,
  type Json,
  modelCallOf,
  type Principal,
  Refusal,
  type Source,
  type Thread,
  threadIdOf,
} from '@outerloop/core';
import { sha256 } from '@outerloop/event-store';
import { agentsFor, checkAgent, needRoom } from './admission.ts';
import { isSignedCallback } from './callbacks.ts';
import { type Fork, fork } from './fork.ts';
import { cancelWithoutWorker } from './hand-offs.ts';
import { randomHex, threadIdFor } from './ids.ts';
import { stamp } from './journal.ts';
import { Memories } from './memories.ts';
import { Registry } from './registry.ts';
import type { Setup } from './setup.ts';
import { Threads, type Wait } from './threads.ts';

export interface NewFile {
  name: string;
  type?: string | undefined;
  content: string | Uint8Array;
}

export interface NewMessage {
  text: string;
  data?: Json;
  files?: NewFile[] | undefined;
  /** The same key again changes nothing. */
  key?: string | undefined;
}

export interface NewThread extends NewMessage {
  /** Established by the caller of `start`. */
  requester: Principal;
  source: Source;
  agent?: string | undefined;
  /** Who chose `agent`, if not the requester. */
  routed?: Omit<Draft<'routed'>, 'type' | 'agent'> | undefined;
  requestedBy?: string | undefined;
  /** A source's own limit on agents, beside the requester's. */
  agents?: string[] | undefined;
  /** `refuse` (the default): the key may come again only with the same request. `ignore`: the key alone decides. */
  onChangedRequest?: 'refuse' | 'ignore';
  trace?: { traceId: string; parentSpanId?: string | undefined; unsampled?: boolean | undefined } | undefined;
}

const MOST_MESSAGES = 1_000;

/**
 * What can be asked of threads, written once for every way in. Callers establish who is asking and whether they may
 * see the thread; the rules about agents and answers are enforced here.
 */
export class Commands {
  readonly threads: Threads;
  readonly agents: Registry;
  readonly memories: Memories;

  constructor(readonly setup: Setup) {
    this.threads = new Threads(setup);
    this.agents = new Registry(setup);
    this.memories = new Memories(setup);
  }

  /** Resolves once the thread is on disk. */
  async start(request: NewThread, wait?: Wait): Promise<{ thread: Thread; created: boolean }> {
    const { requester, source, agent, requestedBy, key, trace } = request;
    const { store, redact, config } = this.setup;
    const agents = agentsFor(this.setup, request);
    const id = threadIdFor(requester, key);
    if (agent !== undefined) await checkAgent(this, agent, agents, id);
    await needRoom(this.setup, () => this.threads.find(id));
    const files = request.files?.length ? await this.storeFiles(request.files) : undefined;
    const asked = [request.text, request.data, files, request.routed ? null : agent, requestedBy, source.replyTo];
    const fingerprint = key === undefined ? undefined : sha256(canonical(asked)).slice(0, 16);
    const owner = source.owner ?? (requester.kind === 'system' ? config.systems[requester.id]?.owner : undefined);
    const text = redact.text(request.text);
    const data = redact.value(request.data);
    const opening = { text, data, files, requester, requestedBy, source: { ...source, owner }, agents, fingerprint };
    const drafts: Draft[] = [{ type: 'user_message', ...opening, traceId: randomHex(32), ...trace }];
    if (agent !== undefined) drafts.push({ type: 'routed', agent, by: 'caller', ...request.routed });

    const now = store.now();
    const created = await this.threads.create(
      id,
      drafts.map((draft) => stamp(draft, now)),
      wait,
      key === undefined,
    );
    if (created) return { thread: created, created: true };
    const thread = await this.threads.get(id);
    const [first] = thread.events;
    if (
      request.onChangedRequest !== 'ignore' &&
      (thread.fork || (first?.type === 'user_message' && first.fingerprint !== fingerprint))
    ) {
      throw new Refusal('key_reused', `The idempotency key was already used for another request, thread ${id}.`);
    }
    return { thread: await this.threads.untilAtRest(thread, wait), created: false };
  }

  answer(requestId: string, from: Answerer, answer: Answer, wait?: Wait): Promise<Thread> {
    const { config, store, redact } = this.setup;
    const clean: Answer = answer.comment || answer.text || answer.input ? redact.value(answer) : answer;
    const decide = async (thread: Thread) => {
      const drafts = decideAnswer(config, thread, requestId, from, clean, store.now());
      if (clean.input) await this.#checkEdit(thread, requestId, clean.input);
      return drafts;
    };
    return this.threads.update(threadIdOf(requestId), decide, wait);
  }

  /** The decider sees the message at its next step. It answers no request, and reopens no thread. */
  async message(
    id: string,
    from: Principal,
    message: NewMessage & { evenIfEnded?: boolean },
    wait?: Wait,
  ): Promise<Thread> {
    const { redact } = this.setup;
    const { key } = message;
    const isRepeat = ({ messages }: Thread) => key !== undefined && messages.some((earlier) => earlier.key === key);
    if (message.files?.length) await needRoom(this.setup, () => this.threads.get(id).then(isRepeat));
    const files = message.files?.length ? await this.storeFiles(message.files) : undefined;
    const said = { text: redact.text(message.text), data: redact.value(message.data), files, key };
    const decide = (thread: Thread): Draft[] => {
      if (isRepeat(thread)) return [];
      if (!message.evenIfEnded) mustBeLive(thread);
      if (thread.messages.length >= MOST_MESSAGES)
        throw new Refusal('invalid', `A thread takes ${MOST_MESSAGES} messages at most.`);
      return [{ type: 'user_message', actor: actorOf(from), ...said }];
    };
    return this.threads.update(id, decide, wait);
  }

  /** An effect that has started still finishes, and requests can still be answered. Nothing new starts. */
  pause(id: string, by: Principal, reason?: string): Promise<Thread> {
    const event: Draft = {
      type: 'thread_paused',
      actor: actorOf(by),
      reason: reason && this.setup.redact.text(reason),
    };
    return this.threads.update(id, (thread) => (mustBeLive(thread).paused ? [] : [event]));
  }

  resume(id: string, by: Principal, wait?: Wait): Promise<Thread> {
    const event: Draft = { type: 'thread_resumed', actor: actorOf(by) };
    return this.threads.update(id, (thread) => (mustBeLive(thread).paused ? [event] : []), wait);
  }

  /** Ends the thread, once the outcome of any effect in flight is known. */
  async cancel(id: string, by: Principal, why?: string, wait?: Wait): Promise<Thread> {
    const actor = actorOf(by);
    const reason = `Cancelled by ${by.id}${why ? `: ${this.setup.redact.text(why)}` : '.'}`;
    const decide = (thread: Thread): Draft[] => {
      if (thread.cancelling || thread.end?.phase === 'cancelled') return [];
      const action = currentAction(mustBeLive(thread));
      if (isInFlight(action) || action?.tool === 'hand_off') return [{ type: 'cancel_requested', actor, reason }];
      return [{ type: 'thread_cancelled', actor, result: { summary: reason } }];
    };
    const thread = await this.threads.update(id, decide);
    if (thread.agent && (await this.agents.isRetired(thread.agent))) return cancelWithoutWorker(this, thread);
    return this.threads.untilAtRest(thread, wait);
  }

  /** Takes a thread's failure and its undelivered messages off the list of what needs attention. */
  dismiss(id: string, by: Principal): Promise<Thread> {
    const event: Draft = { type: 'attention_dismissed', actor: actorOf(by) };
    return this.threads.update(id, (thread) => (thread.attention ? [event] : []));
  }

  /** A new thread that goes on from an event of this one. No approval carries over, and what ran there asks again. */
  fork(id: string, requester: Principal, options: Fork = {}, wait?: Wait): Promise<Thread> {
    return fork(this, id, requester, options, wait);
  }

  /** Takes a POST to an address from `callbackUrl`. It may come before the wait does. Each name counts once. */
  async callback(id: string, name: string, signature: string, data: Json): Promise<Thread> {
    if (!isSignedCallback(this.setup, id, name, signature)) throw new Refusal('forbidden', 'The signature is wrong.');
    return this.threads.update(id, (thread) => {
      const own = thread.events.slice(thread.fork?.seq);
      if (own.some((event) => event.type === 'callback_received' && event.name === name)) return [];
      mustBeLive(thread);
      return [{ type: 'callback_received', actor: 'callback', name, data: this.setup.redact.value(data) }];
    });
  }

  /** Exactly what the model was sent for the decision at event `at`, or for the last one before it. */
  async contextAt(
    thread: Thread,
    at = thread.events.length,
  ): Promise<{ seq: number; model: string; prompt: string; context: string }> {
    const calls = thread.events.slice(0, at).map(modelCallOf);
    const index = calls.findLastIndex((each) => each?.context);
    const call = calls[index];
    if (!call) throw new Refusal('not_found', `No model had decided anything in thread ${thread.id} by event ${at}.`);
    const text = async (hash = '') => (await this.setup.store.records.blob(hash))?.toString() ?? '';
    return { seq: index + 1, model: call.name, prompt: await text(call.prompt), context: await text(call.context) };
  }

  storeFiles(files: NewFile[]): Promise<FileRef[]> {
    return Promise.all(
      files.map(async ({ name, type = 'application/octet-stream', content }) => {
        const hash = await this.setup.store.records.putBlob(content);
        return { name: this.setup.redact.text(name), type, bytes: Buffer.byteLength(content), hash };
      }),
    );
  }

  /** Where this process knows the tool, a wrong edit is refused at once. Its worker checks in any case. */
  async #checkEdit(thread: Thread, requestId: string, input: Json): Promise<void> {
    const tools = this.setup.config.agents.find((agent) => agent.name === thread.agent)?.tools;
    const tool = Array.isArray(tools)
      ? tools.find(({ name }) => name === findRequest(thread, requestId)?.tool)
      : undefined;
    const parsed = await tool?.input.safeParseAsync(input);
    if (parsed?.error) throw new Refusal('invalid', `input: ${describeIssues(parsed.error)}`);
  }
}

function mustBeLive(thread: Thread): Thread {
  if (thread.end) throw new Refusal('conflict', `Thread ${thread.id} has ended (${thread.end.phase}).`);
  return thread;
}
