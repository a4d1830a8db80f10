/** Fits a submap and the mainmaps that are sampled with it together, so that each absorbs the other's error. */
import type { SegmentCache } from '../codecs/lz4-parse.ts';
import { fillSlot, type Slot } from '../codecs/slot.ts';
import type { Swatch } from '../image/swatch.ts';
import { findChangedBlocks } from './error-meter.ts';
import { computeBlockTargets, measureFitError, type TierVersions } from './fit-targets.ts';
import { fitBlocks, type SlotUsage } from './fit-tier.ts';
import type { PaintContext } from './map-tiles.ts';
import { serialisePaintStack } from './paint-stack.ts';
import { hashBlocks } from './texel-rect.ts';

export interface SlotFit {
  readonly coding: Slot['coding'];
  /** In bytes: the compressed size, the compressed size at full quality, and the slot's size. */
  readonly used: number;
  readonly unfitted: number;
  readonly available: number;
  readonly fits: boolean;
}

export interface MapToFit extends Omit<TierVersions, 'current'> {
  /** `false` if the tier is unchanged, or final. It is then only read. */
  readonly isWritable: boolean;
  readonly slot: Slot | undefined;
}

export interface FittedMap {
  /** `undefined` if the full-quality blocks are kept. */
  readonly data: Uint8Array | undefined;
  readonly slotFit: SlotFit | undefined;
}

export interface FitOptions extends PaintContext {
  /** If `false`, the swatches are only measured. */
  readonly allowQualityLoss: boolean;
  /** Serialises a swatch as the file that the slot holds. */
  readonly encodeFile: (swatch: Swatch) => Uint8Array;
}

interface FitState extends MapToFit, TierVersions {
  slotFit: SlotFit | undefined;
}

/** Our choice: the mean normal error of a fitted mainmap's changed blocks. */
const NORMAL_DEGREES = 0.48;
/** Our choices. A submap with so few changed blocks is quick to fit, and gains most from further rounds. */
const MAX_ALTERNATED_BLOCKS = 64;
/** Our choices for `absorbedFraction`: at first, and in each restart of such a submap. */
const ABSORBED_FRACTION = 0.95;
const RESTART_ABSORBED_FRACTIONS = [0.7, 0.35];

/** @param maps A submap followed by its mainmaps, or any one map. Returns a result for each. */
export async function fitMaps(maps: readonly MapToFit[], options: FitOptions): Promise<FittedMap[]> {
  const states: FitState[] = await Array.fromAsync(maps, async (map) => ({
    ...map,
    current: map.painted,
    slotFit:
      map.isWritable && map.slot
        ? await measureFullQuality(map.painted.swatch, map.slot, options)
        : undefined,
  }));
  const getResults = (): FittedMap[] =>
    states.map(({ painted, current, slotFit }) => ({
      data: current === painted ? undefined : current.swatch.data,
      slotFit,
    }));
  if (!options.allowQualityLoss || states.every(({ slotFit }) => slotFit?.fits !== false))
    return getResults();

  const key = JSON.stringify([
    'fit',
    options.uv,
    serialisePaintStack(options.stack),
    maps.map(({ shipped, base, painted, isWritable, slot }) => [
      [shipped.path, isWritable, slot],
      [shipped, base, painted].map(({ swatch }) => hashBlocks(swatch)),
    ]),
  ]);
  const computeFit = async (): Promise<FittedMap[]> => {
    await fitInOrder(states, options);
    return getResults();
  };
  return options.cache.memoise(key, computeFit, (results) =>
    results.reduce((sum, { data }) => sum + (data?.length ?? 0), 0),
  );
}

async function measureFullQuality(swatch: Swatch, slot: Slot, options: FitOptions): Promise<SlotFit> {
  const measure = (): SlotUsage => measureUsage(swatch, slot, options);
  // A stored swatch is measured faster than it is hashed.
  const usage =
    slot.coding === 'stored'
      ? measure()
      : await options.cache.memoise(JSON.stringify(['slot usage', slot, hashBlocks(swatch)]), measure);
  return {
    coding: slot.coding,
    used: usage.used,
    unfitted: usage.used,
    available: slot.length,
    fits: usage.fits,
  };
}

