/**
 * The local mean of the last ring's blended layers, before the modulate map.
 *
 * Each layer is low-passed before the blend, and the blend only slightly after it. The mean then follows the border
 * between two layers closely, and holds none of a layer's own detail, which differs from ring to ring.
 */
import type { WeightTile } from '../codecs/splat-weights.ts';
import { linearToSrgbFast, srgbToLinearFast } from '../image/srgb.ts';
import { FIELD_MAX, LayerSampler, RowBlender } from './near-field.ts';
import { getRingTexelMetres, LAST_RING } from './rings.ts';
import { type LayerRecord, SPLAT_TILE_METRES } from './splat.ts';
import { floorMod, type TexelRegion, WeightSpans } from './weight-spans.ts';

/** Our choice: the width of the boxes over which the blend is averaged. */
export const MEAN_BOX_METRES = 1;
export const MEAN_BOXES_PER_TILE = SPLAT_TILE_METRES / MEAN_BOX_METRES;
const BOX_TEXELS = MEAN_BOX_METRES / getRingTexelMetres(LAST_RING);
/** Our choice: a layer's low-pass filter is 9 boxes wide. */
const LOW_PASS_RADIUS_BOXES = 4;
/** Our choice: every second row is blended, which halves the cost. */
const ROW_STEP = 2;

export interface LowPassLayer {
  readonly record: LayerRecord;
  /** One for each box, packed as `LayerSampler.sampleColour` returns them. Row 0 is the southmost. */
  readonly colours: Int32Array;
}

/** Filters the last ring's `record` in linear light, as the GPU's mipmaps do. */
export function createLowPassLayer(record: LayerRecord): LowPassLayer {
  const { width } = record;
  const boxCount = width / BOX_TEXELS;
  const sampler = new LayerSampler(record, { ring: LAST_RING, x: 0, z: 0, size: width });
  const heights = new Uint8Array(width);
  const sums = new Float32Array(3 * boxCount * boxCount);
  for (let row = 0; row < width; row++) {
    sampler.seekRow(row, heights, 0);
    for (let column = 0; column < width; column++) {
      const colour = sampler.sampleColour(column);
      const offset = 3 * (Math.floor(row / BOX_TEXELS) * boxCount + Math.floor(column / BOX_TEXELS));
      for (let channel = 0; channel < 3; channel++)
        sums[offset + channel] += srgbToLinearFast(((colour >> (10 * channel)) & 0x3ff) / FIELD_MAX);
    }
  }
  const filtered = filterAndTranspose(filterAndTranspose(sums, boxCount), boxCount);
  const colours = new Int32Array(boxCount * boxCount);
  for (let box = 0; box < colours.length; box++)
    for (let channel = 0; channel < 3; channel++)
      colours[box] |=
        Math.round(FIELD_MAX * linearToSrgbFast(filtered[3 * box + channel] / BOX_TEXELS ** 2)) <<
        (10 * channel);
  return { record, colours };
}

/** Applies the low-pass filter along the rows of a repeating RGB image. */
function filterAndTranspose(values: Float32Array, size: number): Float32Array {
  const filtered = new Float32Array(values.length);
  const weight = 1 / (2 * LOW_PASS_RADIUS_BOXES + 1);
  for (let row = 0; row < size; row++)
    for (let column = 0; column < size; column++)
      for (let tap = -LOW_PASS_RADIUS_BOXES; tap <= LOW_PASS_RADIUS_BOXES; tap++) {
        const source = 3 * (row * size + floorMod(column + tap, size));
        for (let channel = 0; channel < 3; channel++)
          filtered[3 * (column * size + row) + channel] += weight * values[source + channel];
      }
  return filtered;
}

/** Returns a layer's own heights, and its low-passed colours. */
class LowPassSampler extends LayerSampler {
  readonly #colours: Int32Array;
  readonly #width: number;
  readonly #firstColumn: number;
  readonly #firstRow: number;
  #rowOffset = 0;

  constructor({ record, colours }: LowPassLayer, region: TexelRegion) {
    super(record, region);
    this.#colours = colours;
    this.#width = record.width;
    this.#firstColumn = floorMod(region.x, record.width);
    this.#firstRow = floorMod(region.z, record.width);
  }

  override seekRow(row: number, output: Uint8Array, offset: number): void {
    super.seekRow(row, output, offset);
    this.#rowOffset =
      Math.floor(((this.#firstRow + row) % this.#width) / BOX_TEXELS) * (this.#width / BOX_TEXELS);
  }

  override sampleColour(regionColumn: number): number {
    return this.#colours[
      this.#rowOffset + ((((this.#firstColumn + regionColumn) % this.#width) / BOX_TEXELS) | 0)
    ];
  }
}

/**
 * Returns the mean sRGB of each box of one splat tile, from 0 to 1, south row first. Returns `undefined` if a layer
 * that has weight is missing, since the far field then shows.
 *
 * @param column Counts east from the world's origin, in splat tiles, as `row` counts north.
 * @param layers By slot.
 */
export function computeTileMeans(
  tile: WeightTile,
  column: number,
  row: number,
  layers: readonly (LowPassLayer | undefined)[],
): Float32Array | undefined {
  const size = MEAN_BOXES_PER_TILE * BOX_TEXELS;
  const region = { ring: LAST_RING, x: column * size, z: row * size, size };
  const spans = new WeightSpans(tile, region);
  const samplers: LayerSampler[] = [];
  for (const slot of spans.activeSlots) {
    const layer = layers[slot];
    if (!layer) return undefined;
    samplers[slot] = new LowPassSampler(layer, region);
  }
  const blender = new RowBlender(region, spans, samplers);
  const means = new Float32Array(3 * MEAN_BOXES_PER_TILE ** 2);
  const weight = ROW_STEP / BOX_TEXELS ** 2;
  for (let texelRow = 0; texelRow < size; texelRow += ROW_STEP) {
    const colours = blender.blendRow(texelRow);
    const rowOffset = 3 * MEAN_BOXES_PER_TILE * Math.floor(texelRow / BOX_TEXELS);
    for (let texel = 0; texel < size; texel++) {
      const offset = rowOffset + 3 * ((texel / BOX_TEXELS) | 0);
      means[offset] += weight * colours[3 * texel];
      means[offset + 1] += weight * colours[3 * texel + 1];
      means[offset + 2] += weight * colours[3 * texel + 2];
    }
  }
  return means;
}
