import { fold } from '@outerloop/core';
import { LEASE_MS, MemoryStore } from '@outerloop/event-store';
import { describe, expect, test } from 'vitest';
import { people, refundsAgent } from '../../../test/support/refunds.ts';
import { Journal } from '../src/journal.ts';
import { agentOf, done, modelOf, person, shop, steps, tool, types, view, world } from './world.ts';

const admin = person('admin');
const sleepFor = (seconds) => ({ intent: 'wait', input: { seconds } });

describe('starting', () => {
  const hello = () =>
    world({
      agents: [agentOf({ playbook: steps() }), agentOf({ name: 'other' })],
      systems: { shop: { agents: ['worker'] } },
    });

  test("a key gives one thread, is its caller's own, and fits one request", async () => {
    const { start } = await hello();
    const [first, second] = await Promise.all([start({ key: 'k' }), start({ key: 'k' })]);
    expect(second.id).toBe(first.id);
    expect((await start({ key: 'k', requester: admin })).id).not.toBe(first.id);
    await expect(start({ key: 'k', text: 'Something else.' })).rejects.toMatchObject({ code: 'key_reused' });
  });

  test('an unknown or forbidden agent is named', async () => {
    const { start } = await hello();
    await expect(start({ agent: 'wroker' })).rejects.toThrow(
      'agent: there is no agent "wroker". The agents are: worker.',
    );
    await expect(start({ agent: 'other' })).rejects.toMatchObject({ code: 'forbidden' });
  });
});

describe('callbacks', () => {
  async function ordering(early) {
    let call = () => {};
    const order = tool('order', 'read', {
      async run(_, { callbackUrl }) {
        const [id, name, signature] = callbackUrl('shipped').split('/').slice(-3);
        call = (data, given = signature) => w.runtime.callback(id, name, given, data);
        if (early) await call({ parcel: 1 });
      },
    });
    const playbook = steps('order', { intent: 'wait', input: { callback: 'shipped', seconds: 60 } });
    const w = await world({ agents: [agentOf({ tools: [order], playbook })] });
    return { ...w, thread: await w.start(), call: (...args) => call(...args) };
  }

  test('end a wait, once, and only with their signature', async () => {
    const { thread, call, settled } = await ordering(false);
    expect(view(thread).waitingOn).toEqual({ on: 'callback', detail: 'shipped' });
    await expect(call({}, '0'.repeat(32))).rejects.toMatchObject({ code: 'forbidden' });
    await call({ parcel: 1 });
    await call({ parcel: 2 });
    expect((await settled(thread.id)).actions[1].result.data).toEqual({ parcel: 1 });
  });

  test('may come before the wait', async () => {
    expect((await ordering(true)).thread.actions[1].result.data).toEqual({ parcel: 1 });
  });

  test('may never come', async () => {
    const { thread, after } = await ordering(false);
    expect((await after(60_000, thread)).actions[1].outcome).toBe('failed');
  });
});

describe('people steer a thread', () => {
  test('a paused one takes answers, and acts only once resumed', async () => {
    const { agent, ran } = refundsAgent();
    const { start, runtime, answer, settled } = await world({ agents: [agent] });
    const thread = await start({ data: { order: '1', cents: 9_000 } });
    await runtime.pause(thread.id, admin);
    expect([view(await answer(thread, 'lead', 'approve')).waitingOn.on, ran]).toEqual(['resume', []]);
    await runtime.resume(thread.id, admin);
    expect([view(await settled(thread.id)).phase, ran.length]).toEqual(['done', 1]);
  });

  test('a cancelled one takes no answer, and is no longer due', async () => {
    const { start, runtime, answer, store } = await world({
      agents: [refundsAgent().agent],
      requests: { remindAfterMs: 9_000 },
    });
    const thread = await start({ data: { order: '1', cents: 9_000 } });
    await runtime.cancel(thread.id, admin, 'Not needed');
    await expect(answer(thread, 'lead', 'approve')).rejects.toThrow('withdrawn');
    await expect(runtime.message(thread.id, admin, { text: 'Hello?' })).rejects.toThrow('has ended');
    expect(store.dueAt(thread.id, 'refunds')).toBeUndefined();
  });

  test('a message that comes while the model thinks voids that decision, and its cost still counts', async () => {
    const model = modelOf(async (n) => {
      if (n === 0) await w.runtime.message((await started).id, admin, { text: 'Do not pay.' });
      return n === 0 ? { intent: 'pay' } : done();
    });
    const w = await world({ agents: [agentOf({ tools: [tool('pay', 'once', { policy: () => 'allow' })] })], model });
    const started = w.begin();
    const thread = await w.settled((await started).id);
    expect(types(thread).slice(2)).toEqual([
      'user_message',
      'decision_discarded',
      'agent_selected_action',
      'thread_completed',
    ]);
    expect([thread.spent.cost, model.requests[1].context.includes('Do not pay.')]).toEqual([0.02, true]);
  });
});

