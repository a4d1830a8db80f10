/** A contract test: the built plugin under a fake Editor. It is not a run in the real one. */

import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { test } from 'node:test';
import { encode } from 'fast-png';
import { writeInstall } from '../../examples/writers/install.ts';
import { assertClose } from '../support/checks.ts';
import { openEditor, toPagePath } from '../support/editor-page.ts';
import { createTemporaryDirectory, ROOT, writeFiles } from '../support/files.ts';
import { assertMatches, measureErrors } from '../support/images.ts';
import { createCentredVtex, createLevelTiles, createWorldFiles, paintRaster } from '../support/worlds.ts';

const home = createTemporaryDirectory();
const project = join(home, 'project');
const tiles = await createLevelTiles();
writeFiles(join(home, 'game'), writeInstall(createWorldFiles({ tiers: 3 })));
writeFiles(
  join(home, 'vt'),
  createCentredVtex(({ level }) => tiles[level], { side: 4 }),
);
writeFiles(project, {
  'assets/hills.farfield': { version: 1, world: '../../game' },
  'assets/near.farfield': {
    version: 1,
    world: '../../game',
    cells: [
      [0, 0],
      [0, 0],
    ],
    nearField: { vtex: '../../vt', border: 0, origin: [0, 512], rings: { centre: [256, 256] } },
  },
});
const getAssetLiteral = (name) => JSON.stringify(toPagePath(join(project, 'assets', name)));
const timeout = 400_000;

const START_PLUGIN = 'await fake.openScene(); fake.plugin.main(fake.editor);';
const AIM_CAMERA =
  'camera.position.set(3000, 18000, -3000); camera.setTarget(new BABYLON.Vector3(4000, 12000, 1000));';
const COUNT_NODES = 'return [scene.transformNodes.length, scene.meshes.length]';

async function openEditorWithTerrain(t, name = 'hills.farfield') {
  const editor = await openEditor(t, project);
  await editor.openTerrain(`assets/${name}`);
  return editor;
}

test("the plugin is the package's main, bundles no Babylon or React, and uses only names that 9.12.0 has", {
  timeout,
}, async (t) => {
  const source = readFileSync(createRequire(import.meta.url).resolve(ROOT), 'utf8');
  const required = new Set(
    source
      .matchAll(/\brequire\("([^"]+)"\)/g)
      .map(([, name]) => name)
      .filter((name) => !name.startsWith('node:')),
  );
  assert.deepEqual([...required].sort(), [
    'babylonjs',
    'babylonjs-editor',
    'babylonjs-materials',
    'react',
    'react/jsx-runtime',
  ]);
  assert.doesNotMatch(source, /node_modules\/(@babylonjs|babylonjs|react)/);

  const modulesByVariable = new Map(
    source
      .matchAll(/(\w+) = require\("(babylonjs|babylonjs-materials|react)"\)/g)
      .map(([, variable, name]) => [variable, name]),
  );
  const used = [...source.matchAll(/\b(import_\w+)\.(\w+)/g)]
    .filter(([, variable]) => modulesByVariable.has(variable))
    .map(([, variable, name]) => [modulesByVariable.get(variable), name]);
  assert.ok(new Set(used.map(String)).size > 50);
  const { page } = await openEditor(t, project);
  const found = await page.evaluate((names) => {
    const copies = { babylonjs: BABYLON, 'babylonjs-materials': MATERIALS, react: React };
    return [
      BABYLON.Engine.Version,
      React.version,
      names.filter(([module, name]) => copies[module][name] === undefined),
    ];
  }, used);
  assert.deepEqual(found, ['9.12.0', '18.2.0', []]);
});

test('a dropped terrain opens in centimetres, saves as one node, and reopens with or without the plugin', {
  timeout,
}, async (t) => {
  const { run, snap, panel } = await openEditorWithTerrain(t);
  assertClose(
    await run('return scene.getMeshByName("cell 0,0").getHierarchyBoundingVectors().max.x'),
    51200,
    0.1,
  );
  await panel.tab('Display');
  await panel.field('Sky').check();
  await panel.field('Cell grid').check();
  await snap();
  const saved = await run('return fake.save()');
  assert.deepEqual([saved.transformNodes.length, saved.meshes, saved.materials], [1, [], []]);
  assert.deepEqual(saved.transformNodes[0].metadata, {
    farfield: { version: 1, world: '../game', season: 'summer', tier: 5 },
  });
  assert.deepEqual(
    await run(
      'return scene.materials.filter((material) => !material.doNotSerialize && material !== scene.defaultMaterial && material.name !== "ProxyMaterial").map(({ name }) => name)',
    ),
    [],
  );
  await panel.field('Sky').uncheck();
  await panel.field('Cell grid').uncheck();
  await run(AIM_CAMERA);
  const image = await snap();
  assert.ok(measureErrors(image, () => image.at(0, 0)).mean > 20, 'the ground is drawn');

  // A scene switch, with no call to the plugin.
  await run(`await fake.openScene(${JSON.stringify(saved)})`);
  await panel.title('Terrain');
  await run(AIM_CAMERA);
  assertMatches(t, await snap(), image.at);

  await run(`fake.plugin.close(); await fake.openScene(${JSON.stringify(saved)})`);
  await snap();
  assert.deepEqual(
    (await run('return fake.save()')).transformNodes.map(({ metadata }) => metadata),
    [saved.transformNodes[0].metadata],
  );

  // A late start.
  await run('fake.plugin.main(fake.editor)');
  await panel.title('Terrain');
  assert.deepEqual([await run(COUNT_NODES), await run('return fake.record.errors')], [[1, 8], []]);
});

