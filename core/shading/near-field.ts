/**
 * The game's near-field colour. The height blend and the overlay are observed in its shaders.
 * Colours stay sRGB-encoded throughout, as they do there.
 */
import { createBlankRaster, type Raster } from '../codecs/raster.ts';
import { createRowSampler } from '../image/filtering.ts';
import { saturate } from '../math/vectors.ts';
import { getRingTexelMetres } from './rings.ts';
import { type LayerRecord, SPLAT_TILE_METRES, SPLAT_TILES_PER_AXIS } from './splat.ts';
import { floorMod, type TexelRegion, type WeightSpans } from './weight-spans.ts';

/** Observed in the game's settings. That they are fractions of 255, one for each ring, is inferred. */
const SHARPNESS_BY_RING = [240, 235, 230, 225, 220, 220, 220].map((value) => value / 255);
/** Observed: the modulate value that changes nothing. */
export const OVERLAY_PIVOT = 0.7320428;

/** By selector: how many thirds of the way a texel is from its block's first endpoint to its second. */
const THIRDS_BY_SELECTOR = Uint8Array.of(0, 3, 1, 2);
/** A sampled colour has three fields of 10 bits, each 0 to this, so interpolation needs no rounding. */
export const FIELD_MAX = 3 * 255;

/** Reads one layer over a region: unfiltered, and repeating from the world's origin. */
export class LayerSampler {
  readonly #record: LayerRecord;
  readonly #region: TexelRegion;
  readonly #palette: Int32Array;
  readonly #firstColumn: number;
  #row = 0;

  constructor(record: LayerRecord, region: TexelRegion) {
    this.#record = record;
    this.#region = region;
    this.#firstColumn = floorMod(region.x, record.width);
    this.#palette = new Int32Array(record.palette.length);
    for (let index = 0; index < record.palette.length; index++) {
      const colour = record.palette[index];
      this.#palette[index] = (colour & 0xff) | ((colour & 0xff00) << 2) | ((colour & 0xff0000) << 4);
    }
  }

  /** Moves to a row of the region, and copies that row's heights to `output` from `offset` on. */
  seekRow(row: number, output: Uint8Array, offset: number): void {
    const { width, heights } = this.#record;
    const { z, size } = this.#region;
    this.#row = floorMod(z + row, width);
    for (let column = this.#firstColumn, end = offset + size; offset < end; column = 0) {
      const start = this.#row * width + column;
      const length = Math.min(width - column, end - offset);
      output.set(heights.subarray(start, start + length), offset);
      offset += length;
    }
  }

