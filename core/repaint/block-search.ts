/** Searches for the BC7 block with the lowest `error + lambda * compressedBytes` at one offset of an image. */
import { decodeBc7Block } from '../codecs/bc7.ts';
import { encodeBc7Block } from '../codecs/bc7-encoder.ts';
import { createBlockTarget } from '../codecs/block-statistics.ts';
import type { LzRateModel } from '../codecs/lz-rate-model.ts';
import {
  computeBlockError,
  createWeightedBlock,
  encodeWithHeader,
  refitEndpoints,
  refitIndices,
  type WeightedBlock,
} from '../codecs/refit-bc7.ts';

export function copyBlock(
  source: Uint8Array,
  sourceOffset: number,
  output: Uint8Array,
  offset: number,
): void {
  for (let n = 0; n < 16; n++) output[offset + n] = source[sourceOffset + n];
}

/** Our choice. A match of these last bytes of a block can continue into the next block's endpoints. */
const SPLICE_BYTES = 5;

const encoderTarget = createBlockTarget();

/** Encodes `target` with `encodeBc7Block`, whose weights are the nearest product of texel and channel weights. */
export function encodeWeightedBlock({ values, weights }: WeightedBlock, block: Uint8Array): void {
  const { texelWeights, channelWeights } = encoderTarget;
  encoderTarget.values.set(values);
  channelWeights.fill(0);
  texelWeights.fill(0);
  for (let offset = 0; offset < 64; offset++) {
    channelWeights[offset & 3] += weights[offset] / 16;
    texelWeights[offset >> 2] += weights[offset] / 4;
  }
  encodeBc7Block(encoderTarget, block, 0);
}

/** Holds the best candidate so far. Each `try` method offers it more. */
export class BlockSearch {
  readonly target = createWeightedBlock();
  readonly bestBlock = new Uint8Array(16);
  readonly bestTexels = new Int32Array(16);
  offset = 0;
  bestError = 0;
  bestBytes = 0;
  /** `bestError + lambda * bestBytes`. */
  bestCost = 0;
  /** The match distance from which the best block takes some or all of its bytes, or 0. */
  bestDistance = 0;
  readonly #data: Uint8Array;
  readonly #rateModel: LzRateModel;
  readonly #lambda: number;
  readonly #trial = new Uint8Array(16);
  readonly #trialTexels = new Int32Array(16);

  /** @param lambda The squared error that one compressed byte is worth. */
  constructor(data: Uint8Array, rateModel: LzRateModel, lambda: number) {
    this.#data = data;
    this.#rateModel = rateModel;
    this.#lambda = lambda;
  }

  /** The caller then fills `target`. */
  begin(offset: number): void {
    this.offset = offset;
    this.bestCost = Number.POSITIVE_INFINITY;
  }

  /** Tries the block at `source[sourceOffset]`, and returns its error, or at least `bestCost` if that is higher. */
  tryBlock(source: Uint8Array, sourceOffset: number, distance: number, minBytes = 0): number {
    decodeBc7Block(source, sourceOffset, this.#trialTexels);
    const error = computeBlockError(this.target, this.#trialTexels, 0, this.bestCost);
    if (error + this.#lambda * minBytes >= this.bestCost) return error;
    copyBlock(source, sourceOffset, this.#data, this.offset);
    const bytes = this.#rateModel.priceBlock(this.offset, distance);
    const cost = error + this.#lambda * bytes;
    if (cost >= this.bestCost) return error;
    this.bestCost = cost;
    this.bestError = error;
    this.bestBytes = bytes;
    this.bestDistance = distance;
    copyBlock(source, sourceOffset, this.bestBlock, 0);
    this.bestTexels.set(this.#trialTexels);
    return error;
  }

  /** Tries the endpoints of the block `distance` bytes earlier with new indices, and its indices with new endpoints. */
  tryHalves(distance: number, refinesFurther: boolean): void {
    const trial = this.#trial;
    const sourceOffset = this.offset - distance;
    // The reserved mode has no fields.
    if (this.#data[sourceOffset] === 0) return;
    copyBlock(this.#data, sourceOffset, trial, 0);
    refitIndices(trial, this.target);
    this.tryBlock(trial, 0, distance);
    copyBlock(this.#data, sourceOffset, trial, 0);
    refitEndpoints(trial, this.target);
    this.tryBlock(trial, 0, distance);
    if (refinesFurther) this.#refineTrial(distance);
  }

  /** Tries a new encoding, in the mode that `encodeBc7Block` selects. */
  tryEncoding(refinesFurther: boolean): void {
    encodeWeightedBlock(this.target, this.#trial);
    this.tryBlock(this.#trial, 0, 0);
    if (refinesFurther) this.#refineTrial(0);
  }

  /** Tries a new encoding with the mode, rotation and index selection of `headerByte`. */
  tryHeader(headerByte: number): void {
    encodeWithHeader(this.#trial, headerByte, this.target);
    if (this.tryBlock(this.#trial, 0, 0) < this.bestCost) this.#refineTrial(0);
  }

  /** Tries one colour in mode 6. The indices are all 0, so they match those of any such block. */
  trySolidColour(): void {
    const trial = this.#trial.fill(0);
    trial[0] = 1 << 6;
    refitEndpoints(trial, this.target);
    this.tryBlock(trial, 0, 0);
  }

  /** Tries the best block with its last `SPLICE_BYTES` from the block `distance` bytes earlier, and new endpoints. */
  trySplice(distance: number): void {
    const trial = this.#trial;
    const sourceOffset = this.offset - distance;
    copyBlock(this.bestBlock, 0, trial, 0);
    for (let n = 16 - SPLICE_BYTES; n < 16; n++) trial[n] = this.#data[sourceOffset + n];
    if (trial[0] === 0) return;
    refitEndpoints(trial, this.target);
    this.tryBlock(trial, 0, distance);
  }

  #refineTrial(distance: number): void {
    for (let iteration = 0; iteration < 2; iteration++) {
      refitIndices(this.#trial, this.target);
      refitEndpoints(this.#trial, this.target);
    }
    refitIndices(this.#trial, this.target);
    this.tryBlock(this.#trial, 0, distance);
  }
}
