// What the npm scripts share. It imports only Node's own modules, since it runs before anything is installed.
import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

export const ROOT = join(import.meta.dirname, '..');

const readJson = (path) => JSON.parse(readFileSync(join(ROOT, path), 'utf8'));
export const manifest = readJson('package.json');

/** The source of each export, by its name in dist/. The declarations' folders mirror the source's. */
export const ENTRY_POINTS = Object.fromEntries(
  Object.values(manifest.exports)
    .filter((target) => target.types)
    .map((target) => [
      target.default.replace(/^\.\/dist\/|\.js$/g, ''),
      target.types.replace('./dist/types/', '').replace(/\.d\.ts$/, '.ts'),
    ]),
);

export const binOf = (name, command = name) =>
  join(ROOT, 'node_modules', name, readJson(`node_modules/${name}/package.json`).bin[command]);

/** Runs a step, and exits if it fails. Its output goes to standard error, since `npm pack` owns the other. */
function run(program, args, env) {
  const options = { cwd: ROOT, stdio: ['ignore', 2, 2], env: { ...process.env, ...env } };
  const { status, error } = spawnSync(program, args, options);
  if (error) throw error;
  if (status !== 0) process.exit(status ?? 1);
}

/** Runs `npm ci` if a dependency or a workspace is not installed as the lock file has it. */
export function installMissing() {
  const { packages } = readJson('package-lock.json');
  const needed = Object.keys(packages).filter((path) => path.includes('node_modules/') && !packages[path].optional);
  const isInstalled = (path) =>
    existsSync(join(ROOT, path, 'package.json')) && readJson(`${path}/package.json`).version === packages[path].version;
  if (needed.every(isInstalled)) return;
  console.error('Installing dependencies…');
  const args = ['ci', '--include=dev', '--ignore-scripts', '--dry-run=false', '--no-audit', '--no-fund'];
  const npm = process.env.npm_execpath;
  run(npm ? process.execPath : 'npm', npm ? [npm, ...args] : args);
}

/** Runs tasks of turbo.json. Those whose inputs have not changed come from the cache. */
export function turbo(...tasks) {
  const env = { TURBO_TELEMETRY_DISABLED: '1', DO_NOT_TRACK: '1' };
  run(
    process.execPath,
    [binOf('turbo'), 'run', ...tasks, '--filter=//', '--output-logs=errors-only', '--continue'],
    env,
  );
}
