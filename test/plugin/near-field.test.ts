import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { formatSrgbHex } from '../../core/image/srgb.ts';
import { writeInstall } from '../../examples/writers/install.ts';
import { runFarfield } from '../support/command.ts';
import { createTemporaryDirectory, writeFiles } from '../support/files.ts';
import { createSplatFile, LAYER_FILES } from '../support/near-field.ts';
import { openWorkbench, timeout } from '../support/workbench.ts';
import { createCentredVtex, createLevelTiles, createWorldFiles } from '../support/worlds.ts';

const rootDirectory = createTemporaryDirectory();
const gameDirectory = writeFiles(
  join(rootDirectory, 'game'),
  writeInstall([...createWorldFiles(), ...LAYER_FILES, createSplatFile([-1, -1])]),
);
const tiles = await createLevelTiles();
writeFiles(
  join(rootDirectory, 'vt'),
  createCentredVtex(({ level }) => tiles[level]),
);

test('a game directory opens with the game near field, which can be probed, replaced and switched off', {
  timeout,
}, async (t) => {
  const { page, panel, choose } = await openWorkbench(t, gameDirectory, rootDirectory);
  await panel.type('Go to X, Z', '-165, -346');
  await panel.tab('Display');
  await panel.click('layer');
  await panel.root.getByRole('listitem').getByText('cty_paving_brick_a_diffuse').waitFor();

  await page.mouse.click(200, 350);
  await panel.tab('Probe');
  await panel.select('Ring', '6 (4 texels per metre)');
  const [x, z] = (await panel.fact('Position').textContent()).match(/-?[\d.]+/g);
  const [{ near }] = (
    await runFarfield(['probe', gameDirectory, '--at', `${x},${z}`, '--ring', '6', '--json'])
  ).json();
  await panel.shows('Near colour', formatSrgbHex(near.albedo));
  assert.deepEqual(
    (await panel.root.getByLabel('Layer weights').locator('code').allTextContents()).sort(),
    near.layers.flatMap(({ name, weight }) => (weight > 0 ? name : [])).sort(),
  );

  await panel.tab('Near field');
  assert.equal(await panel.button('game').getAttribute('aria-pressed'), 'true');
  await panel.type('Width in texels', '512');
  await choose('vtex', 'vt');
  await panel.type('North-west X, Z', '-256, 256');
  await panel.click('off');
  await panel.idle();
  await choose('Save as…', 'saved.farfield');
  await panel.title('saved.farfield');
  assert.deepEqual(JSON.parse(readFileSync(join(rootDirectory, 'saved.farfield'), 'utf8')).nearField, {
    enabled: false,
    vtex: 'vt',
    origin: [-256, 256],
    rings: { texels: 512, fade: 0.05 },
  });
  await panel.click('game');
  await panel.root.getByText("composed from the game's splat files").waitFor();
  await panel.click('vtex');
  assert.equal(await panel.field('North-west X, Z').inputValue(), '-256, 256');
});
