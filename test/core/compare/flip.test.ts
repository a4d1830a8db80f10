import assert from 'node:assert/strict';
import { test } from 'node:test';
import { convertLrgbToRgb, convertRgbToLab65, convertRgbToXyz65, lrgb } from 'culori';
import { computeFlipErrors } from '../../../core/compare/flip.ts';
import { hashIntegers } from '../../../examples/island/noise.ts';
import { getPhotographColour } from '../../support/painting.ts';

const [WIDTH, HEIGHT] = [110, 30];
const PIXELS_PER_DEGREE = 67.02;
const WHITE = convertRgbToXyz65({ r: 1, g: 1, b: 1 });
const OFFSETS = Array.from({ length: 21 * 21 }, (_, index) => [
  (index % 21) - 10,
  Math.floor(index / 21) - 10,
]);

function createKernel(getWeight) {
  const weights = OFFSETS.map(([x, y]) => getWeight(x, y));
  const [positive, negative] = [1, -1].map((sign) =>
    weights.reduce((sum, weight) => sum + Math.max(sign * weight, 0), 0),
  );
  return weights.map((weight) => weight / (weight < 0 ? negative : positive));
}

const createContrastKernel = (...terms) =>
  createKernel((x, y) =>
    terms.reduce(
      (sum, [a, b]) =>
        sum +
        a *
          Math.sqrt(Math.PI / b) *
          Math.exp((-(Math.PI ** 2) * (x * x + y * y)) / PIXELS_PER_DEGREE ** 2 / b),
      0,
    ),
  );
const CONTRAST_KERNELS = [
  createContrastKernel([1, 0.0047]),
  createContrastKernel([1, 0.0053]),
  createContrastKernel([34.1, 0.04], [13.5, 0.025]),
];
const sigma = 0.041 * PIXELS_PER_DEGREE;
const createFeatureKernels = (shape) =>
  [0, 1].map((axis) =>
    createKernel((...offset) =>
      Math.max(...offset.map(Math.abs)) > 9
        ? 0
        : shape(offset[axis]) * Math.exp(-(offset[0] ** 2 + offset[1] ** 2) / (2 * sigma ** 2)),
    ),
  );
const FEATURE_KERNELS = [createFeatureKernels((x) => x), createFeatureKernels((x) => (x / sigma) ** 2 - 1)];

function toHuntLab(linear) {
  const { l, a, b } = convertRgbToLab65(convertLrgbToRgb(linear));
  return [l, 0.01 * l * a, 0.01 * l * b];
}
const getColourDistance = (p, q) => (Math.abs(p[0] - q[0]) + Math.hypot(p[1] - q[1], p[2] - q[2])) ** 0.7;
const MAX_DISTANCE = getColourDistance(toHuntLab({ r: 0, g: 1, b: 0 }), toHuntLab({ r: 0, g: 0, b: 1 }));

/** A direct implementation of the paper, with full 2D kernels and culori's colour spaces. */
function applyPerceptualFilter({ data }) {
  const opponents = Array.from({ length: WIDTH * HEIGHT }, (_, index) => {
    const { x, y, z } = convertRgbToXyz65({
      r: data[4 * index] / 255,
      g: data[4 * index + 1] / 255,
      b: data[4 * index + 2] / 255,
    });
    return [y, x / WHITE.x - y, y - z / WHITE.z];
  });
  const clamp = (value, max) => Math.min(Math.max(value, 0), max);
  return opponents.map((_, index) => {
    const neighbours = OFFSETS.map(
      ([x, y]) =>
        opponents[
          clamp(Math.floor(index / WIDTH) + y, HEIGHT - 1) * WIDTH + clamp((index % WIDTH) + x, WIDTH - 1)
        ],
    );
    const convolve = (kernel, channel) =>
      kernel.reduce((sum, weight, tap) => sum + weight * neighbours[tap][channel], 0);
    const [y, cx, cz] = CONTRAST_KERNELS.map(convolve);
    const { r, g, b } = lrgb({ mode: 'xyz65', x: (y + cx) * WHITE.x, y, z: (y - cz) * WHITE.z });
    return {
      colour: toHuntLab({ r: clamp(r, 1), g: clamp(g, 1), b: clamp(b, 1) }),
      features: FEATURE_KERNELS.map((pair) => Math.hypot(...pair.map((kernel) => convolve(kernel, 0)))),
    };
  });
}

function createImage(getColour) {
  const data = Uint8ClampedArray.from(
    Array.from({ length: WIDTH * HEIGHT }, (_, index) => [
      ...getColour(index % WIDTH, Math.floor(index / WIDTH)),
      255,
    ]).flat(),
  );
  return { format: 'rgba8', width: WIDTH, height: HEIGHT, data: new Uint8Array(data.buffer) };
}

test('FLIP matches a direct implementation of the paper, pixel by pixel', () => {
  const reference = createImage(getPhotographColour);
  const expected = applyPerceptualFilter(reference);
  assert.ok(computeFlipErrors(reference, reference).every((error) => error === 0));
  for (const testImage of [
    createImage((x, y) => getPhotographColour(x + 1, y)),
    createImage((x, y) => (x > 40 && x < 100 && y > 9 ? [0, 0, 255] : getPhotographColour(x, y))),
    createImage((x, y) => [0, 1, 2].map((channel) => 255 * Math.round(hashIntegers(3 * x + channel, y)))),
  ]) {
    const errors = computeFlipErrors(reference, testImage);
    const deviations = applyPerceptualFilter(testImage).map(({ colour, features }, index) => {
      const fraction = getColourDistance(colour, expected[index].colour) / MAX_DISTANCE;
      const featureError = Math.sqrt(
        Math.max(...features.map((value, kind) => Math.abs(value - expected[index].features[kind]))) /
          Math.SQRT2,
      );
      return (
        errors[index] -
        (fraction < 0.4 ? (fraction * 0.95) / 0.4 : 0.95 + ((fraction - 0.4) * 0.05) / 0.6) **
          (1 - featureError)
      );
    });
    assert.ok(Math.abs(deviations.reduce((sum, deviation) => sum + deviation) / deviations.length) < 0.0005);
    assert.ok(
      Math.max(...deviations.map(Math.abs)) < 0.015,
      `the maximum deviation is ${Math.max(...deviations.map(Math.abs))}`,
    );
  }
});
