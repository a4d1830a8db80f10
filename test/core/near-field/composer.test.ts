import assert from 'node:assert/strict';
import { test } from 'node:test';
import * as fc from 'fast-check';
import { getTexel } from '../../../core/codecs/raster.ts';
import { parseSplat } from '../../../core/games/forza/splat.ts';
import { encodeSrgbByte } from '../../../core/image/srgb.ts';
import { describeProblem, ProblemLog } from '../../../core/io/errors.ts';
import { NearFieldComposer } from '../../../core/world/near-field-composer.ts';
import { SplatVersions } from '../../../core/world/splat-versions.ts';
import { writeInstall } from '../../../examples/writers/install.ts';
import { openWorld } from '../../../loaders/world/open-world.ts';
import { assertClose, checkProperty } from '../../support/checks.ts';
import { createMemoryDirectory } from '../../support/files.ts';
import { createSplatFile, EXPECTED, LAYER_FILES, SPLAT_BYTES } from '../../support/near-field.ts';
import { createWorldFiles } from '../../support/worlds.ts';

const FAR_FIELD_FILES = createWorldFiles();
const FILES = [...FAR_FIELD_FILES, ...LAYER_FILES, createSplatFile([-1, -1])];
const POINT = [-165, -346];

async function openComposer(files, { season = 'summer', cacheBytes = 64e6 } = {}) {
  const log = new ProblemLog();
  const world = await openWorld(
    createMemoryDirectory(files instanceof Map ? files : writeInstall(files)),
    log,
  );
  const composer = new NearFieldComposer(world.getNearField(), season, cacheBytes);
  return { composer, getMessages: () => log.all.map(describeProblem).join('\n') };
}

for (const [form, files] of [
  ['archives', FILES],
  [
    'extracted files in one directory, in upper case',
    new Map(FILES.map(({ path, bytes }) => [path.split('\\').at(-1).toUpperCase(), bytes])),
  ],
]) {
  test(`probes give the generator's layers, weights and colours, from ${form}`, async () => {
    const { composer } = await openComposer(files);
    assert.equal(EXPECTED.probes.length, 20);
    for (const { where, x, z, ring, albedo, layers } of EXPECTED.probes) {
      const probe = await composer.probePoint([x, z], ring);
      assert.deepEqual(
        probe.layers.map(({ name }) => name),
        layers.map(({ name }) => name),
      );
      assertClose(
        probe.layers.map(({ weight }) => weight),
        layers.map(({ weight }) => weight),
        1e-6,
        where,
      );
      assertClose(probe.albedo, albedo, 0.01, where);
    }
  });
}

test('every texel of a tile equals the probe of that texel, within a cache that is too small', async () => {
  const { composer } = await openComposer(FILES, { cacheBytes: 1.5e6 });
  const coordinate = fc.noBias(fc.integer({ min: -512 * 256, max: -1 }));
  await checkProperty(
    fc.asyncProperty(fc.nat(6), coordinate, coordinate, async (ring, east, north) => {
      const [x, z] = [east >> ring, north >> ring];
      const { albedo } = await composer.composeTile(ring, x >> 7, z >> 7);
      const probe = await composer.probePoint([east / 256, north / 256], ring);
      assertClose(getTexel(albedo, x & 127, 127 - (z & 127)), [...probe.albedo.map(encodeSrgbByte), 255], 1);
      assert.ok(composer.cachedBytes <= 1.5e6);
    }),
    150,
  );
});

test('a world without splat files has no near field', async () => {
  const world = await openWorld(
    createMemoryDirectory(writeInstall([...FAR_FIELD_FILES, ...LAYER_FILES])),
    new ProblemLog(),
  );
  assert.equal(world.getNearField(), undefined);
});

test('a missing season takes the splat of one with the same far-field maps, and otherwise has none', async () => {
  // Spring shows summer's maps, and winter has its own.
  const [summer, spring, winter] = await Promise.all(
    ['summer', 'spring', 'winter'].map((season) => openComposer(FILES, { season })),
  );
  assert.deepEqual(await spring.composer.probePoint(POINT, 2), await summer.composer.probePoint(POINT, 2));
  assert.equal(await winter.composer.probePoint(POINT, 2), undefined);
  assert.match(winter.getMessages(), /cell -1,-1: no splat file for winter/);
});

test('a damaged splat costs only its cell, and is named', async () => {
  const damaged = createSplatFile([0, -1], 'summer', SPLAT_BYTES.subarray(0, 400_000));
  const { composer, getMessages } = await openComposer([
    ...FILES,
    damaged,
    createSplatFile([0, -1], 'spring'),
  ]);
  assert.equal(await composer.composeTile(6, 0, -1), undefined);
  assert.equal(getTexel((await composer.composeTile(6, -1, -1)).albedo, 127, 0)[3], 255);
  assert.match(getMessages(), /^Skipped: .*autoterrain_x0_z-1023_summer\.mtxmoddxt: truncated/);
});

test('a damaged or missing layer costs only the rings and ground that use it, and is named', async () => {
  const files = FILES.filter(({ path }) => !path.endsWith('cst_sand_flat_g_height_chain.hqdxt')).map(
    (file) =>
      file.path.endsWith('cst_sand_flat_g_diffuse_top.dxt')
        ? { ...file, bytes: file.bytes.subarray(0, 999) }
        : file,
  );
  const { composer, getMessages } = await openComposer(files);
  const { x, z, ring, albedo } = EXPECTED.probes.find(({ where }) => where === '1-layer tile');
  assert.equal((await composer.probePoint(POINT, 1)).albedo, null);
  assert.equal((await composer.probePoint(POINT, 2)).albedo.length, 3);
  assertClose((await composer.probePoint([x, z], ring)).albedo, albedo, 0.01);
  assert.match(getMessages(), /Skipped: .*cst_sand_flat_g_diffuse_top\.dxt: /);
  assert.match(getMessages(), /Missing: cst_sand_flat_g_height_chain\.hqdxt: /);
});

test('a change to one modulate block marks only the squares that can sample it', () => {
  const [cell, versions] = [{ i: -1, j: 2 }, new SplatVersions()];
  const [shipped, painted] = [SPLAT_BYTES, SPLAT_BYTES.slice()].map(parseSplat);
  // Texels 64 to 67 from the west, and 0 to 3 from the north.
  painted.modulateMap.data[16 * 8] ^= 0xff;
  const listChangedSquares = (splat) => {
    const isChanged = versions.replaceVersions(cell, splat);
    const corners = Array.from({ length: 256 }, (_, index) => [
      -512 + 32 * (index % 16),
      1024 + 32 * (index >> 4),
    ]);
    return corners.filter((corner) => isChanged(corner, 32)).map(String);
  };
  versions.addVersion(cell, shipped);
  const expected = [1472, 1504].flatMap((z) => [-512, -480, -448].map((x) => `${x},${z}`));
  assert.deepEqual(listChangedSquares(painted), expected);
  assert.deepEqual(listChangedSquares(painted), []);
  assert.equal(listChangedSquares(undefined).length, 256);
});
