import { messageOf, Refusal } from '@outerloop/core';
import { type Host, HttpError } from '@outerloop/service';
import { check } from '../../input.ts';
import { RateExceeded } from '../../rates.ts';
import { report } from '../configured.ts';
import { notificationSchema } from './alerts.ts';
import { cloudevents } from './cloudevents.ts';
import { alertReceiver } from './episodes.ts';
import { github } from './github.ts';
import { jira } from './jira.ts';
import { type Delivery, objectIn, sharedToken } from './sender.ts';
import { standard } from './standard.ts';
import { type Hook, type Received, receive } from './work.ts';

export type Receiver = (delivery: Delivery) => Promise<Received>;

const SENDERS = { github, jira, cloudevents, standard };

function senderOf(host: Host, hook: Hook) {
  const { from } = hook.settings;
  if (from !== 'alertmanager') {
    const { verify, read } = SENDERS[from];
    return { verify, take: async (delivery: Delivery) => receive(host, hook, read(delivery)) };
  }
  const take = alertReceiver(host, hook);
  return { verify: sharedToken, take: async ({ body }: Delivery) => take(check(notificationSchema, objectIn(body))) };
}

function receiverOf(host: Host, hook: Hook): Receiver {
  const { secret } = hook.settings;
  const unset = `webhooks.${hook.name}.secret is not set, so no delivery is accepted.`;
  if (!secret) host.log.warn(unset);
  const { verify, take } = senderOf(host, hook);
  return async (delivery) => {
    if (!secret) throw new HttpError(401, unset);
    verify(delivery, secret);
    return take(delivery).catch(async (error) => {
      if (error instanceof Refusal && error.code === 'unavailable') throw error;
      const sort = error instanceof RateExceeded ? 'rate' : 'refused';
      await report(host, hook, sort, `A delivery was refused. ${messageOf(error)}`);
      if (error instanceof HttpError) error.message = host.runtime.setup.redact.text(error.message);
      throw error;
    });
  };
}

/** The config's webhooks, by name. */
export const openWebhooks = (host: Host): Map<string, Receiver> =>
  new Map(
    Object.entries(host.config.webhooks).map(([name, settings]) => [
      name,
      receiverOf(host, { kind: 'webhook', name, settings }),
    ]),
  );
