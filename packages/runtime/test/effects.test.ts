import { LEASE_MS } from '@outerloop/event-store';
import { DidNotRun, pending, ToolFailed } from '@outerloop/sdk';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { agentOf, person, steps, tool, types, view, world } from './world.ts';

const never = () => new Promise(() => {});
const fail = (error) => () => Promise.reject(error);

/** An agent whose one tool does each of `attempts` in turn, and then succeeds. */
async function trying(effect, attempts, fields = {}) {
  const calls = [];
  const run = (_, context) => (attempts[calls.push({ ...context }) - 1] ?? (() => 'ok'))(context);
  const agent = agentOf({
    tools: [tool('pay', effect, { policy: () => 'allow', run, ...fields })],
    playbook: steps('pay'),
  });
  return { ...(await world({ agents: [agent] })), calls, agent };
}

/** Starts the effect, and lets its worker's lease run out while it hangs. */
async function frozenInside(effect, fields, first = never) {
  const w = await trying(effect, [first], fields);
  const { id } = await w.begin();
  await expect.poll(() => w.calls.length).toBe(1);
  const other = await world({ agents: [w.agent], store: w.store });
  return { ...other, calls: w.calls, id, takeOver: (ms = LEASE_MS) => other.after(ms, { id }) };
}

describe('a tool that throws', () => {
  const soon = new DidNotRun('busy', { retryAfterMs: 1 });
  test.each([
    ['read', [fail(soon), fail(soon)], 3, 'succeeded'],
    ['read', [fail(soon), fail(soon), fail(soon)], 3, 'failed'],
    ['read', [fail(new Error('reset'))], 2, 'succeeded'],
    ['read', [fail(new ToolFailed('no such order'))], 1, 'failed'],
    ['idempotent', [fail(new Error('reset'))], 2, 'succeeded'],
    ['idempotent', [fail(new Error('reset')), fail(soon), fail(soon)], 3, 'unknown'],
    ['once', [fail(soon)], 2, 'succeeded'],
    ['once', [fail(soon), fail(soon), fail(soon)], 3, 'failed'],
    ['once', [fail(new DidNotRun('no permission', { retry: false }))], 1, 'failed'],
    ['once', [fail(new ToolFailed('declined'))], 1, 'failed'],
    ['once', [fail(new Error('reset'))], 1, 'unknown'],
    ['once', [fail('not even an error')], 1, 'unknown'],
  ])('%s, case %#', async (effect, attempts, runs, outcome) => {
    const { start, calls } = await trying(effect, attempts);
    const thread = await start();
    expect([calls.length, thread.actions[0].outcome]).toEqual([runs, outcome]);
    expect(new Set(calls.map((call) => call.idempotencyKey)).size).toBe(1);
  });

  test('a result that is not JSON still counts as a success', async () => {
    const { start } = await trying('once', [() => ({ big: 1n })]);
    expect((await start()).actions[0]).toMatchObject({
      outcome: 'succeeded',
      result: { unreadable: expect.any(String) },
    });
  });

  test('a timeout aborts the signal and asks a person, until the result comes after all', async () => {
    let finish = () => {};
    const slow = () => new Promise((resolve) => (finish = resolve));
    const { start, calls, settled } = await trying('once', [slow], { timeoutMs: 20 });
    const thread = await start();
    expect([view(thread).requests[0].kind, calls[0].signal.aborted]).toEqual(['outcome_unknown', true]);
    finish('late');
    await expect.poll(async () => view(await settled(thread.id)).phase).toBe('done');
    expect(calls).toHaveLength(1);
  });
});

