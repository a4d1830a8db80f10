/** Distinguishes the three kinds of mismatch between an index and a level file. One tile alone cannot identify which. */
import type { ByteSource } from '../io/byte-source.ts';
import { InputError } from '../io/errors.ts';
import { decodeTile, TILE_BYTES } from './tile.ts';
import { type StoredTile, sampleEvenly, type VtexStore } from './vtex-store.ts';

interface LevelDiagnosis {
  /** Most sampled tiles fail to decode. */
  readonly isFromOtherBuild: boolean;
  /** The expected file size, if the file is truncated. */
  readonly expectedBytes: number | undefined;
}

/** Our limit. Even a tile that LZMA cannot compress stays well under it. */
const MAX_STORED_BYTES = 2 * TILE_BYTES;
const SAMPLE_COUNT = 8;
/** Tiles may be padded, so the next need not start exactly where one ends. */
const PADDING_BYTES = 64;

const diagnosisCache = new WeakMap<ByteSource, Promise<LevelDiagnosis>>();

/** Whether the row's bytes can be read at all. */
export function isTileInFile({ file, position, storedBytes }: StoredTile): boolean {
  return storedBytes <= MAX_STORED_BYTES && position + storedBytes <= file.size;
}

/** Returns the error message for `tile`, given the rest of its level. `reason` is its decoding error, if any. */
export async function diagnoseTileError(store: VtexStore, tile: StoredTile, reason = ''): Promise<string> {
  const { file, level, position, storedBytes } = tile;
  const diagnosis = diagnosisCache.get(file) ?? diagnoseLevel(store, level);
  diagnosisCache.set(file, diagnosis);
  const { isFromOtherBuild, expectedBytes } = await diagnosis;
  if (isFromOtherBuild)
    return `the index is from another build than this file: most of level ${level} does not match it`;
  if (isTileInFile(tile)) return reason;
  if (position + storedBytes <= file.size)
    return `the index gives a stored size of ${storedBytes} bytes; the limit is ${MAX_STORED_BYTES}`;
  return expectedBytes === undefined
    ? `the index row points past the end of the file, to bytes ${position} to ${position + storedBytes} of ${file.size}`
    : `the level file is truncated: ${file.size} of ${expectedBytes} bytes`;
}

async function diagnoseLevel(store: VtexStore, level: number): Promise<LevelDiagnosis> {
  const inside = { rows: [] as number[], end: 0, bytes: 0 };
  let [firstOutside, end]: [StoredTile | undefined, number] = [undefined, 0];
  for (const row of store.listRows(level)) {
    const tile = store.getTile(level, row) as StoredTile;
    if (tile.storedBytes > MAX_STORED_BYTES) continue;
    end = Math.max(end, tile.position + tile.storedBytes);
    if (!isTileInFile(tile))
      firstOutside = firstOutside && firstOutside.position < tile.position ? firstOutside : tile;
    else {
      inside.rows.push(row);
      inside.end = Math.max(inside.end, tile.position + tile.storedBytes);
      inside.bytes += tile.storedBytes;
    }
  }
  const failures = await Promise.all(
    sampleEvenly(inside.rows, SAMPLE_COUNT).map((row) =>
      isCorrupt(store, store.getTile(level, row) as StoredTile),
    ),
  );
  const isFromOtherBuild = failures.length > 2 && failures.filter(Boolean).length >= 0.75 * failures.length;
  if (!firstOutside) return { isFromOtherBuild, expectedBytes: undefined };

  // In a truncated file, the missing tiles directly follow the remaining ones. A corrupt row leaves a gap instead.
  const { position, storedBytes, file } = firstOutside;
  const isContiguous = position >= inside.end && position <= file.size + PADDING_BYTES;
  const isTruncated = isContiguous && (position < file.size || inside.bytes + storedBytes > file.size);
  return { isFromOtherBuild, expectedBytes: isTruncated ? end : undefined };
}

/** A read that fails says nothing of the index, and does not count. */
async function isCorrupt(store: VtexStore, tile: StoredTile): Promise<boolean> {
  const stored = await store.read(tile).catch(() => undefined);
  try {
    if (stored) decodeTile(stored, tile.crc);
    return false;
  } catch (error) {
    if (error instanceof InputError) return true;
    throw error;
  }
}
