import { findRequest, threadIdOf } from '@outerloop/core';
import type { Host } from '@outerloop/service';
import { routesOf } from '../contacts.ts';
import { requestKey } from '../out/ledger.ts';
import { keyFor, note } from './answers.ts';

/**
 * Records that a request which counted as sent has not reached a person. Its report and escalation follow from the
 * log. Resolves to false if nothing waits on that person there.
 */
export async function noteBounce(
  host: Host,
  { requestId, person, channel, reason }: { requestId: string; person: string; channel: string; reason: string },
): Promise<boolean> {
  const { config, runtime } = host;
  const thread = await runtime.threads.find(threadIdOf(requestId));
  const request = thread && findRequest(thread, requestId);
  const hasAddress = routesOf(config, person).some((route) => route.channel === channel);
  if (request?.status !== 'open' || !hasAddress || request.votes.some((vote) => vote.person === person)) return false;
  await note(
    host,
    { key: keyFor('bounce', requestId, person, channel), requestId, person, channel, cause: 'bounce' },
    {
      type: 'notification_failed',
      actor: 'notifier',
      key: requestKey(request, person),
      channel,
      to: person,
      reason: runtime.setup.redact.text(reason),
    },
  );
  return true;
}