describe('hand-offs', () => {
  const toRefunds = (cents) => ({
    intent: 'hand_off',
    input: { agent: 'refunds', text: 'Refund it.', data: { order: '1', cents } },
  });
  async function handing(playbook, { budget, request, ...config } = {}) {
    const { agent, ran } = refundsAgent();
    const w = await world({ agents: [agentOf({ playbook, budget }), agent], ...config });
    const thread = await w.start(request);
    return { ...w, ran, thread, child: thread.actions[0].child && (await w.settled(thread.actions[0].child)) };
  }

  test('wait for the other agent, whose gate bars the same requester', async () => {
    const { thread, child, answer, settled } = await handing(steps(toRefunds(9_000)), {
      request: { requester: person('lead') },
    });
    expect([view(thread).waitingOn, child.traceId]).toEqual([{ on: 'agent', detail: child.id }, thread.traceId]);
    await expect(answer(child, 'lead', 'approve')).rejects.toMatchObject({ code: 'forbidden' });
    await answer(child, 'cfo', 'approve');
    const ended = await settled(thread.id);
    expect([ended.actions[0].result.summary, ended.spent.steps]).toEqual(['The refund succeeded.', 5]);
  });

  test.each([
    ['a limited system', { systems: { shop: { agents: ['worker'] } } }],
    ['an outsider', { request: { requester: { kind: 'outsider', id: 'someone@example.net' } } }],
  ])('give %s no more agents than it had', async (_, options) => {
    const { thread, ran } = await handing(steps(toRefunds(10)), options);
    expect([thread.actions[0].outcome, ran]).toEqual(['denied', []]);
  });

  test('cannot escape the budget', async () => {
    const { thread, child, ran } = await handing(steps(toRefunds(10)), { budget: { steps: 2 } });
    expect([view(child).phase, view(thread).phase, thread.spent.steps, ran]).toEqual(['failed', 'failed', 2, []]);
  });

  test('cannot repeat an effect unasked', async () => {
    const { thread, ran, settled } = await handing(steps(toRefunds(10), toRefunds(10)));
    expect([ran.length, view(await settled(thread.actions[1].child)).requests[0].reason]).toEqual([
      1,
      expect.stringContaining('already run'),
    ]);
  });

  test('are cancelled with their parent', async () => {
    const { thread, child, runtime, settled } = await handing(steps(toRefunds(9_000)));
    await runtime.cancel(thread.id, admin);
    expect([view(await settled(thread.id)).phase, view(await settled(child.id)).phase]).toEqual([
      'cancelled',
      'cancelled',
    ]);
  });

  test("show their effects among their parent's", async () => {
    const { thread } = await handing(steps(toRefunds(10)));
    expect(view(thread).effects).toEqual([{ id: 'a1.1', tool: 'refund', outcome: 'succeeded' }]);
  });

  test.each([
    ['cancelled', (w, id) => w.runtime.cancel(id, admin)],
    ['failed', (w) => w.store.skip(120_000)],
  ])('keep their parent from ending as %s while an effect may still land', async (phase, end) => {
    const pay = tool('pay', 'once', { policy: () => 'allow', run: () => Promise.reject(new Error('Cut off.')) });
    const handOff = { intent: 'hand_off', input: { agent: 'payer', text: 'Pay.' } };
    const w = await world({
      agents: [
        agentOf({ playbook: steps(handOff), budget: { deadlineMs: 60_000 } }),
        agentOf({ name: 'payer', tools: [pay], playbook: steps('pay') }),
      ],
    });
    const { id, actions } = await w.start();
    await end(w, id);
    expect(view(await w.settled(id))).toMatchObject({
      phase: 'waiting',
      waitingOn: { on: 'agent', detail: actions[0].child },
    });
    await w.answer(await w.settled(actions[0].child), 'admin', 'happened');
    expect(view(await w.settled(id))).toMatchObject({ phase, effects: [{ tool: 'pay', outcome: 'succeeded' }] });
  });

  test.each([
    ['in service', false],
    ['retired', true],
  ])('report to a restored parent, if they had ended already and their agent is %s', async (_, isRetired) => {
    const { runtime, thread, child } = await handing(steps(toRefunds(100)));
    const store = new MemoryStore();
    const outlet = { store, anyoneReachable: false, appended() {} };
    const restored = fold(thread.id, thread.events.slice(0, types(thread).indexOf('hand_off_started')));
    expect(types(child).at(-1)).toBe('parent_informed');
    for (const left of [restored, child]) await new Journal(outlet, left, 0).save();

    const agents = runtime.setup.config.agents;
    const other = await world({ agents: agents.filter(({ name }) => name !== child.agent), store });
    await other.runtime.agents.register(agents.find(({ name }) => name === child.agent));
    if (isRetired) await other.runtime.agents.retire(child.agent);
    const ended = await other.settled(thread.id);
    expect(types(ended)).toEqual(types(thread));
    expect(view(ended)).toMatchObject({ phase: 'done', effects: [{ tool: 'refund', outcome: 'succeeded' }] });
  });

  test('end with a parent that crashed before it recorded them, and was then stopped', async () => {
    const { runtime, thread, child } = await handing(steps(toRefunds(9_000)));
    const { id, events } = thread;
    const store = new MemoryStore();
    const outlet = { store, anyoneReachable: false, appended() {} };
    expect(events.at(-1).type).toBe('hand_off_started');
    for (const left of [fold(id, events.slice(0, -1)), child]) await new Journal(outlet, left, 0).save();
    for (let deaths = 0; deaths < 4; store.skip(LEASE_MS))
      if ((await store.claim(id, { lane: thread.agent, token: 'dead' }))?.events) deaths++;

    const other = await world({ agents: runtime.setup.config.agents, store });
    await other.answer(await other.after(LEASE_MS, await other.settled(id)), 'admin', { text: 'stop' });
    expect([view(await other.settled(id)).phase, view(await other.settled(child.id)).phase]).toEqual([
      'failed',
      'cancelled',
    ]);
  });
});

