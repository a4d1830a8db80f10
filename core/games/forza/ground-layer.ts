/**
 * Ground layers: `.dxt` for diffuse and roughness, and `.hqdxt` for heights. A `top` file holds the records of
 * rings 0 and 1, and a `chain` file those of rings 2 to 6. The layout is observed.
 */
import { ByteReader, formatHex } from '../../io/byte-reader.ts';
import { InputError } from '../../io/errors.ts';
import type { PaletteImage } from '../../shading/splat.ts';

export const LAYER_VERSION = 112;
export const LAYER_FLAGS = { diffuse: 0x20, roughness: 0x80, height: 0x500, top: 0x4, chain: 0x2 } as const;
export const LAYER_PARTS = {
  top: { firstRing: 0, recordCount: 2 },
  chain: { firstRing: 2, recordCount: 5 },
} as const;
export type LayerPart = keyof typeof LAYER_PARTS;

/** Endpoints index the palette by one byte. */
const MAX_PALETTE_SIZE = 256;
/** Our limit. The widest real record has 2,048 texels. */
const MAX_RECORD_WIDTH = 8192;

export interface HeightRecord {
  readonly width: number;
  /** One byte for each texel, except in ring 0, whose two-bit coding is unknown. */
  readonly data: Uint8Array;
}

/** Parses a diffuse or roughness file. The records' arrays are views of `bytes`. */
export function parseColourLayer(bytes: Uint8Array, part: LayerPart): PaletteImage[] {
  const reader = new ByteReader(bytes);
  const palette = readHeader(reader, part, ['diffuse', 'roughness']);
  return readRecords(reader, part, (width, ring) => {
    const selectors = readSection(reader, width ** 2 / 4, `selectors of record ${ring}`);
    const endpoints = readSection(reader, width ** 2 / 8, `endpoints of record ${ring}`);
    for (let index = 0; palette.length < MAX_PALETTE_SIZE && index < endpoints.length; index++) {
      if (endpoints[index] >= palette.length) {
        throw new InputError(
          `record ${ring} uses palette index ${endpoints[index]}; the palette has ${palette.length} colours`,
        );
      }
    }
    return { width, palette, endpoints, selectors };
  });
}

/** The records' arrays are views of `bytes`. */
export function parseHeightLayer(bytes: Uint8Array, part: LayerPart): HeightRecord[] {
  const reader = new ByteReader(bytes);
  readHeader(reader, part, ['height']);
  return readRecords(reader, part, (width, ring) => ({
    width,
    data: readSection(reader, width ** 2 / (ring === 0 ? 4 : 1), `heights of record ${ring}`),
  }));
}

/** Returns the palette. */
function readHeader(
  reader: ByteReader,
  part: LayerPart,
  expectedMaps: readonly (keyof typeof LAYER_FLAGS)[],
): Uint32Array {
  const version = reader.u32();
  if (version !== LAYER_VERSION)
    throw new InputError(`layer version ${version} is unknown; ${LAYER_VERSION} is supported`);
  const flags = reader.u32();
  if (!(flags & LAYER_FLAGS[part]) || !expectedMaps.some((map) => flags & LAYER_FLAGS[map]))
    throw new InputError(
      `flags ${formatHex(flags)} are not those of a ${expectedMaps.join(' or ')} ${part} file`,
    );
  reader.str32();
  const paletteSize = reader.u32();
  if (paletteSize > MAX_PALETTE_SIZE)
    throw new InputError(`palette size ${paletteSize} exceeds the limit of ${MAX_PALETTE_SIZE}`);
  // The colours come as RGB565, and then widened to 8 bits, each followed by a third of itself.
  reader.skip(2 * paletteSize);
  return new Uint32Array(paletteSize).map(() => {
    const colour = reader.u32();
    reader.skip(4);
    return colour & 0xffffff;
  });
}

function readRecords<T>(
  reader: ByteReader,
  part: LayerPart,
  readRecord: (width: number, ring: number) => T,
): T[] {
  const { firstRing, recordCount } = LAYER_PARTS[part];
  const records = Array.from({ length: recordCount }, (_, index) => {
    const ring = firstRing + index;
    const width = reader.u32();
    if (width < 4 || width > MAX_RECORD_WIDTH || width % 4 !== 0) {
      throw new InputError(
        `width of record ${ring} is ${width}; expected a multiple of 4 up to ${MAX_RECORD_WIDTH}`,
      );
    }
    reader.skip(4);
    return readRecord(width, ring);
  });
  if (reader.remaining > 0)
    throw new InputError(
      `${reader.remaining} bytes follow the last record at offset ${formatHex(reader.position)}`,
    );
  return records;
}

function readSection(reader: ByteReader, expectedBytes: number, description: string): Uint8Array {
  const byteCount = reader.u32();
  if (byteCount !== expectedBytes)
    throw new InputError(`${description} take ${byteCount} bytes; expected ${expectedBytes}`);
  return reader.skip(4).bytes(byteCount);
}
