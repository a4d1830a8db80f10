import assert from 'node:assert/strict';
import { test } from 'node:test';
import { encode } from 'fast-png';
import { encodeSrgbByte, LINEAR_BY_SRGB_BYTE } from '../../../core/image/srgb.ts';
import { ProblemLog } from '../../../core/io/errors.ts';
import { SwatchBuilder } from '../../../core/repaint/swatch-builder.ts';
import { probeWorld } from '../../../core/world/probe.ts';
import { REGION_LOD } from '../../../core/world/world.ts';
import { writeInstall } from '../../../examples/writers/install.ts';
import { openWorld } from '../../../loaders/world/open-world.ts';
import { assertClose } from '../../support/checks.ts';
import { createMemoryDirectory } from '../../support/files.ts';
import { createSquareEdit, createTestLayer } from '../../support/layers.ts';
import { createSplatFile, LAYER_FILES } from '../../support/near-field.ts';
import { getPhotographColour } from '../../support/painting.ts';
import {
  addBands,
  buildWorld,
  createRuleLayer,
  measureBandAmplitude,
  measureMeanError,
  readAlbedoTiers,
} from '../../support/rules.ts';
import {
  createDistantWorldFiles,
  createWorldFiles,
  getHillHeight,
  paintRaster,
} from '../../support/worlds.ts';

const log = new ProblemLog();
const open = (files) => openWorld(createMemoryDirectory(writeInstall(files)), log);
const CELL = { i: 0, j: 0 };
const WHITE = [244, 246, 250];
const FILL = { fill: '#f4f6fa' };
const cellWorld = await open(createWorldFiles({ from: [0, 0], side: 1, tiers: 3 }));
const shippedTiers = await readAlbedoTiers(cellWorld, CELL);
const buildCell = async (...layers) => readAlbedoTiers((await buildWorld(cellWorld, layers)).built, CELL);
const getShipped = (tierIndex, texel) => shippedTiers[tierIndex].data.subarray(4 * texel, 4 * texel + 3);

/** Asserts that texels are filled where `getSelection` is true, and as shipped where it is false. */
function assertSelection(tiers, getSelection) {
  for (const [index, tier] of tiers.entries())
    for (const isSelected of [true, false]) {
      const error = measureMeanError(tier, (texel, position) =>
        getSelection(...position, getShipped(index, texel)) === isSelected
          ? isSelected
            ? WHITE
            : getShipped(index, texel)
          : undefined,
      );
      assert.ok(error <= 1.5, `tier ${tier.tier}, ${isSelected ? 'selected' : 'unselected'}: ${error}`);
    }
}

test('a fill and an exposure rule match their formulas in every tier, with no seam', async (t) => {
  const photograph = createSquareEdit([-520, 520], 1040, getPhotographColour);
  const { built: world } = await buildWorld(
    await open([
      ...createWorldFiles({ from: [0, 0], side: 1, tiers: 5 }),
      ...createWorldFiles({ from: [-1, 0], side: 1, tiers: 3 }),
    ]),
    [await createTestLayer([photograph])],
  );
  const before = await readAlbedoTiers(world, CELL);
  const darken = (byte) => encodeSrgbByte(LINEAR_BY_SRGB_BYTE[byte] / 2);
  for (const [apply, getExpected] of [
    [FILL, () => WHITE],
    [
      { adjust: { exposureStops: -1 } },
      (index, texel) => before[index].data.subarray(4 * texel, 4 * texel + 3).map(darken),
    ],
  ]) {
    const { built, report } = await buildWorld(world, [createRuleLayer({ apply })]);
    const errors = (await readAlbedoTiers(built, CELL)).map((tier, index) =>
      measureMeanError(tier, (texel) => getExpected(index, texel)),
    );
    t.diagnostic(
      `${Object.keys(apply)}: ${errors.map((error) => error.toFixed(2))}, seam ${report.seamError.toFixed(2)}`,
    );
    assert.ok(errors.length === 5 && Math.max(...errors) <= 1.5, `errors by tier: ${errors}`);
    assert.ok(report.seamError <= 1, `the seam grew by ${report.seamError}`);
  }
});

test('height, slope and surface select by the mesh', async () => {
  const isDecided = (value, limit, margin) => (Math.abs(value - limit) < margin ? undefined : value > limit);
  assertSelection(
    await buildCell(createRuleLayer({ where: { heightMetres: [122, null] }, apply: FILL })),
    (x, z) => isDecided(getHillHeight(x, z), 122, 1.5),
  );
  const getSlope = (x, z) =>
    (Math.atan(Math.hypot(Math.cos(x / 90) / 15, (Math.sin(z / 70) * 4) / 70)) * 180) / Math.PI;
  assertSelection(
    await buildCell(createRuleLayer({ where: { slopeDegrees: [3.3, 90] }, apply: FILL })),
    (x, z) => isDecided(getSlope(x, z), 3.3, 0.9),
  );
  // The road is west of X 32, and the pond spans 256 to 320 on both axes.
  assertSelection(await buildCell(createRuleLayer({ where: { surface: 'Ground' }, apply: FILL })), (x, z) =>
    isDecided(Math.min(x - 32, Math.max(Math.abs(x - 288), Math.abs(z - 288)) - 32), 0, 17),
  );
});

