import { text } from 'node:stream/consumers';
import { archiveEnded } from '@outerloop/archive';
import { expect, test, vi } from 'vitest';
import { makeProject } from '../../../test/support/processes.ts';
import { refundsAgent } from '../../../test/support/refunds.ts';
import { echoAgent, LARGE, SMALL, startRouter } from '../../../test/support/router.ts';
import { startSystem, useRedis } from '../../../test/support/system.ts';
import { RESPONSES } from '../src/api/responses.ts';

const redis = useRedis();
const wait = 20;
const refunds = (more) => refundsAgent({ owner: 'finance', ...more }).agent;
const handing = (name, agent, data) =>
  echoAgent(name, {
    playbook: ({ actions: [first] }) =>
      first
        ? { intent: 'refuse', input: { reason: JSON.stringify(first) } }
        : { intent: 'hand_off', input: { agent, text: 'refund', data } },
  });
const RETIRED = {
  status: 400,
  message: expect.stringMatching(/"refunds" is retired.*add it to the config.*are: echo\./),
};

/** Another router on the same store, with these agents. */
const beside = (system, agents, options) => startRouter(redis, { ...system.given, agents }, options);
const workerFor = (system, agent) => startSystem(redis, { config: { ...system.given, agents: [agent] } });
const restart = (system, agents, options) => system.stop().then(() => beside(system, agents, options));
const listed = async ({ as }, query) =>
  (await as('admin').agents(query)).map(({ name, retired }) => (retired ? `${name} (retired)` : name));
const troubles = async ({ as }, name = 'admin') => (await as(name).attention()).items;
/** Lets what the registry has cached grow old. */
function later({ host: { store } }) {
  const now = store.now() + 2_000;
  vi.spyOn(store, 'now').mockReturnValue(now);
}

test('an agent that leaves the config takes no new work, and its ended threads stay', async () => {
  const before = await startRouter(redis, { agents: [refunds()], archive: { to: makeProject().dir } });
  const keyed = { wait, idempotencyKey: 'first' };
  const { id } = await before.as('shop').start(SMALL, keyed);
  const fork = await before.as('admin').fork(id, {}, keyed);
  const system = await restart(before, [echoAgent('echo')]);
  const [shop, lead, admin] = ['shop', 'lead', 'admin'].map(system.as);

  await expect(shop.start(SMALL)).rejects.toMatchObject(RETIRED);
  await expect(admin.fork(id)).rejects.toMatchObject(RETIRED);
  await expect(shop.start({ ...SMALL, agent: 'typo' })).rejects.toThrow('The agents are: echo.');
  expect([await listed(system), (await shop.me()).agents, await troubles(system)]).toEqual([['echo'], ['echo'], []]);
  expect(await listed(system, { all: true })).toEqual(['echo', 'refunds (retired)']);
  expect((await admin.fork(id, {}, keyed)).id).toBe(fork.id);

  const agents = (await system.runtime.agents.list()).map(({ name }) => name);
  for (const isArchived of [false, true]) {
    if (isArchived) await archiveEnded(system.host.store, { agents, afterMs: -1_000 });
    expect(await system.host.store.holds(id)).toBe(!isArchived);
    expect(await shop.start(SMALL, keyed)).toMatchObject({ id, phase: 'done' });
    expect((await lead.threads()).threads.map((thread) => thread.id)).toContain(id);
    expect(await lead.access(id)).toEqual({ level: 'oversee' });
    expect(await text(await admin.audit({ agent: 'refunds' }))).toContain(id);
  }
  expect((await lead.metrics('refunds')).total.threads).toBeGreaterThan(0);

  const back = await restart(system, [refunds()]);
  expect([(await back.as('shop').start(SMALL, { wait })).phase, await listed(back)]).toEqual(['done', ['refunds']]);
});

test('routing and hand-offs pass it over, so a renamed agent gets its work', async () => {
  const examples = ['refund order 7', 'give the customer their money back'];
  const before = await startRouter(redis, {
    agents: [echoAgent('old', { examples })],
    routing: { rules: [{ when: 'refund', agent: 'old' }] },
  });
  const { as } = await restart(before, [echoAgent('new', { examples }), handing('desk', 'old')]);
  expect(await as('shop').start({ text: examples[0] }, { wait })).toMatchObject({ agent: 'new', phase: 'done' });
  const { id } = await as('shop').start({ text: 'Go.', agent: 'desk' }, { wait });
  const reasons = (await as('shop').events(id)).map(({ reason }) => reason);
  expect(reasons).toContain('This thread may not hand off to "old", which is retired. It may to: new.');
});

test('its unfinished threads need attention until they are cancelled, also those that never had a worker', async () => {
  const first = await startRouter(redis, { agents: [refunds()] });
  const waiting = await first.as('shop').start(LARGE, { wait });
  const second = await restart(first, [refunds(), echoAgent('unborn')], { agents: false });
  const queued = await second.as('shop').start({ text: 'Go.', agent: 'unborn' });
  const system = await restart(second, []);

  expect(await listed(system)).toEqual(['refunds (retired)', 'unborn (retired)']);
  const attention = await system.as('admin').attention();
  expect(RESPONSES.Attention.parse(attention).items).toMatchObject([
    { kind: 'retired', agent: 'unborn', threadId: queued.id },
    { kind: 'retired', agent: 'refunds', threadId: waiting.id },
  ]);
  expect(await troubles(system, 'lead')).toMatchObject([{ threadId: waiting.id }]);
  await system.as('admin').dealWith('cancel', [waiting.id, queued.id]);
  expect([await listed(system), await troubles(system)]).toEqual([[], []]);
});

