/**
 * One landscape that repeats in every cell, so that a whole map is cheap to generate. Its triangle counts are
 * our choice.
 */
import { createBlankRaster } from '../core/codecs/raster.ts';
import { halveRaster } from '../core/image/filtering.ts';
import type { Swatch } from '../core/image/swatch.ts';
import type { Geometry } from '../core/math/geometry.ts';
import { CELL_METRES, type CellId } from '../core/world/cells.ts';
import { createMapKindRecord, getLodWidthMetres, REGION_LOD, SEASONS } from '../core/world/world.ts';
import { hashIntegers } from '../examples/island/noise.ts';
import type { CellSpec, ClusterSpec } from '../examples/writers/cell.ts';
import { addUvs, createGridGeometry } from '../examples/writers/grid.ts';
import { convertWithBasis } from '../loaders/vtex/node/basis.ts';

type CellPredicate = (x: number, z: number) => boolean;

/** Quads along a cell's edge at each LOD: 74,000 triangles at LOD 0, and a quarter as many at each next LOD. */
const QUADS_PER_EDGE = [192, 96, 48];
const LAKE_HEIGHT_METRES = 118;

const sampleSine = (metres: number, count: number): number =>
  Math.sin((2 * Math.PI * count * metres) / CELL_METRES);
const getHeight = (x: number, z: number): number =>
  140 + 25 * sampleSine(x, 1) * sampleSine(z, 1) + 3 * sampleSine(x + z, 4);
const isRoad: CellPredicate = (_, z) => Math.abs(z - 256) < 11;
const getClusterColumn = (metres: number): number => Math.floor((3 * metres) / CELL_METRES);

function createTiers(
  finestTier: number,
  isSrgb: boolean,
  getTexel: (x: number, z: number, noise: number) => number[],
): Swatch[] {
  const size = 64 << finestTier;
  const raster = createBlankRaster('rgba8', size, size);
  for (let index = 0; index < size * size; index++) {
    const [column, row] = [index % size, Math.floor(index / size)];
    raster.data.set(
      getTexel((column * CELL_METRES) / size, CELL_METRES * (1 - row / size), hashIntegers(column, row)),
      4 * index,
    );
  }
  const swatches: Swatch[] = [];
  for (let level = raster; level.width >= 128; level = halveRaster(level, { isSrgb }))
    swatches.unshift({ ...convertWithBasis(level, 'bc7'), isSrgb });
  return swatches;
}

export function createSyntheticCells(): { cell(id: CellId): CellSpec; region(id: CellId): CellSpec } {
  const maps = {
    mainmap: createTiers(5, false, (x, z, noise) => [
      128 + 60 * (getHeight(x - 1, z) - getHeight(x + 1, z)),
      128 + 60 * (getHeight(x, z - 1) - getHeight(x, z + 1)),
      0,
      (isRoad(x, z) ? 70 : 100) + 30 * noise,
    ]),
    submap: createTiers(4, true, (x, z) =>
      isRoad(x, z) ? [240, 240, 250, 255] : [60 + getHeight(x, z), 250, 130, 255],
    ),
    gloss: createTiers(4, false, (_x, _z, noise) => [190 + 40 * noise, 0, 0, 255]),
  };
  const tint = createTiers(2, true, (_x, _z, noise) => [110 + 40 * noise, 128, 128, 255]);
  const createSeasonMaps = (count: number): CellSpec['maps'] =>
    Object.fromEntries(
      SEASONS.map((season) => [season, createMapKindRecord((kind) => maps[kind].slice(0, count))]),
    );

  const createCluster = (
    family: ClusterSpec['family'],
    createGeometry: (size: number) => Geometry,
  ): ClusterSpec => {
    const [geometry, ...coarser] = QUADS_PER_EDGE.map(createGeometry);
    return { family, geometry, coarserLods: coarser };
  };
  const createLake = (size: number, sizeMetres?: number): Geometry =>
    createGridGeometry(
      size,
      () => LAKE_HEIGHT_METRES,
      (x, z) => getHeight(x, z) < LAKE_HEIGHT_METRES + 4,
      sizeMetres,
    );
  const ground = Array.from({ length: 9 }, (_, index) =>
    createCluster('terr_mega', (size) =>
      createGridGeometry(
        size,
        getHeight,
        (x, z) => !isRoad(x, z) && getClusterColumn(x) + 3 * getClusterColumn(z) === index,
      ),
    ),
  );
  const roads = [0, 1, 2].map((index) =>
    createCluster('uber_megaroad', (size) =>
      addUvs(
        createGridGeometry(size, getHeight, (x, z) => isRoad(x, z) && getClusterColumn(x) === index),
        (x, z) => [x / 171 - index, (z - 245) / 22],
      ),
    ),
  );
  const water = createCluster('uber_water', (size) => createLake(size / 4));
  const createProxyClusters = (size: number, sizeMetres?: number): ClusterSpec[] => [
    { family: 'terr_mega', geometry: createGridGeometry(size, getHeight, undefined, sizeMetres) },
    { family: 'uber_water', geometry: createLake(size, sizeMetres) },
  ];
  const [standIn, distant] = [
    createProxyClusters(24),
    createProxyClusters(80, getLodWidthMetres(REGION_LOD)),
  ];
  return {
    cell: (id) => ({
      id,
      maps: createSeasonMaps(5),
      proxyClusters: standIn,
      clusters: [
        ...ground,
        ...roads.map((road, index) => ({
          ...road,
          textures: { tint: { name: `road${index}_${id.i}_${id.j}`, tiers: tint } },
        })),
        water,
      ],
    }),
    region: (id) => ({ id, isRegion: true, maps: createSeasonMaps(3), clusters: distant }),
  };
}
