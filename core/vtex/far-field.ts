/**
 * The far field in a vtex, which is our own design. The layers are mainmap, submap and gloss, and each cell's maps
 * are copied texel for texel, including the overhang: levels 0 to 4 are tiers 5 to 1.
 */
import { cropRaster, decodeRaster, encodeRaster } from '../codecs/raster.ts';
import { type ChannelEncoding, resizeSwatch } from '../image/filtering.ts';
import type { SwatchRef } from '../image/swatch.ts';
import { InputError, type ProblemLog } from '../io/errors.ts';
import type { XZ } from '../math/vectors.ts';
import {
  COARSEST_LEVEL,
  getParentTile,
  getTilesPerAxis,
  type TileAddress,
} from '../streaming/clipmap/tiles.ts';
import {
  CELL_METRES,
  type CellId,
  formatCellKey,
  getBoundingRange,
  getRegionOfCell,
  listRegionCells,
  REGION_CELLS,
} from '../world/cells.ts';
import { getStandardUvTransform } from '../world/uv-transform.ts';
import {
  type Cell,
  createMapKindRecord,
  decorateWorld,
  FINEST_TIER,
  getLodWidthMetres,
  getTierTexels,
  MAP_KINDS,
  type MapKind,
  REGION_LOD,
  type World,
} from '../world/world.ts';
import { createLayerRaster, TILE_TEXELS } from './tile.ts';
import { joinTiles } from './tile-image.ts';

/** A cell's width at level 0. */
export const CELL_TEXELS = getTierTexels(FINEST_TIER);
const STORE_CELLS = (getTilesPerAxis(0) * TILE_TEXELS) / CELL_TEXELS;

export const LAYER_ENCODINGS: Record<MapKind, ChannelEncoding> = {
  mainmap: { isSrgb: false, alphaIsRoot: true },
  submap: { isSrgb: true },
  gloss: { isSrgb: false },
};

export interface StoredFarField {
  readonly name: string;
  readonly origin: XZ;
  readonly cells: readonly CellId[];
  /** The levels whose files exist. */
  readonly levels: readonly number[];
  /** A cell's submap is read no finer, since upsampling costs memory and softens its edges. */
  readonly submapTier: number;
}

/** Returns one layer of a tile, or `undefined` if the tile is absent. A corrupt tile throws. */
export type ReadStoredLayer = (
  request: { address: TileAddress; layer: number },
  signal?: AbortSignal,
) => Promise<Uint8Array | undefined>;

/** Returns the north-west corner of a store for these cells. It is on a region's corner, so that a region is one tile of level 6. */
export function getStoreOrigin(cells: readonly CellId[]): XZ {
  const [[west, south], [east, north]] = getBoundingRange(cells.map(getRegionOfCell));
  const span = Math.max(east - west, north - south) + REGION_CELLS;
  if (span > STORE_CELLS)
    throw new InputError(
      `the range is ${span} cells wide, and one store holds ${STORE_CELLS}; bake fewer with --cells`,
    );
  return [west * CELL_METRES, (north + REGION_CELLS) * CELL_METRES];
}

/** Returns the column and row of a cell's north-west texel at a level. */
export function getCellTexelOrigin(
  origin: XZ,
  { i, j }: CellId,
  level: number,
): readonly [x: number, y: number] {
  return [
    (i - origin[0] / CELL_METRES) * (CELL_TEXELS >> level),
    (origin[1] / CELL_METRES - 1 - j) * (CELL_TEXELS >> level),
  ];
}

