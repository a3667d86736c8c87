import { DAY_MS, Refusal } from '@outerloop/core';
import { z } from '@outerloop/sdk';
import type { ServiceHost } from '@outerloop/service';
import type { FastifyRequest } from 'fastify';
import MailComposer from 'nodemailer/lib/mail-composer';
import { requireToken } from '../http.ts';
import { codesIn, SECRET, withoutSecrets } from '../tickets.ts';
import { OWN_HEADER } from './carrier.ts';
import type { TakeMail } from './listener.ts';
import { addressesOf, parseMail } from './mail.ts';

const TABLE = 'dev-mailbox';
const MOST_MAILS = 500;

type Kept = Awaited<ReturnType<typeof summarize>>;

async function summarize(raw: Buffer, id: number) {
  const { parsed, from, all } = await parseMail(raw, { via: 'dev' });
  const [kind, requestId] = all(OWN_HEADER)[0]?.split(' ') ?? [];
  const { subject = '', text = '', html, messageId } = parsed;
  const [to = ''] = addressesOf(parsed.to);
  const [replyTo = from] = addressesOf(parsed.replyTo);
  const answerable = codesIn(SECRET, messageId).length > 0;
  return {
    id,
    at: new Date().toISOString(),
    to,
    from,
    subject,
    kind,
    requestId,
    answerable,
    text,
    html,
    replyTo,
    messageId,
  };
}

/**
 * Stands in for everyone's mailbox under `outerloop dev`, so any token of the config can answer as any person.
 * Returns the function that puts a mail into it.
 */
export function mountDevMailbox({ http, config, store, log }: ServiceHost, take: TakeMail): TakeMail {
  const { records } = store;
  const callers = [...Object.values(config.people), ...Object.values(config.systems)];
  const byToken = requireToken(callers.map(({ token }) => token));
  // The router, where it shares the process, also knows the console's sessions.
  const shared = http as { authenticate?: (request: FastifyRequest) => Promise<unknown> };
  const options = {
    onRequest: async (request: FastifyRequest) => void (await (shared.authenticate ?? byToken)(request)),
  };
  const list = async () =>
    Object.values(await records.table(TABLE))
      .map((json): Kept => JSON.parse(json))
      .sort((a, b) => a.id - b.id);
  const get = async (params: unknown) => {
    const { id } = z.object({ id: z.coerce.number() }).parse(params);
    const mail = (await list()).find((each) => each.id === id);
    if (!mail) throw new Refusal('not_found', `There is no mail ${id}.`);
    return mail;
  };

  http.get('/v1/dev/mailbox', options, async ({ query }) => {
    const { to, after } = z.object({ to: z.string().optional(), after: z.coerce.number().default(0) }).parse(query);
    return (await list())
      .filter((mail) => mail.id > after && mail.to === (to?.toLowerCase() ?? mail.to))
      .map(({ html: _, ...mail }) => mail);
  });
  http.get('/v1/dev/mailbox/:id', options, ({ params }) => get(params));
  http.post('/v1/dev/mailbox/:id/reply', options, async ({ params, body }, reply) => {
    const { text } = z.object({ text: z.string().min(1).max(100_000) }).parse(body);
    const { to, replyTo, subject, messageId } = await get(params);
    const mail = {
      from: to,
      to: replyTo,
      subject: `Re: ${subject}`,
      inReplyTo: messageId,
      references: messageId,
      text,
    };
    await take(await new MailComposer(mail).compile().build(), { via: 'dev' });
    return reply.code(202).send({ stored: true });
  });

  return async (raw) => {
    const mail = await summarize(raw, await records.add(`${TABLE}:count`, 1, 3_650 * DAY_MS));
    await records.setRow(TABLE, String(mail.id), JSON.stringify(mail));
    await records.setRow(TABLE, String(mail.id - MOST_MAILS), null);
    log.info({ id: mail.id, to: mail.to, subject: withoutSecrets(mail.subject) }, 'A mail is in the built-in mailbox.');
  };
}
