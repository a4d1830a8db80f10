/** Neighbouring splat tiles both store the weights on their common edge, so a wrong decoding shows as a difference. */

import { decodeWeightTile, scanWeightTile, type WeightTile } from '../../../codecs/splat-weights.ts';
import { ByteReader } from '../../../io/byte-reader.ts';
import { SPLAT_TILES_PER_AXIS, type Splat } from '../../../shading/splat.ts';
import type { MeanDifference, WeightEdgeReport } from '../../../world/diagnosis.ts';
import { type Findings, roundMetric } from './findings.ts';
import { sampleEvenly } from './inspection.ts';
import { ALTERNATIVE_DECODINGS, type BlockKind, getBlockKind, transcodeTile } from './weight-decodings.ts';

/** Observed: the right decoding gives at most 0.039, and wrong channel orders at least 0.06. */
const MAX_MEAN_DIFFERENCE = 0.05;
/** Our choice: an alternative decoding is better if it removes a fifth of the difference on the edges that it changes. */
const MAX_ALTERNATIVE_RATIO = 0.8;
/** Our choice, about ten edges of three-layer tiles. A mean of fewer weights is reported but not judged. */
const MIN_SAMPLE_COUNT = 1000;
const EDGES_PER_SPLAT = 192;

/** Where the second tile lies from the first. */
type Direction = 'east' | 'north';

/** A row or column of texels. `depth` is its index across the tile, from the west or south. */
interface Line {
  readonly tile: WeightTile;
  readonly direction: Direction;
  readonly depth: number;
}

class Mean {
  sum = 0;
  count = 0;

  add(sum: number, count = 1): void {
    this.sum += sum;
    this.count += count;
  }

  get value(): number {
    return this.count && this.sum / this.count;
  }

  getSummary(): MeanDifference {
    return { meanDifference: roundMetric(this.value), sampleCount: this.count };
  }
}

class MeanTable extends Map<string, Mean> {
  getMean(key: string): Mean {
    return this.getOrInsertComputed(key, () => new Mean());
  }

  getSummary(): Record<string, MeanDifference> {
    return Object.fromEntries([...this.keys()].sort().map((key) => [key, this.getMean(key).getSummary()]));
  }
}

const SAMPLED_EDGES = sampleEvenly(
  Array.from({ length: SPLAT_TILES_PER_AXIS ** 2 }, (_, index) => [
    {
      direction: 'east' as Direction,
      tileIndices: [index, index + 1],
      position: index % SPLAT_TILES_PER_AXIS,
    },
    {
      direction: 'north' as Direction,
      tileIndices: [index, index + SPLAT_TILES_PER_AXIS],
      position: Math.floor(index / SPLAT_TILES_PER_AXIS),
    },
  ])
    .flat()
    .filter(({ position }) => position < SPLAT_TILES_PER_AXIS - 1),
  EDGES_PER_SPLAT,
);

export class WeightEdgeStatistics {
  readonly #findings: Findings;
  readonly #overall = new Mean();
  readonly #interior = new Mean();
  readonly #byBlockKind = new MeanTable();
  readonly #byDirection = new MeanTable();
  readonly #byLayerCounts = new MeanTable();
  readonly #byAlternative = new MeanTable();
  readonly #defaultByAlternative = new MeanTable();

  constructor(findings: Findings) {
    this.#findings = findings;
  }

