import { parseConfig } from '@outerloop/sdk';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { jumbleOf, oneOf, seeded } from '../../../test/support/properties.ts';
import { mailSettings } from '../src/email/settings.ts';
import { provenByReceiver } from '../src/email/verdict.ts';
import { codesIn, SECRET, SHORT_CODE, withoutSecrets } from '../src/tickets.ts';

test("a receiver's verdict stands, whatever its comments and quoted strings hold", () => {
  const words = jumbleOf(
    '; ',
    'dmarc=pass ',
    'header.from=example.com',
    'dkim=pass header.d=example.com',
    '(',
    ')',
    '"',
    '\\',
  );
  const property = fc.property(words, words, oneOf('pass', 'fail', 'none'), (comment, local, result) => {
    const [aside, quoted] = [comment.replace(/[()\\]/g, '\\$&'), local.replace(/["\\]/g, '\\$&')];
    const header = `mx.example.com; spf=none (${aside}) smtp.mailfrom="${quoted}"@example.net; dmarc=${result} header.from=example.com`;
    const mail = { all: (name) => (name === 'authentication-results' ? [header] : []) };
    expect(provenByReceiver({ receiver: 'mx.example.com', internalDomains: [] }, mail, 'lead@example.com')).toBe(
      result === 'pass',
    );
  });
  fc.assert(property, seeded());
});

test('a code is found in any letter case and among any words, and a secret is taken out of a subject', () => {
  const words = jumbleOf('Re: ', '回复', '[', ']', 'ol-', '+', '@', ' ');
  const property = fc.property(
    fc.uint8Array({ minLength: 32, maxLength: 32 }),
    words,
    words,
    (bytes, before, after) => {
      const among = (code) => `${before}[${code.toUpperCase()}]${after}`;
      for (const shape of [SECRET, SHORT_CODE]) {
        const code = shape.spell(Buffer.from(bytes));
        expect(codesIn(shape, among(code))).toEqual([code.toLowerCase()]);
      }
      expect(codesIn(SECRET, withoutSecrets(among(SECRET.spell(Buffer.from(bytes)))))).toEqual([]);
    },
  );
  fc.assert(property, seeded());
});

test("a mail server's login survives its URL, and a malformed URL is refused by name", () => {
  const smtpAt = (SMTP_URL) => mailSettings({ config: parseConfig({}), env: { SMTP_URL } }).smtp;
  const text = jumbleOf('@', ':', '/', '#', '%', '?', '%41', '[', 'a');
  const property = fc.property(text, text, (user, password) => {
    const login = `${encodeURIComponent(user)}:${encodeURIComponent(password)}`;
    expect(smtpAt(`smtps://${login}@mail.example`)).toMatchObject({ host: 'mail.example', port: 465, user, password });
    try {
      smtpAt(`smtp://${password}`);
    } catch (error) {
      expect(error.message).toMatch(/^SMTP_URL: must be like/);
    }
  });
  fc.assert(property, seeded(100));
});
