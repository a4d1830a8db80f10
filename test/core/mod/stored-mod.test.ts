import assert from 'node:assert/strict';
import { test } from 'node:test';
import * as fc from 'fast-check';
import { encode } from 'fast-png';
import sharp from 'sharp';
import { decodePng } from '../../../core/codecs/png-decoder.ts';
import { parsePatchFile } from '../../../core/documents/patch-file.ts';
import { createMemorySource } from '../../../core/io/byte-source.ts';
import { applyPatch, createPatch, EMPTY_STATE } from '../../../core/mod/history.ts';
import { getVisibleLayers, openMod } from '../../../core/mod/mod.ts';
import { openModArchive } from '../../../core/mod/open-mod-archive.ts';
import { packMod } from '../../../core/mod/pack-mod.ts';
import { addStroke } from '../../../core/mod/stack.ts';
import { decodeTile, encodeEdit } from '../../../core/repaint/stored-edit.ts';
import { assertRejectsCorruption, checkProperty } from '../../support/checks.ts';
import { createMemoryDirectory } from '../../support/files.ts';
import { paintRaster } from '../../support/worlds.ts';

const PLACEMENT = { origin: [0, 0], texelMetres: [1, 1] };
const encodeJson = (value) => new TextEncoder().encode(JSON.stringify(value));

test('tiles hold exactly the covered texels, and nothing between distant ones', async () => {
  const [width, height] = [1100, 600];
  const dab = fc.tuple(fc.nat(width * height - 1), fc.integer({ min: 1, max: 255 }));
  const property = fc.asyncProperty(
    fc.constantFrom('albedo', 'submap'),
    fc.array(dab, { maxLength: 4 }),
    async (map, dabs) => {
      const coverage = new Uint8Array(width * height);
      for (const [texel, alpha] of dabs) coverage[texel] = alpha;
      const values = new Uint8Array(4 * width * height).fill(77);
      const { entry, files } = await encodeEdit({ ...PLACEMENT, map, width, height, values, coverage });
      const decodedCoverage = new Uint8Array(width * height);
      for (const tile of entry.tiles) {
        const texels = decodeTile(tile, files[tile.hash], files[tile.maskHash]);
        for (const [index, alpha] of texels.coverage.entries()) {
          decodedCoverage[(tile.y + Math.floor(index / tile.width)) * width + tile.x + (index % tile.width)] =
            alpha;
          assert.ok(texels.values[4 * index] === (alpha > 0 ? 77 : 0));
        }
      }
      assert.ok(entry.tiles.length <= dabs.length && Buffer.compare(decodedCoverage, coverage) === 0);
    },
  );
  await checkProperty(property, 15);
});

test('a tile decodes the same after an optimiser has saved it as another kind of PNG', async () => {
  const image = paintRaster(9, (x, y) => [x * 20, x * 20, x * 20, y > 4 ? 255 : 128]);
  const source = sharp(encode(image));
  for (const variant of [
    source.clone().png({ palette: true }),
    source.clone().toColourspace('b-w').png(),
    source.clone().png({ progressive: true }),
  ])
    assert.deepEqual(decodePng(await variant.toBuffer(), image), image.data);
  await assertRejectsCorruption(encode(image), (bytes) => decodePng(bytes, image));
});

test("a stroke's patch does not grow with its layer, and restores the state", async () => {
  let { state, editId } = { state: EMPTY_STATE };
  const patchSizes = new Set();
  for (let index = 0; index < 9; index++) {
    const before = state;
    ({ state, editId } = addStroke(state, {
      editId,
      season: 'summer',
      images: [{ ...PLACEMENT, tiles: [] }],
    }));
    const bytes = encodeJson(createPatch(state, before));
    assert.deepEqual(applyPatch(state, parsePatchFile(bytes, 'patch')), before);
    if (index > 0) patchSizes.add(bytes.length);
    if (index === 8)
      await assertRejectsCorruption(bytes, (damaged) => applyPatch(state, parsePatchFile(damaged, 'patch')));
  }
  assert.equal(patchSizes.size, 1);
});

test('version 1 strokes and images migrate in order, and survive a zip, in which damage is an InputError', async () => {
  const entry = { map: 'albedo', season: 'summer', ...PLACEMENT };
  const png = encode(paintRaster(3, () => [1, 2, 3, 40]));
  const edits = [
    { ...entry, id: 'a', from: '..\\Users\\me\\paint.png', canvas: [0, 0, 8, 8] },
    { ...entry, id: 'b', restores: true },
  ];
  const files = new Map([
    ['farfield-mod.json', encodeJson({ version: 1, edits })],
    ['edits/a.png', png],
    ['edits/b.png', png],
  ]);
  const readLayers = async (bytes) => {
    const mod = await openMod(await openModArchive(createMemorySource('mod.zip', bytes)));
    return Array.fromAsync(getVisibleLayers(mod ? [mod] : []), async ({ readTile, ...layer }) => ({
      ...layer,
      ...(await readTile(layer.images[0].tiles[0])),
    }));
  };
  const zip = await packMod(await openMod(createMemoryDirectory(files)));
  const coverage = new Uint8Array(9).fill(40);
  assert.partialDeepStrictEqual(await readLayers(zip), [
    { id: 'a', name: 'paint.png', kind: 'image', images: [{ exportBounds: [0, 0, 8, 8] }], coverage },
    { id: 'b', kind: 'strokes', images: [{ restores: true }], coverage },
  ]);
  await assertRejectsCorruption(zip, readLayers);
});

test('a mod of an unknown version is refused by its version alone', async () => {
  const files = new Map([['farfield-mod.json', encodeJson({ version: 3, layers: [] })]]);
  await assert.rejects(
    openMod(createMemoryDirectory(files)),
    /json: version: 3 is unknown; 1 and 2 are supported$/,
  );
});
