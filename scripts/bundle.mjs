// Bundles the workspaces into dist/. Third-party packages stay outside, as the root package's dependencies.
import { mkdirSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { build } from 'esbuild';
import './console.mjs';
import { ENTRY_POINTS, manifest } from './tools.mjs';

const { outputFiles } = await build({
  entryPoints: { ...ENTRY_POINTS, cli: 'packages/cli/src/main.ts' },
  outdir: 'dist',
  write: false,
  bundle: true,
  splitting: true,
  format: 'esm',
  platform: 'node',
  target: 'node20',
  external: Object.keys({ ...manifest.dependencies, ...manifest.peerDependencies }),
  loader: { '.md': 'text' },
  logLevel: 'warning',
});

// The folders in dist/ belong to other tasks.
mkdirSync('dist', { recursive: true });
for (const name of readdirSync('dist')) if (name.endsWith('.js')) rmSync(`dist/${name}`);
for (const { path, contents, text } of outputFiles) {
  writeFileSync(path, contents, { mode: text.startsWith('#!') ? 0o755 : 0o644 });
}
