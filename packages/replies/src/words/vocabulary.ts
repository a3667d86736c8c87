import { EDGE, either, fold } from './fold.ts';
import { CONDITION, HEDGE, SHOP_TALK } from './hedges.ts';

/** Any symbol but these is a word, since "❌" or "?" can take a yes back. */
const WORD =
  /\p{sc=Han}+|v\d+(?:\.\d+)+|(?:(?!\p{sc=Han})[\p{L}\p{M}\d])+|[?%]|(?![©®™⚠❗ℹ🔒🌱🌳♻])\p{Extended_Pictographic}/gu;
const HAN = /\p{sc=Han}/u;

/** The words of a folded text. A run of Chinese counts as one. */
export const termsOf = (folded: string): string[] => folded.replaceAll('\uFE0F', '').match(WORD) ?? [];

/**
 * Returns a function that gives the words of a folded text that are neither among `words` nor
 * part of one of the `phrases`. A word that could set a condition belongs in a phrase, and never among the words.
 */
export function vocabulary(words: string, phrases: readonly string[] = []): (folded: string) => string[] {
  const known = new Set(words.trim().split(/\s+/));
  const chinese = [...known].filter((word) => HAN.test(word)).sort((a, b) => b.length - a.length);
  const whole = new RegExp(
    either([...phrases.map((phrase) => `${EDGE}(?:${phrase})${EDGE}`), ...chinese, '(?!)']),
    'gu',
  );
  return (folded) => {
    const rest = folded.replace(whole, '|');
    // Known words can still add up to a condition: "as long as".
    return [...termsOf(rest).filter((word) => !known.has(word)), ...(CONDITION.exec(rest) ?? [])];
  };
}

/** How many words these are, at two Chinese characters to a word. */
export const lengthOf = (words: readonly string[]): number =>
  words.reduce((sum, word) => sum + (HAN.test(word) ? word.length / 2 : 1), 0);

/** Whether a word may fill a slot that the known words around it have opened. Nothing is dropped on this test alone. */
export const fitsSlot = (word: string): boolean =>
  /^[\p{L}\d]/u.test(word) && !HEDGE.test(word) && !SHOP_TALK.test(word);

/** Whether the folded `words`, no more than `most`, fit a slot and are written in `text` as names are. */
export function areNames(words: readonly string[], text: string, most: number): boolean {
  if (words.length === 0) return true;
  const capitalised = new Set(termsOf(fold(text.replace(/(?<![\p{L}\d'’])\p{Ll}+(?![\p{L}\d])/gu, ' '))));
  return lengthOf(words) <= most && words.every((word) => fitsSlot(word) && (HAN.test(word) || capitalised.has(word)));
}
