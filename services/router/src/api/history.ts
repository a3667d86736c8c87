import { Readable } from 'node:stream';
import { publicEvents, Refusal, type Thread } from '@outerloop/core';
import type { Host } from '@outerloop/service';
import { z } from 'zod';
import { check } from '../input.ts';
import type { Access } from './access.ts';
import { type Endpoint, endpoint } from './endpoint.ts';

const position = z.coerce.number('must be the number of an event').int().min(0);
const afterQuery = z.strictObject({ after: position.default(0).describe('Only events with a higher `seq`.') });
const resumeHeader = z.object({ 'last-event-id': position.optional() });

/** Proxies close a connection that stays silent. */
const HEARTBEAT_MS = 15_000;

/** Ends with the thread, or when the process drains or loses Redis. The client then resumes from its last id. */
async function* frames({ runtime }: Host, first: Thread, after: number, signal: AbortSignal): AsyncGenerator<string> {
  let [thread, sent] = [first, after];
  const news = () => {
    const events = publicEvents(thread, sent);
    sent += events.length;
    return events.map((event) => `id: ${event.seq}\ndata: ${JSON.stringify(event)}\n\n`).join('');
  };
  yield `retry: 1000\n\n${news()}`;
  try {
    while (!thread.end && !signal.aborted && !runtime.threads.lanes.draining) {
      for await (thread of runtime.threads.watch(thread, { waitMs: HEARTBEAT_MS, signal })) {
        yield news();
        if (thread.end) return;
      }
      yield ':\n\n';
    }
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
  }
}

/** The name of what a thread holds under a hash, if it holds anything. */
function nameOf(thread: Thread, hash: string): string | undefined {
  const action = thread.actions.find(({ stored }) => stored?.hash === hash);
  return thread.files.find((file) => file.hash === hash)?.name ?? (action && `${action.id}-${action.tool}.txt`);
}

function attachment(name: string): string {
  const base = Buffer.from(name.split(/[\\/]/).at(-1) || 'file').toString();
  const encoded = encodeURIComponent(base).replace(/['()*]/g, (mark) => `%${mark.charCodeAt(0).toString(16)}`);
  return `attachment; filename="${base.replace(/[^\w. -]/g, '_')}"; filename*=UTF-8''${encoded}`;
}

/** What a thread has recorded: its events, its files, and what its model saw. */
export function historyEndpoints(host: Host, access: Access): Endpoint[] {
  return [
    endpoint({
      name: 'events',
      method: 'GET',
      path: '/v1/threads/:id/events',
      summary: "Read a thread's events",
      query: afterQuery,
      returns: 'Events',
      handle: async ({ caller, params, query }) => publicEvents(await access.thread(caller, params.id), query.after),
    }),
    endpoint({
      name: 'stream',
      method: 'GET',
      path: '/v1/threads/:id/stream',
      summary: "Follow a thread's events. Resumes after Last-Event-ID, and answers 204 once there will be no more",
      query: afterQuery,
      returns: 'stream',
      async handle({ caller, params, query, request, reply }) {
        const after = check(resumeHeader, request.headers)['last-event-id'] ?? query.after;
        const gone = new AbortController();
        reply.raw.once('close', () => gone.abort());
        const thread = await access.thread(caller, params.id);
        if (thread.end && after >= thread.events.length) return reply.code(204).send();
        reply.type('text/event-stream').headers({ 'cache-control': 'no-store', 'x-accel-buffering': 'no' });
        return Readable.from(frames(host, thread, after, gone.signal), { objectMode: false });
      },
    }),
    endpoint({
      name: 'file',
      method: 'GET',
      path: '/v1/threads/:id/files/:hash',
      summary: 'Download a file or a stored result that the thread holds',
      returns: 'bytes',
      async handle({ caller, params: { id, hash }, reply }) {
        const name = nameOf(await access.thread(caller, id), hash);
        const content = name === undefined ? undefined : await host.store.records.blob(hash);
        if (name === undefined || !content)
          throw new Refusal('not_found', `Thread ${id} holds no file with this hash.`);
        // The type is the sender's word, so no browser may act on it.
        reply.type('application/octet-stream');
        reply.headers({ 'content-disposition': attachment(name), 'x-content-type-options': 'nosniff' });
        return content;
      },
    }),
    endpoint({
      name: 'context',
      method: 'GET',
      path: '/v1/threads/:id/context',
      summary: 'Read exactly what the model saw for a decision',
      query: z.strictObject({ at: position.optional().describe('An event. Default: the latest decision.') }),
      returns: 'Context',
      handle: async ({ caller, params, query }) =>
        host.runtime.contextAt(await access.thread(caller, params.id), query.at),
    }),
  ];
}
