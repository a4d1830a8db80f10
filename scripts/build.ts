/** Builds `dist/`. With `--types`, it writes the library's declarations too. With `--clean`, no earlier file remains. */
import { execFileSync } from 'node:child_process';
import { cpSync, mkdtempDisposableSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'esbuild';
import { BROWSER_BUNDLE, PAGE_BUNDLE } from './browser-bundle.ts';
import { buildEditorPlugin } from './editor-bundle.ts';
import { keepConstants } from './keep-constants.ts';
import { publishBuild } from './publish-build.ts';

const DAY_MILLISECONDS = 24 * 60 * 60 * 1000;

process.chdir(join(import.meta.dirname, '..'));
// `npx farfield` builds too, perhaps while `npm start` serves `dist/`, so the build is staged and then moved there.
using staging = mkdtempDisposableSync('.build-');

const LIBRARY_ENTRY_POINTS = { index: 'loaders/index.ts', data: 'loaders/data.ts', gltf: 'loaders/gltf.ts' };
const PAGE_OPTIONS = { ...PAGE_BUNDLE, outdir: join(staging.path, 'pages') };
await Promise.all([
  build({
    entryPoints: {
      ...LIBRARY_ENTRY_POINTS,
      node: 'services/index.ts',
      cli: 'cli/main.ts',
      worker: 'loaders/platforms/node/worker.ts',
      'operation-worker': 'services/runners/operation-worker.ts',
      'build-worker': 'services/mod/build-worker.ts',
      'island-worker': 'examples/island/island-worker.ts',
    },
    outdir: join(staging.path, 'node'),
    bundle: true,
    format: 'esm',
    splitting: true,
    platform: 'node',
    plugins: [keepConstants],
    packages: 'external',
    logLevel: 'warning',
  }),
  build({
    ...BROWSER_BUNDLE,
    entryPoints: LIBRARY_ENTRY_POINTS,
    outdir: join(staging.path, 'browser'),
    packages: 'external',
  }),
  build({
    ...PAGE_OPTIONS,
    entryPoints: ['plugin/pages/shot/shot-page.ts', 'plugin/pages/shot/shot.html'],
    splitting: false,
  }),
  build({
    ...PAGE_OPTIONS,
    entryPoints: [
      'plugin/hosts/workbench/workbench-page.ts',
      'plugin/hosts/workbench/workbench.html',
      'plugin/hosts/workbench/workbench.css',
    ],
  }),
  build({
    ...PAGE_OPTIONS,
    entryPoints: ['plugin/pages/report/report-page.ts', 'plugin/pages/report/report.css'],
    splitting: false,
  }),
  buildEditorPlugin(join(staging.path, 'editor')),
]);

cpSync('examples/island/shot', join(staging.path, 'node/shot'), { recursive: true });

// The lzma-js package has no entry point and is 20 MB, so only its one script ships, with its licence at its head.
const lzmaJs = readFileSync(new URL(import.meta.resolve('lzma-js/src/lzma.js')), 'utf8');
writeFileSync(join(staging.path, 'node/lzma-js.cjs'), `${lzmaJs}\nmodule.exports = LZMA;\n`);

if (process.argv.includes('--types')) {
  execFileSync(
    process.execPath,
    [
      'node_modules/typescript/bin/tsc',
      '--project',
      'tsconfig.types.json',
      '--outDir',
      join(staging.path, 'types'),
    ],
    {
      stdio: 'inherit',
    },
  );
}

const isClean =
  process.argv.includes('--clean') || ['pack', 'publish'].includes(process.env.npm_command ?? '');
await publishBuild(staging.path, 'dist', isClean ? 0 : DAY_MILLISECONDS);
