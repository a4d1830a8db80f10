import { BC7_ANCHORS, BC7_MODES, BC7_PARTITIONS, BC7_WEIGHTS, expandTo8Bits } from './bc7-modes.ts';

/** The block, and a word of zeros for reads that run past it. */
const words = new Int32Array(5);
/** Up to six endpoints, each as RGBA from the lowest byte up. */
const endpoints = new Int32Array(6);
/** Up to 16 colours for each of three subsets, or for the primary and secondary indices of one subset. */
const palette = new Int32Array(48);

const MODE_6_WEIGHTS = BC7_WEIGHTS[4];

/** Returns 32 bits of the block, starting at `bitOffset`. */
function readBits(bitOffset: number): number {
  return (words[bitOffset >> 5] >>> bitOffset) | ((words[(bitOffset >> 5) + 1] << 1) << ~bitOffset);
}

/** Decodes the BC7 block at `data[blockOffset]` to 16 texels, each RGBA from the lowest byte up. */
export function decodeBc7Block(data: Uint8Array, blockOffset: number, texels: Int32Array): void {
  const modeByte = data[blockOffset];
  if (modeByte === 0) {
    // The reserved mode, which Direct3D defines as all zeros.
    texels.fill(0);
    return;
  }
  for (let n = 0, byteOffset = blockOffset; n < 4; n++, byteOffset += 4)
    words[n] =
      data[byteOffset] |
      (data[byteOffset + 1] << 8) |
      (data[byteOffset + 2] << 16) |
      (data[byteOffset + 3] << 24);
  if ((modeByte & 0x7f) === 0x40) {
    decodeMode6(texels);
    return;
  }
  let bitOffset = 32 - Math.clz32(modeByte & -modeByte);
  const {
    subsetCount,
    partitionBits,
    rotationBits,
    indexSelectionBits,
    colourBits,
    alphaBits,
    pBitCount,
    indexBits,
    secondaryIndexBits,
  } = BC7_MODES[bitOffset - 1];
  const options = words[0] >>> bitOffset;
  const partition = options & ((1 << partitionBits) - 1);
  const rotation = options & ((1 << rotationBits) - 1);
  const swapsIndices = ((options >> rotationBits) & indexSelectionBits) === 1;
  bitOffset += partitionBits + rotationBits + indexSelectionBits;

  const endpointCount = 2 * subsetCount;
  const pBitWidth = pBitCount === 0 ? 0 : 1;
  const alphaBitOffset = bitOffset + 3 * endpointCount * colourBits;
  const pBits = readBits(alphaBitOffset + endpointCount * alphaBits);
  for (let endpoint = 0; endpoint < endpointCount; endpoint++) {
    const pBit = (pBits >> (pBitCount === endpointCount ? endpoint : endpoint >> 1)) & pBitWidth;
    const redBitOffset = bitOffset + endpoint * colourBits;
    const rgb =
      readEndpointChannel(redBitOffset, colourBits, pBitWidth, pBit) |
      (readEndpointChannel(redBitOffset + endpointCount * colourBits, colourBits, pBitWidth, pBit) << 8) |
      (readEndpointChannel(redBitOffset + 2 * endpointCount * colourBits, colourBits, pBitWidth, pBit) << 16);
    const alpha =
      alphaBits === 0
        ? 255
        : readEndpointChannel(alphaBitOffset + endpoint * alphaBits, alphaBits, pBitWidth, pBit);
    // A rotation swaps alpha with another channel.
    const shift = 8 * ((rotation - 1) & 3);
    const difference = rotation === 0 ? 0 : ((rgb >> shift) & 0xff) ^ alpha;
    endpoints[endpoint] = (rgb ^ (difference << shift)) | ((alpha ^ difference) << 24);
  }

  bitOffset = alphaBitOffset + endpointCount * alphaBits + pBitCount;
  const anchorMask = BC7_ANCHORS[subsetCount - 1][partition];
  const subsetTable = BC7_PARTITIONS[subsetCount - 1];
  const scalarMask = secondaryIndexBits === 0 ? 0 : 0xff << (8 * ((rotation - 1) & 3));
  const primaryMask = swapsIndices ? scalarMask : ~scalarMask;
  for (let subset = 0; subset < subsetCount; subset++) fillPalette(subset, subset, indexBits, primaryMask);
  let bits = 0;
  for (let texel = 0; texel < 16; texel++) {
    if ((texel & 7) === 0) bits = readBits(bitOffset);
    const bitCount = indexBits - ((anchorMask >> texel) & 1);
    texels[texel] = palette[16 * subsetTable[16 * partition + texel] + (bits & ((1 << bitCount) - 1))];
    bits >>>= bitCount;
    bitOffset += bitCount;
  }
  if (secondaryIndexBits === 0) return;
  fillPalette(1, 0, secondaryIndexBits, ~primaryMask);
  for (let texel = 0; texel < 16; texel++) {
    if ((texel & 7) === 0) bits = readBits(bitOffset);
    const bitCount = texel === 0 ? secondaryIndexBits - 1 : secondaryIndexBits;
    texels[texel] |= palette[16 + (bits & ((1 << bitCount) - 1))];
    bits >>>= bitCount;
    bitOffset += bitCount;
  }
}

