/** Quick and near-optimal LZ4 parsing. A shipped block may come from the best compressor, and ours must fit in its slot. */
import { MIN_MATCH } from './lz4.ts';

export interface Match {
  readonly start: number;
  readonly length: number;
  readonly distance: number;
}

export const LZ4_MAX_DISTANCE = 0xffff;
/** The format's rules for a block's end: no match starts in the last 12 bytes, or covers the last 5. */
export const MATCH_START_MARGIN = 12;
const LAST_LITERALS = 5;
/** A token and a distance. */
export const MATCH_BYTES = 3;

const [HASH_BITS, QUICK_HASH_BITS] = [18, 16];
const MAX_CHAIN_DEPTH = 1024;
/** A match of this length is taken whole, and no other match is searched for inside it. */
const SUFFICIENT_LENGTH = 128;

/** Returns the number of bytes that `length` needs beyond its token's four bits. */
export function countLengthBytes(length: number): number {
  return length < 15 ? 0 : 1 + Math.floor((length - 15) / 255);
}

/** Returns the end of the positions before `end` at which a match may start, and of the bytes that it may cover. */
function getMatchLimits(data: Uint8Array, end: number): [number, number] {
  return [
    Math.min(end - MIN_MATCH, data.length - MATCH_START_MARGIN) + 1,
    Math.min(end, data.length - LAST_LITERALS),
  ];
}

function computeHash(data: Uint8Array, position: number, bits: number): number {
  const word =
    data[position] | (data[position + 1] << 8) | (data[position + 2] << 16) | (data[position + 3] << 24);
  return Math.imul(word, 0x9e3779b1) >>> (32 - bits);
}

/** Parses the bytes from `start` to `end` greedily, with one candidate for each position. */
export function findMatchesQuickly(data: Uint8Array, start: number, end: number): Match[] {
  const [startLimit, endLimit] = getMatchLimits(data, end);
  const hashHeads = new Int32Array(1 << QUICK_HASH_BITS).fill(-LZ4_MAX_DISTANCE - 1);
  const matches: Match[] = [];
  let literalStart = start;
  for (let position = Math.max(start - LZ4_MAX_DISTANCE, 0); position < startLimit; position++) {
    const hash = computeHash(data, position, QUICK_HASH_BITS);
    const distance = position - hashHeads[hash];
    hashHeads[hash] = position;
    if (position < literalStart || distance > LZ4_MAX_DISTANCE) continue;
    let matchEnd = position;
    while (matchEnd < endLimit && data[matchEnd] === data[matchEnd - distance]) matchEnd++;
    if (matchEnd - position < MIN_MATCH) continue;
    matches.push({ start: position, length: matchEnd - position, distance });
    literalStart = matchEnd;
  }
  return matches;
}

/**
 * Minimises the encoded size of the bytes from `start` to `end` by dynamic programming. All distances cost the same,
 * so only the longest match counts.
 */
export function findMatches(data: Uint8Array, start: number, end: number): Match[] {
  const size = end - start;
  const [startLimit, endLimit] = getMatchLimits(data, end);
  const findLongestMatch = createMatchFinder(data, Math.max(start - LZ4_MAX_DISTANCE, 0), endLimit);
  const cost = new Int32Array(size + 1).fill(0x7fffffff, 1);
  /** The last step to each position: a match of this length or, if negative, a run of this many literals. */
  const step = new Int32Array(size + 1);
  const distances = new Uint16Array(size + 1);
  for (let position = 0; position < size; ) {
    const literalCount = Math.max(-step[position], 0);
    const literalCost =
      cost[position] + 1 + countLengthBytes(literalCount + 1) - countLengthBytes(literalCount);
    if (literalCost < cost[position + 1]) {
      cost[position + 1] = literalCost;
      step[position + 1] = -literalCount - 1;
    }
    const packedMatch = start + position < startLimit ? findLongestMatch(start + position) : 0;
    const bestLength = Math.floor(packedMatch / 0x10000);
    for (
      let length = bestLength < SUFFICIENT_LENGTH ? MIN_MATCH : bestLength;
      length <= bestLength;
      length++
    ) {
      const matchCost = cost[position] + MATCH_BYTES + countLengthBytes(length - MIN_MATCH);
      if (matchCost > cost[position + length]) continue;
      cost[position + length] = matchCost;
      step[position + length] = length;
      distances[position + length] = packedMatch;
    }
    position += bestLength < SUFFICIENT_LENGTH ? 1 : bestLength;
  }
  const matches: Match[] = [];
  for (let position = size; position > 0; position -= Math.abs(step[position]))
    if (step[position] > 0)
      matches.push({
        start: start + position - step[position],
        length: step[position],
        distance: distances[position],
      });
  return matches.reverse();
}

/** The returned function takes ascending positions, and returns the longest match as `length * 0x10000 + distance`. */
function createMatchFinder(
  data: Uint8Array,
  windowStart: number,
  endLimit: number,
): (position: number) => number {
  const hashHeads = new Int32Array(1 << HASH_BITS).fill(-1);
  const hashChain = new Int32Array(LZ4_MAX_DISTANCE + 1);
  let insertedCount = windowStart;
  return (position) => {
    for (; insertedCount < position; insertedCount++) {
      const hash = computeHash(data, insertedCount, HASH_BITS);
      hashChain[insertedCount & LZ4_MAX_DISTANCE] = hashHeads[hash];
      hashHeads[hash] = insertedCount;
    }
    const maxLength = endLimit - position;
    const minPosition = Math.max(position - LZ4_MAX_DISTANCE, 0);
    let bestLength = MIN_MATCH - 1;
    let distance = 0;
    // A longer match must also contain the bytes at which the best match ends, whose hash chain is often far shorter.
    let chainOffset = 0;
    let link = hashHeads[computeHash(data, position, HASH_BITS)];
    for (let depth = 0; link - chainOffset >= minPosition && depth < MAX_CHAIN_DEPTH; depth++) {
      const candidate = link - chainOffset;
      link = hashChain[link & LZ4_MAX_DISTANCE];
      if (data[candidate + bestLength] !== data[position + bestLength]) continue;
      let length = 0;
      while (length < maxLength && data[candidate + length] === data[position + length]) length++;
      if (length <= bestLength) continue;
      bestLength = length;
      distance = position - candidate;
      if (bestLength === maxLength) break;
      chainOffset = bestLength + 1 - MIN_MATCH;
      link = hashHeads[computeHash(data, position + chainOffset, HASH_BITS)];
    }
    return distance === 0 ? 0 : bestLength * 0x10000 + distance;
  };
}
