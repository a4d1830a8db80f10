import assert from 'node:assert/strict';
import { globSync, readFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import { test } from 'node:test';
import { ROOT } from './support/files.ts';

const LOWER_LAYERS = ['services', 'loaders', 'materials', 'core'];
/** Besides itself. */
const ALLOWED_IMPORTS = {
  core: [],
  materials: ['core'],
  loaders: ['materials', 'core'],
  services: ['loaders', 'materials', 'core'],
  plugin: LOWER_LAYERS,
  examples: [...LOWER_LAYERS, 'scripts'],
  cli: [...LOWER_LAYERS, 'examples', 'package.json'],
};

const FILES = globSync(`{${Object.keys(ALLOWED_IMPORTS)}}/**/*.{ts,tsx}`, { cwd: ROOT }).map((file) =>
  file.replaceAll('\\', '/'),
);
const readSource = (file) => readFileSync(join(ROOT, file), 'utf8');
const getLayer = (path) => path.split('/')[0];

/** `target` is the imported file's path, unless a package is imported. */
const IMPORTS = FILES.flatMap((file) =>
  [...readSource(file).matchAll(/(?:\bfrom |\bimport[ (]\s*)'([^']+)'/g)].map(([, specifier]) => ({
    file,
    specifier,
    target: specifier.startsWith('.') ? posix.join(posix.dirname(file), specifier) : undefined,
  })),
);

/** Returns the nodes of one cycle among `[from, to]` edges, or `undefined`. */
function findCycle(edges) {
  const edgesByNode = Map.groupBy(
    edges.filter(([from, to]) => from !== to),
    ([from]) => from,
  );
  const acyclicNodes = new Set();
  const visit = (node, path) => {
    if (path.includes(node)) return [...path.slice(path.indexOf(node)), node];
    if (acyclicNodes.has(node)) return undefined;
    const cycle = (edgesByNode.get(node) ?? [])
      .values()
      .map(([, to]) => visit(to, [...path, node]))
      .find(Boolean);
    acyclicNodes.add(node);
    return cycle;
  };
  return edgesByNode
    .keys()
    .map((node) => visit(node, []))
    .find(Boolean);
}

function listImporters(isMatch) {
  return [...new Set(IMPORTS.filter(isMatch).map(({ file }) => file))].sort();
}

for (const [layer, allowed] of Object.entries(ALLOWED_IMPORTS)) {
  test(`${layer} imports only from ${[layer, ...allowed].join(', ')}`, () => {
    const importedLayers = IMPORTS.filter(({ file }) => getLayer(file) === layer).flatMap(
      ({ file, specifier, target }) => {
        const imported = specifier === '#platform' ? 'loaders' : target && getLayer(target);
        return imported ? [{ file, imported }] : [];
      },
    );
    assert.ok(importedLayers.length > 0);
    assert.deepEqual(
      importedLayers.filter(({ imported }) => imported !== layer && !allowed.includes(imported)),
      [],
    );
  });
}

test('no files, and no directories, import each other in a cycle, not even for types', () => {
  assert.deepEqual(
    findCycle([
      ['a', 'b'],
      ['b', 'c'],
      ['c', 'b'],
    ]),
    ['b', 'c', 'b'],
  );
  const edges = IMPORTS.flatMap(({ file, target }) => (target ? [[file, target]] : []));
  assert.equal(findCycle(edges), undefined);
  assert.equal(findCycle(edges.map((edge) => edge.map(posix.dirname))), undefined);
});

test("only the registries of games, and the public export of a swatch's parser, import Forza's code", () => {
  const isForza = (path) => path?.startsWith('core/games/forza/');
  assert.deepEqual(
    listImporters(({ file, target }) => isForza(target) && !isForza(file) && getLayer(file) !== 'examples'),
    ['core/games/doctor-registry.ts', 'core/games/registry.ts', 'loaders/data.ts'],
  );
});

test('core imports no Babylon or Node module, and uses no global of the DOM or Node', () => {
  assert.deepEqual(
    listImporters(
      ({ file, specifier }) => getLayer(file) === 'core' && /^(@babylonjs|node:)/.test(specifier),
    ),
    [],
  );
  const hostGlobal = /\b(document\.[a-z]\w{2,}|globalThis\b|navigator\.|process\.|Buffer\.|fetch\()/;
  assert.deepEqual(
    FILES.filter((file) => getLayer(file) === 'core' && hostGlobal.test(readSource(file))),
    [],
  );
});

test('in the library and the plugin, only directories named node use Node', () => {
  const importers = listImporters(
    ({ file, specifier }) =>
      ['materials', 'loaders', 'plugin'].includes(getLayer(file)) && specifier.startsWith('node:'),
  );
  assert.deepEqual(
    importers.filter((file) => !file.includes('/node/')),
    [],
  );
});

test('only the workbench imports the Inspector or a graph editor, and only the Editor plugin imports the Editor', () => {
  const listDirectories = (pattern) => [
    ...new Set(listImporters(({ specifier }) => pattern.test(specifier)).map(posix.dirname)),
  ];
  assert.deepEqual(listDirectories(/^@babylonjs\/(inspector|node-editor)/), ['plugin/hosts/workbench']);
  assert.deepEqual(listDirectories(/^babylonjs-editor$/), ['plugin/hosts/editor']);
});
