import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { archiveEnded, exportTo, importFrom } from '@outerloop/archive';
import { HOUR_MS } from '@outerloop/core';
import { expect, onTestFinished, test, vi } from 'vitest';
import { startModelServer } from '../../../test/support/model-server.ts';
import { people, refundsAgent } from '../../../test/support/refunds.ts';
import { echoAgent, LARGE, SMALL, startRouter } from '../../../test/support/router.ts';
import { useRedis } from '../../../test/support/system.ts';
import { RESPONSES } from '../src/api/responses.ts';

const redis = useRedis();
const wait = 20;

async function troubled() {
  const agents = [
    refundsAgent({ name: 'tight', owner: 'finance', budget: { steps: 1 } }),
    refundsAgent({ name: 'flaky', tool: { run: () => Promise.reject(new Error('socket hang up')) } }),
    refundsAgent({ name: 'orphan', tool: { policy: () => ({ ask: 'nobody' }) } }),
    refundsAgent(),
  ].map(({ agent }) => agent);
  const system = await startRouter(redis, { agents, people });
  const start = async (agent, request = SMALL) => (await system.as('shop').start({ ...request, agent }, { wait })).id;
  const [failed, unknown, unanswerable, undelivered] = await Promise.all([
    start('tight'),
    start('flaky'),
    start('orphan'),
    start('refunds', LARGE),
    start('refunds', LARGE),
  ]);
  const bounce = (key) =>
    system.runtime.threads.update(undelivered, () => [
      { type: 'notification_failed', key, channel: 'email', to: 'lead', reason: 'No such mailbox' },
    ]);
  await bounce('first');
  await system.runtime.agents.register(echoAgent('idle'));
  const kinds = async (name = 'admin') => (await system.as(name).attention()).items.map(({ kind }) => kind);
  await expect.poll(kinds).toContain('unanswerable');
  return { ...system, failed, unknown, unanswerable, undelivered, bounce, kinds };
}

test('each kind of trouble is listed, for those who own its agent', async () => {
  const { as, kinds, failed, unknown, unanswerable, undelivered } = await troubled();
  const attention = await as('admin').attention();
  expect(RESPONSES.Attention.parse(attention)).toEqual(attention);
  expect(attention.items).toMatchObject([
    { kind: 'unknown_outcome', threadId: unknown, mayAnswer: true },
    { kind: 'no_worker', agent: 'idle' },
    { kind: 'unanswerable', threadId: unanswerable, to: 'nobody' },
    { kind: 'undelivered', threadId: undelivered, to: 'lead', detail: 'No such mailbox' },
    { kind: 'failed', threadId: failed },
  ]);
  const flagOf = async (id) => (await as('shop').request((await as('shop').thread(id)).requests[0].id)).unanswerable;
  expect([await flagOf(unanswerable), await flagOf(undelivered)]).toEqual([true, false]);
  const waiting = (await as('shop').threads({ phase: 'waiting' })).threads;
  expect(waiting.filter(({ requests }) => requests[0].unanswerable)).toEqual([await as('shop').thread(unanswerable)]);
  expect([await kinds('lead'), await kinds('clerk'), await kinds('shop')]).toEqual([['failed'], [], []]);
});

test('what is dealt with leaves the list, but an unknown outcome is never dealt with in bulk', async () => {
  const { as, kinds, bounce, failed, unknown, unanswerable, undelivered } = await troubled();
  const admin = as('admin');
  const refused = (pattern) => ({ error: expect.stringMatching(pattern) });
  expect(await as('shop').dealWith('dismiss', [failed])).toMatchObject([refused(/owners and admins/)]);
  const retried = await admin.dealWith('retry', [failed, unknown, undelivered]);
  expect(retried).toMatchObject([{ fork: expect.any(String) }, refused(/answer singly/), refused(/has not failed/)]);
  expect(await admin.dealWith('retry', [failed])).toEqual([retried[0]]);
  expect(await as('lead').dealWith('retry', [failed])).toMatchObject([refused(/already retried/)]);
  expect(await admin.thread(retried[0].fork, { wait })).toMatchObject({ forkOf: failed });

  expect(await admin.dealWith('cancel', [unanswerable, unknown])).toMatchObject([
    { threadId: unanswerable },
    refused(/answer singly/),
  ]);
  expect(await admin.thread(unanswerable)).toMatchObject({ phase: 'cancelled' });
  await admin.dealWith('dismiss', [undelivered, unknown, retried[0].fork]);
  expect(await kinds()).toEqual(['unknown_outcome', 'no_worker']);
  await bounce('second');
  expect(await kinds()).toContain('undelivered');
});

