/**
 * Rate-distortion optimisation of a BC7 image for LZ4 and DEFLATE, which gain only from repeated bytes. In file
 * order, each block becomes the candidate with the lowest `error + lambda * compressedBytes`.
 */
import { decodeBc7Block } from '../codecs/bc7.ts';
import { LzRateModel } from '../codecs/lz-rate-model.ts';
import { MATCH_BYTES } from '../codecs/lz4-matches.ts';
import type { Raster } from '../codecs/raster.ts';
import { computeBlockError, createWeightedBlock, type WeightedBlock } from '../codecs/refit-bc7.ts';
import { sumNormalErrorDegrees } from './block-rules.ts';
import { BlockSearch, copyBlock, encodeWeightedBlock } from './block-search.ts';
import type { BlockTargets } from './fit-targets.ts';

export interface RateDistortionProblem {
  readonly shipped: Raster;
  /** A previous encoding of the targets, whose blocks are candidates. */
  readonly image: Raster;
  readonly targets: BlockTargets;
  readonly isLz4: boolean;
  /** For a mainmap: the mean normal error that the weight of red and green is regulated to give. */
  readonly normalDegrees: number | undefined;
  readonly signal?: AbortSignal | undefined;
}

/** A first and an end index in `targets.offsets`. */
export type BlockRange = readonly [number, number];

export interface RateDistortionResult {
  readonly data: Uint8Array;
  /** The rate model's cost of the optimised blocks. */
  readonly bytes: number;
}

/** Our choices. Above this many blocks, each tries fewer candidates. */
const MAX_THOROUGH_BLOCKS = 8192;
const THOROUGH_EFFORT = { dictionarySize: 256, halfSourceCount: 4, refines: true };
const QUICK_EFFORT = { dictionarySize: 32, halfSourceCount: 1, refines: false };
/** As columns and rows: the earlier blocks that are always candidates, and the later ones that may copy this one. */
const NEIGHBOURS = [
  [-1, 0],
  [0, -1],
  [1, -1],
  [-1, -1],
  [-2, 0],
  [0, -2],
];
const FOLLOWERS = [
  [1, 0],
  [2, 0],
  [-1, 1],
  [0, 1],
  [1, 1],
  [2, 1],
  [0, 2],
];
/** The fraction of the followers' gain that is credited to a new block, since they have other candidates too. */
const FOLLOWER_CREDIT = 0.8;
const LITERAL_BYTES = 16;
/** Mode 5 ends with four bytes of alpha indices, which are all 0 in an opaque block, and so can be a match. */
const MODE_5_HEADER = 0x20;
/** The first bytes of mode 6, and of modes 5 and 4 with separate indices for red, green or alpha. */
const HEADER_BYTES = [0x40, 0x60, 0xa0, 0x10, 0x30, 0x50, 0x90, 0xb0, 0xd0];

/** The regulator multiplies the normal's weight by `1 + NORMAL_GAIN * excessDegrees` after each block. */
const NORMAL_GAIN = 0.05;
const [MIN_NORMAL_WEIGHT, INITIAL_NORMAL_WEIGHT, MAX_NORMAL_WEIGHT] = [2, 4, 24];

/** Returns the rate model's cost of the blocks of `image` in `ranges`. */
export function priceBlocks(
  { image, targets, isLz4 }: RateDistortionProblem,
  ranges: readonly BlockRange[],
): number {
  const rateModel = new LzRateModel(image.data, isLz4);
  let bytes = 0;
  for (const [first, end] of ranges) {
    for (const offset of targets.offsets.subarray(first, end)) {
      rateModel.seek(offset, 0);
      bytes += rateModel.appendBlock(offset, 0);
    }
  }
  return bytes;
}

/** Blocks outside `ranges` keep the bytes of `image`. */
export function optimiseBlocks(
  problem: RateDistortionProblem,
  lambda: number,
  ranges: readonly BlockRange[],
): RateDistortionResult {
  problem.signal?.throwIfAborted();
  const optimiser = new BlockOptimiser(problem, lambda);
  let bytes = 0;
  for (const [first, end] of ranges)
    for (let index = first; index < end; index++) bytes += optimiser.optimiseBlock(index);
  return { data: optimiser.data, bytes };
}

/** The most recent blocks that were not whole copies, decoded. */
class BlockDictionary {
  /** The last offset at which each block occurs. */
  readonly offsets: Int32Array;
  readonly texels: Int32Array;
  #insertedCount = 0;

  constructor(size: number) {
    this.offsets = new Int32Array(size).fill(-0x20000);
    this.texels = new Int32Array(16 * size);
  }

  /** Records that the block at `sourceOffset` was copied to `offset`, or else adds the block. */
  update(offset: number, sourceOffset: number, texels: Int32Array): void {
    let entry = this.offsets.indexOf(sourceOffset);
    if (entry < 0) entry = this.#insertedCount++ % this.offsets.length;
    this.offsets[entry] = offset;
    this.texels.set(texels, 16 * entry);
  }
}

