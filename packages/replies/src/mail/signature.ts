import type { Context } from '../reading.ts';
import { CHINESE_SIGN_OFFS, SURNAME } from '../words/chinese.ts';
import { SIGN_OFFS } from '../words/english.ts';
import { ADDRESS, either, fold, LONGEST_LINE } from '../words/fold.ts';
import { wordsOfTitle } from '../words/title.ts';
import { areNames, termsOf } from '../words/vocabulary.ts';
import { has, type Row, rowsInCard } from './card.ts';
import { hasRole, type Part, partsOf } from './card-parts.ts';

const SIGN_OFF = new RegExp(`(?:^|[,.!。] ?)${either([...SIGN_OFFS, ...CHINESE_SIGN_OFFS])}[,.!。]?$`, 'u');
const CHINESE_NAME = new RegExp(`^${SURNAME}\\p{sc=Han}{1,2}$`, 'u');
/** Short names that do not begin as the long one does. */
const NICKNAMES =
  /^(?:robert bob|william bill|elizabeth (?:liz|beth)|anthony tony|edward ted|margaret peggy|rebecca becky|thomas tom|james jim|michael mike|david dave|stephen steve|andrew andy|joseph joe|nicholas nick|richard rick|[ck]ath[ae]rine kate|susan sue)$/;

/** What stands above a line: nothing, the person's text, a sign-off or a rule, "-- ", or the start of their signature. */
export type Above = 'nothing' | 'text' | 'sign-off' | 'delimiter' | 'signature';

/** A name that we do not know may be theirs in another script, where it heads a job. */
function isAlias(rows: readonly Row[]): boolean {
  const [heading, ...others] = rows.flatMap(({ parts }) => parts);
  const [word = ''] = termsOf(fold(rows[0]?.line ?? ''));
  const isDetail = (part: Part) => part !== 'title' && part !== 'phrase';
  return (
    heading === 'title' && (CHINESE_NAME.test(word) ? others.some(isDetail) : /^\w/.test(word) && others[0] === 'job')
  );
}

/** Knows one person's signature. */
export class Signer {
  private readonly words: Set<string>;
  private readonly initials = new Set<string>();
  private readonly domain: string;
  private readonly asked: string[];
  private readonly contained: ReadonlySet<string>;

  /** `contained` has the folded lines of the mail client's own container for a signature. */
  constructor({ names = [], address = '', title }: Context, contained: ReadonlySet<string> = new Set()) {
    this.contained = contained;
    this.asked = wordsOfTitle(title);
    const [mailbox = '', domain = ''] = address.toLowerCase().split('@');
    const all = [...names, mailbox].map((name) => fold(name.slice(0, 100)).match(/\p{sc=Han}+|\p{L}+/gu) ?? []);
    this.words = new Set(all.flat());
    this.domain = domain.replaceAll('-', '');
    for (const words of all) {
      const letters = words.map((word) => word.charAt(0));
      for (const initials of [...letters, letters.join(''), letters.toReversed().join('')]) this.initials.add(initials);
      for (const word of words) if (/^\p{sc=Han}{3}$/u.test(word)) this.words.add(word.slice(1));
    }
  }

  /** A display name is free text. Words in it that could be an answer are not taken for a name. */
  isName(text: string): boolean {
    if (text.length > LONGEST_LINE) return false;
    const folded = fold(text).replace(/^[-–—~/ ]+|[.,。 ]+$| ?敬上$/g, '');
    if (!/^[\p{L} .,-]+$/u.test(folded) || /^(?:y|n|no|ok|yes|go|not|only|wait|staging)$/.test(folded)) return false;
    return termsOf(folded).every((word) => this.words.has(word) || this.initials.has(word));
  }

  /** "Approved. – Dana" without the name. */
  unsign(line: string): string {
    if (line.length > LONGEST_LINE) return line;
    const breaks = [
      ...line.matchAll(/[,.!，。！] ?[-–—~/]{0,2} ?|(?<=^[Aa]pproved) by | ?[-–—~/]{1,2} ?|(?<=\p{sc=Han}) /gu),
    ];
    const signed = breaks.find((at) => at.index > 0 && this.isName(line.slice(at.index + at[0].length)));
    return signed ? line.slice(0, signed.index) + (/^[.!。！]/.exec(signed[0])?.[0] ?? '') : line;
  }

