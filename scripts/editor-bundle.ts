import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { build, type Plugin } from 'esbuild';
import { BROWSER_BUNDLE } from './browser-bundle.ts';

/** The Editor redirects these names to its own copies. A second Babylon would fail silently. */
const editorExternals: Plugin = {
  name: 'editor-externals',
  setup({ onResolve }) {
    onResolve({ filter: /^@babylonjs\/core/ }, () => ({ path: 'babylonjs', external: true }));
    onResolve({ filter: /^@babylonjs\/materials/ }, () => ({ path: 'babylonjs-materials', external: true }));
    onResolve({ filter: /^(react($|\/)|react-dom|babylonjs-editor$)/ }, ({ path }) => ({
      path,
      external: true,
    }));
  },
};

/** Writes a directory that holds only the plugin, since the Editor reloads whenever any file in a plugin's directory changes. */
export async function buildEditorPlugin(directory: string): Promise<void> {
  await build({
    ...BROWSER_BUNDLE,
    entryPoints: ['plugin/hosts/editor/main.tsx'],
    outfile: join(directory, 'plugin.cjs'),
    format: 'cjs',
    splitting: false,
    target: 'node22',
    conditions: ['electron'],
    external: ['node:*'],
    plugins: [editorExternals, ...BROWSER_BUNDLE.plugins],
  });
  const { name, version, license } = JSON.parse(readFileSync('package.json', 'utf8'));
  writeFileSync(
    join(directory, 'package.json'),
    JSON.stringify({ name, version, license, main: 'plugin.cjs' }),
  );
}
