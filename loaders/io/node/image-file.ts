import { deflateSync } from 'node:zlib';
import sharp from 'sharp';
import { encodePng } from '../../../core/codecs/png.ts';
import type { Raster } from '../../../core/codecs/raster.ts';
import { decodeScoreMask, requireImageSize } from '../../../core/compare/masks.ts';
import { readAllBytes } from '../../../core/io/byte-source.ts';
import { InputError, withFileContext } from '../../../core/io/errors.ts';
import type { PaintedImage } from '../../../core/repaint/find-paint.ts';
import { openDiskFile } from './disk-directory.ts';
import { type DecodeOptions, decodeImage } from './image-decoder.ts';

/**
 * Reads an image file as RGBA8, with its EXIF orientation applied.
 *
 * @param isData Skips the conversion from the file's colour space to sRGB.
 */
export async function readImageFile(path: string, isData = false): Promise<Raster> {
  return (await readPaintedImage(path, { isData })).raster;
}

export async function readPaintedImage(path: string, options: DecodeOptions): Promise<PaintedImage> {
  return decodeImage(await readAllBytes(await openDiskFile(path), 2 ** 31 - 1), path, options);
}

export async function decodeImageBytes(bytes: Uint8Array, path: string, isData = false): Promise<Raster> {
  return (await decodeImage(bytes, path, { isData })).raster;
}

/** Encodes an RGBA8 image without its alpha. WebP is lossy, and only for display. */
export async function encodeOpaqueImage(image: Raster, format: 'png' | 'webp' = 'png'): Promise<Uint8Array> {
  if (format === 'png') return encodePng(image, 'rgb', deflateSync);
  const { width, height, data } = image;
  return sharp(data, { raw: { width, height, channels: 4 } })
    .removeAlpha()
    .webp({ quality: 92, effort: 0, smartSubsample: false })
    .toBuffer();
}

/**
 * Returns 1 for each pixel that is scored, and 0 for the others.
 *
 * @param referenceName Names the image that `expectedSize` comes from, in the error message.
 */
export async function readMask(
  path: string,
  expectedSize: readonly number[],
  referenceName: string,
): Promise<Uint8Array> {
  const mask = await readImageFile(path);
  return withFileContext(path, () => {
    requireImageSize(mask, expectedSize, referenceName);
    const scoredPixels = decodeScoreMask(mask);
    if (!scoredPixels.includes(1))
      throw new InputError('the mask leaves no pixel to score; white is scored, and black is not');
    return scoredPixels;
  });
}
