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
 * This is the only place where a person's text is dropped, and a line is dropped only for what it is known to be: a
 * client's line, a notice or a signature. Each is recognised by closed lists of words and shapes, and never by the absence
 * of a bad sign. All else goes to the grammar, which approves only if it knows every word. So text that nobody foresaw
 * holds a yes back, wherever it stands. The unknown words that pass are those in a slot: see `fitsSlot`.
 */
export function ownWords(lines: readonly string[], context: Context): string {
  const signer = new Signer(context);
  // Rules stay, since one may open a signature.
  const rest = withoutNotices(lines).map((line, at) =>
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
      if (above !== 'signature') above = 'sign-off';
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
