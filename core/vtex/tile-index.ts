/** `static.vtex_idx`: for each level, the byte range of each tile in that level's file. */

import { decodeFastLz } from '../codecs/fastlz.ts';
import { ByteReader, createDataView } from '../io/byte-reader.ts';
import { InputError } from '../io/errors.ts';
import {
  getTilesPerAxis,
  LEVEL_COUNT,
  type TileAddress,
  type TileOrder,
} from '../streaming/clipmap/tiles.ts';

export const INDEX_FILE = 'static.vtex_idx';
export const INDEX_VERSION = 1;
export const ROW_BYTES = 16;
const IMAGE_RECORD_BYTES = 76;

export interface TileRow {
  readonly position: number;
  readonly crc: number;
  readonly storedBytes: number;
}

export function getLevelFileName(level: number): string {
  return `static.vtex${level}`;
}

/** Each level's table, still packed: level 0's takes 16 MiB unpacked, and is often never needed. */
export function parseTileIndex(bytes: Uint8Array): Uint8Array[] {
  const reader = new ByteReader(bytes);
  const version = reader.u32();
  if (version !== INDEX_VERSION) {
    throw new InputError(`index version ${version} is unknown; ${INDEX_VERSION} is supported`);
  }
  reader.table(IMAGE_RECORD_BYTES);
  return reader.repeat(LEVEL_COUNT, () => reader.table(1));
}

export function unpackTileTable(packed: Uint8Array, level: number): Uint8Array {
  return decodeFastLz(packed, ROW_BYTES * getTilesPerAxis(level) ** 2);
}

/** Returns `undefined` where there is no tile. */
export function readTileRow(table: Uint8Array, row: number): TileRow | undefined {
  if (ROW_BYTES * (row + 1) > table.length) return undefined;
  const view = createDataView(table);
  const readWord = (wordIndex: number): number => view.getUint32(ROW_BYTES * row + 4 * wordIndex, true);
  if ((readWord(0) & readWord(1)) === -1) return undefined;
  return { position: readWord(0) + 2 ** 32 * readWord(1), crc: readWord(2), storedBytes: readWord(3) };
}

export function getTileRowIndex({ level, x, y }: TileAddress, order: TileOrder): number {
  if (order === 'row') return y * getTilesPerAxis(level) + x;
  let row = 0;
  for (let bit = 0; (x | y) >> bit; bit++) row |= (((x >> bit) & 1) | (((y >> bit) & 1) << 1)) << (2 * bit);
  return row;
}

export function getTileAddress(level: number, row: number, order: TileOrder): TileAddress {
  if (order === 'row')
    return { level, x: row % getTilesPerAxis(level), y: Math.floor(row / getTilesPerAxis(level)) };
  let [x, y] = [0, 0];
  for (let bit = 0; row >> (2 * bit); bit++) {
    x |= ((row >> (2 * bit)) & 1) << bit;
    y |= ((row >> (2 * bit + 1)) & 1) << bit;
  }
  return { level, x, y };
}

/** The numbers of the rows that have a tile. */
export function listPresentRows(table: Uint8Array): Uint32Array {
  const view = createDataView(table);
  const rows = new Uint32Array(Math.floor(table.length / ROW_BYTES));
  let count = 0;
  for (let row = 0; row < rows.length; row++) {
    if ((view.getInt32(ROW_BYTES * row) & view.getInt32(ROW_BYTES * row + 4)) !== -1) rows[count++] = row;
  }
  return rows.slice(0, count);
}
