import { randomBytes } from 'node:crypto';
import MailComposer from 'nodemailer/lib/mail-composer';
import PostalMime from 'postal-mime';
import { signed } from '../../services/notifier/test/dns.ts';

const WROTE = 'On Mon, 4 Jan 2027 at 09:00, Outerloop <approvals@example.com> wrote:';
const STYLES = Array.from({ length: 600 }, (_, n) => `p.Style${n} { margin: 0cm; font: 11pt Calibri, sans-serif; }`);
const FILE = { filename: 'statement.pdf', content: randomBytes(500_000) };

/** As much as a request shows. */
export const EVIDENCE = Array.from(
  { length: 250 },
  (_, n) => `2027-01-04 09:${n % 60} payment ${7_919 * n} of order ${n} was captured by gateway ${n % 7}`,
).join('\n');

/** A yes that quotes the request in text and in HTML. A `large` one also has a word processor's styles, and a file. */
export async function replyTo(request, { large, dkim, imap }) {
  const { replyTo, subject, messageId, text, html } = await PostalMime.parse(request);
  const envelope = { from: 'lead@example.com', to: replyTo[0].address };
  const head = large ? `<style>${STYLES.join('\n')}</style>` : '';
  const raw = await new MailComposer({
    ...envelope,
    subject: `Re: ${subject}`,
    inReplyTo: messageId,
    text: `Approved, thanks.\n\n${WROTE}\n${text.replace(/^/gm, '> ')}`,
    html: `${head}Approved, thanks.<p>${WROTE.replace('<', '&lt;')}</p><blockquote>${html}</blockquote>`,
    attachments: large ? [FILE] : [],
    headers: imap && { 'Authentication-Results': 'mx.example.com; dmarc=pass header.from=example.com' },
    newline: 'windows',
  })
    .compile()
    .build();
  return { envelope, raw: dkim ? await signed(raw) : raw };
}

/** What nodemailer is given to send a mail like this one. */
export async function copyOf(raw) {
  const { from, to, subject, text, html, replyTo, inReplyTo, references, headers } = await PostalMime.parse(raw);
  const own = headers.filter(({ key }) => /^(?:x|auto)-/.test(key)).map(({ key, value }) => ({ key, value }));
  return { from, to, subject, text, html, replyTo, inReplyTo, references, headers: own };
}
