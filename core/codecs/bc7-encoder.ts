/**
 * A BC7 encoder with an error weight per channel and per texel, which no browser library offers. A repaint needs
 * them to preserve a mainmap's normals and a cell's borders.
 *
 * Fitting is slow, so each layout's error is estimated from the block's covariance, and only the best is fitted.
 */
import {
  type Bc7Layout,
  DUAL_PLANE_LAYOUTS,
  packBc7Block,
  SECOND_SUBSET_MASKS,
  SINGLE_SUBSET_LAYOUT,
  TWO_SUBSET_LAYOUTS,
} from './bc7-layouts.ts';
import { encodeMode6Block } from './bc7-mode6.ts';
import {
  ALL_TEXELS,
  AXIS_VARIANCE,
  type BlockTarget,
  COVARIANCE,
  computePrincipalAxis,
  computeStatistics,
  principalAxis,
  projections,
  projectOntoAxis,
  RESIDUAL_VARIANCE,
  STATISTICS_LENGTH,
  TOTAL_WEIGHT,
} from './block-statistics.ts';
import { createLineFit, fitLine, type LineFormat } from './line-fit.ts';

/** Mean squared errors, in 8-bit units, below which the dual-plane and two-subset layouts are skipped. */
const DUAL_PLANE_THRESHOLD = 0.5;
const TWO_SUBSET_THRESHOLD = 4;
const CANDIDATE_COUNT = 2;

const blockStatistics = new Float64Array(STATISTICS_LENGTH);
const subsetStatistics = [new Float64Array(STATISTICS_LENGTH), new Float64Array(STATISTICS_LENGTH)];
const planeFits = [createLineFit(), createLineFit()];
const subsetIndices = new Uint8Array(16);
const subsetFits = [createLineFit(subsetIndices), createLineFit(subsetIndices)];
const candidates = new Int32Array(CANDIDATE_COUNT);
const POPCOUNT = Uint8Array.from({ length: 256 }, (_, byte) => byte.toString(2).replaceAll('0', '').length);

/** The best layout so far, and its estimated error. */
const best = { layout: SINGLE_SUBSET_LAYOUT, partition: 0, error: 0.5 };

export function encodeBc7Block(target: BlockTarget, output: Uint8Array, offset: number): void {
  const { channelWeights } = target;
  computeStatistics(target, ALL_TEXELS, blockStatistics);
  computePrincipalAxis(blockStatistics, 0b1111);
  best.layout = SINGLE_SUBSET_LAYOUT;
  best.partition = 0;
  best.error =
    principalAxis[RESIDUAL_VARIANCE] +
    estimateQuantisationError(
      SINGLE_SUBSET_LAYOUT.lines[0],
      principalAxis[AXIS_VARIANCE],
      blockStatistics[TOTAL_WEIGHT],
      channelWeights,
    );
  const totalWeight =
    blockStatistics[TOTAL_WEIGHT] *
    (channelWeights[0] + channelWeights[1] + channelWeights[2] + channelWeights[3]);
  if (best.error > DUAL_PLANE_THRESHOLD * totalWeight) {
    evaluateDualPlaneLayouts(channelWeights);
    if (best.error > TWO_SUBSET_THRESHOLD * totalWeight) evaluateTwoSubsetLayouts(target);
    if (best.layout === SINGLE_SUBSET_LAYOUT) computePrincipalAxis(blockStatistics, 0b1111);
  }
  if (best.layout === SINGLE_SUBSET_LAYOUT) {
    encodeMode6Block(target, blockStatistics, principalAxis, output, offset);
    return;
  }

  const { layout, partition } = best;
  const hasSubsets = layout.lines[0] === layout.lines[1];
  for (let line = 0; line < layout.lines.length; line++) {
    const texelMask = hasSubsets
      ? SECOND_SUBSET_MASKS[partition] ^ (line === 0 ? ALL_TEXELS : 0)
      : ALL_TEXELS;
    if (hasSubsets) computeStatistics(target, texelMask, subsetStatistics[line]);
    fitLine(
      target,
      texelMask,
      hasSubsets ? subsetStatistics[line] : blockStatistics,
      layout.lines[line],
      (hasSubsets ? subsetFits : planeFits)[line],
    );
  }
  packBc7Block(layout, partition, hasSubsets ? subsetFits : planeFits, output, offset);
}

