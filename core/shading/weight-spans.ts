/** Bilinear filtering of a splat tile's weights at the texel centres of a ring. */
import type { WeightTile } from '../codecs/splat-weights.ts';
import type { XZ } from '../math/vectors.ts';
import { getRingTexelMetres } from './rings.ts';
import { SPLAT_TILE_METRES, SPLAT_TILES_PER_AXIS } from './splat.ts';

/** A square of one ring's texels that lies within one splat tile. */
export interface TexelRegion {
  readonly ring: number;
  /** The south-west texel, counted east and north from the world's origin. */
  readonly x: number;
  readonly z: number;
  readonly size: number;
}

/** The remainder that is never negative. */
export function floorMod(value: number, modulus: number): number {
  return value - modulus * Math.floor(value / modulus);
}

/** Returns the index, in its cell's splat, of the tile that holds a world position. */
export function getSplatTileIndex(point: XZ): number {
  const [column, row] = point.map((metres) =>
    floorMod(Math.floor(metres / SPLAT_TILE_METRES), SPLAT_TILES_PER_AXIS),
  );
  return row * SPLAT_TILES_PER_AXIS + column;
}

/**
 * A cursor over spans: runs of texels in one row that lie between the same two weight columns. Within a span
 * each weight is linear, and most slots are 0, so only the other slots are listed.
 *
 * Inferred: the outer weights lie on the tile's edges.
 */
export class WeightSpans {
  /** The number of entries in the three arrays. It is at least 1: where every weight is 0, slot 0 shows. */
  count = 0;
  readonly slots: Int32Array;
  /** At the span's first texel. */
  readonly weights: Float64Array;
  /** The change in weight from one texel to the next. */
  readonly steps: Float64Array;
  /** The slots that can appear in any span of the region. */
  readonly activeSlots: readonly number[];

  readonly #tile: WeightTile;
  readonly #size: number;
  /** Weight texels per ring texel. */
  readonly #scale: number;
  /** The centre of the region's south-west texel, in weight texels. */
  readonly #originX: number;
  readonly #originZ: number;

  constructor(tile: WeightTile, { ring, x, z, size }: TexelRegion) {
    const tileTexels = SPLAT_TILE_METRES / getRingTexelMetres(ring);
    const slotCount = tile.layerIndices.length;
    this.#tile = tile;
    this.#size = size;
    this.#scale = (tile.size - 1) / tileTexels;
    this.#originX = (floorMod(x, tileTexels) + 0.5) * this.#scale;
    this.#originZ = (floorMod(z, tileTexels) + 0.5) * this.#scale;
    this.slots = new Int32Array(slotCount);
    this.weights = new Float64Array(slotCount);
    this.steps = new Float64Array(slotCount);
    this.activeSlots = [...tile.layerIndices.keys()].filter((slot) => slot === 0 || this.#hasWeight(slot));
  }

  /** Moves to the span that starts at a texel of the region, and returns the column after its end. Row 0 is the southmost. */
  seek(column: number, row: number): number {
    const { weights, size, layerIndices } = this.#tile;
    const { activeSlots } = this;
    const x = this.#originX + column * this.#scale;
    const z = this.#originZ + row * this.#scale;
    const east = x - (x | 0);
    const north = z - (z | 0);
    const columnStride = layerIndices.length;
    const rowStride = size * columnStride;
    const corner = (z | 0) * rowStride + (x | 0) * columnStride;
    let count = 0;
    for (let index = 0; index < activeSlots.length; index++) {
      const slot = activeSlots[index];
      const west = corner + slot;
      const left = weights[west] * (1 - north) + weights[west + rowStride] * north;
      const right =
        weights[west + columnStride] * (1 - north) + weights[west + columnStride + rowStride] * north;
      if (left + right === 0) continue;
      this.slots[count] = slot;
      this.weights[count] = left + (right - left) * east;
      this.steps[count++] = (right - left) * this.#scale;
    }
    if (count === 0) this.slots[0] = this.weights[0] = this.steps[0] = 0;
    this.count = Math.max(count, 1);
    return Math.min(column + Math.ceil((1 - east) / this.#scale), this.#size);
  }

  #hasWeight(slot: number): boolean {
    const { weights, size, layerIndices } = this.#tile;
    const extent = (this.#size - 1) * this.#scale;
    for (let row = Math.floor(this.#originZ); row < this.#originZ + extent + 1; row++) {
      for (let column = Math.floor(this.#originX); column < this.#originX + extent + 1; column++)
        if (weights[(row * size + column) * layerIndices.length + slot] > 0) return true;
    }
    return false;
  }
}
