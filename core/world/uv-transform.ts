/** The mapping from world positions to a cell's far-field maps. Observed, except where marked. */
import type { XZ } from '../math/vectors.ts';
import { CELL_METRES, type CellId, getCellCorner } from './cells.ts';

/** `uv = (X, Z) * scale + offset`. v = 0 is a map's first row and its north edge. */
export interface UvTransform {
  readonly scale: readonly [number, number];
  readonly offset: readonly [number, number];
}

/** Each map overhangs its cell by this much on every side, at every tier: half a texel at 1,024. */
export const MAP_OVERHANG_METRES = 0.25;

export const MAP_METRES = CELL_METRES + 2 * MAP_OVERHANG_METRES;

/** Returns the transform that the game's materials hold, as a fallback if they are unreadable. Inferred for a region. */
export function getStandardUvTransform(cell: CellId, sizeMetres = CELL_METRES): UvTransform {
  const [x, z] = getCellCorner(cell);
  const mapMetres = sizeMetres + 2 * MAP_OVERHANG_METRES;
  return {
    scale: [1 / mapMetres, -1 / mapMetres],
    offset: [(MAP_OVERHANG_METRES - x) / mapMetres, (z + sizeMetres + MAP_OVERHANG_METRES) / mapMetres],
  };
}

export function worldToUv({ scale, offset }: UvTransform, [x, z]: XZ): [u: number, v: number] {
  return [x * scale[0] + offset[0], z * scale[1] + offset[1]];
}