test('the plugin survives an early start, a repeated one and a hot reload', { timeout }, async (t) => {
  const { run, panel, page } = await openEditor(t, project);
  await run('fake.plugin.main(fake.editor)');
  await page.getByText('Waiting for the scene').waitFor();
  await run('await fake.openScene()');
  await panel.title('No terrain');
  await run(`fake.record.dialogAnswer = ${JSON.stringify(toPagePath(join(home, 'game')))}`);
  await panel.click('Open game…');
  await panel.title('game');

  await run('fake.plugin.main(fake.editor)');
  await panel.title('Terrain');
  assert.deepEqual(await run(COUNT_NODES), [1, 8]);
  await run('await fake.plugin.close(fake.editor)');
  assert.deepEqual([await run(COUNT_NODES), await run('return fake.tabs.size')], [[1, 0], 0]);
  await run('await fake.requirePlugin(); fake.plugin.main(fake.editor); fake.undo();');
  await panel.title('Terrain');
  assert.deepEqual([await run(COUNT_NODES), await run('return fake.record.errors')], [[1, 8], []]);
});

test('opening, each change and the sun can be undone, and deleting the node closes the terrain', {
  timeout,
}, async (t) => {
  const { run, panel, page } = await openEditorWithTerrain(t);
  const waitForSavedSeason = (season) =>
    page.waitForFunction(
      (expected) => fake.editor.layout.preview.scene.transformNodes[0]?.metadata.farfield.season === expected,
      season,
    );
  await run('scene.transformNodes[0].position.x = 77');
  await panel.tab('Display');
  await panel.select('Season', 'winter');
  await panel.field('Exposure').press('ArrowRight');
  assert.deepEqual(
    await run(
      'const { exposure } = scene.imageProcessingConfiguration; fake.undo(); return [exposure, scene.imageProcessingConfiguration.exposure]',
    ),
    [1.05, 1],
  );
  await run('fake.undo()');
  await waitForSavedSeason('summer');
  await run('fake.undo()');
  await panel.title('No terrain');
  assert.deepEqual(await run(COUNT_NODES), [0, 0]);
  await run('fake.redo()');
  await waitForSavedSeason('summer');
  assert.equal(await run('return scene.transformNodes[0].position.x'), 77);

  await run('scene.transformNodes[0].dispose()');
  await panel.title('No terrain');
  assert.deepEqual([await run(COUNT_NODES), await run('return fake.record.errors')], [[0, 0], []]);
});

test('a moved game is reported, keeps its settings node, and can be chosen again', { timeout }, async (t) => {
  const { run, panel } = await openEditorWithTerrain(t);
  await run(
    `const saved = fake.save(); Object.assign(saved.transformNodes[0].metadata.farfield, { world: '../gone', season: 'winter' }); await fake.openScene(saved);`,
  );
  await panel.root
    .getByRole('alert')
    .getByText(/gone: there is no such file or directory/)
    .waitFor();
  assert.match((await run('return fake.record.errors')).join(), /^Farfield: .*gone/);
  assert.deepEqual(await run(COUNT_NODES), [1, 0]);
  await run(`fake.record.dialogAnswer = ${JSON.stringify(toPagePath(join(home, 'game')))}`);
  await panel.click('Choose the game directory…');
  await panel.title('Terrain');
  assert.deepEqual(await run('return fake.save().transformNodes.map(({ metadata }) => metadata.farfield)'), [
    { version: 1, world: '../game', season: 'winter', tier: 5 },
  ]);
});

test('where no worker can start, tiles are still decoded', { timeout }, async (t) => {
  const { run, panel, snap } = await openEditor(t, project);
  await run(
    `globalThis.Worker = class { constructor() { throw new Error('no workers here'); } }; ${START_PLUGIN} fake.drop(${getAssetLiteral('near.farfield')});`,
  );
  await panel.title('near.farfield');
  await snap();
  await panel.tab('Status');
  await panel.shows('Levels 0 to 6', /· 16$/);
  await panel.root.getByText('Every file so far has been read').waitFor();
});

