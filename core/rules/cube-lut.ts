/** Adobe's Cube LUT format, and DaVinci Resolve's variant, in which a 1D table may precede a 3D one. */

import { InputError } from '../io/errors.ts';
import { saturate } from '../math/vectors.ts';
import { type ColourTable, sampleColourTable } from './colour-table.ts';

/** The inputs that map to a table's first and last entries, for each channel. */
interface Domain {
  min: readonly number[];
  max: readonly number[];
}

export interface CubeLut {
  /** RGB triples. */
  readonly curves?: { readonly domain: Domain; readonly values: Float32Array } | undefined;
  readonly cube?: { readonly domain: Domain; readonly table: ColourTable } | undefined;
}

/** The 1D limit is the specification's. The 3D one is ours: grading tools write at most 65. */
const MAX_SIZES = { LUT_1D_SIZE: 65_536, LUT_3D_SIZE: 129 };

export function parseCubeLut(bytes: Uint8Array): CubeLut {
  const sizes = { LUT_1D_SIZE: 0, LUT_3D_SIZE: 0 };
  const [curveDomain, cubeDomain] = [0, 1].map((): Domain => ({ min: [0, 0, 0], max: [1, 1, 1] }));
  const values: number[] = [];
  for (const [index, line] of new TextDecoder()
    .decode(bytes)
    .split(/\r\n?|\n/)
    .entries()) {
    const words = line.replace(/#.*/, '').trim().split(/\s+/);
    const keyword = words[0].toUpperCase();
    const readNumbers = (count: number, firstWord = 1): number[] => {
      const numbers = words.slice(firstWord).map((word) => Math.fround(Number(word)));
      if (numbers.length === count && numbers.every(Number.isFinite)) return numbers;
      throw new InputError(
        `line ${index + 1}: expected ${count} numbers, found "${line.trim().slice(0, 40)}"`,
      );
    };
    if (/^[-+.\d]/.test(keyword)) values.push(...readNumbers(3, 0));
    else if (keyword === 'LUT_1D_SIZE' || keyword === 'LUT_3D_SIZE') {
      const [size] = readNumbers(1);
      if (!Number.isInteger(size) || size < 2 || size > MAX_SIZES[keyword])
        throw new InputError(`line ${index + 1}: ${keyword} is ${size}; expected 2 to ${MAX_SIZES[keyword]}`);
      sizes[keyword] = size;
    } else if (keyword === 'DOMAIN_MIN') curveDomain.min = cubeDomain.min = readNumbers(3);
    else if (keyword === 'DOMAIN_MAX') curveDomain.max = cubeDomain.max = readNumbers(3);
    else if (keyword === 'LUT_1D_INPUT_RANGE' || keyword === 'LUT_3D_INPUT_RANGE') {
      const [min, max] = readNumbers(2).map((value) => [value, value, value]);
      Object.assign(keyword === 'LUT_1D_INPUT_RANGE' ? curveDomain : cubeDomain, { min, max });
    }
  }
  const { LUT_1D_SIZE: curveSize, LUT_3D_SIZE: size } = sizes;
  if (curveSize + size === 0) throw new InputError('not a .cube file: it has no LUT_3D_SIZE or LUT_1D_SIZE');
  if (values.length !== 3 * (curveSize + size ** 3))
    throw new InputError(`table has ${values.length / 3} rows; its size requires ${curveSize + size ** 3}`);
  for (const { min, max } of [curveDomain, cubeDomain])
    if (min.some((value, channel) => value >= max[channel]))
      throw new InputError(`domain minimum ${min} is not below its maximum ${max}`);
  const table = Float32Array.from(values);
  return {
    curves: curveSize > 0 ? { domain: curveDomain, values: table.subarray(0, 3 * curveSize) } : undefined,
    cube:
      size > 0
        ? { domain: cubeDomain, table: { size, channelCount: 3, values: table.subarray(3 * curveSize) } }
        : undefined,
  };
}

function normalise(colour: Float64Array, { min, max }: Domain): void {
  for (let channel = 0; channel < 3; channel++)
    colour[channel] = saturate((colour[channel] - min[channel]) / (max[channel] - min[channel]));
}

/** Transforms `colour` in place. */
export function applyCubeLut({ curves, cube }: CubeLut, colour: Float64Array): void {
  if (curves) {
    const { domain, values } = curves;
    const last = values.length / 3 - 1;
    normalise(colour, domain);
    for (let channel = 0; channel < 3; channel++) {
      const row = Math.min((colour[channel] * last) | 0, last - 1);
      const low = values[3 * row + channel];
      colour[channel] = low + (values[3 * row + 3 + channel] - low) * (colour[channel] * last - row);
    }
  }
  if (cube) {
    normalise(colour, cube.domain);
    sampleColourTable(cube.table, colour, colour);
  }
}
