import assert from 'node:assert/strict';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { encode } from 'fast-png';
import { decodeRaster } from '../../core/codecs/raster.ts';
import { sampleSwatch } from '../../core/image/filtering.ts';
import { srgbToLinear } from '../../core/image/srgb.ts';
import { ProblemLog } from '../../core/io/errors.ts';
import { getLinearAlbedo } from '../../core/shading/far-field.ts';
import { compositeNearField, getFarFieldWeight, getRing } from '../../core/shading/rings.ts';
import { LEGENDS } from '../../core/shading/views.ts';
import { getTileLayer } from '../../core/vtex/tile.ts';
import { joinTiles } from '../../core/vtex/tile-image.ts';
import { writeInstall } from '../../examples/writers/install.ts';
import { packTile } from '../../loaders/vtex/node/pack-tile.ts';
import { VtexTileLoader } from '../../loaders/vtex/vtex-tile-loader.ts';
import { packVtex } from '../../services/vtex/pack-vtex.ts';
import { assertClose } from '../support/checks.ts';
import { createTemporaryDirectory, writeFiles } from '../support/files.ts';
import {
  assertMatches,
  createFarFieldSampler,
  getPointUnderPixel,
  measureErrors,
  renderTestShot,
  toSrgbBytes,
} from '../support/images.ts';
import {
  createCentredVtex,
  createLevelTiles,
  createPaintedTile,
  createWorldFiles,
  LEVEL_COLOURS,
  paintRaster,
} from '../support/worlds.ts';

const world = writeFiles(createTemporaryDirectory(), writeInstall(createWorldFiles()));
const farField = await createFarFieldSampler(world);
const TILES = await createLevelTiles();
const writeStore = (files) => writeFiles(createTemporaryDirectory(), files);
const COLOURED = createCentredVtex(({ level }) => TILES[level]);
const coloured = writeStore(COLOURED);
const ORIGIN = [-256, 256];

const mix = (a, b, fraction) => a.map((value, n) => value + fraction * (b[n] - value));
const getLevelColour = (level) => LEVEL_COLOURS[level].map((byte) => byte / 255);
const getFarAlbedo = (point) => getLinearAlbedo(farField(point).mainmap, farField(point).submap);

/** A map shot whose pixels are `metres` wide, centred on `point`, with the rings held at the origin. */
async function renderMap(nearField, point, metres, { size = 128, view = 'albedo' } = {}) {
  const half = (size * metres) / 2;
  const map = [point[0] - half, point[1] - half, point[0] + half, point[1] + half];
  const rings = { centre: [0, 0], ...nearField.rings };
  const image = await renderTestShot({
    terrain: { world, nearField: { origin: ORIGIN, order: 'row', border: 0, ...nearField, rings } },
    view,
    size: [size, size],
    camera: { map },
  });
  return { ...image, getPoint: (x, y) => getPointUnderPixel(map, image, x, y) };
}

function getExpectedBlend(point, rings, finest = 0) {
  const ring = getRing(point, [0, 0], rings);
  const level = Math.max(Math.min(ring, 6), finest);
  return toSrgbBytes(
    mix(
      mix(getLevelColour(Math.floor(level)), getLevelColour(Math.ceil(level)), level % 1),
      getFarAlbedo(point),
      getFarFieldWeight(ring),
    ),
  );
}

test('ring 0 shows level 0 and fades into level 1', async (t) => {
  const image = await renderMap({ vtex: coloured }, [3.9, 0], 1 / 256);
  assertMatches(t, image, (x, y) => getExpectedBlend(image.getPoint(x, y), { texels: 2048, fade: 0.05 }));
  assert.deepEqual([image.at(0, 0), image.at(127, 0)], LEVEL_COLOURS.slice(0, 2));
});

test('ring 6 shows level 6, and beyond it the far field takes over', async (t) => {
  const image = await renderMap(
    { vtex: coloured, rings: { centre: [0, 0], texels: 1600 } },
    [0, -195],
    1 / 4,
  );
  assertMatches(t, image, (x, y) => getExpectedBlend(image.getPoint(x, y), { texels: 1600, fade: 0.05 }));
  assert.deepEqual(image.at(0, 0), LEVEL_COLOURS[6]);
  assert.deepEqual(image.residentTiles.slice(0, 6), [0, 0, 0, 0, 0, 0]);
});

