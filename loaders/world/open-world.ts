import { detectGame } from '../../core/games/find-game.ts';
import type { ProblemLog } from '../../core/io/errors.ts';
import type { Folder } from '../../core/io/folder.ts';
import type { World, WorldOptions } from '../../core/world/world.ts';
import { resolveDirectory } from '../io/resolve-directory.ts';

/**
 * Opens a game directory, a track directory or a directory of extracted files, with no scene.
 *
 * @param world A directory, or its path or URL.
 * @param log Collects whatever is skipped or guessed, now and as cells are read.
 */
export async function openWorld(
  world: Folder | string,
  log: ProblemLog,
  options?: WorldOptions,
): Promise<World> {
  const { game, files } = await detectGame(await resolveDirectory(world, 'world'));
  return game.openWorld(files, log, options);
}
