/** The first stage of FLIP: filters one image into perceived colour, edge responses and point responses. */
import type { Raster } from '../codecs/raster.ts';
import { LINEAR_BY_SRGB_BYTE } from '../image/srgb.ts';
import { filterNarrow, filterWide, type Kernel, NARROW_RADIUS, WIDE_RADIUS } from './line-filters.ts';

/** The paper's viewing conditions: a 4K monitor 0.7 m wide, from 0.7 m. */
const PIXELS_PER_DEGREE = (3840 * Math.PI) / 180;
const FEATURE_WIDTH_DEGREES = 0.082;

/** Images are processed in square tiles of this size, which fit in the CPU cache. */
export const TILE_SIZE = 96;
const PADDED_SIZE = TILE_SIZE + 2 * WIDE_RADIUS;

/** Normalises the positive weights to sum to 1, and the negative weights to sum to -1. */
function createKernel(
  radius: number,
  getWeight: (offset: number) => number,
  sign: Kernel['sign'] = 1,
): Kernel {
  const taps = Array.from({ length: 2 * radius + 1 }, (_, index) => getWeight(index - radius));
  const sumWeights = (polarity: number): number =>
    taps.reduce((sum, weight) => sum + Math.max(polarity * weight, 0), 0);
  return { weights: taps.slice(radius).map((weight) => weight / sumWeights(weight < 0 ? -1 : 1)), sign };
}

/** Returns one term of a contrast sensitivity function, for the paper's parameter `b`. It is a Gaussian, so it is separable. */
const createSensitivityTerm =
  (b: number) =>
  (offset: number): number =>
    Math.exp(-((Math.PI * offset) ** 2) / PIXELS_PER_DEGREE ** 2 / b);
const ACHROMATIC = createKernel(NARROW_RADIUS, createSensitivityTerm(0.0047));
const RED_GREEN = createKernel(NARROW_RADIUS, createSensitivityTerm(0.0053));
const getBlueYellowWeight = (offset: number): number =>
  34.1 * createSensitivityTerm(0.04)(offset) + 13.5 * createSensitivityTerm(0.025)(offset);
/** The two terms are close enough in width to share a kernel. The tap past `WIDE_RADIUS` is added to the outermost tap. */
const BLUE_YELLOW = createKernel(
  WIDE_RADIUS,
  (offset) =>
    getBlueYellowWeight(offset) +
    (Math.abs(offset) === WIDE_RADIUS ? getBlueYellowWeight(WIDE_RADIUS + 1) : 0),
);

const SIGMA = (FEATURE_WIDTH_DEGREES * PIXELS_PER_DEGREE) / 2;
const getGaussianWeight = (offset: number): number => Math.exp(-(offset ** 2) / (2 * SIGMA ** 2));
const GAUSSIAN = createKernel(WIDE_RADIUS, getGaussianWeight);
const FIRST_DERIVATIVE = createKernel(WIDE_RADIUS, (offset) => offset * getGaussianWeight(offset), -1);
const SECOND_DERIVATIVE = createKernel(
  WIDE_RADIUS,
  (offset) => ((offset / SIGMA) ** 2 - 1) * getGaussianWeight(offset),
);

/** The matrix from linear sRGB to XYZ, normalised by the white point. */
export const [[XR, XG, XB], [YR, YG, YB], [ZR, ZG, ZB]] = [
  [0.4123866, 0.3575915, 0.1804505],
  [0.2126368, 0.715183, 0.0721802],
  [0.0193306, 0.1191972, 0.9503726],
].map((row) => row.map((value) => value / (row[0] + row[1] + row[2])));

const createPlanes = <Name extends string>(size: number, ...names: Name[]) =>
  Object.fromEntries(names.map((name) => [name, new Float32Array(size * size)])) as Record<
    Name,
    Float32Array
  >;

/** The opponent channels are Y, X - Y and Y - Z. The paper's scale factors are omitted, since the filters are linear. */
export const createFilteredTile = () =>
  createPlanes(TILE_SIZE, 'y', 'redGreen', 'blueYellow', 'edgeX', 'edgeY', 'pointX', 'pointY');
export type FilteredTile = ReturnType<typeof createFilteredTile>;

const { y, redGreen, blueYellow, transposed } = createPlanes(
  PADDED_SIZE,
  'y',
  'redGreen',
  'blueYellow',
  'transposed',
);

/** Filters a rectangle of at most `TILE_SIZE` squared into `output`. Coordinates outside `image` are clamped to its edge. */
export function filterTile(
  image: Raster,
  left: number,
  top: number,
  columnCount: number,
  rowCount: number,
  output: FilteredTile,
): void {
  const paddedRowCount = rowCount + 2 * WIDE_RADIUS;
  loadOpponentChannels(
    image,
    left - WIDE_RADIUS,
    top - WIDE_RADIUS,
    columnCount + 2 * WIDE_RADIUS,
    paddedRowCount,
  );
  const filterSeparable = (
    filter: typeof filterWide,
    source: Float32Array,
    horizontalKernel: Kernel,
    ...verticalPasses: [Kernel, Float32Array][]
  ): void => {
    filter(source, transposed, paddedRowCount, columnCount, horizontalKernel);
    for (const [verticalKernel, destination] of verticalPasses)
      filter(transposed, destination, columnCount, rowCount, verticalKernel);
  };
  filterSeparable(filterNarrow, y, ACHROMATIC, [ACHROMATIC, output.y]);
  filterSeparable(filterNarrow, redGreen, RED_GREEN, [RED_GREEN, output.redGreen]);
  filterSeparable(filterWide, blueYellow, BLUE_YELLOW, [BLUE_YELLOW, output.blueYellow]);
  filterSeparable(
    filterWide,
    y,
    GAUSSIAN,
    [FIRST_DERIVATIVE, output.edgeY],
    [SECOND_DERIVATIVE, output.pointY],
  );
  filterSeparable(filterWide, y, FIRST_DERIVATIVE, [GAUSSIAN, output.edgeX]);
  filterSeparable(filterWide, y, SECOND_DERIVATIVE, [GAUSSIAN, output.pointX]);
}

function loadOpponentChannels(
  { width, height, data }: Raster,
  left: number,
  top: number,
  columnCount: number,
  rowCount: number,
): void {
  for (let row = top, index = 0; row < top + rowCount; row++) {
    const rowStart = Math.min(Math.max(row, 0), height - 1) * width;
    for (let column = left; column < left + columnCount; column++, index++) {
      const byteOffset = 4 * (rowStart + Math.min(Math.max(column, 0), width - 1));
      const r = LINEAR_BY_SRGB_BYTE[data[byteOffset]];
      const g = LINEAR_BY_SRGB_BYTE[data[byteOffset + 1]];
      const b = LINEAR_BY_SRGB_BYTE[data[byteOffset + 2]];
      const luminance = YR * r + YG * g + YB * b;
      y[index] = luminance;
      redGreen[index] = XR * r + XG * g + XB * b - luminance;
      blueYellow[index] = luminance - (ZR * r + ZG * g + ZB * b);
    }
  }
}
