/** Finds the files of a world, from any directory of a game or an extraction. */
import { readAllBytes } from '../../io/byte-source.ts';
import { InputError } from '../../io/errors.ts';
import { type Folder, getBaseName, joinPath } from '../../io/folder.ts';
import { getTextureGamePath, parseTerrainName } from './names.ts';
import { isNearFieldPath } from './near-field-names.ts';

const ARCHIVE = /^geochunk\d+\.minizip$/i;
const SUPPORT_FILE = /^(chunkcontentsminizip\d+\.txt|chunkmap\d+\.dat|bin\.zip|.+\.pvs)$/i;
/** In the track directory. */
const JOURNAL_DIRECTORY = 'farfield-journal';
const JOURNAL_FILE = /(^|\/)farfield-(journal\/\w+\.(json|bin)|(installed|pending)\.json)$/;
/** The directories between an install and its track. The Microsoft Store adds `Content`. */
const TRACK_PATH_PREFIX = /^(content\/?)?(media\/?)?(tracks\/?)?(brio\/?)?(ribbon_00|farfield-journal)?$/i;

/** Our limits. A whole extracted game has about 500,000 files. */
const MAX_ENTRIES = 2_000_000;
const MAX_DEPTH = 20;
const MAX_CONCURRENT_LISTINGS = 16;

export function isArchive(path: string): boolean {
  return ARCHIVE.test(getBaseName(path));
}

/** Returns the journal's path, whether or not it exists. An extracted world has none. */
export function getJournalPath(paths: readonly string[]): string | undefined {
  const archive = paths.find(isArchive);
  return archive && archive.slice(0, -getBaseName(archive).length) + JOURNAL_DIRECTORY;
}

function isLooseFile(path: string): boolean {
  return Boolean(parseTerrainName(path) ?? getTextureGamePath(path)) || isNearFieldPath(path);
}

/** Returns every path that the world may open, or `undefined` if there is no terrain. If any is an archive, the world is not extracted. */
export async function findWorldFiles(directory: Folder): Promise<string[] | undefined> {
  let paths = await findFiles(directory, (path) => TRACK_PATH_PREFIX.test(path));
  if (!paths.some(isArchive)) paths = await findFiles(directory, () => true);

  const tracks = [
    ...new Set(paths.filter(isArchive).map((path) => path.slice(0, -getBaseName(path).length))),
  ];
  if (tracks.length > 1) {
    throw new InputError(
      `directory holds several tracks; choose one of ${tracks.slice(0, 5).join(', ')}`,
      directory.name,
    );
  }
  if (tracks.length === 1) return paths.filter((path) => path.startsWith(tracks[0]) && !isLooseFile(path));
  return paths.some((path) => parseTerrainName(path)) ? paths : undefined;
}

/** Returns the paths of the swatches and splat files in a mod, or in any directory of replacements. */
export async function findLooseReplacements(directory: Folder): Promise<string[]> {
  return findFiles(
    directory,
    () => true,
    (path) => /\.(pb|swatchbin|mtxmoddxt)$/i.test(path),
  );
}

/** Reads a file that one of the searches above found. */
export async function readLooseFile(
  directory: Folder,
  path: string,
  signal?: AbortSignal,
): Promise<Uint8Array> {
  const source = await directory.open(path);
  if (!source) throw new InputError('file no longer exists');
  return readAllBytes(source, undefined, signal);
}

function isWorldFile(path: string): boolean {
  return (
    isArchive(path) || SUPPORT_FILE.test(getBaseName(path)) || JOURNAL_FILE.test(path) || isLooseFile(path)
  );
}

async function findFiles(
  directory: Folder,
  shouldEnter: (path: string) => boolean,
  isMatch = isWorldFile,
): Promise<string[]> {
  const matches: string[] = [];
  const queue = [''];
  let entryCount = 0;
  for (let queueIndex = 0; queueIndex < queue.length; ) {
    const parents = queue.slice(queueIndex, queueIndex + MAX_CONCURRENT_LISTINGS);
    queueIndex += parents.length;
    for (const [index, entries] of (
      await Promise.all(parents.map((path) => directory.list(path)))
    ).entries()) {
      entryCount += entries.length;
      for (const { name, isFolder } of entries) {
        const path = joinPath(parents[index], name);
        if (isFolder) {
          if (shouldEnter(path) && path.split('/').length <= MAX_DEPTH) queue.push(path);
        } else if (isMatch(path)) matches.push(path);
      }
    }
    if (entryCount > MAX_ENTRIES) {
      throw new InputError(
        `directory holds over ${MAX_ENTRIES} files; choose one nearer the terrain`,
        directory.name,
      );
    }
  }
  return matches.sort();
}
