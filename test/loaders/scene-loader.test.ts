import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { FreeCamera } from '@babylonjs/core/Cameras/freeCamera.js';
import { NullEngine } from '@babylonjs/core/Engines/nullEngine.js';
import {
  AppendSceneAsync,
  ImportMeshAsync,
  LoadAssetContainerAsync,
} from '@babylonjs/core/Loading/sceneLoader.js';
import { Vector3 } from '@babylonjs/core/Maths/math.vector.js';
import { Logger } from '@babylonjs/core/Misc/logger.js';
import { GetClass } from '@babylonjs/core/Misc/typeStore.js';
import { Scene } from '@babylonjs/core/scene.js';
import { writeInstall } from '../../examples/writers/install.ts';
import { terrainOf } from '../../loaders/index.ts';
import { assertClose } from '../support/checks.ts';
import { createTemporaryDirectory, ROOT, writeFiles } from '../support/files.ts';
import { createCentredVtex, createLevelTiles, createWorldFiles, getHillHeight } from '../support/worlds.ts';

Logger.LogLevels = Logger.ErrorLogLevel;
const directory = createTemporaryDirectory();
const tiles = await createLevelTiles();
writeFiles(join(directory, 'game'), writeInstall(createWorldFiles({ side: 4 })));
writeFiles(
  join(directory, 'vt'),
  createCentredVtex(({ level }) => tiles[level], { side: 2 }),
);
writeFiles(directory, {
  'four.farfield': {
    version: 1,
    world: 'game',
    cells: [
      [0, 0],
      [-1, -1],
    ],
    nearField: { vtex: 'vt', order: 'row', border: 0, origin: [-256, 256] },
  },
  'all.farfield': { version: 1, world: 'game' },
});
const FOUR = join(directory, 'four.farfield');

function createScene(t) {
  const scene = new Scene(new NullEngine());
  new FreeCamera('camera', new Vector3(0, 125, 0), scene);
  t.after(() => scene.getEngine().dispose());
  return scene;
}

const countSceneObjects = (scene) =>
  [
    scene.meshes,
    scene.transformNodes,
    scene.materials,
    scene.geometries,
    scene.textures.filter(({ name }) => !name.includes('BRDF')),
  ].map(({ length }) => length);
const loadTerrain = async (scene, source, options, rest) =>
  terrainOf(
    (await ImportMeshAsync(source, scene, { pluginOptions: { farfield: options }, ...rest })).meshes[0],
  );

test('ImportMeshAsync gives each cell its ground, at its position, with one material and progress', async (t) => {
  const progress = [];
  const terrain = await loadTerrain(
    createScene(t),
    FOUR,
    {},
    { onProgress: ({ loaded, total }) => progress.push(`${loaded}/${total}`) },
  );
  assert.deepEqual(progress, ['1/4', '2/4', '3/4', '4/4']);
  assert.deepEqual(
    terrain.cells.map(({ ground, water }) => [
      ground.material === terrain.material,
      ground.getTotalIndices() / 3,
      water.getTotalIndices() / 3,
    ]),
    Array(4).fill([true, 512, 2]),
  );
  const { min, max } = terrain.root.getHierarchyBoundingVectors();
  assertClose([min.x, min.z, max.x, max.z], [-512, -512, 512, 512], 1e-3);
  assertClose(terrain.heightAt(-64, 96), getHillHeight(-64, 96), 0.01);
  assert.deepEqual(terrain.problems, []);
});

test('options override the file', async (t) => {
  const terrain = await loadTerrain(createScene(t), FOUR, {
    season: 'winter',
    cells: [
      [1, 1],
      [1, 1],
    ],
    nearField: false,
    view: 'normal',
  });
  assert.deepEqual(
    [terrain.meshes.map(({ name }) => name), terrain.view, terrain.ringStatistics],
    [['cell 1,1'], 'normal', undefined],
  );
});

test('with no camera to follow, a terrain without cells opens 3 x 3 in full', async (t) => {
  const scene = createScene(t);
  scene.activeCamera.dispose();
  const { cells } = await loadTerrain(scene, join(directory, 'all.farfield'), { around: [1400, 1400] });
  assert.deepEqual(
    cells.map(({ id, detail }) => [id.i, id.j, detail]).sort(),
    [0, 1, 2].flatMap((i) => [0, 1, 2].map((j) => [i, j, 0])),
  );
});

