/** Fits texels to the model that all block formats share: two endpoints, and fixed interpolation weights. */

import { expandTo8Bits } from './bc7-modes.ts';
import {
  type BlockTarget,
  computePrincipalAxis,
  projections,
  projectOntoAxis,
  solveLeastSquaresLine,
} from './block-statistics.ts';

export interface LineFormat {
  /** Endpoint precision of R, G, B and A. A channel with 0 bits is not on this line. */
  readonly bits: readonly number[];
  /** P-bits, the extra low bit common to all channels: none, one shared by both endpoints, or one each. */
  readonly pBitCount: 0 | 1 | 2;
  /** Ascending, almost uniformly, from 0 to 1. */
  readonly interpolationWeights: Float64Array;
}

/** Subsets can share `indices`: each fit writes only the indices of its own texels. */
export interface LineFit {
  /** The quantised RGBA of the first endpoint, then of the second. Any p-bit is the lowest bit of each. */
  readonly endpoints: Int32Array;
  readonly indices: Uint8Array;
}

export function createLineFit(indices = new Uint8Array(16)): LineFit {
  return { endpoints: new Int32Array(8), indices };
}

const idealEndpoints = new Float64Array(8);
const decodedEndpoints = new Float64Array(8);
const lineChannelWeights = new Float64Array(4);

/**
 * Assigns indices along the principal axis, solves for the endpoints, and assigns the indices again.
 * Returns the weighted squared error.
 */
export function fitLine(
  target: BlockTarget,
  texelMask: number,
  statistics: Float64Array,
  format: LineFormat,
  fit: LineFit,
): number {
  const { bits, interpolationWeights } = format;
  let channelMask = 0;
  for (let channel = 0; channel < 4; channel++) {
    lineChannelWeights[channel] = bits[channel] > 0 ? target.channelWeights[channel] : 0;
    if (bits[channel] > 0) channelMask |= 1 << channel;
  }
  computePrincipalAxis(statistics, channelMask);
  projectOntoAxis(target, statistics);
  let minProjection = 0;
  let maxProjection = 0;
  for (let remainingMask = texelMask; remainingMask !== 0; remainingMask &= remainingMask - 1) {
    const projection = projections[31 - Math.clz32(remainingMask & -remainingMask)];
    if (projection < minProjection) minProjection = projection;
    if (projection > maxProjection) maxProjection = projection;
  }
  const scale =
    maxProjection > minProjection ? (interpolationWeights.length - 1) / (maxProjection - minProjection) : 0;
  for (let remainingMask = texelMask; remainingMask !== 0; remainingMask &= remainingMask - 1) {
    const texel = 31 - Math.clz32(remainingMask & -remainingMask);
    fit.indices[texel] = (projections[texel] - minProjection) * scale + 0.5;
  }
  solveEndpoints(target, texelMask, statistics, interpolationWeights, fit.indices);
  quantiseEndpoints(format, fit.endpoints);
  return selectIndices(target, texelMask, interpolationWeights, fit.indices);
}

/** Sets `idealEndpoints` by least squares. */
function solveEndpoints(
  { values, texelWeights }: BlockTarget,
  texelMask: number,
  statistics: Float64Array,
  interpolationWeights: Float64Array,
  indices: Uint8Array,
): void {
  let sum = 0;
  let sumOfSquares = 0;
  let r = 0;
  let g = 0;
  let b = 0;
  let a = 0;
  for (let remainingMask = texelMask; remainingMask !== 0; remainingMask &= remainingMask - 1) {
    const texel = 31 - Math.clz32(remainingMask & -remainingMask);
    const fraction = interpolationWeights[indices[texel]];
    const w = texelWeights[texel] * fraction;
    sum += w;
    sumOfSquares += w * fraction;
    r += w * values[4 * texel];
    g += w * values[4 * texel + 1];
    b += w * values[4 * texel + 2];
    a += w * values[4 * texel + 3];
  }
  idealEndpoints[4] = r;
  idealEndpoints[5] = g;
  idealEndpoints[6] = b;
  idealEndpoints[7] = a;
  solveLeastSquaresLine(statistics, sum, sumOfSquares, idealEndpoints);
}

/** The nearest quantised value to a byte, indexed by `[1 + pBit][bits][byte]`. */
const QUANTISATION_TABLE = new Uint8Array(3 * 9 * 256);
for (let tableIndex = 4 * 256; tableIndex < 9 * 256; tableIndex++) {
  const [bits, byte] = [tableIndex >> 8, tableIndex & 255];
  const exact = (byte * ((1 << bits) - 1)) / 255;
  QUANTISATION_TABLE[tableIndex] = Math.round(exact);
  for (const pBit of [0, 1])
    QUANTISATION_TABLE[(1 + pBit) * 9 * 256 + tableIndex] =
      2 * Math.min(Math.max(Math.round((exact - pBit) / 2), 0), (1 << (bits - 1)) - 1) + pBit;
}

