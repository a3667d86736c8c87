import { hasRole, isTitle, type Part } from './card-parts.ts';

/** A line that could belong to a card. */
export interface Row {
  /** Its place among the lines, blank ones included. */
  at: number;
  line: string;
  parts: Part[];
  /** It stands in the mail client's own container for a signature. */
  contained: boolean;
}

const MOST_LOOSE_TITLES = 2;
const HAN = /\p{sc=Han}/u;
/** What firms print under a card: a motto in quotation marks or, in title case, an honour or a row of offices. */
const MOTTO = /^["“].*["”]$/;
const BOAST = /[|·•].*[|·•]|\b(?:winners?|awards?|finalist|ranked|accredited)\b|\bcertified(?: \d{4})?$/i;

export const has = ({ parts }: Row, ...kinds: Part[]): boolean => kinds.some((kind) => parts.includes(kind));
const isDetail = (row: Row): boolean => has(row, 'contact', 'link', 'firm', 'job');
/** A single word, a number or capitals throughout are how a terse limit looks too. */
const isWordy = ({ line }: Row): boolean => /\p{Ll}.* \p{Lu}/u.test(line) && !/\d/.test(line);
/** By the cities that name a time zone. */
const isCity = (line: string): boolean =>
  Intl.supportedValuesOf('timeZone').some((zone) => zone.endsWith(`/${line.replaceAll(' ', '_')}`));

/**
 * How many of these rows, from the first, a program put there.
 *
 * People sign with a first name, and type under that, or under the end of their card. So the words are free only where a
 * card is `formal` (it starts with a whole name or with "-- "), and only down to its last detail or a few titles below the name.
 */
export function rowsInCard(rows: readonly Row[], formal: boolean): number {
  // Some clients put a blank line after every line.
  const spacing = Math.min((rows[1]?.at ?? 0) - (rows[0]?.at ?? 0), 2);
  /** The rows after this one, up to a gap of more than so many lines. */
  const below = (index: number, gap: number): Row[] => {
    const end = rows.findIndex((row, at) => at > index && row.at - (rows[at - 1] as Row).at > gap);
    return rows.slice(index + 1, end < 0 ? undefined : end);
  };
  const block = 1 + below(0, spacing).length;
  const isJob = (row: Row, index: number) => has(row, 'job') || (formal && index === 1 && hasRole(row.line));
  let loose = 0;

  const firstTyped = rows.findIndex((row, index) => {
    const [above, inBlock] = [rows.slice(0, index), index < block];
    const isOpen = has(row, 'title', 'phrase');
    if (!isOpen && !has(row, 'job')) return false;
    const isUnderContact = above.some((each) => has(each, 'contact', 'link'));
    if (!formal) return isOpen ? !(inBlock && isJob(row, index) && !has(row, 'phrase') && !isUnderContact) : !inBlock;
    if (row.contained && (inBlock || below(index, 2 * spacing).some(isDetail))) return false;
    if (inBlock && isJob(row, index)) return isUnderContact && HAN.test(row.line);
    if (inBlock && above.some(isDetail) && (MOTTO.test(row.line) || (BOAST.test(row.line) && isTitle(row.line))))
      return false;
    // A link to a page may be what a postscript points to, and a Chinese postscript looks like a title.
    if (has(row, 'phrase') || (HAN.test(row.line) && !isDetail(row)))
      return !(inBlock && below(index, spacing).some((each) => has(each, 'contact', 'firm', 'job')));
    if (has(row, 'contact', 'firm') || (inBlock && has(row, 'link'))) return false;
    if (below(index, inBlock ? 2 * spacing : spacing).some(isDetail)) return false;

    // With no detail below it, a title must follow a job, or be one of a pair that reads as a job and a firm.
    if (!inBlock || isUnderContact || HAN.test(row.line) || /\d/.test(row.line) || ++loose > MOST_LOOSE_TITLES)
      return true;
    if (!above.some((each, at) => isDetail(each) || isJob(each, at)))
      return !(index > 0 && block > 2 && rows.slice(1, 3).every((each) => isWordy(each) && !has(each, 'phrase')));
    return (
      !isWordy(row) && !isCity(row.line) && (loose > 1 || above.some((each) => has(each, 'firm')) || / /.test(row.line))
    );
  });
  return firstTyped < 0 ? rows.length : firstTyped;
}
