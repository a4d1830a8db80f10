/** Incremental builds: the cost of a dab must not depend on the rest of the mod. */
import { join } from 'node:path';
import { ProblemLog } from '../core/io/errors.ts';
import type { XZ } from '../core/math/vectors.ts';
import { addStroke } from '../core/mod/stack.ts';
import { BuildCache } from '../core/repaint/build-cache.ts';
import type { Edit } from '../core/repaint/edit.ts';
import { encodeEdit, getTileFileName } from '../core/repaint/stored-edit.ts';
import { getStrokeGrid, Stroke } from '../core/repaint/stroke.ts';
import { type CellId, getCellCorner } from '../core/world/cells.ts';
import type { World } from '../core/world/world.ts';
import { openWorld } from '../loaders/world/open-world.ts';
import { buildMod } from '../services/mod/build-mod.ts';
import { ModStore } from '../services/mod/mod-store.ts';
import { type BenchmarkRow, formatDuration, measureMedianTimes } from './measure.ts';
import { listSquareCells, writeSummerWorld } from './summer-world.ts';

const CELLS = listSquareCells(8);
const [FIRST_CELL, ADJACENT_CELL, OPPOSITE_CELL] = [CELLS[0], CELLS[1], CELLS[CELLS.length - 1]];
const log = new ProblemLog();

export async function* benchBuilds(
  scratchDirectory: string,
  islandGame: string,
): AsyncGenerator<BenchmarkRow> {
  let modCount = 0;
  const createModPath = (): string => join(scratchDirectory, `build-${modCount++}`);
  /** Returns a job that adds one more dab to a mod, with the cache of a worker that stays up. */
  const createDabJob = (world: World, directory: string, cache = new BuildCache()) => {
    let dabCount = 0;
    return () => paintAndBuild(world, directory, [[100 + 20 * dabCount++, 200]], 6, cache);
  };

  const island = await openWorld(islandGame, log, { shipped: true });
  const [islandMs] = await measureMedianTimes(9, createDabJob(island, createModPath()));
  yield { job: 'Saving and building a 12 m dab, tier 5', ours: formatDuration(islandMs), target: '200 ms' };

  // Only the cells that get a measured dab go beyond tier 2.
  const game = writeSummerWorld(join(scratchDirectory, 'build-game'), CELLS, (id) =>
    [FIRST_CELL, ADJACENT_CELL, OPPOSITE_CELL].includes(id) ? 5 : 2,
  );
  const world = await openWorld(game, log, { shipped: true });
  const [paintedMod, cache] = [createModPath(), new BuildCache()];
  await paintAndBuild(world, paintedMod, CELLS.slice(0, 60).map(getCellCentre), 50, cache);
  const [paintedMs, emptyMs] = await measureMedianTimes(
    9,
    createDabJob(world, paintedMod, cache),
    createDabJob(world, createModPath()),
  );
  yield {
    job: 'A dab in a mod of 60 painted cells',
    ours: formatDuration(paintedMs),
    peer: `In a mod of dabs alone: ${formatDuration(emptyMs)}`,
    ratio: emptyMs / paintedMs,
    target: '0.67x',
  };

  const [oppositeMs, adjacentMs] = await measureMedianTimes(
    5,
    ...[OPPOSITE_CELL, ADJACENT_CELL].map(
      (cell) => () =>
        paintAndBuild(world, createModPath(), [FIRST_CELL, cell].map(getCellCentre), 6, new BuildCache()),
    ),
  );
  yield {
    job: 'Two dabs in opposite corners of 8 x 8 cells',
    ours: formatDuration(oppositeMs),
    peer: `In adjacent cells: ${formatDuration(adjacentMs)}`,
    ratio: adjacentMs / oppositeMs,
    target: '0.5x',
  };
}

function getCellCentre(id: CellId): XZ {
  const [x, z] = getCellCorner(id);
  return [x + 256, z + 256];
}

async function paintAndBuild(
  world: World,
  directory: string,
  positions: readonly XZ[],
  radiusMetres: number,
  cache: BuildCache,
): Promise<void> {
  using store = await ModStore.open(directory, { canCreate: true });
  const brush = { radiusMetres, softness: 0.5, opacity: 1, colour: [200, 0, 0] };
  const images = await Array.fromAsync(positions, async (position) => {
    const stroke = new Stroke(getStrokeGrid(position, brush));
    stroke.drawSegment(position, position, brush);
    const { entry, files } = await encodeEdit(stroke.toEdit({ season: 'summer' }) as Edit);
    for (const [hash, bytes] of Object.entries(files)) await store.addFile(getTileFileName(hash), bytes);
    return entry;
  });
  await store.commit(addStroke(store.mod, { editId: store.mod.edits[0]?.id, season: 'summer', images }));
  await buildMod(store.mod, store.path, world, { log, cache });
}
