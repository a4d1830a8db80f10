import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { deflateRawSync } from 'node:zlib';
import { encodeBc1Block } from '../../../core/codecs/bc1-encoder.ts';
import { createBlockTarget } from '../../../core/codecs/block-statistics.ts';
import { getTexel } from '../../../core/codecs/raster.ts';
import { fillSlot } from '../../../core/codecs/slot.ts';
import { DEFLATE, LZ4 } from '../../../core/games/forza/minizip.ts';
import { parseSplat } from '../../../core/games/forza/splat.ts';
import { linearToSrgb, srgbToLinear } from '../../../core/image/srgb.ts';
import { ProblemLog } from '../../../core/io/errors.ts';
import { BuildCache } from '../../../core/repaint/build-cache.ts';
import { findChangedBc1Blocks } from '../../../core/repaint/fit-modulate.ts';
import { SwatchBuilder } from '../../../core/repaint/swatch-builder.ts';
import { NearFieldComposer } from '../../../core/world/near-field-composer.ts';
import { hashIntegers } from '../../../examples/island/noise.ts';
import { writeInstall } from '../../../examples/writers/install.ts';
import { createStoredEntry } from '../../../examples/writers/minizip.ts';
import { openWorld } from '../../../loaders/world/open-world.ts';
import { createTemporaryDirectory, writeFiles } from '../../support/files.ts';
import { buildLayers, createSquareEdit, createTestLayer } from '../../support/layers.ts';
import { createSplatFile, LAYER_FILES, SPLAT_BYTES } from '../../support/near-field.ts';
import { packLz4 } from '../../support/packed-game.ts';
import { createRuleLayer } from '../../support/rules.ts';
import { createWorldFiles } from '../../support/worlds.ts';

const FAR_FILES = createWorldFiles({ from: [0, 0] });
const SHIPPED_MAP = parseSplat(SPLAT_BYTES).modulateMap;
/** Below the overlay's limit on each of the fixture's layers. */
const PAINT = [70, 48, 36];
const SUMMER_PATH = createSplatFile([0, 0]).path;

function openTestWorld(nearFiles, packEntry) {
  const files = writeInstall([...FAR_FILES, ...nearFiles], packEntry);
  return openWorld(writeFiles(join(createTemporaryDirectory(), 'game'), files), new ProblemLog());
}

const SPLAT_FILES = [createSplatFile([0, 0]), createSplatFile([1, 0]), createSplatFile([0, 0], 'winter')];
const world = await openTestWorld([...LAYER_FILES, ...SPLAT_FILES]);

async function build(layers, { target = world, ...options } = {}) {
  const { swatches, report } = await buildLayers(target, layers, { log: new ProblemLog(), ...options });
  const splats = swatches.filter(({ path }) => path.endsWith('.mtxmoddxt'));
  return { swatches, report, splats: new Map(splats.map(({ path, bytes }) => [path, bytes])) };
}

/** Returns a layer that paints the 48 m square from X = 24 and Z = 24, which holds ring 6's tile 1,1. */
const createSquareLayer = (colour, properties) =>
  createTestLayer([createSquareEdit([24, 72], 48, colour)], properties);

/** Returns each channel's mean, taken in linear light, and the standard deviation of red, over a tile of cell 0,0. */
async function measureTile(bytes, [ring, column, row] = [6, 1, 1]) {
  const reader = world.getNearField();
  const source = {
    layerNames: reader.layerNames,
    readSplat: async () => parseSplat(bytes),
    readLayerRecord: (...args) => reader.readLayerRecord(...args),
  };
  const { data } = (await new NearFieldComposer(source, 'summer', 1e8).composeTile(ring, column, row)).albedo;
  const getMean = (channel, getValue) =>
    data.reduce((sum, byte, offset) => (offset % 4 === channel ? sum + getValue(byte) : sum), 0) /
    (data.length / 4);
  const mean = [0, 1, 2].map(
    (channel) => 255 * linearToSrgb(getMean(channel, (byte) => srgbToLinear(byte / 255))),
  );
  return {
    mean,
    data,
    deviation: Math.sqrt(getMean(0, (byte) => byte ** 2) - getMean(0, (byte) => byte) ** 2),
  };
}

