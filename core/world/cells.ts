/** The grid of terrain cells. Game axes throughout: +X east, +Y up, +Z north, in metres. */
import type { XZ } from '../math/vectors.ts';

export interface CellId {
  readonly i: number;
  readonly j: number;
}

/** Two opposite corners, inclusive, in either order. */
export type CellRange = readonly [readonly [number, number], readonly [number, number]];

/** Observed. */
export const CELL_METRES = 512;
/** Observed: the coarsest terrain comes in regions of 4 x 4 cells. A region is identified by its south-west cell's id. */
export const REGION_CELLS = 4;
/** Observed. */
export const SEA_LEVEL_METRES = 100;

export function getCellAt([x, z]: XZ): CellId {
  return { i: Math.floor(x / CELL_METRES), j: Math.floor(z / CELL_METRES) };
}

export function getRegionOfCell({ i, j }: CellId): CellId {
  return { i: Math.floor(i / REGION_CELLS) * REGION_CELLS, j: Math.floor(j / REGION_CELLS) * REGION_CELLS };
}

/** Returns the south-west corner. */
export function getCellCorner({ i, j }: CellId): XZ {
  return [i * CELL_METRES, j * CELL_METRES];
}

/** Returns `I,J`, as in commands and messages. */
export function formatCellKey({ i, j }: CellId): string {
  return `${i},${j}`;
}

export function filterCellsInRange<T extends CellId>(
  cells: readonly T[],
  [[i0, j0], [i1, j1]]: CellRange,
): T[] {
  const isBetween = (value: number, a: number, b: number): boolean =>
    Math.min(a, b) <= value && value <= Math.max(a, b);
  return cells.filter(({ i, j }) => isBetween(i, i0, i1) && isBetween(j, j0, j1));
}

/** Returns the smallest range that contains all the cells, south-west corner first. */
export function getBoundingRange(cells: readonly CellId[]): CellRange {
  const getCorner = (select: (a: number, b: number) => number): [number, number] => [
    cells.map(({ i }) => i).reduce((a, b) => select(a, b)),
    cells.map(({ j }) => j).reduce((a, b) => select(a, b)),
  ];
  return [getCorner(Math.min), getCorner(Math.max)];
}

export function describeRange([from, to]: CellRange): string {
  return `${from} to ${to}`;
}

/** Returns the 3 x 3 block around the cell nearest `point`, or the world's centre, shifted to stay within the world. */
export function getRangeAround(cells: readonly CellId[], point?: XZ): CellRange {
  const [minCorner, maxCorner] = getBoundingRange(cells);
  const [targetI, targetJ] = [0, 1].map((axis) =>
    point ? point[axis] / CELL_METRES - 0.5 : (minCorner[axis] + maxCorner[axis]) / 2,
  );
  const getDistance = ({ i, j }: CellId): number => Math.hypot(i - targetI, j - targetJ);
  const nearest = cells.reduce((best, cell) => (getDistance(cell) < getDistance(best) ? cell : best));
  const [i, j] = [nearest.i, nearest.j].map((centre, axis) =>
    Math.max(minCorner[axis], Math.min(centre - 1, maxCorner[axis] - 2)),
  );
  return [
    [i, j],
    [Math.min(i + 2, maxCorner[0]), Math.min(j + 2, maxCorner[1])],
  ];
}

export function listRegionCells({ i, j }: CellId): CellId[] {
  return Array.from({ length: REGION_CELLS ** 2 }, (_, index) => ({
    i: i + (index % REGION_CELLS),
    j: j + Math.floor(index / REGION_CELLS),
  }));
}
