import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import {
  createSeededScene,
  createSeededView,
  degradeImage,
  measureReprojectionError,
  renderSeededView,
} from '../../bench/align-views.ts';
import { encodePng } from '../../core/codecs/png.ts';
import { createBlankRaster } from '../../core/codecs/raster.ts';
import { createCellFiles } from '../../examples/writers/cell.ts';
import { writeInstall } from '../../examples/writers/install.ts';
import { convertWithBasis } from '../../loaders/vtex/node/basis.ts';
import { runFarfield } from '../support/command.ts';
import { createTemporaryDirectory, writeFiles } from '../support/files.ts';
import { openWorkbench, timeout } from '../support/workbench.ts';

const SIZE = [320, 180];
const cwd = createTemporaryDirectory();
const scene = createSeededScene(1, 256);
const view = createSeededView(scene, 2, true);
const encodeTiers = (raster, isSrgb) => [{ ...convertWithBasis(raster, 'bc7'), isSrgb }];
const cellFiles = scene.flatMap(({ id, ground, albedoLevels, normalLevels: [normals] }) => {
  // An alpha of 255 is a luminance of 1, so the submap is the albedo.
  const [mainmap, submap] = [normals, albedoLevels.find(({ width }) => width === 128)].map((raster) => ({
    ...raster,
    data: raster.data.map((value, offset) => (offset % 4 === 3 ? 255 : value)),
  }));
  const summer = {
    mainmap: encodeTiers(mainmap, false),
    submap: encodeTiers(submap, true),
    gloss: encodeTiers(mainmap, false),
  };
  return createCellFiles({ id, maps: { summer }, clusters: [{ family: 'terr_mega', geometry: ground }] });
});
writeFiles(join(cwd, 'game'), writeInstall(cellFiles));
const shot = { version: 1, terrain: 'game', screenshot: 'game.png', camera: view.roughCamera };
writeFiles(cwd, {
  'game.png': encodePng(await degradeImage(renderSeededView(scene, view, SIZE), 2)),
  'blank.png': encodePng(createBlankRaster('rgba8', ...SIZE)),
  'rough.shot.json': shot,
  'editor.shot.json': shot,
  'blank.shot.json': { ...shot, screenshot: 'blank.png' },
  'no-camera.shot.json': { ...shot, camera: undefined },
  'no-screenshot.shot.json': { ...shot, screenshot: undefined },
});
const readShot = (name) => JSON.parse(readFileSync(join(cwd, name), 'utf8'));
const runMatch = (...args) => runFarfield(['match', ...args], { cwd });
const assertAligned = ({ camera, points }) => {
  assert.ok(measureReprojectionError(scene, view.camera, camera, SIZE) < 0.3);
  assert.ok(points.length >= 12);
};

test('match --auto --write stores the camera and the points, and refines points with click error', async () => {
  assert.equal((await runMatch('rough.shot.json', '--auto', '--write')).status, 0);
  const written = readShot('rough.shot.json');
  assertAligned(written);
  const points = written.points
    .slice(0, 12)
    .map(({ pixel: [x, y], world }, index) => ({ pixel: [x + 2 + (index % 3), y - (index % 4)], world }));
  writeFiles(cwd, { 'clicked.shot.json': { ...shot, camera: undefined, points } });
  assertAligned((await runMatch('clicked.shot.json', '--auto', '--json')).json());
});

test('match --auto exits 1 and writes nothing without a match, and exits 2 for incomplete input', async () => {
  for (const [name, option, status, message] of [
    ['blank.shot.json', '--auto', 1, /no certain match: only 0 patches/],
    ['no-camera.shot.json', '--around=9000,0', 1, /no ground within 100 m of 9000,0/],
    ['no-camera.shot.json', '--auto', 2, /no-camera.shot.json: camera: --auto needs/],
    ['no-screenshot.shot.json', '--auto', 2, /screenshot: is missing/],
  ]) {
    const original = readShot(name);
    const result = await runMatch(name, option, '--write');
    assert.equal(result.status, status);
    assert.match(result.stderr, message);
    assert.deepEqual(readShot(name), original);
  }
});

test("the Align button solves the camera from the viewport's", { timeout }, async (t) => {
  const { panel, choose } = await openWorkbench(t, 'editor.shot.json', cwd);
  await panel.tab('Compare');
  await choose('Open shot…', join(cwd, 'editor.shot.json'));
  await panel.root.getByRole('img', { name: 'Pins' }).waitFor();
  await panel.click('terrain');
  await panel.click('Align');
  await panel.root.getByRole('list', { name: 'Points' }).getByRole('listitem').first().waitFor({ timeout });
  await panel.click('Save shot');
  await panel.shows('Shot', /180$/);
  assertAligned(readShot('editor.shot.json'));
});
