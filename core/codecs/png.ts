/** The PNG encoder: 8 bits per channel, or 16 of grey, not interlaced, with the Up filter on every scanline. */
import { zlibSync } from 'fflate';
import { type Fields, pack, text, u8 } from '../io/byte-writer.ts';
import { crc32 } from './crc.ts';
import type { Raster } from './raster.ts';

/** Bytes per pixel in the source data and in the file. `rgb` drops the source's alpha. */
const COLOUR_TYPES = {
  grey: { code: 0, sourceStride: 1, channelCount: 1 },
  grey16: { code: 0, sourceStride: 2, channelCount: 2 },
  rgb: { code: 2, sourceStride: 4, channelCount: 3 },
  rgba: { code: 6, sourceStride: 4, channelCount: 4 },
} as const;

type PngImage = Pick<Raster, 'width' | 'height' | 'data'>;
type ColourType = keyof typeof COLOUR_TYPES;
type ZlibCompressor = (bytes: Uint8Array, options: { level: typeof ZLIB_LEVEL }) => Uint8Array;

const SIGNATURE = u8(0x89, 0x50, 0x4e, 0x47, 0x0d, 0x0a, 0x1a, 0x0a);
/** The offset after the signature and `IHDR`. */
const HEADER_END = 0x21;
const FILTER_UP = 2;
/** Our choice: terrain images are large and noisy, so higher levels cost time and save little. */
const ZLIB_LEVEL = 1;

/**
 * Encodes RGBA8 data, one byte per pixel for `grey`, or two, big-endian, for `grey16`.
 *
 * @param compress Defaults to fflate, which runs on every platform. Node's `deflateSync` is faster.
 */
export function encodePng(
  image: PngImage,
  colourType: ColourType = 'rgb',
  compress: ZlibCompressor = zlibSync,
): Uint8Array {
  const { code } = COLOUR_TYPES[colourType];
  return pack(
    SIGNATURE,
    encodeChunk('IHDR', [
      u32BigEndian(image.width),
      u32BigEndian(image.height),
      u8(colourType === 'grey16' ? 16 : 8, code, 0, 0, 0),
    ]),
    encodeChunk('IDAT', compress(filterScanlines(image, colourType), { level: ZLIB_LEVEL })),
    encodeChunk('IEND', []),
  );
}

/** Returns a copy of `png` with a chunk added after its header. */
export function insertPngChunk(png: Uint8Array, type: string, data: Uint8Array): Uint8Array {
  return pack(png.subarray(0, HEADER_END), encodeChunk(type, data), png.subarray(HEADER_END));
}

/** Returns each row as its filter type, then each byte's difference from the byte above it. */
function filterScanlines({ width, height, data }: PngImage, colourType: ColourType): Uint8Array {
  const { sourceStride, channelCount } = COLOUR_TYPES[colourType];
  const sourceRowBytes = width * sourceStride;
  const scanlines = new Uint8Array(height * (1 + width * channelCount));
  let previousRow: Uint8Array = new Uint8Array(sourceRowBytes);
  for (let y = 0, outputOffset = 0; y < height; y++) {
    const row = data.subarray(y * sourceRowBytes, (y + 1) * sourceRowBytes);
    scanlines[outputOffset++] = FILTER_UP;
    for (let pixelOffset = 0; pixelOffset < sourceRowBytes; pixelOffset += sourceStride)
      for (let offset = pixelOffset; offset < pixelOffset + channelCount; offset++)
        scanlines[outputOffset++] = row[offset] - previousRow[offset];
    previousRow = row;
  }
  return scanlines;
}

function encodeChunk(type: string, data: Fields): Fields {
  const typeAndData = pack(text(type), data);
  return [u32BigEndian(typeAndData.length - type.length), typeAndData, u32BigEndian(crc32(typeAndData))];
}

function u32BigEndian(value: number): Uint8Array {
  return u8(value >>> 24, value >>> 16, value >>> 8, value);
}
