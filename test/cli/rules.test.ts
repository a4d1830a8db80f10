import assert from 'node:assert/strict';
import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { initializeCanvas, readPsd, writePsdUint8Array } from 'ag-psd';
import { decode, encode } from 'fast-png';
import { writeInstall } from '../../examples/writers/install.ts';
import { assertClose } from '../support/checks.ts';
import { createTemporaryDirectory, writeFiles } from '../support/files.ts';
import { createCliHelpers, RED } from '../support/painting.ts';
import { createWorldFiles, paintRaster } from '../support/worlds.ts';

const cwd = createTemporaryDirectory();
const getPath = (...parts) => join(cwd, ...parts);
writeFiles(getPath('game'), writeInstall(createWorldFiles({ tiers: 2 })));
const { run, refuses, colourAt } = createCliHelpers(cwd);
const saveRule = (name, fields) => writeFiles(cwd, { [name]: { version: 1, ...fields } });

test('a rule replaces the one of its name, and a pack holds the image that it names', async () => {
  saveRule('rules/tiles.rule.json', { apply: { fill: '#2040c0' }, opacity: 0.5 });
  const [first] = (await run('repaint', 'game', '--rule', 'rules/tiles.rule.json', '--out', 'a')).edits;
  assert.partialDeepStrictEqual(first, { name: 'tiles', kind: 'rule', season: 'summer', opacity: 0.5 });

  writeFiles(cwd, { 'rules/art/red.png': encode(paintRaster(4, () => [...RED, 255])) });
  saveRule('rules/other.rule.json', {
    name: 'Tiles',
    opacity: 1,
    apply: { texture: { image: 'art\\RED.png', repeatMetres: 8 } },
  });
  const { edits } = await run(
    'repaint',
    'game',
    '--rule',
    'rules/other.rule.json',
    '--season',
    'all',
    '--out',
    'a',
  );
  assert.deepEqual(
    edits.map(({ id }) => id),
    [first.id],
  );
  rmSync(getPath('rules'), { recursive: true });
  assert.deepEqual((await run('mod', 'pack', 'a', '--out', 'a.zip')).gameArtEdits, []);
  assertClose(await colourAt('game', '-200,300', '--with', 'a.zip', '--season', 'winter'), RED, 2);
  await run('mod', 'undo', 'a');
  assert.deepEqual((await run('mod', 'list', 'a')).edits, [first]);
});

test('a rule that selects nothing says so, and one with a mistake writes nothing', async () => {
  const getNotes = async (...options) =>
    (await run('repaint', 'game', ...options, '--out', 'b')).problems.map(({ reason }) => reason);
  assert.deepEqual(await getNotes('--preset', 'snow-line'), [
    'rule "Snow line" selects nothing in summer, so it changes no swatch',
  ]);
  assert.match((await getNotes('--preset', 'deband')).join(), /finds no bands in any season/);
  assert.deepEqual(await getNotes('--preset', 'muted-grass', '--no-fit'), []);

  saveRule('bad.rule.json', { apply: { lut: 'missing.cube' } });
  await refuses(
    ['repaint', 'game', '--rule', 'bad.rule.json', '--out', 'no'],
    /bad\.rule\.json: apply\.lut: .*missing\.cube: there is no such file/,
  );
  assert.ok(!existsSync(getPath('no')));
});

test("guides lie on the albedo's grid, and the height decodes to metres with its sidecar's range", async () => {
  const exportMap = async (map, cells) => {
    await run('export', 'game', '--cells', cells, '--map', map, '--out', `${map}.png`);
    return {
      ...decode(readFileSync(getPath(`${map}.png`))),
      ...JSON.parse(readFileSync(getPath(`${map}.json`), 'utf8')),
    };
  };
  for (const cells of ['0,0', '-1,-1:0,0']) {
    const [albedo, height, slope, surface] = await Array.fromAsync(
      ['albedo', 'height', 'slope', 'surface'],
      (map) => exportMap(map, cells),
    );
    for (const { size, bounds } of [height, slope, surface])
      assert.deepEqual([size, bounds], [albedo.size, albedo.bounds]);
    const [west, , east, north] = albedo.bounds;
    const pixelMetres = (east - west) / albedo.width;
    const pixels = [
      [10, 20],
      [100, 400],
      [290, 290],
      [511, 511],
    ].map(([x, z]) => [(x - west) / pixelMetres, (north - z) / pixelMetres].map(Math.floor));
    const points = pixels.map(([column, row]) => [
      west + (column + 0.5) * pixelMetres,
      north - (row + 0.5) * pixelMetres,
    ]);
    const getSamples = ({ data, channels }) =>
      pixels.map(([column, row]) => [
        ...data.subarray(channels * (row * albedo.width + column)).subarray(0, channels),
      ]);
    const probes = await run('probe', 'game', ...points.map((point) => `--at=${point}`));
    const [low, high] = height.range;
    assertClose(
      getSamples(height).map(([value]) => low + ((high - low) * value) / 0xffff),
      probes.map((probe) => probe.height),
      0.01,
    );
    const getSlope = ([x, z]) =>
      (Math.atan(Math.hypot(Math.cos(x / 90) / 15, (Math.sin(z / 70) * 4) / 70)) * 180) / Math.PI;
    assertClose(
      getSamples(slope).map(([value]) => (90 * value) / 255),
      points.map(getSlope),
      0.7,
    );
    assert.deepEqual(getSamples(surface), [
      [255, 0, 0],
      [0, 255, 0],
      [0, 0, 255],
      [0, 255, 0],
    ]);
  }
  await refuses(
    ['repaint', 'game', 'slope.png', '--out', 'no'],
    /slope\.png: a slope guide cannot be repainted/,
  );
});

test('a PSD has the ground, the guides and an empty layer, and only what is painted there is imported', async () => {
  initializeCanvas(undefined, (width, height) => ({
    width,
    height,
    data: new Uint8ClampedArray(4 * width * height),
  }));
  await run('export', 'game', '--cells', '0,0', '--out', 'layered.psd');
  assert.deepEqual((await run('repaint', 'game', 'layered.psd', '--out', 'c')).edits, []);
  const psd = readPsd(readFileSync(getPath('layered.psd')), { useImageData: true, skipThumbnail: true });
  assert.deepEqual(
    psd.children.map(({ name, hidden }) => [name, hidden]),
    [
      ['Ground', false],
      ['Guide: height', true],
      ['Guide: slope', true],
      ['Guide: surface', true],
      ['Paint', false],
    ],
  );
  psd.children[1].hidden = false;
  Object.assign(psd.children[4], { left: 0, top: 0, imageData: paintRaster(64, () => [...RED, 255]) });
  writeFileSync(getPath('layered.psd'), writePsdUint8Array(psd));
  await run('repaint', 'game', 'layered.psd', '--out', 'c');
  assertClose(await colourAt('game', '60,450', '--with', 'c'), RED, 2);
  assertClose(await colourAt('game', '300,100', '--with', 'c'), await colourAt('game', '300,100'), 0);
});
