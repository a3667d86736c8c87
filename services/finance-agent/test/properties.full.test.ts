import { isToolFailed } from '@outerloop/sdk';
import fc from 'fast-check';
import papa from 'papaparse';
import { expect, test } from 'vitest';
import write from 'write-excel-file/node';
import { damaged, jumbleOf, oneOf, seeded } from '../../../test/support/properties.ts';
import { readClaim } from '../src/reading/claim.ts';
import { Doubt } from '../src/reading/doubts.ts';
import { fileIn, paymentsIn, purposeIn, sumIn } from '../src/requests.ts';

const read = (content, readings = {}) =>
  readClaim('claim', Buffer.from(content), { currency: 'USD', today: '2027-01-04', readings });

const expense = fc.record({
  day: fc.nat(364).map((days) => new Date(Date.UTC(2026, 0, 1 + days))),
  minor: fc.oneof(
    fc.integer({ min: -9_999_999, max: 9_999_999 }),
    fc.nat(3_000).map((whole) => whole * 100),
  ),
  merchant: oneOf(
    'Inn',
    'Café; Nord',
    'Smith, Jones',
    'The "Ritz"',
    '12" Pizza',
    'a|b',
    'Total',
    '滴滴',
    '7-11',
    '"A", "B"',
  ),
});
const dialect = fc.record({
  locale: oneOf('en-US', 'en-GB', 'de-DE', 'de-CH', 'fr-FR', 'nl-NL', 'zh-CN', 'en-IN'),
  number: oneOf(
    {},
    { useGrouping: false },
    { minimumFractionDigits: 2 },
    { style: 'currency', currency: 'USD', currencyDisplay: 'code' },
  ),
  dateStyle: oneOf('short', 'medium', 'long'),
  delimiter: oneOf(',', ';', '\t', '|'),
  newline: oneOf('\n', '\r\n', '\r'),
  quotes: fc.boolean(),
  above: oneOf([], [['Expenses, 2026'], []]),
  order: fc.shuffledSubarray([0, 1, 2], { minLength: 3 }),
});

test('a claim in any dialect gives its exact lines, at once or after a question', async () => {
  const claims = fc.array(expense, { minLength: 1, maxLength: 5 });
  const property = fc.asyncProperty(
    claims,
    dialect,
    async (expenses, { locale, number, dateStyle, order, above, ...csv }) => {
      const cells = expenses.map(({ day, minor, merchant }) => [
        day.toLocaleDateString(locale, { dateStyle, timeZone: 'UTC' }),
        merchant,
        (minor / 100).toLocaleString(locale, number),
      ]);
      const rows = [['Date', 'Merchant', 'Amount'], ...cells].map((row) => order.map((at) => row[at]));
      const file = papa.unparse([...above, ...rows], csv);
      const truth = {
        dateOrder: locale === 'en-US' ? 'month-first' : 'day-first',
        decimalMark: (1.5).toLocaleString(locale).includes(',') ? 'comma' : 'point',
      };
      const { lines } = await read(file).catch((error) =>
        error instanceof Doubt ? read(file, truth) : Promise.reject(error),
      );
      // A last line that says "Total" and is the sum of the rest is taken for that, with a note.
      fc.pre(lines.length === expenses.length || expenses.at(-1).merchant !== 'Total');
      expect(lines.map(({ date, money, merchant }) => [date, money?.minor, merchant])).toEqual(
        expenses.map(({ day, minor, merchant }) => [day.toJSON().slice(0, 10), minor, merchant]),
      );
    },
  );
  await fc.assert(property, seeded());
});

test('a damaged file is refused, asked about or read, and a line that lacks its date or amount is held', async () => {
  const rows = [
    ['Date', 'Merchant', 'Amount'],
    ['2026-12-03', 'Inn, "Süd"', 84.5],
    ['14/12/2026', 'Café', 1234],
  ];
  const files = fc.oneof(
    damaged(await write(rows).toBuffer()),
    damaged(Buffer.from(papa.unparse(rows))),
    jumbleOf(',', ',', '\n', '"', '2026-12-03', '1,234', '5', '€', 'Total').map((text) => `Date,Amount\n${text}`),
  );
  let lines = 0;
  const property = fc.asyncProperty(files, async (file) => {
    const claim = await read(file).catch((error) => {
      if (!(error instanceof Doubt || isToolFailed(error))) throw error;
    });
    for (const { date, money, findings } of claim?.lines ?? []) {
      lines++;
      if (!findings.some(({ level }) => level === 'hold'))
        expect([date?.length, money?.minor % 1]).toEqual([10, expect.closeTo(0)]);
    }
  });
  await fc.assert(property, seeded(150));
  expect(lines).toBeGreaterThan(10);
});

test('the sum in a request is the one that was written, or is unclear', () => {
  const forms = oneOf(
    'refund § on order 1042',
    'refund order #77: §',
    'link for §, for the 2026 party',
    '订单 1042 退款 §',
    'ch_12 §.',
  );
  const signs = oneOf('$§', '§ USD', 'USD §', '§ dollars', '€§', '§ EUR', '§元');
  const locales = oneOf('en-US', 'de-DE', 'de-CH', 'fr-FR', 'sv-SE', 'en-IN', 'zh-CN-u-nu-fullwide');
  let clear = 0;
  const property = fc.property(
    forms,
    signs,
    locales,
    fc.integer({ min: 1, max: 999_999_999 }),
    oneOf(1, 100),
    (form, sign, locale, count, per) => {
      const figure = (count / per).toLocaleString(locale);
      const sum = sumIn(
        form.replace('§', () => sign.replace('§', figure)),
        'USD',
      );
      if (sum === 'unclear') return;
      clear++;
      expect(Number(sum.amount)).toBe(count / per);
    },
  );
  fc.assert(property, seeded(1_000));
  expect(clear).toBeGreaterThan(100);
});

test('a Chinese comma inside a figure leaves it unclear', () => expect(sumIn('退款 $1，500', 'USD')).toBe('unclear'));

test('no request makes its readers throw, or find what it does not hold', () => {
  const texts = jumbleOf(
    'refund ',
    'for ',
    '$',
    '€',
    '12',
    ',',
    '.',
    '500',
    ' ',
    '(',
    '-',
    'ch_1',
    'order ',
    'a.csv',
    '"',
    'USD',
    '元',
  );
  const property = fc.property(texts, (text) => {
    const sum = sumIn(text, 'USD');
    if (sum?.amount) expect(sum.amount).toMatch(/^\d+(?:\.\d{1,3})?$/);
    expect(purposeIn(text, sum?.amount && sum)?.length ?? 0).toBeLessThanOrEqual(252);
    for (const found of [fileIn(text) ?? '', ...paymentsIn(text)]) expect(text).toContain(found);
  });
  fc.assert(property, seeded(1_000));
});
