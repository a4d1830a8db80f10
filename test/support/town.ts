/** One level cell with a tinted country road, a city road, a pavement, decals, a pond and a sea. */

import { pack, u8, u16, zeros } from '../../core/io/byte-writer.ts';
import { createCellFiles } from '../../examples/writers/cell.ts';
import { addUvs, createGridGeometry } from '../../examples/writers/grid.ts';
import { convertWithBasis } from '../../loaders/vtex/node/basis.ts';
import { createCellMaps, paintRaster } from './worlds.ts';

export const GROUND_HEIGHT = 120;
/** The ground slopes down east of this X, under the water. */
export const SHORE_X = 256;
export const POND = {
  extinction: [0.4, 0.1, 0.05],
  scattering: 0.06,
  inScatter: [0.02, 0.09, 0.05],
  porosity: 1,
};
export const getTownHeight = (x) => GROUND_HEIGHT - Math.max(x - SHORE_X, 0) / 16;

export const TINTS = [
  { ...paintRaster(64, (x, y) => [60 + 2 * x, 128, 190 - 2 * y, 255]), isSrgb: true },
  { ...paintRaster(32, (x) => [200, 90, 128, 8 * x]), isSrgb: true },
];
/** The two country roads run north, 32 m wide, from X = 0 and X = 32. */
export const getTintUv = (x, z, road) => [x / 32 - road, 1 - z / 512];

/** Blocks of one value each, alternating along a row. */
const createStripedSwatch = (format, isSrgb, ...blocks) => ({
  format,
  isSrgb,
  wraps: true,
  width: 64,
  height: 64,
  data: pack(Array.from({ length: 256 }, (_, n) => blocks[Math.floor(((n % 16) * blocks.length) / 16)])),
});
const encodeBc4Block = (value) => [u8(value, value), zeros(6)];
const createSolidSwatch = (format, colour) => ({
  ...convertWithBasis(
    paintRaster(64, () => colour),
    format,
  ),
  isSrgb: true,
  wraps: true,
});
const createTextureSpec = (name, swatch) => ({ name, tiers: [swatch] });

function createStrip(west, east, heightOffset = 0, north = 512) {
  return addUvs(
    createGridGeometry(
      16,
      () => GROUND_HEIGHT + heightOffset,
      (x, z) => x > west && x < east && z < north,
    ),
    (x, z) => [x / 32, -z / 32],
  );
}

export function createTownFiles({ isPlain = false } = {}) {
  const createWater = (isIncluded) =>
    createGridGeometry(
      16,
      () => GROUND_HEIGHT,
      (x, z) => x > SHORE_X && isIncluded(z),
    );
  const clusters = [
    {
      family: 'terr_mega',
      geometry: createGridGeometry(16, getTownHeight, (x, z) => x > 192 && !(x > 448 && z > 448)),
    },
    ...TINTS.map((tint, road) => ({
      family: 'uber_megaroad',
      geometry: addUvs(createStrip(32 * road, 32 * road + 32), (x, z) => getTintUv(x, z, road)),
      textures: { tint: createTextureSpec(`road${road}`, tint) },
    })),
    // Red, then blue, twice across.
    {
      family: 'uber_road',
      geometry: createStrip(64, 96),
      floats: { UberRoadAUVTiling: [2, 2] },
      textures: {
        colour: createTextureSpec(
          'street',
          createStripedSwatch('bc1', true, [u16(0xf800, 0xf800), zeros(4)], [u16(0x001f, 0x001f), zeros(4)]),
        ),
      },
    },
    // The normals of its west half tilt east, and those of its east half north.
    {
      family: 'environment_plot',
      geometry: createStrip(96, 128),
      textures: {
        colour: createTextureSpec('paving', createSolidSwatch('bc7', [150, 150, 150, 255])),
        normal: createTextureSpec(
          'paving',
          createStripedSwatch(
            'bc5',
            false,
            [encodeBc4Block(218), encodeBc4Block(128)],
            [encodeBc4Block(128), encodeBc4Block(218)],
          ),
        ),
        roughness: createTextureSpec('paving', createStripedSwatch('bc4', false, encodeBc4Block(255))),
      },
    },
    {
      family: 'uber_road',
      geometry: createStrip(128, 192),
      textures: { colour: createTextureSpec('square', createSolidSwatch('bc7', [0, 0, 255, 255])) },
    },
    // Yellow on its east half, by a mask; and green all over, since the colour's alpha is not opacity.
    {
      family: 'uber_roaddecal',
      geometry: createStrip(128, 160, 0.008),
      integers: { AlphaMask: 1 },
      textures: {
        colour: createTextureSpec('paint', createSolidSwatch('bc3', [255, 255, 0, 0])),
        mask: createTextureSpec(
          'paint',
          createStripedSwatch('bc4', false, encodeBc4Block(0), encodeBc4Block(255)),
        ),
      },
    },
    {
      family: 'uber_roaddecal',
      geometry: createStrip(160, 192, 0.008),
      textures: { colour: createTextureSpec('patch', createSolidSwatch('bc3', [0, 255, 0, 40])) },
    },
    {
      family: 'uber_water',
      geometry: createWater((z) => z < 256),
      floats: {
        ExtinctionA: POND.extinction,
        ScatteringA: [POND.scattering],
        InScatterColourA: POND.inScatter,
      },
    },
    // Its north-east corner has no ground under it, so there the depth in its vertices counts.
    {
      family: 'ocean',
      geometry: addUvs(
        createWater((z) => z > 256),
        () => [7, 0],
      ),
    },
  ];
  const id = { i: 0, j: 0 };
  const plainClusters = clusters
    .filter(({ family }) => !/water|ocean|decal/.test(family))
    .map(({ geometry }) => ({ family: 'terr_mega', geometry }));
  return createCellFiles({
    id,
    maps: { summer: createCellMaps(id, 1, 110) },
    clusters: isPlain ? plainClusters : clusters,
  });
}
