/** Repaints every map of one cell or region, in every season, from the shipped swatches. */

import type { TargetReport } from '../documents/build-file.ts';
import type { SwatchRef } from '../image/swatch.ts';
import { ProblemLog } from '../io/errors.ts';
import type { Tier } from '../world/mip-chain.ts';
import {
  createMapKindRecord,
  createMapKindRecordAsync,
  type MapKind,
  SEASONS,
  type Season,
  type World,
} from '../world/world.ts';
import type { BuildCache } from './build-cache.ts';
import type { BuildTarget } from './build-target.ts';
import { MAPS_BY_PAINTABLE } from './edit.ts';
import {
  addErrorSums,
  type ColourError,
  type ErrorSum,
  findChangedBlocks,
  measureColourErrors,
  measureNormalError,
  mergeColourErrors,
} from './error-meter.ts';
import { fitMaps, type MapToFit, type SlotFit } from './fit-maps.ts';
import type { PaintContext } from './map-tiles.ts';
import type { PaintStack } from './paint-stack.ts';
import { findPairedSubmap } from './repaint-albedo.ts';
import { type MapTiers, repaintBaseMaps, repaintMaps, selectMapLayers } from './repaint-maps.ts';
import { bindRules } from './rule-layers.ts';
import { hashEdges } from './seams.ts';
import { findOtherOwner, getUserName } from './shared-maps.ts';
import type { MapUser, TextureSet } from './texture-set.ts';

export interface RepaintTargetOptions {
  readonly world: World;
  readonly fit: boolean;
  readonly cache: BuildCache;
  readonly signal: AbortSignal | undefined;
  /** Returns the readable tiers of a shipped map. */
  readTiers(refs: readonly SwatchRef[]): Promise<Tier[]>;
  /** Returns the tiers that the paint on another cell or region changes. */
  repaintOwner(owner: MapUser): Promise<readonly Tier[]>;
}

export interface RepaintedTarget {
  /** Only those that differ from the shipped ones. */
  readonly tiers: readonly Tier[];
  readonly report: TargetReport;
}

interface TierChange {
  readonly kind: MapKind;
  readonly original: Tier;
  readonly tier: Tier;
  readonly slotFit: SlotFit | undefined;
}

interface PaintedTextureSet extends Pick<TextureSet, 'refs'> {
  readonly before: MapTiers;
  readonly painted: MapTiers;
  readonly finalByPath: ReadonlyMap<string, Tier>;
}

const REPORT_ORDER = ['submap', 'mainmap', 'gloss'] as const;

/** The same maps and paint always give the same bytes. */
export async function repaintTarget(
  target: BuildTarget,
  textureSets: readonly TextureSet[],
  options: RepaintTargetOptions,
): Promise<RepaintedTarget> {
  const { world, cache, signal } = options;
  const log = new ProblemLog();
  const changes: TierChange[] = [];
  const finalByPath = new Map<string, Tier>();
  const sharedWith = new Set<Season>();
  const normalErrors: ErrorSum[] = [];
  const colourErrors: ColourError[] = [];

  for (const textureSet of textureSets) {
    const { uv, refs } = textureSet;
    const stack = await bindRules(target.stack, textureSet, cache.getRuleInputs(world));
    const context = { uv, stack, cache, signal };
    const kinds = new Set(stack.flatMap(({ map }) => MAPS_BY_PAINTABLE[map]));
    const before = await createMapKindRecordAsync(async (kind) =>
      kinds.has(kind) ? options.readTiers(refs[kind]) : [],
    );
    for (const kind of kinds) {
      if (refs[kind].length === 0)
        log.notice(target.name, `no ${kind} exists, so edits that require one are not applied`);
      const owner = findOtherOwner(world, target, refs[kind]);
      if (!owner) continue;
      log.notice(
        target.name,
        `the ${kind} belongs to ${getUserName(owner)}, so edits are not written to that map`,
      );
      for (const tier of [...before[kind], ...(await options.repaintOwner(owner))])
        finalByPath.set(tier.path, tier);
    }

    const painted = await repaintMaps(before, context, finalByPath);
    for (const change of await fitChangedTiers({ before, painted, refs, finalByPath }, context, options)) {
      const { kind, original, tier, slotFit } = change;
      const { path } = original;
      finalByPath.set(path, tier);
      changes.push(change);
      if (kind === 'mainmap') normalErrors.push(await measureNormalError(original, tier, context));
      if (options.fit && slotFit?.fits === false)
        log.notice(
          path,
          `compressed size ${slotFit.used} exceeds the slot's ${slotFit.available} bytes, and no lower quality fits, so the mod cannot be installed`,
        );
      for (const season of findUnintendedSeasons(textureSets, stack, kind, path)) sharedWith.add(season);
    }
    const after = createMapKindRecord((kind) =>
      painted[kind].map((tier) => finalByPath.get(tier.path) ?? tier),
    );
    if (target.lod === 0)
      colourErrors.push(...(await measureColourErrors(before, after, selectMapLayers(context, 'albedo'))));
  }
  return {
    tiers: changes.map(({ tier }) => tier),
    report: {
      changedBlocks: changes.reduce(
        (count, { original, tier }) =>
          findChangedBlocks(original.swatch, tier.swatch).reduce((sum) => sum + 1, count),
        0,
      ),
      normalError: addErrorSums(normalErrors),
      colourErrors: mergeColourErrors(colourErrors),
      edgeHashes: hashEdges(changes.filter(({ kind }) => kind !== 'gloss')),
      sharedWith: SEASONS.filter((season) => sharedWith.has(season)),
      slots: changes.flatMap(({ tier, slotFit }) => (slotFit ? [{ path: tier.path, ...slotFit }] : [])),
      notices: log.all.map(({ file, reason }) => ({ file, reason })),
    },
  };
}

