/** Computes a rule's colour and weight for a block of texels. */
import type { Rule } from '../documents/rule-file.ts';
import { LINEAR_BY_SRGB_BYTE, linearToSrgbFast, srgbToLinearFast } from '../image/srgb.ts';
import { saturate } from '../math/vectors.ts';
import { getBandGain } from './bands.ts';
import { type Area, getStepCount, samplePlane, type TexelBlock } from './cell-planes.ts';
import { getAdjustmentMatrix, parseSrgbHex } from './colour-maths.ts';
import { sampleColourTable } from './colour-table.ts';
import { applyCubeLut } from './cube-lut.ts';
import type { RuleFileReader, RuleInputs } from './rule-inputs.ts';
import { getFeatheredWeight, needsGroundFields } from './selection.ts';

export interface RuleContext {
  readonly area: Area;
  readonly inputs: RuleInputs;
  readonly readFile: RuleFileReader;
}

/** Changes a linear RGBA colour in place. Alpha starts at 1, and scales the rule's weight. */
export type ColourOperation = (colour: Float64Array, column: number, row: number) => void;

/**
 * Returns the weight of `rule` at each texel of `block`, from 0 to 1.
 *
 * @param below The linear colour below the rule, with `stride` floats per texel.
 */
export async function computeRuleWeights(
  rule: Rule,
  { area, inputs }: RuleContext,
  block: TexelBlock,
  below: Float32Array,
  stride: number,
): Promise<Float32Array> {
  const { cells, where = {} } = rule;
  const weights =
    cells || where.layer || needsGroundFields(where)
      ? samplePlane(await inputs.readSelection(rule, area, getStepCount(area, block)), area, block)
      : new Float32Array(below.length / stride).fill(255);
  for (let texel = 0; texel < weights.length; texel++) weights[texel] = saturate(weights[texel] / 255);
  if (!where.colour) return weights;
  const { near, deltaE } = where.colour;
  const table = await inputs.readDistanceTable(near);
  const [colour, distance] = [new Float64Array(3), new Float64Array(1)];
  const featherWidth = (where.feather ?? 0) * deltaE;
  for (let texel = 0; texel < weights.length; texel++) {
    if (weights[texel] === 0) continue;
    for (let channel = 0; channel < 3; channel++)
      colour[channel] = linearToSrgbFast(below[stride * texel + channel]);
    sampleColourTable(table, colour, distance);
    weights[texel] *= getFeatheredWeight(deltaE - distance[0], featherWidth);
  }
  return weights;
}

/** Returns `undefined` if the rule has nothing to do in this area. */
export async function createColourOperation(
  { apply: { fill, texture, adjust, lut } }: Rule,
  { area, inputs, readFile }: RuleContext,
  { xs, zs, texelMetres }: TexelBlock,
): Promise<ColourOperation | undefined> {
  if (fill) {
    const [red, green, blue] = Array.from(parseSrgbHex(fill), (byte) => LINEAR_BY_SRGB_BYTE[byte]);
    return (colour) => {
      colour[0] = red;
      colour[1] = green;
      colour[2] = blue;
    };
  }
  if (texture) {
    const image = await inputs.readTexture(texture.image, readFile);
    const scale = 1 / texture.repeatMetres;
    return (colour, column, row) =>
      image.sample(scale * xs[column], -scale * zs[row], scale * texelMetres, colour);
  }
  if (adjust) {
    const matrix = getAdjustmentMatrix(adjust);
    return (colour) => {
      const red = colour[0];
      const green = colour[1];
      const blue = colour[2];
      for (let row = 0; row < 3; row++)
        colour[row] = matrix[3 * row] * red + matrix[3 * row + 1] * green + matrix[3 * row + 2] * blue;
    };
  }
  if (lut) {
    const table = await inputs.readLut(lut, readFile);
    return (colour) => {
      for (let channel = 0; channel < 3; channel++) colour[channel] = linearToSrgbFast(colour[channel]);
      applyCubeLut(table, colour);
      for (let channel = 0; channel < 3; channel++)
        colour[channel] = srgbToLinearFast(saturate(colour[channel]));
    };
  }
  const { luminance, green } = await inputs.readBands(area);
  if (!luminance && !green) return undefined;
  const [luminanceGains, greenGains] = [luminance, green].map((bands) =>
    zs.map((z) => (bands ? getBandGain(bands, z, texelMetres) : 1)),
  );
  return (colour, _, row) => {
    for (let channel = 0; channel < 3; channel++) colour[channel] /= luminanceGains[row];
    colour[1] /= greenGains[row];
  };
}
