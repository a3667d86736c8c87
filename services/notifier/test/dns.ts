import { generateKeyPairSync } from 'node:crypto';
import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { dkimSign } from 'mailauth';
import { afterAll, beforeAll } from 'vitest';

const { publicKey, privateKey } = generateKeyPairSync('rsa', { modulusLength: 1024 });
const RECORD = Buffer.from(`v=DKIM1; k=rsa; p=${publicKey.export({ type: 'spki', format: 'der' }).toString('base64')}`);

/** A DNS server on loopback that gives the test's DKIM key for every name, and counts its `queries`. */
export async function startDns({ delayMs = 0 } = {}) {
  const dns = { queries: 0, close: () => void socket.close() };
  const socket = createSocket('udp4').on('message', (query, { port, address }) => {
    const question = query.subarray(12, query.indexOf(0, 12) + 5);
    const header = [query[0], query[1], 0x81, 0x80, 0, 1, 0, 1, 0, 0, 0, 0];
    const answer = [0xc0, 12, 0, 16, 0, 1, 0, 0, 0, 0, 0, RECORD.length + 1, RECORD.length];
    const packet = Buffer.concat([Buffer.from(header), question, Buffer.from(answer), RECORD]);
    dns.queries++;
    setTimeout(() => socket.send(packet, port, address), delayMs);
  });
  await once(socket.bind(0, '127.0.0.1'), 'listening');
  return Object.assign(dns, { servers: [`127.0.0.1:${socket.address().port}`] });
}

/** One for a test file. Read `servers` inside a test. */
export function useDns() {
  const dns = {};
  beforeAll(async () => {
    const { servers, close } = await startDns();
    Object.assign(dns, { servers, close });
  });
  afterAll(() => dns.close());
  return dns;
}

/** Signs a raw mail for real. */
export async function signed(raw, { domain = 'example.com', headerList, ...more } = {}) {
  const key = {
    signingDomain: domain,
    selector: 'test',
    privateKey: privateKey.export({ type: 'pkcs8', format: 'pem' }),
  };
  // Left to itself the signer reads the clock twice, and a second that ends in between spoils the signature.
  const signTime = new Date();
  const { signatures, errors } = await dkimSign(raw, { headerList, signTime, signatureData: [{ ...key, ...more }] });
  if (errors.length > 0 || !signatures.trim()) throw new Error('The mail was not signed.');
  return signatures + raw;
}
