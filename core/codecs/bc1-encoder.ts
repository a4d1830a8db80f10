/** An opaque BC1 encoder for smooth images, in which the error of a block's mean matters most. */
import { encodeLineHalf, RGB565_LINE } from './bc3-encoder.ts';
import { expandTo8Bits } from './bc7-modes.ts';
import { flushBlock } from './block-bits.ts';
import {
  ALL_TEXELS,
  type BlockTarget,
  computeStatistics,
  MEAN,
  STATISTICS_LENGTH,
} from './block-statistics.ts';
import { decodeBc1Block } from './s3tc.ts';

export const BC1_BLOCK_BYTES = 8;

const statistics = new Float64Array(STATISTICS_LENGTH);
/** The line fit, then the uniform block. */
const candidates = new Uint8Array(2 * BC1_BLOCK_BYTES);
const decodedTexels = new Int32Array(16);
const endpointTablesByBitCount = new Map<number, Uint8Array>();

/** Returns the block's error. `target.channelWeights` must be 1 for red, green and blue. Alpha is ignored. */
export function encodeBc1Block(target: BlockTarget, output: Uint8Array, offset: number): number {
  computeStatistics(target, ALL_TEXELS, statistics);
  encodeLineHalf(target, statistics, RGB565_LINE);
  flushBlock(candidates, 0);
  encodeUniformBlock(BC1_BLOCK_BYTES);
  const lineError = measureBc1Error(target, candidates, 0);
  const uniformError = measureBc1Error(target, candidates, BC1_BLOCK_BYTES);
  const start = uniformError <= lineError ? BC1_BLOCK_BYTES : 0;
  for (let index = 0; index < BC1_BLOCK_BYTES; index++) output[offset + index] = candidates[start + index];
  return Math.min(lineError, uniformError);
}

/** Returns the squared error of the block at `offset`, summed over red, green and blue, and weighted by texel. */
export function measureBc1Error(
  { values, texelWeights }: BlockTarget,
  data: Uint8Array,
  offset: number,
): number {
  decodeBc1Block(data, offset, decodedTexels);
  let error = 0;
  for (let texel = 0; texel < 16; texel++) {
    const colour = decodedTexels[texel];
    const red = (colour & 0xff) - values[4 * texel];
    const green = ((colour >> 8) & 0xff) - values[4 * texel + 1];
    const blue = ((colour >> 16) & 0xff) - values[4 * texel + 2];
    error += texelWeights[texel] * (red * red + green * green + blue * blue);
  }
  return error;
}

/** Encodes the mean in `statistics` as an interpolated colour, which has three times the precision of an endpoint. */
function encodeUniformBlock(offset: number): void {
  let [first, second] = [0, 0];
  for (let channel = 0; channel < 3; channel++) {
    const bitCount = RGB565_LINE.bits[channel];
    const table = endpointTablesByBitCount.getOrInsertComputed(bitCount, createEndpointTable);
    const mean = Math.min(Math.max(Math.round(statistics[MEAN + channel]), 0), 255);
    first = (first << bitCount) | table[2 * mean];
    second = (second << bitCount) | table[2 * mean + 1];
  }
  const [greater, lesser] = first >= second ? [first, second] : [second, first];
  candidates[offset] = greater;
  candidates[offset + 1] = greater >> 8;
  candidates[offset + 2] = lesser;
  candidates[offset + 3] = lesser >> 8;
  // Selector 2 is a third of the way from the greater endpoint, and selector 3 from the lesser.
  candidates.fill(first >= second ? 0xaa : 0xff, offset + 4, offset + BC1_BLOCK_BYTES);
}

/** Returns, for each byte, the two endpoints whose colour at one third is nearest to it. */
function createEndpointTable(bitCount: number): Uint8Array {
  const table = new Uint8Array(2 * 256);
  const minErrors = new Float64Array(256).fill(Number.POSITIVE_INFINITY);
  for (let first = 0; first < 1 << bitCount; first++) {
    // Hardware interpolates inexactly, by an amount that grows with the distance between the endpoints.
    for (let second = Math.max(first - 2, 0); second <= Math.min(first + 2, (1 << bitCount) - 1); second++) {
      const colour = Math.floor((2 * expandTo8Bits(first, bitCount) + expandTo8Bits(second, bitCount)) / 3);
      for (let byte = 0; byte < 256; byte++) {
        const error = Math.abs(colour - byte) + 0.1 * Math.abs(first - second);
        if (error >= minErrors[byte]) continue;
        minErrors[byte] = error;
        table.set([first, second], 2 * byte);
      }
    }
  }
  return table;
}
