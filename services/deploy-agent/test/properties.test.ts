import fc from 'fast-check';
import { expect, test } from 'vitest';
import { jumbleOf, oneOf, seeded } from '../../../test/support/properties.ts';
import { freezeSchema, frozen } from '../src/freezes.ts';
import { readOptions } from '../src/options.ts';
import { namesOf } from '../src/playbook/names.ts';
import { read } from '../src/playbook/read.ts';
import { CHANGES } from '../src/playbook/reading.ts';

const services = { backend: { repository: '.', ci: false, deploy: ['true'] } };
const names = namesOf(readOptions({ services, environments: { staging: {}, production: {} } }));

const order = fc
  .record({
    form: oneOf('deploy backend V to E', 'ship V of the backend to E', 'roll out backend@V to E', '把后端 V 部署到 E'),
    version: fc
      .tuple(oneOf('v', ''), fc.nat(30), fc.nat(30), oneOf('', '-rc.2'))
      .map(([v, a, b, pre]) => `${v}1.${a}.${b}${pre}`),
    environment: oneOf('staging', 'production'),
  })
  .map(({ form, ...said }) => ({ ...said, text: form.replace('E', said.environment).replace('V', said.version) }));

test('an order is read as it was written', () => {
  const property = fc.property(
    order,
    oneOf('§', 'Please §.', 'Hi, §. Thanks!'),
    ({ text, version, environment }, frame) => {
      const reading = {
        action: 'deploy',
        services: ['backend'],
        environments: [environment],
        version,
        doubtful: false,
      };
      expect(read(frame.replace('§', text), names)).toMatchObject(reading);
    },
  );
  fc.assert(property, seeded(100));
});

test('an order that is denied, put off or asked about is never a sure one', () => {
  const frames = oneOf(
    "don't §",
    'never §',
    'should we §?',
    '§?',
    '§ tomorrow',
    '§ if Sam agrees',
    '§. No, wait',
    '不要§',
    '§，明天再说',
  );
  const property = fc.property(order, frames, oneOf('', 'Hi, ', 'Thanks! '), ({ text }, frame, greeting) => {
    const { action, doubtful } = read(greeting + frame.replace('§', text), names);
    expect(CHANGES.includes(action) && !doubtful).toBe(false);
  });
  fc.assert(property, seeded());
});

test('no text makes the reader throw, or name what it does not hold', () => {
  const texts = jumbleOf(
    'deploy ',
    'roll back ',
    'lock ',
    'backend ',
    'to ',
    'from ',
    'staging ',
    'v1.2.3 ',
    '#0',
    '#7',
    '＃1',
    ', ',
    '?',
    '部署',
  );
  const property = fc.property(texts, (text) => {
    const { services, environments, version = '', from = '' } = read(text, names);
    for (const name of [...services, ...environments, version, from]) expect(text.normalize('NFKC')).toContain(name);
  });
  fc.assert(property, seeded(1_000));
});

test('a weekly freeze holds from its first minute, and not in its last', () => {
  const WEEK = 7 * 1_440;
  const at = (minute) => new Date(Date.parse('2027-01-03T00:00:00+08:00') + minute * 60_000);
  const spelt = (minute) =>
    new Date(Date.UTC(2027, 0, 3, 0, minute)).toUTCString().replace(/,.* (\d\d:\d\d):.*/, ' $1');
  const property = fc.property(fc.nat(WEEK), fc.integer({ min: 1, max: WEEK - 1 }), (start, length) => {
    const freeze = freezeSchema.parse({ from: spelt(start), until: spelt(start + length), timeZone: 'Asia/Shanghai' });
    const holds = [-1, 0, length - 1, length].map((minutes) =>
      Boolean(frozen('production', [freeze], at(start + minutes))),
    );
    expect(holds).toEqual([false, true, true, false]);
  });
  fc.assert(property, seeded(50));
});
