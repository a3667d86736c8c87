import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { openClient, PATIENT } from '@outerloop/event-store';
import { notifier } from '@outerloop/notifier';
import { router } from '@outerloop/router';
import { expect, onTestFinished, test } from 'vitest';
import { startRedis } from '../support/redis.ts';
import { refundsAgent } from '../support/refunds.ts';
import { LARGE, noticesOf, SMALL, startRouter } from '../support/router.ts';
import { startSystem, useRedis } from '../support/system.ts';

const redis = useRedis();

async function ownRedis(...args) {
  const own = await startRedis(args);
  const client = openClient(own.url, PATIENT).on('error', () => {});
  onTestFinished(() => client.disconnect() ?? own.stop());
  return { ...own, client };
}

/** A way to Redis that breaks the connection in place of the first request that matches each pattern. */
async function breakingAt(port, ...patterns) {
  const server = createServer((client) => {
    const target = connect(port, '127.0.0.1');
    client.on('data', (bytes) => {
      const index = patterns.findIndex((pattern) => pattern.test(bytes));
      if (index < 0) return target.write(bytes);
      patterns.splice(index, 1);
      client.destroy();
    });
    target.pipe(client);
    for (const socket of [client, target])
      socket.on('error', () => {}).on('close', () => client.destroy() && target.destroy());
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  return { url: `redis://127.0.0.1:${server.address().port}`, patterns };
}

test('a process that loses Redis at every step of its start waits, says so, and then works', async () => {
  const way = await breakingAt(redis.port, /\btime\b/, /appendfsync/, /:blob:/, /:agents\b/, /:public-url/, /:inbox:/);
  const { as, ran, logs, host, url } = await startRouter(way);
  expect(logs.join()).toContain(`Waiting for it at ${way.url.slice(8)}.`);
  expect(logs.join()).not.toContain('could not be checked');
  await expect.poll(() => way.patterns).toEqual([]);
  expect((await as('shop').start(SMALL, { wait: 20 })).phase).toBe('done');
  expect([ran.length, await host.store.records.get('public-url')]).toEqual([1, url]);
});

test('unsafe settings are refused even if Redis is lost while they are read', async () => {
  const lossy = await ownRedis('--appendfsync', 'everysec');
  await expect(startSystem(await breakingAt(lossy.port, /appendfsync/))).rejects.toThrow('set "appendfsync always"');
});

test('a queue works after Redis was lost at its first use', async () => {
  const way = await breakingAt(redis.port);
  const system = await startSystem(way);
  const notify = () => system.runtime.setup.notify({ to: { role: 'admin' }, title: 'Hello', text: '' });
  way.patterns.push(/^\*1\r\n\$4\r\ninfo|:notices/);
  await expect(notify()).rejects.toThrow('Redis is not available');
  await expect.poll(() => notify().then(() => 'sent', String)).toBe('sent');
  expect(await noticesOf(system)).toHaveLength(1);
});

test.each([
  ['a wrong password', 'redis://:wrong@HOST', /WRONGPASS.*Correct its user and password/],
  ['no password', 'redis://HOST', /NOAUTH.*Correct its user and password/],
  ['a database that does not exist', 'redis://:right@HOST/99', /out of range.*Correct its database/],
  ['a wrong password for a cluster', 'redis+cluster://:wrong@HOST', /WRONGPASS.*Correct its user and password/],
  ['a cluster that is none', 'redis+cluster://:right@HOST', /no cluster: start the address with redis:/],
  ['a user without our keys', 'redis://narrow:right@HOST', /NOPERM.*Give its user/],
])('%s stops the start at once', async (_, url, message) => {
  const guarded = await ownRedis('--requirepass', 'right', '--user', 'narrow', 'on', '>right', '~other:*', '+@all');
  const config = { agents: [refundsAgent().agent] };
  await expect(startSystem({ url: url.replace('HOST', `127.0.0.1:${guarded.port}`) }, { config })).rejects.toThrow(
    message,
  );
});

test('past its memory limit Redis still lets every service start, and finish a thread with a large result', async () => {
  const own = await ownRedis();
  const agents = (prompt) => [
    refundsAgent({ tool: { run: () => randomBytes(200_000).toString('hex') }, prompt }).agent,
  ];
  const before = await startRouter(own, { agents: agents('Old.') });
  const { requests } = await before.as('shop').start(LARGE, { wait: 20 });
  await before.stop(1_000);
  await own.client.config('SET', 'maxmemory', 1);

  const config = { ...before.given, agents: agents('New.') };
  const { as, runtime } = await startRouter(own, config, { services: [router, notifier] });
  await expect(as('shop').start(SMALL)).rejects.toThrow('memory limit');
  const ended = await as('lead').answer(requests[0].id, { decision: 'approve' }, { wait: 20 });
  expect([ended.result.summary, (await runtime.workers()).get('refunds')]).toEqual(['The refund succeeded.', 1]);
  await as('admin').stopAgent('refunds');
  expect(await runtime.setup.store.stopped()).toEqual(['refunds']);

  // Queues that cannot move a job must not ask again without a pause.
  const refused = async () => Number(/errorstat_OOM:count=(\d+)/.exec(await own.client.info('errorstats'))[1]);
  const [first, began] = [await refused(), Date.now()];
  await expect.poll(refused).toBeGreaterThan(first + 2);
  expect((await refused()) - first).toBeLessThan(20 + (Date.now() - began) / 50);
});
