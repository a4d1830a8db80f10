import assert from 'node:assert/strict';
import { appendFileSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { encode } from 'fast-png';
import sharp from 'sharp';
import { ProblemLog } from '../../core/io/errors.ts';
import { LEGENDS } from '../../core/shading/views.ts';
import { VtexStore } from '../../core/vtex/vtex-store.ts';
import { writeInstall } from '../../examples/writers/install.ts';
import { openDiskDirectory } from '../../loaders/io/node/disk-directory.ts';
import { bakeVtex } from '../../services/vtex/bake-vtex.ts';
import { assertClose } from '../support/checks.ts';
import { runFarfield } from '../support/command.ts';
import { createTemporaryDirectory, writeFiles } from '../support/files.ts';
import { measureErrors, renderTestShot } from '../support/images.ts';
import { sampleTestTexture } from '../support/stores.ts';
import { createDistantWorldFiles, createWorldFiles, paintRaster } from '../support/worlds.ts';

const cwd = createTemporaryDirectory();
const world = writeFiles(join(cwd, 'game'), writeInstall(createWorldFiles({ tiers: 4 })));
const runVtex = (...args) => runFarfield(['vtex', ...args], { cwd });
const baked = await runVtex('bake', 'game', '--tier', '4', '--out', 'far', '--json');
const farField = { vtex: join(cwd, 'far') };
const readFiles = (name) =>
  readdirSync(join(cwd, name)).map((file) => [file, readFileSync(join(cwd, name, file))]);

test('a bake is a valid store from its tier up, and passes the cross-check', async () => {
  assert.deepEqual(
    [baked.status, baked.json().tiles, baked.json().problems],
    [0, 4 * (64 + 16 + 4 + 1 + 1 + 1), []],
  );
  const { checked, broken, disagreements, missingLevels } = (
    await runVtex('verify', 'far', '--cross-check', '--json')
  ).json();
  assert.deepEqual([checked, broken, disagreements, missingLevels], [348, [], [], [0]]);
  assert.equal(readFileSync(join(cwd, 'far/static.vtex3'))[8], 16);

  const probe = async (terrain) =>
    (await runFarfield(['probe', terrain, '--at', '-100.1,7.4', '--json'], { cwd })).json()[0];
  const [original, stored] = [await probe('game'), await probe('far/terrain.farfield')];
  assertClose(
    [...stored.albedo, stored.roughness, ...stored.normal],
    [...original.albedo, original.roughness, ...original.normal],
    0.05,
  );
  assert.match(stored.texels.submap.path, /far\/submap at level 2/);
});

test('a render from the store is within a mean of 3/255 of the swatches, with no seam at tile or cell edges', async (t) => {
  // Cells meet at X = 0 and Z = 0, and tiles at 64 m from there.
  const map = { view: 'albedo', size: [400, 400], camera: { map: [-20, -20, 80, 80] } };
  const perspective = { size: [320, 200], camera: { position: [-60, 180, -150], target: [0, 120, 0] } };
  for (const shot of [perspective, map]) {
    const swatches = await renderTestShot({ ...shot, terrain: { world } });
    const tiles = await renderTestShot({ ...shot, terrain: { world, season: 'winter', farField } });
    const { mean } = measureErrors(tiles, swatches.at);
    t.diagnostic(`mean ${mean.toFixed(2)}/255`);
    assert.ok(mean > 0 && mean < 3 && tiles.problems.length === 0);
    if (shot !== map) continue;
    for (const isSeam of [
      (x) => x === 79 || x === 80,
      (_, y) => y === 319 || y === 320,
      (x) => x === 335 || x === 336,
      (_, y) => y === 63 || y === 64,
    ])
      assert.ok(measureErrors(tiles, (x, y) => isSeam(x, y) && swatches.at(x, y)).mean < 3);
  }
});

test('a baked store serves in the rings too, placed by its own file', async () => {
  const shot = { view: 'albedo', size: [200, 200], camera: { map: [200, 200, 300, 300] } };
  const summer = await renderTestShot({ ...shot, terrain: { world } });
  const rings = await renderTestShot({ ...shot, terrain: { world, season: 'winter', nearField: farField } });
  const winter = await renderTestShot({ ...shot, terrain: { world, season: 'winter' } });
  assert.ok(measureErrors(rings, summer.at).mean < 5 && measureErrors(winter, summer.at).mean > 15);
});

test('a broken tile of the far field is named, and drawn from its parent', async () => {
  const directory = writeFiles(createTemporaryDirectory(), new Map(readFiles('far')));
  const { position } = (await VtexStore.open(await openDiskDirectory(directory))).locateTile(
    { level: 1, x: 32, y: 31 },
    'row',
  );
  writeFileSync(
    join(directory, 'static.vtex1'),
    readFileSync(join(directory, 'static.vtex1')).with(position + 8, 99),
  );
  const shot = { view: 'albedo', size: [120, 120], camera: { map: [2, 2, 62, 62] } };
  const image = await renderTestShot({ ...shot, terrain: { world, farField: { vtex: directory } } });
  assert.match(image.problems[0].reason, /level 1, column 32, row 31\): mode 99/);
  assert.ok(
    measureErrors(image, (await renderTestShot({ ...shot, terrain: { world, tier: 3 } })).at).mean < 8,
  );
});

