/** Far-field maps that more than one cell uses: which cell may repaint them, and which others then change. */
import type { SwatchRef } from '../image/swatch.ts';
import { type CellId, formatCellKey } from '../world/cells.ts';
import { MAP_KINDS, type MapKind, REGION_LOD, type World } from '../world/world.ts';
import { type MapUser, readTextureSets } from './texture-set.ts';

export interface ChangedSwatch {
  readonly kind: MapKind;
  /** The cell or region whose paint changed the swatch. */
  readonly writer: MapUser;
}

/** Returns a name such as `cell 0,-1` or `region 1,1`. */
export function getUserName({ id, lod }: MapUser): string {
  return `${lod === REGION_LOD ? 'region' : 'cell'} ${formatCellKey(id)}`;
}

/** Returns the cell or region that the map at `path` is named for, if it is in `world`. */
export function findOwner(world: World, path: string): MapUser | undefined {
  const namedOwner = world.getMapOwner(path);
  if (!namedOwner) return undefined;
  const { cell, isRegion } = namedOwner;
  const isInWorld = (isRegion ? world.regions : world.cells).some(({ i, j }) => i === cell.i && j === cell.j);
  return isInWorld ? { id: cell, lod: isRegion ? REGION_LOD : 0 } : undefined;
}

/** Returns the owner of the map that `tiers` belong to, unless that is `user`. */
export function findOtherOwner(
  world: World,
  user: MapUser,
  tiers: readonly SwatchRef[],
): MapUser | undefined {
  const owner = tiers.length > 0 ? findOwner(world, tiers[0].path) : undefined;
  return owner && getUserName(owner) !== getUserName(user) ? owner : undefined;
}

/**
 * Returns the cells that use a changed swatch without being its writer, by the writer's name. It takes one pass over
 * the world, however many writers there are.
 *
 * Only materials say which maps a cell uses, and they are stored in its meshes. To bound the cost, this checks
 * two sets of cells: those adjacent to a writer, and those with no file of the changed kind.
 */
export async function findSharingCells(
  world: World,
  changes: Iterable<readonly [path: string, change: ChangedSwatch]>,
  signal?: AbortSignal,
): Promise<Map<string, CellId[]>> {
  const changesByPath = new Map<string, ChangedSwatch[]>();
  const changedKinds = new Set<MapKind>();
  const writerNames = new Set<string>();
  for (const [path, change] of changes) {
    changesByPath.getOrInsert(path, []).push(change);
    changedKinds.add(change.kind);
    writerNames.add(getUserName(change.writer));
  }
  const cellsByWriter = new Map<string, CellId[]>();
  for (const id of changedKinds.size > 0 ? world.cells : []) {
    const user = { id, lod: 0 };
    // Falls back to any season, so a map is empty only if no file is named for the cell.
    const maps = world.getMapsByName(id, 'summer');
    const absentKinds = [...changedKinds].filter((kind) => maps[kind].length === 0);
    const adjacentWriters = listAdjacentCellNames(id).filter((name) => writerNames.has(name));
    if (absentKinds.length === 0 && adjacentWriters.length === 0) continue;
    const usedWriters = (await readTextureSets(world, user, signal))
      .flatMap(({ refs }) => MAP_KINDS.flatMap((kind) => refs[kind]))
      .flatMap(({ path }) => changesByPath.get(path) ?? [])
      // Another writer's reason to read this cell must not change the result.
      .filter(
        ({ kind, writer }) => absentKinds.includes(kind) || adjacentWriters.includes(getUserName(writer)),
      )
      .map(({ writer }) => getUserName(writer));
    for (const name of new Set(usedWriters))
      if (name !== getUserName(user)) cellsByWriter.getOrInsert(name, []).push(id);
  }
  return cellsByWriter;
}

function listAdjacentCellNames({ i, j }: CellId): string[] {
  return [-1, 0, 1].flatMap((di) =>
    [-1, 0, 1]
      .filter((dj) => di !== 0 || dj !== 0)
      .map((dj) => getUserName({ id: { i: i + di, j: j + dj }, lod: 0 })),
  );
}
