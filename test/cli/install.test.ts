import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import {
  chmodSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { inflateRawSync } from 'node:zlib';
import { openTrack } from '../../core/games/find-game.ts';
import { TRACK_DIRECTORY } from '../../examples/writers/install.ts';
import { openDiskDirectory } from '../../loaders/io/node/disk-directory.ts';
import { assertClose } from '../support/checks.ts';
import { runFarfield } from '../support/command.ts';
import { createTemporaryDirectory, writeFiles } from '../support/files.ts';
import { renderTestShot } from '../support/images.ts';
import { createModFiles, createPackedGame, unpackLz4 } from '../support/packed-game.ts';
import { createCliHelpers, getPhotographColour, hashDirectory, RED } from '../support/painting.ts';
import { createWorldFiles } from '../support/worlds.ts';

const cwd = createTemporaryDirectory();
const resolvePath = (...parts) => join(cwd, ...parts);
const { run, refuses, exported, colourAt } = createCliHelpers(cwd);
const files = createWorldFiles({ from: [0, 0], side: 1, tiers: 4 });
const packed = createPackedGame(files);
const SHIPPED_HASHES = hashDirectory(writeFiles(resolvePath('shipped'), packed));
const createGame = (name) => writeFiles(resolvePath(name), packed);
const getJournalPath = (game) => resolvePath(game, TRACK_DIRECTORY, 'farfield-journal');
const [modA, modB] = [
  createModFiles(files, /map_x0_z0_xsummer/, 0x40),
  createModFiles(files, /(submap|gloss).*xsummer.*1\.pb/, 0x20),
];
writeFiles(resolvePath('a'), modA);
writeFiles(resolvePath('b'), modB);

/** Returns each swatch in the archives by file name, unpacked by independent decoders. */
async function readSwatches(game) {
  const { files: swatches } = await openTrack(await openDiskDirectory(resolvePath(game)));
  const read = async ({ path, archive, entry }) => {
    const [stored, { coding }] = [await archive.readStored(entry), archive.getSlot(entry)];
    const bytes = {
      stored: () => stored,
      lz4: () => unpackLz4(stored, archive.getEntry(entry).size),
      deflate: () => inflateRawSync(stored),
    }[coding]();
    return [path.split('\\').at(-1), new Uint8Array(bytes)];
  };
  return new Map(await Array.fromAsync(swatches.values(), read));
}

test('all three codings round-trip, and repeated installs uninstall after the game has moved', async () => {
  createGame('one');
  const original = await readSwatches('one');
  const plan = await run('install', 'one', 'a', '--dry-run');
  assert.deepEqual(new Set(plan.entries.map(({ coding }) => coding)), new Set(['stored', 'deflate', 'lz4']));
  assert.deepEqual(
    [hashDirectory(resolvePath('one')), existsSync(getJournalPath('one'))],
    [SHIPPED_HASHES, false],
  );

  assert.deepEqual((await run('install', 'one', 'a')).entries, plan.entries);
  assert.deepEqual(await readSwatches('one'), new Map([...original, ...modA]));
  assert.ok((await run('install', 'one', 'a')).entries.every(({ action }) => action === 'keep'));
  writeFiles(resolvePath('gone'), modB);
  await refuses(['install', 'one', 'gone'], /"a" .* and "gone" .* both change the maps of cell 0,0/);
  assert.deepEqual(await readSwatches('one'), new Map([...original, ...modA]));
  await run('uninstall', 'one', 'a');
  await run('install', 'one', 'gone');
  renameSync(resolvePath('gone'), resolvePath('renamed'));
  await run('install', 'one', 'renamed');
  assert.deepEqual(await readSwatches('one'), new Map([...original, ...modB]));
  assert.equal((await runFarfield(['installed', 'one'], { cwd })).stdout, 'renamed: 2 swatches\n');

  renameSync(resolvePath('one'), resolvePath('moved'));
  rmSync(resolvePath('renamed'), { recursive: true });
  assert.equal((await run('uninstall', 'moved')).entries.length, 2);
  assert.deepEqual(
    [hashDirectory(resolvePath('moved')), existsSync(getJournalPath('moved'))],
    [SHIPPED_HASHES, false],
  );
  assert.deepEqual((await run('uninstall', 'moved')).entries, []);
});

test('a 100 m photograph over an LZ4 submap is made to fit, and installs', async (t) => {
  createGame('two');
  (await exported('two', '0,0', 'photo.png'))([200, 200, 200, 200], getPhotographColour);
  const unfitted = await run('repaint', 'two', 'photo.png', '--out', 'photo', '--no-fit');
  assert.ok(unfitted.slots.some(({ coding, fits }) => coding === 'lz4' && !fits));
  await refuses(
    ['install', 'two', join('photo', 'tracks')],
    /\.pb: file is \d+ bytes too long: .* without --no-fit/,
  );
  assert.deepEqual(hashDirectory(resolvePath('two')), SHIPPED_HASHES);

  const fitted = await run('repaint', 'two', '--out', 'photo');
  t.diagnostic(
    `colour error by tier ${[unfitted, fitted].map(({ colourErrorByTier }) => Object.values(colourErrorByTier).map((error) => error.toFixed(1))).join(' to ')}, normals ${unfitted.normalError.toFixed(2)} to ${fitted.normalError.toFixed(2)}°`,
  );
  assert.ok(fitted.slots.every(({ used, available }) => used <= available));
  const cost = fitted.colourErrorByTier[4] - unfitted.colourErrorByTier[4];
  assert.ok(cost > 0 && cost < 1, `fitting cost ${cost}/255`);
  for (const [tier, limit] of Object.entries({ 1: 12.5, 2: 2.6, 3: 3.3, 4: 2.8 }))
    assert.ok(fitted.colourErrorByTier[tier] <= limit, `tier ${tier}: ${fitted.colourErrorByTier[tier]}/255`);
  assert.ok(fitted.normalError <= 0.5, `normals moved by ${fitted.normalError} degrees`);
  await run('install', 'two', 'photo');
  assert.deepEqual(await colourAt('two', '150,362'), await colourAt('shipped', '150,362', '--with', 'photo'));
});

test('on a modded game, export and repaint start from the shipped bytes, and the rest show the mod', async () => {
  createGame('three');
  const paint = await exported('three', '0,0', 'red.png');
  const before = readFileSync(resolvePath('red.png'));
  paint([200, 200, 200, 200]);
  await run('repaint', 'three', 'red.png', '--out', 'red');
  // The build file records the game's fingerprint, which an install changes.
  const hashMod = () => ({ ...hashDirectory(resolvePath('red')), 'farfield-build.json': undefined });
  const mod = hashMod();
  await run('install', 'three', 'red');
  assertClose(await colourAt('three', '150,362'), RED, 3);
  assert.deepEqual(await colourAt('three', '150,362', '--shipped'), await colourAt('shipped', '150,362'));
  const renderColour = async (terrain) =>
    (
      await renderTestShot({
        terrain: { version: 1, ...terrain },
        size: [8, 8],
        view: 'albedo',
        camera: { map: [146, 358, 154, 366] },
      })
    ).at(4, 4);
  assertClose(await renderColour({ world: resolvePath('three') }), RED, 3);
  assert.deepEqual(
    await renderColour({ world: resolvePath('three'), shipped: true }),
    await renderColour({ world: resolvePath('shipped') }),
  );

  await run('export', 'three', '--cells', '0,0', '--out', 'again.png');
  assert.deepEqual(readFileSync(resolvePath('again.png')), before);
  await run('repaint', 'three', 'red.png', '--out', 'red');
  assert.deepEqual(hashMod(), mod);

  // Reinstalling restores the swatches that the mod no longer has.
  paint();
  await run('repaint', 'three', 'red.png', '--out', 'red');
  writeFiles(resolvePath('red'), createModFiles(files, /gloss.*xsummer.*1\.pb/, 0x20));
  await run('install', 'three', 'red');
  assert.deepEqual(await colourAt('three', '150,362'), await colourAt('shipped', '150,362'));
});

test('after an update, entries are found by name, and new content is left alone', async () => {
  createGame('four');
  (await exported('four', '0,0', 'old.png'))([200, 200, 50, 50]);
  await run('repaint', 'four', 'old.png', '--out', 'old');
  writeFiles(resolvePath('c'), createModFiles(files, /mainmap.*xsummer.*[12]\.pb/, 0x40));
  await run('install', 'four', 'c');
  // The update moves every entry, rewrites tier 1, and carries the stored tier 2 over as it finds it.
  const fillTier = (tier, value, list) =>
    list.map((file) =>
      new RegExp(`mainmap.*xsummer.*${tier}\\.pb`).test(file.path)
        ? { ...file, bytes: file.bytes.slice().fill(value, -4000) }
        : file,
    );
  const updated = fillTier(1, 0x80, files).toReversed();
  writeFiles(resolvePath('four'), createPackedGame(fillTier(2, 0x40, updated)));
  const { entries, lapsed } = await run('uninstall', 'four');
  assert.deepEqual(
    [entries, lapsed].map((list) => list.map(({ path }) => path.slice(-4))),
    [['2.pb'], ['1.pb']],
  );
  assert.deepEqual(
    hashDirectory(resolvePath('four')),
    hashDirectory(writeFiles(resolvePath('updated'), createPackedGame(updated))),
  );
});

test('if one file cannot be installed, none is', async () => {
  createGame('five');
  const [name, bytes] = [...modB].find(([file]) => file.startsWith('autogloss'));
  for (const [extra, message] of [
    [{ [name]: 'not a texture' }, /quality1\.pb: not a Forza bundle/],
    [
      { [name]: [...modA.values()].at(2) },
      /quality1\.pb: file is 512 x 512 bc7 in \d+ bytes, but the game's is 128 x 128/,
    ],
    [{ [name.replace('x0_', 'x1023_')]: bytes }, /the game has no entry named/],
    [{ 'car_paint.pb': bytes }, /car_paint\.pb: file name is not that of a terrain swatch/],
    [{ [name]: bytes, [`copy/${name.toUpperCase()}`]: bytes }, /replaces the same entry/],
  ]) {
    await refuses(
      ['install', 'five', writeFiles(writeFiles(createTemporaryDirectory(), modA), extra)],
      message,
    );
    assert.deepEqual(hashDirectory(resolvePath('five')), SHIPPED_HASHES);
  }
  chmodSync(resolvePath('five', TRACK_DIRECTORY, 'GeoChunk2.minizip'), 0o444);
  await refuses(['install', 'five', 'a'], /GeoChunk2\.minizip: file is read-only/);
  await refuses(['install', 'a', 'a'], /holds extracted files/);
  assert.deepEqual(hashDirectory(resolvePath('five')), SHIPPED_HASHES);
});

test('the journal survives an unreadable archive, and a damaged journal file is refused', async () => {
  createGame('six');
  await run('install', 'six', 'a');
  const modded = hashDirectory(resolvePath('six'));
  const list = resolvePath('six', TRACK_DIRECTORY, 'ChunkContentsMiniZip2.txt');
  renameSync(list, `${list}.away`);
  await refuses(
    ['uninstall', 'six'],
    /GeoChunk2\.minizip: archive holds an installed mod and cannot be read/,
  );
  renameSync(`${list}.away`, list);
  const { entries } = JSON.parse(readFileSync(join(getJournalPath('six'), 'installed.json'), 'utf8'));
  const version = join(getJournalPath('six'), `${entries.at(-1).shipped}.bin`);
  const intactBytes = readFileSync(version);
  writeFileSync(version, intactBytes.subarray(1));
  await refuses(['uninstall', 'six'], /\.bin: journal file is damaged/);
  writeFileSync(version, intactBytes);
  assert.deepEqual(hashDirectory(resolvePath('six')), modded);
});

test("a lock excludes a second run, and a killed process's lock does not", async (t) => {
  createGame('seven');
  mkdirSync(getJournalPath('seven'));
  const code = `import { lockFile } from ${JSON.stringify(import.meta.resolve('../../loaders/io/node/lock-file.ts'))};
    globalThis.held = lockFile(process.argv[1]); console.log('held'); setInterval(() => {}, 1000);`;
  const holder = spawn(process.execPath, [
    '--input-type=module',
    '-e',
    code,
    join(getJournalPath('seven'), 'lock'),
  ]);
  t.after(() => holder.kill());
  await once(holder.stdout, 'data');
  for (const args of [
    ['install', 'seven', 'a'],
    ['uninstall', 'seven'],
  ])
    await refuses(args, /another install or uninstall is running/);
  holder.kill('SIGKILL');
  await once(holder, 'exit');
  assert.deepEqual(readdirSync(getJournalPath('seven')), ['lock']);
  assert.equal((await run('install', 'seven', 'a')).entries.length, 7);
});
