import assert from 'node:assert/strict';
import { existsSync, mkdirSync, readFileSync, rmSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { test } from 'node:test';
import { createTemporaryDirectory, writeFiles } from '../support/files.ts';
import { createPackedGame } from '../support/packed-game.ts';
import { createCliHelpers } from '../support/painting.ts';
import { openWorkbench, timeout } from '../support/workbench.ts';
import { createWorldFiles } from '../support/worlds.ts';

const cwd = createTemporaryDirectory();
const { run, exported } = createCliHelpers(cwd);
const game = writeFiles(
  join(cwd, 'game'),
  createPackedGame(createWorldFiles({ from: [-1, -1], side: 2, tiers: 1 })),
);
const readOutput = (name) => readFileSync(join(cwd, name));

test('fields, exports, the map and the file dialog', { timeout }, async (t) => {
  (await exported(game, '0,-1', 'paint.png'))([0, 0, 64, 64]);
  await run('repaint', game, 'paint.png', '--out', 'mod');
  await run('export', game, '--cells', '0,-1', '--out', 'shipped.glb');
  await run('install', game, 'mod');
  await run('export', game, '--cells', '0,-1', '--out', 'installed.glb');
  const { page, panel, dialog, choose } = await openWorkbench(t, game, cwd);
  const getFieldError = (label) =>
    panel.field(label).evaluate((input) => input.ariaDescribedByElements?.[0]?.textContent);

  await t.test('an invalid field shows its error, and blocks its action', async () => {
    await panel.tab('Export');
    for (const [text, expected] of [
      ['0,', 'Expected something like -1,0 or -1,0:1,2.'],
      ['7,7', 'No such cell. This world spans -1,-1 to 0,0.'],
    ]) {
      await panel.type('Cells to export', text);
      assert.equal(await getFieldError('Cells to export'), expected);
      assert.ok(await panel.button('Export as glTF…').isDisabled());
    }
    await panel.field('Cells to export').press('Escape');
    assert.equal(await panel.field('Cells to export').inputValue(), '-1,-1 : 0,0');
    assert.ok(await panel.button('Export as glTF…').isEnabled());
  });

  await t.test('glTF holds the typed cell, and the installed mod only while it is shown', async () => {
    await panel.field('Cells to export').fill('0,-1');
    await choose('Export as glTF…', 'shown');
    await panel.root.getByText(/Exported to .*shown/).waitFor();
    assert.ok(readOutput('shown.glb').equals(readOutput('installed.glb')));
    assert.ok(!readOutput('shown.glb').equals(readOutput('shipped.glb')));

    await panel.tab('Install');
    await panel.field('Show as shipped').click();
    await panel.root.getByRole('checkbox', { name: 'Show as shipped', checked: true }).waitFor();
    await panel.tab('Export');
    await choose('Export as glTF…', 'hidden');
    await panel.root.getByText(/Exported to .*hidden/).waitFor();
    assert.ok(readOutput('hidden.glb').equals(readOutput('shipped.glb')));
  });

  await t.test("an error is in the field's own unit, and clears once it is corrected", async () => {
    await panel.tab('Status');
    await panel.type('GPU budget, MB', '0');
    assert.equal(await getFieldError('GPU budget, MB'), 'Expected a number from 1 to 1000000 MB.');
    await panel.type('GPU budget, MB', '900 MB');
    assert.equal(await panel.root.getByRole('alert').count(), 0);
  });

  await t.test('the map accepts what it prints, and a click keeps the open cells', async () => {
    await panel.tab('Map');
    await panel.type('Go to X, Z', 'X 100, Z 200');
    await panel.shows('Camera', /^X 100,/);
    await panel.type('Open cells', 'x0_z-1023');
    await panel.shows('Camera', /^X 256,/);
    await panel.root.getByRole('img', { name: 'Map of the world' }).click({ position: { x: 60, y: 40 } });
    await panel.root.getByText('Cell -1,0 is not open').waitFor();
    assert.equal(await panel.field('Open cells').inputValue(), '0,-1 : 0,-1');
    await panel.click('Open the cells around it');
    await panel.shows('Camera', /^X -/);
    assert.equal(await panel.field('Open cells').inputValue(), '-1,-1 : 0,0');
  });

  await t.test('the file dialog is driven by typing, and saves start in a writable directory', async () => {
    const waitForListing = (path) => dialog.locator('code').getByText(path, { exact: true }).waitFor();
    const typePath = async (text) => {
      await dialog.locator('input:focus').waitFor();
      await page.keyboard.type(text);
      await page.keyboard.press('Enter');
    };
    const reopenDialog = async () => {
      await dialog.getByRole('button', { name: 'Cancel' }).click();
      await panel.click('Export as glTF…');
    };
    mkdirSync(join(cwd, 'a/b/c'), { recursive: true });
    await panel.tab('Export');
    await panel.click('Export as glTF…');
    await typePath('~');
    await waitForListing(homedir());
    await typePath(join(cwd, 'a'));
    await waitForListing(join(cwd, 'a'));
    assert.ok(!existsSync(join(cwd, 'a.glb')));
    // The second click of a double click lands on the entry that has replaced the first.
    await dialog.getByRole('button', { name: '▸ b' }).click();
    await dialog.getByRole('button', { name: '▸ c' }).waitFor();
    let browseCount = 0;
    page.on('request', (request) => request.url().endsWith('/browse') && browseCount++);
    await page.mouse.down({ clickCount: 2 });
    await page.mouse.up({ clickCount: 2 });

    rmSync(join(cwd, 'a/b'), { recursive: true });
    await reopenDialog();
    await waitForListing(join(cwd, 'a'));
    assert.equal(browseCount, 0);
    await typePath('../game/media');
    await waitForListing(join(game, 'media'));
    await reopenDialog();
    await waitForListing(cwd);
  });
});
