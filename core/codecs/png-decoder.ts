/** Decodes a mod's tiles on every platform. Colour chunks are ignored, since the values are data. */
import { convertIndexedToRgb, decode, hasPngSignature } from 'fast-png';
import { createDataView } from '../io/byte-reader.ts';
import { InputError, wrapLibraryErrors } from '../io/errors.ts';
import type { Raster } from './raster.ts';
import { getMaxSample, type SampleImage, toRgba8 } from './sample-image.ts';

type ImageSize = Pick<Raster, 'width' | 'height'>;

export function readPngSize(bytes: Uint8Array): ImageSize {
  if (bytes.length < 0x18 || !hasPngSignature(bytes)) throw new InputError('file is not a PNG');
  const view = createDataView(bytes);
  return { width: view.getUint32(0x10), height: view.getUint32(0x14) };
}

/** Returns RGBA8. The size is checked before anything is allocated. */
export function decodePng(bytes: Uint8Array, expected: ImageSize): Uint8Array {
  const { width, height } = readPngSize(bytes);
  if (width !== expected.width || height !== expected.height)
    throw new InputError(`image size is ${width}x${height}; expected ${expected.width}x${expected.height}`);
  return toRgba8(decodePngSamples(bytes)).data;
}

/** Returns RGBA at the file's depth. */
export function decodePngSamples(bytes: Uint8Array): SampleImage {
  const { width, height } = readPngSize(bytes);
  const samples = wrapLibraryErrors('cannot decode the PNG', () => {
    const image = decode(bytes);
    if (image.palette && image.channels === 1) return convertIndexedToRgb(image);
    if (image.depth < 8) throw new InputError(`bit depth is ${image.depth}; expected 8 or 16`);
    return image.data as SampleImage['data'];
  });
  const channelCount = samples.length / (width * height);
  if (channelCount === 4) return { width, height, data: samples };
  const data = new (samples instanceof Uint16Array ? Uint16Array : Uint8Array)(4 * width * height);
  const opaque = getMaxSample({ width, height, data });
  for (let offset = 0, source = 0; offset < data.length; offset += 4, source += channelCount) {
    for (let channel = 0; channel < 3; channel++)
      data[offset + channel] = samples[source + (channelCount === 3 ? channel : 0)];
    data[offset + 3] = channelCount === 2 ? samples[source + 1] : opaque;
  }
  return { width, height, data };
}
