/** A cell or region as typed arrays that are ready to upload, so that a worker can build them. */

import type { SwatchRef } from '../../image/swatch.ts';
import type { ProblemLog } from '../../io/errors.ts';
import {
  type Box,
  createSkirt,
  mergeGeometry,
  reverseWinding,
  stripAttributes,
} from '../../math/geometry.ts';
import { getCellCorner } from '../../world/cells.ts';
import { buildHeightIndex, type HeightIndex } from '../../world/height-index.ts';
import type { TextureUse } from '../../world/mip-chain.ts';
import {
  type Cell,
  createMapKindRecord,
  getCellWorldBounds,
  getLodWidthMetres,
  type MapKind,
} from '../../world/world.ts';
import { createRoadData, type RoadData } from './road-data.ts';
import { type RoadTints, readRoadTints } from './road-tints.ts';
import type { TextureName } from './texture-data.ts';
import { createWaterData, type WaterData } from './water-data.ts';

/** Triangles have Babylon's winding, and X and Z are relative to the patch's corner. */
export interface PatchData extends Pick<Cell, 'details' | 'uv'> {
  readonly maps: Readonly<Record<MapKind, TextureName>>;
  /** In world metres. `null` if there is nothing to draw. */
  readonly bounds: Box | null;
  readonly ground: HeightIndex;
  readonly tints: RoadTints | undefined;
  readonly water: WaterData | undefined;
  readonly roads: readonly RoadData[];
}

export interface PatchContext {
  /** The maximum tier to read. */
  readonly tier: number;
  readonly log: ProblemLog;
  readonly signal?: AbortSignal | undefined;
  /** Registers a texture, and returns the name by which another thread can request it. */
  registerTexture(use: TextureUse, refs: readonly SwatchRef[]): TextureName;
}

/** Our choice: the coarsest LOD at which roads show their own textures. */
export const MAX_ROAD_LOD = 1;

export async function createPatchData(
  cell: Cell,
  { tier, log, signal, registerTexture: nameTexture }: PatchContext,
): Promise<PatchData> {
  const { details, uv, surfaces } = cell;
  const [lod] = details;
  const sizeMetres = getLodWidthMetres(lod);
  const isFinest = lod === 0;
  const { ground: groundSurfaces = [], water: waterSurfaces } = Object.groupBy(surfaces, ({ role }) => role);
  const land = mergeGeometry(groundSurfaces.map(({ geometry }) => stripAttributes(geometry)));
  // Adds skirts to LODs above 0 to hide cracks. A crack is visible only where the coarser, further LOD is the higher.
  const ground = reverseWinding(
    isFinest ? land : mergeGeometry([land, createSkirt(land, sizeMetres, sizeMetres / 32)]),
  );
  const water = waterSurfaces && createWaterData(waterSurfaces, land, sizeMetres, isFinest ? 256 : 64);
  return {
    details,
    uv,
    maps: createMapKindRecord((kind) => nameTexture(kind, cell.maps[kind])),
    bounds: getCellWorldBounds(cell),
    ground: buildHeightIndex(ground, sizeMetres),
    // A tint fades out with the last ring, well within the range of LOD 0.
    tints: isFinest ? await readRoadTints(groundSurfaces, tier, log, signal) : undefined,
    water: water && { ...water, geometry: reverseWinding(water.geometry) },
    roads:
      lod > MAX_ROAD_LOD
        ? []
        : surfaces.flatMap((surface) => createRoadData(surface, getCellCorner(cell.id), nameTexture) ?? []),
  };
}
