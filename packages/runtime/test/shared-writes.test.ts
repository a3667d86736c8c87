import { Refusal } from '@outerloop/core';
import { expect, test, vi } from 'vitest';
import { agentOf, done, modelOf, shop, steps, tool, types, view, world } from './world.ts';

const wait = { waitMs: 10_000 };
const cutOff = () => new Refusal('unavailable', 'The connection was cut.');

async function paying({ look = () => 'ok', effect = 'once', rateLimit } = {}) {
  const paid = [];
  const tools = [
    tool('look', 'read', { run: look }),
    tool('pay', effect, { rateLimit, policy: () => ({ ask: 'finance' }), run: () => paid.push(1) }),
  ];
  const w = await world({ agents: [agentOf({ tools, playbook: steps('look', 'pay') })] });
  const append = w.store.append.bind(w.store);
  const spy = vi.spyOn(w.store, 'append');
  const request = { text: 'Pay.', agent: 'worker', requester: shop, source: { kind: 'http' } };
  return {
    ...w,
    paid,
    append,
    spy,
    ask: async (more) => (await w.runtime.start({ ...request, ...more }, wait)).thread,
    say: ({ requests }, person, decision) =>
      w.runtime.answer(requests[0].id, { person, channel: 'api', proof: 'token' }, { decision }, wait),
    firsts: () => spy.mock.calls.map(([, { events }]) => events[0].type),
  };
}

test('a caller who waits needs three writes for an approved effect', async () => {
  const { ask, say, firsts, paid } = await paying();
  expect([view(await say(await ask(), 'lead', 'approve')).phase, paid]).toEqual(['done', [1]]);
  expect(firsts()).toEqual(['user_message', 'human_approved', 'tool_result']);
});

test('a request is stored while its first step is slow', async () => {
  let finish = null;
  const { ask, spy } = await paying({ look: () => new Promise((resolve) => (finish = resolve)) });
  const asked = ask();
  await expect.poll(() => spy.mock.settledResults).toMatchObject([{ value: 'ok' }]);
  finish('ok');
  expect(view(await asked).phase).toBe('waiting');
});

test('a repeated request runs no step', async () => {
  const look = vi.fn();
  const { ask } = await paying({ look });
  await Promise.all([ask({ key: 'one' }), ask({ key: 'one' })]);
  expect(look).toHaveBeenCalledOnce();
});

test.each(['once', 'read'])('a yes that loses to a no runs no "%s" tool', async (effect) => {
  const { ask, say, spy, append, paid, settled } = await paying({ effect });
  const thread = await ask();
  spy.mockImplementationOnce(async (...args) => {
    await say(thread, 'cfo', 'reject');
    return append(...args);
  });
  await expect(say(thread, 'lead', 'approve')).rejects.toMatchObject({ code: 'conflict' });
  expect([types(await settled(thread.id)).includes('human_approved'), paid]).toEqual([false, []]);
});

test('a yes is stored while the stop switch holds its effect', async () => {
  const { ask, say, store, paid } = await paying();
  const thread = await ask();
  await store.setStopped('*', true);
  const held = await say(thread, 'lead', 'approve');
  expect([types(held).slice(-2), paid]).toEqual([['human_approved', 'thread_held'], []]);
});

test.each([
  ['stored', 'done', [1]],
  ['not stored', 'waiting', []],
])('a yes whose write is cut off, and %s, leaves no outcome unknown', async (how, phase, payments) => {
  const { ask, say, spy, append, paid, settled } = await paying();
  const thread = await ask();
  spy.mockImplementationOnce(async (...args) => {
    if (how === 'stored') await append(...args);
    throw cutOff();
  });
  await expect(say(thread, 'lead', 'approve')).rejects.toMatchObject({ code: 'unavailable' });
  const after = await settled(thread.id);
  expect([view(after).phase, paid, types(after).includes('outcome_unknown')]).toEqual([phase, payments, false]);
});

test('a request that was refused for want of the store does not appear later', async () => {
  const { ask, spy, runtime, store } = await paying();
  spy.mockRejectedValueOnce(cutOff());
  await expect(ask()).rejects.toMatchObject({ code: 'unavailable' });
  await runtime.threads.lanes.idle();
  expect(await store.read(spy.mock.calls[0][0])).toEqual([]);
});

test('a yes that must be written again takes one place under a rate limit', async () => {
  const { ask, say, spy, paid } = await paying({ rateLimit: { calls: 1, perMs: 3_600_000 } });
  const thread = await ask();
  spy.mockResolvedValueOnce('conflict');
  expect([view(await say(thread, 'lead', 'approve')).phase, paid]).toEqual(['done', [1]]);
});

test('no model is asked for a request that was not stored', async () => {
  const model = modelOf(() => done());
  const { runtime, store } = await world({ agents: [agentOf({})], model });
  vi.spyOn(store, 'append').mockRejectedValueOnce(cutOff());
  const request = { text: 'Work.', agent: 'worker', requester: shop, source: { kind: 'http' } };
  await expect(runtime.start(request, wait)).rejects.toMatchObject({ code: 'unavailable' });
  await runtime.threads.lanes.idle();
  expect(model.requests).toEqual([]);
});
