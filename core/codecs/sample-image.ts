import type { Raster } from './raster.ts';

/** RGBA with straight alpha, at 8 or 16 bits per channel. */
export interface SampleImage {
  readonly width: number;
  readonly height: number;
  readonly data: Uint8Array | Uint16Array;
}

export function getMaxSample({ data }: SampleImage): number {
  return 256 ** data.BYTES_PER_ELEMENT - 1;
}

/**
 * Keeps each sample's high byte, which restores an 8-bit value whether an editor widened it by 257 or by 256.
 * An 8-bit image is returned without a copy.
 */
export function toRgba8({ width, height, data: samples }: SampleImage): Raster {
  if (!(samples instanceof Uint16Array)) return { format: 'rgba8', width, height, data: samples };
  const data = new Uint8Array(samples.length);
  for (let offset = 0; offset < data.length; offset++) data[offset] = samples[offset] >> 8;
  return { format: 'rgba8', width, height, data };
}
