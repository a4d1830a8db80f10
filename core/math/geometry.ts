import type { Vec3 } from './vectors.ts';

/** The optional vertex attributes, and the float count of each. */
export const VERTEX_ATTRIBUTE_SIZES = { uvs: 2, uvSet1: 2, uvSet2: 2, vertexGreen: 1 } as const;

export type VertexAttribute = keyof typeof VERTEX_ATTRIBUTE_SIZES;

/** `TEXCOORD` 0, 1 and 2, with v down. The sea stores its depth in metres as the u of `uvs`. */
export type UvAttribute = Exclude<VertexAttribute, 'vertexGreen'>;

export type VertexAttributes = { readonly [Name in VertexAttribute]?: Float32Array | undefined };

/** Indexed triangles. For corners A, B and C, `(B - A) x (C - A)` points out of the front face. */
export interface Geometry extends VertexAttributes {
  readonly positions: Float32Array;
  readonly normals: Float32Array;
  readonly indices: Uint32Array;
}

export function stripAttributes({ positions, normals, indices }: Geometry): Geometry {
  return { positions, normals, indices };
}

function concatenateFloats(arrays: readonly Float32Array[]): Float32Array {
  const result = new Float32Array(arrays.reduce((sum, { length }) => sum + length, 0));
  let offset = 0;
  for (const array of arrays) {
    result.set(array, offset);
    offset += array.length;
  }
  return result;
}

/** Keeps an optional attribute only if all parts have it. */
export function mergeGeometry(parts: readonly Geometry[]): Geometry {
  if (parts.length === 1) return parts[0];
  const indices = new Uint32Array(parts.reduce((sum, part) => sum + part.indices.length, 0));
  let vertexCount = 0;
  let indexCount = 0;
  for (const part of parts) {
    for (let n = 0; n < part.indices.length; n++) indices[indexCount++] = part.indices[n] + vertexCount;
    vertexCount += part.positions.length / 3;
  }
  const attributes = (Object.keys(VERTEX_ATTRIBUTE_SIZES) as VertexAttribute[]).flatMap((name) => {
    const arrays = parts.flatMap((part) => part[name] ?? []);
    return arrays.length > 0 && arrays.length === parts.length ? [[name, concatenateFloats(arrays)]] : [];
  });
  return {
    ...Object.fromEntries(attributes),
    positions: concatenateFloats(parts.map((part) => part.positions)),
    normals: concatenateFloats(parts.map((part) => part.normals)),
    indices,
  };
}

/** The game's winding is only inferred, so this reverses it if the stored normals disagree, weighted by area. */
export function alignWindingWithNormals(geometry: Geometry): Geometry {
  const { positions: p, normals, indices } = geometry;
  let agreement = 0;
  for (let n = 0; n < indices.length; n += 3) {
    const a = 3 * indices[n];
    const b = 3 * indices[n + 1];
    const c = 3 * indices[n + 2];
    for (let axis = 0; axis < 3; axis++) {
      const u = (axis + 1) % 3;
      const v = (axis + 2) % 3;
      const cross =
        (p[b + u] - p[a + u]) * (p[c + v] - p[a + v]) - (p[b + v] - p[a + v]) * (p[c + u] - p[a + u]);
      agreement += cross * normals[a + axis];
    }
  }
  return agreement >= 0 ? geometry : reverseWinding(geometry);
}

/**
 * Returns outward-facing walls that extend down from the edges on a square's border. They hide the cracks where
 * two LODs meet at different heights.
 */
export function createSkirt(
  { positions, normals, indices }: Geometry,
  sizeMetres: number,
  depthMetres: number,
): Geometry {
  const tolerance = sizeMetres / 8192;
  const getBorderBits = (metres: number): number =>
    Number(Math.abs(metres) < tolerance) + 2 * Number(Math.abs(metres - sizeMetres) < tolerance);
  const borderMasks = new Uint8Array(positions.length / 3).map(
    (_, vertex) => getBorderBits(positions[3 * vertex]) + 4 * getBorderBits(positions[3 * vertex + 2]),
  );
  const skirt = { positions: [] as number[], normals: [] as number[], indices: [] as number[] };
  for (let n = 0; n < indices.length; n++) {
    const [start, end] = [indices[n], indices[n % 3 === 2 ? n - 2 : n + 1]];
    if ((borderMasks[start] & borderMasks[end]) === 0) continue;
    const base = skirt.positions.length / 3;
    for (const depth of [0, depthMetres]) {
      for (const offset of [3 * start, 3 * end]) {
        skirt.positions.push(positions[offset], positions[offset + 1] - depth, positions[offset + 2]);
        skirt.normals.push(normals[offset], normals[offset + 1], normals[offset + 2]);
      }
    }
    skirt.indices.push(base + 1, base, base + 2, base + 1, base + 2, base + 3);
  }
  return {
    positions: Float32Array.from(skirt.positions),
    normals: Float32Array.from(skirt.normals),
    indices: Uint32Array.from(skirt.indices),
  };
}

export interface Box {
  readonly min: Vec3;
  readonly max: Vec3;
}

/** Returns the bounds of the indexed vertices. With none, `min` is above `max`. */
export function getGeometryBounds(geometries: readonly Geometry[]): Box {
  const min: [number, number, number] = [Infinity, Infinity, Infinity];
  const max: [number, number, number] = [-Infinity, -Infinity, -Infinity];
  for (const { positions, indices } of geometries) {
    for (let n = 0; n < indices.length; n++) {
      for (let axis = 0; axis < 3; axis++) {
        const value = positions[3 * indices[n] + axis];
        if (value < min[axis]) min[axis] = value;
        if (value > max[axis]) max[axis] = value;
      }
    }
  }
  return { min, max };
}

/** Returns a horizontal square from the origin, facing up. */
export function createFlatSquare(sizeMetres: number, height: number): Geometry {
  const corners = [0, 1, 2, 3];
  return {
    positions: Float32Array.from(
      corners.flatMap((n) => [(n & 1) * sizeMetres, height, (n >> 1) * sizeMetres]),
    ),
    normals: Float32Array.from(corners.flatMap(() => [0, 1, 0])),
    indices: Uint32Array.of(0, 2, 1, 1, 2, 3),
  };
}

/** Returns the opposite winding, which is Babylon's, and glTF's once Z is mirrored. */
export function reverseWinding(geometry: Geometry): Geometry {
  return { ...geometry, indices: geometry.indices.toReversed() };
}

/** Creates a vertex attribute of `componentCount` floats, in the vertex order of `mergeGeometry`. */
export function createVertexAttribute<Part extends { readonly geometry: Geometry }>(
  parts: readonly Part[],
  componentCount: number,
  getValues: (part: Part, vertex: number) => readonly number[],
): Float32Array {
  const values = new Float32Array(
    (componentCount * parts.reduce((sum, { geometry }) => sum + geometry.positions.length, 0)) / 3,
  );
  let offset = 0;
  for (const part of parts) {
    for (let vertex = 0; 3 * vertex < part.geometry.positions.length; vertex++, offset += componentCount)
      values.set(getValues(part, vertex), offset);
  }
  return values;
}
