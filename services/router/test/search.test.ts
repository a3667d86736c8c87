import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { archiveEnded, erase } from '@outerloop/archive';
import { expect, onTestFinished, test, vi } from 'vitest';
import { storeThreads } from '../../../test/support/old-threads.ts';
import { echoAgent, LARGE, startRouter } from '../../../test/support/router.ts';
import { useRedis } from '../../../test/support/system.ts';

const redis = useRedis();
const wait = 20;
const agents = [echoAgent('one'), echoAgent('two')];

async function pagesOf(client, query) {
  const pages = [await client.threads(query)];
  while (pages.at(-1).next) pages.push(await client.threads({ ...query, cursor: pages.at(-1).next }));
  return pages;
}
const threadsOf = async (client, query) => (await pagesOf(client, query)).flatMap(({ threads }) => threads);
const idsOf = async (client, query) => (await threadsOf(client, query)).map(({ id }) => id);

test('search finds words anywhere, in any case or script, and combines with filters and pages', async () => {
  const { as } = await startRouter(redis, { agents });
  const say = (text, agent = 'one', who = 'shop', data = undefined) => as(who).start({ text, agent, data }, { wait });
  const find = async (query, who = 'admin') => (await threadsOf(as(who), query)).map(({ goal }) => goal);
  expect(await find({ q: 'refund' })).toEqual([]);
  const { id } = await say('Refund order 1042 (50%)');
  await say('给订单１０４２退款', 'two', 'clerk');
  await say('with data', 'one', 'shop', { order: 'A-77' });

  expect(await find({ q: 'ORDER refund' })).toEqual(['Refund order 1042 (50%)']);
  expect(await find({ q: '(50%' })).toHaveLength(1);
  expect(await find({ q: id.slice(0, 8) })).toEqual(['Refund order 1042 (50%)']);
  expect(await find({ q: 'a-77' })).toEqual(['with data']);
  expect(await find({ q: '1042' })).toHaveLength(2);
  for (const found of [find({ q: '退款' }), find({ q: '1042', agent: 'two' }), find({ q: '1042' }, 'clerk')])
    expect(await found).toEqual(['给订单１０４２退款']);
  expect(await find({ q: '1042', phase: 'failed' })).toEqual([]);

  await Promise.all(Array.from({ length: 12 }, (_, n) => say(`later ${n}`)));
  expect(await find({ q: 'later', limit: 5 })).toEqual((await find({})).slice(0, 12));
});

test('search reads the whole request: long text, deep data as it was written, and names of files', async () => {
  const { as } = await startRouter(redis, { agents });
  const data = { pad: 'x'.repeat(300_000), rows: [{ path: 'C:\\Claims\\"Q3"', cents: 4_217 }] };
  const files = [{ name: 'Receipt-9.pdf', content: 'text' }];
  const { id } = await as('shop').start({ text: `${'word '.repeat(30_000)}ÉCOLE`, data, files, agent: 'one' });
  const mention = await as('clerk').start({ text: `about ${id}`, agent: 'one' });
  for (const q of ['école', 'c:\\claims\\"q3"', 'cents 4217', 'receipt-9', ` ${id.toUpperCase()}`])
    expect(await idsOf(as('admin'), { q }), q).toContain(id);
  expect(await idsOf(as('admin'), { q: 'user_message' })).toEqual([]);
  expect(await idsOf(as('admin'), { q: id, agent: 'two' })).toEqual([]);
  expect(await idsOf(as('clerk'), { q: id })).toEqual([mention.id]);
});

