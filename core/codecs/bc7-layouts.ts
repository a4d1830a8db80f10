/** The BC7 block layouts that the encoder selects from, and their bit packing. Three-subset modes are not used. */
import { BC7_ANCHORS, BC7_MODES, BC7_PARTITIONS, BC7_WEIGHTS } from './bc7-modes.ts';
import { flushBlock, writeBits } from './block-bits.ts';
import { ALL_TEXELS } from './block-statistics.ts';
import { type LineFit, type LineFormat, swapEndpoints } from './line-fit.ts';

/** A mode with its rotation and index selection. It has one RGBA line per subset, or a vector and a scalar line. */
export interface Bc7Layout {
  readonly mode: number;
  /** The channel with separate indices, in the dual-plane modes 4 and 5. */
  readonly scalarChannel: number;
  readonly swapsIndices: boolean;
  readonly lines: readonly LineFormat[];
}

function createLayout(mode: number, scalarChannel = 3, swapsIndices = false): Bc7Layout {
  const { subsetCount, colourBits, alphaBits, pBitCount, indexBits, secondaryIndexBits } = BC7_MODES[mode];
  const createLineFormat = (getEndpointBits: (channel: number) => number, bits: number): LineFormat => ({
    bits: [0, 1, 2, 3].map(getEndpointBits),
    pBitCount: (pBitCount / subsetCount) as LineFormat['pBitCount'],
    interpolationWeights: Float64Array.from(BC7_WEIGHTS[bits], (weight) => weight / 64),
  });
  const rgbaLine = createLineFormat((channel) => (channel < 3 ? colourBits : alphaBits), indexBits);
  const lines =
    secondaryIndexBits === 0
      ? Array<LineFormat>(subsetCount).fill(rgbaLine)
      : [
          createLineFormat(
            (channel) => (channel === scalarChannel ? 0 : colourBits),
            swapsIndices ? secondaryIndexBits : indexBits,
          ),
          createLineFormat(
            (channel) => (channel === scalarChannel ? alphaBits : 0),
            swapsIndices ? indexBits : secondaryIndexBits,
          ),
        ];
  return { mode, scalarChannel, swapsIndices, lines };
}

export const SINGLE_SUBSET_LAYOUT = createLayout(6);
/** Indexed by scalar channel. */
export const DUAL_PLANE_LAYOUTS = [0, 1, 2, 3].map((scalarChannel) => [
  createLayout(5, scalarChannel),
  createLayout(4, scalarChannel),
  createLayout(4, scalarChannel, true),
]);
/** Modes 1 and 3 store no alpha, and decode it as 255. */
export const TWO_SUBSET_LAYOUTS = [createLayout(1), createLayout(3), createLayout(7)];

/** For each two-subset partition, a mask of the texels in its second subset. */
export const SECOND_SUBSET_MASKS = Uint16Array.from({ length: 64 }, (_, partition) =>
  BC7_PARTITIONS[1]
    .subarray(16 * partition, 16 * partition + 16)
    .reduce((mask, subset, texel) => mask | (subset << texel), 0),
);

/** The two fits of a two-subset mode share one array of indices. */
export function packBc7Block(
  { mode, scalarChannel, swapsIndices, lines }: Bc7Layout,
  partition: number,
  fits: readonly LineFit[],
  output: Uint8Array,
  offset: number,
): void {
  const { subsetCount, partitionBits, rotationBits, indexSelectionBits, pBitCount, secondaryIndexBits } =
    BC7_MODES[mode];
  const anchorMask = BC7_ANCHORS[subsetCount - 1][partition];
  const secondSubsetMask = subsetCount === 2 ? SECOND_SUBSET_MASKS[partition] : 0;
  // An anchor's index is stored without its top bit.
  for (let line = 0; line < lines.length; line++) {
    const isSecondSubset = subsetCount === 2 && line === 1;
    const anchor = isSecondSubset ? 31 - Math.clz32(anchorMask) : 0;
    if (2 * fits[line].indices[anchor] >= lines[line].interpolationWeights.length)
      swapEndpoints(
        fits[line],
        isSecondSubset ? secondSubsetMask : ALL_TEXELS ^ secondSubsetMask,
        lines[line],
      );
  }

  writeBits(1 << mode, mode + 1);
  writeBits(partition, partitionBits);
  writeBits((scalarChannel + 1) & 3, rotationBits);
  writeBits(Number(swapsIndices), indexSelectionBits);
  const pBitWidth = pBitCount > 0 ? 1 : 0;
  for (let storedChannel = 0; storedChannel < 4; storedChannel++) {
    const channel = storedChannel === 3 ? scalarChannel : storedChannel === scalarChannel ? 3 : storedChannel;
    for (let line = 0; line < lines.length; line++) {
      const bits = lines[line].bits[channel];
      if (bits > 0)
        writeBits(
          (fits[line].endpoints[channel] >> pBitWidth) |
            ((fits[line].endpoints[4 + channel] >> pBitWidth) << bits),
          2 * bits,
        );
    }
  }
  for (let line = 0; line < lines.length; line++)
    for (let endpoint = 0; endpoint < lines[line].pBitCount; endpoint++)
      writeBits(fits[line].endpoints[4 * endpoint] & 1, 1);
  for (let indexSet = 0; indexSet < (secondaryIndexBits === 0 ? 1 : 2); indexSet++) {
    const line = swapsIndices ? 1 - indexSet : indexSet;
    const bits = 31 - Math.clz32(lines[line].interpolationWeights.length);
    const { indices } = fits[line];
    for (let texel = 0; texel < 16; texel++) writeBits(indices[texel], bits - ((anchorMask >> texel) & 1));
  }
  flushBlock(output, offset);
}
