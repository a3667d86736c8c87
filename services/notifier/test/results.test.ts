import { expect, test } from 'vitest';
import { agentOf, steps, tool, world } from '../../../packages/runtime/test/world.ts';
import { en } from '../src/wording/en.ts';
import { resultContent } from '../src/wording/news.ts';

test.each([
  ['happened', 'pay {}: succeeded'],
  ['abandon', 'pay {}: outcome unknown'],
])("a result gives the outcome of a hand-off's effect after the answer %s", async (decision, line) => {
  const pay = tool('pay', 'once', { policy: () => 'allow', run: () => Promise.reject(new Error('Cut off.')) });
  const parent = agentOf({ playbook: steps({ intent: 'hand_off', input: { agent: 'payer', text: 'Pay.' } }) });
  const w = await world({ agents: [parent, agentOf({ name: 'payer', tools: [pay], playbook: steps('pay') })] });
  const { id, actions } = await w.start();
  await w.answer(await w.settled(actions[0].child), 'admin', decision);
  const thread = await w.settled(id);
  const reader = { words: en, language: 'en', person: 'lead', publicUrl: 'http://127.0.0.1' };
  expect(resultContent(reader, thread, thread.end).sections).toContainEqual({ label: en.effects, text: line });
});
