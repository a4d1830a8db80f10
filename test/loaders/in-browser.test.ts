import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { writeInstall } from '../../examples/writers/install.ts';
import { packTile } from '../../loaders/vtex/node/pack-tile.ts';
import { runFarfield } from '../support/command.ts';
import { createTemporaryDirectory, writeFiles } from '../support/files.ts';
import { assertMatches, measureErrors } from '../support/images.ts';
import { bundleApp, openApp } from '../support/library-page.ts';
import { createCentredVtex, createPaintedTile, createWorldFiles } from '../support/worlds.ts';

const appDirectory = await bundleApp(createTemporaryDirectory());
const tiles = await Promise.all(
  [0, 1, 2].map((index) =>
    packTile(createPaintedTile((x, y) => [128 + 100 * Math.sin(x / 9), 100 * index, 2 * y, 0])),
  ),
);
writeFiles(join(appDirectory, 'my game'), writeInstall(createWorldFiles({ tiers: 2, heightAt: () => 120 })));
writeFiles(
  join(appDirectory, 'vt'),
  createCentredVtex(({ level, x, y }) => tiles[(level + x + 2 * y) % 3]),
);
writeFiles(appDirectory, {
  'terrain.farfield': {
    version: 1,
    world: '.\\my game',
    cells: [
      [-1, -1],
      [0, 0],
    ],
    nearField: { vtex: 'vt', border: 0, origin: [-256, 256], rings: { texels: 256 } },
  },
});
await runFarfield([
  'info',
  join(appDirectory, 'my game'),
  '--write-listing',
  join(appDirectory, 'my game.listing.json'),
]);

const WIDE_CAMERA = [
  [0, 150, -40],
  [0, 120, 0],
];

test('the image is unchanged when the root is moved, turned and scaled to centimetres', async (t) => {
  const { page, snap } = await openApp(t, appDirectory);
  await page.evaluate('load().then(() => {})');
  const [close, wide] = [await snap(), await snap(...WIDE_CAMERA)];
  await page.evaluate(`terrain.view = 'lit'`);
  const lit = await snap(...WIDE_CAMERA);
  assert.ok(measureErrors(lit, wide.at).mean > 3);

  await page.evaluate(`{
    terrain.root.position.set(70000, -9000, 20000);
    terrain.root.scaling.setAll(100);
    terrain.root.rotation.y = Math.PI / 2;
    light.direction.set(0, 1, -1);
  }`);
  assertMatches(t, await snap(...WIDE_CAMERA), lit.at);
  await page.evaluate(`terrain.view = 'albedo'`);
  assertMatches(t, await snap(), close.at);
  assertMatches(t, await snap(...WIDE_CAMERA), wide.at);
});

for (const [name, setupScript] of [
  [
    'on a GPU without BC7 and BC3',
    'Object.assign(engine.getCaps(), { bptc: null, s3tc: null, s3tc_srgb: null })',
  ],
  ['in a right-handed scene', 'scene.useRightHandedSystem = true'],
]) {
  test(`the image is the same ${name}`, async (t) => {
    const { page, snap } = await openApp(t, appDirectory);
    await page.evaluate('load().then(() => {})');
    const [close, wide] = [await snap(), await snap(...WIDE_CAMERA)];
    await page.evaluate(`terrain.dispose(), void (${setupScript}), load().then(() => {})`);
    assertMatches(t, await snap(), close.at);
    assertMatches(t, await snap(...WIDE_CAMERA), wide.at);
  });
}

test('blocks go to the GPU compressed, all cells share a shader, and a move uploads only new tiles', async (t) => {
  const { page, snap } = await openApp(t, appDirectory);
  await page.evaluate(`{
    globalThis.calls = {};
    for (const name of ['compressedTexSubImage2D', 'compressedTexSubImage3D', 'linkProgram']) {
      const original = engine._gl[name].bind(engine._gl);
      engine._gl[name] = (...args) => ((calls[name] = (calls[name] ?? 0) + 1), original(...args));
    }
  }`);
  const takeCalls = () => page.evaluate('{ const counts = calls; calls = {}; counts; }');
  await page.evaluate('load().then(() => {})');
  const start = await snap([0.25, 120.5, 0.25]);
  const first = await takeCalls();
  assert.equal(first.compressedTexSubImage2D, 4 * (9 + 8 + 8));
  assert.equal(
    first.compressedTexSubImage3D,
    await page.evaluate('terrain.ringStatistics.resident.reduce((a, b) => a + b)'),
  );

  await snap([0.75, 120.5, 0.25]);
  const moved = await takeCalls();
  assert.ok(
    moved.compressedTexSubImage3D > 0 && moved.compressedTexSubImage3D < first.compressedTexSubImage3D / 4,
    JSON.stringify([first, moved]),
  );
  await snap([5, 120.5, 5]);
  assertMatches(t, await snap([0.25, 120.5, 0.25]), start.at);

  await snap([0, 1500, -100], [0, 120, 0]);
  assert.equal(
    await page.evaluate(
      'new Set(terrain.cells.map(({ ground }) => ground.subMeshes[0].effect.uniqueId)).size',
    ),
    1,
  );
});

