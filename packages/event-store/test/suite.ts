import { randomBytes } from 'node:crypto';
import { HOUR_MS } from '@outerloop/core';
import { expect, test } from 'vitest';
import { PERIOD_MS, PERIODS } from '../src/index.ts';

const newId = () => randomBytes(12).toString('hex');
const event = (text = 'x') => ({ id: randomBytes(4).toString('hex'), type: 'user_message', text });
const write = (before, events, more = {}) => ({
  length: before.length,
  lastId: before.at(-1)?.id ?? '',
  events,
  atRest: false,
  ...more,
});
const lease = (token, mode, dueAt) => ({ lane: 'work', token, mode, dueAt });

/** What every store must do. */
export function storeSuite(open) {
  async function withThread(more = {}) {
    const store = await open();
    const id = newId();
    const log = [event('你好 \u0000 "quoted"'), event()];
    expect(await store.append(id, write([], log, more))).toBe('ok');
    return { store, id, log, overdue: async () => (await store.overdue(['work'], 100)).work };
  }

  test('reads back what was appended', async () => {
    const { store, id, log } = await withThread();
    expect([await store.read(id), await store.read(id, 1), await store.read(newId())]).toEqual([log, [log[1]], []]);
  });

  test('fences an append by position and by id, and then writes nothing', async () => {
    const { store, id, log, overdue } = await withThread();
    const more = { due: [{ lane: 'work', at: 1 }], tag: [{ name: 't', score: 1 }] };
    for (const before of [[], [log[0]], [log[0], event()], [...log, log[1]]]) {
      expect(await store.append(id, write(before, [event()], more))).toBe('conflict');
    }
    expect([await store.read(id), await overdue(), await store.count('t')]).toEqual([log, [], 0]);
  });

  test('lets one of many racing appends through', async () => {
    const { store, id, log } = await withThread();
    const outcomes = await Promise.all(Array.from({ length: 20 }, () => store.append(id, write(log, [event()]))));
    expect(outcomes.filter((outcome) => outcome === 'ok')).toHaveLength(1);
  });

  test('takes a repeat of the last write as done', async () => {
    const { store, id, log } = await withThread();
    const again = write(log, [event()], { stats: { group: 'g', counts: { done: 2 } } });
    expect([await store.append(id, again), await store.append(id, again), (await store.read(id)).length]).toEqual([
      'ok',
      'ok',
      3,
    ]);
    for (const period of PERIODS) {
      const [before, now] = await Promise.all(
        [-PERIOD_MS[period], 0].map((ms) => store.stats(period, store.now() + ms)),
      );
      expect({ ...before, ...now }).toEqual({ g: { done: 2 } });
    }
  });

  test('lets a first write take a lease only while nobody has it', async () => {
    const { store, id, log } = await withThread();
    const first = (token, events) =>
      write(events, [event()], { lease: { lane: 'work', token, mode: 'keep', first: true } });
    expect(await store.append(id, first('a', log))).toBe('ok');
    expect(await store.append(id, first('b', await store.read(id)))).toBe('lease_lost');
    expect(await store.read(id)).toHaveLength(log.length + 1);
  });

  test('appends a long log at once', async () => {
    const store = await open();
    const id = newId();
    await store.append(
      id,
      write(
        [],
        Array.from({ length: 10_000 }, () => event()),
      ),
    );
    expect(await store.read(id)).toHaveLength(10_000);
  });

  test('gives a due thread to one claimant, and one that is not due to none', async () => {
    const { store, id, log, overdue } = await withThread({
      due: [
        { lane: 'work', at: 1 },
        { lane: 'later', at: Date.now() + HOUR_MS },
      ],
    });
    expect([await overdue(), await store.backlog('work')]).toEqual([[id], { count: 1, oldestAt: 1 }]);
    expect(await store.claim(id, { lane: 'later', token: 'a' })).toBeUndefined();
    expect(await store.claim(id, lease('a'))).toEqual({ events: log, crashes: 0 });
    expect([await store.claim(id, lease('b')), await overdue()]).toEqual([undefined, []]);
  });

  test("lets only the lease's holder write under it, and put the thread off", async () => {
    const { store, id, log, overdue } = await withThread({ lease: lease('a', 'take') });
    expect(await store.append(id, write(log, [event()], { lease: lease('b', 'keep') }))).toBe('lease_lost');
    log.push(event());
    expect(await store.append(id, write(log.slice(0, -1), log.slice(-1), { lease: lease('b', 'take') }))).toBe(
      'unleased',
    );
    expect([await overdue(), await store.claim(id, lease('b'))]).toEqual([[id], undefined]);
    expect(await store.append(id, write(log, [], { lease: lease('a', 'release', 5) }))).toBe('ok');
    await store.append(id, write(log, [], { due: [{ lane: 'work', at: Date.now() + HOUR_MS }] }));
    await store.renew([{ id, ...lease('a') }]);
    expect(await store.backlog('work')).toEqual({ count: 1, oldestAt: 5 });
    await store.claim(id, lease('b'));
    await store.append(id, write(log, [], { lease: lease('b', 'release') }));
    expect([await overdue(), await store.claim(id, lease('c'))]).toEqual([[], undefined]);
  });

  test('refuses a guarded write while a stop switch is on', async () => {
    const { store, id, log } = await withThread();
    const guarded = (agent) => store.append(id, write(log, [], { unlessStopped: agent }));
    await store.setStopped('a', true);
    expect([await guarded('a'), await guarded('b'), await store.stopped()]).toEqual(['stopped', 'ok', ['a']]);
    await store.setStopped('a', false);
    await store.setStopped('*', true);
    expect(await guarded('b')).toBe('stopped');
  });

  test('lists by tags, newest first, in pages that skip and repeat nothing', async () => {
    const store = await open();
    const threads = Array.from({ length: 90 }, (_, i) => ({
      id: newId(),
      score: 1_800_000_000_000 + (i % 7),
      names: [`mod2:${i % 2}`, `mod3:${i % 3}`],
    }));
    await Promise.all(
      threads.map(({ id, score, names }) =>
        store.append(id, write([], [event()], { tag: names.map((name) => ({ name, score })) })),
      ),
    );
    const query = {
      any: ['mod3:0', 'mod3:1', 'mod2:0'],
      within: [['mod2:0', 'none']],
      since: 1_800_000_000_001,
      until: 1_800_000_000_005,
    };
    const listed = [];
    for (let page = [undefined]; page.length > 0; listed.push(...page))
      page = await store.list({ ...query, after: page.at(-1), limit: 4 });
    const wanted = threads.filter(
      ({ score, names }) => names[0] === 'mod2:0' && score >= query.since && score <= query.until,
    );
    expect(listed).toEqual(
      wanted.map(({ id, score }) => ({ id, score })).sort((a, b) => b.score - a.score || (a.id < b.id ? 1 : -1)),
    );
  });

  test('takes tags off', async () => {
    const { store, id, log } = await withThread({ tag: [{ name: 't', score: 1 }] });
    expect(await store.count('t')).toBe(1);
    await store.append(id, write(log, [], { untag: ['t'] }));
    expect(await store.count('t')).toBe(0);
  });

  test('tells watchers of appends', async () => {
    const { store, id, log } = await withThread();
    const changes = [];
    const stop = await store.watch((change) => changes.push(change));
    await store.append(id, write(log, [event()], { atRest: true }));
    await expect.poll(() => changes.at(-1)).toEqual({ id, length: 3, atRest: true });
    stop();
  });

  test('keeps records', async () => {
    const { records } = await open();
    const swaps = [
      await records.swap('k', null, 'a'),
      await records.swap('k', null, 'b'),
      await records.swap('k', 'a', null),
    ];
    expect([swaps, await records.get('k')]).toEqual([[true, false, true], null]);
    await records.set('short', 'v', 30);
    await expect.poll(() => records.get('short')).toBeNull();
    expect([await records.add('n', 2, HOUR_MS), await records.add('n', 3, HOUR_MS)]).toEqual([2, 5]);
    const waits = [
      await records.take('r', 2, HOUR_MS),
      await records.take('r', 2, HOUR_MS),
      await records.take('r', 2, HOUR_MS),
    ];
    expect(waits.map((ms) => Math.round(ms / HOUR_MS))).toEqual([0, 0, 1]);
    await Promise.all([records.setRow('t', 'a', '1'), records.setRow('t', 'b', '2')]);
    await records.setRow('t', 'a', null);
    expect(await records.table('t')).toEqual({ b: '2' });
    for (const id of ['one', 'two', 'one']) await records.link('l', ['x', id], id);
    expect([await records.linked('l', ['x'], 9), await records.linked('l', ['x', 'none'], 1)]).toEqual([
      ['one', 'two'],
      ['two'],
    ]);
    const bytes = randomBytes(100_000);
    expect([(await records.blob(await records.putBlob(bytes))).equals(bytes), await records.blob('none')]).toEqual([
      true,
      undefined,
    ]);
  });
}
