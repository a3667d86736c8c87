import { describe, expect, onTestFinished, test } from 'vitest';
import { freePort } from '../../../test/support/ports.ts';
import { makeProject } from '../../../test/support/processes.ts';
import { startRedis } from '../../../test/support/redis.ts';
import { SECRET } from '../../../test/support/system.ts';

const EMPTY = { 'outerloop.config.mjs': 'export default {};' };
const refusal = (...parts) => ({
  exitCode: 1,
  stderr: expect.toSatisfy((text) => parts.every((part) => text.includes(part)) && !text.includes('node:internal')),
});

async function projectOn(redisArgs) {
  const redis = await startRedis(redisArgs);
  onTestFinished(redis.stop);
  return makeProject(EMPTY, { REDIS_URL: redis.url, OUTERLOOP_SECRET: SECRET, PORT: '0' });
}

describe('start refuses', () => {
  test('a missing secret and Redis, naming both', async () => {
    const result = await makeProject(EMPTY).run(['start', 'router']);
    expect(result).toMatchObject(refusal('REDIS_URL: is not set', 'OUTERLOOP_SECRET: is not set', 'openssl rand'));
  });

  test('a Redis that can lose writes, and says what to change', async () => {
    const project = await projectOn(['--appendfsync', 'everysec', '--maxmemory-policy', 'allkeys-lru']);
    const result = await project.run(['start', 'router']);
    expect(result).toMatchObject(refusal('set "appendfsync always"', 'set "maxmemory-policy noeviction"'));
  });

  test.each([
    ['no config', {}, ['outerloop init']],
    ['an unknown service', { 'outerloop.config.mjs': 'export default {};' }, ['no service "nope"', 'router, notifier']],
    [
      'a wrong field',
      { 'outerloop.config.ts': "export default { people: { a: { email: 'x' } } };" },
      ['people.a.email'],
    ],
    ['a misspelt field', { 'outerloop.config.mjs': 'export default { peeple: {} };' }, ['peeple']],
    ['no default export', { 'outerloop.config.ts': 'export const agents = [];' }, ['no default export']],
    ['a syntax error', { 'outerloop.config.ts': '\nexport default {;' }, ['outerloop.config.ts:2']],
    ['a throw', { 'outerloop.config.ts': '\n\nexport default nothing;' }, ['nothing is not defined', 'config.ts:3']],
  ])('%s', async (_, files, parts) => {
    expect(await makeProject(files).run(['start', 'nope'])).toMatchObject(refusal(...parts));
  });
});

test('where Redis hides its settings, start says what it could not check', async () => {
  const project = await projectOn(['--rename-command', 'CONFIG', '']);
  const router = await project.start(['router']);
  expect(router.output()).toMatch(/could not be checked.*appendfsync always/);
  expect(await router.stop()).toEqual({ exitCode: 0 });
});

test('a command that reaches a process with no router says where to point it', async () => {
  const project = await projectOn([]);
  const { url } = await project.start(['notifier']);
  expect(await project.run(['list'], { OUTERLOOP_URL: url })).toMatchObject(refusal('outerloop start router'));
});

test('the environment wins over .env, and a process that waits for Redis is alive, not ready, and stops at once', async () => {
  const [port, redisPort] = [await freePort(), await freePort()];
  const dotEnv = `REDIS_URL=redis://127.0.0.1:${redisPort}\nOUTERLOOP_SECRET=${SECRET}\nPORT=${await freePort()}\n`;
  const router = makeProject({ ...EMPTY, '.env': dotEnv }).spawn(['start', 'router'], { PORT: String(port) });
  const statusOf = async (path) => (await fetch(`http://127.0.0.1:${port}${path}`).catch(() => ({}))).status;
  await expect.poll(() => statusOf('/healthz')).toBe(200);
  expect(await statusOf('/readyz')).toBe(503);
  expect(await makeProject().run(['list'], { PORT: String(port) })).toMatchObject(refusal('Redis is not available'));
  expect(await router.stop()).toEqual({ exitCode: 0 });
});
