import assert from 'node:assert/strict';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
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
writeFiles(home, {
  'paths.rule.json': { version: 1, where: { surface: 'road' }, apply: { fill: '#14f0f0' } },
  'broken.rule.json': { version: 1, apply: { fill: 'green' } },
});
const { colourAt, run } = createCliHelpers(home);
const BLUE = [20, 20, 240];
const YELLOW = [240, 240, 20];
const isNear = (colour, pixel) => pixel.every((value, channel) => Math.abs(value - colour[channel]) <= 8);
const hasColour = (colour) => (image) => isNear(colour, image.at(200, 350));
const lacksColour = (colour) => (image) => !hasColour(colour)(image);
const readMod = (name = 'mod') => JSON.parse(readFileSync(join(home, name, 'farfield-mod.json'), 'utf8'));
const hasSwatches = () => existsSync(join(home, 'mod/tracks'));

/** Looks at the albedo of 100, 100, where the ground is 126 m high. */
async function openPaintTab(t, world) {
  const workbench = await openWorkbench(t, world, home);
  const { page, panel } = workbench;
  await panel.type('Go to X, Z', '100, 100');
  await panel.tab('Display');
  await panel.click('albedo');
  await panel.tab('Paint');
  return {
    ...workbench,
    async waitUntilSaved(stepLabel) {
      await panel.button(`Undo: ${stepLabel}`).waitFor();
      await panel.idle();
    },
    async addRule(name) {
      await panel.click('Add rule');
      await panel.root.locator('.layers .menu').getByRole('button', { name }).click();
    },
    async paintDab(colour) {
      await panel.field('Colour').fill(`#${Uint8Array.from(colour).toHex()}`);
      await page.mouse.click(200, 350);
    },
  };
}

test('a rule is a layer whose controls the viewport follows', { timeout }, async (t) => {
  const { page, panel, dialog, choose, sees, waitUntilSaved, addRule, paintDab } = await openPaintTab(
    t,
    game,
  );
  const emptyNote = panel.root.getByText('This rule selects nothing on screen.');
  await choose('New mod…', 'mod');
  await panel.shows('Edits', /^0$/);

  await t.test('a preset that selects nothing says so, until its range is changed', async () => {
    await addRule('Snow line');
    await emptyNote.waitFor();
    await panel.field('Fill colour').fill('#1414f0');
    await panel.type('Height minimum value', '100');
    await sees(hasColour(BLUE));
    await emptyNote.waitFor({ state: 'detached' });
    const { where, apply } = readMod().edits[0].rule;
    assert.deepEqual([where.heightMetres, apply], [[100, null], { fill: '#1414f0' }]);
  });

  await t.test('the viewport follows a drag before it is saved, and the drag is one step', async () => {
    const stepCount = readMod().history.undo.length;
    const slider = panel.field('Height minimum');
    const { x, y, width, height } = await slider.boundingBox();
    const [min, max] = await slider.evaluate((input) => [Number(input.min), Number(input.max)]);
    const getX = (metres) => x + 4 + ((width - 8) * (metres - min)) / (max - min);
    await page.mouse.move(getX(100), y + height / 2);
    await page.mouse.down();
    await page.mouse.move(getX(170), y + height / 2, { steps: 3 });
    await sees(lacksColour(BLUE));
    await page.mouse.move(getX(50), y + height / 2, { steps: 3 });
    await sees(hasColour(BLUE));
    assert.equal(readMod().history.undo.length, stepCount);
    await page.mouse.move(getX(170), y + height / 2);
    await page.mouse.up();
    await panel.idle();
    assert.equal(readMod().history.undo.length, stepCount + 1);
    assertClose([readMod().edits[0].rule.where.heightMetres[0]], [170], 5);
    await sees(lacksColour(BLUE));
    await page.keyboard.press('Control+z');
    await sees(hasColour(BLUE));
  });

  await t.test('the overlay shows the selection, and changes nothing on disk', async () => {
    await panel.idle();
    const saved = readMod();
    await panel.field('Show selection').click();
    await sees((image) => image.at(200, 350)[0] > 190 && image.at(200, 350)[2] > 160);
    await panel.field('Show selection').click();
    await sees(hasColour(BLUE));
    assert.deepEqual(readMod(), saved);
  });

  await t.test('a colour is picked from below the rule', async () => {
    await panel.click('Pick from ground');
    await page.mouse.click(200, 350);
    await panel.field('Tolerance').waitFor();
    await panel.idle();
    const picked = Uint8Array.fromHex(readMod().edits[0].rule.where.colour.near.slice(1));
    assert.ok(picked[0] + picked[1] > 100, `picked ${picked}, which is the rule's own fill`);
    await panel.click('Select any colour');
    await panel.idle();
    assert.equal(readMod().edits[0].rule.where.colour, undefined);
  });

  await t.test('surfaces, relief and the season are saved, and another season is pointed out', async () => {
    await panel.click('road');
    await panel.field('Flatten relief').press('End');
    await panel.select('Rule season', 'winter');
    await panel.root.getByText('This rule is for winter, and the viewport shows summer.').waitFor();
    await sees(lacksColour(BLUE));
    const [{ rule, flatten, season }] = readMod().edits;
    assert.deepEqual([rule.where.surface, flatten, season], [['ground', 'road'], 1, 'winter']);
    await panel.select('Rule season', 'summer');
  });

  await t.test('a rule file is imported, and one with a mistake names its field', async () => {
    const openRuleFile = async (path) => {
      await addRule('Open rule file…');
      await dialog.getByRole('textbox').fill(path);
      await dialog.locator('[type=submit]').click();
    };
    await openRuleFile('broken.rule.json');
    await page.getByRole('alert').getByText('apply.fill').waitFor();
    await openRuleFile('paths.rule.json');
    await waitUntilSaved('Add paths');
    assert.equal(await panel.field('Fill colour').inputValue(), '#14f0f0');
  });

  await t.test('neither a stroke nor opening the mod builds it', async () => {
    await panel.click('New layer');
    await paintDab(YELLOW);
    await waitUntilSaved('Paint on Strokes 1');
    await panel.click('Close mod');
    await sees(lacksColour(YELLOW));
    await choose('Open mod…', 'mod');
    await waitUntilSaved('Paint on Strokes 1');
    await sees(hasColour(YELLOW));
    assert.equal(hasSwatches(), false);
  });

  await t.test('a build survives Cancel and a change, and matches the preview', async () => {
    await panel.click('Build swatches');
    await panel.root.getByRole('button', { name: /^Cancel/ }).click();
    await panel.click('Build swatches');
    await panel.click('Hide Strokes 1');
    await panel.shows('Swatches', /^[1-9]/);
    assert.equal(await page.getByRole('alert').count(), 0);
    await sees(hasColour(BLUE));
    assertClose(await colourAt(game, '100,100', '--with', 'mod'), BLUE, 4);
  });
});

