import { clip, DAY_MS, HOUR_MS, messageOf, type Thread } from '@outerloop/core';
import { CALLBACKS, type Following, ownerOf, tellOnce } from '@outerloop/runtime';
import { DidNotRun, ToolFailed } from '@outerloop/sdk';
import type { Host } from '@outerloop/service';
import { sendCallback } from './callback.ts';

const GIVE_UP_AFTER_MS = 3 * DAY_MS;
const TELL_OWNER_AFTER_MS = 600_000;
const LONGEST_BACKOFF_MS = HOUR_MS;

/** Takes each ended thread's result back to a callback or an issue. The log says what has been delivered. */
export function deliverResults({ config, runtime, store, log }: Host): Promise<void> {
  function waysOut(thread: Thread): [string, () => Promise<void>][] {
    const { url, issue } = thread.source.replyTo ?? {};
    const ways = {
      callback: url && (() => sendCallback(config, thread, url)),
      // An agent that has answered on the issue itself ends with `silent`.
      comment:
        issue &&
        !thread.end?.result.silent &&
        (async () => (await import('./comment.ts')).sendComment(config, thread, issue)),
    };
    return Object.entries(ways).filter(([, send]) => send);
  }

  async function tellOwner(thread: Thread, trouble: string, reason: string): Promise<void> {
    const from = thread.source.name ?? thread.requester.id;
    const owner = thread.source.owner ?? ownerOf(await runtime.agents.find(thread.agent ?? ''));
    const text = `The result of thread ${thread.id} ${trouble}. ${reason}\nOthers from "${from}" may share its fate.`;
    await tellOnce(runtime.setup, `results:${from}:${trouble}`, owner, `A result for "${from}" ${trouble}`, text);
  }

  /** Resolves to when it should be tried again, if it should. Waiting as long again each time needs no counter. */
  async function attempt(following: Following, channel: string, send: () => Promise<void>) {
    const { thread } = following;
    const key = `result:${channel}`;
    if (!thread.end || thread.events.some((event) => 'key' in event && 'channel' in event && event.key === key)) return;
    const error = await send().catch((cause) => cause ?? new Error('unknown'));
    if (!error) return void (await following.record({ type: 'notification_sent', key, channel }));

    const reason = runtime.setup.redact.text(clip(messageOf(error), 500));
    const now = store.now();
    const waitedMs = now - thread.end.at;
    log.warn({ threadId: thread.id, channel }, `A result was not delivered. ${reason}`);
    if (error instanceof ToolFailed || waitedMs > GIVE_UP_AFTER_MS) {
      await tellOwner(thread, 'could not be delivered', reason);
      return void (await following.record({ type: 'notification_failed', key, channel, reason }));
    }
    if (waitedMs > TELL_OWNER_AFTER_MS) await tellOwner(thread, 'is not getting through', reason);
    const askedMs = (error instanceof DidNotRun && error.retryAfterMs) || 0;
    return now + Math.round(Math.min(Math.max(waitedMs, askedMs, 500), LONGEST_BACKOFF_MS));
  }

  return runtime.follow(CALLBACKS, async (following) => {
    const retries: number[] = [];
    for (const [channel, send] of waysOut(following.thread)) {
      const retryAt = await attempt(following, channel, send);
      if (retryAt) retries.push(retryAt);
    }
    return retries.length > 0 ? { lookAgainAt: Math.min(...retries) } : undefined;
  });
}
