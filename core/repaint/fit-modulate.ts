/** Makes a splat file fit its slot, by repeating changed blocks of its modulate map. No other block changes. */
import { BC1_BLOCK_BYTES } from '../codecs/bc1-encoder.ts';
import type { Raster } from '../codecs/raster.ts';
import { decodeBc1Block } from '../codecs/s3tc.ts';
import { fillSlot, type Slot } from '../codecs/slot.ts';
import { replaceModulateMap, type SplatFile } from '../world/near-field-reader.ts';
import type { SlotFit } from './fit-maps.ts';
import { EDGE_WEIGHT } from './solve-modulate.ts';

/** Our choices: the root mean square error, in 255ths, that repeating may add to a block. */
const TOLERANCES = [1, 1.5, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64];

const texels = new Int32Array(16);
const candidateTexels = new Int32Array(16);

/** Returns `map` itself if it fits `slot` at full quality, if `allowQualityLoss` is `false`, or if it fits at no quality. */
export function fitModulateMap(
  file: SplatFile,
  map: Raster,
  slot: Slot,
  allowQualityLoss: boolean,
): { map: Raster; slotFit: SlotFit } {
  const { filled, used } = fillSlot(replaceModulateMap(file, map.data), slot);
  const slotFit = {
    coding: slot.coding,
    used,
    unfitted: used,
    available: slot.length,
    fits: Boolean(filled),
  };
  let best = { map, slotFit };
  if (filled || !allowQualityLoss) return best;
  const changedOffsets = new Set(findChangedBc1Blocks(file.splat.modulateMap, map));
  for (let [low, high] = [0, TOLERANCES.length]; low < high; ) {
    const middle = (low + high) >> 1;
    const data = repeatBlocks(map, changedOffsets, TOLERANCES[middle]);
    const result = fillSlot(replaceModulateMap(file, data), slot);
    if (result.filled) {
      best = { map: { ...map, data }, slotFit: { ...slotFit, used: result.used, fits: true } };
      high = middle;
    } else low = middle + 1;
  }
  return best;
}

/** Returns the byte offset of each block that differs, in ascending order. */
export function findChangedBc1Blocks({ data: before }: Raster, { data: after }: Raster): number[] {
  const offsets: number[] = [];
  for (let index = 0; index < after.length; index++) {
    if (before[index] === after[index]) continue;
    offsets.push(index - (index % BC1_BLOCK_BYTES));
    index |= BC1_BLOCK_BYTES - 1;
  }
  return offsets;
}

/** Replaces each changed block by its west neighbour, or else its north one, if that is within `tolerance` of it. */
function repeatBlocks(
  { width, data }: Raster,
  changedOffsets: ReadonlySet<number>,
  tolerance: number,
): Uint8Array {
  const repeated = new Uint8Array(data);
  const lastIndex = width / 4 - 1;
  const rowBytes = (lastIndex + 1) * BC1_BLOCK_BYTES;
  for (const offset of changedOffsets) {
    const [column, row] = [(offset % rowBytes) / BC1_BLOCK_BYTES, Math.floor(offset / rowBytes)];
    const isOnEdge = Math.min(column, row) === 0 || Math.max(column, row) === lastIndex;
    const maxError = (48 * tolerance ** 2) / (isOnEdge ? EDGE_WEIGHT : 1);
    decodeBc1Block(data, offset, texels);
    const source = [offset - BC1_BLOCK_BYTES, offset - rowBytes].find(
      (candidate) => changedOffsets.has(candidate) && measureDifference(repeated, candidate) <= maxError,
    );
    if (source !== undefined) repeated.copyWithin(offset, source, source + BC1_BLOCK_BYTES);
  }
  return repeated;
}

/** Returns the squared difference between `texels` and the block at `offset`. */
function measureDifference(data: Uint8Array, offset: number): number {
  decodeBc1Block(data, offset, candidateTexels);
  let error = 0;
  for (let texel = 0; texel < 16; texel++)
    for (let shift = 0; shift < 24; shift += 8)
      error += (((texels[texel] >> shift) & 0xff) - ((candidateTexels[texel] >> shift) & 0xff)) ** 2;
  return error;
}
