/** The fixed tables of BC7, as the Khronos Data Format Specification defines them (BPTC). */

export interface Bc7Mode {
  readonly subsetCount: number;
  readonly partitionBits: number;
  readonly rotationBits: number;
  /** 1 in mode 4, where a bit selects whether colour or alpha has the 3-bit indices. */
  readonly indexSelectionBits: number;
  readonly colourBits: number;
  readonly alphaBits: number;
  /** P-bits in the block: extra low bits, one per endpoint or one per subset. */
  readonly pBitCount: number;
  readonly indexBits: number;
  readonly secondaryIndexBits: number;
}

export const BC7_MODES: readonly Bc7Mode[] = [
  [3, 4, 0, 0, 4, 0, 6, 3, 0],
  [2, 6, 0, 0, 6, 0, 2, 3, 0],
  [3, 6, 0, 0, 5, 0, 0, 2, 0],
  [2, 6, 0, 0, 7, 0, 4, 2, 0],
  [1, 0, 2, 1, 5, 6, 0, 2, 3],
  [1, 0, 2, 0, 7, 8, 0, 2, 2],
  [1, 0, 0, 0, 7, 7, 2, 4, 0],
  [2, 6, 0, 0, 5, 5, 4, 2, 0],
].map((row) => ({
  subsetCount: row[0],
  partitionBits: row[1],
  rotationBits: row[2],
  indexSelectionBits: row[3],
  colourBits: row[4],
  alphaBits: row[5],
  pBitCount: row[6],
  indexBits: row[7],
  secondaryIndexBits: row[8],
}));

/** Interpolation weights out of 64, by the number of index bits. */
export const BC7_WEIGHTS: readonly Uint8Array[] = [0, 1, 2, 3, 4].map((bits) =>
  Uint8Array.from({ length: 1 << bits }, (_, index) => Math.round((64 * index) / ((1 << bits) - 1))),
);

/** Expands a `bits`-bit value to 8 bits by replicating its high bits. */
export function expandTo8Bits(value: number, bits: number): number {
  return (value << (8 - bits)) | (value >> (2 * bits - 8));
}

// Each word is one partition: the subset of its 16 texels, the first texel in the lowest bits.
const TWO_SUBSET_PATTERNS = `
  cccc 8888 eeee ecc8 c880 feec fec8 ec80 c800 ffec fe80 e800 ffe8 ff00 fff0 f000
  f710 008e 7100 08ce 008c 7310 3100 8cce 088c 3110 6666 366c 17e8 0ff0 718e 399c
  aaaa f0f0 5a5a 33cc 3c3c 55aa 9696 a55a 73ce 13c8 324c 3bdc 6996 c33c 9966 0660
  0272 04e4 4e40 2720 c936 936c 39c6 639c 9336 9cc6 817e e718 ccf0 0fcc 7744 ee22`;
const THREE_SUBSET_PATTERNS = `
  aa685050 6a5a5040 5a5a4200 5450a0a8 a5a50000 a0a05050 5555a0a0 5a5a5050
  aa550000 aa555500 aaaa5500 90909090 94949494 a4a4a4a4 a9a59450 2a0a4250
  a5945040 0a425054 a5a5a500 55a0a0a0 a8a85454 6a6a4040 a4a45000 1a1a0500
  0050a4a4 aaa59090 14696914 69691400 a08585a0 aa821414 50a4a450 6a5a0200
  a9a58000 5090a0a8 a8a09050 24242424 00aa5500 24924924 24499224 50a50a50
  500aa550 aaaa4444 66660000 a5a0a5a0 50a050a0 69286928 44aaaa44 66666600
  aa444444 54a854a8 95809580 96969600 a85454a8 80959580 aa141414 96960000
  aaaa1414 a05050a0 a0a5a5a0 96000000 40804080 a9a8a9a8 aaaaaa44 2a4a5254`;

// Each digit is one partition: the anchor texel of a later subset, whose index omits its top bit.
const ANCHORS_SECOND_OF_TWO = 'fffffffffffffffff282288f28228822ff6828ff28222ff66268ff22fffff22f';
const ANCHORS_SECOND_OF_THREE = '33ff83ff88666533338f336a588685ff8f356a8ff3f5ffff3f55585a5a8dfc33';
const ANCHORS_THIRD_OF_THREE = 'f883ff38fffffff8f8f3f8f83f6affa8f3faa89a6f8f3668f3ffffffffff3ff8';

function parsePartitions(words: string, bits: number): Uint8Array {
  const patterns = words.trim().split(/\s+/);
  return Uint8Array.from(
    { length: 64 * 16 },
    (_, n) => (Number.parseInt(patterns[n >> 4], 16) >>> (bits * (n & 15))) & ((1 << bits) - 1),
  );
}

function parseAnchorMasks(...lists: string[]): Uint16Array {
  return Uint16Array.from({ length: 64 }, (_, partition) =>
    lists.reduce((mask, digits) => mask | (1 << Number.parseInt(digits[partition], 16)), 1),
  );
}

/** `[subsetCount - 1][16 * partition + texel]` is that texel's subset. */
export const BC7_PARTITIONS: readonly Uint8Array[] = [
  new Uint8Array(16),
  parsePartitions(TWO_SUBSET_PATTERNS, 1),
  parsePartitions(THREE_SUBSET_PATTERNS, 2),
];

/** `[subsetCount - 1][partition]` has a bit set for each anchor texel. */
export const BC7_ANCHORS: readonly Uint16Array[] = [
  parseAnchorMasks(),
  parseAnchorMasks(ANCHORS_SECOND_OF_TWO),
  parseAnchorMasks(ANCHORS_SECOND_OF_THREE, ANCHORS_THIRD_OF_THREE),
];
