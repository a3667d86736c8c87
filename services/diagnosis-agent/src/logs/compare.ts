import { MINUTE_MS } from '@outerloop/integrations';
import { clip } from '@outerloop/sdk';
import { iso } from '../time.ts';
import type { Level } from './entry.ts';
import type { Pattern } from './patterns.ts';
import type { Tally } from './tally.ts';

/** A result stays under this many characters, so that a model sees it whole. */
const ROOM = 5_500;
const MOST_ROUTINE = 4;
/** A silence says something only if this many entries were to be expected in it. */
const EXPECTED = 5;

/** `rare`: too few entries to tell. `uncompared`: the logs do not reach back far enough to tell. */
export type Trend = 'new' | 'rising' | 'slower' | 'rare' | 'uncompared' | 'steady' | 'stopped';

export interface Finding {
  level: Level;
  trend: Trend;
  /** Left out where the sample says the same. */
  pattern?: string | undefined;
  before: number;
  during: number;
  /** When a new pattern first came, or about when a rising one rose. */
  began?: string | undefined;
  last?: string | undefined;
  /** How long the work took, where its entries say. */
  ms?: Record<'before' | 'during', { mean: number; max: number } | undefined> | undefined;
  sample: string;
  stack?: string[] | undefined;
}

export type LogComparison = ReturnType<typeof compare>;

/** The patterns that matter most, each compared with the time before the trouble. */
export function compare(tally: Tally) {
  const { from, since, until } = tally.period;
  const all = tally.patterns.all().filter(({ before, during }) => before + during > 0);
  const totals = (part: 'before' | 'during') => {
    const sum = (some: Pattern[]) => some.reduce((total, pattern) => total + pattern[part], 0);
    const [entries, errors] = [sum(all), sum(all.filter(({ level }) => level === 'error'))];
    return { entries, errors, errorPercent: errors > 0 ? Number(((100 * errors) / entries).toPrecision(3)) : 0 };
  };
  const [before, during] = [totals('before'), totals('during')];
  const ranked = all
    .map((pattern) => describe(pattern, tally, during.entries / before.entries))
    .sort((a, b) => rank(a) - rank(b) || b.during - a.during);
  const patterns: Finding[] = [];
  let [room, routine] = [ROOM, MOST_ROUTINE];
  for (const finding of ranked) {
    if (finding.level === 'info' && !tally.contains && routine-- <= 0) continue;
    room -= JSON.stringify(finding).length;
    if (room >= 0) patterns.push(finding);
  }
  const notes = [...tally.notes];
  if (tally.undated > 0) notes.push(`${tally.undated} entries have no date, so they may be from any time.`);
  const empty = tally.first === Infinity && tally.oldest < Infinity;
  if (empty)
    notes.push(`Nothing was logged in this period. The logs run from ${iso(tally.oldest)} to ${iso(tally.newest)}.`);
  const start = Math.min(since, Math.max(from, tally.first));
  const minutes = (ms: number) => Number((ms / MINUTE_MS).toFixed(1));
  return {
    before: { from: iso(start), to: iso(since), minutes: minutes(since - start), ...before },
    during: { from: iso(since), to: iso(until), minutes: minutes(until - since), ...during },
    caution: cautionOn(before.entries, during.entries, (since - start) / (until - since)),
    /** Set where the logs end before the trouble starts. */
    logsEndAt: tally.newest > 0 && tally.newest < since ? new Date(tally.newest).toISOString() : undefined,
    patterns,
    patternsLeftOut: ranked.length - patterns.length || undefined,
    notes: notes.length > 0 ? notes : undefined,
  };
}

function cautionOn(before: number, during: number, lengths: number): string | undefined {
  if (during === 0) return;
  if (before === 0) return 'Nothing was logged in "before", so there is nothing earlier to compare with.';
  if (lengths < 0.5) return '"before" is far shorter than "during": compare shares and trends, not counts.';
}

/** Errors that changed, warnings that changed, other errors, and then the rest. */
function rank({ level, trend }: Finding): number {
  if (trend === 'slower' && level !== 'error') return 3;
  const changed = trend === 'new' || trend === 'rising';
  const byLevel = { error: changed ? 0 : 2, warn: changed ? 1 : 4, info: changed || trend === 'rare' ? 5 : 7 }[level];
  return trend === 'stopped' ? (level === 'info' ? 6 : 4.5) : byLevel;
}

