import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { encode } from 'fast-png';
import { writeInstall } from '../../examples/writers/install.ts';
import { runFarfield } from '../support/command.ts';
import { createTemporaryDirectory, writeFiles } from '../support/files.ts';
import { decodeScreenshot } from '../support/images.ts';
import { createImageStore, NESTED_WINDOWS, withoutLevels } from '../support/stores.ts';
import { createColourMatcher, openWorkbench, timeout } from '../support/workbench.ts';
import { createWorldFiles, paintRaster } from '../support/worlds.ts';

const rootDirectory = createTemporaryDirectory();
const gameDirectory = writeFiles(join(rootDirectory, 'game'), writeInstall(createWorldFiles({ tiers: 2 })));
const files = withoutLevels(
  await createImageStore(NESTED_WINDOWS, { order: 'morton', border: 4 }),
  0,
  1,
  2,
  3,
);
// The mode of level 6's first tile, which is 4,2.
writeFiles(join(rootDirectory, 'vt'), files.set('static.vtex6', files.get('static.vtex6').with(8, 119)));

test('the tile browser pans, zooms across levels, marks corrupt tiles, shows channels and exports', {
  timeout,
}, async (t) => {
  const { page, panel, choose } = await openWorkbench(t, gameDirectory, rootDirectory);
  await panel.tab('Tiles');
  await choose('Browse another vtex…', 'vt');
  await panel.shows('Layout', 'order morton (sure), border 4 (sure)');
  const canvas = panel.root.getByRole('img', { name: 'Tiles' });
  const { x, y, width, height } = await canvas.boundingBox();
  // It starts eight tiles wide, on the middle of tile 5,3.
  const getTileCentre = (column, row) => [((column - 1) / 8) * width, height / 2 + ((row - 3) / 8) * width];
  const hoverTile = (column, row) => {
    const [left, top] = getTileCentre(column, row);
    return page.mouse.move(x + left, y + top);
  };
  const getTileColour = async (column, row) =>
    decodeScreenshot(await canvas.screenshot()).at(...getTileCentre(column, row).map(Math.round));

  await hoverTile(4, 2);
  await panel.shows('CRC check', 'Corrupt: mode 119 is unknown');
  await hoverTile(2, 2);
  await panel.shows('CRC check', 'Absent');
  await hoverTile(5, 3);
  await panel.shows('CRC check', 'Matches');
  await panel.shows('Stored', /^mode 16, [\d,]+ bytes, CRC 0x/);
  assert.ok((await getTileColour(4, 2))[0] > 200, 'the corrupt tile is crossed out in red');
  await panel.select('Channels', 'A');
  while (!createColourMatcher([200, 200, 200])(await getTileColour(5, 3))) t.signal.throwIfAborted();
  await panel.select('Layer', '1');
  while (!createColourMatcher([0, 0, 0])(await getTileColour(5, 3))) t.signal.throwIfAborted();
  await panel.select('Layer', '0');

  await page.keyboard.down('Shift');
  await hoverTile(5, 3);
  await page.mouse.down();
  await hoverTile(6, 4);
  await page.mouse.up();
  await page.keyboard.up('Shift');
  for (const [channels, name, options] of [
    ['A', 'alpha', ['--channel', 'a']],
    ['RGB', 'colour', []],
  ]) {
    await panel.select('Channels', channels);
    await choose('Export the selection…', name);
    await panel.root.getByText(new RegExp(`Exported to .*${name}`)).waitFor();
    await runFarfield(
      ['vtex', 'export', 'vt', '--level', '6', '--tiles', '5,3:6,4', ...options, '--out', 'same.png'],
      {
        cwd: rootDirectory,
      },
    );
    assert.deepEqual(
      readFileSync(join(rootDirectory, `${name}.png`)),
      readFileSync(join(rootDirectory, 'same.png')),
    );
  }
  assert.deepEqual(
    decodeScreenshot(readFileSync(join(rootDirectory, 'alpha.png'))).at(60, 60),
    [200, 200, 200],
  );

  await canvas.hover();
  const bounds = await canvas.boundingBox();
  await page.mouse.down();
  await page.mouse.move(bounds.x + bounds.width * (3 / 8), bounds.y + bounds.height / 2);
  await page.mouse.up();
  await canvas.hover({ position: { x: bounds.width / 2 + 3, y: bounds.height / 2 + 3 } });
  await panel.shows('Tile', /^6,3 /);
  await page.mouse.wheel(0, -347);
  await canvas.hover({ position: { x: bounds.width / 2 + 6, y: bounds.height / 2 + 6 } });
  await panel.shows('Tile', /^13,7 /);
  assert.equal(await panel.field('Level').inputValue(), '5');
  assert.ok(await panel.button('Export the selection…').isDisabled(), "level 6's selection is dropped");

  await panel.click('Check every tile');
  await panel.tab('Map');
  await panel.idle();
  await panel.tab('Tiles');
  assert.equal(await panel.field('Level').inputValue(), '5');
  await page.keyboard.press('Escape');
  await canvas.waitFor({ state: 'detached' });
  await panel.click('Level 6, tile 4,2');
  await canvas.press('Enter');
  await panel.shows('CRC check', 'Corrupt: mode 119 is unknown');
  const closeIcon = await panel.button('Close the tile browser').locator('svg').boundingBox();
  assert.deepEqual([closeIcon.width, closeIcon.height], [16, 16]);
  await canvas.press('ArrowRight');
  await canvas.press('Enter');
  assert.equal(await panel.field('Selected tiles').inputValue(), '5,2 : 5,2');
});

test('an image is packed into a near field, and a baked store is switched on and off', {
  timeout,
}, async (t) => {
  writeFiles(rootDirectory, { 'mine.png': encode(paintRaster(64, () => [255, 0, 255, 255])) });
  await runFarfield(['vtex', 'bake', 'game', '--season', 'winter', '--tier', '1', '--out', 'far'], {
    cwd: rootDirectory,
  });
  const { page, panel, dialog, choose, sees } = await openWorkbench(t, gameDirectory, rootDirectory);
  await panel.type('Go to X, Z', '900, 900');
  await panel.tab('Display');
  await panel.click('albedo');
  await choose('Choose a baked far field…', 'far');
  await panel.root.getByText('These tiles were baked in winter').waitFor();
  await panel.field('Far field from tiles').click();
  await panel.root.getByText('These tiles were baked in winter').waitFor({ state: 'detached' });

  await panel.tab('Near field');
  await panel.type('Top-left X, Z', '68, 132');
  await panel.type('Pixels per metre', '1');
  await panel.click('Make a near field…');
  await dialog.getByRole('button', { name: 'mine.png' }).click();
  await dialog.getByRole('button', { name: 'Open' }).click();
  await dialog.getByText('Name a new directory').waitFor();
  await dialog.getByRole('textbox').fill('near');
  await dialog.getByRole('button', { name: 'Create' }).click();
  await sees(
    (image) =>
      createColourMatcher([255, 0, 255])(image.at(200, 350)) &&
      !createColourMatcher([255, 0, 255])(image.at(200, 600)),
  );
  assert.equal(await panel.field('North-west X, Z').inputValue(), '68, 132');

  await panel.click('Place by clicking');
  await page.mouse.click(200, 600);
  await sees((image) => createColourMatcher([255, 0, 255])(image.at(200, 600)));
  assert.ok(Number((await panel.field('North-west X, Z').inputValue()).split(',')[1]) < 100);
});
