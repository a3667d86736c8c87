import { HOUR_MS } from '@outerloop/integrations';

const MONTHS = 'JanFebMarAprMayJunJulAugSepOctNovDec';
const MONTH = `(${MONTHS.match(/.../g)?.join('|')})`;
/** Only names with one meaning. CST and IST have several, so they are read in the configured zone. */
const ZONE_HOURS: Record<string, number> = {
  ...{ Z: 0, UTC: 0, GMT: 0, CET: 1, CEST: 2, EET: 2, EEST: 3, HKT: 8, SGT: 8, JST: 9, KST: 9, AEST: 10, AEDT: 11 },
  ...{ EST: -5, EDT: -4, MST: -7, MDT: -6, PST: -8, PDT: -7 },
};
const ZONE = `(?: ?(?:GMT|UTC)?([+-]\\d\\d:?\\d\\d|(?<! )[+-]\\d\\d)\\b| ?(${Object.keys(ZONE_HOURS).join('|')})\\b)?`;
/** Seven groups: hour, minute, second, fraction, AM or PM, offset, zone name. */
const TIME = `(\\d\\d?):(\\d\\d):(\\d\\d)(?:[.,](\\d{1,9}))?(?: ?([AP]M)\\b)?${ZONE}`;
/** 年, 月 and 日, as their bytes of UTF-8. */
const HAN = '\xe5\xb9\xb4|\xe6\x9c\x88|\xe6\x97\xa5';

type Day = [year: number, month: number, day: number];

/** A way of writing a time. `pattern` is sticky; the groups of `TIME` start at number `time`. */
export interface Format {
  pattern: RegExp;
  search: RegExp;
  time: number;
  /** The days that the text may mean, given the year in which the file was last written. */
  days?(match: string[], year: number): Day[];
}

const format = (source: string, time: number, days?: Format['days']): Format => ({
  pattern: new RegExp(source, 'y'),
  search: new RegExp(`(?<![A-Za-z\\d])${source}`),
  time,
  days,
});
const month = (name = '') => MONTHS.indexOf(name) / 3 + 1;
const day = (...parts: (string | number | undefined)[]) => parts.map(Number) as Day;
const lately = (year: number, ...rest: (string | number | undefined)[]) => [day(year, ...rest), day(year - 1, ...rest)];

