import { HOUR_MS, MINUTE_MS } from '@outerloop/integrations';

const NAME = '(?:duration|latency|elapsed|took|time_?taken|response_?time)';
/** µ and μ, as their bytes of UTF-8. */
const MICRO = '\xc2\xb5|\xce\xbc';
const VALUE = '"?[=:] ?"?';
/** What stands before a duration, and how many milliseconds its unit is where the number itself names none. */
const LEADS: [RegExp, number][] = [
  [new RegExp(`\\b(?:(?:${NAME}_?)?(?:ms|millis)|responseTime)${VALUE}(?=\\d)`, 'i'), 1],
  [new RegExp(`\\b(?:request_time|${NAME}_?(?:s|secs?|seconds))${VALUE}(?=\\d)`, 'i'), 1_000],
  [
    new RegExp(
      `\\b(?:${NAME}(?:${VALUE}| )|(?:completed|finished|done|OK|\\d{3}) in )(?=\\d[\\d.,hm]*(?:e[-+]?\\d+)? ?(?:[mun]|${MICRO})?s\\b)`,
      'i',
    ),
    1,
  ],
];
const UNIT = new RegExp(` ?(?:[mun]|${MICRO})?s\\b`, 'y');
const UNITS_MS: Record<string, number> = { m: 1, u: 1e-3, '\xb5': 1e-3, '\xbc': 1e-3, n: 1e-6 };
/** The rarer spellings: 1.2e-05, 1,200, and Go's 1h2m3.5s. */
const RARE = /(?:(\d+)h(?=\d))?(?:(\d+)m(?=\d))?(\d+(?:,\d{3}(?!\d))*(?:\.\d+)?(?:e[-+]?\d+)?)/iy;
const [COMMA, POINT, ZERO, SMALL_E, SMALL_H, SMALL_M] = [44, 46, 48, 101, 104, 109];
const isDigit = (code: number) => code >= ZERO && code < ZERO + 10;

/** Where a line says how long its work took. A number whose unit is not stated is left alone. */
export function findDuration(line: string): { index: number; unitMs: number } | undefined {
  for (const [lead, unitMs] of LEADS) {
    const match = lead.exec(line);
    if (match) return { index: match.index + match[0].length, unitMs };
  }
}

/** The duration at `index` in milliseconds, or NaN. It seldom makes strings, since it runs for every line. */
export function readDuration(text: string, index: number, unitMs: number): number {
  let at = index;
  let digits = 0;
  let scale = 0;
  for (; ; at++) {
    const code = text.charCodeAt(at);
    if (isDigit(code)) {
      digits = digits * 10 + code - ZERO;
      scale *= 10;
    } else if (code === POINT && scale === 0 && at > index) scale = 1;
    else break;
  }
  if (at === index) return Number.NaN;
  const next = text.charCodeAt(at);
  const joins = next === COMMA || next === SMALL_H || next === SMALL_M;
  const isRare = (next | 32) === SMALL_E || (joins && isDigit(text.charCodeAt(at + 1)));
  if (!isRare) return (digits / (scale || 1)) * unitAt(text, at, unitMs);
  RARE.lastIndex = index;
  const [, hours = 0, minutes = 0, rest = ''] = RARE.exec(text) ?? [];
  const value = Number(rest.replaceAll(',', '')) * unitAt(text, RARE.lastIndex, unitMs);
  return Number.isFinite(value) ? Number(hours) * HOUR_MS + Number(minutes) * MINUTE_MS + value : Number.NaN;
}

function unitAt(text: string, index: number, otherwise: number): number {
  if (text.startsWith('ms', index)) return 1;
  UNIT.lastIndex = index;
  return UNIT.test(text) ? (UNITS_MS[text[UNIT.lastIndex - 2] as string] ?? 1_000) : otherwise;
}

export class Durations {
  count = 0;
  sum = 0;
  max = 0;

  add(sum: number, count = 1, max = sum): void {
    this.count += count;
    this.sum += sum;
    if (max > this.max) this.max = max;
  }

  summary(): { mean: number; max: number } | undefined {
    const round = (ms: number) => (ms < 10 ? Number(ms.toFixed(1)) : Math.round(ms));
    return this.count > 0 ? { mean: round(this.sum / this.count), max: round(this.max) } : undefined;
  }
}
