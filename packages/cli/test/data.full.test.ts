import { expect, onTestFinished, test } from 'vitest';
import { freePort } from '../../../test/support/ports.ts';
import { makeProject } from '../../../test/support/processes.ts';
import { startRedis } from '../../../test/support/redis.ts';
import { LARGE, startRouter } from '../../../test/support/router.ts';
import { SECRET, useRedis } from '../../../test/support/system.ts';

const redis = useRedis();

test('an export goes through a pipe, and doctor knows an import that a full Redis broke off', async () => {
  const { as, host } = await startRouter(redis, { prefix: 'outerloop' });
  const { id } = await as('clerk').start(LARGE, { wait: 30 });
  const env = { OUTERLOOP_SECRET: SECRET, PORT: String(await freePort()) };
  const project = makeProject({ 'outerloop.config.mjs': 'export default { agents: [] };' }, env);
  const { stdout: input, stderr } = await project.run(
    ['export', '-'],
    { REDIS_URL: redis.url },
    { encoding: 'buffer', stripFinalNewline: false },
  );
  expect(String(Buffer.from(stderr))).toContain('Exported 1 thread');

  const empty = await startRedis(['--maxmemory', '1']);
  onTestFinished(empty.stop);
  const run = (...args) => project.run(args, { REDIS_URL: empty.url }, { input });
  expect(await run('import', '-')).toMatchObject({
    exitCode: 1,
    stderr: expect.stringMatching(/^Redis is not available: OOM.*$/m),
  });
  expect((await run('doctor')).stdout).toMatch(/fail +data +The import .* has not finished/);

  await project.launch('redis-cli', ['-u', empty.url, 'config', 'set', 'maxmemory', '0']).exited;
  expect((await run('import', '-')).stdout).toContain('Imported 1 thread');
  const restored = await startRouter(empty, { prefix: 'outerloop' });
  expect(await restored.host.store.read(id)).toEqual(await host.store.read(id));
});