describe('a worker that stops inside an effect', () => {
  test('keeps the thread while its lease lasts', async () => {
    const { takeOver } = await frozenInside('once');
    expect(types(await takeOver(LEASE_MS / 2)).at(-1)).toBe('action_started');
  });

  test.each([
    ['happened', 1, 'succeeded'],
    ['retry', 2, 'succeeded'],
    ['abandon', 1, 'unknown'],
  ])('leaves a person to say "%s"', async (decision, runs, outcome) => {
    const { takeOver, answer, calls } = await frozenInside('once');
    const thread = await takeOver();
    expect(view(thread).requests).toMatchObject([
      { kind: 'outcome_unknown', reason: expect.stringContaining('may still land') },
    ]);
    await expect(answer(thread, 'admin', 'approve')).rejects.toThrow('happened, retry, abandon');
    const ended = await answer(thread, 'admin', decision);
    expect([view(ended).phase, calls.length, ended.actions[0].outcome]).toEqual(['done', runs, outcome]);
  });

  test('takes no "retry" once its thread is being cancelled', async () => {
    const { takeOver, answer, runtime, id } = await frozenInside('once');
    const thread = await takeOver();
    await runtime.cancel(id, person('admin'));
    await expect(answer(thread, 'admin', 'retry')).rejects.toThrow('being cancelled');
    expect(view(await answer(thread, 'admin', 'abandon'))).toMatchObject({
      phase: 'cancelled',
      effects: [{ outcome: 'unknown' }],
    });
  });

  test.each(['cancelled', 'denied'])('stays unknown if its retry is %s before it starts', async (how) => {
    let verdict = 'allow';
    const { takeOver, answer, runtime, settled, id, calls } = await frozenInside('once', { policy: () => verdict });
    const thread = await takeOver();
    if (how === 'denied') verdict = { deny: 'Not today.' };
    else await runtime.pause(id, person('admin'));
    await answer(thread, 'admin', 'retry');
    if (how === 'cancelled') await runtime.cancel(id, person('admin'));
    expect([view(await settled(id)).effects, calls.length]).toMatchObject([[{ outcome: 'unknown' }], 1]);
  });

  test.each([
    [{ outcome: 'happened', result: 'found' }, 1, 'succeeded'],
    [{ outcome: 'failed', error: 'declined' }, 1, 'failed'],
    [{ outcome: 'never_ran' }, 2, 'succeeded'],
    [{ outcome: 'unknown' }, 1, 'unknown'],
    [undefined, 1, 'unknown'],
    [false, 1, 'unknown'],
  ])('asks reconcile, which says %j', async (found, runs, outcome) => {
    const { takeOver, calls } = await frozenInside('once', { reconcile: () => found });
    const thread = await takeOver();
    expect([calls.length, thread.actions[0].outcome]).toEqual([runs, outcome]);
  });

  test.each([
    ['runs an idempotent one again', LEASE_MS, 2, 'succeeded'],
    ["does not past its key's lifetime", 60_000, 1, 'unknown'],
  ])('%s', async (_, ms, runs, outcome) => {
    const { takeOver, calls } = await frozenInside('idempotent', { keyLifetimeMs: 60_000 });
    const thread = await takeOver(ms);
    expect([calls.length, thread.actions[0].outcome]).toEqual([runs, outcome]);
  });

  test('and wakes up late still gets its result into the log', async () => {
    let finish = () => {};
    const { takeOver, calls } = await frozenInside('once', {}, () => new Promise((resolve) => (finish = resolve)));
    expect(view(await takeOver()).requests).toHaveLength(1);
    finish('paid');
    await expect.poll(async () => view(await takeOver(0)).phase).toBe('done');
    expect([(await takeOver(0)).actions[0].result, calls.length]).toEqual(['paid', 1]);
  });
});

test('a long effect holds no worker, and is polled until it ends', async () => {
  const answers = [pending({ checkInMs: 9_000 }), { outcome: 'happened', result: 'live' }];
  const handles = [];
  const reconcile = (_, { handle }) => answers[handles.push(handle) - 1];
  const { start, after } = await trying('once', [() => pending({ handle: 'run-1', checkInMs: 9_000 })], { reconcile });
  const thread = await start();
  expect(view(thread).waitingOn).toEqual({ on: 'outside', detail: 'pay' });
  expect((await after(9_000, thread)).events).toHaveLength(thread.events.length);
  expect([(await after(9_000, thread)).actions[0].result, handles]).toEqual(['live', ['run-1', 'run-1']]);
});

test('an exclusive key is held until the outcome is known, however long that takes', async () => {
  const { start, after, answer, calls } = await trying('once', [fail(new Error('reset'))], {
    exclusive: () => 'production',
  });
  const first = await start();
  const second = await after(86_400_000, await start());
  expect([view(second).waitingOn, calls.length]).toEqual([
    { on: 'lock', detail: expect.stringContaining(first.id) },
    1,
  ]);
  await answer(first, 'admin', 'happened');
  expect([view(await after(1_000, second)).phase, calls.length]).toEqual(['done', 2]);
});

test('a cancel waits for the effect in flight, and keeps its result', async () => {
  let finish = () => {};
  const { begin, runtime, calls, settled } = await trying('once', [() => new Promise((resolve) => (finish = resolve))]);
  const { id } = await begin();
  await expect.poll(() => calls.length).toBe(1);
  expect(view(await runtime.cancel(id, person('admin'))).phase).toBe('acting');
  finish('paid');
  expect(view(await settled(id))).toMatchObject({
    phase: 'cancelled',
    effects: [{ tool: 'pay', outcome: 'succeeded' }],
  });
});

