import { HOUR_MS, type Principal, Refusal } from '@outerloop/core';
import { sha256 } from '@outerloop/event-store';
import { readMail, wholeText } from '@outerloop/replies';
import type { NewFile } from '@outerloop/runtime';
import type { Intake } from '@outerloop/sdk';
import { personAt } from '../contacts.ts';
import { EMAIL, type Notifier } from '../context.ts';
import { contextFor, isConfirmation, keyFor, unlessSeen } from '../in/answers.ts';
import { isMereAnswer, TooMany, takeWork, threadOf } from '../in/work.ts';
import { spend, withoutSecrets } from '../tickets.ts';
import { readerFor } from '../wording/reader.ts';
import { present, quoted } from '../wording/request.ts';
import { oneLine } from '../wording/text.ts';
import { CONFIRMATION_MS, type MailConversation, OWN_ID } from './carrier.ts';
import { bodyOf } from './copies.ts';
import { addressesOf, idsIn, type Mail, parseMail, recipientsOf } from './mail.ts';
import { proofOf } from './proof.ts';
import type { Held } from './reply.ts';
import { type MailSettings, withoutTag } from './settings.ts';

/** Mails that someone who only forges a person's address can make us send to them. */
const UNASKED_PER_HOUR = 10;
/** And what they can make us keep for that person in a day, in mails of the largest size. */
const UNPROVEN_MAILS = 3;

/** Attachments, without the pictures of a signature, which are small and shown in place. */
export const filesOf = ({ parsed }: Mail): NewFile[] =>
  parsed.attachments
    .map((part) => ({
      ...part,
      content: typeof part.content === 'string' ? Buffer.from(part.content) : new Uint8Array(part.content),
    }))
    .filter(({ related, content }) => !related || content.length > 20_000)
    .map(({ filename, mimeType, content }, index) => ({
      name: oneLine(filename ?? `attachment-${index + 1}`, 200),
      type: mimeType,
      content,
    }));

/** The address of ours that a mail was sent to, and the rules of that address. */
function intakeFor(settings: MailSettings, mail: Mail): { address: string; intake: Intake } | undefined {
  const recipients = recipientsOf(mail);
  const entries = Object.entries(settings.intake).map(([address, intake]) => ({
    address: address.toLowerCase(),
    intake,
  }));
  for (const recipient of recipients) {
    const entry = [recipient, withoutTag(recipient)].flatMap((name) =>
      entries.filter(({ address }) => address === name),
    );
    if (entry[0]) return entry[0];
  }
  return recipients.some(settings.isOwn) ? { address: settings.replyTo, intake: {} } : undefined;
}

const earlierIds = ({ parsed }: Mail) =>
  [...idsIn(parsed.inReplyTo), ...idsIn(parsed.references).reverse()].slice(0, 20);

/** Takes a mail that answers no request. */
export async function takeMailAsWork(notifier: Notifier, settings: MailSettings, mail: Mail): Promise<string> {
  const { from: address = '', parsed } = mail;
  const target = intakeFor(settings, mail);
  if (!target || settings.isOwn(address)) return 'not for us';
  if (wholeText(parsed).includes(`${notifier.settings.publicUrl}/#/sign-in/`)) return 'holds a sign-in link';
  const person = personAt(notifier.config, EMAIL, address);
  const namesUs = (name: string) =>
    (name === 'to' || name === 'cc') && addressesOf(parsed[name]).map(withoutTag).includes(withoutTag(target.address));
  const isProven = person && (await proofOf(settings, mail, namesUs));

  if (person && (await isStrayAnswer(notifier, mail, person))) return tellOfStrayAnswer(notifier, mail);
  const key = keyFor(mail.identity, Boolean(isProven));
  const outcome = await unlessSeen(notifier, key, async () => {
    if (isProven) return take(notifier, mail, { kind: 'person', id: person }, target);
    if (target.intake.outsiders) return take(notifier, mail, { kind: 'outsider', id: address }, target);
    return person ? askToConfirm(notifier, settings, mail, person) : 'unknown sender';
  });
  return outcome ?? 'repeat';
}

/** A yes or no that has lost its code, or one said to a digest, must not become a task. */
async function isStrayAnswer(notifier: Notifier, mail: Mail, person: string): Promise<boolean> {
  const earlier = earlierIds(mail);
  if (await threadOf(notifier, EMAIL, { kind: 'person', id: person }, earlier)) return false;
  const { text, kind } = readMail(mail.parsed, contextFor(notifier, person));
  const isReply = earlier.length > 0 || /^\s*(?:re|回复|答复)\s*[:：]/i.test(mail.parsed.subject ?? '');
  const quotesRequest = wholeText(mail.parsed).includes(`${notifier.settings.publicUrl}/#/requests/`);
  const isBare = text !== '' && isMereAnswer(text) && filesOf(mail).length === 0;
  return (
    earlier.some((id) => OWN_ID.test(id)) ||
    (isReply && (quotesRequest || kind === 'reject')) ||
    (isBare && (isReply || kind !== 'unclear'))
  );
}

