import { expect, test, vi } from 'vitest';
import { findLoop } from '../../packages/core/src/index.ts';
import { featuresOf } from '../../services/router/src/routing/features.ts';
import { startModelServer } from '../support/model-server.ts';
import { echoAgent, SIGNING_SECRET, startReceiver, startRouter, systems } from '../support/router.ts';
import { startSystem, useRedis } from '../support/system.ts';

const redis = useRedis();
const range = (count) => Array.from({ length: count }, (_, n) => n);
const [MINUTE_MS, DAY_MS] = [60_000, 86_400_000];

test.each([
  [600, true],
  [601, false],
])('the classifier reads the last word of %i characters: %s', (length, read) => {
  for (const [word, feature] of [
    ['zebra', 'zebra'],
    ['退款', '退 款'],
  ])
    expect(featuresOf(`  ${` ${word}`.padStart(length, 'a ')}`).has(feature)).toBe(read);
});

test("the routing model sees an agent's twelfth example, and not its thirteenth", async () => {
  const model = await startModelServer(() => ({ reason: 'It fits.', agent: 'one' }));
  const examples = range(13).map((n) => `example number ${n + 1}.`);
  const { as } = await startRouter(
    redis,
    { agents: [echoAgent('one', { examples }), echoAgent('two')] },
    { env: model.env },
  );
  await as('shop').start({ text: 'Hello' }, { wait: 30 });
  expect(model.requests[0].context.match(/example number \d+/g).at(-1)).toBe('example number 12');
});

test('search takes six digits of an id', async () => {
  const admin = (await startRouter(redis, { agents: [echoAgent('echo')] })).as('admin');
  const { id } = await admin.start({ text: 'Go.', agent: 'echo' });
  const found = async (q) => (await admin.threads({ q })).threads.map(({ id }) => id);
  expect([await found(id.slice(0, 6)), await found(id.slice(0, 5))]).toEqual([[id], []]);
});

test('the attention list holds the newest 100 of a kind, and 500 threads are dealt with at once', async () => {
  const { url, runtime, host } = await startRouter(redis, { agents: [echoAgent('echo')] });
  const call = async (body) => {
    const headers = { authorization: 'Bearer token-of-admin', 'content-type': 'application/json' };
    const response = await fetch(`${url}/v1/attention`, {
      headers,
      ...(body && { method: 'POST', body: JSON.stringify(body) }),
    });
    return { status: response.status, body: await response.json() };
  };
  const began = host.store.now() - MINUTE_MS;
  const fail = async (n) => {
    const id = n.toString(16).padStart(24, '0');
    const events = [
      { type: 'user_message', text: 'Go.', requester: { kind: 'system', id: 'shop' }, source: { kind: 'http' } },
      { type: 'routed', agent: 'echo', by: 'caller' },
      { type: 'thread_failed', kind: 'tool', evidence: '', result: { summary: 'Failed.' } },
    ];
    await runtime.threads.create(
      id,
      events.map((event, at) => ({ id: `0000000${at}`, v: 1, at: began + n, ...event })),
    );
    return id;
  };
  const ids = await Promise.all(range(100).map(fail));
  const listed = async () => (await call()).body.items.map(({ threadId }) => threadId).sort();
  expect(await listed()).toEqual(ids);
  ids.push(await fail(100));
  expect([await listed(), (await call()).body.more]).toEqual([ids.slice(1), true]);

  const dismiss = (count) => call({ action: 'dismiss', threads: range(count).map((n) => ids[n % 101]) });
  expect(await dismiss(501)).toMatchObject({ status: 400, body: { detail: expect.stringContaining('500') } });
  expect([(await dismiss(500)).status, await listed()]).toEqual([200, []]);
});

test.each([
  ['9 minutes', 9 * MINUTE_MS, { told: 0, waitMinutes: 9 }],
  ['11 minutes', 11 * MINUTE_MS, { told: 1, waitMinutes: 11 }],
  ['almost three days', 3 * DAY_MS - MINUTE_MS, { told: 1, waitMinutes: 60 }],
  ['over three days', 3 * DAY_MS + MINUTE_MS, { told: 1, waitMinutes: undefined }],
])('a callback that still fails after %s', async (_, agoMs, expected) => {
  const receiver = await startReceiver(() => [503]);
  const shop = { ...systems.shop, callbacks: { allow: [receiver.url], secret: SIGNING_SECRET } };
  const { runtime, host } = await startRouter(redis, { agents: [echoAgent('echo')], systems: { shop } });
  const notify = vi.spyOn(runtime.setup, 'notify');
  const [id, at] = ['0'.repeat(24), host.store.now() - agoMs];
  const source = { kind: 'http', replyLane: 'callbacks', replyTo: { url: receiver.url } };
  const events = [
    { type: 'user_message', text: 'Go.', requester: { kind: 'system', id: 'shop' }, source },
    { type: 'thread_completed', result: { summary: 'Done.' } },
  ];
  await runtime.threads.create(
    id,
    events.map((event, n) => ({ id: `0000000${n}`, v: 1, at, ...event })),
  );
  await expect.poll(() => receiver.received.length, { interval: 5 }).toBe(1);
  await runtime.threads.lanes.idle();
  const dueAt = await host.redis.zscore(host.store.keys.due(id, 'callbacks'), id);
  const waitMinutes = dueAt ? Math.round((dueAt - host.store.now()) / MINUTE_MS) : undefined;
  expect({ told: notify.mock.calls.length, waitMinutes }).toEqual(expected);
});

test.each([
  [5, 5],
  [6, undefined],
])('a cycle of %i steps, twice, is a loop of %s', (length, found) => {
  const actions = range(2 * length).map((n) => ({ tool: `step_${n % length}`, input: {}, outcome: 'succeeded' }));
  expect(findLoop({ actions, heardAt: 0 })?.length).toBe(found);
  expect(findLoop({ actions: actions.slice(1), heardAt: 0 })).toBeUndefined();
});

test('OUTERLOOP_SECRET needs 16 characters', async () => {
  const start = (length) => startSystem(redis, { env: { OUTERLOOP_SECRET: 's'.repeat(length) } });
  await expect(start(15)).rejects.toThrow('at least 16');
  expect((await start(16)).host.settings.secrets).toEqual(['s'.repeat(16)]);
});
