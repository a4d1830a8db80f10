import assert from 'node:assert/strict';
import { cpSync, existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { NodeIO } from '@gltf-transform/core';
import { decode, encode } from 'fast-png';
import sharp from 'sharp';
import { parseDds, writeDds } from '../../core/codecs/dds.ts';
import { decodeRaster, getTexel } from '../../core/codecs/raster.ts';
import { parseSwatch } from '../../core/games/forza/swatch.ts';
import { writeInstall } from '../../examples/writers/install.ts';
import { assertClose } from '../support/checks.ts';
import { runFarfield } from '../support/command.ts';
import { createTemporaryDirectory, writeFiles } from '../support/files.ts';
import { renderTestShot } from '../support/images.ts';
import { createCliHelpers, hashDirectory, RED } from '../support/painting.ts';
import { createDistantWorldFiles, createWorldFiles, paintRaster } from '../support/worlds.ts';

const cwd = createTemporaryDirectory();
const getPath = (...parts) => join(cwd, ...parts);
const files = createWorldFiles({ tiers: 3 });
writeFiles(getPath('game'), writeInstall(files));
const { run, refuses, exported, colourAt } = createCliHelpers(cwd);
const repaint = (image, out, ...options) => run('repaint', 'game', image, '--out', out, ...options);
const hashSwatches = (mod) => hashDirectory(getPath(mod, 'tracks'));
const BLUE = [30, 60, 220];
/** A rectangle in the 512 pixel export of cell 0,0, and the world position of its centre. */
const [SQUARE, CENTRE] = [[100, 100, 100, 100], '150,362'];

test('an unedited export writes no swatch, and the tenth save equals the first', async () => {
  const paint = await exported('game', '0,0', 'a.png');
  assert.deepEqual((await repaint('a.png', 'a')).files, []);
  paint(SQUARE);
  const first = await repaint('a.png', 'a');
  assert.deepEqual([first.files.length, first.sharedWith], [5, ['spring', 'autumn']]);
  const savedHashes = hashDirectory(getPath('a'));
  for (let save = 2; save <= 10; save++) await repaint('a.png', 'a');
  assert.deepEqual(hashDirectory(getPath('a')), savedHashes);
  for (const tier of ['1', '2', '3'])
    assertClose(await colourAt('game', CENTRE, '--with', 'a', '--tier', tier), RED, 2);

  for (const name of first.files) {
    const bytes = new Uint8Array(readFileSync(getPath('a', name)));
    const original = files.find(({ path }) => path === name.replaceAll('/', '\\')).bytes;
    const { width, container } = parseSwatch(original);
    const isPainted = (offset) => {
      const block = (offset - container.dataOffset) >> 4;
      const blockCoordinates = [block % (width / 4), Math.floor(block / (width / 4))];
      return (
        block >= 0 &&
        blockCoordinates.every(
          (index) => 4 * index + 4 > (100 * width) / 512 && 4 * index < (200 * width) / 512,
        )
      );
    };
    assert.equal(bytes.length, original.length);
    assert.ok(
      bytes.every((byte, offset) => byte === original[offset] || isPainted(offset)),
      name,
    );
  }
});

test('two edits in a cell both apply, erasing one keeps the other, and the edits alone rebuild the mod', async () => {
  const [paintFirst, paintSecond] = [
    await exported('game', '0,0', 'b1.png'),
    await exported('game', '0,0', 'b2.png'),
  ];
  paintFirst(SQUARE);
  await repaint('b1.png', 'b');
  const firstEditHashes = hashSwatches('b');

  paintSecond([0, 300, 50, 50], () => BLUE);
  await repaint('b2.png', 'b');
  assertClose(await colourAt('game', CENTRE, '--with', 'b'), RED, 2);
  assertClose(await colourAt('game', '25,187', '--with', 'b'), BLUE, 2);

  const bothEditHashes = hashSwatches('b');
  rmSync(getPath('b/tracks'), { recursive: true });
  await run('repaint', 'game', '--out', 'b');
  assert.deepEqual(hashSwatches('b'), bothEditHashes);

  writeFiles(getPath('b'), { 'tracks/notes.txt': 'mine' });
  paintSecond();
  assert.ok((await repaint('b2.png', 'b')).removed.every((name) => name.includes('x-1023')));
  const { 'notes.txt': notes, ...remaining } = hashSwatches('b');
  assert.ok(notes);
  assert.deepEqual(remaining, firstEditHashes);
});

test('every kind of PNG gives the same swatches', async () => {
  const grey = () => [90, 90, 90];
  const painted = (await exported('game', '0,0', 'c.png'))(SQUARE, grey);
  await repaint('c.png', 'c');
  const overlay = sharp(
    encode(paintRaster(512, (x, y) => [90, 90, 90, Math.min(x, y) >= 100 && Math.max(x, y) < 200 ? 255 : 0])),
  );
  const kinds = {
    deep: sharp(encode(painted)).toColourspace('rgb16').png(),
    interlaced: sharp(encode(painted)).removeAlpha().png({ progressive: true }),
    overlay: overlay.clone().png(),
    palette: overlay.clone().png({ palette: true }),
    grey: overlay.clone().toColourspace('b-w').png(),
  };
  for (const [name, image] of Object.entries(kinds)) {
    await image.toFile(getPath(`${name}.png`));
    await repaint(`${name}.png`, name, '--from', 'c.json');
    assert.deepEqual(hashSwatches(name), hashSwatches('c'), name);
  }
});

test('a region is painted across its corner in every season, and shows in renders, bakes and glTF', async () => {
  const paint = await exported('game', '-1,-1:0,0', 'd.png');
  const { size, bounds } = JSON.parse(readFileSync(getPath('d.json'), 'utf8'));
  assert.deepEqual(
    [size, bounds],
    [
      [1024, 1024],
      [-512.25, -512.25, 512.25, 512.25],
    ],
  );
  paint([412, 412, 200, 200]);
  const { seamError, sharedWith } = await repaint('d.png', 'd', '--season', 'all');
  assert.ok(seamError <= 1, `the seam grew by ${seamError}`);
  assert.deepEqual(sharedWith, []);
  for (const position of ['-30,-30', '30,-30', '0,30'])
    assertClose(await colourAt('game', position, '--with', 'd', '--season', 'winter'), RED, 2.5, position);

  await run('vtex', 'bake', 'game', '--with', 'd', '--tier', '1', '--out', 'baked');
  for (const terrain of [{ replacements: getPath('d') }, { farField: { vtex: getPath('baked') } }]) {
    const image = await renderTestShot({
      terrain: { version: 1, world: getPath('game'), ...terrain },
      size: [32, 32],
      view: 'albedo',
      camera: { map: [-64, -64, 64, 64] },
    });
    assertClose(image.at(20, 9), RED, 5);
  }
  await run('export', 'game', '--with', 'd', '--cells', '0,0', '--out', 'd.glb');
  const [material] = (await new NodeIO().read(getPath('d.glb'))).getRoot().listMaterials();
  const { data } = decode(material.getBaseColorTexture().getImage());
  assertClose(data.subarray(3 * (512 * 480 + 30)).subarray(0, 3), RED, 2);
});

test('paint is visible when the 2048 m region is drawn', async () => {
  writeFiles(getPath('wide'), writeInstall(createDistantWorldFiles(1)));
  (await exported('wide', '1,1:2,2', 'e.png'))([50, 50, 900, 900]);
  const { files } = await run('repaint', 'wide', 'e.png', '--out', 'e');
  // Only the region's own swatches are left, so the paint can come from no others.
  for (const name of files.filter((file) => !file.includes('uberheightfield'))) rmSync(getPath('e', name));
  const image = await renderTestShot({
    terrain: { version: 1, world: getPath('wide'), replacements: getPath('e') },
    size: [64, 64],
    view: 'albedo',
    camera: { position: [1024, 30_000, 1023], target: [1024, 120, 1024], verticalFovDegrees: 20 },
  });
  assertClose(image.at(32, 32), RED, 4);
});

test('roughness and raw maps round-trip through export and repaint', async () => {
  (await exported('game', '0,0', 'rough.png', '--map', 'roughness'))([40, 40, 80, 80], () => [51, 51, 51]);
  assert.ok((await repaint('rough.png', 'f')).files.every((name) => name.includes('gloss')));
  assertClose((await run('probe', 'game', '--at', CENTRE, '--with', 'f'))[0].roughness, 0.2, 0.005);

  const RAW = [10, 200, 30, 0];
  (await exported('game', '0,0', 'raw.png', '--map', 'mainmap'))(SQUARE, () => RAW);
  const finest = (await repaint('raw.png', 'g')).files.find((name) => name.endsWith('3.pb'));
  assertClose(getTexel(parseSwatch(readFileSync(getPath('g', finest))), 150, 150), RAW, 1);

  await run('export', 'game', '--cells', '0,0', '--map', 'mainmap', '--out', 'blocks.dds');
  assert.deepEqual((await repaint('blocks.dds', 'h')).files, []);
  const edited = decodeRaster(parseDds(readFileSync(getPath('blocks.dds'))));
  for (let index = 0; index < 100 * 100; index++)
    edited.data.set(RAW, 4 * (512 * (100 + Math.floor(index / 100)) + 100 + (index % 100)));
  writeFileSync(getPath('blocks.dds'), writeDds(edited));
  await repaint('blocks.dds', 'h');
  assert.deepEqual(hashSwatches('h'), hashSwatches('g'));
});

test('each input error names its cause, and writes nothing', async () => {
  (await exported('game', '0,0', 'i.png'))(SQUARE);
  writeFiles(cwd, { 'small.png': encode(paintRaster(64, () => [0, 0, 0, 255])) });
  const updatedFiles = createWorldFiles({ from: [0, 0], side: 1, tiers: 3 });
  const { bytes } = updatedFiles.find(({ path }) => /mainmap.*summer.*quality3/.test(path));
  bytes[bytes.length - 99] ^= 1;
  writeFiles(getPath('updated'), writeInstall(updatedFiles));
  for (const [args, message] of [
    [
      ['game', 'small.png', '--from', 'i.json', '--out', 'no'],
      /small\.png: image size 64x64 differs from export size 512x512/,
    ],
    [['game', 'small.png', '--out', 'no'], /small\.png: sidecar small\.json not found/],
    [['updated', 'i.png', '--out', 'no'], /i\.png: the game has changed since this image was exported/],
    [['game', 'i.png', '--out', 'game/no'], /inside the game directory/],
    [['game', '--out', 'no'], /no farfield-mod\.json to rebuild from/],
  ]) {
    await refuses(['repaint', ...args], message);
    assert.ok(!existsSync(getPath(args.at(-1))));
  }
  await refuses(
    ['export', 'game', '--cells', '0,0', '--out', 'i.png'],
    /image has been modified since it was exported/,
  );

  await repaint('i.png', 'i');
  cpSync(getPath('i/tracks'), getPath('theirs/tracks'), { recursive: true });
  const foreignHashes = hashDirectory(getPath('theirs'));
  await refuses(['repaint', 'game', 'i.png', '--out', 'theirs'], /existing file was not written by this mod/);
  assert.deepEqual(hashDirectory(getPath('theirs')), foreignHashes);
  assertClose(await colourAt('game', CENTRE, '--with', 'theirs'), RED, 2);
});

test('two concurrent repaints into one mod lose no saved edit', async () => {
  for (const name of ['j1.png', 'j2.png']) (await exported('game', '0,0', name))(SQUARE);
  const results = await Promise.all(
    ['j1.png', 'j2.png'].map((name) => runFarfield(['repaint', 'game', name, '--out', 'j'], { cwd })),
  );
  for (const { stderr } of results.filter(({ status }) => status !== 0))
    assert.match(stderr, /another repaint/);
  assert.equal(
    (await run('repaint', 'game', '--out', 'j')).edits.length,
    results.filter(({ status }) => status === 0).length,
  );
});
