/** Images reduced to the means of square blocks, so that JPEG noise and a misalignment of one pixel have little effect. */
import type { Raster } from '../codecs/raster.ts';
import { LINEAR_BY_SRGB_BYTE } from '../image/srgb.ts';
import type { Size } from './projection.ts';

export interface BlockLayout {
  readonly blockSize: number;
  readonly columns: number;
  readonly rows: number;
  readonly width: number;
  readonly height: number;
}

/** Our choice: blocks of 4 pixels at 720 rows. */
const BLOCKS_PER_SIDE = 180;

/** Pixels beyond the last whole block belong to that block. */
export function getBlockLayout([width, height]: Size): BlockLayout {
  const blockSize = Math.min(
    Math.max(Math.round(Math.min(width, height) / BLOCKS_PER_SIDE), 2),
    width,
    height,
  );
  return {
    blockSize,
    columns: Math.floor(width / blockSize),
    rows: Math.floor(height / blockSize),
    width,
    height,
  };
}

/** Returns the index of the pixel at a block's centre. */
export function getCentrePixel({ blockSize, columns, width }: BlockLayout, block: number): number {
  return (
    (Math.floor(block / columns) * blockSize + (blockSize >> 1)) * width +
    (block % columns) * blockSize +
    (blockSize >> 1)
  );
}

/** Calls `visit` with each pixel's index and its block's. */
export function forEachPixel(
  { blockSize, columns, rows, width, height }: BlockLayout,
  visit: (pixel: number, block: number) => void,
): void {
  const blockColumns = Int32Array.from({ length: width }, (_, x) =>
    Math.min(Math.floor(x / blockSize), columns - 1),
  );
  for (let y = 0, pixel = 0; y < height; y++) {
    const rowStart = Math.min(Math.floor(y / blockSize), rows - 1) * columns;
    for (let x = 0; x < width; x++, pixel++) visit(pixel, rowStart + blockColumns[x]);
  }
}

/**
 * Returns RGB for each block. An image that has one pixel for each block is only decoded.
 *
 * @param valueByByte Decodes a channel's byte.
 */
export function getBlockMeans(
  { width, data }: Raster,
  layout: BlockLayout,
  valueByByte: Float64Array = LINEAR_BY_SRGB_BYTE,
): Float32Array {
  const { columns, rows } = layout;
  const blockSize = width === columns ? 1 : layout.blockSize;
  const means = new Float32Array(3 * columns * rows);
  const weight = 1 / blockSize ** 2;
  for (let y = 0; y < rows * blockSize; y++)
    for (
      let column = 0, source = 4 * y * width, target = 3 * Math.floor(y / blockSize) * columns;
      column < columns;
      column++, target += 3
    )
      for (let x = 0; x < blockSize; x++, source += 4) {
        means[target] += weight * valueByByte[data[source]];
        means[target + 1] += weight * valueByByte[data[source + 1]];
        means[target + 2] += weight * valueByByte[data[source + 2]];
      }
  return means;
}