  /** Returns the colour at a column of the region, in the current row. */
  sampleColour(regionColumn: number): number {
    const { width, endpoints, selectors } = this.#record;
    let column = this.#firstColumn + regionColumn;
    if (column >= width) column %= width;
    const block = (this.#row >> 2) * (width >> 2) + (column >> 2);
    const thirds = THIRDS_BY_SELECTOR[(selectors[4 * block + (this.#row & 3)] >> (2 * (column & 3))) & 3];
    return (
      (Math.imul(3 - thirds, this.#palette[endpoints[2 * block]]) +
        Math.imul(thirds, this.#palette[endpoints[2 * block + 1]])) |
      0
    );
  }
}

/**
 * Composes a region as opaque sRGB, north row first.
 *
 * @param records By slot, for each of `spans.activeSlots`.
 */
export function composeRegion(
  region: TexelRegion,
  spans: WeightSpans,
  records: readonly LayerRecord[],
  modulateMap: Raster,
): Raster {
  const { size } = region;
  const image = createBlankRaster('rgba8', size, size);
  const texels = new Int32Array(image.data.buffer);
  const sampleModulateRow = createModulateSampler(modulateMap, region);
  const blender = new RowBlender(
    region,
    spans,
    records.map((record) => new LayerSampler(record, region)),
  );
  for (let imageRow = 0; imageRow < size; imageRow++)
    overlayRow(blender.blendRow(size - 1 - imageRow), sampleModulateRow(imageRow), texels, imageRow * size);
  return image;
}

/** The height blend, one row at a time. */
export class RowBlender {
  readonly #spans: WeightSpans;
  readonly #size: number;
  readonly #sharpness: number;
  /** By slot. */
  readonly #samplers: readonly LayerSampler[];
  /** The current row, for one slot after another. */
  readonly #heights: Uint8Array;
  /** For one texel: each entry's weight plus its height's lift. */
  readonly #liftedWeights: Float64Array;
  /** Red, green and blue, 0 to 1. */
  readonly #colours: Float32Array;

  constructor(region: TexelRegion, spans: WeightSpans, samplers: readonly LayerSampler[]) {
    this.#spans = spans;
    this.#size = region.size;
    this.#sharpness = SHARPNESS_BY_RING[region.ring];
    this.#samplers = samplers;
    this.#heights = new Uint8Array(samplers.length * region.size);
    this.#liftedWeights = new Float64Array(samplers.length);
    this.#colours = new Float32Array(3 * region.size);
  }

  /** The next call overwrites the result. */
  blendRow(row: number): Float32Array {
    const spans = this.#spans;
    for (const slot of spans.activeSlots) this.#samplers[slot].seekRow(row, this.#heights, slot * this.#size);
    for (let start = 0, end = 0; start < this.#size; start = end) {
      end = spans.seek(start, row);
      if (spans.count === 1) this.#copySpan(start, end);
      else this.#blendSpan(start, end);
    }
    return this.#colours;
  }

  #copySpan(start: number, end: number): void {
    const sampler = this.#samplers[this.#spans.slots[0]];
    const colours = this.#colours;
    for (let column = start; column < end; column++) {
      const colour = sampler.sampleColour(column);
      colours[3 * column] = (colour & 0x3ff) * (1 / FIELD_MAX);
      colours[3 * column + 1] = ((colour >> 10) & 0x3ff) * (1 / FIELD_MAX);
      colours[3 * column + 2] = (colour >> 20) * (1 / FIELD_MAX);
    }
  }

  /**
   * With weights w, heights g and sharpness k:
   * `h = w + k * max(w) * g`, and a layer counts by how far its h exceeds `max(h) - (1 - k) * max(w)`.
   */
  #blendSpan(start: number, end: number): void {
    const { count, slots, weights, steps } = this.#spans;
    const heights = this.#heights;
    const lifted = this.#liftedWeights;
    const colours = this.#colours;
    const size = this.#size;
    const sharpness = this.#sharpness;
    for (let column = start; column < end; column++) {
      let maxWeight = 0;
      for (let entry = 0; entry < count; entry++) {
        const weight = weights[entry] + steps[entry] * (column - start);
        lifted[entry] = weight;
        maxWeight = Math.max(maxWeight, weight);
      }
      const liftPerByte = sharpness * maxWeight * (1 / 255);
      let maxLifted = 0;
      for (let entry = 0; entry < count; entry++) {
        lifted[entry] += liftPerByte * heights[slots[entry] * size + column];
        maxLifted = Math.max(maxLifted, lifted[entry]);
      }
      const threshold = maxLifted - (1 - sharpness) * maxWeight;
      let [red, green, blue, total] = [0, 0, 0, 0];
      for (let entry = 0; entry < count; entry++) {
        const excess = lifted[entry] - threshold;
        if (excess <= 0) continue;
        const colour = this.#samplers[slots[entry]].sampleColour(column);
        red += excess * (colour & 0x3ff);
        green += excess * ((colour >> 10) & 0x3ff);
        blue += excess * (colour >> 20);
        total += excess;
      }
      const scale = 1 / (FIELD_MAX * total);
      colours[3 * column] = red * scale;
      colours[3 * column + 1] = green * scale;
      colours[3 * column + 2] = blue * scale;
    }
  }
}

/** The map's outer texels lie on the cell's edges, and it is filtered on its stored values. */
function createModulateSampler(
  map: Raster,
  { ring, x, z, size }: TexelRegion,
): (row: number) => Float32Array {
  const cellTexels = (SPLAT_TILES_PER_AXIS * SPLAT_TILE_METRES) / getRingTexelMetres(ring);
  const toUv = (texel: number): number => (0.5 + ((map.width - 1) * texel) / cellTexels) / map.width;
  const left = floorMod(x, cellTexels);
  const bottom = cellTexels - floorMod(z, cellTexels);
  return createRowSampler(
    { ...map, isSrgb: false },
    { width: size, height: size, window: [toUv(left), toUv(bottom - size), toUv(left + size), toUv(bottom)] },
  );
}

/** All three values are sRGB-encoded, from 0 to 1. */
export function applyOverlay(base: number, modulate: number): number {
  return base > OVERLAY_PIVOT
    ? 1 - (1 - base) * (1 - modulate) * (1 / (1 - OVERLAY_PIVOT))
    : base * modulate * (1 / OVERLAY_PIVOT);
}

/** Returns the modulate value that takes `base` nearest to `target`, or `fallback` if it has no effect on `base`. */
export function solveOverlay(base: number, target: number, fallback: number): number {
  const darkest = applyOverlay(base, 0);
  const range = applyOverlay(base, 1) - darkest;
  return range > 0 ? saturate((target - darkest) / range) : fallback;
}

/** Returns a byte. */
function overlayChannel(base: number, modulate: number): number {
  return (255 * applyOverlay(base, modulate) + 0.5) | 0;
}

function overlayRow(colours: Float32Array, modulate: Float32Array, texels: Int32Array, offset: number): void {
  for (let rgb = 0, rgba = 0; rgb < colours.length; rgb += 3, rgba += 4) {
    texels[offset++] =
      overlayChannel(colours[rgb], modulate[rgba]) |
      (overlayChannel(colours[rgb + 1], modulate[rgba + 1]) << 8) |
      (overlayChannel(colours[rgb + 2], modulate[rgba + 2]) << 16) |
      (0xff << 24);
  }
}
