import assert from 'node:assert/strict';
import { cpSync, mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { linearToSrgb } from '../../core/image/srgb.ts';
import { runFarfield } from '../support/command.ts';
import { createTemporaryDirectory, writeFiles } from '../support/files.ts';
import { createSplatFile, LAYER_FILES } from '../support/near-field.ts';
import { createPackedGame } from '../support/packed-game.ts';
import { createCliHelpers, hashDirectory } from '../support/painting.ts';
import { createWorldFiles } from '../support/worlds.ts';

const home = createTemporaryDirectory();
const { run, refuses, exported } = createCliHelpers(home);
const FILES = [...createWorldFiles({ from: [0, 0], side: 1 }), ...LAYER_FILES, createSplatFile([0, 0])];
const SPLAT_PATH = createSplatFile([0, 0]).path.replaceAll('\\', '/');
const game = writeFiles(join(home, 'game'), createPackedGame(FILES));
const shippedHashes = hashDirectory(game);

/** Each image covers one of the points with black, which the overlay reaches on any ground that is not bright. */
const POINTS = { west: '60,452', east: '420,452' };
(await exported('game', '0,0', 'west.png'))([10, 10, 10, 10], () => [0, 0, 0]);
(await exported('game', '0,0', 'east.png'))([100, 10, 10, 10], () => [0, 0, 0]);

/** Returns ring 6's green at one of `POINTS`, as an sRGB byte. */
async function probeGreen(name, world = 'game', ...options) {
  const [{ near }] = await run('probe', world, `--at=${POINTS[name]}`, '--ring', '6', ...options);
  return Math.round(255 * linearToSrgb(near.albedo[1]));
}

const shippedGreen = { west: await probeGreen('west'), east: await probeGreen('east') };
const result = await run('repaint', 'game', 'west.png', '--out', 'west');

test('repaint writes the splat file, reports it, and probe shows it from the mod, its zip or a plain directory', async () => {
  assert.ok(result.files.includes(SPLAT_PATH));
  assert.ok(result.nearError < 4);
  assert.match(
    (await runFarfield(['repaint', 'game', '--out', 'west'], { cwd: home })).stdout,
    /Near error +\d\.\d\d\/255/,
  );
  await run('mod', 'pack', 'west', '--out', 'west.zip');
  mkdirSync(join(home, 'plain'));
  cpSync(join(home, 'west', SPLAT_PATH), join(home, 'plain', SPLAT_PATH.split('/').at(-1)));
  assert.ok(shippedGreen.west > 40);
  for (const source of ['west', 'west.zip', 'plain'])
    assert.equal(await probeGreen('west', 'game', '--with', source), 0);
});

test('an extracted world gives the splat file the same path', async () => {
  writeFiles(
    join(home, 'extracted'),
    new Map(
      FILES.map(({ path, bytes }) => [
        path.replaceAll('\\', '/').replace('scene/intheightfield', 'splats'),
        bytes,
      ]),
    ),
  );
  assert.ok((await run('repaint', 'extracted', 'west.png', '--out', 'loose')).files.includes(SPLAT_PATH));
  assert.equal(await probeGreen('west', 'extracted', '--with', 'loose'), 0);
});

test('install journals the splat file, and uninstall restores every byte', async () => {
  for (const source of ['west', 'plain']) {
    await run('install', 'game', source);
    assert.equal(await probeGreen('west'), 0);
    assert.equal(await probeGreen('west', 'game', '--shipped'), shippedGreen.west);
    await run('uninstall', 'game');
    assert.deepEqual(hashDirectory(game), shippedHashes);
  }
  writeFiles(join(home, 'damaged'), new Map([[SPLAT_PATH, new Uint8Array(64)]]));
  await refuses(['install', 'game', 'damaged'], /summer\.mtxmoddxt: splat version 0 is unknown/);
});

test('--no-near is remembered, and holds when the journal is composed again without the mod', async () => {
  assert.ok((await run('repaint', 'game', 'east.png', '--out', 'east')).files.includes(SPLAT_PATH));
  const farOnly = await run('repaint', 'game', '--out', 'east', '--no-near');
  assert.deepEqual([farOnly.removed, farOnly.nearError], [[SPLAT_PATH], null]);
  assert.ok(!(await run('repaint', 'game', '--out', 'east')).files.includes(SPLAT_PATH));
  await run('install', 'game', 'east');

  assert.ok((await run('repaint', 'game', '--out', 'east', '--near')).files.includes(SPLAT_PATH));
  rmSync(join(home, 'east'), { recursive: true });
  await run('install', 'game', 'west');
  assert.deepEqual([await probeGreen('west'), await probeGreen('east')], [0, shippedGreen.east]);
  await run('uninstall', 'game', 'west');
  assert.deepEqual(
    [await probeGreen('west'), await probeGreen('east')],
    [shippedGreen.west, shippedGreen.east],
  );
  await run('uninstall', 'game');
  assert.deepEqual(hashDirectory(game), shippedHashes);
});
