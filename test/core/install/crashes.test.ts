import assert from 'node:assert/strict';
import { hash } from 'node:crypto';
import { test } from 'node:test';
import { openTrack } from '../../../core/games/find-game.ts';
import { install, uninstallAll, uninstallMod } from '../../../core/install/install.ts';
import { InputError, ProblemLog } from '../../../core/io/errors.ts';
import { TRACK_DIRECTORY } from '../../../examples/writers/install.ts';
import { openWorld } from '../../../loaders/world/open-world.ts';
import { CRASH_OUTCOMES, Crash, CrashingDisk } from '../../support/crashing-disk.ts';
import { createMemoryDirectory } from '../../support/files.ts';
import { createModFiles, createPackedGame } from '../../support/packed-game.ts';
import { createWorldFiles } from '../../support/worlds.ts';

const files = createWorldFiles({ from: [0, 0], side: 2, tiers: 2 });
const shipped = new Map(
  [...createPackedGame(files)].map(([path, bytes]) => [path.slice(TRACK_DIRECTORY.length + 1), bytes]),
);
const mods = {
  a: createMemoryDirectory(createModFiles(files, /map_x0_z0_xsummer/, 0x40), 'a'),
  b: createMemoryDirectory(createModFiles(files, /(submap|gloss).*_x1023_z0_xsummer/, 0x20), 'b'),
  newA: createMemoryDirectory(createModFiles(files, /(submap|gloss).*_x0_z0_xsummer/, 0x20), 'a'),
};
const hashArchives = (state) => hashState([...state].filter(([path]) => path.endsWith('.minizip')));
const hashState = (state) =>
  [...state]
    .map(([path, bytes]) => `${path} ${hash('sha1', bytes)}`)
    .sort()
    .join('\n');

/** `mod` is a mod to install, `-` and a mod to uninstall, or undefined to uninstall all. */
function runOperation(track, mod, options) {
  if (!mod) return uninstallAll(track, options);
  return mods[mod]
    ? install(track, mods[mod], options)
    : uninstallMod(track, { idOrName: mod.slice(1) }, options);
}

async function runTransaction(state, mod, onStep = () => {}, freeBytes = Number.POSITIVE_INFINITY) {
  const disk = Object.assign(new CrashingDisk(state), { onStep, freeBytes });
  const track = await openTrack(disk.directory);
  const error = await runOperation(track, mod, { disk }).then(
    () => undefined,
    (thrown) => thrown,
  );
  return { disk, error };
}

async function runToCompletion(state, mod) {
  const { disk, error } = await runTransaction(state, mod);
  assert.ifError(error);
  return disk.getFilesAfterCrash();
}

/** Returns every distinct state that a crash during the run can leave. */
async function listCrashStates(state, mod) {
  const statesByHash = new Map();
  for (let crashStep = 0; ; crashStep++) {
    const { disk, error } = await runTransaction(state, mod, (step) => {
      if (step >= crashStep) throw new Crash();
    });
    if (error && !(error instanceof Crash)) throw error;
    for (const crashState of CRASH_OUTCOMES.map((outcome) => disk.getFilesAfterCrash(outcome)))
      statesByHash.set(hashState(crashState), crashState);
    if (!error) return [...statesByHash.values()];
  }
}

const stateWithModA = await runToCompletion(shipped, 'a');

for (const [name, initialState, mod] of [
  ['a first install', shipped, 'a'],
  ['a second mod', stateWithModA, 'b'],
  ['a new version of a mod', stateWithModA, 'newA'],
  ['an uninstall', stateWithModA, undefined],
]) {
  test(`${name}, interrupted at every write and flush, recovers to the shipped bytes`, async (t) => {
    const crashes = await listCrashStates(initialState, mod);
    t.diagnostic(`${crashes.length} distinct states`);
    assert.ok(crashes.length > 10);
    for (const crashState of crashes) {
      assert.equal(hashState(await runToCompletion(crashState)), hashState(shipped));
      const reinstalledState = await runToCompletion(crashState, mod ?? 'a');
      assert.equal(
        hashArchives(reinstalledState),
        hashArchives(await runToCompletion(initialState, mod ?? 'a')),
      );
      assert.equal(hashState(await runToCompletion(reinstalledState)), hashState(shipped));
    }
  });
}

