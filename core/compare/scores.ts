import { ssim } from '@blazediff/ssim';
import { differenceCiede2000, modeLab65, modeRgb, useMode } from 'culori/fn';
import type { Raster } from '../codecs/raster.ts';
import { computeFlipErrors } from './flip.ts';
import { getScoredFraction } from './masks.ts';

/** Each score covers only the scored pixels. */
export interface Scores {
  /** The mean and the 95th percentile. 0 means identical, and 1 is the maximum difference. */
  readonly flip: number;
  readonly flip95: number;
  /** 1 means identical. `null` for an image smaller than `SSIM_WINDOW`. */
  readonly ssim: number | null;
  /** The mean CIEDE2000. */
  readonly deltaE: number;
}

const SSIM_WINDOW = 11;
/** CIEDE2000 is slow, so a large image is subsampled to about this many pixels. */
const DELTA_E_SAMPLES = 200_000;
const BIN_COUNT = 4096;

// biome-ignore lint/correctness/useHookAtTopLevel: `useMode` is a culori function, not a React hook
for (const mode of [modeRgb, modeLab65]) useMode(mode);
export const ciede2000 = differenceCiede2000();

/** Unscored pixels are first copied from `reference`, so that no filter spreads their difference into scored pixels. */
export function scoreImages(
  reference: Raster,
  test: Raster,
  scored: Uint8Array,
): { scores: Scores; errors: Float32Array } {
  const { width, height } = reference;
  const data = new Uint8Array(test.data);
  for (let index = 0; index < scored.length; index++)
    if (scored[index] === 0)
      for (let byteOffset = 4 * index; byteOffset < 4 * index + 3; byteOffset++)
        data[byteOffset] = reference.data[byteOffset];
  const errors = computeFlipErrors(reference, { ...test, data });
  const scoredFraction = getScoredFraction(scored);
  const dissimilarity =
    Math.min(width, height) >= SSIM_WINDOW && 1 - ssim(reference.data, data, undefined, width, height);
  return {
    errors,
    scores: {
      ...poolErrors(errors, scored, scoredFraction * scored.length),
      ssim: dissimilarity === false ? null : Math.max(1 - dissimilarity / scoredFraction, -1),
      deltaE: getMeanDeltaE(reference.data, data, scored, scoredFraction),
    },
  };
}

function poolErrors(
  errors: Float32Array,
  scored: Uint8Array,
  count: number,
): Pick<Scores, 'flip' | 'flip95'> {
  const histogram = new Uint32Array(BIN_COUNT + 1);
  let sum = 0;
  for (let index = 0; index < errors.length; index++) {
    sum += scored[index] * errors[index];
    histogram[(errors[index] * BIN_COUNT + 0.5) | 0] += scored[index];
  }
  let bin = 0;
  for (let cumulativeCount = histogram[0]; cumulativeCount < 0.95 * count; cumulativeCount += histogram[bin])
    bin++;
  return { flip: sum / count, flip95: bin / BIN_COUNT };
}

function getMeanDeltaE(
  reference: Uint8Array,
  test: Uint8Array,
  scored: Uint8Array,
  scoredFraction: number,
): number {
  const getColour = (data: Uint8Array, byteOffset: number) =>
    ({
      mode: 'rgb',
      r: data[byteOffset] / 255,
      g: data[byteOffset + 1] / 255,
      b: data[byteOffset + 2] / 255,
    }) as const;
  const sampleRate = DELTA_E_SAMPLES / (scoredFraction * scored.length);
  let [sum, count] = [0, 0];
  for (let index = 0; index < scored.length; index++) {
    // Fibonacci hashing samples evenly, and does not alias with patterns in the image.
    if (scored[index] === 0 || (Math.imul(index, 0x9e3779b9) >>> 0) / 2 ** 32 >= sampleRate) continue;
    const byteOffset = 4 * index;
    if (
      reference[byteOffset] !== test[byteOffset] ||
      reference[byteOffset + 1] !== test[byteOffset + 1] ||
      reference[byteOffset + 2] !== test[byteOffset + 2]
    )
      sum += ciede2000(getColour(reference, byteOffset), getColour(test, byteOffset));
    count++;
  }
  return sum / count;
}