async function take(
  notifier: Notifier,
  mail: Mail,
  from: Principal,
  { address, intake }: { address: string; intake: Intake },
): Promise<string> {
  const { parsed } = mail;
  const subject = oneLine(parsed.subject ?? '', 200);
  const [id] = idsIn(parsed.messageId);
  const earlier = earlierIds(mail);
  const references = [...new Set([...earlier.toReversed(), ...(id ? [id] : [])])];
  const conversation: MailConversation = { subject, references, via: address };
  const { text } = readMail(parsed, from.kind === 'person' ? contextFor(notifier, from.id) : {});
  const body = wholeText(parsed).trim();
  try {
    return await takeWork(notifier, {
      from,
      key: `email:${mail.identity}`,
      goal: body.startsWith(subject) ? body : `${subject}\n\n${body}`.trim(),
      followUp: text,
      files: async () => filesOf(mail),
      replyTo: { channel: EMAIL, address: mail.from ?? '', conversation },
      within: earlier,
      begins: id ?? mail.identity,
      mayStart: true,
      source: address,
      intake,
    });
  } catch (error) {
    if (error instanceof TooMany || !(error instanceof Refusal) || error.code === 'unavailable') throw error;
    const { words } = readerFor(notifier, from.kind === 'person' ? from.id : undefined);
    const to = from.kind === 'person' ? { person: from.id } : { role: intake.owner ?? 'admin' };
    const text = `${mail.from} → ${address}\n${error.message}`;
    await notifier.runtime.setup.notify({ to, title: words.headline(words.notStarted, subject), text });
    return 'refused';
  }
}

const mayBother = async ({ store }: Notifier, person: string) =>
  (await store.records.take(`unasked:${person}`, UNASKED_PER_HOUR, HOUR_MS)) === 0;

export async function tellOfStrayAnswer(notifier: Notifier, mail: Mail): Promise<string> {
  const person = personAt(notifier.config, EMAIL, mail.from ?? '');
  if (!person) return 'unknown sender';
  const { text, kind } = readMail(mail.parsed, contextFor(notifier, person));
  if (kind === 'unclear' && isMereAnswer(text)) return 'courtesy';
  const { words } = readerFor(notifier, person);
  await unlessSeen(notifier, keyFor('stray', mail.identity), async () => {
    if (await mayBother(notifier, person))
      await notifier.runtime.setup.notify({ to: { person }, title: words.notDecided, text: words.noCode });
  });
  return 'no request';
}

/** Keeps the mail, and asks the address on file whether it is theirs. */
async function askToConfirm(
  notifier: Notifier,
  { maxBytes }: MailSettings,
  mail: Mail,
  person: string,
): Promise<string> {
  const { store, carriers, runtime } = notifier;
  const carrier = carriers.get(EMAIL);
  if (!carrier || carrier.unconfigured)
    throw new Error('The sender is not proven, and cannot be asked: SMTP_URL is not set.');
  const full = await store.noRoom();
  if (full) throw new Refusal('unavailable', full);
  if (!(await mayBother(notifier, person))) throw new TooMany(UNASKED_PER_HOUR);
  const keptBytes = await store.records.add(`unproven-bytes:${person}`, mail.raw.length, CONFIRMATION_MS);
  if (keptBytes > UNPROVEN_MAILS * maxBytes) {
    throw new Refusal(
      'invalid',
      `Past the limit of ${UNPROVEN_MAILS * maxBytes} bytes a day from a sender who is not proven.`,
    );
  }
  const key = `work:${sha256(mail.raw).slice(0, 32)}`;
  const { words, language } = readerFor(notifier, person);
  const files = filesOf(mail).map(({ name }) => name);
  const shown = runtime.setup.redact.text([wholeText(mail.parsed).trim(), ...files].join('\n'));
  const sections = present([{ text: words.unprovenWork }, quoted(words.goal, shown, 100_000)]);
  const title = words.headline(words.confirm, oneLine(mail.parsed.subject ?? ''));
  const message = { key, kind: 'notice' as const, language, title, sections, instructions: words.howToStart };
  const kept = JSON.stringify({ raw: mail.raw.toString('base64'), recipients: mail.recipients, message });
  await store.records.set(`unproven:${key}`, kept, CONFIRMATION_MS);
  await carrier.send(
    { channel: EMAIL, address: mail.from ?? '' },
    { message, person, confirms: { said: undefined, comment: undefined } },
  );
  return 'unproven';
}

/** Takes the reply to `askToConfirm`. Anything but a yes from the person drops the mail that was kept. */
export async function confirmWork(
  notifier: Notifier,
  settings: MailSettings,
  reply: Mail,
  { secret, ticket }: Held,
): Promise<string> {
  const { person, confirms } = ticket;
  const kept = confirms && (await notifier.store.records.get(`unproven:${confirms}`));
  if (!kept) return 'repeat';
  const { raw, recipients, message } = JSON.parse(kept);
  // The quote holds the work's own words, which are no part of the answer.
  const context = {
    ...contextFor(notifier, person),
    sent: [{ subject: oneLine(message.title, 140), ...bodyOf(message) }],
  };
  const reading = readMail({ ...reply.parsed, subject: withoutSecrets(reply.parsed.subject) }, context);
  const isYes =
    personAt(notifier.config, EMAIL, reply.from ?? '') === person &&
    (reading.kind === 'approve' || isConfirmation(reading));
  const mail = await parseMail(Buffer.from(raw, 'base64'), { via: reply.via, recipients });
  const target = intakeFor(settings, mail);
  const outcome =
    isYes && target ? await take(notifier, mail, { kind: 'person', id: person }, target) : 'not confirmed';
  await spend(notifier, secret, ticket);
  await notifier.store.records.swap(`unproven:${confirms}`, kept, null);
  return outcome;
}
