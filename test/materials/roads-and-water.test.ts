import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { sampleSwatch } from '../../core/image/filtering.ts';
import { applyRoadTint, getLinearAlbedo } from '../../core/shading/far-field.ts';
import { DEFAULT_RINGS, getFarFieldWeight, getRing } from '../../core/shading/rings.ts';
import { getWaterColour, SEA } from '../../core/shading/water.ts';
import { writeInstall } from '../../examples/writers/install.ts';
import { assertClose } from '../support/checks.ts';
import { runFarfield } from '../support/command.ts';
import { createTemporaryDirectory, writeFiles } from '../support/files.ts';
import {
  assertMatches,
  createFarFieldSampler,
  measureErrors,
  renderTestShot,
  toSrgbBytes,
} from '../support/images.ts';
import { createRayCaster, openUniformlyLit } from '../support/level-view.ts';
import { bundleApp } from '../support/library-page.ts';
import { createTownFiles, GROUND_HEIGHT, getTintUv, getTownHeight, POND, TINTS } from '../support/town.ts';

const directory = await bundleApp(createTemporaryDirectory());
const world = writeFiles(join(directory, 'game'), writeInstall(createTownFiles()));
writeFiles(directory, { 'terrain.farfield': { version: 1, world: 'game' } });
await runFarfield(['info', world, '--write-listing', join(directory, 'game.listing.json')]);
const sampleFarField = await createFarFieldSampler(world);
const getFarAlbedo = (point) => getLinearAlbedo(sampleFarField(point).mainmap, sampleFarField(point).submap);

test('the CPU water is the published formula, from straight above', () => {
  const rice = {
    extinction: [2.057, 1.204, 1.204],
    scattering: 0.025,
    inScatter: [0.0203, 0.0307, 0.0262],
    porosity: 1,
  };
  const transmittance = Math.exp(-0.025 * 0.2);
  const published = 0.98 * (Math.exp(-2 * 2.057 * 0.2) * transmittance * 0.3 + (1 - transmittance) * 0.0203);
  // The 2% that the formula leaves to reflection is filled with our sky.
  assertClose(getWaterColour(rice, [0.3, 0.3, 0.3], 0.2)[0], published + 0.02 * 0.24, 1e-9);
});

test('water equals its CPU version from above and at an angle, over a bed and over none', async (t) => {
  const { snap } = await openUniformlyLit(t, directory);
  for (const [eye, target] of [
    [
      [330, 260, 250],
      [330, GROUND_HEIGHT, 256],
    ],
    [
      [280, 126, 244],
      [280, GROUND_HEIGHT, 255],
    ],
    [
      [470, 190, 465],
      [470, GROUND_HEIGHT, 470],
    ],
  ]) {
    const castRay = createRayCaster(eye, target);
    assertMatches(t, await snap(eye, target), (x, y) => {
      const { point, cosine } = castRay(x, y);
      const isNearEdge = (metres, edge) => Math.abs(metres - edge) < 3;
      if (
        point[0] < 259 ||
        Math.max(...point) > 509 ||
        isNearEdge(point[1], 256) ||
        point.some((metres) => isNearEdge(metres, 448))
      )
        return undefined;
      // At grazing angles, a pixel covers so much of the bed that filtering shows.
      if (cosine < 0.3) return undefined;
      const depth = Math.min(...point) > 448 ? 7 : GROUND_HEIGHT - getTownHeight(point[0]);
      return toSrgbBytes(getWaterColour(point[1] < 256 ? POND : SEA, getFarAlbedo(point), depth, cosine));
    });
  }
});

test("each road's tint equals its CPU version, and fades out with the last ring", async (t) => {
  const { page, snap } = await openUniformlyLit(t, directory);
  const [eye, target] = [
    [32, 180, 296],
    [32, GROUND_HEIGHT, 300],
  ];
  const centre = [32, 50];
  await page.evaluate(`terrain.ringCentre = [${centre}]`);
  const castRay = createRayCaster(eye, target);
  const image = await snap(eye, target);
  assertMatches(t, image, (x, y) => {
    const { point } = castRay(x, y);
    const road = Math.floor(point[0] / 32);
    if (!TINTS[road] || Math.abs((point[0] % 32) - 16) > 15) return undefined;
    const tint = sampleSwatch(TINTS[road], getTintUv(...point, road));
    return toSrgbBytes(
      applyRoadTint(getFarAlbedo(point), tint, getFarFieldWeight(getRing(point, centre, DEFAULT_RINGS))),
    );
  });
  assert.ok(
    measureErrors(image, (x, y) =>
      y > 80 && x > 10 && x < 150 ? toSrgbBytes(getFarAlbedo(castRay(x, y).point)) : undefined,
    ).mean > 15,
  );
});

test('the albedo view is the same with and without tints, water, decals and own textures', async () => {
  const plainWorld = writeFiles(createTemporaryDirectory(), writeInstall(createTownFiles({ isPlain: true })));
  const shot = { view: 'albedo', size: [256, 256], camera: { map: [0, 0, 512, 512] } };
  const [town, plainTown] = [
    await renderTestShot({ ...shot, terrain: { world } }),
    await renderTestShot({ ...shot, terrain: { world: plainWorld } }),
  ];
  assert.deepEqual([measureErrors(town, plainTown.at).worst, town.problems], [0, []]);
  assertClose(town.at(40, 100), toSrgbBytes(getFarAlbedo([81, 311])), 2);
});

test('city roads and decals show their own textures, with no z-fighting from near or far', async (t) => {
  const { snap } = await openUniformlyLit(t, directory);
  const bands = [
    [64, 72, [255, 0, 0]],
    [72, 80, [0, 0, 255]],
    [80, 88, [255, 0, 0]],
    [88, 96, [0, 0, 255]],
    [96, 128, [150, 150, 150]],
    [128, 144, [0, 0, 255]],
    [144, 160, [255, 255, 0]],
    [160, 192, [0, 255, 0]],
  ];
  for (const [eye, target, margin] of [
    [[128, 260, 250], [128, GROUND_HEIGHT, 256], 2],
    [[160, 121.5, 10], [160, GROUND_HEIGHT, 13], 1],
    [[150, 400, -100], [150, GROUND_HEIGHT, 256], 6],
  ]) {
    const castRay = createRayCaster(eye, target);
    assertMatches(t, await snap(eye, target), (x, y) => {
      const [east, north] = castRay(x, y).point;
      return north > 5 && north < 500
        ? bands.find(([west, end]) => east > west + margin && east < end - margin)?.[2]
        : undefined;
    });
  }
});

test("a road's normal map tilts east with red, and north with green", async () => {
  const renderWithSun = (sunAzimuthDegrees) =>
    renderTestShot({
      terrain: { world },
      size: [32, 32],
      camera: { map: [96, 96, 128, 128] },
      lighting: { sunAzimuthDegrees, sunElevationDegrees: 30 },
    });
  const [north, east, south, west] = await Array.fromAsync([0, 90, 180, 270], renderWithSun);
  assert.ok(east.at(8, 16)[0] > west.at(8, 16)[0] + 40);
  assert.ok(north.at(24, 16)[0] > south.at(24, 16)[0] + 40);
});

test('everything is drawn as before once a lost WebGL context is restored', async (t) => {
  const { page, snap } = await openUniformlyLit(t, directory);
  const viewpoint = [
    [200, 400, 150],
    [200, GROUND_HEIGHT, 256],
  ];
  const before = await snap(...viewpoint);
  await page.evaluate('loseContext()');
  assertMatches(t, await snap(...viewpoint), before.at);
});