/** Quantises one of `idealEndpoints` with `pBit`, or -1 for none. Returns the weighted squared error. */
function quantiseEndpoint(
  endpoint: number,
  { bits }: LineFormat,
  pBit: number,
  endpoints: Int32Array,
): number {
  let error = 0;
  for (let channel = 0; channel < 4; channel++) {
    const precision = bits[channel] === 0 ? 8 : pBit < 0 ? bits[channel] : bits[channel] + 1;
    const value = idealEndpoints[4 * endpoint + channel];
    const stored =
      QUANTISATION_TABLE[
        (1 + pBit) * 9 * 256 + 256 * precision + (value < 0 ? 0 : value > 255 ? 255 : (value + 0.5) | 0)
      ];
    const decoded = expandTo8Bits(stored, precision);
    endpoints[4 * endpoint + channel] = stored;
    decodedEndpoints[4 * endpoint + channel] = decoded;
    error += lineChannelWeights[channel] * (decoded - value) * (decoded - value);
  }
  return error;
}

/** Sets `endpoints` and `decodedEndpoints`. */
function quantiseEndpoints(format: LineFormat, endpoints: Int32Array): void {
  if (format.pBitCount === 0) {
    quantiseEndpoint(0, format, -1, endpoints);
    quantiseEndpoint(1, format, -1, endpoints);
    return;
  }
  const firstGain = quantiseEndpoint(0, format, 0, endpoints) - quantiseEndpoint(0, format, 1, endpoints);
  const secondGain = quantiseEndpoint(1, format, 0, endpoints) - quantiseEndpoint(1, format, 1, endpoints);
  const isShared = format.pBitCount === 1;
  if ((isShared ? firstGain + secondGain : firstGain) < 0) quantiseEndpoint(0, format, 0, endpoints);
  if ((isShared ? firstGain + secondGain : secondGain) < 0) quantiseEndpoint(1, format, 0, endpoints);
}

function selectIndices(
  { values, texelWeights }: BlockTarget,
  texelMask: number,
  interpolationWeights: Float64Array,
  indices: Uint8Array,
): number {
  const wr = lineChannelWeights[0];
  const wg = lineChannelWeights[1];
  const wb = lineChannelWeights[2];
  const wa = lineChannelWeights[3];
  const r = decodedEndpoints[4] - decodedEndpoints[0];
  const g = decodedEndpoints[5] - decodedEndpoints[1];
  const b = decodedEndpoints[6] - decodedEndpoints[2];
  const a = decodedEndpoints[7] - decodedEndpoints[3];
  const squaredLength = wr * r * r + wg * g * g + wb * b * b + wa * a * a;
  const maxIndex = interpolationWeights.length - 1;
  const scale = squaredLength > 0 ? maxIndex / squaredLength : 0;
  let error = 0;
  for (let remainingMask = texelMask; remainingMask !== 0; remainingMask &= remainingMask - 1) {
    const texel = 31 - Math.clz32(remainingMask & -remainingMask);
    const x = values[4 * texel] - decodedEndpoints[0];
    const y = values[4 * texel + 1] - decodedEndpoints[1];
    const z = values[4 * texel + 2] - decodedEndpoints[2];
    const t = values[4 * texel + 3] - decodedEndpoints[3];
    const dotProduct = wr * r * x + wg * g * y + wb * b * z + wa * a * t;
    const index = Math.min(Math.max((dotProduct * scale + 0.5) | 0, 0), maxIndex);
    const fraction = interpolationWeights[index];
    indices[texel] = index;
    error +=
      texelWeights[texel] *
      (wr * x * x +
        wg * y * y +
        wb * z * z +
        wa * t * t +
        fraction * (fraction * squaredLength - 2 * dotProduct));
  }
  return error;
}

/** Swaps the endpoints and inverts the indices in `texelMask`, which leaves the decoded texels unchanged. */
export function swapEndpoints(
  { endpoints, indices }: LineFit,
  texelMask: number,
  { interpolationWeights }: LineFormat,
): void {
  for (let channel = 0; channel < 4; channel++) {
    const first = endpoints[channel];
    endpoints[channel] = endpoints[4 + channel];
    endpoints[4 + channel] = first;
  }
  for (let texel = 0; texel < 16; texel++)
    if ((texelMask >> texel) & 1) indices[texel] = interpolationWeights.length - 1 - indices[texel];
}
