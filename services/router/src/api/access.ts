import { actorOf, Refusal, STATUSES, type Thread, tags, threadIdOf } from '@outerloop/core';
import { isThreadId } from '@outerloop/event-store';
import type { Host } from '@outerloop/service';
import type { Caller } from './callers.ts';

/** What a caller may do with a thread. Each level includes those before it. Answering has its own rules, in core. */
const LEVELS = ['none', 'read', 'steer', 'oversee'] as const;
export type Level = (typeof LEVELS)[number];

export const isAdmin = ({ roles }: Caller): boolean => roles.includes('admin');

/** It goes by the id's form alone, and so tells nothing of what exists. */
function whyNotFound(id: string): string {
  const start = threadIdOf(id);
  if (start !== id && isThreadId(start)) return `That is a request's id. Its thread's is ${start}.`;
  if (!/^[\da-f]{6,23}$/.test(id)) return `There is no thread ${id.slice(0, 64)} that you may see.`;
  return `${id} is only the start of an id, and the whole is needed. A search finds it: outerloop list ${id}`;
}

/** Who may see and do what. Every route asks here. */
export class Access {
  constructor(readonly host: Host) {}

  /** True of admins, and of the holders of the agent's `owner` role. */
  async owns(caller: Caller, agent: string | null): Promise<boolean> {
    if (isAdmin(caller)) return true;
    const found = agent && caller.roles.length > 0 ? await this.host.runtime.agents.find(agent) : undefined;
    return found !== undefined && caller.roles.includes(found.owner);
  }

  async agent(name: string): Promise<void> {
    if (!(await this.host.runtime.agents.find(name)))
      throw new Refusal('not_found', `There is no agent "${name.slice(0, 64)}".`);
  }

  async ownedAgents(caller: Caller): Promise<string[]> {
    const agents = await this.host.runtime.agents.list();
    return agents.filter(({ owner }) => isAdmin(caller) || caller.roles.includes(owner)).map(({ name }) => name);
  }

  async ownedTags(caller: Caller): Promise<string[]> {
    return (await this.ownedAgents(caller)).flatMap((name) => STATUSES.map((status) => tags.status(name, status)));
  }

  async levelOf(caller: Caller, thread: Thread): Promise<Level> {
    const { principal, roles } = caller;
    if (await this.owns(caller, thread.agent)) return 'oversee';
    const holds = (role: string | undefined) => role !== undefined && roles.includes(role);
    if (actorOf(principal) === actorOf(thread.requester) || holds(thread.source.owner)) return 'steer';
    if (principal.kind !== 'person') return 'none';
    const asked = thread.requests.some(
      ({ person, role, escalatedTo }) => person === principal.id || holds(role) || escalatedTo.some(holds),
    );
    return asked ? 'read' : 'none';
  }

  /** A thread that the caller may not read looks like one that does not exist. */
  async thread(caller: Caller, id: string, needed: Level = 'read'): Promise<Thread> {
    const thread = isThreadId(id) ? await this.host.runtime.threads.find(id) : undefined;
    const level = thread ? await this.levelOf(caller, thread) : 'none';
    if (!thread || level === 'none') throw new Refusal('not_found', whyNotFound(id));
    if (LEVELS.indexOf(level) >= LEVELS.indexOf(needed)) return thread;
    const who = needed === 'steer' ? 'its requester, its owners and admins' : "its agent's owners and admins";
    throw new Refusal('forbidden', `Only ${who} may do this to thread ${id}.`);
  }

  /** The tags that lead to every thread that `levelOf` lets this caller read. Nothing stands for all threads. */
  async readableTags(caller: Caller): Promise<string[] | undefined> {
    if (isAdmin(caller)) return;
    const { principal, roles } = caller;
    if (principal.kind !== 'person') return [tags.requester(principal)];
    return [
      tags.requester(principal),
      tags.asked({ person: principal.id }),
      ...roles.flatMap((role) => [tags.asked({ role }), tags.sourceOwner(role)]),
      ...(await this.ownedTags(caller)),
    ];
  }
}
