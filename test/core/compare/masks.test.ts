import assert from 'node:assert/strict';
import { test } from 'node:test';
import { DEPTH_STEPS_PER_OCTAVE, MIN_DEPTH_METRES } from '../../../core/compare/depth.ts';
import {
  createGroundMask,
  decodeScoreMask,
  excludeBlackBars,
  getScoredFraction,
} from '../../../core/compare/masks.ts';
import { DEFAULT_RINGS } from '../../../core/shading/rings.ts';
import { paintRaster } from '../../support/worlds.ts';

test('the sky, water and the ground within the rings are excluded, unless `include` lists them', () => {
  const encodedDepth = 2 * Math.round(Math.log2(19_900 / MIN_DEPTH_METRES) * DEPTH_STEPS_PER_OCTAVE);
  const depth = paintRaster(100, (x, y) =>
    y < 10
      ? [0, 0, 0, 255]
      : [encodedDepth >> 16, (encodedDepth >> 8) & 255, (encodedDepth & 255) | Number(x < 10), 255],
  );
  // A pixel is 10 m, and the last ring extends 256 m from the centre.
  const getScored = (include, composedCells = []) => {
    const scored = createGroundMask(
      depth,
      { camera: { map: [0, 0, 1000, 1000] }, include },
      { rings: DEFAULT_RINGS, composedCells },
    );
    return [
      [50, 5],
      [5, 50],
      [74, 50],
      [78, 50],
    ].map(([x, y]) => scored[100 * y + x]);
  };
  assert.deepEqual(
    [[], ['sky'], ['water'], ['rings']].map((include) => getScored(include)),
    [
      [0, 0, 0, 1],
      [1, 0, 0, 1],
      [0, 1, 0, 1],
      [0, 0, 1, 1],
    ],
  );
  // Near ground is scored in a cell whose rings hold the game's own near field, and in no other.
  assert.deepEqual(getScored([], [{ i: 1, j: 0 }]), [0, 0, 1, 1]);
  assert.deepEqual(getScored([], [{ i: 0, j: 0 }]), [0, 0, 0, 1]);
});

test('black bars are excluded, and a black sky is not', () => {
  const measureScoredFraction = (isBlack) => {
    const scored = new Uint8Array(100 * 100).fill(1);
    excludeBlackBars(
      paintRaster(100, (x, y) => (isBlack(x, y) ? [3, 0, 2, 255] : [90, 90, 90, 255])),
      scored,
    );
    return getScoredFraction(scored);
  };
  assert.deepEqual(
    [(_, y) => y < 9 || y > 90, (x) => x < 4 || x > 95, (_, y) => y < 30].map(measureScoredFraction),
    [0.8, 0.9, 1],
  );
});

test('a mask with white, black and transparent parts is ambiguous', () => {
  const colours = [
    [255, 255, 255, 255],
    [0, 0, 0, 255],
    [0, 0, 0, 0],
  ];
  assert.throws(() => decodeScoreMask(paintRaster(3, (x) => colours[x])), /flatten it/);
});