/** `growth` is how many times as many entries the trouble has as the time before it. */
function describe(pattern: Pattern, tally: Tally, growth: number): Finding {
  const { level, before, during, sample, last, took } = pattern;
  let { trend, began } = trendOf(pattern, tally);
  // A routine line that keeps its share of a busier log is only traffic.
  if (trend === 'rising' && level === 'info' && !(during > 2 * before * growth)) [trend, began] = ['steady', undefined];
  if (trend === 'steady' && isSlower(pattern)) trend = 'slower';
  const text = clip(pattern.words.join(' '), 200);
  return {
    level,
    trend,
    pattern: text === sample?.message ? undefined : text,
    before,
    during,
    began: began === undefined ? undefined : iso(began),
    last: last > 0 ? iso(last) : undefined,
    ms:
      took.before.count + took.during.count > 0
        ? { before: took.before.summary(), during: took.during.summary() }
        : undefined,
    sample: sample?.message ?? '',
    stack: sample?.more.length && level !== 'info' ? sample.more : undefined,
  };
}

/** At least twice as slow, by enough for a person to notice. */
function isSlower({ took: { before, during } }: Pattern): boolean {
  const [earlier, later] = [before.sum / before.count, during.sum / during.count];
  return Math.min(before.count, during.count) >= EXPECTED && later >= 2 * earlier && later - earlier >= 20;
}

function trendOf(pattern: Pattern, tally: Tally): { trend: Trend; began?: number } {
  const { before, during, first } = pattern;
  if (during === 0) return { trend: 'stopped' };
  if (first === Infinity) return { trend: 'uncompared' };
  const { since } = tally.period;
  const perMs = (count: number, from: number, to: number) => count / Math.max(1_000, to - from);
  // An error may outlive the start of the deploy that ends it by a moment.
  const expectedLater = perMs(before, tally.first, since) * (tally.last - pattern.last);
  if (pattern.last - since < MINUTE_MS && during < before && expectedLater >= EXPECTED) return { trend: 'stopped' };
  const expectedEarlier = perMs(before + during, first, tally.last) * (first - tally.first);
  const quietBefore = before === 0 && (since - tally.first >= 5 * MINUTE_MS || expectedEarlier >= EXPECTED);
  if (quietBefore || (before + during >= EXPECTED && expectedEarlier >= 4 * EXPECTED)) {
    return { trend: 'new', began: first };
  }
  const rise = steepestRise(pattern, tally);
  if (rise !== undefined) return { trend: 'rising', began: rise };
  if (before === 0) return { trend: 'uncompared' };
  if (Math.max(before, during) < EXPECTED) return { trend: 'rare' };
  const usual = perMs(before, tally.first, since) * Math.max(1_000, tally.last - since);
  return isSurge(during, usual) > 0 ? { trend: 'rising', began: since } : { trend: 'steady' };
}

/** How unlikely a count is, in standard deviations, where it is at least three times the usual. Else 0. */
function isSurge(count: number, usual: number): number {
  const deviations = (count - usual) / Math.sqrt(usual + 1);
  return count >= 3 * usual && deviations >= 5 ? deviations : 0;
}

/** The moment after which a pattern is most clearly commoner than before it. */
function steepestRise(
  { slices, before, during }: Pattern,
  { period, sliceMs, first, last }: Tally,
): number | undefined {
  const total = before + during;
  let best = { gain: 0, at: undefined as number | undefined };
  let earlier = 0;
  slices.forEach((count, slice) => {
    const at = period.from + slice * sliceMs;
    const share = (at - first) / (last - first);
    if (share > 0.02 && share < 1 && isSurge(total - earlier, ((earlier + 1) / share) * (1 - share))) {
      // The log-likelihood of two Poisson rates that change here, over that of one.
      const part = (seen: number, share: number) => (seen > 0 ? seen * Math.log(seen / (total * share)) : 0);
      const gain = part(earlier, share) + part(total - earlier, 1 - share);
      if (gain > best.gain) best = { gain, at };
    }
    earlier += count;
  });
  // A rise in the slice that the trouble starts in is dated to that start.
  return best.at !== undefined && Math.abs(best.at - period.since) < sliceMs
    ? Math.max(best.at, period.since)
    : best.at;
}
