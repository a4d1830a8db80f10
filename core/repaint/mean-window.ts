/** The near ground's local mean colour under a rectangle of a cell's modulate map. */
import { MEAN_BOX_METRES, MEAN_BOXES_PER_TILE } from '../shading/mean-ground.ts';
import { CELL_METRES, type CellId, getCellCorner } from '../world/cells.ts';
import type { Season } from '../world/world.ts';
import type { NearInputs } from './near-inputs.ts';
import type { Rect } from './texel-rect.ts';

export interface MeanWindow {
  /** Equal for two windows of one rectangle only if their means are. */
  readonly key: string;
  /** Returns sRGB from 0 to 1 for each texel, premultiplied by a fourth value: how much of its ground has a near field. */
  readMeans(): Promise<Float32Array>;
}

/** The texels' positions along one axis, in boxes from the start of splat tile `firstTile`. */
interface Axis {
  readonly firstTile: number;
  readonly tileCount: number;
  readonly positions: Float64Array;
}

/** Our choice: enough of a SHA-256 for a cache key. */
const KEY_HASH_LENGTH = 16;

/** The filter reads across the cell's edges, so two cells have the same mean where they meet. */
export async function openMeanWindow(
  inputs: NearInputs,
  cell: CellId,
  season: Season,
  mapSize: number,
  rect: Rect,
): Promise<MeanWindow> {
  const [west, south] = getCellCorner(cell);
  const toMetres = (texel: number): number => (CELL_METRES * texel) / (mapSize - 1);
  const columns = createAxis(rect.width, (column) => west + toMetres(rect.x + column));
  const rows = createAxis(rect.height, (row) => south + CELL_METRES - toMetres(rect.y + row));
  const tiles = await Array.fromAsync({ length: columns.tileCount * rows.tileCount }, (_, index) =>
    inputs.readGroundTile(
      columns.firstTile + (index % columns.tileCount),
      rows.firstTile + Math.floor(index / columns.tileCount),
      season,
    ),
  );
  const hashesByTile = tiles.map((tile) => tile?.hashes.map((hash) => hash.slice(0, KEY_HASH_LENGTH)).join());
  const distinctHashes = [...new Set(hashesByTile)];
  return {
    key: JSON.stringify([distinctHashes, hashesByTile.map((hashes) => distinctHashes.indexOf(hashes))]),
    async readMeans() {
      const [width, height] = [columns, rows].map(({ tileCount }) => tileCount * MEAN_BOXES_PER_TILE);
      const boxes = new Float32Array(4 * width * height);
      for (const [index, tile] of tiles.entries()) {
        const means = await tile?.readMeans();
        const [column, row] = [index % columns.tileCount, Math.floor(index / columns.tileCount)];
        if (means) pasteMeans(means, boxes, MEAN_BOXES_PER_TILE * (row * width + column), width);
      }
      return resampleAndTranspose(resampleAndTranspose(boxes, width, columns), height, rows);
    },
  };
}

function createAxis(texelCount: number, getMetres: (texel: number) => number): Axis {
  const boxes = Float64Array.from({ length: texelCount }, (_, texel) => getMetres(texel) / MEAN_BOX_METRES);
  const [firstTile, lastTile] = [Math.min(...boxes) - 1, Math.max(...boxes) + 1].map((box) =>
    Math.floor(box / MEAN_BOXES_PER_TILE),
  );
  return {
    firstTile,
    tileCount: lastTile - firstTile + 1,
    positions: boxes.map((box) => box - firstTile * MEAN_BOXES_PER_TILE),
  };
}

function pasteMeans(means: Float32Array, boxes: Float32Array, firstBox: number, width: number): void {
  for (let row = 0, source = 0; row < MEAN_BOXES_PER_TILE; row++) {
    for (let column = 0; column < MEAN_BOXES_PER_TILE; column++) {
      const offset = 4 * (firstBox + row * width + column);
      boxes[offset] = means[source++];
      boxes[offset + 1] = means[source++];
      boxes[offset + 2] = means[source++];
      boxes[offset + 3] = 1;
    }
  }
}

/** Samples each row of a four-channel image at `positions`, with a box filter that is two texels wide. */
function resampleAndTranspose(values: Float32Array, width: number, { positions }: Axis): Float32Array {
  const height = values.length / (4 * width);
  const samples = new Float32Array(4 * positions.length * height);
  for (let index = 0, offset = 0; index < positions.length; index++) {
    const column = Math.floor(positions[index]);
    const nextWeight = (positions[index] - column) / 2;
    for (let row = 0; row < height; row++) {
      for (let source = 4 * (row * width + column), end = source + 4; source < end; source++)
        samples[offset++] =
          (0.5 - nextWeight) * values[source - 4] + 0.5 * values[source] + nextWeight * values[source + 4];
    }
  }
  return samples;
}
