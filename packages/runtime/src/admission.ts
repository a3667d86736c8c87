import { type Principal, Refusal } from '@outerloop/core';
import type { Commands } from './commands.ts';
import type { Setup } from './setup.ts';

interface Asking {
  requester: Principal;
  agents?: string[] | undefined;
  agent?: string | undefined;
}

/** The agents that both the requester and the source allow. An outsider reaches only the one named for it. */
export function agentsFor({ config }: Setup, { requester, agents, agent }: Asking): string[] | undefined {
  if (requester.kind === 'outsider') {
    if (agent === undefined) throw new Refusal('forbidden', 'No agent is named for outsiders from this source.');
    return [agent];
  }
  const own = (requester.kind === 'person' ? config.people : config.systems)[requester.id]?.agents;
  return own && agents ? own.filter((name) => agents.includes(name)) : (own ?? agents);
}

/** Refuses to make the thread `id` for an agent that cannot take it. A retired agent still takes a repeat. */
export async function checkAgent(
  { agents, threads }: Commands,
  name: string,
  allowed: string[] | undefined,
  id: string,
): Promise<void> {
  const allows = (each: string) => allowed?.includes(each) ?? true;
  const refusal = async (why: string) => {
    const others = (await agents.inService()).map((agent) => agent.name).filter(allows);
    return new Refusal('invalid', `agent: ${why} The agents are: ${others.join(', ') || 'none'}.`);
  };
  const agent = await agents.find(name);
  if (!agent) throw await refusal(`there is no agent "${name.slice(0, 64)}".`);
  if (!allows(name)) throw new Refusal('forbidden', `agent: you may not use "${name}".`);
  if (agent.retired && (await agents.isRetired(name)) && !(await threads.find(id))) {
    throw await refusal(
      `"${name}" is retired, and takes no new work. Use another, or bring it back: add it to the config, or start a worker for it.`,
    );
  }
}

/** A repeat of a request that is already stored needs no room. */
export async function needRoom({ store }: Setup, isRepeat: () => Promise<unknown>): Promise<void> {
  const reason = await store.noRoom();
  if (reason && !(await isRepeat())) throw new Refusal('unavailable', reason);
}