test.each([
  ['notifier', 'notifier'],
  ['router', 'router'],
  ['callbacks', 'router'],
])('the lane %s is reported while it has work due and no worker', async (lane, service) => {
  const { as, runtime, host } = await startRouter(redis, { agents: [refundsAgent({ owner: 'finance' }).agent] });
  const workers = new Map([['refunds', 1]]);
  vi.spyOn(runtime, 'workers').mockResolvedValue(workers);
  const items = async (name) => (await as(name).attention()).items;
  expect(await items('admin')).toEqual([]);
  vi.spyOn(host.store, 'backlog').mockImplementation(async (name) => ({ count: name === lane ? 2 : 0 }));
  expect(await items('lead')).toEqual([{ kind: 'no_worker', agent: null, lane, service, backlog: 2 }]);
  expect(await items('clerk')).toEqual([]);
  workers.set(lane, 1);
  expect(await items('admin')).toEqual([]);
});

test.each([
  ['clerk', { ask: 'securty' }, /^Nobody holds the role "securty"\./],
  ['clerk', { ask: 'solo', quorum: 2 }, /\. It needs 2 with the role "solo", and the config has 1\. /],
  ['lead', { ask: 'solo' }, /\. A requester may not approve\. /],
  ['clerk', { ask: 'solo', exclude: ['lead'] }, /\. The policy excludes someone who holds the role\. /],
])('a request of %s that nobody can answer under %j names its own cause', async (who, verdict, cause) => {
  const agents = [refundsAgent({ tool: { policy: () => verdict } }).agent];
  const { as } = await startRouter(redis, { agents, people: { ...people, lead: { ...people.lead, roles: ['solo'] } } });
  expect((await as(who).start(LARGE, { wait })).requests[0].whyUnanswerable).toMatch(cause);
});

test('a dismissal is in the log, so it outlasts an export and an import', async () => {
  const dir = mkdtempSync(join(tmpdir(), 'outerloop-export-'));
  onTestFinished(() => rmSync(dir, { recursive: true }));
  const config = { agents: [refundsAgent({ budget: { steps: 1 } }).agent] };
  const [before, after] = [await startRouter(redis, config), await startRouter(redis, config)];
  const [dismissed, left] = await Promise.all([1, 2].map(() => before.as('shop').start(SMALL, { wait })));
  await before.as('admin').dealWith('dismiss', [dismissed.id]);
  await exportTo(join(dir, 'all.gz'), before.host.store);
  await importFrom(join(dir, 'all.gz'), after.host.store);
  expect((await after.as('admin').attention()).items).toMatchObject([{ threadId: left.id }]);
  expect(await after.as('admin').events(dismissed.id)).toContainEqual(
    expect.objectContaining({ type: 'attention_dismissed', actor: 'person:admin' }),
  );
});

test('metrics are split by prompt version and by time, and are for owners', async () => {
  const model = await startModelServer(() => ({ intent: 'done', input: { summary: 'Done.' } }));
  const { as, host } = await startRouter(redis, {}, { env: model.env });
  const admin = as('admin');
  await admin.start(SMALL, { wait });
  const { id } = await admin.start({ text: 'refund it', agent: 'refunds' }, { wait });
  await admin.fork(id, { prompt: 'Another prompt.' }, { wait });

  const metrics = await admin.metrics('refunds');
  expect(RESPONSES.Metrics.parse(metrics)).toEqual(metrics);
  expect(metrics.total).toMatchObject({ threads: 3, taskSuccess: 1 });
  expect(metrics.versions.map(({ total }) => total.threads)).toEqual([1, 1, 1]);
  expect(metrics.versions.filter(({ prompt }) => prompt === null)).toHaveLength(1);
  await expect(as('lead').metrics('refunds')).rejects.toMatchObject({ status: 403 });

  vi.spyOn(host.store, 'now').mockReturnValue(host.store.now() + 72 * HOUR_MS);
  const threadsIn = async (range) => (await admin.metrics('refunds', { range })).total.threads;
  expect([await threadsIn('24h'), await threadsIn('7d'), await threadsIn('30d')]).toEqual([0, 3, 3]);
});

test('an archived thread stays in filtered lists, and no longer needs attention', async () => {
  const to = mkdtempSync(join(tmpdir(), 'outerloop-archive-'));
  onTestFinished(() => rmSync(to, { recursive: true }));
  const { as, host } = await startRouter(redis, {
    agents: [refundsAgent({ budget: { steps: 1 } }).agent],
    archive: { to },
  });
  const { id } = await as('clerk').start(SMALL, { wait });
  await as('admin').dealWith('dismiss', [id]);
  await expect.poll(() => archiveEnded(host.store, { agents: ['refunds'], afterMs: 0 })).toBe(1);
  expect((await as('clerk').threads({ agent: 'refunds', phase: 'failed' })).threads).toMatchObject([{ id }]);
  expect((await as('admin').attention()).items).toEqual([]);
});
