/** Per-channel error weights for re-encoding a block of each kind of map. The weights are our choice. */
import { toRadians } from '../math/camera.ts';
import type { BlockRule } from './encode-tile.ts';

function createWeightedRule(...weights: number[]): BlockRule {
  return (target, _, encode) => {
    target.channelWeights.set(weights);
    encode();
  };
}

/** The submap's alpha controls puddles. */
export const SUBMAP_RULE = createWeightedRule(1, 1.5, 0.75, 4);
/** The gloss map's channels other than roughness control wetness. */
export const ROUGHNESS_RULE = createWeightedRule(1, 2, 2, 2);
export const UNIFORM_RULE = createWeightedRule(1, 1, 1, 1);

/** Limit on the mean normal error over a tile's changed blocks. */
const MAX_NORMAL_ERROR_DEGREES = 0.45;
/** Maximum unused error budget that carries over to later blocks, in multiples of `MAX_NORMAL_ERROR_DEGREES`. */
const MAX_CARRIED_BLOCKS = 4;
/** Luminance weights relative to the normal's, in the order in which they are tried. */
const LUMINANCE_WEIGHTS = [1, 1 / 5, 1 / 24, 1 / 200, 1 / 20_000];

/**
 * A mainmap stores luminance and the normal in the same blocks. This rule gives luminance the highest weight that
 * keeps the normal error within its limit; the submap then compensates for the luminance error. The rule is
 * stateful, so create one per tile.
 */
export function createMainmapRule(): BlockRule {
  let budgetDegrees = 0;
  let weightIndex = 0;
  return (target, before, encode) => {
    let errorDegrees = 0;
    // Adjacent blocks are similar, so each search starts near the previous block's weight.
    if (budgetDegrees === MAX_CARRIED_BLOCKS * MAX_NORMAL_ERROR_DEGREES)
      weightIndex = Math.max(weightIndex - 1, 0);
    for (; ; weightIndex++) {
      target.channelWeights[0] = target.channelWeights[1] = 1;
      target.channelWeights[2] = 0.5;
      target.channelWeights[3] = LUMINANCE_WEIGHTS[weightIndex];
      errorDegrees = sumNormalErrorDegrees(before, encode()) / 16;
      if (
        errorDegrees <= MAX_NORMAL_ERROR_DEGREES + Math.max(budgetDegrees, 0) ||
        weightIndex === LUMINANCE_WEIGHTS.length - 1
      )
        break;
    }
    budgetDegrees = Math.min(
      budgetDegrees + MAX_NORMAL_ERROR_DEGREES - errorDegrees,
      MAX_CARRIED_BLOCKS * MAX_NORMAL_ERROR_DEGREES,
    );
  };
}

/** A normal's Y, by its stored X and Z as a little-endian pair, on their scale of 127.5 to the unit. */
const Y_BY_STORED_XZ = new Float32Array(65536).map((_, pair) =>
  Math.sqrt(Math.max(127.5 ** 2 - ((pair & 0xff) - 127.5) ** 2 - ((pair >> 8) - 127.5) ** 2, 0)),
);

/** Returns the summed angle between the normals of two arrays of mainmap texels. Approximates each by its chord. */
export function sumNormalErrorDegrees(before: Uint8Array, after: Uint8Array): number {
  let sum = 0;
  for (let offset = 0; offset < before.length; offset += 4) {
    const x = before[offset];
    const z = before[offset + 1];
    const toX = after[offset];
    const toZ = after[offset + 1];
    const dy = Y_BY_STORED_XZ[toX | (toZ << 8)] - Y_BY_STORED_XZ[x | (z << 8)];
    sum += Math.sqrt((toX - x) * (toX - x) + dy * dy + (toZ - z) * (toZ - z));
  }
  return sum / (127.5 * toRadians(1));
}
