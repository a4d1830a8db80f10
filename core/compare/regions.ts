/** The regions in which a render differs most from its screenshot. */
import type { Raster } from '../codecs/raster.ts';
import { formatSrgbHex, LINEAR_BY_SRGB_BYTE } from '../image/srgb.ts';
import type { Vec3 } from '../math/vectors.ts';
import { type CellId, getCellAt } from '../world/cells.ts';
import type { LightingScene } from './lighting-model.ts';
import type { Pixel, Size } from './projection.ts';
import { ciede2000 } from './scores.ts';

export interface Region extends HotSpot {
  /** Both are unset for the sky. */
  readonly world: Vec3 | undefined;
  readonly cell: CellId | undefined;
  /** The mean colours around `pixel`, as `#rrggbb`, and the CIEDE2000 between them. */
  readonly screenshotColour: string;
  readonly renderColour: string;
  readonly deltaE: number;
}

interface HotSpot {
  readonly pixel: Pixel;
  /** The mean FLIP error of the 3 x 3 blocks around `pixel`. */
  readonly flip: number;
}

/** The number of blocks along the image's shorter dimension. A hot spot covers 3 x 3 blocks. */
const BLOCKS_PER_SIDE = 60;
const MAX_HOT_SPOTS = 5;
const MIN_SEPARATION_BLOCKS = 8;

/** Returns the regions with the highest of `errors`, in descending order. */
export function findRegions(
  errors: Float32Array,
  {
    screenshot,
    fitted,
    scored,
    getPosition,
  }: Pick<LightingScene, 'screenshot' | 'scored' | 'getPosition'> & { fitted: Raster },
): Region[] {
  const { width, height } = screenshot;
  const radius = Math.ceil(Math.min(width, height) / BLOCKS_PER_SIDE / 2);
  return findHotSpots(errors, scored, [width, height]).map((spot) => {
    const [x, y] = spot.pixel.map(Math.floor);
    const pixels: number[] = [];
    for (let row = Math.max(y - radius, 0); row <= Math.min(y + radius, height - 1); row++)
      for (let column = Math.max(x - radius, 0); column <= Math.min(x + radius, width - 1); column++)
        if (scored[row * width + column]) pixels.push(row * width + column);
    const [screenshotColour, renderColour] = [screenshot, fitted].map(({ data }) =>
      formatSrgbHex(
        [0, 1, 2].map(
          (channel) =>
            pixels.reduce((sum, pixel) => sum + LINEAR_BY_SRGB_BYTE[data[4 * pixel + channel]], 0) /
            pixels.length,
        ),
      ),
    );
    const world = getPosition(y * width + x);
    const cell = world && getCellAt([world[0], world[2]]);
    return {
      ...spot,
      world,
      cell,
      screenshotColour,
      renderColour,
      deltaE: ciede2000(screenshotColour, renderColour),
    };
  });
}

function findHotSpots(errors: Float32Array, scored: Uint8Array, [width, height]: Size): HotSpot[] {
  const blockSize = Math.ceil(Math.min(width, height) / BLOCKS_PER_SIDE);
  const columnCount = Math.ceil(width / blockSize) + 2;
  const errorSums = new Float64Array(columnCount * (Math.ceil(height / blockSize) + 2));
  const maxErrorIndices = new Int32Array(errorSums.length).fill(-1);
  for (let y = 0, index = 0; y < height; y++) {
    for (let x = 0; x < width; x++, index++) {
      if (scored[index] === 0) continue;
      const blockIndex = (Math.floor(y / blockSize) + 1) * columnCount + Math.floor(x / blockSize) + 1;
      errorSums[blockIndex] += errors[index];
      if (maxErrorIndices[blockIndex] < 0 || errors[index] > errors[maxErrorIndices[blockIndex]])
        maxErrorIndices[blockIndex] = index;
    }
  }
  const neighbourOffsets = [-columnCount, 0, columnCount].flatMap((row) => [row - 1, row, row + 1]);
  const candidates = [...maxErrorIndices.entries()]
    .filter(([, index]) => index >= 0)
    .map(
      ([blockIndex, index]): HotSpot => ({
        pixel: [(index % width) + 0.5, Math.floor(index / width) + 0.5],
        flip:
          neighbourOffsets.reduce((sum, offset) => sum + errorSums[blockIndex + offset], 0) /
          (9 * blockSize * blockSize),
      }),
    )
    .sort((a, b) => b.flip - a.flip);
  const spots: HotSpot[] = [];
  for (const spot of candidates) {
    const isSeparated = spots.every(
      ({ pixel }) =>
        Math.hypot(pixel[0] - spot.pixel[0], pixel[1] - spot.pixel[1]) > MIN_SEPARATION_BLOCKS * blockSize,
    );
    if (spot.flip > 0 && isSeparated && spots.push(spot) === MAX_HOT_SPOTS) break;
  }
  return spots;
}
