import assert from 'node:assert/strict';
import { test } from 'node:test';
import * as fc from 'fast-check';
import { classifyMaterial } from '../../../core/games/forza/families.ts';
import { parseMaterialLayer } from '../../../core/games/forza/material.ts';
import { MaterialLibrary } from '../../../core/games/forza/material-library.ts';
import { parseModel } from '../../../core/games/forza/model.ts';
import { NameList } from '../../../core/games/forza/name-list.ts';
import { hashTexturePath, parseTerrainName } from '../../../core/games/forza/names.ts';
import { findModelInstances, parsePvs } from '../../../core/games/forza/pvs.ts';
import { parseSwatch } from '../../../core/games/forza/swatch.ts';
import { createMemorySource } from '../../../core/io/byte-source.ts';
import { pack, text, u8, u32, zeros } from '../../../core/io/byte-writer.ts';
import { writeBundle } from '../../../examples/writers/bundle.ts';
import { addUvs, createGridGeometry } from '../../../examples/writers/grid.ts';
import { writeModel } from '../../../examples/writers/model.ts';
import { writePvs } from '../../../examples/writers/pvs.ts';
import { writeSwatch } from '../../../examples/writers/swatch.ts';
import { assertClose, assertRejectsCorruption, checkProperty } from '../../support/checks.ts';
import { readFixture } from '../../support/files.ts';

const SWATCH_HEADER = Uint8Array.fromHex(
  `62757247 01010000 8c000000 8c400000 01000000 42435854 00000100 2c000000 8c000000 00400000 00400000
   48435854 80050800 38000000 50000000 78563412 bc9af0de 30080000 00000000 80000000 80000000 01000000 01000104
   00000000 01000000 01000000 01000000 40000000 44000000 09000000 4c000000 ffffffff 00400000 00000000 ffffffff`.replace(
    /\s/g,
    '',
  ),
);
const SWATCH = pack(SWATCH_HEADER, zeros(16384).fill(7));
const MODEL = readFixture('extracted/autoterrain_x0_z0_cluster000.i.modelbin');
const INSTANCE = parseModel(MODEL)[0].getMaterialBytes(1);

test('a swatch is read from its header, and written back byte for byte', () => {
  const swatch = parseSwatch(SWATCH);
  assert.deepEqual(
    { ...swatch, data: swatch.data.length, container: swatch.container.dataOffset },
    { format: 'bc7', width: 128, height: 128, isSrgb: true, wraps: false, data: 16384, container: 140 },
  );
  assert.deepEqual(writeSwatch(swatch, SWATCH.subarray(0x3c, 0x4c)), SWATCH);
});

test('an unsupported or truncated swatch is rejected with the cause', () => {
  assert.throws(() => parseSwatch(SWATCH.with(5, 9)), /bundle version 1.9 is unknown; 1.0 and 1.1/);
  assert.throws(() => parseSwatch(SWATCH.with(0x18, 2)), /console/);
  assert.throws(() => parseSwatch(SWATCH.with(0x74, 7)), /encoding 7 is not supported/);
  assert.throws(() => parseSwatch(SWATCH.subarray(0, 9000)), /truncated/);
});

test('geometry round-trips through a model, in any cell', async () => {
  await checkProperty(
    fc.property(fc.integer({ min: -30, max: 30 }), fc.integer({ min: 0, max: 40 }), (i, slope) => {
      const geometry = addUvs(
        createGridGeometry(3, (x, z) => 100 + (slope * (x - z)) / 100),
        (x, z) => [x / 100, -z / 300],
      );
      const corner = [512 * i, -512 * i];
      const decoded = parseModel(
        writeModel(geometry, corner, [undefined, zeros(0), undefined, undefined], { uvSet: 2 }),
      )[0].decodeGeometry(corner, ['uvSet2']);
      assertClose(decoded.uvSet2, geometry.uvs, 1e-3);
      assert.deepEqual(decoded.indices, geometry.indices);
      assertClose(decoded.positions, geometry.positions, 0.01);
      assertClose(decoded.normals, geometry.normals, 1e-4);
    }),
    30,
  );
});

