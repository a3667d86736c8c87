import { actorOf, type Thread } from '@outerloop/core';
import type { Host } from '@outerloop/service';
import { z } from 'zod';
import { LIMITS, messageSchema, optional, readMessage, startSchema } from '../input.ts';
import { spendRateOf } from '../rates.ts';
import { startFor } from '../start.ts';
import type { Access } from './access.ts';
import { type Endpoint, endpoint, waitOf, waitQuery } from './endpoint.ts';
import { viewOf } from './views.ts';

const reasonSchema = z.strictObject({ reason: optional(z.string().max(2_000)) });

const forkSchema = z.strictObject({
  at: optional(z.int().positive()).describe('The last event to keep. Default: all before the end.'),
  prompt: optional(z.string().min(1).max(LIMITS.textCharacters)),
  model: optional(z.string().min(1).max(200)),
});

const pausedBy = (thread: Thread) => thread.events.findLast(({ type }) => type === 'thread_paused')?.actor;

/** Starting, reading and steering one thread. */
export function threadEndpoints(host: Host, access: Access): Endpoint[] {
  const { runtime } = host;
  return [
    endpoint({
      name: 'start',
      method: 'POST',
      path: '/v1/threads',
      summary: 'Start a thread',
      query: waitQuery,
      body: startSchema,
      bodyLimit: LIMITS.bodyBytes,
      keyed: true,
      creates: true,
      returns: 'Thread',
      async handle({ caller, query, body, key, request, reply }) {
        const { traceparent } = request.headers;
        const envelope = { kind: 'http', requester: caller.principal, key, traceparent } as const;
        const { thread, created } = await startFor(host, envelope, body, waitOf(query));
        if (created) reply.code(201);
        return viewOf(host, thread);
      },
    }),
    endpoint({
      name: 'thread',
      method: 'GET',
      path: '/v1/threads/:id',
      summary: 'Read a thread',
      query: waitQuery,
      returns: 'Thread',
      handle: async ({ caller, params, query }) =>
        viewOf(host, await runtime.threads.untilAtRest(await access.thread(caller, params.id), waitOf(query))),
    }),
    endpoint({
      name: 'access',
      method: 'GET',
      path: '/v1/threads/:id/access',
      summary: 'Read what you may do with a thread',
      returns: 'Access',
      handle: async ({ caller, params }) => ({
        level: await access.levelOf(caller, await access.thread(caller, params.id)),
      }),
    }),
    endpoint({
      name: 'message',
      method: 'POST',
      path: '/v1/threads/:id/messages',
      summary: 'Add a message, which the agent sees at its next step',
      query: waitQuery,
      body: messageSchema,
      bodyLimit: LIMITS.bodyBytes,
      keyed: true,
      returns: 'Thread',
      async handle({ caller, params, query, body, key: given }) {
        const message = readMessage(body);
        const thread = await access.thread(caller, params.id, 'steer');
        const key = given && `${actorOf(caller.principal)} ${given}`;
        if (!key || !thread.messages.some((earlier) => earlier.key === key)) await spendRateOf(host, caller.principal);
        return viewOf(host, await runtime.message(thread.id, caller.principal, { ...message, key }, waitOf(query)));
      },
    }),
    endpoint({
      name: 'pause',
      method: 'POST',
      path: '/v1/threads/:id/pause',
      summary: 'Pause a thread',
      body: reasonSchema,
      returns: 'Thread',
      async handle({ caller, params, body }) {
        const { id } = await access.thread(caller, params.id, 'steer');
        return viewOf(host, await runtime.pause(id, caller.principal, body.reason ?? undefined));
      },
    }),
    endpoint({
      name: 'resume',
      method: 'POST',
      path: '/v1/threads/:id/resume',
      summary: 'Resume a paused thread',
      query: waitQuery,
      returns: 'Thread',
      async handle({ caller, params, query }) {
        const thread = await access.thread(caller, params.id, 'steer');
        // A requester cannot lift a pause that an owner has ordered.
        if (thread.paused && pausedBy(thread) !== actorOf(caller.principal)) {
          await access.thread(caller, thread.id, 'oversee');
        }
        return viewOf(host, await runtime.resume(thread.id, caller.principal, waitOf(query)));
      },
    }),
    endpoint({
      name: 'cancel',
      method: 'POST',
      path: '/v1/threads/:id/cancel',
      summary: 'Cancel a thread, once the outcome of any effect in flight is known',
      query: waitQuery,
      body: reasonSchema,
      returns: 'Thread',
      async handle({ caller, params, query, body }) {
        const { id } = await access.thread(caller, params.id, 'steer');
        return viewOf(host, await runtime.cancel(id, caller.principal, body.reason ?? undefined, waitOf(query)));
      },
    }),
    endpoint({
      name: 'fork',
      method: 'POST',
      path: '/v1/threads/:id/fork',
      summary: 'Start a new thread from an event of this one',
      query: waitQuery,
      body: forkSchema,
      keyed: true,
      returns: 'Thread',
      async handle({ caller, params, query, body, key }) {
        const fork = {
          at: body.at ?? undefined,
          prompt: body.prompt ?? undefined,
          model: body.model ?? undefined,
          key,
        };
        const { id } = await access.thread(caller, params.id, fork.prompt || fork.model ? 'oversee' : 'steer');
        await spendRateOf(host, caller.principal);
        return viewOf(host, await runtime.fork(id, caller.principal, fork, waitOf(query)));
      },
    }),
  ];
}
