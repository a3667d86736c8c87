// Tells an order from a question or a refusal, in English and Chinese, for playbooks that read plain commands.

import { isChinese } from '@outerloop/sdk';

/** "Can you…" gives an order; "can we…" asks. */
export const ASKS_A_FAVOUR =
  /\b(?:can|could|would|will) you\b|(?:能不能|可不可以|能否|可否|可以|能|麻烦|请)你?帮(?:我们?|忙)?/i;
export const QUESTION =
  /[?？]|^\s*(?:what|which|who|when|why|where|how|is|are|was|were|did|does|do (?:we|i|you)|has|have|should|shall|can|could|may|would)\b|\bwhether\b|[吗么呢谁哪啥]|是否|是不是|要不要|能不能|可不可以|能否|有没有|了没|如何|多少|几[次点个]/i;
const DECLINES =
  /\b(?:not?|never|without|dont|hold off)\b|n['’]t\b|(?<!要)不要|(?<![分特识类级区个])别|不用|无需|不必|[先暂]不|勿|不$/i;
const ASKS_TO_BE_TOLD = /\b(?:tell (?:me|us)|check|see|know) (?:if|whether|what|which|why|how)\b|是否|有没有|是不是/i;

const clausesOf = (text: string): string[] =>
  text
    .split(/[,;!，。；！\n]|\.(?!\w)|(?<=[?？])|\bbut\b/i)
    .map((clause) => clause.trim())
    .filter(Boolean);
const asks = (clause: string) => ASKS_TO_BE_TOLD.test(clause) || (QUESTION.test(clause) && !ASKS_A_FAVOUR.test(clause));
const negates = (clause: string, act: RegExp) => act.test(clause) && DECLINES.test(clause.slice(0, clause.search(act)));

/** Whether some part of a text asks a question. */
export const asksQuestion = (text: string): boolean => clausesOf(text).some(asks);

/** Whether a text says not to do what `act` matches. */
export const declines = (text: string, act: RegExp): boolean => clausesOf(text).some((clause) => negates(clause, act));

/** Whether a text says to do what `act` matches: not in a question, and nowhere taken back. */
export const orders = (text: string, act: RegExp): boolean =>
  !declines(text, act) && clausesOf(text).some((clause) => act.test(clause) && !asks(clause));

export type Say = (english: string, chinese: string) => string;

/** Picks between two wordings by the language of a request. */
export const inLanguageOf =
  (request: string) =>
  (english: string, chinese: string): string =>
    isChinese(request) ? chinese : english;
