/** Opens what a terrain's settings name. Nothing here touches a scene. */

import { platform } from '#platform';
import {
  DEFAULT_BUDGET,
  getActiveVtex,
  getFarFieldVtex,
  getNearFieldSource,
  listReplacementPaths,
  type TerrainDocument,
} from '../../core/documents/terrain-document.ts';
import type { ProblemLog } from '../../core/io/errors.ts';
import type { Folder } from '../../core/io/folder.ts';
import type { MemoryCost } from '../../core/streaming/patches/resource-pool.ts';
import type { DirectoryPurpose } from '../io/platform.ts';
import { GameRingSource } from '../near-field/game-source.ts';
import type { RingSource } from '../near-field/ring-source.ts';
import { VtexRingSource } from '../near-field/vtex-source.ts';
import { VtexTileLoader } from '../vtex/vtex-tile-loader.ts';
import { type BackgroundWorld, openBackgroundWorld } from '../world/background-world.ts';

/** Resolves the directory that a terrain's `world` or `vtex` names. `undefined` leaves it to the loader. */
export type FolderResolver = (
  path: string,
  purpose: DirectoryPurpose,
) => Folder | undefined | Promise<Folder | undefined>;

export interface SourceOptions {
  /** For a directory that the user picked or dropped, which has no URL. */
  readonly resolver?: FolderResolver;
  /** A world that is already open, to use in place of the file's `world`, `replacements` and `farField`. It outlives the terrain. */
  readonly world?: BackgroundWorld;
  readonly signal?: AbortSignal;
}

export interface TerrainSources extends Disposable {
  readonly settings: TerrainDocument;
  readonly log: ProblemLog;
  readonly world: BackgroundWorld;
  readonly ringSource: RingSource | undefined;
  /** In bytes, less what is set aside for the ring source's cache. */
  readonly budget: MemoryCost;
}

/** Our choice: the fraction of the CPU budget that caches a vtex's decoded tiles, or the game's splats and layers. */
const CACHE_FRACTIONS = { vtex: 1 / 8, game: 1 / 4, off: 0 };

/** @param location Of the terrain file. Its paths are relative to that. */
export async function openTerrainSources(
  settings: TerrainDocument,
  location: string | undefined,
  log: ProblemLog,
  options: SourceOptions,
): Promise<TerrainSources> {
  const { signal } = options;
  const openDirectory = async (path: string, purpose: DirectoryPurpose): Promise<Folder> =>
    (await options.resolver?.(path, purpose)) ??
    platform.openDirectory(platform.resolveLocation(path, location), purpose);
  const { gpuMegabytes, cpuMegabytes } = settings.budget ?? DEFAULT_BUDGET;
  const cacheBytes = 1e6 * cpuMegabytes * CACHE_FRACTIONS[getNearFieldSource(settings)];

  const openRingSource = async (world: BackgroundWorld): Promise<RingSource | undefined> => {
    const { nearField, season } = settings;
    const vtex = getActiveVtex(settings);
    if (vtex) {
      const tiles = await VtexTileLoader.open(await openDirectory(vtex, 'vtex'), {
        order: nearField?.order,
        border: nearField?.border,
        budgetBytes: cacheBytes,
        signal,
      });
      tiles.reportDoubts(log);
      return new VtexRingSource(tiles, nearField);
    }
    if (getNearFieldSource(settings) === 'off') return undefined;
    const layerNames = await world.call('listGroundLayers', undefined, signal);
    return layerNames && new GameRingSource(world, { season, layerNames, budgetBytes: cacheBytes });
  };

  using pending = new DisposableStack();
  const world = options.world ?? pending.use(await openTerrainWorld(settings, openDirectory, log, signal));
  const ringSource = pending.use(await openRingSource(world));
  const disposables = pending.move();
  const budget = { gpu: 1e6 * gpuMegabytes, cpu: 1e6 * cpuMegabytes - (ringSource ? cacheBytes : 0) };
  return { settings, log, world, ringSource, budget, [Symbol.dispose]: () => disposables.dispose() };
}

/** Opens a terrain's world, with its replacements, and its far field from a store if it says so. */
export async function openTerrainWorld(
  settings: TerrainDocument,
  openDirectory: (path: string, purpose: DirectoryPurpose) => Promise<Folder>,
  log: ProblemLog,
  signal?: AbortSignal,
): Promise<BackgroundWorld> {
  const store = getFarFieldVtex(settings);
  return openBackgroundWorld(await openDirectory(settings.world, 'world'), log, {
    replacements:
      settings.replacements &&
      (await Array.fromAsync(listReplacementPaths(settings), (path) => openDirectory(path, 'replacements'))),
    farField: store && (await openDirectory(store, 'vtex')),
    shipped: settings.shipped,
    signal,
  });
}
