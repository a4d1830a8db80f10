import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { getTexel } from '../../core/codecs/raster.ts';
import { ProblemLog } from '../../core/io/errors.ts';
import { getLinearAlbedo } from '../../core/shading/far-field.ts';
import { getWeightedLayers, NearFieldComposer } from '../../core/world/near-field-composer.ts';
import { writeInstall } from '../../examples/writers/install.ts';
import { openWorld } from '../../loaders/world/open-world.ts';
import { assertClose } from '../support/checks.ts';
import { runFarfield } from '../support/command.ts';
import { createTemporaryDirectory, readFixture, writeFiles } from '../support/files.ts';
import {
  assertMatches,
  createFarFieldSampler,
  decodeScreenshot,
  getPointUnderPixel,
  renderTestShot,
  toSrgbBytes,
} from '../support/images.ts';
import { bundleApp, openApp } from '../support/library-page.ts';
import { createSplatFile, EXPECTED, LAYER_FILES } from '../support/near-field.ts';
import { createCliHelpers } from '../support/painting.ts';
import {
  createCentredVtex,
  createLevelTiles,
  createWorldFiles,
  getHillHeight,
  LEVEL_COLOURS,
} from '../support/worlds.ts';

// Cells -1,-1 and 0,-1 have a splat, and so do four at the far corner of a map of the real size.
const home = createTemporaryDirectory();
const world = writeFiles(
  join(home, 'game'),
  writeInstall([
    ...createWorldFiles(),
    ...createWorldFiles({ from: [-18, 20], side: 1 }),
    ...createWorldFiles({ from: [14, -22] }),
    ...LAYER_FILES,
    ...[
      [-1, -1],
      [0, -1],
      [14, -22],
      [15, -22],
      [14, -21],
      [15, -21],
    ].map((cell) => createSplatFile(cell)),
  ]),
);
const composer = new NearFieldComposer(
  (await openWorld(world, new ProblemLog())).getNearField(),
  'summer',
  1e8,
);
const sampleFarField = await createFarFieldSampler(world);
const getFarColour = (point) =>
  toSrgbBytes(getLinearAlbedo(sampleFarField(point).mainmap, sampleFarField(point).submap));

/** A map shot with one pixel for each texel of `ring`. */
async function renderRing(ring, [x, z], { view = 'albedo', ...terrain } = {}) {
  const halfWidth = 2 ** ring / 4;
  const map = [x - halfWidth, z - halfWidth, x + halfWidth, z + halfWidth];
  const image = await renderTestShot({
    terrain: { world, ...terrain },
    view,
    size: [128, 128],
    camera: { map },
  });
  return { ...image, getPoint: (column, row) => getPointUnderPixel(map, image, column, row) };
}

test("with no setting, the render equals the generator's image", async (t) => {
  const expected = decodeScreenshot(readFixture('near-field/ring-0.png'));
  const size = [expected.width, expected.height];
  const image = await renderTestShot({
    terrain: { world },
    view: 'albedo',
    size,
    camera: { map: EXPECTED.image.rectangle },
  });
  assertMatches(t, image, expected.at);
  assert.deepEqual(image.problems, []);
});

for (const ring of [0, 6]) {
  test(`ring ${ring} has no seam at a corner of four cells, 27 km from the virtual texture's origin`, async (t) => {
    const corner = [15 * 512, -21 * 512];
    const [column, row] = corner.map((metres) => (2 * metres) / 2 ** ring);
    const tiles = await Promise.all(
      [0, -1].flatMap((north) =>
        [-1, 0].map((east) => composer.composeTile(ring, column + east, row + north)),
      ),
    );
    assertMatches(t, await renderRing(ring, corner), (x, y) =>
      getTexel(tiles[(x >> 6) + 2 * (y >> 6)].albedo, (x + 64) & 127, (y + 64) & 127).slice(0, 3),
    );
  });
}

