import type { Context } from '../reading.ts';
import { anywhere, bare, fold, LONGEST_LINE, list, unwrap } from '../words/fold.ts';
import { CONDITION, HEDGE, QUESTION, REMARK } from '../words/hedges.ts';
import { isEndOfSubject, typedIntoHeader } from './headings.ts';
import { withoutNotices } from './notices.ts';
import { type Line, quoteHeaders, unglue } from './quote-headers.ts';
import { SentText } from './sent.ts';

/** A run of lines that the person wrote, or may have. */
export interface Passage {
  lines: string[];
  /**
   * `request`: a yes here answers the request. `detail`: it may answer one line of it, or a colleague.
   * `quote`: these lines were found inside the quote, so they may hold a yes back but never give one.
   */
  about: 'request' | 'detail' | 'quote';
}

interface Quote {
  header: string;
  lines: string[];
  /** False for a quote with no ">", which runs to the end of the mail. */
  marked: boolean;
}

/** A mail that quotes more messages than this is not checked to its end, and approves nothing. */
const MOST_QUOTES = 50;

const INSTRUCTION = anywhere(
  list`approve | approval | reject | repl(?:y|ies) | answers? | expires? | 批准 | 拒绝 | 回复 | 审批 | 过期 | 同意`,
);
const ANNOTATION = /^\[[a-z. ]{2,20}\]:? \S|<-{1,3} |<<+ ?\S|←|^-{1,2}> /;
const COMMAND = anywhere(list`
  (?:do not|dont) (?:deploy|ship|release|run|proceed|do) | (?:after|before|until) \d{1,2}(?::\d\d)? ?[ap]m | tomorrow | instead | not approved | 不同意 | 不要[发上] | 明天
`);

