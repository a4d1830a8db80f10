import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import { zeros } from '../../../core/io/byte-writer.ts';
import { ProblemLog } from '../../../core/io/errors.ts';
import { getBaseName, pickedFolder } from '../../../core/io/folder.ts';
import { probeWorld } from '../../../core/world/probe.ts';
import { getStandardUvTransform } from '../../../core/world/uv-transform.ts';
import { TRACK_DIRECTORY, writeInstall } from '../../../examples/writers/install.ts';
import { createStoredEntry } from '../../../examples/writers/minizip.ts';
import { openWorld } from '../../../loaders/world/open-world.ts';
import { assertClose } from '../../support/checks.ts';
import { createMemoryDirectory, readFixture, readFixtureDirectory } from '../../support/files.ts';
import { createWorldFiles } from '../../support/worlds.ts';

const CELL = { i: 0, j: 0 };
const FILES = createWorldFiles();
const INSTALL = writeInstall(FILES);

async function openFiles(files) {
  const log = new ProblemLog();
  return { log, world: await openWorld(createMemoryDirectory(files), log) };
}

function countTriangles({ surfaces }) {
  const countsByFamily = {};
  for (const { family, geometry } of surfaces)
    countsByFamily[family] = (countsByFamily[family] ?? 0) + geometry.indices.length / 3;
  return countsByFamily;
}
const omitFiles = (files, pattern) => new Map([...files].filter(([path]) => !pattern.test(path)));
const editInstallFile = (name, change) =>
  new Map(INSTALL).set(`${TRACK_DIRECTORY}/${name}`, change(INSTALL.get(`${TRACK_DIRECTORY}/${name}`)));
const formatMessages = (log) => log.all.map(({ file, reason }) => `${file}: ${reason}`).join('\n');

describe("another generator's cell", () => {
  const extracted = readFixtureDirectory('extracted');
  const expected = JSON.parse(new TextDecoder().decode(readFixture('extracted.json')));

  test('has its models, triangles and maps in every season', async () => {
    const { world, log } = await openFiles(extracted);
    for (const [season, expectedValues] of Object.entries(expected.seasons)) {
      const cell = await world.readCell(CELL, season);
      assert.deepEqual(
        [cell.models, countTriangles(cell), cell.maps.mainmap[0].path],
        [expectedValues.models, expectedValues.triangles, expectedValues.mainmap],
      );
      assertClose(cell.uv.offset, expectedValues.blendMapOffset, 1e-7);
    }
    assert.deepEqual(log.all, []);
  });

  test('has its heights, colours, normals and roughness', async () => {
    const { world, log } = await openFiles(extracted);
    assert.equal(expected.probes.length, 7);
    for (const expectedValues of expected.probes) {
      const [probe] = await probeWorld(world, [[expectedValues.x, expectedValues.z]], {
        season: expectedValues.season,
        tier: 1,
        log,
      });
      for (const field of ['height', 'albedo', 'normal', 'roughness'])
        assertClose(probe[field], expectedValues[field], 1e-4, field);
    }
  });

  test('opens without its support files, and logs each guess', async () => {
    const { world, log } = await openFiles(omitFiles(extracted, /\.(zip|pvs|dat|txt)$/));
    const cell = await world.readCell(CELL, 'winter');
    assert.equal(cell.maps.mainmap[0].path, expected.seasons.winter.mainmap);
    assert.deepEqual(cell.uv, getStandardUvTransform(CELL));
    assert.deepEqual(
      cell.models,
      [...new Set(Object.values(expected.seasons).flatMap(({ models }) => models))].sort(),
    );
    assert.deepEqual(
      cell.surfaces.filter(({ role }) => role === 'water').map(({ family }) => family),
      ['uber_water'],
    );
    assert.match(formatMessages(log), /without bin\.zip[\s\S]*without the \.pvs/);
  });

  test('is flat when only its swatches exist, and takes their season from their names', async () => {
    const { world, log } = await openFiles(omitFiles(extracted, /(?<!\.pb)$/));
    const cell = await world.readCell(CELL, 'autumn');
    assert.deepEqual(
      [countTriangles(cell), cell.maps.mainmap[0].path],
      [{ flat: 2 }, expected.seasons.summer.mainmap],
    );
    assert.match(formatMessages(log), /no terrain models[\s\S]*autumn mainmap, so the one named summer/);
  });
});