function measureUsage(
  swatch: Swatch,
  slot: Slot,
  { encodeFile, cache: { lz4Parses } }: FitOptions,
  minimisesSize = false,
): SlotUsage {
  const cache: SegmentCache = (segmentKey, bytes, parse) => {
    // The bytes are hashed as one row of blocks, and any that follow its last word are quoted.
    const width = bytes.length >> 2;
    const hash = hashBlocks({ format: 'bc7', data: bytes, width, height: 4 });
    const key = [segmentKey, hash, ...bytes.subarray(4 * width)].join();
    const matches = lz4Parses.get(key) ?? parse();
    lz4Parses.set(key, matches);
    return matches;
  };
  const { filled, used } = fillSlot(encodeFile(swatch), slot, { minimisesSize, cache });
  return { used, fits: filled !== undefined };
}

/** The map that is fitted last absorbs the other's error. A mainmap can only correct brightness, so it follows a submap. */
async function fitInOrder([first, ...mainmaps]: readonly FitState[], options: FitOptions): Promise<void> {
  const isTooLong = ({ slotFit }: FitState): boolean => slotFit?.fits === false;
  const isFirstChanged = isTooLong(first) && (await refitMap(first, mainmaps, ABSORBED_FRACTION, options));
  let isMainmapChanged = false;
  for (const mainmap of mainmaps)
    if ((isFirstChanged || isTooLong(mainmap)) && (await refitMap(mainmap, [first], 0, options)))
      isMainmapChanged = true;
  if (isMainmapChanged && !isFirstChanged) await refitMap(first, mainmaps, 0, options);
  if (!isMainmapChanged || !isFirstChanged) return;
  const changedBlocks = findChangedBlocks(first.shipped.swatch, first.painted.swatch);
  if (changedBlocks.drop(MAX_ALTERNATED_BLOCKS).next().done) await alternateFits(first, mainmaps, options);
}

/** Fits each map to the other in turn. The error does not fall monotonically, so the best round is kept. */
async function alternateFits(
  submap: FitState,
  mainmaps: readonly FitState[],
  options: FitOptions,
): Promise<void> {
  const maps = [submap, ...mainmaps];
  const recordRound = async () => ({
    error: await measureFitError(submap, mainmaps, options),
    results: maps.map(({ current, slotFit }) => ({ current, slotFit })),
  });
  let best = await recordRound();
  for (const absorbedFraction of RESTART_ABSORBED_FRACTIONS) {
    for (const map of maps) map.current = map.painted;
    for (const fraction of [absorbedFraction, 0]) {
      const outcomes = [await refitMap(submap, mainmaps, fraction, options)];
      for (const mainmap of mainmaps)
        outcomes.push(!mainmap.slotFit || (await refitMap(mainmap, [submap], 0, options)));
      const result = await recordRound();
      if (!outcomes.includes(false) && result.error < best.error) best = result;
    }
  }
  for (const [index, map] of maps.entries()) Object.assign(map, best.results[index]);
}

/**
 * Encodes `map` again for the current blocks of `partners`. Returns `false`, and changes nothing, if that cannot fit.
 *
 * @param absorbedFraction How much of a submap's squared error in brightness is left for `partners` to correct.
 */
async function refitMap(
  map: FitState,
  partners: readonly FitState[],
  absorbedFraction: number,
  options: FitOptions,
): Promise<boolean> {
  const { slot, slotFit, shipped, painted } = map;
  if (!slot || !slotFit) return false;
  const absorbingMaps = absorbedFraction > 0 && partners.every((partner) => partner.slotFit) ? partners : [];
  const problem = {
    shipped: shipped.swatch,
    image: painted.swatch,
    targets: await computeBlockTargets(map, partners, { absorbingMaps, absorbedFraction }, options),
    isLz4: slot.coding === 'lz4',
    normalDegrees: map.kind === 'mainmap' ? NORMAL_DEGREES : undefined,
    signal: options.signal,
  };
  const fitted = fitBlocks(problem, slot, slotFit.unfitted, (data) =>
    measureUsage({ ...painted.swatch, data }, slot, options, true),
  );
  if (!fitted) return false;
  map.current = { ...painted, swatch: { ...painted.swatch, data: fitted.data } };
  map.slotFit = { ...slotFit, used: fitted.used, fits: true };
  return true;
}
