/**
 * Writes a vtex part by part. A journal records each part with the hash of its sources, so a later run keeps the
 * parts before the first one that differs. The index is written last, so an interrupted store does not open.
 */

import { appendFile, rm, stat, truncate } from 'node:fs/promises';
import { join } from 'node:path';
import { STORE_FILE, type StoreFile, UNFINISHED_FILE } from '../../core/documents/store-file.ts';
import { pack } from '../../core/io/byte-writer.ts';
import { LEVEL_COUNT, listWindowTiles } from '../../core/streaming/clipmap/tiles.ts';
import { IndexWriter } from '../../core/vtex/index-writer.ts';
import { getLevelFileName, getTileRowIndex, INDEX_FILE } from '../../core/vtex/tile-index.ts';
import { toDiskInputError } from '../../loaders/io/node/disk-directory.ts';
import { lockDirectory } from '../../loaders/io/node/lock-file.ts';
import { requireOutsideGames, writeOutput } from '../../loaders/io/node/output-file.ts';
import type { TileJob } from '../../loaders/vtex/node/encode-tiles.ts';
import { mapInWorkers, type ProgressOptions } from '../../loaders/vtex/node/tile-worker-pool.ts';
import {
  appendRecord,
  hashTileJob,
  type PartRecord,
  recoverJournal,
  type StoreCommand,
  writeJournal,
} from './store-journal.ts';

export interface StorePlan {
  readonly command: StoreCommand;
  /** Read once, in order, and only a few ahead of the encoder. */
  readonly parts: AsyncGenerator<TileJob>;
  /** The total over `parts`. */
  readonly tileCount: number;
  /** Called after the last part has been read. */
  getDescription(): Omit<StoreFile, 'version' | 'order' | 'border'>;
  /** Further JSON files, by name. */
  readonly extras?: Readonly<Record<string, unknown>>;
}

export interface WrittenStore {
  readonly tiles: number;
  readonly bytes: number;
  /** The number of tiles that an earlier run had written. */
  readonly resumed: number;
}

export async function writeStore(
  directory: string,
  plan: StorePlan,
  progress: ProgressOptions,
): Promise<WrittenStore> {
  await requireOutsideGames(directory);
  using _lock = lockDirectory(directory, 'bake or pack');
  try {
    return await writeStoreFiles(directory, plan, progress);
  } catch (error) {
    throw error instanceof Error && 'syscall' in error ? toDiskInputError(error, directory) : error;
  }
}

async function writeStoreFiles(
  directory: string,
  { command, parts, tileCount, getDescription, extras = {} }: StorePlan,
  { signal, onProgress }: ProgressOptions,
): Promise<WrittenStore> {
  const levelPaths = Array.from({ length: LEVEL_COUNT }, (_, level) =>
    join(directory, getLevelFileName(level)),
  );
  const index = new IndexWriter();
  const levelBytes = levelPaths.map(() => 0);
  let finishedTileCount = 0;
  const indexPart = ({ level, window }: Omit<TileJob, 'sources'>, { tiles }: PartRecord): void => {
    for (const [tileIndex, address] of listWindowTiles(level, window).entries()) {
      const [crc, storedBytes] = tiles[tileIndex];
      index.setRow(level, getTileRowIndex(address, 'row'), { position: levelBytes[level], crc, storedBytes });
      levelBytes[level] += storedBytes;
    }
    finishedTileCount += tiles.length;
    onProgress?.(finishedTileCount, tileCount);
  };
  const isReusable = async (part: TileJob, { key, tiles }: PartRecord): Promise<boolean> =>
    key === hashTileJob(part) &&
    tiles.length === listWindowTiles(part.level, part.window).length &&
    tiles.reduce((end, [, storedBytes]) => end + storedBytes, levelBytes[part.level]) <=
      (await getFileSize(levelPaths[part.level]));

  // The first part is read before any write, so that an unreadable source creates no directory.
  let nextPart = await parts.next();
  const keptRecords: PartRecord[] = [];
  onProgress?.(0, tileCount);
  for (const record of await recoverJournal(directory, command, [
    INDEX_FILE,
    STORE_FILE,
    ...Object.keys(extras),
  ])) {
    signal?.throwIfAborted();
    if (nextPart.done || !(await isReusable(nextPart.value, record))) break;
    indexPart(nextPart.value, record);
    keptRecords.push(record);
    nextPart = await parts.next();
  }
  const resumed = finishedTileCount;

  // A run that was killed just before it removed its journal has left an index.
  await rm(join(directory, INDEX_FILE), { force: true });
  await writeJournal(directory, command, keptRecords);
  for (const [level, path] of levelPaths.entries())
    await (levelBytes[level] > 0 ? truncate(path, levelBytes[level]) : rm(path, { force: true }));

  async function* readRemainingParts(): AsyncGenerator<TileJob> {
    if (!nextPart.done) yield nextPart.value;
    yield* parts;
  }
  const encodedParts = mapInWorkers(
    readRemainingParts(),
    // The key is computed first, because the call transfers the sources' buffers.
    async (part, call) => ({ part, key: hashTileJob(part), packed: await call('encodeTiles', part) }),
    signal,
  );
  for await (const { part, key, packed } of encodedParts) {
    const record: PartRecord = { key, tiles: packed.map(({ crc, stored }) => [crc, stored.length]) };
    await appendFile(levelPaths[part.level], pack(packed.map(({ stored }) => stored)), { flush: true });
    await appendRecord(directory, record);
    indexPart(part, record);
  }

  const storeFile: StoreFile = { version: 1, order: 'row', border: 0, ...getDescription() };
  for (const [name, value] of Object.entries({ [STORE_FILE]: storeFile, ...extras }))
    await writeOutput(join(directory, name), `${JSON.stringify(value)}\n`);
  await writeOutput(join(directory, INDEX_FILE), index.toBytes());
  await rm(join(directory, UNFINISHED_FILE));
  return { tiles: finishedTileCount, bytes: levelBytes.reduce((sum, size) => sum + size), resumed };
}

/** Returns 0 for a missing file. */
async function getFileSize(path: string): Promise<number> {
  return (await stat(path, { throwIfNoEntry: false }))?.size ?? 0;
}
