import type { Context, UnclearCause, Verdict } from './reading.ts';
import { SURNAME } from './words/chinese.ts';
import { anywhere, EDGE, either, exactly, fold, list, unwrap } from './words/fold.ts';
import { type Kind, parse, phrasesOf } from './words/grammar.ts';
import { CONDITION, QUESTION } from './words/hedges.ts';
import { VERB } from './words/phrases.ts';
import { echoesTitle, markTitle, namesAnother } from './words/title.ts';
import { areNames, fitsSlot } from './words/vocabulary.ts';

/** No yes is longer, and a no shows itself within this much. */
export const LONGEST_ANSWER = 1_000;

const NO = exactly(phrasesOf('no'));
const REFUSAL = new RegExp(`^${either(phrasesOf('refusal'))}${EDGE}`, 'u');
const BARE_REFUSAL = exactly(phrasesOf('refusal'));
const CLAUSE_END = /[,;:!。\n()—–]|\.(?!\d)| -+ |(?<=\?)|(?<=\p{sc=Han}) (?=\p{sc=Han})| (?=because |since )/u;
/** "No we are in a freeze" lacks only its comma. "No idea" does not. */
const OPENING_NO = /^(no|nope|nah)(?= (?:we|were|its|this is|please|not|dont|do not) )/;
const LEAD_IN =
  /^(?:(?:sorry|unfortunately|regrettably|so|but|actually|hmm+|sadly|im afraid|for now|抱歉|不好意思|很遗憾|所以|因此|故) ?)+/;
const DEPENDS = anywhere(
  list`if | unless | until | till | before | after | once | without | yet to | or(?! \p{Co}) | staging | 如果 | 的话 | 除非 | 否则 | 之前 | 还是 | 就`,
);
const SECOND_GUESS = anywhere(list`just kidding | jk | i mean(?:t)? (?:yes|approve) | 开玩笑 | 不是不`);
const TERMS = anywhere(
  list`if | unless | until | once | after | before | when | but | only | pending | subject to | 如果 | 的话 | 后 | 等`,
);
const DECISION = new RegExp(`approv|authori[sz]e|\\bship|批准|核准|审批|${VERB}`, 'u');
const REASON = /(?:reason|because|原因|理由|因为)\s*[:：]?/i;

export const unclear = (cause: UnclearCause): Verdict => ({ kind: 'unclear', cause });

const agrees = (kinds: Set<Kind> | undefined): boolean =>
  kinds !== undefined && (kinds.has('go') || kinds.has('yes') || (kinds.has('ok') && !kinds.has('heard')));

const prepare = (text: string, title?: string): string => markTitle(fold(unwrap(text.slice(0, LONGEST_ANSWER))), title);

/** The kinds of phrase in a text, if the grammar knows all of it. */
export function kindsIn(text: string, title?: string): Set<Kind> | undefined {
  return text.length > LONGEST_ANSWER ? undefined : parse(prepare(text, title));
}

/** Whether a yes says what it is a yes to: "approved", or the request's own verb. */
export const namesTheDecision = (text: string, title?: string): boolean =>
  DECISION.test(prepare(text, title)) && kindsIn(dropAddressee(text), title)?.has('go') === true;

const GREETED = /\b(hi|hello|hey|dear|thanks|thank you),? (\p{sc=Latin}+)(?= ?(?:[,.!:\n–—-]|$))/giu;
const GREETED_IN_CHINESE = new RegExp(
  `^(?:[小老]${SURNAME}|${SURNAME}[总工]|${SURNAME}\\p{sc=Han}{1,2}(?=[,，]?[你您]好))(?:[,，]?[你您]好)?[,，:：]`,
  'u',
);
/** "Hi Sam, approve this" hands the request on. */
const HANDS_ON = /\b(?:hi|hello|hey|dear),? (?!team|all|there)\p{L}+[,:]? +(?:approve|confirm|authori[sz]e)\b/iu;

/** "Thanks, Dana": a greeting opens a slot for one name. */
const dropAddressee = (text: string): string =>
  text
    .replace(GREETED, (all, greeting, name) => (areNames([fold(name)], name, 1) && !kindsIn(name) ? greeting : all))
    .replace(GREETED_IN_CHINESE, (all) => (fitsSlot(fold(all)) ? '' : all));