function assertColour(actual, expected, tolerance) {
  assert.ok(
    actual.every((value, channel) => Math.abs(value - expected[channel]) <= tolerance),
    `${actual} differs from ${expected} by more than ${tolerance}`,
  );
}

const shipped = await measureTile(SPLAT_BYTES);
const square = await build([await createSquareLayer(PAINT)]);

test('a uniform BC1 block is within 1/255 of every colour', () => {
  const [target, data] = [createBlockTarget(), new Uint8Array(8)];
  for (let byte = 0; byte < 256; byte++) {
    const colour = [byte, (7 * byte) % 256, 255 - byte, 255];
    for (let texel = 0; texel < 16; texel++) target.values.set(colour, 4 * texel);
    encodeBc1Block(target, data, 0);
    assertColour(getTexel({ format: 'bc1', width: 4, height: 4, data }, 1, 2), colour, 1);
  }
});

test("ring 6's mean is within 4/255 of a colour that the overlay can reach, and the ground keeps its detail", async (t) => {
  const painted = await measureTile(square.splats.get(SUMMER_PATH));
  t.diagnostic(`${shipped.mean} became ${painted.mean}; nearError ${square.report.nearError}`);
  assert.ok(Math.abs(shipped.mean[1] - PAINT[1]) > 20);
  assertColour(painted.mean, PAINT, 4);
  assert.ok(square.report.nearError < 2);
  const [before, after] = await Array.fromAsync([SPLAT_BYTES, square.splats.get(SUMMER_PATH)], (bytes) =>
    measureTile(bytes, [0, 96, 96]),
  );
  const getContrast = ({ deviation, mean }) => deviation / mean[0];
  t.diagnostic(`contrast ${getContrast(before)} became ${getContrast(after)}`);
  assert.ok(getContrast(before) > 0.02);
  assert.ok(getContrast(after) > 0.9 * getContrast(before));
  const getRed = ({ data }) => Array.from(data).filter((_, offset) => offset % 4 === 0);
  const getAverage = (values) => values.reduce((sum, value) => sum + value) / values.length;
  const [x, y] = [before, after].map(getRed);
  const covariance = getAverage(x.map((value, index) => value * y[index])) - getAverage(x) * getAverage(y);
  const correlation = covariance / (before.deviation * after.deviation);
  assert.ok(correlation > 0.9, `correlation ${correlation}`);
});

test('only the modulate blocks under the paint change', () => {
  const bytes = square.splats.get(SUMMER_PATH);
  assert.deepEqual([...square.splats.keys()], [SUMMER_PATH]);
  assert.equal(bytes.length, SPLAT_BYTES.length);
  assert.ok(Buffer.from(bytes.subarray(0, -524288)).equals(SPLAT_BYTES.subarray(0, -524288)));
  const blocks = findChangedBc1Blocks(SHIPPED_MAP, parseSplat(bytes).modulateMap).map((offset) => offset / 8);
  assert.ok(blocks.length >= 24 * 24);
  // The paint covers texels 48 to 144 from the west, and 879 to 975 from the north.
  for (const block of blocks)
    assert.ok(
      block % 256 >= 12 && block % 256 <= 36 && block >> 8 >= 219 && block >> 8 <= 243,
      `block ${block}`,
    );
});

test('the report gives the error of a colour that the overlay cannot reach', async () => {
  const { splats, report } = await build([await createSquareLayer([255, 255, 255])]);
  const { mean } = await measureTile(splats.get(SUMMER_PATH));
  const actualError = 255 - (mean[0] + mean[1] + mean[2]) / 3;
  assert.ok(actualError > 30);
  assert.ok(Math.abs(report.nearError - actualError) < 10, `${report.nearError}, ${actualError}`);
});

