/**
 * The Editor's Generate copies every image and JSON file under `assets/` to `public/`, and has no hook to exclude
 * any. A mod and a shot hold the game's art, so the plugin writes none there, and reports those that it finds.
 */
import { readdir } from 'node:fs/promises';
import { MOD_FILE } from '../../../../core/documents/mod-file.ts';
import { InputError } from '../../../../core/io/errors.ts';
import { findOnDisk } from '../../../../loaders/io/node/disk-directory.ts';
import { locations } from '../../../../loaders/io/node/locations.ts';
import { toRelativePath } from '../../../../loaders/io/node/terrain-paths.ts';
import type { DialogPurpose } from '../../../session/file-dialogs.ts';

/** The dialogs whose output has a type that Generate copies. */
const PUBLISHABLE_OUTPUTS: readonly DialogPurpose[] = ['mod', 'saveShot', 'exportImage', 'tiles'];
const MAX_LISTED_PATHS = 3;

/** Generate skips hidden names, and the contents of saved scenes. */
const isSkippedName = (name: string): boolean => name.startsWith('.') || name.endsWith('.scene');

export function requireUnpublishedOutput(purpose: DialogPurpose, path: string, project: string): void {
  const [firstName, ...names] = toRelativePath(path, project).split('/');
  if (PUBLISHABLE_OUTPUTS.includes(purpose) && firstName === 'assets' && !names.some(isSkippedName))
    throw new InputError('Generate publishes the files under assets/; choose a path outside it', path);
}

/** Returns the mods and shots under `directory`. All paths are relative to the project. */
async function findModsAndShots(directory: string, project: string): Promise<string[]> {
  const entries = await readdir(locations.resolveLocation(directory, project), { withFileTypes: true });
  if (entries.some(({ name }) => name === MOD_FILE)) return [directory];
  const paths: string[] = [];
  for (const entry of entries.filter(({ name }) => !isSkippedName(name))) {
    const path = `${directory}/${entry.name}`;
    if (entry.isDirectory()) paths.push(...(await findModsAndShots(path, project)));
    else if (entry.name.endsWith('.shot.json')) paths.push(path);
  }
  return paths;
}

/** Returns a warning that names the mods and shots that Generate would publish, or `undefined` if there are none. */
export async function describePublishedFiles(project: string): Promise<string | undefined> {
  if (!(await findOnDisk(locations.resolveLocation('assets', project)))) return undefined;
  const paths = (await findModsAndShots('assets', project)).sort();
  if (paths.length === 0) return undefined;
  const remainder = paths.length > MAX_LISTED_PATHS ? ` and ${paths.length - MAX_LISTED_PATHS} more` : '';
  return `Generate would publish ${paths.slice(0, MAX_LISTED_PATHS).join(', ')}${remainder}. Move mods, shots and their images out of assets/.`;
}
