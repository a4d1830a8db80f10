/** Texture filtering on the CPU, as the GPU does it: sRGB is decoded per texel, before anything is mixed. */
import {
  createBlankRaster,
  cropRaster,
  decodeRaster,
  getPackedTexel,
  type Raster,
} from '../codecs/raster.ts';
import { encodeSrgbByte, FRACTION_BY_BYTE, LINEAR_BY_SRGB_BYTE } from './srgb.ts';
import type { Sample, Swatch } from './swatch.ts';

/** A bilinear sample, clamped at the edges. */
export function sampleSwatch(swatch: Swatch, [u, v]: readonly [number, number]): Sample {
  const { width, height, isSrgb } = swatch;
  const x = Math.min(Math.max(u * width - 0.5, 0), width - 1);
  const y = Math.min(Math.max(v * height - 0.5, 0), height - 1);
  const sample: [number, number, number, number] = [0, 0, 0, 0];
  for (let row = Math.floor(y); row <= Math.ceil(y); row++) {
    for (let column = Math.floor(x); column <= Math.ceil(x); column++) {
      const weight = (1 - Math.abs(x - column)) * (1 - Math.abs(y - row));
      for (let channel = 0, word = getPackedTexel(swatch, column, row); channel < 4; channel++, word >>>= 8) {
        const byte = word & 0xff;
        sample[channel] += weight * (isSrgb && channel < 3 ? LINEAR_BY_SRGB_BYTE[byte] : byte / 255);
      }
    }
  }
  return sample;
}

/** An image's size, and the UV window that it covers: u and v of its top left corner, then of its bottom right. */
export interface SampleFrame {
  readonly width: number;
  readonly height: number;
  readonly window?: readonly [number, number, number, number];
}

/** Samples a frame bilinearly, a row per call, into one reused buffer. Only the blocks in the window are decoded. */
export function createRowSampler(
  swatch: Swatch,
  { width: columns, height: rows, window = [0, 0, 1, 1] }: SampleFrame,
): (row: number) => Float32Array {
  const getTexelCoordinates = (count: number, size: number, axis: number): Float64Array =>
    new Float64Array(count).map((_, n) =>
      Math.min(
        Math.max((window[axis] + ((n + 0.5) / count) * (window[axis + 2] - window[axis])) * size - 0.5, 0),
        size - 1,
      ),
    );
  const [xs, ys] = [
    getTexelCoordinates(columns, swatch.width, 0),
    getTexelCoordinates(rows, swatch.height, 1),
  ];
  const [left, top] = [xs[0] & ~3, ys[0] & ~3];
  const [right, bottom] = [
    Math.min((Math.ceil(xs[columns - 1]) | 3) + 1, swatch.width),
    Math.min((Math.ceil(ys[rows - 1]) | 3) + 1, swatch.height),
  ];
  const coversSwatch = right - left === swatch.width && bottom - top === swatch.height;
  const { width, data } = decodeRaster(
    coversSwatch ? swatch : cropRaster(swatch, left, top, right - left, bottom - top),
  );
  const decodeTable = swatch.isSrgb ? LINEAR_BY_SRGB_BYTE : FRACTION_BY_BYTE;
  const [mixedRow, samples] = [width + 1, columns].map((length) => new Float32Array(4 * length));
  const columnCoordinates = xs.map((x) => x - left);
  return (row) => {
    const y = ys[row] - top;
    mixRows(data, 4 * width * Math.floor(y), 4 * width * Math.ceil(y), y % 1, decodeTable, mixedRow);
    mixColumns(mixedRow, columnCoordinates, samples);
    return samples;
  };
}

/** `output` has one spare texel at its end. */
function mixRows(
  data: Uint8Array,
  upperOffset: number,
  lowerOffset: number,
  lowerWeight: number,
  decodeTable: Float64Array,
  output: Float32Array,
): void {
  const upperWeight = 1 - lowerWeight;
  for (let n = 0; n < output.length - 4; n += 4, upperOffset += 4, lowerOffset += 4) {
    output[n] = decodeTable[data[upperOffset]] * upperWeight + decodeTable[data[lowerOffset]] * lowerWeight;
    output[n + 1] =
      decodeTable[data[upperOffset + 1]] * upperWeight + decodeTable[data[lowerOffset + 1]] * lowerWeight;
    output[n + 2] =
      decodeTable[data[upperOffset + 2]] * upperWeight + decodeTable[data[lowerOffset + 2]] * lowerWeight;
    output[n + 3] =
      FRACTION_BY_BYTE[data[upperOffset + 3]] * upperWeight +
      FRACTION_BY_BYTE[data[lowerOffset + 3]] * lowerWeight;
  }
}

