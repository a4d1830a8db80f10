/** A grid index for height queries on one cell's triangles, in cell-local X and Z. */

import type { Geometry } from '../math/geometry.ts';
import { CELL_METRES } from './cells.ts';

const GRID_SIZE = 32;
/** The barycentric tolerance of the point-in-triangle test. Vertex quantisation opens cracks between triangles. */
const EDGE_TOLERANCE = 1e-4;

/** Holds only plain arrays, so that a worker can build it. */
export interface HeightIndex {
  readonly geometry: Geometry;
  readonly sizeMetres: number;
  readonly minHeights: Float32Array;
  readonly maxHeights: Float32Array;
  /** For each grid row, the offset in `geometry.indices` of each triangle that overlaps it. */
  readonly rows: readonly Uint32Array[];
}

export interface HeightRange {
  readonly low: number;
  readonly high: number;
}

function getGridCoordinate(metres: number, sizeMetres: number): number {
  return Math.min(Math.max(Math.floor((metres * GRID_SIZE) / sizeMetres), 0), GRID_SIZE - 1);
}

export function buildHeightIndex(geometry: Geometry, sizeMetres = CELL_METRES): HeightIndex {
  const { positions, indices } = geometry;
  const minHeights = new Float32Array(GRID_SIZE * GRID_SIZE).fill(Number.POSITIVE_INFINITY);
  const maxHeights = new Float32Array(GRID_SIZE * GRID_SIZE).fill(Number.NEGATIVE_INFINITY);
  const rows = Array.from({ length: GRID_SIZE }, (): number[] => []);
  for (let offset = 0; offset < indices.length; offset += 3) {
    const a = 3 * indices[offset];
    const b = 3 * indices[offset + 1];
    const c = 3 * indices[offset + 2];
    const west = getGridCoordinate(Math.min(positions[a], positions[b], positions[c]), sizeMetres);
    const east = getGridCoordinate(Math.max(positions[a], positions[b], positions[c]), sizeMetres);
    const low = Math.min(positions[a + 1], positions[b + 1], positions[c + 1]);
    const high = Math.max(positions[a + 1], positions[b + 1], positions[c + 1]);
    const north = getGridCoordinate(
      Math.max(positions[a + 2], positions[b + 2], positions[c + 2]),
      sizeMetres,
    );
    for (
      let row = getGridCoordinate(Math.min(positions[a + 2], positions[b + 2], positions[c + 2]), sizeMetres);
      row <= north;
      row++
    ) {
      rows[row].push(offset);
      for (let gridIndex = row * GRID_SIZE + west; gridIndex <= row * GRID_SIZE + east; gridIndex++) {
        minHeights[gridIndex] = Math.min(minHeights[gridIndex], low);
        maxHeights[gridIndex] = Math.max(maxHeights[gridIndex], high);
      }
    }
  }
  return { geometry, sizeMetres, minHeights, maxHeights, rows: rows.map((row) => new Uint32Array(row)) };
}

/** Returns bounds on the ground's height in a rectangle. If it contains no ground, `low` exceeds `high`. */
export function queryHeightRange(
  { sizeMetres, minHeights, maxHeights }: HeightIndex,
  x0: number,
  z0: number,
  x1: number,
  z1: number,
): HeightRange {
  const range = { low: Number.POSITIVE_INFINITY, high: Number.NEGATIVE_INFINITY };
  if (x1 < 0 || z1 < 0 || x0 > sizeMetres || z0 > sizeMetres) return range;
  const [west, south, east, north] = [x0, z0, x1, z1].map((metres) => getGridCoordinate(metres, sizeMetres));
  for (let row = south; row <= north; row++) {
    for (let gridIndex = row * GRID_SIZE + west; gridIndex <= row * GRID_SIZE + east; gridIndex++) {
      range.low = Math.min(range.low, minHeights[gridIndex]);
      range.high = Math.max(range.high, maxHeights[gridIndex]);
    }
  }
  return range;
}

/** Returns the height of the topmost surface at (`x`, `z`), or `undefined` if there is none. */
export function sampleHeightIndex(
  { geometry, sizeMetres, rows }: HeightIndex,
  x: number,
  z: number,
): number | undefined {
  const { positions, indices } = geometry;
  let maxHeight: number | undefined;
  for (const offset of rows[getGridCoordinate(z, sizeMetres)]) {
    const a = 3 * indices[offset];
    const b = 3 * indices[offset + 1];
    const c = 3 * indices[offset + 2];
    const area =
      (positions[b] - positions[a]) * (positions[c + 2] - positions[a + 2]) -
      (positions[c] - positions[a]) * (positions[b + 2] - positions[a + 2]);
    const u =
      ((x - positions[a]) * (positions[c + 2] - positions[a + 2]) -
        (positions[c] - positions[a]) * (z - positions[a + 2])) /
      area;
    const v =
      ((positions[b] - positions[a]) * (z - positions[a + 2]) -
        (x - positions[a]) * (positions[b + 2] - positions[a + 2])) /
      area;
    // A degenerate triangle gives NaN or infinity, which also fails this test.
    if (!(Math.min(u, v, 1 - u - v) >= -EDGE_TOLERANCE)) continue;
    const height =
      positions[a + 1] +
      u * (positions[b + 1] - positions[a + 1]) +
      v * (positions[c + 1] - positions[a + 1]);
    maxHeight = Math.max(maxHeight ?? height, height);
  }
  return maxHeight;
}
