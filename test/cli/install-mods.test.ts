import assert from 'node:assert/strict';
import fs, { cpSync, globSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import { join } from 'node:path';
import { test } from 'node:test';
import { gunzipSync } from 'node:zlib';
import { TRACK_DIRECTORY } from '../../examples/writers/install.ts';
import { installMod } from '../../services/install/install-mod.ts';
import { assertClose } from '../support/checks.ts';
import { runFarfield } from '../support/command.ts';
import { createTemporaryDirectory, writeFiles } from '../support/files.ts';
import { createModFiles, createPackedGame } from '../support/packed-game.ts';
import { createCliHelpers, hashDirectory, RED } from '../support/painting.ts';
import { createWorldFiles } from '../support/worlds.ts';

const BLUE = [40, 60, 200];
const cwd = createTemporaryDirectory();
const resolvePath = (...parts) => join(cwd, ...parts);
const { run, refuses, exported, colourAt } = createCliHelpers(cwd);
const files = createWorldFiles({ from: [0, 0], side: 1, tiers: 2 });
const packed = createPackedGame(files);
const createGame = (name, gameFiles = packed) => writeFiles(resolvePath(name), gameFiles);
const getJournalPath = (game) => resolvePath(game, TRACK_DIRECTORY, 'farfield-journal');
const hashArchives = (game) =>
  Object.entries(hashDirectory(resolvePath(game))).filter(([path]) => path.endsWith('.minizip'));
const install = (game, mod) => installMod({ world: resolvePath(game), mod: resolvePath(mod) });
const listMods = async (game) => (await installMod({ world: resolvePath(game), dryRun: true })).mods;
const copyMod = (from, to) => cpSync(resolvePath(from), resolvePath(to), { recursive: true });

let gameCount = 0;
/** Returns the archives' hashes after `mods` are installed into a new game. */
async function hashInstalled(mods, gameFiles) {
  const game = `reference-${gameCount++}`;
  createGame(game, gameFiles);
  for (const mod of mods) await install(game, mod);
  return hashArchives(game);
}

const SHIPPED_HASHES = hashDirectory(createGame('shipped'));
for (const [name, left, colour] of [
  ['red', 0, RED],
  ['blue', 96, BLUE],
]) {
  (await exported('shipped', '0,0', `${name}.png`))([left, 0, 160, 256], () => colour);
  await run('repaint', 'shipped', `${name}.png`, '--out', name);
}
await run('mod', 'pack', 'blue', '--out', 'blue.zip');

test('two mods on one cell both show, keep their order when reinstalled, and uninstall alone', async () => {
  createGame('both');
  copyMod('red', 'first');
  await install('both', 'first');
  assert.match(
    (await runFarfield(['install', 'both', 'blue.zip'], { cwd })).stdout,
    /Composed over another mod, first/,
  );
  assertClose(await colourAt('both', '90,256'), RED, 4);
  assertClose(await colourAt('both', '256,256'), BLUE, 4);
  const composed = hashArchives('both');
  assert.deepEqual(composed, await hashInstalled(['red', 'blue']));

  renameSync(resolvePath('first'), resolvePath('moved'));
  await install('both', 'moved');
  assert.deepEqual(hashArchives('both'), composed);
  assert.match(
    (await runFarfield(['installed', 'both'], { cwd })).stdout,
    /^red 1\.0: \d+ swatches\nblue 1\.0: \d+ swatches\n$/,
  );

  rmSync(resolvePath('moved'), { recursive: true });
  await refuses(['uninstall', 'both', 'green'], /no mod in the journal has the name, id or path "green"/);
  const [onlyRed, onlyBlue] = [await hashInstalled(['red']), await hashInstalled(['blue'])];
  const [{ id }] = await listMods('both');
  for (const [selector, expected] of [
    [id, onlyBlue],
    ['RED', onlyBlue],
    ['moved', onlyBlue],
    ['./blue', onlyRed],
    ['blue.zip', onlyRed],
  ]) {
    rmSync(resolvePath('copy'), { recursive: true, force: true });
    copyMod('both', 'copy');
    await run('uninstall', 'copy', selector);
    assert.deepEqual(hashArchives('copy'), expected, selector);
    assert.equal((await listMods('copy')).length, 1);
  }
  await run('uninstall', 'both');
  assert.deepEqual(hashDirectory(resolvePath('both')), SHIPPED_HASHES);
});

test('a plain directory and a mod that share a cell are refused in either order', async () => {
  writeFiles(resolvePath('plain'), createModFiles(files, /gloss.*xsummer.*1\.pb/, 0x20));
  for (const mods of [
    ['plain', 'red'],
    ['red', 'plain'],
  ]) {
    const game = `collision-${mods[0]}`;
    createGame(game);
    await install(game, mods[0]);
    const before = hashDirectory(resolvePath(game));
    await assert.rejects(install(game, mods[1]), /"plain" .* and "red" .* both change the maps of cell 0,0/);
    assert.deepEqual(hashDirectory(resolvePath(game)), before);
  }
});

test('a mod with missing, damaged or stale swatches is built first', async () => {
  const expected = await hashInstalled(['red']);
  const findSwatch = (mod) => globSync(resolvePath(mod, 'tracks/**/*.pb')).sort()[0];
  for (const [name, damage] of Object.entries({
    unbuilt(mod) {
      for (const path of ['tracks', 'farfield-build.json'])
        rmSync(resolvePath(mod, path), { recursive: true });
    },
    partial: (mod) => rmSync(findSwatch(mod)),
    damaged: (mod) =>
      writeFileSync(findSwatch(mod), new Uint8Array(readFileSync(findSwatch(mod))).fill(0x40, -400)),
    unlisted: (mod) => writeFileSync(resolvePath(mod, 'farfield-build.json'), '{'),
    stale(mod) {
      for (const path of ['tracks', 'farfield-build.json']) copyMod(join('blue', path), join(mod, path));
    },
  })) {
    copyMod('red', name);
    damage(name);
    assert.deepEqual(await hashInstalled([name]), expected, name);
  }
});

test('a mod that was built before a game update is built again', async () => {
  const updated = createPackedGame(
    files.map((file) =>
      /mainmap.*xsummer/.test(file.path) ? { ...file, bytes: file.bytes.slice().fill(0x40, -4000) } : file,
    ),
  );
  assert.deepEqual(await hashInstalled(['blue'], updated), await hashInstalled(['blue.zip'], updated));
});

test('after the journal is deleted, every command says to verify, until the store has', async () => {
  createGame('lost');
  await install('lost', 'red');
  rmSync(getJournalPath('lost'), { recursive: true });
  const before = hashDirectory(resolvePath('lost'));
  const advice = /holds a mod \(red: \d+ swatches\) whose journal is missing.*have the store verify/;
  assert.match((await runFarfield(['installed', 'lost'], { cwd })).stdout, advice);
  copyMod('red', 'repainted');
  await runFarfield(['repaint', 'lost', '--out', 'repainted'], { cwd });
  for (const args of [
    ['install', 'lost', 'repainted'],
    ['install', 'lost', 'blue'],
    ['uninstall', 'lost'],
    ['uninstall', 'lost', 'red'],
  ])
    await refuses(args, advice);
  assert.deepEqual(hashDirectory(resolvePath('lost')), before);

  // Without the journal's copy, the mod's own hashes identify its swatches.
  copyMod('lost', 'no-copy');
  rmSync(resolvePath('no-copy', TRACK_DIRECTORY, 'farfield-installed.json'));
  await refuses(['install', 'no-copy', 'red'], advice);
  assert.match(
    (await runFarfield(['uninstall', 'no-copy'], { cwd })).stdout,
    /^The journal lists no mod\. If .* verify/,
  );

  createGame('lost');
  await install('lost', 'repainted');
  assert.deepEqual(hashArchives('lost'), await hashInstalled(['red']));
  await run('uninstall', 'lost');
  assert.deepEqual(hashDirectory(resolvePath('lost')), SHIPPED_HASHES);
});

test('a mod that version 1 installed composes if its directory is unchanged, and is otherwise plain', async () => {
  const fixture = join(import.meta.dirname, '../fixtures/version-1');
  for (const path of globSync('{game,mod}/**/*.*', { cwd: fixture })) {
    const bytes = readFileSync(join(fixture, path));
    writeFiles(resolvePath('v1'), {
      [path.replace(/\.gz$/, '')]: path.endsWith('.gz') ? gunzipSync(bytes) : bytes,
    });
  }
  const journalPath = join(getJournalPath('v1/game'), 'installed.json');
  const journal = JSON.parse(readFileSync(journalPath, 'utf8'));
  for (const entry of journal.entries) entry.mod = resolvePath('v1/old');
  writeFileSync(journalPath, JSON.stringify(journal));
  await assert.rejects(install('v1/game', 'blue.zip'), /"old" .* and "blue" .* both change/);
  renameSync(resolvePath('v1/mod'), resolvePath('v1/old'));
  await install('v1/game', 'blue.zip');
  assert.deepEqual(
    (await listMods('v1/game')).map(({ name }) => name),
    ['old', 'blue'],
  );
});

test('on a real disk that cannot create a file or a directory, install fails and uninstall works', async (t) => {
  createGame('full');
  await install('full', 'red');
  const throwNoSpace = () => {
    throw Object.assign(new Error('no space left on device'), { code: 'ENOSPC' });
  };
  const { mkdir } = fs.promises;
  t.mock.method(fs, 'writeFileSync', throwNoSpace);
  t.mock.method(fs.promises, 'writeFile', async () => throwNoSpace());
  t.mock.method(fs.promises, 'mkdir', async (path, options) =>
    fs.existsSync(path) ? mkdir(path, options) : throwNoSpace(),
  );
  syncBuiltinESMExports();
  t.after(() => {
    t.mock.restoreAll();
    syncBuiltinESMExports();
  });
  await assert.rejects(install('full', 'blue'), /the disk is full\. The game is unchanged/);
  for (const hasEntries of [true, false])
    assert.equal((await installMod({ world: resolvePath('full') })).entries.length > 0, hasEntries);
  assert.deepEqual(hashDirectory(resolvePath('full')), SHIPPED_HASHES);
});

test('a damaged copy of the journal does not prevent an uninstall', async () => {
  createGame('damaged-copy');
  await install('damaged-copy', 'red');
  writeFileSync(resolvePath('damaged-copy', TRACK_DIRECTORY, 'farfield-installed.json'), '{');
  await installMod({ world: resolvePath('damaged-copy') });
  assert.deepEqual(hashDirectory(resolvePath('damaged-copy')), SHIPPED_HASHES);
});

test('a cell that the added or removed mod does not reach is not built again', async () => {
  const wideGame = createPackedGame(createWorldFiles({ from: [0, 0], side: 2, tiers: 1 }));
  createGame('wide', wideGame);
  for (const [name, cell] of [
    ['west', '0,0'],
    ['east', '1,0'],
  ]) {
    (await exported('wide', cell, `${name}.png`))([48, 48, 32, 32]);
    await run('repaint', 'wide', `${name}.png`, '--out', name);
  }
  await install('wide', 'west');
  const getCellEntries = ({ entries }, label) =>
    entries.filter(({ path }) => path.includes(`mainmap_${label}_`) && !path.includes('uber'));
  for (const report of [await install('wide', 'east'), await run('uninstall', 'wide', 'east')]) {
    assert.ok(getCellEntries(report, 'x1023_z0').length > 0);
    assert.deepEqual(getCellEntries(report, 'x0_z0'), []);
  }
  assert.deepEqual(hashArchives('wide'), await hashInstalled(['west'], wideGame));
});