test('Restore and the before switch show the shipped ground while the mod is installed', {
  timeout,
}, async (t) => {
  const installed = writeFiles(
    join(home, 'installed'),
    writeInstall(createWorldFiles({ from: [0, 0], side: 1, tiers: 2 })),
  );
  writeFiles(home, { 'blue.rule.json': { version: 1, apply: { fill: '#1414f0' } } });
  await run('repaint', installed, '--rule', 'blue.rule.json', '--out', 'blue');
  await run('install', installed, 'blue');
  const { page, panel, choose, sees, waitUntilSaved } = await openPaintTab(t, installed);
  await sees(hasColour(BLUE));
  await choose('Open mod…', 'blue');
  await waitUntilSaved('Add blue');
  await panel.field('Show without mod').click();
  await sees(lacksColour(BLUE));
  await page.waitForSelector('canvas[aria-busy=false]');
  const shippedColour = (await sees(lacksColour(BLUE))).at(200, 350);
  await panel.field('Show without mod').click();
  await sees(hasColour(BLUE));
  await panel.click('New layer');
  await panel.click('restore');
  await page.mouse.click(200, 350);
  await waitUntilSaved('Paint on Strokes 1');
  await sees((image) => hasColour(shippedColour)(image) && isNear(BLUE, image.at(390, 350)));

  await choose('Pack to zip…', 'packed');
  await page.getByText('Packed packed.zip').waitFor();
  await panel.click('Close mod');
  await sees(hasColour(BLUE));
  await choose('Open zip…', 'packed.zip');
  await panel.root.getByText('A packed or remote mod can be viewed but not painted').waitFor();
  assert.deepEqual(await panel.root.locator('.layer-name').allTextContents(), ['Strokes 1', 'blue']);
  assert.equal(await panel.button('Add rule').count(), 0);
  await sees(hasColour(shippedColour));
});

test('strokes and rules show over a baked far field', { timeout }, async (t) => {
  await run('vtex', 'bake', game, '--tier', '2', '--out', 'baked');
  const { panel, choose, sees, waitUntilSaved, addRule, paintDab } = await openPaintTab(
    t,
    join(home, 'baked/terrain.farfield'),
  );
  await choose('New mod…', 'over-baked');
  await panel.shows('Edits', /^0$/);
  await paintDab(YELLOW);
  await waitUntilSaved('Paint on Strokes 1');
  await panel.field('Show without mod').click();
  await sees(lacksColour(YELLOW));
  await panel.field('Show without mod').click();
  await sees(hasColour(YELLOW));
  await addRule('Fill');
  await panel.field('Fill colour').fill('#1414f0');
  await sees(hasColour(BLUE));
  await panel.click('Hide Fill');
  await sees(hasColour(YELLOW));
  assert.equal(readMod('over-baked').edits.length, 2);
});
