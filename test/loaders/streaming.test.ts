import assert from 'node:assert/strict';
import { test } from 'node:test';
import { FreeCamera } from '@babylonjs/core/Cameras/freeCamera.js';
import { NullEngine } from '@babylonjs/core/Engines/nullEngine.js';
import { ImportMeshAsync, LoadAssetContainerAsync } from '@babylonjs/core/Loading/sceneLoader.js';
import { Vector3 } from '@babylonjs/core/Maths/math.vector.js';
import { Logger } from '@babylonjs/core/Misc/logger.js';
import { Scene } from '@babylonjs/core/scene.js';
import { text, zeros } from '../../core/io/byte-writer.ts';
import { formatCellKey } from '../../core/world/cells.ts';
import { writeInstall } from '../../examples/writers/install.ts';
import { describeProblem, terrainOf } from '../../loaders/index.ts';
import { assertClose } from '../support/checks.ts';
import { createMemoryDirectory } from '../support/files.ts';
import { createDistantWorldFiles, createWorldFiles, getHillHeight } from '../support/worlds.ts';

Logger.LogLevels = Logger.ErrorLogLevel;
const FILES = createDistantWorldFiles(4);
const INSTALL = writeInstall(FILES);

async function openStreamingTerrain(t, install, options = {}, load = ImportMeshAsync) {
  const scene = new Scene(new NullEngine({ renderWidth: 1280, renderHeight: 720 }));
  t.after(() => scene.getEngine().dispose());
  const camera = new FreeCamera('camera', Vector3.Zero(), scene);
  const imported = await load(text('{ "version": 1, "world": "game" }'), scene, {
    pluginExtension: '.farfield',
    pluginOptions: { farfield: { resolver: () => createMemoryDirectory(install), ...options } },
  });
  const terrain = terrainOf(imported.meshes[0]);
  return {
    scene,
    imported,
    terrain,
    getDiagnostics: () => terrain.problems.map(describeProblem).join('\n'),
    /** Moves the camera, facing east, and returns the LOD of each visible cell or region once streaming is idle. */
    async moveCamera(x, z = 700) {
      camera.position.set(x, 140, z);
      camera.setTarget(new Vector3(x + 100, 120, z));
      await terrain.whenSettled();
      return Object.fromEntries(terrain.cells.map(({ id, detail }) => [formatCellKey(id), detail]));
    },
  };
}

/** Returns the cells that have no ground at their centre. */
const findHoles = (terrain, columnCount = 16, rowCount = 4) =>
  Array.from({ length: columnCount * rowCount }, (_, index) => [
    index % columnCount,
    Math.floor(index / columnCount),
  ]).filter(([i, j]) => terrain.heightAt(512 * i + 250, 512 * j + 250) === undefined);

test('an import starts coarse, and then selects each LOD by distance as the camera moves', async (t) => {
  const { terrain, scene, moveCamera } = await openStreamingTerrain(t, INSTALL, { around: [100, 100] });
  assert.deepEqual(
    terrain.cells.map(({ id, detail, tier }) => [formatCellKey(id), detail, tier]),
    [['0,0', 4, 1]],
  );

  const west = await moveCamera(100);
  assert.deepEqual(
    ['0,1', '2,1', '4,1', '8,1', '12,0', '12,1'].map((key) => west[key]),
    [0, 1, 2, 3, 4, undefined],
  );
  const findCell = (key) => terrain.cells.find(({ id }) => formatCellKey(id) === key);
  // Each coarser mesh has a skirt of two triangles on each of its outer edges.
  assert.deepEqual(
    ['0,1', '2,1', '4,1', '8,1'].map((key) => findCell(key).ground.getTotalIndices() / 3),
    [512, 128 + 64, 32 + 32, 8 + 16],
  );
  assert.deepEqual([findCell('0,1').tier, findCell('11,1').tier], [3, 2]);
  assertClose(terrain.heightAt(96, 704), getHillHeight(96, 704), 0.01);
  assert.equal(scene.meshes.filter((mesh) => mesh.isEnabled()).length, terrain.cells.length);
  const { memory } = terrain;

  const east = await moveCamera(8000);
  assert.deepEqual([east['15,1'], east['0,0'], east['1,0'], findHoles(terrain)], [0, 4, undefined, []]);
  assert.deepEqual([await moveCamera(100), terrain.memory, terrain.problems], [west, memory, []]);
});