test('a cell without a splat shows the far field, and so does a near field that is off', async (t) => {
  const border = await renderRing(6, [-100, 0]);
  assertMatches(t, border, (x, y) => y < 64 && getFarColour(border.getPoint(x, y)));
  assert.deepEqual(border.nearField.composedCells.map(({ i, j }) => [i, j]).sort(), [
    [-1, -1],
    [0, -1],
  ]);
  const off = await renderRing(6, [-100, -100], { nearField: { enabled: false } });
  assertMatches(t, off, (x, y) => getFarColour(off.getPoint(x, y)));
});

test("a named vtex replaces the game's near field, unless the source says otherwise", async () => {
  const tiles = await createLevelTiles();
  const vtex = writeFiles(
    createTemporaryDirectory(),
    createCentredVtex(({ level }) => tiles[level]),
  );
  const getColour = async (nearField) => (await renderRing(6, [-20, -20], { nearField })).at(64, 64);
  const nearField = { vtex, origin: [-256, 256], order: 'row', border: 0 };
  assert.deepEqual(await getColour(nearField), LEVEL_COLOURS[6]);
  assert.deepEqual(await getColour({ ...nearField, source: 'game' }), await getColour(undefined));
});

test("the layer view shows each texel's heaviest layer in its legend colour", async (t) => {
  const image = await renderRing(4, [-165, -346], { view: 'layer' });
  const colours = new Map(
    image.legend.map(({ label, colour }) => [label, Uint8Array.fromHex(colour.slice(1))]),
  );
  const expected = await Array.fromAsync({ length: 128 * 128 }, async (_, index) => {
    if (index % 37 > 0) return undefined;
    const probe = await composer.probePoint(image.getPoint(index % 128, index >> 7), 4);
    return getWeightedLayers(probe)[0]?.name;
  });
  assert.ok(new Set(expected).size > 4);
  assert.equal(new Set(image.legend.map(({ colour }) => colour)).size, image.legend.length);
  assertMatches(t, image, (x, y) => colours.get(expected[128 * y + x]));
});

test('a small GPU budget narrows the rings, and says so', async (t) => {
  const [narrow, full] = [
    await renderRing(2, [-165, -346], { budget: { gpuMegabytes: 80 } }),
    await renderRing(2, [-165, -346]),
  ];
  assert.match(
    narrow.problems[0].reason,
    /rings of 2048 texels do not fit budget\.gpuMegabytes, so they have 1024/,
  );
  assertMatches(t, narrow, full.at);
});

test('the image is the same after a change of view, a move, and a lost context', async (t) => {
  const listing = join(home, 'game.listing.json');
  await runFarfield(['info', world, '--write-listing', listing]);
  const terrain = {
    version: 1,
    world: 'game',
    cells: [
      [-1, -1],
      [0, 0],
    ],
    nearField: { rings: { texels: 256 } },
  };
  const { page, snap } = await openApp(t, writeFiles(await bundleApp(home), { 'terrain.farfield': terrain }));
  const lookDown = (x, z) => snap([x, getHillHeight(x, z) + 2, z], [x, getHillHeight(x, z), z + 1]);
  await page.evaluate('load().then(() => {})');
  const first = await lookDown(-165, -346);

  // Cell 0,0 has no splat, so any tile left over from before would show there.
  await page.evaluate('terrain.view = "layer"');
  assert.notDeepEqual((await lookDown(-165, -346)).at(80, 60), first.at(80, 60));
  assertMatches(t, await lookDown(200, 200), () => [0x5c, 0x60, 0x68]);
  await page.evaluate('terrain.view = "albedo"');
  assertMatches(t, await lookDown(-165, -346), first.at);
  await page.evaluate('loseContext()');
  assertMatches(t, await lookDown(-165, -346), first.at);
  await page.evaluate('terrain.dispose()');
  assert.equal(await page.evaluate('workers.size'), 0);
});

