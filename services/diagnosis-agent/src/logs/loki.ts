import type { HttpClient } from '@outerloop/integrations';
import { ToolFailed } from '@outerloop/sdk';
import { Scanner } from './scanner.ts';
import { Clock } from './stamps.ts';
import type { Tally } from './tally.ts';

/** Loki's default for the most lines in one reply. */
const PAGE = 5_000;
const MOST_LINES = 30_000;
const LONGEST_LINE = 4_000;
const TROUBLE_ONLY = '|~ `(?i)err|warn|fatal|panic|crit|exception|fail|level":[456]0|[ :=]5\\d\\d\\b|错误|异常|失败`';

interface Entry {
  nanos: bigint;
  line: string;
  key: string;
}

const toNanos = (ms: number) => BigInt(Math.floor(ms)) * 1_000_000n;
const toMs = (nanos: bigint) => Number(nanos / 1_000_000n);

/** Counts the entries of a Loki stream selector. Where there are too many, it takes only those that look like trouble. */
export async function scanLoki(loki: HttpClient, selector: string, tally: Tally, signal?: AbortSignal): Promise<void> {
  const [start, end] = [toNanos(tally.period.from), toNanos(tally.period.until + 1)];

  async function page(query: string, end: bigint, limit = PAGE, direction = 'backward'): Promise<Entry[]> {
    const parameters = { query, start: String(start), end: String(end), limit, direction };
    const reply = await loki.get('/loki/api/v1/query_range', { query: parameters, signal });
    if (reply?.data?.resultType !== 'streams') throw new ToolFailed(`Loki did not answer ${selector} with log lines.`);
    const streams: { stream: object; values: [string, string][] }[] = reply.data.result ?? [];
    return streams.flatMap(({ stream, values }) => {
      const key = JSON.stringify(stream);
      return values.map(([nanos, line]) => ({ nanos: BigInt(nanos), line: line.slice(0, LONGEST_LINE), key }));
    });
  }

  /** `crowded`: an instant filled a whole page, and Loki has no way to ask for the rest of it. */
  async function newest(query: string): Promise<{ entries: Entry[]; cut: boolean; crowded: boolean }> {
    const entries: Entry[] = [];
    let crowded = false;
    for (let before: bigint | undefined = end; before !== undefined && entries.length <= MOST_LINES; ) {
      const some = (await page(query, before)).sort((a, b) => Number(b.nanos - a.nanos));
      // A full page may end among entries of one instant, so that instant is left to the next page. `end` is exclusive.
      const oldest: bigint | undefined = some[PAGE - 1]?.nanos;
      const whole = some.filter(({ nanos }) => oldest === undefined || nanos > oldest);
      entries.push(...(whole.length > 0 ? whole : some));
      crowded ||= whole.length === 0 && some.length > 0;
      before = oldest !== undefined && whole.length > 0 ? oldest + 1n : oldest;
    }
    return { entries: entries.slice(0, MOST_LINES), cut: entries.length > MOST_LINES, crowded };
  }

  const literal = tally.contains?.replace(/[.*+?^${}()|[\]\\]/g, '\\$&');
  let found = await newest(literal ? `${selector} |~ ${JSON.stringify(`(?i)${literal}`)}` : selector);
  const narrowed = found.cut && !literal;
  if (narrowed) {
    tally.notes.push('Loki has too many lines in this period, so only those that look like trouble were read.');
    found = await newest(`${selector} ${TROUBLE_ONLY}`);
  }
  if (found.crowded) tally.notes.push(`Loki gives ${PAGE} lines of one instant at most, so some may be missing.`);
  if (found.cut) tally.notes.push('Loki has too many lines in this period, so only the newest were read.');
  else if (narrowed || literal) {
    // The lines that were filtered out still show how far the logs reach.
    const ends = [...(await page(selector, end, 1, 'forward')), ...(await page(selector, end, 1))];
    for (const { nanos } of ends) tally.covers(toMs(nanos));
  }

  const scanner = new Scanner(tally, new Clock('UTC', tally.period.until));
  // Each stream in turn, so that a stack stays with its first line.
  const order = (a: Entry, b: Entry) => (a.key === b.key ? Number(a.nanos - b.nanos) : a.key < b.key ? -1 : 1);
  for (const { line, nanos } of found.entries.sort(order)) scanner.lines(Buffer.from(line), toMs(nanos));
  scanner.end();
}
