/** Selects the visible set from the loaded patches, so that no two patches overlap and no new hole appears. */
import { REGION_CELLS } from '../../world/cells.ts';
import { REGION_LOD } from '../../world/world.ts';
import { compareFinestFirst, getRegionKey, type Patch } from './patch.ts';

export interface ReadyPatch extends Patch {
  readonly isEmpty: boolean;
}

/** Returns each node's finest patch, or the patch for which `isPreferred` is true. */
function getFinestByNode<T extends Patch>(
  patches: readonly T[],
  isPreferred?: (patch: T) => boolean,
): Map<string, T> {
  const finest = new Map<string, T>();
  for (const patch of patches.toSorted(compareFinestFirst))
    if (!finest.has(patch.nodeKey) || isPreferred?.(patch)) finest.set(patch.nodeKey, patch);
  return finest;
}

export function selectVisibleSet<T extends ReadyPatch>(plan: readonly Patch[], ready: readonly T[]): T[] {
  const targets = getFinestByNode(plan);
  const isTarget = ({ nodeKey, key }: Patch): boolean => targets.get(nodeKey)?.key === key;
  const bestByNode = getFinestByNode(ready, isTarget);
  const bestByRegion = Map.groupBy(bestByNode.values(), getRegionKey);

  return [...Map.groupBy(targets.values(), getRegionKey)].flatMap(([regionKey, planned]) => {
    const available = bestByRegion.get(regionKey) ?? [];
    const regionPatch = available.find(({ detail, isEmpty }) => detail === REGION_LOD && !isEmpty);
    const cells = available.filter(({ detail }) => detail !== REGION_LOD);
    if (!regionPatch) return cells;
    // A region and its cells swap atomically, and only when every replacement is loaded.
    const plannedCells = planned.filter(({ detail }) => detail !== REGION_LOD);
    const showsCells =
      plannedCells.length > 0
        ? plannedCells.every(({ nodeKey }) => bestByNode.has(nodeKey))
        : !isTarget(regionPatch) && cells.length === REGION_CELLS ** 2;
    return showsCells ? cells : [regionPatch];
  });
}
