/** Separates the paint in an image from the export that it was painted on. */
import { crc32 } from '../codecs/crc.ts';
import { createBlankRaster, pasteRaster, type Raster } from '../codecs/raster.ts';
import { InputError } from '../io/errors.ts';
import { type Edit, type Grid, getGridBounds, isRawMap } from './edit.ts';
import { cropTile, type ExportTile, listExportTiles } from './export-image.ts';
import { getGameArtFraction, measureGameArt } from './game-art.ts';
import { measureNoise, requireIntactAlpha, sampleEvenly, type TilePair } from './image-damage.ts';

/** An export as it was before it was painted. */
export interface Baseline {
  readonly grid: Grid;
  /** The CRC of each tile's RGBA8 pixels. A tile that still matches is not baked. */
  readonly checksums?: readonly number[] | undefined;
  bakeTile(tile: ExportTile): Promise<Raster>;
}

export interface PaintedImage {
  /** RGBA8. */
  readonly raster: Raster;
  /** After a colour conversion, the largest difference that is rounding rather than paint, by channel value. */
  readonly tolerances?: Uint8Array | undefined;
  readonly isLossy?: boolean;
}

export interface FoundPaint {
  /** It spans the whole export, and shares the image's pixels. `undefined` if there is no paint. */
  readonly edit: Edit | undefined;
  readonly gameArtFraction: number;
  /** Why the paint may not be what the user intended. */
  readonly warning: string | undefined;
}

/** Our choice: this many tiles are enough to classify an image, and are all that is baked for a layer. */
const MAX_SAMPLED_TILE_COUNT = 64;
/** Our choice: a layer does not match a run of this many ground pixels by chance. */
const MIN_GROUND_RUN_LENGTH = 16;
/** If more of a flattened image than this differs from the export, the cause may not be paint. */
const SUSPICIOUS_COVERAGE_FRACTION = 0.95;
const SUSPICIOUS_NOISE_FRACTION = 0.5;
const NO_TOLERANCES = new Uint8Array(256);
const LOSSY_ADVICE =
  'its compression noise cannot be told from paint. Save from the original document as PNG, TGA or PSD, or save only your layer on transparency';

/**
 * A layer on transparency is paint wherever it has alpha. An image that includes the ground is paint where it differs
 * from it. In both, the edit has the image's own colours, never mixed with the ground.
 */
export async function findPaint(
  { grid, checksums, bakeTile }: Baseline,
  { raster, tolerances = NO_TOLERANCES, isLossy }: PaintedImage,
  properties: Pick<Edit, 'map' | 'season'>,
): Promise<FoundPaint> {
  const { width, height } = grid;
  if (raster.width !== width || raster.height !== height)
    throw new InputError(
      `image size ${raster.width}x${raster.height} differs from export size ${width}x${height}; do not crop or resize the export`,
    );
  const isRaw = isRawMap(properties.map);
  const { tiles, hasTransparency, hasUnmodifiedTile } = scanTiles(raster, checksums, isRaw);
  if (isLossy && (isRaw || !hasTransparency))
    throw new InputError(`image is flattened and in a lossy format, so ${LOSSY_ADVICE}`);

  const readPair = async (tile: ExportTile): Promise<TilePair> => ({
    ground: await bakeTile(tile),
    painted: cropTile(raster, tile),
  });
  const samples = new Map<ExportTile, TilePair>();
  for (const tile of isRaw ? tiles : sampleEvenly(tiles, MAX_SAMPLED_TILE_COUNT))
    samples.set(tile, await readPair(tile));
  const samplePairs = [...samples.values()];
  if (isRaw) requireIntactAlpha(samplePairs, hasTransparency);
  const { noisyFraction, hasJpegGrid } = measureNoise(samplePairs, tolerances);
  const isNoisy = noisyFraction > SUSPICIOUS_NOISE_FRACTION;
  if (hasJpegGrid || (isLossy && isNoisy))
    throw new InputError(`the ground in this image has been through lossy compression, so ${LOSSY_ADVICE}`);

  const isLayer =
    !isRaw &&
    hasTransparency &&
    !hasUnmodifiedTile &&
    !samplePairs.some((pair) => hasGroundRun(pair, tolerances));
  const coverage = createBlankRaster('r8', width, height);
  const measures = [];
  let coveredCount = 0;
  for (const tile of tiles) {
    const sample = samples.get(tile);
    let tileCoverage: Uint8Array;
    if (isLayer) tileCoverage = getAlpha(cropTile(raster, tile));
    else {
      const pair = sample ?? (await readPair(tile));
      tileCoverage = isRaw ? findRawCoverage(pair) : findCoverage(pair, tolerances, hasTransparency);
    }
    for (let pixel = 0; pixel < tileCoverage.length; pixel++) if (tileCoverage[pixel] > 0) coveredCount++;
    pasteRaster({ ...tile, format: 'r8', data: tileCoverage }, coverage, tile.left, tile.top);
    if (sample)
      measures.push(measureGameArt({ values: sample.painted.data, coverage: tileCoverage }, sample.ground));
  }

  let warning: string | undefined;
  if (isNoisy && !hasUnmodifiedTile)
    warning =
      'most of the image differs from the export only by noise, which counts as paint; if that is unintended, check that it was never saved in a lossy format';
  else if (!isLayer && coveredCount > SUSPICIOUS_COVERAGE_FRACTION * width * height)
    warning = `over ${100 * SUSPICIOUS_COVERAGE_FRACTION}% of the pixels differ from the export and count as paint; if that is unintended, check the image's colour profile`;
  const edit = {
    ...grid,
    ...properties,
    values: raster.data,
    coverage: coverage.data,
    exportBounds: getGridBounds(grid),
  };
  return {
    edit: coveredCount > 0 ? edit : undefined,
    gameArtFraction: getGameArtFraction(measures),
    warning,
  };
}

