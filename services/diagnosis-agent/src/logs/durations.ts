const NAME = '(?:duration|latency|elapsed|took|time_?taken|response_?time)';
const VALUE = '"?[=:] ?"?';
/** What stands before a duration, and how many milliseconds its unit is where the number itself names none. */
const LEADS: [RegExp, number][] = [
  [new RegExp(`\\b(?:(?:${NAME}_?)?(?:ms|millis)|responseTime)${VALUE}(?=\\d)`, 'i'), 1],
  [new RegExp(`\\b(?:request_time|${NAME}_?(?:s|secs?|seconds))${VALUE}(?=\\d)`, 'i'), 1_000],
  [new RegExp(`\\b(?:${NAME}(?:${VALUE}| )|(?:completed|finished|done|OK|\\d{3}) in )(?=[\\d.]+ ?[mun]?s\\b)`, 'i'), 1],
];
const UNIT = / ?[mun]?s\b/y;
const [POINT, ZERO] = [46, 48];

/** Where a line says how long its work took. A number whose unit is not stated is left alone. */
export function findDuration(line: string): { index: number; unitMs: number } | undefined {
  for (const [lead, unitMs] of LEADS) {
    const match = lead.exec(line);
    if (match) return { index: match.index + match[0].length, unitMs };
  }
}

/** The duration at `index` in milliseconds, or NaN. It makes no strings, since it runs for every line. */
export function readDuration(text: string, index: number, unitMs: number): number {
  let at = index;
  let digits = 0;
  let scale = 0;
  for (; ; at++) {
    const code = text.charCodeAt(at);
    if (code >= ZERO && code < ZERO + 10) {
      digits = digits * 10 + code - ZERO;
      scale *= 10;
    } else if (code === POINT && scale === 0 && at > index) scale = 1;
    else break;
  }
  if (at === index) return Number.NaN;
  const value = digits / (scale || 1);
  UNIT.lastIndex = at;
  if (!UNIT.test(text)) return value * unitMs;
  const prefix = text[UNIT.lastIndex - 2];
  return value * (prefix === 'm' ? 1 : prefix === 'u' ? 1e-3 : prefix === 'n' ? 1e-6 : 1_000);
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
