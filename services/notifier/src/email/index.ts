import type { Running, ServiceHost } from '@outerloop/service';
import { EMAIL, type Notifier } from '../context.ts';
import { keepRunning } from '../lease.ts';
import { mailCarrier } from './carrier.ts';
import { mountDevMailbox } from './dev-mailbox.ts';
import { listenForMail, type TakeMail } from './listener.ts';
import { parseMail } from './mail.ts';
import { receiveMail } from './receive.ts';
import { mailSettings } from './settings.ts';
import { openTransport } from './transport.ts';
import { mountMailWebhook } from './webhook.ts';

/** Mail out, and its three ways in. */
export function openEmail(notifier: Notifier & ServiceHost): Required<Running> {
  const { http, dev, log, config } = notifier;
  const settings = mailSettings(notifier);
  const { smtp, listen, imap, webhookToken } = settings;
  const take: TakeMail = async (raw, arrival) => receiveMail(notifier, settings, await parseMail(raw, arrival));
  const keep = dev && !smtp ? mountDevMailbox(notifier, take) : undefined;
  let transport = smtp && openTransport(smtp, settings.oauth2);
  let listener: Awaited<ReturnType<typeof listenForMail>> | undefined;
  let sink: typeof listener;
  let stopImap: (() => Promise<void>) | undefined;
  notifier.carriers.set(
    EMAIL,
    mailCarrier(notifier, settings, () => transport),
  );
  if (webhookToken) mountMailWebhook(http, settings, take);

  if (!keep && Object.values(config.people).some(({ email }) => email)) {
    if (!smtp) log.warn('SMTP_URL is not set, so nobody is mailed. Open requests go out once it is.');
    else if (!config.email) log.warn(`email.from is not set, so mail comes from ${settings.from.address}.`);
    if (smtp && !listen && !imap && !webhookToken) {
      log.warn('This notifier takes no replies by mail. Set SMTP_LISTEN, IMAP_URL or email.webhookToken.');
    }
  }

  return {
    async start() {
      if (keep) {
        const host = '127.0.0.1';
        sink = await listenForMail(notifier, { host, port: 0 }, { maxBytes: settings.maxBytes }, keep);
        transport = openTransport({ host, port: sink.port, secure: false, isPlain: true, user: '', password: '' });
      }
      if (listen) listener = await listenForMail(notifier, listen, settings, take);
      if (imap) {
        const { watchMailbox } = await import('./imap.ts');
        stopImap = keepRunning(notifier, 'imap', (signal) => watchMailbox(notifier, settings, imap, signal));
      }
    },
    ready: () => listener?.isUp() ?? true,
    drain: async () => void (await Promise.all([listener?.close(), stopImap?.()])),
    async close() {
      transport?.close();
      await sink?.close();
    },
  };
}
