import assert from 'node:assert/strict';
import { test } from 'node:test';
import { decodeRaster } from '../../../core/codecs/raster.ts';
import { findChangedBlocks } from '../../../core/repaint/error-meter.ts';
import { bakeAlbedo } from '../../../core/shading/baked-maps.ts';
import { getWorldNormal } from '../../../core/shading/far-field.ts';
import { createPackedGame } from '../../support/packed-game.ts';
import { getPhotographColour, RED } from '../../support/painting.ts';
import { createPaintableCell, listPaintedOffsets } from '../../support/repainted-cell.ts';

const { paint } = await createPaintableCell(5);

const getMean = (values) => values.reduce((sum, value) => sum + value, 0) / values.length;

test('a flat colour decodes to within 1/255 in every tier', async (t) => {
  for (const colour of [RED, [250, 250, 245], [25, 30, 20]]) {
    const { after, report } = await paint(() => colour);
    const errors = [1, 2, 3, 4, 5].map((tier) => {
      const { width, data } = bakeAlbedo(after('mainmap', tier), after('submap', Math.min(tier, 4)));
      return getMean(
        [...listPaintedOffsets(width)].flatMap((offset) =>
          colour.map((value, index) => Math.abs(data[offset + index] - value)),
        ),
      );
    });
    t.diagnostic(
      `${colour}: ${errors.map((error) => error.toFixed(2))}, seam ${report.seamError.toFixed(2)}`,
    );
    assert.ok(Math.max(...errors, report.seamError) <= 1);
  }
});

test('a photograph decodes to within a CIEDE2000 of 2, and the normals, blue and alpha are preserved', async (t) => {
  const { before, after, report, meanError } = await paint(getPhotographColour);
  const offsets = [...listPaintedOffsets(2048)];
  const deltaE = meanError();
  const [texelsBefore, texelsAfter] = [before, after].map(
    (getSwatch) => decodeRaster(getSwatch('mainmap', 5)).data,
  );
  const degrees = getMean(
    offsets.map((offset) => {
      const [a, b] = [texelsBefore, texelsAfter].map((data) =>
        getWorldNormal([data[offset] / 255, data[offset + 1] / 255, 0, 0]),
      );
      return (Math.hypot(...a.map((value, index) => value - b[index])) * 180) / Math.PI;
    }),
  );
  t.diagnostic(
    `CIEDE2000 ${deltaE.toFixed(2)}, normals ${degrees.toFixed(2)}°, seam ${report.seamError.toFixed(2)}`,
  );
  assert.ok(deltaE <= 2 && Math.max(degrees, report.normalError) <= 0.5 && report.seamError <= 1);
  assert.ok(
    getMean(offsets.map((offset) => Math.abs(texelsBefore[offset + 2] - texelsAfter[offset + 2]))) <= 1,
  );
  const { data } = decodeRaster(after('submap', 4));
  assert.ok(getMean([...listPaintedOffsets(1024)].map((offset) => 255 - data[offset + 3])) <= 1);
});

test('colour error is reported for translucent paint', async () => {
  const { report } = await paint(() => RED, 0.7);
  assert.ok(report.colourErrorByTier[5] > 0 && report.colourErrorByTier[5] < 3);
});

test('fitted to compressed slots, a photograph keeps its colour, the normals and the seam', async (t) => {
  const cell = await createPaintableCell(4, createPackedGame);
  const { before, after, report, meanError } = await cell.paint(getPhotographColour);
  const deltaE = meanError();
  t.diagnostic(
    `CIEDE2000 ${deltaE.toFixed(2)}, normals ${report.normalError.toFixed(2)}°, seam ${report.seamError.toFixed(2)}`,
  );
  assert.ok(report.slots.some(({ coding, unfitted, available }) => coding === 'lz4' && unfitted > available));
  assert.ok(report.slots.every(({ fits }) => fits));
  assert.ok(deltaE <= 2.6 && report.normalError <= 0.5 && report.seamError <= 1);
  // The paint covers rows 400 to 600 of tier 4, and its first 200 columns.
  for (const kind of ['mainmap', 'submap'])
    for (const offset of findChangedBlocks(before(kind, 4), after(kind, 4))) {
      const [column, row] = [(offset / 4) % 1024, 4 * Math.floor(offset / 4096)];
      assert.ok(column <= 200 && row >= 396 && row <= 600, `${kind} block at ${column},${row}`);
    }
});
