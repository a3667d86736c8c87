import { text } from 'node:stream/consumers';
import { archiveEnded } from '@outerloop/archive';
import { DAY_MS } from '@outerloop/core';
import { DidNotRun } from '@outerloop/sdk';
import papa from 'papaparse';
import { expect, test, vi } from 'vitest';
import { makeProject } from '../../../test/support/processes.ts';
import { refundsAgent } from '../../../test/support/refunds.ts';
import { echoAgent, LARGE, SMALL, startRouter } from '../../../test/support/router.ts';
import { useRedis } from '../../../test/support/system.ts';

const redis = useRedis();
const WAIT = { wait: 20 };

async function world(tool = {}, config = {}) {
  const system = await startRouter(redis, { agents: [refundsAgent({ tool }).agent, echoAgent('echo')], ...config });
  const start = (request) => system.as('shop').start(request, WAIT);
  const answer = (person, thread, given) => system.as(person).answer(thread.requests[0].id, given, WAIT);
  const exported = async (query) => text(await system.as('admin').audit(query));
  const records = async (query) =>
    (await exported(query))
      .split('\n')
      .slice(0, -1)
      .map((line) => JSON.parse(line));
  return { ...system, start, answer, exported, records };
}

const brief = ({ decision, person, input, outcome }) => [decision, person, input.cents, outcome];

test('says who approved which arguments, how they were proven, and what then ran', async () => {
  const { start, answer, records } = await world({ prepare: () => ({ pinned: { charge: 'ch_1' } }) });
  const thread = await start({ ...LARGE, requestedBy: 'clerk' });
  await answer('lead', thread, { decision: 'approve', comment: 'Checked.' });

  expect(await records()).toMatchObject([
    {
      decision: 'approved',
      person: 'lead',
      channel: 'api',
      proof: 'token',
      comment: 'Checked.',
      agent: 'refunds',
      tool: 'refund',
      input: LARGE.data,
      pinned: { charge: 'ch_1' },
      role: 'finance',
      outcome: 'succeeded',
      attempts: 1,
      requester: 'system:shop',
      requestedBy: 'clerk',
      threadId: thread.id,
      requestId: thread.requests[0].id,
    },
  ]);
});

test('a yes to arguments that were then edited ran nothing', async () => {
  const { start, answer, records } = await world();
  let thread = await start({ ...LARGE, data: { order: '1', cents: 200_000 } });
  await answer('lead', thread, { decision: 'approve' });
  expect((await records()).map(brief)).toEqual([['approved', 'lead', 200_000, 'pending']]);

  thread = await answer('cfo', thread, { decision: 'edit', input: { order: '1', cents: 9_000 } });
  await answer('lead', thread, { decision: 'approve' });
  const all = await records();
  expect(all.map(brief)).toEqual([
    ['approved', 'lead', 200_000, 'not_run'],
    ['edited', 'cfo', 200_000, 'not_run'],
    ['approved', 'lead', 9_000, 'succeeded'],
  ]);
  expect(all[1].editedInput.cents).toBe(9_000);
});

test("lists what a policy allowed once, however many attempts it took, and not a fork's copy of it", async () => {
  const run = vi.fn().mockRejectedValueOnce(new DidNotRun('Busy.', { retryAfterMs: 1 }));
  const { start, answer, records, as } = await world({ run });
  const thread = await start(SMALL);
  await as('admin').fork(thread.id, {}, WAIT);
  await answer('lead', await start(LARGE), { decision: 'reject' });

  const all = (await records()).sort((a, b) => a.input.cents - b.input.cents);
  expect(all.map(brief)).toEqual([
    ['allowed', undefined, 100, 'succeeded'],
    ['rejected', 'lead', 9_000, 'not_run'],
  ]);
  expect(all[0]).toMatchObject({ threadId: thread.id, attempts: 2 });
});

test.each([
  ['happened', 'confirmed', 'succeeded'],
  ['abandon', 'abandoned', 'unknown'],
])('follows an unknown outcome that is answered with %s', async (decision, word, outcome) => {
  const { start, answer, records } = await world({ run: () => Promise.reject(new Error('The line went dead.')) });
  const doubtful = await answer('lead', await start(LARGE), { decision: 'approve' });
  await answer('cfo', doubtful, { decision });
  expect((await records()).map(brief)).toEqual([
    ['approved', 'lead', 9_000, outcome],
    [word, 'cfo', 9_000, outcome],
  ]);
});

test('names an override, and covers a read that needed approval', async () => {
  const policy = () => ({ deny: 'The books are closed.', override: 'finance' });
  const { start, answer, records } = await world({ effect: 'read', policy });
  await answer('lead', await start(LARGE), { decision: 'approve', comment: 'The auditor asked.' });
  expect(await records()).toMatchObject([
    { decision: 'overrode', overrides: 'The books are closed.', outcome: 'succeeded' },
  ]);
});

