import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { decodeLzma } from '../core/codecs/lzma.ts';
import { decodeTile } from '../core/vtex/tile.ts';
import { writeVtex } from '../examples/writers/vtex.ts';
import type { PackedTile } from '../loaders/vtex/node/pack-tile.ts';
import { VtexTileLoader } from '../loaders/vtex/vtex-tile-loader.ts';
import { GAME_REUSE_PROBABILITY, generateTiles, readSampleTiles } from './corpus.ts';
import { decodeWithLiblzma } from './liblzma-wasm.ts';
import { decodeWithLzmaJs, listStreams } from './lzma-js.ts';
import { type BenchmarkRow, formatRate, measureMedianTimes } from './measure.ts';

/** `lzma-js` is told where each stream ends, and neither reassembles a tile nor checks its CRC. */
async function compareWithLzmaJs(
  job: string,
  tiles: PackedTile[],
  decodeAll: () => unknown,
  target?: string,
): Promise<BenchmarkRow> {
  const streams = tiles.flatMap(({ stored }) => listStreams(stored));
  const [ours, peer] = await measureMedianTimes(7, decodeAll, () => {
    for (const stream of streams) decodeWithLzmaJs(stream);
  });
  const kilobytes = tiles.reduce((sum, { stored }) => sum + stored.length, 0) / tiles.length / 1000;
  return {
    job: `${job} (${kilobytes.toFixed(0)} KB)`,
    ours: formatRate(tiles.length, ours, 'tiles'),
    peer: `lzma-js: ${formatRate(tiles.length, peer, 'tiles')}`,
    ratio: peer / ours,
    target,
  };
}

export async function* benchTiles(scratchDirectory: string): AsyncGenerator<BenchmarkRow> {
  const generated = await generateTiles(200, 16, GAME_REUSE_PROBABILITY);
  const corpora: [string, PackedTile[] | undefined, string?][] = [
    ['Mode 16 tile, samples', readSampleTiles(16), '2.2x'],
    ['Mode 16 tile, generated', generated, '2.2x'],
    ['Mode 16 tile, barely compressible', await generateTiles(60, 16, 0)],
    ['Mode 1 tile, samples', readSampleTiles(1)],
    ['Mode 1 tile, generated', await generateTiles(100, 1, GAME_REUSE_PROBABILITY)],
  ];
  for (const [job, tiles, target] of corpora) {
    const decodeAll = (): void => {
      for (const { stored, crc } of tiles ?? []) decodeTile(stored, crc);
    };
    if (tiles) yield compareWithLzmaJs(job, tiles, decodeAll, target);
  }

  const streams = (readSampleTiles(16) ?? generated).flatMap(({ stored }) => listStreams(stored));
  const [ours, liblzma] = await measureMedianTimes(
    7,
    () =>
      streams.map(({ bytes, start, properties, size }) =>
        decodeLzma(bytes, start, properties, new Uint8Array(size)),
      ),
    () => streams.map(decodeWithLiblzma),
  );
  const formatThroughput = (milliseconds: number): string =>
    formatRate(streams.length / 3, milliseconds, 'tiles');
  yield {
    job: "Mode 16's LZMA alone",
    ours: formatThroughput(ours),
    peer: `node-liblzma wasm: ${formatThroughput(liblzma)}`,
    ratio: liblzma / ours,
    target: '1x',
  };

  // Five times over, so that the workers' engines have warmed up as the main thread's has.
  // Each row gets bytes of its own, since rows that share a tile are decoded once.
  const repeatedTiles = Array.from({ length: 5 }, () => generated).flat();
  const rows = repeatedTiles.map((tile, x) => [{ level: 0, x, y: 0 }, { ...tile }] as const);
  for (const [name, bytes] of writeVtex(rows)) writeFileSync(join(scratchDirectory, name), bytes);
  using loader = await VtexTileLoader.open(scratchDirectory, { order: 'row', border: 0, budgetBytes: 0 });
  yield await compareWithLzmaJs('Tile loader, from disk, all cores', repeatedTiles, () =>
    Promise.all(rows.map(([address]) => loader.readTile(address))),
  );
}
