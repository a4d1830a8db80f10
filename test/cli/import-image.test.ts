import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import sharp from 'sharp';
import { getTexel } from '../../core/codecs/raster.ts';
import { srgbToLinear } from '../../core/image/srgb.ts';
import { ProblemLog } from '../../core/io/errors.ts';
import { writeInstall } from '../../examples/writers/install.ts';
import { readImageFile } from '../../loaders/io/node/image-file.ts';
import { openWorld } from '../../loaders/world/open-world.ts';
import { importImage } from '../../services/mod/import-image.ts';
import { assertClose } from '../support/checks.ts';
import { createTemporaryDirectory, writeFiles } from '../support/files.ts';
import {
  encodeFixedPoint,
  encodePsd,
  encodeTaggedPng,
  encodeTga,
  openWithSharp,
} from '../support/image-formats.ts';
import { createCliHelpers, getPhotographColour, RED } from '../support/painting.ts';
import { createWorldFiles, paintRaster } from '../support/worlds.ts';

const cwd = createTemporaryDirectory();
const getPath = (name) => join(cwd, name);
writeFiles(getPath('game'), writeInstall(createWorldFiles({ tiers: 3 })));
const { run } = createCliHelpers(cwd);
const world = await openWorld(getPath('game'), new ProblemLog());
await run('export', 'game', '--cells', '0,0', '--out', 'ground.png');
const ground = await readImageFile(getPath('ground.png'));

const SQUARE_AREA = 100 * 100;
const TRANSPARENT = [0, 0, 0, 0];
const isInSquare = (x, y) => Math.min(x, y) >= 100 && Math.max(x, y) < 200;
const getGround = (x, y) => getTexel(ground, x, y);
/** Each function returns RGBA for x and y. */
const paintSquare = (getInside, getOutside) =>
  paintRaster(512, (x, y) => (isInSquare(x, y) ? getInside : getOutside)(x, y));
const getOpaqueRed = () => [...RED, 255];
const flattened = paintSquare(getOpaqueRed, getGround);
const layer = paintSquare(
  () => [0, 0, 0, 26],
  () => TRANSPARENT,
);

async function importBytes(bytes, { name = 'painted.png', from = 'ground.json', source = world } = {}) {
  writeFileSync(getPath(name), await bytes);
  const log = new ProblemLog();
  const imported = await importImage(source, getPath(name), { from: getPath(from) }, log);
  const { width, values, coverage = [] } = imported.edit ?? {};
  return {
    ...imported,
    messages: log.all.map(({ reason }) => reason).join('\n'),
    coveredCount: coverage.filter(Boolean).length,
    getPaint: (x, y) => [...values.subarray(4 * (y * width + x)).subarray(0, 3), coverage[y * width + x]],
  };
}
const importRaster = (raster, options) => importBytes(encodeTaggedPng(raster), options);

test('a layer keeps its own colour and alpha, in each format', async () => {
  for (const [name, bytes] of [
    ['a.png', encodeTaggedPng(layer)],
    ['a.tga', encodeTga(layer)],
    ['a.webp', openWithSharp(layer).webp().toBuffer()],
  ]) {
    const { getPaint, coveredCount, gameArtFraction } = await importBytes(bytes, { name });
    assert.deepEqual(
      [getPaint(150, 150), coveredCount, gameArtFraction],
      [[0, 0, 0, 26], SQUARE_AREA, 0],
      name,
    );
  }
});

