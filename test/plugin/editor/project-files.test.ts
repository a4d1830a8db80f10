/** The files that the plugin writes into the fake Editor's project. The subtests share one page. */
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { writeInstall } from '../../../examples/writers/install.ts';
import { openEditor, toPagePath } from '../../support/editor-page.ts';
import { createTemporaryDirectory, writeFiles } from '../../support/files.ts';
import { createWorldFiles } from '../../support/worlds.ts';

const EMPTY_MOD = { version: 1, edits: [] };
const home = createTemporaryDirectory();
writeFiles(join(home, 'game'), writeInstall(createWorldFiles()));
const project = writeFiles(join(home, 'project'), {
  'assets/hills.farfield': { version: 1, world: '../../game' },
  'assets/copied/mod/farfield-mod.json': EMPTY_MOD,
  'assets/copied/summer.shot.json': {},
  'assets/.hidden/farfield-mod.json': EMPTY_MOD,
});
const readProjectJson = (path) => JSON.parse(readFileSync(join(project, path), 'utf8'));

test("the plugin's files in an Editor project", { timeout: 400_000 }, async (t) => {
  const { run, panel, page, openTerrain } = await openEditor(t, project);
  await openTerrain('assets/hills.farfield');
  const createMod = async (path) => {
    await run(`fake.record.dialogAnswer = ${JSON.stringify(toPagePath(join(project, path)))}`);
    await panel.click('New mod…');
  };

  await t.test(
    'mods and shots that Generate would publish are reported once, and none is added',
    async () => {
      const warning = 'Generate would publish assets/copied/mod, assets/copied/summer.shot.json.';
      await panel.root.getByText(warning).waitFor();
      await panel.tab('Paint');
      await createMod('assets/mine');
      await panel.root.getByRole('alert').getByText('Generate publishes the files under assets/').waitFor();
      await createMod('mods/mine');
      await panel.field('Colour').waitFor();
      assert.deepEqual(await run('return [await fake.listPublishedFiles(), fake.record.warnings.length]'), [
        ['assets/copied/mod/farfield-mod.json', 'assets/copied/summer.shot.json'],
        1,
      ]);
    },
  );

  await t.test('the brush is suspended while another tab is selected', async () => {
    await run(`
      camera.position.set(10000, 30000, 9000);
      camera.setTarget(new BABYLON.Vector3(10000, 0, 10000));
      await fake.snap();`);
    const selectTab = (id) =>
      run(`fake.selectTab('${id}'); for (const _ of [1, 2, 3]) await new Promise(requestAnimationFrame);`);
    const undoCount = await run('return fake.record.undo.length');
    await selectTab('inspector');
    await page.mouse.click(100, 120);
    await selectTab('farfield');
    await page.mouse.click(160, 120);
    await page.waitForFunction((count) => fake.record.undo.length > count, undoCount);
    await panel.idle();
    assert.deepEqual(
      readProjectJson('mods/mine/farfield-mod.json').edits.map(({ images }) => images.length),
      [1],
    );
  });

  await t.test("the copy of the graph compiles, and keeps the user's edit through a save", async () => {
    const path = 'assets/farfield/terrain.material';
    await panel.tab('Display');
    await panel.click('Open in the Node Material Editor');
    await panel.root.getByText('as farfield/terrain.material.').waitFor();
    writeFiles(project, { [path]: { ...readProjectJson(path), comment: 'edited' } });
    await run('await fake.saveMaterialAssets()');
    assert.equal(readProjectJson(path).comment, 'edited');
    const compileError = await run(`
      const material = await fake.openMaterialAsset('${path}');
      const mesh = Object.assign(BABYLON.CreateBox('preview', {}, scene), { material });
      return new Promise((resolve) => {
        material.onError = (_, message) => resolve(message);
        material.forceCompilationAsync(mesh).then(() => resolve(null), resolve);
      });`);
    assert.equal(compileError, null);
  });
});