test('a texture is named by the hash of its path without the tier', () => {
  const path = String.raw`tracks\brio\textures\assets\city\surface_tiling\tex_cty_tile_porcelain_tiles_a\swatches\tex_cty_tile_porcelain_a_bclr_2b7c5d03-e9d7-4023-8970-b24feb22a499_quality3.pb`;
  assert.equal(hashTexturePath(path), 0xe513cc9f);
});

test('cells, proxy meshes and regions are distinguished, and duplicate and collision files are ignored', () => {
  assert.deepEqual(parseTerrainName('A/AutoTerrain_x-2046_z1023_cluster012.i.modelbin'), {
    type: 'cluster',
    cell: { i: -2, j: 1 },
    isRegion: false,
    isProxy: false,
  });
  assert.equal(parseTerrainName('autoterrain_x0_z0_ul_cluster000.i.modelbin').isProxy, true);
  for (const path of [
    'autouberlod_x-4092_z0_cluster000.i.modelbin',
    'uberheightfield\\swatches\\mainmap_x0_z0_xsummerx_diff_abc_quality1.pb',
    'mainmap_x0_z0_xsummerx_diff_12345678-9abc-def0-0be4-000000000000_quality1.pb',
  ])
    assert.equal(parseTerrainName(path).isRegion, true, path);
  for (const path of [
    'autoterrain_x0_z0_cb_cluster000.i.modelbin',
    'autoterrain_x0_z0_square1.phys',
    'autoterrain_x512_z0_cluster000.i.modelbin',
    'autouberlod_x1023_z0_cluster000.i.modelbin',
  ])
    assert.equal(parseTerrainName(path), undefined, path);
});

test('a name list gives the same paths whatever its line endings, letter case, slashes or byte-order mark', async () => {
  const lines = fc.array(
    fc.constantFrom('__00001.pvsz', 'tracks\\brio\\scene\\tbheightfield\\a|b.bin', 'tracks\\brio\\x.pb'),
    { minLength: 1 },
  );
  await checkProperty(
    fc.property(
      lines,
      fc.constantFrom('\n', '\r\n'),
      fc.array(fc.boolean(), { minLength: 4, maxLength: 4 }),
      (paths, lineEnding, [hasBom, isUpperCase, hasForwardSlashes, hasFinalNewline]) => {
        let list = paths
          .map((path, n) => `${n % 2 ? '<PREZIPPED>' : ''}d:\\zipcache\\pc\\${path}|${n}`)
          .join(lineEnding);
        if (isUpperCase) list = list.toUpperCase();
        if (hasForwardSlashes) list = list.replaceAll('\\', '/');
        const names = new NameList(
          text(`${hasBom ? '\uFEFF' : ''}${list}${hasFinalNewline ? lineEnding : ''}`),
        );
        assert.equal(names.lineCount, paths.length);
        assert.deepEqual(
          names.findTerrainEntries().map((entry) => [entry, names.getPath(entry)]),
          [...paths.entries()].filter(([, path]) => path.includes('tbheightfield')),
        );
      },
    ),
  );
});

test("a value comes from the instance, else the season's parent, else the shader", async () => {
  const library = await MaterialLibrary.open(createMemorySource('bin.zip', readFixture('extracted/bin.zip')));
  const water = parseModel(readFixture('extracted/autoterrain_x0_z0_cluster007.i.modelbin'))
    .map((mesh) => parseMaterialLayer(mesh.getMaterialBytes(1)))
    .find(({ parent }) => /irrigation/i.test(parent));
  const getFloats = async (season, name) =>
    (await library.resolve(water, season)).parameters.get(name).floats;
  assert.equal((await library.resolve(water, 'summer')).family, 'uber_water');
  assertClose(await getFloats('summer', 'ExctinctionScaleA'), [2], 0);
  assertClose(await getFloats('summer', 'ExtinctionA'), [1.0285, 0.602, 0.602, 1], 1e-6);
  assertClose(await getFloats('winter', 'ExtinctionA'), [0.3, 0.15, 0.1, 1], 1e-6);
  assertClose(await getFloats('summer', 'ScatteringA'), [0.025], 1e-6);
});

