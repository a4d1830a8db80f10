import { decodePngSamples } from '../../core/codecs/png-decoder.ts';
import type { Raster } from '../../core/codecs/raster.ts';
import { convertToSrgb } from '../../core/image/colour-encoding.ts';
import { readPngEncoding } from '../../core/image/png-colour.ts';
import { InputError, withFileContext } from '../../core/io/errors.ts';

export function decodeFileToBitmap(file: File): Promise<ImageBitmap> {
  return createImageBitmap(file).catch(() =>
    Promise.reject(
      new InputError('the browser cannot decode this file as an image; use PNG, WebP or JPEG', file.name),
    ),
  );
}

/** Returns sRGB. The browser applies ICC profiles, but PNG's other colour chunks are converted as in an import. */
export async function decodeFileToRaster(file: File): Promise<Raster> {
  const bytes = new Uint8Array(await file.arrayBuffer());
  const encoding = withFileContext(file.name, () => readPngEncoding(bytes));
  if (typeof encoding === 'object')
    return withFileContext(file.name, () => convertToSrgb(decodePngSamples(bytes), encoding));
  const bitmap = await decodeFileToBitmap(file);
  const { width, height } = bitmap;
  const context = new OffscreenCanvas(width, height).getContext('2d') as OffscreenCanvasRenderingContext2D;
  context.drawImage(bitmap, 0, 0);
  return {
    format: 'rgba8',
    width,
    height,
    data: new Uint8Array(context.getImageData(0, 0, width, height).data.buffer),
  };
}
