/**
 * Refits one half of an encoded BC7 block in place, and keeps the bits of the other: the indices for its endpoints,
 * or the endpoints for its indices. The unchanged half can then be an LZ match.
 */
import { BC7_ANCHORS, BC7_MODES, BC7_PARTITIONS, BC7_WEIGHTS, expandTo8Bits } from './bc7-modes.ts';

/** 16 RGBA texels, with a weight for the squared error of each of the 64 values. */
export interface WeightedBlock {
  readonly values: Float32Array;
  readonly weights: Float32Array;
  /** For each texel, a vector in RGB. The square of the error's dot product with it is deducted from the error. */
  readonly discounts: Float32Array;
}

export function createWeightedBlock(): WeightedBlock {
  return { values: new Float32Array(64), weights: new Float32Array(64), discounts: new Float32Array(64) };
}

/** The bit fields of one pair of endpoints, and of the indices that interpolate it. */
interface LineFields {
  readonly channels: Uint8Array;
  /** For each of `channels`: the first endpoint's bit offset, and its width. The second endpoint follows it. */
  readonly endpointOffsets: Uint8Array;
  readonly endpointBits: Uint8Array;
  /** The bit offset of each endpoint's p-bit, or -1. They are equal if the p-bit is shared. */
  readonly firstPBitOffset: number;
  readonly secondPBitOffset: number;
  readonly texels: Uint8Array;
  /** For each of `texels`. An anchor's index is one bit narrower. */
  readonly indexOffsets: Uint8Array;
  readonly indexBits: Uint8Array;
  readonly interpolationWeights: Uint8Array;
}

/** Indexed by a block's header: its mode bits, and its partition or rotation bits. */
const linesByHeader = new Array<LineFields[] | undefined>(1 << 14).fill(undefined);

/** `block` must not have the reserved mode, whose first byte is 0. */
function getLineFields(block: Uint8Array): LineFields[] {
  const mode = 31 - Math.clz32(block[0] & -block[0]);
  const { partitionBits, rotationBits, indexSelectionBits } = BC7_MODES[mode];
  const headerBits = mode + 1 + partitionBits + rotationBits + indexSelectionBits;
  const header = (block[0] | (block[1] << 8)) & ((1 << headerBits) - 1);
  linesByHeader[header] ??= createLineFields(mode, header >> (mode + 1), headerBits);
  return linesByHeader[header];
}

function createLineFields(mode: number, options: number, headerBits: number): LineFields[] {
  const { subsetCount, partitionBits, colourBits, alphaBits, pBitCount, indexBits, secondaryIndexBits } =
    BC7_MODES[mode];
  const isDualPlane = secondaryIndexBits > 0;
  const partition = partitionBits > 0 ? options : 0;
  const scalarChannel = isDualPlane ? (options - 1) & 3 : 3;
  const anchorMask = BC7_ANCHORS[subsetCount - 1][partition];
  const pBitStart = headerBits + 2 * subsetCount * (3 * colourBits + alphaBits);
  const allTexels = Array.from({ length: 16 }, (_, texel) => texel);

  const createLine = (subset: number, storedChannels: number[], isSecondary: boolean): LineFields => {
    const getEndpointBits = (channel: number): number => (channel < 3 ? colourBits : alphaBits);
    const bits = isSecondary ? secondaryIndexBits : indexBits;
    const widths = allTexels.map((texel) => bits - ((anchorMask >> texel) & 1));
    const indexStart = pBitStart + pBitCount + (isSecondary ? 16 * indexBits - 1 : 0);
    const texels = allTexels.filter(
      (texel) => BC7_PARTITIONS[subsetCount - 1][16 * partition + texel] === subset,
    );
    const pBitsPerSubset = pBitCount / subsetCount;
    return {
      channels: Uint8Array.from(storedChannels, (channel) =>
        channel === 3 ? scalarChannel : channel === scalarChannel ? 3 : channel,
      ),
      endpointOffsets: Uint8Array.from(
        storedChannels,
        (channel) =>
          headerBits + 2 * (subsetCount * colourBits * channel + subset * getEndpointBits(channel)),
      ),
      endpointBits: Uint8Array.from(storedChannels, getEndpointBits),
      firstPBitOffset: pBitCount > 0 ? pBitStart + pBitsPerSubset * subset : -1,
      secondPBitOffset: pBitCount > 0 ? pBitStart + pBitsPerSubset * (subset + 1) - 1 : -1,
      texels: Uint8Array.from(texels),
      indexOffsets: Uint8Array.from(texels, (texel) =>
        widths.slice(0, texel).reduce((sum, width) => sum + width, indexStart),
      ),
      indexBits: Uint8Array.from(texels, (texel) => widths[texel]),
      interpolationWeights: BC7_WEIGHTS[bits],
    };
  };
  const swapsIndices = options >> 2 === 1;
  return isDualPlane
    ? [createLine(0, [0, 1, 2], swapsIndices), createLine(0, [3], !swapsIndices)]
    : Array.from({ length: subsetCount }, (_, subset) =>
        createLine(subset, alphaBits > 0 ? [0, 1, 2, 3] : [0, 1, 2], false),
      );
}

