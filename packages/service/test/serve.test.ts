import { expect, onTestFinished, test } from 'vitest';
import { freePort } from '../../../test/support/ports.ts';
import { startRedis } from '../../../test/support/redis.ts';
import { makeFolder } from '../../../test/support/repository.ts';
import { startSystem, useRedis } from '../../../test/support/system.ts';
import { refundsSystem } from '../../archive/test/stories.ts';
import { openClient, PATIENT } from '../../event-store/src/index.ts';

const redis = useRedis();

async function ownRedis(...commands) {
  const own = await startRedis();
  onTestFinished(own.stop);
  const client = openClient(own.url, PATIENT);
  for (const command of commands) await client.call(...command.split(' '));
  client.disconnect();
  return own;
}

test.each([
  [{ OUTERLOOP_SECRET: '' }, 'OUTERLOOP_SECRET: is not set'],
  [{ OUTERLOOP_SECRET: 'short' }, 'OUTERLOOP_SECRET: needs at least'],
  [{ REDIS_URL: '' }, 'REDIS_URL: is not set'],
  [{ PORT: 'http' }, 'PORT: must be a port number'],
  [{ PUBLIC_URL: 'example.com' }, 'PUBLIC_URL: must be'],
])('%j is refused by name', async (env, message) => {
  await expect(startSystem(redis, { env })).rejects.toThrow(message);
});

test('a Redis that can lose writes is refused, with what to change', async () => {
  const lossy = await ownRedis('config set appendfsync everysec maxmemory-policy allkeys-lru');
  await expect(startSystem(lossy)).rejects.toThrow(/set "appendfsync always".*set "maxmemory-policy noeviction"/s);
});

test('a Redis that hides its settings is used, and the log says what was not checked', async () => {
  const { logs } = await startSystem(await ownRedis('acl setuser default -config'));
  expect(logs.join()).toMatch(/could not be checked.*appendfsync always/);
  expect(logs.join()).not.toContain('appendonly yes');
});

test('a process waits for Redis, and is ready only while it is there', async () => {
  const own = await ownRedis();
  await own.kill();
  const PORT = String(await freePort());
  const status = (path) => () =>
    fetch(`http://127.0.0.1:${PORT}${path}`).then(
      (response) => response.status,
      () => 0,
    );
  const starting = startSystem(own, { env: { PORT } });
  await expect.poll(status('/healthz')).toBe(200);
  expect(await status('/readyz')()).toBe(503);
  await own.restart();
  await starting;
  expect(await status('/readyz')()).toBe(200);
  await own.kill();
  await expect.poll(status('/readyz')).toBe(503);
});

test("the log holds no secret of the environment's or the config's", async () => {
  const env = {
    SHOP_API_KEY: 'key-of-the-shop',
    DB: 'postgres://app:s3cret%21word@db/shop',
    JIRA_PROJECT_KEY: 'PAYMENTS',
  };
  const { host, logs } = await startSystem(redis, {
    env,
    config: { systems: { shop: { token: 'token-of-the-shop' } } },
  });
  host.log.warn({ err: new Error('key-of-the-shop, token-of-the-shop, s3cret!word') }, 'In PAYMENTS.');
  expect(JSON.parse(logs.at(-1))).toMatchObject({
    err: { message: '[secret], [secret], [secret]' },
    msg: 'In PAYMENTS.',
  });
});

test("a process with no PUBLIC_URL uses the router's", async () => {
  const { runtime, config } = await startSystem(redis);
  const own = await startSystem(redis, { config, env: { PUBLIC_URL: 'https://own.example.com' } });
  const router = ({ runtime }) => ({ start: () => runtime.route(async () => ({ refuse: 'No.' })) });
  await startSystem(redis, { config, services: [router], env: { PUBLIC_URL: 'https://agents.example.com/' } });
  await expect.poll(() => runtime.setup.publicUrl).toBe('https://agents.example.com');
  expect(own.runtime.setup.publicUrl).toBe('https://own.example.com');
});

test('a client that sends too large a body hears why, however much it still has to send', async () => {
  const service = ({ http }) => http.post('/upload', async () => ({})) && {};
  const { url } = await startSystem(redis, { services: [service] });
  const request = { method: 'POST', headers: { 'content-type': 'application/json' }, body: Buffer.alloc(30_000_000) };
  const response = await fetch(`${url}/upload`, request);
  expect([response.status, response.headers.get('connection') === 'close']).toEqual([413, false]);
  expect((await response.json()).detail).toContain('1048576 bytes');
});

test('a system that has had an archive does not start without it', async () => {
  const { refund, archive, config } = await refundsSystem(redis, { archive: { to: makeFolder() } });
  await refund('1', 10);
  await archive();
  await expect(startSystem(redis, { config: { prefix: config.prefix } })).rejects.toThrow('the config names none');
});
