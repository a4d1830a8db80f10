/** Detects a store's tile order and border from its data, since neither has been published. */
import { decodeRaster } from '../codecs/raster.ts';
import { ProblemLog } from '../io/errors.ts';
import {
  COARSEST_LEVEL,
  getParentTile,
  MAX_BORDER,
  TILE_ORDERS,
  type TileLayout,
  type TileOrder,
} from '../streaming/clipmap/tiles.ts';
import { createLayerRaster, getTileLayer, LAYER_COUNT, TILE_TEXELS } from './tile.ts';
import { getTileAddress, getTileRowIndex } from './tile-index.ts';
import { type StoredTile, sampleEvenly, type VtexStore } from './vtex-store.ts';

/** `given` is by the user, and `stated` by the store's own file. A `guess` is just the default. */
export type Confidence = 'given' | 'stated' | 'sure' | 'likely' | 'guess';

export interface Finding<T> {
  readonly value: T;
  readonly confidence: Confidence;
  readonly evidence: string;
}

export interface LayoutFindings {
  readonly order: Finding<TileOrder>;
  readonly border: Finding<number>;
}

type ReadTile = (tile: StoredTile) => Promise<Uint8Array>;

/** The number of adjacent, non-uniform tile pairs compared, and how many best match each border width. */
interface SeamVotes {
  readonly pairCount: number;
  readonly votes: readonly number[];
}

/** Horizontal pairs, and the same number of vertical pairs. */
const PAIRS_PER_AXIS = 10;
/** Finer tables are large, and are read only if these levels have too few tiles. */
const PREFERRED_LEVELS = [6, 5, 4, 3, 2];

export async function detectLayout(
  store: VtexStore,
  readTile: ReadTile,
  given: { readonly [Field in keyof TileLayout]: TileLayout[Field] | undefined },
): Promise<LayoutFindings> {
  const getKnownField = <Field extends keyof TileLayout>(
    field: Field,
  ): Finding<TileLayout[Field]> | undefined => {
    const [override, stated] = [given[field], store.description?.[field]] as (
      | TileLayout[Field]
      | undefined
    )[];
    if (override !== undefined)
      return { value: override, confidence: 'given', evidence: 'set explicitly, not detected' };
    return stated === undefined
      ? undefined
      : { value: stated, confidence: 'stated', evidence: "the store's own file says so" };
  };
  const seamsByOrder: Partial<Record<TileOrder, Promise<SeamVotes>>> = {};
  const getSeams = (order: TileOrder): Promise<SeamVotes> =>
    (seamsByOrder[order] ??= compareSeams(store, readTile, order));
  const order =
    getKnownField('order') ??
    detectOrderByParents(store) ??
    detectOrderBySeams(await getSeams('row'), await getSeams('morton'));
  return { order, border: getKnownField('border') ?? detectBorderBySeams(await getSeams(order.value)) };
}

/** Ignores a damaged table, which is reported when its tiles are requested. */
function getRowsOrEmpty(store: VtexStore, level: number): Uint32Array {
  try {
    return store.listRows(level);
  } catch {
    return new Uint32Array();
  }
}

/** Every present tile should have a present parent. This is inconclusive for a store with no gaps. */
function detectOrderByParents(store: VtexStore): Finding<TileOrder> | undefined {
  const orphanCounts = { row: 0, morton: 0 };
  let tileCount = 0;
  for (const level of PREFERRED_LEVELS.filter((preferred) => preferred < COARSEST_LEVEL)) {
    const parents = new Set(getRowsOrEmpty(store, level + 1));
    for (const row of parents.size > 0 ? getRowsOrEmpty(store, level) : []) {
      tileCount++;
      for (const order of TILE_ORDERS)
        if (!parents.has(getTileRowIndex(getParentTile(getTileAddress(level, row, order)), order)))
          orphanCounts[order]++;
    }
  }
  const [value, other] = TILE_ORDERS.toSorted((a, b) => orphanCounts[a] - orphanCounts[b]);
  if (orphanCounts[other] < 4 * orphanCounts[value] + 4) return undefined;
  return {
    value,
    confidence: 'sure',
    evidence: `${orphanCounts[value]} of ${tileCount} tiles lack a parent this way, and ${orphanCounts[other]} in ${other} order`,
  };
}

