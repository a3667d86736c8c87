import { type Draft, MINUTE_MS, type Thread } from '@outerloop/core';
import type { Notifier } from '../context.ts';
import type { Miss } from '../wording/news.ts';

/** A request that has been failing this long is reported. Greylisting passes sooner. */
export const REPORT_AFTER_MS = 10 * MINUTE_MS;

/** Ends the key of a failure that leaves its message owed. */
const PASSING = /:(?:delayed|unsent)$/;

/**
 * Puts a message that is still being tried on the list of what needs attention, and in the metrics. Those who would be
 * told of it may be behind the same dead server.
 */
export const delayOf = (key: string, { to, channel, reason }: Omit<Miss, 'at'>): Draft<'notification_failed'> => ({
  type: 'notification_failed',
  actor: 'notifier',
  key: `${key}:delayed`,
  channel,
  to,
  reason: `It has been failing for ten minutes, and is still being tried: ${reason}`,
});

/** True if a thread needs attention only for messages that have gone out since. */
function hasCaughtUp({ attention, events, fork }: Thread): boolean {
  if (!attention || attention.failure) return false;
  const dismissed = events.findLastIndex(({ type }) => type === 'attention_dismissed');
  const missing = new Set<string>();
  for (const event of events.slice(Math.max(dismissed, fork?.seq ?? 0))) {
    if (event.type === 'notification_sent') missing.delete(event.key);
    if (event.type !== 'notification_failed') continue;
    if (!PASSING.test(event.key)) return false;
    missing.add(event.key.replace(PASSING, ''));
  }
  return missing.size === 0;
}

/** After an outage, nobody has to dismiss each request that has arrived in the end. */
export async function dismissIfCaughtUp({ runtime }: Notifier, thread: Thread): Promise<void> {
  if (!hasCaughtUp(thread)) return;
  await runtime.threads.update(thread.id, (latest) =>
    hasCaughtUp(latest) ? [{ type: 'attention_dismissed', actor: 'notifier' }] : [],
  );
}
