import assert from 'node:assert/strict';
import { cpSync, existsSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { decode, encode } from 'fast-png';
import { unzipSync, zipSync } from 'fflate';
import { writeInstall } from '../../examples/writers/install.ts';
import { readImageFile } from '../../loaders/io/node/image-file.ts';
import { assertClose } from '../support/checks.ts';
import { createTemporaryDirectory, writeFiles } from '../support/files.ts';
import { createCliHelpers, hashDirectory, RED } from '../support/painting.ts';
import { createWorldFiles, paintRaster } from '../support/worlds.ts';

const cwd = createTemporaryDirectory();
const getPath = (...parts) => join(cwd, ...parts);
writeFiles(getPath('game'), writeInstall(createWorldFiles({ tiers: 1 })));
const { run, refuses, exported, colourAt } = createCliHelpers(cwd);
const repaint = (out, ...args) => run('repaint', 'game', ...args, '--out', out);
const getNames = ({ edits }) => edits.map(({ name }) => name);
const BLUE = [30, 60, 220];
/** A rectangle in the 128 pixel export of cell 0,0, and the world position of its centre. */
const [SQUARE, CENTRE] = [[24, 24, 32, 32], '160,352'];
const assertColour = async (mod, expected, ...options) =>
  assertClose(await colourAt('game', CENTRE, '--with', mod, ...options), expected, 3);

async function paintExport(name, colour) {
  (await exported('game', '0,0', name))(SQUARE, () => colour);
}

test('a new export to the name of a deleted image does not replace the edit from that image', async () => {
  await paintExport('paint.png', RED);
  await repaint('a', 'paint.png');
  rmSync(getPath('paint.png'));
  const paint = await exported('game', '0,0', 'paint.png');
  assert.equal((await repaint('a', 'paint.png')).edits.length, 1);
  paint([90, 90, 16, 16]);
  assert.equal((await repaint('a', 'paint.png')).edits.length, 2);
  await assertColour('a', RED);
});

test('an image has one edit for each season, which it replaces after the mod has moved', async () => {
  const paint = await exported('game', '0,0', 'b.png');
  paint(SQUARE);
  await repaint('b', 'b.png', '--season', 'summer');
  const { edits } = await repaint('b', 'b.png', '--season', 'winter');
  assert.deepEqual(
    edits.map(({ season }) => season),
    ['summer', 'winter'],
  );

  writeFiles(cwd, { 'elsewhere/notes.txt': '' });
  renameSync(getPath('b'), getPath('elsewhere/b'));
  paint(SQUARE, () => BLUE);
  assert.deepEqual(
    (await repaint('elsewhere/b', 'b.png')).edits.map(({ id }) => id),
    edits.map(({ id }) => id),
  );
  await assertColour('elsewhere/b', BLUE);
  await assertColour('elsewhere/b', RED, '--season', 'winter');
  await run('mod', 'undo', 'elsewhere/b');
  await assertColour('elsewhere/b', RED);

  for (const name of Object.keys(hashDirectory(getPath('elsewhere/b'))).filter((path) =>
    path.endsWith('.json'),
  )) {
    const text = readFileSync(getPath('elsewhere/b', name), 'utf8');
    assert.ok(!text.includes('../') && !text.includes(cwd), `${name} holds a path outside the mod`);
  }
});

test('set, remove, undo and redo change what the next reader shows', async () => {
  await paintExport('red.png', RED);
  await paintExport('blue.png', BLUE);
  const { edits } = await repaint('c', 'red.png', 'blue.png');
  assert.partialDeepStrictEqual((await run('mod', 'list', 'c')).edits, [
    { id: edits[0].id, name: 'red.png', kind: 'image', season: 'summer', visible: true, opacity: 1 },
    { name: 'blue.png' },
  ]);
  const blueId = edits[1].id;
  await run('mod', 'set', 'c', blueId, '--opacity', '0.5', '--name', 'Sea');
  await assertColour(
    'c',
    RED.map((value, channel) => (value + BLUE[channel]) / 2),
  );
  await run('mod', 'set', 'c', 'sea', '--visible', 'FALSE');
  await assertColour('c', RED);
  const moved = await run('mod', 'set', 'c', blueId, '--index', '0', '--visible', 'true', '--opacity', '1');
  assert.deepEqual(getNames(moved), ['Sea', 'red.png']);
  await run('mod', 'remove', 'c', edits[0].id);
  await assertColour('c', BLUE);
  assert.deepEqual(getNames(await run('mod', 'undo', 'c')), ['Sea', 'red.png']);
  assert.deepEqual(getNames(await run('mod', 'redo', 'c')), ['Sea']);

  const hashes = hashDirectory(getPath('c'));
  for (const [args, message] of [
    [['redo', 'c'], /nothing to redo/],
    [['remove', 'c', 'other'], /c: no edit has the id or name "other"/],
    [['set', 'c', blueId, '--index', '1'], /index is 1; the top of the stack is 0/],
    [['set', 'c', blueId, '--opacity', '50'], /from 0 to 1/],
    [['set', 'c', blueId], /at least one of --name/],
    [['undo', 'missing'], /missing: mod directory does not exist/],
    [['list', 'game'], /game: directory is not a mod/],
  ])
    await refuses(['mod', ...args], message);
  assert.deepEqual(hashDirectory(getPath('c')), hashes);
  assert.ok(!existsSync(getPath('missing')));
});

test('an undone edit outlives later changes, until the history is cleared', async () => {
  await paintExport('d1.png', RED);
  (await exported('game', '0,0', 'd2.png'))([90, 90, 16, 16], () => BLUE);
  await repaint('d', 'd1.png');
  await run('mod', 'undo', 'd');
  await repaint('d', 'd2.png');
  const [{ id }] = (await run('mod', 'history', 'd')).history.discarded;
  assert.deepEqual(getNames(await run('mod', 'restore', 'd', id)), ['d2.png', 'd1.png']);
  await assertColour('d', RED);

  await run('mod', 'remove', 'd', 'd2.png');
  writeFiles(getPath('d'), { 'edits/mine.png': 'mine' });
  assert.deepEqual((await run('mod', 'history', 'd', '--clear')).history, {
    undo: [],
    redo: [],
    discarded: [],
  });
  assert.deepEqual([readdirSync(getPath('d/edits')).length, readdirSync(getPath('d/history'))], [2, []]);
  await assertColour('d', RED);
});

test('merge stacks mods and zips in order, and merging again changes nothing', async () => {
  await paintExport('e1.png', RED);
  await paintExport('e2.png', BLUE);
  await repaint('e1', 'e1.png');
  await repaint('e2', 'e2.png');
  await run('mod', 'info', 'e1', '--name', 'Poppies', '--author', 'Example', '--mod-version', '2.1');
  await run('mod', 'pack', 'e1', '--out', 'e1.zip');
  assert.deepEqual((await run('mod', 'list', 'e1.zip')).info, {
    name: 'Poppies',
    author: 'Example',
    version: '2.1',
  });
  assert.deepEqual(getNames(await run('mod', 'merge', 'e2', 'e1.zip', '--out', 'e')), ['e2.png', 'e1.png']);
  const hashes = hashDirectory(getPath('e'));
  await run('mod', 'merge', 'e2', 'e1.zip', '--out', 'e');
  assert.deepEqual(hashDirectory(getPath('e')), hashes);
  await assertColour('e', RED);

  cpSync(getPath('e1'), getPath('fork'), { recursive: true });
  await run('mod', 'set', 'fork', 'e1.png', '--name', 'changed');
  assert.deepEqual(getNames(await run('mod', 'merge', 'e1', 'fork', 'e1', '--out', 'e2')), [
    'e2.png',
    'e1.png',
    'changed',
  ]);

  const files = Object.entries(unzipSync(readFileSync(getPath('e1.zip'))));
  writeFileSync(
    getPath('nested.zip'),
    zipSync(Object.fromEntries(files.map(([path, bytes]) => [`My Mod/${path}`, bytes]))),
  );
  await assertColour('nested.zip', RED);
  await refuses(['mod', 'undo', 'e1.zip'], /a packed mod cannot be changed/);
  await refuses(['mod', 'pack', 'e2', '--out', 'e1.zip'], /e1\.zip: existing file is not a pack of this mod/);
});

test("a pack of layers holds no texel of the game's, and names a flattened edit that is the game's art", async () => {
  await exported('game', '0,0', 'f.png');
  const ground = await readImageFile(getPath('f.png'));
  const layer = paintRaster(128, (x, y) => (Math.hypot(x - 64, y - 64) < 30 ? [...RED, 26] : [0, 0, 0, 0]));
  writeFileSync(getPath('layer.png'), encode(layer));
  writeFileSync(
    getPath('graded.png'),
    encode({ ...ground, data: ground.data.map((value, offset) => (offset % 4 === 0 ? 0.8 * value : value)) }),
  );
  const { edits } = await repaint('f', 'graded.png', 'layer.png', '--from', 'f.json');
  const named = await run('mod', 'pack', 'f', '--out', 'f.zip');
  assert.deepEqual(named.gameArtEdits, [edits[0].id]);
  assert.match(named.problems[0].reason, /"graded\.png", is \d+% the game's own art/);

  await run('mod', 'remove', 'f', 'graded.png');
  assert.deepEqual((await run('mod', 'pack', 'f', '--out', 'f.zip')).gameArtEdits, []);
  const { 'farfield-mod.json': _, ...tiles } = unzipSync(readFileSync(getPath('f.zip')));
  const texels = Object.values(tiles).flatMap((png) => [...new Uint32Array(decode(png).data.slice().buffer)]);
  assert.deepEqual(new Set(texels), new Set(new Uint32Array(layer.data.buffer)));
});

test('a damaged tile is an error that names its file', async () => {
  await paintExport('g.png', RED);
  await repaint('g', 'g.png');
  const [name] = readdirSync(getPath('g/edits'));
  writeFileSync(getPath('g/edits', name), 'damaged');
  await refuses(['mod', 'pack', 'g', '--out', 'g.zip'], new RegExp(`${name}: SHA-256 differs`));
  await repaint('g', 'g.png');
  await run('mod', 'pack', 'g', '--out', 'g.zip');
});