/** `bitCount` is at most 8. */
function readField(block: Uint8Array, bitOffset: number, bitCount: number): number {
  const byte = bitOffset >> 3;
  return ((block[byte] | (block[(byte + 1) & 15] << 8)) >> (bitOffset & 7)) & ((1 << bitCount) - 1);
}

function writeField(block: Uint8Array, bitOffset: number, bitCount: number, value: number): void {
  const difference = (readField(block, bitOffset, bitCount) ^ value) << (bitOffset & 7);
  block[bitOffset >> 3] ^= difference;
  block[((bitOffset >> 3) + 1) & 15] ^= difference >> 8;
}

/** `pBit` is -1 in a mode that has none. */
function decodeEndpoint(stored: number, bits: number, pBit: number): number {
  return pBit < 0 ? expandTo8Bits(stored, bits) : expandTo8Bits(2 * stored + pBit, bits + 1);
}

function quantiseEndpoint(value: number, bits: number, pBit: number): number {
  const exact = pBit < 0 ? (value * ((1 << bits) - 1)) / 255 : ((value * ((2 << bits) - 1)) / 255 - pBit) / 2;
  return Math.min(Math.max((exact + 0.5) | 0, 0), (1 << bits) - 1);
}

const [starts, steps] = [new Float64Array(4), new Float64Array(4)];

/** Sets each index of the 16-byte `block` to the one that is nearest to `target`. */
export function refitIndices(block: Uint8Array, { values, weights }: WeightedBlock): void {
  for (const line of getLineFields(block)) {
    const { channels, endpointOffsets, endpointBits, texels, indexOffsets, indexBits } = line;
    const firstPBit = line.firstPBitOffset < 0 ? -1 : readField(block, line.firstPBitOffset, 1);
    const secondPBit = firstPBit < 0 ? -1 : readField(block, line.secondPBitOffset, 1);
    for (let n = 0; n < channels.length; n++) {
      const bits = endpointBits[n];
      starts[n] = decodeEndpoint(readField(block, endpointOffsets[n], bits), bits, firstPBit);
      steps[n] =
        decodeEndpoint(readField(block, endpointOffsets[n] + bits, bits), bits, secondPBit) - starts[n];
    }
    const maxIndex = line.interpolationWeights.length - 1;
    for (let texel = 0; texel < texels.length; texel++) {
      let dotProduct = 0;
      let squaredLength = 1e-9;
      for (let n = 0; n < channels.length; n++) {
        const offset = 4 * texels[texel] + channels[n];
        const weightedStep = weights[offset] * steps[n];
        dotProduct += weightedStep * (values[offset] - starts[n]);
        squaredLength += weightedStep * steps[n];
      }
      const index = Math.max(((maxIndex * dotProduct) / squaredLength + 0.5) | 0, 0);
      writeField(block, indexOffsets[texel], indexBits[texel], Math.min(index, (1 << indexBits[texel]) - 1));
    }
  }
}

/** Encodes `target` in the mode, rotation and index selection of `headerByte`, which has one subset. */
export function encodeWithHeader(block: Uint8Array, headerByte: number, target: WeightedBlock): void {
  block.fill(0)[0] = headerByte;
  for (const line of getLineFields(block)) {
    const { channels, endpointOffsets, endpointBits } = line;
    // The endpoints start at two distant texels. The first is the nearer to the anchor, whose index has no top bit.
    const lastTexel = findFarthestTexel(target, channels, 0);
    const firstTexel = findFarthestTexel(target, channels, lastTexel);
    const pBit = line.firstPBitOffset < 0 ? -1 : 0;
    for (let n = 0; n < channels.length; n++) {
      const bits = endpointBits[n];
      const first = quantiseEndpoint(target.values[4 * firstTexel + channels[n]], bits, pBit);
      const last = quantiseEndpoint(target.values[4 * lastTexel + channels[n]], bits, pBit);
      writeField(block, endpointOffsets[n], bits, first);
      writeField(block, endpointOffsets[n] + bits, bits, last);
    }
  }
  refitIndices(block, target);
  refitEndpoints(block, target);
}

function findFarthestTexel({ values, weights }: WeightedBlock, channels: Uint8Array, origin: number): number {
  let farthestTexel = origin;
  let maxDistance = 0;
  for (let texel = 0; texel < 16; texel++) {
    let distance = 0;
    for (let n = 0; n < channels.length; n++) {
      const difference = values[4 * texel + channels[n]] - values[4 * origin + channels[n]];
      distance += weights[4 * origin + channels[n]] * difference * difference;
    }
    if (distance <= maxDistance) continue;
    maxDistance = distance;
    farthestTexel = texel;
  }
  return farthestTexel;
}

const fractions = new Float64Array(16);
/** For each channel of a line: the coefficients of its error, a quadratic in the two endpoints, and their optima. */
const [WEIGHT, MEAN_FRACTION, VARIANCE, MEAN, SLOPE, MOMENT_COUNT] = [0, 1, 2, 3, 4, 5];
const moments = new Float64Array(4 * MOMENT_COUNT);

