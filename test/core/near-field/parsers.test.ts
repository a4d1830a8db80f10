import assert from 'node:assert/strict';
import { test } from 'node:test';
import * as fc from 'fast-check';
import { decodeWeightTile, scanWeightTile } from '../../../core/codecs/splat-weights.ts';
import { parseColourLayer, parseHeightLayer } from '../../../core/games/forza/ground-layer.ts';
import { NameList } from '../../../core/games/forza/name-list.ts';
import { parseSplat } from '../../../core/games/forza/splat.ts';
import { ByteReader } from '../../../core/io/byte-reader.ts';
import { pack, text, u32, zeros } from '../../../core/io/byte-writer.ts';
import { InputError } from '../../../core/io/errors.ts';
import { assertRejectsCorruption, checkProperty } from '../../support/checks.ts';
import { EXPECTED, LAYER_FILES, SPLAT_BYTES } from '../../support/near-field.ts';

const getLayerBytes = (name) => LAYER_FILES.find(({ path }) => path.endsWith(`\\${name}`)).bytes;
const countBy = (items, getKey) =>
  Object.fromEntries(Object.entries(Object.groupBy(items, getKey)).map(([key, { length }]) => [key, length]));

test("a splat has the generator's layers, tiles and blocks", () => {
  const { layers, tileData, tileOffsets } = parseSplat(SPLAT_BYTES);
  const blockKinds = [];
  const tiles = Array.from(tileOffsets, (offset) =>
    scanWeightTile(new ByteReader(tileData).seek(offset), (kind) => blockKinds.push(kind)),
  );
  const { tilesByLayerCount, doubleResolutionTileCount, blocksByKind } = EXPECTED.splat;
  const { grey, empty, greyTriple, ...bc1Variants } = blocksByKind;
  // This file's names carry a directory and an extension.
  assert.deepEqual(
    layers.map(({ name, heightName }) => [name, heightName]).sort(),
    EXPECTED.layers.map(({ diffuse, height }) => [diffuse, height]),
  );
  assert.deepEqual(
    countBy(tiles, ({ layerIndices }) => layerIndices.length),
    tilesByLayerCount,
  );
  assert.equal(tiles.filter(({ size }) => size === 64).length, doubleResolutionTileCount);
  assert.deepEqual(countBy(blockKinds, String), {
    grey,
    empty,
    greyTriple,
    bc1: Object.values(bc1Variants).reduce((sum, count) => sum + count),
  });
});

test("every layer's records have the generator's widths", () => {
  const getWidths = (parse, name, extension) =>
    ['top', 'chain'].flatMap((part) =>
      parse(getLayerBytes(`${name}_${part}.${extension}`), part).map(({ width }) => width),
    );
  for (const { diffuse, height, diffuseWidths, heightWidths } of EXPECTED.layers) {
    assert.deepEqual(getWidths(parseColourLayer, diffuse, 'dxt'), diffuseWidths);
    assert.deepEqual(getWidths(parseHeightLayer, height, 'hqdxt').slice(1), heightWidths.slice(1));
  }
});

test('a damaged splat or layer is parsed or refused, and never crashes', async () => {
  await assertRejectsCorruption(SPLAT_BYTES, parseSplat, { span: 8000, runs: 100 });
  await assertRejectsCorruption(getLayerBytes('cst_sand_flat_g_diffuse_chain.dxt'), (bytes) =>
    parseColourLayer(bytes, 'chain'),
  );
  await assertRejectsCorruption(
    getLayerBytes('cst_sand_flat_g_height_top.hqdxt'),
    (bytes) => parseHeightLayer(bytes, 'top'),
    { span: 80 },
  );
});

test('any bytes decode to weights from 0 to 1, or are refused', async () => {
  let decodedCount = 0;
  await checkProperty(
    fc.property(fc.nat(255), fc.uint8Array({ minLength: 1, maxLength: 400 }), (header, pattern) => {
      const bytes = new Uint8Array(20_000).map((_, index) => pattern[index % pattern.length]);
      bytes[0] = header & 0xcf;
      try {
        assert.ok(decodeWeightTile(bytes, 0).weights.every((weight) => weight >= 0 && weight <= 1));
        decodedCount++;
      } catch (error) {
        if (!(error instanceof InputError)) throw error;
      }
    }),
  );
  assert.ok(decodedCount > 20);
});

test('an error gives the value found and the value expected', () => {
  const chain = getLayerBytes('cst_sand_flat_g_diffuse_chain.dxt');
  const patchSplat = (offset, value) =>
    parseSplat(pack(SPLAT_BYTES.subarray(0, offset), u32(value), SPLAT_BYTES.subarray(offset + 4)));
  for (const [parse, message] of [
    [() => patchSplat(0, 110), /version 110 is unknown; 111 is supported/],
    [() => patchSplat(8, 64), /1024 texels in 64 tiles; expected 1024 in 32/],
    [() => patchSplat(12, 2 ** 30), /layer count 1073741824 exceeds the limit of 256/],
    [() => parseSplat(SPLAT_BYTES.subarray(0, -9)), /truncated.*expected a modulate map of 524288/],
    [() => parseSplat(pack(SPLAT_BYTES, zeros(4))), /524294 bytes follow the tiles/],
    [() => parseColourLayer(pack(chain, zeros(2)), 'chain'), /2 bytes follow the last record/],
    [() => parseColourLayer(chain, 'top'), /flags 0x23 are not those of a diffuse or roughness top file/],
    [() => parseHeightLayer(chain, 'chain'), /not those of a height chain file/],
  ])
    assert.throws(parse, message);
});

test("a name list's near-field entries are found behind any prefix", () => {
  const paths = [
    'tracks\\hendrix\\builtmegatexture\\gen_tls_g_height_chain.hqdxt',
    'tracks\\hendrix\\scene\\intheightfield\\autoterrain_x0_z0_spring.mtxmoddxt',
  ];
  for (const prefix of ['', '../../../../', '<PREZIPPED>..\\..\\..\\..\\', 'd:\\a\\..\\zipcache\\pc\\']) {
    const lines = ['other.pvsz', ...paths].map((path) => `${prefix}${path.replaceAll('\\', '/')}|7\r\n`);
    const names = new NameList(text(lines.join('')));
    assert.deepEqual(
      names.findNearFieldEntries().map((entry) => names.getPath(entry)),
      paths,
    );
  }
});
