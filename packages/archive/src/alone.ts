import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { Refusal } from '@outerloop/core';
import type { RedisStore } from '@outerloop/event-store';

const RECORD = 'archive:lease';
const HELD_MS = 30_000;

/**
 * Runs `work` while no other process archives or erases: a copy that was read before an erasure and written after it
 * would undo it. `confirm` rejects once the lease is lost. `signal` gives up the wait.
 */
export async function alone<T>(
  { records }: RedisStore,
  work: (confirm: () => Promise<void>) => Promise<T>,
  signal?: AbortSignal,
): Promise<T> {
  const token = randomUUID();
  while (!(await records.swap(RECORD, null, token, HELD_MS))) {
    signal?.throwIfAborted();
    await sleep(100);
  }
  const confirm = async () => {
    if (!(await records.swap(RECORD, token, token, HELD_MS)))
      throw new Refusal('conflict', 'This process stood still, and another took over the archive. Run this again.');
  };
  const renewal = setInterval(() => confirm().catch(() => {}), HELD_MS / 6);
  try {
    return await work(confirm);
  } finally {
    clearInterval(renewal);
    await records.swap(RECORD, token, null).catch(() => {});
  }
}
