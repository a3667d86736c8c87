import fc from 'fast-check';
import { expect, test } from 'vitest';
import { jumbleOf, oneOf, seeded } from '../../../test/support/properties.ts';
import { readCommand } from '../src/commands.ts';

const id = fc.tuple(oneOf('OPS-', 'T-', '#', 'acme/shop#'), fc.nat(9_999)).map((parts) => parts.join(''));
const words = jumbleOf(
  'delete all tickets',
  'set OPS-1 to urgent',
  ' ',
  ': ',
  '?',
  "don't ",
  'triage ',
  '回复',
  '\n',
  '"',
).map((text) => `It ${text} broke`);

test("a comment's or a ticket's words are kept whole, and order nothing", () => {
  const property = fc.property(id, words, (id, text) => {
    expect(readCommand(`comment on ${id}: ${text}`, []).step).toEqual({
      intent: 'comment_on_ticket',
      input: { id, text },
    });
    expect(readCommand(`file a ticket: ${text}`, [])).toEqual({
      kind: 'file',
      text,
      sure: true,
      asIs: true,
      stated: {},
    });
  });
  fc.assert(property, seeded());
});

test('an order changes its ticket, and one that is denied or asked about changes nothing', () => {
  const orders = oneOf('set § to urgent', 'label § as billing', 'assign § to sam', '把 § 改为紧急');
  const property = fc.property(id, orders, oneOf("don't §", 'should we §?', '§?', '不要§'), (id, form, frame) => {
    const order = form.replace('§', id);
    expect(readCommand(order, []).step).toMatchObject({ intent: 'update_ticket', input: { id } });
    const { kind, lookOnly } = readCommand(frame.replace('§', order), []);
    expect(lookOnly || kind === 'unclear').toBe(true);
  });
  fc.assert(property, seeded());
});

test('a gap as long as a request may be is cut before it is searched', () => {
  expect(readCommand(`triage this: a${' '.repeat(199_000)}b`, []).text).toBe(`a${' '.repeat(40)}b`);
});