test('a change of 1/255 is paint, unless a colour conversion could have caused it', async () => {
  const graded = paintSquare((x, y) => getGround(x, y).with(1, getGround(x, y)[1] + 1), getGround);
  for (const bytes of [
    encodeTaggedPng(graded),
    openWithSharp(graded).withIccProfile('srgb').png().toBuffer(),
    openWithSharp(graded).webp({ lossless: true, effort: 0 }).toBuffer(),
  ])
    assert.equal((await importBytes(bytes)).coveredCount, SQUARE_AREA);

  const data = flattened.data.map((value) => Math.round(255 * srgbToLinear(value / 255)));
  const linear = await importBytes(encodeTaggedPng({ ...flattened, data }, { gAMA: encodeFixedPoint(1) }));
  assert.equal(linear.coveredCount, SQUARE_AREA);
  assertClose(linear.getPaint(150, 150), getOpaqueRed(), 2);
  const wideGamut = await importBytes(openWithSharp(flattened).withIccProfile('p3').png().toBuffer());
  assert.deepEqual([wideGamut.coveredCount, wideGamut.messages, linear.messages], [SQUARE_AREA, '', '']);
});

test('diff compares colours, not stored values', async () => {
  const data = Uint16Array.from(ground.data, (value) => Math.round(65_535 * srgbToLinear(value / 255)));
  writeFileSync(getPath('linear.png'), encodeTaggedPng({ ...ground, data }, { gAMA: encodeFixedPoint(1) }));
  assert.deepEqual(
    await run('diff', 'ground.png', 'linear.png'),
    await run('diff', 'ground.png', 'ground.png'),
  );
});

test('erased pixels do not make the ground paint, and a chance match leaves no pinhole', async () => {
  const getErasedGround = (x, y) => getGround(x, y).with(3, x % 64 < 2 ? 100 * (x % 64) : 255);
  assert.equal((await importRaster(paintRaster(512, getErasedGround))).edit, undefined);
  const getRedWithMatch = (x, y) => (x === 150 && y === 150 ? getGround(x, y) : getOpaqueRed());
  for (const getOutside of [getErasedGround, () => TRANSPARENT]) {
    const image = paintSquare(getRedWithMatch, getOutside);
    assert.equal((await importRaster(image)).coveredCount, SQUARE_AREA);
  }
});

test('lossy ground is rejected, even when it is saved again as a PNG', async () => {
  for (const format of ['jpeg', 'webp'])
    await assert.rejects(
      importBytes(openWithSharp(flattened)[format]().toBuffer()),
      /painted\.png: image is flattened and in a lossy format/,
    );
  const resave = async (image) =>
    sharp(await image.toBuffer())
      .png()
      .toBuffer();
  for (const quality of [60, 90, 95])
    await assert.rejects(
      importBytes(resave(openWithSharp(flattened).jpeg({ quality }))),
      /has been through lossy compression/,
      `quality ${quality}`,
    );
  assert.match((await importBytes(resave(openWithSharp(flattened).webp()))).messages, /only by noise/);
});

test('filters and a pasted JPEG photograph are paint', async () => {
  const photograph = paintRaster(512, (x, y) => [...getPhotographColour(x, y), 255]);
  const decoded = {
    ...ground,
    data: await sharp(await openWithSharp(photograph).jpeg().toBuffer())
      .ensureAlpha()
      .raw()
      .toBuffer(),
  };
  const pasted = await importRaster(paintSquare((x, y) => getTexel(decoded, x, y), getGround));
  assert.equal(pasted.coveredCount, SQUARE_AREA);
  for (const image of [openWithSharp(ground).blur(1), openWithSharp(ground).sharpen()])
    assert.ok((await importBytes(image.png().toBuffer())).coveredCount > SQUARE_AREA);
});

test("gameArtFraction tells a graded copy of the ground from the painter's own work", async () => {
  const getTinted = (x, y) =>
    getGround(x, y).map((value, channel) => 0.6 * value + 0.4 * getOpaqueRed()[channel] + 0.5);
  for (const [getInside, expected] of [
    [getTinted, 1],
    [getOpaqueRed, 0],
    [(x, y) => [...getPhotographColour(x, y), 255], 0],
    [(x, y) => (x < 150 ? getTinted(x, y) : getOpaqueRed()), 0.5],
  ])
    for (const getOutside of [getGround, () => TRANSPARENT])
      assertClose((await importRaster(paintSquare(getInside, getOutside))).gameArtFraction, expected, 0.1);
});