test('a feathered selection is continuous across cells, stays within its cells, and reaches the 2048 m maps', async () => {
  const where = { heightMetres: [120, null], feather: 0.1 };
  const { report } = await buildWorld(await open(createWorldFiles({ tiers: 2 })), [
    createRuleLayer({ where, apply: FILL }),
  ]);
  assert.ok(report.seamError <= 1, `the seam grew by ${report.seamError}`);

  const world = await open(createDistantWorldFiles(1));
  const { built, swatches } = await buildWorld(world, [
    createRuleLayer({
      cells: [
        [1, 1],
        [2, 1],
      ],
      apply: FILL,
    }),
  ]);
  assert.equal(new Set(swatches.map(({ path }) => JSON.stringify(world.getMapOwner(path)))).size, 3);
  const [[before], [after]] = await Array.fromAsync([world, built], (source) =>
    readAlbedoTiers(source, CELL, { detail: REGION_LOD }),
  );
  const error = measureMeanError(after, (texel, [x, z]) => {
    const distance = Math.max(Math.abs(x - 1024) - 512, Math.abs(z - 768) - 256);
    return distance < -64 ? WHITE : distance > 64 ? before.data.subarray(4 * texel) : undefined;
  });
  assert.ok(error < 0.5, `the region is off by ${error}`);
});

test('colour selects by the edits below the rule, and a stroke above it restores the shipped ground', async () => {
  const square = await createTestLayer([createSquareEdit([128, 384], 256, [200, 30, 200])]);
  const restore = await createTestLayer([createSquareEdit([256, 512], 512, [0, 0, 0], { restores: true })]);
  const rule = createRuleLayer({ where: { colour: { near: 'C020C8', deltaE: 10 } }, apply: FILL });
  assertSelection(await buildCell(square, rule, restore), (x, z) => {
    const distance = Math.max(Math.abs(x - 192) - 64, Math.abs(z - 256) - 128);
    return Math.abs(distance) < 17 ? undefined : distance < 0;
  });
});

test('a layer pattern selects where the near field has that layer', async () => {
  const world = await open([
    ...createWorldFiles({ from: [-1, -1], side: 1, tiers: 3 }),
    ...LAYER_FILES,
    createSplatFile([-1, -1]),
  ]);
  const points = Array.from({ length: 400 }, (_, index) => [
    -500 + 24.5 * (index % 20),
    -500 + 24.5 * Math.floor(index / 20),
  ]);
  const probe = (source, ring) => probeWorld(source, points, { season: 'summer', tier: 3, ring, log });
  const layersByPoint = (await probe(world, 6)).map(({ near }) => near.layers);
  const dominantNames = layersByPoint.map((layers) => layers.find(({ weight }) => weight > 0.9)?.name);
  const [name] = [...Map.groupBy(dominantNames.filter(Boolean), String)].sort(
    (a, b) => b[1].length - a[1].length,
  )[0];
  const { built } = await buildWorld(world, [
    createRuleLayer({ where: { layer: `?${name.slice(1).toUpperCase()}*` }, apply: FILL }),
  ]);
  const isFilled = (await probe(built)).map(({ albedo }) => Math.min(...albedo) > 0.6);
  const hasLayer = (index) => layersByPoint[index].some((layer) => layer.name === name && layer.weight > 0.1);
  assert.ok(dominantNames.every((dominant, index) => dominant !== name || isFilled[index]));
  assert.ok(isFilled.every((filled, index) => !filled || hasLayer(index)));
});

test('a texture repeats north up from the origin, is filtered in linear light, and keeps its transparency', async () => {
  const [red, blue] = [
    [220, 20, 20],
    [20, 20, 220],
  ];
  const image = encode(paintRaster(64, (x, y) => (y >= 32 ? [0, 0, 0, 0] : [...(x < 32 ? red : blue), 255])));
  const createLayer = (repeatMetres) =>
    createRuleLayer({ apply: { texture: { image: 'a.png', repeatMetres } } }, { 'a.png': image });
  const [, , finest] = await buildCell(createLayer(128));
  const error = measureMeanError(finest, (texel, [x, z]) => {
    if ([x, z].some((metres) => Math.abs(((metres + 32) % 64) - 32) < 6)) return undefined;
    return z % 128 < 64 ? getShipped(2, texel) : x % 128 < 64 ? red : blue;
  });
  assert.ok(error < 1, `the texture is off by ${error}`);

  const [coarsest] = await buildCell(createRuleLayer({ apply: { fill: '#000' } }), createLayer(0.5));
  const mean = red.map((value, channel) =>
    encodeSrgbByte((LINEAR_BY_SRGB_BYTE[value] + LINEAR_BY_SRGB_BYTE[blue[channel]]) / 4),
  );
  assert.ok(measureMeanError(coarsest, () => mean) < 1.5);
});

