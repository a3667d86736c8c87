import { threadIdOf } from '@outerloop/core';
import { type Bounce, readBounce, readMail } from '@outerloop/replies';
import { EMAIL, type Notifier } from '../context.ts';
import { noteBounce } from '../in/bounces.ts';
import { MOST_ENTRIES } from '../out/digests.ts';
import { codesIn, lookUp, SECRET } from '../tickets.ts';
import { OWN_HEADER } from './carrier.ts';
import { type Mail, recipientsOf } from './mail.ts';
import { confirmWork, takeMailAsWork, tellOfStrayAnswer } from './new-work.ts';
import { type Held, takeReply } from './reply.ts';
import type { MailSettings } from './settings.ts';

/** The subject of the mail that `outerloop doctor` sends to our own address. */
export const PROBE = /^Outerloop check ([0-9a-f]{24})$/;
/** A real reply carries a few at most, and each costs a look-up. */
const MOST_SECRETS = 20;

/** Takes one mail. Once this resolves, all that it means is on disk, and the mail may be acknowledged. */
export async function receiveMail(notifier: Notifier, settings: MailSettings, mail: Mail): Promise<void> {
  const outcome = await sort(notifier, settings, mail);
  notifier.log.info({ from: mail.from, via: mail.via, outcome }, 'A mail came in.');
}

/** The one thread that a mail can touch, if that is known before it is read. */
export async function threadOfMail(notifier: Notifier, mail: Mail): Promise<string | undefined> {
  if (readBounce(mail.parsed)) return;
  const held = await heldBy(notifier, mail);
  const [only, ...others] = new Set(held.map(({ ticket }) => ticket.requestId && threadIdOf(ticket.requestId)));
  return others.length === 0 ? only : undefined;
}

const directSecrets = (mail: Mail) =>
  [...recipientsOf(mail), mail.parsed.inReplyTo, mail.parsed.subject].flatMap((text) => codesIn(SECRET, text));
const referencedSecrets = ({ parsed }: Mail) => codesIn(SECRET, parsed.references).reverse();

/** References may reach back to other mails, so it counts only where the rest has been lost. */
async function heldBy(notifier: Notifier, mail: Mail): Promise<Held[]> {
  const named = await ticketsFor(notifier, directSecrets(mail));
  return named.length > 0 ? named : ticketsFor(notifier, referencedSecrets(mail));
}

async function sort(notifier: Notifier, settings: MailSettings, mail: Mail): Promise<string> {
  const { parsed, all } = mail;
  const probe = PROBE.exec(parsed.subject ?? '')?.[1];
  if (probe) await notifier.store.records.swap(`probe:${probe}`, 'sent', mail.via, 60_000);
  const bounce = readBounce(parsed);
  if (bounce) return takeBounce(notifier, mail, bounce);
  const isAutomatic = all('auto-submitted').some((value) => !/^\s*no\b/i.test(value));
  const hasNoSender = mail.sender === '' || all('return-path')[0]?.trim() === '<>';
  if (isAutomatic || hasNoSender || all(OWN_HEADER).length > 0) return 'automatic';
  if (!mail.from) return 'no single sender';

  const held = await heldBy(notifier, mail);
  const [first] = held;
  if (first?.ticket.requestId) return takeReply(notifier, settings, mail, first, held);
  if (readMail(parsed).kind === 'ignore') return 'automatic';
  if (first) return confirmWork(notifier, settings, mail, first);
  return directSecrets(mail).length + referencedSecrets(mail).length > 0
    ? tellOfStrayAnswer(notifier, mail)
    : takeMailAsWork(notifier, settings, mail);
}

async function ticketsFor(notifier: Notifier, secrets: string[], most = MOST_SECRETS): Promise<Held[]> {
  const found = [...new Set(secrets)].slice(0, most).map(async (secret) => {
    const ticket = await lookUp(notifier, SECRET, secret);
    return ticket ? [{ secret, ticket }] : [];
  });
  return (await Promise.all(found)).flat();
}

/**
 * A bounce counts only if it returns a request's secret, which it does in the headers of the mail that it quotes. A
 * digest has its secrets in its body, where quoted-printable may have broken their lines.
 */
async function takeBounce(notifier: Notifier, mail: Mail, { permanent, recipients }: Bounce): Promise<string> {
  if (!permanent) return 'delayed';
  const { parsed, raw } = mail;
  const returned = raw.toString('latin1', 0, 1 << 20).replace(/=\r?\n/g, '');
  const secrets = [...recipientsOf(mail), parsed.subject, parsed.text, returned].flatMap((text) =>
    codesIn(SECRET, text),
  );
  const held = await ticketsFor(notifier, secrets, MOST_SECRETS + MOST_ENTRIES);
  const person = held[0]?.ticket.person;
  const isDigest = new RegExp(`^${OWN_HEADER}: digest`, 'im').test(returned);
  const reason = `The mail bounced${recipients[0] ? ` at ${recipients[0].slice(0, 200)}` : ''}.`;
  const noted = await Promise.all(
    held
      .slice(0, isDigest ? undefined : 1)
      .map(
        ({ ticket: { requestId, person: theirs } }) =>
          requestId && theirs === person && noteBounce(notifier, { requestId, person, channel: EMAIL, reason }),
      ),
  );
  if (!noted.some(Boolean)) notifier.log.warn({ recipients }, 'A mail bounced.');
  return 'bounce';
}
