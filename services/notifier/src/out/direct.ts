import { messageOf } from '@outerloop/core';
import { Undeliverable } from '@outerloop/sdk';
import { routesOf } from '../contacts.ts';
import type { Letter, Notifier } from '../context.ts';

/**
 * Sends a letter that belongs to no log, on the first of a person's channels that works. Rejects if a retry may help.
 * Resolves to the cause if every channel has refused it.
 */
export async function sendDirect(
  { config, carriers, log }: Notifier,
  person: string,
  letter: Letter,
): Promise<string | undefined> {
  const causes: unknown[] = [];
  for (const route of routesOf(config, person)) {
    const carrier = carriers.get(route.channel);
    try {
      if (!carrier || carrier.unconfigured) throw new Undeliverable(carrier?.unconfigured);
      return void (await carrier.send(route, letter));
    } catch (error) {
      causes.push(error);
    }
  }
  const passing = causes.find((cause) => !(cause instanceof Undeliverable));
  if (passing) throw passing;
  const why = causes.map(messageOf).join(' ') || 'They have no address.';
  log.error({ to: person, title: letter.message.title }, `A message was not delivered: ${why}`);
  return why;
}
