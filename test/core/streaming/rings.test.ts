import assert from 'node:assert/strict';
import { test } from 'node:test';
import * as fc from 'fast-check';
import { InputError, ProblemLog } from '../../../core/io/errors.ts';
import {
  DEFAULT_RINGS,
  getFarFieldWeight,
  getRing,
  getRingHalfWidthMetres,
} from '../../../core/shading/rings.ts';
import {
  getFinestRequiredLevel,
  getTileWindow,
  planClipmap,
} from '../../../core/streaming/clipmap/clipmap.ts';
import { RingStreamer } from '../../../core/streaming/clipmap/ring-streamer.ts';
import { assertClose, checkProperty } from '../../support/checks.ts';

const PLACEMENT = { origin: [0, 512], texelMetres: 1 / 256, tileTexels: 128, tileCount: 1024 };
const CLIPMAP = planClipmap(PLACEMENT, DEFAULT_RINGS);
const CENTRE = [256.25, 256.25];

function createStreamer(readTile = async () => new Uint8Array()) {
  const record = { reads: [], writes: [], clears: [], log: new ProblemLog() };
  const source = {
    readTile(address, signal) {
      record.reads.push({ ...address, signal });
      return readTile(address, signal);
    },
  };
  const sink = { write: (slot) => record.writes.push(slot), clear: (slot) => record.clears.push(slot) };
  return { ...record, streamer: new RingStreamer(CLIPMAP, source, sink, record.log) };
}

test('ring k spans 8 x 2^k m, fades over its outer 5%, and is 255 outside ring 6', () => {
  const getRingAtDistance = (metres) => getRing([10, 20 - metres], [10, 20], DEFAULT_RINGS);
  assertClose(
    [0, 3.8, 3.9, 4, 4.1, 100, 243.2, 249.6, 256, 256.1].map(getRingAtDistance),
    [0, 0, 0.5, 1, 1, 5, 6, 6.5, 7, 255],
    1e-9,
  );
  assert.deepEqual([5.9, 6, 6.5, 255].map(getFarFieldWeight), [0, 0, 0.5, 1]);
});

test('each ring takes the level nearest its own texel size', () => {
  const getLevelShift = (texelMetres) => planClipmap({ ...PLACEMENT, texelMetres }, DEFAULT_RINGS).levelShift;
  assert.deepEqual(
    [1 / 256, 1 / 200, 1 / 150, 0.25, 1 / 1024].map(getLevelShift).map((shift) => shift + 0),
    [0, 0, -1, -6, 2],
  );
});

test("a level's window covers its ring and fits the slots, for any scale, border and ring size", async () => {
  const settings = fc.record({
    exponent: fc.integer({ min: -110, max: 10 }),
    border: fc.nat(8),
    texels: fc.integer({ min: 64, max: 4096 }),
    permille: fc.nat(1000),
  });
  await checkProperty(
    fc.property(settings, ({ exponent, border, texels, permille }) => {
      const rings = { texels, fade: 0.05 };
      const clipmap = planClipmap(
        { origin: [0, 0], texelMetres: 2 ** (exponent / 10), tileTexels: 128 - 2 * border, tileCount: 1024 },
        rings,
      );
      const extent = 1024 * clipmap.tileTexels * clipmap.texelMetres;
      const centre = (extent * permille) / 1000;
      for (let ring = 0; ring < 7; ring++) {
        const halfWidth = getRingHalfWidthMetres(ring, rings);
        for (let level = Math.min(Math.max(ring + clipmap.levelShift, 0), 6); level < 7; level++) {
          const { x0, x1 } = getTileWindow(clipmap, level, [centre, -centre]);
          const tileMetres = extent / (1024 >> level);
          assert.ok(x1 - x0 < clipmap.slots);
          assert.ok(
            x0 * tileMetres <= Math.max(centre - halfWidth, 0) &&
              (x1 + 1) * tileMetres >= Math.min(centre + halfWidth, extent),
          );
        }
      }
    }),
  );
});

