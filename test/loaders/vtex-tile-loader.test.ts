import assert from 'node:assert/strict';
import { test } from 'node:test';
import { setImmediate } from 'node:timers/promises';
import { createByteSource } from '../../core/io/byte-source.ts';
import { pack, u8, u32, u64 } from '../../core/io/byte-writer.ts';
import { decodeTile, TILE_BYTES } from '../../core/vtex/tile.ts';
import { serveWorkerCalls } from '../../loaders/platforms/serve.ts';
import { packTile } from '../../loaders/vtex/node/pack-tile.ts';
import { VtexTileLoader } from '../../loaders/vtex/vtex-tile-loader.ts';
import { createMemoryDirectory, createTemporaryDirectory, writeFiles } from '../support/files.ts';
import { createCentredVtex, createPaintedTile } from '../support/worlds.ts';

const TILES = await Promise.all(
  [1, 13, 15, 16].map((mode, index) =>
    packTile(
      createPaintedTile((x, y) => [x, y, 60 * index, 0]),
      mode,
    ),
  ),
);
const LAYERS = TILES.map(({ stored, crc }) => decodeTile(stored, crc));
const FILES = createCentredVtex(({ x }) => TILES[x % 4], { side: 4 });
const LAYOUT = { order: 'row', border: 0 };
const getAddress = (index) => ({ level: 6, x: 6 + ((index + 2) % 4), y: 8 });

/** Mock workers. Each request is queued in `waiting` until the test delivers it. */
function createMockWorkers() {
  const state = { waiting: [], started: 0, stopped: 0, jobs: 0 };
  state.startThread = () => {
    state.started++;
    const listeners = {};
    serveWorkerCalls({
      listen: (listener) => Object.assign(listeners, { worker: listener }),
      post: (message) => listeners.main(message),
    });
    const post = (message) => {
      state.jobs++;
      state.waiting.push(() => listeners.worker(message));
    };
    return {
      port: { post, listen: (listener) => Object.assign(listeners, { main: listener }) },
      terminate: () => state.stopped++,
    };
  };
  return state;
}

test('tiles of every mode come from disk through real workers, and absent ones are undefined', async () => {
  const files = new Map(
    [...FILES]
      .filter(([name]) => name !== 'static.vtex1')
      .map(([name, bytes]) => [`VT/${name.toUpperCase()}`, bytes]),
  );
  using loader = await VtexTileLoader.open(writeFiles(createTemporaryDirectory(), files));
  assert.deepEqual(
    await Promise.all([0, 1, 2, 3].map((index) => loader.readTile(getAddress(index)))),
    LAYERS,
  );
  assert.deepEqual(loader.store.missingLevels, [1]);
  for (const address of [
    { level: 6, x: 0, y: 0 },
    { level: 6, x: 24, y: 7 },
    { level: 1, x: 256, y: 256 },
  ]) {
    assert.equal(await loader.readTile(address), undefined);
  }
});

test('the loader reads only the bytes of a tile, once, and stays within its budget', async () => {
  const directory = createMemoryDirectory(FILES);
  using loader = await VtexTileLoader.open(directory, { ...LAYOUT, budgetBytes: 2.5 * TILE_BYTES });
  for (const index of [0, 0, 1, 2, 3, 3, 0]) await loader.readTile(getAddress(index));
  assert.deepEqual(
    directory.reads.slice(1).map(({ length }) => length),
    [0, 1, 2, 3, 0].map((index) => TILES[index].stored.length),
  );
  assert.equal(loader.cachedBytes, 2 * TILE_BYTES);
});

test('a tile past 4 GiB is read from its 64-bit offset', async () => {
  const { stored, crc } = TILES[3];
  const position = 9 * 2 ** 30;
  const index = pack(u32(1, 0), Array(7).fill([u32(17), u8(15), u64(position), u32(crc, stored.length)]));
  const level = createByteSource('big', position + stored.length, async (offset) =>
    offset === position ? stored : new Uint8Array(),
  );
  const indexDirectory = createMemoryDirectory(new Map([['static.vtex_idx', index]]));
  using loader = await VtexTileLoader.open({
    ...indexDirectory,
    open: async (path) => (path === 'static.vtex0' ? level : indexDirectory.open(path)),
  });
  assert.deepEqual(await loader.readTile({ level: 0, x: 0, y: 0 }), LAYERS[3]);
});

test('a tile that is cancelled while queued is never decoded', async () => {
  const workers = createMockWorkers();
  using loader = await VtexTileLoader.open(createMemoryDirectory(FILES), {
    ...LAYOUT,
    workers: 1,
    startThread: workers.startThread,
  });
  const controller = new AbortController();
  const [activeRead, cancelledRead] = [
    loader.readTile(getAddress(0)),
    loader.readTile(getAddress(1), controller.signal),
  ];
  await setImmediate();
  controller.abort();
  workers.waiting.pop()();
  await assert.rejects(cancelledRead, { name: 'AbortError' });
  assert.deepEqual([await activeRead, workers.jobs], [LAYERS[0], 1]);
});

test('disposing stops every worker and rejects every request', async () => {
  const workers = createMockWorkers();
  const loader = await VtexTileLoader.open(createMemoryDirectory(FILES), {
    ...LAYOUT,
    workers: 2,
    startThread: workers.startThread,
  });
  const requests = Promise.allSettled([0, 1, 2, 3].map((index) => loader.readTile(getAddress(index))));
  await setImmediate();
  loader[Symbol.dispose]();
  assert.deepEqual(
    (await requests).map(({ reason }) => reason.name),
    Array(4).fill('AbortError'),
  );
  assert.deepEqual([workers.started, workers.stopped], [2, 2]);
});

test('a truncated level file loses only the tiles past its end', async () => {
  const level = FILES.get('static.vtex6');
  using loader = await VtexTileLoader.open(
    createMemoryDirectory(new Map(FILES).set('static.vtex6', level.subarray(0, -1))),
  );
  await assert.rejects(
    loader.readTile(getAddress(1)),
    /folder\/static\.vtex6: tile 137 \(level 6, column 9, row 8\): the level file is truncated/,
  );
  assert.deepEqual(await loader.readTile(getAddress(0)), LAYERS[0]);
});

test('callers of the same tile share one load, which continues if one of them cancels', async () => {
  const workers = createMockWorkers();
  using loader = await VtexTileLoader.open(createMemoryDirectory(FILES), {
    ...LAYOUT,
    startThread: workers.startThread,
  });
  const controller = new AbortController();
  const [cancelledRead, activeRead] = [
    loader.readTile(getAddress(0), controller.signal),
    loader.readTile(getAddress(0)),
  ];
  controller.abort();
  await setImmediate();
  workers.waiting.pop()();
  await assert.rejects(cancelledRead, { name: 'AbortError' });
  assert.deepEqual([await activeRead, workers.jobs], [LAYERS[0], 1]);
});
