import { Refusal } from '@outerloop/core';
import type { Agent } from '@outerloop/sdk';
import { liveProcesses } from './presence.ts';
import type { Setup } from './setup.ts';

export interface AgentInfo {
  name: string;
  description: string;
  examples: string[];
  owner: string;
  /** It takes no new work. */
  retired: boolean;
}

const TABLE = 'agents';
/** The names that a router's config has had, and that no later router has found missing. */
const CONFIGURED = 'configured-agents';
const FRESH_MS = 2_000;

export const ownerOf = (agent: { owner?: string | undefined } | undefined): string => agent?.owner ?? 'admin';

const infoOf = (agent: Agent): AgentInfo => ({
  name: agent.name,
  description: agent.description,
  examples: agent.examples ?? [],
  owner: ownerOf(agent),
  retired: false,
});

/**
 * The agents in this process's config, and those that have registered from another. No row is ever deleted, since
 * threads are found by these names. A row is marked as retired instead, and the mark counts only while the agent has no
 * live worker and is in no live router's config: old and new processes can run side by side.
 */
export class Registry {
  readonly #configured: Map<string, AgentInfo>;
  #cache: { at: number; agents: AgentInfo[] } | undefined;
  #inUse: { at: number; names: Set<string> } | undefined;

  constructor(readonly setup: Setup) {
    this.#configured = new Map(setup.config.agents.map((agent) => [agent.name, infoOf(agent)]));
  }

  /** It also ends retirement. */
  register(agent: Agent): Promise<void> {
    return this.#write(infoOf(agent));
  }

  /** For a router that starts: registers its config's agents, and retires those that only earlier routers had. */
  async adoptConfig(): Promise<void> {
    const { store, config, log } = this.setup;
    const [earlier, rows] = await Promise.all([store.records.table(CONFIGURED), this.#rows()]);
    const dropped = rows.filter(({ name }) => Object.hasOwn(earlier, name) && !this.#configured.has(name));
    await Promise.all([
      ...config.agents.flatMap((agent) => [this.register(agent), store.records.setRow(CONFIGURED, agent.name, '1')]),
      ...dropped.map(async (agent) => {
        await this.#write({ ...agent, retired: true });
        await store.records.setRow(CONFIGURED, agent.name, null);
        log.info({ agent: agent.name }, 'The agent has left the config. It is retired once nothing runs it.');
      }),
    ]);
  }

  /** Retires an agent that registered itself. Doing so again changes nothing. */
  async retire(name: string): Promise<void> {
    const live = await liveProcesses(this.setup);
    if (this.#configured.has(name) || live.some(({ configured }) => configured?.includes(name))) {
      throw new Refusal('conflict', `"${name}" is in a router's config. Take it out and restart: that retires it.`);
    }
    if (live.some(({ lanes }) => lanes.includes(name))) {
      throw new Refusal('conflict', `"${name}" has a live worker. Stop it first. One that was killed counts for 15 s.`);
    }
    const agent = (await this.#rows()).find((row) => row.name === name);
    if (agent) await this.#write({ ...agent, retired: true });
  }

  /** All, the retired too. By name, and at most `maxAgeMs` old. */
  async list(maxAgeMs = FRESH_MS): Promise<AgentInfo[]> {
    if (this.#cache && this.setup.store.now() - this.#cache.at < maxAgeMs) return this.#cache.agents;
    const rows = await this.#rows();
    for (const row of rows) row.retired = row.retired === true && !(await this.#namesInUse()).has(row.name);
    const all = new Map([...rows.map((row) => [row.name, row] as const), ...this.#configured]);
    this.#cache = { at: this.setup.store.now(), agents: [...all.values()].sort((a, b) => (a.name < b.name ? -1 : 1)) };
    return this.#cache.agents;
  }

  /** Those that take new work. */
  async inService(maxAgeMs?: number): Promise<AgentInfo[]> {
    return (await this.list(maxAgeMs)).filter(({ retired }) => !retired);
  }

  async find(name: string): Promise<AgentInfo | undefined> {
    const named = (agent: AgentInfo) => agent.name === name;
    return this.#configured.get(name) ?? (await this.list()).find(named) ?? (await this.list(0)).find(named);
  }

  /** Never true of an agent that has come back, however lately. */
  async isRetired(name: string): Promise<boolean> {
    if (!(await this.find(name))?.retired) return false;
    return (await this.list(0)).some((agent) => agent.name === name && agent.retired);
  }

  /** Routing lists the agents for every thread, so this is kept for a moment. That can only delay a retirement. */
  async #namesInUse(): Promise<Set<string>> {
    const at = this.setup.store.now();
    if (this.#inUse && at - this.#inUse.at < FRESH_MS) return this.#inUse.names;
    const live = await liveProcesses(this.setup);
    this.#inUse = { at, names: new Set(live.flatMap(({ lanes, configured = [] }) => [...lanes, ...configured])) };
    return this.#inUse.names;
  }

  async #rows(): Promise<AgentInfo[]> {
    return Object.values(await this.setup.store.records.table(TABLE)).map((json) => JSON.parse(json) as AgentInfo);
  }

  async #write(agent: AgentInfo): Promise<void> {
    await this.setup.store.records.setRow(TABLE, agent.name, JSON.stringify(agent));
    this.#cache = undefined;
    this.#inUse = undefined;
  }
}
