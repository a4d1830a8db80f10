/** Rate control: finds the lowest lambda at which a swatch fits the slot that its original has in the game's archive. */
import type { Slot } from '../codecs/slot.ts';
import {
  type BlockRange,
  optimiseBlocks,
  priceBlocks,
  type RateDistortionProblem,
  type RateDistortionResult,
} from './rate-distortion.ts';

/** A file's compressed size, and whether the file can be written to its slot. */
export interface SlotUsage {
  readonly used: number;
  readonly fits: boolean;
}

export interface FittedBlocks extends SlotUsage {
  readonly data: Uint8Array;
}

interface Trial extends RateDistortionResult {
  readonly log2Lambda: number;
}

/** At the lowest lambda, bytes only break ties. At the highest, every block repeats an earlier one. */
const [MIN_LOG2_LAMBDA, INITIAL_LOG2_LAMBDA, MAX_LOG2_LAMBDA] = [-2, 6, 26];
/** Our choices. Above `MAX_UNSAMPLED_BLOCKS`, lambda is searched on a sample of evenly spaced ranges of blocks. */
const MAX_UNSAMPLED_BLOCKS = 8192;
const [SAMPLE_RANGE_COUNT, MIN_SAMPLE_BLOCKS, SAMPLE_FRACTION] = [8, 4096, 1 / 24];
/** The fraction of the blocks' bytes that a result may leave unused, without and with sampling. */
const [TOLERANCE, SAMPLED_TOLERANCE] = [0.02, 0.06];
const MAX_TRIALS_PER_BUDGET = 6;
/** After this many results have been compressed, the best that fits is returned whatever it leaves unused. */
const MAX_REFINEMENT_COUNT = 3;

/**
 * Returns the blocks with the lowest error that it finds to fit `slot`, or `undefined` if none do. The search runs
 * on the rate model, and each budget is corrected by compressing the result of the last.
 *
 * @param imageUsed The compressed size of the file of `problem.image`.
 */
export function fitBlocks(
  problem: RateDistortionProblem,
  slot: Slot,
  imageUsed: number,
  measureUsage: (data: Uint8Array) => SlotUsage,
): FittedBlocks | undefined {
  const blockCount = problem.targets.offsets.length;
  const allBlocks: BlockRange[] = [[0, blockCount]];
  if (slot.coding === 'stored') {
    const { data } = optimiseBlocks(problem, 2 ** MIN_LOG2_LAMBDA, allBlocks);
    const usage = measureUsage(data);
    return usage.fits ? { data, ...usage } : undefined;
  }
  const isSampled = blockCount > MAX_UNSAMPLED_BLOCKS;
  const sample = isSampled ? selectSample(blockCount) : allBlocks;
  const tolerance = isSampled ? SAMPLED_TOLERANCE : TOLERANCE;
  const trials: Trial[] = [];
  const runTrial = (log2Lambda: number): Trial => ({
    log2Lambda,
    ...optimiseBlocks(problem, 2 ** log2Lambda, sample),
  });

  const imageBytes = priceBlocks(problem, allBlocks);
  const sampleFraction = isSampled ? priceBlocks(problem, sample) / (imageBytes || 1) : 1;
  let budget = (imageBytes + slot.length - imageUsed) * sampleFraction;
  let best: FittedBlocks | undefined;
  let lastTrial: Trial | undefined;
  for (let attempt = 1; ; attempt++) {
    let trial = findTrial(trials, budget, tolerance / 2, runTrial);
    // A sample can miss the blocks that are too long, so the highest lambda is tried before failing.
    if (trial === lastTrial && !best) trial = findTrial(trials, -1, 0, runTrial);
    if (trial === lastTrial) return best;
    lastTrial = trial;
    const { data, bytes } = isSampled ? optimiseBlocks(problem, 2 ** trial.log2Lambda, allBlocks) : trial;
    const usage = measureUsage(data);
    const unusedFraction = (slot.length - usage.used) / (bytes || 1);
    if (usage.fits && usage.used > (best?.used ?? 0)) best = { data, ...usage };
    if (best && ((usage.fits && unusedFraction <= tolerance) || attempt >= MAX_REFINEMENT_COUNT)) return best;
    // The margin grows with each result that does not fit, so that the search ends.
    const margin = (tolerance / 4) * (usage.fits ? 1 : attempt ** 2);
    const correction = usage.fits ? unusedFraction : Math.min(unusedFraction, 0);
    // A trial can cost no bytes at all, where every block continues a match.
    budget = (trial.bytes || 1) * (1 + correction - margin);
  }
}

function selectSample(blockCount: number): BlockRange[] {
  const length = Math.ceil(Math.max(SAMPLE_FRACTION * blockCount, MIN_SAMPLE_BLOCKS) / SAMPLE_RANGE_COUNT);
  return Array.from({ length: SAMPLE_RANGE_COUNT }, (_, index) => {
    const first = Math.floor(((index + 0.5) * blockCount) / SAMPLE_RANGE_COUNT - length / 2);
    return [first, first + length];
  });
}

/**
 * Returns the largest trial within `budget`, or if there is none, that of the highest lambda. Adds to `trials` until
 * one is within `tolerance` of the budget.
 */
function findTrial(
  trials: Trial[],
  budget: number,
  tolerance: number,
  runTrial: (log2Lambda: number) => Trial,
): Trial {
  if (trials.length === 0) trials.push(runTrial(INITIAL_LOG2_LAMBDA));
  for (let trialCount = 0, step = 2; ; trialCount++) {
    trials.sort((a, b) => b.bytes - a.bytes || a.log2Lambda - b.log2Lambda);
    const within = trials.find(({ bytes }) => bytes <= budget);
    const above = trials.findLast(({ bytes }) => bytes > budget);
    if (within && (within.bytes >= budget * (1 - tolerance) || trialCount >= MAX_TRIALS_PER_BUDGET))
      return within;
    if (within && above) {
      // The size is not quite monotonic in lambda, and has steps, so the interpolation avoids the interval's ends.
      const fraction = (above.bytes - budget * (1 - tolerance / 2)) / (above.bytes - within.bytes);
      const interval = within.log2Lambda - above.log2Lambda;
      trials.push(runTrial(above.log2Lambda + interval * Math.min(Math.max(fraction, 0.15), 0.85)));
      continue;
    }
    const byLambda = trials.toSorted((a, b) => a.log2Lambda - b.log2Lambda);
    const outermost = byLambda[within ? 0 : byLambda.length - 1];
    const next = within
      ? Math.max(outermost.log2Lambda - step, MIN_LOG2_LAMBDA)
      : Math.min(outermost.log2Lambda + step, MAX_LOG2_LAMBDA);
    if (next === outermost.log2Lambda) return outermost;
    trials.push(runTrial(next));
    step *= 2;
  }
}
