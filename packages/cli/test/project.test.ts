import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { httpReply, startModelServer } from '../../../test/support/model-server.ts';
import { makeProject } from '../../../test/support/processes.ts';
import { startRedis } from '../../../test/support/redis.ts';
import { SECRET } from '../../../test/support/system.ts';

test("init keeps a folder's own files, and its project passes its evals and refunds after a yes", async () => {
  const own = { 'package.json': '{}', 'README.md': 'Mine.', '.env': 'LEAD_TOKEN=mine' };
  const project = makeProject(own);
  const read = (name) => readFileSync(join(project.dir, name), 'utf8');
  expect((await project.run(['init', '.'])).exitCode).toBe(0);
  expect([read('package.json'), read('README.md')]).toEqual(['{}', 'Mine.']);
  expect(read('.env')).toMatch(/^LEAD_TOKEN=mine\nOUTERLOOP_TOKEN=\w{64}\n$/);
  expect((await project.run(['init', '.'])).stderr).toContain('already holds a project');

  const [evals, doctor] = await Promise.all([project.run(['eval']), project.run(['doctor'])]);
  const { port } = await project.dev();
  expect([evals, doctor]).toMatchObject([{ exitCode: 0 }, { exitCode: 0 }]);
  const json = async (...args) => JSON.parse((await project.run([...args, '--json'], { PORT: String(port) })).stdout);
  const { requests } = await json('send', 'refund order 1042');
  expect(await json('answer', requests[0].id, 'approve', '--as', 'lead')).toMatchObject({ phase: 'done' });
  expect(JSON.parse(read('refunds.jsonl'))).toMatchObject({ order: '1042', cents: 9_000 });
  expect((await project.run(['export', 'all.jsonl.gz'])).stdout).toContain('Exported 1 thread,');
  const backup = read('all.jsonl.gz');
  expect(await project.run(['export', 'all.jsonl.gz'])).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining('--force'),
  });
  expect(read('all.jsonl.gz')).toBe(backup);
  expect((await project.run(['export', 'all.jsonl.gz', '--force'])).exitCode).toBe(0);
  expect(read('all.jsonl.gz')).not.toBe(backup);
  expect(read('.gitignore')).toContain('*.jsonl.gz\n');
  expect((await project.run(['erase', '--thread', requests[0].id.slice(0, 8)])).stderr).toContain('the whole id');
});

test('only its owner can read the tokens that init writes', async () => {
  const project = makeProject();
  await project.run(['init', '--demo', 'new/demo']);
  expect(statSync(join(project.dir, 'new/demo/.env')).mode & 0o077).toBe(0);
  expect(readFileSync(join(project.dir, 'new/demo/.gitignore'), 'utf8')).toContain('.env\n');
});

test('init names the command as it can be run', async () => {
  const project = makeProject({ 'package.json': '{}', 'node_modules/.bin/outerloop': '' });
  expect((await project.run(['init', '.'])).stdout).toContain(`In ${project.dir}, run:\n\n  npx outerloop dev`);
});

test('doctor notes the tokens whose variables are not set, and the roles that nobody holds', async () => {
  const config = `export default {
    people: { lead: { email: 'lead@example.com', roles: ['ops'], token: process.env.UNSET }, cfo: { email: 'cfo@example.com' } },
    systems: { shop: { token: process.env.UNSET, owner: 'opps' }, inbox: { owner: 'ops' } },
    requests: { escalate: { to: 'board', afterMs: 1000 } },
  };`;
  const { stdout } = await makeProject({ 'outerloop.config.mjs': config }).run(['doctor']);
  expect(stdout).toMatch(/note +tokens .*: people\.lead\.token, systems\.shop\.token\. /);
  expect(stdout).toContain('Nobody holds "opps" (systems.shop.owner), "board" (requests.escalate.to).');
});

test('doctor reports every fault with its fix, and no secret', async () => {
  const redis = await startRedis(['--appendonly', 'no']);
  onTestFinished(redis.stop);
  const key = 'sk-a-key-that-is-wrong';
  const model = await startModelServer(() => httpReply(401, { error: { message: `Incorrect API key: ${key}` } }));
  const config = `export default {
    agents: [{ name: 'a', description: 'A.', prompt: new URL('./gone.md', import.meta.url), tools: [] }],
    people: { lead: { token: process.env.UNSET }, cfo: { email: 'cfo@example.com' } },
    email: { from: 'approvals@example.com' },
  };`;
  const env = { REDIS_URL: redis.url, OUTERLOOP_SECRET: SECRET, OPENAI_API_KEY: key, ...model.env };
  const { exitCode, stdout } = await makeProject({ 'outerloop.config.mjs': config }, env).run(['doctor', '--json']);
  const failures = JSON.parse(stdout).filter(({ status }) => status === 'fail');
  expect(Object.fromEntries(failures.map(({ name, detail }) => [name, detail]))).toEqual({
    people: expect.stringContaining('for lead.'),
    redis: expect.stringContaining('set "appendonly yes"'),
    'agent a': expect.stringContaining('gone.md'),
    model: expect.stringContaining('OPENAI_API_KEY'),
    'mail out': expect.stringContaining('SMTP_URL'),
  });
  expect([exitCode, stdout.includes(key)]).toEqual([1, false]);
});
