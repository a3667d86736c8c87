import {
  type Action,
  clip,
  copy,
  describeCall,
  type FileRef,
  type Json,
  messageOf,
  show,
  type Thread,
  tags,
} from '@outerloop/core';
import { type PastAction, type Tool, type ToolContext, ToolFailed } from '@outerloop/sdk';
import { stateOf } from './agent-state.ts';
import { callbackUrl } from './callbacks.ts';
import type { Run } from './run.ts';
import type { Worker } from './worker.ts';

const DEFAULT_TIMEOUT_MS = 60_000;
const LARGEST_INLINE = 8_192;
/** A search reads a few more threads than it needs: the asker is among them, as are any whose start was refused. */
const SPARE = 10;

export const timeoutOf = (tool: Tool): number => tool.timeoutMs ?? DEFAULT_TIMEOUT_MS;
export const retriesOf = (tool: Tool): number => tool.retries ?? 2;
export const indexTable = (tool: string): string => `effect-keys:${tool}`;

/** `late` is the call itself, where the wait for it was given up. */
export type Called<T> = { value: T } | { error: unknown; late?: Promise<T> };

/** One call into a tool's code: its context, its timeout, and the files that it saves. */
export class ToolCall {
  readonly files: FileRef[] = [];

  constructor(
    readonly worker: Worker,
    readonly run: Run,
    readonly tool: Tool,
    readonly action: Action,
  ) {}

