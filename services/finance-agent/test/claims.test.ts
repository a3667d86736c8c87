import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { openRequest, openSandbox, scriptedModel } from '@outerloop/testing';
import readWorkbook from 'read-excel-file/node';
import { expect, onTestFinished, test } from 'vitest';
import { pdfOf, writeExpenses } from '../../../demo/infra/expenses.mjs';
import { financeAgent } from '../src/index.ts';

const NOW = '2027-01-04T12:00:00Z';
const HEADER = 'Date,Employee,Merchant,Category,Amount,Receipt';
const people = {
  me: {},
  lead: { roles: ['finance'] },
  cfo: { name: 'Dana Li', email: 'dana@example.com', roles: ['finance'] },
};

async function setUp(options = {}, model = undefined) {
  const outer = mkdtempSync(join(tmpdir(), 'claims-'));
  const folder = join(outer, 'claims');
  mkdirSync(folder);
  const box = await openSandbox({ agents: [financeAgent({ folder, ...options })], people, now: NOW, model });
  onTestFinished(async () => {
    await box.close();
    rmSync(outer, { recursive: true });
  });
  const claim = (rows, { files = [], ...more } = {}) =>
    box.send({
      text: 'review this',
      requester: 'me',
      files: [{ name: 'claim.csv', content: [HEADER, ...rows].join('\n') }, ...files],
      ...more,
    });
  const saved = (thread, name) => box.store.records.blob(thread.files.findLast((file) => file.name === name).hash);
  return { box, folder, outer, claim, saved };
}
const said = (thread) => openRequest(thread)?.evidence ?? thread.end?.result.summary;
const NO_RECEIPTS = { rules: { receiptAbove: { USD: 5_000, EUR: 5_000 } } };

test("the demo's claim: the approver sees each finding, and the accountant gets only what was approved", async () => {
  const { box, folder, saved } = await setUp({
    rules: { categories: { travel: {}, lodging: {}, meals: { cap: 75 }, supplies: {}, software: {} } },
  });
  writeExpenses(folder, Date.parse(NOW));
  const asked = await box.send({ text: 'review the expense claim in expenses.csv', requester: 'me' });
  expect(openRequest(asked).title).toBe(
    'Approve 458.15 USD of expenses for sales@example.com (expenses.csv: 4 lines payable, 4 held, 1 to check)',
  );
  for (const finding of [
    /row 5 .*67.00 USD over the cap/,
    /row 6 .*no receipt/,
    /row 7 .*repeats row 2/,
    /row 8 .*scan.pdf is unreadable/,
    /row 9 .*130 days old/,
  ]) {
    expect(said(asked)).toMatch(finding);
  }
  const ended = await box.answer(asked, 'lead', 'approve');
  expect(ended.end.result.payable).toEqual([{ minor: 45_815, currency: 'USD' }]);
  expect(`${await saved(ended, 'expenses.accountant.csv')}`.match(/^\d+/gm)).toEqual(['2', '3', '4', '8']);
  expect(`${await saved(ended, 'expenses.report.csv')}`.match(/"(?:ok|held|check)"/g)).toHaveLength(8);
  expect(said(await box.send({ text: '审核一下expenses.csv这份报销单', requester: 'me' }))).toMatch(
    /^没有可支付的项目[\s\S]*与第 2 行（expenses.csv, approved on 2027-01-04/,
  );
});

test.each([
  [['2026-12-20,Al,Bar,酒水,10,'], /Held, row 2 .*"酒水" is not paid/],
  [['2027-02-01,Al,Inn,Travel,10,'], /Held, row 2 .*in the future/],
  [['2026-10-06,Al,Inn,Travel,10,', '2026-10-05,Al,Inn,Travel,10,'], /Held, row 3 .*91 days old[\s\S]*OK, row 2/],
  [
    ['2026-12-20,Al,Inn,Travel,2000,', '2026-12-21,Al,Inn,Travel,2000.01,'],
    /Held, row 3 .*0.01 USD over[\s\S]*OK, row 2/,
  ],
  [
    ['2026-12-20,Al,Shop,Gear,1500,', '2026-12-20,Al,SHOP.,Gear,900,'],
    /Held, row 2 .*with row 3 .*2400.00 USD, over the cap/,
  ],
  [['2026-12-20,Al,,Gear,1500,', '2026-12-20,Al,,Gear,900,'], /OK, row 2[\s\S]*OK, row 3/],
  [['2026-12-20,Al,Rail,Travel,9,', '2026-12-20,Bo,Rail,Travel,9,'], /but check it, row 3 .*amount of row 2/],
  [['2026-12-20,Al,Inn,Travel,$10,', '2026-12-20,Al,Inn,Travel,€10,'], /Payable: 10.00 EUR and 10.00 USD/],
])('checks %j', async (rows, finding) => {
  const { claim } = await setUp(NO_RECEIPTS);
  expect(said(await claim(rows))).toMatch(finding);
});

