/** Packs a world's far field into a vtex. */

import { join } from 'node:path';
import type { TerrainDocument } from '../../core/documents/terrain-document.ts';
import type { Swatch, SwatchRef } from '../../core/image/swatch.ts';
import { type ProblemLog, withFileContext } from '../../core/io/errors.ts';
import { LEVEL_COUNT, listWindowTiles } from '../../core/streaming/clipmap/tiles.ts';
import {
  CELL_TEXELS,
  getCellTexelOrigin,
  getStoreOrigin,
  LAYER_ENCODINGS,
} from '../../core/vtex/far-field.ts';
import { TILE_TEXELS } from '../../core/vtex/tile.ts';
import { CELL_METRES, type CellId, formatCellKey, getBoundingRange } from '../../core/world/cells.ts';
import { buildMipChain } from '../../core/world/mip-chain.ts';
import {
  type Cell,
  FINEST_TIER,
  MAP_KINDS,
  type MapKind,
  requireCellsInRange,
  SEASONS,
} from '../../core/world/world.ts';
import { withRelativePaths } from '../../loaders/io/node/terrain-paths.ts';
import type { TileJob, TileSourceImage } from '../../loaders/vtex/node/encode-tiles.ts';
import type { ProgressOptions } from '../../loaders/vtex/node/tile-worker-pool.ts';
import { applyReplacements } from '../../loaders/world/open-replacements.ts';
import { openWorld } from '../../loaders/world/open-world.ts';
import { type WrittenStore, writeStore } from './store-writer.ts';

const TERRAIN_FILE = 'terrain.farfield';

/** Bakes the terrain's cells, or all the world's, in its season, from its tier's level up. */
export async function bakeVtex(
  outputDirectory: string,
  terrain: TerrainDocument,
  log: ProblemLog,
  progress: ProgressOptions,
): Promise<WrittenStore> {
  const { season, tier } = terrain;
  const world = await applyReplacements(await openWorld(terrain.world, log, terrain), terrain, log);
  const cells = terrain.cells ? requireCellsInRange(world, terrain.cells) : world.cells;
  const origin = withFileContext(world.name, () => getStoreOrigin(cells));

  // Caches each cell's swatch references, so that its meshes are read only once.
  const mapsByCell = new Map<string, Promise<Cell['maps']>>();
  const readCellSources = async (id: CellId, level: number): Promise<TileSourceImage[]> => {
    const cellMaps =
      mapsByCell.get(formatCellKey(id)) ?? world.readCell(id, season).then((cell) => cell.maps);
    mapsByCell.set(formatCellKey(id), cellMaps);
    const sizeTexels = CELL_TEXELS >> level;
    return Array.fromAsync(MAP_KINDS, async (kind, layer) => ({
      layer,
      swatch: await readSourceSwatch(kind, (await cellMaps)[kind], sizeTexels, tier, log),
      encoding: LAYER_ENCODINGS[kind],
      texels: [...getCellTexelOrigin(origin, id, level), sizeTexels, sizeTexels] as const,
    }));
  };

  const parts: (Omit<TileJob, 'sources'> & { cellGroup: CellId[] })[] = [];
  for (let level = FINEST_TIER - tier; level < LEVEL_COUNT; level++) {
    const getFirstTile = (id: CellId): number[] =>
      getCellTexelOrigin(origin, id, level).map((texel) => Math.floor(texel / TILE_TEXELS));
    const lastTileOffset = Math.ceil((CELL_TEXELS >> level) / TILE_TEXELS) - 1;
    // Above tier 1, several cells share a tile.
    for (const cellGroup of Map.groupBy(cells, (id) => getFirstTile(id).join()).values()) {
      const [x0, y0] = getFirstTile(cellGroup[0]);
      parts.push({ level, window: { x0, y0, x1: x0 + lastTileOffset, y1: y0 + lastTileOffset }, cellGroup });
    }
  }
  async function* readParts(): AsyncGenerator<TileJob> {
    for (const { level, window, cellGroup } of parts)
      yield {
        level,
        window,
        sources: (await Array.fromAsync(cellGroup, (id) => readCellSources(id, level))).flat(),
      };
  }

  const [[west, south], [east, north]] = getBoundingRange(cells);
  const bounds = [
    ...getCellTexelOrigin(origin, { i: west, j: north }, 0),
    ...getCellTexelOrigin(origin, { i: east + 1, j: south - 1 }, 0),
  ] as const;
  const submapTiers = cells.flatMap((id) =>
    SEASONS.map((anySeason) => world.getMapsByName(id, anySeason).submap.at(-1)?.tier ?? 1),
  );
  const submapTier = Math.min(Math.max(...submapTiers), tier);
  const bakedTerrain: TerrainDocument = {
    version: 1,
    world: terrain.world,
    cells: terrain.cells,
    season,
    tier,
    farField: { vtex: outputDirectory },
  };
  return writeStore(
    outputDirectory,
    {
      command: 'bake',
      parts: readParts(),
      tileCount: parts.reduce((sum, { level, window }) => sum + listWindowTiles(level, window).length, 0),
      getDescription: () => ({
        origin,
        texelMetres: CELL_METRES / CELL_TEXELS,
        layout: 'swatch',
        bounds,
        season,
        submapTier,
        cells: cells.map(({ i, j }) => [i, j] as const),
      }),
      extras: { [TERRAIN_FILE]: withRelativePaths(bakedTerrain, join(outputDirectory, TERRAIN_FILE)) },
    },
    progress,
  );
}

/** Returns the smallest readable tier that is large enough, or else the largest, which is then upsampled. */
async function readSourceSwatch(
  kind: MapKind,
  refs: readonly SwatchRef[],
  sizeTexels: number,
  maxTier: number,
  log: ProblemLog,
): Promise<Swatch> {
  let largest: Swatch | undefined;
  for (const { path, tier, read } of refs) {
    if (largest && (largest.width >= sizeTexels || tier > maxTier)) break;
    largest = (await log.attempt(path, () => read())) ?? largest;
  }
  return largest ?? { ...buildMipChain(kind, []).levels[0], isSrgb: LAYER_ENCODINGS[kind].isSrgb };
}
