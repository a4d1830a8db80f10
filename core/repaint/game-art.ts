/** Measures how much of some paint is a graded or tinted copy of the ground, and so still the game's art. */
import type { Raster } from '../codecs/raster.ts';
import type { Edit } from './edit.ts';

/** Sums of coverage. They add up across tiles. */
export interface GameArtMeasure {
  readonly gameArt: number;
  readonly total: number;
}

/** Our choices. Unrelated detail rarely correlates above 0.3 over a block. */
const BLOCK_SIZE = 16;
const MIN_CORRELATION = 0.5;
const MIN_GRADIENT_COUNT = 24;
/** In pixels. Adjacent pixels of smooth ground differ mostly by rounding. */
const GRADIENT_STEP = 2;

/**
 * A block is the game's art if the brightness gradients between its painted pixels correlate with the ground's.
 *
 * @param ground RGBA8, on the same grid as `paint`.
 */
export function measureGameArt(
  { values, coverage }: Pick<Edit, 'values' | 'coverage'>,
  ground: Raster,
): GameArtMeasure {
  const { width, height } = ground;
  let [gameArt, total] = [0, 0];
  for (let top = 0; top < height; top += BLOCK_SIZE) {
    for (let left = 0; left < width; left += BLOCK_SIZE) {
      const [right, bottom] = [Math.min(left + BLOCK_SIZE, width), Math.min(top + BLOCK_SIZE, height)];
      let [blockCoverage, gradientCount, product, paintEnergy, groundEnergy] = [0, 0, 0, 0, 0];
      const addGradient = (from: number, to: number): void => {
        if (coverage[to] === 0) return;
        const paintGradient = getBrightness(values, to) - getBrightness(values, from);
        const groundGradient = getBrightness(ground.data, to) - getBrightness(ground.data, from);
        gradientCount++;
        product += paintGradient * groundGradient;
        paintEnergy += paintGradient ** 2;
        groundEnergy += groundGradient ** 2;
      };
      for (let y = top; y < bottom; y++) {
        for (let x = left, pixel = y * width + left; x < right; x++, pixel++) {
          if (coverage[pixel] === 0) continue;
          blockCoverage += coverage[pixel];
          if (x + GRADIENT_STEP < width) addGradient(pixel, pixel + GRADIENT_STEP);
          if (y + GRADIENT_STEP < height) addGradient(pixel, pixel + GRADIENT_STEP * width);
        }
      }
      total += blockCoverage;
      if (
        gradientCount >= MIN_GRADIENT_COUNT &&
        Math.abs(product) > MIN_CORRELATION * Math.sqrt(paintEnergy * groundEnergy)
      )
        gameArt += blockCoverage;
    }
  }
  return { gameArt, total };
}

/** Returns 0 to 1, and 0 if nothing is painted. */
export function getGameArtFraction(measures: readonly GameArtMeasure[]): number {
  const total = measures.reduce((sum, measure) => sum + measure.total, 0);
  return total && measures.reduce((sum, measure) => sum + measure.gameArt, 0) / total;
}

function getBrightness(rgba: Uint8Array, pixel: number): number {
  return rgba[4 * pixel] + rgba[4 * pixel + 1] + rgba[4 * pixel + 2];
}
