import fc from 'fast-check';
import { expect, test } from 'vitest';
import { seeded } from '../../../test/support/properties.ts';
import { readDay } from '../src/reading/dates.ts';

const TODAY = '2027-01-04';
const both = (cell) => ['day-first', 'month-first'].map((order) => readDay(cell, TODAY)?.[order]);

test.each([
  ...['2026-12-03', '2026/12/3', '2026年12月3日', '20261203', '3 Dec 2026', '03-Dec-26', 'December 3rd, 2026'],
  ...[
    'Thu, 3 December 2026',
    '3. Dezember 2026',
    '2026-12-03T23:30:00-08:00',
    '2026-12-03 9:05 PM',
    '12月3日',
    'Dec 3',
  ],
  ...['２０２６－１２－０３', '46359', 46_359.75, new Date('2026-12-03T18:00:00Z')],
])('reads %s', (cell) => expect(both(cell)).toEqual(['2026-12-03', '2026-12-03']));

test('03/04 has two readings, and 31/01 has one', () => {
  expect(both('03/04/2026')).toEqual(['2026-04-03', '2026-03-04']);
  expect(both('03/04')).toEqual(['2026-04-03', '2026-03-04']);
  expect(both('31.01.26')).toEqual(['2026-01-31', undefined]);
});

test.each([
  '',
  '2026-02-30',
  '13/13/2026',
  'yesterday',
  'Dec 2026',
  '2026-12',
  '2026',
  '3 Jui 2026',
  12.5,
  new Date(Number.NaN),
])('does not guess at "%s"', (cell) => expect(readDay(cell, TODAY)).toBeUndefined());

test('a date as any locale prints it reads back as that date', () => {
  const formats = ['en-US', 'en-GB', 'en-CA', 'de-DE', 'fr-FR', 'es-ES', 'nl-NL', 'it-IT', 'zh-CN', 'ja-JP'].flatMap(
    (locale) =>
      ['numeric', '2-digit', 'short', 'long'].map((month) => ({
        order: locale === 'en-US' ? 'month-first' : 'day-first',
        format: new Intl.DateTimeFormat(locale, { year: 'numeric', month, day: 'numeric', timeZone: 'UTC' }),
      })),
  );
  const days = fc.date({ min: new Date('2000-01-01'), max: new Date('2099-12-31'), noInvalidDate: true });
  const property = fc.property(fc.constantFrom(...formats), days, ({ order, format }, day) => {
    expect(readDay(format.format(day), TODAY)?.[order], format.format(day)).toBe(day.toISOString().slice(0, 10));
  });
  fc.assert(property, seeded(3_000));
});

test('no text makes the reader throw, or name a day that does not exist', () => {
  const parts = fc.constantFrom('2026', '02', '30', '31', '1', '0', '13', '/', '/', '-', '.', ' ', 'feb', '月', ':');
  let read = 0;
  const property = fc.property(
    fc.oneof(fc.string({ unit: parts, maxLength: 6 }), fc.string({ unit: 'binary' }), fc.double()),
    (cell) => {
      for (const day of both(cell).filter(Boolean)) {
        read++;
        expect(new Date(day).toISOString().slice(0, 10)).toBe(day);
      }
    },
  );
  fc.assert(property, seeded(10_000));
  expect(read).toBeGreaterThan(20);
});
