import assert from 'node:assert/strict';
import { test } from 'node:test';
import { ResourcePool } from '../../core/streaming/patches/resource-pool.ts';
import { PreviewRefresher } from '../../loaders/scene/preview-refresher.ts';

/** Each source is a patch with one map. `onRead` runs during each read. */
function createScene(names, onRead = () => {}) {
  const uploads = [];
  const sources = names.map((name) => ({
    texture: { name },
    async prepareUpload(maxTier, signal) {
      await onRead(name, maxTier);
      signal?.throwIfAborted();
      return () => uploads.push(`${name} ${maxTier}`);
    },
  }));
  const onScreen = [];
  const refresher = new PreviewRefresher({
    listOnScreenMaps: () => onScreen.map(({ texture }) => [texture]),
    onUploaded() {},
  });
  return { uploads, sources, onScreen, refresher };
}

test('patches on screen are refreshed nearest first and coarse first, and the others when they appear', async () => {
  const { uploads, sources, onScreen, refresher } = createScene(['behind', 'far', 'near']);
  onScreen.push(sources[2], sources[1]);
  await refresher.invalidate(sources, 'coarse');
  assert.deepEqual(uploads, ['near 3', 'far 2']);
  await refresher.whenIdle();
  assert.deepEqual(uploads.splice(0), ['near 3', 'far 2', 'near 5', 'far 5']);
  onScreen.unshift(sources[0]);
  refresher.resume();
  await refresher.whenIdle();
  assert.deepEqual(uploads, ['behind 3', 'behind 5']);
});

test('a change during the full pass drops its read, and starts with the coarse pass again', async () => {
  let readCount = 0;
  const { uploads, sources, onScreen, refresher } = createScene(['near'], async () => {
    await Promise.resolve();
    if (readCount++ === 0) void refresher.invalidate(sources, 'coarse');
  });
  onScreen.push(...sources);
  await refresher.invalidate(sources, 'full');
  assert.deepEqual(uploads, ['near 3', 'near 5']);
});

test('a texture that grows counts against the budget until it is released', async () => {
  const usedAtEachCheck = [];
  const pool = new ResourcePool(() => usedAtEachCheck.push(pool.used.gpu));
  const controller = new AbortController();
  const read = async () => ({
    cost: { gpu: 1, cpu: 0 },
    create: (setCost) => ({ setCost, [Symbol.dispose]() {} }),
  });
  const { setCost } = await pool.acquire('map', read, controller.signal);
  setCost({ gpu: 4, cpu: 0 });
  assert.deepEqual(usedAtEachCheck, [0, 4]);
  controller.abort();
  assert.equal(pool.used.gpu, 0);
});
