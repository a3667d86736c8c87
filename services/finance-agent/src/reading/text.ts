/** A cell as a spreadsheet holds it. Every cell of a CSV file is text. */
export type Cell = string | number | Date | undefined;

const PLAIN = /^[!-~]+(?: [!-~]+)*$/;

/** One line, composed, with no control or direction characters. */
export function tidy(cell: Cell): string {
  if (typeof cell !== 'string') return cell instanceof Date ? (cell.toJSON() ?? '').slice(0, 10) : String(cell ?? '');
  if (cell === '' || PLAIN.test(cell)) return cell;
  return cell
    .normalize('NFC')
    .replace(/[\u200b\u200e\u200f\u202a-\u202e\u2066-\u2069\ufeff]/g, '')
    .replace(/[\s\p{Cc}]+/gu, ' ')
    .trim();
}

/** Letters and digits alone, so that spellings which differ in case, width, accents or punctuation compare equal. */
export const fold = (text: string): string =>
  text
    .normalize('NFKD')
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]+/gu, '');

/** Remembers a function's results: a long claim repeats its dates, names and categories. */
export function memoize<Key, Value>(compute: (key: Key) => Value): (key: Key) => Value {
  const known = new Map<Key, Value>();
  return (key) => {
    let value = known.get(key);
    if (value === undefined) {
      value = compute(key);
      known.set(key, value);
    }
    return value;
  };
}

/** Maps each name, folded, to the key that it is listed under. Names are separated by `|`. */
export const byName = <Key extends string>(names: Record<Key, string>): Map<string, Key> =>
  new Map(
    Object.entries<string>(names).flatMap(([key, list]) => list.split('|').map((name) => [fold(name), key as Key])),
  );

/** Row and column from zero, as `F12`. */
export function cellName(row: number, column: number): string {
  const letters = (index: number): string =>
    (index < 26 ? '' : letters(Math.floor(index / 26) - 1)) + String.fromCharCode(65 + (index % 26));
  return `${letters(column)}${row + 1}`;
}
