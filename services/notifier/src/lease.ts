import { setTimeout as pause } from 'node:timers/promises';
import { MINUTE_MS, messageOf } from '@outerloop/core';
import { LEASE_MS } from '@outerloop/event-store';
import { backoffMs, randomHex } from '@outerloop/runtime';
import type { Host } from '@outerloop/service';

const RENEW_MS = LEASE_MS / 3;

/** Waits, and stops waiting when `signal` aborts. */
export const rest = (ms: number, signal: AbortSignal): Promise<void> =>
  pause(ms, undefined, { signal }).catch(() => {});

/**
 * Runs `work` in one notifier at a time, and again whenever it ends. Its signal aborts when the lease is lost.
 * Returns a function that stops it and frees the lease.
 */
export function keepRunning(
  { store, log }: Host,
  name: string,
  work: (signal: AbortSignal) => Promise<void>,
): () => Promise<void> {
  const key = `lease:${name}`;
  const token = randomHex(12);
  const stopping = new AbortController();
  const swap = (from: string | null, to: string | null) =>
    store.records.swap(key, from, to, LEASE_MS).catch(() => false);

  const hold = async () => {
    const lost = new AbortController();
    const renewal = setInterval(async () => (await swap(token, token)) || lost.abort(), RENEW_MS);
    try {
      await work(AbortSignal.any([lost.signal, stopping.signal]));
    } catch (error) {
      if (!stopping.signal.aborted) log.warn(`The ${name} connection failed, and is opened again: ${messageOf(error)}`);
    }
    clearInterval(renewal);
    await swap(token, null);
  };

  const running = (async () => {
    for (let failures = 0; !stopping.signal.aborted; ) {
      const began = Date.now();
      const held = await swap(null, token);
      if (held) await hold();
      failures = held && Date.now() - began < MINUTE_MS ? failures + 1 : 0;
      await rest(held ? backoffMs(failures) : 1_000, stopping.signal);
    }
  })();
  return () => {
    stopping.abort();
    return running;
  };
}
