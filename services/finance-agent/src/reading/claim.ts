import { ToolFailed } from '@outerloop/sdk';
import { formatMoney, type Money, scaled, toMinor, totalsOf } from '../money.ts';
import { type Amount, markOf, readAmount } from './amounts.ts';
import { type Field, labelled } from './columns.ts';
import { currenciesOf } from './currencies.ts';
import { type DateOrder, type Day, ordersOf, readDay } from './dates.ts';
import type { Readings } from './doubts.ts';
import { encodingDoubt, looksWestern } from './encodings.ts';
import { quote, settleAmount, settleDay } from './figures.ts';
import { currencyReader } from './line-currency.ts';
import { MOST_ROWS, readSheets } from './sheets.ts';
import { findTable, isInCents, type Table } from './table.ts';
import { type Cell, cellName, fold, memoize, tidy } from './text.ts';

/** `hold` keeps a line from being paid. `check` leaves it payable, and makes sure that a person looks. */
export interface Finding {
  level: 'hold' | 'check';
  rule: string;
  text: string;
}

export interface Line
  extends Record<'merchant' | 'category' | 'description' | 'receipt' | 'claimant' | 'email', string> {
  /** As a spreadsheet numbers it. */
  row: number;
  date: string | undefined;
  money: Money | undefined;
  findings: Finding[];
  receiptHash?: string;
}

export interface Claim {
  lines: Line[];
  /** What a person should know about the file as a whole. */
  notes: string[];
}

export interface ReadSettings {
  currency: string;
  dateOrder?: DateOrder | undefined;
  encoding?: string | undefined;
  today: string;
  readings: Readings;
}

export interface Row {
  index: number;
  cells: Cell[];
  amount: Amount | undefined;
  day: Day | undefined;
}

const TOTAL = /^(?:grand|sub)?totals?|totals?$|^sum(?:me)?$|^gesamt|合计|总计|小计|共计|总额|合計|總計/;
/** For the merchant's column, where "Total Wine" is a shop. */
const ONLY_TOTAL =
  /^(?:(?:grand|sub)?totals?(?:amount|due|claimed|expenses|[a-z]{3})?|summe?|gesamt)$|[合总小共總][计計]/;

/** Reads a claim's lines. It throws a `Doubt` where a cell can be read in two ways and the file does not say which. */
export async function readClaim(file: string, bytes: Buffer, settings: ReadSettings): Promise<Claim> {
  const { readings, today } = settings;
  const table = findTable(file, await readSheets(file, bytes, readings.encoding ?? settings.encoding), readings);
  const { columns } = table.header;
  const { expenses, totals, others } = sortRows(table, today);
  if (expenses.length === 0) throw new ToolFailed(`${file} has a header, and no expenses below it.`);
  if (expenses.length > MOST_ROWS) throw new ToolFailed(`${file} has more than ${MOST_ROWS} rows.`);

  const above = table.rows.slice(0, table.header.row);
  const orders = ordersOf(expenses.map(({ day }) => day));
  const order = { said: readings.dateOrder, shown: orders.length > 1 ? undefined : (orders[0] ?? settings.dateOrder) };
  const mark = { said: readings.decimalMark, shown: markOf([...expenses, ...totals].map(({ amount }) => amount)) };
  const currencyOf = currencyReader(file, table, expenses, settings);
  const width = usualWidth(table, expenses);
  const inCents = isInCents(file, table);
  const words = memoize(tidy);
  const who = { claimant: labelled(above, 'claimant') ?? '', email: labelled(above, 'email') ?? '' };

  function toLine({ index, cells, amount, day }: Row): Line {
    const text = (field: Field) => (columns[field] === undefined ? '' : words(cells[columns[field]]));
    const says = (field: 'date' | 'amount') =>
      `${cellName(index, columns[field])} ${text(field) ? `says ${quote(text(field))}` : 'is empty'}`;
    const findings: Finding[] = [];
    const find = (level: Finding['level'], text: string) => findings.push({ level, rule: 'unreadable', text });

    const date = day && settleDay(day, order, () => `In ${file}, cell ${says('date')}`);
    if (!date) find('hold', `cell ${says('date')}, which is no date`);
    else if (day?.yearless) find('check', `cell ${says('date')}, with no year: read as ${date}`);

    let money: Money | undefined;
    const currency = amount && currencyOf(amount, text('currency'), index);
    if (cells.length > width) find('hold', 'it has more cells than the header: is a separator missing its quotes?');
    else if (!amount) find('hold', `cell ${says('amount')}, which is no amount`);
    else if (!currency) find('hold', `the currency ${quote(text('currency'))} is unknown, or not that of its amount`);
    else {
      const digits = settleAmount(amount, currency, mark, () => `In ${file}, cell ${says('amount')}`);
      const exact = inCents ? scaled(digits, 0) : toMinor(digits, currency);
      money = exact && { minor: exact.minor, currency };
      if (!money) find('hold', `cell ${says('amount')}, which is too large`);
      else if (exact?.rounded) find('check', `cell ${says('amount')}: rounded to ${formatMoney(money)}`);
    }
    // A name is often written once, in merged cells or on its owner's first line.
    const [claimant, email] = [text('claimant'), text('email')];
    if (claimant || email) {
      if (columns.claimant !== undefined) who.claimant = claimant;
      who.email = email;
    }
    return {
      row: index + 1,
      date,
      money,
      merchant: text('merchant'),
      category: text('category'),
      description: columns.description === undefined ? '' : tidy(cells[columns.description]),
      receipt: text('receipt'),
      claimant: who.claimant || who.email,
      email: who.email,
      findings,
    };
  }

  const lines = expenses.map(toLine);
  const notes =
    others.length > 0 ? [`Rows with no date or amount were left out: ${others.slice(0, 20).join(', ')}.`] : [];
  // Headings that were recognised in another script prove the encoding.
  const guessed = /\p{sc=Han}/u.test(tidy(table.rows[table.header.row]?.[columns.amount])) ? undefined : table.guessed;
  // A claimant whose name is misread would not be barred from approving.
  if (guessed && !lines.every(({ claimant }) => looksWestern(claimant))) throw encodingDoubt(file, guessed);
  if (guessed && !looksWestern(table.rows.join()))
    notes.push(`It was read as ${guessed.encoding}. If words look wrong, save it as "CSV UTF-8".`);
  if (endsInTotal(lines))
    notes.push(`Row ${lines.pop()?.row} has a date, but was taken for the total of the rows above.`);
  const [sum, otherCurrency] = totalsOf(lines.map((line) => line.money));
  const last = totals.at(-1);
  if (sum && !otherCurrency && last) {
    const stated = totals.flatMap(({ amount }) => [amount?.point, amount?.comma]);
    const agrees = stated.some(
      (digits) => digits && (inCents ? scaled(digits, 0) : toMinor(digits, sum.currency))?.minor === sum.minor,
    );
    const cell = `${cellName(last.index, columns.amount)} says ${quote(last.cells[columns.amount])}`;
    if (!agrees) notes.push(`The total in ${cell}, but the lines add up to ${formatMoney(sum)}.`);
  }
  return { lines, notes };
}

