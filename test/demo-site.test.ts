import { once } from 'node:events';
import { cpSync, readdirSync, readFileSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, onTestFinished, test } from 'vitest';
import { log } from '../demo/infra/log.mjs';
import { isListening, ROOT } from './support/processes.ts';
import { makeFolder } from './support/repository.ts';

/** A fetch can hang when its server ends just as it connects, as a restarting service does. */
const versionAt = async (url) => (await (await fetch(url, { signal: AbortSignal.timeout(2_000) })).json()).version;

/** Starts the demo's service from a process of its own, as `outerloop dev` does. */
async function startSite(dir) {
  const script = `const { url } = await (await import('./outerloop.dev.mjs')).default(); console.log(url); process.stdin.resume();`;
  const owner = execa(process.execPath, ['--input-type=module', '-e', script], { cwd: dir, reject: false });
  const kill = () => owner.kill('SIGKILL');
  onTestFinished(kill);
  const ended = owner.then(({ exitCode, stderr }) => `It ended with ${exitCode}. ${stderr}`);
  const url = String(await Promise.race([once(owner.stdout, 'data'), ended])).trim();
  expect(url).toMatch(/^http:/);
  return { url, kill };
}

test('demos run side by side, end with their process, and keep their data', async () => {
  const [dir, copy] = [makeFolder(), makeFolder()];
  cpSync(join(ROOT, 'demo'), dir, { recursive: true });
  const first = await startSite(dir);
  // A copy starts out with the same ports.
  cpSync(dir, copy, { recursive: true, verbatimSymlinks: true });
  const second = await startSite(copy);

  await execa(process.execPath, ['infra/deploy.mjs', 'production', 'v0.11.0-rc.1', 'v0.11.0-rc.1'], { cwd: dir });
  await expect.poll(() => versionAt(first.url)).toBe('v0.11.0-rc.1');
  expect(await versionAt(second.url)).toBe('v0.9.0');
  const get = (path) => fetch(new URL(path, first.url));
  expect([(await get('/health')).status, (await get('/orders?customer=101')).status]).toEqual([200, 500]);
  expect(await (await get('/metrics')).text()).toMatch(/^http_requests_total\{.*route="\/orders",status="500"\} \d+$/m);
  const logged = () => readFileSync(join(dir, '.outerloop/demo/production/backend.log'), 'utf8');
  await expect.poll(logged).toMatch(/gateway timed out.*TypeError/s);

  first.kill();
  const port = Number(new URL(first.url).port);
  await expect.poll(() => Promise.all([port, port - 1, port - 2].map(isListening))).toEqual([false, false, false]);
  expect(await versionAt((await startSite(dir)).url)).toBe('v0.11.0-rc.1');
});

test('a log is rotated at 8 MB, and one old copy is kept', () => {
  const dir = makeFolder();
  const path = join(dir, 'backend.log');
  const [FULL, linesIn] = [8 * 2 ** 20, (file) => readFileSync(file, 'utf8').replaceAll('\0', '')];
  log(path, 'first');
  truncateSync(path, FULL - 1);
  log(path, 'second');
  expect(readdirSync(dir)).toEqual(['backend.log']);
  log(path, 'third');
  expect([linesIn(`${path}.1`), linesIn(path)]).toEqual(['first\nsecond\n', 'third\n']);
  truncateSync(path, FULL);
  log(path, 'fourth');
  expect([readdirSync(dir).length, linesIn(`${path}.1`), linesIn(path)]).toEqual([2, 'third\n', 'fourth\n']);
});
