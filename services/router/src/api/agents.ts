import { actorOf, Refusal, tags } from '@outerloop/core';
import type { AgentInfo } from '@outerloop/runtime';
import type { ServiceHost } from '@outerloop/service';
import { z } from 'zod';
import { type Access, isAdmin } from './access.ts';
import type { Caller } from './callers.ts';
import { type Endpoint, endpoint } from './endpoint.ts';

/** The caller, the agents, their stop switches and their retirement. */
export function agentEndpoints({ config, store, runtime, log, dev, env }: ServiceHost, access: Access): Endpoint[] {
  const entryOf = ({ principal: { kind, id } }: Caller) => (kind === 'person' ? config.people : config.systems)[id];

  async function agentsOf(caller: Caller): Promise<AgentInfo[]> {
    const allowed = entryOf(caller)?.agents;
    const shown = ({ name, owner }: AgentInfo) =>
      !allowed || allowed.includes(name) || isAdmin(caller) || caller.roles.includes(owner);
    return (await runtime.agents.list(0)).filter(shown);
  }

  async function view(agent: AgentInfo, stopped: string[], workers: Map<string, number>) {
    const [{ count, oldestAt }, active, waiting] = await Promise.all([
      store.backlog(agent.name),
      store.count(tags.status(agent.name, 'active')),
      store.count(tags.status(agent.name, 'waiting')),
    ]);
    const backlog = { count, oldestAt: oldestAt === undefined ? null : new Date(oldestAt).toISOString() };
    const allStopped = stopped.includes('*');
    const switches = { stopped: allStopped || stopped.includes(agent.name), allStopped };
    return { ...agent, ...switches, workers: workers.get(agent.name) ?? 0, backlog, active, waiting };
  }

  /** A retired agent is left out once it has no work, unless `all` are wanted. */
  async function list(caller: Caller, all = false) {
    const [stopped, workers] = await Promise.all([store.stopped(), runtime.workers()]);
    const agents = await Promise.all((await agentsOf(caller)).map((agent) => view(agent, stopped, workers)));
    return agents.filter(
      ({ retired, active, waiting, backlog }) => all || !retired || active + waiting + backlog.count > 0,
    );
  }

  const flip = (verb: 'stop' | 'resume', summary: string) =>
    endpoint({
      name: `${verb}Agent`,
      method: 'POST',
      path: `/v1/agents/:name/${verb}`,
      summary,
      returns: 'Agents',
      async handle({ caller, params: { name } }) {
        const all = name === '*';
        if (!all) await access.agent(name);
        if (!(await access.owns(caller, all ? null : name))) {
          throw new Refusal('forbidden', `Only admins${all ? '' : " and the agent's owners"} may ${verb} it.`);
        }
        await store.setStopped(name, verb === 'stop');
        log.warn(
          { agent: name, by: actorOf(caller.principal) },
          `The stop switch is ${verb === 'stop' ? 'on' : 'off'}.`,
        );
        return list(caller);
      },
    });

  return [
    endpoint({
      name: 'me',
      method: 'GET',
      path: '/v1/me',
      summary: 'Read who you are',
      returns: 'Me',
      async handle({ caller }) {
        const agents = (await runtime.agents.inService())
          .map(({ name }) => name)
          .filter((name) => entryOf(caller)?.agents?.includes(name) ?? true);
        const { kind, id } = caller.principal;
        const name = kind === 'person' ? config.people[id]?.name : undefined;
        const owns = await access.ownedAgents(caller);
        return { kind, id, name, roles: caller.roles, agents, owns, mailbox: dev && !env.SMTP_URL };
      },
    }),
    endpoint({
      name: 'agents',
      method: 'GET',
      path: '/v1/agents',
      summary: 'List the agents, with the work that waits for their workers',
      query: z.strictObject({
        all: z.enum(['true', 'false']).optional().describe('Also the retired agents that have no work left.'),
      }),
      returns: 'Agents',
      handle: ({ caller, query }) => list(caller, query.all === 'true'),
    }),
    flip('stop', 'Let no effect of this agent start. The name `*` stands for all'),
    flip('resume', 'Turn off the stop switch of this agent, or with `*` the one for all'),
    endpoint({
      name: 'retireAgent',
      method: 'POST',
      path: '/v1/agents/:name/retire',
      summary: "Let an agent take no new work. It must have no live worker, and be in no router's config",
      returns: 'Agents',
      async handle({ caller, params: { name } }) {
        await access.agent(name);
        if (!(await access.owns(caller, name))) {
          throw new Refusal('forbidden', "Only admins and the agent's owners may retire it.");
        }
        await runtime.agents.retire(name);
        log.warn({ agent: name, by: actorOf(caller.principal) }, 'The agent is retired.');
        return list(caller);
      },
    }),
  ];
}
