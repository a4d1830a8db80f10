/** Rectangles of a map's texels. */
import { cropRaster, decodeRaster, type Raster } from '../codecs/raster.ts';
import { MAP_OVERHANG_METRES } from '../world/uv-transform.ts';
import { type BoundsXZ, type Grid, getGridBounds } from './edit.ts';

/** A rectangle in a grid, in texels. */
export interface Rect {
  readonly x: number;
  readonly y: number;
  readonly width: number;
  readonly height: number;
}

/** Returns how many rows or columns at each border of a map overlap the adjacent cell's map. */
export function getSharedTexelCount({ texelMetres }: Grid): number {
  return Math.max(Math.round((2 * MAP_OVERHANG_METRES) / texelMetres[0]), 1);
}

/** Returns a predicate for the columns or rows of `grid` that overlap the adjacent cell's map. */
export function createSharedPredicate(grid: Grid): (coordinate: number) => boolean {
  const count = getSharedTexelCount(grid);
  const end = grid.width - count;
  return (coordinate) => coordinate < count || coordinate >= end;
}

/**
 * Returns the whole blocks of a map of `toSize` that lie under `rect` of a map of `fromSize`. If the sizes differ,
 * it includes the neighbouring texels that bilinear filtering reads.
 */
export function getFootprint({ x, y, width, height }: Rect, fromSize: number, toSize: number): Rect {
  const ratio = toSize / fromSize;
  const margin = ratio < 1 ? 1 : 0;
  const [left, top] = [x, y].map((start) => Math.max(4 * Math.floor((start * ratio - margin) / 4), 0));
  const [right, bottom] = [x + width, y + height].map((end) =>
    Math.min(4 * Math.ceil((end * ratio + margin) / 4), toSize),
  );
  return { x: left, y: top, width: right - left, height: bottom - top };
}

/** Returns the world bounds of `rect`, extended by `marginTexels` on every side. */
export function getRectBounds({ origin, texelMetres }: Grid, rect: Rect, marginTexels: number): BoundsXZ {
  return getGridBounds({
    origin: [
      origin[0] + (rect.x - marginTexels) * texelMetres[0],
      origin[1] - (rect.y - marginTexels) * texelMetres[1],
    ],
    texelMetres,
    width: rect.width + 2 * marginTexels,
    height: rect.height + 2 * marginTexels,
  });
}

/** `rect` must be aligned to blocks. */
export function cropBlocks(raster: Raster, { x, y, width, height }: Rect): Raster {
  return cropRaster(raster, x, y, width, height);
}

/** Returns `rect` as RGBA8. It must be aligned to blocks. */
export function decodeRect(raster: Raster, rect: Rect): Uint8Array {
  return decodeRaster(cropBlocks(raster, rect)).data;
}

/**
 * Returns a 64-bit hash of the 16-byte blocks in `rect`, as a cache key. A build takes thousands, for which Web
 * Crypto's asynchronous digests are too slow.
 */
export function hashBlocks(
  { data, width, height }: Raster,
  rect: Rect = { x: 0, y: 0, width, height },
): string {
  const view = new DataView(data.buffer, data.byteOffset, data.length);
  let first = 0x243f6a88;
  let second = 0x13198a2e;
  for (let top = rect.y; top < rect.y + rect.height; top += 4) {
    const start = top * width + 4 * rect.x;
    // Each step is a bijection of the state, so a change to one word always changes the hash.
    for (let offset = start, end = start + 4 * rect.width; offset < end; offset += 4) {
      first = Math.imul(first ^ view.getInt32(offset, true), 0x9e3779b1);
      first ^= first >>> 15;
      second = Math.imul(second + first, 0x85ebca6b);
      second ^= second >>> 13;
      first = (first + second) | 0;
    }
  }
  return `${(first >>> 0).toString(36)}.${(second >>> 0).toString(36)}`;
}
