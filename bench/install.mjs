// What it takes to install the package in an empty project, beside the peers' SDKs. It needs the npm registry.
//   npm run build && node bench/install.mjs [NAME…]
// Each install has an empty cache and runs no install scripts. Redis, Postgres and Temporal's server are not counted.
import { execFileSync, spawnSync } from 'node:child_process';
import { lstatSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

const readJson = (path) => JSON.parse(readFileSync(path, 'utf8'));
const megabytes = (bytes) => Number((bytes / 1e6).toFixed(1));
const { dependencies: pins } = readJson(join(import.meta.dirname, 'peers/package.json'));
const pinned = (...names) => names.map((name) => `${name}@${pins[name]}`);
const env = { ...process.env, DO_NOT_TRACK: '1', SCARF_ANALYTICS: 'false', npm_config_update_notifier: 'false' };
const folder = mkdtempSync(join(tmpdir(), 'outerloop-install-'));

function pack() {
  const args = ['pack', '--json', '--ignore-scripts', '--pack-destination', folder];
  const [packed] = JSON.parse(execFileSync('npm', args, { cwd: join(import.meta.dirname, '..'), env }));
  if (!packed.files.some(({ path }) => path.endsWith('.d.ts'))) throw new Error('Run "npm run build" first.');
  console.log(`The package: ${megabytes(packed.size)} MB packed, ${megabytes(packed.unpackedSize)} MB unpacked.`);
  return [join(folder, packed.filename)];
}

const CONTENDERS = {
  outerloop: pack,
  langgraph: () => pinned('@langchain/core', '@langchain/langgraph', '@langchain/langgraph-checkpoint-postgres'),
  temporal: () => ['activity', 'client', 'worker', 'workflow'].map((part) => `@temporalio/${part}@1`),
  restate: () => pinned('@restatedev/restate-sdk', '@restatedev/restate-server'),
};

function sizeOf(dir) {
  const files = readdirSync(dir, { recursive: true })
    .map((name) => lstatSync(join(dir, name)))
    .filter((entry) => entry.isFile());
  return { files: files.length, bytes: files.reduce((sum, { size }) => sum + size, 0) };
}

/** The processor time of the children that have ended, on Linux. */
function childSeconds() {
  if (process.platform !== 'linux') return Number.NaN;
  const [user, system] = readFileSync('/proc/self/stat', 'utf8').split(') ')[1].split(' ').slice(13).map(Number);
  return (user + system) / 100;
}

function install(name) {
  const [cwd, cache, specs] = [join(folder, name), join(folder, `${name}-cache`), CONTENDERS[name]()];
  mkdirSync(cwd);
  writeFileSync(join(cwd, 'package.json'), '{ "private": true }');
  const args = ['install', '--ignore-scripts', '--no-audit', '--no-fund', '--cache', cache, ...specs];
  const [began, spent] = [performance.now(), childSeconds()];
  const { status, stderr } = spawnSync('npm', args, { cwd, env, encoding: 'utf8' });
  const [seconds, cpuSeconds] = [(performance.now() - began) / 1_000, childSeconds() - spent];
  if (status !== 0) throw new Error(`${name} was not installed:\n${stderr}`);
  const { files, bytes } = sizeOf(join(cwd, 'node_modules'));
  const row = {
    packages: Object.keys(readJson(join(cwd, 'node_modules/.package-lock.json')).packages).length,
    files,
    installedMB: megabytes(bytes),
    seconds: Number(seconds.toFixed(1)),
    cpuSeconds: Number(cpuSeconds.toFixed(1)),
    warnings: stderr.match(/Unsupported engine|warn deprecated/g)?.length ?? 0,
  };
  for (const dir of [cwd, cache]) rmSync(dir, { recursive: true });
  return [name, row];
}

try {
  const names = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(CONTENDERS);
  const unknown = names.find((name) => !Object.hasOwn(CONTENDERS, name));
  if (unknown) throw new Error(`There is no "${unknown}". The names are: ${Object.keys(CONTENDERS).join(', ')}.`);
  console.table(Object.fromEntries(names.map(install)));
} finally {
  rmSync(folder, { recursive: true });
}