/** Without the original to compare, only a line that reads like a person's remark can be told from it. */
function isRemark(line: string): boolean {
  const text = fold(
    line.slice(0, 2 * LONGEST_LINE) + (line.length > 2 * LONGEST_LINE ? line.slice(-LONGEST_LINE) : ''),
  );
  if (ANNOTATION.test(text) && !/^\[(?:external|ext|image|cid)/.test(text)) return true;
  return text.split(/(?<=[.!?] |。)/).some((sentence) => {
    const ours = INSTRUCTION.test(sentence) && !/^(?:i|p\.?s|but|only approve)\b/.test(sentence);
    return ours
      ? /but only|only (?:if|after|once) the|不同意/.test(sentence)
      : [CONDITION, REMARK, COMMAND].some((pattern) => pattern.test(sentence));
  });
}

function toLines(text: string): Line[] {
  return unglue(text)
    .split('\n')
    .map((line) => {
      const mark = /^ {0,8}>[> ]{0,200}/.exec(line)?.[0] ?? '';
      return { text: line.slice(mark.length).trim(), marked: mark !== '' };
    });
}

/** Separates what a person wrote from what their client quoted. */
export function splitQuotes(text: string, context: Context): { passages: Passage[]; forward: boolean } {
  const lines = toLines(text);
  const headerAt = quoteHeaders(lines, (line) => isEndOfSubject(line, context));
  const title = fold(context.title ?? '');
  const isAsk = (line = '') =>
    line.length < LONGEST_LINE && (INSTRUCTION.test(fold(line)) || (title !== '' && fold(line).includes(title)));
  const quotes: Quote[] = [];
  const passages: Passage[] = [];
  let passage: Passage | undefined;
  let forward = false;
  let asked = false;

  for (let at = 0; at < lines.length; at++) {
    const { text, marked } = lines[at] as Line;
    const header = headerAt(at);
    let quote = quotes.at(-1);
    if (header) {
      forward ||= header.forward && quotes.length === 0;
      const own = lines.slice(at, at + header.length).map((line) => line.text);
      at += header.length - 1;
      const opensMarked =
        marked || lines.slice(at + 1, at + 6).find((line) => line.text || line.marked)?.marked === true;
      quotes.push({ header: own.join('\n'), lines: [], marked: opensMarked && quote?.marked !== false });
      passage = undefined;
    } else if (marked || quote?.marked === false) {
      quote ??= { header: '', lines: [], marked: true };
      if (quotes.length === 0) quotes.push(quote);
      if (!text) continue;
      // More of the quote follows, so the passage above stands under one line of it.
      if (passage && quote.lines.length > 0 && !isAsk(quote.lines.at(-1))) passage.about = 'detail';
      asked ||= isAsk(text);
      quote.lines.push(text);
      passage = undefined;
    } else if (passage) {
      passage.lines.push(text);
    } else if (text) {
      passage = { lines: [text], about: quote?.lines.length && !asked ? 'detail' : 'request' };
      passages.push(passage);
    }
  }

  const sent = quotes.length > 0 && context.sent?.length ? SentText.of(context.sent) : undefined;
  for (const { header } of quotes.slice(0, MOST_QUOTES)) {
    const typed = typedIntoHeader(header, context);
    if (typed) passages.push({ lines: [typed], about: 'quote' });
  }
  if (quotes.length > MOST_QUOTES) passages.push({ lines: ['[…]'], about: 'quote' });
  const filled = quotes.filter((quote) => quote.lines.length > 0);
  for (const [index, quote] of filled.entries()) {
    const typed = typedInto(quote, sent, title, index === filled.length - 1);
    if (typed?.length) passages.push({ lines: typed, about: 'quote' });
    if (!typed && index === 0 && quote.lines.some(raisesDoubt)) {
      for (const each of passages) each.about = 'detail';
    }
  }
  return { passages, forward };
}

function raisesDoubt(line: string): boolean {
  const text = fold(line.slice(0, LONGEST_LINE));
  return QUESTION.test(text) || HEDGE.test(text);
}

/** The lines of a quoted request that we did not write. Nothing for a quoted message that is someone else's. */
function typedInto(quote: Quote, sent: SentText | undefined, title: string, oldest: boolean): string[] | undefined {
  const { origins = [], isOurs = false } = sent?.compare(quote.lines, quote.header) ?? {};
  const isForeign = (at: number) => origins[at] !== 'ours' && origins[at] !== 'blank';
  if (isOurs) {
    const isApart = (at: number) => at > 0 && !isForeign(at - 1);
    return quote.lines.flatMap((line, at) => (isForeign(at) ? (isApart(at) ? ['', line] : [line]) : []));
  }
  if (!oldest) return;
  // With no header above it, ">" may be the person's own way to set off a line.
  const mayBeOwn = quote.header === '' && quote.lines.length <= 2;
  const isSuspect = (line: string) =>
    fold(line) !== title && (isRemark(line) || (mayBeOwn && raisesDoubt(line) && !INSTRUCTION.test(fold(line))));
  // Nothing shows where a quote without marks ends, so it is taken to end with its last line that reads like a request's.
  const body = quote.marked ? quote.lines : withoutNotices(quote.lines, title);
  const end = quote.marked
    ? body.length
    : body.findLastIndex((line, at) => line && (at === 0 || !isForeign(at) || isRequestLike(line))) + 1;
  const foreign = unwrap(body.filter((_, at) => at < end && isForeign(at)).join('\n'));
  return [
    ...foreign.split('\n').flatMap((line) => (line && isSuspect(line) ? ['', line] : [])),
    '',
    ...body.slice(end),
  ];
}

/** A link, a button, or how and by when to answer. */
const isRequestLike = (line: string): boolean =>
  /^(?:|approve|reject|批准|拒绝|open the request:?|打开请求:?)$|^reply (?:with )?\W?approve|^请.{0,4}回复\W批准|(?:request|nobody answers).{0,40} expires|请求.{0,20}过期/.test(
    bare(line.slice(0, LONGEST_LINE)),
  );