test('receipts are matched by name or by amount, and one that cannot be read is named', async () => {
  const { claim } = await setUp();
  const files = [
    { name: 'Inn.PDF', content: pdfOf(['Total 1.234,50 USD']) },
    { name: 'low.pdf', content: pdfOf(['2026-12-30', 'Total $3.00']) },
    { name: 'loose.pdf', content: pdfOf(['Total $77.10']) },
    { name: 'broken.pdf', content: '%PDF-1.4 and no more' },
    { name: 'photo.jpg', content: 'an image' },
  ];
  const rows = [
    'Inn,Travel,1234.50,C:\\scans\\inn.pdf',
    'Cab,Travel,30.00,low.pdf',
    'Air,Travel,77.10,',
    'Bus,Travel,40.00,broken.pdf',
  ];
  const text = said(
    await claim(
      rows.map((row) => `2026-12-30,Al,${row}`),
      { files },
    ),
  );
  for (const finding of [
    /OK, row 2/,
    /row 3 .*does not show 30.00 USD/,
    /OK, row 4/,
    /row 5 .*broken.pdf is unreadable: it is damaged/,
    /photo.jpg is unreadable/,
  ]) {
    expect(text).toMatch(finding);
  }
});

test.each(['Dana Li', '"Li, Dana"', 'D. <DANA@example.com>', 'cfo'])(
  '%s cannot approve their own claim',
  async (name) => {
    const { box, claim } = await setUp();
    const asked = await claim([`2026-12-20,${name},Cafe,Meals,10,`]);
    await expect(box.answer(asked, 'cfo', 'approve')).rejects.toThrow('bars you');
  },
);

test('approval goes by amount: nobody, one person, then two', async () => {
  const { box, claim } = await setUp({ ...NO_RECEIPTS, approval: { autoUpTo: 50 } });
  expect(said(await claim(['2026-12-20,Al,A,Travel,50,']))).toMatch(/^Approved by the rule for small claims/);
  expect(openRequest(await claim(['2026-12-20,Al,B,Travel,5,', '2020-01-01,Al,B,Travel,5,'])).kind).toBe('approval');
  expect(openRequest(await claim(['2026-12-20,Al,C,Travel,1000,'])).quorum).toBeUndefined();
  const half = await box.answer(await claim(['2026-12-20,Al,D,Travel,1000.01,']), 'lead', 'approve');
  expect(half.end).toBeUndefined();
  expect(said(await box.answer(half, 'cfo', 'approve'))).toMatch(/^Approved by lead and cfo/);
});

test.each([1, 150])('of two open claims with the same %i lines, only one is paid', async (count) => {
  const { box, claim } = await setUp();
  const rows = Array.from({ length: count }, (_, n) => `2026-12-20,Al,Shop ${n},Travel,2.50,`);
  const open = [await claim(rows), await claim(rows.toReversed())];
  await Promise.all(open.map((thread) => box.answer(thread, 'lead', 'approve')));
  const ended = await Promise.all(open.map(({ id }) => box.settle(id)));
  expect(ended.map((thread) => /^Approved|Nothing is payable/.exec(said(thread))?.[0]).sort()).toEqual([
    'Approved',
    'Nothing is payable',
  ]);
});