test('named cells that do not fit the budget are refused, with what to do', async (t) => {
  const scene = createScene(t);
  await assert.rejects(
    loadTerrain(scene, FOUR, { budget: { gpuMegabytes: 1 } }),
    /budget\.gpuMegabytes is 1; the ring textures require \d+/,
  );
  await assert.rejects(
    loadTerrain(scene, FOUR, {
      cells: [
        [-1, -1],
        [2, 2],
      ],
      nearField: false,
      budget: { gpuMegabytes: 2 },
    }),
    /the 16 named cells do not fit the memory budget; raise "budget"/,
  );
  assert.deepEqual(countSceneObjects(scene), [0, 0, 0, 0, 0]);
});

test('the graph holds only blocks that Babylon knows, each named and in a frame', async (t) => {
  const terrain = await loadTerrain(createScene(t), FOUR);
  await terrain.whenSettled();
  const { attachedBlocks, editorData } = terrain.material;
  const framed = new Set(editorData.frames.flatMap(({ blocks }) => blocks));
  assert.ok(attachedBlocks.length > 40);
  const invalidBlocks = attachedBlocks.filter(
    (block) =>
      GetClass(`BABYLON.${block.getClassName()}`) !== block.constructor || !framed.has(block.uniqueId),
  );
  assert.deepEqual(
    invalidBlocks.map(({ name }) => name),
    [],
  );
});

test('AppendSceneAsync adds the terrain, and disposing its root takes all of it away', async (t) => {
  const scene = createScene(t);
  await AppendSceneAsync(FOUR, scene);
  const terrain = terrainOf(scene.getTransformNodeByName('four.farfield'));
  await terrain.whenSettled();
  assert.equal(terrain.ringStatistics.resident[6], 4);
  terrain.root.dispose();
  assert.deepEqual(countSceneObjects(scene), [0, 0, 0, 0, 0]);
});

test('an asset container stays out of the scene until it is added, and frees everything', async (t) => {
  const scene = createScene(t);
  const container = await LoadAssetContainerAsync(FOUR, scene);
  assert.deepEqual(countSceneObjects(scene), [0, 0, 0, 0, 0]);
  container.addAllToScene();
  assert.deepEqual(countSceneObjects(scene).slice(0, 4), [8, 1, 2, 8]);
  const { textures } = terrainOf(container.meshes[0]);
  container.dispose();
  assert.deepEqual(countSceneObjects(scene), [0, 0, 0, 0, 0]);
  assert.deepEqual(
    textures.map((texture) => texture.getInternalTexture()),
    Array(22).fill(null),
  );
});

test('a loose model opens as meshes at its position in the world, from a path or from bytes', async (t) => {
  const path = join(ROOT, 'test/fixtures/extracted/autoterrain_x0_z0_cluster000.i.modelbin');
  for (const source of [path, readFileSync(path)]) {
    const { meshes, transformNodes } = await ImportMeshAsync(source, createScene(t), {
      pluginExtension: '.modelbin',
    });
    const { min, max } = transformNodes[0].getHierarchyBoundingVectors();
    assert.ok(
      meshes.length > 0 && min.x >= 0 && max.x <= 512.01 && max.x - min.x > 100 && min.y > 100,
      `${min} to ${max}`,
    );
  }
});

test('a failed or cancelled load names the cause and leaves nothing behind', async (t) => {
  const scene = createScene(t);
  const abort = new AbortController();
  await assert.rejects(
    loadTerrain(scene, join(directory, 'none.farfield')),
    /none\.farfield: there is no such file/,
  );
  await assert.rejects(
    loadTerrain(scene, FOUR, {
      cells: [
        [50, 50],
        [51, 51],
      ],
    }),
    /no cells from 50,50 to 51,51; its cells run from -1,-1 to 2,2/,
  );
  await assert.rejects(loadTerrain(scene, FOUR, { nearField: { vtex: 'game' } }), /game: not a vtex/);
  await assert.rejects(
    loadTerrain(scene, FOUR, { signal: abort.signal }, { onProgress: () => abort.abort() }),
    /aborted/,
  );
  assert.deepEqual(countSceneObjects(scene), [0, 0, 0, 0, 0]);
});
