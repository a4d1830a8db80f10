import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { projectToPixel } from '../../core/compare/projection.ts';
import { assertClose } from '../support/checks.ts';
import { openEditor, toPagePath } from '../support/editor-page.ts';
import { createTemporaryDirectory, writeFiles } from '../support/files.ts';
import { decodeScreenshot } from '../support/images.ts';
import { CAMERA, writeSyntheticScreenshot } from '../support/shots.ts';
import { openWorkbench, timeout } from '../support/workbench.ts';

const directory = createTemporaryDirectory();
const points = await writeSyntheticScreenshot(directory);
const readSavedShot = (name) => JSON.parse(readFileSync(join(directory, name), 'utf8'));

test('a dropped screenshot is matched by clicks, masked, saved, compared and opened again', {
  timeout,
}, async (t) => {
  const initialCamera = {
    position: [0, 1500, -900],
    target: [0, 120, 0],
    verticalFovDegrees: 70,
    rollDegrees: 0,
  };
  writeFiles(directory, { 'start.shot.json': { version: 1, terrain: 'game', camera: initialCamera } });
  const { page, panel, choose, camera } = await openWorkbench(t, 'start.shot.json', directory);
  await panel.tab('Compare');
  await page.evaluate(
    (base64) => {
      const dataTransfer = new DataTransfer();
      dataTransfer.items.add(new File([Uint8Array.fromBase64(base64)], 'game.png'));
      document.querySelector('canvas').dispatchEvent(new DragEvent('drop', { dataTransfer, bubbles: true }));
    },
    readFileSync(join(directory, 'game.png'), 'base64'),
  );
  await panel.shows('Shot', 'game.png, 480 x 270');
  const canvas = await page.locator('canvas').first().boundingBox();
  const pins = panel.root.getByRole('img', { name: 'Pins' });
  const { x, y, width } = await pins.boundingBox();
  const toScreenPosition = (pixel) => [x + (pixel[0] * width) / 480, y + (pixel[1] * width) / 480];
  const rows = panel.root.getByRole('list', { name: 'Points' }).getByRole('listitem');
  for (const [pairIndex, { pixel, world }] of [0, 2, 5, 6, 1, 3, 4].map((index) => points[index]).entries()) {
    await page.mouse.click(...toScreenPosition(pixel));
    await panel.root.getByText('Now click this point on the terrain').waitFor();
    // Once the camera is solved, the terrain aligns with the screenshot, including its roll.
    await page.mouse.click(
      ...(pairIndex < 4
        ? projectToPixel(initialCamera, [canvas.width, canvas.height], world)
        : toScreenPosition(pixel)),
    );
    await rows.nth(pairIndex).waitFor();
  }
  assert.ok((await rows.allTextContents()).every((text) => Number(/([\d.]+) px/.exec(text.slice(1))[1]) < 3));

  const dragPointer = async (from, to) => {
    await page.mouse.move(...toScreenPosition(from));
    await page.mouse.down();
    await page.mouse.move(...toScreenPosition(to), { steps: 2 });
    await page.mouse.up();
  };
  await dragPointer(points[3].pixel, [40, 40]);
  await rows.nth(5).getByText('outlier').waitFor();
  await panel.root.getByRole('img', { name: 'Magnifier' }).waitFor();
  await panel.click('mask');
  await dragPointer([10, 250], [470, 250]);
  const isMasked = (pixel) =>
    panel.root
      .locator('.mask canvas')
      .evaluate((element, at) => element.getContext('2d').getImageData(...at, 1, 1).data[3] > 0, pixel);
  // Two clicks within one task, so that React renders nothing between them.
  await pins.evaluate(
    (element, positions) => {
      for (const [clientX, clientY] of positions)
        for (const type of ['pointermove', 'pointerdown', 'pointerup'])
          element.dispatchEvent(new PointerEvent(type, { clientX, clientY, pointerId: 1, bubbles: true }));
    },
    [
      [100, 100],
      [380, 100],
    ].map(toScreenPosition),
  );
  assert.deepEqual(await Promise.all([100, 240, 380].map((column) => isMasked([column, 100]))), [
    true,
    false,
    true,
  ]);
  await page.keyboard.press('Control+z');
  assert.deepEqual(await Promise.all([100, 380].map((column) => isMasked([column, 100]))), [true, false]);

  await panel.button('Remove').first().click();
  assert.equal(await rows.count(), 6);
  await page.keyboard.press('Control+z');
  await rows.nth(6).waitFor();

  await panel.field('Lock field of view').check();
  await panel.type('Vertical, degrees', '0');
  await panel.root.getByText('Expected a number from 1 to 179°.').waitFor();
  assert.ok(await panel.button('Save and compare').isDisabled());
  await panel.field('Lock field of view').uncheck();

  const readCamera = async () => {
    await page.keyboard.press('Escape');
    await pins.waitFor({ state: 'detached' });
    await panel.tab('Map');
    const position = await camera();
    await panel.tab('Compare');
    await panel.click('mask');
    await pins.waitFor();
    return position;
  };
  const matchedPosition = await readCamera();
  await page.mouse.move(200, y - 20);
  await page.mouse.wheel(0, 500);
  await page.keyboard.press('f');
  await page.evaluate(
    () => new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve))),
  );
  assert.deepEqual(await readCamera(), matchedPosition);

  const prompts = [];
  page.on('dialog', (prompt) => {
    prompts.push(prompt.type());
    return prompt.type() === 'beforeunload' ? prompt.accept() : prompt.dismiss();
  });
  const dismissedPrompt = page.waitForEvent('dialog');
  await panel.root.locator('input[type=file]').setInputFiles(join(directory, 'game.png'));
  await dismissedPrompt;
  await page.reload();
  await panel.tab('Compare');
  await panel.shows('Shot', /^game.png, .*unsaved/);
  assert.deepEqual(prompts, ['confirm', 'beforeunload']);
  assert.deepEqual([await rows.count(), await isMasked([100, 100])], [7, true]);

  await choose('Save and compare', 'mine');
  const report = page.frameLocator('iframe[title=Report]');
  await report.getByRole('button', { name: 'Region 1', exact: true }).click();
  await report.getByText(/^Column .* of mainmap/).waitFor();
  await choose('Save report…', 'mine');
  await panel.root.getByText('Saved the report').waitFor();
  assert.equal(
    readFileSync(join(directory, 'mine.html'), 'utf8'),
    await page.locator('iframe[title=Report]').getAttribute('srcdoc'),
  );
  await panel.click('Probe the clicked position');
  await panel.fact('Position').waitFor();

  const shot = readSavedShot('mine.shot.json');
  assertClose(
    [shot.camera.verticalFovDegrees, shot.camera.rollDegrees],
    [CAMERA.verticalFovDegrees, CAMERA.rollDegrees],
    2,
  );
  assert.deepEqual(readFileSync(join(directory, shot.screenshot)), readFileSync(join(directory, 'game.png')));
  const mask = decodeScreenshot(readFileSync(join(directory, shot.mask)));
  assert.deepEqual(
    [mask.at(240, 250), mask.at(240, 100)],
    [
      [0, 0, 0],
      [255, 255, 255],
    ],
  );

  await page.reload();
  await panel.tab('Compare');
  await choose('Open shot…', 'mine.shot.json');
  await rows.nth(5).getByText('outlier').waitFor();
  await dragPointer([40, 40], points[3].pixel);
  await panel.click('Save shot');
  await panel.shows('Shot', /270$/);
  const { points: _, camera: __, ...rest } = shot;
  assert.partialDeepStrictEqual(readSavedShot('mine.shot.json'), rest);
});

