/** Parses data for LZ4 in fixed segments, so that the matches of an unchanged segment can be reused. */
import {
  findMatches,
  findMatchesQuickly,
  LZ4_MAX_DISTANCE,
  MATCH_START_MARGIN,
  type Match,
} from './lz4-matches.ts';

/** Returns a cached result of `parse`, or else calls it. Only `key` and `bytes` determine that result. */
export type SegmentCache = (key: string, bytes: Uint8Array, parse: () => Match[]) => readonly Match[];

export const SEGMENT_BYTES = 0x40000;

export function parseSegments(data: Uint8Array, effort: 'quick' | 'optimal', cache?: SegmentCache): Match[] {
  const matches: Match[] = [];
  for (let start = 0; start < data.length; start += SEGMENT_BYTES) {
    const end = Math.min(start + SEGMENT_BYTES, data.length);
    const parse = (): Match[] => (effort === 'quick' ? findMatchesQuickly : findMatches)(data, start, end);
    const inputBytes = data.subarray(Math.max(start - LZ4_MAX_DISTANCE - 1, 0), end + MATCH_START_MARGIN);
    for (const match of cache ? cache(`${effort} ${start} ${data.length}`, inputBytes, parse) : parse()) {
      const previous = match.start === start ? matches.at(-1) : undefined;
      if (previous?.distance === match.distance && previous.start + previous.length === start)
        matches[matches.length - 1] = { ...previous, length: previous.length + match.length };
      else matches.push(match);
    }
  }
  return matches;
}
