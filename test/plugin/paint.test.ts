import assert from 'node:assert/strict';
import { existsSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { decode, encode } from 'fast-png';
import { writeInstall } from '../../examples/writers/install.ts';
import { assertClose } from '../support/checks.ts';
import { openEditor, toPagePath } from '../support/editor-page.ts';
import { createTemporaryDirectory, writeFiles } from '../support/files.ts';
import { createCliHelpers, hashDirectory } from '../support/painting.ts';
import { openWorkbench, timeout } from '../support/workbench.ts';
import { createWorldFiles, paintRaster } from '../support/worlds.ts';

const home = createTemporaryDirectory();
const game = writeFiles(join(home, 'game'), writeInstall(createWorldFiles({ tiers: 2 })));
const { colourAt, exported, run } = createCliHelpers(home);
const [MAGENTA, BLUE] = [
  [240, 20, 240],
  [20, 20, 240],
];
const isNear = (colour, pixel) => pixel.every((value, channel) => Math.abs(value - colour[channel]) <= 8);
const hasColour = (colour) => (image) => isNear(colour, image.at(200, 350));
const lacksColour = (colour) => (image) => !hasColour(colour)(image);

async function startPainting(t, mod) {
  const workbench = await openWorkbench(t, game, home);
  const { panel, choose } = workbench;
  await panel.type('Go to X, Z', '0, 100');
  await panel.tab('Display');
  await panel.click('albedo');
  await panel.tab('Paint');
  await choose('New mod…', mod);
  await panel.shows('Edits', /^0$/);
  return workbench;
}

test('a stroke shows in the next frame, crosses a border, is saved, and can be picked, restored and undone', {
  timeout,
}, async (t) => {
  const { page, panel, sees, camera } = await startPainting(t, 'strokes');
  await panel.field('Colour').fill('#f014f0');
  const nextFrame = await page.evaluate(async () => {
    const canvas = document.querySelector('canvas');
    const gl = canvas.getContext('webgl2');
    canvas.dispatchEvent(new PointerEvent('pointerdown', { clientX: 200, clientY: 250 }));
    await new Promise(requestAnimationFrame);
    const pixel = new Uint8Array(4);
    gl.readPixels(200, canvas.height - 250, 1, 1, gl.RGBA, gl.UNSIGNED_BYTE, pixel);
    canvas.dispatchEvent(new PointerEvent('pointerup'));
    return [...pixel.subarray(0, 3)];
  });
  assertClose(nextFrame, MAGENTA, 2);
  await panel.shows('Edits', /^1$/);
  await panel.click('Undo: Paint on Strokes 1');
  await panel.shows('Edits', /^0$/);

  await page.mouse.move(120, 350);
  await page.mouse.down();
  await page.mouse.move(280, 350, { steps: 3 });
  await sees(hasColour(MAGENTA));
  await page.mouse.up();
  await panel.shows('Edits', /^1$/);
  for (const position of ['-10,100', '10,100'])
    assertClose(await colourAt(game, position, '--with', 'strokes'), MAGENTA, 6);
  await panel.field('Show without mod').click();
  await sees(lacksColour(MAGENTA));
  await panel.field('Show without mod').click();
  await sees(hasColour(MAGENTA));

  await panel.field('Colour').fill('#000000');
  await panel.click('pick');
  await page.mouse.click(200, 350);
  await panel.root.locator('[aria-pressed=true]', { hasText: 'brush' }).waitFor();
  assertClose(Uint8Array.fromHex((await panel.field('Colour').inputValue()).slice(1)), MAGENTA, 6);
  await panel.click('restore');
  await page.mouse.click(200, 350);
  await panel.idle();
  assertClose(await colourAt(game, '1,100', '--with', 'strokes'), await colourAt(game, '1,100'), 12);
  await panel.click('Undo: Paint on Strokes 1');
  await panel.idle();
  await sees(hasColour(MAGENTA));

  // A stroke that cannot be saved stays queued until a retry succeeds.
  const modFileBytes = readFileSync(join(home, 'strokes/farfield-mod.json'));
  writeFileSync(join(home, 'strokes/farfield-mod.json'), '{');
  await panel.click('stamp');
  await panel.field('Stamp image').setInputFiles({
    name: 'blue.png',
    mimeType: 'image/png',
    buffer: Buffer.from(encode(paintRaster(8, () => [...BLUE, 255]))),
  });
  await page.waitForTimeout(500);
  await page.mouse.click(200, 350);
  await panel.root.getByText('Changes that could not be saved: 1').waitFor();
  writeFileSync(join(home, 'strokes/farfield-mod.json'), modFileBytes);
  await panel.click('Retry');
  await panel.idle();
  await sees(hasColour(BLUE));
  await panel.tab('Map');
  assert.equal((await camera())[0], 0);
});

test('an export is watched, and a save by rename repaints without moving the camera', {
  timeout,
}, async (t) => {
  const { page, panel, choose, sees, camera } = await startPainting(t, 'watched');
  await panel.field('Colour').fill('#14f0f0');
  await page.mouse.click(200, 350);
  await panel.tab('Map');
  const before = await camera();
  await panel.tab('Paint');
  await choose('Export and watch…', 'export');
  await panel.button('Stop watching export.png').waitFor();
  await panel.idle();
  const [size] = JSON.parse(readFileSync(join(home, 'export.json'), 'utf8')).size;
  const { data, channels } = decode(readFileSync(join(home, 'export.png')));
  const strokePixelCount = data.filter(
    (_, offset) => offset % channels === 0 && isNear([20, 240, 240], data.subarray(offset, offset + 3)),
  ).length;
  assert.ok(strokePixelCount > 0, 'the export lacks the stroke');
  await panel.shows('Edits', /^1$/);
  for (const colour of [BLUE, MAGENTA]) {
    const overlay = paintRaster(size, (x, y) => [
      ...colour,
      Math.hypot(x / size - 0.5, y / size - 0.4) < 0.1 ? 255 : 0,
    ]);
    writeFileSync(join(home, 'temporary'), encode(overlay));
    rmSync(join(home, 'export.png'));
    renameSync(join(home, 'temporary'), join(home, 'export.png'));
    await sees(hasColour(colour));
  }
  await panel.shows('Edits', /^2$/);
  await panel.idle();

  renameSync(join(home, 'watched'), join(home, 'watched-moved'));
  writeFileSync(join(home, 'export.png'), readFileSync(join(home, 'export.png')));
  await panel.root.getByRole('alert').waitFor();
  await panel.idle();
  assert.equal(existsSync(join(home, 'watched')), false);
  await panel.tab('Map');
  assert.deepEqual(await camera(), before);
});

test("in the Editor, a stroke goes into the mod and onto the Editor's own undo stack", {
  timeout,
}, async (t) => {
  const project = writeFiles(join(home, 'project'), {
    'a.farfield': { version: 1, world: '../game', replacements: 'mod' },
    'mod/farfield-mod.json': { version: 1, edits: [] },
  });
  const { page, panel, run } = await openEditor(t, project);
  await run(
    `await fake.openScene(); fake.plugin.main(fake.editor); fake.drop(${JSON.stringify(toPagePath(join(project, 'a.farfield')))});`,
  );
  await panel.title('a.farfield');
  await panel.type('Go to X, Z', '100, 100');
  await page.evaluate('fake.snap()');
  await panel.tab('Paint');
  await panel.field('Colour').fill('#f014f0');
  await panel.shows('Edits', /^0$/);
  await page.mouse.click(160, 120);
  await panel.shows('Edits', /^1$/);
  assertClose(await colourAt(join(project, 'a.farfield'), '100,100'), MAGENTA, 16);
  await run('fake.undo()');
  await panel.shows('Swatches', /^0$/);
  await run('fake.redo()');
  await panel.shows('Edits', /^1$/);

  // The Editor's step does nothing once the panel's button has undone it.
  await page.mouse.click(160, 120);
  await panel.idle();
  await panel.click('Undo: Paint on Strokes 1');
  await run('fake.undo()');
  await panel.idle();
  assert.equal(
    JSON.parse(readFileSync(join(project, 'mod/farfield-mod.json'), 'utf8')).edits[0].images.length,
    1,
  );
});

test('the panel installs a mod only after confirmation, shows it, and uninstalls it', {
  timeout,
}, async (t) => {
  const installTarget = writeFiles(
    join(home, 'install-target'),
    writeInstall(createWorldFiles({ from: [0, 0], side: 1, tiers: 2 })),
  );
  const shippedHashes = hashDirectory(installTarget);
  (await exported(installTarget, '0,0', 'whole.png'))([0, 0, 256, 256], () => MAGENTA);
  await run('repaint', installTarget, 'whole.png', '--out', 'whole');
  const { panel, choose, sees } = await openWorkbench(t, installTarget, home);
  await panel.type('Go to X, Z', '100, 100');
  await panel.tab('Display');
  await panel.click('albedo');
  await panel.tab('Paint');
  await choose('Open mod…', 'whole');
  await panel.shows('Mod', 'whole');
  await panel.tab('Install');
  await panel.click('Install whole…');
  await panel.root.getByText('Would write 3 swatches into the game.').waitFor();
  assert.deepEqual(hashDirectory(installTarget), shippedHashes);
  await panel.click('Install');
  await panel.root.getByText('1. whole 1.0: 3 swatches').waitFor();
  await panel.tab('Paint');
  await panel.click('Close mod');
  await panel.button('brush').waitFor({ state: 'detached' });
  await sees(hasColour(MAGENTA));

  await panel.tab('Install');
  await panel.field('Show as shipped').click();
  await sees(lacksColour(MAGENTA));
  await panel.click('Uninstall all…');
  await panel.click('Uninstall');
  await panel.root.getByText('The journal lists no mod.').waitFor();
  assert.deepEqual(hashDirectory(installTarget), shippedHashes);
});
