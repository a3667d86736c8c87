import { DAY_MS, HOUR_MS, MINUTE_MS } from '@outerloop/integrations';
import { ToolFailed, z } from '@outerloop/sdk';
import type { Period } from './logs/tally.ts';

const UNITS_MS = { s: 1_000, m: MINUTE_MS, h: HOUR_MS, d: DAY_MS };
const AGO = /^(\d{1,4}(?:\.\d+)?)([smhd])$/;

/** To the second, in UTC. */
export const iso = (time: number): string => `${new Date(time).toISOString().slice(0, 19)}Z`;

export const momentSchema = z
  .string()
  .refine(
    (text) => AGO.test(text) || z.iso.datetime({ offset: true }).safeParse(text).success,
    'must be a time such as 2027-01-04T12:00:00Z, or how long ago, such as 30m, 2h or 1d',
  );

export const periodFields = {
  since: momentSchema
    .optional()
    .describe('ISO time, or ago ("30m", "2h"). Default: the latest deploy if within a day, else 1h'),
  until: momentSchema.optional().describe('Default: now'),
};

export function timeOf(moment: string, now: number): number {
  const [, count, unit] = AGO.exec(moment) ?? [];
  return unit ? now - Number(count) * UNITS_MS[unit as keyof typeof UNITS_MS] : Date.parse(moment);
}

/** The trouble, and before it a stretch that is as long, and at least an hour. */
export function periodOf(input: { since?: string | undefined; until?: string | undefined }, now = Date.now()): Period {
  const until = input.until ? timeOf(input.until, now) : now;
  const since = input.since ? timeOf(input.since, now) : until - HOUR_MS;
  if (since > until) throw new ToolFailed(`since: ${iso(since)} is after ${iso(until)}.`);
  return { from: since - Math.max(HOUR_MS, until - since), since, until };
}
