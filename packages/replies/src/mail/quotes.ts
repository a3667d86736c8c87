import type { Context } from '../reading.ts';
import { judge } from '../verdict.ts';
import { ADDRESS, fold, unwrap, wordsOf } from '../words/fold.ts';
import { isEndOfSubject, typedIntoHeader } from './headings.ts';
import { ownWords } from './own-words.ts';
import { type Line, quoteHeaders, unglue } from './quote-headers.ts';
import { isAsk, type Quote, remarksIn } from './remarks.ts';
import { SentText } from './sent.ts';

/** A run of lines that the person wrote, or may have. */
export interface Passage {
  lines: string[];
  /**
   * `request`: a yes here answers the request. `detail`: it may answer one line of it. `colleague`: it may answer
   * someone else's mail.
   * `quote`: these lines were found inside the quote, so they may hold a yes back but never give one.
   */
  about: 'request' | 'detail' | 'colleague' | 'quote';
}

/** A mail that quotes more messages than this is not checked to its end, and approves nothing. */
const MOST_QUOTES = 50;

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
  const quotes: Quote[] = [];
  const passages: Passage[] = [];
  let passage: Passage | undefined;
  let forward = false;
  /** Whether the request itself is in the stretch of quote since the last passage. */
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
      if (passage && quote.lines.length > 0 && !isAsk(lastLineOf(quote), title)) passage.about = 'detail';
      asked ||= isAsk(text, title);
      quote.lines.push(text);
      passage = undefined;
    } else if (passage) {
      passage.lines.push(text);
    } else if (text) {
      passage = { lines: [text], about: quote?.lines.length && !asked ? 'detail' : 'request' };
      passages.push(passage);
      asked = false;
    }
  }

  const sent = quotes.length > 0 && context.sent?.length ? SentText.of(context.sent) : undefined;
  for (const { header } of quotes.slice(0, MOST_QUOTES)) {
    const typed = typedIntoHeader(header, context);
    if (typed) passages.push({ lines: [typed], about: 'quote' });
  }
  if (quotes.length > MOST_QUOTES) passages.push({ lines: ['[…]'], about: 'quote' });
  const filled = quotes.filter((quote) => quote.lines.some((line) => wordsOf(line).length > 0));
  let isPastRequest = false;
  let isDiscussed = false;
  for (const [index, quote] of filled.entries()) {
    const { origins = [], isOurs = false } = sent?.compare(quote.lines, quote.header) ?? {};
    const isOldest = index === filled.length - 1;
    const isForeign = (at: number) => origins[at] !== 'ours' && origins[at] !== 'blank';
    const typed = isOurs ? foreignLines(quote, isForeign) : isOldest ? remarksIn(quote, isForeign, context) : [];
    if (typed.length > 0) passages.push({ lines: typed, about: 'quote' });

    isPastRequest ||= isOurs || (isOldest && quote.lines.some((line) => isAsk(line, title)));
    isDiscussed ||= !isPastRequest && !isPlainYes(quote, context);
  }
  for (const each of passages) if (isDiscussed && each.about !== 'quote') each.about = 'colleague';
  return { passages, forward };
}

const lastLineOf = ({ lines }: Quote): string => unwrap(lines.slice(-2).join('\n')).split('\n').at(-1) as string;

/** To agree with a colleague is to approve only if the colleague did. The header says how they sign. */
function isPlainYes({ header, lines }: Quote, { title }: Context): boolean {
  const colleague = { title, names: header.split('<', 1), address: header.match(ADDRESS)?.[0] };
  return judge(ownWords(lines, colleague), colleague).kind === 'approve';
}

/** The lines of a quoted mail of ours that we did not write, with a blank one before each run. */
const foreignLines = ({ lines }: Quote, isForeign: (at: number) => boolean): string[] =>
  lines.flatMap((line, at) => (isForeign(at) ? (at > 0 && !isForeign(at - 1) ? ['', line] : [line]) : []));