test('the terrain still draws after its graph is replaced by a saved copy, as undo in the node editor does', async (t) => {
  const { page, snap } = await openApp(t, appDirectory);
  await page.evaluate('load().then(() => {})');
  const before = await snap();
  await page.evaluate(`(async () => {
    const { material } = terrain;
    const saved = JSON.parse(JSON.stringify(material.serialize()));
    material.parseSerializedObject(saved);
    let builds = 0;
    await new Promise((done) => {
      material.onBuildObservable.add(() => ++builds === 2 && done());
      material.build();
    });
  })()`);
  assertMatches(t, await snap(), before.at);
});

test('maps and rings are restored after a lost context, even one that is lost in the middle of a load', async (t) => {
  const { page, snap } = await openApp(t, appDirectory);
  await page.evaluate('load().then(() => {})');
  const [close, wide] = [await snap(), await snap(...WIDE_CAMERA)];
  await page.evaluate('loseContext()');
  assertMatches(t, await snap(), close.at);
  await page.evaluate(
    'terrain.dispose(), load({ onMesh: () => void (globalThis.lost ??= Promise.resolve().then(loseContext)) }).then(() => lost)',
  );
  assertMatches(t, await snap(...WIDE_CAMERA), wide.at);
});

test('disposing frees every texture and worker', async (t) => {
  const { page, snap } = await openApp(t, appDirectory);
  await page.evaluate(`{
    globalThis.liveTextures = new Set();
    const gl = engine._gl, create = gl.createTexture.bind(gl), remove = gl.deleteTexture.bind(gl);
    gl.createTexture = () => { const texture = create(); liveTextures.add(texture); return texture; };
    gl.deleteTexture = (texture) => { liveTextures.delete(texture); remove(texture); };
  }`);
  const countResources = () =>
    page.evaluate(
      '[liveTextures.size, workers.size, scene.meshes.length, scene.textures.length, scene.materials.length]',
    );
  const counts = [];
  // Babylon keeps a lighting table for the scene from the first round on.
  for (let round = 0; round < 2; round++) {
    await page.evaluate('load().then(() => {})');
    await snap();
    assert.ok((await countResources())[1] > 0);
    await page.evaluate('terrain.root.dispose()');
    counts.push(await countResources());
  }
  assert.deepEqual(counts[1], counts[0]);
  assert.deepEqual(counts[0].slice(1, 3), [0, 0]);
});

test('a dropped terrain file opens with a resolver, and without one reports that one is required', async (t) => {
  const { page } = await openApp(t, appDirectory);
  const outcome = await page.evaluate(`(async () => {
    const file = new File([JSON.stringify({ version: 1, world: 'C:\\\\Games\\\\FH6' })], 'dropped.farfield');
    const { files } = await (await fetch('my game.listing.json')).json();
    const picked = await Promise.all(files.map(async (path) => new File([await (await fetch('my game/' + path)).blob()], path.split('/').pop())));
    const errorMessage = await load({}, file).catch(({ message }) => message);
    return [errorMessage, (await load({ resolver: () => farfield.pickedFolder(picked) }, file)).cells.length];
  })()`);
  assert.match(outcome[0], /C:\\Games\\FH6: a page cannot read this location.*resolver/);
  assert.equal(outcome[1], 4);
});

test('a baked far field is decoded by workers that are nested in the world worker', async (t) => {
  const gamePath = join(appDirectory, 'my game');
  await runFarfield(['vtex', 'bake', gamePath, '--tier', '2', '--out', join(appDirectory, 'far')]);
  const { page } = await openApp(t, appDirectory);
  const [texturePath, mainThreadWorkerCount] = await page.evaluate(`(async () => {
    globalThis.world = await farfield.openBackgroundWorld('my game', new farfield.ProblemLog(), { farField: 'far' });
    const [probe] = await world.call('probe', { points: [[100, 100]], season: 'summer', tier: 2 });
    return [probe.texels.submap.path, workers.size];
  })()`);
  assert.match(texturePath, /far\/submap at level/);
  assert.equal(mainThreadWorkerCount, 1);
  const nestedWorkers = page.workers().slice(1);
  assert.ok(nestedWorkers.length > 0);
  const closed = Promise.all(nestedWorkers.map((worker) => worker.waitForEvent('close')));
  await page.evaluate('world[Symbol.dispose]()');
  await closed;
});