test('after opening and closing a terrain 20 times, no mesh, texture, observer or worker is left', {
  timeout,
}, async (t) => {
  const { run, panel, snap, page } = await openEditor(t, project);
  await run(START_PLUGIN);
  const countResources = `
    await new Promise((resume) => setTimeout(resume));
    const observers = (owner) => Object.values(owner).reduce((sum, value) => sum + (value instanceof BABYLON.Observable ? value.observers.length : 0), 0);
    const engine = scene.getEngine();
    const lists = [scene.meshes, scene.transformNodes, scene.geometries, scene.materials, scene.textures, engine.getLoadedTexturesCache()];
    return [fake.record.workers.size, ...lists.map(({ length }) => length), ...[scene, engine, camera, scene.imageProcessingConfiguration].map(observers)];`;
  const counts = [];
  for (let round = 0; round <= 20; round++) {
    await run(`fake.drop(${getAssetLiteral('near.farfield')})`);
    await panel.title('near.farfield');
    await snap();
    await page.waitForFunction('fake.record.workers.size > 0');
    await panel.click('Close');
    await panel.title('No terrain');
    // The first round leaves what Babylon makes once for a scene, such as its lighting table.
    if (round % 20 === 0) counts.push(await run(countResources));
  }
  assert.deepEqual(counts[1], counts[0]);
  assert.deepEqual(counts[1].slice(0, 3), [0, 0, 0]);
});

test('a bake looks like the preview, is made of stock parts, and opens without the plugin', {
  timeout,
}, async (t) => {
  const { run, panel, snap } = await openEditorWithTerrain(t);
  await run(
    'camera.position.set(12000, 19000, 6000); camera.setTarget(new BABYLON.Vector3(13000, 12000, 9000));',
  );
  const preview = await snap();
  await panel.tab('Bake');
  await panel.type('Cells to bake', '0,0 : 0,0');
  await panel.click('Bake to scene');
  await panel.root.getByText('The images are in assets/farfield/summer,').waitFor();
  assert.deepEqual(
    readdirSync(join(project, 'assets/farfield/summer')),
    ['albedo', 'normal', 'roughness', 'water'].map((name) => `cell_0_0_${name}.png`),
  );

  const saved = await run('return fake.save()');
  assert.deepEqual(
    saved.materials.map(({ customType }) => customType),
    ['BABYLON.PBRMaterial', 'BABYLON.PBRMaterial'],
  );
  assert.equal(saved.materials[0].albedoTexture.name, 'assets/farfield/summer/cell_0_0_albedo.png');
  await run('fake.undo()');
  assertMatches(t, await snap(), preview.at);
  assert.equal((await run('return fake.save()')).meshes.length, 0);

  await run(`fake.plugin.close(); await fake.openScene(${JSON.stringify(saved)})`);
  await run(
    'camera.position.set(12000, 19000, 6000); camera.setTarget(new BABYLON.Vector3(13000, 12000, 9000));',
  );
  const { mean } = measureErrors(await snap(), preview.at);
  t.diagnostic(`the bake is within a mean of ${mean.toFixed(2)}/255 of the preview`);
  assert.ok(mean < 4);
});

test('the graph is saved as a material asset with no texture, and never over another', {
  timeout,
}, async (t) => {
  const { panel } = await openEditorWithTerrain(t);
  await panel.tab('Display');
  for (const name of ['terrain.material', 'terrain-2.material']) {
    await panel.click('Open in the Node Material Editor');
    await panel.root.getByText(`as farfield/${name}.`).waitFor();
  }
  const { customType, blocks, editorData } = JSON.parse(
    readFileSync(join(project, 'assets/farfield/terrain.material'), 'utf8'),
  );
  assert.deepEqual(
    [customType, blocks.filter(({ texture }) => texture), editorData.locations.length],
    ['BABYLON.NodeMaterial', [], blocks.length],
  );
});

test('an image is packed in the child process, whose input error is shown', { timeout }, async (t) => {
  writeFiles(home, { 'mine.png': encode(paintRaster(64, () => [255, 0, 255, 255])) });
  const { run, panel } = await openEditorWithTerrain(t);
  const queueDialogAnswers = (...names) =>
    run(
      `const paths = ${JSON.stringify(names.map((name) => toPagePath(join(home, name))))}; Object.defineProperty(fake.record, 'dialogAnswer', { get: () => paths.shift() })`,
    );
  await panel.tab('Near field');
  await queueDialogAnswers('mine.png', 'game/near');
  await panel.click('Make a near field…');
  await panel.root
    .getByRole('alert')
    .getByText(/inside the game directory/)
    .waitFor();
  await queueDialogAnswers('mine.png', 'near');
  await panel.click('Make a near field…');
  await panel.shows('Source', /near$/);
});
