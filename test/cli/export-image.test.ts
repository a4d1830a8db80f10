import assert from 'node:assert/strict';
import {
  cpSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { crc32 } from '../../core/codecs/crc.ts';
import { getTexel } from '../../core/codecs/raster.ts';
import { parseSidecar } from '../../core/documents/sidecar-file.ts';
import { parseTerrainDocument } from '../../core/documents/terrain-document.ts';
import { ProblemLog } from '../../core/io/errors.ts';
import { writeInstall } from '../../examples/writers/install.ts';
import { openWorld } from '../../loaders/world/open-world.ts';
import { writeExportImage } from '../../services/export/export-image.ts';
import { importImage } from '../../services/mod/import-image.ts';
import { assertClose, assertRejectsCorruption } from '../support/checks.ts';
import { createTemporaryDirectory, writeFiles } from '../support/files.ts';
import { runUntilKilled } from '../support/killed-process.ts';
import { createCliHelpers, hashDirectory, RED } from '../support/painting.ts';
import { createWorldFiles } from '../support/worlds.ts';

const cwd = createTemporaryDirectory();
const getPath = (...parts) => join(cwd, ...parts);
writeFiles(getPath('game'), writeInstall(createWorldFiles({ tiers: 2 })));
const { run, refuses, exported } = createCliHelpers(cwd);
const getExportArgs = (out, ...options) => ['export', 'game', '--cells', '0,0', '--out', out, ...options];
const readSidecar = (name) => parseSidecar(readFileSync(getPath(name)), name);

test('an export replaces only an unmodified export, and always has a new id', async () => {
  const paint = await exported('game', '0,0', 'a/paint.png', '--map', 'mainmap');
  const { id } = readSidecar('a/paint.json');
  await run(...getExportArgs('a/paint.png', '--map', 'mainmap'));
  assert.notEqual(readSidecar('a/paint.json').id, id);

  paint([0, 0, 8, 8]);
  cpSync(getPath('a/paint.png'), getPath('a/copy.png'));
  const hashes = hashDirectory(getPath('a'));
  await refuses(getExportArgs('a/paint.png'), /paint\.png: image has been modified/);
  await refuses(getExportArgs('a/copy.png'), /copy\.png: existing image has no sidecar/);
  await refuses(
    getExportArgs('a/paint.dds', '--map', 'submap'),
    /paint\.json: existing sidecar also describes paint\.png/,
  );
  assert.deepEqual(hashDirectory(getPath('a')), hashes);

  rmSync(getPath('a/paint.png'));
  await run(...getExportArgs('a/paint.png'));
  writeFileSync(getPath('a/paint.PSD'), 'layers');
  await refuses(getExportArgs('a/paint.png'), /also describes paint\.PSD/);
});

test('a kill between any two writes leaves no image beside the sidecar of another export', async () => {
  const exportCell = (cell) => {
    const document = { version: 1, world: getPath('game'), cells: [cell, cell] };
    const terrain = parseTerrainDocument(Buffer.from(JSON.stringify(document)), 'a.farfield');
    return writeExportImage(getPath('killed.png'), terrain, 'albedo', new ProblemLog());
  };
  let writeCount = 0;
  for (let wasKilled = true; wasKilled; writeCount++) {
    await exportCell([0, 0]);
    wasKilled = await runUntilKilled(writeCount, () => exportCell([-1, 0]));
    if (existsSync(getPath('killed.png')))
      assert.equal(crc32(readFileSync(getPath('killed.png'))), readSidecar('killed.json').picture);
  }
  assert.ok(writeCount > 4);
});

test("a DDS is tagged with its map's colour space", async () => {
  for (const [map, dxgiCode] of [
    ['submap', 99],
    ['mainmap', 98],
  ]) {
    await run(...getExportArgs(`${map}.dds`, '--map', map));
    assert.equal(readFileSync(getPath(`${map}.dds`)).readUInt32LE(128), dxgiCode);
  }
});

test('only new paint on an export with a mod is an edit, after the mod is deleted and the export is moved', async () => {
  (await exported('game', '0,0', 'first.png'))([0, 20, 80, 80]);
  await run('repaint', 'game', 'first.png', '--out', 'mod');
  for (let count = 0; count < 2; count++) await run(...getExportArgs('b/cell.png', '--with', 'mod'));
  assert.equal(readdirSync(getPath('b')).length, 3, 'the first baseline is removed');
  const paintRegion = await exported('game', '-1,-1:0,0', 'b/region.png', '--with', 'mod');
  const paintRaw = await exported('game', '0,0', 'b/raw.png', '--with', 'mod', '--map', 'submap');
  rmSync(getPath('mod'), { recursive: true });
  assertClose(getTexel(paintRegion(), 300, 60).slice(0, 3), RED, 3);

  const log = new ProblemLog();
  const world = await openWorld(getPath('game'), log);
  const countPaint = async (name) =>
    (await importImage(world, getPath(name), {}, log)).edit?.coverage.filter(Boolean).length;
  assert.equal(await countPaint('b/region.png'), undefined);
  for (const size of [10, 30]) {
    paintRegion([250, 50, size, size], () => [1, 2, 255]);
    paintRaw([5, 15, size, size], () => [1, 2, 255]);
    assert.deepEqual(
      [await countPaint('b/region.png'), await countPaint('b/raw.png')],
      [size ** 2, size ** 2],
    );
  }

  const { baseline } = readSidecar('b/region.json');
  assert.ok(!readFileSync(getPath('b/region.json'), 'utf8').includes(JSON.stringify(cwd).slice(1, -1)));
  mkdirSync(getPath('moved'));
  for (const extension of ['png', 'json'])
    renameSync(getPath(`b/region.${extension}`), getPath(`moved/other.${extension}`));
  await assert.rejects(countPaint('moved/other.png'), /other\.png: baseline .*\.baseline not found/);
  const [baselineBytes, movedPath] = [
    readFileSync(getPath('b', baseline.fileName)),
    getPath('moved', baseline.fileName),
  ];
  const importWithBaseline = (bytes) => {
    writeFileSync(movedPath, bytes);
    return countPaint('moved/other.png');
  };
  assert.equal(await importWithBaseline(baselineBytes), 900);
  await assertRejectsCorruption(baselineBytes, importWithBaseline, { runs: 10 });
  await assertRejectsCorruption(readFileSync(getPath('moved/other.json')), (bytes) =>
    parseSidecar(bytes, 'a'),
  );
  const escaping = {
    ...readSidecar('moved/other.json'),
    baseline: { ...baseline, fileName: '../a.baseline' },
  };
  assert.throws(() => parseSidecar(Buffer.from(JSON.stringify(escaping)), 'a'), /baseline\.fileName/);
});
