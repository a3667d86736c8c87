import { CALLBACKS, NOTIFIER, openRequest, ROUTER, type Thread, tags, whyNot } from '@outerloop/core';
import type { Host } from '@outerloop/service';
import type { Access } from '../api/access.ts';
import { isAdmin } from '../api/access.ts';
import type { Caller } from '../api/callers.ts';
import { type Endpoint, endpoint } from '../api/endpoint.ts';
import { listInRedis } from '../search/lookups.ts';
import { isUnanswerable, unanswerableFinder } from './unanswerable.ts';

/** The most urgent first. */
export const TROUBLES = ['unknown_outcome', 'no_worker', 'retired', 'unanswerable', 'undelivered', 'failed'] as const;
const MOST_OF_A_KIND = 100;
/** The lanes that belong to no agent, each with the service that works in it. */
const SERVICES = { [NOTIFIER]: 'notifier', [ROUTER]: 'router', [CALLBACKS]: 'router' };

const iso = (time: number) => new Date(time).toISOString();

/** What each kind of trouble says of a thread, or nothing if the thread is over it. */
function describers(host: Host, { principal }: Caller) {
  const ofRequest = (thread: Thread) => {
    const request = openRequest(thread);
    if (!request) return;
    const mayAnswer = principal.kind === 'person' && !whyNot(host.config, thread, request, principal.id);
    const { id: requestId, title: detail, role, person } = request;
    return { detail, at: iso(request.openedAt), requestId, to: role ?? person, mayAnswer };
  };
  return {
    unknown_outcome: ofRequest,
    retired: ({ end, createdAt }: Thread) => (end ? undefined : { at: iso(createdAt) }),
    unanswerable: (thread: Thread) => (isUnanswerable(host, thread) ? ofRequest(thread) : undefined),
    undelivered(thread: Thread) {
      const failure = thread.events.findLast((event) => event.type === 'notification_failed');
      return failure && { detail: failure.reason, at: iso(failure.at), to: failure.to ?? failure.channel };
    },
    failed: ({ end }: Thread) => end && { detail: end.result.summary, at: iso(end.at), failure: end.failure?.kind },
  };
}

export function attentionEndpoint(host: Host, access: Access): Endpoint {
  const { store, runtime } = host;
  const findUnanswerable = unanswerableFinder(host);

  /**
   * A shared lane serves every agent, so each owner is told. It may go without a worker while nothing is due there, and
   * so may a retired agent.
   */
  async function withoutWorkers(agents: string[], retired: string[]) {
    const workers = await runtime.workers();
    const lanes = [
      ...Object.entries(SERVICES).map(([lane, service]) => ({ agent: null, lane, service })),
      ...agents.map((agent) => ({ agent, lane: agent, service: agent })),
    ];
    const items = lanes
      .filter(({ lane }) => !workers.has(lane))
      .map(async (each) => {
        const { count, oldestAt } = await store.backlog(each.lane);
        const at = oldestAt === undefined ? undefined : iso(oldestAt);
        return { kind: 'no_worker' as const, ...each, backlog: count, at };
      });
    return (await Promise.all(items)).filter(
      ({ agent, backlog }) => (agent && !retired.includes(agent)) || backlog > 0,
    );
  }

  return endpoint({
    name: 'attention',
    method: 'GET',
    path: '/v1/attention',
    summary: 'List what needs attention among the agents that you own',
    returns: 'Attention',
    async handle({ caller }) {
      const owned = await access.ownedAgents(caller);
      if (owned.length === 0 && !isAdmin(caller)) return { items: [], more: false };
      const within = isAdmin(caller) ? [] : [await access.ownedTags(caller)];
      const describe = describers(host, caller);
      let more = false;

      async function itemsOf(kind: keyof typeof describe, ids: string[]) {
        const items = [];
        for (let at = 0; at < ids.length && items.length <= MOST_OF_A_KIND; at += MOST_OF_A_KIND) {
          for (const thread of await Promise.all(
            ids.slice(at, at + MOST_OF_A_KIND).map((id) => runtime.threads.find(id)),
          )) {
            const facts = thread && (await access.owns(caller, thread.agent)) && describe[kind](thread);
            if (!facts) continue;
            const { id: threadId, agent, goal, end } = thread;
            items.push({ kind, threadId, agent, goal: goal.slice(0, 300), ended: Boolean(end), ...facts });
          }
        }
        more ||= items.length > MOST_OF_A_KIND;
        return items.slice(0, MOST_OF_A_KIND);
      }
      const under = async (kind: keyof typeof describe, ...any: string[]) => {
        const listed = await listInRedis(host, { any, within, limit: MOST_OF_A_KIND + 1 });
        return itemsOf(
          kind,
          listed.map(({ id }) => id),
        );
      };
      const unanswerable = async () => {
        const { ids, complete } = await findUnanswerable();
        more ||= !complete;
        return itemsOf('unanswerable', ids);
      };

      const retired = (await runtime.agents.list()).flatMap((agent) => (agent.retired ? [agent.name] : []));
      const unfinished = retired.flatMap((name) => [tags.status(name, 'active'), tags.status(name, 'waiting')]);
      const stranded = retired.length > 0 ? await under('retired', ...unfinished) : [];
      const others = owned.filter((name) => !stranded.some(({ agent }) => agent === name));

      const items = await Promise.all([
        under('unknown_outcome', tags.unknownOutcome),
        withoutWorkers(others, retired),
        stranded,
        unanswerable(),
        under('undelivered', tags.undelivered),
        under('failed', tags.failure),
      ]);
      return { items: items.flat(), more };
    },
  });
}
