import {
  type Answer,
  answerSchema,
  findAction,
  findRequest,
  openRequest,
  Refusal,
  type Request,
  type Thread,
  tags,
  threadIdOf,
  whyNot,
} from '@outerloop/core';
import { isThreadId } from '@outerloop/event-store';
import type { Host } from '@outerloop/service';
import { z } from 'zod';
import { checkData } from '../input.ts';
import type { Access } from './access.ts';
import type { Caller } from './callers.ts';
import { type Endpoint, endpoint, waitOf, waitQuery } from './endpoint.ts';
import { listing, pageFields, pageOf } from './pages.ts';
import { viewOf, viewOfRequest } from './views.ts';

const noSuchRequest = (id: string) => new Refusal('not_found', `There is no request ${id.slice(0, 64)}.`);

/** Any word passes as a decision here, so that its refusal can name those that this request takes. */
const answerBody = answerSchema.extend({
  decision: z.string().optional().meta({ enum: answerSchema.shape.decision.unwrap().options }),
});

/** The call whose outcome is in doubt. */
function callOf(thread: Thread, { kind, actionId }: Request) {
  const action = kind === 'outcome_unknown' ? findAction(thread, actionId) : undefined;
  return action && { tool: action.tool, input: action.input, pinned: action.pinned };
}

/** What people are asked, and their answers. */
export function requestEndpoints(host: Host, access: Access): Endpoint[] {
  const awaits = ({ principal: { kind, id } }: Caller, thread: Thread, request: Request | undefined) =>
    kind === 'person' &&
    request?.status === 'open' &&
    !whyNot(host.config, thread, request, id) &&
    !request.votes.some(({ person }) => person === id);

  const view = (caller: Caller, thread: Thread, request: Request) => ({
    ...viewOfRequest(host, thread, request),
    ...callOf(thread, request),
    threadId: thread.id,
    agent: thread.agent,
    goal: thread.goal,
    requester: thread.requester,
    requestedBy: thread.requestedBy,
    mayAnswer: awaits(caller, thread, request),
    whyNot:
      caller.principal.kind === 'person' && request.status === 'open'
        ? whyNot(host.config, thread, request, caller.principal.id)
        : undefined,
  });

  return [
    endpoint({
      name: 'answer',
      method: 'POST',
      path: '/v1/requests/:id/answer',
      summary: 'Answer a request, as a person',
      query: waitQuery,
      body: answerBody,
      returns: 'Thread',
      async handle({ caller: { principal, channel, proof }, params, query, body }) {
        if (principal.kind !== 'person') throw new Refusal('forbidden', 'Only a person may answer a request.');
        if (!isThreadId(threadIdOf(params.id))) throw noSuchRequest(params.id);
        checkData('input', body.input);
        const from = { person: principal.id, channel, proof };
        return viewOf(host, await host.runtime.answer(params.id, from, body as Answer, waitOf(query)));
      },
    }),
    endpoint({
      name: 'requests',
      method: 'GET',
      path: '/v1/requests',
      summary: 'List the open requests that wait for your answer',
      query: z.strictObject(pageFields),
      returns: 'RequestPage',
      async handle({ caller, query }) {
        const { principal, roles } = caller;
        const own = [tags.open({ person: principal.id }), ...roles.map((role) => tags.open({ role }))];
        const any = principal.kind === 'person' ? own : [];
        const { threads, ...rest } = await pageOf(host, listing(host, { any }), query, (each) =>
          awaits(caller, each, openRequest(each)),
        );
        return { requests: threads.map((thread) => view(caller, thread, openRequest(thread) as Request)), ...rest };
      },
    }),
    endpoint({
      name: 'request',
      method: 'GET',
      path: '/v1/requests/:id',
      summary: 'Read a request, open or not',
      returns: 'Request',
      async handle({ caller, params }) {
        const thread = await access.thread(caller, threadIdOf(params.id));
        const request = findRequest(thread, params.id);
        if (!request) throw noSuchRequest(params.id);
        return view(caller, thread, request);
      },
    }),
  ];
}
