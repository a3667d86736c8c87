import { actorOf, DAY_MS, openRequest, Refusal } from '@outerloop/core';
import { type Host, HttpError } from '@outerloop/service';
import { z } from 'zod';
import type { Access } from '../api/access.ts';
import type { Caller } from '../api/callers.ts';
import { type Endpoint, endpoint } from '../api/endpoint.ts';
import { spendRateOf } from '../rates.ts';

const RETRIED_MS = 30 * DAY_MS;

const dealing = z.strictObject({
  action: z.enum(['retry', 'cancel', 'dismiss']),
  threads: z.array(z.string().max(64)).min(1).max(500),
});

export function dealWithEndpoint(host: Host, access: Access): Endpoint {
  const { runtime, store, log } = host;

  async function deal(
    caller: Caller,
    action: z.infer<typeof dealing>['action'],
    id: string,
  ): Promise<{ fork?: string }> {
    const thread = await access.thread(caller, id, 'oversee');
    const request = openRequest(thread);
    if (action !== 'dismiss' && request?.kind === 'outcome_unknown') {
      throw new Refusal(
        'conflict',
        `Thread ${id} has an unknown outcome, which a person must answer singly: outerloop answer ${request.id} happened|retry|abandon`,
      );
    }
    if (action !== 'retry') {
      if (action === 'cancel') await runtime.cancel(id, caller.principal);
      await runtime.dismiss(id, caller.principal);
      return {};
    }
    if (thread.end?.phase !== 'failed') throw new Refusal('conflict', `Thread ${id} has not failed.`);
    // Two owners may press the button at once, and their forks would not know of each other's effects.
    const [claim, by] = [`retried:${id}`, actorOf(caller.principal)];
    await spendRateOf(host, caller.principal);
    const first = (await store.records.swap(claim, null, by, RETRIED_MS)) ? by : await store.records.get(claim);
    if (first !== by) throw new Refusal('conflict', `Thread ${id} was already retried by ${first}.`);
    const fork = await runtime.fork(id, caller.principal, { key: 'retry' }).catch(async (error) => {
      if (error instanceof Refusal && error.code !== 'unavailable') await store.records.swap(claim, by, null);
      throw error;
    });
    await runtime.dismiss(id, caller.principal);
    return { fork: fork.id };
  }

  return endpoint({
    name: 'dealWith',
    method: 'POST',
    path: '/v1/attention',
    summary: 'Retry, cancel or dismiss many threads that need attention. Each has a result of its own',
    body: dealing,
    returns: 'Dealt',
    async handle({ caller, body: { action, threads } }) {
      const results = await Promise.all(
        [...new Set(threads)].map(async (threadId) => {
          try {
            return { threadId, ...(await deal(caller, action, threadId)) };
          } catch (error) {
            if (error instanceof Refusal || error instanceof HttpError) return { threadId, error: error.message };
            throw error;
          }
        }),
      );
      const dealtWith = results.filter((result) => !('error' in result)).map(({ threadId }) => threadId);
      log.info({ action, threads: dealtWith, by: actorOf(caller.principal) }, 'Threads were dealt with.');
      return results;
    },
  });
}