test('an adjustment and a translucent layer scale the near ground', async () => {
  const halved = shipped.mean.map((value) => 255 * linearToSrgb(srgbToLinear(value / 255) / 2));
  const rule = {
    season: 'summer',
    cells: [
      [0, 0],
      [0, 0],
    ],
    apply: { adjust: { exposureStops: -1 } },
  };
  for (const layer of [createRuleLayer(rule), await createSquareLayer([0, 0, 0], { opacity: 0.5 })])
    assertColour((await measureTile((await build([layer])).splats.get(SUMMER_PATH))).mean, halved, 1.5);
});

test("a rule selects by the far field's colour", async () => {
  const apply = { fill: '#000000' };
  const magenta = await createSquareLayer([120, 0, 120], { isFarOnly: true });
  const where = { colour: { near: '#780078', deltaE: 3 } };
  const { splats } = await build([
    magenta,
    createRuleLayer({
      season: 'summer',
      cells: [
        [0, 0],
        [0, 0],
      ],
      where,
      apply,
    }),
  ]);
  const { modulateMap } = parseSplat(splats.get(SUMMER_PATH));
  assertColour(getTexel(modulateMap, 96, 927), [0, 0, 0, 255], 0);
  assert.ok(findChangedBc1Blocks(SHIPPED_MAP, modulateMap).length <= 25 * 25);
});

test('debanding, roughness and a far-only layer leave the splats alone', async () => {
  const { splats, swatches, report } = await build([
    createRuleLayer({
      cells: [
        [0, 0],
        [0, 0],
      ],
      apply: { deband: true },
    }),
    await createSquareLayer([9, 9, 9], { map: 'roughness' }),
    await createSquareLayer(PAINT, { isFarOnly: true }),
  ]);
  assert.ok(swatches.length > 0);
  assert.equal(splats.size, 0);
  assert.equal(report.nearError, null);
});

test('two cells agree at their edge', async () => {
  const { splats } = await build([await createTestLayer([createSquareEdit([480, 128], 64, PAINT)])]);
  const [west, east] = [0, 1].map((i) => parseSplat(splats.get(createSplatFile([i, 0]).path)).modulateMap);
  const differences = Array.from({ length: 120 }, (_, index) => 772 + index).flatMap((row) =>
    getTexel(west, 1023, row)
      .slice(0, 3)
      .map((value, channel) => Math.abs(value - getTexel(east, 0, row)[channel])),
  );
  const meanDifference = differences.reduce((sum, value) => sum + value) / differences.length;
  assert.ok(meanDifference < 2, `mean difference ${meanDifference}`);
});

test('seasons that share a splat file are reported, and a season with its own is painted separately', async () => {
  assert.deepEqual(square.report.sharedWith, ['spring', 'autumn']);
  const { splats, report } = await build([await createSquareLayer(PAINT, { season: 'all' })]);
  assert.deepEqual([...splats.keys()], [SUMMER_PATH, SPLAT_FILES[2].path]);
  assert.deepEqual(report.sharedWith, []);
});

test('a dab solves only its own tile, and gives the bytes of a build from nothing', async () => {
  const cache = new BuildCache();
  const layers = [
    await createSquareLayer(PAINT),
    await createTestLayer([createSquareEdit([206, 210], 4, PAINT)]),
  ];
  const farLayers = layers.map((layer) => ({ ...layer, isFarOnly: true }));
  const countDabBlocks = async (stack) => {
    await build(stack.slice(0, 1), { cache });
    cache.encodedBlockCount = 0;
    return [await build(stack, { cache }), cache.encodedBlockCount];
  };
  const [incremental, blockCount] = await countDabBlocks(layers);
  assert.equal(blockCount - (await countDabBlocks(farLayers))[1], 16 * 16);
  assert.deepEqual(incremental.splats, (await build(layers)).splats);
});

