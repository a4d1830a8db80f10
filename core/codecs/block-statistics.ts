/** The weighted mean, covariance and principal axis of a block's texels. */

/** The input of a block encoder. Each squared error is scaled by the product of its texel and channel weights. */
export interface BlockTarget {
  /** 16 texels of R, G, B and A, from 0 to 255. Fractional values are allowed. */
  readonly values: Float64Array;
  readonly texelWeights: Float64Array;
  readonly channelWeights: Float64Array;
}

export function createBlockTarget(): BlockTarget {
  return {
    values: new Float64Array(64),
    texelWeights: new Float64Array(16).fill(1),
    channelWeights: new Float64Array(4).fill(1),
  };
}

export const ALL_TEXELS = 0xffff;

/** Offsets in a statistics array: the total weight, the mean, and the 4 x 4 covariance times the total weight. */
export const TOTAL_WEIGHT = 0;
export const MEAN = 1;
export const COVARIANCE = 5;
export const STATISTICS_LENGTH = 21;

/** Fills `statistics`. Channels are scaled by the square roots of their weights, so squared distances are errors. */
export function computeStatistics(
  { values, texelWeights, channelWeights }: BlockTarget,
  texelMask: number,
  statistics: Float64Array,
): void {
  let totalWeight = 0;
  let r = 0;
  let g = 0;
  let b = 0;
  let a = 0;
  let rr = 0;
  let rg = 0;
  let rb = 0;
  let ra = 0;
  let gg = 0;
  let gb = 0;
  let ga = 0;
  let bb = 0;
  let ba = 0;
  let aa = 0;
  for (let remainingMask = texelMask; remainingMask !== 0; remainingMask &= remainingMask - 1) {
    const texel = 31 - Math.clz32(remainingMask & -remainingMask);
    const w = texelWeights[texel];
    const x = values[4 * texel];
    const y = values[4 * texel + 1];
    const z = values[4 * texel + 2];
    const t = values[4 * texel + 3];
    totalWeight += w;
    r += w * x;
    g += w * y;
    b += w * z;
    a += w * t;
    rr += w * x * x;
    rg += w * x * y;
    rb += w * x * z;
    ra += w * x * t;
    gg += w * y * y;
    gb += w * y * z;
    ga += w * y * t;
    bb += w * z * z;
    ba += w * z * t;
    aa += w * t * t;
  }
  const inverseWeight = 1 / totalWeight;
  const sr = Math.sqrt(channelWeights[0]);
  const sg = Math.sqrt(channelWeights[1]);
  const sb = Math.sqrt(channelWeights[2]);
  const sa = Math.sqrt(channelWeights[3]);
  statistics[TOTAL_WEIGHT] = totalWeight;
  statistics[MEAN] = r * inverseWeight;
  statistics[MEAN + 1] = g * inverseWeight;
  statistics[MEAN + 2] = b * inverseWeight;
  statistics[MEAN + 3] = a * inverseWeight;
  statistics[COVARIANCE] = (rr - r * r * inverseWeight) * sr * sr;
  statistics[COVARIANCE + 5] = (gg - g * g * inverseWeight) * sg * sg;
  statistics[COVARIANCE + 10] = (bb - b * b * inverseWeight) * sb * sb;
  statistics[COVARIANCE + 15] = (aa - a * a * inverseWeight) * sa * sa;
  statistics[COVARIANCE + 1] = statistics[COVARIANCE + 4] = (rg - r * g * inverseWeight) * sr * sg;
  statistics[COVARIANCE + 2] = statistics[COVARIANCE + 8] = (rb - r * b * inverseWeight) * sr * sb;
  statistics[COVARIANCE + 3] = statistics[COVARIANCE + 12] = (ra - r * a * inverseWeight) * sr * sa;
  statistics[COVARIANCE + 6] = statistics[COVARIANCE + 9] = (gb - g * b * inverseWeight) * sg * sb;
  statistics[COVARIANCE + 7] = statistics[COVARIANCE + 13] = (ga - g * a * inverseWeight) * sg * sa;
  statistics[COVARIANCE + 11] = statistics[COVARIANCE + 14] = (ba - b * a * inverseWeight) * sb * sa;
}

/** The last result of `computePrincipalAxis`: the RGBA direction, the variance along it, and the residual variance. */
export const principalAxis = new Float64Array(6);
export const AXIS_VARIANCE = 4;
export const RESIDUAL_VARIANCE = 5;

