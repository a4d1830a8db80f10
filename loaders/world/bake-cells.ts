import type { BakedCell } from '../../core/export/baked-cell.ts';
import { InputError } from '../../core/io/errors.ts';
import { type CellId, type CellRange, describeRange } from '../../core/world/cells.ts';
import { requireCellsInRange, type Season } from '../../core/world/world.ts';
import type { BackgroundWorld } from './background-world.ts';

export interface ExportOptions {
  readonly cells: CellRange;
  readonly season: Season;
  /** Each map uses its finest tier at or below this. */
  readonly tier: number;
  readonly signal?: AbortSignal | undefined;
  readonly onProgress?: (done: number, total: number) => void;
}

/** Our limit. Each cell is about 15 MB of images, and all are held until the file is written. */
const MAX_BAKED_CELLS = 64;

function selectCellsToBake(world: BackgroundWorld, range: CellRange): CellId[] {
  const cellIds = requireCellsInRange(world, range);
  if (cellIds.length <= MAX_BAKED_CELLS) return cellIds;
  throw new InputError(
    `${describeRange(range)} is ${cellIds.length} cells, and a bake takes at most ${MAX_BAKED_CELLS}`,
    world.name,
  );
}

/** Returns cells at their finest LOD, with the far field baked into images. */
export async function bakeCells(
  world: BackgroundWorld,
  { cells, season, tier, signal, onProgress }: ExportOptions,
): Promise<BakedCell[]> {
  const cellIds = selectCellsToBake(world, cells);
  const baked: BakedCell[] = [];
  onProgress?.(0, cellIds.length);
  for (const id of cellIds) {
    baked.push(await world.call('bakeCell', { id, season, tier }, signal));
    onProgress?.(baked.length, cellIds.length);
  }
  return baked;
}
