/** One tile of a splat file: its layers, then planes of block-compressed weights. */
import { u8 } from '../../core/io/byte-writer.ts';
import {
  type ColourBlock,
  createColourBlock,
  expandRgb565,
  fitEndpoints,
  fitSelectors,
  SELECTOR_BY_THIRDS,
} from './colour-block.ts';

export interface WeightTileSpec {
  /** For each slot, an index into the splat's layers. */
  readonly layerIndices: readonly number[];
  readonly size: 32 | 64;
  /** One weight from 0 to 1 for each slot. `y` runs north. The next call may overwrite the result. */
  getWeights(x: number, y: number): ArrayLike<number>;
}

const DOUBLE_RESOLUTION = 0x40;
/** By red, green and blue: the slot's index within its plane. */
const SLOT_BY_CHANNEL = [1, 0, 2];
/** Of 255. A block that BC1 stores worse than this becomes three grey blocks. */
const MAX_BC1_ERROR = 4;
/** How much more a texel on the tile's edge counts in a fit, since the adjacent tile stores it too. */
const EDGE_IMPORTANCE = 16;

export function writeWeightTile({ layerIndices, size, getWeights }: WeightTileSpec): Uint8Array {
  const slotCount = layerIndices.length;
  const header = [slotCount | (size === 64 ? DOUBLE_RESOLUTION : 0), ...layerIndices];
  // With 1, 2 or 4 slots, the last weight is implied.
  const storedCount = slotCount <= 2 || slotCount === 4 ? slotCount - 1 : slotCount;
  if (storedCount === 0) return u8(...header);

  const weights = new Float32Array(size * size * storedCount);
  for (let texel = 0, offset = 0; texel < size * size; texel++) {
    const values = getWeights(texel % size, Math.floor(texel / size));
    for (let slot = 0; slot < storedCount; slot++) weights[offset++] = 255 * values[slot];
  }

  const output = header;
  const block = createColourBlock();
  const importances = new Float32Array(16);
  for (let firstSlot = 0; firstSlot < storedCount; firstSlot += 3) {
    for (let bottom = 0; bottom < size; bottom += 4) {
      for (let left = 0; left < size; left += 4) {
        for (let texel = 0; texel < 16; texel++) {
          const x = left + (texel & 3);
          const y = bottom + (texel >> 2);
          importances[texel] = Math.min(x, y) === 0 || Math.max(x, y) === size - 1 ? EDGE_IMPORTANCE : 1;
          for (let channel = 0; channel < 3; channel++) {
            const slot = firstSlot + SLOT_BY_CHANNEL[channel];
            block[3 * texel + channel] =
              slot < storedCount ? weights[(y * size + x) * storedCount + slot] : 0;
          }
        }
        if (firstSlot === storedCount - 1) appendGreyBlock(output, block, 1, importances);
        else appendColourBlock(output, block, importances);
      }
    }
  }
  return new Uint8Array(output);
}

function appendWord(output: number[], word: number): void {
  output.push(word & 255, (word >> 8) & 255, (word >> 16) & 255, word >>> 24);
}

function appendColourBlock(output: number[], block: ColourBlock, importances: Float32Array): void {
  const endpoints = fitEndpoints(block);
  const first = endpoints & 0xffff;
  const second = endpoints >>> 16;
  const selectors = fitSelectors(block, first, second);
  if (getMaxError(block, expandRgb565(first), expandRgb565(second), selectors) > MAX_BC1_ERROR) {
    output.push(1, 2);
    for (let channel = 0; channel < 3; channel++) appendGreyBlock(output, block, channel, importances);
  } else if (endpoints === 0) {
    output.push(0);
  } else {
    // A first byte of 0 or 1 would be read as a block type, so it is escaped.
    if ((first & 255) <= 1) output.push(1);
    appendWord(output, endpoints);
    appendWord(output, selectors);
  }
}

function getMaxError(block: ColourBlock, first: number, second: number, selectors: number): number {
  let maxError = 0;
  for (let texel = 0; texel < 16; texel++) {
    const selector = (selectors >>> (2 * texel)) & 3;
    const fraction = selector < 2 ? selector : (selector - 1) / 3;
    for (let channel = 0; channel < 3; channel++) {
      const start = (first >> (8 * channel)) & 255;
      const value = start + fraction * (((second >> (8 * channel)) & 255) - start);
      maxError = Math.max(maxError, Math.abs(value - block[3 * texel + channel]));
    }
  }
  return maxError;
}

function getThirds(value: number, low: number, high: number): number {
  return high > low ? Math.min(Math.max((3 * (value - low)) / (high - low) + 0.5, 0), 3) | 0 : 0;
}

/** Starts from the channel's range, and refines the endpoints once by weighted least squares. */
function appendGreyBlock(
  output: number[],
  block: ColourBlock,
  channel: number,
  importances: Float32Array,
): void {
  let low = 255;
  let high = 0;
  for (let offset = channel; offset < 48; offset += 3) {
    low = Math.min(low, block[offset]);
    high = Math.max(high, block[offset]);
  }
  if (high - low > 1) {
    let [sum, sumT, sumTT, sumValue, sumTValue] = [0, 0, 0, 0, 0];
    for (let texel = 0; texel < 16; texel++) {
      const value = block[3 * texel + channel];
      const t = getThirds(value, low, high) / 3;
      const importance = importances[texel];
      sum += importance;
      sumT += importance * t;
      sumTT += importance * t * t;
      sumValue += importance * value;
      sumTValue += importance * t * value;
    }
    const slope = (sum * sumTValue - sumT * sumValue) / (sum * sumTT - sumT * sumT);
    const intercept = (sumValue - slope * sumT) / sum;
    // A weight of 0 stays 0, so that no layer spreads to where it is absent.
    low = low === 0 ? 0 : Math.max(intercept, 0);
    high = Math.min(intercept + slope, 255);
  }
  low = Math.round(low);
  high = Math.round(high);
  let selectors = 0;
  for (let texel = 0; texel < 16; texel++)
    selectors |= SELECTOR_BY_THIRDS[getThirds(block[3 * texel + channel], low, high)] << (2 * texel);
  output.push(low, high);
  appendWord(output, selectors);
}
