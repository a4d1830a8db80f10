import { cropRaster, type Raster } from '../codecs/raster.ts';
import type { Paintable } from '../documents/paintable-maps.ts';
import type { XZ } from '../math/vectors.ts';
import type { UvTransform } from '../world/uv-transform.ts';
import type { MapKind, Season } from '../world/world.ts';

export const MAPS_BY_PAINTABLE: Record<Paintable, readonly MapKind[]> = {
  albedo: ['mainmap', 'submap'],
  roughness: ['gloss'],
  mainmap: ['mainmap'],
  submap: ['submap'],
  gloss: ['gloss'],
};

/** A texel grid in world space. Columns run east, and rows south. */
export interface Grid {
  /** The north-west corner of the first texel. */
  readonly origin: XZ;
  readonly texelMetres: XZ;
  readonly width: number;
  readonly height: number;
}

/** West, south, east and north, in world metres. */
export type BoundsXZ = readonly [number, number, number, number];

/** A painted image, a brush stroke or a stamp. It is in world space, and so independent of cells and tiers. */
export interface Edit extends Grid {
  readonly map: Paintable;
  readonly season: Season | 'all';
  /** RGBA8. Albedo is sRGB, and roughness plain grey. Only a raw map uses alpha. */
  readonly values: Uint8Array;
  /** How much of each texel is painted, from 0 to 255. */
  readonly coverage: Uint8Array;
  /** Whether the edit erases earlier edits under its coverage. `values` is then ignored. */
  readonly restores?: boolean | undefined;
  /** The bounds of the exported image that was painted on. The edit has no data outside them. */
  readonly exportBounds?: BoundsXZ | undefined;
}

/** Returns whether `map` names a map's stored channels rather than a derived quantity. */
export function isRawMap(map: Paintable): boolean {
  return map !== 'albedo' && map !== 'roughness';
}

export function getGridBounds({ origin: [x, z], texelMetres, width, height }: Grid): BoundsXZ {
  return [x, z - height * texelMetres[1], x + width * texelMetres[0], z];
}

export function hasOverlap(a: BoundsXZ, b: BoundsXZ): boolean {
  return a[0] < b[2] && b[0] < a[2] && a[1] < b[3] && b[1] < a[3];
}

/** Returns the world-space grid of a `width` x `height` map with this UV transform. */
export function getGrid(
  { scale, offset }: UvTransform,
  { width, height }: Pick<Raster, 'width' | 'height'>,
): Grid {
  return {
    origin: [-offset[0] / scale[0], -offset[1] / scale[1]],
    texelMetres: [1 / (scale[0] * width), -1 / (scale[1] * height)],
    width,
    height,
  };
}

/** Crops `edit` to its covered texels and zeroes the uncovered ones. Returns `undefined` if none is covered. */
export function trimEdit(edit: Edit): Edit | undefined {
  const { width, height, coverage, origin, texelMetres } = edit;
  let [left, top, right, bottom] = [width, height, 0, 0];
  for (let row = 0; row < height; row++) {
    const rowCoverage = coverage.subarray(row * width, (row + 1) * width);
    let firstColumn = 0;
    while (firstColumn < width && rowCoverage[firstColumn] === 0) firstColumn++;
    if (firstColumn === width) continue;
    [left, top, right, bottom] = [
      Math.min(left, firstColumn),
      Math.min(top, row),
      Math.max(right, rowCoverage.findLastIndex(Boolean) + 1),
      row + 1,
    ];
  }
  if (right === 0) return undefined;
  const size = { width: right - left, height: bottom - top };
  const crop = (format: Raster['format'], data: Uint8Array): Uint8Array =>
    cropRaster({ format, width, height, data }, left, top, size.width, size.height).data;
  const trimmed = { values: crop('rgba8', edit.values), coverage: crop('r8', coverage) };
  const packedTexels = new Uint32Array(trimmed.values.buffer);
  for (let texel = 0; texel < packedTexels.length; texel++)
    if (trimmed.coverage[texel] === 0) packedTexels[texel] = 0;
  return {
    ...edit,
    ...size,
    ...trimmed,
    origin: [origin[0] + left * texelMetres[0], origin[1] - top * texelMetres[1]],
  };
}
