/** The far-field maps of one cell or region, grouped by the seasons that share them. */

import type { CellId } from '../world/cells.ts';
import type { UvTransform } from '../world/uv-transform.ts';
import { type Cell, MAP_KINDS, REGION_LOD, SEASONS, type Season, type World } from '../world/world.ts';

/** A cell if `lod` is 0, or a region if it is `REGION`. */
export interface MapUser {
  readonly id: CellId;
  readonly lod: number;
}

/** One mainmap, submap and gloss map over a cell or region, and the seasons that use that combination. */
export interface TextureSet extends MapUser {
  readonly uv: UvTransform;
  readonly refs: Cell['maps'];
  readonly seasons: Season[];
}

/** Returns one texture set per distinct combination of maps. No swatch is read. */
export async function readTextureSets(
  world: World,
  { id, lod }: MapUser,
  signal?: AbortSignal,
): Promise<TextureSet[]> {
  const textureSets = new Map<string, TextureSet>();
  for (const season of SEASONS) {
    // `readMaps` covers cells only.
    const { maps: refs, uv } = await (lod === REGION_LOD
      ? world.readCell(id, season, { detail: REGION_LOD, signal })
      : world.readMaps(id, season, signal));
    const key = MAP_KINDS.map((kind) => refs[kind][0]?.path).join();
    const textureSet = textureSets.get(key) ?? { id, lod, uv, refs, seasons: [] };
    textureSet.seasons.push(season);
    textureSets.set(key, textureSet);
  }
  return [...textureSets.values()];
}