test.each(['worker', '*'])('the stop switch for "%s" lets no effect start, and loses none', async (agent) => {
  const { start, store, after, calls } = await trying('once', []);
  await store.setStopped(agent, true);
  const thread = await after(5_000, await start());
  expect([view(thread).waitingOn.on, types(thread).slice(2), calls]).toEqual([
    'stop_switch',
    ['agent_selected_action', 'thread_held'],
    [],
  ]);
  await store.setStopped(agent, false);
  expect([view(await after(5_000, thread)).phase, calls.length]).toEqual(['done', 1]);
});

test('a rate limit is shared by all workers', async () => {
  const w = await trying('read', [], { rateLimit: { calls: 2, perMs: 60_000 } });
  const other = await world({ agents: [w.agent], store: w.store });
  const threads = [await w.start(), await other.start(), await w.start()];
  expect([w.calls.length, view(threads[2]).waitingOn.on]).toEqual([2, 'rate_limit']);
  expect(view(await w.after(60_000, threads[2])).phase).toBe('done');
});

test("a cached read serves its requester until it expires, and nobody else's", async () => {
  const { start, store, calls } = await trying('read', [], { cacheMs: 60_000 });
  await start();
  expect([(await start()).actions[0].result, calls.length]).toEqual(['ok', 1]);
  await start({ requester: person('lead') });
  store.skip(60_000);
  await start();
  expect(calls).toHaveLength(3);
});

test('a tool finds the effects of earlier threads, newest first or by key', async () => {
  const found = [];
  const pay = tool('pay', 'once', {
    policy: () => 'allow',
    index: ({ to }) => [to],
    async run({ to }, { history }) {
      const names = (past) => past.map(({ input, outcome }) => `${input.to} ${outcome}`);
      found.push([names(await history({ tool: 'pay', limit: 2 })), names(await history({ tool: 'pay', keys: [to] }))]);
    },
  });
  const w = await world({
    agents: [agentOf({ tools: [pay], playbook: (state) => steps({ intent: 'pay', input: state.data })(state) })],
  });
  for (const to of ['a', 'b', 'c', 'a']) await w.after(10, await w.start({ data: { to } }));
  expect(found.at(-1)).toEqual([['c succeeded', 'b succeeded'], ['a succeeded']]);
});

test('a shutdown lets the effect finish, and leaves the rest to another worker', async () => {
  let finish = () => {};
  const w = await trying('once', [() => new Promise((resolve) => (finish = resolve))]);
  const { id } = await w.begin();
  await expect.poll(() => w.calls.length).toBe(1);
  const closed = w.close(5_000);
  finish('paid');
  await closed;
  expect(types(await w.runtime.threads.get(id)).at(-1)).toBe('tool_result');
  const other = await world({ agents: [w.agent], store: w.store });
  expect([view(await other.settled(id)).phase, w.calls.length]).toEqual(['done', 1]);
});

test('a thread that has stopped two workers goes on after its random pause, with no further sweep', async () => {
  const w = await trying('read', []);
  await w.close();
  const { id } = await w.begin();
  for (const _ of ['first', 'second']) {
    await w.store.claim(id, { lane: 'worker', token: 'dead' });
    w.store.skip(LEASE_MS);
  }
  vi.useFakeTimers();
  onTestFinished(() => vi.useRealTimers());
  vi.spyOn(Math, 'random').mockReturnValue(0.999);
  const other = await world({ agents: [w.agent], store: w.store });
  vi.clearAllTimers();
  expect(view(await other.settled(id)).phase).toBe('planning');
  await vi.advanceTimersByTimeAsync(10_000 - LEASE_MS - 1_000);
  expect(view(await other.runtime.threads.get(id)).phase).toBe('done');
  vi.restoreAllMocks();
  vi.useRealTimers();
});

test('a thread that keeps stopping its workers is set aside for the owner', async () => {
  const w = await trying('read', []);
  await w.close();
  const { id } = await w.begin();
  for (let deaths = 0; deaths < 4; w.store.skip(LEASE_MS))
    if ((await w.store.claim(id, { lane: 'worker', token: 'dead' }))?.events) deaths++;
  const other = await world({ agents: [w.agent], store: w.store });
  const thread = await other.after(LEASE_MS, await other.settled(id));
  expect([thread.requests[0], w.calls]).toMatchObject([{ cause: 'crashes', role: 'admin' }, []]);
  expect(view(await other.answer(thread, 'admin', { text: 'continue' })).phase).toBe('done');
});