  /** How many of these lines, from the first, are a signature. */
  linesSigned(lines: readonly string[], above: Above): number {
    const rows = this.rowsOf(lines, above);
    const [first, second] = rows;
    if (!first) return 0;
    if (above !== 'signature' && above !== 'nothing' && isAlias(rows)) first.parts[0] = 'own name';
    const [heading] = first.parts;
    const isNamed = first.parts.includes('own name');
    const isJob = heading === 'job' && (above === 'sign-off' || above === 'delimiter' || second !== undefined);
    const isSigned = isNamed || isJob || has(first, 'contact', 'link', 'firm');
    if (heading !== 'own name' && (above === 'nothing' || !isSigned)) return 0;

    const [word = '', ...more] = termsOf(fold(first.line));
    const isWhole = more.length > 0 || CHINESE_NAME.test(word) || /^\p{sc=Han}{3,4}$/u.test(word) || first.contained;
    // Foxmail puts the writer's address under whatever they typed.
    const isBare = rows.length === 3 && rows[2]?.line.replace(ADDRESS, '') === '' && !hasRole(second?.line ?? '');
    const formal = !isBare && (above === 'delimiter' || (isNamed ? isWhole : heading === 'firm' || heading === 'job'));
    return (rows[rowsInCard(rows, formal) - 1]?.at ?? -1) + 1;
  }

  /** The lines, as far as each could belong to one card. */
  private rowsOf(lines: readonly string[], above: Above): Row[] {
    const rows: Row[] = [];
    for (const [at, line] of lines.entries()) {
      if (!line) continue;
      if (line.length > LONGEST_LINE) break;
      const isName = this.isName(line) || this.isNickname(line, at === 0 && above === 'sign-off');
      const parts: Part[] | undefined = isName ? ['own name'] : partsOf(line, this);
      // Where their name comes again, their client's signature starts, and says nothing for what they typed above it.
      if (!parts || (at > 0 && parts[0] === 'own name')) break;
      rows.push({ at, line, parts, contained: this.contained.has(fold(line)) });
    }
    return rows;
  }

  /** Their name, also as "Jen Lindqvist" for Jennifer, or "Dana Reyes FCCA". */
  isOwnName(text: string): boolean {
    const words = termsOf(fold(text.replace(/(?<=\p{Ll})(?: [A-Z]{3,5})+$/u, '')));
    const others = words.filter((word) => !this.words.has(word) && word.length > 1);
    return this.isName(text) || (words.length > 1 && this.words.has(words.at(-1) ?? '') && areNames(others, text, 1));
  }

  /** "Harbor" or "HarborFin Group" for someone at harborfin.com. */
  isEmployer(folded: string): boolean {
    const [word = '', ...more] = termsOf(folded);
    const labels = this.domain.split('.').slice(0, -1);
    return labels.some(
      (label) => label === word + more.join('') || (word.length > 3 && more.length < 3 && label.startsWith(word)),
    );
  }

  isAboutRequest(folded: string): boolean {
    return termsOf(folded).some((term) =>
      this.asked.some((word) => (/^\w/.test(word) ? term === word : term.includes(word))),
    );
  }

  /** A short form of one of their names. Under a sign-off, the same initial will do. */
  private isNickname(line: string, invited: boolean): boolean {
    const [word = '', ...more] = termsOf(fold(line));
    const isShort = (name: string) =>
      (word.length > 1 && name.startsWith(word)) ||
      NICKNAMES.test(`${name} ${word}`) ||
      (invited && name[0] === word[0] && word.length <= 5);
    return more.length === 0 && [...this.words].some(isShort) && areNames([word], line, 1);
  }
}

/** A Chinese letter is dated under its writer's name. */
export const isDateline = (line: string): boolean => /^20\d\d ?年 ?\d\d? ?月 ?\d\d? ?日$/.test(line);

export const endsInSignOff = (line: string): boolean => line.length <= LONGEST_LINE && SIGN_OFF.test(fold(line));
