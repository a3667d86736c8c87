import { Readable } from 'node:stream';
import { actorOf, LATE_MS, Refusal, STATUSES, tags } from '@outerloop/core';
import type { Listed } from '@outerloop/event-store';
import type { Host } from '@outerloop/service';
import { z } from 'zod';
import { FORMATS } from '../audit/formats.ts';
import { type AuditRecord, auditRecords } from '../audit/records.ts';
import { isAdmin } from './access.ts';
import { type Endpoint, endpoint } from './endpoint.ts';
import { time } from './list.ts';

const THREADS_PER_PAGE = 200;
const ALL = Number.MAX_SAFE_INTEGER;

const auditQuery = z.strictObject({
  format: z.enum(['jsonl', 'csv']).default('jsonl'),
  agent: z.string().max(64).optional(),
  since: time.describe('Decided at or after.'),
  until: time.describe('Decided before.'),
});

type Filter = { agents: string[]; since: number; until: number };

/** The threads that may hold a decision of that time: those begun shortly before it or in it, then older, late ones. */
async function* candidates({ store }: Host, { agents, since, until }: Filter): AsyncGenerator<string[]> {
  const any = agents.flatMap((agent) => STATUSES.map((status) => tags.status(agent, status)));
  const from = Math.max(0, since - LATE_MS);
  // In one call, since a further decision moves a thread in this index, perhaps past a cursor.
  const decidedLate = from > 0 ? await store.list({ any: [tags.late], within: [any], since, limit: ALL }) : [];
  const late = new Set(decidedLate.map(({ id }) => id));
  let listed: Listed[] = [];
  do {
    listed = await store.list({ any, since: from, until, after: listed.at(-1), limit: THREADS_PER_PAGE });
    for (const { id } of listed) late.delete(id);
    yield listed.map(({ id }) => id);
  } while (listed.length === THREADS_PER_PAGE);
  const older = [...late];
  for (let at = 0; at < older.length; at += THREADS_PER_PAGE) yield older.slice(at, at + THREADS_PER_PAGE);
}

async function* pagesOf(host: Host, filter: Filter, gone: () => boolean): AsyncGenerator<AuditRecord[]> {
  const { since, until } = filter;
  for await (const ids of candidates(host, filter)) {
    const found = await Promise.all(
      ids.map(async (id) => {
        const events = await host.store.read(id);
        return events.some(({ at }) => at >= since) ? auditRecords(id, events) : [];
      }),
    );
    const page = found.flat().filter(({ at }) => Date.parse(at) >= since && Date.parse(at) < until);
    if (page.length > 0) yield page;
    if (gone()) return;
  }
}

export const auditEndpoint = (host: Host): Endpoint =>
  endpoint({
    name: 'audit',
    method: 'GET',
    path: '/v1/audit',
    summary: 'Export who decided what, and what then ran, as JSON Lines or CSV',
    query: auditQuery,
    returns: 'bytes',
    async handle({ caller, query, reply }) {
      if (!isAdmin(caller)) throw new Refusal('forbidden', 'Only admins may export the audit trail.');
      const known = (await host.runtime.agents.list(0)).map(({ name }) => name);
      const { agent, format } = query;
      // An empty export would read as "nothing was approved".
      if (agent !== undefined && !known.includes(agent))
        throw new Refusal('invalid', `agent: there is no agent "${agent}". The agents are: ${known.join(', ')}.`);
      const since = query.since ? Date.parse(query.since) : 0;
      const until = query.until ? Date.parse(query.until) : Number.MAX_SAFE_INTEGER;
      if (since >= until)
        throw new Refusal('invalid', 'until: must be later than "since". A date means its first moment.');

      host.log.info({ by: actorOf(caller.principal), ...query }, 'The audit trail is being exported.');
      const pages = pagesOf(host, { agents: agent ? [agent] : known, since, until }, () => reply.raw.destroyed);
      reply.type(FORMATS[format].type).headers({
        'content-disposition': `attachment; filename="outerloop-audit.${format}"`,
        'x-content-type-options': 'nosniff',
        'cache-control': 'no-store',
      });
      // A fault on the way breaks the connection, so a part never passes for the whole.
      return Readable.from(FORMATS[format].write(pages), { objectMode: false });
    },
  });