test('a record is stale once a splat or a ground layer that it read has changed', async () => {
  const layers = [await createSquareLayer(PAINT)];
  const openBuilder = async (nearFiles) =>
    new SwatchBuilder(await openTestWorld(nearFiles), { log: new ProblemLog() });
  const builder = await openBuilder([...LAYER_FILES, ...SPLAT_FILES]);
  const [target] = await builder.listTargets(layers);
  const { record } = await builder.buildTarget(target);
  const isCurrent = async (nearFiles) => (await openBuilder(nearFiles)).isCurrent(target, record);
  assert.equal(await isCurrent([...LAYER_FILES, ...SPLAT_FILES]), true);
  const updated = createSplatFile([0, 0], 'summer', SPLAT_BYTES.slice().fill(0, -8));
  assert.equal(await isCurrent([...LAYER_FILES, updated, ...SPLAT_FILES.slice(1)]), false);
  assert.equal(
    await isCurrent([...LAYER_FILES.filter(({ path }) => !path.includes('height')), ...SPLAT_FILES]),
    false,
  );
  assert.equal(await isCurrent([]), false);
});

const PACKERS = {
  lz4: (bytes) => ({ method: LZ4, stored: packLz4(bytes), size: bytes.length }),
  deflate: (bytes) => ({ method: DEFLATE, stored: deflateRawSync(bytes), size: bytes.length }),
};
const openPackedWorld = (coding) =>
  openTestWorld([...LAYER_FILES, SPLAT_FILES[0]], ({ path, bytes }) =>
    (path === SUMMER_PATH ? PACKERS[coding] : createStoredEntry)(bytes),
  );
const createNoiseLayer = (size, amplitude) =>
  createTestLayer([
    createSquareEdit([0, 512], size, (x, y) =>
      PAINT.map((value, channel) => value + amplitude * hashIntegers(x + 999 * channel, y)),
    ),
  ]);

for (const coding of Object.keys(PACKERS))
  test(`a splat is fitted to its ${coding} slot, in its changed blocks only`, async (t) => {
    const [target, layers, cache] = [
      await openPackedWorld(coding),
      [await createNoiseLayer(400, 6)],
      new BuildCache(),
    ];
    const [unfitted, fitted] = await Array.fromAsync([false, true], (fit) =>
      build(layers, { target, fit, cache }),
    );
    const getSlotFit = ({ report }) => report.slots.find(({ path }) => path === SUMMER_PATH);
    t.diagnostic(
      `${JSON.stringify(getSlotFit(fitted))} ${unfitted.report.nearError} ${fitted.report.nearError}`,
    );
    assert.equal(getSlotFit(unfitted).fits, false);
    assert.ok(
      fillSlot(fitted.splats.get(SUMMER_PATH), { coding, length: getSlotFit(fitted).available }).filled,
    );
    const [allowed, changed] = [unfitted, fitted].map(
      ({ splats }) =>
        new Set(findChangedBc1Blocks(SHIPPED_MAP, parseSplat(splats.get(SUMMER_PATH)).modulateMap)),
    );
    assert.ok(changed.isSubsetOf(allowed));
    assert.ok(fitted.report.nearError > unfitted.report.nearError && fitted.report.nearError < 4);
  });

test('a splat that fits at no quality is left out with a notice', async () => {
  const log = new ProblemLog();
  const edit = createSquareEdit([0, 512], 256, (x, y) =>
    [0, 1, 2].map((channel) => (hashIntegers(x + 999 * channel, y) > 0.3 ? 255 : 0)),
  );
  const { splats, swatches, report } = await build(
    [await createTestLayer([{ ...edit, texelMetres: [2, 2] }])],
    { target: await openPackedWorld('deflate'), log },
  );
  assert.equal(splats.size, 0);
  assert.ok(swatches.length > 0 && report.slots.every(({ fits }) => fits) && report.nearError > 30);
  assert.match(log.all.find(({ file }) => file === SUMMER_PATH).reason, /does not show up close/);
});