test.each([
  ['parent', 'desk', ['refunds'], 'cancelled'],
  ['parent', 'both', [], 'cancelled'],
  ['child', 'refunds', ['desk'], 'done'],
])('cancelling the %s of a hand-off, with %s retired, leaves neither waiting', async (which, _, kept, phase) => {
  const agents = [handing('desk', 'refunds', LARGE.data), refunds()];
  const before = await startRouter(redis, { agents });
  const parent = (await before.as('shop').start({ text: 'Go.', agent: 'desk' }, { wait })).id;
  const child = (await before.runtime.threads.get(parent)).actions[0].child;
  await before.as('shop').thread(child, { wait });
  const system = await restart(
    before,
    agents.filter(({ name }) => kept.includes(name)),
  );

  await system.as('shop').cancel({ parent, child }[which]);
  const phases = () => Promise.all([parent, child].map(async (id) => (await system.as('shop').thread(id)).phase));
  await expect.poll(phases).toEqual([phase, 'cancelled']);
  expect([await listed(system), await troubles(system)]).toEqual([kept, []]);
});

test('a cancel does not end its thread while an effect may still land', async () => {
  const flaky = refunds({ tool: { run: () => Promise.reject(new Error('socket hang up')) } });
  const before = await startRouter(redis, { agents: [handing('desk', 'refunds', SMALL.data), flaky] });
  const { id } = await before.as('shop').start({ text: 'Go.', agent: 'desk' }, { wait });
  const { requests } = await before
    .as('shop')
    .thread((await before.runtime.threads.get(id)).actions[0].child, { wait });
  const system = await restart(before, []);
  const admin = system.as('admin');

  expect((await admin.cancel(id)).result).toBeNull();
  expect((await troubles(system)).map(({ kind }) => kind)).toEqual(['unknown_outcome', 'retired', 'retired']);
  await system.as('lead').answer(requests[0].id, { decision: 'happened' });
  expect(await admin.cancel(id)).toMatchObject({ phase: 'cancelled', effects: [{ outcome: 'succeeded' }] });
  expect(await troubles(system)).toEqual([]);
});

test.each([
  ['worker', (system) => workerFor(system, refunds())],
  ['router', (system) => beside(system, [refunds()], { agents: false })],
])('it is not retired while an older %s still has it', async (_, startOlder) => {
  const first = await startRouter(redis, { agents: [refunds()] }, { agents: false });
  const older = await startOlder(first);
  const system = await restart(first, [echoAgent('echo')]);
  expect(await listed(system)).toEqual(['echo', 'refunds']);
  expect((await system.as('shop').start(SMALL)).agent).toBe('refunds');
  await expect(system.as('admin').retireAgent('refunds')).rejects.toMatchObject({ status: 409 });

  await older.stop();
  later(system);
  await expect(system.as('shop').start(SMALL)).rejects.toMatchObject(RETIRED);
});

test('one that has moved to its own project comes back at once, and then outlasts its workers and a restart', async () => {
  const system = await restart(await startRouter(redis), []);
  await expect(system.as('shop').start(SMALL)).rejects.toMatchObject({ status: 400 });
  const worker = await workerFor(system, refunds());
  expect((await system.as('shop').start(SMALL, { wait })).phase).toBe('done');
  await worker.stop();
  expect(await listed(await restart(system, []))).toEqual(['refunds']);
});

test('one that registered itself is retired by its owner, once it has no worker', async () => {
  const system = await startRouter(redis, { agents: [echoAgent('echo')] });
  const worker = await workerFor(system, refunds());
  const refusal = (who, name) =>
    system
      .as(who)
      .retireAgent(name)
      .catch(({ status, message }) => `${status} ${message}`);
  expect(await refusal('lead', 'refunds')).toMatch(/^409 "refunds" has a live worker/);
  expect(await refusal('admin', 'echo')).toMatch(/^409 "echo" is in a router's config/);
  expect(await refusal('admin', '*')).toMatch(/^404 /);
  await worker.stop();
  expect(await refusal('clerk', 'refunds')).toMatch(/^403 /);
  expect(await listed(system)).toEqual(['echo', 'refunds']);

  await system.as('lead').stopAgent('refunds');
  for (const who of ['lead', 'admin'])
    expect(await system.as(who).retireAgent('refunds')).toMatchObject([{ name: 'echo' }]);
  await expect(system.as('shop').start(SMALL)).rejects.toMatchObject(RETIRED);
  const metrics = await (await fetch(`${system.url}/metrics`)).text();
  expect(metrics.match(/^outerloop_stop_switch.*/gm)).toEqual(['outerloop_stop_switch{agent="echo"} 0']);
});

test('starting a thread for an agent in the config reads no table', async () => {
  const { runtime, host } = await restart(await startRouter(redis), [echoAgent('echo')], { agents: false });
  later({ host });
  const table = vi.spyOn(host.store.records, 'table');
  await runtime.start({
    text: 'Go.',
    agent: 'echo',
    requester: { kind: 'system', id: 'shop' },
    source: { kind: 'http' },
  });
  expect(table).not.toHaveBeenCalled();
});
