import assert from 'node:assert/strict';
import { cpSync, existsSync, mkdirSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { decode } from 'fast-png';
import { writeInstall } from '../../examples/writers/install.ts';
import { assertClose } from '../support/checks.ts';
import { createTemporaryDirectory, writeFiles } from '../support/files.ts';
import { createCliHelpers } from '../support/painting.ts';
import { openWorkbench, timeout } from '../support/workbench.ts';
import { createWorldFiles } from '../support/worlds.ts';

const home = createTemporaryDirectory();
const game = writeFiles(
  join(home, 'game'),
  writeInstall(createWorldFiles({ from: [0, 0], side: 1, tiers: 2 })),
);
const { run } = createCliHelpers(home);
const MAGENTA = [240, 20, 240];
const BLUE = [20, 20, 240];
const hasColour = (colour) => (image) =>
  image.at(200, 350).every((value, channel) => Math.abs(value - colour[channel]) <= 16);
const readMod = () => JSON.parse(readFileSync(join(home, 'mod/farfield-mod.json'), 'utf8'));
const listSavedLayers = () => readMod().edits.map(({ name, images }) => `${name}: ${images.length}`);

test('the Paint tab edits a stack of layers', { timeout }, async (t) => {
  const { page, panel, choose, sees } = await openWorkbench(t, game, home);
  const openPaintTab = async () => {
    await panel.tab('Map');
    await panel.type('Go to X, Z', '100, 100');
    await panel.tab('Display');
    await panel.click('albedo');
    await panel.tab('Paint');
  };
  const waitUntilSaved = async (stepLabel) => {
    await panel.button(`Undo: ${stepLabel}`).waitFor();
    await panel.idle();
  };
  const paintDab = async (colour) => {
    await panel.field('Colour').fill(`#${Uint8Array.from(colour).toHex()}`);
    await page.mouse.click(200, 350);
  };
  /** Sends the events in one task, so that all but the first are queued. */
  const sendInput = (...actions) =>
    page.evaluate((names) => {
      const canvas = document.querySelector('canvas');
      for (const name of names) {
        if (name === 'undo') dispatchEvent(new KeyboardEvent('keydown', { key: 'z', metaKey: true }));
        else
          for (const type of ['pointerdown', 'pointerup'])
            canvas.dispatchEvent(new PointerEvent(type, { clientX: 200, clientY: name }));
      }
    }, actions);
  await openPaintTab();
  await choose('New mod…', 'mod');
  await panel.shows('Edits', /^0$/);

  await t.test(
    'queued strokes share a layer, and an undo among them removes the stroke before it',
    async () => {
      await panel.field('Colour').fill('#f014f0');
      await sendInput(350, 340, 200, 'undo', 360);
      await waitUntilSaved('Paint on Strokes 1');
      assert.deepEqual(listSavedLayers(), ['Strokes 1: 3']);
      const northings = readMod().edits[0].images.map(({ origin }) => origin[1]);
      assert.ok(Math.max(...northings) - Math.min(...northings) < 12, String(northings));
      const url = await panel.root.locator('.thumbnail img').getAttribute('src');
      const { data, width } = decode(Buffer.from(url.split(',')[1], 'base64'));
      const centreOffset = 4 * (width / 2) * (width + 1);
      assertClose(data.subarray(centreOffset, centreOffset + 4), [...MAGENTA, 255], 2);
      assert.equal(data[3], 0);
    },
  );

  await t.test('a layer is added, renamed, hidden, reordered and deleted', async () => {
    await panel.click('New layer');
    await paintDab(BLUE);
    await waitUntilSaved('Paint on Strokes 2');
    await panel.button('Strokes 2').press('F2');
    await panel.type('Layer name', 'Lake');
    assert.deepEqual(listSavedLayers(), ['Strokes 1: 3', 'Lake: 1']);
    assert.deepEqual(await panel.root.locator('.layer-name').allTextContents(), ['Lake', 'Strokes 1']);
    await sees(hasColour(BLUE));
    await page.keyboard.press('Alt+ArrowDown');
    await waitUntilSaved('Move Lake');
    assert.deepEqual(listSavedLayers(), ['Lake: 1', 'Strokes 1: 3']);
    await panel.click('Hide Strokes 1');
    await waitUntilSaved('Hide Strokes 1');
    await sees(hasColour(BLUE));
    await panel.click('Show Strokes 1');
    await sees(hasColour(MAGENTA));
    await panel.button('Lake').dragTo(panel.button('Strokes 1'));
    await waitUntilSaved('Move Lake');
    assert.deepEqual(listSavedLayers(), ['Strokes 1: 3', 'Lake: 1']);
    await panel.button('Lake').press('Delete');
    await waitUntilSaved('Remove Lake');
    assert.deepEqual(listSavedLayers(), ['Strokes 1: 3']);
  });

  await t.test('a slider drag is one step', async () => {
    const stepCount = readMod().history.undo.length;
    await panel.field('Layer opacity').hover();
    const { x, y, width, height } = await panel.field('Layer opacity').boundingBox();
    await page.mouse.move(x + width - 5, y + height / 2);
    await page.mouse.down();
    await page.mouse.move(x + width / 2, y + height / 2, { steps: 4 });
    await page.mouse.up();
    await waitUntilSaved('Set the opacity of Strokes 1');
    assert.equal(readMod().history.undo.length, stepCount + 1);
    assertClose([readMod().edits[0].opacity], [0.5], 0.05);
  });

  await t.test('the history survives a reload, and its keys do nothing in a text field', async () => {
    await page.reload();
    await openPaintTab();
    await waitUntilSaved('Set the opacity of Strokes 1');
    await panel.field('Author').press('Control+z');
    await panel.button('brush').focus();
    for (const [keys, stepLabel] of [
      ['Control+z', 'Remove Lake'],
      ['Control+z', 'Move Lake'],
      ['Control+y', 'Remove Lake'],
      ['Control+z', 'Move Lake'],
      ['Control+Shift+z', 'Remove Lake'],
    ]) {
      await page.keyboard.press(keys);
      await waitUntilSaved(stepLabel);
    }
    assert.equal(readMod().edits[0].opacity, 1);
  });

  await t.test('a change from the command line is shown, and the next step keeps it', async () => {
    await run('mod', 'set', 'mod', 'Strokes 1', '--name', 'Field');
    await waitUntilSaved('Rename Strokes 1');
    await panel.type('Author', 'Ada');
    await waitUntilSaved("Change the mod's details");
    assert.deepEqual([readMod().info.author, listSavedLayers()], ['Ada', ['Field: 3']]);
  });

  await t.test('a stroke is kept for Retry while the directory is renamed', async () => {
    renameSync(join(home, 'mod'), join(home, 'moved'));
    await paintDab(BLUE);
    await panel.root.getByText('Changes that could not be saved: 1').waitFor();
    await panel.root.getByRole('alert').getByText('may have been moved or renamed').waitFor();
    assert.equal(existsSync(join(home, 'mod')), false);
    renameSync(join(home, 'moved'), join(home, 'mod'));
    await panel.click('Retry');
    await waitUntilSaved('Paint on Field');
    assert.deepEqual(listSavedLayers(), ['Field: 4']);
  });

  await t.test('a directory that is no mod is an error, and plain swatches are read-only', async () => {
    mkdirSync(join(home, 'empty'));
    await choose('Open mod…', 'empty');
    await panel.root.getByRole('alert').getByText('directory is not a mod').waitFor();
    await panel.shows('Mod', /^mod$/);
    cpSync(join(home, 'mod/tracks'), join(home, 'plain/tracks'), { recursive: true });
    await choose('Open mod…', 'plain');
    await panel.root.getByText('A plain directory of swatches can be viewed but not painted').waitFor();
    assert.equal(await panel.button('brush').count(), 0);
    await sees(hasColour(BLUE));
  });

  await t.test('a mod that has only its edits is built, and can be packed', async () => {
    await panel.click('Close mod');
    await sees((image) => !hasColour(BLUE)(image));
    for (const name of ['tracks', 'farfield-build.json'])
      rmSync(join(home, 'mod', name), { recursive: true });
    await choose('Open mod…', 'mod');
    await panel.shows('Swatches', /^[1-9]/);
    await sees(hasColour(BLUE));
    await choose('Pack to zip…', 'packed');
    await panel.root.getByText('Packed packed.zip').waitFor();
    assert.ok(existsSync(join(home, 'packed.zip')));
  });
});
