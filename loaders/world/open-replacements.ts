import { MOD_FILE } from '../../core/documents/mod-file.ts';
import { listReplacementPaths, type TerrainDocument } from '../../core/documents/terrain-document.ts';
import { findReplacementFiles } from '../../core/games/find-game.ts';
import type { ProblemLog } from '../../core/io/errors.ts';
import type { Folder } from '../../core/io/folder.ts';
import { openMod } from '../../core/mod/mod.ts';
import { ModdedWorld, type ReplacementSource } from '../../core/mod/replacements.ts';
import type { World } from '../../core/world/world.ts';
import { resolveDirectory } from '../io/resolve-directory.ts';

/** A mod, its zip or a directory of swatches, as a directory, a path or a URL; or several, bottom first. */
export type ReplacementLocations = Folder | string | readonly (Folder | string)[];

export interface Replacements {
  /** Returns `world` with the replacements. If two of them collide, its reads throw. */
  over(world: World): World;
}

export function openReplacementSources(
  locations: ReplacementLocations,
  log: ProblemLog,
): Promise<ReplacementSource[]> {
  return Array.fromAsync([locations].flat(), async (location) => {
    const directory = await resolveDirectory(location, 'replacements');
    const [mod, files] = await Promise.all([openMod(directory), findReplacementFiles(directory, log)]);
    if (!mod && files.length === 0)
      log.absent(directory.name, `directory holds no ${MOD_FILE} and no swatch`);
    return { name: directory.name, mod, files };
  });
}

/** Opens mods, or any directories of swatches. */
export async function openReplacements(
  locations: ReplacementLocations,
  log: ProblemLog,
): Promise<Replacements> {
  const sources = await openReplacementSources(locations, log);
  return {
    over(world) {
      const modded = new ModdedWorld(world, log);
      // The same error reaches the caller from every read.
      modded.setReplacements({ sources }).catch(() => {});
      return modded.world;
    },
  };
}

/** Returns `world` with the terrain's replacements, if it has any. */
export async function applyReplacements(
  world: World,
  terrain: TerrainDocument,
  log: ProblemLog,
): Promise<World> {
  const paths = listReplacementPaths(terrain);
  if (paths.length === 0) return world;
  const modded = new ModdedWorld(world, log);
  await modded.setReplacements({ sources: await openReplacementSources(paths, log) });
  return modded.world;
}
