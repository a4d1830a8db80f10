/** What `install` needs from the build: the files of several mods composed by their edits, one target at a time. */
import { BUILD_FILE, readBuildFile } from '../documents/build-file.ts';
import { type ProblemLog, withFileContext } from '../io/errors.ts';
import type { Folder } from '../io/folder.ts';
import type { Mod } from '../mod/mod.ts';
import { openModSwatches } from '../mod/mod-swatches.ts';
import { findOwner, getUserName } from '../repaint/shared-maps.ts';
import type { BuiltSwatch } from '../repaint/swatch-builder.ts';
import type { Track } from './track.ts';

export interface ComposedTarget {
  readonly name: string;
  /** The mods whose edits reach it, or reach a target whose maps it uses, in order. */
  readonly modIds: readonly string[];
  /** The game path of every file that it may replace. */
  readonly paths: readonly string[];
  /** Returns the files that differ from the shipped ones. */
  readFiles(): Promise<readonly BuiltSwatch[]>;
}

/** The files are always fitted, so that they do not depend on how each mod was last built. */
export async function composeMods(
  track: Track,
  mods: readonly Mod[],
  log: ProblemLog,
): Promise<ComposedTarget[]> {
  if (mods.length === 0) return [];
  const world = await track.openShippedWorld(log);
  const swatches = await openModSwatches(world, mods, { log, fit: true });
  const targetNamesByMod = await Array.fromAsync(
    mods,
    async (mod) => new Set(await swatches.listTargetNames(mod)),
  );
  return Array.fromAsync(swatches.targets, async (target) => {
    const paths = await swatches.listGamePaths(target);
    const owners = paths.flatMap((path) => findOwner(world, path) ?? []);
    const names = new Set([target.name, ...owners.map(getUserName)]);
    return {
      name: target.name,
      modIds: mods.filter((_, index) => !targetNamesByMod[index].isDisjointFrom(names)).map(({ id }) => id),
      paths,
      readFiles: () => swatches.readTarget(target),
    };
  });
}

/** Returns the files in `directory` that `mod` did not write, and the hashes of those that it did, by game path. */
export async function readBuildOutput(
  track: Track,
  directory: Folder,
  mod: Mod | undefined,
  log: ProblemLog,
) {
  const diskPaths = await track.listModFiles(directory);
  const build =
    mod && (await log.attempt(BUILD_FILE, () => readBuildFile(directory, mod.version1?.swatches)));
  const hashes = build?.swatches ?? {};
  // If the build file is damaged, nothing under `tracks/` can be trusted, and the edits are built again.
  const isBuildOutput = (path: string): boolean =>
    mod && !build ? path.startsWith('tracks/') : Object.hasOwn(hashes, path);
  return {
    plainPaths: diskPaths.filter((path) => !isBuildOutput(path.toLowerCase())),
    hashesByPath: new Map(
      Object.entries(hashes).map(([path, list]) => [
        withFileContext(`${directory.name}/${path}`, () => track.getTargetPath(path)),
        list,
      ]),
    ),
  };
}
