import assert from 'node:assert/strict';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { decode } from 'fast-png';
import { IndexWriter } from '../../core/vtex/index-writer.ts';
import { VtexStore } from '../../core/vtex/vtex-store.ts';
import { assertClose } from '../support/checks.ts';
import { runFarfield } from '../support/command.ts';
import { createMemoryDirectory, createTemporaryDirectory, writeFiles } from '../support/files.ts';
import { createImageStore, NESTED_WINDOWS, sampleTestTexture, withoutLevels } from '../support/stores.ts';

const cwd = createTemporaryDirectory();
const LAYOUT = { order: 'morton', border: 4 };
const FILES = withoutLevels(await createImageStore(NESTED_WINDOWS, LAYOUT), 0, 1, 2, 3);
const store = await VtexStore.open(createMemoryDirectory(FILES));
const TILES = Array.from(store.listRows(4), (row) => store.getTile(4, row)).sort(
  (a, b) => a.position - b.position,
);
const stockDirectory = writeFiles(join(cwd, 'Firefall/system/vt'), FILES);
const runVtex = (...args) => runFarfield(['vtex', ...args], { cwd });
const writeStoreWithFile = (name, bytes) =>
  writeFiles(createTemporaryDirectory(), new Map(FILES).set(name, bytes));

function buildIndexWith(changedTile) {
  const index = new IndexWriter();
  for (const level of [4, 5, 6])
    for (const row of store.listRows(level)) index.setRow(level, row, store.getTile(level, row));
  index.setRow(4, changedTile.row, changedTile);
  return index.toBytes();
}

async function verifyBrokenStore(directory, ...extraArgs) {
  const result = await runVtex('verify', directory, '--json', ...extraArgs);
  assert.deepEqual([result.status, result.json().checked], [1, 30]);
  return result.json();
}

test('info detects the layout and reports its confidence; missing fine levels are not an error', async () => {
  const { status, json } = await runVtex('info', 'firefall', '--json');
  const { order, border, confidence, missingLevels, levels } = json();
  assert.deepEqual(
    [status, { order, border }, confidence, missingLevels],
    [0, LAYOUT, { order: 'sure', border: 'sure' }, [0, 1, 2, 3]],
  );
  assert.deepEqual([levels[4].tiles, levels[4].window], [12, NESTED_WINDOWS[4]]);
  assert.match(
    (await runVtex('info', stockDirectory, '--border', '2')).stdout,
    /order: morton \(sure.*\nborder: 2 \(given/,
  );
  const verified = await runVtex('verify', stockDirectory, '--cross-check');
  assert.deepEqual(
    [verified.status, verified.stdout.split('\n').slice(0, 2)],
    [0, ['30 tiles checked, 0 broken', 'lzma-js disagrees on 0']],
  );
  assert.match(verified.stderr, /Checking tiles: 30 of 30/);
});

test('verify distinguishes a corrupt tile, a truncated file, an out-of-range row and a mismatched index', async () => {
  const level = FILES.get('static.vtex4');
  const otherBuild = (await createImageStore(NESTED_WINDOWS, { ...LAYOUT, shift: 5000 })).get('static.vtex4');
  const truncateLevel = (bytes) => writeStoreWithFile('static.vtex4', level.subarray(0, bytes));
  const moveRow = (position) =>
    writeStoreWithFile('static.vtex_idx', buildIndexWith({ ...TILES[3], position }));
  for (const [directory, tiles, reason] of [
    [
      writeStoreWithFile('static.vtex4', level.with(TILES[5].position + 200, 7)),
      [TILES[5]],
      /^the LZMA stream is damaged/,
    ],
    [
      truncateLevel(TILES[9].position + 10),
      TILES.slice(9),
      new RegExp(`^the level file is truncated: \\d+ of ${level.length} bytes`),
    ],
    [truncateLevel(TILES[11].position), TILES.slice(11), /^the level file is truncated/],
    [moveRow(2 ** 40), [TILES[3]], /^the index row points past the end/],
    [moveRow(level.length), [TILES[3]], /^the index row points past the end/],
    [moveRow(level.length - 10), [TILES[3]], /^the index row points past the end/],
    [writeStoreWithFile('static.vtex4', otherBuild), TILES, /^the index is from another build/],
  ]) {
    const { broken } = await verifyBrokenStore(directory);
    assert.deepEqual(
      broken.map(({ level, index }) => [level, index]),
      tiles.map(({ row }) => [4, row]).sort((a, b) => a[1] - b[1]),
    );
    for (const tileError of broken) assert.match(tileError.reason, reason);
  }
});

test('the cross-check distinguishes decoder disagreements from tiles that both reject', async () => {
  // The last stream's end marker, which lzma-js never reads, lies before the 12 closing bytes.
  const level = FILES.get('static.vtex4').slice();
  level[TILES[3].position - 15] ^= 0x55;
  level[TILES[5].position + 200] ^= 0x55;
  const { broken, disagreements } = await verifyBrokenStore(
    writeStoreWithFile('static.vtex4', level),
    '--cross-check',
  );
  assert.deepEqual([broken.length, disagreements.map(({ index }) => index)], [2, [TILES[2].row]]);
  assert.match(disagreements[0].reason, /^lzma-js decodes the tile with the expected CRC/);
});

test('export joins tiles without their borders, and leaves absent ones transparent', async () => {
  const { status } = await runVtex(
    'export',
    stockDirectory,
    '--level',
    '5',
    '--tiles',
    '12,6:10,5',
    '--layer',
    '0',
    '--out',
    'a.png',
  );
  const { width, height, channels, data } = decode(readFileSync(join(cwd, 'a.png')));
  assert.deepEqual([status, width, height, channels], [0, 360, 240, 4]);
  const getPixel = (x, y) => data.subarray(4 * (y * width + x), 4 * (y * width + x + 1));
  assertClose(getPixel(60, 60), [0, 0, 0, 0], 0);
  for (const [x, y] of [
    [120, 0],
    [239, 119],
    [240, 120],
    [359, 239],
  ])
    assertClose(getPixel(x, y), sampleTestTexture(1200 + x, 600 + y), 16);

  await runVtex('export', stockDirectory, '--level', '5', '--tiles', '11,5', '--out', 'a.dds');
  const dds = readFileSync(join(cwd, 'a.dds'));
  assert.deepEqual(
    [dds.toString('latin1', 0, 4), dds.readUInt32LE(16), dds.toString('latin1', 84, 88), dds.length],
    ['DDS ', 120, 'DXT5', 128 + 120 * 120],
  );
});

test('an invalid export is rejected with the cause, and nothing is written', async () => {
  for (const [level, tiles, out, message] of [
    ['2', '0,0', 'b.png', /the store has no static\.vtex2/],
    ['6', '0,0:16,0', 'b.png', /level 6, which runs from 0 to 15/],
    ['6', '0,0', 'b.png', /level 6 has no tile from 0,0 to 0,0/],
    ['0', '0,0:500,0', 'b.png', /at most 128 tiles/],
    ['6', '4,2', 'b.gif', /\.png or \.dds/],
    ['6', '4,2', 'Firefall/b.png', /inside the game directory/],
  ]) {
    const { status, stderr } = await runVtex(
      'export',
      stockDirectory,
      '--level',
      level,
      '--tiles',
      tiles,
      '--out',
      out,
    );
    assert.match(stderr, message);
    assert.deepEqual([status, existsSync(join(cwd, out))], [2, false]);
  }
});
