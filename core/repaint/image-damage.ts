/** Detects differences from an export that its editor or file format caused, and that are not paint. */
import type { Raster } from '../codecs/raster.ts';
import { InputError } from '../io/errors.ts';

/** The same tile of the export and of its painted copy, as RGBA8. */
export interface TilePair {
  readonly ground: Raster;
  readonly painted: Raster;
}

export interface NoiseMeasure {
  /** The fraction of blocks that differ from the ground, but have its mean colour. */
  readonly noisyFraction: number;
  /** Whether those blocks were quantised on JPEG's grid. */
  readonly hasJpegGrid: boolean;
}

const BLOCK_SIZE = 8;
const DCT_BASIS = Float64Array.from({ length: 64 }, (_, index) => {
  const [frequency, position] = [index >> 3, index & 7];
  return Math.cos(((2 * position + 1) * frequency * Math.PI) / 16) / (frequency === 0 ? Math.sqrt(8) : 2);
});
/** Our choices. Rounding to 8 bits leaves a zeroed coefficient within about 0.5 of zero. */
const MAX_ZERO_COEFFICIENT = 0.5;
const MAX_MEAN_SHIFT = 4;
const MIN_NOISY_BLOCK_COUNT = 64;
const MAX_TRANSFORMED_BLOCK_COUNT = 1024;
const MIN_EXCESS_ZERO_COUNT = 2.5;

/**
 * JPEG zeroes DCT coefficients in blocks on an 8-pixel grid, so blocks on that grid have more zeros than blocks
 * between them. Blur, grain and sharpening have no such grid. The ground's own block compression is subtracted.
 */
export function measureNoise(pairs: readonly TilePair[], tolerances: Uint8Array): NoiseMeasure {
  const noisyBlocks: [pair: TilePair, left: number, top: number][] = [];
  let blockCount = 0;
  for (const pair of pairs)
    for (let top = 0; top + 2 * BLOCK_SIZE <= pair.ground.height; top += BLOCK_SIZE)
      for (let left = 0; left + 2 * BLOCK_SIZE <= pair.ground.width; left += BLOCK_SIZE, blockCount++)
        if (isNoisyBlock(pair, tolerances, left, top)) noisyBlocks.push([pair, left, top]);
  const countExcessZeros = (image: Raster, left: number, top: number): number =>
    countZeroCoefficients(image, left, top) -
    countZeroCoefficients(image, left + BLOCK_SIZE / 2, top + BLOCK_SIZE / 2);
  const sample = sampleEvenly(noisyBlocks, MAX_TRANSFORMED_BLOCK_COUNT);
  const excessZeroCount = sample.reduce(
    (sum, [{ painted, ground }, left, top]) =>
      sum + countExcessZeros(painted, left, top) - Math.max(countExcessZeros(ground, left, top), 0),
    0,
  );
  return {
    noisyFraction: blockCount && noisyBlocks.length / blockCount,
    hasJpegGrid:
      sample.length >= MIN_NOISY_BLOCK_COUNT && excessZeroCount > MIN_EXCESS_ZERO_COUNT * sample.length,
  };
}

/** Returns at most `maxCount` items, one from each equal span. The offsets vary, so that a grid is not aliased. */
export function sampleEvenly<T>(items: readonly T[], maxCount: number): readonly T[] {
  if (items.length <= maxCount) return items;
  return Array.from(
    { length: maxCount },
    (_, index) =>
      items[
        Math.floor((index * items.length) / maxCount) +
          Math.floor(((index * Math.SQRT2) % 1) * Math.floor(items.length / maxCount))
      ],
  );
}

