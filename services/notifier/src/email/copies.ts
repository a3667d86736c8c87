import { tieRecord } from '@outerloop/archive';
import { DAY_MS, type Request, type Thread, threadIdOf } from '@outerloop/core';
import type { SentMail } from '@outerloop/replies';
import { type ChannelMessage, plainText } from '@outerloop/sdk';
import type { Host } from '@outerloop/service';
import { readerFor } from '../wording/reader.ts';
import { instructionsFor, requestContent } from '../wording/request.ts';
import { htmlOf } from './html.ts';

const MOST_COPIES = 20;
const KEPT_FOR_MS = 14 * DAY_MS;

/** A mail that asked for an answer. Neither part holds a secret. */
interface Copy {
  subject: string;
  message: ChannelMessage;
}

export const bodyOf = (message: ChannelMessage) => ({ text: plainText(message), html: htmlOf(message) });

const keyOf = (request: Request, person: string) => `mailed:${request.id}:${person}`;
const copiesAt = async ({ store }: Host, key: string): Promise<Copy[]> =>
  JSON.parse((await store.records.get(key)) ?? '[]');

/** A reply's quote is compared with what was sent, and a change of config or release must not spoil that. */
export async function keepCopy(host: Host, request: Request, person: string, copy: Copy): Promise<void> {
  const key = keyOf(request, person);
  tieRecord(host.store, threadIdOf(request.id), key, 'drop');
  const isFirst = copy.message.kind === 'request';
  if (isFirst && (await host.store.records.swap(key, null, JSON.stringify([copy]), KEPT_FOR_MS))) return;
  const others = (await copiesAt(host, key)).filter(({ message }) => message.key !== copy.message.key);
  await host.store.records.set(key, JSON.stringify([...others, copy].slice(-MOST_COPIES)), KEPT_FOR_MS);
}

/** The mails that a reply may be quoting. Once the copies have gone, the request is worded again. */
export async function sentTo(host: Host, thread: Thread, request: Request, person: string): Promise<SentMail[]> {
  const copies = await copiesAt(host, keyOf(request, person));
  if (copies[0]?.message.kind !== 'request') {
    const content = requestContent(readerFor(host, person), thread, request);
    const message = { ...content, key: '', instructions: instructionsFor(content, request) };
    copies.push({ subject: content.title, message });
  }
  return copies.map(({ subject, message }) => ({ subject, ...bodyOf(message) }));
}
