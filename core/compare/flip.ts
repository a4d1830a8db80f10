/** LDR-FLIP, from "FLIP: A Difference Evaluator for Alternating Images" by Andersson and others (2020). */
import { inverse } from 'ml-matrix';
import type { Raster } from '../codecs/raster.ts';
import {
  createFilteredTile,
  type FilteredTile,
  filterTile,
  TILE_SIZE,
  XB,
  XG,
  XR,
  YB,
  YG,
  YR,
  ZB,
  ZG,
  ZR,
} from './flip-perceptual-filter.ts';

/** The paper's q_c, p_c and p_t. */
const [COLOUR_EXPONENT, KNEE, ERROR_AT_KNEE] = [0.7, 0.4, 0.95];

const [[RX, RY, RZ], [GX, GY, GZ], [BX, BY, BZ]] = inverse([
  [XR, XG, XB],
  [YR, YG, YB],
  [ZR, ZG, ZB],
]).to2DArray();

/** Roots and powers dominate the run time, so they are interpolated from lookup tables over [0, 1]. */
const TABLE_STEPS = 4096;
const createTable = (evaluate: (x: number) => number): Float64Array =>
  Float64Array.from({ length: TABLE_STEPS + 2 }, (_, index) => evaluate(index / TABLE_STEPS));
function sampleTable(table: Float64Array, x: number): number {
  const position = x * TABLE_STEPS;
  const lowerIndex = position | 0;
  return table[lowerIndex] + (position - lowerIndex) * (table[lowerIndex + 1] - table[lowerIndex]);
}

const LAB_CURVE = createTable((x) => (x > (6 / 29) ** 3 ? Math.cbrt(x) : x / (3 * (6 / 29) ** 2) + 4 / 29));

/** Converts a tile's opponent channels, in place, to L*a*b* with the Hunt effect. */
function convertToLab({ y, redGreen, blueYellow }: FilteredTile, count: number): void {
  for (let index = 0; index < count; index++) {
    let luminance = y[index];
    let x = luminance + redGreen[index];
    let z = luminance - blueYellow[index];
    let r = RX * x + RY * luminance + RZ * z;
    let g = GX * x + GY * luminance + GZ * z;
    let b = BX * x + BY * luminance + BZ * z;
    // Filtering each channel separately can produce colours outside the gamut.
    if (r < 0 || g < 0 || b < 0 || r > 1 || g > 1 || b > 1) {
      r = Math.min(Math.max(r, 0), 1);
      g = Math.min(Math.max(g, 0), 1);
      b = Math.min(Math.max(b, 0), 1);
      x = XR * r + XG * g + XB * b;
      luminance = YR * r + YG * g + YB * b;
      z = ZR * r + ZG * g + ZB * b;
    }
    const curvedLuminance = sampleTable(LAB_CURVE, luminance);
    const lightness = 116 * curvedLuminance - 16;
    y[index] = lightness;
    redGreen[index] = 5 * lightness * (sampleTable(LAB_CURVE, x) - curvedLuminance);
    blueYellow[index] = 2 * lightness * (curvedLuminance - sampleTable(LAB_CURVE, z));
  }
}

const getLength = (x: number, y: number): number => Math.sqrt(x * x + y * y);

function getHyAbDistance(a: FilteredTile, b: FilteredTile, index: number): number {
  return (
    Math.abs(a.y[index] - b.y[index]) +
    getLength(a.redGreen[index] - b.redGreen[index], a.blueYellow[index] - b.blueYellow[index])
  );
}

const tiles = [createFilteredTile(), createFilteredTile()];

/** The HyAB distance between pure green and pure blue. */
const MAX_DISTANCE = (() => {
  for (const [index, colour] of [
    [0, 255, 0, 255],
    [0, 0, 255, 255],
  ].entries()) {
    filterTile(
      { format: 'rgba8', width: 1, height: 1, data: Uint8Array.from(colour) },
      0,
      0,
      1,
      1,
      tiles[index],
    );
    convertToLab(tiles[index], 1);
  }
  return getHyAbDistance(tiles[0], tiles[1], 0);
})();

/** Indexed by `sqrt(distance / MAX_DISTANCE)`, which preserves precision at small distances. */
const LOG_COLOUR_ERROR = createTable((root) => {
  const fraction = (root * root) ** COLOUR_EXPONENT;
  return Math.log(
    Math.max(
      fraction < KNEE
        ? (fraction / KNEE) * ERROR_AT_KNEE
        : ERROR_AT_KNEE + ((fraction - KNEE) / (1 - KNEE)) * (1 - ERROR_AT_KNEE),
      1e-7,
    ),
  );
});
const MIN_LOG_ERROR = Math.log(1e-7);
const EXPONENTIAL = createTable((x) => Math.exp(x * MIN_LOG_ERROR));

/** Returns each pixel's error, from 0 to 1. Both images are sRGB RGBA8 of the same size. Alpha is ignored. */
export function computeFlipErrors(reference: Raster, test: Raster): Float32Array {
  const { width, height } = reference;
  const errors = new Float32Array(width * height);
  for (let top = 0; top < height; top += TILE_SIZE) {
    for (let left = 0; left < width; left += TILE_SIZE) {
      const [columnCount, rowCount] = [Math.min(TILE_SIZE, width - left), Math.min(TILE_SIZE, height - top)];
      for (const [index, image] of [reference, test].entries()) {
        filterTile(image, left, top, columnCount, rowCount, tiles[index]);
        convertToLab(tiles[index], columnCount * rowCount);
      }
      for (let row = 0; row < rowCount; row++)
        compareRow(tiles[0], tiles[1], row * columnCount, columnCount, errors, (top + row) * width + left);
    }
  }
  return errors;
}

/** Writes `colourError ** (1 - featureError)` for `count` pixels. */
function compareRow(
  reference: FilteredTile,
  test: FilteredTile,
  startIndex: number,
  count: number,
  errors: Float32Array,
  outputIndex: number,
): void {
  for (let index = startIndex; index < startIndex + count; index++, outputIndex++) {
    const distance = getHyAbDistance(reference, test, index);
    if (distance === 0) continue;
    const edgeDifference =
      getLength(reference.edgeX[index], reference.edgeY[index]) -
      getLength(test.edgeX[index], test.edgeY[index]);
    const pointDifference =
      getLength(reference.pointX[index], reference.pointY[index]) -
      getLength(test.pointX[index], test.pointY[index]);
    const featureError = Math.sqrt(
      Math.max(Math.abs(edgeDifference), Math.abs(pointDifference)) * Math.SQRT1_2,
    );
    const logColourError = sampleTable(LOG_COLOUR_ERROR, Math.sqrt(Math.min(distance / MAX_DISTANCE, 1)));
    errors[outputIndex] = sampleTable(
      EXPONENTIAL,
      Math.max(((1 - featureError) * logColourError) / MIN_LOG_ERROR, 0),
    );
  }
}
