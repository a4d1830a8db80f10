/** The unit of streaming: one cell or region, at one LOD, with its textures at one tier. */
import { type CellId, formatCellKey, getRegionOfCell } from '../../world/cells.ts';
import { PROXY_LOD, REGION_LOD } from '../../world/world.ts';

export interface Patch {
  readonly id: CellId;
  readonly detail: number;
  readonly tier: number;
  /** Identifies the node, which is the cell or region that the patch covers: `cell 0,0` or `region 0,0`. */
  readonly nodeKey: string;
  readonly key: string;
}

export function createPatch({ i, j }: CellId, detail: number, tier: number): Patch {
  const id = { i, j };
  const nodeKey = `${detail === REGION_LOD ? 'region' : 'cell'} ${formatCellKey(id)}`;
  return { id, detail, tier, nodeKey, key: `${nodeKey} ${detail} ${tier}` };
}

/** Returns a node's coarsest patch, which loads first and stays resident as the node's fallback. */
export function createCoarsePatch(id: CellId, isRegion: boolean): Patch {
  return createPatch(id, isRegion ? REGION_LOD : PROXY_LOD, 1);
}

export function getRegionKey({ id }: Pick<Patch, 'id'>): string {
  return formatCellKey(getRegionOfCell(id));
}

/** Orders by ascending LOD, then by descending tier. */
export function compareFinestFirst(a: Patch, b: Patch): number {
  return a.detail - b.detail || b.tier - a.tier;
}
