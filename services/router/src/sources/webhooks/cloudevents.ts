import { unescape as percentDecode } from 'node:querystring';
import type { Json } from '@outerloop/core';
import { z } from 'zod';
import { check } from '../../input.ts';
import { type Delivery, jsonIn, objectIn, type Sender, sharedToken } from './sender.ts';

const MOST_IN_A_BATCH = 1_000;
const attribute = z.string('is required').min(1);
const eventSchema = z.looseObject({
  specversion: z.literal('1.0'),
  id: attribute,
  source: attribute,
  type: attribute,
  subject: z.string().nullish(),
  datacontenttype: z.string().nullish(),
  data_base64: z.base64().nullish(),
});

const dataOf = (bytes: Buffer, type: string | null | undefined) =>
  bytes.length === 0 ? undefined : type?.includes('json') ? jsonIn(bytes) : bytes.toString();

/** The HTTP binding's three modes: a batch, one structured event, or attributes in headers. */
function eventsIn({ headers, body }: Delivery): z.infer<typeof eventSchema>[] {
  const type = headers['content-type']?.toLowerCase();
  if (type?.startsWith('application/cloudevents-batch')) {
    return check(z.array(eventSchema).max(MOST_IN_A_BATCH), jsonIn(body));
  }
  if (type?.startsWith('application/cloudevents')) return [check(eventSchema, objectIn(body))];
  const attributes = Object.entries(headers)
    .filter(([name]) => name.startsWith('ce-'))
    .map(([name, value = '']) => [name.slice(3), percentDecode(value)]);
  return [{ ...check(eventSchema, Object.fromEntries(attributes)), datacontenttype: type, data: dataOf(body, type) }];
}

export const cloudevents: Sender = {
  verify: sharedToken,
  read: (delivery) =>
    eventsIn(delivery).map(({ data_base64: encoded, ...event }) => {
      const { id, source, type, subject, datacontenttype } = event;
      const data: Json = encoded ? dataOf(Buffer.from(encoded, 'base64'), datacontenttype) : event.data;
      const text = `${type} from ${source}${subject ? `: ${subject}` : ''}`;
      return { key: JSON.stringify([source, id]), types: [type], payload: { ...event, data }, text, data };
    }),
};
