import { InputError } from '../../io/errors.ts';
import type { XZ } from '../../math/vectors.ts';
import {
  type CellRange,
  describeRange,
  filterCellsInRange,
  formatCellKey,
  getRangeAround,
  getRegionOfCell,
} from '../../world/cells.ts';
import { requireCellsInRange, type World } from '../../world/world.ts';
import { createCoarsePatch, createPatch, type Patch } from './patch.ts';

type WorldListing = Pick<World, 'name' | 'cells' | 'regions'>;

/** Our limit. Cells listed in `cells` are all resident at once, at about 10 MB each. */
const MAX_OPEN_CELLS = 256;

/** Returns a patch at the finest LOD for each cell in `range`. */
export function createFixedPlan(world: WorldListing, range: CellRange, tier: number): Patch[] {
  const ids = requireCellsInRange(world, range);
  if (ids.length > MAX_OPEN_CELLS) {
    throw new InputError(
      `${describeRange(range)} is ${ids.length} cells, and at most ${MAX_OPEN_CELLS} can be open at once; without "cells", the whole world streams`,
      world.name,
    );
  }
  return ids.map((id) => createPatch(id, 0, tier));
}

/** Returns the coarsest patches that cover the 3 x 3 cells centred on `around`, or on the centre of the world. */
export function createCoarsePlan({ cells, regions }: WorldListing, around?: XZ): Patch[] {
  const regionKeysWithMesh = new Set(regions.map(formatCellKey));
  const patches = filterCellsInRange(cells, getRangeAround(cells, around)).map((id) =>
    regionKeysWithMesh.has(formatCellKey(getRegionOfCell(id)))
      ? createCoarsePatch(getRegionOfCell(id), true)
      : createCoarsePatch(id, false),
  );
  return [...new Map(patches.map((patch) => [patch.key, patch])).values()];
}
