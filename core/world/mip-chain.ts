/** Combines a map's separate tiers into one complete mip chain. */
import { decodeRaster, encodeRaster, type Raster } from '../codecs/raster.ts';
import { halveRaster } from '../image/filtering.ts';
import type { Swatch, SwatchRef } from '../image/swatch.ts';
import type { ProblemLog } from '../io/errors.ts';
import { DEFAULT_ROAD_SAMPLES, type RoadTextureKind } from '../shading/roads.ts';
import { type Cell, createMapKindRecordAsync, type MapKind } from './world.ts';

export interface Tier {
  readonly tier: number;
  readonly path: string;
  readonly swatch: Swatch;
}

export interface MipChain {
  /** The tier of the first level. 0 for a fallback texture. */
  readonly tier: number;
  readonly isSrgb: boolean;
  readonly wraps?: boolean | undefined;
  /** In one format, and down to 1 x 1: a GPU samples black from a chain with a gap. */
  readonly levels: readonly Raster[];
}

export type TextureUse = MapKind | RoadTextureKind;

/** Our choice for a missing texture. A far-field map gives level, mid-grey, fairly rough ground. */
function getFallbackTexel(use: TextureUse): Uint8Array {
  if (use === 'mainmap') return Uint8Array.of(128, 128, 0, 128);
  if (use === 'submap') return Uint8Array.of(255, 255, 255, 255);
  if (use === 'gloss') return Uint8Array.of(200, 0, 0, 255);
  return Uint8Array.from(DEFAULT_ROAD_SAMPLES[use], (value) => Math.round(255 * value));
}

/** Generates the readable tiers up to `maxTier`, finest first, or if there is none, the nearest one above it. */
export async function* readTiers(
  refs: readonly SwatchRef[],
  maxTier: number,
  log: ProblemLog,
  signal?: AbortSignal,
): AsyncGenerator<Tier, undefined> {
  const allowedRefs = refs.filter(({ tier }) => tier <= maxTier).toReversed();
  let hasReadTier = false;
  for (const { tier, path, read } of [...allowedRefs, ...refs.slice(allowedRefs.length)]) {
    if (hasReadTier && tier > maxTier) return;
    const swatch = await log.attempt(path, () => read(signal));
    if (!swatch) continue;
    if (tier > maxTier) log.guess(path, `no readable tier at or below ${maxTier}, so tier ${tier} is used`);
    hasReadTier = true;
    yield { tier, path, swatch };
  }
}

/** Returns the finest of `tiers` up to `requestedTier`, or else the coarsest, clamped to `maxTier`. */
export function selectTier(tiers: readonly number[], requestedTier: number, maxTier: number): number {
  return Math.min(tiers.findLast((tier) => tier <= requestedTier) ?? tiers[0] ?? 1, maxTier);
}

export type FinestTiers = Record<MapKind, Tier | undefined>;

export function readFinestTiers(maps: Cell['maps'], maxTier: number, log: ProblemLog): Promise<FinestTiers> {
  return createMapKindRecordAsync(async (kind) => (await readTiers(maps[kind], maxTier, log).next()).value);
}

/** Returns tier 0: the single texel that is drawn for an absent map. */
export function createFallbackTier(kind: MapKind): Tier {
  const { tier, isSrgb, levels } = buildMipChain(kind, []);
  return { tier, path: '', swatch: { ...levels[0], isSrgb } };
}

/** Tiers keep their blocks. Levels that no tier fills are filtered from the previous level. */
export function buildMipChain(use: TextureUse, tiers: readonly Tier[]): MipChain {
  if (tiers.length === 0) {
    return {
      tier: 0,
      isSrgb: false,
      levels: [{ format: 'rgba8', width: 1, height: 1, data: getFallbackTexel(use) }],
    };
  }
  const { tier, swatch: baseLevel } = tiers[0];
  const { isSrgb, format, wraps } = baseLevel;
  const levels: Raster[] = [baseLevel];
  for (let previous: Raster = baseLevel; previous.width > 1 || previous.height > 1; levels.push(previous)) {
    const [width, height] = [previous.width, previous.height].map((size) => Math.max(size >> 1, 1));
    const matchingTier = tiers.find(
      ({ swatch }) => swatch.width === width && swatch.height === height && swatch.isSrgb === isSrgb,
    );
    previous = matchingTier?.swatch ?? halveRaster(previous, { isSrgb, alphaIsRoot: use === 'mainmap' });
  }
  const encodedLevels = levels.map((level) =>
    level.format === format ? level : encodeRaster(decodeRaster(level), format),
  );
  return {
    tier,
    isSrgb,
    wraps,
    levels: encodedLevels.every((level) => level !== undefined) ? encodedLevels : levels.map(decodeRaster),
  };
}
