import type { Context } from '../reading.ts';
import { judge, kindsIn } from '../verdict.ts';
import { isClientLine } from './client-lines.ts';
import { isNearEdge, withoutNotices } from './notices.ts';
import { type Above, endsInSignOff, isDateline, Signer } from './signature.ts';

const LONGEST_SIGNATURE = 30;
const RULE = /^[-_—]{2,}$/;

/**
 * A passage without its banners, legal notices and signature.
 *
 * This is the only place where a person's text is dropped. Its words may be any only where position and structure show
 * that a program put them there: inside a card or a notice, and free of hedges. Wherever people type, all goes to the
 * grammar, which approves only if it knows every word.
 */
export function ownWords(lines: readonly string[], context: Context, contained?: ReadonlySet<string>): string {
  const signer = new Signer(context, contained);
  // Rules stay, since one may open a signature.
  const rest = withoutNotices(lines, context.title, (line) => signer.isName(line)).map((line, at) =>
    isNearEdge(lines, at) && !RULE.test(line) && isClientLine(line) ? '' : line,
  );
  const kept: string[] = [];
  let above: Above = 'nothing';
  let signed = false;

  for (let at = 0; at < rest.length; at++) {
    const line = rest[at] as string;
    if (!line || !isNearEdge(lines, at)) {
      kept.push(line);
      continue;
    }
    if (RULE.test(line)) {
      if (line === '--') above = 'delimiter';
      else if (above !== 'signature') above = 'sign-off';
      signed ||= line === '--';
      continue;
    }
    const isKnown = () => kindsIn(line, context.title) !== undefined;
    const length: number = signer.linesSigned(rest.slice(at, at + LONGEST_SIGNATURE), above);
    // A motto under the name, such as "Ship it!", is neither a yes nor a condition.
    const isMotto = () => signed && (isKnown() || (isDateline(line) && signer.isName(rest[at - 1] ?? '')));
    if (length > 0 && (signer.isName(line) || (!isKnown() && judge(line, context).kind === 'unclear'))) {
      [at, above, signed] = [at + length - 1, 'signature', true];
    } else if (!isMotto()) {
      kept.push(signer.unsign(line));
      [above, signed] = [endsInSignOff(line) ? 'sign-off' : 'text', false];
    }
  }
  return kept
    .join('\n')
    .replace(/\n{3,}/g, '\n\n')
    .trim();
}
