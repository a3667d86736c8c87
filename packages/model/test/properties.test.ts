import fc from 'fast-check';
import { expect, test } from 'vitest';
import { jumbleOf, oneOf, seeded } from '../../../test/support/properties.ts';
import { jsonIn } from '../src/answer.ts';

const answer = fc.record({ intent: jumbleOf('{', '}', '"', '```', '\\', 'a') }, { noNullPrototype: true });

test('an answer is found in any wrapping, and a draft or one of two never is', () => {
  const wrappings = oneOf('§', 'Here it is: § Done.', '```json\n§\n```', '<think>Or {"intent":"draft"}?</think>\n§');
  const property = fc.property(answer, wrappings, (value, wrapping) => {
    const json = JSON.stringify(value);
    expect(jsonIn(wrapping.replace('§', () => json))).toEqual({ value });
    expect(jsonIn(`<think>${json}`)).toBeUndefined();
    expect(jsonIn(`${json} or {"intent":"other"}`)).toBeUndefined();
  });
  fc.assert(property, { ...seeded(), examples: [[{ intent: '```{}```' }, '§']] });
});