  checkSplat({ tileData, tileOffsets }: Splat, path: string): void {
    const fileMean = new Mean();
    for (const { direction, tileIndices } of SAMPLED_EDGES) {
      const { sum, count } = this.#measureEdge(
        tileData,
        tileIndices.map((index) => tileOffsets[index]),
        direction,
      );
      fileMean.add(sum, count);
    }
    this.#overall.add(fileMean.sum, fileMean.count);
    if (fileMean.count >= MIN_SAMPLE_COUNT)
      this.#findings.recordResult('weight-edges', path, describeExcess(fileMean));
  }

  /** Judges each block kind and each alternative decoding, over all the splats so far. */
  checkDecoding(): WeightEdgeReport {
    for (const [kind, mean] of this.#byBlockKind) {
      if (mean.count >= MIN_SAMPLE_COUNT)
        this.#findings.recordResult('weight-decoding', `${kind} blocks`, describeExcess(mean));
    }
    return {
      ...this.#overall.getSummary(),
      interiorMeanDifference: roundMetric(this.#interior.value),
      byBlockKind: this.#byBlockKind.getSummary(),
      byDirection: this.#byDirection.getSummary(),
      byLayerCounts: this.#byLayerCounts.getSummary(),
      byAlternative: this.#checkAlternatives(),
    };
  }

  /** Only the best alternative fails: while one guess is wrong, an unrelated alternative can also lower the mean. */
  #checkAlternatives(): WeightEdgeReport['byAlternative'] {
    const alternatives = Array.from(this.#byAlternative, ([name, mean]) => {
      const defaultValue = this.#defaultByAlternative.getMean(name).value;
      const summary = { ...mean.getSummary(), defaultMeanDifference: roundMetric(defaultValue) };
      return { name, summary, ratio: mean.value / defaultValue };
    });
    const ranked = alternatives
      .filter(({ summary }) => summary.sampleCount >= MIN_SAMPLE_COUNT)
      .sort((a, b) => a.ratio - b.ratio);
    for (const [rank, { name, summary, ratio }] of ranked.entries()) {
      const reason = `this decoding gives a mean difference of ${summary.meanDifference}; Farfield's gives ${summary.defaultMeanDifference}`;
      this.#findings.recordResult(
        'weight-decoding',
        name,
        rank === 0 && ratio < MAX_ALTERNATIVE_RATIO ? reason : undefined,
      );
    }
    return Object.fromEntries(alternatives.map(({ name, summary }) => [name, summary]));
  }

  #measureEdge(tileData: Uint8Array, offsets: readonly number[], direction: Direction): Mean {
    const tiles = offsets.map((offset) => decodeWeightTile(tileData, offset));
    // One layer on both sides agrees under every decoding, and would only dilute the means.
    if (listLayers(tiles).size === 1) return new Mean();

    const lines = getEdgeLines(tiles, direction);
    const blockKinds = lines.map((line, side) => readBlockKinds(tileData, offsets[side], line));
    const mean = compareLines(lines, (difference, layer, position) => {
      const [first, second] = blockKinds.map((getKind) => getKind(layer, position));
      if (first) this.#byBlockKind.getMean(first).add(difference);
      if (second && second !== first) this.#byBlockKind.getMean(second).add(difference);
    });
    this.#byDirection.getMean(direction).add(mean.sum, mean.count);
    const layerCounts = tiles.map(({ layerIndices }) => layerIndices.length);
    if (Math.max(...layerCounts) === 3)
      this.#byLayerCounts.getMean(`3 and ${Math.min(...layerCounts)}`).add(mean.sum, mean.count);
    for (const line of lines) {
      const { sum, count } = compareLines([line, { ...line, depth: Math.abs(line.depth - 1) }]);
      if (line.tile.layerIndices.length > 1) this.#interior.add(sum, count);
    }

    for (const [name, transcodeBlock] of Object.entries(ALTERNATIVE_DECODINGS)) {
      const transcoded = offsets.map((offset) =>
        decodeWeightTile(transcodeTile(tileData, offset, transcodeBlock), 0),
      );
      const { sum, count } = compareLines(getEdgeLines(transcoded, direction));
      if (sum === mean.sum) continue;
      this.#byAlternative.getMean(name).add(sum, count);
      this.#defaultByAlternative.getMean(name).add(mean.sum, count);
    }
    return mean;
  }
}

function describeExcess({ value }: Mean): string | undefined {
  return value > MAX_MEAN_DIFFERENCE
    ? `mean weight difference across tile edges is ${roundMetric(value)}; the limit is ${MAX_MEAN_DIFFERENCE}`
    : undefined;
}

function listLayers(tiles: readonly WeightTile[]): Set<number> {
  return new Set(tiles.flatMap(({ layerIndices }) => [...layerIndices]));
}

function getEdgeLines([first, second]: readonly WeightTile[], direction: Direction): Line[] {
  return [
    { tile: first, direction, depth: first.size - 1 },
    { tile: second, direction, depth: 0 },
  ];
}

/** Returns the weight of `layer` at `position`, 0 to 1 along the line. It interpolates, because tiles differ in size. */
function sampleLine({ tile, direction, depth }: Line, layer: number, position: number): number {
  const { size, layerIndices, weights } = tile;
  const slot = layerIndices.indexOf(layer);
  if (slot < 0) return 0;
  const texel = Math.min(Math.floor(position * (size - 1)), size - 2);
  const fraction = position * (size - 1) - texel;
  const [start, stride] = direction === 'east' ? [depth, size] : [depth * size, 1];
  const index = (start + texel * stride) * layerIndices.length + slot;
  return weights[index] * (1 - fraction) + weights[index + stride * layerIndices.length] * fraction;
}

/** Compares every layer of either line, at the texels of the coarser. */
function compareLines(
  [first, second]: readonly Line[],
  onSample?: (difference: number, layer: number, position: number) => void,
): Mean {
  const mean = new Mean();
  const size = Math.min(first.tile.size, second.tile.size);
  for (const layer of listLayers([first.tile, second.tile])) {
    for (let texel = 0; texel < size; texel++) {
      const position = texel / (size - 1);
      const difference = Math.abs(sampleLine(first, layer, position) - sampleLine(second, layer, position));
      mean.add(difference);
      onSample?.(difference, layer, position);
    }
  }
  return mean;
}

/** Returns a lookup of the kind of block that stores a weight of `line`. A weight that is not stored has none. */
function readBlockKinds(
  tileData: Uint8Array,
  tileOffset: number,
  { tile: { size, layerIndices }, direction, depth }: Line,
): (layer: number, position: number) => BlockKind | undefined {
  const kindsBySlot: BlockKind[][] = [];
  scanWeightTile(new ByteReader(tileData).seek(tileOffset), (kind, offset, blockIndex, plane) => {
    for (let slot = plane.firstSlot; slot < plane.firstSlot + plane.slotCount; slot++) {
      kindsBySlot[slot] ??= [];
      kindsBySlot[slot][blockIndex] = getBlockKind(tileData, kind, offset);
    }
  });
  return (layer, position) => {
    const texel = Math.round(position * (size - 1));
    const [column, row] = direction === 'east' ? [depth, texel] : [texel, depth];
    return kindsBySlot[layerIndices.indexOf(layer)]?.[(row >> 2) * (size >> 2) + (column >> 2)];
  };
}
