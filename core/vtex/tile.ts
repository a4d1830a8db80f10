/** One stored vtex tile: a 9-byte header, then three BC3 layers in one of several packings. */

import { crc32 } from '../codecs/crc.ts';
import { decodeLzma } from '../codecs/lzma.ts';
import { cropRaster, type Raster } from '../codecs/raster.ts';
import { formatHex } from '../io/byte-reader.ts';
import { InputError } from '../io/errors.ts';

/** A stored tile's width and height in texels, borders included. Observed, like the rest of this file. */
export const TILE_TEXELS = 128;
export const LAYER_COUNT = 3;
export const LAYER_BYTES = TILE_TEXELS * TILE_TEXELS;
export const TILE_BYTES = LAYER_COUNT * LAYER_BYTES;
export const TILE_HEADER_BYTES = 9;

const BLOCK_COUNT = TILE_BYTES / 16;

/** Mode 16's streams, in stored order: colour selectors, alpha selectors, then all the endpoints. */
export const PLANE_BYTES = [4 * BLOCK_COUNT, 6 * BLOCK_COUNT, 6 * BLOCK_COUNT] as const;

const planes = PLANE_BYTES.map((length) => new Uint8Array(length));
const planeWords = planes.map((plane) => new Uint16Array(plane.buffer));

export function getTileLayer(tile: Uint8Array, layer: number): Uint8Array {
  return tile.subarray(layer * LAYER_BYTES, (layer + 1) * LAYER_BYTES);
}

/** A copy of one layer as an image, without its borders. It is BC3 if they are whole blocks, and otherwise RGBA8. */
export function createLayerRaster(layer: Uint8Array, border: number): Raster {
  const size = TILE_TEXELS - 2 * border;
  return cropRaster(
    { format: 'bc3', width: TILE_TEXELS, height: TILE_TEXELS, data: layer },
    border,
    border,
    size,
    size,
  );
}

/** The packing that a stored tile's header names. */
export function getTileMode(stored: Uint8Array): number | undefined {
  return stored[8];
}

const xorWords = new Int32Array(LAYER_BYTES / 4);
const xorBytes = new Uint8Array(xorWords.buffer);

/**
 * The XOR of the three layers' CRCs. A CRC is affine, so for an odd number of equally long inputs that is
 * the CRC of their XOR, at a third of the cost. `tile` must start on a 4-byte boundary.
 */
export function computeTileCrc(tile: Uint8Array): number {
  const words = new Int32Array(tile.buffer, tile.byteOffset, TILE_BYTES / 4);
  const stride = xorWords.length;
  for (let i = 0; i < stride; i++) xorWords[i] = words[i] ^ words[i + stride] ^ words[i + 2 * stride];
  return crc32(xorBytes);
}

/** Decodes a stored tile to its three layers, and checks them against the index's CRC. */
export function decodeTile(
  stored: Uint8Array,
  expectedCrc: number,
  decodeStream = decodeLzma,
): Uint8Array<ArrayBuffer> {
  const tile = unpackTile(stored, decodeStream);
  const crc = computeTileCrc(tile);
  if (crc !== expectedCrc) {
    // A damaged LZMA stream almost never decodes without an error.
    const cause =
      getTileMode(stored) === 13
        ? 'the tile is damaged'
        : 'the tile decodes cleanly, so its index row is wrong, or from another build';
    throw new InputError(
      `tile CRC is ${formatHex(crc)} but the index expects ${formatHex(expectedCrc)}: ${cause}`,
    );
  }
  return tile;
}

function unpackTile(stored: Uint8Array, decodeStream: typeof decodeLzma): Uint8Array<ArrayBuffer> {
  if (stored.length < TILE_HEADER_BYTES + 3)
    throw new InputError(
      `stored tile is only ${stored.length} bytes long; the minimum is ${TILE_HEADER_BYTES + 3}`,
    );
  const size = stored[5] | (stored[6] << 8) | (stored[7] << 16);
  const mode = getTileMode(stored);
  if (size !== TILE_BYTES) {
    throw new InputError(`tile header gives mode ${mode} and ${size} bytes; a tile has ${TILE_BYTES}`);
  }
  const tile = new Uint8Array(TILE_BYTES);
  switch (mode) {
    case 1:
    case 15:
      decodeStream(stored, TILE_HEADER_BYTES, stored[0], tile);
      return tile;
    case 13:
      if (stored.length < TILE_HEADER_BYTES + TILE_BYTES)
        throw new InputError(
          `mode 13 tile is truncated: ${stored.length} of ${TILE_HEADER_BYTES + TILE_BYTES} bytes`,
        );
      tile.set(stored.subarray(TILE_HEADER_BYTES, TILE_HEADER_BYTES + TILE_BYTES));
      return tile;
    case 16: {
      let streamOffset = TILE_HEADER_BYTES + planes.length;
      for (const [planeIndex, plane] of planes.entries()) {
        streamOffset = decodeStream(stored, streamOffset, stored[TILE_HEADER_BYTES + planeIndex], plane);
      }
      interleavePlanes(new Uint16Array(tile.buffer));
      return tile;
    }
    case 0:
      throw new InputError(
        'tile uses mode 0, whose coding has never been published, so it cannot be decoded',
      );
    default:
      throw new InputError(`mode ${mode} is unknown; 1, 13, 15 and 16 are supported`);
  }
}

function interleavePlanes(blocks: Uint16Array): void {
  const [colourSelectors, alphaSelectors, endpoints] = planeWords;
  for (let block = 0; block < BLOCK_COUNT; block++) {
    blocks[8 * block] = endpoints[2 * BLOCK_COUNT + block];
    blocks[8 * block + 1] = alphaSelectors[3 * block];
    blocks[8 * block + 2] = alphaSelectors[3 * block + 1];
    blocks[8 * block + 3] = alphaSelectors[3 * block + 2];
    blocks[8 * block + 4] = endpoints[2 * block];
    blocks[8 * block + 5] = endpoints[2 * block + 1];
    blocks[8 * block + 6] = colourSelectors[2 * block];
    blocks[8 * block + 7] = colourSelectors[2 * block + 1];
  }
}
