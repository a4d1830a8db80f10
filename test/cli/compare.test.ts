import assert from 'node:assert/strict';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { pathToFileURL } from 'node:url';
import { encode } from 'fast-png';
import { projectToPixel } from '../../core/compare/projection.ts';
import { assertClose } from '../support/checks.ts';
import { runFarfield } from '../support/command.ts';
import { createTemporaryDirectory, writeFiles } from '../support/files.ts';
import { decodeScreenshot } from '../support/images.ts';
import { openPage } from '../support/library-page.ts';
import { createCliHelpers } from '../support/painting.ts';
import { CAMERA, GAME_LIGHTING, REPAINT_POSITION, writeSyntheticScreenshot } from '../support/shots.ts';
import { paintRaster } from '../support/worlds.ts';

const cwd = createTemporaryDirectory();
const { run, refuses } = createCliHelpers(cwd);
const points = await writeSyntheticScreenshot(cwd);
const shot = {
  version: 1,
  terrain: { world: 'game' },
  camera: CAMERA,
  screenshot: 'game.png',
  mask: 'mask.png',
};
const MARKUP = '</script><img src=x onerror=alert(1)>';
writeFiles(cwd, { 'a&amp;b.shot.json': shot, 'broken.shot.json': { ...shot, [MARKUP]: 1 } });
const compareResult = await runFarfield(
  ['compare', 'broken.shot.json', 'a&amp;b.shot.json', '--out', 'out', '--json'],
  { cwd },
);

test('with a different sun, exposure and haze, the repaint is the top hot spot, and an invalid shot does not stop the others', async (t) => {
  const [invalidShot, { raw, fitted, lighting, hotSpots, scored, files }] = compareResult.json().shots;
  t.diagnostic(JSON.stringify({ raw, fitted, lighting, scored, hot: hotSpots.map(({ flip }) => flip) }));
  assert.deepEqual([compareResult.status, files.every(existsSync)], [2, true]);
  assert.match(invalidShot.error, /broken\.shot\.json: .*is not a known field/);
  assertClose(
    [lighting.sunAzimuthDegrees, lighting.sunElevationDegrees],
    [GAME_LIGHTING.sunAzimuthDegrees, GAME_LIGHTING.sunElevationDegrees],
    4,
  );
  assert.ok(lighting.hazePerKilometre > 0.05 && scored > 0.3 && scored < 0.7);
  assert.ok(fitted.flip < raw.flip / 2 && fitted.ssim > raw.ssim && fitted.deltaE < raw.deltaE);
  assertClose(hotSpots[0].world, REPAINT_POSITION, 45);
  assert.ok(hotSpots[0].flip > 2 * hotSpots[1].flip);
  const [{ texels }] = await run('probe', 'game', `--at=${hotSpots[0].world[0]},${hotSpots[0].world[2]}`);
  assert.deepEqual(
    hotSpots[0].texels,
    [texels.mainmap, texels.submap].map(({ path, column, row }) => ({ path, column, row })),
  );
});

test('the report is self-contained, and escapes markup in names', async (t) => {
  const requests = [];
  const page = await openPage(t, pathToFileURL(join(cwd, 'out/report.html')).href, {
    viewport: { width: 1100, height: 900 },
    prepare: (newPage) =>
      newPage.on('request', (request) => request.url().startsWith('data:') || requests.push(request.url())),
  });
  await page.getByRole('heading', { name: 'a&amp;b', exact: true }).waitFor();
  await page.getByText(MARKUP).waitFor();
  assert.deepEqual([requests.length, await page.locator('img[src=x]').count()], [1, 0]);

  const stage = page.locator('.stage');
  const { width, height } = await stage.boundingBox();
  const [x, y] = projectToPixel(CAMERA, [width, height], REPAINT_POSITION).map(Math.round);
  const readColourInMode = async (mode, amount) => {
    await page.getByRole('button', { name: mode }).click();
    if (amount) await page.getByLabel('Amount').fill(amount);
    return decodeScreenshot(await stage.screenshot()).at(x, y);
  };
  const [screenshot, render] = [await readColourInMode('Wipe', '100'), await readColourInMode('Wipe', '0')];
  assert.ok(screenshot[2] > screenshot[0] + 40 && render.join() !== screenshot.join());
  assertClose(
    await readColourInMode('Overlay', '50'),
    screenshot.map((value, index) => (value + render[index]) / 2),
    3,
  );
  const blinkColours = new Set();
  while (blinkColours.size < 2) blinkColours.add(String(await readColourInMode('Blink')));
  assertClose(JSON.parse(`[${[...blinkColours].sort()}]`), [screenshot, render].sort().flat(), 2);
  assert.ok((await readColourInMode('Heat map'))[0] > 150);
  await stage.click({ position: { x, y } });
  await page.getByText(/^Column (4[89]|5[01]), row 22\d of mainmap_x0_z0_xsummerx/).waitFor();
});

