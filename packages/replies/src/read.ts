import { decodeHTMLStrict } from 'entities';
import type { Email } from 'postal-mime';
import { withoutFooters } from './mail/footers.ts';
import { typedIntoSubject } from './mail/headings.ts';
import { htmlText } from './mail/html.ts';
import { bounceOf, machineBehind, reportIn } from './mail/machines.ts';
import { ownWords } from './mail/own-words.ts';
import { splitQuotes } from './mail/quotes.ts';
import { Signer } from './mail/signature.ts';
import type { Bounce, Context, Reading, Verdict } from './reading.ts';
import { judge, kindsIn, LONGEST_ANSWER, namesTheDecision, unclear } from './verdict.ts';
import { fold, tidy } from './words/fold.ts';

type Said = Verdict & { text: string };

const FORWARD_SUBJECT = /^(?:\[[^\]]{1,30}\] ?)*\[?(?:fwd?|wg|tr|rv|enc|转发|转寄|転送|전달) ?:/;

/** A reply in more pieces than this is a discussion, and is not searched for signatures. */
const MOST_PASSAGES = 20;

/** Reads a chat message or an SMS, all of which is the person's own. */
export function readText(said: string, context: Context = {}): Reading {
  const text = tidy(said).trim();
  return { ...judge(new Signer(context).unsign(text), context), text };
}

/** Reads a reply by mail. Who sent it is the caller's to establish. */
export function readMail(mail: Email, known: Context = {}): Reading {
  const bounce = readBounce(mail);
  if (bounce) return { kind: 'ignore', cause: 'bounce', bounce, text: '' };
  const context = {
    ...known,
    names: [...(known.names ?? []), mail.from?.name ?? ''],
    address: known.address ?? mail.from?.address,
  };
  const html = mail.html?.trim() ? htmlText(mail.html) : undefined;
  const plain = plainPart(mail);
  const read = (body = '') => readBody(body, context, html?.contained);
  const shown = [html && isFlattened(plain, html.seen) ? '' : plain, html?.seen]
    .filter((body) => body?.trim())
    .map((body) => read(body));
  const [first = { ...unclear('empty'), text: '' }] = shown;

  const machine = machineBehind(mail, first.text || tidy(plain.slice(0, 200)));
  if (machine) return { kind: 'ignore', cause: machine, text: first.text };
  const subject = fold((mail.subject ?? '').slice(0, 1_000));
  if (FORWARD_SUBJECT.test(subject)) return { ...unclear('forward'), text: first.text };

  if (html && first.kind === 'approve') {
    // What is hidden or struck through can hold a yes back, and can never be one.
    if (html.all !== html.seen) shown.push(read(html.all), read(html.seen));
    if (!html.complete) return { ...unclear('unrecognized'), text: first.text };
  }
  const differing = shown.find(({ kind }) => kind !== first.kind);
  if (differing) {
    const doubt = shown.find((each) => each.kind === 'unclear' && each.cause !== 'empty');
    return doubt ?? { ...unclear('conflict'), text: [first.text, differing.text].join('\n\n').trim() };
  }
  if (first.kind === 'approve' && typedIntoSubject(subject, context))
    return { ...unclear('condition'), text: first.text };
  // Where the parts differ and decide nothing, the one that says more loses less.
  return first.kind === 'unclear'
    ? shown.reduce((a, b) => (b.text.length > 1.5 * a.text.length ? b : a), first)
    : first;
}

/** Whether a reply that decided nothing has a line that would approve by itself, as one over an unknown footer does. */
export function isHeldBack({ kind, text }: Reading, context: Context): boolean {
  const lines = text.slice(0, LONGEST_ANSWER).split('\n').filter(Boolean);
  return kind === 'unclear' && lines.length > 1 && lines.some((line) => judge(line, context).kind === 'approve');
}

/** What a mail says about a failed delivery, if it is a bounce. */
export const readBounce = (mail: Email): Bounce | undefined =>
  reportIn(mail) === 'bounce' ? bounceOf(mail, wholeText(mail)) : undefined;

/** All of a mail as text, with whatever it quotes or forwards: for a mail that starts work. */
export const wholeText = (mail: Email): string => tidy(plainPart(mail).trim() || htmlText(mail.html ?? '').seen).trim();

/** QQ Mail leaves HTML entities in its plain text. */
const plainPart = ({ text = '' }: Email): string => (text.includes('&nbsp;') ? decodeHTMLStrict(text) : text);

/** Samsung's plain part is its HTML with the line breaks gone, and adds nothing to it. */
function isFlattened(plain: string, seen: string): boolean {
  const rule = /-{4} ?(?:original message|原始邮件)/i;
  const own = (text: string) => text.slice(0, text.search(rule)).replace(/\s/g, '');
  return !plain.trim().includes('\n') && rule.test(plain) && own(plain) === own(seen);
}

function readBody(body: string, context: Context, contained?: ReadonlySet<string>): Said {
  const { passages, forward } = splitQuotes(withoutFooters(tidy(body), context.footers), context);
  const pieces = passages
    .map(({ lines, about }) => ({
      about,
      text: passages.length > MOST_PASSAGES ? lines.join('\n') : ownWords(lines, context, contained),
    }))
    .filter(({ text, about }) => text && !(about === 'quote' && kindsIn(text, context.title)));
  const join = (some: typeof pieces) =>
    some
      .map((piece) => piece.text)
      .join('\n\n')
      .trim();
  const text = join(pieces);
  if (forward) return { ...unclear('forward'), text };

  const outside = pieces.filter(({ about }) => about !== 'quote');
  const verdict = judge(join(outside), context);
  if (verdict.kind !== 'approve') return { ...verdict, text };
  if (outside.length < pieces.length) {
    const whole = judge(text, context);
    return { ...(whole.kind === 'unclear' ? whole : unclear('conflict')), text };
  }
  const aboutRequest = join(pieces.filter(({ about }) => about === 'request'));
  // "Go ahead" under one detail is about the request. Said to a colleague, it may mean "go ahead and cancel".
  const meant = pieces.some(({ about }) => about === 'colleague')
    ? namesTheDecision(text, context.title)
    : judge(aboutRequest, context).kind === 'approve' || kindsIn(text, context.title)?.has('go');
  return { ...(meant ? verdict : unclear('unrecognized')), text };
}
