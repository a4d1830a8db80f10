/** Imports independently written layers. It runs when FARFIELD_SAMPLES names their directory. */
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { test } from 'node:test';
import { ProblemLog } from '../../core/io/errors.ts';
import { openWorld } from '../../loaders/world/open-world.ts';
import { importImage } from '../../services/mod/import-image.ts';
import { assertClose } from '../support/checks.ts';
import { createTemporaryDirectory } from '../support/files.ts';
import { createCliHelpers } from '../support/painting.ts';

const skip = !process.env.FARFIELD_SAMPLES && 'FARFIELD_SAMPLES is not set';
const getSamplePath = (...parts) => resolve(process.env.FARFIELD_SAMPLES, ...parts);

test('each layer imports with its expected colour and opacity', { skip }, async () => {
  const [cwd, game, log] = [createTemporaryDirectory(), getSamplePath('forza-small'), new ProblemLog()];
  await createCliHelpers(cwd).run('export', game, '--cells', '0,0', '--out', 'paint.png');
  const world = await openWorld(game, log);
  const { square, files } = JSON.parse(readFileSync(getSamplePath('layers/expected.json'), 'utf8'));
  const [left, top, right, bottom] = square;
  for (const [name, { srgb, opacity }] of Object.entries(files)) {
    const { edit } = await importImage(
      world,
      getSamplePath('layers', name),
      { from: join(cwd, 'paint.json') },
      log,
    );
    assert.equal(edit.coverage.filter(Boolean).length, (right - left) * (bottom - top), name);
    for (const pixel of [top * edit.width + left, (bottom - 1) * edit.width + right - 1]) {
      assertClose(edit.values.subarray(4 * pixel, 4 * pixel + 3), srgb, 0, name);
      assertClose(edit.coverage[pixel] / 255, opacity, 0.001, name);
    }
  }
});
