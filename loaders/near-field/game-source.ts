import type { XZ } from '../../core/math/vectors.ts';
import { getRingTexelMetres, RING_0_TEXEL_METRES, type RingTile } from '../../core/shading/rings.ts';
import type { TexturePlacement } from '../../core/streaming/clipmap/clipmap.ts';
import type { TileAddress, TileLayout } from '../../core/streaming/clipmap/tiles.ts';
import {
  CELL_METRES,
  type CellId,
  formatCellKey,
  getBoundingRange,
  getCellAt,
  getCellCorner,
} from '../../core/world/cells.ts';
import { COMPOSED_TILE_TEXELS, type TileContent } from '../../core/world/near-field-composer.ts';
import { SplatVersions, type SquarePredicate } from '../../core/world/splat-versions.ts';
import type { Season } from '../../core/world/world.ts';
import type { ComposerHost, ComposerService } from '../workers/composer-service.ts';
import { WorkerClient } from '../workers/worker-client.ts';
import { getDefaultWorkerCount, WorkerPool } from '../workers/worker-pool.ts';
import type { BackgroundWorld } from '../world/background-world.ts';
import type { RingSource } from './ring-source.ts';

export interface GameSourceOptions {
  readonly season: Season;
  /** All of the world's ground layers, sorted. */
  readonly layerNames: readonly string[];
  /** For the splats and layers that the workers cache. */
  readonly budgetBytes: number;
}

/** Our choice: a worker with a smaller cache would read the same layers again and again. */
const MIN_WORKER_CACHE_BYTES = 12e6;

const getTileMetres = (ring: number): number => COMPOSED_TILE_TEXELS * getRingTexelMetres(ring);

/**
 * Fills the rings with the game's own near field, as one virtual texture over the whole world.
 * A pool of workers composes the tiles, from files that the world's worker reads.
 */
export class GameRingSource implements RingSource {
  readonly layout: TileLayout = { order: 'row', border: 0 };
  readonly format = 'rgba8';
  readonly placement: TexturePlacement;
  readonly layerNames: readonly string[];
  /** Applies to tiles that are requested from now on. */
  content: TileContent = 'albedo';
  readonly #pool: WorkerPool<ComposerService>;
  readonly #world: BackgroundWorld;
  readonly #season: Season;
  readonly #versions = new SplatVersions();
  readonly #cachedBytesByWorker = new Map<object, number>();
  readonly #composedCells = new Map<string, CellId>();
  #generationsByCell: ReadonlyMap<string, number> = new Map();

  constructor(world: BackgroundWorld, { season, layerNames, budgetBytes }: GameSourceOptions) {
    const [[west, south], [east, north]] = getBoundingRange(world.cells);
    this.layerNames = layerNames;
    this.#world = world;
    this.#season = season;
    this.placement = {
      origin: getCellCorner({ i: west, j: north + 1 }),
      texelMetres: RING_0_TEXEL_METRES,
      tileTexels: COMPOSED_TILE_TEXELS,
      tileCount: ((Math.max(east - west, north - south) + 1) * CELL_METRES) / getTileMetres(0),
    };

    const workerCount = Math.min(getDefaultWorkerCount(), Math.ceil(budgetBytes / MIN_WORKER_CACHE_BYTES));
    const host: ComposerHost = {
      getSettings: () => ({ season, layerNames, cacheBytes: budgetBytes / workerCount }),
      readSplat: async (request) => {
        const splat = await world.call('readSplat', request);
        if (splat) this.#versions.addVersion(request.cell, splat);
        return splat;
      },
      readLayerRecord: (request) => world.call('readLayerRecord', request),
    };
    this.#pool = new WorkerPool(workerCount, () => new WorkerClient<ComposerService>(host));
  }

  get cachedBytes(): number {
    return this.#cachedBytesByWorker.values().reduce((sum, bytes) => sum + bytes, 0);
  }

  /** The cells for which any tile has been composed. The others have shown the far field. */
  get composedCells(): CellId[] {
    return [...this.#composedCells.values()];
  }

  /** Returns a predicate for the listed tiles that the world's replacements have changed since the last call. */
  async findChangedTiles(
    listAddresses: () => readonly TileAddress[],
  ): Promise<(address: TileAddress) => boolean> {
    const current = await this.#world.call('getSplatGenerations', undefined);
    const previous = this.#generationsByCell;
    this.#generationsByCell = current;
    const predicatesByCell = new Map<string, SquarePredicate>();
    for (const address of listAddresses()) {
      const { cell } = this.#locateTile(address);
      const cellKey = formatCellKey(cell);
      if (predicatesByCell.has(cellKey) || current.get(cellKey) === previous.get(cellKey)) continue;
      const splat = await this.#world.call('readSplat', { cell, season: this.#season });
      predicatesByCell.set(cellKey, this.#versions.replaceVersions(cell, splat));
    }
    return (address) => {
      const { cell, corner } = this.#locateTile(address);
      return predicatesByCell.get(formatCellKey(cell))?.(corner, getTileMetres(address.level)) ?? false;
    };
  }

  async readTile(address: TileAddress, signal?: AbortSignal): Promise<RingTile | undefined> {
    const { cell, column, row } = this.#locateTile(address);
    const generation = this.#generationsByCell.get(formatCellKey(cell)) ?? 0;
    const request = { ring: address.level, column, row, content: this.content, generation };
    const tile = await this.#pool.run(async (worker) => {
      // A job that has started runs to its end, so that the pool never gives a worker two at once.
      const result = await worker.call('composeTile', request);
      this.#cachedBytesByWorker.set(worker, result.cachedBytes);
      return result.tile;
    }, signal);
    if (tile) this.#composedCells.set(formatCellKey(cell), cell);
    return tile;
  }

  [Symbol.dispose](): void {
    this.#pool[Symbol.dispose]();
  }

  /** `corner` is the tile's south-west one. */
  #locateTile({ level, x, y }: TileAddress): { column: number; row: number; corner: XZ; cell: CellId } {
    const tileMetres = getTileMetres(level);
    const [west, north] = this.placement.origin;
    const [column, row] = [west / tileMetres + x, north / tileMetres - 1 - y];
    const corner: XZ = [column * tileMetres, row * tileMetres];
    return { column, row, corner, cell: getCellAt(corner) };
  }
}
