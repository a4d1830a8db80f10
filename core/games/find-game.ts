/** Finds which of the games in `registry.ts` a directory or a file belongs to. */
import type { Track } from '../install/track.ts';
import { InputError, type ProblemLog } from '../io/errors.ts';
import type { Folder } from '../io/folder.ts';
import type { Geometry } from '../math/geometry.ts';
import type { ReplacementFile } from '../world/replacements.ts';
import type { Game, WorldFiles } from './interface/game.ts';
import * as registry from './registry.ts';

const GAMES: readonly Game[] = Object.values(registry);

export function getGame(gameId: string): Game {
  const game = GAMES.find(({ id }) => id === gameId);
  if (!game) throw new Error(`no game is registered with id "${gameId}"`);
  return game;
}

/** Returns the first game that recognises `directory`. Throws `InputError` if none does. */
export async function detectGame(directory: Folder): Promise<{ game: Game; files: WorldFiles }> {
  for (const game of GAMES) {
    const paths = await game.listWorldFiles(directory);
    if (paths) return { game, files: { directory, paths } };
  }
  throw new InputError(
    `no terrain here: expected ${GAMES.map(({ expectedFiles }) => expectedFiles).join('; or ')}`,
    directory.name,
  );
}

/** Returns the path of every file that the world in `directory` may open. */
export async function listWorldFiles(directory: Folder): Promise<string[]> {
  return [...(await detectGame(directory)).files.paths];
}

/** Opens the archives in `directory` for `install` and `uninstall`. */
export async function openTrack(directory: Folder): Promise<Track> {
  const { game, files } = await detectGame(directory);
  if (!game.openTrack) throw new InputError(`game "${game.id}" does not support install`, directory.name);
  return game.openTrack(files);
}

/** A directory of replacements does not name its game, so this and `findReplacementFiles` ask every game. */
export async function listReplacementFiles(directory: Folder): Promise<string[]> {
  return (await Array.fromAsync(GAMES, (game) => game.listReplacementFiles(directory))).flat();
}

export async function findReplacementFiles(directory: Folder, log: ProblemLog): Promise<ReplacementFile[]> {
  return (await Array.fromAsync(GAMES, (game) => game.findReplacements(directory, log))).flat();
}

/** Returns `undefined` if no game recognises the file as a model. */
export function decodeLooseModel(fileName: string, bytes: Uint8Array): Geometry[] | undefined {
  return GAMES.values()
    .map((game) => game.decodeModel?.(fileName, bytes))
    .find((geometries) => geometries !== undefined);
}