test("filters by agent, and by the decision's time, whenever its thread began", async () => {
  const { start, answer, records, host } = await world();
  const thread = await start(LARGE);
  await expect.poll(() => host.store.now()).toBeGreaterThan(Date.parse(thread.updatedAt));
  await answer('lead', thread, { decision: 'approve' });
  const [{ at }] = await records();

  expect(await records({ since: at, agent: 'refunds' })).toHaveLength(1);
  expect(await records({ until: at })).toEqual([]);
  expect(await records({ agent: 'echo' })).toEqual([]);
});

test('is the same once threads are archived', async () => {
  const { start, answer, records, host } = await world({}, { archive: { to: makeProject().dir } });
  const { id } = await answer('lead', await start(LARGE), { decision: 'approve' });
  await start(SMALL);
  const before = await records();
  await archiveEnded(host.store, { agents: ['refunds'], afterMs: -1_000 });
  expect([await host.store.holds(id), before.length]).toEqual([false, 2]);
  expect(await records()).toEqual(before);
});

test("an effect that nobody was asked about has its tool's title", async () => {
  const { start, records } = await world();
  await start(SMALL);
  expect(await records()).toMatchObject([{ decision: 'allowed', title: 'Refund 1 USD on order 2' }]);
});

test('finds a recent decision in a thread of any age, archived or not, and reads no other old thread', async () => {
  const { start, answer, records, host } = await world({}, { archive: { to: makeProject().dir } });
  const now = host.store.now.bind(host.store);
  const clock = vi.spyOn(host.store, 'now');
  const startAgo = async (days, request) => {
    clock.mockImplementation(() => now() - days * DAY_MS);
    return start(request).finally(() => clock.mockImplementation(now));
  };
  const settled = await startAgo(9, SMALL);
  const [archived, old, lastNight] = [await startAgo(8, LARGE), await startAgo(7, LARGE), await startAgo(0.5, LARGE)];
  const since = new Date(now());
  await answer('lead', archived, { decision: 'reject' });
  const archive = () => archiveEnded(host.store, { agents: ['refunds'], afterMs: 0 });
  await expect.poll(() => archive().then(() => host.store.holds(archived.id))).toBe(false);
  for (const thread of [old, lastNight]) await answer('lead', thread, { decision: 'approve' });

  const read = vi.spyOn(host.store, 'read');
  const idsOf = async (query) => (await records(query)).map(({ threadId }) => threadId);
  expect(await idsOf({ since })).toEqual([lastNight.id, old.id, archived.id]);
  expect(read.mock.calls.map(([id]) => id)).not.toContain(settled.id);
  expect(await idsOf({ since, agent: 'echo' })).toEqual([]);
  expect(await idsOf({ since: new Date(now() - 7.5 * DAY_MS) })).toEqual([lastNight.id, old.id, archived.id]);
});

test('reads past the first page, and breaks off where the store does', async () => {
  const { start, records, host } = await world();
  await Promise.all(Array.from({ length: 230 }, () => start(SMALL)));
  expect(new Set((await records()).map(({ threadId }) => threadId)).size).toBe(230);

  const list = host.store.list.bind(host.store);
  vi.spyOn(host.store, 'list').mockImplementation((query) => (query.after ? Promise.reject(new Error()) : list(query)));
  await expect(records()).rejects.toThrow();
});

test("people's text stays text in CSV", async () => {
  const { start, answer, exported } = await world();
  const comments = ['=SUM(A1)\nand more', ' +1', '@lead', '＝1', 'a, "b"\r\n同意'];
  for (const comment of comments) await answer('lead', await start(LARGE), { decision: 'reject', comment });

  const { data, errors } = papa.parse(await exported({ format: 'csv' }), { header: true, skipEmptyLines: true });
  expect(errors).toEqual([]);
  const cells = data.map(({ comment }) => comment.replace("' ", "'"));
  expect(cells.sort()).toEqual(["'=SUM(A1)\nand more", "'+1", "'@lead", "'＝1", 'a, "b"\r\n同意'].sort());
  expect(JSON.parse(data[0].input)).toEqual(LARGE.data);
});

test('is for admins, and refuses a filter that could only give nothing', async () => {
  const { as } = await world();
  for (const name of ['lead', 'shop']) await expect(as(name).audit()).rejects.toMatchObject({ status: 403 });
  await expect(as('admin').audit({ agent: 'refund' })).rejects.toThrow('agent: there is no agent "refund"');
  await expect(as('admin').audit({ since: 'yesterday' })).rejects.toThrow('since: must be an ISO 8601');
  await expect(as('admin').audit({ since: '2026-01-02', until: '2026-01-02' })).rejects.toThrow('until: must be later');
});

test('the command prints it', async () => {
  const { start, url, exported } = await world();
  await start(SMALL);
  const { run } = makeProject({}, { OUTERLOOP_URL: url, OUTERLOOP_TOKEN: 'token-of-admin' });
  const [lines, csv] = await Promise.all([run(['audit']), run(['audit', '--csv', '--since', '2020-01-01'])]);
  expect([lines.exitCode, `${lines.stdout}\n`]).toEqual([0, await exported()]);
  expect(csv.stdout).toMatch(/at,decision,person,.*\r\n".*","allowed"/);
});
