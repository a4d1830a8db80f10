import { deflate, zlib } from 'libdeflate';
import { pack, zeros } from '../io/byte-writer.ts';
import type { SegmentCache } from './lz4-parse.ts';
import { encodeLz4 } from './lz4-writer.ts';

/** libdeflate's level 12 compresses swatches better than zopfli, in a fifth of the time. Level 6 is enough for most. */
const [QUICK_LEVEL, BEST_LEVEL] = [6, 12];

export interface FillOptions {
  /** If `true`, the best compression is used even where a quicker one fits, so `used` shows how much is spare. */
  readonly minimisesSize?: boolean;
  readonly cache?: SegmentCache | undefined;
}

/**
 * Returns `bytes` encoded to exactly the slot's length, if they fit, and their compressed size. An LZ4 block must
 * end exactly where the slot does. A DEFLATE stream is padded with zeros.
 */
export function fillSlot(
  bytes: Uint8Array,
  { coding, length }: Slot,
  { minimisesSize = false, cache }: FillOptions = {},
): { filled: Uint8Array | undefined; used: number } {
  if (coding === 'stored') return { filled: bytes.length === length ? bytes : undefined, used: bytes.length };
  if (coding === 'lz4') {
    const { shortest, exact } = encodeLz4(bytes, length, { allowQuickParse: !minimisesSize, cache });
    return { filled: exact, used: shortest.length };
  }
  const compress = coding === 'zlib' ? zlib : deflate;
  const quick = minimisesSize ? undefined : compress(bytes, QUICK_LEVEL);
  const packed = quick && quick.length <= length ? quick : compress(bytes, BEST_LEVEL);
  return {
    filled: packed.length <= length ? pack(packed, zeros(length - packed.length)) : undefined,
    used: packed.length,
  };
}

/** The byte range that a file occupies in an archive, which a replacement must fit. */
export interface Slot {
  readonly coding: 'stored' | 'deflate' | 'zlib' | 'lz4';
  readonly length: number;
}
