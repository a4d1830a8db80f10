/** The unit of a build: one cell or region, with the paint that reaches it. */
import { sha256Text } from '../codecs/sha256.ts';
import { listAreaCells } from '../rules/cell-planes.ts';
import { filterCellsInRange, getCellCorner } from '../world/cells.ts';
import { getLodWidthMetres, getTierTexels, REGION_LOD, type World } from '../world/world.ts';
import type { BoundsXZ } from './edit.ts';
import type { Layer } from './layer.ts';
import {
  createPaintStack,
  cropPaintStack,
  type PaintLayer,
  type PaintStack,
  serialisePaintStack,
} from './paint-stack.ts';
import { getUserName } from './shared-maps.ts';
import type { MapUser } from './texture-set.ts';

/** Part of every key. Increment it whenever the same paint gives other bytes, so that existing mods are rebuilt. */
const ENCODER_VERSION = 3;

export interface BuildTarget extends MapUser {
  /** Such as `cell 0,-1` or `region 1,1`. */
  readonly name: string;
  /** The hash of `stack`. Names, ids and paint elsewhere do not affect it. */
  readonly key: string;
  readonly stack: PaintStack;
  /** Every target of the same layers, by name. */
  readonly targetsByName: ReadonlyMap<string, BuildTarget>;
}

/** Returns each cell, then each region, that `layers` reach. Reads no file. */
export async function listBuildTargets(world: World, layers: readonly Layer[]): Promise<BuildTarget[]> {
  const wholeStack = createPaintStack(layers);
  const targetsByName = new Map<string, BuildTarget>();
  const targets = await Promise.all(
    [
      ...world.cells.map(({ i, j }) => ({ id: { i, j }, lod: 0 })),
      ...world.regions.map((id) => ({ id, lod: REGION_LOD })),
    ]
      .map((user) => ({
        ...user,
        stack: cropPaintStack(
          wholeStack.filter((layer) => isInRuleRange(layer, user)),
          getInfluenceBounds(user),
        ),
      }))
      .filter(({ stack }) => stack.length > 0)
      .map(async (user) => ({
        ...user,
        name: getUserName(user),
        key: await sha256Text(ENCODER_VERSION + serialisePaintStack(user.stack)),
        targetsByName,
      })),
  );
  for (const target of targets) targetsByName.set(target.name, target);
  return targets;
}

function isInRuleRange({ rule }: PaintLayer, user: MapUser): boolean {
  return !rule?.cells || filterCellsInRange(listAreaCells(user), rule.cells).length > 0;
}

/**
 * Returns the bounds in which an edit affects a cell's or region's maps. Tier 1's border filter extends them by
 * half a texel.
 */
function getInfluenceBounds({ id, lod }: MapUser): BoundsXZ {
  const [x, z] = getCellCorner(id);
  const sizeMetres = getLodWidthMetres(lod);
  const margin = sizeMetres / getTierTexels(1) / 2;
  return [x - margin, z - margin, x + sizeMetres + margin, z + sizeMetres + margin];
}