test('a PSD gives the layers above its ground, or else its flattened image', async () => {
  const groundLayer = { name: 'Ground', imageData: ground };
  const guide = { name: 'Guide: roads', imageData: paintRaster(512, () => [255, 255, 0, 99]) };
  const paint = { name: 'Paint', imageData: layer };
  const dab = { name: 'Dab', left: -10, top: 500, opacity: 0.6, imageData: paintRaster(20, getOpaqueRed) };
  const mask = { left: 0, top: 500, defaultColor: 255, imageData: paintRaster(4, () => [0, 0, 0, 255]) };
  const importPsd = (...layers) => importBytes(encodePsd(flattened, layers), { name: 'a.psd' });

  const group = {
    name: 'Group',
    children: [
      { ...dab, mask },
      { ...guide, name: 'Hidden', hidden: true },
    ],
  };
  const layered = await importPsd(groundLayer, guide, paint, group);
  assert.deepEqual(
    [layered.getPaint(150, 150), layered.getPaint(5, 505), layered.coveredCount],
    [[0, 0, 0, 26], [...RED, 153], SQUARE_AREA + 10 * 12 - 4 * 4],
  );
  assert.equal((await importPsd(groundLayer, guide, { name: 'Paint' })).edit, undefined);

  const multiplied = { ...paint, blendMode: 'multiply' };
  for (const layers of [
    [paint],
    [groundLayer, { ...guide, hidden: true }, multiplied],
    [{ ...groundLayer, imageData: flattened }, paint],
  ])
    assert.deepEqual((await importPsd(...layers)).getPaint(150, 150), getOpaqueRed());
  await assert.rejects(importPsd(groundLayer, guide, multiplied), /a\.psd: layer "Guide: roads" is visible/);
});

test('a raw map is rejected if its alpha was dropped or premultiplied', async () => {
  await run('export', 'game', '--cells', '0,0', '--map', 'mainmap', '--out', 'raw.png');
  const raw = await readImageFile(getPath('raw.png'), true);
  const options = { from: 'raw.json' };
  const importColours = (mapValue) =>
    importRaster(
      {
        ...raw,
        data: raw.data.map((value, offset) =>
          offset % 4 === 3 ? value : mapValue(value, raw.data[offset | 3]),
        ),
      },
      options,
    );
  const premultiply = (value, alpha) => Math.round((value * alpha) / 255);
  await assert.rejects(
    importBytes(openWithSharp(raw).removeAlpha().png().toBuffer(), options),
    /alpha channel was dropped/,
  );
  await assert.rejects(importColours(premultiply), /premultiplied/);
  await assert.rejects(
    importColours((value, alpha) => Math.round((255 * premultiply(value, alpha)) / alpha)),
    /premultiplied/,
  );
  assert.equal((await importColours((value) => value + 1)).coveredCount, 512 * 512);
});

test('only the cells under paint are read, and a version 1 sidecar gives the same edit', async () => {
  await run('export', 'game', '--cells', '-1,-1:0,0', '--out', 'region.png');
  const region = await readImageFile(getPath('region.png'));
  for (const pixel of [0, 1024 * 1024 - 1]) region.data.set(RED, 4 * pixel);
  const readCells = [];
  const source = new Proxy(world, {
    get(target, key) {
      if (key !== 'readMaps') return target[key];
      return (id, season) => {
        readCells.push(`${id.i},${id.j}`);
        return target.readMaps(id, season);
      };
    },
  });
  const current = await importRaster(region, { from: 'region.json', source });
  assert.deepEqual([readCells, current.coveredCount], [['-1,0', '0,-1'], 2]);

  const { id, checksums, ...fields } = JSON.parse(readFileSync(getPath('region.json'), 'utf8'));
  writeFileSync(getPath('old.json'), JSON.stringify({ ...fields, version: 1 }));
  const migrated = await importRaster(region, { from: 'old.json' });
  assert.deepEqual([current.exportId, migrated.exportId, checksums.length], [id, undefined, 16]);
  assert.deepEqual(migrated.edit, current.edit);
});
