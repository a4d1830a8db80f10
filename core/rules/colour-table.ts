import { saturate } from '../math/vectors.ts';

/** A function of RGB in 0 to 1, sampled on a cubic lattice. Red varies fastest, and blue slowest. */
export interface ColourTable {
  /** Lattice points along each axis. At least 2. */
  readonly size: number;
  readonly channelCount: number;
  readonly values: Float32Array;
}

/** Interpolates tetrahedrally, as the Cube LUT specification recommends: greys then depend on grey entries alone. */
export function sampleColourTable(
  { size, channelCount, values }: ColourTable,
  colour: ArrayLike<number>,
  output: Float64Array,
): void {
  const last = size - 1;
  const red = saturate(colour[0]) * last;
  const green = saturate(colour[1]) * last;
  const blue = saturate(colour[2]) * last;
  const x = Math.min(red | 0, last - 1);
  const y = Math.min(green | 0, last - 1);
  const z = Math.min(blue | 0, last - 1);
  const dx = red - x;
  const dy = green - y;
  const dz = blue - z;
  const strideY = channelCount * size;
  const strideZ = strideY * size;
  const max = Math.max(dx, dy, dz);
  const min = Math.min(dx, dy, dz);
  const middle = dx + dy + dz - max - min;
  // The tetrahedron's path from the cell's first corner to its last takes the axes in order of their fractions.
  const first = channelCount * x + strideY * y + strideZ * z;
  const fourth = first + channelCount + strideY + strideZ;
  const second = first + (dx === max ? channelCount : dy === max ? strideY : strideZ);
  const third = fourth - (dz === min ? strideZ : dy === min ? strideY : channelCount);
  for (let channel = 0; channel < channelCount; channel++)
    output[channel] =
      (1 - max) * values[first + channel] +
      (max - middle) * values[second + channel] +
      (middle - min) * values[third + channel] +
      min * values[fourth + channel];
}
