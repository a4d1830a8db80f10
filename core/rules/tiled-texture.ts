import type { Raster } from '../codecs/raster.ts';
import { LINEAR_BY_SRGB_BYTE } from '../image/srgb.ts';
import { floorMod } from '../shading/weight-spans.ts';

/** Our choice: the size of a whole cell at the finest tier. */
export const MAX_TEXTURE_SIZE = 2048;

/** A lower alpha is rounding error in the table. */
const MIN_ALPHA = 1e-4;

/** A repeating image. Box-filters it exactly at any footprint, from a summed-area table of premultiplied linear RGBA. */
export class TiledTexture {
  readonly #width: number;
  readonly #height: number;
  /** `(width + 1) x (height + 1)` entries. */
  readonly #sums: Float64Array;

  constructor({ width, height, data }: Omit<Raster, 'format'>) {
    this.#width = width;
    this.#height = height;
    const stride = 4 * (width + 1);
    const sums = new Float64Array(stride * (height + 1));
    for (let y = 0, source = 0; y < height; y++)
      for (let x = 0, entry = (y + 1) * stride + 4; x < width; x++)
        for (let channel = 0; channel < 4; channel++, source++, entry++) {
          const value = (channel < 3 ? LINEAR_BY_SRGB_BYTE[data[source]] : 1) * (data[source | 3] / 255);
          sums[entry] = value + sums[entry - 4] + sums[entry - stride] - sums[entry - stride - 4];
        }
    this.#sums = sums;
  }

  get byteLength(): number {
    return this.#sums.byteLength;
  }

  /**
   * Writes the mean linear colour and alpha over a square. One smaller than a pixel interpolates bilinearly. `u`, `v`
   * and `footprint` are all in image widths.
   */
  sample(u: number, v: number, footprint: number, output: Float64Array): void {
    const size = Math.max(footprint * this.#width, 1);
    const left = floorMod(u * this.#width - size / 2, this.#width);
    const top = floorMod(v * this.#width - size / 2, this.#height);
    const weight = 1 / (size * size);
    output.fill(0);
    this.#addRepeatedSum(left + size, top + size, weight, output);
    this.#addRepeatedSum(left, top + size, -weight, output);
    this.#addRepeatedSum(left + size, top, -weight, output);
    this.#addRepeatedSum(left, top, weight, output);
    if (output[3] < MIN_ALPHA) output.fill(0);
    else for (let channel = 0; channel < 3; channel++) output[channel] /= output[3];
  }

  /** Adds the integral from the origin to (`x`, `y`), which may span several repeats. */
  #addRepeatedSum(x: number, y: number, weight: number, output: Float64Array): void {
    const [width, height] = [this.#width, this.#height];
    const columns = Math.floor(x / width);
    const rows = Math.floor(y / height);
    this.#addSum(x - columns * width, y - rows * height, weight, output);
    if (columns > 0) this.#addSum(width, y - rows * height, weight * columns, output);
    if (rows > 0) this.#addSum(x - columns * width, height, weight * rows, output);
    if (columns > 0 && rows > 0) this.#addSum(width, height, weight * columns * rows, output);
  }

  #addSum(x: number, y: number, weight: number, output: Float64Array): void {
    const sums = this.#sums;
    const stride = 4 * (this.#width + 1);
    const column = Math.min(x | 0, this.#width - 1);
    const row = Math.min(y | 0, this.#height - 1);
    for (let channel = 0, entry = row * stride + 4 * column; channel < 4; channel++, entry++) {
      const upper = sums[entry] + (sums[entry + 4] - sums[entry]) * (x - column);
      const lower = sums[entry + stride] + (sums[entry + stride + 4] - sums[entry + stride]) * (x - column);
      output[channel] += weight * (upper + (lower - upper) * (y - row));
    }
  }
}
