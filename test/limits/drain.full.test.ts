import { createClient } from '@outerloop/client';
import { expect, test } from 'vitest';
import { makeProject } from '../support/processes.ts';
import { SECRET, useRedis } from '../support/system.ts';

const redis = useRedis();

// Each payment takes its seconds from the moment of the signal, so a slow start of the test changes nothing.
const CONFIG = `
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { defineAgent, defineConfig, defineTool } from 'outerloop';
import { z } from 'zod';

const pay = defineTool({
  name: 'pay',
  description: 'Pays slowly.',
  input: z.object({ seconds: z.number() }),
  effect: 'once',
  timeoutMs: 200_000,
  policy: () => 'allow',
  async run({ seconds }) {
    const stopped = once(process, 'SIGTERM');
    console.log('paying');
    await stopped;
    await sleep(seconds * 1000);
    return 'paid';
  },
});
const playbook = ({ data, actions }) =>
  actions.length === 0 ? { intent: 'pay', input: data } : { intent: 'done', input: { summary: actions[0].outcome } };

export default defineConfig({
  agents: [defineAgent({ name: 'payer', description: 'Pays.', prompt: 'Pay.', tools: [pay], playbook })],
  people: { admin: { roles: ['admin'], token: 'token-of-admin' } },
});`;

test('after SIGTERM a step gets 25 s: one that needs less is recorded, and one that needs more goes to a person', async () => {
  const project = makeProject({ 'outerloop.config.mjs': CONFIG }, { REDIS_URL: redis.url, OUTERLOOP_SECRET: SECRET });
  const [router, worker] = await Promise.all([project.start(['router']), project.start(['payer'])]);
  const admin = createClient({ url: router.url, token: 'token-of-admin' });
  const threads = await Promise.all(
    [24, 28].map((seconds) => admin.start({ text: 'Pay.', agent: 'payer', data: { seconds } })),
  );
  await expect.poll(() => worker.output().match(/^paying$/gm)).toHaveLength(2);

  const stopped = worker.stop();
  const next = await project.start(['payer']);
  expect(await stopped).toEqual({ exitCode: 0 });

  const [inTime, tooSlow] = await Promise.all(threads.map(({ id }) => admin.thread(id, { wait: 60 })));
  expect(inTime).toMatchObject({ phase: 'done', result: { summary: 'succeeded' } });
  expect(tooSlow).toMatchObject({ phase: 'waiting', requests: [{ kind: 'outcome_unknown' }] });
  expect(next.output()).not.toMatch(/^paying$/m);
});
