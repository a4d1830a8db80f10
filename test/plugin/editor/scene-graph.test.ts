/** The Editor's scene graph commands, applied to a terrain under the fake Editor. The subtests share one page. */
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { writeInstall } from '../../../examples/writers/install.ts';
import { assertClose } from '../../support/checks.ts';
import { openEditor } from '../../support/editor-page.ts';
import { createTemporaryDirectory, writeFiles } from '../../support/files.ts';
import { createWorldFiles } from '../../support/worlds.ts';

const home = createTemporaryDirectory();
writeFiles(join(home, 'game'), writeInstall(createWorldFiles()));
const project = writeFiles(join(home, 'project'), {
  'assets/hills.farfield': { version: 1, world: '../../game' },
});
const ROOT_NODE = "scene.getTransformNodeByName('Terrain')";

test("the terrain survives the Editor's scene graph commands", { timeout: 400_000 }, async (t) => {
  const { run, panel, page, openTerrain, reopenScene, waitForTerrain } = await openEditor(t, project);
  const countMeshes = () => run('await fake.settle(); return scene.meshes.length');

  await t.test('undoing its deletion brings back no disposed mesh, even in an immediate save', async () => {
    await openTerrain('assets/hills.farfield');
    const meshCount = await countMeshes();
    await run(`fake.deleteNode(${ROOT_NODE})`);
    await panel.title('No terrain');
    const saved = await run('fake.undo(); return fake.save()');
    assert.deepEqual([saved.transformNodes.length, saved.meshes.length], [1, 0]);
    await panel.title('Terrain');
    assert.equal(await countMeshes(), meshCount);
  });

  await t.test('the gizmo does not move a cell', async () => {
    await openTerrain('assets/hills.farfield');
    const [name, position] = await run(`
      camera.position.set(10000, 30000, 9000);
      camera.setTarget(new BABYLON.Vector3(10000, 0, 10000));
      await fake.snap();
      const mesh = fake.dragWithGizmo(160, 120, new BABYLON.Vector3(0, 50, 0));
      return [mesh.name, mesh.position.asArray()];`);
    assert.deepEqual([name, position], ['cell 0,0', [0, 0, 0]]);
  });

  await t.test("a clone of it is reported, and keeps only the user's children", async () => {
    await openTerrain('assets/hills.farfield');
    const meshCount = await countMeshes();
    await run(
      `new BABYLON.TransformNode('marker', scene).parent = ${ROOT_NODE}; fake.cloneNode(${ROOT_NODE})`,
    );
    await panel.root.getByText('A scene holds one terrain, so "Terrain (Clone)" has none.').waitFor();
    assert.equal(await countMeshes(), meshCount);
    await panel.tab('Display');
    await panel.select('Season', 'winter');
    const { transformNodes } = await run('return fake.save()');
    assert.deepEqual(
      transformNodes.map(({ name, metadata }) => [name, metadata?.farfield?.season]),
      [
        ['Terrain', 'winter'],
        ['marker', undefined],
        ['Terrain (Clone)', undefined],
        ['Terrain (Clone).marker', undefined],
      ],
    );
  });

  await t.test('its exposure is saved with the scene', async () => {
    await openTerrain('assets/hills.farfield');
    await panel.tab('Display');
    await panel.field('Exposure').press('ArrowRight');
    await reopenScene();
    await waitForTerrain();
    assert.equal(await run('return scene.imageProcessingConfiguration.exposure'), 1.05);
    await panel.tab('Display');
    assert.equal(await panel.field('Exposure').inputValue(), '1.05');
  });

  await t.test('closing it leaves a child where it was, through undo, redo and a reload', async () => {
    await openTerrain('assets/hills.farfield');
    const getBoxMatrix = () => run("return [...scene.getMeshByName('box').computeWorldMatrix(true).m]");
    await run(`
      ${ROOT_NODE}.position.x = 700;
      Object.assign(BABYLON.CreateBox('box', {}, scene), { parent: ${ROOT_NODE} }).position.set(1, 2, 3);`);
    const expectedMatrix = await getBoxMatrix();
    await panel.click('Close');
    await panel.title('No terrain');
    await run('fake.undo()');
    await waitForTerrain();
    assert.equal(await run("return scene.getMeshByName('box').parent.metadata.farfield.world"), '../game');
    await run('fake.redo()');
    await panel.title('No terrain');
    await reopenScene();
    assertClose(await getBoxMatrix(), expectedMatrix, 1e-3);
    assert.deepEqual(await run('return fake.save().transformNodes.map(({ metadata }) => metadata)'), [{}]);
  });

  assert.deepEqual(await page.evaluate('fake.record.errors'), []);
});
