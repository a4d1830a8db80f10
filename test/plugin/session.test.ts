import assert from 'node:assert/strict';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { writeInstall } from '../../examples/writers/install.ts';
import { assertClose } from '../support/checks.ts';
import { createTemporaryDirectory, writeFiles } from '../support/files.ts';
import { decodeScreenshot } from '../support/images.ts';
import { openWorkbench, timeout } from '../support/workbench.ts';
import { createWorldFiles } from '../support/worlds.ts';

const rootDirectory = createTemporaryDirectory();
const gameDirectory = writeFiles(
  join(rootDirectory, 'game'),
  writeInstall(createWorldFiles({ side: 2, tiers: 1 })),
);
writeFiles(rootDirectory, {
  'no-vtex.farfield': { version: 1, world: 'game', nearField: { vtex: 'missing-store' } },
  'no-mod.farfield': { version: 1, world: 'game', replacements: 'missing-mod' },
  'moved.farfield': { version: 1, world: 'missing-game' },
});

test('the session keeps jobs, messages, history and unsaved work', { timeout }, async (t) => {
  const { page, panel, choose, camera } = await openWorkbench(t, gameDirectory, rootDirectory);
  const framedCamera = await camera();
  const alert = panel.root.getByRole('alert');
  const getSelectedOption = (label) => panel.field(label).locator('option:checked').textContent();
  const waitForOption = (label, text) =>
    panel.field(label).locator('option:checked', { hasText: text }).waitFor({ state: 'attached' });
  const waitForCamera = ([x, y, z]) => panel.shows('Camera', `X ${x}, Y ${y}, Z ${z}`);
  const clickGround = () => page.mouse.click(200, 350);
  const goTo = async (x) => {
    await panel.tab('Map');
    await panel.type('Go to X, Z', `${x}, 100`);
    await panel.shows('Camera', new RegExp(`^X ${x},`));
  };

  await t.test('a job survives a probe and a change of tab, and Cancel aborts it', async () => {
    const isExportRequest = (request) => request.url().endsWith('/api/exportGlb');
    let responseGate = Promise.withResolvers();
    await page.route('**/api/exportGlb', async (route) => {
      await responseGate.promise;
      await route.continue().catch(() => {});
    });
    const progressBar = panel.root.getByRole('progressbar', { name: 'Export as glTF' });
    await goTo(100);
    await panel.tab('Export');
    await panel.type('Cells to export', '0,0 : 0,0');
    await Promise.all([page.waitForRequest(isExportRequest), choose('Export as glTF…', 'kept')]);
    await clickGround();
    await page.getByLabel('Probed point').waitFor();
    assert.equal(await panel.button('Export as glTF…').isDisabled(), true);
    await panel.tab('Compare');
    assert.equal(await progressBar.isVisible(), true);
    responseGate.resolve();
    await panel.root.getByText('Exported to').waitFor();
    assert.ok(existsSync(join(rootDirectory, 'kept.glb')));

    responseGate = Promise.withResolvers();
    await panel.tab('Export');
    await Promise.all([page.waitForRequest(isExportRequest), choose('Export as glTF…', 'cancelled')]);
    await panel.tab('Map');
    await Promise.all([page.waitForEvent('requestfailed', isExportRequest), panel.click('Cancel')]);
    responseGate.resolve();
    await page.unrouteAll();
    assert.equal(await progressBar.or(alert).or(panel.root.getByText('Exported to')).count(), 0);
    assert.equal(existsSync(join(rootDirectory, 'cancelled.glb')), false);
  });

  await t.test('an error offers only the remedies for its cause, and a retry clears it', async () => {
    await goTo(300);
    for (const [file, cause, expectedRemedies] of [
      ['no-vtex', 'missing-store', ['Choose the vtex…', 'Continue without the vtex']],
      ['no-mod', 'missing-mod', ['Continue without the mod']],
      ['moved', 'missing-game', ['Choose the game directory…']],
    ]) {
      await choose('Open terrain…', `${file}.farfield`);
      await alert.getByText(cause).waitFor();
      assert.deepEqual(await alert.locator('.row button').allTextContents(), expectedRemedies);
    }
    await choose('Choose the game directory…', gameDirectory);
    await panel.title('moved.farfield unsaved');
    assert.equal(await alert.count(), 0);
    await waitForCamera(framedCamera);
  });

  await t.test('Close and Open ask before discarding unsaved settings', async () => {
    const prompts = [];
    const dismissPrompt = (dialog) => {
      prompts.push(dialog.message());
      return dialog.dismiss();
    };
    page.on('dialog', dismissPrompt);
    await Promise.all([page.waitForEvent('dialog'), panel.click('Close')]);
    await Promise.all([page.waitForEvent('dialog'), choose('Open game…', gameDirectory)]);
    await panel.title('moved.farfield unsaved');
    page.off('dialog', dismissPrompt);
    assert.deepEqual(
      prompts,
      Array(2).fill("Changes to the terrain's settings are not saved. Discard them?"),
    );
    await panel.click('Save');
    await panel.title('moved.farfield');
  });

  await t.test('one history covers settings, cells, lighting and paint, from any tab', async () => {
    const countStrokes = () =>
      JSON.parse(readFileSync(join(rootDirectory, 'mod/farfield-mod.json'), 'utf8')).edits.length;
    await panel.tab('Paint');
    await choose('New mod…', 'mod');
    await panel.shows('Edits', /^0$/);
    await panel.tab('Map');
    await panel.type('Open cells', '0,0 : 0,0');
    await goTo(100);
    await panel.tab('Paint');
    await clickGround();
    await panel.shows('Edits', /^1$/);
    await panel.idle();
    await panel.tab('Display');
    await panel.field('Exposure').press('ArrowRight');
    await panel.select('Season', 'winter');

    await page.keyboard.press('Control+z');
    await waitForOption('Season', 'summer');
    await panel.idle();
    assert.equal(await panel.field('Exposure').inputValue(), '1.05');
    await page.keyboard.press('Control+z');
    assert.equal(await panel.field('Exposure').inputValue(), '1');
    assert.equal(countStrokes(), 1);
    await page.keyboard.press('Control+z');
    await panel.tab('Paint');
    await panel.shows('Edits', /^0$/);
    await panel.idle();
    await panel.tab('Status');
    await panel.shows('Cells open', '1 of 4');
    await panel.click('Undo the last change');
    await panel.shows('Cells open', 'all 4, streaming');
    await page.keyboard.press('Control+Shift+z');
    await page.keyboard.press('Control+y');
    await panel.shows('Cells open', '1 of 4');
    await panel.tab('Paint');
    await panel.shows('Edits', /^1$/);
    await panel.idle();
  });

  await t.test('the hint bar shows the tool, and Esc cancels a stroke and then the tool', async () => {
    assert.match(await page.getByLabel('Tool keys').textContent(), /^brushDrag paint.*Esc cancel$/);
    await page.mouse.move(200, 300);
    await page.mouse.down();
    await page.keyboard.press('Escape');
    await page.mouse.up();
    assert.equal(await panel.button('brush').getAttribute('aria-pressed'), 'true');
    await page.keyboard.press('Escape');
    await page.getByLabel('Navigation').waitFor();
    await clickGround();
    await page.getByLabel('Probed point').waitFor();
    await panel.idle();
    const { history } = JSON.parse(readFileSync(join(rootDirectory, 'mod/farfield-mod.json'), 'utf8'));
    assert.equal(history.undo.length, 1);
  });

  await t.test(
    'fly keys never change a focused list, and move the camera only under the pointer',
    async () => {
      await goTo(100);
      const startCamera = await camera();
      await panel.field('Season').focus();
      await panel.root.getByRole('heading', { level: 2 }).hover();
      await page.keyboard.press('w');
      await page.keyboard.press('f');
      await page.mouse.move(200, 350);
      await page.keyboard.down('a');
      await panel.fact('Camera').filter({ hasNotText: 'X 100,' }).waitFor();
      await page.keyboard.up('a');
      assert.deepEqual((await camera()).slice(1), startCamera.slice(1));
      assert.equal(await getSelectedOption('Season'), 'summer');
    },
  );

  await t.test('the ground-level camera stands at the probed point, and Esc returns', async () => {
    await goTo(120);
    const startCamera = await camera();
    await clickGround();
    const summary = page.getByLabel('Probed point').filter({ hasText: /^X 1(19|20)\./ });
    const [x, y, z] = (await summary.textContent()).match(/-?\d+\.\d/g).map(Number);
    const marker = await page.locator('.probe-marker').boundingBox();
    assertClose([marker.x + marker.width / 2, marker.y + marker.height / 2], [200, 350], 2);
    await panel.field('Ground level').click();
    await choose(panel.field('Save the view as a shot'), 'view');
    await panel.root.getByText('Saved the view to').waitFor();
    const shot = JSON.parse(readFileSync(join(rootDirectory, 'view.shot.json'), 'utf8'));
    assertClose(shot.camera.position, [x, y + 1.7, z], 0.1);
    assertClose([shot.camera.target[1]], [y + 1.7], 0.1);
    await page.keyboard.press('Escape');
    await waitForCamera(startCamera);
  });

  await t.test('the view is saved as a PNG of the viewport', async () => {
    await page.waitForSelector('canvas[aria-busy=false]');
    const [download] = await Promise.all([
      page.waitForEvent('download'),
      panel.field('Save the view as a PNG').click(),
    ]);
    const image = decodeScreenshot(readFileSync(await download.path()));
    assertClose(image.at(60, 500), decodeScreenshot(await page.screenshot()).at(60, 500), 2);
  });

  await t.test(
    'a reload restores the terrain, its unsaved settings, the camera, the view and the tab',
    async () => {
      await panel.select('Season', 'autumn');
      await panel.select('View', 'normal');
      const expectedCamera = await camera();
      await panel.tab('Install');
      const [dialog] = await Promise.all([
        page.waitForEvent('dialog').then(async (prompt) => (await prompt.accept()) ?? prompt),
        page.reload(),
      ]);
      assert.equal(dialog.type(), 'beforeunload');
      await panel.title('moved.farfield unsaved');
      await panel.root.getByRole('tab', { name: 'Install', selected: true }).waitFor();
      assert.deepEqual(
        [await getSelectedOption('Season'), await getSelectedOption('View')],
        ['autumn', 'normal'],
      );
      await panel.tab('Map');
      assert.deepEqual(await camera(), expectedCamera);
    },
  );

  await t.test(
    'at 1280 x 720 the main controls and an error are in view, and each control has a label',
    async () => {
      await page.setViewportSize({ width: 1280, height: 720 });
      await choose('Open terrain…', 'no-mod.farfield');
      await alert.waitFor();
      const isInView = (locator) =>
        locator.evaluate((element) => {
          const { left, right, top, bottom } = element.getBoundingClientRect();
          return [top + 3, bottom - 3].every((y) =>
            element.contains(document.elementFromPoint((left + right) / 2, y)),
          );
        });
      const mainControls = {
        Map: panel.field('Go to X, Z'),
        Display: panel.field('Exposure'),
        'Near field': panel.button('vtex'),
        Tiles: panel.root.getByRole('tabpanel').getByRole('button').first(),
        Export: panel.button('Export as glTF…'),
        Paint: panel.button('New layer'),
        Install: panel.button('Install mod…'),
        Compare: panel.button('Open shot…'),
        Status: panel.field('GPU budget, MB'),
      };
      for (const [tab, control] of Object.entries(mainControls)) {
        await panel.tab(tab);
        assert.deepEqual([await isInView(control), await isInView(alert)], [true, true], tab);
        const snapshot = await panel.root.ariaSnapshot();
        assert.doesNotMatch(snapshot, /- (button|checkbox|combobox|slider|textbox|tab)( \[|:|$)/m, tab);
      }
    },
  );

  await t.test('the File menu and the tabs work from the keyboard', async () => {
    await panel.tab('Export');
    await panel.root.getByRole('tab', { name: 'Compare' }).press('ArrowRight');
    await page.keyboard.press('Tab');
    await page.keyboard.press('ArrowLeft');
    await panel.root.getByRole('tab', { name: 'Tiles', selected: true }).waitFor();
    await panel.button('File').press('Enter');
    for (const key of ['ArrowDown', 'ArrowDown', 'Enter']) await page.keyboard.press(key);
    await panel.title('moved.farfield');
    assert.equal(await panel.button('Save as…').isVisible(), false);
  });
});
