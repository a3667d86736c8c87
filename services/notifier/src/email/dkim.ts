import type { DKIMResult } from 'mailauth';
import type { Mail } from './mail.ts';
import { domainOf, type MailSettings } from './settings.ts';

/** Each costs a DNS query and a pass over the body. */
const MOST_SIGNATURES = 8;

/** What mailauth reports beyond its declared types. */
type Signature = DKIMResult & { algo?: string; signingHeaders?: { keys: string } };

/** A subdomain's key does not speak for the company: it is often a vendor's. */
export const speaksFor = (signer: string, from: string): boolean =>
  `.${domainOf(from)}`.endsWith(`.${signer.toLowerCase()}`) && signer.includes('.');

/** True if From's own domain has signed the whole body, From, To, and a header that `ties` accepts. */
export async function provenByDkim(
  { dnsText }: MailSettings,
  mail: Mail,
  from: string,
  ties: (name: string) => boolean,
): Promise<boolean> {
  const signatures = mail.all('dkim-signature').length;
  if (signatures === 0 || signatures > MOST_SIGNATURES) return false;
  const { dkimVerify } = await import('mailauth/lib/dkim/verify.js');
  const resolver = async (name: string) => {
    if (speaksFor(name.split('._domainkey.').at(-1) ?? '', from)) return dnsText(name);
    throw Object.assign(new Error('Another domain’s signature proves nothing here.'), { code: 'ENOTFOUND' });
  };
  const { results, headerFrom } = await dkimVerify(mail.raw, { resolver });
  if (headerFrom.length !== 1 || headerFrom[0]?.toLowerCase() !== from) return false;
  const parties = ['from', 'to'].filter((name) => mail.all(name).length > 0);
  return results.some(({ status, signingDomain, algo = '', signingHeaders }: Signature) => {
    const signed = signingHeaders?.keys.toLowerCase().split(/\s*:\s*/) ?? [];
    const isSound = status.result === 'pass' && status.aligned && !status.underSized && /-sha256$/i.test(algo);
    return (
      isSound && speaksFor(signingDomain, from) && parties.every((name) => signed.includes(name)) && signed.some(ties)
    );
  });
}
