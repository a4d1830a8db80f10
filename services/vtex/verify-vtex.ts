/** Decodes every tile of a vtex, and checks its CRC. */
import type { ProblemLog } from '../../core/io/errors.ts';
import { diagnoseTileError, isTileInFile } from '../../core/vtex/tile-errors.ts';
import type { StoredTile, VtexStore } from '../../core/vtex/vtex-store.ts';
import { MAX_HTTP_ATTEMPTS } from '../../loaders/io/http-file.ts';
import type { TileCheckResult } from '../../loaders/vtex/node/check-tiles.ts';
import type { NodeService } from '../../loaders/vtex/node/tile-service.ts';
import { mapInWorkers, type ProgressOptions } from '../../loaders/vtex/node/tile-worker-pool.ts';
import type { Call } from '../../loaders/workers/channel.ts';

export interface TileErrorReport {
  readonly level: number;
  /** The tile's row in the index. */
  readonly index: number;
  readonly reason: string;
}

export interface VerifyReport {
  checked: number;
  readonly broken: TileErrorReport[];
  /** Tiles on which `lzma-js` disagrees, which indicates a bug in a decoder rather than a corrupt tile. */
  readonly disagreements: TileErrorReport[];
}

/** Tiles that are adjacent in their file, and are fetched in one read. Each inner list is the rows that share one tile. */
type TileBatch = StoredTile[][];

/** Small enough that the cores finish together. */
const BATCH_BYTES = 2 ** 19;

/** A table that cannot be unpacked goes to `log`. Read buffers are transferred, so the store must be on disk or on a server. */
export async function verifyVtex(
  store: VtexStore,
  log: ProblemLog,
  { crossCheck = false, signal, onProgress }: ProgressOptions & { crossCheck?: boolean },
): Promise<VerifyReport> {
  const levels = await Promise.all(
    store.levels.map(
      async (file, level) =>
        (file && (await log.attempt(file.name, () => store.listRows(level)))) ?? new Uint32Array(),
    ),
  );
  const total = levels.reduce((sum, rows) => sum + rows.length, 0);
  const batches = levels.keys().flatMap((level) => groupIntoBatches(store, level, levels[level]));
  const report: VerifyReport = { checked: 0, broken: [], disagreements: [] };
  onProgress?.(0, total);

  for await (const { batch, results } of mapInWorkers(
    batches,
    async (batch, call) => ({ batch, results: await checkBatch(store, batch, crossCheck, call) }),
    signal,
  )) {
    for (const [tileIndex, { error, disagreement }] of results.entries()) {
      for (const { level, row: index } of batch[tileIndex]) {
        if (error) report.broken.push({ level, index, reason: error });
        if (disagreement) report.disagreements.push({ level, index, reason: disagreement });
        report.checked++;
      }
    }
    onProgress?.(report.checked, total);
  }
  for (const tileErrors of [report.broken, report.disagreements])
    tileErrors.sort((a, b) => a.level - b.level || a.index - b.index);
  return report;
}

/** Groups tiles in file order, not index order. A row that cannot be read is a batch of its own. */
function* groupIntoBatches(store: VtexStore, level: number, rows: Uint32Array): Generator<TileBatch> {
  const getTile = (row: number): StoredTile => store.getTile(level, row) as StoredTile;
  const positions = Float64Array.from(rows, (row) => getTile(row).position);
  let batch: TileBatch = [];
  for (const tileIndex of rows.map((_, index) => index).sort((a, b) => positions[a] - positions[b])) {
    const tile = getTile(rows[tileIndex]);
    const last = batch.at(-1);
    if (!isTileInFile(tile)) yield [[tile]];
    else if (
      last?.[0].position === tile.position &&
      last[0].crc === tile.crc &&
      last[0].storedBytes === tile.storedBytes
    )
      last.push(tile);
    else if (!last || tile.position - batch[0][0].position < BATCH_BYTES) batch.push([tile]);
    else {
      yield batch;
      batch = [[tile]];
    }
  }
  if (batch.length > 0) yield batch;
}

async function checkBatch(
  store: VtexStore,
  batch: TileBatch,
  crossCheck: boolean,
  call: Call<NodeService>,
  attempt = 1,
): Promise<TileCheckResult[]> {
  const tiles = batch.map(([tile]) => tile);
  const [first] = tiles;
  if (!isTileInFile(first)) return [{ error: await diagnoseTileError(store, first) }];
  const end = tiles.reduce((max, { position, storedBytes }) => Math.max(max, position + storedBytes), 0);
  const results = await call('checkTiles', {
    bytes: await first.file.read(first.position, end - first.position),
    tiles: tiles.map(
      ({ position, storedBytes, crc }) => [position - first.position, storedBytes, crc] as const,
    ),
    crossCheck,
  });
  return Promise.all(
    results.map(async (result, tileIndex) => {
      if (!result.error) return result;
      // An HTTP response may be corrupted in transit.
      if (first.file.url && attempt < MAX_HTTP_ATTEMPTS)
        return (await checkBatch(store, [batch[tileIndex]], crossCheck, call, attempt + 1))[0];
      return { ...result, error: await diagnoseTileError(store, tiles[tileIndex], result.error) };
    }),
  );
}