/** Returns the tiers that `painted` changes and that are not final, fitted to their slots. */
async function fitChangedTiers(
  { before, painted, refs, finalByPath }: PaintedTextureSet,
  context: PaintContext,
  { world, fit }: RepaintTargetOptions,
): Promise<TierChange[]> {
  const base = await repaintBaseMaps(before, context, finalByPath);
  const maps = createMapKindRecord((kind) =>
    before[kind].map((shipped, index): MapToFit => {
      const { path } = shipped;
      const tier = finalByPath.get(path) ?? painted[kind][index];
      return {
        kind,
        shipped,
        base: base[kind][index],
        painted: tier,
        isWritable: !finalByPath.has(path) && !findChangedBlocks(shipped.swatch, tier.swatch).next().done,
        slot: refs[kind].find((ref) => ref.path === path)?.slot,
      };
    }),
  );
  const mainmapsBySubmap = Map.groupBy(maps.mainmap, ({ shipped }) =>
    findPairedSubmap(shipped, before.submap),
  );
  const groups = [
    ...maps.submap.map((submap) => [submap, ...(mainmapsBySubmap.get(submap.shipped) ?? [])]),
    ...[...(maps.submap.length === 0 ? maps.mainmap : []), ...maps.gloss].map((map) => [map]),
  ];
  const changes: TierChange[] = [];
  for (const group of groups) {
    context.signal?.throwIfAborted();
    const results = await fitMaps(group, {
      ...context,
      allowQualityLoss: fit,
      encodeFile: (swatch) => world.encodeSwatchFile(swatch),
    });
    for (const [index, { kind, shipped, painted: fullQuality, isWritable }] of group.entries()) {
      const { data, slotFit } = results[index];
      const tier = data ? { ...fullQuality, swatch: { ...fullQuality.swatch, data } } : fullQuality;
      if (isWritable) changes.push({ kind, original: shipped, tier, slotFit });
    }
  }
  return REPORT_ORDER.flatMap((kind) => changes.filter((change) => change.kind === kind));
}

/** Returns the seasons that use the swatch at `path`, into which `stack` puts paint that is meant for another season. */
function findUnintendedSeasons(
  textureSets: readonly TextureSet[],
  stack: PaintStack,
  kind: MapKind,
  path: string,
): Season[] {
  const layers = stack.filter(({ map, season }) => season !== 'all' && MAPS_BY_PAINTABLE[map].includes(kind));
  return textureSets
    .filter(({ refs }) => refs[kind].some((ref) => ref.path === path))
    .flatMap(({ seasons }) => seasons)
    .filter((season) => layers.some((layer) => layer.season !== season));
}
