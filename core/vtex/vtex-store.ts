import { parseStoreFile, STORE_FILE, type StoreFile, UNFINISHED_FILE } from '../documents/store-file.ts';
import { type ByteSource, readAllBytes } from '../io/byte-source.ts';
import { InputError, withFileContext } from '../io/errors.ts';
import { type Folder, joinPath } from '../io/folder.ts';
import { isOnTexture, LEVEL_COUNT, type TileAddress, type TileOrder } from '../streaming/clipmap/tiles.ts';
import {
  getLevelFileName,
  getTileRowIndex,
  INDEX_FILE,
  listPresentRows,
  parseTileIndex,
  readTileRow,
  type TileRow,
  unpackTileTable,
} from './tile-index.ts';

/** The files are in the opened directory, or one or two levels below it in a Firefall install. */
const INDEX_DIRECTORIES = ['', 'vt', 'system/vt'];

/** The paths of everything that reading a vtex may open. */
export const VTEX_PATHS = INDEX_DIRECTORIES.flatMap((directory) =>
  [INDEX_FILE, STORE_FILE, ...Array.from({ length: LEVEL_COUNT }, (_, level) => getLevelFileName(level))].map(
    (name) => joinPath(directory, name),
  ),
);

export interface StoredTile extends TileRow {
  readonly file: ByteSource;
  readonly level: number;
  readonly row: number;
}

/** A vtex's index and level files. It finds and reads stored tiles, and leaves decoding to its caller. */
export class VtexStore {
  readonly index: ByteSource;
  /** Each level's file, if it is there. A stock install has only levels 3 to 6. */
  readonly levels: readonly (ByteSource | undefined)[];
  /** The parsed store file. Only a store that Farfield wrote has one. */
  readonly description: StoreFile | undefined;
  readonly #packedTables: readonly Uint8Array[];
  readonly #tables: (Uint8Array | InputError | undefined)[] = [];

  static async open(directory: Folder, signal?: AbortSignal): Promise<VtexStore> {
    for (const path of INDEX_DIRECTORIES) {
      const index = await directory.open(joinPath(path, INDEX_FILE));
      if (!index) continue;
      const bytes = await readAllBytes(index, undefined, signal);
      const tables = withFileContext(index.name, () => parseTileIndex(bytes));
      const levels = await Promise.all(
        Array.from({ length: LEVEL_COUNT }, (_, level) =>
          directory.open(joinPath(path, getLevelFileName(level))),
        ),
      );
      if (!levels.some(Boolean))
        throw new InputError(
          `none of ${getLevelFileName(0)} to ${getLevelFileName(6)} is beside the index`,
          index.name,
        );
      // Rejects a server without range requests here, rather than once per tile.
      await levels.find((file) => file?.url && file.size > 1)?.read(0, 1, signal);
      const storeFile = await directory.open(joinPath(path, STORE_FILE));
      return new VtexStore(
        index,
        levels,
        tables,
        storeFile && parseStoreFile(await readAllBytes(storeFile, undefined, signal), storeFile.name),
      );
    }
    if (await directory.open(UNFINISHED_FILE))
      throw new InputError('the vtex is not finished; run the same bake or pack again', directory.name);
    throw new InputError(`not a vtex: the directory has no ${INDEX_FILE}`, directory.name);
  }

  private constructor(
    index: ByteSource,
    levels: (ByteSource | undefined)[],
    packedTables: Uint8Array[],
    description: StoreFile | undefined,
  ) {
    this.description = description;
    this.index = index;
    this.levels = levels;
    this.#packedTables = packedTables;
  }

  /** The levels whose files are missing. Their tiles are absent, which is not an error. */
  get missingLevels(): number[] {
    return this.levels.flatMap((file, level) => (file ? [] : [level]));
  }

  /** The rows of a level that the index has a tile for, whether or not its file is there. */
  listRows(level: number): Uint32Array {
    return listPresentRows(this.#getTable(level));
  }

  /** Returns `undefined` if the index has no such tile, or its level's file is missing. */
  getTile(level: number, row: number): StoredTile | undefined {
    const file = this.levels[level];
    const tileEntry = file && readTileRow(this.#getTable(level), row);
    return (
      file &&
      tileEntry && {
        position: tileEntry.position,
        crc: tileEntry.crc,
        storedBytes: tileEntry.storedBytes,
        file,
        level,
        row,
      }
    );
  }

  locateTile(address: TileAddress, order: TileOrder): StoredTile | undefined {
    return isOnTexture(address) ? this.getTile(address.level, getTileRowIndex(address, order)) : undefined;
  }

  /** Requires `isTileInFile(tile)`. */
  read({ file, position, storedBytes }: StoredTile, signal?: AbortSignal): Promise<Uint8Array> {
    return file.read(position, storedBytes, signal);
  }

  /** A damaged table is unpacked only once, and throws each time. */
  #getTable(level: number): Uint8Array {
    try {
      this.#tables[level] ??= withFileContext(`${this.index.name}, level ${level}`, () =>
        unpackTileTable(this.#packedTables[level], level),
      );
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      this.#tables[level] = error;
    }
    const table = this.#tables[level];
    if (table instanceof InputError) throw table;
    return table;
  }
}

/** Returns up to `count` evenly spaced items. */
export function sampleEvenly<T>(items: ArrayLike<T>, count: number): T[] {
  const length = Math.min(count, items.length);
  return Array.from({ length }, (_, index) => items[Math.floor(((index + 0.5) * items.length) / length)]);
}