describe('an install', () => {
  test('is found from any ancestor of its track directory, in any letter case', async () => {
    for (const directory of [
      '',
      'Brio/',
      'Tracks/Brio/',
      'Content/MEDIA/tracks/BRIO/',
      'steamapps/common/FH6/media/Tracks/Brio/',
    ]) {
      const { world, log } = await openFiles(
        new Map(
          [...INSTALL].map(([path, bytes]) => [
            directory + path.slice(TRACK_DIRECTORY.length + 1).toUpperCase(),
            bytes,
          ]),
        ),
      );
      assert.deepEqual(countTriangles(await world.readCell(CELL, 'summer')), {
        terr_mega: 480,
        uber_megaroad: 32,
        uber_water: 2,
      });
      assert.deepEqual([world.cells.length, log.all], [4, []]);
    }
  });

  test('opens from a picked directory', async () => {
    const picked = [...INSTALL].map(([path, bytes]) =>
      Object.assign(new File([bytes], getBaseName(path)), { webkitRelativePath: `FH6/${path}` }),
    );
    const world = await openWorld(pickedFolder(picked), new ProblemLog());
    assert.deepEqual(
      [world.name, countTriangles(await world.readCell(CELL, 'winter'))],
      ['FH6', { terr_mega: 480, uber_megaroad: 32 }],
    );
  });

  test('is opened without reading any entry', async () => {
    const directory = createMemoryDirectory(INSTALL);
    await openWorld(directory, new ProblemLog());
    const readBytes = directory.reads
      .filter(({ path }) => path.endsWith('.minizip'))
      .reduce((sum, { length }) => sum + length, 0);
    assert.equal(readBytes, 32 + 8 + 12 * (FILES.length + 1));
  });

  test('loses only the entry that is encrypted or damaged, and names it', async () => {
    const [road, map] = [/x0_z0_cluster001/, /mainmap_x0_z0_xsummerx/].map((pattern) =>
      FILES.find(({ path }) => pattern.test(path)),
    );
    const { world, log } = await openFiles(
      writeInstall(FILES, (file) =>
        file === map
          ? { ...createStoredEntry(file.bytes), method: 22 }
          : createStoredEntry(file === road ? zeros(99) : file.bytes),
      ),
    );
    const cell = await world.readCell(CELL, 'summer');
    assert.deepEqual([countTriangles(cell), cell.maps.submap.length], [{ terr_mega: 480, uber_water: 2 }, 1]);
    const getReason = ({ path }) => log.all.find(({ file }) => file === path).reason;
    assert.match(getReason(map), /encrypted/);
    assert.match(getReason(road), /not a Forza bundle/);
    const [probe] = await probeWorld(world, [[99, 99]], { season: 'summer', tier: 5, log });
    assert.equal(probe.albedo, null, "winter's map must not substitute for summer's");
    assert.ok(probe.roughness > 0);
  });

  test('keeps the complete entries of a truncated archive', async () => {
    const { world, log } = await openFiles(
      editInstallFile('GeoChunk0.minizip', (bytes) => bytes.subarray(0, bytes.length / 2)),
    );
    assert.equal((await world.readCell({ i: -1, j: -1 }, 'summer')).models.length, 3);
    assert.match(formatMessages(log), /GeoChunk0.minizip: truncated: file has \d+ of its \d+ bytes/);
  });

  test('opens without a readable bin.zip or instance table', async () => {
    for (const name of ['bin.zip', 'Ribbon_00/brio_00.pvs', 'ChunkMap0.dat']) {
      const { world, log } = await openFiles(editInstallFile(name, (bytes) => bytes.subarray(0, 9)));
      assert.deepEqual(countTriangles(await world.readCell(CELL, 'summer')), {
        terr_mega: 480,
        uber_megaroad: 32,
        uber_water: 2,
      });
      assert.ok(
        log.all.some(({ kind, file }) => kind === 'unreadable' && file.endsWith(name)),
        name,
      );
    }
  });

  test('is refused, with the file and the cause, when nothing in it can be read', async () => {
    await assert.rejects(openFiles(new Map([['notes.txt', zeros(1)]])), /folder: no terrain here/);
    await assert.rejects(
      openFiles(editInstallFile('GeoChunk0.minizip', (bytes) => bytes.with(4, 200))),
      /GeoChunk0.minizip: archive version 200/,
    );
    await assert.rejects(
      openFiles(editInstallFile('ChunkContentsMiniZip0.txt', (bytes) => bytes.subarray(0, 300))),
      /ChunkContentsMiniZip0.txt names 3/,
    );
    await assert.rejects(
      openFiles(omitFiles(INSTALL, /\.txt$/)),
      /name list ChunkContentsMiniZip0.txt is missing/,
    );
    await assert.rejects(
      openFiles(new Map(['a', 'b'].map((game) => [`${game}/GeoChunk0.minizip`, zeros(1)]))),
      /several tracks; choose one of a\/, b\//,
    );
  });
});
