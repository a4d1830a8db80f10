import { pack } from '../../core/io/byte-writer.ts';
import { LEVEL_COUNT, type TileAddress, type TileOrder } from '../../core/streaming/clipmap/tiles.ts';
import { IndexWriter } from '../../core/vtex/index-writer.ts';
import { getLevelFileName, getTileRowIndex, INDEX_FILE } from '../../core/vtex/tile-index.ts';
import type { PackedTile } from '../../loaders/vtex/node/pack-tile.ts';

/** A vtex's files by name, in memory and in either order. Addresses that are given the same tile object share its bytes. */
export function writeVtex(
  tiles: Iterable<readonly [TileAddress, PackedTile]>,
  order: TileOrder = 'row',
): Map<string, Uint8Array> {
  const index = new IndexWriter();
  const levels = Array.from({ length: LEVEL_COUNT }, () => ({
    positions: new Map<PackedTile, number>(),
    size: 0,
  }));
  for (const [address, tile] of tiles) {
    const level = levels[address.level];
    const position = level.positions.getOrInsertComputed(tile, () => {
      level.size += tile.stored.length;
      return level.size - tile.stored.length;
    });
    index.setRow(address.level, getTileRowIndex(address, order), {
      position,
      crc: tile.crc,
      storedBytes: tile.stored.length,
    });
  }
  return new Map([
    [INDEX_FILE, index.toBytes()],
    ...levels.map(
      ({ positions }, level) =>
        [getLevelFileName(level), pack([...positions.keys()].map(({ stored }) => stored))] as const,
    ),
  ]);
}
