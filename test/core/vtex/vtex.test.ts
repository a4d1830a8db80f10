import assert from 'node:assert/strict';
import { test } from 'node:test';
import * as fc from 'fast-check';
import { crc32 } from '../../../core/codecs/crc.ts';
import { getTexel } from '../../../core/codecs/raster.ts';
import { decodeTile, getTileLayer } from '../../../core/vtex/tile.ts';
import { decodeTileAlbedo } from '../../../core/vtex/tile-albedo.ts';
import {
  getTileRowIndex,
  parseTileIndex,
  readTileRow,
  unpackTileTable,
} from '../../../core/vtex/tile-index.ts';
import { writeVtex } from '../../../examples/writers/vtex.ts';
import { packTile } from '../../../loaders/vtex/node/pack-tile.ts';
import {
  assertAgreesWithLzmaJs,
  assertClose,
  assertRejectsCorruption,
  checkProperty,
  createCorruptedBytes,
} from '../../support/checks.ts';
import { readFixture } from '../../support/files.ts';
import { createPaintedTile } from '../../support/worlds.ts';

const LAYERS = readFixture('tiles/layers.bin');
const CRC = [0, 1, 2].reduce((crc, layer) => (crc ^ crc32(getTileLayer(LAYERS, layer))) >>> 0, 0);
const MODE_16 = readFixture('tiles/mode16.tile');

for (const [name, streamCount] of [
  ['mode1', 1],
  ['mode15', 1],
  ['mode16', 3],
  ['mode16-endmarkers', 3],
]) {
  test(`liblzma's ${name} tile decodes, and each stream agrees with lzma-js`, () => {
    const stored = readFixture(`tiles/${name}.tile`);
    assert.deepEqual(decodeTile(stored, CRC), LAYERS);
    assert.equal(assertAgreesWithLzmaJs(stored), streamCount);
  });
}

test('packed tiles round-trip in every mode', async () => {
  for (const mode of [1, 13, 15, 16]) {
    const { stored, crc } = await packTile(LAYERS, mode);
    assert.deepEqual([crc, decodeTile(stored, crc)], [CRC, LAYERS]);
    assertAgreesWithLzmaJs(stored);
  }
});

test("the twelve bytes after mode 16's streams are not needed", () => {
  assert.deepEqual(decodeTile(MODE_16.subarray(0, -12), CRC), LAYERS);
});

test('mode 0, an unknown mode, a wrong length and a wrong CRC each have a specific error', () => {
  assert.throws(() => decodeTile(MODE_16.with(8, 0), CRC), /mode 0, whose coding has never been published/);
  assert.throws(() => decodeTile(MODE_16.with(8, 119), CRC), /mode 119 is unknown/);
  assert.throws(() => decodeTile(MODE_16.with(5, 1), CRC), /49153 bytes/);
  assert.throws(() => decodeTile(MODE_16, 1), /CRC is 0x\w+ but the index expects 0x1/);
});

test('a corrupt tile is rejected or decodes correctly', async () => {
  await checkProperty(
    fc.property(createCorruptedBytes(MODE_16), (stored) => {
      try {
        assert.deepEqual(decodeTile(stored, CRC), LAYERS);
      } catch (error) {
        assert.equal(error.name, 'InputError');
      }
    }),
  );
});

test('the index finds exactly the tiles that were written', async () => {
  const tile = await packTile(LAYERS);
  const addresses = fc.uniqueArray(fc.record({ level: fc.constant(5), x: fc.nat(31), y: fc.nat(31) }), {
    selector: ({ x, y }) => 32 * y + x,
  });
  await checkProperty(
    fc.property(addresses, fc.constantFrom('row', 'morton'), (written, order) => {
      const index = writeVtex(
        written.map((address) => [address, tile]),
        order,
      ).get('static.vtex_idx');
      const table = unpackTileTable(parseTileIndex(index)[5], 5);
      assert.equal(
        Array.from({ length: 1024 }, (_, row) => readTileRow(table, row)).filter(Boolean).length,
        written.length,
      );
      for (const address of written)
        assert.deepEqual(readTileRow(table, getTileRowIndex(address, order)), {
          position: 0,
          crc: CRC,
          storedBytes: tile.stored.length,
        });
    }),
    6,
  );
});

test('rows run in row or Morton order', () => {
  const address = { level: 0, x: 528, y: 625 };
  assert.deepEqual([getTileRowIndex(address, 'row'), getTileRowIndex(address, 'morton')], [640528, 797442]);
});

test('an index of another version, or a corrupt one, gives an InputError', async () => {
  const index = writeVtex([]).get('static.vtex_idx');
  assert.throws(() => parseTileIndex(index.with(0, 2)), /index version 2 is unknown; 1 is supported/);
  await assertRejectsCorruption(
    index,
    (bytes) => readTileRow(unpackTileTable(parseTileIndex(bytes)[0], 0), 7),
    {
      span: 64,
      runs: 60,
    },
  );
});

test("a tile's albedo is opaque, and in the swatch layout is chroma times luminance", () => {
  const tile = createPaintedTile(
    () => [255, 0, 0, 128],
    () => [255, 255, 0, 9],
  );
  assert.deepEqual(getTexel(decodeTileAlbedo(tile, 'colour', 0), 5, 5), [255, 0, 0, 255]);
  assertClose(getTexel(decodeTileAlbedo(tile, 'swatch', 4), 5, 5), [137, 137, 0, 255], 1);
});