/** Some people date their total row. It is known by its label together with its sum. */
function endsInTotal(lines: readonly Line[]): boolean {
  const last = lines.at(-1);
  if (!last?.money || lines.length < 2) return false;
  const labels = [last.merchant, last.category, last.description, last.claimant];
  if (!labels.some((label) => ONLY_TOTAL.test(fold(label)))) return false;
  return lines.slice(0, -1).reduce((sum, { money }) => sum + (money?.minor ?? 0), 0) === last.money.minor;
}

/** Tells expenses from totals and from remarks. "Total" on a dated row is a petrol station. */
function sortRows({ rows, header }: Table, today: string) {
  const dayOf = memoize((cell: Cell) => readDay(cell, today));
  const found = { expenses: [] as Row[], totals: [] as Row[], others: [] as number[] };
  for (let index = header.row + 1; index < rows.length; index++) {
    const cells = rows[index] ?? [];
    const [dateCell, amountCell] = [cells[header.columns.date], cells[header.columns.amount]];
    const day = dayOf(dateCell instanceof Date ? tidy(dateCell) : dateCell);
    const row = { index, cells, day, amount: readAmount(amountCell) };
    if (day) {
      found.expenses.push(row);
      continue;
    }
    const filled = cells.map(tidy).filter((text) => /[\p{L}\p{N}]/u.test(text));
    const undated = !/\d/.test(tidy(dateCell)) || TOTAL.test(fold(tidy(dateCell)));
    const bare = row.amount && filled.every((text) => readAmount(text) || currenciesOf(text).length > 0);
    const isTotal = (cell: Cell, column: number) =>
      (column === header.columns.merchant ? ONLY_TOTAL : TOTAL).test(fold(tidy(cell)));
    if (undated && (bare || cells.some(isTotal))) {
      if (row.amount) found.totals.push(row);
    } else if (/\d/.test(tidy(amountCell))) found.expenses.push(row);
    else if (filled.length > 0) found.others.push(index + 1);
  }
  return found;
}

/** How many cells a row may have. An unquoted `12,50` makes one more, and shifts those after it. */
function usualWidth({ rows, header }: Table, expenses: readonly Row[]): number {
  const width = rows[header.row]?.length ?? 0;
  const padded = expenses.every(({ cells }) => cells.length > width && !tidy(cells[width]));
  const splitAmount = expenses.some(({ cells }) => /^\d{2,3}(?:\.\d+)?$/.test(tidy(cells[header.columns.amount + 1])));
  return padded && !splitAmount ? width + 1 : width;
}
