import assert from 'node:assert/strict';
import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { parseBuildFile } from '../../core/documents/build-file.ts';
import { InputError, ProblemLog } from '../../core/io/errors.ts';
import { openModSwatches } from '../../core/mod/mod-swatches.ts';
import { addStroke } from '../../core/mod/stack.ts';
import { BuildCache } from '../../core/repaint/build-cache.ts';
import { encodeEdit, getTileFileName } from '../../core/repaint/stored-edit.ts';
import { SwatchBuilder } from '../../core/repaint/swatch-builder.ts';
import { writeInstall } from '../../examples/writers/install.ts';
import { openWorld } from '../../loaders/world/open-world.ts';
import { buildMod } from '../../services/mod/build-mod.ts';
import { ModStore } from '../../services/mod/mod-store.ts';
import { requireMod } from '../../services/mod/open-mod.ts';
import { createTemporaryDirectory, writeFiles } from '../support/files.ts';
import { runUntilKilled } from '../support/killed-process.ts';
import { createSquareEdit } from '../support/layers.ts';
import { getPhotographColour, hashDirectory, RED } from '../support/painting.ts';
import { createWorldFiles } from '../support/worlds.ts';

const createFiles = () => [0, 1].flatMap((i) => createWorldFiles({ from: [i, 0], side: 1 }));
const sharedGame = writeFiles(createTemporaryDirectory(), writeInstall(createFiles()));
const [WEST_CELL, EAST_CELL, ON_EDGE] = [200, 700, 490].map((x) => [x, 300]);

async function paint(directory, origin, colour = RED) {
  using store = await ModStore.open(directory, { canCreate: true });
  const { entry, files } = await encodeEdit(createSquareEdit(origin, 40, colour));
  for (const [hash, bytes] of Object.entries(files)) await store.addFile(getTileFileName(hash), bytes);
  await store.commit(addStroke(store.mod, { season: 'summer', images: [entry] }));
}

async function createMod(...origins) {
  const directory = createTemporaryDirectory();
  for (const origin of origins) await paint(directory, origin);
  return directory;
}

/** Builds as a new process would: with a newly opened world and an empty cache. */
async function build(directory, { game = sharedGame, ...options } = {}) {
  const log = new ProblemLog();
  const world = await openWorld(game, log, { shipped: true });
  return buildMod(await requireMod(directory), directory, world, {
    log,
    cache: new BuildCache(),
    ...options,
  });
}

/** Returns a function that lists the targets built since its last call. */
function spyOnBuilds(t) {
  const { mock } = t.mock.method(SwatchBuilder.prototype, 'buildTarget');
  return () => {
    const names = mock.calls.map((call) => call.arguments[0].name);
    mock.resetCalls();
    return names;
  };
}

const hashSwatches = (directory) => hashDirectory(join(directory, 'tracks'));

async function assertBuildsAsFromNothing(directory, options) {
  const actual = [{ ...(await build(directory, options)), removed: [] }, hashSwatches(directory)];
  for (const name of ['tracks', 'farfield-build.json']) rmSync(join(directory, name), { recursive: true });
  assert.deepEqual(actual, [await build(directory, options), hashSwatches(directory)]);
}

test('only changed targets are built, and the report still covers the whole mod', async (t) => {
  const directory = await createMod(EAST_CELL);
  await paint(directory, ON_EDGE, getPhotographColour);
  const report = await build(directory);
  assert.ok(report.seamError > 0);
  const takeBuiltNames = spyOnBuilds(t);
  assert.deepEqual([await build(directory), takeBuiltNames()], [report, []]);
  await paint(directory, WEST_CELL);
  await build(directory);
  assert.deepEqual(takeBuiltNames(), ['cell 0,0']);
  await assertBuildsAsFromNothing(directory);
  const text = readFileSync(join(directory, 'farfield-build.json'), 'utf8');
  assert.ok([directory, sharedGame].every((path) => !text.includes(JSON.stringify(path).slice(1, -1))));
});

