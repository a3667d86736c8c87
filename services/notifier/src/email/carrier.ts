import { clip, DAY_MS } from '@outerloop/core';
import type { ChannelMessage } from '@outerloop/sdk';
import type { Host } from '@outerloop/service';
import type { SendMailOptions } from 'nodemailer';
import { type Carrier, EMAIL, type Letter, type Route } from '../context.ts';
import { keyFor } from '../in/answers.ts';
import { remember } from '../in/work.ts';
import { issue, SECRET, withoutSecrets } from '../tickets.ts';
import { WORDING } from '../wording/reader.ts';
import { essentials, instructionsFor, requestTitle } from '../wording/request.ts';
import { oneLine } from '../wording/text.ts';
import { bodyOf, keepCopy } from './copies.ts';
import type { MailSettings } from './settings.ts';
import type { Transport } from './transport.ts';

/** The mail that a thread came from. */
export interface MailConversation {
  subject: string;
  /** Message ids, the one to answer last. */
  references: string[];
  /** The address of ours that it was sent to. */
  via: string;
}

/** Marks our own mail, so that a copy that comes back is never taken for an answer or for work. */
export const OWN_HEADER = 'x-outerloop';
export const OWN_ID = /^<outerloop\./;
export const CONFIRMATION_MS = DAY_MS;
const URGENT = { 'X-Priority': '1 (Highest)', 'X-MSMail-Priority': 'High', Importance: 'High' };

/** A local part holds 64 characters. Where the secret does not fit, the other two places still carry it. */
function replyAddress({ replyTo }: MailSettings, secret: string): string {
  const tagged = replyTo.replace(/(?:\+[^@]*)?@/, `+${secret}@`);
  return tagged.indexOf('@') <= 64 ? tagged : replyTo;
}

export function mailCarrier(host: Host, settings: MailSettings, transport: () => Transport | undefined): Carrier {
  return {
    get unconfigured() {
      return transport() ? undefined : 'SMTP_URL is not set, so no mail can be sent.';
    },
    async send(route, letter) {
      const headers = await headersOf(host, settings, route, letter);
      const { entries, thread, request, person } = letter;
      let message = entries ? await withEntries(host, settings, letter) : letter.message;
      if (letter.asks && request && person) {
        message = { ...message, instructions: instructionsFor(message, request) };
        await keepCopy(host, request, person, { subject: withoutSecrets(headers.subject), message });
      }
      if (thread && route.conversation && !request) {
        await remember(host, EMAIL, thread.requester, headers.messageId, thread.id);
      }
      await transport()?.send({
        from: settings.from,
        to: { name: '', address: route.address },
        ...headers,
        // To an outsider it reads as an ordinary reply, with no heading.
        ...bodyOf(person ? message : { ...message, title: '' }),
        headers: {
          ...(letter.asks && request?.urgent && URGENT),
          'Auto-Submitted': person ? 'auto-generated' : 'auto-replied',
          'X-Auto-Response-Suppress': 'OOF, AutoReply, RN, NRN, DR',
          [OWN_HEADER]: [message.kind, message.requestId].filter(Boolean).join(' '),
        },
      });
      return undefined;
    },
  };
}

/** Every mail about one request has the same subject for its reader, which is how Gmail and Outlook group them. */
async function headersOf(host: Host, settings: MailSettings, route: Route, letter: Letter) {
  const { message, person, request, asks, confirms } = letter;
  const origin: MailConversation | undefined = route.conversation;
  const unique = keyFor(message.key);
  const idOf = (local: string) => `<${local}@${settings.domain}>`;
  const within = (references: string[]) => ({ references, inReplyTo: references.at(-1) }) satisfies SendMailOptions;
  const topic = origin?.subject ? `Re: ${origin.subject.replace(/^(?:re:\s*)+/i, '')}` : undefined;
  const earlier = origin?.references ?? [];

  if (person && confirms) {
    const ticket = { person, requestId: request?.id, confirms: message.key, ...confirms };
    const secret = await issue(host, SECRET, ticket, { ttlMs: CONFIRMATION_MS });
    return {
      subject: `${oneLine(message.title, 140)} [${secret}]`,
      messageId: idOf(secret),
      replyTo: replyAddress(settings, secret),
    };
  }
  if (!person || !request) {
    const subject = clip(topic ?? message.title, 200);
    return {
      subject,
      messageId: idOf(`outerloop.${unique}`),
      replyTo: origin?.via ?? settings.replyTo,
      ...within(earlier),
    };
  }
  const secret = await issue(host, SECRET, { person, requestId: request.id }, { again: message.kind !== 'request' });
  const subject = `${oneLine(topic ?? requestTitle(WORDING[message.language], request), 140)} [${secret}]`;
  const replyTo = replyAddress(settings, secret);
  if (message.kind === 'request') return { subject, messageId: idOf(secret), replyTo, ...within(earlier) };
  return {
    subject: topic ? subject : `Re: ${subject}`,
    messageId: idOf(asks ? `${secret}.${unique}` : `outerloop.${unique}`),
    replyTo: asks ? replyTo : settings.replyTo,
    ...within([...earlier, idOf(secret)]),
  };
}

/** Each request in a digest has its own address, beside all that an answer would approve. */
async function withEntries(
  host: Host,
  settings: MailSettings,
  { message, person = '', entries = [] }: Letter,
): Promise<ChannelMessage> {
  const words = WORDING[message.language];
  const listed = await Promise.all(
    entries.map(async ({ title, url, request }) => {
      if (!request) return [{ label: title, text: url }];
      const secret = await issue(host, SECRET, { person, requestId: request.id });
      const address = replyAddress(settings, secret);
      const answer = address.includes(secret) ? [{ label: words.answerAt, text: address }] : [];
      return [{ label: title, text: url }, ...essentials({ words }, request), ...answer];
    }),
  );
  return { ...message, sections: [...message.sections, ...listed.flat()] };
}
