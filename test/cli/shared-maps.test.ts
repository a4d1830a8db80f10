/** Cells that lack a map, or whose materials name another cell's. */
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { NodeIO } from '@gltf-transform/core';
import { decode } from 'fast-png';
import { getTexel } from '../../core/codecs/raster.ts';
import { hashTexturePath } from '../../core/games/forza/names.ts';
import { u32 } from '../../core/io/byte-writer.ts';
import { ProblemLog } from '../../core/io/errors.ts';
import { findSharingCells } from '../../core/repaint/shared-maps.ts';
import { writeInstall } from '../../examples/writers/install.ts';
import { openWorld } from '../../loaders/world/open-world.ts';
import { assertClose } from '../support/checks.ts';
import { runFarfield } from '../support/command.ts';
import { createMemoryDirectory, createTemporaryDirectory, writeFiles } from '../support/files.ts';
import { renderTestShot } from '../support/images.ts';
import { createCliHelpers, RED } from '../support/painting.ts';
import { createWorldFiles } from '../support/worlds.ts';

const ABSENT_CELL = 1;
const SHARING_CELL = 5;
const isSubmap = (path, i) => path.includes(`submap_x${1023 * i}_`);

/** Cells 0,0 to 5,0. Cell 1,0 has no submap, and the materials of cell 5,0 name that of cell 0,0. */
function createFiles() {
  const files = [0, 1, 2, 3, 4, 5].flatMap((i) => createWorldFiles({ from: [i, 0], side: 1 }));
  const [oldHashes, newHashes] = [SHARING_CELL, 0].map((i) =>
    files.filter(({ path }) => isSubmap(path, i)).map(({ path }) => u32(hashTexturePath(path))),
  );
  for (const { bytes } of files.filter(({ path }) => path.includes(`autoterrain_x${1023 * SHARING_CELL}_`))) {
    const buffer = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
    for (const [index, hash] of oldHashes.entries())
      for (let offset = buffer.indexOf(hash); offset >= 0; offset = buffer.indexOf(hash))
        buffer.set(newHashes[index], offset);
  }
  return files.filter(({ path }) => !isSubmap(path, ABSENT_CELL) && !isSubmap(path, SHARING_CELL));
}

const files = createFiles();
const cwd = createTemporaryDirectory();
writeFiles(join(cwd, 'game'), writeInstall(files));
const { run, refuses, exported, colourAt } = createCliHelpers(cwd);
const getNotices = ({ problems }) =>
  problems
    .filter(({ kind }) => kind === 'notice')
    .map(({ file, reason }) => `${file}: ${reason}`)
    .join('\n');
const SQUARE = [32, 32, 64, 64];

test('info --verify reports an absent map and exits 0, but exits 1 for a damaged map', async () => {
  const { problems } = await run('info', 'game', '--verify');
  assert.deepEqual(
    problems
      .filter(({ reason }) => reason === 'no submap file for summer')
      .map(({ kind, file }) => [kind, file]),
    [['absent', 'cell 1,0']],
  );
  const damagedFiles = files.map((file) =>
    isSubmap(file.path, 2) ? { ...file, bytes: file.bytes.subarray(0, 200) } : file,
  );
  writeFiles(join(cwd, 'damaged'), writeInstall(damagedFiles));
  const { status, stdout } = await runFarfield(['info', 'damaged', '--verify'], { cwd });
  assert.equal(status, 1);
  assert.match(stdout, /Skipped: .*submap_x2046/);
});

test('a cell without a submap probes without albedo, and exports as grey', async () => {
  const [{ albedo, height, normal }] = await run('probe', 'game', '--at', '700,100');
  assert.deepEqual([albedo, typeof height, normal.length], [null, 'number', 3]);
  const [red, green, blue] = getTexel((await exported('game', '1,0', 'grey.png'))(), 64, 64);
  assert.ok(red > 0 && red === green && green === blue);
  await refuses(
    ['export', 'game', '--cells', '1,0', '--map', 'submap', '--out', 'raw.png'],
    /cannot export cells 1,0 to 1,0: no cell has a submap/,
  );
});

test('a cell without a submap is drawn grey', { timeout: 400_000 }, async () => {
  const image = await renderTestShot({
    terrain: {
      version: 1,
      world: join(cwd, 'game'),
      cells: [
        [1, 0],
        [2, 0],
      ],
    },
    size: [256, 128],
    view: 'albedo',
    camera: { map: [512, 0, 1536, 512] },
  });
  const isGrey = ([red, green, blue]) => red > 0 && red === green && green === blue;
  assert.deepEqual([isGrey(image.at(40, 100)), isGrey(image.at(168, 100))], [true, false]);
});

test('a cell without a submap exports to glTF', async () => {
  const { problems } = await run('export', 'game', '--cells', '1,0', '--out', 'grey.glb');
  assert.deepEqual(
    problems.map(({ kind }) => kind),
    ['absent'],
  );
  const textures = (await new NodeIO().read(join(cwd, 'grey.glb')))
    .getRoot()
    .listMaterials()
    .map((material) => material.getBaseColorTexture());
  const [red, green, blue] = decode(textures[0].getImage()).data;
  assert.ok(red > 0 && red === green && green === blue);
});

test('paint across a cell without a submap is applied to its neighbour only, with a notice', async () => {
  (await exported('game', '1,0:2,0', 'across.png'))([64, 32, 160, 64]);
  const report = await run('repaint', 'game', 'across.png', '--out', 'across');
  assert.match(getNotices(report), /cell 1,0: no submap exists/);
  assert.deepEqual(report.files.map((path) => /\w+map_x\d+/.exec(path)[0]).sort(), [
    'mainmap_x2046',
    'submap_x2046',
  ]);
  assert.deepEqual(report.sharedWithCells, []);
  assertClose(await colourAt('game', '1200,256', '--with', 'across'), RED, 3);
});

test('repainting a shared map names the distant cell that also changes', async () => {
  (await exported('game', '0,0', 'owner.png'))(SQUARE);
  const { sharedWithCells, problems } = await run('repaint', 'game', 'owner.png', '--out', 'owner');
  assert.deepEqual([sharedWithCells, problems], [[[5, 0]], []]);
  assert.notDeepEqual(
    await colourAt('game', '2816,256', '--with', 'owner'),
    await colourAt('game', '2816,256'),
  );
  const { stdout } = await runFarfield(['repaint', 'game', '--out', 'owner'], { cwd });
  assert.match(stdout, /Other cells +5,0: changed through shared maps/);
});

test("paint on a cell never changes another cell's map", async () => {
  (await exported('game', '5,0', 'user.png'))(SQUARE);
  const report = await run('repaint', 'game', 'user.png', '--out', 'user');
  assert.match(getNotices(report), /cell 5,0: the submap belongs to cell 0,0/);
  assert.equal(report.files.length, 1);
  assert.match(report.files[0], /mainmap_x5115/);
  assert.deepEqual(await colourAt('game', '256,256', '--with', 'user'), await colourAt('game', '256,256'));
});

test('findSharingCells reads no distant cell that has its own maps', async (t) => {
  const world = await openWorld(createMemoryDirectory(writeInstall(files)), new ProblemLog());
  const [id] = world.cells;
  const [{ path }] = world.getMapsByName(id, 'summer').submap;
  const readMaps = t.mock.method(world, 'readMaps');
  await findSharingCells(world, new Map([[path, { kind: 'submap', writer: { id, lod: 0 } }]]));
  assert.deepEqual(
    [...new Set(readMaps.mock.calls.map((call) => call.arguments[0].i))],
    [ABSENT_CELL, SHARING_CELL],
  );
});
