import { Refusal, sumCounts, summariseCounts } from '@outerloop/core';
import { PERIOD_MS, periodStart } from '@outerloop/event-store';
import type { Host } from '@outerloop/service';
import { z } from 'zod';
import type { Access } from '../api/access.ts';
import { type Endpoint, endpoint } from '../api/endpoint.ts';

const RANGES = {
  '24h': { period: 'hour', points: 24 },
  '7d': { period: 'day', points: 7 },
  '30d': { period: 'day', points: 30 },
} as const;

/** The latest periods of a range, oldest first, each with its counts by `agent:prompt`. */
async function periodsOf({ store }: Host, { period, points }: (typeof RANGES)[keyof typeof RANGES]) {
  const last = periodStart(period, store.now());
  const starts = Array.from({ length: points }, (_, index) => last - (points - 1 - index) * PERIOD_MS[period]);
  return { starts, periods: await Promise.all(starts.map((start) => store.stats(period, start))) };
}

export const metricsEndpoint = (host: Host, access: Access): Endpoint =>
  endpoint({
    name: 'metrics',
    method: 'GET',
    path: '/v1/agents/:name/metrics',
    summary: "Read an agent's nine metrics and five kinds of failure over time, by prompt version",
    query: z.strictObject({ range: z.enum(['24h', '7d', '30d']).default('24h') }),
    returns: 'Metrics',
    async handle({ caller, params: { name }, query }) {
      await access.agent(name);
      if (!(await access.owns(caller, name))) {
        throw new Refusal('forbidden', "Only admins and the agent's owners may read its metrics.");
      }
      const { starts, periods } = await periodsOf(host, RANGES[query.range]);
      const groups = [...new Set(periods.flatMap(Object.keys))].filter((group) => group.startsWith(`${name}:`));

      const seriesOf = (among: string[]) => {
        const counts = periods.map((period) => sumCounts(among.map((group) => period[group] ?? {})));
        const points = counts.map(summariseCounts).map((metrics) => (metrics.threads > 0 ? metrics : null));
        return { total: summariseCounts(sumCounts(counts)), points };
      };
      return {
        times: starts.map((start) => new Date(start).toISOString()),
        ...seriesOf(groups),
        versions: groups.map((group) => ({ prompt: group.slice(name.length + 1) || null, ...seriesOf([group]) })),
      };
    },
  });
