import type { Geometry } from '../../core/math/geometry.ts';
import { CELL_METRES } from '../../core/world/cells.ts';

type PositionFunction<T> = (x: number, z: number) => T;

/** Creates a grid of `resolution` x `resolution` squares, omitting those whose centre fails `isIncluded`. */
export function createGridGeometry(
  resolution: number,
  getHeight: PositionFunction<number>,
  isIncluded: PositionFunction<boolean> = () => true,
  sizeMetres = CELL_METRES,
): Geometry {
  const step = sizeMetres / resolution;
  const positions: number[] = [];
  const normals: number[] = [];
  const indices: number[] = [];
  const indexByGridPoint = new Map<number, number>();
  const getVertexIndex = (column: number, row: number): number =>
    indexByGridPoint.getOrInsertComputed(row * (resolution + 1) + column, () => {
      const [x, z] = [column * step, row * step];
      const normal = [
        getHeight(x - 1, z) - getHeight(x + 1, z),
        2,
        getHeight(x, z - 1) - getHeight(x, z + 1),
      ];
      normals.push(...normal.map((value) => value / Math.hypot(...normal)));
      return positions.push(x, getHeight(x, z), z) / 3 - 1;
    });
  for (let row = 0; row < resolution; row++) {
    for (let column = 0; column < resolution; column++) {
      if (!isIncluded((column + 0.5) * step, (row + 0.5) * step)) continue;
      const [southWest, southEast, northWest, northEast] = [0, 1, 2, 3].map((n) =>
        getVertexIndex(column + (n & 1), row + (n >> 1)),
      );
      indices.push(southWest, northWest, southEast, southEast, northWest, northEast);
    }
  }
  return {
    positions: Float32Array.from(positions),
    normals: Float32Array.from(normals),
    indices: Uint32Array.from(indices),
  };
}

export function addUvs(geometry: Geometry, getUv: PositionFunction<readonly [number, number]>): Geometry {
  const { positions } = geometry;
  const uvs = new Float32Array((positions.length / 3) * 2);
  for (let vertex = 0; 2 * vertex < uvs.length; vertex++)
    uvs.set(getUv(positions[3 * vertex], positions[3 * vertex + 2]), 2 * vertex);
  return { ...geometry, uvs };
}
