import { ROUTER } from '@outerloop/core';
import { randomHex } from './ids.ts';
import type { Setup } from './setup.ts';
import { within } from './time.ts';

const TABLE = 'workers';
const BEAT_MS = 5_000;
const STALE_MS = 3 * BEAT_MS;

/** `configured`: the agents in the config, if the process is a router. */
type Beat = { at: number; lanes: string[]; configured?: string[] | undefined };

/** The rows of dead processes are deleted on the way. */
export async function liveProcesses({ store }: Setup): Promise<Beat[]> {
  const live: Beat[] = [];
  for (const [id, row] of Object.entries(await store.records.table(TABLE))) {
    const beat = JSON.parse(row) as Beat;
    if (store.now() - beat.at > STALE_MS) await store.records.setRow(TABLE, id, null);
    else live.push(beat);
  }
  return live;
}

/** Which processes work in which lanes. Leases, not heartbeats, decide who runs a thread. */
export class Presence {
  readonly #id = randomHex(12);
  #timer: NodeJS.Timeout | undefined;

  constructor(readonly setup: Setup) {}

  /** Counts this process as a worker in these lanes, until it leaves or falls silent. */
  async announce(lanes: string[]): Promise<void> {
    const { config, store } = this.setup;
    const configured = lanes.includes(ROUTER) ? config.agents.map(({ name }) => name) : undefined;
    const beat = () => this.#write(JSON.stringify({ at: store.now(), lanes, configured } satisfies Beat));
    this.#timer = setInterval(beat, BEAT_MS).unref();
    await beat();
  }

  async leave(): Promise<void> {
    if (!this.#timer) return;
    clearInterval(this.#timer);
    await within(this.#write(null), 1_000);
  }

  /** A lane with no worker is absent. */
  async count(): Promise<Map<string, number>> {
    const counts = new Map<string, number>();
    for (const { lanes } of await liveProcesses(this.setup)) {
      for (const lane of lanes) counts.set(lane, (counts.get(lane) ?? 0) + 1);
    }
    return counts;
  }

  #write(row: string | null): Promise<void> {
    const { store, log } = this.setup;
    return store.records.setRow(TABLE, this.#id, row).catch((err) => log.debug({ err }, 'A heartbeat was lost.'));
  }
}