test('at a distance, a fully stored region is drawn from the store, and a partly stored one as its cells', async () => {
  const wide = writeFiles(join(cwd, 'wide'), writeInstall(createDistantWorldFiles(2)));
  await runVtex('bake', 'wide', '--cells', '0,0:4,3', '--tier', '1', '--out', 'wide-far');
  const shot = {
    terrain: { world: wide, farField: { vtex: join(cwd, 'wide-far') } },
    size: [384, 192],
    camera: { map: [-1024, -512, 5120, 2560] },
  };
  const tiers = await renderTestShot({ ...shot, view: 'tier' });
  // At 16 m a pixel, a region reads its tier 1, and a cell reads mips below its own.
  assertClose(
    [...tiers.at(120, 96), ...tiers.at(250, 96)],
    [1, 0].flatMap((tier) => [...Uint8Array.fromHex(LEGENDS.tier[tier].colour.slice(1))]),
    0,
  );
  const albedo = await renderTestShot({ ...shot, view: 'albedo' });
  assert.ok(
    measureErrors(albedo, (x, y) => x > 66 && x < 158 && y > 34 && y < 158 && albedo.at(x + 32, y)).mean < 2,
    "the store's cells repeat, and the region's own map does not",
  );
});

test('an interrupted bake does not open, and then resumes to the same bytes', async () => {
  const controller = new AbortController();
  const out = join(cwd, 'resumed');
  const onProgress = (done) => done > 100 && controller.abort();
  await assert.rejects(
    bakeVtex(out, { version: 1, world, season: 'summer', tier: 4 }, new ProblemLog(), {
      signal: controller.signal,
      onProgress,
    }),
    { name: 'AbortError' },
  );
  // Simulates a crash during the next part's two writes.
  appendFileSync(join(out, 'static.vtex1'), 'half a tile');
  appendFileSync(join(out, 'farfield-unfinished.jsonl'), '[[12');
  assert.match((await runVtex('info', 'resumed')).stderr, /resumed: the vtex is not finished/);
  writeFileSync(join(cwd, 'other.png'), encode(paintRaster(4, () => [0, 0, 0, 255])));
  assert.match(
    (await runVtex('pack', 'other.png', '--origin', '0,0', '--texel-metres', '1', '--out', 'resumed')).stderr,
    /holds an unfinished vtex bake/,
  );

  const { resumed, tiles } = (
    await runVtex('bake', 'game', '--tier', '4', '--out', 'resumed', '--json')
  ).json();
  assert.ok(resumed > 100 && resumed < tiles, `${resumed} of ${tiles}`);
  assert.deepEqual(readFiles('resumed'), readFiles('far'));
});

test('a bake writes neither over other files nor into the game', async () => {
  const before = readFiles('far');
  assert.match(
    (await runVtex('bake', 'game', '--tier', '1', '--out', 'far')).stderr,
    /far: the output directory is not empty/,
  );
  assert.match((await runVtex('bake', 'game', '--out', 'game/far')).stderr, /inside the game directory/);
  assert.deepEqual([readFiles('far'), readdirSync(world)], [before, ['media']]);
});

const IMAGE = paintRaster(301, (x, y) => sampleTestTexture(x, y).with(3, 255));

test('a packed image is drawn at its origin, and nowhere else', async () => {
  writeFileSync(join(cwd, 'mine.png'), encode(IMAGE));
  const { status, json } = await runVtex(
    'pack',
    'mine.png',
    '--origin',
    '-10,30',
    '--texel-metres',
    '1/16',
    '--out',
    'near',
    '--json',
  );
  assert.deepEqual([status, json().tiles, json().problems], [0, 9 + 4 + 5, []]);
  const shot = { view: 'albedo', size: [400, 400], camera: { map: [-12, 7, 13, 32] } };
  const image = await renderTestShot({ ...shot, terrain: { world, nearField: { vtex: join(cwd, 'near') } } });
  const far = await renderTestShot({ ...shot, terrain: { world } });
  const isInside = (x, y) => Math.min(x, y) >= 32 && Math.max(x, y) < 333;
  assert.ok(measureErrors(image, (x, y) => isInside(x, y) && sampleTestTexture(x - 32, y - 32)).mean < 5);
  assert.deepEqual(
    [measureErrors(image, (x, y) => !isInside(x, y) && far.at(x, y)).worst, image.problems],
    [0, []],
  );
});

test('an image packs identically from every file encoding, and a non-image is rejected', async () => {
  const grey = paintRaster(150, (x, y) => [...Array(3).fill(17 * ((x + 2 * y) % 16)), 255]);
  const createSharpImage = () => sharp(grey.data, { raw: { width: 150, height: 150, channels: 4 } });
  const encodings = [
    createSharpImage().png(),
    createSharpImage().removeAlpha().png({ progressive: true }),
    createSharpImage().png({ palette: true, colours: 16, dither: 0 }),
    createSharpImage().removeAlpha().toColourspace('b-w').png(),
    createSharpImage().toColourspace('rgb16').png(),
    createSharpImage().tiff({ compression: 'lzw' }),
  ];
  const levels = await Array.fromAsync(encodings, async (encoding, index) => {
    writeFileSync(join(cwd, 'form.img'), await encoding.toBuffer());
    await runVtex('pack', 'form.img', '--origin', '0,0', '--texel-metres', '0.1', '--out', `form-${index}`);
    return readFileSync(join(cwd, `form-${index}/static.vtex0`));
  });
  for (const [index, level] of levels.entries()) assert.ok(level.equals(levels[0]), `form ${index}`);

  writeFiles(cwd, { 'notes.png': 'no image' });
  const { status, stderr } = await runVtex(
    'pack',
    'notes.png',
    '--origin',
    '0,0',
    '--texel-metres',
    '0.1',
    '--out',
    'none',
  );
  assert.match(stderr, /notes\.png: cannot decode the file as an image/);
  assert.deepEqual([status, readdirSync(cwd).includes('none')], [2, false]);
});
