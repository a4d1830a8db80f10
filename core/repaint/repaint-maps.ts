import type { Paintable } from '../documents/paintable-maps.ts';
import type { Tier } from '../world/mip-chain.ts';
import { createMapKindRecordAsync, type MapKind } from '../world/world.ts';
import { flattenRelief } from './flatten-relief.ts';
import type { PaintContext } from './map-tiles.ts';
import { findPairedSubmap, repaintAlbedo } from './repaint-albedo.ts';
import { repaintChannels } from './repaint-channels.ts';

/** Every tier of a cell's or a region's maps, coarsest first. */
export type MapTiers = Readonly<Record<MapKind, readonly Tier[]>>;

export function selectMapLayers(context: PaintContext, map: Paintable): PaintContext {
  return { ...context, stack: context.stack.filter((layer) => layer.map === map) };
}

/**
 * Returns a cell's or region's maps with paint applied to every tier: raw edits first, then relief, colour and roughness.
 *
 * @param finalByPath Tiers that are already final. They are not changed again.
 */
export async function repaintMaps(
  maps: MapTiers,
  context: PaintContext,
  finalByPath: ReadonlyMap<string, Tier> = new Map(),
): Promise<MapTiers> {
  const baseMaps = await repaintBaseMaps(maps, context, finalByPath);
  const { mainmap, submap } = baseMaps;
  const albedoContext = selectMapLayers(context, 'albedo');
  const resultByPath =
    albedoContext.stack.length > 0 && mainmap.length > 0 && submap.length > 0
      ? await repaintAlbedo(mainmap, submap, albedoContext, finalByPath)
      : finalByPath;
  return createMapKindRecordAsync((kind) =>
    Array.fromAsync(
      baseMaps[kind],
      (tier) =>
        resultByPath.get(tier.path) ??
        (kind === 'gloss' ? repaintChannels(tier, selectMapLayers(context, 'roughness')) : tier),
    ),
  );
}

/** Returns the maps under the colour and roughness paint: with only raw edits and relief applied. */
export async function repaintBaseMaps(
  maps: MapTiers,
  context: PaintContext,
  finalByPath: ReadonlyMap<string, Tier>,
): Promise<MapTiers> {
  const withRawEdits = await createMapKindRecordAsync((kind) =>
    Array.fromAsync(maps[kind], (tier) =>
      finalByPath.has(tier.path) ? tier : repaintChannels(tier, selectMapLayers(context, kind)),
    ),
  );
  const { submap } = withRawEdits;
  const albedoContext = selectMapLayers(context, 'albedo');
  const mainmap = await Array.fromAsync(withRawEdits.mainmap, (tier) =>
    submap.length === 0 || finalByPath.has(tier.path)
      ? tier
      : flattenRelief(tier, findPairedSubmap(tier, submap), albedoContext),
  );
  return { ...withRawEdits, mainmap };
}