describe('forks', () => {
  test.each([10, 9_000])('of a %i-cent refund, from any event, run nothing without a new yes', async (cents) => {
    const { agent, ran } = refundsAgent();
    const { start, answer, runtime, settled } = await world({ agents: [agent] });
    let thread = await start({ data: { order: '1', cents } });
    if (cents > 5_000) thread = await answer(thread, 'lead', 'approve');
    const started = types(thread).indexOf('action_started');
    for (let at = 2; at <= thread.events.length; at++) {
      const fork = await settled((await runtime.fork(thread.id, shop, { at })).id);
      expect([at, view(fork).phase, ran.length]).toEqual([at, at <= started ? 'waiting' : 'done', 1]);
      for (const { id } of view(fork).requests) expect(id).toContain(fork.id);
    }
    expect((await settled(thread.id)).events).toEqual(thread.events);
  });

  test('may take another prompt and model', async () => {
    const models = { other: modelOf(() => done('Second thoughts.')), usual: modelOf(() => done()) };
    const { start, runtime, settled } = await world({
      agents: [agentOf({})],
      model: (name) => models[name ?? 'usual'],
    });
    const fork = await runtime.fork((await start()).id, admin, { prompt: 'Think again.', model: 'other' });
    expect([view(await settled(fork.id)).result.summary, models.other.requests[0].instructions]).toEqual([
      'Second thoughts.',
      'Think again.',
    ]);
  });
});

describe('memory', () => {
  const remember = (scope, text = 'Prefers store credit.') => ({
    intent: 'remember',
    input: { text, scope, confidence: 0.6 },
  });
  async function remembering(first) {
    const model = modelOf((n) => (n === 0 ? first : done()));
    const w = await world({
      agents: [agentOf({ memory: true }), agentOf({ name: 'other' })],
      model,
      people,
      secrets: ['hunter2hunter2'],
    });
    const knows = async (request) => {
      await w.start(request);
      return model.requests.at(-1).context.includes('store credit');
    };
    return { ...w, knows, thread: await w.start() };
  }

  test("keeps a model's guess only once a person confirms it, and only in its scope", async () => {
    const { thread, answer, knows, runtime } = await remembering(remember('requester'));
    expect(await knows()).toBe(false);
    await answer(thread, 'admin', 'approve');
    expect([await knows(), await knows({ requester: admin }), await knows({ agent: 'other' })]).toEqual([
      true,
      false,
      false,
    ]);
    const [memory] = await runtime.memories.all();
    expect(memory).toMatchObject({
      scope: 'requester',
      confidence: 0.6,
      source: { threadId: thread.id, by: 'person:admin' },
    });
    await runtime.memories.delete(memory);
    expect(await knows()).toBe(false);
  });

  test("shows an agent's memories to no outsider", async () => {
    const { thread, answer, knows } = await remembering(remember('agent'));
    await answer(thread, 'admin', 'approve');
    expect([await knows({ requester: admin }), await knows({ requester: { kind: 'outsider', id: 'x' } })]).toEqual([
      true,
      false,
    ]);
  });

  test('keeps no secret', async () => {
    const { thread, runtime } = await remembering(remember('agent', 'The password is hunter2hunter2'));
    expect([thread.actions[0].outcome, await runtime.memories.all()]).toEqual(['denied', []]);
  });
});

test('a wait for a time holds nothing, and ends on time', async () => {
  const { start, after } = await world({ agents: [agentOf({ playbook: steps(sleepFor(600)) })] });
  const thread = await start();
  expect(view(await after(590_000, thread)).waitingOn.on).toBe('time');
  expect(view(await after(10_000, thread)).phase).toBe('done');
});