test('integers and booleans are read around samplers of 12 or 16 bytes', () => {
  const encodeRecord = (key, type, payload) => [u8(3, 4), u32(key), u8(0, type), zeros(16), payload];
  for (const samplerBytes of [12, 16]) {
    const sampler = encodeRecord(9, 7, zeros(samplerBytes).fill(1));
    const records = [sampler, encodeRecord(1, 4, u32(0xffffffff)), encodeRecord(2, 3, u32(1)), sampler];
    for (const blob of [
      { tag: 'MTPR', version: [2, 0], data: [u8(4), records, zeros(12)] },
      { tag: 'DFPR', version: [2, 1], data: [u8(4, 0), records] },
    ]) {
      const { parameters } = parseMaterialLayer(writeBundle([blob]));
      assert.deepEqual(Object.fromEntries(parameters), { 1: { integer: -1 }, 2: { integer: 1 } });
    }
  }
});

test('without bin.zip, plot.material is a pavement and a roadblend mask is not its colour', () => {
  const instance = {
    parent: String.raw`Game:\Media\environment\plot.materialbin`,
    parameters: new Map([[1, { textureHash: 1 }]]),
  };
  const classifyWithTexture = (name) =>
    classifyMaterial(
      { instance },
      { findTexture: () => [{ path: `${name}\\swatches\\a_diff_0_quality1.pb` }] },
    );
  assert.equal(classifyWithTexture('asphalt').family, 'environment_plot');
  assert.deepEqual(Object.keys(classifyWithTexture('asphalt').findTextures()), ['colour']);
  assert.deepEqual(classifyWithTexture('roadblend').findTextures(), {});
});

test('a masked decal whose mask is missing has no textures, and an opaque one needs no mask', () => {
  const listSlots = (alphaMask) => {
    const parameters = new Map([
      ['DecalDiffuseATexture', { textureHash: 1 }],
      ['DecalMaskATexture', { textureHash: 2 }],
      ['AlphaMask', { integer: alphaMask }],
    ]);
    const { findTextures } = classifyMaterial(
      { instance: parseMaterialLayer(zeros(0)), resolved: { family: 'uber_roaddecal', parameters } },
      { findTexture: (hash) => (hash === 1 ? [{ path: 'swatches\\a_bclr_0_quality1.pb' }] : []) },
    );
    return Object.keys(findTextures());
  };
  assert.deepEqual([listSlots(0), listSlots(1)], [['colour'], []]);
});

test('damage to any kind of file is rejected with an InputError', async () => {
  const readMeshes = (bytes) =>
    parseModel(bytes).map((mesh) => [
      mesh.decodeGeometry([0, 0], ['uvs', 'uvSet2', 'vertexGreen']),
      mesh.getMaterialBytes(3),
    ]);
  const smallModel = writeModel(
    {
      ...addUvs(
        createGridGeometry(1, () => 100),
        (x, z) => [x, z],
      ),
      vertexGreen: new Float32Array(4),
    },
    [0, 0],
    [undefined, INSTANCE, undefined, undefined],
  );
  await assertRejectsCorruption(SWATCH, parseSwatch, { span: 140, runs: 500 });
  await assertRejectsCorruption(MODEL, readMeshes, { span: 3000 });
  await assertRejectsCorruption(smallModel, readMeshes, { runs: 2000 });
  await assertRejectsCorruption(INSTANCE, parseMaterialLayer, { runs: 500 });
  await assertRejectsCorruption(
    writePvs([{ bands: [1], hiddenSeasons: 8 }]),
    (bytes) => findModelInstances(parsePvs(bytes), new Map([[1, 0]])),
    { runs: 1000 },
  );
  await assertRejectsCorruption(readFixture('extracted/bin.zip'), async (bytes) => {
    await (await MaterialLibrary.open(createMemorySource('bin.zip', bytes))).resolve(
      parseMaterialLayer(INSTANCE),
      'winter',
    );
  });
});
