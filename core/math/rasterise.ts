import type { Geometry } from './geometry.ts';
import type { XZ } from './vectors.ts';

/** Points on the map: the first one, and the step to the next column and the next row. */
export interface PointGrid {
  readonly first: XZ;
  readonly step: XZ;
  readonly columns: number;
  readonly rows: number;
}

export interface RasterisedSurface {
  /** NaN where there is no surface. */
  readonly heights: Float32Array;
  /** The first index of the triangle at each point. */
  readonly triangles: Uint32Array;
  /** The barycentric weights of that triangle's second and third vertices. */
  readonly weights: Float32Array;
}

/** The distance outside a triangle, in grid steps, at which a point is still covered: quantisation opens cracks. */
const EDGE_TOLERANCE = 0.02;

/** The topmost or lowest surface at each point of a grid. */
export function rasteriseGeometry(
  { positions, indices }: Geometry,
  grid: PointGrid,
  surface: 'top' | 'bottom',
): RasterisedSurface {
  const { first, step, columns, rows } = grid;
  const heights = new Float32Array(columns * rows).fill(Number.NaN);
  const triangles = new Uint32Array(heights.length);
  const weights = new Float32Array(2 * heights.length);
  const heightSign = surface === 'top' ? 1 : -1;
  for (let firstIndex = 0; firstIndex < indices.length; firstIndex += 3) {
    const a = 3 * indices[firstIndex];
    const b = 3 * indices[firstIndex + 1];
    const c = 3 * indices[firstIndex + 2];
    const x = (positions[a] - first[0]) / step[0];
    const z = (positions[a + 2] - first[1]) / step[1];
    const bx = (positions[b] - positions[a]) / step[0];
    const bz = (positions[b + 2] - positions[a + 2]) / step[1];
    const cx = (positions[c] - positions[a]) / step[0];
    const cz = (positions[c + 2] - positions[a + 2]) / step[1];
    const area = bx * cz - cx * bz;
    if (Math.abs(area) < 1e-6) continue;
    const tolerance = Math.min(EDGE_TOLERANCE / Math.sqrt(Math.abs(area)), EDGE_TOLERANCE);
    const firstColumn = Math.max(Math.ceil(x + Math.min(0, bx, cx) - EDGE_TOLERANCE), 0);
    const lastColumn = Math.min(x + Math.max(0, bx, cx) + EDGE_TOLERANCE, columns - 1);
    const lastRow = Math.min(z + Math.max(0, bz, cz) + EDGE_TOLERANCE, rows - 1);
    for (let row = Math.max(Math.ceil(z + Math.min(0, bz, cz) - EDGE_TOLERANCE), 0); row <= lastRow; row++) {
      for (let column = firstColumn; column <= lastColumn; column++) {
        const u = ((column - x) * cz - cx * (row - z)) / area;
        const v = (bx * (row - z) - (column - x) * bz) / area;
        if (Math.min(u, v, 1 - u - v) < -tolerance) continue;
        const height =
          positions[a + 1] +
          u * (positions[b + 1] - positions[a + 1]) +
          v * (positions[c + 1] - positions[a + 1]);
        const pointIndex = row * columns + column;
        if (heightSign * heights[pointIndex] >= heightSign * height) continue;
        heights[pointIndex] = height;
        triangles[pointIndex] = firstIndex;
        weights[2 * pointIndex] = u;
        weights[2 * pointIndex + 1] = v;
      }
    }
  }
  return { heights, triangles, weights };
}
