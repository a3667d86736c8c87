import type { SendMailOptions } from 'nodemailer';
import * as base64 from 'nodemailer/lib/base64';
import MailComposer from 'nodemailer/lib/mail-composer';
import type MimeNode from 'nodemailer/lib/mime-node';
import * as qp from 'nodemailer/lib/qp';

/** Text, and perhaps HTML beside it. */
export type Outgoing = Pick<
  SendMailOptions,
  'from' | 'to' | 'replyTo' | 'subject' | 'messageId' | 'inReplyTo' | 'references' | 'headers'
> & { text: string; html?: string };

/**
 * The mail in one piece. Left to itself nodemailer streams each part, which for a few kilobytes takes a dozen turns of
 * the event loop and as many packets, while the mail holds one of the few connections.
 */
export const mimeOf = (mail: Outgoing): string => written(new MailComposer(mail).compile());

function written(node: MimeNode): string {
  // Building the headers also settles the boundary.
  const head = `${node.buildHeaders()}\r\n\r\n`;
  if (node.multipart) {
    const parts = node.childNodes.map((child) => `--${node.boundary}\r\n${written(child)}\r\n`);
    return `${head}${parts.join('')}--${node.boundary}--\r\n`;
  }
  const text = String(node.content ?? '').replace(/\r\n?|\n/g, '\r\n');
  const encoding = node.getTransferEncoding();
  if (encoding === 'base64') return head + base64.wrap(base64.encode(text));
  return head + (encoding === 'quoted-printable' ? qp.wrap(qp.encode(text)) : text);
}
