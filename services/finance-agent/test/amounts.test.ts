import fc from 'fast-check';
import { expect, test } from 'vitest';
import { seeded } from '../../../test/support/properties.ts';
import { toDecimal, toMinor, totalsOf } from '../src/money.ts';
import { isWithin } from '../src/options.ts';
import { readAmount } from '../src/reading/amounts.ts';

test.each([
  ['84.50', { point: '84.50' }],
  ['84,5', { comma: '84.5' }],
  ['1,234', { point: '1234', comma: '1.234' }],
  ['0,125', { comma: '0.125' }],
  ['1.234,50 €', { comma: '1234.50', currencies: ['EUR'] }],
  ["CHF 1'234.50", { point: '1234.50', currencies: ['CHF'] }],
  ['1,23,456.00', { point: '123456.00' }],
  ['(£12.00)', { point: '-12.00', currencies: ['GBP'] }],
  ['12,- €', { point: '12', comma: '12', currencies: ['EUR'] }],
  ['$5.00 CAD', { point: '5.00', currencies: ['CAD'] }],
  ['Rs.50', { point: '50', comma: '50', currencies: ['INR'] }],
  ['１２．５元', { point: '12.5', currencies: ['CNY'] }],
])('reads %s', (text, amount) => expect(readAmount(text)).toEqual(amount));

test.each([
  '',
  'about 12',
  '12 or 13',
  '12k',
  '1.2万',
  '12%',
  '1,23,4',
  '1.2.3',
  '--5',
  '€5 USD',
  '5²',
  '12 34',
  '#REF!',
])('does not guess at "%s"', (text) => expect(readAmount(text)).toBeUndefined());

test('an amount as any locale prints it reads back as that amount', () => {
  const formats = ['en-US', 'en-IN', 'de-DE', 'de-CH', 'fr-FR', 'sv-SE', 'pt-BR', 'nl-NL', 'zh-CN', 'ja-JP'].flatMap(
    (locale) =>
      ['EUR', 'JPY', 'KWD', 'GBP'].flatMap((currency) =>
        [
          { currencyDisplay: 'code' },
          { currencyDisplay: 'code', currencySign: 'accounting' },
          { currencyDisplay: 'narrowSymbol' },
        ].map((style) => ({
          currency,
          mark: (1.5).toLocaleString(locale).includes(',') ? 'comma' : 'point',
          format: new Intl.NumberFormat(locale, { style: 'currency', currency, ...style }),
        })),
      ),
  );
  const property = fc.property(fc.constantFrom(...formats), fc.integer(), ({ currency, mark, format }, minor) => {
    const amount = readAmount(format.format(toDecimal({ minor, currency })));
    expect(amount.currencies).toContain(currency);
    expect(toMinor(amount[mark], currency)).toEqual({ minor, rounded: false });
  });
  fc.assert(property, seeded(3_000));
});

test('no text makes the reader throw, or find digits that are not there', () => {
  const noise = fc.string({ unit: fc.constantFrom(..."0011259.,.,' -()$€元k\u00a0\0"), maxLength: 10 });
  const digits = (text) => text.replace(/\D/g, '').replace(/^0+/, '');
  let read = 0;
  const property = fc.property(fc.oneof(noise, noise, fc.string({ unit: 'binary' })), (text) => {
    const { point, comma } = readAmount(text) ?? {};
    for (const value of [point, comma].filter(Boolean)) {
      read++;
      expect(value).toMatch(/^-?\d+(?:\.\d+)?$/);
      expect(digits(value)).toBe(digits(text.normalize('NFKC')));
    }
  });
  fc.assert(property, seeded(3_000));
  expect(read).toBeGreaterThan(100);
});

test('halves round away from zero, and the largest amount is refused from above only', () => {
  expect(['1.005', '-1.005', '1.0049'].map((text) => toMinor(text, 'USD').minor)).toEqual([101, -101, 100]);
  expect(toMinor('900000000.00', 'USD').minor).toBe(90_000_000_000);
  expect(toMinor('900000000.01', 'USD')).toBeUndefined();
});

test('currencies are never added, and spreading a claim over them does not get round a limit', () => {
  const totals = totalsOf([
    { minor: 60_000, currency: 'USD' },
    { minor: 60_000, currency: 'EUR' },
  ]);
  expect(totals.map(({ currency }) => currency)).toEqual(['EUR', 'USD']);
  expect(isWithin(totals, { USD: 1_000, EUR: 1_000 }, 'USD')).toBe(false);
  expect(isWithin(totals, { USD: 1_200, EUR: 1_200 }, 'USD')).toBe(true);
  expect(isWithin(totals, 1_000_000, 'USD')).toBe(false);
});