test("compare scores near ground that comes from the game's files, and no other", async () => {
  const shot = {
    version: 1,
    view: 'albedo',
    size: [64, 64],
    camera: { map: [-116, -16, -84, 16] },
    screenshot: 'game.png',
  };
  writeFiles(home, {
    'near.shot.json': { ...shot, screenshot: undefined, terrain: { world } },
    'on.shot.json': { ...shot, terrain: { world } },
    'off.shot.json': { ...shot, terrain: { world, nearField: { enabled: false } } },
  });
  await runFarfield(['render', 'near.shot.json', '--out', 'game.png'], { cwd: home });
  const result = await runFarfield(
    ['compare', 'on.shot.json', 'off.shot.json', '--out', 'report', '--json'],
    {
      cwd: home,
    },
  );
  const [on, off] = result.json().shots;
  // The southern half is in a cell with a splat, less one row at its edge.
  assert.deepEqual([on.scored, on.raw.flip], [31 / 64, 0]);
  assert.match(off.error, /no pixel is left to score/);
});

const PAINT = [70, 48, 36];
const getRegionMean = ({ at }, left, top, size) => {
  const pixels = Array.from({ length: size * size }, (_, index) =>
    at(left + (index % size), top + Math.floor(index / size)),
  );
  return PAINT.map((_, channel) => pixels.reduce((sum, pixel) => sum + pixel[channel], 0) / pixels.length);
};
const fillRule = {
  version: 1,
  cells: [
    [-1, -1],
    [-1, -1],
  ],
  apply: { fill: `#${Uint8Array.from(PAINT).toHex()}` },
};

/** Builds `mod` and `mod.zip` in `home`, which fill cell -1,-1. */
async function buildPaintedMod() {
  writeFiles(home, { 'fill.rule.json': fillRule });
  const { run } = createCliHelpers(home);
  await run('repaint', world, '--rule', 'fill.rule.json', '--out', 'mod');
  await run('mod', 'pack', 'mod', '--out', 'mod.zip');
}

test('paint has no step from ring 6 into the far field', async (t) => {
  await buildPaintedMod();
  // Ring 6 ends at X = -448, in the middle of the image.
  const image = await renderRing(7, [-448, -464], {
    replacements: join(home, 'mod'),
    nearField: { rings: { centre: [-704, -464] } },
  });
  const means = [0, 32, 64, 96].map((left) => getRegionMean(image, left, 48, 32));
  t.diagnostic(JSON.stringify(means));
  for (const mean of means) assertClose(mean, PAINT, 4);
  const countColours = (left) =>
    new Set(Array.from({ length: 32 }, (_, x) => String(image.at(left + x, 64)))).size;
  assert.ok(countColours(0) > 2 * countColours(96), 'only the near field has detail');
});

test('replace refills the rings, and restores them', async (t) => {
  await buildPaintedMod();
  await runFarfield(['info', world, '--write-listing', join(home, 'game.listing.json')]);
  const terrain = {
    version: 1,
    world: 'game',
    cells: [
      [-1, -1],
      [0, -1],
    ],
    nearField: { rings: { texels: 256 } },
  };
  const { page, snap } = await openApp(t, writeFiles(await bundleApp(home), { 'terrain.farfield': terrain }));
  // The west of the image is in the painted cell, and the east in cell 0,-1.
  const lookDown = () => snap([0, getHillHeight(0, -464) + 8, -464], [0, getHillHeight(0, -464), -463.9]);
  await page.evaluate('load().then(() => {})');
  const shipped = await lookDown();
  await page.evaluate('terrain.replace("mod.zip")');
  assert.equal(await page.evaluate('terrain.ringStatistics.pending'), 0);
  const painted = await lookDown();
  assert.ok(getRegionMean(shipped, 0, 30, 60)[1] - getRegionMean(painted, 0, 30, 60)[1] > 20);
  assert.deepEqual(getRegionMean(painted, 100, 30, 60), getRegionMean(shipped, 100, 30, 60));
  await page.evaluate(
    'Promise.all([terrain.replace(undefined), terrain.replace("mod.zip"), terrain.replace(undefined)])',
  );
  assertMatches(t, await lookDown(), shipped.at);
});
