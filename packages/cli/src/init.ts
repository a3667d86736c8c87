import { execFileSync } from 'node:child_process';
import {
  appendFileSync,
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { messageOf, Refusal } from '@outerloop/core';
import { newSecret } from './dev/state.ts';
import { configIn, manifest, PACKAGE_ROOT } from './package.ts';

export const DEMO_REQUEST = 'deploy the latest backend to production';

/** The last two are exports, whole or broken off, which hold all that people wrote. */
const IGNORED = ['node_modules', '.env', '.outerloop', '**/*.jsonl.gz', '**/*.partial'];

/** Adds the lines that a file lacks. Of `NAME=value`, only the name counts. */
function addLines(file: string, lines: string[], mode = 0o644): void {
  const text = existsSync(file) ? readFileSync(file, 'utf8') : '';
  const nameOf = (line: string) => line.replace(/^export |=.*/gs, '').trim();
  const present = new Set(text.split('\n').map(nameOf));
  const added = lines.filter((line) => !present.has(nameOf(line))).map((line) => `${line}\n`);
  appendFileSync(file, (/[^\n]$/.test(text) ? '\n' : '') + added.join(''), { mode });
}

/** Packs the running package into the project, where `npm install` and an image build find this very version. */
function vendor(dir: string): string {
  const { scripts, workspaces, devDependencies, ...installable } = manifest();
  const stage = mkdtempSync(join(tmpdir(), 'outerloop-pack-'));
  try {
    for (const name of installable.files) cpSync(join(PACKAGE_ROOT, name), join(stage, name), { recursive: true });
    writeFileSync(join(stage, 'package.json'), JSON.stringify(installable, null, 2));
    execFileSync('npm', ['pack', '--silent', '--update-notifier=false'], { cwd: stage });
    const name = `outerloop-${installable.version}.tgz`;
    cpSync(join(stage, name), join(dir, 'vendor', name), { force: false });
    return `file:vendor/${name}`;
  } finally {
    rmSync(stage, { recursive: true, force: true });
  }
}

/** Writes a project into `dir`, and leaves alone the files that are already there. */
export function writeProject(dir: string, demo: boolean): void {
  const config = configIn(dir);
  if (config) throw new Refusal('conflict', `${dir} already holds a project (${config}). Name another folder.`);
  try {
    mkdirSync(dir, { recursive: true });
  } catch (error) {
    throw new Refusal('invalid', `DIR: cannot make the folder ${dir} (${messageOf(error)}).`);
  }
  if (!existsSync(join(dir, 'package.json'))) {
    const dependencies = demo ? undefined : { outerloop: vendor(dir) };
    const own = { private: true, type: 'module', scripts: { dev: 'outerloop dev' }, dependencies };
    writeFileSync(join(dir, 'package.json'), `${JSON.stringify(own, null, 2)}\n`);
  }
  addLines(join(dir, '.gitignore'), IGNORED);
  if (!demo) addLines(join(dir, '.dockerignore'), [...IGNORED, '.git']);
  const secrets = ['OUTERLOOP_TOKEN', 'LEAD_TOKEN', ...(demo ? ['ALERTS_SECRET'] : [])].map(
    (name) => `${name}=${newSecret()}`,
  );
  addLines(join(dir, '.env'), secrets, 0o600);
  cpSync(join(PACKAGE_ROOT, demo ? 'demo' : 'template'), dir, { recursive: true, force: false });
}

export function init(dir: string, { demo = false }: { demo?: boolean }): void {
  writeProject(dir, demo);
  const request = demo ? DEMO_REQUEST : 'refund order 1042';
  // A project's own copy is not on PATH.
  const command = existsSync(join(dir, 'node_modules/.bin/outerloop')) ? 'npx outerloop' : 'outerloop';
  console.log(`Wrote ${demo ? 'the demo' : 'a project with one agent'}. In ${resolve(dir)}, run:

  ${command} dev
  ${command} send "${request}"    (in another terminal)
`);
}