/** Decodes one subset with 7-bit endpoints, a p-bit each, and 4-bit indices, with no palette. Most smooth terrain uses it. */
function decodeMode6(texels: Int32Array): void {
  const low = words[0];
  const high = words[1];
  const fromPBit = high >>> 31 === 0 ? 0 : 0x10001;
  const toPBit = (words[2] & 1) === 0 ? 0 : 0x10001;
  const fromEven = ((low >> 6) & 0xfe) | ((high << 14) & 0xfe0000) | fromPBit;
  const fromOdd = ((low >> 20) & 0xfe) | (high & 0xfe0000) | fromPBit;
  const evenStep = (((low >> 13) & 0xfe) | ((high << 7) & 0xfe0000) | toPBit) - fromEven;
  const oddStep = (((low >>> 27) & 0x1e) | ((high & 7) << 5) | ((high >> 7) & 0xfe0000) | toPBit) - fromOdd;
  const evenStart = toFixedPoint(fromEven);
  const oddStart = toFixedPoint(fromOdd);
  // The anchor index has only three bits, which follow the second p-bit.
  let lowIndices = (words[2] & ~15) | ((words[2] >> 1) & 7);
  let highIndices = words[3];
  for (let texel = 0; texel < 8; texel++, lowIndices >>= 4, highIndices >>= 4) {
    texels[texel] = interpolateRgba(evenStart, evenStep, oddStart, oddStep, MODE_6_WEIGHTS[lowIndices & 15]);
    texels[texel + 8] = interpolateRgba(
      evenStart,
      evenStep,
      oddStart,
      oddStep,
      MODE_6_WEIGHTS[highIndices & 15],
    );
  }
}

function readEndpointChannel(bitOffset: number, bits: number, pBitWidth: number, pBit: number): number {
  return expandTo8Bits(((readBits(bitOffset) & ((1 << bits) - 1)) << pBitWidth) | pBit, bits + pBitWidth);
}

function fillPalette(slot: number, subset: number, indexBits: number, channelMask: number): void {
  const weights = BC7_WEIGHTS[indexBits];
  const from = endpoints[2 * subset];
  const to = endpoints[2 * subset + 1];
  const evenStart = toFixedPoint(from & 0xff00ff);
  const oddStart = toFixedPoint((from >>> 8) & 0xff00ff);
  const evenStep = (to & 0xff00ff) - (from & 0xff00ff);
  const oddStep = ((to >>> 8) & 0xff00ff) - ((from >>> 8) & 0xff00ff);
  for (let index = 0; index < weights.length; index++)
    palette[16 * slot + index] =
      interpolateRgba(evenStart, evenStep, oddStart, oddStep, weights[index]) & channelMask;
}

/** Scales two packed channels by 64, and adds the rounding bias of 32. */
function toFixedPoint(channelPair: number): number {
  return ((channelPair << 6) + 0x200020) | 0;
}

/** Interpolates two channels per multiplication: each has a 16-bit lane, and needs only 14 bits. */
function interpolateRgba(
  evenStart: number,
  evenStep: number,
  oddStart: number,
  oddStep: number,
  weight: number,
): number {
  return (
    (((evenStart + Math.imul(evenStep, weight)) >> 6) & 0xff00ff) |
    (((oddStart + Math.imul(oddStep, weight)) << 2) & 0xff00ff00)
  );
}
