import { DAY_MS } from '@outerloop/integrations';
import { type Cell, fold } from './text.ts';

export type DateOrder = 'day-first' | 'month-first';

/** The day that a cell names, as `2026-04-03`, under each order that it can be read in. */
export interface Day extends Partial<Record<DateOrder, string>> {
  /** It gave no year, so this is the latest such day that has come. */
  yearless?: boolean;
}

const LONGEST = 60;
/** Spreadsheets count days from here. */
const SERIAL_ZERO = Date.UTC(1899, 11, 30);
const TIME =
  /(?:t|,? (?:at )?|(?<=日))(?:[上下]午 ?)?\d\d?:\d\d(?::\d\d(?:\.\d+)?)? ?(?:[ap]\.?m\.?)? ?(?:z|utc|gmt)?(?: ?[-+]\d\d:?\d\d)?$/;
const WEEKDAY =
  /^(?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:day)?\b[.,]* ?| ?\(?(?:星期|周)[一二三四五六日天]\)?/;
const YEAR_FIRST = /^(\d{4}|\d\d(?= ?年)) ?[-/.年 ] ?(\d\d?) ?[-/.月 ] ?(\d\d?) ?[日号.]?$/;
const COMPACT = /^(\d{4})(\d\d)(\d\d)$/;
const NUMERIC = /^(\d\d?) ?[-/.] ?(\d\d?)(?: ?[-/.] ?(\d{4}|\d\d)|\.)?$/;
const CHINESE_YEARLESS = /^(\d\d?) ?月 ?(\d\d?) ?[日号]?$/;
const [DAY, NAME, YEAR, GAP] = [
  String.raw`(?<day>\d\d?)(?:st|nd|rd|th|er)?`,
  String.raw`(?<name>\p{L}{3,})`,
  String.raw`(?<year>\d{4}|\d\d)`,
  '[-/., ]*(?:(?:of|de) )?',
];
const NAMED = [
  `${DAY}${GAP}${NAME}(?:${GAP}${YEAR}|\\.)?`,
  `${NAME}${GAP}${DAY}(?:[-/., ]+${YEAR})?`,
  String.raw`(?<year>\d{4})${GAP}${NAME}${GAP}${DAY}`,
].map((form) => new RegExp(`^${form}$`, 'u'));

let monthNames: [string, number][] | undefined;

/** A month's name, or the start of it, in the languages whose spreadsheets spell it in Latin letters. */
function monthOf(name: string): number {
  monthNames ??= ['en', 'de', 'fr', 'es', 'it', 'nl', 'pt'].flatMap((language) =>
    (['long', 'short'] as const).flatMap((month) => {
      const { format } = new Intl.DateTimeFormat(language, { month, timeZone: 'UTC' });
      return Array.from({ length: 12 }, (_, at): [string, number] => [fold(format(Date.UTC(2000, at))), at + 1]);
    }),
  );
  const start = fold(name);
  const [month = 0, other] = new Set(monthNames.filter(([full]) => full.startsWith(start)).map(([, month]) => month));
  return other ? 0 : month;
}

export const isoDay = (time: number): string => new Date(time).toISOString().slice(0, 10);

function dayOf(year: string | undefined, month: number, day: number, today: string): string | undefined {
  const thisYear = Number(today.slice(0, 4));
  const inYear = (full: number) => {
    const date = new Date(Date.UTC(full, month - 1, day));
    const real = full >= 1970 && full < 2200 && date.getUTCMonth() === month - 1 && date.getUTCDate() === day;
    return real ? isoDay(date.getTime()) : undefined;
  };
  if (year) return inYear(Number(year) + (year.length === 2 ? 2000 : 0));
  return [inYear(thisYear), inYear(thisYear - 1)].find((date) => date && date <= today);
}

const certain = (date: string | undefined, yearless = false): Day | undefined =>
  date ? { 'day-first': date, 'month-first': date, yearless } : undefined;

/** Reads one date, or nothing. A time of day is dropped, and no time zone is applied. */
export function readDay(cell: Cell, today: string): Day | undefined {
  if (cell instanceof Date) return readDay(cell.toJSON()?.slice(0, 10), today);
  const raw = String(cell ?? '');
  if (raw.length > LONGEST) return;
  const spaced = raw.normalize('NFKC').toLowerCase().replace(/\s+/g, ' ').trim().replace(/^'/, '');
  const text = spaced.replace(TIME, '').replace(WEEKDAY, '').trim();

  if (/^[3-6]\d{4}(?:[.,]\d+)?$/.test(text)) return certain(isoDay(SERIAL_ZERO + Number.parseInt(text, 10) * DAY_MS));
  const [, year, month, day] = YEAR_FIRST.exec(text) ?? COMPACT.exec(text) ?? [];
  if (year) return certain(dayOf(year, Number(month), Number(day), today));
  const chinese = CHINESE_YEARLESS.exec(text);
  if (chinese) return certain(dayOf(undefined, Number(chinese[1]), Number(chinese[2]), today), true);

  const [, first, second, last] = NUMERIC.exec(text) ?? [];
  if (first && typeof cell === 'string') {
    const dayFirst = dayOf(last, Number(second), Number(first), today);
    const monthFirst = dayOf(last, Number(first), Number(second), today);
    return (dayFirst ?? monthFirst) ? { 'day-first': dayFirst, 'month-first': monthFirst, yearless: !last } : undefined;
  }
  const named = NAMED.map((form) => form.exec(text)?.groups).find(Boolean);
  return named && certain(dayOf(named.year, monthOf(named.name ?? ''), Number(named.day), today), !named.year);
}

/** The orders that a column's dates prove, as 31/01 proves the day first. Two mean that the column is mixed. */
export const ordersOf = (days: readonly (Day | undefined)[]): DateOrder[] => [
  ...(days.some((day) => day && !day['month-first']) ? (['day-first'] as const) : []),
  ...(days.some((day) => day && !day['day-first']) ? (['month-first'] as const) : []),
];

export const spellDay = (date: string): string =>
  new Date(date).toLocaleDateString('en-GB', { dateStyle: 'long', timeZone: 'UTC' });