test('a render against itself has zero error, and --max-flip fails a shot that differs', async () => {
  writeFiles(cwd, {
    'same/one.shot.json': {
      ...shot,
      terrain: '../game',
      size: [160, 90],
      screenshot: 'one.png',
      mask: undefined,
    },
  });
  await run('render', 'same/one.shot.json', '--out', 'same/one.png');
  const [{ raw, fitted, scored }] = (
    await run('compare', 'same', '--out', 'out', '--max-flip', '0.01', '--include', 'sky,water,rings')
  ).shots;
  assert.deepEqual([raw.flip, raw.deltaE, scored], [0, 0, 1]);
  assert.ok(fitted.flip < 0.005);
  const { status, stdout } = await runFarfield(
    ['compare', 'same', '--out', 'out', '--max-flip', '0.01', '--season', 'winter'],
    { cwd },
  );
  assert.match(stdout, /fitted FLIP 0\.\d{4} exceeds --max-flip 0\.01/);
  assert.equal(status, 1);
});

test('match recovers the camera, reports an outlier, and changes nothing else in the file', async () => {
  const originalShot = {
    ...shot,
    camera: undefined,
    points: [...points, { pixel: [100, 200], world: points[4].world }],
  };
  writeFiles(cwd, { 'match.shot.json': `\uFEFF${JSON.stringify(originalShot)}\r\n` });
  await refuses(
    ['render', 'match.shot.json', '--out', 'no.png'],
    /camera: is missing; "farfield match --write"/,
  );
  const { camera, residuals, outliers } = await run('match', 'match.shot.json', '--write');
  assert.deepEqual([outliers, residuals.length], [[7], 8]);
  assertClose(
    [...camera.position, camera.verticalFovDegrees, camera.rollDegrees],
    [...CAMERA.position, 48, 4],
    1,
  );
  assert.deepEqual(JSON.parse(readFileSync(join(cwd, 'match.shot.json'), 'utf8')), {
    ...originalShot,
    camera,
  });
  assert.equal((await run('match', 'match.shot.json', '--fov', '40')).camera.verticalFovDegrees, 40);
});

test('diff scores any two images, and opaque and transparent masks both exclude pixels', async () => {
  const encodeSquare = (inside, outside) =>
    encode(paintRaster(64, (x, y) => (Math.max(x, y) < 32 ? inside : outside)));
  const [grey, black, white, transparent] = [
    [120, 120, 120, 255],
    [0, 0, 0, 255],
    [255, 255, 255, 255],
    [0, 0, 0, 0],
  ];
  writeFiles(cwd, { 'a.png': encodeSquare(grey, grey), 'b.png': encodeSquare([255, 0, 0, 255], grey) });
  const unmasked = await run('diff', 'a.png', 'b.png', '--out', 'heat.png');
  assert.ok(unmasked.flip > 0.2 && unmasked.ssim < 0.99);
  // By Sharma's formula, grey 120 and pure red are 31.2 apart.
  assertClose(unmasked.deltaE, 31.2 / 4, 0.1);
  const heatMap = decodeScreenshot(readFileSync(join(cwd, 'heat.png')));
  assert.ok(heatMap.at(8, 8)[0] > 240 && heatMap.at(60, 60)[0] < 10);
  for (const mask of [
    encodeSquare(black, white),
    encodeSquare(black, transparent),
    encodeSquare(transparent, white),
  ]) {
    writeFiles(cwd, { 'm.png': mask });
    const { flip, ssim, deltaE, scored } = await run('diff', 'a.png', 'b.png', '--mask', 'm.png');
    assertClose([flip, ssim, deltaE, scored], [0, 1, 0, 0.75], 1e-6);
  }
  writeFiles(cwd, { 'm.png': encodeSquare(black, black) });
  await refuses(['diff', 'a.png', 'b.png', '--mask', 'm.png'], /m\.png: the mask leaves no pixel to score/);
  await refuses(['diff', 'a.png', 'game.png'], /game\.png: image size is 480 x 270, but a\.png is 64 x 64/);
  await refuses(
    ['diff', 'a.png', 'b.png', '--out', 'B.png'],
    /B\.png: output path equals input path .*b\.png/,
  );
});

test('match and compare report the file and the cause of invalid input', async () => {
  writeFiles(cwd, {
    'few.shot.json': { ...shot, points: points.slice(0, 3) },
    'size.shot.json': { ...shot, size: [640, 360] },
    'near.shot.json': { ...shot, camera: { position: [0, 150, 0], target: [0, 120, 1] } },
    'site/report.html': 'mine',
  });
  await refuses(['match', 'few.shot.json'], /few\.shot\.json: points: too few distinct points \(3\)/);
  await refuses(
    ['compare', 'size.shot.json', '--out', 'out'],
    /game\.png: image size is 480 x 270, but the shot's size is 640 x 360/,
  );
  await refuses(
    ['compare', 'near.shot.json', '--out', 'out'],
    /near\.shot\.json: no pixel is left to score: the render shows only sky, water and ground within the rings/,
  );
  await refuses(
    ['compare', 'few.shot.json', '--out', 'site'],
    /report\.html: the existing file is not a Farfield report/,
  );
});