test('a small budget is never exceeded, coarsens the view, and is reported', async (t) => {
  const { terrain, moveCamera, getDiagnostics } = await openStreamingTerrain(t, INSTALL, {
    budget: { gpuMegabytes: 25 },
  });
  let peak = 0;
  terrain.onChangedObservable.add(() => {
    peak = Math.max(peak, terrain.memory.gpu);
  });
  for (const x of [100, 3000, 6000, 100]) {
    assert.equal((await moveCamera(x))[`${Math.floor(x / 512)},1`], 0);
    assert.deepEqual(findHoles(terrain), []);
  }
  assert.ok(peak > 15e6 && peak <= 25e6, `the peak is ${peak}`);
  assert.match(getDiagnostics(), /does not fit the memory budget, so it is drawn more coarsely/);
});

test('a cell with no mesh is reported, and is clipped from its region', async (t) => {
  const { terrain, moveCamera, getDiagnostics } = await openStreamingTerrain(
    t,
    writeInstall(FILES.filter(({ path }) => !path.includes('autoterrain_x1023_z1023_'))),
  );
  assert.equal((await moveCamera(100))['1,1'], 0);
  assert.deepEqual(findHoles(terrain), []);
  const { min, max } = terrain.cells
    .find(({ id }) => formatCellKey(id) === '1,1')
    .ground.getHierarchyBoundingVectors();
  assertClose([min.x, min.z, max.x, max.z], [512, 512, 1024, 1024], 0.01);
  assert.equal(getDiagnostics(), 'Missing: cell 1,1: map files exist, but no mesh');
});

test('a corrupt model is reported, a finer LOD replaces a corrupt coarse one, and the other cells load', async (t) => {
  const corruptNames = [
    'autoterrain_x0_z0_cluster000',
    'autoterrain_x8184_z1023_ul',
    'autouberlod_x12276_z0',
  ];
  const { terrain, moveCamera, getDiagnostics } = await openStreamingTerrain(
    t,
    writeInstall(
      FILES.map((file) =>
        corruptNames.some((name) => file.path.includes(name)) ? { ...file, bytes: zeros(99) } : file,
      ),
    ),
  );
  const lodByCell = await moveCamera(100);
  assert.deepEqual([lodByCell['8,1'], lodByCell['12,1'], findHoles(terrain)], [3, 3, [[0, 0]]]);
  for (const name of corruptNames)
    assert.match(getDiagnostics(), new RegExp(`Skipped: .*${name}.*: not a Forza bundle`));
});

test('a missing chunk and a missing tier are reported, and the other tiers are used', async (t) => {
  const install = writeInstall(
    createWorldFiles({ from: [0, 0], tiers: 4 }).filter(
      ({ path }) => !/mainmap_x0_z0_xsummer.*quality2/.test(path),
    ),
  );
  install.delete('media/Tracks/Brio/GeoChunk2.minizip');
  const { terrain, moveCamera, getDiagnostics } = await openStreamingTerrain(t, install);
  await moveCamera(100, 100);
  assert.deepEqual([terrain.cells.map(({ tier }) => tier), findHoles(terrain, 2, 2)], [[3, 3, 3, 3], []]);
  assert.match(getDiagnostics(), /GeoChunk2\.minizip: file is missing/);
  assert.match(getDiagnostics(), /Missing: .*mainmap_x0_z0_xsummerx_diff_example_quality2\.pb/);
});

test('removing an asset container from the scene also removes its streamed meshes', async (t) => {
  const { scene, imported, moveCamera } = await openStreamingTerrain(t, INSTALL, {}, LoadAssetContainerAsync);
  imported.addAllToScene();
  await moveCamera(100);
  const count = scene.meshes.length;
  imported.removeAllFromScene();
  assert.deepEqual([count > 50, scene.meshes.length, imported.meshes.length], [true, 0, count]);
});
