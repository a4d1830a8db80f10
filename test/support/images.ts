import assert from 'node:assert/strict';
import { after } from 'node:test';
import { decode } from 'fast-png';
import { shotSchema } from '../../core/documents/shot-file.ts';
import { sampleSwatch } from '../../core/image/filtering.ts';
import { linearToSrgb } from '../../core/image/srgb.ts';
import { ProblemLog } from '../../core/io/errors.ts';
import { formatCellKey, getCellAt } from '../../core/world/cells.ts';
import { readFinestTiers } from '../../core/world/mip-chain.ts';
import { worldToUv } from '../../core/world/uv-transform.ts';
import { createMapKindRecord } from '../../core/world/world.ts';
import { openWorld } from '../../loaders/world/open-world.ts';
import { launchBrowser } from '../../services/render/browser.ts';
import { renderShot } from '../../services/render/render-shot.ts';

let launchedBrowser = null;
after(async () => (await launchedBrowser)?.close());

/** One browser for all of a file's tests. */
export function getBrowser() {
  launchedBrowser ??= launchBrowser();
  return launchedBrowser;
}

export function decodeScreenshot(png) {
  const { width, height, data, channels } = decode(png);
  return {
    width,
    height,
    at: (x, y) => Array.from(data.subarray(channels * (y * width + x), channels * (y * width + x) + 3)),
  };
}

/** Renders as the command does. */
export async function renderTestShot(shot) {
  const rendered = await renderShot(await getBrowser(), 'test', shotSchema.parse({ version: 1, ...shot }));
  return { ...rendered, ...decodeScreenshot(rendered.png) };
}

export const toSrgbBytes = (linear) => linear.map((value) => 255 * linearToSrgb(value));

/** The world X and Z under a pixel's middle, in a map shot. */
export function getPointUnderPixel([x0, z0, x1, z1], { width, height }, x, y) {
  return [x0 + ((x + 0.5) / width) * (x1 - x0), z1 - ((y + 0.5) / height) * (z1 - z0)];
}

/** Each pixel's worst channel against `getExpected`, in 255ths. Pixels with no expectation are passed over. */
export function measureErrors(image, getExpected) {
  const errors = [];
  for (let y = 0; y < image.height; y++) {
    for (let x = 0; x < image.width; x++) {
      const expected = getExpected(x, y);
      if (expected) errors.push(Math.max(...image.at(x, y).map((value, n) => Math.abs(value - expected[n]))));
    }
  }
  assert.ok(errors.length >= 100, `only ${errors.length} pixels were compared`);
  errors.sort((a, b) => a - b);
  const getPercentile = (fraction) =>
    errors[Math.min(Math.floor(fraction * errors.length), errors.length - 1)];
  return {
    mean: errors.reduce((sum, error) => sum + error) / errors.length,
    p99: getPercentile(0.99),
    p999: getPercentile(0.999),
    worst: getPercentile(1),
  };
}

/** Within 2/255 at the 99.9th percentile. */
export function assertMatches(t, image, getExpected) {
  const { p999, worst } = measureErrors(image, getExpected);
  t.diagnostic(`99.9th percentile ${p999.toFixed(2)}/255, worst ${worst.toFixed(2)}/255`);
  assert.ok(p999 <= 2, `the 99.9th percentile error is ${p999}/255`);
}

/** The three maps' samples at a point, on the CPU. */
export async function createFarFieldSampler(path, { season = 'summer', tier = 5 } = {}) {
  const log = new ProblemLog();
  const world = await openWorld(path, log);
  const cells = new Map();
  for (const id of world.cells) {
    const { maps, uv } = await world.readCell(id, season);
    cells.set(formatCellKey(id), {
      uv,
      finest: await readFinestTiers(maps, tier, log),
    });
  }
  return (point) => {
    const { uv, finest } = cells.get(formatCellKey(getCellAt(point)));
    return createMapKindRecord((kind) => sampleSwatch(finest[kind].swatch, worldToUv(uv, point)));
  };
}