/** Returns a world whose maps come from a store wherever it has them, whatever the season. Meshes and a mod's swatches are the world's own. */
export function applyStoredFarField(
  world: World,
  store: StoredFarField,
  readLayer: ReadStoredLayer,
  log: ProblemLog,
): World {
  const storedCellKeys = new Set(store.cells.map(formatCellKey));
  const countStoredCells = (region: CellId): number =>
    listRegionCells(region).filter((cell) => storedCellKeys.has(formatCellKey(cell))).length;

  /** A tile that is corrupt or absent is upsampled from its nearest ancestor. */
  const readLayerOrAncestor = async (
    address: TileAddress,
    kind: MapKind,
    signal?: AbortSignal,
  ): Promise<Uint8Array | undefined> => {
    const layerData = await log.attempt(store.name, () =>
      readLayer({ address, layer: MAP_KINDS.indexOf(kind) }, signal),
    );
    const parent =
      layerData || address.level === COARSEST_LEVEL
        ? undefined
        : await readLayerOrAncestor(getParentTile(address), kind, signal);
    if (!parent) return layerData;
    const halfTileTexels = TILE_TEXELS / 2;
    const quadrant = decodeRaster(
      cropRaster(
        createLayerRaster(parent, 0),
        halfTileTexels * (address.x & 1),
        halfTileTexels * (address.y & 1),
        halfTileTexels,
        halfTileTexels,
      ),
    );
    return encodeRaster(
      resizeSwatch({ ...quadrant, isSrgb: false }, TILE_TEXELS, TILE_TEXELS, { isSrgb: false }),
      'bc3',
    )?.data;
  };

  const getStoredMaps = (id: CellId, widthInCells: number): Cell['maps'] =>
    createMapKindRecord((kind) =>
      store.levels.toReversed().flatMap((level): SwatchRef[] => {
        const widthInTiles = (widthInCells * (CELL_TEXELS >> level)) / TILE_TEXELS;
        const tier = 1 + Math.log2(widthInTiles);
        const finestTier = kind === 'submap' && widthInCells === 1 ? store.submapTier : FINEST_TIER;
        if (tier < 1 || tier > finestTier) return [];
        const [x0, y0] = getCellTexelOrigin(store.origin, { i: id.i, j: id.j + widthInCells - 1 }, level).map(
          (texel) => texel / TILE_TEXELS,
        );
        const window = { x0, y0, x1: x0 + widthInTiles - 1, y1: y0 + widthInTiles - 1 };
        const read: SwatchRef['read'] = async (signal) => ({
          ...(await joinTiles(level, window, 0, (address) => readLayerOrAncestor(address, kind, signal))),
          isSrgb: LAYER_ENCODINGS[kind].isSrgb,
        });
        return [
          {
            path: `${store.name}/${kind} at level ${level}, tiles ${x0},${y0} to ${window.x1},${window.y1}`,
            tier,
            read,
          },
        ];
      }),
    );

  /** Returns `source` with the store's maps, unless a mod changes one of its own. */
  const applyStoredMaps = async <T extends Pick<Cell, 'maps' | 'uv'>>(
    source: T,
    id: CellId,
    isRegion: boolean,
  ): Promise<T> => {
    if (await hasOverride(source.maps)) return source;
    if (!isRegion) {
      if (storedCellKeys.has(formatCellKey(id)))
        return { ...source, maps: deferToMods(getStoredMaps(id, 1), source.maps) };
      log.guess(store.name, "store does not hold every cell, so the others keep the world's own swatches");
    } else if (countStoredCells(id) === REGION_CELLS ** 2) {
      return {
        ...source,
        maps: deferToMods(getStoredMaps(id, REGION_CELLS), source.maps),
        uv: getStandardUvTransform(id, getLodWidthMetres(REGION_LOD)),
      };
    }
    return source;
  };

  return decorateWorld(world, {
    mixedRegions: world.regions.filter((region) => countStoredCells(region) % REGION_CELLS ** 2 > 0),
    getMapsByName: (id, season) =>
      storedCellKeys.has(formatCellKey(id)) ? getStoredMaps(id, 1) : world.getMapsByName(id, season),
    readMaps: async (id, season, signal) =>
      applyStoredMaps(await world.readMaps(id, season, signal), id, false),
    readCell: async (id, season, options) =>
      applyStoredMaps(await world.readCell(id, season, options), id, options?.detail === REGION_LOD),
  });
}

async function hasOverride(maps: Cell['maps'], signal?: AbortSignal): Promise<boolean> {
  for (const ref of Object.values(maps).flat()) if (await ref.findOverride?.(signal)) return true;
  return false;
}

/** Returns `storedMaps`, which switch to `ownMaps` for as long as a mod changes any of those. Paint can arrive at any time. */
function deferToMods(storedMaps: Cell['maps'], ownMaps: Cell['maps']): Cell['maps'] {
  const overridablePaths = Object.values(ownMaps).flatMap((refs) => refs.map(({ path }) => path));
  return createMapKindRecord((kind) =>
    storedMaps[kind].map((stored): SwatchRef => {
      const own = ownMaps[kind].findLast(({ tier }) => tier <= stored.tier) ?? ownMaps[kind].at(0);
      const findOverride: SwatchRef['findOverride'] = async (signal) =>
        own && (await hasOverride(ownMaps, signal))
          ? ((await own.findOverride?.(signal)) ?? { swatch: await own.read(signal), version: own.path })
          : undefined;
      return {
        ...stored,
        overridablePaths,
        findOverride,
        read: async (signal) => (await findOverride(signal))?.swatch ?? stored.read(signal),
      };
    }),
  );
}
