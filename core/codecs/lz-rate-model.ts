/** Prices 16-byte blocks in compressed bytes, by a greedy parse of the bytes that precede them. */
import { MIN_MATCH } from './lz4.ts';
import { countLengthBytes, LZ4_MAX_DISTANCE, MATCH_BYTES } from './lz4-matches.ts';

const HASH_BITS = 16;
const DEFLATE_MAX_DISTANCE = 0x8000;
/** Approximate: a DEFLATE match's two Huffman codes, without the extra bits of its distance. */
const DEFLATE_MATCH_CODE_BYTES = 1;

/** LZ4's costs are exact. DEFLATE's are estimates, since its Huffman codes depend on the whole stream. */
export class LzRateModel {
  readonly maxDistance: number;
  /** The distance of the match that reaches the end of the last block appended, or 0. */
  openDistance = 0;
  readonly #isLz4: boolean;
  readonly #data: Uint8Array;
  readonly #view: DataView;
  readonly #hashHeads = new Int32Array(1 << HASH_BITS).fill(-0x20000);
  #insertedCount = 0;
  /** The length of the open match, or else of the open run of literals. */
  #runLength = 0;
  #endOffset = 0;

  /** `data` is read as the caller fills it, in ascending order. */
  constructor(data: Uint8Array, isLz4: boolean) {
    this.maxDistance = isLz4 ? LZ4_MAX_DISTANCE : DEFLATE_MAX_DISTANCE;
    this.#isLz4 = isLz4;
    this.#data = data;
    this.#view = new DataView(data.buffer, data.byteOffset, data.length);
  }

  /** Makes the block at `offset` the next. `distance` is that of a match that may reach it across skipped blocks. */
  seek(offset: number, distance: number): void {
    if (offset !== this.#endOffset) {
      this.openDistance = this.#runLength = 0;
      if (offset >= 16 + distance) this.#parseBlock(offset - 16, distance, true);
    }
    const end = offset - MIN_MATCH + 1;
    for (let position = Math.max(this.#insertedCount, offset - this.maxDistance); position < end; position++)
      this.#hashHeads[this.#computeHash(position)] = position;
    this.#insertedCount = Math.max(end, 0);
  }

  /** Returns the cost of the block at `offset`. Matches are also tried at `distance`, unless it is 0. */
  priceBlock(offset: number, distance: number): number {
    return this.#parseBlock(offset, distance, false);
  }

  /** As `priceBlock`, and advances past the block. */
  appendBlock(offset: number, distance: number): number {
    this.#endOffset = offset + 16;
    return this.#parseBlock(offset, distance, true);
  }

  #parseBlock(offset: number, hintDistance: number, updatesState: boolean): number {
    const end = offset + 16;
    let distance = this.openDistance;
    let runLength = this.#runLength;
    let position = offset;
    let cost = 0;
    if (distance > 0) {
      const length = this.#measureMatch(position, distance, end);
      cost += this.#priceRun(runLength + length - MIN_MATCH) - this.#priceRun(runLength - MIN_MATCH);
      runLength += length;
      position += length;
    }
    while (position < end) {
      let length = 0;
      let matchDistance = hintDistance;
      if (position + MIN_MATCH <= end) {
        if (hintDistance > 0) length = this.#measureMatch(position, hintDistance, end);
        const hashDistance = position - this.#hashHeads[this.#computeHash(position)];
        if (hashDistance > 0 && hashDistance <= this.maxDistance) {
          const hashLength = this.#measureMatch(position, hashDistance, end);
          if (hashLength > length) {
            length = hashLength;
            matchDistance = hashDistance;
          }
        }
      }
      if (length >= MIN_MATCH) {
        cost += this.#isLz4 ? MATCH_BYTES : DEFLATE_MATCH_CODE_BYTES + (30 - Math.clz32(matchDistance)) / 8;
        distance = matchDistance;
        runLength = length;
        position += length;
      } else {
        if (distance > 0) distance = runLength = 0;
        cost += 1 + this.#priceRun(runLength + 1) - this.#priceRun(runLength);
        runLength++;
        position++;
      }
    }
    if (updatesState) {
      this.openDistance = distance;
      this.#runLength = runLength;
    }
    return cost;
  }

  #priceRun(length: number): number {
    return this.#isLz4 ? countLengthBytes(length) : 0;
  }

  #measureMatch(position: number, distance: number, end: number): number {
    const data = this.#data;
    let next = position;
    while (next < end && data[next] === data[next - distance]) next++;
    return next - position;
  }

  #computeHash(position: number): number {
    return Math.imul(this.#view.getInt32(position, true), 0x9e3779b1) >>> (32 - HASH_BITS);
  }
}
