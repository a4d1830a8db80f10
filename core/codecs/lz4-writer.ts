/** Writes an LZ4 block of an exact length, by encoding some matched bytes as literals. */
import { MIN_MATCH } from './lz4.ts';
import { countLengthBytes, findMatches, MATCH_BYTES, MATCH_START_MARGIN, type Match } from './lz4-matches.ts';
import { parseSegments, SEGMENT_BYTES, type SegmentCache } from './lz4-parse.ts';

/** A block grows in steps of one or two bytes, so an attempt can miss by one. Each pins another subset of the first matches. */
const PINNABLE_MATCH_COUNT = 6;

const countLiteralBytes = (count: number): number => count + countLengthBytes(count);
const countMatchBytes = (length: number): number => MATCH_BYTES + countLengthBytes(length - MIN_MATCH);

export interface Lz4Options {
  /** If `true`, a quick parse is used where that gives a block of `length`. The shortest block is then that parse's. */
  readonly allowQuickParse?: boolean;
  readonly cache?: SegmentCache | undefined;
}

/** An upper estimate of what a parse loses at each boundary between segments. */
const BYTES_PER_SEGMENT_BOUNDARY = 8;

/** Returns the shortest block, and a block of exactly `length` bytes if one is found. */
export function encodeLz4(
  data: Uint8Array,
  length = 0,
  { allowQuickParse = false, cache }: Lz4Options = {},
): Lz4Blocks {
  const quick = allowQuickParse ? writeBlocks(data, parseSegments(data, 'quick', cache), length) : undefined;
  if (quick?.exact) return quick;
  const optimal = writeBlocks(data, parseSegments(data, 'optimal', cache), length);
  const boundaryBytes = BYTES_PER_SEGMENT_BOUNDARY * Math.floor(data.length / SEGMENT_BYTES);
  if (optimal.exact || boundaryBytes === 0 || optimal.shortest.length - boundaryBytes > length)
    return optimal;
  return writeBlocks(data, findMatches(data, 0, data.length), length);
}

interface Lz4Blocks {
  readonly shortest: Uint8Array;
  readonly exact: Uint8Array | undefined;
}

function writeBlocks(data: Uint8Array, matches: readonly Match[], length: number): Lz4Blocks {
  const shortest = writeBlock(data, matches);
  for (
    let pinnedMask = 0;
    length >= shortest.length && pinnedMask < 2 ** PINNABLE_MATCH_COUNT;
    pinnedMask++
  ) {
    const shortened = shortenMatches(matches, pinnedMask, length - shortest.length, data.length);
    if (shortened) return { shortest, exact: writeBlock(data, shortened) };
  }
  return { shortest, exact: undefined };
}

/** Trims or drops matches to grow the block by exactly `extraBytes`. Matches in `pinnedMask` are not changed. */
function shortenMatches(
  matches: readonly Match[],
  pinnedMask: number,
  extraBytes: number,
  size: number,
): Match[] | undefined {
  const retained: Match[] = [];
  let remainingBytes = extraBytes;
  for (const [index, match] of matches.entries()) {
    if (remainingBytes === 0 || (index < PINNABLE_MATCH_COUNT && (pinnedMask >> index) & 1)) {
      retained.push(match);
      continue;
    }
    const { start, length, distance } = match;
    const previous = retained.at(-1);
    const literalsBefore = start - (previous ? previous.start + previous.length : 0);
    const literalsAfter = (matches[index + 1]?.start ?? size) - start - length;
    const currentBytes =
      countLiteralBytes(literalsBefore) + countMatchBytes(length) + countLiteralBytes(literalsAfter);
    const growthIfDropped = countLiteralBytes(literalsBefore + length + literalsAfter) - currentBytes;
    if (growthIfDropped <= remainingBytes) {
      remainingBytes -= growthIfDropped;
      continue;
    }
    let best = { growth: 0, match };
    const maxTrim = Math.min(remainingBytes + 2, length - MIN_MATCH);
    for (let trim = maxTrim; trim > Math.max(maxTrim - 6, 0); trim--) {
      for (const frontTrim of [0, 1, 2, trim]) {
        if (frontTrim > trim || start + frontTrim > size - MATCH_START_MARGIN) continue;
        const growth =
          countLiteralBytes(literalsBefore + frontTrim) +
          countMatchBytes(length - trim) +
          countLiteralBytes(literalsAfter + trim - frontTrim) -
          currentBytes;
        if (growth > best.growth && growth <= remainingBytes)
          best = { growth, match: { start: start + frontTrim, length: length - trim, distance } };
      }
    }
    remainingBytes -= best.growth;
    retained.push(best.match);
  }
  return remainingBytes === 0 ? retained : undefined;
}

function writeBlock(data: Uint8Array, matches: readonly Match[]): Uint8Array {
  const block = new Uint8Array(1 + countLiteralBytes(data.length));
  let outputOffset = 0;
  let inputOffset = 0;
  const writeLength = (length: number): void => {
    for (let rest = length - 15; rest >= 0; rest -= 255) block[outputOffset++] = Math.min(rest, 255);
  };
  const writeLiterals = (end: number, matchLength: number): void => {
    block[outputOffset++] = (Math.min(end - inputOffset, 15) << 4) | Math.min(matchLength, 15);
    writeLength(end - inputOffset);
    if (end - inputOffset > 64) {
      block.set(data.subarray(inputOffset, end), outputOffset);
      outputOffset += end - inputOffset;
      inputOffset = end;
    }
    while (inputOffset < end) block[outputOffset++] = data[inputOffset++];
  };
  for (const { start, length, distance } of matches) {
    writeLiterals(start, length - MIN_MATCH);
    block[outputOffset++] = distance;
    block[outputOffset++] = distance >> 8;
    writeLength(length - MIN_MATCH);
    inputOffset += length;
  }
  writeLiterals(data.length, 0);
  return block.subarray(0, outputOffset);
}
