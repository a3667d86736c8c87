/** A whole number of a currency's smallest unit, by ISO 4217. */
export interface Money {
  minor: number;
  currency: string;
}

const NO_DECIMALS = new Set('BIF CLP DJF GNF ISK JPY KMF KRW PYG RWF UGX VND VUV XAF XOF XPF'.split(' '));
const THREE_DECIMALS = new Set('BHD IQD JOD KWD LYD OMR TND'.split(' '));
/** The most lines that a claim may have, each this large, still add up exactly. */
const LARGEST_MINOR = 90_000_000_000;

let codes: Set<string> | undefined;

export function isCurrency(code: string): boolean {
  codes ??= new Set(Intl.supportedValuesOf('currency'));
  return codes.has(code);
}

export const decimalsOf = (currency: string): number =>
  NO_DECIMALS.has(currency) ? 0 : THREE_DECIMALS.has(currency) ? 3 : 2;

/** Turns digits such as `-12.345` into minor units, halves away from zero. Nothing, if that is too large to add up. */
export const toMinor = (decimal: string, currency: string) => scaled(decimal, decimalsOf(currency));

/** The same, for a given number of decimal places. */
export function scaled(decimal: string, places: number): { minor: number; rounded: boolean } | undefined {
  const negative = decimal.startsWith('-');
  const point = decimal.indexOf('.');
  const whole = decimal.slice(Number(negative), point < 0 ? undefined : point);
  const fraction = point < 0 ? '' : decimal.slice(point + 1);
  const rest = fraction.slice(places);
  const size = Number(`${whole}${fraction.slice(0, places).padEnd(places, '0')}`) + (rest >= '5' ? 1 : 0);
  if (!(size <= LARGEST_MINOR)) return;
  return { minor: negative && size > 0 ? -size : size, rounded: rest !== '' && /[1-9]/.test(rest) };
}

/** `1234.50`, with no grouping, so that nobody reads it in another way. */
export function toDecimal({ minor, currency }: Money): string {
  const places = decimalsOf(currency);
  const digits = String(Math.abs(minor)).padStart(places + 1, '0');
  const point = digits.length - places;
  return `${minor < 0 ? '-' : ''}${digits.slice(0, point)}${places > 0 ? '.' : ''}${digits.slice(point)}`;
}

export const formatMoney = (money: Money): string => `${toDecimal(money)} ${money.currency}`;

/** One total for each currency, in the order of their codes. */
export function totalsOf(amounts: Iterable<Money | undefined>): Money[] {
  const sums = new Map<string, number>();
  for (const money of amounts) if (money) sums.set(money.currency, (sums.get(money.currency) ?? 0) + money.minor);
  return [...sums.keys()].sort().map((currency) => ({ minor: sums.get(currency) ?? 0, currency }));
}

export const formatTotals = (totals: readonly Money[]): string => totals.map(formatMoney).join(' and ') || 'nothing';
