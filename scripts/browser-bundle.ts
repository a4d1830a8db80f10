import { readFile } from 'node:fs/promises';
import { resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { type BuildOptions, build, type Plugin } from 'esbuild';

import { keepConstants } from './keep-constants.ts';

const PREFIX = 'inline-worker:';

/** A worker's bundle cannot contain its own text, so there the import resolves to `undefined`. */
const omitInlineWorker: Plugin = {
  name: 'omit-inline-worker',
  setup({ onResolve, onLoad }) {
    onResolve({ filter: /^inline-worker:/ }, ({ path }) => ({ path, namespace: 'omitted' }));
    onLoad({ filter: /./, namespace: 'omitted' }, () => ({ contents: 'export default undefined' }));
  },
};

/** libdeflate's loader imports Node's modules and reads its own URL. It needs neither, since its wasm is inline. */
const portableLibdeflate: Plugin = {
  name: 'portable-libdeflate',
  setup({ onResolve, onLoad }) {
    // It is bundled even where packages are external, so that an app's bundler gets the patched copy.
    onResolve({ filter: /^libdeflate$/ }, ({ path }) => ({ path: fileURLToPath(import.meta.resolve(path)) }));
    onLoad({ filter: /libdeflate\.wasm\.mjs$/ }, async ({ path }) => ({
      contents: (await readFile(path, 'utf8'))
        .replace(/(?<=ENVIRONMENT_IS_NODE=)[^;]+/, 'false')
        .replace(/require\("(fs|path)"\)/g, 'undefined')
        .replaceAll('import.meta.url', '"file:///"'),
    }));
  },
};

/** Resolves `inline-worker:./file.ts` to that module, bundled, as a string. */
const inlineWorker: Plugin = {
  name: 'inline-worker',
  setup({ onResolve, onLoad }) {
    onResolve({ filter: /^inline-worker:/ }, ({ path, resolveDir }) => ({
      // `path` appears in the output's comments, so the absolute path is passed in `pluginData`.
      path: path.slice(PREFIX.length),
      namespace: 'inline-worker',
      pluginData: resolve(resolveDir, path.slice(PREFIX.length)),
    }));
    onLoad({ filter: /./, namespace: 'inline-worker' }, async ({ pluginData: file }) => {
      const { outputFiles } = await build({
        entryPoints: [file],
        bundle: true,
        minify: true,
        write: false,
        plugins: [omitInlineWorker, keepConstants, portableLibdeflate],
      });
      return { contents: outputFiles[0].text, loader: 'text' };
    });
  },
};

/** The options shared by every browser bundle. */
export const BROWSER_BUNDLE = {
  bundle: true,
  format: 'esm',
  splitting: true,
  platform: 'browser',
  target: 'es2024',
  plugins: [inlineWorker, keepConstants, portableLibdeflate],
  logLevel: 'warning',
} satisfies BuildOptions;

/**
 * Babylon imports each shader lazily, which would split a page into 1,400 files that load one after another.
 * This keeps them in the bundle, still run only when needed, and leaves out those for WebGPU.
 */
const inlineBabylonImports: Plugin = {
  name: 'inline-babylon-imports',
  setup({ onLoad }) {
    onLoad({ filter: /@babylonjs[\\/].*\.js$/ }, async ({ path }) => {
      if (/(inspector|editor)[\\/]/.test(path.split('@babylonjs').at(-1) ?? '')) return undefined;
      const source = await readFile(path, 'utf8');
      const contents = source.replace(/\bimport\(("\.[^"]+")\)/g, (_, file: string) =>
        /wgsl/i.test(file) ? 'Promise.resolve({})' : `Promise.resolve().then(() => require(${file}))`,
      );
      return { contents };
    });
  },
};

/** The graph editors load a logo and a font from the web. Replaces both with empty data URLs, so that they open offline. */
const offlineEditors: Plugin = {
  name: 'offline-editors',
  setup({ onLoad }) {
    onLoad({ filter: /babylon\.\w+Editor\.js$/ }, async ({ path }) => ({
      contents: (await readFile(path, 'utf8'))
        .replace(
          /https:\/\/www\.babylonjs\.com\/Assets\/logo[\w-]*\.png/g,
          'data:image/svg+xml,%3Csvg xmlns=%22http://www.w3.org/2000/svg%22/%3E',
        )
        .replace(/https:\/\/use\.typekit\.net\/\w+\.css/g, 'data:text/css,'),
    }));
  },
};

/** The options for a page that bundles Babylon. */
export const PAGE_BUNDLE = {
  ...BROWSER_BUNDLE,
  loader: { '.html': 'copy' },
  minify: true,
  plugins: [...BROWSER_BUNDLE.plugins, offlineEditors, inlineBabylonImports],
} satisfies BuildOptions;
