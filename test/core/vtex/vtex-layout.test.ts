import assert from 'node:assert/strict';
import { test } from 'node:test';
import * as fc from 'fast-check';
import { detectLayout } from '../../../core/vtex/detect-layout.ts';
import { decodeTile } from '../../../core/vtex/tile.ts';
import { getTileAddress, getTileRowIndex } from '../../../core/vtex/tile-index.ts';
import { VtexStore } from '../../../core/vtex/vtex-store.ts';
import { checkProperty } from '../../support/checks.ts';
import { createMemoryDirectory } from '../../support/files.ts';
import { createImageStore, NESTED_WINDOWS } from '../../support/stores.ts';
import { createCentredVtex, createLevelTiles } from '../../support/worlds.ts';

async function detectStoreLayout(files, given = {}) {
  const store = await VtexStore.open(createMemoryDirectory(files));
  const { order, border } = await detectLayout(
    store,
    async (tile) => decodeTile(await store.read(tile), tile.crc),
    given,
  );
  return [order.value, order.confidence, border.value, border.confidence];
}

test('a row index round-trips through its address in both orders', async () => {
  await checkProperty(
    fc.property(fc.nat(6), fc.nat(2 ** 20 - 1), fc.constantFrom('row', 'morton'), (level, seed, order) => {
      const row = seed >> (2 * level);
      assert.equal(getTileRowIndex(getTileAddress(level, row, order), order), row);
    }),
  );
});

test('each border from 0 to 8 is detected, with the order from the parents', async () => {
  for (let border = 0; border <= 8; border++) {
    const order = border % 2 ? 'morton' : 'row';
    assert.deepEqual(
      await detectStoreLayout(await createImageStore(NESTED_WINDOWS, { order, border, mode: 13 })),
      [order, 'sure', border, 'sure'],
    );
  }
});

test('the order of a level with no gaps is detected from its tile edges', async () => {
  for (const [order, border] of [
    ['morton', 0],
    ['row', 4],
  ]) {
    const denseStore = await createImageStore(
      { 6: { x0: 0, y0: 0, x1: 15, y1: 15 } },
      { order, border, mode: 13 },
    );
    assert.deepEqual(await detectStoreLayout(denseStore), [order, 'sure', border, 'sure']);
  }
});

test('uniform tiles give only a guess, and explicit values take precedence', async () => {
  const tiles = await createLevelTiles();
  const uniformStore = createCentredVtex(({ level }) => level === 6 && tiles[level]);
  assert.deepEqual(await detectStoreLayout(uniformStore), ['row', 'guess', 0, 'guess']);
  assert.deepEqual(await detectStoreLayout(uniformStore, { order: 'morton', border: 3 }), [
    'morton',
    'given',
    3,
    'given',
  ]);
});
