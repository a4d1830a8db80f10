/** Decoding with sharp, and colour conversion through its ICC engine. */
import { deflateSync } from 'node:zlib';
import { encode } from 'fast-png';
import sharp from 'sharp';
import { insertPngChunk } from '../../../core/codecs/png.ts';
import type { SampleImage } from '../../../core/codecs/sample-image.ts';
import { pack, text, zeros } from '../../../core/io/byte-writer.ts';

/** Our limit: 1 GiB once decoded. */
export const MAX_IMAGE_SIZE = 16_384;

/** Decodes at the stored depth, with the EXIF orientation applied. `appliesProfile` converts to sRGB, at 8 bits. */
export async function decodeWithSharp(bytes: Uint8Array, appliesProfile: boolean): Promise<SampleImage> {
  const image = sharp(bytes, {
    limitInputPixels: MAX_IMAGE_SIZE ** 2,
    autoOrient: true,
    ignoreIcc: !appliesProfile,
  });
  const is16Bit = !appliesProfile && (await image.metadata()).depth === 'ushort';
  // Without an output profile, sharp leaves a 16-bit image in its P3 working space.
  if (appliesProfile) image.withIccProfile('srgb', { attach: false });
  const { data, info } = await image
    .toColourspace(is16Bit ? 'rgb16' : 'srgb')
    .ensureAlpha()
    .raw({ depth: is16Bit ? 'ushort' : 'uchar' })
    .toBuffer({ resolveWithObject: true });
  const { width, height } = info;
  return {
    width,
    height,
    data: new (is16Bit ? Uint16Array : Uint8Array)(
      data.buffer as ArrayBuffer,
      data.byteOffset,
      4 * width * height,
    ),
  };
}

/** Converts `image` from `profile` to sRGB. sharp takes an input profile only from a file, so this wraps it in a PNG. */
export function applyProfile(image: SampleImage, profile: Uint8Array): Promise<SampleImage> {
  const { width, height, data } = image;
  const png = encode(
    { width, height, data, depth: data instanceof Uint16Array ? 16 : 8 },
    { zlib: { level: 0 } },
  );
  return decodeWithSharp(
    insertPngChunk(png, 'iCCP', pack(text('icc'), zeros(2), deflateSync(profile))),
    true,
  );
}

/** Returns whether `profile` is one of the many variants of sRGB, which differ only by rounding. */
export async function isSrgbProfile(profile: Uint8Array): Promise<boolean> {
  if (new TextDecoder().decode(profile.subarray(0x10, 0x14)) !== 'RGB ') return false;
  const levels = [8, 24, 64, 128, 192];
  const colours = levels.flatMap((level) => [
    [level, level, level, 255],
    ...[0, 1, 2].map((channel) => [level, level, level, 255].with(channel, 1.25 * level)),
  ]);
  const data = Uint8Array.from(colours.flat());
  const converted = await applyProfile({ width: colours.length, height: 1, data }, profile);
  return data.every((sample, offset) => Math.abs(sample - converted.data[offset]) <= 1);
}
