import TgaLoader from 'tga-js';
import type { SampleImage } from '../../../core/codecs/sample-image.ts';
import { ByteReader } from '../../../core/io/byte-reader.ts';
import { InputError } from '../../../core/io/errors.ts';
import { MAX_IMAGE_SIZE } from './sharp-decoder.ts';

const HEADER_BYTES = 18;
const RUN_LENGTH_FLAG = 8;
const ALPHA_BITS_MASK = 0xf;

export function decodeTga(bytes: Uint8Array): SampleImage {
  const reader = new ByteReader(bytes);
  const [width, height] = [reader.seek(0x0c).u16(), reader.u16()];
  const [bitsPerPixel, descriptor] = [reader.u8(), reader.u8()];
  if (Math.max(width, height) > MAX_IMAGE_SIZE)
    throw new InputError(`image size ${width}x${height} exceeds the limit of ${MAX_IMAGE_SIZE} per axis`);
  requireAllPixels(bytes, width * height, Math.ceil(bitsPerPixel / 8));
  const loader = new TgaLoader();
  loader.load(bytes);
  const data = new Uint8Array(4 * width * height);
  loader.getImageData({ width, height, data });
  // A fourth channel that is zero throughout, and is not declared as alpha, is padding.
  if ((descriptor & ALPHA_BITS_MASK) === 0 && data.every((sample, offset) => offset % 4 < 3 || sample === 0))
    for (let offset = 3; offset < data.length; offset += 4) data[offset] = 255;
  return { width, height, data };
}

/** The library reads a truncated file as black, which would import a half-saved image as paint. */
function requireAllPixels(bytes: Uint8Array, pixelCount: number, pixelBytes: number): void {
  const [idBytes, hasPalette, imageType] = bytes;
  const paletteBytes = hasPalette ? new ByteReader(bytes).seek(0x05).u16() * Math.ceil(bytes[0x07] / 8) : 0;
  let offset = HEADER_BYTES + idBytes + paletteBytes;
  let remainingCount = pixelCount;
  while (remainingCount > 0 && offset < bytes.length) {
    const packet = imageType & RUN_LENGTH_FLAG ? bytes[offset++] : undefined;
    const count = packet === undefined ? pixelCount : (packet & 0x7f) + 1;
    offset += (packet !== undefined && packet & 0x80 ? 1 : count) * pixelBytes;
    remainingCount -= count;
  }
  if (remainingCount > 0 || offset > bytes.length)
    throw new InputError(`TGA is truncated: ${bytes.length} bytes do not hold ${pixelCount} pixels`);
}