test('a recovery can itself crash at any step, and meanwhile readers log it and can read the shipped bytes', async () => {
  const isTorn = (state) =>
    state.has('farfield-journal/pending.json') &&
    hashState([['', state.get('GeoChunk0.minizip')]]) !==
      hashState([['', stateWithModA.get('GeoChunk0.minizip')]]);
  const torn = (await listCrashStates(stateWithModA, 'newA')).find(isTorn);
  const log = new ProblemLog();
  const world = await openWorld(createMemoryDirectory(torn), log, { shipped: true });
  for (const { path, read } of Object.values((await world.readCell({ i: 0, j: 0 }, 'summer')).maps).flat())
    assert.deepEqual((await read()).container.bytes, files.find((file) => file.path === path).bytes);
  assert.match(log.all[0].reason, /unfinished/);
  for (const mod of ['a', undefined])
    for (const crashState of await listCrashStates(torn, mod))
      assert.equal(hashState(await runToCompletion(crashState)), hashState(shipped));
});

test('a full disk at any step leaves the game either unchanged or fully installed', async () => {
  const installedState = await runToCompletion(stateWithModA, 'b');
  const hashArchive = (state) => hash('sha1', state.get('GeoChunk0.minizip'));
  let rollbackCount = 0;
  for (let failingStep = 0; ; failingStep++) {
    const { disk, error } = await runTransaction(stateWithModA, 'b', (step) => {
      if (step === failingStep) throw new InputError('the disk is full', 'a file');
    });
    if (!error) break;
    assert.match(error.message, /^a file: the disk is full/);
    if (error.message.endsWith('The game is unchanged')) {
      assert.equal(hashState(disk.getFilesAfterCrash()), hashState(stateWithModA));
      rollbackCount++;
    } else assert.equal(hashArchive(disk.getFilesAfterCrash()), hashArchive(installedState));
  }
  assert.ok(rollbackCount > 10);
});

test('taking one mod out, interrupted at any step, recovers to the other mod or to the shipped bytes', async () => {
  const crashes = await listCrashStates(await runToCompletion(stateWithModA, 'b'), '-b');
  assert.ok(crashes.length > 10);
  for (const crashState of crashes) {
    assert.equal(hashState(await runToCompletion(crashState)), hashState(shipped));
    const { disk, error } = await runTransaction(crashState, '-b');
    if (error) assert.match(error.message, /no mod in the journal has the name/);
    assert.equal(hashArchives(disk.getFilesAfterCrash()), hashArchives(stateWithModA));
  }
});

test('uninstall needs no free space, also for the last mod by name and after an interrupted run', async () => {
  const interrupted = await listCrashStates(stateWithModA, 'newA');
  for (const [state, mod] of [
    [stateWithModA],
    [stateWithModA, '-a'],
    ...interrupted.map((state) => [state]),
  ]) {
    const { disk, error } = await runTransaction(state, mod, undefined, 0);
    assert.ifError(error);
    assert.equal(hashState(disk.getFilesAfterCrash()), hashState(shipped));
  }
});

test('install checks the free space before it creates a file', async (t) => {
  const create = t.mock.method(CrashingDisk.prototype, 'create');
  const { error } = await runTransaction(shipped, 'a', undefined, 100_000);
  assert.match(error.message, /the journal needs up to [\d.]+ MB, and the disk has 0\.1 MB free/);
  assert.equal(create.mock.callCount(), 0);
});

test('each file is in the journal before the next is read, and progress is reported', async (t) => {
  const disk = new CrashingDisk(shipped);
  const create = t.mock.method(disk, 'create');
  const createCounts = [];
  const open = (path) => {
    if (path.endsWith('.pb')) createCounts.push(create.mock.callCount());
    return mods.a.open(path);
  };
  const progress = new Map();
  const trackProgress = (stage) => (doneCount, totalCount) => progress.set(stage, [doneCount, totalCount]);
  await install(await openTrack(disk.directory), { ...mods.a, open }, { disk, trackProgress });
  assert.deepEqual(createCounts, [0, 2, 4]);
  assert.deepEqual(Object.fromEntries(progress), {
    'Preparing files': [3, 3],
    'Writing the archives': [3, 3],
  });
});