test('a split over two claims is found, and a rejected claim counts for nothing', async () => {
  const { box, claim } = await setUp({ rules: { cap: 100, receiptAbove: 100 } });
  await box.answer(await claim(['2026-12-20,Al,Shop,Gear,80,']), 'lead', 'reject');
  expect(said(await box.answer(await claim(['2026-12-20,Al,Shop,Gear,80,']), 'lead', 'approve'))).toMatch(/^Approved/);
  expect(said(await claim(['2026-12-20,Al,Shop,Gear,70,']))).toMatch(/it makes 150.00 USD, over the cap/);
});

test('a file that changes after the request needs a new approval, and waiting ages no line', async () => {
  const { box, folder } = await setUp();
  const save = (amount) => writeFileSync(join(folder, 'my trip.csv'), `${HEADER}\n2026-10-07,Al,Cafe,Meals,${amount},`);
  save(10);
  const asked = await box.send({ text: 'please check my trip.csv', requester: 'me' });
  save(20);
  await box.skip(5 * 86_400_000);
  const again = await box.answer(asked, 'lead', 'approve');
  expect(openRequest(again).title).toMatch(/^Approve 20.00 USD/);
  expect(said(await box.answer(again, 'lead', 'approve'))).toMatch(/^Approved by lead/);
});

test('an unclear cell is asked about until the answer is clear', async () => {
  const { box, claim } = await setUp();
  const asked = await claim(['12/11/2026,Al,Cafe,Meals,10,']);
  const again = await box.answer(asked, 'me', { text: 'sure' });
  expect(openRequest(again).title).toContain('cell A2 says "12/11/2026"');
  expect(said(await box.answer(again, 'me', { text: 'November' }))).toContain('OK, row 2 (2026-11-12');
});

test('a model can neither skip the review nor answer its question', async () => {
  const input = { file: 'claim.csv', decimalMark: 'point', claimant: 'someone else' };
  const steps = ['approve_claim', 'review_claim', 'approve_claim'].map((intent) => ({ intent, input }));
  const { claim } = await setUp(
    NO_RECEIPTS,
    scriptedModel([...steps, { intent: 'done', input: { summary: 'Stuck.' } }]),
  );
  const thread = await claim(['2026-12-20,,Cafe,Meals,"1,234",']);
  expect(thread.actions.slice(0, 3).map(({ outcome }) => outcome)).toEqual(['denied', 'succeeded', 'denied']);
  expect(thread.requests).toEqual([]);
});

test('text stays text for the accountant', async () => {
  const { box, claim, saved } = await setUp();
  const ended = await box.answer(await claim(['2026-12-20,Al,"=SUM(1,2)",007,10,']), 'lead', 'approve');
  expect(`${await saved(ended, 'claim.accountant.csv')}`).toContain(`"'=SUM(1,2)","007"`);
  const [{ data }] = await readWorkbook(await saved(ended, 'claim.accountant.xlsx'));
  expect([data[1][3], data[1][4], data[1][7]]).toEqual(['=SUM(1,2)', '007', 10]);
});

test('nothing outside the folder is read, and an outsider reads nothing in it', async () => {
  const { box, folder, outer } = await setUp();
  const content = `${HEADER}\n2026-12-20,Al,Cafe,Meals,30,../r.pdf`;
  for (const place of [join(outer, 'other.csv'), join(folder, 'own.csv')]) writeFileSync(place, content);
  writeFileSync(join(outer, 'r.pdf'), pdfOf(['Total 30.00']));
  symlinkSync(join(outer, 'other.csv'), join(folder, 'link.csv'));
  for (const file of ['../other.csv', join(outer, 'other.csv'), 'link.csv']) {
    expect(said(await box.send({ text: 'review', data: { file } }))).toContain('outside the folder');
  }
  expect(said(await box.send('review own.csv'))).toMatch(/r.pdf is outside the folder[\s\S]*no receipt/);
  const outsider = await box.send({ text: 'review own.csv', requester: { kind: 'outsider', id: 'x@example.org' } });
  expect(said(outsider)).toBe('There is no CSV or XLSX file "own.csv" on this thread or in the folder.');
});

test('a wrong option is named', () => {
  expect(() => financeAgent({ rules: { cap: { DOLLARS: 5 } } })).toThrow(/rules\.cap/);
});
