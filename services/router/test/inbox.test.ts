import { Job, Queue } from 'bullmq';
import { expect, onTestFinished, test, vi } from 'vitest';
import { LARGE, noticesOf, SMALL, startRouter } from '../../../test/support/router.ts';
import { useRedis } from '../../../test/support/system.ts';

const redis = useRedis();

function inboxOf({ url }, prefix) {
  const queue = new Queue('inbox', { prefix: `{${prefix}}`, connection: { url } }).on('error', () => {});
  onTestFinished(() => queue.close());
  const finished = async ({ id }) => {
    await expect.poll(() => queue.getJobState(id), { timeout: 45_000 }).toMatch(/completed|failed/);
    return queue.getJob(id);
  };
  return { queue, finished };
}

test('1,000 jobs that were added while everything was down each run once', async () => {
  const { queue } = inboxOf(redis, 'backlog');
  const orders = Array.from({ length: 1_000 }, (_, n) => String(n));
  await queue.addBulk(orders.map((order) => ({ name: 'any', data: { ...SMALL, data: { order, cents: 1 } } })));
  const { ran } = await startRouter(redis, { prefix: 'backlog' });
  await expect.poll(() => queue.getCompletedCount(), { timeout: 50_000 }).toBe(1_000);
  await expect.poll(() => ran.length).toBe(1_000);
  expect(ran.map(({ order }) => order).sort()).toEqual(orders.sort());
});

test('a duplicate, and a job that is taken again, return the same thread', async () => {
  const { config, ran } = await startRouter(redis);
  const { queue, finished } = inboxOf(redis, config.prefix);
  const add = async (data) => finished(await queue.add('refund', data));
  const first = await add({ ...SMALL, idempotencyKey: 'k' });
  expect(first.returnvalue).toEqual({ threadId: expect.stringMatching(/^[\da-f]{24}$/) });
  expect((await add({ ...SMALL, idempotencyKey: 'k' })).returnvalue).toEqual(first.returnvalue);
  expect((await add({ ...LARGE, idempotencyKey: 'k' })).failedReason).toMatch(/already used for another request/);

  const keyless = await add(SMALL);
  const { returnvalue } = keyless;
  await keyless.retry('completed');
  expect((await finished(keyless)).returnvalue).toEqual(returnvalue);
  await expect.poll(() => ran.length).toBe(2);
});

test('an invalid job fails once with its cause, and blocks no other', async () => {
  const { config, host } = await startRouter(redis, { systems: { inbox: { owner: 'queues' } } });
  const { queue, finished } = inboxOf(redis, config.prefix);
  await queue.pause();
  const cases = [
    [{}, /^text: is required/],
    ['refund', /^data: must be a JSON object/],
    [{ text: 'x', agent: 'nobody' }, /^agent: there is no agent/],
    [{ text: 'x'.repeat(200_001) }, /^text: longer/],
    [{ text: 'x', requester: { kind: 'person', id: 'lead' } }, /"requester"/],
  ];
  const jobs = await queue.addBulk(cases.map(([data]) => ({ name: 'bad', data, opts: { attempts: 5 } })));
  const garbled = await queue.add('garbled', {});
  await host.redis.hset(queue.toKey(garbled.id), 'data', '{"text": NaN}');
  const good = await queue.add('good', SMALL);
  await queue.resume();

  expect((await finished(good)).returnvalue.threadId).toBeTruthy();
  for (const [index, job] of jobs.entries()) {
    expect(await finished(job)).toMatchObject({
      attemptsMade: 1,
      failedReason: expect.stringMatching(cases[index][1]),
    });
  }
  await expect.poll(() => queue.getJobState(garbled.id)).toBe('failed');
  await expect.poll(() => noticesOf({ host, config })).toMatchObject([{ to: { role: 'queues' } }]);
});

test('past its rate limit a job waits, and does not fail', async () => {
  const { config, ran } = await startRouter(redis, { systems: { inbox: { rateLimit: { calls: 2, perMs: 600_000 } } } });
  const { queue } = inboxOf(redis, config.prefix);
  await queue.addBulk([1, 2, 3].map(() => ({ name: 'refund', data: SMALL })));
  await expect.poll(() => queue.getJobCounts()).toMatchObject({ completed: 2, delayed: 1, failed: 0 });
  await expect.poll(() => ran.length).toBe(2);
});

test('a job whose completion could not be stored is taken again, and does not fail', async () => {
  const { host } = await startRouter(redis);
  const { queue, finished } = inboxOf(redis, host.config.prefix);
  const completing = vi.spyOn(Job.prototype, 'moveToCompleted');
  onTestFinished(() => completing.mockRestore());
  completing.mockRejectedValueOnce(new Error('Too many Cluster redirections.'));
  const { returnvalue } = await finished(await queue.add('job', SMALL));
  const [[first], [second]] = completing.mock.calls;
  expect([returnvalue, second]).toEqual([first, first]);
});
