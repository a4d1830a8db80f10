import { getTierTexels } from '../world/world.ts';
import { COLOUR_STRIDE, COVERAGE } from './colour-layout.ts';
import type { Grid } from './edit.ts';
import { getSharedTexelCount, type Rect } from './texel-rect.ts';

/**
 * Our choice: a run whose brightest texel is more than this many times its darkest contains an edge, and is not
 * smoothed.
 */
const MAX_CONTRAST = 6;

/**
 * Two cells encode their shared border separately, and on noisy paint their errors differ by enough to show as a seam.
 * So in the two finest tiers, each 2 m run of a border is replaced by its mean, which BC7 encodes almost exactly.
 * Modifies `colours` in place, and returns it.
 */
export function smoothBorders(colours: Float32Array, grid: Grid, rect: Rect): Float32Array {
  const runLength = (4 * grid.width) / getTierTexels(4);
  if (runLength < 4) return colours;
  const sharedTexelCount = getSharedTexelCount(grid);
  const smoothRun = (left: number, top: number, columns: number, rows: number): void => {
    const offsets = Array.from(
      { length: columns * rows },
      (_, index) =>
        COLOUR_STRIDE * ((top + Math.floor(index / columns)) * rect.width + left + (index % columns)),
    );
    const brightness = offsets.map((offset) => colours[offset] + colours[offset + 1] + colours[offset + 2]);
    const canSmooth =
      offsets.every((offset) => colours[offset + COVERAGE] > 0.999) &&
      Math.max(...brightness) <= MAX_CONTRAST * Math.min(...brightness);
    for (let channel = 0; canSmooth && channel < 3; channel++) {
      const mean = offsets.reduce((sum, offset) => sum + colours[offset + channel], 0) / offsets.length;
      for (const offset of offsets) colours[offset + channel] = mean;
    }
  };
  const getBorderStarts = (first: number, count: number): number[] =>
    [-first, grid.width - sharedTexelCount - first].filter((start) => start >= 0 && start < count);
  for (const left of getBorderStarts(rect.x, rect.width))
    for (let top = 0; top + runLength <= rect.height; top += runLength)
      smoothRun(left, top, sharedTexelCount, runLength);
  for (const top of getBorderStarts(rect.y, rect.height))
    for (let left = 0; left + runLength <= rect.width; left += runLength)
      smoothRun(left, top, runLength, sharedTexelCount);
  return colours;
}
