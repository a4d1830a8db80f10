/**
 * A second game, for the test of the registry. Its world is one flat cell, with one file of raw BC7 blocks for
 * each map. A mod may hold only `.pb` and `.swatchbin` files under `tracks/`, so the maps are named accordingly.
 */
import { readAllBytes } from '../../core/io/byte-source.ts';
import { createFlatSquare } from '../../core/math/geometry.ts';
import { CELL_METRES } from '../../core/world/cells.ts';
import { getStandardUvTransform } from '../../core/world/uv-transform.ts';
import { createMapKindRecord, getTierTexels, MAP_KINDS, PROXY_LOD, SEASONS } from '../../core/world/world.ts';

export const GROUND_HEIGHT = 250;
export const MAP_SIZE = getTierTexels(1);

const CELL = { i: 0, j: 0 };
const getMapPath = (kind) => `tracks/${kind}.pb`;
const MAP_PATHS = MAP_KINDS.map(getMapPath);

async function listMapFiles(directory) {
  const sources = await Promise.all(MAP_PATHS.map((path) => directory.open(path)));
  return MAP_PATHS.filter((_, index) => sources[index]);
}

function createMapFile(directory, path) {
  return {
    path,
    targetPaths: [path],
    read: async () => readAllBytes(await directory.open(path)),
    parse: (data) => ({
      format: 'bc7',
      width: MAP_SIZE,
      height: MAP_SIZE,
      isSrgb: path === getMapPath('submap'),
      data,
    }),
  };
}

export const plain = {
  id: 'plain',
  expectedFiles: MAP_PATHS.join(', '),
  listWorldFiles: async (directory) =>
    (await listMapFiles(directory)).length === MAP_PATHS.length ? MAP_PATHS : undefined,
  getCellLabel: () => 'plain',
  listReplacementFiles: listMapFiles,
  findReplacements: async (directory) =>
    (await listMapFiles(directory)).map((path) => createMapFile(directory, path)),

  async openWorld({ directory }) {
    const maps = createMapKindRecord((kind) => {
      const { path, read, parse } = createMapFile(directory, getMapPath(kind));
      return [{ path, tier: 1, read: async () => parse(await read()) }];
    });
    const uv = getStandardUvTransform(CELL);
    return {
      gameId: plain.id,
      name: directory.name,
      cells: [{ ...CELL, seasons: SEASONS, tiers: [1] }],
      regions: [],
      readCell: async () => ({
        id: CELL,
        details: [0, PROXY_LOD],
        models: [],
        surfaces: [
          { family: 'flat', role: 'ground', geometry: createFlatSquare(CELL_METRES, GROUND_HEIGHT) },
        ],
        maps,
        uv,
      }),
      readMaps: async () => ({ maps, uv }),
      getMapsByName: () => maps,
      getNearField: () => undefined,
      encodeSwatchFile: ({ data }) => data,
      decodeSwatchFile: (data) => createMapFile(directory, '').parse(data),
      getMapOwner: () => ({ cell: CELL, isRegion: false }),
    };
  },
};