test('a game update rebuilds only the targets whose swatches it changed', async (t) => {
  const game = writeFiles(createTemporaryDirectory(), writeInstall(createFiles()));
  const directory = await createMod(WEST_CELL, EAST_CELL);
  await build(directory, { game });
  const updatedFiles = createFiles();
  const { bytes } = updatedFiles.find(({ path }) => /mainmap_x0_.*summer/.test(path));
  bytes[bytes.length - 99] ^= 1;
  writeFiles(game, writeInstall(updatedFiles));
  const takeBuiltNames = spyOnBuilds(t);
  await build(directory, { game });
  assert.deepEqual(takeBuiltNames(), ['cell 0,0']);
  await assertBuildsAsFromNothing(directory, { game });
});

test('a missing swatch is written again, and a modified one is refused and kept', async () => {
  const directory = await createMod(WEST_CELL);
  const path = join(directory, (await build(directory)).files[0]);
  const bytes = readFileSync(path);
  rmSync(path);
  await build(directory);
  assert.deepEqual(readFileSync(path), bytes);
  writeFileSync(path, bytes.reverse());
  await assert.rejects(build(directory), /was modified since/);
  assert.deepEqual(readFileSync(path), bytes);
});

test('an aborted build resumes after the targets that it finished', async (t) => {
  const directory = await createMod(WEST_CELL, EAST_CELL);
  const controller = new AbortController();
  const onProgress = (doneCount) => doneCount === 1 && controller.abort();
  await assert.rejects(build(directory, { onProgress, signal: controller.signal }), { name: 'AbortError' });
  const takeBuiltNames = spyOnBuilds(t);
  await build(directory);
  assert.deepEqual(takeBuiltNames(), ['cell 1,0']);
});

test("after a kill at any write, a build of other edits recovers and keeps the user's files", async () => {
  for (let writeCount = 0, wasKilled = true; wasKilled; writeCount++) {
    const directory = await createMod(WEST_CELL);
    await build(directory);
    writeFiles(directory, { 'tracks/brio/mine.pb': Uint8Array.of(1) });
    await paint(directory, ON_EDGE);
    wasKilled = await runUntilKilled(writeCount, () => build(directory));
    {
      using store = await ModStore.open(directory);
      await store.traverse('undo');
    }
    await paint(directory, WEST_CELL, [0, 0, 250]);
    const { files } = await build(directory);
    const swatchNames = Object.keys(hashSwatches(directory));
    assert.deepEqual(
      swatchNames.map((name) => `tracks/${name}`).sort(),
      [...files, 'tracks/brio/mine.pb'].sort(),
    );
    assert.equal(files.length, 2);
  }
});

test('mods compose by their edits, from built files where those are current, and nothing is written', async (t) => {
  const directories = [await createMod(WEST_CELL, EAST_CELL), await createMod([220, 300])];
  await build(directories[0]);
  const merged = await createMod(WEST_CELL, EAST_CELL, [220, 300]);
  const { files } = await build(merged);
  const log = new ProblemLog();
  const world = await openWorld(sharedGame, log, { shipped: true });
  const mods = await Promise.all(directories.map(requireMod));
  const takeBuiltNames = spyOnBuilds(t);
  const composed = await openModSwatches(world, mods, { log });
  for (const name of files) {
    const { bytes } = await composed.readSwatch(name.replaceAll('/', '\\'));
    assert.deepEqual(Buffer.from(bytes), readFileSync(join(merged, name)));
  }
  assert.deepEqual([takeBuiltNames(), existsSync(join(directories[1], 'tracks'))], [['cell 0,0'], false]);
  const firstOnly = await openModSwatches(world, mods.slice(0, 1), { log });
  assert.deepEqual([...firstOnly.findChangedTargets(composed)], ['cell 0,0']);
});

test('a damaged build file parses or is an input error, and cannot name a file outside the mod', async () => {
  const directory = await createMod(WEST_CELL);
  await build(directory);
  const bytes = readFileSync(join(directory, 'farfield-build.json'));
  for (let offset = 0; offset < bytes.length; offset += 3) {
    try {
      parseBuildFile(bytes.with(offset, 32 + ((offset * 31) % 95)), 'build.json');
    } catch (error) {
      assert.ok(error instanceof InputError, error);
    }
  }
  const escaping = Buffer.from('{"version":1,"swatches":{"tracks/../../a.pb":[]}}');
  assert.throws(() => parseBuildFile(escaping, 'build.json'), InputError);
});
