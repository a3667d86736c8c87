import { Undeliverable } from '@outerloop/sdk';
import { createTransport } from 'nodemailer';
import { mimeOf, type Outgoing } from './mime.ts';
import { accessToken } from './oauth.ts';
import type { MailSettings, Server } from './settings.ts';

export type Transport = ReturnType<typeof openTransport>;

/** Microsoft 365 allows a mailbox three connections. */
const MICROSOFT = /\.(?:office365\.(?:com|us)|outlook\.(?:com|cn))$/;

/** Reply secrets and logins cross the network only under TLS, unless the URL says otherwise. */
export function openTransport(
  server: Omit<Server, 'folder' | 'connections'> & Partial<Server>,
  oauth2?: MailSettings['oauth2'],
) {
  const { host, port, secure, isPlain, user, password } = server;
  const withToken = user && !password && oauth2;
  const transporter = createTransport({
    host,
    port,
    secure,
    ignoreTLS: isPlain,
    requireTLS: !isPlain,
    auth: withToken ? { type: 'OAuth2', user } : user ? { user, pass: password } : undefined,
    pool: true,
    maxConnections: server.connections ?? (MICROSOFT.test(host) ? 3 : 8),
    maxMessages: 1_000,
    maxRequeues: 1,
    connectionTimeout: 10_000,
    greetingTimeout: 10_000,
    socketTimeout: 60_000,
    disableFileAccess: true,
    disableUrlAccess: true,
  });
  if (withToken) {
    transporter.set('oauth2_provision_cb', (_user, _renew, done) => {
      accessToken(oauth2).then(({ token, expiresAt }) => done(null, token, expiresAt), done);
    });
  }
  return {
    async send(mail: Outgoing): Promise<void> {
      await transporter.sendMail({ envelope: { from: mail.from, to: mail.to }, raw: mimeOf(mail) }).catch((error) => {
        // A refused login or sender is a mistake in our settings, and the mail waits until it is put right.
        const isAboutMail = error.command === 'RCPT TO' || error.command === 'DATA';
        const isRefused = error.responseCode >= 500 && error.responseCode !== 530 && isAboutMail;
        throw isRefused || (error.code === 'EENVELOPE' && !error.responseCode)
          ? new Undeliverable(error.message)
          : error;
      });
    },
    verify: () => transporter.verify(),
    close: () => transporter.close(),
  };
}