class BlockOptimiser {
  readonly data: Uint8Array;
  readonly #problem: RateDistortionProblem;
  readonly #lambda: number;
  readonly #effort: typeof THOROUGH_EFFORT;
  readonly #rateModel: LzRateModel;
  readonly #search: BlockSearch;
  readonly #dictionary: BlockDictionary;
  readonly #neighbourDistances: Int32Array;
  readonly #followerSteps: Int32Array;
  /** By the hash of a shipped block, its last offset. */
  readonly #shippedOffsets = new Int32Array(0x10000).fill(-0x20000);
  #hashedOffset = 0;
  #normalWeight = INITIAL_NORMAL_WEIGHT;

  readonly #nearestDistances: Int32Array;
  readonly #nearestErrors: Float64Array;
  readonly #followers = FOLLOWERS.map(createWeightedBlock);
  readonly #merged = createWeightedBlock();
  readonly #block = new Uint8Array(16);
  readonly #texels = new Int32Array(16);
  readonly #targetBytes = new Uint8Array(64);
  readonly #bestTexelBytes: Uint8Array;

  constructor(problem: RateDistortionProblem, lambda: number) {
    const { image, targets, isLz4 } = problem;
    this.data = new Uint8Array(image.data);
    this.#problem = problem;
    this.#lambda = lambda;
    this.#effort = targets.offsets.length <= MAX_THOROUGH_BLOCKS ? THOROUGH_EFFORT : QUICK_EFFORT;
    this.#rateModel = new LzRateModel(this.data, isLz4);
    this.#search = new BlockSearch(this.data, this.#rateModel, lambda);
    this.#bestTexelBytes = new Uint8Array(this.#search.bestTexels.buffer);
    this.#dictionary = new BlockDictionary(this.#effort.dictionarySize);
    const getStep = ([column, row]: number[]): number => (row * image.width) / 4 + column;
    this.#neighbourDistances = Int32Array.from(NEIGHBOURS, (neighbour) => -16 * getStep(neighbour));
    this.#followerSteps = Int32Array.from(FOLLOWERS, getStep);
    this.#nearestDistances = new Int32Array(this.#effort.halfSourceCount);
    this.#nearestErrors = new Float64Array(this.#effort.halfSourceCount);
  }

