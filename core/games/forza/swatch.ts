/** Textures: `.pb` in the archives, `.swatchbin` elsewhere. Each file is one quality tier. */

import { getRasterByteLength, type TexelFormat } from '../../codecs/raster.ts';
import type { Swatch, SwatchRef } from '../../image/swatch.ts';
import { ByteReader } from '../../io/byte-reader.ts';
import { InputError, withFileContext } from '../../io/errors.ts';
import { findBlob, parseBundle } from './bundle.ts';
import type { GameFile } from './catalogue.ts';
import { parseTierFromPath } from './names.ts';

export const FORMAT_BY_ENCODING: ReadonlyMap<number, TexelFormat> = new Map([
  [0, 'bc1'],
  [1, 'bc2'],
  [2, 'bc3'],
  [3, 'bc4'],
  [4, 'bc4s'],
  [5, 'bc5'],
  [6, 'bc5s'],
  [9, 'bc7'],
  [13, 'rgba8'],
  [19, 'r8'],
  [22, 'bc7'],
]);

export const CLAMP = 1;
/** Our limit. Terrain maps are at most 2,048 texels wide. */
const MAX_TEXTURE_SIZE = 8192;

/** Reads the largest mip of the first slice, which is all that a terrain tier holds. */
export function parseSwatch(bytes: Uint8Array): Swatch {
  const blob = findBlob(parseBundle(bytes), 'TXCB');
  const headerBytes = blob?.metadata('TXCH');
  if (!blob || !headerBytes) throw new InputError('not a texture: no TXCB blob with a TXCH header');
  if (blob.major > 1) {
    throw new InputError(
      `texture version ${blob.major}.${blob.minor} is not the PC's (0.0); console textures are tiled`,
    );
  }

  const header = new ByteReader(headerBytes);
  const width = header.seek(0x18).u32();
  const height = header.u32();
  const transcoding = header.seek(0x28).u32();
  const isSrgb = header.seek(0x30).u32() === 1;
  const wraps = header.u32() !== CLAMP;
  const sliceEncoding = header.seek(header.seek(0x38).u32()).u32();
  const storedBytes = header.seek(header.u32()).u32();
  const dataOffset = header.u32();

  if (transcoding === 1)
    throw new InputError('texture is run-length coded (transcoding 1), whose layout is unpublished');
  const encoding = transcoding === 0 ? sliceEncoding : transcoding - 2;
  const format = FORMAT_BY_ENCODING.get(encoding);
  if (!format) throw new InputError(`pixel encoding ${encoding} is not supported`);
  if (Math.min(width, height) < 1 || Math.max(width, height) > MAX_TEXTURE_SIZE) {
    throw new InputError(
      `texture size is ${width} x ${height}; width and height must be 1 to ${MAX_TEXTURE_SIZE}`,
    );
  }
  const byteLength = getRasterByteLength(format, width, height);
  if (storedBytes < byteLength) {
    throw new InputError(
      `${width} x ${height} ${format} needs ${byteLength} bytes, but the mip holds ${storedBytes}`,
    );
  }
  const data = new ByteReader(blob.data).seek(dataOffset).bytes(byteLength);
  return {
    format,
    width,
    height,
    isSrgb,
    wraps,
    data,
    container: { bytes, dataOffset: data.byteOffset - bytes.byteOffset },
  };
}

/** Returns a texture's tiers, coarsest first. */
export function createSwatchRefs(files: readonly GameFile[]): SwatchRef[] {
  return files
    .map(
      ({ path, read, archive, entry = 0 }): SwatchRef => ({
        path,
        slot: archive?.getSlot(entry),
        tier: parseTierFromPath(path),
        read: (signal) => read(signal).then((bytes) => withFileContext(path, () => parseSwatch(bytes))),
      }),
    )
    .sort((a, b) => a.tier - b.tier);
}

/** Returns the file that the swatch was read from, with its current blocks. */
export function serialiseSwatch({ container, data }: Swatch): Uint8Array {
  if (!container) throw new Error('only a swatch that was read from a file can be written back');
  const bytes = new Uint8Array(container.bytes);
  bytes.set(data, container.dataOffset);
  return bytes;
}
