/**
 * Block decoders for BC1 to BC5. Each writes 16 texels, RGBA from the lowest byte up.
 * Hardware may round interpolated values either way; these round down.
 */
import { expandTo8Bits } from './bc7-modes.ts';

const OPAQUE = 0xff << 24;
/** Flipping this bit turns a signed endpoint into an unsigned one of the same order. */
export const SIGN_BIT = 0x80;
const palette = new Int32Array(8);

export function decodeBc1Block(data: Uint8Array, blockOffset: number, texels: Int32Array): void {
  decodeColours(data, blockOffset, texels, true);
}

export function decodeBc2Block(data: Uint8Array, blockOffset: number, texels: Int32Array): void {
  decodeColours(data, blockOffset + 8, texels, false);
  for (let texel = 0; texel < 16; texel++) {
    const alpha = (data[blockOffset + (texel >> 1)] >> (4 * (texel & 1))) & 15;
    texels[texel] = (texels[texel] & ~OPAQUE) | (expandTo8Bits(alpha, 4) << 24);
  }
}

export function decodeBc3Block(data: Uint8Array, blockOffset: number, texels: Int32Array): void {
  decodeColours(data, blockOffset + 8, texels, false);
  decodeChannel(data, blockOffset, texels, 24);
}

export function decodeBc4Block(data: Uint8Array, blockOffset: number, texels: Int32Array, signBit = 0): void {
  decodeChannel(data, blockOffset, texels.fill(OPAQUE), 0, signBit);
}

export function decodeBc5Block(data: Uint8Array, blockOffset: number, texels: Int32Array, signBit = 0): void {
  decodeBc4Block(data, blockOffset, texels, signBit);
  decodeChannel(data, blockOffset + 8, texels, 8, signBit);
}

/** 16-bit fixed-point reciprocals, for exact integer division of values up to 7 x 255. */
const [RECIPROCAL_3, RECIPROCAL_5, RECIPROCAL_7] = [3, 5, 7].map((divisor) => Math.ceil(0x10000 / divisor));

function decodeColours(
  data: Uint8Array,
  offset: number,
  texels: Int32Array,
  allowsPunchThrough: boolean,
): void {
  const colour0 = data[offset] | (data[offset + 1] << 8);
  const colour1 = data[offset + 2] | (data[offset + 3] << 8);
  const a = expandRgb565(colour0);
  const b = expandRgb565(colour1);
  const isThreeColour = allowsPunchThrough && colour0 <= colour1;
  palette[0] = a;
  palette[1] = b;
  // The mean of each pair of bytes, with no carry between them.
  palette[2] = isThreeColour ? (a & b) + (((a ^ b) >> 1) & 0x7f7f7f) : interpolateOneThird(a, b);
  palette[3] = isThreeColour ? 0 : interpolateOneThird(b, a);
  for (let texel = 0; texel < 16; texel += 4) {
    const row = data[offset + 4 + (texel >> 2)];
    texels[texel] = palette[row & 3];
    texels[texel + 1] = palette[(row >> 2) & 3];
    texels[texel + 2] = palette[(row >> 4) & 3];
    texels[texel + 3] = palette[row >> 6];
  }
}

function expandRgb565(colour: number): number {
  return (
    expandTo8Bits(colour >> 11, 5) |
    (expandTo8Bits((colour >> 5) & 63, 6) << 8) |
    (expandTo8Bits(colour & 31, 5) << 16) |
    OPAQUE
  );
}

function interpolateOneThird(from: number, to: number): number {
  const redAndBlue = 2 * (from & 0xff00ff) + (to & 0xff00ff);
  const green = (2 * (from & 0xff00) + (to & 0xff00)) >> 8;
  return (
    (Math.imul(redAndBlue & 0xffff, RECIPROCAL_3) >> 16) |
    ((Math.imul(green, RECIPROCAL_3) >> 8) & 0xff00) |
    (Math.imul(redAndBlue >> 16, RECIPROCAL_3) & 0xff0000) |
    OPAQUE
  );
}

/** Replaces one channel of the texels from an 8-byte block of two endpoints and 3-bit indices. */
function decodeChannel(
  data: Uint8Array,
  offset: number,
  texels: Int32Array,
  shift: number,
  signBit = 0,
): void {
  const endpoint0 = data[offset] ^ signBit;
  const endpoint1 = data[offset + 1] ^ signBit;
  const steps = endpoint0 > endpoint1 ? 7 : 5;
  const reciprocal = endpoint0 > endpoint1 ? RECIPROCAL_7 : RECIPROCAL_5;
  palette[0] = endpoint0 << shift;
  palette[1] = endpoint1 << shift;
  palette[6] = 0;
  palette[7] = 255 << shift;
  for (let step = 1, sum = endpoint0 * steps; step < steps; step++) {
    sum += endpoint1 - endpoint0;
    palette[step + 1] = (Math.imul(sum, reciprocal) >> 16) << shift;
  }
  const otherChannelsMask = ~(255 << shift);
  for (let texel = 0, indices = 0; texel < 16; texel += 4, indices >>= 12) {
    const from = offset + 2 + 3 * (texel >> 3);
    if ((texel & 4) === 0) indices = data[from] | (data[from + 1] << 8) | (data[from + 2] << 16);
    texels[texel] = (texels[texel] & otherChannelsMask) | palette[indices & 7];
    texels[texel + 1] = (texels[texel + 1] & otherChannelsMask) | palette[(indices >> 3) & 7];
    texels[texel + 2] = (texels[texel + 2] & otherChannelsMask) | palette[(indices >> 6) & 7];
    texels[texel + 3] = (texels[texel + 3] & otherChannelsMask) | palette[(indices >> 9) & 7];
  }
}
