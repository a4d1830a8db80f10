/** Compresses a tile's three layers into their stored form. */
import { LzmaCompressor } from '@napi-rs/lzma';
import { type Fields, pack, u8, u32, zeros } from '../../../core/io/byte-writer.ts';
import { computeTileCrc, PLANE_BYTES, TILE_BYTES } from '../../../core/vtex/tile.ts';

export interface PackedTile {
  readonly stored: Uint8Array;
  readonly crc: number;
}

/** A `.lzma` file starts with its properties, its dictionary size and its length. */
const LZMA_HEADER_BYTES = 13;

async function compress(bytes: Uint8Array): Promise<{ properties: number; stream: Uint8Array }> {
  const compressor = new LzmaCompressor({ preset: 1 });
  const file = pack(compressor.update(bytes), await compressor.finish());
  return { properties: file[0], stream: file.subarray(LZMA_HEADER_BYTES) };
}

function encodeTileHeader(mode: number, properties = 0): Fields {
  return [u8(properties), u32(1 << 16, TILE_BYTES | (mode << 24))];
}

/** Mode 16's three streams: colour selectors, alpha selectors, and colour then alpha endpoints. */
function splitPlanes(tile: Uint8Array): Uint8Array[] {
  const [colourSelectors, alphaSelectors, endpoints] = PLANE_BYTES.map(zeros);
  const blockCount = TILE_BYTES / 16;
  const gather = (plane: Uint8Array, blockOffset: number, length: number): void => {
    for (let block = 0, planeOffset = 0; block < blockCount; block++)
      for (let byte = 0; byte < length; byte++) plane[planeOffset++] = tile[16 * block + blockOffset + byte];
  };
  gather(colourSelectors, 12, 4);
  gather(alphaSelectors, 2, 6);
  gather(endpoints, 8, 4);
  gather(endpoints.subarray(4 * blockCount), 0, 2);
  return [colourSelectors, alphaSelectors, endpoints];
}

/** Packs three BC3 layers. */
export async function packTile(tile: Uint8Array, mode: 1 | 13 | 15 | 16 = 16): Promise<PackedTile> {
  const crc = computeTileCrc(tile);
  if (mode === 13) return { crc, stored: pack(encodeTileHeader(mode), tile) };
  const compressed = await Promise.all((mode === 16 ? splitPlanes(tile) : [tile]).map(compress));
  const streams = compressed.map(({ stream }) => stream);
  if (mode !== 16) return { crc, stored: pack(encodeTileHeader(mode, compressed[0].properties), streams) };
  return {
    crc,
    stored: pack(
      encodeTileHeader(mode),
      u8(...compressed.map(({ properties }) => properties)),
      streams,
      zeros(12),
    ),
  };
}
