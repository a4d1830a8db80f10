import assert from 'node:assert/strict';
import { test } from 'node:test';
import { hashTexturePath } from '../../../core/games/forza/names.ts';
import { u32 } from '../../../core/io/byte-writer.ts';
import { InputError, ProblemLog } from '../../../core/io/errors.ts';
import { SEASONS } from '../../../core/world/world.ts';
import { openReplacements } from '../../../loaders/world/open-replacements.ts';
import { openWorld } from '../../../loaders/world/open-world.ts';
import { createMemoryDirectory, readFixtureDirectory } from '../../support/files.ts';
import { createWorldFiles } from '../../support/worlds.ts';

const CELL = { i: 0, j: 0 };
const EXTRACTED = readFixtureDirectory('extracted');

const getPaths = ({ maps, uv }) => [Object.values(maps).map((tiers) => tiers.map(({ path }) => path)), uv];
const filterFiles = (pattern) => new Map([...EXTRACTED].filter(([path]) => pattern.test(path)));

/** A cell whose road names winter's submap in summer, while its ground names summer's. */
function createConflictingFiles() {
  const files = createWorldFiles({ from: [0, 0], side: 1 });
  const [summerHash, winterHash] = ['summer', 'winter'].map((season) =>
    u32(hashTexturePath(files.find(({ path }) => path.includes(`submap_x0_z0_x${season}x`)).path)),
  );
  const [ground, road] = ['cluster000', 'cluster001'].map((name) =>
    files.find(({ path }) => path.includes(name)),
  );
  const buffer = Buffer.from(road.bytes);
  assert.ok(buffer.includes(summerHash));
  while (buffer.includes(summerHash)) buffer.set(winterHash, buffer.indexOf(summerHash));
  // The road sorts first by path, so file order alone would pick its map.
  [ground.bytes, road.bytes] = [new Uint8Array(buffer), ground.bytes];
  return new Map(files.map(({ path, bytes }) => [path.replaceAll('\\', '/'), bytes]));
}

for (const [name, files] of Object.entries({
  'a complete extraction': EXTRACTED,
  'an extraction without support files': filterFiles(/\.(pb|modelbin)$/),
  'swatches alone': filterFiles(/\.pb$/),
  'materials that name different maps': createConflictingFiles(),
})) {
  test(`readMaps equals readCell in every season, for ${name}`, async () => {
    const world = await openWorld(createMemoryDirectory(files), new ProblemLog());
    for (const season of SEASONS)
      assert.deepEqual(
        getPaths(await world.readMaps(CELL, season)),
        getPaths(await world.readCell(CELL, season)),
        season,
      );
  });
}

test('readMaps reads each model once for all seasons, concurrently or in turn, and no swatch', async () => {
  const directory = createMemoryDirectory(EXTRACTED);
  const world = await openWorld(directory, new ProblemLog());
  await Promise.all(SEASONS.map((season) => world.readMaps(CELL, season)));
  for (const season of SEASONS) await world.readMaps(CELL, season);
  const takeReadPaths = () =>
    directory.reads
      .splice(0)
      .map(({ path }) => path)
      .filter((path) => /\.(modelbin|pb)$/.test(path))
      .sort();
  const mapReads = takeReadPaths();
  for (const season of SEASONS) await world.readCell(CELL, season);
  const cellReads = takeReadPaths();
  assert.deepEqual(mapReads, [...new Set(cellReads)]);
  assert.ok(cellReads.length > 2 * mapReads.length);
});

test('readMaps does not cache a failed read, and one cancelled call does not affect another', async () => {
  const directory = createMemoryDirectory(EXTRACTED);
  let isFailing = true;
  const open = async (path) => {
    if (isFailing && path.endsWith('.modelbin')) throw new InputError('read failed');
    return directory.open(path);
  };
  const world = await openWorld({ ...directory, open }, new ProblemLog());
  await world.readMaps(CELL, 'autumn');
  isFailing = false;

  const controller = new AbortController();
  const [cancelled, other] = [
    world.readMaps(CELL, 'autumn', controller.signal),
    world.readMaps(CELL, 'autumn'),
  ];
  controller.abort();
  await assert.rejects(cancelled, { name: 'AbortError' });
  const result = await other;
  assert.ok(directory.reads.some(({ path }) => path.endsWith('.modelbin')));
  assert.deepEqual(getPaths(result), getPaths(await world.readCell(CELL, 'autumn')));
  await assert.rejects(world.readMaps({ i: 9, j: 9 }, 'summer'), /world has no cell 9,9/);
});

test('readMaps returns the replacements that are applied to a world', async () => {
  const log = new ProblemLog();
  const replacements = await openReplacements(createMemoryDirectory(filterFiles(/^submap.*xsummerx/)), log);
  const world = replacements.over(await openWorld(createMemoryDirectory(EXTRACTED), log));
  const { mainmap, submap } = (await world.readMaps(CELL, 'summer')).maps;
  assert.deepEqual(
    await Array.fromAsync([mainmap, submap], async ([ref]) => Boolean(await ref.findOverride())),
    [false, true],
  );
});
