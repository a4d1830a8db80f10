import assert from 'node:assert/strict';
import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { build } from 'esbuild';
import { VtexStore } from '../../core/vtex/vtex-store.ts';
import { getTileContentKey, listAddressesAround, paintTile } from '../../examples/island/near-field.ts';
import { openDiskDirectory } from '../../loaders/io/node/disk-directory.ts';
import { assertAgreesWithLzmaJs } from '../support/checks.ts';
import { runFarfield, startView } from '../support/command.ts';
import { createTemporaryDirectory, ROOT } from '../support/files.ts';
import { decodeScreenshot } from '../support/images.ts';
import { openApp, openPage } from '../support/library-page.ts';

const cwd = createTemporaryDirectory();
const options = { cwd, env: { ...process.env, FARFIELD_CACHE: createTemporaryDirectory() } };
const runOnIsland = (...args) => runFarfield(args, options);
const generated = await runOnIsland('example', '--out', 'island');
const ADDRESSES = [...listAddressesAround([259, 256])];

const isGreen = ([red, green, blue]) => green > red && green > blue + 20;
const isBlue = ([red, , blue]) => blue > red + 30;

test('the island is generated once, and the real readers report no errors', async () => {
  assert.match(generated.stderr, /Making the example island/);
  assert.deepEqual(
    await runOnIsland('example', '--out', 'again').then(({ status, stderr }) => [status, stderr]),
    [0, ''],
  );
  const { cells, seasons, tiers, problems } = (
    await runOnIsland('info', 'island/game', '--verify', '--json')
  ).json();
  assert.deepEqual([cells.length, seasons, tiers, problems], [9, ['summer', 'winter'], [1, 2, 3, 4, 5], []]);
});

test('the summer shot fills all seven rings, and shows sky, sea and fields', async () => {
  const { residentTiles, problems } = (
    await runOnIsland('render', 'island/summer.shot.json', '--out', 'first.png', '--json')
  ).json();
  assert.deepEqual([residentTiles, problems], [[324, 324, 306, 306, 306, 306, 324], []]);
  const image = decodeScreenshot(readFileSync(join(cwd, 'first.png')));
  assert.ok(isBlue(image.at(800, 30)) && isBlue(image.at(500, 130)) && isGreen(image.at(150, 330)));
});

async function probeGrid(season, ring, [west, south], spacing) {
  const points = Array.from({ length: 400 }, (_, index) => [
    '--at',
    `${west + spacing * (index % 20)},${south + spacing * Math.floor(index / 20)}`,
  ]);
  const args = ['--season', season, '--ring', `${ring}`, '--json', ...points.flat()];
  return (await runOnIsland('probe', 'island/game', ...args)).json();
}

function assertSimilarMeans(actualColours, expectedColours, description) {
  for (const channel of [0, 1, 2]) {
    const [actual, expected] = [actualColours, expectedColours].map(
      (colours) => colours.reduce((sum, colour) => sum + colour[channel], 0) / colours.length,
    );
    assert.ok(Math.abs(actual / expected - 1) < 0.08, `${description}: ${actual}; expected ${expected}`);
  }
}

test('ring 6 has the mean colour of the far field in both seasons', async () => {
  for (const season of ['summer', 'winter']) {
    const probes = await probeGrid(season, 6, [-150, -150], 45.3);
    const [near, far] = [probes.map(({ near }) => near.albedo), probes.map(({ albedo }) => albedo)];
    assertSimilarMeans(near, far, season);
    assert.ok(new Set(probes.map(({ near }) => near.layers[0].name)).size >= 8);
  }
});

test('the near, middle and far records of a pasture have the same mean colour', async () => {
  const [near, middle, far] = await Array.fromAsync([2, 3, 6], async (ring) =>
    (await probeGrid('summer', ring, [266, 240], 1.37)).map(({ near }) => near.albedo),
  );
  assertSimilarMeans(near, far, 'ring 2');
  assertSimilarMeans(middle, far, 'ring 3');
});

test('a few hundred LZMA tiles serve all index rows, and each stream agrees with lzma-js', async () => {
  const store = await VtexStore.open(await openDiskDirectory(join(cwd, 'island/vt-summer')));
  const distinct = new Map(
    ADDRESSES.map((address) => store.locateTile(address, 'row')).map((tile) => [
      `${tile.file.name} ${tile.position}`,
      tile,
    ]),
  );
  assert.ok(
    distinct.size > 100 && distinct.size < 700 && ADDRESSES.length > 20_000,
    `${distinct.size} for ${ADDRESSES.length}`,
  );
  for (const tile of distinct.values()) assert.equal(assertAgreesWithLzmaJs(await store.read(tile)), 3);
});

test('tiles with the same content key have the same texels', () => {
  const groups = [...Map.groupBy(ADDRESSES, getTileContentKey).values()].filter(
    (group, index) => group.length > 1 && index % 3 === 0,
  );
  assert.ok(groups.length > 50);
  for (const group of groups) {
    const [first, last] = [group[0], group.at(-1)].map((address) => paintTile(address, 'summer').data);
    assert.ok(
      first.every((value, index) => Math.abs(value - last[index]) <= 1),
      JSON.stringify([group[0], group.at(-1)]),
    );
  }
});

test('view with no world opens the island', async (t) => {
  const page = await openPage(t, await startView(t, ['--port', '0', '--season', 'winter'], options));
  await page.getByText('X 259, Y 180, Z 256').waitFor();
  assert.equal(await page.title(), 'Example island - Farfield');
  await page.getByRole('tab', { name: 'Display' }).click();
  assert.equal(await page.getByLabel('Season').locator('option:checked').textContent(), 'winter');
});

test('the plain page draws the island', { timeout: 240_000 }, async (t) => {
  const source = join(ROOT, 'examples/plain-page');
  cpSync(join(source, 'index.html'), join(cwd, 'index.html'));
  await build({
    entryPoints: [join(source, 'main.ts')],
    bundle: true,
    format: 'esm',
    outdir: cwd,
    tsconfigRaw: {},
  });
  await runOnIsland('info', 'island/game', '--write-listing', 'island/game.listing.json');
  const { page } = await openApp(t, cwd);
  let image = null;
  do image = decodeScreenshot(await page.screenshot({ timeout: 120_000 }));
  while (
    !t.signal.aborted &&
    !Array.from({ length: 60 }, (_, index) => image.at(10 * index, 300)).some(isGreen)
  );
  assert.ok(isBlue(image.at(320, 5)));
});
