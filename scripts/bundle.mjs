// Bundles the workspaces into dist/. The root package's dependencies stay outside. The vendors' SDKs are bundled too,
// as devDependencies: installed, they are many times the size of the code that runs.
import { mkdirSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { build } from 'esbuild';
import './console.mjs';
import { ENTRY_POINTS, licencesOf, manifest } from './tools.mjs';

const { outputFiles, metafile } = await build({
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
  metafile: true,
  // Some of those SDKs are CommonJS, and require Node's own modules.
  banner: {
    js: "import { createRequire as requireFrom } from 'node:module'; const require = requireFrom(import.meta.url);",
  },
  logLevel: 'warning',
});

// The folders in dist/ belong to other tasks.
mkdirSync('dist', { recursive: true });
for (const name of readdirSync('dist')) if (name.endsWith('.js')) rmSync(`dist/${name}`);
for (const { path, contents, text } of outputFiles) {
  writeFileSync(path, contents, { mode: text.startsWith('#!') ? 0o755 : 0o644 });
}
writeFileSync('dist/LICENSES.txt', licencesOf(metafile));
