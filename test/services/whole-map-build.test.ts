import assert from 'node:assert/strict';
import { existsSync, writeFileSync } from 'node:fs';
import fs from 'node:fs/promises';
import { syncBuiltinESMExports } from 'node:module';
import { join } from 'node:path';
import { test } from 'node:test';
import { describeProblem, ProblemLog } from '../../core/io/errors.ts';
import { SwatchBuilder } from '../../core/repaint/swatch-builder.ts';
import { writeInstall } from '../../examples/writers/install.ts';
import { runInOrder } from '../../services/mod/build-jobs.ts';
import { chooseThreadCount } from '../../services/mod/build-pool.ts';
import { repaintMod } from '../../services/mod/repaint-mod.ts';
import { WorldCache } from '../../services/mod/world-cache.ts';
import { createTemporaryDirectory, writeFiles } from '../support/files.ts';
import { runUntilKilled } from '../support/killed-process.ts';
import { hashDirectory } from '../support/painting.ts';
import { createWorldFiles } from '../support/worlds.ts';

const CELL_COUNT = 16;
const writeGame = (files) => writeFiles(createTemporaryDirectory(), writeInstall(files));
const world = writeGame(createWorldFiles({ side: 4 }));
const rule = join(createTemporaryDirectory(), 'red.rule.json');
writeFileSync(rule, JSON.stringify({ version: 1, name: 'Red', season: 'all', apply: { fill: '#c02010' } }));

const hashSwatches = (directory) => hashDirectory(join(directory, 'tracks'));
const expectedDirectory = createTemporaryDirectory();
const expected = await repaintMod({ world, out: expectedDirectory, rule, threads: 1 });
const omitIdentity = (result) => ({ ...result, out: undefined, edits: undefined });

/** Resumes the build in `out`, and returns how many targets it did not need to build. */
async function assertResumes(out) {
  const doneCounts = [];
  const actual = await repaintMod({ world, out, threads: 2 }, (doneCount) => doneCounts.push(doneCount));
  assert.deepEqual(omitIdentity(actual), omitIdentity(expected));
  assert.deepEqual(hashSwatches(out), hashSwatches(expectedDirectory));
  return doneCounts[0];
}

test('workers give the swatches and the report of one thread, and the calling thread builds nothing', async (t) => {
  const spies = ['buildTarget', 'measureSeam'].map(
    (name) => t.mock.method(SwatchBuilder.prototype, name).mock,
  );
  const [out, events] = [createTemporaryDirectory(), []];
  const actual = await repaintMod({ world, out, rule, threads: 2 }, (...event) => events.push(event));
  assert.deepEqual(
    spies.map((spy) => spy.callCount()),
    [0, 0],
  );
  assert.ok(expected.files.length >= 4 * CELL_COUNT);
  assert.deepEqual(omitIdentity(actual), omitIdentity(expected));
  assert.deepEqual(hashSwatches(out), hashSwatches(expectedDirectory));
  assert.deepEqual(
    events.slice(0, CELL_COUNT + 1),
    Array.from({ length: CELL_COUNT + 1 }, (_, doneCount) => [doneCount, CELL_COUNT, 'targets']),
  );
  assert.deepEqual(events.at(-1), [24, 24, 'seams']);
});

test('a build in workers resumes after a cancellation, and after a kill', async () => {
  const [out, controller] = [createTemporaryDirectory(), new AbortController()];
  const abortMidway = (doneCount) => doneCount === 4 && controller.abort();
  await assert.rejects(repaintMod({ world, out, rule, threads: 2 }, abortMidway, controller.signal), {
    name: 'AbortError',
  });
  assert.equal(await runUntilKilled(25, () => repaintMod({ world, out, threads: 2 })), true);
  const skippedCount = await assertResumes(out);
  assert.ok(skippedCount > 4 && skippedCount < CELL_COUNT, `${skippedCount} targets were skipped`);
});

test("a worker's diagnostics reach the result", async () => {
  const files = createWorldFiles({ side: 3 });
  const damaged = files.find(({ path }) => /submap_x0_.*winter/.test(path));
  damaged.bytes.fill(0);
  const { problems } = await repaintMod({
    world: writeGame(files),
    out: createTemporaryDirectory(),
    rule,
    threads: 2,
  });
  assert.ok(problems.some(({ kind, file }) => kind === 'unreadable' && /submap_x0_.*winter/.test(file)));
});

test('a build that cannot fit on the disk is refused before its first write, and keeps the edits', async (t) => {
  const out = createTemporaryDirectory();
  const statfs = t.mock.method(fs, 'statfs', async () => ({ bavail: 100, bsize: 4096 }));
  syncBuiltinESMExports();
  try {
    await assert.rejects(
      repaintMod({ world, out, rule }),
      /build needs up to 1\.6 MB, and the disk has 0\.4 MB free/,
    );
    assert.equal(existsSync(join(out, 'tracks')), false);
    // An up-to-date mod needs no space.
    await repaintMod({ world, out: expectedDirectory });
  } finally {
    statfs.mock.restore();
    syncBuiltinESMExports();
  }
  assert.equal(await assertResumes(out), 0);
});

test('a stroke on a corner stays on the calling thread, and a large build uses every thread', () => {
  assert.deepEqual(
    [0, 8, 9, 1400].map((targetCount) => chooseThreadCount(targetCount, 16)),
    [1, 1, 3, 16],
  );
});

test('runInOrder yields in order, and starts a job only when an earlier result has been consumed', async () => {
  const jobs = [0, 1, 2, 3].map(() => Promise.withResolvers());
  const started = [];
  const results = runInOrder([0, 1, 2, 3], 2, (index) => jobs[started.push(index) - 1].promise);
  const firstResult = results.next();
  jobs[1].resolve('second');
  jobs[0].resolve('first');
  assert.deepEqual([(await firstResult).value, started], ['first', [0, 1]]);
  assert.deepEqual([(await results.next()).value, started], ['second', [0, 1, 2]]);
  jobs[2].reject(new Error('third'));
  await assert.rejects(results.next(), /third/);
});

test('a world stays open, with its diagnostics, until its files change', async () => {
  const createFiles = () =>
    createWorldFiles({ side: 2 }).filter(({ path }) => !/x0_z0.*modelbin/i.test(path));
  const [game, cache] = [writeGame(createFiles()), new WorldCache()];
  const openCached = (log = new ProblemLog()) =>
    cache.withWorld(game, log, async (world) => ({ world, problems: log.all }));
  const [first, second] = [await openCached(), await openCached()];
  assert.equal(second.world, first.world);
  assert.match(first.problems.map(describeProblem).join(), /map files exist, but no mesh/);
  assert.deepEqual(second.problems, first.problems);
  writeFiles(game, writeInstall(createWorldFiles({ side: 2 })));
  const updated = await openCached();
  assert.deepEqual([updated.world.cells.length, updated.problems], [4, []]);
});
