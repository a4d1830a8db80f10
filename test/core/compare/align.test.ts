import assert from 'node:assert/strict';
import { test } from 'node:test';
import {
  createSeededScene,
  createSeededView,
  degradeImage,
  measureReprojectionError,
  renderSeededView,
} from '../../../bench/align-views.ts';
import { createBlankRaster } from '../../../core/codecs/raster.ts';
import { alignCamera } from '../../../core/compare/align/align-camera.ts';
import { drawDepthBuffer } from '../../../core/compare/align/depth-buffer.ts';
import { FOREGROUND_METRES } from '../../../core/compare/align/evidence.ts';
import { sampleGround } from '../../../core/compare/align/render-view.ts';
import { getGroundHeight } from '../../../core/compare/align/scene.ts';
import { matchCamera } from '../../../core/compare/match.ts';

const SIZE = [640, 360];
const scene = createSeededScene(1, 512);
const [aerialView, lowView] = [createSeededView(scene, 2, true), createSeededView(scene, 1, false)];
const createScreenshot = (view) => degradeImage(renderSeededView(scene, view, SIZE), 2);
const screenshot = await createScreenshot(aerialView);

test('the depth buffer unprojects to the ground, including triangles that extend behind the camera', () => {
  for (const { camera } of [aerialView, lowView]) {
    const points = sampleGround(drawDepthBuffer(scene, camera, [1280, 720]), camera);
    assert.ok(points.length > 400);
    for (const [x, y, z] of points) assert.ok(Math.abs(y - getGroundHeight(scene, [x, z])) < 0.01);
  }
});

test('a rough aerial camera is aligned, and its points solve to the same camera', async () => {
  const { camera, roughCamera } = aerialView;
  assert.ok(measureReprojectionError(scene, camera, roughCamera, SIZE) > 20);
  const alignment = await alignCamera(scene, { screenshot, start: roughCamera });
  assert.equal(alignment.reason, undefined);
  assert.deepEqual(alignment.warnings, []);
  for (const solved of [alignment, matchCamera(alignment.points, SIZE)])
    assert.ok(measureReprojectionError(scene, camera, solved.camera, SIZE) < 0.2);
});

test('a rough camera at car height is aligned with a locked field of view, and warns about the foreground', async () => {
  const { camera, roughCamera } = lowView;
  const alignment = await alignCamera(scene, {
    screenshot: await createScreenshot(lowView),
    start: roughCamera,
    lockedFovDegrees: camera.verticalFovDegrees,
  });
  assert.equal(alignment.reason, undefined);
  assert.ok(Math.abs(alignment.camera.verticalFovDegrees - camera.verticalFovDegrees) < 1e-3);
  assert.ok(measureReprojectionError(scene, camera, alignment.camera, SIZE, FOREGROUND_METRES) < 0.4);
  assert.match(alignment.warnings[0], /within 30 m/);
});

test('a screenshot of another world, a masked or blank one, and an empty scene are not matched', async () => {
  const start = aerialView.camera;
  for (const [testScene, request] of [
    [createSeededScene(2, 256), { screenshot, start }],
    [scene, { screenshot, start, mask: new Uint8Array(SIZE[0] * SIZE[1]) }],
    [scene, { screenshot: createBlankRaster('rgba8', 1, 1), start }],
    [[], { screenshot, start }],
    [scene, { screenshot, start: [50_000, 0] }],
  ]) {
    const alignment = await alignCamera(testScene, request);
    assert.equal(alignment.isMatched, false);
    assert.match(alignment.reason, /^only \d+|no ground within 100 m of 50000,0/);
  }
});

test('an error from onProgress cancels the alignment', async () => {
  const onProgress = () => AbortSignal.abort().throwIfAborted();
  await assert.rejects(alignCamera(scene, { screenshot, start: [256, 256], onProgress }), {
    name: 'AbortError',
  });
});
