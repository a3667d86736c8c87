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

export async function checkAgent({ agents }: Commands, name: string, allowed: string[] | undefined): Promise<void> {
  if (!(await agents.find(name))) {
    const known = (await agents.list()).map((agent) => agent.name).filter((each) => allowed?.includes(each) ?? true);
    throw new Refusal(
      'invalid',
      `agent: there is no agent "${name.slice(0, 64)}". The agents are: ${known.join(', ') || 'none'}.`,
    );
  }
  if (allowed && !allowed.includes(name)) throw new Refusal('forbidden', `agent: you may not use "${name}".`);
}

/** A repeat of a request that is already stored needs no room. */
export async function needRoom({ store }: Setup, isRepeat: () => Promise<unknown>): Promise<void> {
  const reason = await store.noRoom();
  if (reason && !(await isRepeat())) throw new Refusal('unavailable', reason);
}
