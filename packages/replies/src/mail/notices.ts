import { bare } from '../words/fold.ts';
import { SHOP_TALK } from '../words/hedges.ts';
import { wordsOfTitle } from '../words/title.ts';
import { lengthOf, termsOf } from '../words/vocabulary.ts';
import { isClientLine } from './client-lines.ts';
import { FRAME, OPENING, PERSONAL, SEQUEL, SET_PHRASE, TOPIC } from './notice-forms.ts';

const SENTENCE_END = /(?<=[.!?])(?<!\b(?:Inc|Ltd|Co|Corp)\.) (?!\d|SC\d)|(?<=[。！？])/;
/** A line break that no wrapping made: after a sentence or a short line, beside a very long one, or before a notice's start. */
const TYPED_BREAK =
  /\n(?:(?<=[.!?。！？]\n|[^\n]{130}\n)|(?=[^\n]{130}|This |\p{Lu}{4,}:|[本此]邮件)|(?<=(?:^|\n)[^\n]{0,45}[^\n,，\p{sc=Han}]\n)(?=\p{Lu}))/u;
/** Where a notice starts in the middle of a line, since someone typed in front of it. */
const RUN_INTO =
  /(?<=[\p{L}\d]),? ?(?=This (?:e-?mail|message)|CAUTION|ATTENTION|\[EXT|【)|(?<=\p{Ll}),? (?=WARNING|NOTICE)/gu;
const LONGEST_NOTICE = 4_000;
/** Few people type a sentence of this many words about their own mail. */
const LONG = 25;
/** An answer that runs on into a notice is no part of it, nor is an order about a mail that the request would send. */
const ANSWER = /^\W*(?:no ?[,.!-]|(?:please )?(?:do not |dont )?(?:send|tell|e-?mail the) )/;

const topicsIn = (folded: string): number => new Set(folded.match(TOPIC)).size;
const isFrame = (folded: string): boolean => FRAME.test(folded.replace(/^\P{L}+|\P{L}+$/gu, ''));

/** Whether a person may be speaking, about themselves, the request or its timing. */
function isPersonal(folded: string, title?: string): boolean {
  const rest = folded.replace(SET_PHRASE, '|');
  const isNamed = (word: string) =>
    topicsIn(word) === 0 &&
    (/^\w/.test(word) ? ['the', 'this'].some((the) => rest.includes(`${the} ${word}`)) : rest.includes(word));
  return PERSONAL.test(rest) || SHOP_TALK.test(rest) || ANSWER.test(folded) || wordsOfTitle(title).some(isNamed);
}

/** Whether a sentence is a notice's with nothing around it to say so. */
function standsAlone(folded: string): boolean {
  const [topics, length] = [topicsIn(folded), lengthOf(termsOf(folded))];
  if (!OPENING.test(folded) && !SEQUEL.test(folded)) return topics >= 4 || isFrame(folded);
  return (
    topics >= 3 || length >= LONG || (topics === 2 && length <= 10 && !/is not \w+\W*$/.test(folded)) || isFrame(folded)
  );
}

/**
 * True if these lines are a legal notice or a banner. `continued` says that one stands just above.
 *
 * Inside a notice, a sentence may have any words but a person's. People add to a notice at its edges, so a sentence that
 * starts a line, and a short one at the end, must be a notice's by itself.
 */
function isNotice(lines: readonly string[], continued: boolean, title?: string): boolean {
  const joined = lines.join('\n');
  if (joined.length > LONGEST_NOTICE) return false;
  const runs = joined
    .replace(RUN_INTO, '.\n')
    .split(TYPED_BREAK)
    .map((run) => run.replace(/(?<=\p{sc=Han})\n/gu, '').replaceAll('\n', ' '))
    .map((run) =>
      run
        .split(SENTENCE_END)
        .map(bare)
        .filter((sentence) => termsOf(sentence).length > 0),
    )
    .filter((run) => run.length > 0);
  const all = runs.flat();
  const isOpening = (sentence: string) =>
    OPENING.test(sentence) || /disclaimer|confidentiality|and confidential|声明/.test(sentence);
  if (all.length === 0 || !(continued || all.some(isOpening)) || all.some((sentence) => isPersonal(sentence, title)))
    return false;
  return runs.every(([first = '', ...more]) => {
    const last = more.at(-1);
    if (last === undefined) return standsAlone(first);
    const isStock = (sentence: string) => OPENING.test(sentence) || SEQUEL.test(sentence) || isFrame(sentence);
    const isFull = lengthOf(termsOf(last)) >= 5 && /[.!。]\W*$/.test(last) && topicsIn(last) > 0;
    return (isStock(first) || topicsIn(first) >= 2) && (isStock(last) || isFull || topicsIn(last) >= 4);
  });
}

/** Signatures and notices are looked for in this many lines at each end of a passage. What lies between is kept. */
const EDGE_LINES = 80;
export const isNearEdge = (lines: readonly string[], at: number): boolean =>
  at < EDGE_LINES || at >= lines.length - EDGE_LINES;

/** The lines, with a blank in place of each that is part of a notice. No program puts one between the text and the name. */
export function withoutNotices(lines: readonly string[], title?: string, isName = (_line: string) => false): string[] {
  const kept: string[] = [];
  const nameAt = lines.slice(0, EDGE_LINES).findIndex((line) => line !== '' && isName(line));
  let isBegun = false;
  let continued = false;
  for (let at = 0; at < lines.length; ) {
    const line = lines[at] as string;
    let end = at;
    if (isNearEdge(lines, at) && !(isBegun && at < nameAt)) {
      while (end < at + 30 && lines[end] && !isClientLine(lines[end] as string)) end++;
      // A line that is an answer or a name is no part of the notice next to it.
      if (end > at + 1 && !isNotice([line], continued, title) && line.length < 45) end = at;
      while (end > at && !isNotice(lines.slice(at, end), continued, title)) end = shorter(lines, at, end);
    }
    kept.push(...(end === at ? [line] : Array<string>(end - at).fill('')));
    isBegun ||= end === at && at < nameAt && !isClientLine(line);
    if (line) continued = end > at;
    at = Math.max(end, at + 1);
  }
  return kept;
}

/** The last place before `end` where a line finishes a sentence. */
function shorter(lines: readonly string[], start: number, end: number): number {
  let at = end - 1;
  while (at > start && !/[.!。！>\]]$/.test(lines[at - 1] as string)) at--;
  return at;
}
