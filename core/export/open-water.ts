/** A cell's water may extend far past its maps, as the open sea does. That part takes vertex colours, not an image. */
import { type ClipVertex, type Polygon, splitAtRectangle, triangulatePolygons } from '../math/clip.ts';
import type { Geometry } from '../math/geometry.ts';
import type { Vec3, XZ } from '../math/vectors.ts';
import { getFallbackDepth, getWaterColour, INLAND_WATER } from '../shading/water.ts';
import type { Surface } from '../world/surface.ts';
import type { UvTransform } from '../world/uv-transform.ts';

export interface OpenWater {
  readonly geometry: Geometry;
  /** Linear RGBA for each vertex. */
  readonly colours: Float32Array;
}

/** Our choice: the linear albedo of a bed that no map covers. */
const UNMAPPED_BED_ALBEDO: Vec3 = [0.2, 0.2, 0.2];

/** Each vertex is a position, a normal and a colour. */
function listTriangles({ geometry, optics = INLAND_WATER }: Surface): Polygon[] {
  const { positions, normals, indices } = geometry;
  const vertices = Array.from({ length: positions.length / 3 }, (_, vertex) => [
    ...positions.subarray(3 * vertex, 3 * vertex + 3),
    ...normals.subarray(3 * vertex, 3 * vertex + 3),
    ...getWaterColour(optics, UNMAPPED_BED_ALBEDO, getFallbackDepth(geometry, vertex)),
    1,
  ]);
  return Array.from({ length: indices.length / 3 }, (_, triangle) =>
    Array.from(indices.subarray(3 * triangle, 3 * triangle + 3), (index) => vertices[index]),
  );
}

function createColouredMesh(polygons: readonly Polygon[]): OpenWater | undefined {
  if (polygons.length === 0) return undefined;
  const { vertices, indices } = triangulatePolygons(polygons);
  const getAttribute = (start: number, end: number): Float32Array =>
    Float32Array.from(vertices.flatMap((vertex: ClipVertex) => vertex.slice(start, end)));
  return {
    geometry: { positions: getAttribute(0, 3), normals: getAttribute(3, 6), indices },
    colours: getAttribute(6, 10),
  };
}

/** Splits water at the border of the maps, where `uv` reaches 0 or 1. An empty part is `undefined`. */
export function splitWater(
  surfaces: readonly Surface[],
  { scale, offset }: UvTransform,
): { mappedWater: Geometry | undefined; openWater: OpenWater | undefined } {
  const getCorner = (choose: (a: number, b: number) => number): XZ => {
    const [x, z] = [0, 1].map((axis) =>
      choose(-offset[axis] / scale[axis], (1 - offset[axis]) / scale[axis]),
    );
    return [x, z];
  };
  const triangles = surfaces.flatMap(listTriangles);
  const { inside, outside } = splitAtRectangle(triangles, getCorner(Math.min), getCorner(Math.max));
  return { mappedWater: createColouredMesh(inside)?.geometry, openWater: createColouredMesh(outside) };
}
