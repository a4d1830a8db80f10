/** The fast path of compositing: under opaque paint, nothing below matters. */
import { LINEAR_BY_SRGB_BYTE } from '../image/srgb.ts';
import { createDataView } from '../io/byte-reader.ts';
import { COLOUR_STRIDE, COVERAGE } from './colour-layout.ts';
import type { FilterTaps } from './filter-taps.ts';
import type { TileTexels } from './stored-edit.ts';

/** One of an image's tiles, with its taps onto the rectangle that is composited. */
export interface TileSamples {
  readonly texels: TileTexels;
  readonly tileWidth: number;
  readonly columnTaps: FilterTaps;
  readonly rowTaps: FilterTaps;
}

export interface OpaqueTexels {
  /** The coverage is 1 for these texels, and 0 for the others, whose colour is meaningless. */
  readonly colours: Float32Array;
  readonly count: number;
}

/** The rounding error of a texel's filter weights. */
const MAX_WEIGHT_ERROR = 1e-5;

/** One row after the vertical pass: R, G, B, and the opaque weight. Filtering is synchronous, so every call shares it. */
let rowSums = new Float64Array(0);

/** Box-filters the texels that sample only opaque texels of `tiles`. A texel's result does not depend on the others. */
export function filterOpaqueTexels(tiles: readonly TileSamples[], texelCount: number): OpaqueTexels {
  const stride = COLOUR_STRIDE;
  const colours = new Float32Array(stride * texelCount);
  for (const tile of tiles) addTile(colours, tile);
  let count = 0;
  for (let offset = COVERAGE; offset < colours.length; offset += stride) {
    const coverage = colours[offset] > 1 - MAX_WEIGHT_ERROR ? 1 : 0;
    colours[offset] = coverage;
    count += coverage;
  }
  return { colours, count };
}

/** Adds the tile's colour to `colours`, and the weight of its opaque texels to their coverage. */
function addTile(colours: Float32Array, tile: TileSamples): void {
  const { first, counts, weights, maxTapCount } = tile.columnTaps;
  const width = counts.length;
  const left = first[counts.findIndex(Boolean)];
  const lastColumn = counts.findLastIndex(Boolean);
  const sourceWidth = first[lastColumn] + counts[lastColumn] - left;
  if (rowSums.length < 4 * sourceWidth) rowSums = new Float64Array(4 * sourceWidth);
  // A module's bindings are loaded again at each use.
  const [sums, stride, coverageOffset] = [rowSums, COLOUR_STRIDE, COVERAGE];
  const words = createDataView(tile.texels.values);
  for (let row = 0; row < tile.rowTaps.counts.length; row++) {
    if (tile.rowTaps.counts[row] === 0) continue;
    filterRow(tile, words, row, left, sourceWidth);
    for (let column = 0, offset = stride * row * width; column < width; column++, offset += stride) {
      let red = 0;
      let green = 0;
      let blue = 0;
      let opaqueWeight = 0;
      let index = (first[column] - left) << 2;
      for (let tap = column * maxTapCount, end = tap + counts[column]; tap < end; tap++, index += 4) {
        const weight = weights[tap];
        red += weight * sums[index];
        green += weight * sums[index + 1];
        blue += weight * sums[index + 2];
        opaqueWeight += weight * sums[index + 3];
      }
      colours[offset] += red;
      colours[offset + 1] += green;
      colours[offset + 2] += blue;
      colours[offset + coverageOffset] += opaqueWeight;
    }
  }
}

/** Sets `rowSums` for `sourceWidth` of the tile's columns, from `left`. */
function filterRow(
  { texels: { coverage }, tileWidth, rowTaps }: TileSamples,
  words: DataView,
  row: number,
  left: number,
  sourceWidth: number,
): void {
  const sums = rowSums;
  const linearByByte = LINEAR_BY_SRGB_BYTE;
  const { weights } = rowTaps;
  const firstTap = row * rowTaps.maxTapCount;
  const endTap = firstTap + rowTaps.counts[row];
  const start = rowTaps.first[row] * tileWidth + left;
  for (let column = 0; column < sourceWidth; column++) {
    let red = 0;
    let green = 0;
    let blue = 0;
    let opaqueWeight = 0;
    for (
      let tap = firstTap, source = start + column;
      tap < endTap && coverage[source] === 255;
      tap++, source += tileWidth
    ) {
      const weight = weights[tap];
      const word = words.getInt32(source << 2, true);
      red += weight * linearByByte[word & 0xff];
      green += weight * linearByByte[(word >> 8) & 0xff];
      blue += weight * linearByByte[(word >> 16) & 0xff];
      opaqueWeight += weight;
    }
    sums[column << 2] = red;
    sums[(column << 2) | 1] = green;
    sums[(column << 2) | 2] = blue;
    sums[(column << 2) | 3] = opaqueWeight;
  }
}
