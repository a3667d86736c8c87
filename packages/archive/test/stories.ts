import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { STATUSES, tags, threadView } from '@outerloop/core';
import { expect, onTestFinished } from 'vitest';
import { people, refundsAgent } from '../../../test/support/refunds.ts';
import { startSystem } from '../../../test/support/system.ts';
import { archiveEnded, erase } from '../src/index.ts';

export const wait = { waitMs: 10_000 };
export const lead = { person: 'lead', channel: 'api', proof: 'token' };
export const everything = {
  any: [null, 'refunds'].flatMap((agent) => STATUSES.map((status) => tags.status(agent, status))),
  limit: 1_000,
};

export function folder() {
  const dir = mkdtempSync(join(tmpdir(), 'outerloop-archive-'));
  onTestFinished(() => rmSync(dir, { recursive: true, force: true }));
  return dir;
}

export async function refundsSystem(redis, config = {}, options = {}) {
  const earlier = [];
  const prepare = async ({ order }, { history }) =>
    void earlier.push([await history({ tool: 'refund' }), await history({ tool: 'refund', keys: [order] })]);
  const { agent, ran } = refundsAgent({ tool: { prepare, index: ({ order }) => [order] } });
  const system = await startSystem(redis, { ...options, config: { agents: [agent], people, ...config } });
  const { runtime, host } = system;
  const refund = async (order, cents, more) => {
    const request = {
      text: `Refund ${order}`,
      agent: 'refunds',
      key: order,
      data: { order, cents },
      source: { kind: 'http' },
    };
    return (await runtime.start({ ...request, requester: { kind: 'system', id: 'shop' }, ...more }, wait)).thread;
  };
  const approve = (thread, comment) =>
    runtime.answer(thread.requests[0].id, lead, { decision: 'approve', comment }, wait);
  const archive = () => archiveEnded(host.store, { agents: ['refunds'], afterMs: -1_000 });
  return { ...system, store: host.store, ran, earlier, refund, approve, archive };
}

/** What any archive must do, wherever it keeps its files. */
export async function archiveStory(redis, settings) {
  const { refund, approve, archive, runtime, store, ran, earlier, config } = await refundsSystem(redis, {
    archive: settings,
  });
  const first = await refund('first', 10, { files: [{ name: 'receipt.txt', content: 'A receipt.' }] });
  const waiting = await refund('waiting', 9_000);
  expect(await archive()).toBe(1);
  const more = [
    await approve(await refund('approved', 9_000)),
    await refund('clerk', 10, { requester: { kind: 'person', id: 'clerk' } }),
  ];
  const listed = await store.list(everything);
  expect([listed.length, await archive()]).toEqual([4, 2]);

  const left = await store.client.keys(`*${config.prefix}*`);
  expect(
    left
      .filter((key) => /:thread:|:done|:effect:|:blob:/.test(key))
      .map((key) => key.split(':').at(-2))
      .sort(),
  ).toEqual(['blob', 'thread']);
  for (const thread of [first, waiting, ...more])
    expect(threadView(await runtime.threads.get(thread.id))).toEqual(threadView(thread));
  expect(String(await store.records.blob(first.files[0].hash))).toBe('A receipt.');
  const paged = [];
  for (let page = [undefined]; page.length > 0; paged.push(...page))
    page = await store.list({ ...everything, limit: 1, after: page[0] });
  expect(paged).toEqual(listed);
  expect(await store.list({ ...everything, within: [[tags.asked({ role: 'finance' })]] })).toHaveLength(2);

  expect([(await refund('clerk', 10, { requester: { kind: 'person', id: 'clerk' } })).id, ran.length]).toEqual([
    more[1].id,
    3,
  ]);
  await refund('first', 20, { key: 'again' });
  expect(earlier.at(-1).map((found) => found.map(({ input }) => input.order).sort())).toEqual([
    ['approved', 'clerk', 'first'],
    ['first'],
  ]);

  await runtime.message(first.id, first.requester, { text: 'Late news.', evenIfEnded: true });
  expect([
    await archive(),
    (await runtime.threads.get(first.id)).messages.length,
    (await store.list(everything)).length,
  ]).toEqual([2, 1, 5]);

  await erase(store, config, { thread: first.id });
  expect([await store.records.blob(first.files[0].hash), JSON.stringify(await store.archive.thread(first.id))]).toEqual(
    [undefined, expect.not.stringContaining('Refund')],
  );
  expect((await store.list({ any: [tags.effect('refund')], limit: 9 })).map(({ id }) => id)).not.toContain(first.id);
}
