import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { projectToPixel } from '../../core/compare/projection.ts';
import { createTemporaryDirectory, writeFiles } from '../support/files.ts';
import { decodeScreenshot } from '../support/images.ts';
import { CAMERA, REPAINT_POSITION, writeSyntheticScreenshot } from '../support/shots.ts';
import { openWorkbench, timeout } from '../support/workbench.ts';

const cwd = createTemporaryDirectory();
await writeSyntheticScreenshot(cwd);
writeFiles(cwd, { 'hud.shot.json': { version: 1, terrain: 'game', camera: CAMERA, screenshot: 'game.png' } });

test('the suggested mask covers the HUD banner and not the repaint, and using it is one undo step', {
  timeout,
}, async (t) => {
  const { page, panel, choose } = await openWorkbench(t, 'hud.shot.json', cwd);
  const saveShot = async () => {
    await panel.click('Save shot');
    await panel.shows('Shot', /270$/);
    return JSON.parse(readFileSync(join(cwd, 'hud.shot.json'), 'utf8'));
  };
  await panel.tab('Compare');
  await choose('Open shot…', join(cwd, 'hud.shot.json'));
  await panel.click('Save and compare');
  await page
    .frameLocator('iframe[title=Report]')
    .getByRole('button', { name: 'Edit the suggested mask' })
    .click({ timeout });
  await page.locator('iframe[title=Report]').waitFor({ state: 'detached' });

  const mask = decodeScreenshot(readFileSync(join(cwd, (await saveShot()).mask)));
  const repaintPixel = projectToPixel(CAMERA, [480, 270], REPAINT_POSITION).map(Math.round);
  assert.deepEqual([mask.at(150, 250)[0], mask.at(...repaintPixel)[0]], [0, 255]);
  await page.keyboard.press('Control+z');
  assert.equal((await saveShot()).mask, undefined);
});
