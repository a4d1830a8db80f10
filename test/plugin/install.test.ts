import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { createTemporaryDirectory, writeFiles } from '../support/files.ts';
import { createPackedGame } from '../support/packed-game.ts';
import { createCliHelpers } from '../support/painting.ts';
import { openWorkbench, timeout } from '../support/workbench.ts';
import { createWorldFiles } from '../support/worlds.ts';

test('the Install tab lists the mods in order, and uninstalls one alone', { timeout }, async (t) => {
  const cwd = createTemporaryDirectory();
  const { run, exported } = createCliHelpers(cwd);
  const game = writeFiles(
    join(cwd, 'game'),
    createPackedGame(createWorldFiles({ from: [0, 0], side: 1, tiers: 1 })),
  );
  for (const [index, name] of ['lower', 'upper'].entries()) {
    (await exported(game, '0,0', `${name}.png`))([32 * index, 0, 64, 64]);
    await run('repaint', game, `${name}.png`, '--out', name);
    await run('install', game, name);
  }
  const { panel } = await openWorkbench(t, game, cwd);
  await panel.tab('Install');
  await panel.root.getByText('2. upper').waitFor();
  await panel.root.getByTitle('Uninstall only lower').click();
  await panel.root.getByText('Uninstall lower?').waitFor();
  await panel.click('Uninstall');
  await panel.root.getByText('1. upper').waitFor();
  assert.deepEqual(
    (await run('installed', game)).mods.map(({ name }) => name),
    ['upper'],
  );
});