function mixColumns(row: Float32Array, coordinates: Float64Array, output: Float32Array): void {
  for (let column = 0, targetOffset = 0; column < coordinates.length; column++, targetOffset += 4) {
    const leftColumn = coordinates[column] | 0;
    const rightWeight = coordinates[column] - leftColumn;
    const leftWeight = 1 - rightWeight;
    const sourceOffset = 4 * leftColumn;
    output[targetOffset] = row[sourceOffset] * leftWeight + row[sourceOffset + 4] * rightWeight;
    output[targetOffset + 1] = row[sourceOffset + 1] * leftWeight + row[sourceOffset + 5] * rightWeight;
    output[targetOffset + 2] = row[sourceOffset + 2] * leftWeight + row[sourceOffset + 6] * rightWeight;
    output[targetOffset + 3] = row[sourceOffset + 3] * leftWeight + row[sourceOffset + 7] * rightWeight;
  }
}

/** Resizes to RGBA8 in the given encoding. The source is first halved in linear light, while at least twice the size. */
export function resizeSwatch(
  swatch: Swatch,
  width: number,
  height: number,
  { isSrgb, alphaIsRoot }: ChannelEncoding,
): Raster {
  let source: Raster = swatch;
  while (source.width >= 2 * width && source.height >= 2 * height)
    source = halveRaster(source, { isSrgb: swatch.isSrgb, alphaIsRoot });
  if (source.width === width && source.height === height && swatch.isSrgb === isSrgb)
    return decodeRaster(source);
  const resized = createBlankRaster('rgba8', width, height);
  const sampleRow = createRowSampler({ ...source, isSrgb: swatch.isSrgb }, { width, height });
  for (let row = 0, offset = 0; row < height; row++) {
    const samples = sampleRow(row);
    for (let n = 0; n < 4 * width; n++)
      resized.data[offset++] = isSrgb && (n & 3) < 3 ? encodeSrgbByte(samples[n]) : 255 * samples[n] + 0.5;
  }
  return resized;
}

/** Specifies which channels are not stored linearly. */
export interface ChannelEncoding {
  readonly isSrgb: boolean;
  /** True of a mainmap, whose alpha is squared to give the luminance. */
  readonly alphaIsRoot?: boolean | undefined;
}

/** The next mip, as RGBA8: each texel is the mean of four, in linear light. */
export function halveRaster(raster: Raster, { isSrgb, alphaIsRoot }: ChannelEncoding): Raster {
  const { width, height, data } = decodeRaster(raster);
  const half = createBlankRaster('rgba8', Math.max(width >> 1, 1), Math.max(height >> 1, 1));
  const right = width > 1 ? 4 : 0;
  const lowerOffset = height > 1 ? 4 * width : 0;
  const linear = LINEAR_BY_SRGB_BYTE;
  for (let y = 0, targetOffset = 0; y < half.height; y++) {
    for (let x = 0; x < half.width; x++) {
      for (
        let channel = 0, sourceOffset = 8 * (y * width + x);
        channel < 4;
        channel++, sourceOffset++, targetOffset++
      ) {
        const a = data[sourceOffset];
        const b = data[sourceOffset + right];
        const c = data[sourceOffset + lowerOffset];
        const d = data[sourceOffset + lowerOffset + right];
        if (channel < 3 && isSrgb)
          half.data[targetOffset] = encodeSrgbByte((linear[a] + linear[b] + linear[c] + linear[d]) / 4);
        else if (channel === 3 && alphaIsRoot)
          half.data[targetOffset] = Math.sqrt(a * a + b * b + c * c + d * d) / 2 + 0.5;
        // Ties round up and down alternately. Always rounding up would bias normals further at each level.
        else half.data[targetOffset] = (a + b + c + d + 1 + ((x + y) & 1)) >> 2;
      }
    }
  }
  return half;
}
