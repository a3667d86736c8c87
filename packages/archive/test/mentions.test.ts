import { threadView } from '@outerloop/core';
import { defineTool, z } from '@outerloop/sdk';
import { expect, test } from 'vitest';
import { people, refundsAgent } from '../../../test/support/refunds.ts';
import { startSystem, useRedis } from '../../../test/support/system.ts';
import { erase } from '../src/index.ts';
import { Mentions } from '../src/mentions.ts';
import { lead, wait } from './stories.ts';

const redis = useRedis();
const done = (summary) => ({ intent: 'done', input: { summary } });
/** Takes the step in its data, and then repeats what came of it. */
const playbook = ({ data, actions: [first] }) =>
  first ? done(`So: ${first.error ?? first.result.summary ?? 'read'}`) : data;
const look = defineTool({
  name: 'look',
  description: 'Gives back what it is given.',
  input: z.object({ json: z.string() }),
  effect: 'read',
  run: ({ json }) => JSON.parse(Buffer.from(json, 'base64')),
});
const looking = (result) => ({
  intent: 'look',
  input: { json: Buffer.from(JSON.stringify(result)).toString('base64') },
});
const REFUND = { intent: 'refund', input: { order: '1', cents: 9_000 } };

async function world() {
  const { tools } = refundsAgent().agent;
  const agents = ['front', 'back'].map((name) => ({
    name,
    description: name,
    prompt: '.',
    tools: [...tools, look],
    playbook,
  }));
  const named = { ...people, lead: { ...people.lead, name: 'Dana Li', email: 'dana@example.com' } };
  const { runtime, host, config } = await startSystem(redis, { config: { agents, people: named } });
  const requester = { kind: 'system', id: 'shop' };
  const start = async (data) =>
    (await runtime.start({ text: 'Go.', agent: 'front', data, requester, source: { kind: 'http' } }, wait)).thread;
  const summaryOf = async ({ id }) => threadView(await runtime.threads.get(id)).result?.summary;
  const eraseLead = () => erase(host.store, config, { person: 'lead' });
  return { runtime, store: host.store, start, summaryOf, eraseLead };
}

test("the product's own sentences lose an erased person's name and words, also in the thread above a hand-off", async () => {
  const { runtime, store, start, summaryOf, eraseLead } = await world();
  const [cancelled, rejected, byOther] = [await start(REFUND), await start(REFUND), await start(REFUND)];
  await runtime.cancel(cancelled.id, { kind: 'person', id: 'lead' }, 'ill');
  await runtime.answer(rejected.requests[0].id, lead, { decision: 'reject', comment: 'no (a+b)' }, wait);
  await runtime.cancel(byOther.id, { kind: 'person', id: 'cfo' }, 'the lead time is too long');
  const parent = await start({ intent: 'hand_off', input: { agent: 'back', text: 'Yours.', data: REFUND } });
  const child = () => runtime.threads.find(parent.actions[0].child);
  await expect.poll(async () => (await child())?.requests.length).toBe(1);
  await runtime.answer((await child()).requests[0].id, lead, { decision: 'reject', comment: 'I am in hospital' }, wait);
  await expect.poll(() => summaryOf(parent)).toBe('So: So: Rejected by lead: I am in hospital');
  await expect.poll(async () => (await child()).parent.informed).toBe(true);

  expect((await eraseLead()).mentions).toHaveLength(4);
  expect(await Promise.all([cancelled, rejected, parent, byOther].map(summaryOf))).toEqual([
    'Cancelled by [erased]',
    'So: Rejected by [erased]',
    'So: So: Rejected by [erased]',
    'Cancelled by cfo: the lead time is too long',
  ]);
  const logs = await Promise.all([cancelled, rejected, parent, await child()].map(({ id }) => store.read(id)));
  expect(JSON.stringify(logs)).not.toMatch(/lead|\bill\b|a\+b|hospital/);
  expect((await eraseLead()).mentions).toEqual([]);
});

test('their words go even where only the start of them was quoted', () => {
  const remove = new Mentions({ people }, 'lead').remover(['My own long story. '.repeat(10_000)]);
  const reason = 'Rejected by lead: My own long story. My own lo… My own long wait is over.';
  expect(remove({ reason })).toEqual({ reason: 'Rejected by [erased] My own long wait is over.' });
});

test('a full name in Chinese is found without a space, and an id in Chinese is not enough', () => {
  const them = new Mentions({ people: { 财务: { name: '李丹' } } }, '财务');
  expect(['请联系李丹。', '财务报表已生成。'].map((summary) => them.areIn({ summary }))).toEqual([true, false]);
});

test.each([
  [
    { approvedBy: ['cfo', 'lead'], summary: '批准人：cfo、lead。' },
    { approvedBy: ['cfo', '[erased]'], summary: '批准人：cfo、[erased]。' },
  ],
  [{ notice: 'staging was locked by lead at noon.' }, { notice: 'staging was locked by [erased] at noon.' }],
  [{ summary: 'Ask DANA LI, or dana@example.com.' }, { summary: 'Ask [erased], or [erased].' }],
  [
    { holder: 'lead', summary: 'A leader, lead-time, lead.' },
    { holder: '[erased]', summary: 'A leader, lead-time, [erased].' },
  ],
  [{ metal: 'lead', summary: 'Sorted by lead time.' }, undefined],
  [{ summary: 'Approved by leader, for jordana@example.com.' }, undefined],
])('in a thread that they never touched, the result %j becomes %j', async (result, expected = result) => {
  const { runtime, store, start, eraseLead } = await world();
  const filler = 'x'.repeat(9_000);
  const [small, large] = [await start(looking(result)), await start(looking({ filler, ...result }))];
  await eraseLead();
  const actionOf = async ({ id }) => (await runtime.threads.get(id)).actions[0];
  expect((await actionOf(small)).result).toEqual(expected);
  expect(JSON.parse(await store.records.blob((await actionOf(large)).stored.hash))).toEqual({ filler, ...expected });
  expect(Boolean(await store.records.blob(large.actions[0].stored.hash))).toBe(expected === result);
});
