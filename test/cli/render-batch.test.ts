import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { projectToPixel } from '../../core/compare/projection.ts';
import { writeInstall } from '../../examples/writers/install.ts';
import { runFarfield } from '../support/command.ts';
import { createTemporaryDirectory, writeFiles } from '../support/files.ts';
import { decodeScreenshot } from '../support/images.ts';
import { createCliHelpers } from '../support/painting.ts';
import { createWorldFiles } from '../support/worlds.ts';

const cwd = createTemporaryDirectory();
const { run, refuses } = createCliHelpers(cwd);
const readImage = (path) => decodeScreenshot(readFileSync(join(cwd, path)));
const sumChannels = ([red, green, blue]) => red + green + blue;

/** A plain at 120 m, with a ridge of 100 m that runs north to south along X = 256. */
const getRidgeHeight = (x) => 120 + Math.max(0, 100 - (100 * Math.abs(x - 256)) / 64);
const SIZE = [320, 180];
const camera = { position: [200, 520, -150], target: [200, 120, 150], verticalFovDegrees: 50 };
const shot = { version: 1, terrain: { world: 'game' }, size: SIZE, camera };
const createFillRule = (fill) => ({ version: 1, flatten: 1, apply: { fill } });
writeFiles(
  join(cwd, 'game'),
  writeInstall(createWorldFiles({ from: [0, 0], side: 1, heightAt: getRidgeHeight })),
);
writeFiles(cwd, {
  'straw.rule.json': createFillRule('#ad9955'),
  'olive.rule.json': createFillRule('#787961'),
  'one.shot.json': shot,
  'two.shot.json': { ...shot, size: [200, 120], view: 'albedo' },
});
await run('repaint', 'game', '--rule', 'straw.rule.json', '--out', 'straw');

test('a batch writes each shot in each season, with the pixels of a single render', async () => {
  await run('render', 'one.shot.json', 'two.shot.json', '--season', 'all', '--out', 'batch');
  assert.deepEqual(
    readdirSync(join(cwd, 'batch')).sort(),
    ['one', 'two'].flatMap((name) =>
      ['autumn', 'spring', 'summer', 'winter'].map((season) => `${name}.${season}.png`),
    ),
  );
  await run('render', 'two.shot.json', '--season', 'winter', '--out', 'single.png');
  const [single, winter, summer] = ['single.png', 'batch/two.winter.png', 'batch/two.summer.png'].map(
    (path) => readFileSync(join(cwd, path)),
  );
  assert.deepEqual([single.equals(winter), single.equals(summer)], [true, false]);
  await refuses(
    ['render', 'one.shot.json', 'two.shot.json', '--out', 'both.png'],
    /2 images need a directory as --out/,
  );
});

test('--before-after draws the shipped ground beside the mod, and requires a mod', async () => {
  await run('render', 'two.shot.json', '--with', 'straw', '--before-after', '--out', 'pair.png');
  const pair = readImage('pair.png');
  const isStraw = (x) => pair.at(x, 80).every((value, index) => Math.abs(value - [173, 153, 85][index]) < 4);
  assert.deepEqual([isStraw(70), isStraw(pair.width - 130)], [false, true]);
  await refuses(['render', 'two.shot.json', '--before-after', '--out', 'no.png'], /needs a mod: pass --with/);
});

test('a ridge shadows the plain on the side opposite the sun, and a low sun warms the sky', async () => {
  const createLitShot = (sunAzimuthDegrees, sunElevationDegrees, fields = {}) => ({
    ...shot,
    lighting: { sunAzimuthDegrees, sunElevationDegrees },
    ...fields,
  });
  const skyCamera = { camera: { position: [100, 200, 100], target: [0, 205, 100] } };
  writeFiles(join(cwd, 'light'), {
    'east.shot.json': createLitShot(90, 25, { terrain: '../game' }),
    'west.shot.json': createLitShot(270, 25, { terrain: '../game' }),
    'noon.shot.json': createLitShot(250, 60, { terrain: '../game', ...skyCamera }),
    'dusk.shot.json': createLitShot(250, 3, { terrain: '../game', ...skyCamera }),
  });
  await run('render', 'light', '--with', 'straw', '--out', 'lit');
  const [x, y] = projectToPixel({ ...camera, rollDegrees: 0 }, SIZE, [130, 120, 150]).map(Math.round);
  const [shadowed, lit] = ['east', 'west'].map((name) => sumChannels(readImage(`lit/${name}.png`).at(x, y)));
  assert.ok(shadowed < 0.8 * lit, `shadowed ${shadowed}, lit ${lit}`);
  const [noon, dusk] = ['noon', 'dusk'].map((name) => readImage(`lit/${name}.png`).at(160, 85));
  assert.ok(noon[2] > noon[0] && dusk[0] > dusk[2], `noon ${noon}, dusk ${dusk}`);
});

test('the lighting fit does not explain a tint of all the ground as white balance', async () => {
  await run('repaint', 'game', '--rule', 'olive.rule.json', '--out', 'olive');
  await run('render', 'one.shot.json', '--with', 'straw', '--out', 'straw.png');
  writeFiles(cwd, { 'tint.shot.json': { ...shot, screenshot: 'straw.png' } });
  const compareWith = async (mod) =>
    (
      await runFarfield(
        ['compare', 'tint.shot.json', '--with', mod, '--max-flip', '0.1', '--out', 'report'],
        { cwd },
      )
    ).status;
  assert.deepEqual([await compareWith('straw'), await compareWith('olive')], [0, 1]);
});
