/**
 * The alternatives to the inferred parts of the weight coding. Each is applied by transcoding a tile, so that
 * `decodeWeightTile` stays the only decoder.
 */

import { scanWeightTile, type WeightBlockKind } from '../../../codecs/splat-weights.ts';
import { ByteReader } from '../../../io/byte-reader.ts';

export type BlockKind = Exclude<WeightBlockKind, 'bc1'> | 'bc1FourColour' | 'bc1ThreeColour';

/** Rewrites a block's payload in place, so that our decoding of the result is this decoding of the original. */
export type TranscodeBlock = (payload: Uint8Array, kind: BlockKind) => void;

const GREY_BLOCK_BYTES = 6;
const ESCAPE_BYTE = 1;
/** BC1's selectors in order from the first endpoint to the second. */
const SELECTOR_RAMP = [0, 2, 3, 1];

export const ALTERNATIVE_DECODINGS = {
  'grey selectors are a linear ramp': (payload, kind) =>
    mapGreySelectors(payload, kind, (selectors) => selectors.map((selector) => SELECTOR_RAMP[selector])),
  'grey texel 0 is in the highest bits': (payload, kind) =>
    mapGreySelectors(payload, kind, (selectors) => selectors.toReversed()),
  'BC1 has no three-colour mode': (payload, kind) => {
    if (kind !== 'bc1ThreeColour') return;
    const hasEqualEndpoints = payload[0] === payload[2] && payload[1] === payload[3];
    swapHalves(payload.subarray(0, 4));
    for (let index = 4; index < 8; index++) payload[index] = hasEqualEndpoints ? 0 : payload[index] ^ 0x55;
  },
  'grey triples are in slot order': (payload, kind) => {
    if (kind === 'greyTriple') swapHalves(payload.subarray(0, 2 * GREY_BLOCK_BYTES));
  },
} satisfies Record<string, TranscodeBlock>;

/** Separates BC1's two modes, because only the three-colour mode is inferred. */
export function getBlockKind(bytes: Uint8Array, kind: WeightBlockKind, offset: number): BlockKind {
  if (kind !== 'bc1') return kind;
  const [first, second] = [
    bytes[offset] | (bytes[offset + 1] << 8),
    bytes[offset + 2] | (bytes[offset + 3] << 8),
  ];
  return first <= second ? 'bc1ThreeColour' : 'bc1FourColour';
}

/** Returns a copy of one tile in which `transcodeBlock` has rewritten every block. */
export function transcodeTile(
  bytes: Uint8Array,
  tileOffset: number,
  transcodeBlock: TranscodeBlock,
): Uint8Array {
  const blocks: number[] = [];
  const payloadBuffer = new Uint8Array(3 * GREY_BLOCK_BYTES);
  const reader = new ByteReader(bytes).seek(tileOffset);
  const { layerIndices } = scanWeightTile(reader, (kind, offset) => {
    if (kind === 'empty') return void blocks.push(0);
    const payload = payloadBuffer.subarray(0, reader.position - offset);
    for (let index = 0; index < payload.length; index++) payload[index] = bytes[offset + index];
    transcodeBlock(payload, getBlockKind(bytes, kind, offset));
    if (kind === 'greyTriple') blocks.push(ESCAPE_BYTE, 2);
    if (kind === 'bc1' && payload[0] <= ESCAPE_BYTE) blocks.push(ESCAPE_BYTE);
    for (const byte of payload) blocks.push(byte);
  });
  return new Uint8Array([bytes[tileOffset], ...layerIndices].concat(blocks));
}

function swapHalves(bytes: Uint8Array): void {
  const firstHalf = bytes.slice(0, bytes.length / 2);
  bytes.copyWithin(0, firstHalf.length).set(firstHalf, firstHalf.length);
}

function mapGreySelectors(
  payload: Uint8Array,
  kind: BlockKind,
  map: (selectors: number[]) => number[],
): void {
  if (kind !== 'grey' && kind !== 'greyTriple') return;
  for (let offset = 2; offset < payload.length; offset += GREY_BLOCK_BYTES) {
    const selectors: number[] = [];
    for (let texel = 0; texel < 16; texel++)
      selectors.push((payload[offset + (texel >> 2)] >> (2 * (texel & 3))) & 3);
    payload.fill(0, offset, offset + 4);
    map(selectors).forEach((selector, texel) => {
      payload[offset + (texel >> 2)] |= selector << (2 * (texel & 3));
    });
  }
}
