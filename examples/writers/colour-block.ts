/** A single-pass fit of 4 x 4 colour blocks, fast enough for the tens of millions of texels of the example. */
import { expandTo8Bits } from '../../core/codecs/bc7-modes.ts';
import { createBlankRaster, type Raster } from '../../core/codecs/raster.ts';

/** Red, green and blue, 0 to 255, for each of 16 texels in row order. */
export type ColourBlock = Float32Array;

/** The selector for each distance from the first endpoint, in thirds. */
export const SELECTOR_BY_THIRDS = Uint8Array.of(0, 2, 3, 1);

export function createColourBlock(): ColourBlock {
  return new Float32Array(48);
}

/** Copies one block of an RGBA8 image. Blocks are indexed in row order. */
export function loadColourBlock({ width, data }: Raster, blockIndex: number, block: ColourBlock): void {
  const origin = 4 * (Math.floor((4 * blockIndex) / width) * width + (blockIndex % (width / 4)));
  for (let texel = 0; texel < 16; texel++) {
    const offset = 4 * (origin + (texel >> 2) * width + (texel & 3));
    block[3 * texel] = data[offset];
    block[3 * texel + 1] = data[offset + 1];
    block[3 * texel + 2] = data[offset + 2];
  }
}

/** Returns 8-bit channels, with red in the lowest byte. */
export function expandRgb565(colour: number): number {
  return (
    expandTo8Bits(colour >> 11, 5) |
    (expandTo8Bits((colour >> 5) & 63, 6) << 8) |
    (expandTo8Bits(colour & 31, 5) << 16)
  );
}

function quantise(value: number, max: number): number {
  return (Math.min(Math.max(value, 0), 255) * (max / 255) + 0.5) | 0;
}

/** Returns two RGB565 colours, the greater in the low 16 bits, which selects BC1's four-colour mode. */
export function fitEndpoints(block: ColourBlock): number {
  // The axis joins two texels that are far apart: the farthest from texel 0, and the farthest from that one.
  const start = findFarthestTexel(block, 0);
  const end = findFarthestTexel(block, start);
  const first = getRgb565(block, start);
  const second = getRgb565(block, end);
  return Math.max(first, second) | (Math.min(first, second) << 16);
}

function getRgb565(block: ColourBlock, offset: number): number {
  return (
    (quantise(block[offset], 31) << 11) |
    (quantise(block[offset + 1], 63) << 5) |
    quantise(block[offset + 2], 31)
  );
}

function findFarthestTexel(block: ColourBlock, from: number): number {
  let farthest = from;
  for (let offset = 0, maxDistance = 0; offset < 48; offset += 3) {
    const red = block[offset] - block[from];
    const green = block[offset + 1] - block[from + 1];
    const blue = block[offset + 2] - block[from + 2];
    const distance = red * red + green * green + blue * blue;
    if (distance > maxDistance) {
      maxDistance = distance;
      farthest = offset;
    }
  }
  return farthest;
}

/** Returns the 16 two-bit selectors for two RGB565 endpoints, with texel 0 in the lowest bits. */
export function fitSelectors(block: ColourBlock, first: number, second: number): number {
  if (first === second) return 0;
  const start = expandRgb565(first);
  const end = expandRgb565(second);
  const red = (end & 255) - (start & 255);
  const green = ((end >> 8) & 255) - ((start >> 8) & 255);
  const blue = (end >> 16) - (start >> 16);
  const origin = red * (start & 255) + green * ((start >> 8) & 255) + blue * (start >> 16);
  const scale = 3 / (red * red + green * green + blue * blue);
  let selectors = 0;
  for (let texel = 0; texel < 16; texel++) {
    const projection = red * block[3 * texel] + green * block[3 * texel + 1] + blue * block[3 * texel + 2];
    const thirds = Math.min(Math.max((projection - origin) * scale + 0.5, 0), 3) | 0;
    selectors |= SELECTOR_BY_THIRDS[thirds] << (2 * texel);
  }
  return selectors;
}

/** Compresses an RGBA8 image whose width and height are multiples of 4. Alpha is ignored. */
export function encodeBc1(image: Raster): Raster {
  const encoded = createBlankRaster('bc1', image.width, image.height);
  const words = new Int32Array(encoded.data.buffer);
  const block = createColourBlock();
  for (let index = 0; 2 * index < words.length; index++) {
    loadColourBlock(image, index, block);
    const endpoints = fitEndpoints(block);
    words[2 * index] = endpoints;
    words[2 * index + 1] = fitSelectors(block, endpoints & 0xffff, endpoints >>> 16);
  }
  return encoded;
}
