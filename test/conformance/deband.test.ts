/** Debanding on an independently written world. It has no 27 m bands of its own, so the test adds them. */
import assert from 'node:assert/strict';
import { resolve } from 'node:path';
import { test } from 'node:test';
import { ProblemLog } from '../../core/io/errors.ts';
import { openWorld } from '../../loaders/world/open-world.ts';
import {
  addBands,
  buildWorld,
  createRuleLayer,
  measureBandAmplitude,
  measureMeanError,
  readAlbedoTiers,
} from '../support/rules.ts';

const skip = !process.env.FARFIELD_SAMPLES && 'FARFIELD_SAMPLES is not set';

test('debanding removes 90% of the bands, and moves road markings by under 2/255', { skip }, async (t) => {
  const world = await openWorld(resolve(process.env.FARFIELD_SAMPLES, 'forza'), new ProblemLog());
  assert.deepEqual((await buildWorld(world, [createRuleLayer({ apply: { deband: true } })])).swatches, []);

  const cell = { i: 0, j: -1 };
  const banded = addBands(world);
  const { built } = await buildWorld(banded, [
    createRuleLayer({
      cells: [
        [0, -1],
        [0, -1],
      ],
      apply: { deband: true },
    }),
  ]);
  const [expected, before, after] = await Array.fromAsync([world, banded, built], (source) =>
    readAlbedoTiers(source, cell),
  );
  for (const [index, reference] of expected.entries()) {
    const fraction =
      measureBandAmplitude(after[index], reference) / measureBandAmplitude(before[index], reference);
    t.diagnostic(`tier ${reference.tier}: ${(100 * fraction).toFixed(1)}% of the bands is left`);
    assert.ok(fraction <= 0.1);
  }
  // The north-south road lies between X 320 and 336, and its markings are far brighter than its asphalt.
  const { data } = expected.at(-1);
  const error = measureMeanError(after.at(-1), (texel, [x]) =>
    x > 322 && x < 334 && data[4 * texel] > 140 ? data.subarray(4 * texel) : undefined,
  );
  t.diagnostic(`road markings are off by ${error.toFixed(2)}/255`);
  assert.ok(error < 2);
});
