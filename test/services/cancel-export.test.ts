import assert from 'node:assert/strict';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { writeInstall } from '../../examples/writers/install.ts';
import { operations } from '../../services/runners/local-runner.ts';
import { createTemporaryDirectory, writeFiles } from '../support/files.ts';
import { createImageStore, NESTED_WINDOWS } from '../support/stores.ts';
import { createWorldFiles } from '../support/worlds.ts';

const world = writeFiles(
  createTemporaryDirectory(),
  writeInstall(createWorldFiles({ from: [0, 0], side: 1, tiers: 1 })),
);
const vtex = writeFiles(
  createTemporaryDirectory(),
  await createImageStore(NESTED_WINDOWS, { order: 'row', border: 4 }),
);
const terrain = {
  version: 1,
  world,
  cells: [
    [0, 0],
    [0, 0],
  ],
};

for (const [name, input] of [
  ['exportImage', { terrain }],
  [
    'exportTiles',
    {
      vtex,
      level: 6,
      layer: 0,
      tiles: [
        [5, 3],
        [6, 4],
      ],
    },
  ],
]) {
  test(`${name} writes nothing if it is cancelled during its last step`, async () => {
    const [directory, controller] = [createTemporaryDirectory(), new AbortController()];
    // As from a closed connection, the cancellation arrives on a later turn of the event loop.
    const onEvent = ({ type, doneCount, totalCount }) =>
      type === 'progress' && doneCount >= totalCount - 1 && setImmediate(() => controller.abort());
    await assert.rejects(
      operations[name]({ ...input, out: join(directory, 'out.png') }, { signal: controller.signal, onEvent }),
      { name: 'AbortError' },
    );
    assert.deepEqual(readdirSync(directory), []);
  });
}