  /** Takes ascending indices in `targets.offsets`. Returns the cost of the chosen block, in bytes. */
  optimiseBlock(index: number): number {
    const { image, shipped, targets } = this.#problem;
    const search = this.#search;
    const lambda = this.#lambda;
    const { refines } = this.#effort;
    const offset = targets.offsets[index];
    const isAfterGap = targets.offsets[index - 1] !== offset - 16;
    const gapDistance = isAfterGap && offset >= 16 ? this.#findShippedRepeat(offset - 16) : 0;
    this.#rateModel.seek(offset, gapDistance);
    search.begin(offset);
    this.#readTarget(index, search.target);

    // Blocks that were equal as shipped usually have equal targets under a tint.
    const shippedDistance = this.#findShippedRepeat(offset);
    this.#tryCopy(this.#rateModel.openDistance);
    search.tryBlock(image.data, offset, 0);
    if (search.bestCost > lambda * MATCH_BYTES) {
      this.#tryCopy(shippedDistance);
      if (refines) search.tryBlock(shipped.data, offset, shippedDistance);
      this.#tryDictionary(offset);
    }
    // Any block with new bytes costs at least a match and a few literals.
    if (search.bestCost > 2 * lambda * MATCH_BYTES) {
      const neighbourCount = refines ? NEIGHBOURS.length : 2;
      for (let n = 0; n < neighbourCount; n++) {
        const distance = this.#neighbourDistances[n];
        if (this.#isInWindow(offset, distance)) search.tryHalves(distance, refines && n < 3);
      }
      for (let n = 0; n < this.#nearestDistances.length; n++)
        if (this.#nearestDistances[n] > 0) search.tryHalves(this.#nearestDistances[n], false);
      search.trySolidColour();
      search.tryHeader(MODE_5_HEADER);
    }
    if (search.bestCost > lambda * LITERAL_BYTES) {
      search.tryEncoding(refines);
      if (refines) for (const headerByte of HEADER_BYTES) search.tryHeader(headerByte);
    }
    if (refines && search.bestBytes > 12 && lambda > 0)
      for (let n = 0; n < NEIGHBOURS.length; n++)
        if (this.#isInWindow(offset, this.#neighbourDistances[n]))
          search.trySplice(this.#neighbourDistances[n]);
    const isCopy = search.bestBytes <= MATCH_BYTES + 1;
    const isShared = isCopy && search.bestError > lambda && this.#trySharedBlock(offset);

    const distance = isShared ? 0 : search.bestDistance;
    if (isShared) search.bestTexels.set(this.#texels);
    copyBlock(isShared ? this.#block : search.bestBlock, 0, this.data, offset);
    this.#dictionary.update(offset, isCopy && !isShared ? offset - distance : -1, search.bestTexels);
    this.#regulateNormalWeight();
    return this.#rateModel.appendBlock(offset, distance);
  }

  #isInWindow(offset: number, distance: number): boolean {
    return distance > 0 && distance <= offset && distance <= this.#rateModel.maxDistance;
  }

  #tryCopy(distance: number): void {
    const offset = this.#search.offset;
    if (distance % 16 === 0 && this.#isInWindow(offset, distance))
      this.#search.tryBlock(this.data, offset - distance, distance);
  }

  /** Tries the nearest dictionary blocks as whole copies, and leaves them in `#nearestDistances`. */
  #tryDictionary(offset: number): void {
    const { offsets, texels } = this.#dictionary;
    const distances = this.#nearestDistances.fill(0);
    const errors = this.#nearestErrors.fill(Number.POSITIVE_INFINITY);
    const last = errors.length - 1;
    for (let entry = 0; entry < offsets.length; entry++) {
      if (offset - offsets[entry] > this.#rateModel.maxDistance) continue;
      const error = computeBlockError(this.#search.target, texels, 16 * entry, errors[last]);
      if (error >= errors[last]) continue;
      let rank = last;
      for (; rank > 0 && errors[rank - 1] > error; rank--) {
        errors[rank] = errors[rank - 1];
        distances[rank] = distances[rank - 1];
      }
      errors[rank] = error;
      distances[rank] = offset - offsets[entry];
    }
    if (errors[0] < this.#search.bestCost) this.#tryCopy(distances[0]);
  }

  /**
   * A new block also serves the blocks that will copy it, which a greedy choice ignores. This encodes one for the
   * mean of their targets into `#block` and `#texels`, and returns whether it is better than the search's best.
   */
  #trySharedBlock(offset: number): boolean {
    const search = this.#search;
    const merged = this.#merged;
    let followerCount = 0;
    for (const step of this.#followerSteps) {
      const index = this.#problem.targets.indexByBlock[offset / 16 + step] ?? -1;
      if (index >= 0) this.#readTarget(index, this.#followers[followerCount++]);
    }
    if (followerCount === 0) return false;
    for (let n = 0; n < 64; n++) {
      let weight = search.target.weights[n] / FOLLOWER_CREDIT;
      let sum = weight * search.target.values[n];
      for (let follower = 0; follower < followerCount; follower++) {
        const { values, weights } = this.#followers[follower];
        weight += weights[n];
        sum += weights[n] * values[n];
      }
      merged.values[n] = sum / weight;
      merged.weights[n] = weight;
    }
    encodeWeightedBlock(merged, this.#block);
    decodeBc7Block(this.#block, 0, this.#texels);
    copyBlock(this.#block, 0, this.data, offset);
    let cost =
      computeBlockError(search.target, this.#texels, 0, Number.POSITIVE_INFINITY) +
      this.#lambda * this.#rateModel.priceBlock(offset, 0);
    for (let follower = 0; follower < followerCount; follower++) {
      const target = this.#followers[follower];
      const limit = Math.min(
        computeBlockError(target, search.bestTexels, 0, Number.POSITIVE_INFINITY),
        this.#lambda * LITERAL_BYTES,
      );
      cost -= FOLLOWER_CREDIT * Math.max(limit - computeBlockError(target, this.#texels, 0, limit), 0);
    }
    return cost < search.bestCost;
  }

  /** Takes ascending offsets. Returns the distance to the last shipped block with the same hash, or 0. */
  #findShippedRepeat(offset: number): number {
    const { data } = this.#problem.shipped;
    const { maxDistance } = this.#rateModel;
    let distance = 0;
    for (let next = Math.max(this.#hashedOffset, offset - (maxDistance & ~15)); next <= offset; next += 16) {
      let hash = 0;
      for (let n = next; n < next + 16; n++) hash = Math.imul(hash ^ data[n], 0x9e3779b1);
      distance = next - this.#shippedOffsets[hash >>> 16];
      this.#shippedOffsets[hash >>> 16] = next;
    }
    this.#hashedOffset = offset + 16;
    return distance <= maxDistance ? distance : 0;
  }

  #readTarget(index: number, target: WeightedBlock): void {
    this.#problem.targets.readBlock(index, target);
    if (this.#problem.normalDegrees === undefined) return;
    for (let offset = 0; offset < 64; offset += 4) {
      target.weights[offset] *= this.#normalWeight;
      target.weights[offset + 1] *= this.#normalWeight;
    }
  }

  #regulateNormalWeight(): void {
    const { normalDegrees } = this.#problem;
    if (normalDegrees === undefined) return;
    this.#targetBytes.set(this.#search.target.values);
    const excess = sumNormalErrorDegrees(this.#targetBytes, this.#bestTexelBytes) / 16 - normalDegrees;
    this.#normalWeight = Math.min(
      Math.max(this.#normalWeight * (1 + NORMAL_GAIN * Math.min(excess, 4)), MIN_NORMAL_WEIGHT),
      MAX_NORMAL_WEIGHT,
    );
  }
}
