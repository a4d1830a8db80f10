import assert from 'node:assert/strict';
import { readFileSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { zeros } from '../../core/io/byte-writer.ts';
import { LEGENDS } from '../../core/shading/views.ts';
import { writeInstall } from '../../examples/writers/install.ts';
import { assertClose } from '../support/checks.ts';
import { runFarfield } from '../support/command.ts';
import { createTemporaryDirectory, readFixtureDirectory, writeFiles } from '../support/files.ts';
import { createColourMatcher, openWorkbench, timeout } from '../support/workbench.ts';
import { createCentredVtex, createLevelTiles, createWorldFiles } from '../support/worlds.ts';

const rootDirectory = createTemporaryDirectory();
const FILES = createWorldFiles({ side: 4, tiers: 2 });
const tiles = await createLevelTiles();
const gameDirectory = writeFiles(join(rootDirectory, 'game'), writeInstall(FILES));
const HTML_ESCAPED_NAME = '&lt;b&gt; & co';
writeFiles(
  join(rootDirectory, HTML_ESCAPED_NAME),
  writeInstall(FILES.with(1, { ...FILES[1], bytes: zeros(50) })),
);
writeFiles(join(rootDirectory, 'extracted'), readFixtureDirectory('extracted'));
writeFiles(
  join(rootDirectory, 'vt'),
  createCentredVtex(({ level }) => tiles[level]),
);
writeFiles(rootDirectory, { 'empty/notes.txt': '' });

const openGame = (t) => openWorkbench(t, gameDirectory, rootDirectory);

test('a user opens a game, extracted files and a terrain, saves, and reopens them', {
  timeout,
}, async (t) => {
  const { panel, dialog, choose } = await openGame(t);
  await panel.click('Open game…');
  await dialog.getByRole('button', { name: 'extracted' }).click();
  await dialog.getByText(join(rootDirectory, 'extracted'), { exact: true }).waitFor();
  await dialog.getByRole('button', { name: 'Choose this directory' }).click();
  await panel.title('extracted');

  await choose('Open game…', `"${join(rootDirectory, HTML_ESCAPED_NAME)}"`);
  await panel.title(HTML_ESCAPED_NAME);
  await panel.tab('Status');
  await panel.shows('Cells open', 'all 16, streaming');
  await panel.shows('Pending patches', /^0$/);
  await panel.root.getByText(/cluster001\.i\.modelbin: not a Forza bundle/).waitFor();
  assert.match(await panel.fact('Far-field maps').textContent(), /^[1-9]\.\d MB$/);

  const file = join(rootDirectory, 'saved', 'mine.farfield');
  await choose('Save', join(rootDirectory, 'saved', 'mine'));
  await panel.title('mine.farfield');
  await panel.tab('Display');
  await panel.select('Season', 'winter');
  await panel.title('mine.farfield unsaved');
  await panel.click('Save');
  await panel.title('mine.farfield');
  assert.deepEqual(JSON.parse(readFileSync(file, 'utf8')), {
    version: 1,
    world: `../${HTML_ESCAPED_NAME}`,
    season: 'winter',
    tier: 5,
  });

  await choose('Save as…', file);
  await dialog.getByText('already exists').waitFor();
  await dialog.getByRole('button', { name: 'Cancel' }).click();

  // Saved by another program, by renaming a new file over it.
  writeFiles(rootDirectory, {
    'saved/temporary': {
      version: 1,
      world: '../game',
      cells: [
        [0, 0],
        [0, 1],
      ],
    },
  });
  renameSync(join(rootDirectory, 'saved/temporary'), file);
  await panel.tab('Status');
  await panel.shows('Cells open', '2 of 16');

  await panel.click('Close');
  await panel.title('No terrain');
  await choose('Open terrain…', file);
  await panel.title('mine.farfield');
  await panel.click('File');
  await panel.root.getByLabel('Recent').getByTitle(join(rootDirectory, 'extracted')).click();
  await panel.title('extracted');
});

test('an invalid or moved game directory shows an error and a retry, and leaves the scene unchanged', {
  timeout,
}, async (t) => {
  const { panel, choose, camera } = await openGame(t);
  const before = await camera();
  await choose('Open game…', join(rootDirectory, 'empty'));
  await panel.root
    .getByRole('alert')
    .getByText(/empty: no terrain here/)
    .waitFor();
  await panel.title('game');
  assert.deepEqual(await camera(), before);

  writeFiles(rootDirectory, {
    'moved.farfield': {
      version: 1,
      world: 'gone',
      cells: [
        [2, 2],
        [2, 2],
      ],
    },
  });
  await choose('Open terrain…', 'moved.farfield');
  await panel.root
    .getByRole('alert')
    .getByText(/gone: there is no such file or directory/)
    .waitFor();
  await choose('Choose the game directory…', gameDirectory);
  await panel.title('moved.farfield unsaved');
  assert.equal(await panel.field('Open cells').inputValue(), '2,2 : 2,2');
  assert.equal(await panel.root.getByRole('alert').count(), 0);
});

test('a load shows its progress, and cancelling it leaves the scene unchanged', { timeout }, async (t) => {
  const { page, panel } = await openGame(t);
  await panel.root.locator('image').waitFor();
  const responseGate = Promise.withResolvers();
  await page.route('**/*.minizip', (route) =>
    responseGate.promise.then(() => route.continue()).catch(() => {}),
  );
  await panel.field('Open cells').fill('0,0 : 0,0');
  await panel.field('Open cells').press('Enter');
  await panel.root.getByRole('progressbar').waitFor();
  await panel.click('Cancel');
  responseGate.resolve();
  await panel.tab('Status');
  await panel.shows('Cells open', 'all 16, streaming');
  assert.equal(await panel.root.getByRole('progressbar').or(panel.root.getByRole('alert')).count(), 0);
});

test('the map is north up, names cells, picks a region and moves to a point', { timeout }, async (t) => {
  const { page, panel } = await openGame(t);
  const { x, y, width, height } = await panel.root.getByRole('img').boundingBox();
  const hoverCell = (i, j) => page.mouse.move(x + ((i + 1.5) / 4) * width, y + ((2.5 - j) / 4) * height);
  await hoverCell(-1, 2);
  await panel.shows('Cursor', 'cell -1,2 · x-1023_z2046');
  await page.mouse.down();
  await hoverCell(0, 1);
  await page.mouse.up();
  await panel.shows('Camera', /^X 0,/);
  assert.equal(await panel.field('Open cells').inputValue(), '-1,1 : 0,2');

  await panel.type('Go to X, Z', '1300, -400');
  await panel.shows('Camera', /^X 1300,/);
  assert.equal(await panel.field('Open cells').inputValue(), '0,-1 : 2,1');
  await panel.type('Go to X, Z', '9000 0');
  await panel.root.getByText('is in cell 17,0, which this world does not have').waitFor();

  await panel.field('Stream the whole world').click();
  await panel.idle();
  assert.equal(await panel.field('Open cells').inputValue(), '-1,-1 : 2,2');
});

test('a budget is set and enforced, and cells are exported as the command exports them', {
  timeout,
}, async (t) => {
  const { panel, choose } = await openGame(t);
  await panel.tab('Status');
  await panel.type('GPU budget, MB', '2.5');
  await panel.root.getByText('exceeds the memory budgets').waitFor();
  assert.ok(Number.parseFloat(await panel.fact('GPU').textContent()) <= 2.5);

  await panel.tab('Export');
  await panel.type('Cells to export', '0,0 : 0,1');
  await choose('Export as glTF…', 'from panel');
  await panel.root.getByText('Exported to').waitFor();
  await runFarfield([
    'export',
    gameDirectory,
    '--cells',
    '0,0:0,1',
    '--out',
    join(rootDirectory, 'from command.glb'),
  ]);
  assert.deepEqual(
    readFileSync(join(rootDirectory, 'from panel.glb')),
    readFileSync(join(rootDirectory, 'from command.glb')),
  );
});

test('a click on the ground matches the output of the probe command', { timeout }, async (t) => {
  const { page, panel } = await openGame(t);
  await panel.type('Go to X, Z', '100.5, 201');
  await panel.shows('Camera', /^X 101,/);
  const { x, y, width, height } = await page
    .getByLabel('Terrain', { exact: true })
    .and(page.locator('canvas'))
    .boundingBox();
  await page.mouse.click(x + width / 2, y + height / 2);
  await page.getByLabel('Probed point').waitFor();
  await panel.root.getByRole('tab', { name: 'Map', selected: true }).waitFor();
  await panel.tab('Probe');
  await panel.shows('Cell', '0,0 · x0_z0');
  const point = (await panel.fact('Position').textContent()).match(/-?[\d.]+/g).map(Number);
  assertClose(point, [100.5, 201], 0.5);
  const [{ texels }] = (await runFarfield(['probe', gameDirectory, '--at', point.join(), '--json'])).json();
  assert.equal(
    await panel.fact('Texel').textContent(),
    `column ${texels.mainmap.column}, row ${texels.mainmap.row} of q2`,
  );
  assert.equal(await panel.fact('Raw RGBA').textContent(), texels.mainmap.channels.join(', '));
  assert.deepEqual([texels.mainmap.column, texels.mainmap.row], [50, 155]);
});

test('view, tier, light, sky and grid each change the rendered image', { timeout }, async (t) => {
  const { panel, sees } = await openGame(t);
  const getBrightness = (image) =>
    Array.from({ length: 100 }, (_, index) => image.at(100 + 2 * index, 380)[1]).reduce((a, b) => a + b) /
    100;
  const hasSky = (image) => image.at(200, 5)[2] > 100;
  await panel.tab('Display');
  const initialBrightness = getBrightness(await sees((image) => hasSky(image) && getBrightness(image) > 40));
  await panel.field('Sun elevation').fill('5');
  const lowSunBrightness = getBrightness(
    await sees((image) => getBrightness(image) < initialBrightness - 15),
  );
  await panel.field('Exposure').fill('3');
  await sees((image) => getBrightness(image) > lowSunBrightness + 15);
  await panel.field('Sky').uncheck();
  await sees((image) => createColourMatcher([0, 0, 0])(image.at(200, 5)));

  await panel.click('tier');
  await panel.select('Finest tier', 'q1 (128 texels)');
  const countWhitePixels = (image) =>
    Array.from({ length: 400 }, (_, x) => image.at(x, 380)).filter(
      (pixel) => pixel[2] > 190 && pixel[0] > 190,
    ).length;
  await sees(
    (image) =>
      createColourMatcher(Uint8Array.fromHex(LEGENDS.tier[1].colour.slice(1)))(image.at(200, 540)) &&
      countWhitePixels(image) === 0,
  );
  await panel.field('Cell grid').check();
  await sees((image) => countWhitePixels(image) > 0);
});

test('rendering resumes automatically after a lost WebGL context', { timeout }, async (t) => {
  const { page, sees } = await openGame(t);
  const before = await sees((image) => image.at(200, 5)[2] > 100);
  await page.evaluate(async () => {
    const canvas = document.querySelector('canvas[aria-busy]');
    const extension = canvas.getContext('webgl2').getExtension('WEBGL_lose_context');
    canvas.addEventListener('webglcontextlost', () => setTimeout(() => extension.restoreContext()));
    extension.loseContext();
    await new Promise((resolve) => canvas.addEventListener('webglcontextrestored', resolve));
  });
  await sees((image) =>
    [5, 300, 340, 380, 420].every((y) => createColourMatcher(before.at(200, y))(image.at(200, y))),
  );
});

test('the near field is chosen, placed, resized, frozen and switched off', { timeout }, async (t) => {
  const { panel, choose, sees } = await openGame(t);
  await panel.type('Go to X, Z', '0, 60');
  await panel.tab('Display');
  await panel.click('albedo');
  await panel.tab('Near field');
  await choose('Choose a vtex directory…', 'vt');
  await panel.type('North-west X, Z', '-256, 256');
  // Levels 5 and 6 both have full red and blue, and the far field never does.
  const hasNearField = (image) =>
    [140, 200, 260].every((x) => createColourMatcher([255, 255])([image.at(x, 350)[0], image.at(x, 350)[2]]));
  await sees(hasNearField);
  await panel.tab('Status');
  await panel.shows('Levels 0 to 6', /· 2\d\d$/);

  await panel.tab('Near field');
  await panel.type('Width in texels', '256');
  await panel.root.getByText('extends 32 m').waitFor();
  await sees((image) => !hasNearField(image));
  await panel.field('Freeze the centre').check();
  await panel.type('Centre X, Z', '0, 60');
  await sees(hasNearField);
  await panel.type('Fade, %', '90');
  await panel.root.getByText('Expected a number from 0 to 50%.').waitFor();
  await panel.click('off');
  await sees((image) => !hasNearField(image));
  await panel.click('vtex');
  await sees(hasNearField);
});

test('the camera orbits, pans, zooms, flies, frames and looks from the top', { timeout }, async (t) => {
  const { page, panel, camera } = await openGame(t);
  const start = await camera();
  const measureMovement = async (gesture) => {
    await page.keyboard.press('f');
    await panel.shows('Camera', `X ${start[0]}, Y ${start[1]}, Z ${start[2]}`);
    await page.mouse.move(200, 350);
    await gesture();
    await panel
      .fact('Camera')
      .filter({ hasNotText: `X ${start[0]}, Y ${start[1]}, Z ${start[2]}` })
      .waitFor();
    return (await camera()).map((value, axis) => Math.sign(value - start[axis]) + 0);
  };
  const drag = async (key) => {
    if (key) await page.keyboard.down(key);
    await page.mouse.down();
    await page.mouse.move(280, 350);
    await page.mouse.up();
    if (key) await page.keyboard.up(key);
  };
  assert.deepEqual(await measureMovement(drag), [-1, 0, 1], 'orbit');
  assert.deepEqual(await measureMovement(() => drag('Shift')), [-1, 0, 0], 'pan');
  assert.deepEqual(await measureMovement(() => page.mouse.wheel(0, -200)), [0, -1, 1], 'zoom');
  assert.deepEqual(await measureMovement(() => page.keyboard.press('7')), [0, 1, 1], 'top');
  assertClose((await camera())[2], 512, 3);
  assert.deepEqual(await measureMovement(() => page.keyboard.down('d')), [1, 0, 0], 'fly');
  assert.match(
    await page.getByLabel('Navigation').textContent(),
    /orbit[\s\S]*pan[\s\S]*zoom[\s\S]*fly[\s\S]*frame[\s\S]*top/,
  );
});

test('the Node Material Editor loads only when it is opened, and shows the named frames', {
  timeout,
}, async (t) => {
  const { page, panel } = await openGame(t);
  const countEditorScripts = () =>
    page.evaluate(
      () =>
        performance.getEntriesByType('resource').filter(({ name }) => /babylon\.\w+Editor/.test(name)).length,
    );
  await panel.tab('Display');
  await page.evaluate(() => performance.setResourceTimingBufferSize(1e5));
  assert.equal(await countEditorScripts(), 0);
  const [popup] = await Promise.all([
    page.waitForEvent('popup'),
    panel.click('Open in the Node Material Editor'),
  ]);
  await popup.getByText('far = submap.rgb * mainmap.a * mainmap.a').waitFor({ state: 'attached' });
  assert.equal(await countEditorScripts(), 1);
});
