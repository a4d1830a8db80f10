/**
 * One tile of a splat: its layers, then planes of block-compressed weights. The grammar is observed.
 * The meaning of grey selectors, BC1's three-colour mode and the channel order of a grey triple are inferred.
 */
import { ByteReader, formatHex } from '../io/byte-reader.ts';
import { InputError } from '../io/errors.ts';
import { expandTo8Bits } from './bc7-modes.ts';

export interface WeightTile {
  /** For each slot, an index into the splat's layers. */
  readonly layerIndices: Uint8Array;
  /** Texels along each axis. The outer texels lie on the tile's edges. */
  readonly size: number;
  /** 0 to 1, at `(row * size + column) * layerIndices.length + slot`. Row 0 is the southmost. */
  readonly weights: Float32Array;
}

export type WeightBlockKind = 'grey' | 'empty' | 'greyTriple' | 'bc1';

/** Up to three consecutive slots that are stored together. One slot alone is a grey plane. */
export interface WeightPlane {
  readonly firstSlot: number;
  readonly slotCount: number;
}

/** Called with the offset of a block's payload, after any prefix. Blocks come in row order. */
export type WeightBlockVisitor = (
  kind: WeightBlockKind,
  offset: number,
  blockIndex: number,
  plane: WeightPlane,
) => void;

const SLOT_COUNT_MASK = 0x3f;
const DOUBLE_RESOLUTION = 0x40;
const RESERVED_BIT = 0x80;
const GREY_BLOCK_BYTES = 6;
const PAYLOAD_BYTES: Record<WeightBlockKind, number> = { grey: 6, empty: 0, greyTriple: 18, bc1: 8 };
/** A plane's first slot is in green, its second in red and its third in blue. */
const CHANNEL_BY_SLOT = [1, 0, 2];
const RGB565_SHIFTS = [11, 5, 0];
const RGB565_BITS = [5, 6, 5];

/** With 1, 2 or 4 slots the last weight is not stored: it is what the others leave of 1. */
function getStoredSlotCount(slotCount: number): number {
  return slotCount <= 2 || slotCount === 4 ? slotCount - 1 : slotCount;
}

export function readTileHeader(reader: ByteReader): Omit<WeightTile, 'weights'> {
  const flags = reader.u8();
  if (flags & RESERVED_BIT || (flags & SLOT_COUNT_MASK) === 0) {
    throw new InputError(
      `tile header ${formatHex(flags)} at offset ${formatHex(reader.position - 1)} must have 1 to 63 layers and bit 7 clear`,
    );
  }
  return { size: flags & DOUBLE_RESOLUTION ? 64 : 32, layerIndices: reader.bytes(flags & SLOT_COUNT_MASK) };
}

/** Consumes a colour block's prefix, if it has one. */
function readColourBlockKind(reader: ByteReader): WeightBlockKind {
  const start = reader.position;
  const first = reader.u8();
  if (first === 0) return 'empty';
  const escapeCode = first === 1 ? reader.u8() : undefined;
  if (escapeCode === 2) return 'greyTriple';
  reader.seek(escapeCode === 0 || escapeCode === 1 ? start + 1 : start);
  return 'bc1';
}

/** Advances `reader` past one tile, and returns its header. Tiles vary in length and have no index. */
export function scanWeightTile(
  reader: ByteReader,
  visitBlock?: WeightBlockVisitor,
): Omit<WeightTile, 'weights'> {
  const header = readTileHeader(reader);
  const storedSlotCount = getStoredSlotCount(header.layerIndices.length);
  const blockCount = (header.size / 4) ** 2;
  for (let firstSlot = 0; firstSlot < storedSlotCount; firstSlot += 3) {
    const plane = { firstSlot, slotCount: Math.min(storedSlotCount - firstSlot, 3) };
    for (let blockIndex = 0; blockIndex < blockCount; blockIndex++) {
      const kind = plane.slotCount === 1 ? 'grey' : readColourBlockKind(reader);
      const offset = reader.position;
      reader.skip(PAYLOAD_BYTES[kind]);
      visitBlock?.(kind, offset, blockIndex, plane);
    }
  }
  return header;
}

/** Interpolated values are not rounded to 8 bits, because the height blend amplifies small errors. */
export function decodeWeightTile(bytes: Uint8Array, tileOffset: number): WeightTile {
  const reader = new ByteReader(bytes);
  const { size, layerIndices } = readTileHeader(reader.seek(tileOffset));
  const slotCount = layerIndices.length;
  const weights = new Float32Array(size * size * slotCount);
  const palette = new Float32Array(4);

  scanWeightTile(reader.seek(tileOffset), (kind, offset, blockIndex, plane) => {
    if (kind === 'empty') return;
    const firstTexel = 4 * (Math.floor((4 * blockIndex) / size) * size + (blockIndex % (size / 4)));
    for (let slot = 0; slot < plane.slotCount; slot++) {
      const channel = kind === 'grey' ? 0 : CHANNEL_BY_SLOT[slot];
      const selectorOffset =
        kind === 'bc1'
          ? readBc1Palette(bytes, offset, channel, palette)
          : readGreyPalette(bytes, offset + GREY_BLOCK_BYTES * channel, palette);
      for (let row = 0; row < 4; row++) {
        const selectors = bytes[selectorOffset + row];
        const index = (firstTexel + row * size) * slotCount + plane.firstSlot + slot;
        weights[index] = palette[selectors & 3];
        weights[index + slotCount] = palette[(selectors >> 2) & 3];
        weights[index + 2 * slotCount] = palette[(selectors >> 4) & 3];
        weights[index + 3 * slotCount] = palette[selectors >> 6];
      }
    }
  });
  if (getStoredSlotCount(slotCount) < slotCount) deriveLastWeights(weights, slotCount);
  return { size, layerIndices: new Uint8Array(layerIndices), weights };
}

function fillPalette(palette: Float32Array, first: number, second: number, isThreeColour: boolean): void {
  palette[0] = first / 255;
  palette[1] = second / 255;
  palette[2] = isThreeColour ? (first + second) / 510 : (2 * first + second) / 765;
  palette[3] = isThreeColour ? 0 : (first + 2 * second) / 765;
}

/** Returns the offset of the block's selectors. */
function readGreyPalette(bytes: Uint8Array, offset: number, palette: Float32Array): number {
  fillPalette(palette, bytes[offset], bytes[offset + 1], false);
  return offset + 2;
}

/** Fills `palette` for one channel, and returns the offset of the block's selectors. */
function readBc1Palette(bytes: Uint8Array, offset: number, channel: number, palette: Float32Array): number {
  const first = bytes[offset] | (bytes[offset + 1] << 8);
  const second = bytes[offset + 2] | (bytes[offset + 3] << 8);
  const shift = RGB565_SHIFTS[channel];
  const bits = RGB565_BITS[channel];
  const mask = (1 << bits) - 1;
  fillPalette(
    palette,
    expandTo8Bits((first >> shift) & mask, bits),
    expandTo8Bits((second >> shift) & mask, bits),
    first <= second,
  );
  return offset + 4;
}

function deriveLastWeights(weights: Float32Array, slotCount: number): void {
  for (let last = slotCount - 1; last < weights.length; last += slotCount) {
    let remainder = 1;
    for (let index = last - slotCount + 1; index < last; index++) remainder -= weights[index];
    // Stored weights are multiples of 1/1530, so a smaller remainder is floating-point error.
    weights[last] = remainder > 1e-4 ? remainder : 0;
  }
}