test('the higher the camera, the fewer levels it needs', () => {
  const getFinestLevelAtHeight = (height) =>
    getFinestRequiredLevel(
      CLIPMAP,
      CENTRE,
      { position: [256, height, 256], getMinPixelMetres: (distance) => distance / 1000 },
      () => ({ low: 90, high: 100 }),
    );
  assert.deepEqual([102, 110, 150, 3000].map(getFinestLevelAtHeight), [0, 1, 3, 6]);
});

test('tiles load coarse first, and none finer than finestLevel', async () => {
  const { streamer, reads } = createStreamer();
  streamer.update(CENTRE, 3);
  await streamer.whenIdle();
  const levels = reads.map(({ level }) => level);
  assert.deepEqual(levels, levels.toSorted().reverse());
  assert.deepEqual([...new Set(levels)], [6, 5, 4, 3]);
});

test('a move uploads only the new tiles, into the vacated slots', async () => {
  const { streamer, writes, clears } = createStreamer();
  streamer.update(CENTRE, 0);
  await streamer.whenIdle();
  assert.equal(new Set(writes.map((slot) => JSON.stringify(slot))).size, writes.length);
  writes.length = 0;

  streamer.update([CENTRE[0] + 0.01, CENTRE[1]], 0);
  await streamer.whenIdle();
  assert.deepEqual([writes, clears], [[], []]);

  streamer.update([CENTRE[0] + 0.5, CENTRE[1]], 0);
  await streamer.whenIdle();
  const finest = writes.filter(({ level }) => level === 0);
  assert.deepEqual([finest.length, new Set(finest.map(({ x }) => x)).size], [17, 1]);
  assert.equal(clears.filter(({ level }) => level === 0).length, 17);
  assert.ok(writes.length <= 2 * 18, `${writes.length} tiles were uploaded`);
});

test('tiles that leave their window are cancelled, and never uploaded', async () => {
  const pendingRead = Promise.withResolvers();
  const { streamer, reads, writes } = createStreamer(() => pendingRead.promise);
  streamer.update(CENTRE, 0);
  const startedCount = reads.length;
  streamer.update([90_000, 0], 0);
  pendingRead.resolve(new Uint8Array());
  await streamer.whenIdle();
  assert.ok(startedCount > 0 && reads.every(({ signal }) => signal.aborted));
  assert.deepEqual([reads.length, writes], [startedCount, []]);
});

test('corrupt and absent tiles leave their slots clear, and only the corrupt tile is reported', async () => {
  const { streamer, writes, log } = createStreamer(async ({ x, y }) => {
    if (x === 8 && y === 8) throw new InputError('bad CRC', 'static.vtex6');
    return x === 0 ? undefined : new Uint8Array();
  });
  streamer.update(CENTRE, 6);
  await streamer.whenIdle();
  assert.deepEqual(log.all, [{ kind: 'unreadable', file: 'static.vtex6', reason: 'bad CRC' }]);
  assert.deepEqual(
    [writes.length, streamer.statistics],
    [239, { resident: [0, 0, 0, 0, 0, 0, 239], pending: 0 }],
  );
});

test('reload requests only the matching tiles, and clears none before its replacement arrives', async () => {
  let tile = new Uint8Array();
  const { streamer, reads, writes, clears } = createStreamer(async () => tile);
  streamer.update(CENTRE, 6);
  await streamer.whenIdle();
  const [readCount, writeCount] = [reads.length, writes.length];
  const isChanged = ({ x, y }) => x === 3 && y < 2;
  // The first reload is superseded while it is in flight.
  await Promise.all([streamer.reload(isChanged), streamer.reload(isChanged)]);
  assert.deepEqual([reads.length - readCount, writes.length - writeCount, clears.length], [4, 2, 0]);
  tile = undefined;
  await streamer.reload(isChanged);
  assert.deepEqual([clears.length, streamer.statistics.pending], [2, 0]);
});
