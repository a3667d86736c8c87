import { once } from 'node:events';
import { connect } from 'node:net';
import PostalMime from 'postal-mime';
import { expect, onTestFinished, test, vi } from 'vitest';
import { compose } from '../../../test/support/mail.ts';
import { dnsText } from '../src/email/dns.ts';
import { InOrder } from '../src/email/in-order.ts';
import { listenForMail } from '../src/email/listener.ts';
import { mimeOf } from '../src/email/mime.ts';
import { startDns } from './dns.ts';

test.each([
  ['plain words', 'Refund 90 USD\n.\n.on order 1'],
  ['Chinese', '请回复“同意”或“拒绝”。\n'.repeat(40)],
  ['a long line', `a = b ${'é=3D '.repeat(500)}\ntrailing \t\n--\r\nend `],
])('a mail of %s reads back as it does when nodemailer streams it', async (_, text) => {
  const subject = `${text.slice(0, 60)}\r\nBcc: x@example.com`;
  const mail = { from: 'a@example.com', to: 'b@example.com', subject, text, html: `<p>${text}</p>` };
  const read = async (raw) => {
    const { subject, text, html, bcc, attachments } = await PostalMime.parse(raw);
    return { subject, text, html, bcc, attachments };
  };
  const raw = mimeOf(mail);
  expect(await read(raw)).toEqual({ ...(await read(await compose(mail))), bcc: undefined });
  expect(raw.split('\r\n').filter((line) => !/^[\t -~]{0,78}$/.test(line))).toEqual([]);
});

test('a DKIM key is looked up once for mails that come together, and again after half a minute', async () => {
  const dns = await startDns();
  onTestFinished(dns.close);
  const lookUp = dnsText(dns.servers);
  await Promise.all(['a', 'a', 'b', 'a'].map((selector) => lookUp(`${selector}._domainkey.example.com`)));
  expect(dns.queries).toBe(2);
  const clock = vi.spyOn(performance, 'now').mockReturnValue(performance.now() + 30_001);
  const again = lookUp('a._domainkey.example.com');
  clock.mockRestore();
  expect((await again).join()).toContain('v=DKIM1');
  expect(dns.queries).toBe(3);
});

test.each([
  [true, /^220 .*\r\n250 .*\r\n$/],
  [false, /^421 .*too soon/],
])('only a trusted relay (%s) is greeted without the pause that catches early talkers', async (trusted, answer) => {
  const settings = { maxBytes: 1_000, isTrusted: () => trusted };
  const listener = await listenForMail({ log: { debug() {} } }, { host: '127.0.0.1', port: 0 }, settings, () => {});
  onTestFinished(listener.close);
  vi.useFakeTimers({ toFake: ['setTimeout'] });
  onTestFinished(() => void vi.useRealTimers());
  const socket = connect(listener.port, '127.0.0.1').setEncoding('utf8');
  let heard = trusted ? String(await once(socket, 'data')) : '';
  socket.write('HELO relay\r\n');
  while (!/^(?:250|421) .*\r\n/m.test(heard)) heard += await once(socket, 'data');
  // The library's own greeting would be due now, and must not come on top.
  vi.advanceTimersByTime(100);
  socket.end();
  expect(heard + (await socket.toArray()).join('')).toMatch(answer);
});

test('tasks on one topic keep their order, one without a topic runs alone, and none follows a failure', async () => {
  const order = new InOrder();
  const seen = [];
  const run = (topic, name, fails) =>
    order.run(topic, async () => {
      seen.push(`${name}<`);
      await new Promise(setImmediate);
      seen.push(`${name}>`);
      if (fails) throw new Error(name);
    });
  await Promise.allSettled([
    ...[run('a', 'a1'), run('a', 'a2'), run('b', 'b1')],
    ...[run(undefined, 'x'), run('b', 'b2', true), run('b', 'b3'), run(undefined, 'y')],
  ]);
  expect(seen.join(' ')).toBe('a1< b1< a1> a2< b1> a2> x< x> b2< b2>');
});
