import assert from 'node:assert/strict';
import { test } from 'node:test';
import { parseSwatch } from '../../../core/games/forza/swatch.ts';
import { ProblemLog } from '../../../core/io/errors.ts';
import { BuildCache } from '../../../core/repaint/build-cache.ts';
import { bakeAlbedo } from '../../../core/shading/baked-maps.ts';
import { hashIntegers } from '../../../examples/island/noise.ts';
import { createCellFiles } from '../../../examples/writers/cell.ts';
import { createGridGeometry } from '../../../examples/writers/grid.ts';
import { writeInstall } from '../../../examples/writers/install.ts';
import { convertWithBasis } from '../../../loaders/vtex/node/basis.ts';
import { openWorld } from '../../../loaders/world/open-world.ts';
import { assertClose } from '../../support/checks.ts';
import { createMemoryDirectory } from '../../support/files.ts';
import { buildLayers, createSquareEdit, createTestLayer } from '../../support/layers.ts';
import { createPackedGame } from '../../support/packed-game.ts';
import { getPhotographColour } from '../../support/painting.ts';
import { createWorldFiles, paintRaster } from '../../support/worlds.ts';

const log = new ProblemLog();
/** The tier 2 mainmap is paired with a submap of half its size, as tier 5 is in the game. */
const files = [0, 1].flatMap((i) => createWorldFiles({ from: [i, 0], side: 1, tiers: 2 }));
const world = await openWorld(createMemoryDirectory(writeInstall(files)), log);
/** Its swatches are compressed, so paint has to be fitted. */
const packedWorld = await openWorld(createMemoryDirectory(createPackedGame(files)), log);

const RED = [200, 40, 40];
const createDab = (origin, colour, properties) => createSquareEdit(origin, 12, colour, properties);

function bakeCell(swatches, season, tier) {
  const find = (kind, quality) =>
    parseSwatch(
      swatches.find(({ path }) => path.includes(`${kind}_x0_z0_x${season}`) && path.endsWith(`${quality}.pb`))
        .bytes,
    );
  const { width, data } = bakeAlbedo(find('mainmap', tier), find('submap', 1));
  return (column, row) => [...data.subarray(4 * (row * width + column)).subarray(0, 3)];
}

test('after any sequence of changes, a cached build equals a build from nothing, fitting included', async () => {
  let degradedCount = 0;
  for (const [seed, testWorld] of [world, packedWorld].entries()) {
    let drawCount = 0;
    const draw = (count) => Math.floor(1e6 * Math.abs(hashIntegers(seed + 1, drawCount++))) % count;
    const pick = (values) => values[draw(values.length)];
    const cache = new BuildCache();
    let layers = [];
    for (let step = 0; step < 12; step++) {
      const index = draw(layers.length || 1);
      const action = layers.length < 3 ? 'add' : pick(['add', 'add', 'fade', 'raise', 'remove']);
      if (action === 'add') {
        const edit = createSquareEdit(
          [400 + draw(130), 240 + draw(100)],
          8 + draw(50),
          pick([getPhotographColour, getPhotographColour, [draw(256), draw(256), draw(256), 1 + draw(255)]]),
          {
            map: pick(['albedo', 'albedo', 'albedo', 'roughness', 'mainmap', 'submap']),
            season: pick(['summer', 'all']),
            restores: draw(6) === 0,
          },
        );
        layers.push(await createTestLayer([edit], { kind: pick(['image', 'strokes']) }));
      } else if (action === 'fade') layers[index] = { ...layers[index], opacity: (1 + draw(9)) / 10 };
      else layers = [...layers.toSpliced(index, 1), ...(action === 'raise' ? [layers[index]] : [])];
      const actual = await buildLayers(testWorld, layers, { log, cache });
      assert.deepEqual(actual, await buildLayers(testWorld, layers, { log }), `seed ${seed}, step ${step}`);
      degradedCount += actual.report.slots.filter(({ used, unfitted }) => used !== unfitted).length;
    }
  }
  assert.ok(degradedCount > 0);
});

