import { createCipheriv, createDecipheriv, hkdfSync, randomBytes } from 'node:crypto';

const MARK = 'sealed:';
const [IV_BYTES, TAG_BYTES] = [12, 16];

const keyOf = (secret = '') => Buffer.from(hkdfSync('sha256', secret, '', 'outerloop notice', 32));

/** Hides a text, such as a sign-in link, from whoever can read Redis but does not hold `OUTERLOOP_SECRET`. */
export function seal([secret]: readonly string[], text: string): string {
  const iv = randomBytes(IV_BYTES);
  const cipher = createCipheriv('aes-256-gcm', keyOf(secret), iv);
  const hidden = Buffer.concat([cipher.update(text), cipher.final()]);
  return MARK + Buffer.concat([iv, cipher.getAuthTag(), hidden]).toString('base64url');
}

/** Opens what any of the secrets sealed. A text that is not sealed comes back as it is. */
export function unseal(secrets: readonly string[], text: string): string {
  if (!text.startsWith(MARK)) return text;
  const bytes = Buffer.from(text.slice(MARK.length), 'base64url');
  for (const secret of secrets) {
    try {
      const iv = bytes.subarray(0, IV_BYTES);
      const decipher = createDecipheriv('aes-256-gcm', keyOf(secret), iv, { authTagLength: TAG_BYTES });
      decipher.setAuthTag(bytes.subarray(IV_BYTES, IV_BYTES + TAG_BYTES));
      return Buffer.concat([decipher.update(bytes.subarray(IV_BYTES + TAG_BYTES)), decipher.final()]).toString();
    } catch {
      // An older secret may fit.
    }
  }
  throw new Error('This notice was sealed under another OUTERLOOP_SECRET.');
}
