/** Score masks: one byte per pixel, 1 if the pixel is scored and 0 if it is excluded. */
import type { Raster } from '../codecs/raster.ts';
import { getCameraGroundPosition, type Shot } from '../documents/shot-file.ts';
import { InputError } from '../io/errors.ts';
import { getFarFieldWeight, getRing, type RingSettings } from '../shading/rings.ts';
import { type CellId, getCellAt } from '../world/cells.ts';
import { decodeDepth, isWaterPixel } from './depth.ts';
import { createUnprojector, type Size } from './projection.ts';

/** Decodes a mask image: white is scored and black is excluded. If only one of the two is present, transparent pixels stand for the other. */
export function decodeScoreMask({ data }: Raster): Uint8Array {
  const TRANSPARENT = 2;
  const kinds = new Uint8Array(data.length / 4).map((_, index) =>
    data[4 * index + 3] < 128
      ? TRANSPARENT
      : Number(data[4 * index] + data[4 * index + 1] + data[4 * index + 2] >= 3 * 128),
  );
  if (!kinds.includes(TRANSPARENT)) return kinds;
  const hasWhite = kinds.includes(1);
  if (hasWhite && kinds.includes(0))
    throw new InputError(
      'mask has white, black and transparent pixels, so the transparent pixels are ambiguous; flatten it',
    );
  return kinds.map((kind) => (kind === TRANSPARENT ? Number(!hasWhite) : kind));
}

export interface ScoredNearField {
  readonly rings: RingSettings;
  /** The cells whose near field was composed from the game's own splat files. */
  readonly composedCells: readonly CellId[];
}

/** Excludes the sky, water and ring ground outside `composedCells`, dilated by one pixel because edges are antialiased. */
export function createGroundMask(
  { width, height, data }: Raster,
  { camera, include = [] }: Pick<Shot, 'camera' | 'include'>,
  { rings, composedCells }: ScoredNearField,
): Uint8Array {
  const scored = new Uint8Array(width * height).fill(1);
  const unproject = createUnprojector(camera, [width, height]);
  const centre = rings.centre ?? getCameraGroundPosition(camera);
  const [includesSky, includesWater, includesRings] = (['sky', 'water', 'rings'] as const).map((part) =>
    include.includes(part),
  );
  const isScored = (x: number, y: number): boolean => {
    const depth = decodeDepth(data, y * width + x);
    if (depth === undefined) return includesSky;
    if (isWaterPixel(data, y * width + x)) return includesWater;
    const [east, , north] = unproject(x + 0.5, y + 0.5, depth);
    if (includesRings || getFarFieldWeight(getRing([east, north], centre, rings)) === 1) return true;
    const cell = getCellAt([east, north]);
    return composedCells.some(({ i, j }) => i === cell.i && j === cell.j);
  };
  for (let y = 0; y < height; y++) {
    for (let x = 0; x < width; x++) {
      if (isScored(x, y)) continue;
      for (let row = Math.max(y - 1, 0); row <= y + 1 && row < height; row++)
        for (let column = Math.max(x - 1, 0); column <= x + 1 && column < width; column++)
          scored[row * width + column] = 0;
    }
  }
  return scored;
}

/** JPEG compression raises black to about this byte value. */
const BLACK_THRESHOLD = 8;

/** Excludes black bars along a screenshot's edges, and the adjacent line of each, which is often partly covered. */
export function excludeBlackBars({ width, height, data }: Raster, scored: Uint8Array): void {
  for (const [lineCount, lineStride, length, pixelStride] of [
    [height, width, width, 1],
    [width, 1, height, width],
  ]) {
    const getLinePixels = (line: number): number[] =>
      Array.from({ length }, (_, index) => line * lineStride + index * pixelStride);
    const isBlack = (line: number): boolean =>
      getLinePixels(line).every(
        (index) => Math.max(data[4 * index], data[4 * index + 1], data[4 * index + 2]) <= BLACK_THRESHOLD,
      );
    // Bars occur in opposite pairs, which distinguishes them from a dark sky.
    for (let line = 0; 2 * line < lineCount - 2 && isBlack(line) && isBlack(lineCount - 1 - line); line++)
      for (const index of [line, line + 1, lineCount - 2 - line, lineCount - 1 - line].flatMap(getLinePixels))
        scored[index] = 0;
  }
}

/** Returns a mask as an image that `decodeScoreMask` reads back. */
export function drawMask(scored: Uint8Array, [width, height]: Size): Raster {
  const pixels = new Uint32Array(scored.length).map((_, pixel) => (scored[pixel] ? 0xffffffff : 0xff000000));
  return { format: 'rgba8', width, height, data: new Uint8Array(pixels.buffer) };
}

/** Returns the fraction of the pixels that are scored. */
export function getScoredFraction(scored: Uint8Array): number {
  let count = 0;
  for (let index = 0; index < scored.length; index++) count += scored[index];
  return count / scored.length;
}

export function requireImageSize(
  { width, height }: Raster,
  expectedSize: readonly number[],
  referenceName: string,
): void {
  if (width !== expectedSize[0] || height !== expectedSize[1])
    throw new InputError(
      `image size is ${width} x ${height}, but ${referenceName} is ${expectedSize.join(' x ')}; they must be the same size`,
    );
}
