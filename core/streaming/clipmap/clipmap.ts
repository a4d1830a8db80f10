/**
 * Maps a virtual texture onto the rings. Each level holds a window of tiles around the rings' centre, in a
 * toroidally addressed square of slots: tile (x, y) is always stored in slot (x mod slots, y mod slots).
 */
import type { Vec3, XZ } from '../../math/vectors.ts';
import {
  getRingHalfWidthMetres,
  LAST_RING,
  RING_0_TEXEL_METRES,
  type RingSettings,
} from '../../shading/rings.ts';
import type { HeightRange } from '../../world/height-index.ts';
import { COARSEST_LEVEL, LEVEL_COUNT, type TileWindow } from './tiles.ts';

/** Our choice: the maximum anisotropy of texture filtering. */
export const MAX_ANISOTROPY = 16;

export interface TexturePlacement {
  /** The world X and Z of the first texel's north-west corner. */
  readonly origin: XZ;
  /** The size of a texel at level 0. */
  readonly texelMetres: number;
  /** The width of a tile, excluding its borders. */
  readonly tileTexels: number;
  /** Tiles along each axis at level 0. A multiple of 64, so that every level has a whole number. */
  readonly tileCount: number;
  /** The rectangle that holds image data, in level-0 texels. Default: the whole texture. */
  readonly bounds?: readonly [left: number, top: number, right: number, bottom: number] | undefined;
  /** Whether tiles have premultiplied alpha. Default: they are opaque. */
  readonly hasAlpha?: boolean | undefined;
}

export interface Clipmap extends TexturePlacement {
  readonly rings: RingSettings;
  /** Ring k samples level k + `levelShift`, the nearest to its own texel size, clamped to the existing levels. */
  readonly levelShift: number;
  /** The slot count along each axis, the same for every level. */
  readonly slots: number;
}

export interface Viewpoint {
  readonly position: Vec3;
  /** Returns a lower bound on the ground size of a pixel at `distanceMetres`. */
  getMinPixelMetres(distanceMetres: number): number;
}

export type HeightRangeQuery = (x0: number, z0: number, x1: number, z1: number) => HeightRange;

export function planClipmap(placement: TexturePlacement, rings: RingSettings): Clipmap {
  const levelShift = Math.round(Math.log2(RING_0_TEXEL_METRES / placement.texelMetres));
  const plan = { ...placement, rings, levelShift, slots: 0 };
  for (let level = getFirstLevel(plan); level < LEVEL_COUNT; level++) {
    // One extra slot: a window is rarely tile-aligned, and a fully resident level needs an empty gutter.
    plan.slots = Math.max(
      plan.slots,
      Math.min(Math.ceil(2 * getRadiusInTiles(plan, level)), placement.tileCount / 2 ** level) + 1,
    );
  }
  return plan;
}

/** Every level's slots repeat over this distance, so moving the origin by it changes no sample. */
export function getPeriodMetres({ slots, tileTexels, texelMetres }: Clipmap): number {
  return slots * tileTexels * texelMetres * 2 ** COARSEST_LEVEL;
}

/** Returns the level of ring 0. Finer levels are never sampled. */
function getFirstLevel({ levelShift }: Clipmap): number {
  return Math.min(Math.max(levelShift, 0), COARSEST_LEVEL);
}

/** Returns the half-width of the largest ring that samples `level`, or may fall back to it. */
function getHalfWidthMetres({ levelShift, rings }: Clipmap, level: number): number {
  return getRingHalfWidthMetres(
    level === COARSEST_LEVEL ? LAST_RING : Math.min(level - levelShift, LAST_RING),
    rings,
  );
}

/** Returns that half-width in tiles, plus a margin for the filter footprint at the ring's edge. */
function getRadiusInTiles(clipmap: Clipmap, level: number): number {
  return (
    (getHalfWidthMetres(clipmap, level) / (clipmap.texelMetres * 2 ** level) + MAX_ANISOTROPY) /
    clipmap.tileTexels
  );
}

export function getTileWindow(clipmap: Clipmap, level: number, centre: XZ): TileWindow {
  const tileMetres = clipmap.tileTexels * clipmap.texelMetres * 2 ** level;
  const x = (centre[0] - clipmap.origin[0]) / tileMetres;
  const y = (clipmap.origin[1] - centre[1]) / tileMetres;
  const radius = getRadiusInTiles(clipmap, level);
  const getFirstTile = (coordinate: number): number => Math.max(Math.floor(coordinate - radius), 0);
  const getLastTile = (coordinate: number): number =>
    Math.min(Math.floor(coordinate + radius), clipmap.tileCount / 2 ** level - 1);
  return { x0: getFirstTile(x), y0: getFirstTile(y), x1: getLastTile(x), y1: getLastTile(y) };
}

/** Returns the finest level that any pixel can sample, from the camera's distance to the ground in each ring. */
export function getFinestRequiredLevel(
  clipmap: Clipmap,
  centre: XZ,
  viewpoint: Viewpoint,
  getHeightRange: HeightRangeQuery,
): number {
  const [x, y, z] = viewpoint.position;
  for (let level = getFirstLevel(clipmap); level < COARSEST_LEVEL; level++) {
    const halfWidth = getHalfWidthMetres(clipmap, level);
    const { low, high } = getHeightRange(
      centre[0] - halfWidth,
      centre[1] - halfWidth,
      centre[0] + halfWidth,
      centre[1] + halfWidth,
    );
    if (low > high) continue;
    const distance = Math.hypot(
      Math.max(Math.abs(x - centre[0]) - halfWidth, 0),
      Math.max(y - high, low - y, 0),
      Math.max(Math.abs(z - centre[1]) - halfWidth, 0),
    );
    // A level stops contributing once pixels are as large as the next level's texels.
    if (viewpoint.getMinPixelMetres(distance) < clipmap.texelMetres * 2 ** (level + 1)) return level;
  }
  return COARSEST_LEVEL;
}
