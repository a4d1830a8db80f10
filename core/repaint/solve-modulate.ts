/** Solves one tile of a modulate map, so that the near ground's local mean takes the colour of the paint. */
import { BC1_BLOCK_BYTES, encodeBc1Block, measureBc1Error } from '../codecs/bc1-encoder.ts';
import { createBlockTarget } from '../codecs/block-statistics.ts';
import { decodeRaster, type Raster } from '../codecs/raster.ts';
import { FRACTION_BY_BYTE, linearToSrgbFast, srgbToLinearFast } from '../image/srgb.ts';
import { applyOverlay, solveOverlay } from '../shading/near-field.ts';
import { COLOUR_STRIDE, COVERAGE } from './colour-layout.ts';
import type { Rect } from './texel-rect.ts';

/** Absolute errors in 255ths of sRGB, each weighted by its texel's coverage. */
export interface NearError {
  readonly sum: number;
  readonly weight: number;
}

/** A tile's shipped state, and what the paint asks of it. */
export interface ModulateTile {
  readonly shippedBlocks: Raster;
  /** RGBA8. */
  readonly shippedTexels: Uint8Array;
  /** Per texel: the local mean of the blended layers as sRGB from 0 to 1, and a fourth value that is 0 if there is none. */
  readonly means: Float32Array;
  /** The result of `compositeLayers`, with its colours sRGB-encoded. */
  readonly expected: Float32Array;
}

/** Our choice: a texel on the cell's edge weighs most, since its error shows as a seam. */
export const EDGE_WEIGHT = 16;

const target = createBlockTarget();
target.channelWeights[3] = 0;

/**
 * The paint is composited over the near ground's own colour, so an adjustment or a translucent layer changes that
 * colour as it changes the far field's.
 *
 * @param means From `MeanWindow.readMeans`. It is unpremultiplied in place.
 */
export async function compositeModulateTile(
  shippedBlocks: Raster,
  means: Float32Array,
  composite: (base: Float32Array) => Promise<Float32Array>,
): Promise<ModulateTile> {
  const shippedTexels = decodeRaster(shippedBlocks).data;
  const expected = await composite(computeBase(means, shippedTexels));
  for (let offset = 0, rgba = 0; offset < expected.length; offset += COLOUR_STRIDE, rgba += 4) {
    if (means[rgba + 3] === 0) expected[offset + COVERAGE] = 0;
    if (expected[offset + COVERAGE] === 0) continue;
    for (let channel = 0; channel < 3; channel++)
      expected[offset + channel] = linearToSrgbFast(Math.max(expected[offset + channel], 0));
  }
  return { shippedBlocks, shippedTexels, means, expected };
}

function computeBase(means: Float32Array, shippedTexels: Uint8Array): Float32Array {
  const base = new Float32Array((COLOUR_STRIDE * means.length) / 4);
  for (let rgba = 0, offset = 0; rgba < means.length; rgba += 4, offset += COLOUR_STRIDE) {
    if (means[rgba + 3] === 0) continue;
    for (let channel = 0; channel < 3; channel++) {
      const mean = Math.min(means[rgba + channel] / means[rgba + 3], 1);
      means[rgba + channel] = mean;
      base[offset + channel] = srgbToLinearFast(
        applyOverlay(mean, FRACTION_BY_BYTE[shippedTexels[rgba + channel]]),
      );
    }
  }
  return base;
}

/** Returns the tile's blocks. One that no paint covers, or that no encoding improves, keeps its shipped bytes. */
export function encodeModulateTile(tile: ModulateTile, rect: Rect, mapSize: number): Raster {
  const { shippedBlocks } = tile;
  const data = new Uint8Array(shippedBlocks.data);
  for (let top = 0, offset = 0; top < rect.height; top += 4) {
    for (let left = 0; left < rect.width; left += 4, offset += BC1_BLOCK_BYTES) {
      if (!loadTarget(tile, top * rect.width + left)) continue;
      for (let texel = 0; texel < 16; texel++) {
        const x = rect.x + left + (texel & 3);
        const y = rect.y + top + (texel >> 2);
        target.texelWeights[texel] = Math.min(x, y) === 0 || Math.max(x, y) === mapSize - 1 ? EDGE_WEIGHT : 1;
      }
      if (encodeBc1Block(target, data, offset) >= measureBc1Error(target, shippedBlocks.data, offset))
        data.set(shippedBlocks.data.subarray(offset, offset + BC1_BLOCK_BYTES), offset);
    }
  }
  return { ...shippedBlocks, data };
}

/** Fills `target` with the modulate values that one block requires. Returns whether any paint covers it. */
function loadTarget(
  { shippedBlocks, shippedTexels, means, expected }: ModulateTile,
  firstTexel: number,
): boolean {
  let isCovered = false;
  for (let blockTexel = 0; blockTexel < 16; blockTexel++) {
    const texel = firstTexel + (blockTexel >> 2) * shippedBlocks.width + (blockTexel & 3);
    const isPainted = expected[COLOUR_STRIDE * texel + COVERAGE] > 0;
    isCovered ||= isPainted;
    for (let channel = 0; channel < 3; channel++) {
      const shipped = FRACTION_BY_BYTE[shippedTexels[4 * texel + channel]];
      target.values[4 * blockTexel + channel] =
        255 *
        (isPainted
          ? solveOverlay(means[4 * texel + channel], expected[COLOUR_STRIDE * texel + channel], shipped)
          : shipped);
    }
  }
  return isCovered;
}

/** Compares the local mean under `blocks` with the paint. It includes what the overlay cannot reach. */
export function measureNearError({ means, expected }: ModulateTile, blocks: Raster): NearError {
  const texels = decodeRaster(blocks).data;
  let sum = 0;
  let weight = 0;
  for (let rgba = 0, offset = 0; rgba < texels.length; rgba += 4, offset += COLOUR_STRIDE) {
    const coverage = expected[offset + COVERAGE];
    if (coverage === 0) continue;
    for (let channel = 0; channel < 3; channel++) {
      const actual = applyOverlay(means[rgba + channel], FRACTION_BY_BYTE[texels[rgba + channel]]);
      sum += coverage * Math.abs(actual - expected[offset + channel]);
    }
    weight += 3 * coverage;
  }
  return { sum: 255 * sum, weight };
}

export function addNearErrors(errors: readonly NearError[]): NearError {
  return errors.reduce((a, b) => ({ sum: a.sum + b.sum, weight: a.weight + b.weight }), {
    sum: 0,
    weight: 0,
  });
}
