import { readFileSync } from 'node:fs';
import type { AddressInfo, Socket } from 'node:net';
import { messageOf, Refusal } from '@outerloop/core';
import type { Host } from '@outerloop/service';
import { SMTPServer } from 'smtp-server';
import { TooMany } from '../in/work.ts';
import type { Arrival } from './mail.ts';
import type { MailSettings } from './settings.ts';

export type TakeMail = (raw: Buffer, arrival: Arrival) => Promise<void>;

const refusal = (responseCode: number, message: string) => Object.assign(new Error(message), { responseCode });

/** An SMTP server that relays nothing. It says 250 only once `take` has resolved, and 451 where a retry may help. */
export async function listenForMail(
  { log }: Host,
  { host, port }: { host: string; port: number },
  { maxBytes, tls, isTrusted }: Pick<MailSettings, 'maxBytes' | 'tls'> & Partial<Pick<MailSettings, 'isTrusted'>>,
  take: TakeMail,
) {
  const storing = new Set<Promise<void>>();
  const server = new SMTPServer({
    ...(tls && { key: pem('keyFile', tls.keyFile), cert: pem('certFile', tls.certFile) }),
    // The library's own certificate has a public private key, and makes careful senders give up.
    disabledCommands: tls ? ['AUTH'] : ['AUTH', 'STARTTLS'],
    authOptional: true,
    disableReverseLookup: true,
    size: maxBytes,
    rejectOversized: true,
    maxClients: 500,
    closeTimeout: 1,
    onData(stream, { envelope, remoteAddress: ip }, done) {
      const chunks: Buffer[] = [];
      stream.on('data', (chunk: Buffer) => stream.sizeExceeded || chunks.push(chunk));
      stream.on('end', () => {
        if (stream.sizeExceeded) return done(refusal(552, `The mail is larger than the limit of ${maxBytes} bytes.`));
        const sender = envelope.mailFrom ? envelope.mailFrom.address : '';
        const recipients = envelope.rcptTo.map(({ address }) => address);
        const stored = take(Buffer.concat(chunks), { via: 'smtp', ip, sender, recipients }).then(
          () => done(),
          (error) => {
            if (error instanceof TooMany) return done(refusal(450, error.message));
            if (error instanceof Refusal && error.code === 'invalid') return done(refusal(554, error.message));
            log.error({ err: error }, 'A mail was not stored. Its sender will try again.');
            done(refusal(451, 'The mail was not stored. Try again later.'));
          },
        );
        storing.add(stored);
        void stored.finally(() => storing.delete(stored));
      });
    },
  });
  if (isTrusted) greetAtOnce(server, isTrusted);
  await new Promise<void>((resolve, reject) => {
    server.once('error', (error) =>
      reject(new Refusal('invalid', `SMTP_LISTEN: cannot listen on ${host}:${port} (${error.message}).`)),
    );
    server.listen(port, host, resolve);
  });
  server.on('error', (err) => log.debug({ err }, 'An SMTP connection failed.'));
  return {
    port: (server.server.address() as AddressInfo).port,
    isUp: () => server.server.listening,
    /** A mail that is being stored gets its answer. One still on its way is sent again. */
    async close() {
      await Promise.all(storing);
      await new Promise<void>((resolve) => server.close(resolve));
    },
  };
}

/** The library holds each greeting back for 100 ms, to catch spammers who talk first. Our own relays need not wait. */
function greetAtOnce(server: SMTPServer, isTrusted: (ip: string) => boolean): void {
  const connect = server.connect.bind(server);
  server.connect = (socket: Socket, options) => {
    connect(socket, options);
    const connection = [...server.connections].at(-1);
    if (!connection || !socket.remoteAddress || !isTrusted(socket.remoteAddress)) return;
    connection.connectionReady();
    connection.connectionReady = () => {};
  };
}

function pem(field: string, path: string): Buffer {
  try {
    return readFileSync(path);
  } catch (error) {
    throw new Refusal('invalid', `email.tls.${field}: ${messageOf(error)}`);
  }
}
