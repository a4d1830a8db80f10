import assert from 'node:assert/strict';
import { existsSync, readdirSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { basename, join } from 'node:path';
import { describe, test } from 'node:test';
import { unzipSync, zipSync } from 'fflate';
import { sampleEvenly } from '../../core/games/forza/doctor/inspection.ts';
import { linearToSrgb } from '../../core/image/srgb.ts';
import { InputError } from '../../core/io/errors.ts';
import { TRACK_DIRECTORY, writeInstall } from '../../examples/writers/install.ts';
import { createStoredEntry } from '../../examples/writers/minizip.ts';
import { writeSwatch } from '../../examples/writers/swatch.ts';
import { runDoctor } from '../../services/doctor.ts';
import { runFarfield } from '../support/command.ts';
import { createDoctorWorld, getGroundColour, SPLAT_PATH } from '../support/doctor-world.ts';
import { createMemoryDirectory, createTemporaryDirectory, writeFiles } from '../support/files.ts';
import { paintRaster } from '../support/worlds.ts';

const validFiles = createDoctorWorld();
const validInstall = writeInstall(validFiles);

function diagnoseInstall(install, request = {}) {
  return runDoctor({
    world: createMemoryDirectory(install),
    season: 'summer',
    farfieldVersion: 'test',
    ...request,
  });
}

function diagnoseSplat(options) {
  return diagnoseInstall(writeInstall(createDoctorWorld(options)));
}

function getCheck({ checks }, name) {
  return checks.find((check) => check.name === name);
}

function listFailedChecks({ checks }) {
  return checks.filter(({ failed }) => failed > 0).map(({ name }) => name);
}

/** Returns `files` with the bytes of each one that matches replaced, or without it if `edit` returns nothing. */
function editFiles(pattern, edit, files = validFiles) {
  return files
    .map((file) => (pattern.test(file.path) ? { ...file, bytes: edit(file.bytes.slice()) } : file))
    .filter(({ bytes }) => bytes);
}

function editTrackFile(name, edit) {
  const path = `${TRACK_DIRECTORY}/${name}`;
  const install = new Map(validInstall).set(path, edit(validInstall.get(path).slice()));
  return new Map([...install].filter(([, bytes]) => bytes));
}

const truncateBytes = (bytes) => bytes.subarray(0, -9);

test('a valid world passes every check, and its contents are counted', async () => {
  const report = await diagnoseInstall(validInstall);
  assert.deepEqual(
    report.checks.filter(({ checked, failed }) => checked === 0 || failed > 0),
    [],
  );
  assert.equal(report.passed, true);
  const { counts, farFieldMatch } = report;
  assert.deepEqual(counts.layersPerTile, { 2: 512, 3: 512 });
  assert.deepEqual(counts.weightTileSizes, { 32: 992, 64: 32 });
  assert.deepEqual(counts.shaderFamilies, { terr_mega: 1, uber_road: 1 });
  assert.equal(counts.weightBlockKinds.grey, 16 * (31 * 64 + 256));
  assert.deepEqual(counts.parameterTypes, { 'floats[4]': 2, textureHash: 4 });
  assert.equal(counts.versions['minizip 101'], 3);
  assert.equal(counts.versions['layer 112'], 18);
  assert.equal(counts.files['layer normal top.dxt'], 3);
  assert.equal(counts.codings['cell model: deflate'], 2);
  assert.equal(counts.textureFormats['cell submap q1: rgba8 sRGB 128x128'], 1);
  assert.equal(counts.textureFormats['material texture q1: rgba8 sRGB 128x128'], 1);
  assert.equal(counts.recordWidths['height.hqdxt record 6: 8'], 3);
  assert.ok(
    farFieldMatch[0].deltaE < 3 && farFieldMatch[0].correlation > 0.99,
    JSON.stringify(farFieldMatch),
  );
  assert.deepEqual(await diagnoseInstall(validInstall), report);
});

describe('a damaged file fails its own check, by name', () => {
  const editEntries = (pattern, edit) => writeInstall(editFiles(pattern, edit));
  const editLibrary = (name, edit) =>
    editTrackFile('bin.zip', (bytes) => {
      const entries = unzipSync(bytes);
      return zipSync({ ...entries, [name]: edit(entries[name]) });
    });
  const corruptInstance = (bytes) => {
    const signatureOffset = Buffer.from(bytes).indexOf('burG', 4);
    return bytes.fill(9, signatureOffset + 4, signatureOffset + 5);
  };
  const createSwatch = (size, isSrgb) => () =>
    writeSwatch({ ...paintRaster(size, () => [128, 128, 0, 255]), isSrgb });
  const encryptNormals = (file) => ({
    ...createStoredEntry(file.bytes),
    method: file.path.includes('rock_normal_top') ? 22 : 0,
  });
  const cases = [
    [
      ['archives', 'archive-entries'],
      /^GeoChunk0.minizip: truncated/,
      () => editTrackFile('GeoChunk0.minizip', truncateBytes),
    ],
    [
      ['archives'],
      /^GeoChunk0.minizip: .*is missing/,
      () => editTrackFile('ChunkContentsMiniZip0.txt', () => undefined),
    ],
    [['archive-entries'], /rock_normal_top.dxt: .*encrypted/, () => writeInstall(validFiles, encryptNormals)],
    [
      ['chunk-maps', 'instance-table'],
      /^ChunkMap0.dat: /,
      () => editTrackFile('ChunkMap0.dat', truncateBytes),
    ],
    [
      ['instance-table'],
      /version 0xA5/,
      () => editTrackFile('Ribbon_00/brio_00.pvs', (bytes) => bytes.fill(0xa5, 4, 5)),
    ],
    [['material-library'], /^bin.zip: file is missing/, () => editTrackFile('bin.zip', () => undefined)],
    [
      ['material-library'],
      /ocean.shaderbin: /,
      () => editLibrary('shaders/_0x6/ocean.shaderbin', truncateBytes),
    ],
    [['models'], /cluster001.i.modelbin: /, () => editEntries(/cluster001/, truncateBytes)],
    [
      ['material-instances'],
      /cluster001.i.modelbin: bundle version 9/,
      () => editEntries(/cluster001/, corruptInstance),
    ],
    [['swatches'], /asphalt_bclr.*: truncated/, () => editEntries(/asphalt/, truncateBytes)],
    [['swatches'], /mainmap_.*: size is 64x64/, () => editEntries(/mainmap/, createSwatch(64, false))],
    [['swatches'], /mainmap_.*expected linear/, () => editEntries(/mainmap/, createSwatch(128, true))],
    [['splat-files'], /summer.mtxmoddxt: truncated/, () => editEntries(/mtxmoddxt/, truncateBytes)],
    [
      ['ground-layers'],
      /sand_roughness_top.dxt: record 1 uses palette index 7/,
      () => editEntries(/sand_roughness_top/, (bytes) => bytes.fill(7, -1)),
    ],
    [['ground-layers'], /rock_height_chain.hqdxt: /, () => editEntries(/rock_height_chain/, truncateBytes)],
    [
      ['layer-references'],
      /^rock_diffuse_top.dxt: file is missing/,
      () => editEntries(/rock_diffuse_top/, () => undefined),
    ],
  ];
  for (const [expectedChecks, expectedExample, createInstall] of cases) {
    test(`${expectedChecks[0]}: ${expectedExample.source}`, async () => {
      const report = await diagnoseInstall(createInstall());
      const [{ subject, reason }] = getCheck(report, expectedChecks[0]).examples;
      assert.match(`${subject}: ${reason}`, expectedExample);
      // The archive's last entry is a ground layer.
      const lostEntry =
        expectedChecks.length > 1 && expectedChecks[0] === 'archives' ? ['ground-layers'] : [];
      assert.deepEqual(listFailedChecks(report), [...expectedChecks, ...lostEntry]);
      assert.equal(report.passed, false);
    });
  }
});

describe('weights that were encoded another way', () => {
  for (const [expectedAlternative, options] of [
    ['grey selectors are a linear ramp', { greyRamp: [0, 1 / 3, 2 / 3, 1] }],
    ['grey texel 0 is in the highest bits', { reverseGreyTexels: true }],
    ['BC1 has no three-colour mode', { alwaysFourColours: true }],
    ['grey triples are in slot order', { greyTripleSlots: [0, 1, 2] }],
  ]) {
    test(`are identified: ${expectedAlternative}`, async () => {
      const report = await diagnoseSplat(options);
      const subjects = getCheck(report, 'weight-decoding').examples.map(({ subject }) => subject);
      assert.deepEqual(
        subjects.filter((subject) => !subject.endsWith(' blocks')),
        [expectedAlternative],
      );
    });
  }

  test('raise the mean of their own block kind most', async () => {
    const report = await diagnoseSplat({ greyTripleSlots: [0, 1, 2] });
    const { greyTriple, grey, bc1FourColour } = report.weightEdges.byBlockKind;
    assert.ok(greyTriple.meanDifference > 1.5 * bc1FourColour.meanDifference);
    assert.ok(grey.meanDifference < 0.05);
    assert.ok(
      getCheck(report, 'weight-decoding').examples.some(({ subject }) => subject === 'greyTriple blocks'),
    );
  });

  test('differ across an edge at least as much as within a tile, only if no texel lies on the edge', async () => {
    const [onEdges, centred] = [await diagnoseSplat({}), await diagnoseSplat({ centreTexels: true })].map(
      ({ weightEdges }) => weightEdges.meanDifference / weightEdges.interiorMeanDifference,
    );
    assert.ok(onEdges < 1 && centred >= 1, `${onEdges}, ${centred}`);
  });

  test('fail the file, in one direction, if each tile is flipped', async () => {
    const report = await diagnoseSplat({ flipTiles: true });
    assert.equal(getCheck(report, 'weight-edges').examples[0].subject, SPLAT_PATH);
    const { east, north } = report.weightEdges.byDirection;
    assert.ok(east.meanDifference < 0.05 && north.meanDifference > 0.2);
  });
});

describe('ring 6 fails against the far field', () => {
  const encodeTwice = (byte) => 255 * linearToSrgb(byte / 255);
  for (const [expectedReason, getModulateColour] of [
    [/better when flipped north-south/, (u, v) => getGroundColour(u, 1 - v)],
    [/better when flipped east-west/, (u, v) => getGroundColour(1 - u, v)],
    [/better when transposed about the north-west diagonal/, (u, v) => getGroundColour(v, u)],
    [/better when rotated 90 degrees clockwise/, (u, v) => getGroundColour(1 - v, u)],
    [/^correlation between/, (u, v) => getGroundColour((7 * u) % 1, (5 * v) % 1)],
    [/^mean CIEDE2000/, (u, v) => getGroundColour(u, v).map(encodeTwice)],
  ]) {
    test(expectedReason.source, async () => {
      const report = await diagnoseSplat({ getModulateColour });
      assert.deepEqual(listFailedChecks(report), ['far-field-match']);
      assert.match(getCheck(report, 'far-field-match').examples[0].reason, expectedReason);
    });
  }
});

describe('sampling', () => {
  test('takes one item from each interval, and is not locked to the period of the seasons', () => {
    const sample = sampleEvenly(
      Array.from({ length: 3840 }, (_, index) => index),
      48,
    );
    assert.deepEqual(
      sample.map((item) => Math.floor(item / 80)),
      [...sample.keys()],
    );
    assert.equal(new Set(sample.map((item) => item % 4)).size, 4);
  });

  test('reads some files of a kind, or with all every one, and limits the examples', async () => {
    const extraFiles = Array.from({ length: 60 }, (_, index) => ({
      path: `tracks\\brio\\builtmegatexture\\extra${index}_roughness_top.dxt`,
      bytes: new Uint8Array(8).fill(index, 0, 1),
    }));
    const install = writeInstall([...validFiles, ...extraFiles]);
    assert.equal(getCheck(await diagnoseInstall(install), 'ground-layers').checked, 15 + 24);
    const { checked, failed, examples } = getCheck(
      await diagnoseInstall(install, { all: true }),
      'ground-layers',
    );
    assert.deepEqual([checked, failed, examples.length], [78, 60, 3]);
  });
});

test('a cancelled run stops, and writes no report', async () => {
  const controller = new AbortController();
  const outputPath = join(createTemporaryDirectory(), 'report.json');
  const stages = [];
  const onProgress = (stage) => {
    stages.push(stage);
    if (stage === 'models') controller.abort();
  };
  await assert.rejects(diagnoseInstall(validInstall, { outputPath, onProgress, signal: controller.signal }), {
    name: 'AbortError',
  });
  assert.equal(stages.indexOf('models'), stages.length - 1);
  assert.equal(existsSync(outputPath), false);
});

describe('the report holds no personal path', () => {
  async function assertAnonymous(root, world) {
    const outputPath = join(createTemporaryDirectory(), 'report.json');
    const { status, stdout } = await runFarfield(['doctor', world, '--out', outputPath]);
    const text = readFileSync(outputPath, 'utf8');
    assert.equal(status, 1);
    assert.doesNotMatch(text + stdout, new RegExp(`alice|farfield-test|${basename(root)}`, 'i'));
    return JSON.parse(text);
  }

  test('for a damaged install', async () => {
    const root = createTemporaryDirectory();
    const install = editTrackFile('GeoChunk0.minizip', (bytes) => bytes.subarray(0, bytes.length / 2));
    for (const name of ['bin.zip', 'ChunkMap0.dat', 'GeoChunk2.minizip'])
      install.set(`${TRACK_DIRECTORY}/${name}`, new Uint8Array(5));
    const report = await assertAnonymous(root, writeFiles(join(root, 'Alice Games'), install));
    assert.ok(getCheck(report, 'archive-entries').examples[0].reason.includes('GeoChunk0.minizip'));
  });

  test('for a damaged extraction with directories of its own', {
    skip: process.platform === 'win32',
  }, async () => {
    const root = createTemporaryDirectory();
    const world = join(root, 'Alice Games');
    const getDiskPath = (path, directory = 'tracks/alice/scene/alice') =>
      `${directory}/${path.split('\\').at(-1)}`;
    const damagedFiles = editFiles(/cluster001|mainmap|mtxmoddxt|sand_diffuse/, truncateBytes);
    writeFiles(
      world,
      new Map(
        damagedFiles.flatMap(({ path, bytes }) => [
          [getDiskPath(path), bytes],
          [getDiskPath(path, 'textures/alice'), bytes],
        ]),
      ),
    );
    writeFiles(world, { 'alice/alice.pvs': 'SVPF', 'alice/bin.zip': 'PK' });
    // The operating system's message for a link to itself quotes the absolute path.
    const linkPath = join(world, getDiskPath('rock_roughness_top.dxt'));
    rmSync(linkPath);
    symlinkSync(linkPath, linkPath);

    const report = await assertAnonymous(root, world);
    assert.equal(report.layout, 'extracted');
    assert.equal(getCheck(report, 'splat-files').examples[0].subject, SPLAT_PATH);
    assert.ok(
      getCheck(report, 'ground-layers').examples.some(({ reason }) => reason === 'read failed (ELOOP)'),
    );
    assert.match(getCheck(report, 'models').examples[0].subject, /^tracks\\brio\\scene\\tbheightfield\\auto/);
  });

  test('when a read fails', async () => {
    const directory = createMemoryDirectory(validInstall, '/home/alice');
    const read = async () => {
      throw new InputError("EIO: i/o error, read '/home/alice/bin.zip'", '/home/alice/bin.zip');
    };
    const open = async (path) => ({
      ...(await directory.open(path)),
      ...(path.endsWith('bin.zip') && { read }),
    });
    const report = await diagnoseInstall(validInstall, { world: { ...directory, open } });
    assert.deepEqual(getCheck(report, 'material-library').examples, [
      { subject: 'bin.zip', reason: 'read failed (EIO)' },
    ]);
    assert.doesNotMatch(JSON.stringify(report), /alice/);
  });
});

describe('the command', () => {
  const game = writeFiles(createTemporaryDirectory(), validInstall);

  test('prints the report that it writes, with progress on standard error', async () => {
    const directory = writeFiles(createTemporaryDirectory(), {
      'cell.farfield': { version: 1, world: game },
      'report.json': 'stale',
    });
    const outputPath = join(directory, 'report.json');
    const result = await runFarfield([
      'doctor',
      join(directory, 'cell.farfield'),
      '--all',
      '--json',
      '--out',
      outputPath,
    ]);
    assert.equal(result.status, 0, result.stderr);
    assert.equal(result.json().coverage, 'all');
    assert.deepEqual(JSON.parse(readFileSync(outputPath, 'utf8')), result.json());
    assert.deepEqual(readdirSync(directory), ['cell.farfield', 'report.json']);
    assert.match(result.stderr, /Checking models: 2 of 2/);
  });

  test('passes a valid extraction, and skips the checks that it has no files for', async () => {
    const files = new Map(validFiles.map(({ path, bytes }) => [path.replaceAll('\\', '/'), bytes]));
    const { status, stdout } = await runFarfield(['doctor', writeFiles(createTemporaryDirectory(), files)]);
    assert.equal(status, 0, stdout);
    assert.match(stdout, /^skipped +archives/m);
    assert.match(stdout, /^ok +far-field-match/m);
  });

  test('exits 2 for wrong use, before any check', async () => {
    for (const [args, expectedMessage] of [
      [[game, '--out', join(game, 'report.json')], /inside the game/],
      [[game, '--out', join(createTemporaryDirectory(), 'report.txt')], /must end in .json/],
      [[createTemporaryDirectory()], /no terrain here/],
    ]) {
      const { status, stdout, stderr } = await runFarfield(['doctor', ...args]);
      assert.deepEqual([status, stdout], [2, '']);
      assert.match(stderr, expectedMessage);
      assert.doesNotMatch(stderr, /Checking/);
    }
    assert.deepEqual(readdirSync(game), ['media']);
  });
});