function detectOrderBySeams(row: SeamVotes, morton: SeamVotes): Finding<TileOrder> {
  const [rowFraction, mortonFraction] = [row, morton].map(
    ({ pairCount, votes }) => Math.max(...votes) / Math.max(pairCount, 4),
  );
  const margin = Math.abs(rowFraction - mortonFraction);
  const formatPercent = (fraction: number): string => `${Math.round(100 * fraction)}%`;
  return {
    value: margin >= 0.2 && mortonFraction > rowFraction ? 'morton' : 'row',
    confidence: margin >= 0.4 ? 'sure' : margin >= 0.2 ? 'likely' : 'guess',
    evidence: `${formatPercent(rowFraction)} of neighbours' edges fit in row order, and ${formatPercent(mortonFraction)} in morton order`,
  };
}

function detectBorderBySeams({ pairCount, votes }: SeamVotes): Finding<number> {
  const [maxVotes, runnerUpVotes] = votes.toSorted((a, b) => b - a);
  if (maxVotes < 2 || maxVotes < pairCount / 4 || maxVotes < 1.5 * runnerUpVotes)
    return {
      value: 0,
      confidence: 'guess',
      evidence: `no border stands out in ${pairCount} pairs of neighbours with any detail`,
    };
  return {
    value: votes.indexOf(maxVotes),
    confidence:
      maxVotes >= 4 && maxVotes >= 0.6 * pairCount && maxVotes >= 3 * runnerUpVotes ? 'sure' : 'likely',
    evidence: `${maxVotes} of ${pairCount} pairs of neighbours fit it best`,
  };
}

async function compareSeams(store: VtexStore, readTile: ReadTile, order: TileOrder): Promise<SeamVotes> {
  const sampleAddresses = (levels: number[]) =>
    levels.flatMap((level) =>
      store.levels[level]
        ? sampleEvenly(getRowsOrEmpty(store, level), 200).map((row) => getTileAddress(level, row, order))
        : [],
    );
  const preferred = sampleAddresses(PREFERRED_LEVELS);
  const addresses =
    preferred.length >= 4 * PAIRS_PER_AXIS ? preferred : [...preferred, ...sampleAddresses([1, 0])];
  const log = new ProblemLog();
  const mismatches = await Promise.all(
    [false, true].flatMap((isVertical) => {
      const pairs = addresses.flatMap(({ level, x, y }) => {
        const pair = [{ level, x, y }, isVertical ? { level, x, y: y + 1 } : { level, x: x + 1, y }].map(
          (address) => store.locateTile(address, order),
        );
        return pair[0] && pair[1] ? [pair as StoredTile[]] : [];
      });
      return sampleEvenly(pairs, PAIRS_PER_AXIS).map((pair) =>
        log.attempt('', async () => {
          const [first, second] = await Promise.all(pair.map(readTile));
          return measureBorderErrors(first, second, isVertical);
        }),
      );
    }),
  );
  const votes = new Array<number>(MAX_BORDER + 1).fill(0);
  let pairCount = 0;
  for (const errors of mismatches) {
    const sorted = errors?.toSorted((a, b) => a - b) ?? [];
    if (!errors || sorted[MAX_BORDER] - sorted[0] < 1e-9) continue;
    pairCount++;
    if (sorted[0] < 0.7 * sorted[MAX_BORDER / 2]) votes[errors.indexOf(sorted[0])]++;
  }
  return { pairCount, votes };
}

/**
 * Returns, for each border b, the squared error between the first tile's last 2b lines and the second's first 2b.
 * With no border, the adjacent lines are not duplicates, but still differ less than lines further apart.
 */
function measureBorderErrors(first: Uint8Array, second: Uint8Array, isVertical: boolean): number[] {
  const [lineStride, texelStride] = isVertical ? [4 * TILE_TEXELS, 4] : [4, 4 * TILE_TEXELS];
  const errors = new Array<number>(MAX_BORDER + 1).fill(0);
  for (let layer = 0; layer < LAYER_COUNT; layer++) {
    const [a, b] = [first, second].map(
      (tile) => decodeRaster(createLayerRaster(getTileLayer(tile, layer), 0)).data,
    );
    for (let border = 0; border <= MAX_BORDER; border++) {
      const lineCount = Math.max(2 * border, 1);
      const shift = (TILE_TEXELS - lineCount) * lineStride;
      let sum = 0;
      for (let line = 0; line < lineCount; line++) {
        for (let n = 0; n < 4 * TILE_TEXELS; n++) {
          const offset = line * lineStride + (n >> 2) * texelStride + (n & 3);
          sum += (a[offset + shift] - b[offset]) * (a[offset + shift] - b[offset]);
        }
      }
      errors[border] += sum / lineCount;
    }
  }
  return errors;
}
