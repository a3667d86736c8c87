import type { SentMail } from '../reading.ts';
import { ADDRESS, fold, LINK, tidy, wordsOf } from '../words/fold.ts';
import { htmlText } from './html.ts';

/** Gateways rewrite links, and clients spell them out, so they count for nothing. */
const split = (line: string): string[] => wordsOf(fold(line.replace(LINK, ' ').replace(ADDRESS, ' ')));

const isEndOfLink = (line: string): boolean => /^[!-~]+$/.test(line) && /%[0-9A-F]{2}|&\w+=|\w>$/.test(line);

/** Texts are compared by their runs of three words, which survive wrapping. */
const RUN = 3;
const runsOf = (words: string[]): string[] =>
  words.slice(RUN - 1).map((last, at) => `${words[at]} ${words[at + 1]} ${last}`);

/** Fewer shared runs than this may be no more than the title and a stock phrase. */
const CHANCE = 24;

/** `blank` has no words at all, as a rule or a link. */
export type Origin = 'ours' | 'other' | 'blank';

const learnt = new WeakMap<readonly SentMail[], SentText>();

/** Knows our own words again after a mail client has wrapped, indented or converted them. */
export class SentText {
  private readonly runs = new Set<string>();
  private readonly lines = new Set<string>();
  /** Most lines come four times: in both parts of our mail, and of the reply. */
  private readonly words = new Map<string, string[]>();
  private shortestBody = Number.POSITIVE_INFINITY;

  /** Each part of a reply is compared with the same mails, which are learnt once. */
  static of(mails: readonly SentMail[]): SentText {
    const text = learnt.get(mails) ?? new SentText(mails);
    learnt.set(mails, text);
    return text;
  }

  private constructor(mails: readonly SentMail[]) {
    for (const { subject = '', text, html } of mails) {
      this.learn(subject);
      for (const body of [text, html && htmlText(html).all]) {
        if (body) this.shortestBody = Math.min(this.shortestBody, this.learn(body));
      }
    }
  }

  private wordsIn(line: string): string[] {
    const words = this.words.get(line) ?? split(line);
    this.words.set(line, words);
    return words;
  }

  private learn(text: string): number {
    const lines = tidy(text)
      .split('\n')
      .map((line) => this.wordsIn(line.trim()));
    const runs = runsOf(lines.flat());
    for (const line of lines) this.lines.add(line.join(' '));
    for (const run of runs) this.runs.add(run);
    return runs.length;
  }

  /** Where each line of a quote comes from, and whether the quote as a whole is of a mail of ours. */
  compare(lines: readonly string[], header: string): { origins: Origin[]; isOurs: boolean } {
    const shared = new Set<string>();
    let count = 0;
    let previous = split(header).slice(1 - RUN);
    const origins = lines.map((line): Origin => {
      const words = this.wordsIn(line);
      if (words.length === 0 || isEndOfLink(line)) return 'blank';
      count += words.length;
      // Once the quote is known for ours, a whole line of ours has nothing more to show.
      const isWhole = this.lines.has(words.join(' '));
      const carriedOn = isWhole && shared.size >= 3 * CHANCE ? [] : runsOf([...previous, ...words]);
      for (const run of carriedOn) if (this.runs.has(run)) shared.add(run);
      previous = [...previous, ...words.slice(1 - RUN)].slice(1 - RUN);
      if (isWhole) return 'ours';
      // A word or two prove nothing by themselves: they must carry on from the line above.
      const runs = words.length < RUN ? carriedOn : runsOf(words);
      const known = runs.filter((run) => this.runs.has(run)).length;
      return known > 0 && known === runs.length ? 'ours' : 'other';
    });
    // A quote that was cut down to a few lines is ours if most of what is left is.
    const enough = Math.min(Math.max(CHANCE, Math.min(this.shortestBody / 2, 3 * CHANCE)), Math.max(count / 2, 1));
    return { origins, isOurs: shared.size >= enough };
  }
}
