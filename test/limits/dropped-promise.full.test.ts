import { createClient } from '@outerloop/client';
import { expect, test } from 'vitest';
import { makeProject } from '../support/processes.ts';
import { SECRET, useRedis } from '../support/system.ts';

const redis = useRedis();
const token = 'a-token-that-only-tests-use';
const CONFIG = `export default {
  systems: { shop: { token: '${token}' } },
  agents: [{ name: 'careless', description: 'Drops a promise.', prompt: 'None.', tools: [], playbook() {
    Promise.reject(new Error('Dropped.'));
    return { intent: 'done', input: { summary: 'Done.' } };
  } }],
};`;

test('a rejection that nothing awaits is logged, and the process goes on', async () => {
  const project = makeProject({ 'outerloop.config.mjs': CONFIG }, { REDIS_URL: redis.url, OUTERLOOP_SECRET: SECRET });
  const { url, output } = await project.start(['router', 'careless']);
  const start = () => createClient({ url, token, retries: 0 }).start({ text: 'Go.', agent: 'careless' }, { wait: 20 });
  await start();
  await expect.poll(output).toMatch(/Dropped\..*nothing was waiting for it/);
  expect((await start()).phase).toBe('done');
});
