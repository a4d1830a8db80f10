/** Ring 6 fades into the far field, so the two should look alike. That tests orientation, colour space and record. */

import { createBlankRaster, pasteRaster, type Raster } from '../../../codecs/raster.ts';
import { getScoredFraction } from '../../../compare/masks.ts';
import { scoreImages } from '../../../compare/scores.ts';
import { encodeSrgbByte, LINEAR_BY_SRGB_BYTE } from '../../../image/srgb.ts';
import { ProblemLog } from '../../../io/errors.ts';
import { getBaseName } from '../../../io/folder.ts';
import { bakeAlbedo } from '../../../shading/baked-maps.ts';
import { getRingTexelMetres, LAST_RING } from '../../../shading/rings.ts';
import { CELL_METRES, type CellId, formatCellKey } from '../../../world/cells.ts';
import type { CellMatch } from '../../../world/diagnosis.ts';
import { readFinestTiers } from '../../../world/mip-chain.ts';
import { COMPOSED_TILE_TEXELS, NearFieldComposer } from '../../../world/near-field-composer.ts';
import { getTierTexels, type Season, type World } from '../../../world/world.ts';
import { getSplatFileName } from '../near-field-names.ts';
import { roundMetric } from './findings.ts';
import type { Inspection } from './inspection.ts';

/** Our choice. A missing or repeated sRGB decoding gives 19 or more on ground of albedo 0.08 to 0.2. */
const MAX_DELTA_E = 15;
/** Our choice. Another orientation fits better only if it correlates at least this well, and by this margin over ours. */
const MIN_ORIENTATION_CORRELATION = 0.5;
const MIN_CORRELATION_MARGIN = 0.1;
/** Our choice: images that both vary by this standard deviation, in sRGB bytes, are unrelated below this correlation. */
const MIN_CONTRAST = 8;
const MIN_CORRELATION = 0.2;
/** Our choice: a cell is compared only if at least this fraction of it can be composed. */
const MIN_COVERAGE = 0.5;
const CELL_SAMPLE_SIZE = 8;
const COMPOSER_CACHE_BYTES = 64e6;

/** Tier 1 has texels of 4 m, which average out the phase of each layer's tiling, since that is unknown. */
const TIER = 1;
const IMAGE_SIZE = getTierTexels(TIER);
const TILES_PER_AXIS = CELL_METRES / getRingTexelMetres(LAST_RING) / COMPOSED_TILE_TEXELS;
const PIXELS_PER_TILE = IMAGE_SIZE / TILES_PER_AXIS;
const TEXELS_PER_PIXEL = COMPOSED_TILE_TEXELS / PIXELS_PER_TILE;

const LAST = IMAGE_SIZE - 1;
/** The symmetries of a square. Each maps a far-field pixel to the near-field pixel that it is compared with. */
const ORIENTATIONS: Record<string, (column: number, row: number) => readonly [number, number]> = {
  unchanged: (column, row) => [column, row],
  'flipped east-west': (column, row) => [LAST - column, row],
  'flipped north-south': (column, row) => [column, LAST - row],
  'rotated 180 degrees': (column, row) => [LAST - column, LAST - row],
  'transposed about the north-west diagonal': (column, row) => [row, column],
  'transposed about the north-east diagonal': (column, row) => [LAST - row, LAST - column],
  'rotated 90 degrees clockwise': (column, row) => [row, LAST - column],
  'rotated 90 degrees counterclockwise': (column, row) => [LAST - row, column],
};

export async function checkFarFieldMatch(
  inspection: Inspection,
  openWorld: () => Promise<World>,
  season: Season,
): Promise<CellMatch[]> {
  const { catalogue, findings } = inspection;
  const fileNames = new Set(
    catalogue.listNearFieldFiles().map(({ path }) => getBaseName(path).toLowerCase()),
  );
  // The other checks have named whatever keeps the world from opening, or a cell from being read.
  const log = new ProblemLog();
  const world = fileNames.size > 0 ? await log.attempt('world', openWorld) : undefined;
  const reader = world?.getNearField();
  if (!world || !reader) return [];

  const composer = new NearFieldComposer(reader, season, COMPOSER_CACHE_BYTES);
  const cells = world.cells.filter((cell) => fileNames.has(getSplatFileName(cell, season)));
  const matches: CellMatch[] = [];
  await inspection.runStage(
    'far-field-match',
    inspection.selectSample(cells, CELL_SAMPLE_SIZE),
    async (cell) => {
      const subject = `cell ${formatCellKey(cell)} in ${season}`;
      try {
        const { maps } = await world.readCell(cell, season);
        const { mainmap, submap } = await readFinestTiers({ ...maps, gloss: [] }, TIER, log);
        if (!mainmap || !submap) return;
        const farField = bakeAlbedo(mainmap.swatch, submap.swatch, { width: IMAGE_SIZE, height: IMAGE_SIZE });
        const scores = compareImages(farField, await composeCell(composer, cell));
        if (!scores) return;
        matches.push({ cell: formatCellKey(cell), season, ...scores });
        findings.recordResult('far-field-match', subject, describeMismatch(scores));
      } catch (error) {
        findings.recordError('far-field-match', subject, error);
      }
    },
  );
  return matches;
}

