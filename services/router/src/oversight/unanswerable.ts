import { nobodyCanAnswer, openRequest, type Thread } from '@outerloop/core';
import type { Listed } from '@outerloop/event-store';
import { within } from '@outerloop/runtime';
import type { Host } from '@outerloop/service';
import { statusTags } from '../api/statuses.ts';
import { listInRedis } from '../search/lookups.ts';

const BATCH = 500;
const PATIENCE_MS = 50;
/** A look is followed by a rest this many times as long, unless it was quick. */
const REST = 20;

export function isUnanswerable({ config }: Host, thread: Thread): boolean {
  const request = openRequest(thread);
  return request !== undefined && nobodyCanAnswer(config, thread, request);
}

/**
 * Finds the threads whose request nobody can answer. That depends on today's config, so no index has them, and every
 * waiting thread is read. Where that takes long, callers get what is known so far.
 */
export function unanswerableFinder(host: Host): () => Promise<{ ids: string[]; complete: boolean }> {
  const found = new Set<string>();
  let complete = false;
  let looking: Promise<void> | undefined;
  let restUntil = 0;

  async function look(): Promise<void> {
    const began = Date.now();
    const any = await statusTags(host, ['waiting']);
    const gone = new Set(found);
    let listed: Listed[] = [];
    do {
      listed = await listInRedis(host, { any, after: listed.at(-1), limit: BATCH });
      for (const thread of await Promise.all(listed.map(({ id }) => host.runtime.threads.find(id)))) {
        if (!thread || !isUnanswerable(host, thread)) continue;
        found.add(thread.id);
        gone.delete(thread.id);
      }
    } while (listed.length === BATCH);
    for (const id of gone) found.delete(id);
    complete = true;
    const tookMs = Date.now() - began;
    restUntil = tookMs > PATIENCE_MS ? Date.now() + REST * tookMs : 0;
  }

  return async () => {
    if (!looking && Date.now() >= restUntil) {
      looking = look()
        .catch((err) => host.log.warn({ err }, 'The look for requests that nobody can answer failed.'))
        .finally(() => {
          looking = undefined;
        });
    }
    if (looking && !restUntil) await within(looking, PATIENCE_MS);
    return { ids: [...found], complete };
  };
}
