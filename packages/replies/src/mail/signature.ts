import type { Context } from '../reading.ts';
import { CHINESE_SIGN_OFFS, SURNAME } from '../words/chinese.ts';
import { SIGN_OFFS } from '../words/english.ts';
import { ADDRESS, either, fold, LINK, LONGEST_LINE } from '../words/fold.ts';
import { areNames, fitsSlot, termsOf } from '../words/vocabulary.ts';
import {
  LEGAL_FORM,
  POSTAL,
  ROLE,
  SET_TO_WORK,
  strangeToJobs,
  strangeToPlaces,
  strangeToSlogans,
  TRADE,
} from './card-words.ts';

const SIGN_OFF = new RegExp(`(?:^|[,.!。] ?)${either([...SIGN_OFFS, ...CHINESE_SIGN_OFFS])}[,.!。]?$`, 'u');
const PHONE = /(?<![\w.])\+?\(?\d[\d ().-]{5,20}\d(?: ?(?:x|ext\.?|转|#) ?\d{1,5})?/g;
const DATE_OR_TIME =
  /^\(?(?:20\d\d[-.]\d\d?[-.]\d\d?|\d\d?[-.]\d\d?[-.]\d{1,4}|\d\d?\.?[03]0 ?- ?\d\d?\.?[03]0)(?: |$)/;
const DOMAIN =
  /(?<![\w.-])(?:[a-z0-9-]{1,63}\.){1,4}(?:com|org|net|io|dev|co|cn|uk|de|ai|tw|hk|nl|fr|ca|au|in|edu|gov|app|example)\b(?:\/[\w/.-]{0,100})?|(?<=(?:slack|twitter|github|x|teams):? )@[\w.-]{2,30}/gi;
const LABEL =
  /(?:\b(?:tel|telephone|phone|mobile|mob|cell|office|direct|fax|e-?mail|web|website|slack|linkedin|twitter|github|wechat|qq|pronouns|address|main|work|desk|whatsapp|skype|teams|pager|switchboard|hotline|voip|telefon|mobil|ph|dd|[a-fhimoptw])\b\.?|(?:联系|办公|移动|电子|公司)?(?:电话|電話|手机|手機|座机|传真|傳真|邮箱|信箱|邮件|网址|微信|邮编|地址|分[机機]|[直专][线線]))(?: ?[:：]|(?= ?\|))|[📞📱📧✉☎🌐📍]\uFE0F?/giu;
const PRONOUNS = /\b(?:he|she|they) ?\/ ?(?:him|her|them)(?: ?\/ ?(?:his|hers|theirs))?/gi;
const BETWEEN_PARTS =
  /[|｜·•,，/()（）<>[\]*]| [-–—@] | at (?=\p{Lu})|^[-–—~]+|\s{2,}|(?<=\p{sc=Han}) (?![\dA-Z]\d*\s?[号座层楼]|[号座层楼])/u;
const CHINESE_NAME = new RegExp(`^${SURNAME}\\p{sc=Han}{1,2}$`, 'u');
/** Short names that do not begin as the long one does. */
const NICKNAMES =
  /^(?:robert bob|william bill|elizabeth (?:liz|beth)|anthony tony|edward ted|margaret peggy|rebecca becky|thomas tom|james jim|michael mike|david dave|stephen steve|andrew andy|joseph joe|nicholas nick|richard rick|[ck]ath[ae]rine kate|susan sue)$/;

/**
 * What a part of a signature is. A `detail` (a job, a firm, a number, an address) shows by itself that it is one. A `field`
 * (a team or a slogan) and a `place` are in known words, and a `name` is any few capitalised ones. Those three could as well
 * be a limit, and need the others around them.
 */
type Part = 'own name' | 'job' | 'detail' | 'field' | 'place' | 'name';

/** What stands above a line: nothing, the person's text, a sign-off or a rule, or the start of their signature. */
export type Above = 'nothing' | 'text' | 'sign-off' | 'signature';

const hasDetail = (parts: readonly Part[] = []): boolean => parts.includes('job') || parts.includes('detail');

/** Knows one person's signature. */
export class Signer {
  private readonly words: Set<string>;
  private readonly initials = new Set<string>();
  private readonly domain: string;

  constructor({ names = [], address = '' }: Context) {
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
    const rows: { at: number; parts: Part[] }[] = [];
    for (const [at, line] of lines.entries()) {
      if (!line) continue;
      const parts = this.partsOf(line, at === 0 && above === 'sign-off');
      // Where their name comes again, their client's signature starts, and says nothing for what they typed above it.
      if (!parts || (at > 0 && parts[0] === 'own name')) break;
      rows.push({ at, parts });
    }
    const [heading, next] = rows.flatMap(({ parts }) => parts);
    // A name that we do not know may be theirs in another script, where it heads a job or a team.
    const isAlias =
      heading === 'name' &&
      above !== 'signature' &&
      (CHINESE_NAME.test(termsOf(fold(lines[0] ?? ''))[0] ?? '') ? next !== undefined : next === 'job');
    const opens =
      heading === 'own name' ||
      (above !== 'nothing' && (isAlias || hasDetail(rows[0]?.parts) || rows[0]?.parts.includes('own name')));
    if (!opens) return 0;

    const end = rows.findIndex(({ at, parts }, row) => {
      if (hasDetail(parts) || (row === 0 && isAlias)) return false;
      const [isUnder, isOver] = [rows.slice(0, row), rows.slice(row + 1)].map((some) =>
        some.some(({ parts }) => hasDetail(parts)),
      );
      const isEnclosed = isOver && (isUnder || rows[row + 1]?.at === at + 1);
      if (parts.includes('name')) return !isEnclosed;
      return parts.includes('place') && !isEnclosed && !(isUnder && rows[row - 1]?.at === at - 1);
    });
    return (rows.slice(0, end < 0 ? undefined : end).at(-1)?.at ?? -1) + 1;
  }

  /** The parts of a line, or nothing if one of them has no place in a signature. */
  private partsOf(line: string, invited: boolean): Part[] | undefined {
    if (!line || line.length > LONGEST_LINE) return;
    if (this.isName(line) || this.isNickname(line, invited)) return ['own name'];
    // A Chinese company has its city in brackets, in the middle of its name.
    const whole = line
      .replace(/(?<=\p{sc=Han})[（(](\p{sc=Han}{2,3})[）)](?=\p{sc=Han})/u, '$1')
      .replace(/\bIT\b/g, 'Technology')
      .replace(/,(?= (?:Inc|Ltd|LLC)\b)/, '')
      .replace(/^(?:geschäftsführer|vorstand):/i, 'Director |');
    let rest = whole;
    for (const detail of [LINK, ADDRESS, DOMAIN, PRONOUNS]) rest = rest.replace(detail, '|');
    rest = rest.replace(PHONE, (number) => (DATE_OR_TIME.test(number) || /^\d{1,6}$/.test(number) ? number : '|'));
    const contact: Part[] = rest === whole ? [] : ['detail'];
    const texts = rest
      .replace(LABEL, '|')
      .split(BETWEEN_PARTS)
      .map((text) => text.trim())
      .filter((text) => /[^\s.:;]/.test(text));
    const parts = texts.map((text, at) => this.partOf(text, texts[at - 1]));
    return parts.every((part) => part !== undefined) && [...parts, ...contact].length > 0
      ? [...parts, ...contact]
      : undefined;
  }

  private partOf(text: string, previous = ''): Part | undefined {
    const folded = fold(text);
    const fits = (words: string[], most: number) => areNames(words, text, most);
    const strange = (part: string) => strangeToJobs(part).filter((word) => !this.isEmployer(word));
    const words = termsOf(folded);
    if (/[?!。;:]/.test(folded) || words.length === 0) return;
    if (this.isName(text)) return 'own name';
    if (SET_TO_WORK.test(folded)) return;
    if (/^@\w+$/.test(folded) && [...this.words].some((word) => word.length > 2 && folded.includes(word)))
      return 'field';
    // "Jen Lindqvist" for Jennifer, and "李四 Li Si".
    const others = words.filter((word) => !this.words.has(word) && word.length > 1);
    if (this.words.has(words.at(-1) ?? '') && words.length > 1 && fits(others, 1)) return 'own name';
    if (CHINESE_NAME.test(fold(previous)) && this.isName(previous) && /^[a-z ]+$/.test(folded) && words.length === 2) {
      if (fits(strange(folded), 2) && !ROLE.test(folded)) return 'own name';
    }
    if (LEGAL_FORM.test(folded) && fits(strange(folded.replace(LEGAL_FORM, '')), /^\w/.test(folded) ? 3 : 6))
      return 'detail';
    if (TRADE.test(folded) && fits(strange(folded.replace(TRADE, '')), 2)) return 'detail';
    // "Head of Checkout" may name any team.
    const [job = '', ...team] = folded.split(' of ');
    if (ROLE.test(job) && strange(job).length === 0 && fits(strange(team.join(' ')), 2)) return 'job';
    const street = folded.replace(new RegExp(POSTAL, 'gu'), ' ');
    if (street !== folded && fits(termsOf(street), 3)) return 'detail';
    if (words.some((word) => this.isEmployer(word)) && strange(folded).length === 0) return 'detail';
    if (this.isEmployer(words.join('')) && words.every(fitsSlot)) return 'detail';
    // "Plant Manager".
    if (ROLE.test(words.at(-1) ?? '') && /^[a-z]/.test(folded) && fits(strange(folded), 1)) return 'field';
    if (strangeToPlaces(folded).length === 0) return 'place';
    if (
      /^(?:[\p{Lu}\p{sc=Han}]|24x7)/u.test(text) &&
      (strange(folded).length === 0 || strangeToSlogans(folded).length === 0)
    )
      return 'field';
    return /^\p{L}/u.test(folded) && fits(strange(folded), 3) ? 'name' : undefined;
  }

  /** "Harbor" or "HarborFin" for someone at harborfin.com. */
  private isEmployer(word: string): boolean {
    return (
      word.length > 3 && this.domain.split('.').some((label, at, all) => at < all.length - 1 && label.startsWith(word))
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
