/** Small worlds and virtual textures whose every texel follows from a formula. */

import { createBlankRaster } from '../../core/codecs/raster.ts';
import { halveRaster } from '../../core/image/filtering.ts';
import { pack, zeros } from '../../core/io/byte-writer.ts';
import { LAYER_BYTES } from '../../core/vtex/tile.ts';
import { getCellCorner, listRegionCells } from '../../core/world/cells.ts';
import { MAP_METRES } from '../../core/world/uv-transform.ts';
import { createMapKindRecord } from '../../core/world/world.ts';
import { createCellFiles } from '../../examples/writers/cell.ts';
import { createGridGeometry } from '../../examples/writers/grid.ts';
import { writeVtex } from '../../examples/writers/vtex.ts';
import { convertWithBasis } from '../../loaders/vtex/node/basis.ts';
import { packTile } from '../../loaders/vtex/node/pack-tile.ts';

export function paintRaster(size, getColour) {
  const raster = createBlankRaster('rgba8', size, size);
  for (let index = 0; index < size * size; index++)
    raster.data.set(getColour(index % size, Math.floor(index / size)), 4 * index);
  return raster;
}

export const getHillHeight = (x, z) => 120 + 6 * Math.sin(x / 90) + 4 * Math.cos(z / 70);

const getCheckerParity = (x, z, metres) => (Math.floor(x / metres) + Math.floor(z / metres)) & 1;

/** Hard edges and no symmetry, so that a shift, a flip or a wrong colour space all show. */
const TEXEL_FUNCTIONS = {
  mainmap: (x, z, shade) => [
    128 + 60 * Math.sin(x / 9),
    128 + 60 * Math.cos(z / 13),
    7,
    shade + 110 * getCheckerParity(x, z + 1, 5),
  ],
  submap: (x, z) =>
    getCheckerParity(x + 3, z, 11) ? [250, 90, 30, 255] : [70, 240, 150 + 90 * Math.sin(z / 40), 255],
  gloss: (x, z) => [130 + 125 * Math.sin((x + 2 * z) / 25), 0, 0, 255],
};

export function createCellMaps(id, tiers, shade) {
  const [x0, z0] = getCellCorner(id);
  return createMapKindRecord((kind) => {
    const isSrgb = kind === 'submap';
    const size = 64 << (kind === 'mainmap' ? tiers : Math.max(tiers - 1, 1));
    const toMetres = (texel) => ((texel + 0.5) * MAP_METRES) / size - 0.25;
    let level = paintRaster(size, (column, row) =>
      TEXEL_FUNCTIONS[kind](x0 + toMetres(column), z0 + 512 - toMetres(row), shade),
    );
    const swatches = [];
    for (; level.width >= 128; level = halveRaster(level, { isSrgb, alphaIsRoot: kind === 'mainmap' })) {
      swatches.unshift({ ...convertWithBasis(level, 'bc7'), isSrgb });
    }
    return swatches;
  });
}

/** The game files of a block of cells. Each has ground, a road along its west side, and a pond that is dry in winter. */
export function createWorldFiles({ from = [-1, -1], side = 2, tiers = 1, heightAt = getHillHeight } = {}) {
  return Array.from({ length: side * side }, (_, index) => ({
    i: from[0] + (index % side),
    j: from[1] + Math.floor(index / side),
  })).flatMap((id) => {
    const [x0, z0] = getCellCorner(id);
    const getHeight = (x, z) => heightAt(x0 + x, z0 + z);
    return createCellFiles({
      id,
      maps: { summer: createCellMaps(id, tiers, 110), winter: createCellMaps(id, 1, 140) },
      clusters: [
        { family: 'terr_mega', geometry: createGridGeometry(16, getHeight, (x) => x > 32) },
        { family: 'uber_megaroad', geometry: createGridGeometry(16, getHeight, (x) => x < 32) },
        {
          family: 'uber_water',
          geometry: createGridGeometry(
            8,
            () => 135,
            (x, z) => x > 256 && x < 320 && z > 256 && z < 320,
          ),
          hiddenIn: ['winter'],
        },
      ],
    });
  });
}

/** A row of regions from the origin eastward. Each LOD has a distinct triangle count. */
export function createDistantWorldFiles(regionCount, hasCell = () => true) {
  const maps = { summer: createCellMaps({ i: 0, j: 0 }, 3, 110) };
  const createGround = (id, gridSize, sideMetres) => {
    const [x0, z0] = getCellCorner(id);
    return createGridGeometry(gridSize, (x, z) => getHillHeight(x0 + x, z0 + z), undefined, sideMetres);
  };
  return Array.from({ length: regionCount }, (_, index) => ({ i: 4 * index, j: 0 })).flatMap((region) => [
    ...createCellFiles({
      id: region,
      isRegion: true,
      maps,
      clusters: [{ family: 'terr_mega', geometry: createGround(region, 5, 2048) }],
    }),
    ...listRegionCells(region)
      .filter(hasCell)
      .flatMap((id) =>
        createCellFiles({
          id,
          maps,
          clusters: [
            {
              family: 'terr_mega',
              geometry: createGround(id, 16),
              coarserLods: [createGround(id, 8), createGround(id, 4)],
            },
          ],
          proxyClusters: [{ family: 'terr_mega', geometry: createGround(id, 2) }],
        }),
      ),
  ]);
}

/** Three BC3 layers, from a painter for each of the first few. */
export function createPaintedTile(...painters) {
  const layers = painters.map((getColour) => convertWithBasis(paintRaster(128, getColour), 'bc3').data);
  return pack(layers, zeros((3 - layers.length) * LAYER_BYTES));
}

/** Each is exact in BC3. */
export const LEVEL_COLOURS = [
  [255, 0, 0],
  [0, 255, 0],
  [0, 0, 255],
  [255, 255, 0],
  [0, 255, 255],
  [255, 0, 255],
  [255, 255, 255],
];

/** One flat colour per level. Alpha is 0, which a colour layout must ignore. */
export function createLevelTiles() {
  return Promise.all(LEVEL_COLOURS.map((colour) => packTile(createPaintedTile(() => [...colour, 0]))));
}

/** A vtex with tiles in the middle `side` x `side` of every level, wherever `getTile` gives one. */
export function createCentredVtex(getTile, { side = 24, order = 'row' } = {}) {
  const rows = [];
  for (let level = 0; level < 7; level++) {
    const centre = 512 >> level;
    const radius = Math.min(side / 2, centre);
    for (let y = centre - radius; y < centre + radius; y++) {
      for (let x = centre - radius; x < centre + radius; x++) {
        const tile = getTile({ level, x, y });
        if (tile) rows.push([{ level, x, y }, tile]);
      }
    }
  }
  return writeVtex(rows, order);
}
