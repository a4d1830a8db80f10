/** Converts pixels from a stated transfer function and primaries to sRGB. */
import { inverse, Matrix } from 'ml-matrix';
import type { Raster } from '../codecs/raster.ts';
import { getMaxSample, type SampleImage, toRgba8 } from '../codecs/sample-image.ts';
import { encodeSrgbByte } from './srgb.ts';

/** CIE x and y of white, red, green and blue, in the order of PNG's `cHRM`. */
export type Chromaticities = readonly number[];

export interface ColourEncoding {
  /** Maps a sample from 0 to 1 to linear light. */
  readonly toLinear: (encoded: number) => number;
  readonly chromaticities: Chromaticities;
}

export const SRGB_CHROMATICITIES: Chromaticities = [0.3127, 0.329, 0.64, 0.33, 0.3, 0.6, 0.15, 0.06];

const BRADFORD_CONE_RESPONSE = [
  [0.8951, 0.2664, -0.1614],
  [-0.7502, 1.7135, 0.0367],
  [0.0389, -0.0685, 1.0296],
];

/** Returns the matrix from linear RGB to cone responses relative to white, which adapts between white points. */
function getConeMatrix(chromaticities: Chromaticities): Matrix {
  const [white, ...primaries] = [0, 2, 4, 6].map((index) => {
    const [x, y] = chromaticities.slice(index);
    return [x, y, 1 - x - y];
  });
  const bradford = new Matrix(BRADFORD_CONE_RESPONSE);
  const cones = bradford
    .mmul(new Matrix(primaries).transpose())
    .divColumnVector(bradford.mmul(Matrix.columnVector(white)));
  return cones.mulRowVector(inverse(cones).sum('row'));
}

/** Returns RGBA8, rounded once and clipped to the sRGB gamut. An 8-bit image is converted in place. */
export function convertToSrgb(image: SampleImage, encoding: ColourEncoding): Raster {
  const [samples, maxSample, raster] = [image.data, getMaxSample(image), toRgba8(image)];
  const { data } = raster;
  const linear = Float64Array.from({ length: maxSample + 1 }, (_, sample) =>
    encoding.toLinear(sample / maxSample),
  );
  const matrix = inverse(getConeMatrix(SRGB_CHROMATICITIES))
    .mmul(getConeMatrix(encoding.chromaticities))
    .to1DArray();
  for (let offset = 0; offset < data.length; offset += 4) {
    const red = linear[samples[offset]];
    const green = linear[samples[offset + 1]];
    const blue = linear[samples[offset + 2]];
    for (let row = 0; row < 3; row++)
      data[offset + row] = encodeSrgbByte(
        matrix[3 * row] * red + matrix[3 * row + 1] * green + matrix[3 * row + 2] * blue,
      );
  }
  return raster;
}
