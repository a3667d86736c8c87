import { locale } from './index.ts';

const numbers = (options: Intl.NumberFormatOptions) => new Intl.NumberFormat(locale, options).format;

function times(options: Intl.DateTimeFormatOptions) {
  const { format } = new Intl.DateTimeFormat(locale, options);
  return (time: string | number) => format(new Date(time));
}

const tenths = numbers({ maximumFractionDigits: 1 });
export const number = (value: number): string => tenths(value < 100 ? value : Math.round(value));
export const percent = numbers({ style: 'percent', maximumFractionDigits: 1 });
const USD = { style: 'currency', currency: 'USD', currencyDisplay: 'narrowSymbol' } as const;
const [cents, fractions] = [numbers(USD), numbers({ ...USD, maximumSignificantDigits: 2 })];
export const dollars = (amount: number): string => (amount > 0 && amount < 0.1 ? fractions : cents)(amount);

export const dateTime = times({ dateStyle: 'medium', timeStyle: 'medium', hourCycle: 'h23' });
export const date = times({ dateStyle: 'medium' });
export const clock = times({ timeStyle: 'medium', hourCycle: 'h23' });
export const hour = times({ timeStyle: 'short', hourCycle: 'h23' });
export const day = times({ month: 'short', day: 'numeric' });
/** Statistics are kept by UTC days, which west of Greenwich begin on the day before. */
export const utcDay = times({ month: 'short', day: 'numeric', timeZone: 'UTC' });

const UNITS = [
  ['day', 86_400_000],
  ['hour', 3_600_000],
  ['minute', 60_000],
  ['second', 1_000],
] as const;

const unitOf = (ms: number) => UNITS.find(([, size]) => Math.abs(ms) >= size);

export function duration(ms: number): string {
  const [unit, size] = unitOf(ms) ?? ['millisecond', 1];
  return numbers({ style: 'unit', unit, unitDisplay: 'narrow', maximumFractionDigits: size > 1 ? 1 : 0 })(ms / size);
}

const relative = new Intl.RelativeTimeFormat(locale, { style: 'short', numeric: 'auto' });

export function fromNow(time: string): string {
  const ms = Date.parse(time) - Date.now();
  const [unit, size] = unitOf(ms) ?? ['second', 1_000];
  return relative.format(Math.trunc(ms / size), unit);
}

/** Spells out the characters that have no shape or turn text round, so that an approver sees what is there. */
export const visible = (text: string): string =>
  text.replace(/(?![\n\t\u200d])[\p{Cc}\p{Cf}]/gu, (mark) => `\\u{${mark.codePointAt(0)?.toString(16)}}`);

/** The start of a text's first line, with a mark if there is more. */
export function headline(text: string, length: number): string {
  const start = new RegExp(`^.{0,${length}}`, 'u').exec(text)?.[0] ?? '';
  return start === text ? text : `${start.trimEnd()}…`;
}

/** `person:lead` is "lead". */
export const nameOf = (actor: string): string => actor.replace(/^\w+:/, '');

export const shortId = (id: string): string => id.slice(0, 8);

/** The parts of a line of small print. */
export const joined = (...parts: unknown[]): string => parts.filter(Boolean).join(' · ');
