/** The seven nested squares around the camera within which the near field shows. */
import type { Raster } from '../codecs/raster.ts';
import type { Sample } from '../image/swatch.ts';
import { saturate, type XZ } from '../math/vectors.ts';

/** Observed. */
const RING_COUNT = 7;
export const LAST_RING = RING_COUNT - 1;
/** Observed: the ring value outside them all. */
export const OUTSIDE_RINGS = 255;
/** Inferred. Each ring doubles it, so ring 6 has the far field's finest texel. */
export const RING_0_TEXEL_METRES = 1 / 256;

export interface RingSettings {
  /** The width of each ring, in its own texels. */
  readonly texels: number;
  /** The outer fraction of a ring's half-width over which it fades into the next. */
  readonly fade: number;
  /** Fixes the rings at this point. Without it they follow the camera. */
  readonly centre?: XZ | undefined;
}

/** The width is observed. The fade is our choice: the game sets it at run time. */
export const DEFAULT_RINGS = { texels: 2048, fade: 0.05 } as const satisfies RingSettings;

export function getRingTexelMetres(ring: number): number {
  return RING_0_TEXEL_METRES * 2 ** ring;
}

export function getRingHalfWidthMetres(ring: number, { texels }: RingSettings): number {
  return (texels / 2) * getRingTexelMetres(ring);
}

/** The first ring that holds the point, plus how far it has faded into the next. */
export function getRing([x, z]: XZ, centre: XZ, settings: RingSettings): number {
  const distance = Math.max(Math.abs(x - centre[0]), Math.abs(z - centre[1]));
  for (let ring = 0; ring < RING_COUNT; ring++) {
    const margin = 1 - distance / getRingHalfWidthMetres(ring, settings);
    if (margin >= 0) return ring + (settings.fade > 0 ? saturate(1 - margin / settings.fade) : 0);
  }
  return OUTSIDE_RINGS;
}

/** The fraction of the albedo that comes from the far field. */
export function getFarFieldWeight(ring: number): number {
  return saturate(ring - LAST_RING);
}

/** Composites a premultiplied near-field sample over the far field's albedo. Both are linear. */
export function compositeNearField(near: Sample, farAlbedo: readonly number[]): number[] {
  return farAlbedo.map((value, channel) => near[channel] + (1 - near[3]) * value);
}

/** A tile as the rings show it. */
export interface RingTile {
  /** sRGB without borders. Alpha is coverage, and colour is premultiplied by it. */
  readonly albedo: Raster;
  /** In the `layer` view, the ground layers that it shows. */
  readonly layerNames?: readonly string[];
}