test('with small rings, all seven show their own levels in one image', async (t) => {
  const rings = { texels: 64, fade: 0.3 };
  const map = [-0.5, -0.03125, 9.5, 0.03125];
  const image = await renderTestShot({
    terrain: { world, nearField: { vtex: coloured, origin: ORIGIN, rings: { ...rings, centre: [0, 0] } } },
    view: 'albedo',
    size: [2560, 16],
    camera: { map },
  });
  assertMatches(t, image, (x, y) => getExpectedBlend(getPointUnderPixel(map, image, x, y), rings));
  for (const [ring, colour] of LEVEL_COLOURS.entries())
    assert.deepEqual(image.at(128 + 20 * 2 ** ring, 8), colour);
});

test("where a pixel is larger than its own ring's texel, a coarser ring serves as the mip", async (t) => {
  const image = await renderMap({ vtex: coloured }, [0, 0], 1 / 32);
  assertMatches(t, image, () => LEVEL_COLOURS[3]);
  assert.deepEqual(image.residentTiles.map(Boolean), [false, false, false, true, true, true, true]);
});

test('the ring view equals the CPU version, with or without a vtex', async (t) => {
  const palette = LEGENDS.ring.map(({ colour }) => Array.from(Uint8Array.fromHex(colour.slice(1))));
  const map = [-280, -270, 320, 330];
  const image = await renderTestShot({ terrain: { world }, view: 'ring', size: [500, 500], camera: { map } });
  assertMatches(t, image, (x, y) => {
    const ring = Math.min(
      getRing(getPointUnderPixel(map, image, x, y), [20, 30], { texels: 2048, fade: 0.05 }),
      7,
    );
    return mix(palette[Math.floor(ring)], palette[Math.ceil(ring)], ring % 1);
  });
});

test('a broken or absent tile, or a missing level file, is drawn from its nearest ancestor', async () => {
  const broken = { ...TILES[0], crc: 1 };
  const files = createCentredVtex(({ level, x, y }) =>
    level > 0 || x < 512 ? TILES[level] : y < 512 ? undefined : x === 512 && y === 512 ? broken : TILES[0],
  );
  files.delete('static.vtex1');
  const image = await renderMap({ vtex: writeStore(files) }, [0, 0], 1 / 256);
  assert.deepEqual(
    [image.at(30, 30), image.at(90, 30), image.at(90, 90)],
    [LEVEL_COLOURS[0], LEVEL_COLOURS[2], LEVEL_COLOURS[2]],
  );
  assert.equal(image.problems.length, 1);
  assert.match(
    `${image.problems[0].file}: ${image.problems[0].reason}`,
    /static\.vtex0: tile 524800 \(level 0, column 512, row 512\): tile CRC/,
  );
});

test('where no level has a tile, and off the virtual texture, the far field shows', async (t) => {
  const westOnly = writeStore(
    createCentredVtex(({ level, x }) => (x < 512 >> level ? TILES[level] : undefined)),
  );
  for (const [nearField, point] of [
    [{ vtex: westOnly }, [20, 0]],
    [{ vtex: coloured, origin: [0, 512] }, [-20, -20]],
  ]) {
    const image = await renderMap(nearField, point, 1 / 4);
    assertMatches(t, image, (x, y) => toSrgbBytes(getFarAlbedo(image.getPoint(x, y))));
  }
});

for (const [border, order] of [
  [0, 'row'],
  [4, 'morton'],
  [3, 'row'],
]) {
  test(`no tile edge shows, with a border of ${border} in ${order} order`, async (t) => {
    // Four tiles that repeat, each with its own ramp, and magenta borders that must never be seen.
    const inner = 128 - 2 * border;
    const isInner = (texel) => texel >= border && texel < 128 - border;
    const tiles = [0, 1, 2, 3].map((n) =>
      createPaintedTile((x, y) =>
        isInner(x) && isInner(y) ? [40 + 50 * n, 2 * x, 250 - y, 0] : [255, 0, 255, 0],
      ),
    );
    const packed = await Promise.all(tiles.map((tile) => packTile(tile)));
    const decoded = tiles.map(
      (tile) => decodeRaster({ format: 'bc3', width: 128, height: 128, data: tile }).data,
    );
    const mosaic = paintRaster(4 * inner, (x, y) => {
      const at = 4 * (128 * (border + (y % inner)) + border + (x % inner));
      return decoded[(Math.floor(x / inner) & 1) + 2 * (Math.floor(y / inner) & 1)].subarray(at, at + 4);
    });
    const vtex = writeStore(createCentredVtex(({ x, y }) => packed[(x & 1) + 2 * (y & 1)], { order }));
    // Magnified across the corner of tile (504, 504), where with 18 slots the ring texture wraps round.
    const origin = [(-504 * inner) / 256, (504 * inner) / 256];
    const image = await renderMap({ vtex, origin, border, order }, [0, 0], 1 / 700);
    assertMatches(t, image, (x, y) => {
      const [east, north] = image.getPoint(x, y).map((metres) => (256 * metres) / mosaic.width);
      return toSrgbBytes(sampleSwatch({ ...mosaic, isSrgb: true }, [0.5 + east, 0.5 - north]).slice(0, 3));
    });
  });
}

