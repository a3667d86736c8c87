import { BlockList, isIPv6 } from 'node:net';
import { unescape as unescapeUrl } from 'node:querystring';
import { Refusal } from '@outerloop/core';
import { notifierFields } from '@outerloop/sdk';
import type { Host } from '@outerloop/service';
import { dnsText } from './dns.ts';

export type MailSettings = ReturnType<typeof mailSettings>;
export type Server = NonNullable<ReturnType<typeof serverAt>>;

/** Naming one of these as the mailbox names the server that receives for it. */
const RECEIVERS: Record<string, string> = { 'imap.gmail.com': 'google', 'outlook.office365.com': 'microsoft365' };

export const domainOf = (address: string): string => address.slice(address.lastIndexOf('@') + 1).toLowerCase();
export const withoutTag = (address: string): string => address.toLowerCase().replace(/\+[^@]*@/, '@');

/** The config's `email` section and the environment's mail servers, checked. */
export function mailSettings({ config, env }: Pick<Host, 'config' | 'env'>) {
  const email = config.email ?? notifierFields.email.unwrap().parse({ from: 'approvals@outerloop.localhost' });
  const [, name = '', address = email.from] = /^"?(.*?)"?\s*<(.+)>$/.exec(email.from) ?? [];
  const replyTo = email.replyTo ?? address;
  const imap = serverAt('IMAP_URL', env.IMAP_URL, { imap: 143, imaps: 993 });
  const relays = new BlockList();
  for (const [network = '', bits] of email.trustedRelays.map((relay) => relay.split('/'))) {
    const v6 = isIPv6(network);
    relays.addSubnet(network, Number(bits ?? (v6 ? 128 : 32)), v6 ? 'ipv6' : 'ipv4');
  }
  const own = [address, replyTo].map(withoutTag);
  return {
    ...email,
    from: { name: name || 'Outerloop', address },
    replyTo,
    domain: domainOf(address),
    smtp: serverAt('SMTP_URL', env.SMTP_URL, { smtp: 587, smtps: 465 }),
    listen: listenAt(env.SMTP_LISTEN),
    imap,
    receiver: email.receiver ?? RECEIVERS[imap?.host ?? ''],
    internalDomains: (email.internalDomains ?? [domainOf(address)]).map((domain) => domain.toLowerCase()),
    dnsText: dnsText(email.dnsServers),
    isOwn: (recipient: string) => own.includes(withoutTag(recipient)),
    /** An IPv4 rule also matches that address in its IPv6 form. */
    isTrusted: (ip: string) => relays.check(ip, isIPv6(ip) ? 'ipv6' : 'ipv4'),
  };
}

function serverAt(name: string, value: string | undefined, ports: Record<string, number>) {
  if (!value) return;
  const url = URL.canParse(value) ? new URL(value) : undefined;
  const scheme = url?.protocol.slice(0, -1) ?? '';
  const port = ports[scheme];
  if (!url?.hostname || !port) {
    const [plain, secure] = Object.keys(ports);
    const help = 'Percent-encode any @, /, # or : in the user and the password.';
    throw new Refusal(
      'invalid',
      `${name}: must be like ${secure}://user:password@host or ${plain}://host:port. ${help}`,
    );
  }
  const host = url.hostname.replace(/^\[|\]$/g, '').toLowerCase();
  const connections = url.searchParams.get('maxConnections');
  if (connections !== null && !/^[1-9]\d?$/.test(connections))
    throw new Refusal('invalid', `${name}: maxConnections must be a number from 1 to 99.`);
  return {
    host,
    port: Number(url.port || port),
    secure: scheme.endsWith('s'),
    /** Needs no TLS. */
    isPlain: /^(?:localhost|127(?:\.\d+){3}|::1)$/.test(host) || url.searchParams.get('ignoreTLS') === 'true',
    connections: connections ? Number(connections) : undefined,
    user: unescapeUrl(url.username),
    password: unescapeUrl(url.password),
    folder: unescapeUrl(url.pathname.slice(1)),
  };
}

function listenAt(value: string | undefined) {
  if (!value) return;
  const [, host, port] = /^\[?(.+?)\]?:(\d{1,5})$/.exec(value) ?? [];
  if (!host || Number(port) > 65_535)
    throw new Refusal('invalid', 'SMTP_LISTEN: must be host:port, such as 127.0.0.1:2525.');
  return { host, port: Number(port) };
}