function isNoisyBlock(
  { ground, painted }: TilePair,
  tolerances: Uint8Array,
  left: number,
  top: number,
): boolean {
  let [sum, absoluteSum, exceedsTolerance] = [0, 0, false];
  for (let channel = 0; channel < 3; channel++) {
    let channelSum = 0;
    for (let index = 0; index < 64; index++) {
      const offset = 4 * ((top + (index >> 3)) * ground.width + left + (index & 7));
      if (painted.data[offset + 3] < 255) return false;
      const difference = painted.data[offset + channel] - ground.data[offset + channel];
      exceedsTolerance ||= Math.abs(difference) > tolerances[painted.data[offset + channel]];
      channelSum += difference;
      absoluteSum += Math.abs(difference);
    }
    if (Math.abs(channelSum) > 64 * MAX_MEAN_SHIFT) return false;
    sum += channelSum;
  }
  return exceedsTolerance && Math.abs(sum) < absoluteSum / 2;
}

function countZeroCoefficients({ width, data }: Raster, left: number, top: number): number {
  let block = Float64Array.from({ length: 64 }, (_, index) => {
    const offset = 4 * ((top + (index >> 3)) * width + left + (index & 7));
    return 0.299 * data[offset] + 0.587 * data[offset + 1] + 0.114 * data[offset + 2];
  });
  // Each pass transforms the rows, and transposes.
  for (let pass = 0; pass < 2; pass++) {
    const transformed = new Float64Array(64);
    for (let index = 0; index < 64; index++)
      for (let position = 0; position < 8; position++)
        transformed[index] += DCT_BASIS[(index & ~7) + position] * block[8 * (index & 7) + position];
    block = transformed;
  }
  return block.reduce((count, value) => count + Number(Math.abs(value) < MAX_ZERO_COEFFICIENT), 0);
}

/** What an editor can do to a colour channel under `alpha`: premultiply it, or do that and then divide again. */
const PREMULTIPLICATIONS: readonly ((value: number, alpha: number) => number)[] = [
  Math.round,
  Math.floor,
].flatMap((round) => [
  (value, alpha) => round((value * alpha) / 255),
  (value, alpha) => alpha && round((round((value * alpha) / 255) * 255) / alpha),
]);
/** Our choice. A prime stride samples every column of a map whose size is a power of two. */
const RAW_SAMPLE_STRIDE = 7;
const MIN_DAMAGED_FRACTION = 0.01;
const RAW_MAP_ADVICE =
  "a raw map's alpha is data, so save it as a 32-bit PNG, TGA or DDS with straight alpha";

/** Throws if a raw map's alpha was dropped or premultiplied. `pairs` must cover the whole map. */
export function requireIntactAlpha(pairs: readonly TilePair[], hasTransparency: boolean): void {
  let [sampleCount, translucentCount] = [0, 0];
  const counts = PREMULTIPLICATIONS.map(() => ({ affected: 0, matched: 0 }));
  for (const { ground, painted } of pairs) {
    for (let offset = 0; offset < ground.data.length; offset += 4 * RAW_SAMPLE_STRIDE, sampleCount++) {
      const alpha = ground.data[offset + 3];
      if (alpha === 255) continue;
      translucentCount++;
      if (painted.data[offset + 3] !== alpha) continue;
      for (let model = 0; model < counts.length; model++) {
        let [isAffected, isMatched] = [false, true];
        for (let channel = offset; channel < offset + 3; channel++) {
          const predicted = PREMULTIPLICATIONS[model](ground.data[channel], alpha);
          isAffected ||= predicted !== ground.data[channel];
          isMatched &&= predicted === painted.data[channel];
        }
        counts[model].affected += Number(isAffected);
        counts[model].matched += Number(isAffected && isMatched);
      }
    }
  }
  const minCount = MIN_DAMAGED_FRACTION * sampleCount;
  if (!hasTransparency && translucentCount > minCount)
    throw new InputError(`alpha channel was dropped; ${RAW_MAP_ADVICE}`);
  if (counts.some(({ affected, matched }) => matched > Math.max(minCount, affected / 2)))
    throw new InputError(`colour channels were premultiplied by alpha; ${RAW_MAP_ADVICE}`);
}
