import assert from 'node:assert/strict';
import { test } from 'node:test';
import { LINEAR_BY_SRGB_BYTE } from '../../core/image/srgb.ts';
import { writeInstall } from '../../examples/writers/install.ts';
import { packTile } from '../../loaders/vtex/node/pack-tile.ts';
import { createTemporaryDirectory, writeFiles } from '../support/files.ts';
import { measureErrors, renderTestShot, toSrgbBytes } from '../support/images.ts';
import { createCentredVtex, createPaintedTile, createWorldFiles } from '../support/worlds.ts';

// Level ground, so that the only edge against the background is the world's own.
const world = writeFiles(
  createTemporaryDirectory(),
  writeInstall(createWorldFiles({ tiers: 4, heightAt: () => 100 })),
);

// The worst case for sparkle: black and white checks of 0.5 m, which are two texels wide at level 6.
const tiles = await Promise.all(
  [0, 1, 2, 3, 4, 5, 6].map((level) =>
    Promise.all(
      [0, 1].map((flip) =>
        packTile(
          createPaintedTile((x, y) => [
            ...Array(3).fill(255 * ((flip + (x >> (7 - level)) + (y >> (7 - level))) & 1)),
            255,
          ]),
        ),
      ),
    ),
  ),
);
const vtex = writeFiles(
  createTemporaryDirectory(),
  createCentredVtex(({ level, x, y }) => tiles[level][level === 0 ? (x + y) & 1 : 0]),
);

const SIZE = [160, 90];
const FACTOR = 6;
const CAMERAS = {
  'a high camera': { position: [0, 2600, 0], target: [0, 100, 1], verticalFovDegrees: 40 },
  'a camera so high that a cell is a few pixels': {
    position: [0, 7000, 0],
    target: [0, 100, 1],
    verticalFovDegrees: 30,
  },
  'a grazing camera': { position: [0, 104, 0], target: [20, 100, 12], verticalFovDegrees: 15 },
  'a horizon shot': { position: [0, 101.5, 0], target: [300, 101.5, 400], rollDegrees: 8 },
};

for (const [name, camera] of Object.entries(CAMERAS)) {
  for (const nearField of [undefined, { vtex, origin: [-256, 256], border: 0 }]) {
    test(`${name} stays close to a supersampled render, ${nearField ? 'with' : 'without'} rings`, async (t) => {
      const shot = { terrain: { world, nearField }, view: 'albedo', camera };
      const image = await renderTestShot({ ...shot, size: SIZE });
      const large = await renderTestShot({ ...shot, size: SIZE.map((size) => FACTOR * size) });
      const ground = await renderTestShot({
        ...shot,
        terrain: { world, tier: 1 },
        view: 'tier',
        size: SIZE.map((size) => FACTOR * size),
      });
      const getExpected = (x, y) => {
        const points = Array.from({ length: FACTOR ** 2 }, (_, n) => [
          FACTOR * x + (n % FACTOR),
          FACTOR * y + Math.floor(n / FACTOR),
        ]);
        // The tier view is black only where there is no ground.
        if (points.some((point) => ground.at(...point)[0] === 0)) return undefined;
        const sum = (n) =>
          points.reduce((total, point) => total + LINEAR_BY_SRGB_BYTE[large.at(...point)[n]], 0);
        return toSrgbBytes([0, 1, 2].map((n) => sum(n) / points.length));
      };
      const filtered = measureErrors(image, getExpected);
      // What sparkle looks like: one fine sample for each pixel.
      const unfiltered = measureErrors(
        { ...image, at: (x, y) => large.at(FACTOR * x + 2, FACTOR * y + 2) },
        getExpected,
      );
      const formatErrors = ({ mean, p99 }) =>
        `mean ${mean.toFixed(2)}/255, 99th percentile ${p99.toFixed(1)}/255`;
      t.diagnostic(`${formatErrors(filtered)}; unfiltered, ${formatErrors(unfiltered)}`);
      assert.ok(filtered.mean < 8 && filtered.p99 < 40, formatErrors(filtered));
      assert.ok(filtered.p99 < 0.7 * unfiltered.p99, formatErrors(unfiltered));
    });
  }
}
