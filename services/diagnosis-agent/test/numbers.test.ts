import fc from 'fast-check';
import { expect, test } from 'vitest';
import { seeded } from '../../../test/support/properties.ts';
import { readDuration } from '../src/logs/durations.ts';
import { Clock, findStamp } from '../src/logs/stamps.ts';

test('a time is read the same after any other line as by itself', () => {
  const line = fc
    .tuple(
      fc.constantFrom('2024-03-05T13:04:05', '2024-03-05T13:04:06', 'Mar 5 01:04:05'),
      fc.constantFrom('', '.1', '.12', '.987', ',123', '.123456', '.1x3', '.'),
      fc.constantFrom('', 'Z', ' UTC', ' UTC+08', '+08:00', '+08', ' PM', ' 2023', ' ESTATE', ' EST', ' INFO ok'),
    )
    .map((parts) => parts.join(''));
  const newClock = () => new Clock('UTC', Date.parse('2024-03-06'));
  const read = (clock, text) => clock.read(findStamp(text).format, text, 0);
  const property = fc.property(line, line, (first, second) => {
    const clock = newClock();
    read(clock, first);
    expect(read(clock, second)).toBe(read(newClock(), second));
  });
  fc.assert(property, seeded(2_000));
});

test.each([
  ['12', 12_000],
  ['12.', 12_000],
  ['0.25,', 250],
  ['1.5s', 1_500],
  ['7 ms', 7],
  ['250us', 0.25],
  ['3000000ns', 3],
  ['4 steps', 4_000],
  ['.5', Number.NaN],
])('the duration "%s", in seconds unless it says otherwise, is %d ms', (text, ms) => {
  expect(readDuration(text, 0, 1_000)).toBe(ms);
});