type MatchScores = Omit<CellMatch, 'cell' | 'season'>;

function describeMismatch({
  deltaE,
  correlation,
  contrast,
  bestOrientation,
  bestCorrelation,
}: MatchScores): string | undefined {
  if (bestCorrelation >= Math.max(MIN_ORIENTATION_CORRELATION, correlation + MIN_CORRELATION_MARGIN))
    return `ring 6 fits the far field better when ${bestOrientation}: correlation ${bestCorrelation} against ${correlation}`;
  if (contrast >= MIN_CONTRAST && correlation < MIN_CORRELATION)
    return `correlation between ring 6 and the far field is ${correlation}; the minimum is ${MIN_CORRELATION}`;
  return deltaE > MAX_DELTA_E
    ? `mean CIEDE2000 between ring 6 and the far field is ${deltaE}; the limit is ${MAX_DELTA_E}`
    : undefined;
}

/** Returns ring 6 over a cell, box-filtered in linear light, north row first. Alpha is 0 where it has no data. */
async function composeCell(composer: NearFieldComposer, { i, j }: CellId): Promise<Raster> {
  const image = createBlankRaster('rgba8', IMAGE_SIZE, IMAGE_SIZE);
  for (let row = 0; row < TILES_PER_AXIS; row++) {
    for (let column = 0; column < TILES_PER_AXIS; column++) {
      const tile = await composer.composeTile(
        LAST_RING,
        i * TILES_PER_AXIS + column,
        (j + 1) * TILES_PER_AXIS - 1 - row,
      );
      if (tile)
        pasteRaster(downsampleTile(tile.albedo), image, column * PIXELS_PER_TILE, row * PIXELS_PER_TILE);
    }
  }
  return image;
}

function downsampleTile({ width, data }: Raster): Raster {
  const sums = new Float64Array(4 * PIXELS_PER_TILE ** 2);
  for (let row = 0, source = 0; row < width; row++) {
    for (let column = 0; column < width; column++, source += 4) {
      const target =
        4 * (Math.floor(row / TEXELS_PER_PIXEL) * PIXELS_PER_TILE + Math.floor(column / TEXELS_PER_PIXEL));
      for (let channel = 0; channel < 4; channel++)
        sums[target + channel] += LINEAR_BY_SRGB_BYTE[data[source + channel]];
    }
  }
  const pixels = Uint8Array.from(sums, (sum) => encodeSrgbByte(sum / TEXELS_PER_PIXEL ** 2));
  return { format: 'rgba8', width: PIXELS_PER_TILE, height: PIXELS_PER_TILE, data: pixels };
}

/** Returns `undefined` if too little of `nearField` has data. */
function compareImages(farField: Raster, nearField: Raster): MatchScores | undefined {
  const mask = new Uint8Array(IMAGE_SIZE ** 2).map((_, pixel) =>
    Number(nearField.data[4 * pixel + 3] === 255),
  );
  if (getScoredFraction(mask) < MIN_COVERAGE) return undefined;
  const fits = Object.entries(ORIENTATIONS).map(([name, transform]) => ({
    name,
    ...correlateImages(farField, nearField, transform),
  }));
  const [{ correlation, contrast }] = fits;
  const bestFit = fits.reduce((best, fit) => (fit.correlation > best.correlation ? fit : best));
  const deltaE = roundMetric(scoreImages(farField, nearField, mask).scores.deltaE);
  return {
    deltaE,
    correlation,
    contrast,
    bestOrientation: bestFit.name,
    bestCorrelation: bestFit.correlation,
  };
}

/** Each channel is centred on its own mean, so that a common hue does not count as agreement. */
function correlateImages(
  farField: Raster,
  nearField: Raster,
  transform: (typeof ORIENTATIONS)[string],
): Pick<CellMatch, 'correlation' | 'contrast'> {
  let [covariance, farVariance, nearVariance, sampleCount] = [0, 0, 0, 0];
  for (let channel = 0; channel < 3; channel++) {
    let [count, farSum, nearSum] = [0, 0, 0];
    for (let pixel = 0; pixel < IMAGE_SIZE ** 2; pixel++) {
      const [column, row] = transform(pixel % IMAGE_SIZE, Math.floor(pixel / IMAGE_SIZE));
      const nearOffset = 4 * (row * IMAGE_SIZE + column);
      if (nearField.data[nearOffset + 3] !== 255) continue;
      const far = farField.data[4 * pixel + channel];
      const near = nearField.data[nearOffset + channel];
      count++;
      farSum += far;
      nearSum += near;
      covariance += far * near;
      farVariance += far * far;
      nearVariance += near * near;
    }
    sampleCount += count;
    covariance -= (farSum * nearSum) / count;
    farVariance -= farSum ** 2 / count;
    nearVariance -= nearSum ** 2 / count;
  }
  const contrast = roundMetric(Math.sqrt(Math.max(Math.min(farVariance, nearVariance), 0) / sampleCount));
  return {
    correlation: contrast && roundMetric(covariance / Math.sqrt(farVariance * nearVariance)),
    contrast,
  };
}
