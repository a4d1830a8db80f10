/**
 * Fits and packs a BC7 mode 6 block, which nine in ten terrain blocks use. It is `fitLine` and `packBc7Block` with
 * the format fixed, so that every value stays in a register.
 */
import { BC7_WEIGHTS } from './bc7-modes.ts';
import { type BlockTarget, solveLeastSquaresLine } from './block-statistics.ts';

const FRACTIONS = Float64Array.from(BC7_WEIGHTS[4], (weight) => weight / 64);
const projections = new Float64Array(16);
/** The RGBA of the first endpoint, then of the second. */
const idealEndpoints = new Float64Array(8);
const endpoints = new Int32Array(8);

/** @param axis The principal axis, in the scaled space of `statistics`. */
export function encodeMode6Block(
  target: BlockTarget,
  statistics: Float64Array,
  axis: Float64Array,
  output: Uint8Array,
  offset: number,
): void {
  solveEndpoints(target, statistics, axis);
  const { values, channelWeights } = target;
  let first = quantiseEndpoint(0, channelWeights);
  let second = quantiseEndpoint(4, channelWeights);

  const r = endpoints[4] - endpoints[0];
  const g = endpoints[5] - endpoints[1];
  const b = endpoints[6] - endpoints[2];
  const a = endpoints[7] - endpoints[3];
  const wr = channelWeights[0] * r;
  const wg = channelWeights[1] * g;
  const wb = channelWeights[2] * b;
  const wa = channelWeights[3] * a;
  const squaredLength = wr * r + wg * g + wb * b + wa * a;
  const scale = squaredLength > 0 ? 15 / squaredLength : 0;
  const bias = 0.5 - scale * (wr * endpoints[0] + wg * endpoints[1] + wb * endpoints[2] + wa * endpoints[3]);
  let lowIndices = 0;
  let highIndices = 0;
  for (let n = 0; n < 64; n += 4) {
    const index =
      (scale * (wr * values[n] + wg * values[n + 1] + wb * values[n + 2] + wa * values[n + 3]) + bias) | 0;
    lowIndices = (lowIndices >>> 4) | (highIndices << 28);
    highIndices = (highIndices >>> 4) | (Math.min(Math.max(index, 0), 15) << 28);
  }
  // The first index is stored without its top bit.
  if (lowIndices & 8) {
    const swapped = first;
    first = second;
    second = swapped;
    lowIndices = ~lowIndices;
    highIndices = ~highIndices;
  }

  // Each channel's two endpoints, without their p-bits, take 14 bits.
  const red = ((first >> 1) & 0x7f) | ((second << 6) & 0x3f80);
  const green = ((first >> 9) & 0x7f) | ((second >> 2) & 0x3f80);
  const blue = ((first >> 17) & 0x7f) | ((second >> 10) & 0x3f80);
  const alpha = (first >>> 25) | ((second >> 18) & 0x3f80);
  writeWord(output, offset, 0x40 | (red << 7) | (green << 21));
  writeWord(output, offset + 4, (green >> 11) | (blue << 3) | (alpha << 17) | (first << 31));
  writeWord(output, offset + 8, (second & 1) | ((lowIndices & 7) << 1) | (lowIndices & ~15));
  writeWord(output, offset + 12, highIndices);
}

/** Assigns indices along `axis`, and sets `idealEndpoints` by least squares. */
function solveEndpoints(
  { values, texelWeights, channelWeights }: BlockTarget,
  statistics: Float64Array,
  axis: Float64Array,
): void {
  const axisR = axis[0] * Math.sqrt(channelWeights[0]);
  const axisG = axis[1] * Math.sqrt(channelWeights[1]);
  const axisB = axis[2] * Math.sqrt(channelWeights[2]);
  const axisA = axis[3] * Math.sqrt(channelWeights[3]);
  let min = Number.POSITIVE_INFINITY;
  let max = Number.NEGATIVE_INFINITY;
  for (let n = 0; n < 64; n += 4) {
    const projection =
      axisR * values[n] + axisG * values[n + 1] + axisB * values[n + 2] + axisA * values[n + 3];
    projections[n >> 2] = projection;
    if (projection < min) min = projection;
    if (projection > max) max = projection;
  }
  const scale = max > min ? 15 / (max - min) : 0;
  let sum = 0;
  let sumOfSquares = 0;
  let r = 0;
  let g = 0;
  let b = 0;
  let a = 0;
  for (let n = 0; n < 64; n += 4) {
    const fraction = FRACTIONS[((projections[n >> 2] - min) * scale + 0.5) & 15];
    const weight = texelWeights[n >> 2] * fraction;
    sum += weight;
    sumOfSquares += weight * fraction;
    r += weight * values[n];
    g += weight * values[n + 1];
    b += weight * values[n + 2];
    a += weight * values[n + 3];
  }
  idealEndpoints[4] = r;
  idealEndpoints[5] = g;
  idealEndpoints[6] = b;
  idealEndpoints[7] = a;
  solveLeastSquaresLine(statistics, sum, sumOfSquares, idealEndpoints);
}

/** Sets four of `endpoints`, all even or all odd, and returns them as RGBA from the lowest byte up. */
function quantiseEndpoint(start: number, channelWeights: Float64Array): number {
  let even = 0;
  let odd = 0;
  let oddGain = 0;
  for (let channel = 0; channel < 4; channel++) {
    const value = idealEndpoints[start + channel];
    const byte = Math.min(Math.max((value + 0.5) | 0, 0), 255);
    const evenByte = Math.min(byte + 1, 254) & ~1;
    const oddByte = byte | 1;
    even |= evenByte << (8 * channel);
    odd |= oddByte << (8 * channel);
    oddGain += channelWeights[channel] * (evenByte - oddByte) * (evenByte + oddByte - 2 * value);
  }
  const packed = oddGain < 0 ? even : odd;
  for (let channel = 0; channel < 4; channel++) endpoints[start + channel] = (packed >> (8 * channel)) & 0xff;
  return packed;
}

function writeWord(output: Uint8Array, offset: number, word: number): void {
  output[offset] = word;
  output[offset + 1] = word >> 8;
  output[offset + 2] = word >> 16;
  output[offset + 3] = word >> 24;
}