const FORMATS = [
  // 2027-01-04T12:00:00Z, 2027/01/04 12:00:00,123, 2027年1月4日 12:00:00
  format(`(\\d{4})(?:[-/.]|${HAN})(\\d\\d?)(?:[-/.]|${HAN})(\\d\\d?)(?:${HAN})?(?:[T_\t]| - | +)${TIME}`, 4, (m) => [
    day(m[1], m[2], m[3]),
  ]),
  // 04/Jan/2027:12:00:00 +0000, 04-Jan-2027 12:00:00.123, 04 Jan 2027 12:00:00 GMT
  format(`(\\d\\d?)[-/ ]${MONTH}[-/ ](\\d{4})[: ]${TIME}`, 4, (m) => [day(m[3], month(m[2]), m[1])]),
  // Jan 4 12:00:00, Jan 04, 2027 1:00:00 PM, Jan 04 12:00:00.123 2027
  format(`${MONTH} +(\\d\\d?),? (?:(\\d{4}),? )?${TIME}(?: (20\\d\\d)\\b)?`, 4, (m, year) =>
    m[3] || m[11] ? [day(m[3] ?? m[11], month(m[1]), m[2])] : lately(year, month(m[1]), m[2]),
  ),
  // 04/01/2027 12:00:00, 1/4/2027, 1:00:00 PM, 04.01.2027 12:00:00
  format(`(\\d\\d?)[-/.](\\d\\d?)[-/.](\\d{4}),? +${TIME}`, 4, (m) => [day(m[3], m[1], m[2]), day(m[3], m[2], m[1])]),
  // I0104 12:00:00.123456, as Kubernetes writes it
  format(`[IWEF](\\d\\d)(\\d\\d) ${TIME}`, 3, (m, year) => lately(year, m[1], m[2])),
];
/** Seconds, milliseconds, microseconds or nanoseconds since 1970. */
const EPOCH = format('([12]\\d{9})(?:\\.(\\d+)|((?:\\d{3}){1,3}))?(?!\\d)', 0);
const TIME_KEY = /(?:^\[?|["\s,{](?:@?timestamp|time|ts|t|@t|date|datetime|asctime|timeMillis)"?[:=] ?"?)(?=\w)/gi;

export interface Stamp {
  format: Format;
  index: number;
  length: number;
}

/** Finds a line's own time: at its start or under a key that names one, else the first that it holds. */
export function findStamp(line: string): Stamp | undefined {
  for (const key of line.matchAll(TIME_KEY)) {
    const index = key.index + key[0].length;
    for (const format of [...FORMATS, EPOCH]) {
      format.pattern.lastIndex = index;
      if (format.pattern.test(line)) return { format, index, length: format.pattern.lastIndex - index };
    }
  }
  let first: Stamp | undefined;
  for (const format of FORMATS) {
    const match = format.search.exec(line);
    if (match && match.index < (first?.index ?? Infinity))
      first = { format, index: match.index, length: match[0].length };
  }
  return first;
}

/** "+08:00", "-0530" or "+08" in milliseconds. */
function offsetMs(text: string): number {
  const minutes = Number(text.slice(1, 3)) * 60 + (text.length > 3 ? Number(text.slice(-2)) : 0);
  return (text[0] === '-' ? -minutes : minutes) * 60_000;
}

/** Turns a time on a zone's wall clocks, given as if it were UTC, into the instant. Default: this machine's zone. */
export function fromWallClock(wall: number, timeZone: string | undefined): number {
  const names = new Intl.DateTimeFormat('en-US', { timeZone, timeZoneName: 'longOffset' });
  const offsetAt = (time: number) => offsetMs(/[+-]\d\d:\d\d/.exec(names.format(time))?.[0] ?? '+00');
  return wall - offsetAt(wall - offsetAt(wall));
}

const BEFORE_FRACTION = /:\d\d[.,]/;
/** This much after a stamp shows whether a zone or a year goes with it. */
const LOOKED_AHEAD = 6;

/** Reads the times of one file. */
export class Clock {
  /** The last match, and the instant at which its hour began: most lines are of the same hour as the one before. */
  #last: string[] = [];
  #hour = Number.NaN;
  /** The last stamp, around its fraction. A busy log has many lines to a second, and those need no parsing. */
  #second: { format: Format; before: string; digits: number; after: string; time: number } | undefined;

  /** `writtenAt` settles a missing year, and whether 04/01 is in April or in January. */
  constructor(
    readonly timeZone: string | undefined,
    readonly writtenAt: number,
  ) {}

  /** The time at `index`, or NaN. */
  read(format: Format, text: string, index: number): number {
    const second = this.#second;
    if (second?.format === format && holds(text, index, second.before)) {
      const from = index + second.before.length;
      const ms = fractionAt(text, from, second.digits);
      if (ms >= 0 && holds(text, from + second.digits, second.after)) return second.time + ms;
    }
    format.pattern.lastIndex = index;
    const match = format.pattern.exec(text);
    if (!match) return Number.NaN;
    if (!format.days) return Number(match[1]) * 1000 + fractionMs(match[2] ?? match[3]);
    const at = format.time;
    let same = match.length === this.#last.length;
    for (let group = 1; same && group < match.length; group++) {
      same = (group > at && group <= at + 3) || match[group] === this.#last[group];
    }
    if (!same) {
      this.#last = match;
      this.#hour = this.#startOfHour(format, match);
    }
    const time = this.#hour + twoDigits(match[at + 1]) * 60_000 + twoDigits(match[at + 2]) * 1000;
    const fraction = match[at + 3] ?? '';
    const from = fraction ? match[0].search(BEFORE_FRACTION) + 4 : 0;
    const ahead = text.slice(format.pattern.lastIndex, format.pattern.lastIndex + LOOKED_AHEAD);
    const after = match[0].slice(from + fraction.length) + ahead.padEnd(LOOKED_AHEAD, '\n');
    this.#second = { format, before: match[0].slice(0, from), digits: fraction.length, after, time };
    return time + fractionMs(fraction);
  }

  #startOfHour({ days, time }: Format, match: string[]): number {
    const [hours, , , , half, offset, zone] = match.slice(time);
    const hour = half ? (Number(hours) % 12) + (half === 'PM' ? 12 : 0) : Number(hours);
    const readings = (days?.(match, new Date(this.writtenAt + 24 * HOUR_MS).getUTCFullYear()) ?? [])
      .filter(([, month, day]) => month >= 1 && month <= 12 && day >= 1 && day <= 31)
      .map(([year, month, day]) => Date.UTC(year, month - 1, day, hour))
      .sort((a, b) => b - a);
    const wall = readings.find((reading) => reading < this.writtenAt + 48 * HOUR_MS) ?? readings.at(-1);
    if (wall === undefined) return Number.NaN;
    if (offset) return wall - offsetMs(offset);
    return zone ? wall - (ZONE_HOURS[zone] ?? 0) * HOUR_MS : fromWallClock(wall, this.timeZone);
  }
}

const digit = (text: string, at: number) => (at < text.length ? text.charCodeAt(at) - 48 : 0);
const twoDigits = (text = '') => digit(text, 0) * 10 + digit(text, 1);
const fractionMs = (text = '') => fractionAt(text, 0, text.length);

/** The milliseconds that `count` digits stand for after a decimal point, or NaN. */
function fractionAt(text: string, from: number, count: number): number {
  let ms = 0;
  for (let place = 0; place < Math.max(count, 3); place++) {
    const value = place < count ? text.charCodeAt(from + place) - 48 : 0;
    if (!(value >= 0 && value <= 9)) return Number.NaN;
    if (place < 3) ms = ms * 10 + value;
  }
  return ms;
}
const holds = (text: string, at: number, part: string) => text.slice(at, at + part.length) === part;
