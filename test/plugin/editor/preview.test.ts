/** The terrain in the fake Editor's preview: cameras, depth, shadows and a bake. The subtests share one page. */
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { writeInstall } from '../../../examples/writers/install.ts';
import { assertClose } from '../../support/checks.ts';
import { openEditor } from '../../support/editor-page.ts';
import { createTemporaryDirectory, writeFiles } from '../../support/files.ts';
import { assertMatches, measureErrors } from '../../support/images.ts';
import { createShoreFiles } from '../../support/shore.ts';

const home = createTemporaryDirectory();
writeFiles(join(home, 'game'), writeInstall(createShoreFiles()));
const project = writeFiles(join(home, 'project'), {
  'assets/shore.farfield': { version: 1, world: '../../game' },
});

/** Returns code that aims a camera. `position` and `target` are in metres. */
const aimCamera = (position, target, camera = 'camera') => `
  ${camera}.position = BABYLON.Vector3.FromArray([${position}]).scale(100);
  ${camera}.setTarget(BABYLON.Vector3.FromArray([${target}]).scale(100));`;
const getBrightness = (image) => image.at(160, 120).reduce((sum, value) => sum + value);

test("the terrain in the Editor's preview", { timeout: 400_000 }, async (t) => {
  const { run, snap, panel, page, openTerrain } = await openEditor(t, project);
  await openTerrain('assets/shore.farfield');

  await t.test("a distant shore does not z-fight, and the camera's near plane is not changed", async () => {
    await run(
      `Object.assign(globalThis, fake.addStarterMeshes()); ${aimCamera([256, 1100, -900], [256, 100, 256])}`,
    );
    await run('camera.minZ = 20000');
    const expected = await snap();
    await run('camera.minZ = 1');
    assertMatches(t, await snap(), expected.at);
    assert.equal(await run('return camera.minZ'), 1);
  });

  await t.test("the raised near plane does not clip the user's mesh", async () => {
    await run(`
      box.material = Object.assign(new BABYLON.StandardMaterial('red'), { disableLighting: true, emissiveColor: BABYLON.Color3.Red() });
      box.position = camera.getFrontPosition(300);`);
    assertClose((await snap()).at(160, 120).slice(0, 3), [255, 0, 0], 0);
    await run('sky.dispose()');
  });

  await t.test('the ground receives shadows', async () => {
    await run(`${aimCamera([450, 130, 240], [450, 104, 256])} box.setEnabled(false);`);
    const lit = await snap();
    await run(`
      const light = scene.getLightByName('light');
      box.setEnabled(true);
      box.scaling.setAll(8);
      box.position = new BABYLON.Vector3(45000, 10400, 25600).subtract(light.direction.scale(2000));
      Object.assign(light, { position: box.position.subtract(light.direction.scale(1000)), shadowMinZ: 1, shadowMaxZ: 20000 });
      new BABYLON.ShadowGenerator(256, light).addShadowCaster(box);`);
    assert.ok(getBrightness(await snap()) < getBrightness(lit) / 2);
    await run("scene.getLightByName('light').getShadowGenerator().dispose(); box.dispose()");
  });

  await t.test("shading and the probe follow the scene's camera", async () => {
    const pose = [
      [40, 140, 60],
      [100, 100, 100],
    ];
    await run(aimCamera(...pose));
    const expected = await snap();
    await run(`
      ${aimCamera([5000, 900, 5000], [6000, 0, 6000])}
      const sceneCamera = Object.assign(new BABYLON.FreeCamera('scene camera', BABYLON.Vector3.Zero(), scene), { minZ: 1, maxZ: camera.maxZ });
      ${aimCamera(...pose, 'sceneCamera')}
      fake.switchCamera(sceneCamera);`);
    assertMatches(t, await snap(), expected.at);
    await run(aimCamera([400, 300, 99], [400, 103, 100], 'scene.activeCamera'));
    await snap();
    await page.mouse.click(160, 120);
    await page.waitForFunction('fake.getSession().state.get().probe');
    const { x, z } = await run('return fake.getSession().state.get().probe');
    assertClose([x, z], [400, 100], 1);
    await run('fake.switchCamera(camera)');
  });

  await t.test(
    'the baked sea beyond a cell has the colour of the preview, and receives shadows',
    async () => {
      await run(aimCamera([900, 1600, 255], [900, 100, 256]));
      const preview = await snap();
      await panel.tab('Bake');
      await panel.click('Bake to scene');
      await panel.root.getByText('the preview is hidden').waitFor();
      const getSeaPixel = (x, y) => (x > 110 ? preview.at(x, y) : undefined);
      const { worst } = measureErrors(await snap(), getSeaPixel);
      assert.ok(worst <= 4, `the largest error is ${worst}/255`);
      assert.deepEqual(
        await run('return fake.save().meshes.map(({ name, receiveShadows }) => [name, receiveShadows])'),
        ['', ' water', ' open water'].map((suffix) => [`cell 0,0${suffix}`, true]),
      );
    },
  );
});
