/** Splits triangles at the border of a rectangle in X and Z. */
import type { XZ } from './vectors.ts';

/** X, Y and Z, then any other attributes. All are interpolated linearly along a cut edge. */
export type ClipVertex = readonly number[];
/** Convex. Vertices that are not cut keep their identity, so polygons can still share them. */
export type Polygon = readonly ClipVertex[];

/** Returns the part of `polygon` where `getDistance` is not negative, or `undefined` if it has no area. */
function clipPolygon(polygon: Polygon, getDistance: (vertex: ClipVertex) => number): Polygon | undefined {
  const distances = polygon.map(getDistance);
  if (distances.every((distance) => distance <= 0)) return undefined;
  return polygon.flatMap((start, index) => {
    const nextIndex = (index + 1) % polygon.length;
    const vertices = distances[index] >= 0 ? [start] : [];
    if (distances[index] * distances[nextIndex] >= 0) return vertices;
    const fraction = distances[index] / (distances[index] - distances[nextIndex]);
    return [...vertices, start.map((value, axis) => value + fraction * (polygon[nextIndex][axis] - value))];
  });
}

export function splitAtRectangle(
  polygons: readonly Polygon[],
  min: XZ,
  max: XZ,
): { inside: Polygon[]; outside: Polygon[] } {
  const edgeDistances: ((vertex: ClipVertex) => number)[] = [
    (vertex) => vertex[0] - min[0],
    (vertex) => max[0] - vertex[0],
    (vertex) => vertex[2] - min[1],
    (vertex) => max[1] - vertex[2],
  ];
  const outside: Polygon[] = [];
  let inside = [...polygons];
  for (const getDistance of edgeDistances) {
    inside = inside.flatMap((polygon) => {
      const outerPart = clipPolygon(polygon, (vertex) => -getDistance(vertex));
      if (!outerPart) return [polygon];
      outside.push(outerPart);
      const innerPart = clipPolygon(polygon, getDistance);
      return innerPart ? [innerPart] : [];
    });
  }
  return { inside, outside };
}

/** Returns the distinct vertices of `polygons`, and a triangle fan for each, in the same winding. */
export function triangulatePolygons(polygons: readonly Polygon[]): {
  vertices: ClipVertex[];
  indices: Uint32Array;
} {
  const vertices = [...new Set(polygons.flat())];
  const indexByVertex = new Map(vertices.map((vertex, index) => [vertex, index]));
  const corners = polygons.flatMap((polygon) =>
    polygon.slice(2).flatMap((vertex, index) => [polygon[0], polygon[index + 1], vertex]),
  );
  return { vertices, indices: Uint32Array.from(corners, (vertex) => indexByVertex.get(vertex) as number) };
}