/** Estimates the error of quantising the indices and endpoints, for texels that lie on the line. */
function estimateQuantisationError(
  { bits, pBitCount, interpolationWeights }: LineFormat,
  axisVariance: number,
  weight: number,
  channelWeights: Float64Array,
): number {
  let roundingError = 0;
  for (let channel = 0; channel < 4; channel++)
    if (bits[channel] > 0) roundingError += channelWeights[channel] * (1 << (2 * (8 - bits[channel])));
  return (
    (0.9 * axisVariance) / (interpolationWeights.length * interpolationWeights.length) +
    weight * roundingError * (pBitCount === 0 ? 0.05 : 0.03)
  );
}

function updateBestLayout(layout: Bc7Layout, partition: number, error: number): void {
  if (error >= best.error) return;
  best.layout = layout;
  best.partition = partition;
  best.error = error;
}

function evaluateDualPlaneLayouts(channelWeights: Float64Array): void {
  for (let scalarChannel = 0; scalarChannel < 4; scalarChannel++) {
    const scalarVariance = blockStatistics[COVARIANCE + 5 * scalarChannel];
    // A channel with little variance gains nothing from separate indices.
    if (scalarVariance < 0.1 * best.error) continue;
    computePrincipalAxis(blockStatistics, 0b1111 ^ (1 << scalarChannel));
    if (principalAxis[RESIDUAL_VARIANCE] > best.error) continue;
    for (const layout of DUAL_PLANE_LAYOUTS[scalarChannel]) {
      const { lines } = layout;
      updateBestLayout(
        layout,
        0,
        principalAxis[RESIDUAL_VARIANCE] +
          estimateQuantisationError(
            lines[0],
            principalAxis[AXIS_VARIANCE],
            blockStatistics[TOTAL_WEIGHT],
            channelWeights,
          ) +
          estimateQuantisationError(lines[1], scalarVariance, blockStatistics[TOTAL_WEIGHT], channelWeights),
      );
    }
  }
}

/** Evaluates the partitions nearest, by Hamming distance, to a split of the principal axis at the mean. */
function evaluateTwoSubsetLayouts(target: BlockTarget): void {
  const { values, channelWeights } = target;
  computePrincipalAxis(blockStatistics, 0b1111);
  projectOntoAxis(target, blockStatistics);
  let idealMask = 0;
  let isOpaque = true;
  for (let texel = 0; texel < 16; texel++) {
    if (projections[texel] > 0) idealMask |= 1 << texel;
    if (values[4 * texel + 3] < 254.5) isOpaque = false;
  }
  candidates.fill(0xffff);
  for (let partition = 0; partition < 64; partition++) {
    const differenceMask = idealMask ^ SECOND_SUBSET_MASKS[partition];
    const distance = POPCOUNT[differenceMask & 255] + POPCOUNT[differenceMask >> 8];
    let sortKey = (Math.min(distance, 16 - distance) << 6) | partition;
    for (let n = 0; n < CANDIDATE_COUNT && sortKey < candidates[CANDIDATE_COUNT - 1]; n++) {
      const previousKey = candidates[n];
      candidates[n] = Math.min(previousKey, sortKey);
      sortKey = Math.max(previousKey, sortKey);
    }
  }

  for (const sortKey of candidates) {
    let residualVariance = 0;
    let axisVariance = 0;
    for (let n = 0; n < 2; n++) {
      computeStatistics(target, SECOND_SUBSET_MASKS[sortKey & 63] ^ (n * ALL_TEXELS), subsetStatistics[n]);
      computePrincipalAxis(subsetStatistics[n], 0b1111);
      residualVariance += principalAxis[RESIDUAL_VARIANCE];
      axisVariance += principalAxis[AXIS_VARIANCE];
    }
    for (let n = isOpaque ? 0 : 2; n < (isOpaque ? 2 : 3); n++)
      updateBestLayout(
        TWO_SUBSET_LAYOUTS[n],
        sortKey & 63,
        residualVariance +
          estimateQuantisationError(
            TWO_SUBSET_LAYOUTS[n].lines[0],
            axisVariance,
            blockStatistics[TOTAL_WEIGHT],
            channelWeights,
          ),
      );
  }
}
