/** A cell's height, slope and kind of surface on a grid of points: what rules select by, and what guides show. */
import { toRadians } from '../math/camera.ts';
import { mergeGeometry, stripAttributes } from '../math/geometry.ts';
import { type PointGrid, rasteriseGeometry } from '../math/rasterise.ts';
import { SURFACE_KINDS, type Surface } from './surface.ts';
import { type Cell, mergeCellSurfaces } from './world.ts';

export interface GroundFields {
  /** Of the ground under any water, in metres. NaN where there is no ground. */
  readonly heights: Float32Array;
  /** From the mesh's vertex normals, so that it is continuous across triangles and cells. */
  readonly slopeDegrees: Float32Array;
  /** The X and the Z of those normals, encoded as in a mainmap. */
  readonly normals: readonly Uint8Array[];
  /** Indices into `SURFACE_KINDS`. */
  readonly surfaces: Uint8Array;
}

const [ROAD, UNDERWATER] = [SURFACE_KINDS.indexOf('road'), SURFACE_KINDS.indexOf('underwater')];

/** Our choice: a road that is at most this far below the topmost ground still counts as the surface. */
const ROAD_TOLERANCE_METRES = 0.05;

/** @param grid Relative to the cell's corner. */
export function rasteriseGroundFields(cell: Cell, grid: PointGrid): GroundFields {
  const rasteriseHeights = (isIncluded: (surface: Surface) => boolean): Float32Array | undefined => {
    const parts = cell.surfaces.filter(isIncluded).map(({ geometry }) => stripAttributes(geometry));
    return parts.length > 0 ? rasteriseGeometry(mergeGeometry(parts), grid, 'top').heights : undefined;
  };
  const ground = mergeCellSurfaces(cell, 'ground');
  const { normals: vertexNormals, indices } = ground;
  const { heights, triangles, weights } = rasteriseGeometry(ground, grid, 'top');
  const roadHeights = rasteriseHeights(({ role, isRoad }) => role === 'ground' && isRoad === true);
  const waterHeights = rasteriseHeights(({ role }) => role === 'water');
  const slopeDegrees = new Float32Array(heights.length);
  const normals = [0, 1].map(() => new Uint8Array(heights.length).fill(128));
  const surfaces = new Uint8Array(heights.length);
  for (let point = 0; point < heights.length; point++) {
    if (Number.isNaN(heights[point])) {
      if (waterHeights && !Number.isNaN(waterHeights[point])) surfaces[point] = UNDERWATER;
      continue;
    }
    if (waterHeights && waterHeights[point] > heights[point]) surfaces[point] = UNDERWATER;
    else if (roadHeights && roadHeights[point] >= heights[point] - ROAD_TOLERANCE_METRES)
      surfaces[point] = ROAD;
    const a = 3 * indices[triangles[point]];
    const b = 3 * indices[triangles[point] + 1];
    const c = 3 * indices[triangles[point] + 2];
    const u = weights[2 * point];
    const v = weights[2 * point + 1];
    const w = 1 - u - v;
    const x = w * vertexNormals[a] + u * vertexNormals[b] + v * vertexNormals[c];
    const y = w * vertexNormals[a + 1] + u * vertexNormals[b + 1] + v * vertexNormals[c + 1];
    const z = w * vertexNormals[a + 2] + u * vertexNormals[b + 2] + v * vertexNormals[c + 2];
    slopeDegrees[point] = Math.atan2(Math.sqrt(x * x + z * z), Math.abs(y)) / toRadians(1);
    const scale = 127.5 / (Math.sqrt(x * x + y * y + z * z) || 1);
    normals[0][point] = 128 + scale * x;
    normals[1][point] = 128 + scale * z;
  }
  return { heights, slopeDegrees, normals, surfaces };
}