test('a vtex of another scale puts the nearest level in each ring', async () => {
  const image = await renderMap(
    { vtex: coloured, texelMetres: 1 / 64, origin: [-1024, 1024] },
    [16, 0],
    1 / 64,
    { size: 256 },
  );
  assert.deepEqual([image.at(0, 0), image.at(255, 0)], LEVEL_COLOURS.slice(0, 2));
});

test('the swatch layout multiplies chroma by luminance', async () => {
  const tile = await packTile(
    createPaintedTile(
      () => [128, 128, 0, 128],
      () => [255, 255, 0, 0],
    ),
  );
  const image = await renderMap(
    { vtex: writeStore(createCentredVtex(() => tile)), layout: 'swatch' },
    [0, 0],
    1 / 4,
  );
  assertClose(image.at(64, 64), toSrgbBytes([(128 / 255) ** 2, (128 / 255) ** 2, 0]), 1);
});

test("a packed image's alpha blends over the far field, with no dark fringe", async (t) => {
  // From the west: transparent black, a hard edge to opaque, a ramp to transparent, and constant alpha.
  const getAlpha = (x) => (x < 129 ? 0 : x < 256 ? 255 : x < 384 ? 2 * (383 - x) : 102);
  const colour = [255, 255, 0];
  const directory = writeStore({
    'image.png': encode(paintRaster(512, (x) => (getAlpha(x) > 0 ? [...colour, getAlpha(x)] : [0, 0, 0, 0]))),
  });
  const vtex = join(directory, 'store');
  const placement = { origin: [-1, 1], texelMetres: 1 / 256 };
  await packVtex({ image: join(directory, 'image.png'), out: vtex, ...placement }, new ProblemLog(), {});
  const renderLevel = (level) =>
    renderMap({ vtex, ...placement }, [0, 0], 2 ** level / 256, { size: 512 >> level });
  const blendPixel = (image, x, y, near) =>
    toSrgbBytes(compositeNearField(near, getFarAlbedo(image.getPoint(x, y))));
  const getSourceSample = (level, x) => {
    let alpha = 0;
    for (let column = x << level; column < (x + 1) << level; column++)
      alpha += getAlpha(column) / (255 << level);
    return [...colour.map((byte) => alpha * srgbToLinear(byte / 255)), alpha];
  };
  const readStoredLevel = async (level) => {
    using tiles = await VtexTileLoader.open(vtex);
    const window = { x0: 0, y0: 0, x1: 3 >> level, y1: 3 >> level };
    const raster = await joinTiles(level, window, 0, async (address) =>
      getTileLayer(await tiles.readTile(address), 0),
    );
    return { ...raster, isSrgb: true };
  };
  const assertBlended = (image, expected) =>
    assertMatches(
      t,
      image,
      (x, y) =>
        Math.min(x, y) > 0 &&
        Math.max(x, y) < image.width - 1 &&
        blendPixel(image, x, y, sampleSwatch(expected, [(x + 0.5) / image.width, (y + 0.5) / image.height])),
    );
  for (const level of [0, 2]) {
    const image = await renderLevel(level);
    assertBlended(image, await readStoredLevel(level));
    // BC3 stores red in steps of 8/255. On the ramp its four colours per block add more, so the mean is checked.
    const measureColumns = (isIncluded) =>
      measureErrors(
        image,
        (x, y) => isIncluded(x << level) && blendPixel(image, x, y, getSourceSample(level, x)),
      );
    const isRamp = (column) => column >= 256 && column < 384;
    const [{ worst }, { mean }] = [measureColumns((column) => !isRamp(column)), measureColumns(isRamp)];
    assert.ok(worst < 8 && mean < 3, `level ${level}: worst ${worst}/255, and mean ${mean}/255 on the ramp`);
  }
  // A missing level falls back to its parent, which is blended only once.
  rmSync(join(vtex, 'static.vtex0'));
  assertBlended(await renderLevel(0), await readStoredLevel(1));
});