test('a dab on a painted cell encodes only the tiles under it', async () => {
  const cache = new BuildCache();
  const background = await createTestLayer([createSquareEdit([16, 496], 240, RED, { texelMetres: 2 })]);
  await buildLayers(world, [background], { log, cache, fit: false });
  cache.encodedBlockCount = 0;
  const dab = await createTestLayer([createDab([220, 230], [0, 0, 250])]);
  await buildLayers(world, [background, dab], { log, cache, fit: false });
  // One 64 m tile in each map: 8 x 8 blocks in the tier 2 mainmap, and 4 x 4 in each tier 1 map.
  assert.equal(cache.encodedBlockCount, 64 + 2 * 16);
});

test('the error at the edges of tiles is no greater than inside them', async () => {
  const getColour = (x, y) => [130 + 100 * Math.sin(x / 9), 110 + 60 * Math.sin(y / 7), 90];
  const texelMetres = 512.5 / 256;
  const layer = await createTestLayer([createSquareEdit([-0.25, 512.25], 256, getColour, { texelMetres })]);
  const { swatches } = await buildLayers(world, [layer], { log, fit: false });
  const getTexel = bakeCell(swatches, 'summer', 2);
  // Tile edges are also block edges, so the comparison is with the other block edges of the submap.
  const measureColumns = (offset) => {
    let sum = 0;
    for (let edge = 32 + offset; edge < 224; edge += 32)
      for (let row = 8; row < 248; row++)
        for (const column of [edge - 1, edge])
          sum += Math.abs(getTexel(column, row)[1] - getColour(column, row)[1]);
    return sum;
  };
  assert.ok(measureColumns(0) <= 1.1 * Math.max(...[8, 16, 24].map(measureColumns)));
});

test('a 10% black layer over a red edit is a darker red', async () => {
  const layers = await Promise.all(
    [RED, [0, 0, 0, 26]].map((colour) =>
      createTestLayer([createSquareEdit([200, 312], 100, colour)], { kind: 'image' }),
    ),
  );
  const { swatches } = await buildLayers(world, layers, { log });
  assertClose(bakeCell(swatches, 'summer', 2)(128, 128), [180, 36, 36], 2);
});

test("a 10% layer for all seasons tints winter's snow, and summer's grass", async () => {
  const createFlatTiers = (texel, isSrgb) => [
    {
      ...convertWithBasis(
        paintRaster(128, () => texel),
        'bc7',
      ),
      isSrgb,
    },
  ];
  const createMaps = (chroma, luminanceRoot) => ({
    mainmap: createFlatTiers([128, 128, 0, luminanceRoot], false),
    submap: createFlatTiers([...chroma, 255], true),
    gloss: createFlatTiers([200, 0, 0, 255], false),
  });
  const snowyFiles = createCellFiles({
    id: { i: 0, j: 0 },
    maps: { summer: createMaps([120, 230, 90], 110), winter: createMaps([235, 235, 245], 245) },
    clusters: [{ family: 'terr_mega', geometry: createGridGeometry(2, () => 120) }],
  });
  const snowyWorld = await openWorld(createMemoryDirectory(writeInstall(snowyFiles)), log);
  const edit = createSquareEdit([200, 312], 100, RED, { season: 'all' });
  const layer = await createTestLayer([edit], { kind: 'image', opacity: 0.1 });
  const { swatches } = await buildLayers(snowyWorld, [layer], { log });
  for (const season of ['summer', 'winter']) {
    const expected = bakeCell(
      snowyFiles,
      season,
      1,
    )(64, 64).map((value, index) => 0.9 * value + 0.1 * RED[index]);
    assertClose(bakeCell(swatches, season, 1)(64, 64), expected, 1.5);
  }
});

test('painting spring and then autumn reports every season that shares their maps', async () => {
  const layers = await Promise.all(
    ['spring', 'autumn'].map((season) => createTestLayer([createDab([200, 312], RED, { season })])),
  );
  const getSharedWith = async (count) =>
    (await buildLayers(world, layers.slice(0, count), { log })).report.sharedWith;
  assert.deepEqual(await getSharedWith(1), ['summer', 'autumn']);
  assert.deepEqual(await getSharedWith(2), ['spring', 'summer', 'autumn']);
});
