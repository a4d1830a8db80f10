import type { SwatchRef } from '../image/swatch.ts';
import type { Geometry, UvAttribute } from '../math/geometry.ts';
import type { RoadParameters, RoadSlot } from '../shading/roads.ts';
import type { WaterOptics } from '../shading/water.ts';

/** What rules and guides tell apart. */
export const SURFACE_KINDS = ['ground', 'road', 'underwater'] as const;

/** A texture is sampled at `source * scale + offset`. */
export interface UvMapping {
  /** A vertex attribute, or the position's X and Z in metres. */
  readonly source: UvAttribute | 'position';
  readonly scale: readonly [u: number, v: number];
  readonly offset: readonly [u: number, v: number];
}

export interface RoadTexture {
  /** Coarsest first. */
  readonly tiers: readonly SwatchRef[];
  /** Its `position` is in world space. */
  readonly mapping: UvMapping;
}

/** A `tint` modulates the far-field colour; the other slots replace it. */
export type RoadTextures = Partial<Record<RoadSlot, RoadTexture>>;

/** All of a cell's triangles that share a material. */
export interface Surface {
  readonly family: string;
  /** Roads and pavements count as ground. A decal lies just above it. */
  readonly role: 'ground' | 'decal' | 'water';
  /** X and Z are relative to the cell's corner, which keeps them precise far from the world's origin. */
  readonly geometry: Geometry;
  /** Set for roads, pavements and their decals. */
  readonly isRoad?: boolean | undefined;
  /** Set for water. */
  readonly optics?: WaterOptics | undefined;
  /** Set for city roads, pavements and decals. */
  readonly roadParameters?: RoadParameters | undefined;
  /** Returns a road's own textures. The first call in a world searches all its file names. */
  readonly findTextures?: (() => RoadTextures) | undefined;
}
