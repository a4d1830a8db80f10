import assert from 'node:assert/strict';
import { test } from 'node:test';
import { matchCamera } from '../../../core/compare/match.ts';
import { createUnprojector, projectToPixel } from '../../../core/compare/projection.ts';
import { hashIntegers } from '../../../examples/island/noise.ts';
import { assertClose } from '../../support/checks.ts';

const SIZE = [1920, 1080];
const HEIGHT_FUNCTIONS = {
  flat: () => 100,
  hills: (x, z) => 100 + 40 * Math.sin(x / 170) * Math.cos(z / 230),
};

/** Creates a random camera over the map, and ground points whose pixels have Gaussian noise. */
function createScene(seed, count, getHeight, { noise = 0.5, pitch } = {}) {
  let sampleIndex = 0;
  const randomBetween = (low, high) => low + (high - low) * hashIntegers(sampleIndex++, seed);
  const randomGaussian = () =>
    Math.sqrt(-2 * Math.log(randomBetween(1e-9, 1))) * Math.cos(randomBetween(0, 2 * Math.PI));
  const [heading, pitchAngle] = [randomBetween(0, 2 * Math.PI), pitch ?? randomBetween(0.1, 1)];
  const position = [randomBetween(-9000, 9000), randomBetween(170, 700), randomBetween(-9000, 9000)];
  const forward = [
    Math.sin(heading) * Math.cos(pitchAngle),
    -Math.sin(pitchAngle),
    Math.cos(heading) * Math.cos(pitchAngle),
  ];
  const camera = {
    position,
    target: position.map((value, axis) => value + forward[axis]),
    verticalFovDegrees: randomBetween(25, 80),
    rollDegrees: randomBetween(-30, 30),
  };
  const unproject = createUnprojector(camera, SIZE);
  const pairs = [];
  while (pairs.length < count) {
    const pixel = [randomBetween(0, SIZE[0]), randomBetween(0, SIZE[1])];
    let depth = 1;
    const isAbove = ([x, y, z]) => y > getHeight(x, z);
    while (depth < 5000 && isAbove(unproject(...pixel, depth))) depth += 0.5;
    const [x, , z] = unproject(...pixel, depth);
    const world = [x, getHeight(x, z), z];
    if (depth < 5000)
      pairs.push({
        world,
        pixel: projectToPixel(camera, SIZE, world).map((value) => value + noise * randomGaussian()),
      });
  }
  const makeOutlier = (index) => {
    const [angle, pixels] = [randomBetween(0, 2 * Math.PI), randomBetween(40, 400)];
    pairs[index].pixel = [
      pairs[index].pixel[0] + pixels * Math.cos(angle),
      pairs[index].pixel[1] + pixels * Math.sin(angle),
    ];
    return index;
  };
  return { camera, pairs, makeOutlier };
}

for (const [name, getHeight] of Object.entries(HEIGHT_FUNCTIONS)) {
  test(`${name}: 12 noisy points with one outlier give the field of view within 0.5 degrees, and identify the outlier`, (t) => {
    let maxError = 0;
    for (let seed = 0; seed < 40; seed++) {
      const { camera, pairs, makeOutlier } = createScene(seed, 12, getHeight);
      const expectedOutlier = makeOutlier(seed % 12);
      const match = matchCamera(pairs, SIZE);
      assert.deepEqual(match.outliers, [expectedOutlier], `seed ${seed}`);
      assertClose(
        [match.camera.verticalFovDegrees, match.camera.rollDegrees],
        [camera.verticalFovDegrees, camera.rollDegrees],
        0.5,
        `seed ${seed}`,
      );
      assert.ok(
        match.residuals.every((pixels, index) => (index === expectedOutlier ? pixels > 30 : pixels < 2.5)),
      );
      maxError = Math.max(maxError, Math.abs(match.camera.verticalFovDegrees - camera.verticalFovDegrees));
    }
    t.diagnostic(`the maximum error is ${maxError.toFixed(2)} degrees`);
  });

  test(`${name}: from 6 to 20 points, the error stays within 4 standard deviations, and no inlier is rejected`, () => {
    for (let seed = 100; seed < 160; seed++) {
      const count = 6 + (seed % 15);
      const { camera, pairs, makeOutlier } = createScene(seed, count, getHeight);
      const expectedOutliers = [
        seed % 2 === 0 && makeOutlier(1),
        seed % 4 === 0 && count >= 12 && makeOutlier(4),
      ].filter(Boolean);
      const match = matchCamera(pairs, SIZE);
      assert.deepEqual(match.outliers, expectedOutliers, `seed ${seed}`);
      assertClose(
        match.camera.verticalFovDegrees,
        camera.verticalFovDegrees,
        4 * match.fovSpreadDegrees,
        `seed ${seed}`,
      );
    }
  });
}

test('exact points recover the camera, even with only four', () => {
  for (const count of [4, 8]) {
    const { camera, pairs } = createScene(3, count, HEIGHT_FUNCTIONS.hills, { noise: 0 });
    assertClose(matchCamera(pairs, SIZE).camera.position, camera.position, 0.1);
  }
});

test('flat ground from straight above gets a warning, and with the field of view locked, the correct position', () => {
  const { camera, pairs } = createScene(5, 10, HEIGHT_FUNCTIONS.flat, { pitch: Math.PI / 2 - 1e-4 });
  assert.match(
    matchCamera(pairs, SIZE).warnings.join(),
    /do not separate the field of view from the distance/,
  );
  const locked = matchCamera(pairs, SIZE, camera.verticalFovDegrees);
  assert.deepEqual(locked.warnings, []);
  assertClose(locked.camera.position, camera.position, 2);
});

test('too few points, and collinear points, are rejected', () => {
  const { camera, pairs } = createScene(1, 6, HEIGHT_FUNCTIONS.flat);
  assert.throws(() => matchCamera(pairs.slice(0, 3), SIZE), /too few/);
  assert.throws(() => matchCamera([...pairs.slice(0, 3), pairs[0]], SIZE), /too few/);
  const line = [0, 0.2, 0.3, 0.7, 0.8, 1].map((fraction) =>
    pairs[0].world.map((value, axis) => value + fraction * (pairs[1].world[axis] - value)),
  );
  assert.throws(
    () =>
      matchCamera(
        line.map((world) => ({ world, pixel: projectToPixel(camera, SIZE, world) })),
        SIZE,
      ),
    /all points are collinear/,
  );
});