/** Sets the endpoints of the 16-byte `block` to the weighted least-squares fit to `target`. */
export function refitEndpoints(block: Uint8Array, { values, weights }: WeightedBlock): void {
  for (const line of getLineFields(block)) {
    const { channels, texels, indexOffsets, indexBits, interpolationWeights } = line;
    for (let texel = 0; texel < texels.length; texel++)
      fractions[texel] = interpolationWeights[readField(block, indexOffsets[texel], indexBits[texel])] / 64;
    for (let n = 0; n < channels.length; n++) {
      let totalWeight = 1e-9;
      let fractionSum = 0;
      let squaredFractionSum = 0;
      let valueSum = 0;
      let productSum = 0;
      for (let texel = 0; texel < texels.length; texel++) {
        const offset = 4 * texels[texel] + channels[n];
        const weightedFraction = weights[offset] * fractions[texel];
        totalWeight += weights[offset];
        fractionSum += weightedFraction;
        squaredFractionSum += weightedFraction * fractions[texel];
        valueSum += weights[offset] * values[offset];
        productSum += weightedFraction * values[offset];
      }
      const meanFraction = fractionSum / totalWeight;
      const variance = squaredFractionSum - fractionSum * meanFraction;
      moments[MOMENT_COUNT * n + WEIGHT] = totalWeight;
      moments[MOMENT_COUNT * n + MEAN_FRACTION] = meanFraction;
      moments[MOMENT_COUNT * n + VARIANCE] = variance;
      moments[MOMENT_COUNT * n + MEAN] = valueSum / totalWeight;
      moments[MOMENT_COUNT * n + SLOPE] =
        variance > 1e-6 ? (productSum - valueSum * meanFraction) / variance : 0;
    }
    if (line.firstPBitOffset < 0) {
      quantiseLine(line, -1, -1, block);
      continue;
    }
    let bestPBits = 0;
    let bestError = Number.POSITIVE_INFINITY;
    for (let pBits = 0; pBits < 4; pBits += line.firstPBitOffset === line.secondPBitOffset ? 3 : 1) {
      const error = quantiseLine(line, pBits & 1, pBits >> 1, undefined);
      if (error >= bestError) continue;
      bestError = error;
      bestPBits = pBits;
    }
    quantiseLine(line, bestPBits & 1, bestPBits >> 1, block);
    writeField(block, line.firstPBitOffset, 1, bestPBits & 1);
    writeField(block, line.secondPBitOffset, 1, bestPBits >> 1);
  }
}

/** Quantises the optimum in `moments`, and writes it to `block` if one is given. Returns the error that this adds. */
function quantiseLine(
  { endpointOffsets, endpointBits }: LineFields,
  firstPBit: number,
  secondPBit: number,
  block: Uint8Array | undefined,
): number {
  let error = 0;
  for (let n = 0; n < endpointBits.length; n++) {
    const bits = endpointBits[n];
    const weight = moments[MOMENT_COUNT * n + WEIGHT];
    const fraction = moments[MOMENT_COUNT * n + MEAN_FRACTION];
    const variance = moments[MOMENT_COUNT * n + VARIANCE];
    const mean = moments[MOMENT_COUNT * n + MEAN];
    const slope = moments[MOMENT_COUNT * n + SLOPE];
    const first = quantiseEndpoint(mean - slope * fraction, bits, firstPBit);
    const start = decodeEndpoint(first, bits, firstPBit);
    // The second endpoint is solved again, to compensate for the rounding of the first.
    const idealStep =
      (weight * fraction * (mean - start) + variance * slope) /
      (weight * fraction * fraction + variance + 1e-6);
    const second = quantiseEndpoint(start + idealStep, bits, secondPBit);
    const step = decodeEndpoint(second, bits, secondPBit) - start;
    const meanError = start + step * fraction - mean;
    error += weight * meanError * meanError + variance * (step - slope) * (step - slope);
    if (!block) continue;
    writeField(block, endpointOffsets[n], bits, first);
    writeField(block, endpointOffsets[n] + bits, bits, second);
  }
  return error;
}

/** Returns the weighted squared error of the 16 packed texels at `texels[start]`. Stops once it reaches `limit`. */
export function computeBlockError(
  { values, weights, discounts }: WeightedBlock,
  texels: Int32Array,
  start: number,
  limit: number,
): number {
  let sum = 0;
  for (let offset = 0, index = start; offset < 64 && sum < limit; offset += 4, index++) {
    const texel = texels[index];
    const red = values[offset] - (texel & 255);
    const green = values[offset + 1] - ((texel >> 8) & 255);
    const blue = values[offset + 2] - ((texel >> 16) & 255);
    const alpha = values[offset + 3] - (texel >>> 24);
    const discount = discounts[offset] * red + discounts[offset + 1] * green + discounts[offset + 2] * blue;
    sum +=
      weights[offset] * red * red +
      weights[offset + 1] * green * green +
      weights[offset + 2] * blue * blue +
      weights[offset + 3] * alpha * alpha -
      discount * discount;
  }
  return sum;
}
