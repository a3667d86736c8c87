import type { Context } from '../reading.ts';
import { anywhere, bare, fold, LONGEST_LINE, list, unwrap } from '../words/fold.ts';
import { CONDITION, HEDGE, QUESTION, REMARK } from '../words/hedges.ts';
import { withoutNotices } from './notices.ts';
import { Signer } from './signature.ts';

// Without the original to compare, only its wording tells a line of a request from a person's remark.

export interface Quote {
  header: string;
  lines: string[];
  /** False for a quote with no ">", which runs to the end of the mail. */
  marked: boolean;
}

const HOW_TO_ANSWER = /\breply (?:with )?(?:\W?approve|\Wyes)|\bapprove\W? or \W?reject\b[^?]*$|回复\W(?:批准|同意)/;
const INSTRUCTION = anywhere(
  list`approve | approval | reject | repl(?:y|ies) | answers? | expires? | 批准 | 拒绝 | 回复 | 审批 | 过期 | 同意`,
);
const ANNOTATION = /^\[[a-z. ]{2,20}\]:? \S|<-{1,3} |<<+ ?\S|←|^-{1,2}> /;
const COMMAND = anywhere(list`
  (?:do not|dont) (?:deploy|ship|release|run|proceed|do) | (?:after|before|until) \d{1,2}(?::\d\d)? ?[ap]m | tomorrow | instead | not approved | 不同意 | 不要[发上执] | 明天
  ^(?:leave|exclude|without|needs?) | (?:only|please)\W*$ | \?$
`);
/** Where a remark may start: at a sentence, after a label, or at a dash, an arrow or a bracket. */
const BREAK = /(?<=[.!?] |。)|: ?| [-–—>]+ |[([]/;

/** Whether a quoted line is the request's question: its folded `title`, or how to answer. */
export function isAsk(line: string, title: string): boolean {
  const text = line.length < LONGEST_LINE ? fold(line) : '';
  const heading = text.replace(/^[*# ]+|[*.。 ]+$/g, '');
  const isTitle = title !== '' && [text, heading, heading.replace(/^[^:]{1,40}: ?/, '')].includes(title);
  return isTitle || HOW_TO_ANSWER.test(text);
}

function raisesDoubt(line: string): boolean {
  const text = fold(line.slice(0, LONGEST_LINE));
  return QUESTION.test(text) || HEDGE.test(text);
}

function isRemark(line: string, signer: Signer): boolean {
  const text = fold(
    line.slice(0, 2 * LONGEST_LINE) + (line.length > 2 * LONGEST_LINE ? line.slice(-LONGEST_LINE) : ''),
  );
  if (ANNOTATION.test(text) && !/^\[(?:external|ext|image|cid)/.test(text)) return true;
  if (signer.isName(/^([^:]{2,40}): ?\S/.exec(text)?.[1] ?? '')) return true;
  return text.split(BREAK).some((clause) => {
    const ours = INSTRUCTION.test(clause) && !/^(?:i|p\.?s|but|only approve)\b/.test(clause);
    return ours
      ? /but only|only (?:if|after|once) the|不同意/.test(clause)
      : [CONDITION, REMARK, COMMAND].some((pattern) => pattern.test(clause));
  });
}

/** A link, a button, or how and by when to answer. */
const isRequestLike = (line: string): boolean =>
  /^(?:|approve|reject|批准|拒绝|open the request:?|打开请求:?)$|^reply (?:with )?\W?approve|^请.{0,4}回复\W批准|(?:request|nobody answers).{0,40} expires|请求.{0,20}过期/.test(
    bare(line.slice(0, LONGEST_LINE)),
  );

/** The lines that the person may have typed into, or below, a quoted mail that we do not know. */
export function remarksIn(quote: Quote, isForeign: (at: number) => boolean, context: Context): string[] {
  const [title, signer] = [fold(context.title ?? ''), new Signer(context)];
  // With no header above it, ">" may be the person's own way to set off a line.
  const mayBeOwn = quote.header === '' && quote.lines.length <= 2;
  const isSuspect = (line: string) =>
    fold(line) !== title &&
    (isRemark(line, signer) || (mayBeOwn && raisesDoubt(line) && !INSTRUCTION.test(fold(line))));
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