test('in the Editor, a shot opens, and is compared', { timeout }, async (t) => {
  writeFiles(directory, {
    'a.farfield': { version: 1, world: 'game' },
    'editor.shot.json': {
      version: 1,
      terrain: 'a.farfield',
      screenshot: 'game.png',
      mask: 'mask.png',
      points,
    },
  });
  const { page, panel, run } = await openEditor(t, directory);
  const [terrain, shot] = ['a.farfield', 'editor.shot.json'].map((name) =>
    JSON.stringify(toPagePath(join(directory, name))),
  );
  await run(
    `await fake.openScene(); fake.plugin.main(fake.editor); fake.drop(${terrain}); fake.record.dialogAnswer = ${shot};`,
  );
  await panel.title('a.farfield');
  await panel.tab('Compare');
  await panel.click('Open shot…');
  await panel.shows('Field of view', /^4[78]\.\d°/);
  assertClose(
    await run('return camera.position.asArray()'),
    CAMERA.position.map((metres) => 100 * metres),
    200,
  );
  await panel.click('Save and compare');
  await page.frameLocator('iframe[title=Report]').getByText('Fitted lighting').waitFor();
  assert.partialDeepStrictEqual(readSavedShot('editor.shot.json'), {
    terrain: 'a.farfield',
    screenshot: 'game.png',
    mask: 'mask.png',
  });
});
