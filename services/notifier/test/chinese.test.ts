import { BARRED, LABEL, SAY } from '@outerloop/core';
import { expect, test } from 'vitest';
import { useRedis } from '../../../test/support/system.ts';
import { zh } from '../src/wording/zh.ts';
import { LEAD, startWorld } from './world.ts';

const redis = useRedis();
const ENGLISH = /[a-z]+,? [a-z]+/i;
const spoken = (table) => Object.values(table).map((each) => (each.call ? each('甲 "乙" $1', '丙') : each));

test('each of the shared sentences is translated, and what fills its blanks is kept', () => {
  for (const [table, translate] of [
    [SAY, zh.system],
    [LABEL, zh.label],
    [BARRED, zh.barred],
  ]) {
    for (const sentence of spoken(table)) {
      expect(translate(sentence).replace('OPENAI_MODEL', '')).not.toMatch(/[a-z]/i);
      expect(translate(sentence).includes('甲 "乙" $1')).toBe(sentence.includes('甲'));
    }
  }
});

test('other people’s words are left alone, beside a sentence or inside it', () => {
  expect(zh.system(`${SAY.newRule} This is for Acme.`)).toBe('已批准的操作现在受到一条规则的限制。 This is for Acme.');
  expect(zh.system(SAY.howToGoOn(`a ${SAY.newRule} b`))).toBe(`“a ${SAY.newRule} b”应如何继续？`);
  expect(zh.label('deploy: Stop')).toBe('deploy: Stop');
});

const refund = ({ data }) => ({ intent: 'refund', input: data });
const lookUp = ({ data }) => ({ intent: 'find_order', input: { order: data.order } });
const fail = () => Promise.reject(new Error('坏了'));

test.each([
  ['no rule', { playbook: (state) => (state.actions.length ? undefined : lookUp(state)) }, '上一步：find_order，成功'],
  ['a loop', { playbook: lookUp }, '反复执行'],
  ['an unknown outcome', { tool: { run: fail, title: () => '退款' } }, '是否已发生'],
  ['a repeat', { playbook: refund, tool: { title: () => '退款' } }, '重复执行'],
])('the mail about %s has no English for a reader of Chinese', async (_, agent, expected) => {
  const people = { lead: { email: LEAD, roles: ['finance', 'admin'], language: 'zh' } };
  const world = await startWorld(redis, { agent, config: { people } });
  const { subject, text } = await (await world.ask(100, { text: '退款' })).mailTo(LEAD);
  expect(subject + text).toContain(expected);
  expect(`${subject}\n${text}`).not.toMatch(ENGLISH);
});
