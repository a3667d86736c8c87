import { setTimeout as sleep } from 'node:timers/promises';
import { type Client, infoField, primaryOf, unavailable } from './connection.ts';
import { onlineReplicas, type Vitals } from './vitals.ts';
import { type Witnesses, witnessesOf } from './witnesses.ts';

const WAIT_MS = 1_000;
const TRIES = 4;

/**
 * WAIT covers only what its own connection wrote to the server that it is talking to, and a failover or a moved slot
 * may have come since the write. So this checks that each write is there, and writes it again, just before the WAIT.
 * KEYS: strings, lists or hashes. ARGV: for each, a position or a field, and text that the value there must hold.
 */
const TOUCH = `#!lua flags=allow-oom
local CALLS = { list = {'LINDEX', 'LSET'}, hash = {'HGET', 'HSET'} }
local found = {}
for i, key in ipairs(KEYS) do
  local at, text = ARGV[i * 2 - 1], ARGV[i * 2]
  local calls = CALLS[redis.call('TYPE', key).ok]
  local value
  if calls then value = redis.call(calls[1], key, at) else value = redis.call('GETRANGE', key, 0, #text) end
  found[i] = value and value ~= '' and string.find(value, text, 1, true) and 1 or 0
  if found[i] == 1 and calls then redis.call(calls[2], key, at, value)
  elseif found[i] == 1 then redis.call('APPEND', key, '') end
end
return found`;

/** A string that starts with `text`, or a list's element or a hash's field `at` that holds it. */
export interface Written {
  key: string;
  at?: number | string;
  text: string;
}

/** Waits for replicas. A WAIT blocks its connection, so writes that are ready together share one: on a cluster, by slot. */
export class Replicas {
  readonly #gathering = new Map<string, { writes: Written[]; found: Promise<number[]> }>();
  /** By primary: waiting on one for the replicas of another would block its connection until the time is up. */
  readonly #lastOnline = new Map<string, number>();
  #mostOnline = 1;
  readonly #witnesses: Witnesses | undefined;

  /** `required`: how many must have a write. Nothing: all that are online. */
  constructor(
    readonly client: Client,
    readonly vitals: Vitals,
    readonly required: number | undefined,
  ) {
    this.#witnesses = required === undefined ? witnessesOf(client) : undefined;
  }

  get needed(): boolean {
    if (this.required !== undefined) return this.required > 0;
    // Sentinel's only primary may report no replica just because it has been replaced.
    return this.vitals.hasReplicas || (this.#witnesses !== undefined && !this.client.isCluster);
  }

  /** Rejects unless the replicas have the write. */
  async confirm(written: Written): Promise<void> {
    const slot = this.client.isCluster ? (/\{.*?\}/.exec(written.key)?.[0] ?? written.key) : '';
    let batch = this.#gathering.get(slot);
    if (!batch) {
      const writes: Written[] = [];
      const found = new Promise(setImmediate).then(() => {
        this.#gathering.delete(slot);
        return this.#wait(writes);
      });
      batch = { writes, found };
      this.#gathering.set(slot, batch);
    }
    const index = batch.writes.push(written) - 1;
    if (!(await batch.found)[index]) unavailable('a failover lost the write');
  }

  async #wait(writes: Written[]): Promise<number[]> {
    const keys = writes.map(({ key }) => key);
    const key = keys[0] as string;
    const args = writes.flatMap(({ at = '', text }) => [at, text]);
    let trouble: unknown;
    for (let tries = 1; tries <= TRIES; tries++) {
      const primary = primaryOf(this.client, key);
      const pipeline = this.client.pipeline().eval(TOUCH, keys.length, ...keys, ...args);
      const replies = await pipeline
        .wait(this.required ?? this.#lastOnline.get(primary) ?? 1, WAIT_MS)
        .info('replication', 'server')
        .exec()
        .catch(unavailable);
      const [found, confirmed, info] = (replies ?? []).map(([, reply]) => reply) as [number[], number, string];
      trouble = replies?.find(([error]) => error)?.[0];
      if (trouble) {
        // A pipeline follows no redirection, so a plain command learns where the slot is now.
        await Promise.all([this.client.exists(key).catch(unavailable), sleep(50 * tries)]);
        continue;
      }
      const online = onlineReplicas(info);
      this.#lastOnline.set(primary, online);
      this.#mostOnline = Math.max(this.#mostOnline, online);
      const needed = this.required ?? online;
      if (confirmed < needed) trouble = `${confirmed} of ${needed} replicas have the write`;
      else if (online === this.#mostOnline || (await this.#isVouchedFor(primary, key, info))) return found;
      else {
        trouble = 'the primary has lost a replica, and may have been replaced by it';
        await sleep(50 * tries);
      }
    }
    unavailable(trouble);
  }

  async #isVouchedFor(address: string, key: string, info: string): Promise<boolean> {
    return this.#witnesses?.vouchFor({ address, key, runId: infoField(info, 'run_id') }) ?? true;
  }

  close(): void {
    this.#witnesses?.close?.();
  }
}
