import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { getLinearAlbedo } from '../../core/shading/far-field.ts';
import { applyOverlay, getLayerCoverage } from '../../core/shading/roads.ts';
import { writeInstall } from '../../examples/writers/install.ts';
import { assertClose } from '../support/checks.ts';
import { runFarfield } from '../support/command.ts';
import { openEditor, toPagePath } from '../support/editor-page.ts';
import { createTemporaryDirectory, writeFiles } from '../support/files.ts';
import { assertMatches, createFarFieldSampler, toSrgbBytes } from '../support/images.ts';
import { createRayCaster, openUniformlyLit } from '../support/level-view.ts';
import { bundleApp } from '../support/library-page.ts';
import { CELL, createStreetFiles, SQUARE_METRES, SQUARES } from '../support/streets.ts';
import { GROUND_HEIGHT } from '../support/town.ts';

/** Babylon's `PBRMaterial.debugMode` values. */
const DEBUG_NORMAL = 5;
const DEBUG_ROUGHNESS = 63;

const directory = await bundleApp(createTemporaryDirectory());
const world = writeFiles(join(directory, 'game'), writeInstall(createStreetFiles()));
writeFiles(directory, { 'terrain.farfield': { version: 1, world: 'game' } });
await runFarfield(['info', world, '--write-listing', join(directory, 'game.listing.json')]);
const sampleFarField = await createFarFieldSampler(world);

/** Compares a square from above, except within a pixel of its edge or of its mask's. */
async function assertSquareMatches(t, snap, { name, origin, getExpected }, getPixel) {
  const [x, z] = origin.map((metres) => metres + SQUARE_METRES / 2);
  const [eye, target] = [
    [x, GROUND_HEIGHT + 30, z - 3],
    [x, GROUND_HEIGHT, z],
  ];
  const castRay = createRayCaster(eye, target);
  t.diagnostic(name);
  assertMatches(t, await snap(eye, target), (column, row) => {
    const { point } = castRay(column, row);
    if (Math.max(Math.abs(point[0] - x), Math.abs(point[1] - z)) > SQUARE_METRES / 2 - 0.5) return undefined;
    const fragment = getExpected(point);
    const isOnMaskEdge = [-1, 1].some((dx) =>
      [-1, 1].some((dy) => !getExpected(castRay(column + dx, row + dy).point) !== !fragment),
    );
    return isOnMaskEdge ? undefined : getPixel(fragment, point);
  });
}

function getAlbedoPixel(fragment, point) {
  const { mainmap, submap } = sampleFarField(point);
  return toSrgbBytes(fragment?.linearAlbedo ?? getLinearAlbedo(mainmap, submap));
}

/** As `DEBUG_NORMAL` shows it on level ground whose u runs east. `zSign` is the world Z of the map's green. */
function encodeNormal({ normal: [alongU, againstV, up] }, zSign) {
  return [alongU, up, zSign * againstV].map((value) => 127.5 * (value + 1));
}

test('the CPU overlay and height blend are the published formulas', () => {
  assertClose(
    [applyOverlay(0.25, 0.8), applyOverlay(0.75, 0.2), applyOverlay(0.3, 0.5)],
    [0.4, 0.6, 0.3],
    1e-9,
  );
  assertClose(
    [getLayerCoverage(0, 1, 0.5), getLayerCoverage(1, 0, 0.5), getLayerCoverage(0.5, 0.625, 0.5)],
    [0, 1, 1 - 0.15625],
    1e-9,
  );
});

test("each road material's albedo and cut-out equal the CPU version, also after a lost context", async (t) => {
  const { page, snap } = await openUniformlyLit(t, directory);
  for (const square of SQUARES) await assertSquareMatches(t, snap, square, getAlbedoPixel);
  assert.equal(await page.evaluate('terrain.cells[0].roads.length'), SQUARES.length);

  await page.evaluate(`terrain.view = 'albedo', loseContext()`);
  await page.evaluate(`terrain.view = 'lit'`);
  for (const square of SQUARES) await assertSquareMatches(t, snap, square, getAlbedoPixel);
});

for (const isRightHanded of [false, true]) {
  test(`each road material's roughness and normal equal the CPU version, ${isRightHanded ? 'right' : 'left'}-handed`, async (t) => {
    const { page, snap } = await openUniformlyLit(t, directory, { isRightHanded });
    const setDebugMode = (mode) =>
      page.evaluate(`for (const { material } of terrain.cells[0].roads) material.debugMode = ${mode}`);
    // The first frame at this distance loads the finest LOD.
    await assertSquareMatches(t, snap, SQUARES[0], getAlbedoPixel);

    await setDebugMode(DEBUG_ROUGHNESS);
    for (const square of SQUARES)
      await assertSquareMatches(
        t,
        snap,
        square,
        (fragment) => fragment && Array(3).fill(255 * fragment.roughness),
      );

    await setDebugMode(DEBUG_NORMAL);
    for (const square of SQUARES) {
      const zSign = isRightHanded ? -square.greenDirection : square.greenDirection;
      await assertSquareMatches(t, snap, square, (fragment) => fragment && encodeNormal(fragment, zSign));
    }
  });
}

test("the Editor's Babylon draws the same normals, in centimetres, and saves no road material", async (t) => {
  const { run, snap, panel } = await openEditor(t, directory);
  const terrainPath = JSON.stringify(toPagePath(join(directory, 'terrain.farfield')));
  await run(`await fake.openScene(); fake.plugin.main(fake.editor); fake.drop(${terrainPath});`);
  await panel.title('terrain.farfield');
  const [{ origin, getExpected }] = SQUARES;
  for (const offset of [5, 13, 26]) {
    const [x, z] = origin.map((metres) => metres + offset);
    await run(`
      camera.position.set(${[x, GROUND_HEIGHT + 4, z - 1].map((metres) => 100 * metres)});
      camera.setTarget(new BABYLON.Vector3(${[x, GROUND_HEIGHT, z].map((metres) => 100 * metres)}));`);
    await snap();
    await run(`scene.getMaterialByName('cell ${Object.values(CELL)} road 0').debugMode = ${DEBUG_NORMAL}`);
    const image = await snap();
    assertClose(image.at(image.width / 2, image.height / 2), encodeNormal(getExpected([x, z]), 1), 2);
  }
  assert.deepEqual((await run('return fake.save()')).materials, []);
});

test("roads and decals take the scene's fog", async (t) => {
  const { page, snap } = await openUniformlyLit(t, directory);
  await page.evaluate(
    'Object.assign(scene, { fogMode: 3, fogStart: 1, fogEnd: 2 }).fogColor.set(1, 0, 1) && undefined',
  );
  for (const square of [SQUARES[0], SQUARES.at(-1)])
    await assertSquareMatches(t, snap, square, () => [255, 0, 255]);
});

test('a road with four layers leaves samplers for the environment and for shadows', async (t) => {
  const { page, snap } = await openUniformlyLit(t, directory);
  await assertSquareMatches(t, snap, SQUARES[0], getAlbedoPixel);
  const samplerCounts = await page.evaluate(
    'terrain.cells[0].roads.map((mesh) => mesh.subMeshes[0].effect.getSamplers().length)',
  );
  // Ten of the road's own, and Babylon's BRDF table.
  assert.equal(Math.max(...samplerCounts), 11);
});