/** The title, or its verb alone, reads as an order and may be only a heading or a scrap of the quote. */
const withoutEcho = (text: string, title = ''): string =>
  text.replace(/^.+$/gm, (line) =>
    fold(line) === fold(title.slice(0, 300)) || /^\p{Co}$/u.test(prepare(line, title)) ? '' : line,
  );

/** What a person's own words decide. */
export function judge(text: string, { title, needsReason }: Context): Verdict {
  if (!text) return unclear('empty');
  if (text.length <= LONGEST_ANSWER) {
    const kinds = kindsIn(dropAddressee(withoutEcho(text, title)), title);
    const hesitates = /\.\.|…|。。/.test(text) && !kinds?.has('go');
    if (agrees(kinds) && !hesitates && !HANDS_ON.test(text)) return { kind: 'approve' };
    const reason = needsReason && reasonForYes(text, title);
    if (reason) return { kind: 'approve', reason };
  }

  const marked = prepare(text, title);
  const clauses = marked
    .replace(OPENING_NO, '$1,')
    .split(CLAUSE_END)
    .map((clause) => clause.replace(/^[\s"“*_]+|[\s"”*_❌👎🚫⛔]+$/gu, '').replace(LEAD_IN, ''))
    .filter(Boolean);
  if (refuses(clauses, title) && !SECOND_GUESS.test(marked)) {
    if (clauses.some((clause) => !REFUSAL.test(clause) && takesBack(clause))) return unclear('conflict');
    const reason = reasonForNo(text, title);
    return reason ? { kind: 'reject', reason } : { kind: 'reject' };
  }
  if (QUESTION.test(marked)) return unclear('question');
  if (clauses.some((clause) => NO.test(clause) || BARE_REFUSAL.test(clause)) && clauses.some(takesBack)) {
    return unclear('conflict');
  }
  if (namesAnother(marked)) return unclear('change');
  return unclear(CONDITION.test(marked) || TERMS.test(marked) ? 'condition' : 'unrecognized');
}

/** A clause that says yes, with or without more. "The release" and "deploy" alone are the start of a reason. */
const takesBack = (clause: string): boolean =>
  (agrees(parse(clause)) && !/^\p{Co}$/u.test(clause)) ||
  /^(?:otherwise |else |then )?(?:approved?|go ahead)\b/.test(clause);

/** A bare "no" must come first or last, since in the middle of a text it may answer something else. */
function refuses(clauses: string[], title?: string): boolean {
  const first = clauses.findIndex((clause) => !parse(clause) && !/^(?:hi|hello|hey|dear) /.test(clause));
  return clauses.some((clause, index) => {
    if (QUESTION.test(clause) || echoesTitle(clause, title)) return false;
    if (clauses.slice(0, index).some((earlier) => /^(?:if|unless|如果|若|要是)|的话$/.test(earlier))) return false;
    if (/^(?:if|unless|除非)/.test(clauses[index + 1] ?? '')) return false;
    if (NO.test(clause)) return index === first || index === clauses.length - 1;
    const refusal = REFUSAL.exec(clause);
    // "I cannot approve this without a plan" is a no. "Do not deploy without a backup" is a yes on terms.
    const rest = refusal && clause.slice(refusal[0].length).replace(/approv/.test(refusal[0]) ? 'without' : '', '');
    return rest !== null && !DEPENDS.test(rest);
  });
}

/** The text without a leading "No." or "拒绝，". */
function reasonForNo(text: string, title?: string): string {
  const opening = /^[^,.;:!，。；：！\n–—]{1,40}(?:$|[,.;:!，。；：！\n–—]+)/.exec(text)?.[0] ?? '';
  const clause = prepare(opening.replace(/[\p{P}\s]+$/u, ''), title);
  const isKeyword = clause.split(' ').length <= 2 && (NO.test(clause) || BARE_REFUSAL.test(clause));
  return (isKeyword ? text.slice(opening.length) : text).trim();
}

function reasonForYes(text: string, title?: string): string | undefined {
  const label = REASON.exec(text);
  if (!label || !agrees(kindsIn(text.slice(0, label.index), title))) return;
  const reason = text.slice(label.index + label[0].length).trim();
  const folded = fold(reason);
  const limited = [CONDITION, TERMS, QUESTION].some((pattern) => pattern.test(folded));
  // A reason is one sentence. What follows it is something else, which no grammar has read.
  return limited || /[.!;] \S|[。\n]\s*\S/.test(folded) ? undefined : reason;
}
