import { type Phase, type Principal, phaseOf, STATUSES, type Status, tags } from '@outerloop/core';
import { isThreadId } from '@outerloop/event-store';
import type { Host } from '@outerloop/service';
import { z } from 'zod';
import { sourceFor } from '../search/index.ts';
import { idIn, matcherFor } from '../search/words.ts';
import type { Access } from './access.ts';
import type { Caller } from './callers.ts';
import { type Endpoint, endpoint } from './endpoint.ts';
import { pageFields, pageOf } from './pages.ts';
import { statusTags } from './statuses.ts';
import { viewOf } from './views.ts';

export const PHASES = ['planning', 'acting', 'observing', 'waiting', 'done', 'failed', 'cancelled'] as const;

export const time = z
  .union([z.iso.datetime({ offset: true }), z.iso.date()], 'must be an ISO 8601 time or date')
  .optional();

const listQuery = z.strictObject({
  q: z
    .string()
    .max(200)
    .optional()
    .describe("Words that are all in the request, the start of a thread's id, or a request's id."),
  agent: z.string().max(64).optional(),
  phase: z
    .enum([...PHASES, 'active'])
    .optional()
    .describe('`active` is planning, acting or observing.'),
  requester: z.string().max(400).optional().describe('A name, or `person:NAME`, `system:NAME` or `outsider:NAME`.'),
  since: time.describe('Started at or after.'),
  until: time.describe('Started at or before.'),
  ...pageFields,
});

const statusOf = (phase: Phase | Status): Status => STATUSES.find((status) => status === phase) ?? 'active';

function principalsNamed(name: string): Principal[] {
  const kinds = ['person', 'system', 'outsider'] as const;
  const kind = kinds.find((each) => name.startsWith(`${each}:`));
  return kind ? [{ kind, id: name.slice(kind.length + 1) }] : kinds.map((each) => ({ kind: each, id: name }));
}

export function listEndpoint(host: Host, access: Access): Endpoint {
  /** A whole id needs no search: only the moment at which its thread began is looked at. */
  async function startOf(caller: Caller, q = ''): Promise<number | undefined> {
    const id = idIn(q) ?? '';
    const thread = isThreadId(id) ? await host.runtime.threads.find(id) : undefined;
    return thread && (await access.levelOf(caller, thread)) !== 'none' ? thread.createdAt : undefined;
  }

  return endpoint({
    name: 'threads',
    method: 'GET',
    path: '/v1/threads',
    summary: 'List the threads that you may see, newest first',
    query: listQuery,
    returns: 'ThreadPage',
    async handle({ caller, query }) {
      const { q, agent, phase, requester, since, until } = query;
      const byStatus = agent || phase ? await statusTags(host, phase && [statusOf(phase)], agent) : undefined;
      const byRequester = requester ? principalsNamed(requester).map(tags.requester) : undefined;
      const readable = await access.readableTags(caller);
      const groups = [byStatus, byRequester].filter((group) => group !== undefined);
      const [at, matches] = [await startOf(caller, q), matcherFor(q)];
      const from = Math.max(since ? Date.parse(since) : 0, at ?? 0);
      const to = Math.min(until ? Date.parse(until) : Number.MAX_SAFE_INTEGER, at ?? Number.MAX_SAFE_INTEGER);
      const source = await sourceFor(host, { groups, readable, since: from, until: to, matches });

      const { threads, ...rest } = await pageOf(host, source, query, async (thread) => {
        if (phase && phase !== phaseOf(thread) && phase !== statusOf(phaseOf(thread))) return false;
        if (matches && !matches(thread.id, thread.events[0])) return false;
        if (byRequester && !byRequester.includes(tags.requester(thread.requester))) return false;
        return (await access.levelOf(caller, thread)) !== 'none';
      });
      return { threads: threads.map((thread) => viewOf(host, thread)), ...rest };
    },
  });
}
