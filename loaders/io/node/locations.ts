/** Resolves and reads paths and URLs on platforms that have a file system. */
import { dirname, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { readAllBytes } from '../../../core/io/byte-source.ts';
import { isZipPath, openModArchive } from '../../../core/mod/open-mod-archive.ts';
import { openHttpDirectory } from '../http-directory.ts';
import { fetchDocument } from '../http-file.ts';
import type { PlatformIo } from '../platform.ts';
import { openDiskDirectory, openDiskFile } from './disk-directory.ts';

export function isUrl(location: string): boolean {
  return /^https?:\/\//i.test(location);
}

export const locations: PlatformIo = {
  // Only the directory of `baseFile` is used, so the default resolves against the working directory.
  resolveLocation(path, baseFile = 'unnamed') {
    if (isUrl(path) || isUrl(baseFile))
      return URL.parse(path, isUrl(baseFile) ? baseFile : undefined)?.href ?? path;
    if (path.startsWith('file://')) return fileURLToPath(path);
    return resolve(dirname(baseFile), path.replaceAll('\\', '/'));
  },

  async readDocument(location, signal) {
    return isUrl(location) ? fetchDocument(location, signal) : readAllBytes(await openDiskFile(location));
  },

  async openDirectory(location, purpose) {
    if (isUrl(location)) return openHttpDirectory(location, purpose);
    return purpose === 'replacements' && isZipPath(location)
      ? openModArchive(await openDiskFile(location))
      : openDiskDirectory(location);
  },

  openDiskDirectory,
};