test('a search that runs out of time says so, and its pages hold each match once, archived or not', async () => {
  const to = mkdtempSync(join(tmpdir(), 'outerloop-archive-'));
  onTestFinished(() => rmSync(to, { recursive: true }));
  const { as, host } = await startRouter(redis, { agents, archive: { to } });
  expect(await idsOf(as('admin'), { q: 'needle' })).toEqual([]);
  // They arrive behind the router's back, as imported ones do. Several share each moment, and some fill a step alone.
  const began = host.store.now() - 1_000_000;
  const stored = await storeThreads(host.store, 300, (n) => ({
    at: began + Math.floor(n / 7) * 1_000,
    agent: n % 2 ? 'one' : 'two',
    text: `${n % 5 ? 'hay' : 'needle'} ${n}`,
    data: n % 3 || n < 250 ? undefined : 'x'.repeat(300_000),
    waits: n % 11 === 0,
  }));
  const afterMs = host.store.now() - (began + 26_000);
  expect(await archiveEnded(host.store, { agents: ['one', 'two'], afterMs })).toBeGreaterThan(150);
  const needles = stored.filter(({ text }) => text.startsWith('needle'));

  let late = 0;
  const now = performance.now.bind(performance);
  const { list } = host.store.archive;
  vi.spyOn(performance, 'now').mockImplementation(() => now() + late);
  onTestFinished(() => void vi.restoreAllMocks());
  vi.spyOn(host.store.archive, 'list').mockImplementation((...call) => {
    late += 100;
    return list.apply(host.store.archive, call);
  });
  const pages = await pagesOf(as('admin'), { q: 'needle' });
  expect(pages.length).toBeGreaterThan(1);
  expect(pages.map(({ lookedBackTo }) => Boolean(lookedBackTo))).toEqual(pages.map(({ next }) => Boolean(next)));
  for (const limit of [50, 4])
    expect(await idsOf(as('admin'), { q: 'needle', limit })).toEqual(needles.map(({ id }) => id));
  expect(await idsOf(as('admin'), { q: 'needle', agent: 'one', phase: 'done', requester: 'shop' })).toEqual(
    needles.filter(({ agent, waits }) => agent === 'one' && !waits).map(({ id }) => id),
  );
});

test('a search takes as many steps through Redis as it needs', async () => {
  const { as, host } = await startRouter(redis, { agents });
  const text = (n) => (n % 400 ? 'hay' : 'needle');
  const stored = await storeThreads(host.store, 5_000, (n) => ({ at: 1_000 + (n >> 2), agent: 'one', text: text(n) }));
  const needles = stored.filter(({ text }) => text === 'needle').map(({ id }) => id);
  expect(await idsOf(as('admin'), { q: 'needle' })).toEqual(needles);
});

test("where a search got to tells nothing of others' threads", async () => {
  const { as, host } = await startRouter(redis, { agents });
  const ownOrNot = (n) => (n < 2_000 ? { agent: 'two', system: 'crm' } : { agent: 'one' });
  const stored = await storeThreads(host.store, 4_100, (n) => ({ at: 1_000 + n, text: 'hay', ...ownOrNot(n) }));
  const theirs = new Set(stored.filter(({ system }) => system).map(({ at }) => at));
  // Time runs out after each step.
  let late = 0;
  const now = performance.now.bind(performance);
  const run = host.redis.eval.bind(host.redis);
  vi.spyOn(performance, 'now').mockImplementation(() => now() + late);
  onTestFinished(() => void vi.restoreAllMocks());
  vi.spyOn(host.redis, 'eval').mockImplementation((...call) => {
    late += 10;
    return run(...call);
  });
  for (const filter of [{ requester: 'crm' }, { agent: 'two' }]) {
    const places = (await pagesOf(as('shop'), { q: 'hay', ...filter })).map(({ next }) => Number.parseInt(next, 10));
    expect(places.filter((at) => theirs.has(at))).toEqual([]);
  }
});

test('erased words are not found', async () => {
  const { as, host } = await startRouter(redis, { agents });
  const { id } = await as('shop').start({ text: 'a private matter', agent: 'one' }, { wait });
  expect(await idsOf(as('admin'), { q: 'private' })).toEqual([id]);
  await erase(host.store, host.config, { thread: id });
  expect(await idsOf(as('admin'), { q: 'private' })).toEqual([]);
});

test("a request's id finds its thread, and a read by anything but the whole id says what is needed", async () => {
  const { as } = await startRouter(redis);
  const [{ id, requests }] = await Promise.all([1, 2].map(() => as('shop').start(LARGE, { wait })));
  expect(await idsOf(as('shop'), { q: ` ${requests[0].id.toUpperCase()} ` })).toEqual([id]);
  expect(await idsOf(as('crm'), { q: requests[0].id })).toEqual([]);
  await expect(as('shop').thread(id.slice(0, 8))).rejects.toThrow('the whole is needed');
  await expect(as('shop').thread(requests[0].id)).rejects.toThrow(`Its thread's is ${id}.`);
});
