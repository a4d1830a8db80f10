import { decodeBc7Block } from '../codecs/bc7.ts';
import { encodeBc7Block } from '../codecs/bc7-encoder.ts';
import { type BlockTarget, createBlockTarget } from '../codecs/block-statistics.ts';
import type { Raster } from '../codecs/raster.ts';
import { createDataView } from '../io/byte-reader.ts';
import { COLOUR_STRIDE, COVERAGE } from './colour-layout.ts';
import type { MapTile } from './map-tiles.ts';
import { createSharedPredicate, cropBlocks } from './texel-rect.ts';

/** Our choices. Unpainted texels should not change, and texels that two cells share must match. */
const UNPAINTED_WEIGHT = 2;
const BORDER_WEIGHT = 100;

/** Sets the weights of `target` and calls `encode` one or more times. `encode` returns the decoded RGBA8 texels. */
export type BlockRule = (target: BlockTarget, before: Uint8Array, encode: () => Uint8Array) => void;

/** Each array covers the tile. */
export interface TileTarget {
  /** The decoded RGBA8 texels. */
  readonly before: Uint8Array;
  /** RGBA, on the stored 0 to 255 scale. */
  readonly values: Float32Array;
  /** From `compositeLayers`. Only the coverage is read. */
  readonly colours: Float32Array;
}

interface BlockSource extends Omit<TileTarget, 'before'> {
  readonly before: DataView;
  /** 1 for each column, or row, that the adjacent cell's map also has. */
  readonly sharedColumns: Uint8Array;
  readonly sharedRows: Uint8Array;
}

const target = createBlockTarget();
const texels = new Int32Array(16);
const decoded = new Uint8Array(texels.buffer);
const wordsBefore = new Int32Array(16);
const blockBefore = new Uint8Array(wordsBefore.buffer);

/** Returns a tile of `map`, with each painted block that differs from its target re-encoded. Other blocks keep their bytes. */
export function encodeTile(
  map: Raster,
  { grid, rect }: MapTile,
  { before, values, colours }: TileTarget,
  rule: BlockRule,
): Raster {
  const blocks = cropBlocks(map, rect);
  const isShared = createSharedPredicate(grid);
  let blockOffset = 0;
  const encode = (): Uint8Array => {
    encodeBc7Block(target, blocks.data, blockOffset);
    decodeBc7Block(blocks.data, blockOffset, texels);
    return decoded;
  };
  const sharedColumns = new Uint8Array(rect.width).map((_, column) => Number(isShared(rect.x + column)));
  const sharedRows = new Uint8Array(rect.height).map((_, row) => Number(isShared(rect.y + row)));
  const source = { before: createDataView(before), values, colours, sharedColumns, sharedRows };
  for (let top = 0; top < rect.height; top += 4)
    for (let left = 0; left < rect.width; left += 4, blockOffset += 16)
      if (loadBlock(source, left, top)) rule(target, blockBefore, encode);
  return blocks;
}

/** Sets `target` and `blockBefore`. Returns whether the block is painted, and differs from its target. */
function loadBlock(
  { before, values, colours, sharedColumns, sharedRows }: BlockSource,
  left: number,
  top: number,
): boolean {
  const { values: blockValues, texelWeights } = target;
  const stride = COLOUR_STRIDE;
  const coverageOffset = COVERAGE;
  let isPainted = false;
  for (let row = top, index = 0; row < top + 4; row++) {
    const isSharedRow = sharedRows[row];
    let texel = row * sharedColumns.length + left;
    for (let column = left; column < left + 4; column++, texel++, index++) {
      const isCovered = colours[stride * texel + coverageOffset] > 0;
      isPainted ||= isCovered;
      texelWeights[index] =
        isSharedRow | sharedColumns[column] ? BORDER_WEIGHT : isCovered ? 1 : UNPAINTED_WEIGHT;
      wordsBefore[index] = before.getInt32(texel << 2, true);
      blockValues[index << 2] = values[texel << 2];
      blockValues[(index << 2) | 1] = values[(texel << 2) | 1];
      blockValues[(index << 2) | 2] = values[(texel << 2) | 2];
      blockValues[(index << 2) | 3] = values[(texel << 2) | 3];
    }
  }
  for (let index = 0; isPainted && index < 64; index++)
    if (Math.abs(blockValues[index] - blockBefore[index]) > 0.5) return true;
  return false;
}
