// Builds the console into dist/console. Its files are named by their content and stored compressed.
import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { basename } from 'node:path';
import { gzipSync } from 'node:zlib';
import { build } from 'esbuild';

const [SOURCE, OUT] = ['packages/console/web', 'dist/console'];

const { outputFiles, metafile } = await build({
  entryPoints: [`${SOURCE}/main.tsx`, `${SOURCE}/icon.svg`],
  entryNames: '[name]-[hash]',
  outdir: OUT,
  write: false,
  bundle: true,
  splitting: true,
  minify: true,
  metafile: true,
  format: 'esm',
  target: ['chrome111', 'firefox115', 'safari16.4'],
  loader: { '.svg': 'copy', '.woff2': 'file' },
  logLevel: 'warning',
});

rmSync(OUT, { recursive: true, force: true });
mkdirSync(OUT, { recursive: true });
let page = readFileSync(`${SOURCE}/index.html`, 'utf8');
for (const { path, contents } of outputFiles) {
  writeFileSync(`${path}.gz`, gzipSync(contents));
  page = page.replace(`assets/${basename(path).replace(/-\w+\./, '.')}`, `assets/${basename(path)}`);
}
writeFileSync(`${OUT}/index.html`, page);

// The libraries and the font are shipped inside these files, so their licences go with them.
const folders = Object.keys(metafile.inputs).flatMap(
  (path) => /.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? [],
);
const licences = [...new Set(folders)].sort().flatMap((folder) =>
  readdirSync(folder)
    .filter((name) => /^licen[cs]e/i.test(name))
    .map((name) => `# ${folder.split('node_modules/').at(-1)}\n\n${readFileSync(`${folder}/${name}`, 'utf8')}`),
);
writeFileSync(`${OUT}/LICENSES.txt`, licences.join('\n\n'));
