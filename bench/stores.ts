import { cpSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { encode } from 'fast-png';
import { getExampleDirectory } from '../cli/example.ts';
import { decodeRaster } from '../core/codecs/raster.ts';
import { pack } from '../core/io/byte-writer.ts';
import { createLayerRaster, getTileLayer } from '../core/vtex/tile.ts';
import { getTileAddress } from '../core/vtex/tile-index.ts';
import { sampleEvenly } from '../core/vtex/vtex-store.ts';
import { writeVtex } from '../examples/writers/vtex.ts';
import { convertWithBasis } from '../loaders/vtex/node/basis.ts';
import { packTile } from '../loaders/vtex/node/pack-tile.ts';
import { VtexTileLoader } from '../loaders/vtex/vtex-tile-loader.ts';
import { CLI_PATH, createCliRunner, measurePeakRssBytes } from './cli.ts';
import { createNoiseImage, GAME_REUSE_PROBABILITY, generateTiles, readSampleTiles } from './corpus.ts';
import { decodeWithLiblzma } from './liblzma-wasm.ts';
import { decodeWithLzmaJs, listStreams } from './lzma-js.ts';
import {
  type BenchmarkRow,
  formatDuration,
  formatMegabytes,
  formatRate,
  measureMedianTimes,
} from './measure.ts';

const VERIFIED_TILES = 9000;

export async function* benchStores(scratchDirectory: string): AsyncGenerator<BenchmarkRow> {
  const runVtex: RunVtex = (...args) => createCliRunner(scratchDirectory)('vtex', ...args);
  yield* benchVerify(scratchDirectory, runVtex);
  yield* benchWriting(scratchDirectory, runVtex);
}

type RunVtex = (...args: string[]) => string;

async function* benchVerify(scratchDirectory: string, runVtex: RunVtex): AsyncGenerator<BenchmarkRow> {
  const corpus = readSampleTiles(16) ?? (await generateTiles(300, 16, GAME_REUSE_PROBABILITY));
  const writeStore = (name: string, count: number): string => {
    // Each row gets bytes of its own, since rows that share a tile are decoded once.
    const rows = Array.from(
      { length: count },
      (_, row) => [getTileAddress(0, row, 'row'), { ...corpus[row % corpus.length] }] as const,
    );
    mkdirSync(join(scratchDirectory, name));
    for (const [file, bytes] of writeVtex(rows)) writeFileSync(join(scratchDirectory, name, file), bytes);
    return join(scratchDirectory, name);
  };
  const [store, large] = [writeStore('store', VERIFIED_TILES), writeStore('large', 10 * VERIFIED_TILES)];
  const streams = corpus.flatMap(({ stored }) => listStreams(stored));
  const createSerialDecoder = (decode: typeof decodeWithLzmaJs) => (): void => {
    for (let decodedCount = 0; decodedCount < VERIFIED_TILES; decodedCount += corpus.length)
      for (const stream of streams) decode(stream);
  };
  const [ours, lzmaJs, liblzma] = await measureMedianTimes(
    3,
    () => runVtex('verify', store),
    createSerialDecoder(decodeWithLzmaJs),
    createSerialDecoder(decodeWithLiblzma),
  );
  const job = '`vtex verify`, 9,000 game-sized tiles';
  yield {
    job,
    ours: formatDuration(ours),
    peer: `lzma-js, one core: ${formatDuration(lzmaJs)}`,
    ratio: lzmaJs / ours,
    target: '4x',
  };
  yield {
    job: 'The same',
    ours: formatDuration(ours),
    peer: `node-liblzma wasm, one core: ${formatDuration(liblzma)}`,
    ratio: liblzma / ours,
  };
  const [smallPeak, largePeak] = [store, large].map((directory) =>
    formatMegabytes(measurePeakRssBytes([CLI_PATH, 'vtex', 'verify', directory])),
  );
  yield { job: 'Its peak memory with 90,000 tiles', ours: largePeak, peer: `9,000 tiles: ${smallPeak}` };
  yield {
    job: '`vtex info`, 90,000 tiles',
    ours: formatDuration((await measureMedianTimes(3, () => runVtex('info', large)))[0]),
  };
}

async function* benchWriting(scratchDirectory: string, runVtex: RunVtex): AsyncGenerator<BenchmarkRow> {
  cpSync(join(await getExampleDirectory(), 'game'), join(scratchDirectory, 'game'), { recursive: true });
  writeFileSync(join(scratchDirectory, 'image.png'), encode(createNoiseImage(4096, 1)));
  for (const [job, args] of [
    ['`vtex bake`, 9 cells at tier 5', ['bake', 'game']],
    ['`vtex pack`, 4096 x 4096', ['pack', 'image.png', '--origin', '0,0', '--texel-metres', '0.01']],
  ] as const) {
    let tiles = 0;
    const [ours] = await measureMedianTimes(1, () => {
      rmSync(join(scratchDirectory, 'out'), { recursive: true, force: true });
      ({ tiles } = JSON.parse(runVtex(...args, '--out', 'out', '--json')));
    });
    const millisecondsPerTile = await measureEncoders(join(scratchDirectory, 'out'));
    const coreCount = availableParallelism();
    yield {
      job,
      ours: formatRate(tiles, ours, 'tiles'),
      peer: `its encoders alone, times ${coreCount} cores: ${formatRate(coreCount, millisecondsPerTile, 'tiles')}`,
      ratio: (tiles * millisecondsPerTile) / coreCount / ours,
    };
  }
}

/** The milliseconds that Basis and the LZMA encoder take for one of a store's tiles. */
async function measureEncoders(directory: string): Promise<number> {
  using loader = await VtexTileLoader.open(directory);
  const tiles = await Promise.all(
    sampleEvenly(loader.store.listRows(0), 300).map((row) => loader.readTile(getTileAddress(0, row, 'row'))),
  );
  const images = tiles.map((tile) =>
    [0, 1, 2].map((layer) => decodeRaster(createLayerRaster(getTileLayer(tile as Uint8Array, layer), 0))),
  );
  const [totalMilliseconds] = await measureMedianTimes(1, () =>
    Array.fromAsync(images, (layers) =>
      packTile(pack(layers.map((layer) => convertWithBasis(layer, 'bc3').data))),
    ),
  );
  return totalMilliseconds / images.length;
}
