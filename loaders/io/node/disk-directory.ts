import type { Stats } from 'node:fs';
import { open, readdir, realpath, stat } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { type ByteSource, createByteSource, readAllBytes } from '../../../core/io/byte-source.ts';
import { InputError } from '../../../core/io/errors.ts';
import type { Folder, FolderEntry } from '../../../core/io/folder.ts';

const REASONS_BY_ERROR_CODE: Record<string, string | undefined> = {
  ENOENT: 'there is no such file or directory',
  EACCES: 'permission denied',
  EPERM: 'permission denied',
  EBUSY: 'the file is locked by another program',
  EISDIR: 'expected a file, found a directory',
  ENOSPC: 'the disk is full',
  EROFS: 'the disk is read-only',
};

/** Converts a file system error to an `InputError`. */
export function toDiskInputError(error: unknown, path: string): InputError {
  const { code = '', message } = error as NodeJS.ErrnoException;
  return new InputError(REASONS_BY_ERROR_CODE[code] ?? message, path);
}

/** Returns the path with its letter case on disk, or `undefined`. Paths written on Windows may differ in case. */
export async function findOnDisk(path: string): Promise<string | undefined> {
  if (await stat(path).catch(() => undefined)) return path;
  const parent = dirname(path) === path ? undefined : await findOnDisk(dirname(path));
  if (parent === undefined) return undefined;
  const names: string[] = await readdir(parent).catch(() => []);
  const matches = names.filter((name) => name.toLowerCase() === basename(path).toLowerCase());
  if (names.includes(basename(path))) return join(parent, basename(path));
  if (matches.length > 1)
    throw new InputError(`the path is ambiguous: it matches ${matches.join(' or ')}`, path);
  return matches.length === 1 ? join(parent, matches[0]) : undefined;
}

async function statOnDisk(path: string) {
  const actualPath = (await findOnDisk(path)) ?? path;
  return {
    actualPath,
    stats: await stat(actualPath).catch((error) => Promise.reject(toDiskInputError(error, path))),
  };
}

/** Returns a string that changes whenever the file is written or replaced, as git's index detects it. */
export function getFileFingerprint({ size, mtimeMs, ctimeMs }: Stats): string {
  return [size, mtimeMs, ctimeMs].join();
}

/** Each read opens and closes the file, so no handle can leak, and none blocks a game update. */
export async function openDiskFile(path: string): Promise<ByteSource> {
  const { actualPath, stats } = await statOnDisk(path);
  if (!stats.isFile()) throw new InputError('the path is not a regular file', path);
  const source = createByteSource(actualPath, stats.size, async (offset, length) => {
    try {
      await using file = await open(actualPath);
      const { buffer, bytesRead } = await file.read(new Uint8Array(length), 0, length, offset);
      return buffer.subarray(0, bytesRead);
    } catch (error) {
      throw toDiskInputError(error, actualPath);
    }
  });
  return { ...source, fingerprint: getFileFingerprint(stats) };
}

export async function openDiskDirectory(path: string): Promise<Folder> {
  const { actualPath: root, stats } = await statOnDisk(path);
  if (!stats.isDirectory()) throw new InputError('expected a directory, found a file', path);
  return {
    name: root,
    diskPath: root,
    async list(subdirectory) {
      const directory = join(root, subdirectory);
      // An unreadable subdirectory is treated as empty, so that a search continues.
      const entries = await readdir(directory, { withFileTypes: true }).catch((error) =>
        subdirectory === '' ? Promise.reject(toDiskInputError(error, root)) : [],
      );
      return Promise.all(
        entries.map(
          async (entry): Promise<FolderEntry> => ({
            name: entry.name,
            isFolder: entry.isSymbolicLink()
              ? await isFollowableDirectoryLink(directory, entry.name)
              : entry.isDirectory(),
          }),
        ),
      );
    },
    async open(file) {
      const actualPath = await findOnDisk(join(root, file));
      return actualPath === undefined ? undefined : openDiskFile(actualPath);
    },
  };
}

/** A link to an ancestor is not followed, because a search would never terminate. */
async function isFollowableDirectoryLink(directory: string, link: string): Promise<boolean> {
  const target = await realpath(join(directory, link)).catch(() => undefined);
  return (
    target !== undefined &&
    (await stat(target)).isDirectory() &&
    !join(await realpath(directory), '/').startsWith(join(target, '/'))
  );
}

/** Returns the file's contents, or `undefined` if it does not exist. */
export async function readFileIfExists(path: string): Promise<Uint8Array | undefined> {
  return (await findOnDisk(path)) === undefined ? undefined : readAllBytes(await openDiskFile(path));
}