/** Uses power iteration, from the channel with the greatest variance. `channelMask` selects the channels. */
export function computePrincipalAxis(statistics: Float64Array, channelMask: number): void {
  let dominantChannel = 31 - Math.clz32(channelMask);
  let trace = 0;
  for (let channel = 0; channel < 4; channel++) {
    if (((channelMask >> channel) & 1) === 0) continue;
    trace += statistics[COVARIANCE + 5 * channel];
    if (statistics[COVARIANCE + 5 * channel] > statistics[COVARIANCE + 5 * dominantChannel])
      dominantChannel = channel;
  }
  const c = COVARIANCE;
  const hasR = channelMask & 1;
  const hasG = (channelMask >> 1) & 1;
  const hasB = (channelMask >> 2) & 1;
  const hasA = channelMask >> 3;
  let r = hasR * statistics[c + 4 * dominantChannel];
  let g = hasG * statistics[c + 4 * dominantChannel + 1];
  let b = hasB * statistics[c + 4 * dominantChannel + 2];
  let a = hasA * statistics[c + 4 * dominantChannel + 3];
  let eigenvalue = 0;
  for (let iteration = 0; iteration < 2; iteration++) {
    const x =
      hasR * (statistics[c] * r + statistics[c + 1] * g + statistics[c + 2] * b + statistics[c + 3] * a);
    const y =
      hasG * (statistics[c + 4] * r + statistics[c + 5] * g + statistics[c + 6] * b + statistics[c + 7] * a);
    const z =
      hasB *
      (statistics[c + 8] * r + statistics[c + 9] * g + statistics[c + 10] * b + statistics[c + 11] * a);
    const t =
      hasA *
      (statistics[c + 12] * r + statistics[c + 13] * g + statistics[c + 14] * b + statistics[c + 15] * a);
    if (iteration === 1)
      eigenvalue = (x * x + y * y + z * z + t * t) / (x * r + y * g + z * b + t * a + 1e-30);
    r = x;
    g = y;
    b = z;
    a = t;
  }
  principalAxis[0] = r;
  principalAxis[1] = g;
  principalAxis[2] = b;
  principalAxis[3] = a;
  principalAxis[AXIS_VARIANCE] = eigenvalue;
  principalAxis[RESIDUAL_VARIANCE] = Math.max(trace - eigenvalue, 0);
}

/** Each texel's coordinate along the principal axis. */
export const projections = new Float64Array(16);

/** Sets `projections` from the last computed principal axis, with the mean at 0. */
export function projectOntoAxis({ values, channelWeights }: BlockTarget, statistics: Float64Array): void {
  const r = principalAxis[0] * Math.sqrt(channelWeights[0]);
  const g = principalAxis[1] * Math.sqrt(channelWeights[1]);
  const b = principalAxis[2] * Math.sqrt(channelWeights[2]);
  const a = principalAxis[3] * Math.sqrt(channelWeights[3]);
  const meanProjection =
    r * statistics[MEAN] + g * statistics[MEAN + 1] + b * statistics[MEAN + 2] + a * statistics[MEAN + 3];
  for (let texel = 0; texel < 16; texel++)
    projections[texel] =
      r * values[4 * texel] +
      g * values[4 * texel + 1] +
      b * values[4 * texel + 2] +
      a * values[4 * texel + 3] -
      meanProjection;
}

/**
 * Sets the RGBA of both `endpoints` by least squares, given each texel's fraction of the way between them.
 *
 * @param sum The weighted sum of the fractions.
 * @param endpoints On entry, its last four elements are each channel's weighted sum of fraction times value.
 */
export function solveLeastSquaresLine(
  statistics: Float64Array,
  sum: number,
  sumOfSquares: number,
  endpoints: Float64Array,
): void {
  const meanFraction = sum / statistics[TOTAL_WEIGHT];
  const variance = sumOfSquares - sum * meanFraction;
  const inverseVariance = variance > 1e-9 ? 1 / variance : 0;
  for (let channel = 0; channel < 4; channel++) {
    const mean = statistics[MEAN + channel];
    const slope = (endpoints[4 + channel] - sum * mean) * inverseVariance;
    endpoints[channel] = mean - slope * meanFraction;
    endpoints[4 + channel] = endpoints[channel] + slope;
  }
}