/** Lists the tiles that may have paint: every tile of a raw map, and otherwise those that are neither empty nor unmodified. */
function scanTiles(
  raster: Raster,
  checksums: Baseline['checksums'],
  isRaw: boolean,
): { tiles: ExportTile[]; hasTransparency: boolean; hasUnmodifiedTile: boolean } {
  let [hasTransparency, hasUnmodifiedTile] = [false, false];
  const tiles = listExportTiles(raster).filter((tile) => {
    const { data } = cropTile(raster, tile);
    let [commonAlphaBits, anyAlphaBits] = [255, 0];
    for (let offset = 3; offset < data.length; offset += 4) {
      commonAlphaBits &= data[offset];
      anyAlphaBits |= data[offset];
    }
    hasTransparency ||= commonAlphaBits < 255;
    const isUnmodified = anyAlphaBits > 0 && checksums !== undefined && checksums[tile.index] === crc32(data);
    hasUnmodifiedTile ||= isUnmodified;
    return isRaw || (anyAlphaBits > 0 && !isUnmodified);
  });
  return { tiles, hasTransparency, hasUnmodifiedTile };
}

function getAlpha({ data }: Raster): Uint8Array {
  const alpha = new Uint8Array(data.length / 4);
  for (let pixel = 0; pixel < alpha.length; pixel++) alpha[pixel] = data[4 * pixel + 3];
  return alpha;
}

/** Returns whether `pixel` is visible, and has the ground's colour. */
function isGround({ ground, painted }: TilePair, tolerances: Uint8Array, pixel: number): boolean {
  for (let offset = 4 * pixel; offset < 4 * pixel + 3; offset++)
    if (Math.abs(painted.data[offset] - ground.data[offset]) > tolerances[painted.data[offset]]) return false;
  return painted.data[4 * pixel + 3] > 0;
}

/** A run of one colour is no evidence: a black layer matches any black ground. */
function hasGroundRun(pair: TilePair, tolerances: Uint8Array): boolean {
  const { data } = pair.painted;
  let [runLength, isOpaqueOrVaried] = [0, false];
  for (let pixel = 0, offset = 0; offset < data.length; pixel++, offset += 4) {
    runLength = isGround(pair, tolerances, pixel) ? runLength + 1 : 0;
    isOpaqueOrVaried =
      runLength > 1 &&
      (isOpaqueOrVaried || data[offset + 3] === 255 || data[offset + 1] !== data[offset - 3]);
    if (runLength >= MIN_GROUND_RUN_LENGTH && isOpaqueOrVaried) return true;
  }
  return false;
}

/** @param keepsIsolatedMatches Treats a ground-coloured pixel as paint if none of its four neighbours is ground. */
function findCoverage(pair: TilePair, tolerances: Uint8Array, keepsIsolatedMatches: boolean): Uint8Array {
  const { width } = pair.painted;
  const coverage = getAlpha(pair.painted);
  const matches = coverage.map((_, pixel) => Number(isGround(pair, tolerances, pixel)));
  for (let pixel = 0; pixel < coverage.length; pixel++) {
    if (!matches[pixel]) continue;
    const column = pixel % width;
    const hasMatchingNeighbour =
      (column > 0 && matches[pixel - 1]) ||
      (column < width - 1 && matches[pixel + 1]) ||
      matches[pixel - width] ||
      matches[pixel + width];
    if (hasMatchingNeighbour || !keepsIsolatedMatches) coverage[pixel] = 0;
  }
  return coverage;
}

/** A raw map's alpha is data, and its values are exact. */
function findRawCoverage({ ground, painted }: TilePair): Uint8Array {
  const coverage = new Uint8Array(ground.width * ground.height);
  for (let offset = 0; offset < ground.data.length; offset++)
    if (ground.data[offset] !== painted.data[offset]) coverage[offset >> 2] = 255;
  return coverage;
}
