import { basename } from 'node:path/posix';
import type { Say } from '@outerloop/integrations';
import { clip, type ToolContext } from '@outerloop/sdk';
import { decimalsOf, formatMoney, formatTotals, type Money, toDecimal } from '../money.ts';
import type { Line } from '../reading/claim.ts';
import { isHeld } from './repeats.ts';
import type { Review } from './review.ts';

const statusOf = (line: Line) => (isHeld(line) ? 'held' : line.findings.length > 0 ? 'check' : 'ok');
const findingsOf = ({ findings }: Line) => findings.map(({ text }) => text).join('; ');
export const linesText = (count: number): string => `${count} line${count === 1 ? '' : 's'}`;

const inChinese = (totals: Money[]) => totals.map(formatMoney).join('、') || '无';

export function whose({ lines }: Review, people = 'people'): string {
  const names = [...new Set(lines.map(({ claimant }) => claimant))];
  return names.length > 3 ? `${names.length} ${people}` : clip(names.join(', '), 120);
}

function describe(line: Line, say: Say): string {
  const what = [line.date, clip(line.merchant || line.description, 40), line.money && formatMoney(line.money)];
  const status = { held: 'Held', check: 'Payable, but check it', ok: 'OK' }[statusOf(line)];
  const why = line.findings.length > 0 ? `: ${clip(findingsOf(line), 300)}` : '';
  const chinese = { held: '暂缓', check: '可支付，请核对', ok: '正常' }[statusOf(line)];
  return `${say(`${status}, row ${line.row}`, `${chinese}，第 ${line.row} 行`)} (${what.filter(Boolean).join(', ')})${why}`;
}

/** The totals, and the first `most` lines: those to check, then those held, then with `all` the rest. */
export function summarise(review: Review, most: number, all = false): string {
  const { file, lines, payable, totals, notes, say } = review;
  const [check, held, ok] = (['check', 'held', 'ok'] as const).map((status) =>
    lines.filter((line) => statusOf(line) === status),
  ) as [Line[], Line[], Line[]];
  const listed = check.concat(held, all ? ok : []);
  const counts = new Map<string, number>();
  for (const { findings } of listed) for (const { rule } of findings) counts.set(rule, (counts.get(rule) ?? 0) + 1);
  const tally = [...counts].map(([rule, count]) => `${count} ${rule.replaceAll('_', ' ')}`).join(', ');
  return [
    say(
      `${file}, claimed by ${whose(review)}: ${formatTotals(totals.claimed)} in ${linesText(lines.length)}.`,
      `${file}，报销人 ${whose(review, '人')}：共 ${lines.length} 行，${inChinese(totals.claimed)}。`,
    ),
    say(
      `Payable: ${formatTotals(totals.payable)} (${linesText(payable.length)}${check.length > 0 ? `, of which ${check.length} for the approver to check` : ''}).`,
      `可支付：${inChinese(totals.payable)}（${payable.length} 行${check.length > 0 ? `，其中 ${check.length} 行需审批人核对` : ''}）。`,
    ),
    held.length > 0 &&
      say(
        `Held, and not paid: ${formatTotals(totals.held)} (${linesText(held.length)}).`,
        `暂缓，不予支付：${inChinese(totals.held)}（${held.length} 行）。`,
      ),
    ...notes.slice(0, 10).map((note) => clip(note, 300)),
    notes.length > 10 &&
      say(`The report has ${notes.length - 10} more notes.`, `报告中另有 ${notes.length - 10} 条说明。`),
    ...listed.slice(0, most).map((line) => describe(line, say)),
    listed.length > most &&
      say(
        `The report has ${listed.length - most} more lines.${tally && ` In all: ${tally}.`}`,
        `报告中另有 ${listed.length - most} 行。`,
      ),
  ]
    .filter(Boolean)
    .join('\n');
}

const FORMULA_SIGNS = '=+-@＝＋－＠';

/** A leading apostrophe keeps a spreadsheet from running a cell as a formula. */
function csvText(text: string): string {
  if (text === '') return text;
  const quoted = text.includes('"') ? text.replaceAll('"', '""') : text;
  return FORMULA_SIGNS.includes(text.charAt(0)) ? `"'${quoted}"` : `"${quoted}"`;
}

const COLUMNS = ['Row', 'Date', 'Claimant', 'Merchant', 'Category', 'Description', 'Receipt', 'Amount', 'Currency'];
const textsOf = (line: Line) => [line.claimant, line.merchant, line.category, line.description, line.receipt];

function csvRow(line: Line, more: string[]): string {
  const { row, date = '', money } = line;
  const amount = money ? `${toDecimal(money)},${money.currency}` : ',';
  return [row, date, ...textsOf(line).map(csvText), amount, ...more.map(csvText)].join();
}

type Files = ToolContext['files'];
const stemOf = ({ file }: Review) => basename(file).replace(/\.\w+$/, '');
// Without the byte-order mark, Excel reads UTF-8 as the local code page.
const saveCsv = async (files: Files, name: string, rows: string[]) =>
  (await files.save(name, `\ufeff${rows.join('\r\n')}\r\n`, 'text/csv')).name;

/** Every line, with its status and findings. */
export const saveReport = (review: Review, files: Files): Promise<string> =>
  saveCsv(files, `${stemOf(review)}.report.csv`, [
    [...COLUMNS, 'Status', 'Findings'].join(),
    ...review.lines.map((line) => csvRow(line, [statusOf(line), findingsOf(line)])),
    ...review.notes.map((note) => `${','.repeat(COLUMNS.length)}"note",${csvText(note)}`),
  ]);

/** Writing a workbook takes far longer than writing CSV, and a claim this long is imported and not read. */
const MOST_WORKBOOK_ROWS = 5_000;

/** The payable lines: as CSV to import, and as a workbook, whose typed cells keep even "007" and "1-2" as text. */
export async function saveForAccountant(review: Review, approval: string[], files: Files): Promise<string[]> {
  const name = `${stemOf(review)}.accountant`;
  const header = [...COLUMNS, 'Approved by', 'Thread'];
  const { payable } = review;
  const csv = await saveCsv(files, `${name}.csv`, [header.join(), ...payable.map((line) => csvRow(line, approval))]);
  if (payable.length > MOST_WORKBOOK_ROWS) return [csv];

  const { default: write } = await import('write-excel-file/node');
  const text = (value: string) => ({ type: String, value, format: '@' });
  const rows = payable.map((line) => {
    const { row, date = '', money = { minor: 0, currency: '' } } = line;
    return [
      { type: Number, value: row },
      { type: Date, value: new Date(date), format: 'yyyy-mm-dd' },
      ...textsOf(line).map(text),
      { type: Number, value: Number(toDecimal(money)), format: (0).toFixed(decimalsOf(money.currency)) },
      ...[money.currency, ...approval].map(text),
    ];
  });
  const workbook = await write([header.map(text), ...rows], { columns: header.map(() => ({ width: 18 })) }).toBuffer();
  const type = 'application/vnd.openxmlformats-officedocument.spreadsheetml.sheet';
  return [csv, (await files.save(`${name}.xlsx`, workbook, type)).name];
}
