/** Installs one mod into two archives with the same entries. One archive has 40 GB of sparse padding. */
import { closeSync, ftruncateSync, mkdirSync, openSync, writeFileSync, writeSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { deflateRawSync } from 'node:zlib';
import { getExampleDirectory } from '../cli/example.ts';
import { encodePng } from '../core/codecs/png.ts';
import { pasteRaster } from '../core/codecs/raster.ts';
import { detectGame } from '../core/games/find-game.ts';
import { openCatalogue } from '../core/games/forza/catalogue.ts';
import { DEFLATE, STORED } from '../core/games/forza/minizip.ts';
import { ProblemLog } from '../core/io/errors.ts';
import { computeMinizipLayout, writeNameList } from '../examples/writers/minizip.ts';
import { openDiskDirectory } from '../loaders/io/node/disk-directory.ts';
import { readImageFile } from '../loaders/io/node/image-file.ts';
import { CLI_PATH, createCliRunner, measurePeakRssBytes } from './cli.ts';
import { createNoiseImage } from './corpus.ts';
import { type BenchmarkRow, formatDuration, formatMegabytes, measureMedianTimes } from './measure.ts';

const PADDING_ENTRY_COUNT = 10_000;

export async function* benchInstall(temporaryDirectory: string): AsyncGenerator<BenchmarkRow> {
  if (process.platform === 'win32')
    return yield { job: '`install`', ours: 'skipped: its archive would not be sparse on Windows' };
  const { files } = await openCatalogue(
    (await detectGame(await openDiskDirectory(join(await getExampleDirectory(), 'game')))).files,
    new ProblemLog(),
  );
  const packed = await Array.fromAsync(
    files.filter(({ path }) => path.includes('_x0_z0_')),
    async ({ path, read }) => {
      const bytes = await read();
      const stored = deflateRawSync(bytes);
      return { path, stored, method: DEFLATE, size: bytes.length, storedBytes: stored.length };
    },
  );
  const [smallGame, largeGame] = [4, 4_000_000].map((size) => {
    const paddingEntries = Array.from({ length: PADDING_ENTRY_COUNT }, (_, index) => ({
      path: `other\\${index}.bin`,
      method: STORED,
      size,
      storedBytes: size,
    }));
    const entries = [...paddingEntries, ...packed];
    const { head, offsets, length } = computeMinizipLayout(entries);
    const archive = join(temporaryDirectory, `game-${size}`, 'GeoChunk0.minizip');
    mkdirSync(dirname(archive));
    writeFileSync(
      join(dirname(archive), 'ChunkContentsMiniZip0.txt'),
      writeNameList(entries.map(({ path }) => path)),
    );
    const file = openSync(archive, 'w');
    ftruncateSync(file, length);
    writeSync(file, head);
    for (const [index, { stored }] of packed.entries())
      writeSync(file, stored, 0, stored.length, offsets[PADDING_ENTRY_COUNT + index]);
    closeSync(file);
    return dirname(archive);
  });

  const [farfield, imagePath, mod] = [
    createCliRunner(temporaryDirectory),
    join(temporaryDirectory, 'cell.png'),
    join(temporaryDirectory, 'mod'),
  ];
  farfield('export', smallGame, '--cells', '0,0', '--out', imagePath);
  writeFileSync(
    imagePath,
    encodePng(pasteRaster(createNoiseImage(400, 3), await readImageFile(imagePath), 600, 600)),
  );
  const repaint =
    (...options: string[]) =>
    () =>
      farfield('repaint', smallGame, imagePath, '--out', mod, ...options);
  const [unfitted, fitted] = await measureMedianTimes(3, repaint('--no-fit'), repaint());
  yield {
    job: '`repaint`, a 100 m edit, fitted to DEFLATE slots',
    ours: formatDuration(fitted),
    peer: `\`--no-fit\`: ${formatDuration(unfitted)}`,
  };

  const times = await measureMedianTimes(
    5,
    ...[largeGame, smallGame].flatMap((game) => [
      () => farfield('install', game, mod),
      () => farfield('uninstall', game),
    ]),
  );
  const peaks = [largeGame, smallGame].flatMap((game) =>
    [
      ['install', game, mod],
      ['uninstall', game],
    ].map((args) => formatMegabytes(measurePeakRssBytes([CLI_PATH, ...args]))),
  );
  for (const [index, name] of ['install', 'uninstall'].entries()) {
    const [ours, peer] = [index, index + 2].map(
      (timeIndex) => `${formatDuration(times[timeIndex])}, ${peaks[timeIndex]}`,
    );
    yield {
      job: `\`${name}\` of that, 40 GB archive`,
      ours,
      peer: `a small archive: ${peer}`,
      ratio: times[index + 2] / times[index],
      target: '1x',
    };
  }
}