  /** Never rejects. The code goes on after a timeout unless it heeds its signal. */
  make<T>(code: (context: ToolContext) => T | Promise<T>, pinned: Json): Promise<Called<T>> {
    const { abandoned } = this.run;
    const timeoutMs = timeoutOf(this.tool);
    // Each call has its own signal, made only if it is used: one that timed out must not abort the next.
    let controller: AbortController | undefined;
    const control = () => {
      controller ??= new AbortController();
      return controller;
    };
    const late = (async () => code(this.#context(pinned, control)))();
    const called = new Promise<Called<T>>((resolve) => {
      let timer: NodeJS.Timeout | undefined;
      const finish = (outcome: Called<T>) => {
        clearImmediate(slow);
        if (timer) {
          clearTimeout(timer);
          abandoned.removeEventListener('abort', onAbandon);
        }
        resolve(outcome);
      };
      const giveUp = (error: unknown) => {
        finish({ error, late });
        control().abort(error);
      };
      const onAbandon = () => giveUp(abandoned.reason);
      // Only a call that does not answer at once needs a timer.
      const slow = setImmediate(() => {
        timer = setTimeout(() => giveUp(new Error(`No answer within ${timeoutMs} ms.`)), timeoutMs);
        abandoned.addEventListener('abort', onAbandon);
      });
      late.then(
        (value) => finish({ value }),
        (error) => finish({ error }),
      );
    });
    return this.run.during(called);
  }

  /** The fields of a `tool_result`. A large result goes to the blob store, and the log gets its first part. */
  async pack(value: unknown): Promise<Pick<Action, 'result' | 'stored'> & { files?: FileRef[] | undefined }> {
    const { redact, store } = this.worker.setup;
    const files = this.files.length > 0 ? this.files : undefined;
    let json: string;
    try {
      json = redact.stringify(value);
    } catch (error) {
      // The call did succeed, and that must be recorded.
      json = JSON.stringify({ unreadable: `The result is not JSON: ${causeOf(this.worker, error)}` });
    }
    const result = JSON.parse(json);
    if (json.length <= LARGEST_INLINE) return { result, files };
    const hash = await this.run.persist(() => store.records.putBlob(json));
    return { stored: { hash, bytes: Buffer.byteLength(json), preview: clip(show(result), 4_000) }, files };
  }

  #context(pinned: Json, control: () => AbortController): ToolContext {
    const { worker, action, tool } = this;
    const { setup, commands, agent } = worker;
    const { thread } = this.run;
    return {
      threadId: thread.id,
      actionId: action.id,
      idempotencyKey: `${thread.id}-${action.id}`,
      attempt: Math.max(1, action.attempts),
      startedAt: new Date(action.startedAt ?? setup.store.now()),
      get signal() {
        return control().signal;
      },
      pinned: copy(pinned),
      handle: copy(action.handle),
      approvedBy: approversOf(action),
      get thread() {
        return stateOf(worker, thread);
      },
      files: {
        async read(ref) {
          const file = thread.files.findLast(({ name, hash }) => ref === name || ref === hash);
          const content = file && (await setup.store.records.blob(file.hash));
          if (!content) throw new ToolFailed(`This thread has no file "${clip(ref, 100)}".`);
          return content;
        },
        save: async (name, content, type) => {
          const clean = typeof content === 'string' ? setup.redact.text(content) : content;
          const [file] = await commands.storeFiles([{ name, type, content: clean }]);
          this.files.push(file as FileRef);
          return file as FileRef;
        },
      },
      memory: {
        list: () => commands.memories.visibleTo(agent.name, thread.requester),
        remember({ text, scope, confidence = 1 }) {
          const source = { threadId: thread.id, by: `tool:${tool.name}` };
          return commands.memories.add(agent.name, thread.requester, { text, scope, confidence, source });
        },
      },
      history: (query) => history(worker, thread, query),
      callbackUrl: (name) => callbackUrl(setup, thread.id, name),
    };
  }
}

/** A call's title, on one line and with no secret. It throws if the tool's `title` does. */
export function titleOf({ setup: { redact } }: Worker, tool: Tool, input: Json, pinned: Json): string {
  const title = tool.title?.(copy(input), copy(pinned)) ?? describeCall(tool.name, redact.value(input));
  return clip(redact.text(title).replace(/\s+/g, ' '), 300);
}

/** An error as the log and the model get it: one short cause, with no stack and no secret. */
export function causeOf({ setup }: Pick<Worker, 'setup'>, error: unknown): string {
  const cause = error instanceof Error && error.cause instanceof Error ? messageOf(error.cause) : '';
  const message = messageOf(error).includes(cause) ? messageOf(error) : `${messageOf(error)} (${cause})`;
  const lines = setup.redact
    .text(message.slice(0, 20_000))
    .split('\n')
    .map((line) => line.trim());
  return clip(lines.filter((line) => line && !/^at .*:\d+/.test(line)).join(' '), 600) || 'No cause was given.';
}

/** Puts large results back in their actions, for playbooks, policies and tools. */
export async function loadResults({ setup }: Worker, actions: readonly Action[]): Promise<void> {
  for (const action of actions) {
    if (!action.stored || action.result !== undefined) continue;
    action.result = JSON.parse((await setup.store.records.blob(action.stored.hash))?.toString() ?? 'null');
  }
}

const approversOf = ({ approval }: Action) =>
  approval?.status === 'approved' ? approval.votes.map((vote) => vote.person) : [];

async function history(
  worker: Worker,
  asker: Thread,
  query: Parameters<ToolContext['history']>[0],
): Promise<PastAction[]> {
  const { store } = worker.setup;
  const { tool, keys, limit = 50 } = query;
  const since = query.since?.getTime() ?? 0;
  const ids = keys
    ? await store.records.linked(indexTable(tool), keys, limit + SPARE)
    : (await store.list({ any: [tags.effect(tool)], since, limit: limit + SPARE })).map(({ id }) => id);
  const threads = await Promise.all(ids.filter((id) => id !== asker.id).map((id) => worker.commands.threads.find(id)));
  const found = threads
    .filter((thread) => thread !== undefined)
    .flatMap((thread) => thread.actions.map((action) => ({ thread, action, at: action.startedAt ?? -1 })))
    // A fork's copies of the original's effects are not effects of its own.
    .filter(
      ({ thread, action, at }) => action.tool === tool && at >= Math.max(since, thread.fork ? thread.createdAt : 0),
    )
    .sort((a, b) => b.at - a.at)
    .slice(0, limit);
  await loadResults(
    worker,
    found.map(({ action }) => action),
  );
  return found.map(({ thread, action, at }) => {
    const { input, pinned, result, outcome, error } = action;
    const approvedBy = approversOf(action);
    return {
      threadId: thread.id,
      at: new Date(at),
      requester: thread.requester,
      tool,
      input,
      pinned,
      result,
      outcome,
      error,
      approvedBy,
    };
  });
}
