import { mkdir, realpath, rm, writeFile } from 'node:fs/promises';
import { dirname, join, parse, resolve } from 'node:path';
import { InputError } from '../../../core/io/errors.ts';
import { findOnDisk, toDiskInputError } from './disk-directory.ts';
import { renameWithRetry } from './rename.ts';

const GAME_MARKER_FILES = [
  'GeoChunk0.minizip',
  'media/Tracks/Brio/GeoChunk0.minizip',
  'system/vt/static.vtex_idx',
];

/** Throws if `path` is inside any game or track directory, not only the one that the command reads. */
export async function requireOutsideGames(path: string): Promise<void> {
  for (let ancestor = resolve(path); ; ancestor = dirname(ancestor)) {
    ancestor = await realpath(ancestor).catch(() => ancestor);
    for (const markerFile of GAME_MARKER_FILES) {
      if (await findOnDisk(join(ancestor, markerFile))) {
        throw new InputError(
          `output path is inside the game directory ${ancestor}, where Farfield does not write`,
          path,
        );
      }
    }
    if (dirname(ancestor) === ancestor) return;
  }
}

async function resolveRealPath(path: string): Promise<string | undefined> {
  const actualPath = await findOnDisk(resolve(path));
  return actualPath && realpath(actualPath);
}

/** Throws if `path` resolves to the same file as one of `inputs`, following links and ignoring letter case. */
export async function requireNotInputPath(
  path: string,
  inputs: readonly (string | undefined)[],
): Promise<void> {
  const target = await resolveRealPath(path);
  if (
    target &&
    (await Promise.all(inputs.map((input) => input && resolveRealPath(input)))).includes(target)
  ) {
    throw new InputError(`output path equals input path ${target}`, path);
  }
}

/** Writes a file atomically. */
export async function writeOutput(path: string, data: Uint8Array | string): Promise<void> {
  await requireOutsideGames(path);
  await replaceFile(path, data);
}

/** Writes a file atomically, in a directory that `requireOutsideGames` has accepted. */
export async function replaceFile(path: string, data: Uint8Array | string): Promise<void> {
  const target = await realpath(path).catch(() => resolve(path));
  const temporaryPath = `${target}.${crypto.randomUUID()}.tmp`;
  try {
    await mkdir(dirname(target), { recursive: true });
    await writeFile(temporaryPath, data, { flush: true });
    await renameWithRetry(temporaryPath, target);
  } catch (error) {
    await rm(temporaryPath, { force: true }).catch(() => {});
    throw toDiskInputError(error, path);
  }
}

/** Creates `directory` atomically: `populate` fills a temporary sibling, which is then renamed. */
export async function createDirectoryAtomically(
  directory: string,
  populate: (temporaryPath: string) => Promise<void>,
): Promise<void> {
  const temporaryPath = `${directory}.${crypto.randomUUID()}.tmp`;
  try {
    await populate(temporaryPath);
    // Another process may have finished first.
    if (!(await findOnDisk(directory))) await renameWithRetry(temporaryPath, directory);
  } catch (error) {
    throw error instanceof Error && 'syscall' in error ? toDiskInputError(error, directory) : error;
  } finally {
    await rm(temporaryPath, { recursive: true, force: true });
  }
}

/** Returns the first of `path`, `name-2.ext`, `name-3.ext` and so on that does not exist. */
export async function findUnusedPath(path: string): Promise<string> {
  const { dir, name, ext } = parse(path);
  let candidate = path;
  for (let suffix = 2; await findOnDisk(candidate); suffix++)
    candidate = join(dir, `${name}-${suffix}${ext}`);
  return candidate;
}
