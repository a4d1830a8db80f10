import { platform } from '#platform';
import type { Folder } from '../../core/io/folder.ts';
import type { DirectoryPurpose } from './platform.ts';

/** @param location A directory, or its path or URL. */
export async function resolveDirectory(
  location: Folder | string,
  purpose: DirectoryPurpose,
): Promise<Folder> {
  return typeof location === 'string'
    ? platform.openDirectory(platform.resolveLocation(location), purpose)
    : location;
}