test('hue, saturation, a LUT and opacity give their formulas', async () => {
  const getResult = async (fields, files) =>
    (
      await buildCell(createRuleLayer({ apply: { fill: '#b46450' } }), createRuleLayer(fields, files))
    )[0].data.subarray(4 * 9000, 4 * 9000 + 3);
  const getLuminance = (rgb) =>
    [0.2126, 0.7152, 0.0722].reduce(
      (sum, weight, channel) => sum + weight * LINEAR_BY_SRGB_BYTE[rgb[channel]],
      0,
    );
  const luminance = getLuminance([180, 100, 80]);
  assertClose(
    await getResult({ apply: { adjust: { saturation: 0 } } }),
    Array(3).fill(encodeSrgbByte(luminance)),
    1,
  );
  const turned = await getResult({ apply: { adjust: { hueDegrees: 20 } } });
  assertClose(encodeSrgbByte(getLuminance(turned)), encodeSrgbByte(luminance), 1);
  assert.ok(turned[1] > 110 && turned[2] < 80, `red did not turn towards yellow: ${turned}`);

  const rows = Array.from(
    { length: 8 },
    (_, index) => `${index >> 2} ${index & 1} ${1 - ((index >> 1) & 1)}`,
  );
  const lut = new TextEncoder().encode(['LUT_3D_SIZE 2', ...rows].join('\n'));
  assertClose(await getResult({ apply: { lut: 'a.cube' } }, { 'a.cube': lut }), [80, 180, 155], 1);
  const halved = [180, 100, 80].map((byte) => encodeSrgbByte(LINEAR_BY_SRGB_BYTE[byte] / 2));
  assertClose(await getResult({ opacity: 0.5, apply: { fill: '#000000' } }), halved, 1);
});

test('debanding removes 90% of the bands, once, and leaves a world without them unchanged', async (t) => {
  const deband = createRuleLayer({ apply: { deband: true } });
  assert.deepEqual((await buildWorld(cellWorld, [deband])).swatches, []);

  // An east-west road every 54 m has a harmonic at the bands' period, and must stay.
  const isRoad = (row) => row % 54 < 7;
  const roads = await createTestLayer(
    [
      createSquareEdit([0, 512], 512, (x, y) =>
        isRoad(y) ? [60, 60, 65] : [110 + 30 * Math.sin(x / 40), 140, 80],
      ),
    ],
    { flatten: 1 },
  );
  const { built: plain } = await buildWorld(cellWorld, [roads]);
  const banded = addBands(plain);
  const { built } = await buildWorld(banded, [deband, deband]);
  const [expected, before, after] = await Array.fromAsync([plain, banded, built], (world) =>
    readAlbedoTiers(world, CELL),
  );
  for (const [index, reference] of expected.entries()) {
    const fraction =
      measureBandAmplitude(after[index], reference) / measureBandAmplitude(before[index], reference);
    const error = measureMeanError(after[index], (texel) => reference.data.subarray(4 * texel));
    t.diagnostic(
      `tier ${reference.tier}: ${(100 * fraction).toFixed(1)}% of the bands is left; error ${error.toFixed(2)}/255`,
    );
    assert.ok(fraction <= 0.1 && error < 2);
  }
});

test("flattening turns the normals under an edit to the mesh's own, and later paint keeps them so", async () => {
  const square = createSquareEdit([128, 384], 256, [70, 70, 70]);
  const marking = await createTestLayer([createSquareEdit([200, 300], 64, WHITE)]);
  for (const layer of [
    await createTestLayer([square], { flatten: 1 }),
    createRuleLayer({ flatten: 1, apply: { adjust: {} } }),
  ]) {
    const { mainmap, getPosition } = (await buildCell(layer, marking))[2];
    const error = measureMeanError({ data: mainmap, getPosition }, (texel, [x, z]) => {
      const distance = Math.max(Math.abs(x - 256), Math.abs(z - 256)) - 128;
      if (distance < -4)
        return [127.5 * (1 - Math.cos(x / 90) / 15), 127.5 * (1 + (Math.sin(z / 70) * 4) / 70), 7];
      return distance > 4 && !layer.rule ? shippedTiers[2].mainmap.subarray(4 * texel) : undefined;
    });
    assert.ok(error < 1, `${layer.kind}: the normals are off by ${error}/255`);
  }
});

test('a game update that changes only the mesh makes a rule stale', async () => {
  const layers = [createRuleLayer({ where: { heightMetres: [122, null] }, apply: FILL })];
  const isCurrent = async (heightAt, record) => {
    const builder = new SwatchBuilder(await open(createWorldFiles({ from: [0, 0], side: 1, heightAt })), {
      log,
    });
    const [target] = await builder.listTargets(layers);
    return record ? builder.isCurrent(target, record) : (await builder.buildTarget(target)).record;
  };
  const record = await isCurrent(getHillHeight);
  assert.deepEqual(
    [await isCurrent(getHillHeight, record), await isCurrent(() => 130, record)],
    [true, false],
  );
});
