import { expect, test } from 'vitest';
import { isHeldBack, readMail } from '../src/index.ts';
import { CLIENTS, mail, SENT, TITLE } from './clients.ts';

const FOOTER = 'Harbor ships on Fridays only.\nNothing is approved until our board has met. See our terms.';
const read = (parts, footers = ['Software that moves you', FOOTER]) =>
  readMail(mail(parts), { title: TITLE, sent: [SENT], footers });

test.each(Object.entries(CLIENTS))('a listed footer is set aside wherever it stands, from %s', (_, write) => {
  expect(read(write(`Approved\n\n${FOOTER}`, SENT.text), []).kind).toBe('unclear');
  for (const parts of [
    write(`Approved\n\n${FOOTER}`, SENT.text),
    write(`${FOOTER}\nApproved\n\nDana\nSoftware that moves you`, SENT.text),
    write('Approved', `${FOOTER}\n\n${SENT.text}\n\n${FOOTER}`),
  ]) {
    expect(read(parts)).toEqual({ kind: 'approve', text: 'Approved' });
  }
});

test.each([
  FOOTER.toUpperCase(),
  FOOTER.replace('\n', ' '),
  FOOTER.replaceAll(' ', '\u00a0 \r\n\r\n'),
  FOOTER.replace('terms', 'terms<https://example.com/terms>'),
])('spacing, case, line breaks and spelt-out links do not matter in %j', (footer) => {
  expect(read({ text: `Approved\n\n${footer}` }).kind).toBe('approve');
});

test.each([
  `${FOOTER} Skip Europe.`,
  `${FOOTER}\nSkip Europe.`,
  `Not ${FOOTER}`,
  FOOTER.replace('\n', '\nSkip Europe.\n'),
  FOOTER.replace('Fridays', 'Mondays'),
  FOOTER.split('\n')[0],
])('words in or beside a footer hold a yes back in %j', (footer) => {
  expect(read({ text: `Approved\n\n${footer}` }).kind).toBe('unclear');
});

test.each([
  [`Approved\n\n${FOOTER}`, true],
  [`${FOOTER}\n\nApproved`, true],
  ['Approved, but not in Europe', false],
  [`Let me check\n\n${FOOTER}`, false],
  ['Approved\n\nThanks', false],
])('whether a yes is held back in %j', (text, held) => {
  expect(isHeldBack(read({ text }, []), { title: TITLE })).toBe(held);
});

test('a footer gives no answer, is no reason, and takes no part of a sentence', () => {
  expect(read({ text: 'Approved' }, ['Approved'])).toMatchObject({ kind: 'unclear', cause: 'empty' });
  expect(read({ text: `No. Too late.\n\n${FOOTER}` })).toMatchObject({ kind: 'reject', reason: 'Too late.' });
  expect(read({ text: 'Approved, staging only' }, ['staging only']).kind).toBe('unclear');
});
