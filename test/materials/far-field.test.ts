import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import { getLinearAlbedo, getRoughness, getWorldNormal } from '../../core/shading/far-field.ts';
import { LEGENDS } from '../../core/shading/views.ts';
import { writeInstall } from '../../examples/writers/install.ts';
import { assertClose } from '../support/checks.ts';
import { createTemporaryDirectory, writeFiles } from '../support/files.ts';
import {
  assertMatches,
  createFarFieldSampler,
  getPointUnderPixel,
  renderTestShot,
  toSrgbBytes,
} from '../support/images.ts';
import { createWorldFiles } from '../support/worlds.ts';

const world = writeFiles(createTemporaryDirectory(), writeInstall(createWorldFiles({ tiers: 4 })));
const CORNER = [-40, -30, 40, 30];
const size = [320, 240];

const EXPECTED = {
  albedo: ({ mainmap, submap }) => toSrgbBytes(getLinearAlbedo(mainmap, submap)),
  chroma: ({ submap }) => toSrgbBytes(submap.slice(0, 3)),
  luminance: ({ mainmap }) => Array(3).fill(255 * mainmap[3]),
  normal: ({ mainmap }) => getWorldNormal(mainmap).map((value) => 255 * (value / 2 + 0.5)),
  roughness: ({ gloss }) => Array(3).fill(255 * getRoughness(gloss)),
};

async function assertView(t, view, terrain, map) {
  const image = await renderTestShot({ terrain, view, size, camera: { map } });
  const sample = await createFarFieldSampler(terrain.world, terrain);
  assertMatches(t, image, (x, y) => EXPECTED[view](sample(getPointUnderPixel(map, image, x, y))));
}

describe('across a corner where four cells meet, the shader equals the CPU formula', () => {
  for (const view of Object.keys(EXPECTED))
    test(`for ${view} at a fine tier`, (t) => assertView(t, view, { world, tier: 4 }, CORNER));
  test('for albedo at a coarse tier', (t) => assertView(t, 'albedo', { world, tier: 1 }, CORNER));
  test('for albedo in winter', (t) => assertView(t, 'albedo', { world, season: 'winter' }, CORNER));
  test('for albedo 10 km from the origin', (t) => {
    const distant = writeFiles(
      createTemporaryDirectory(),
      writeInstall(createWorldFiles({ from: [19, -21], tiers: 3 })),
    );
    return assertView(t, 'albedo', { world: distant }, [10236, -10243, 10244, -10237]);
  });
});

test('water shows only in its seasons', async () => {
  const isUniform = async (season) => {
    const image = await renderTestShot({
      terrain: { world, season },
      size: [62, 62],
      camera: { map: [226, 226, 350, 350] },
    });
    // The pond is deep enough to hide the red of the checks below it.
    const reds = Array.from({ length: 20 }, (_, n) => image.at(20 + n, 31)[0]);
    return Math.max(...reds) - Math.min(...reds) < 10;
  };
  assert.deepEqual([await isUniform('summer'), await isUniform('winter')], [true, false]);
});

test('the tier view shows the tier that the size on screen calls for', async () => {
  for (const [metresPerPixel, tier] of [
    [0.1, 4],
    [1, 3],
    [4, 1],
    [16, 0],
  ]) {
    const half = 16 * metresPerPixel;
    const image = await renderTestShot({
      terrain: { world },
      view: 'tier',
      size: [32, 32],
      camera: { map: [-half, -half, half, half] },
    });
    assertClose(image.at(20, 9), Uint8Array.fromHex(LEGENDS.tier[tier].colour.slice(1)), 0, `tier ${tier}`);
  }
});

test('slopes toward the sun are lit, and exposure scales the light', async () => {
  const renderMap = (lighting) =>
    renderTestShot({
      terrain: { world, tier: 2 },
      size,
      camera: { map: CORNER },
      lighting: { sunElevationDegrees: 20, ...lighting },
    });
  const [east, west, north, south] = await Array.fromAsync([90, 270, 0, 180], (sunAzimuthDegrees) =>
    renderMap({ sunAzimuthDegrees }),
  );
  const green = (image, x, z) => image.at(160 + 4 * x, 120 - 4 * z)[1];
  // The mainmap's normal leans east at X = 14, west at X = -14, and north at Z = 0.
  assert.ok(
    green(east, 14, 20) > green(west, 14, 20) + 20 && green(west, -14, 20) > green(east, -14, 20) + 20,
  );
  assert.ok(green(north, 2, 1) > green(south, 2, 1) + 20);
  assert.ok(
    green(await renderMap({ sunAzimuthDegrees: 90, exposure: 0.5 }), 14, 20) < green(east, 14, 20) - 15,
  );
});

test('a perspective camera looks where the shot says, with north up and roll to the right', async (t) => {
  const flat = writeFiles(
    createTemporaryDirectory(),
    writeInstall(createWorldFiles({ heightAt: () => 100 })),
  );
  const sample = await createFarFieldSampler(flat);
  for (const rollDegrees of [0, 90]) {
    const camera = {
      position: [10.5, 130, -5],
      target: [10.5, 100, -5],
      verticalFovDegrees: 90,
      rollDegrees,
    };
    const image = await renderTestShot({ terrain: { world: flat }, view: 'albedo', size, camera });
    assertMatches(t, image, (x, y) => {
      const [right, up] = getPointUnderPixel(CORNER, image, x, y);
      return EXPECTED.albedo(sample(rollDegrees === 0 ? [10.5 + right, up - 5] : [10.5 + up, -right - 5]));
    });
  }
});
