import type { Geometry } from '../math/geometry.ts';
import type { XZ } from '../math/vectors.ts';
import { CELL_METRES, type CellId, getCellCorner } from './cells.ts';
import { type Cell, PROXY_LOD } from './world.ts';

/** A position, a normal and a UV. */
type Vertex = readonly number[];

/** Clips a region to one cell. The result is used where the world has no cell of its own. */
export function clipRegionToCell(region: Cell, id: CellId): Cell {
  const corner = getCellCorner({ i: id.i - region.id.i, j: id.j - region.id.j });
  const surfaces = region.surfaces
    .map((surface) => ({
      ...surface,
      findTextures: undefined,
      geometry: clipToCell(surface.geometry, corner),
    }))
    .filter(({ geometry }) => geometry.indices.length > 0);
  return { ...region, id, details: [0, PROXY_LOD], surfaces };
}

function clipToCell({ positions, normals, uvs, indices }: Geometry, [x, z]: XZ): Geometry {
  const getVertex = (n: number): Vertex => [
    positions[3 * n] - x,
    positions[3 * n + 1],
    positions[3 * n + 2] - z,
    ...normals.subarray(3 * n, 3 * n + 3),
    uvs?.[2 * n] ?? 0,
    uvs?.[2 * n + 1] ?? 0,
  ];
  const vertices: Vertex[] = [];
  for (let n = 0; n < indices.length; n += 3) {
    let polygon = [getVertex(indices[n]), getVertex(indices[n + 1]), getVertex(indices[n + 2])];
    for (const axis of [0, 2])
      polygon = clipPolygon(
        clipPolygon(polygon, (vertex) => vertex[axis]),
        (vertex) => CELL_METRES - vertex[axis],
      );
    for (let last = 2; last < polygon.length; last++)
      vertices.push(polygon[0], polygon[last - 1], polygon[last]);
  }
  const extractAttribute = (start: number, end: number): Float32Array =>
    Float32Array.from(vertices.flatMap((vertex) => vertex.slice(start, end)));
  return {
    positions: extractAttribute(0, 3),
    normals: extractAttribute(3, 6),
    uvs: uvs && extractAttribute(6, 8),
    indices: Uint32Array.from(vertices.keys()),
  };
}

/** Keeps the part of a convex polygon where `getSignedDistance` is positive. */
function clipPolygon(polygon: readonly Vertex[], getSignedDistance: (vertex: Vertex) => number): Vertex[] {
  return polygon.flatMap((start, index) => {
    const end = polygon[(index + 1) % polygon.length];
    const [a, b] = [getSignedDistance(start), getSignedDistance(end)];
    const intersections =
      a > 0 === b > 0 ? [] : [start.map((value, k) => value + ((end[k] - value) * a) / (a - b))];
    return a > 0 ? [start, ...intersections] : intersections;
  });
}
