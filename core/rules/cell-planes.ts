/** Bytes on a square of points over a cell or region, and their filtering onto a map's texels. */
import { type CellId, getCellCorner, listRegionCells, REGION_CELLS } from '../world/cells.ts';
import { getLodWidthMetres, REGION_LOD, type Season } from '../world/world.ts';

/** A cell if `lod` is 0, or else a region, in one season. */
export interface Area {
  readonly id: CellId;
  readonly lod: number;
  readonly season: Season;
}

/** Rows run north to south. The outer points lie on the area's edges, so adjacent areas share them. */
export interface Plane {
  readonly size: number;
  readonly values: Uint8Array;
}

/** A rectangle of a map's texels, by their centres. A texel on the area's edge is centred exactly on it. */
export interface TexelBlock {
  readonly xs: Float64Array;
  readonly zs: Float64Array;
  readonly texelMetres: number;
}

/** Our choice: two points to a texel, and at most this many steps to a side, which is 0.5 m in a cell. */
const MAX_STEP_COUNT = 1024;
const MIN_STEP_COUNT = 128;

/** Returns the size, less one, of the planes that are filtered onto texels of this size. */
export function getStepCount({ lod }: Area, { texelMetres }: TexelBlock): number {
  const stepCount = 2 ** Math.round(Math.log2((2 * getLodWidthMetres(lod)) / texelMetres));
  return Math.min(Math.max(stepCount, MIN_STEP_COUNT), MAX_STEP_COUNT);
}

export function listAreaCells({ id, lod }: Pick<Area, 'id' | 'lod'>): CellId[] {
  return lod === REGION_LOD ? listRegionCells(id) : [id];
}

/** Returns an area's plane. A region's is joined from its cells', since its own mesh is coarse and has no roads. */
export async function assemblePlane(
  area: Area,
  stepCount: number,
  createCellPlane: (id: CellId, stepCount: number) => Promise<Plane>,
): Promise<Plane> {
  if (area.lod !== REGION_LOD) return createCellPlane(area.id, stepCount);
  const cellStepCount = stepCount / REGION_CELLS;
  const size = stepCount + 1;
  const values = new Uint8Array(size * size);
  for (const id of listAreaCells(area)) {
    const plane = await createCellPlane(id, cellStepCount);
    const first = cellStepCount * (size * (area.id.j + REGION_CELLS - 1 - id.j) + id.i - area.id.i);
    for (let row = 0; row < plane.size; row++)
      values.set(plane.values.subarray(row * plane.size, (row + 1) * plane.size), first + row * size);
  }
  return { size, values };
}

/** Returns the points under a texel, and their weights. An edge texel takes the edge alone, so that both areas agree. */
function computeTaps(centre: number, width: number, lastPoint: number): { first: number; weights: number[] } {
  if (centre <= 0 || centre >= lastPoint) return { first: centre <= 0 ? 0 : lastPoint, weights: [1] };
  const [low, high] = [
    Math.max(centre + 0.5 - width / 2, 0),
    Math.min(centre + 0.5 + width / 2, lastPoint + 1),
  ];
  const first = Math.floor(low);
  const weights = Array.from(
    { length: Math.ceil(high) - first },
    (_, tap) => (Math.min(high, first + tap + 1) - Math.max(low, first + tap)) / (high - low),
  );
  return { first, weights };
}

/** Box-filters `plane` onto `block`. A texel smaller than a step interpolates bilinearly. */
export function samplePlane({ size, values }: Plane, area: Area, block: TexelBlock): Float32Array {
  const [west, south] = getCellCorner(area.id);
  const sizeMetres = getLodWidthMetres(area.lod);
  const scale = (size - 1) / sizeMetres;
  const width = Math.max(block.texelMetres * scale, 1);
  const columns = Array.from(block.xs, (x) => computeTaps((x - west) * scale, width, size - 1));
  const samples = new Float32Array(columns.length * block.zs.length);
  for (const [row, z] of block.zs.entries()) {
    const rowTaps = computeTaps((south + sizeMetres - z) * scale, width, size - 1);
    for (const [rowTap, rowWeight] of rowTaps.weights.entries()) {
      const rowStart = (rowTaps.first + rowTap) * size;
      for (let column = 0; column < columns.length; column++) {
        const { first, weights } = columns[column];
        let sum = 0;
        for (let tap = 0; tap < weights.length; tap++) sum += weights[tap] * values[rowStart + first + tap];
        samples[row * columns.length + column] += rowWeight * sum;
      }
    }
  }
  return samples;
}
