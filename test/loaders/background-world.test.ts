import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { ProblemLog } from '../../core/io/errors.ts';
import { writeInstall } from '../../examples/writers/install.ts';
import { openDiskDirectory } from '../../loaders/io/node/disk-directory.ts';
import { openBackgroundWorld } from '../../loaders/world/background-world.ts';
import { bakeVtex } from '../../services/vtex/bake-vtex.ts';
import { createMemoryDirectory, createTemporaryDirectory, writeFiles } from '../support/files.ts';
import { createWorldFiles } from '../support/worlds.ts';

const GAME_FILES = writeInstall(createWorldFiles({ tiers: 2 }));
const SETTINGS = { season: 'summer', tier: 2 };
const gamePath = writeFiles(createTemporaryDirectory(), GAME_FILES);
const storePath = createTemporaryDirectory();
await bakeVtex(storePath, { version: 1, world: gamePath, ...SETTINGS }, new ProblemLog(), {});

async function probeInWorker(game, farField) {
  using world = await openBackgroundWorld(game, new ProblemLog(), { farField });
  const [probe] = await world.call('probe', { points: [[100, 100]], ...SETTINGS });
  assert.deepEqual(world.log.all, []);
  assert.match(probe.texels.submap.path, /submap at level/);
  return [probe.height, probe.albedo, probe.normal];
}

test("a Node worker reads disk directories itself, and a caller's own Folder through the main thread", async (t) => {
  const diskDirectories = [await openDiskDirectory(gamePath), await openDiskDirectory(storePath)];
  const spies = diskDirectories.flatMap((directory) =>
    ['open', 'list'].map((name) => t.mock.method(directory, name)),
  );
  const expected = await probeInWorker(...diskDirectories);
  assert.deepEqual(
    spies.map(({ mock }) => mock.callCount()),
    [0, 0, 0, 0],
  );

  const game = createMemoryDirectory(GAME_FILES);
  const store = createMemoryDirectory(
    new Map(readdirSync(storePath).map((name) => [name, readFileSync(join(storePath, name))])),
  );
  assert.deepEqual(await probeInWorker(game, store), expected);
  assert.ok(game.reads.length > 0 && store.reads.length > 0);
});

test('an invalid far field is an InputError that names its directory', async () => {
  await assert.rejects(openBackgroundWorld(gamePath, new ProblemLog(), { farField: gamePath }), {
    name: 'InputError',
    file: gamePath,
    reason: /^not a vtex/,
  });
});
