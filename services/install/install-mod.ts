import { join, resolve } from 'node:path';
import { openTrack } from '../../core/games/find-game.ts';
import { install, uninstallAll, uninstallMod } from '../../core/install/install.ts';
import type { InstallReport } from '../../core/install/report.ts';
import { InputError, ProblemLog } from '../../core/io/errors.ts';
import type { Folder } from '../../core/io/folder.ts';
import { openMod } from '../../core/mod/mod.ts';
import type { ModIdentity } from '../../core/world/world.ts';
import { openDiskDirectory } from '../../loaders/io/node/disk-directory.ts';
import { isUrl, locations } from '../../loaders/io/node/locations.ts';
import type { OperationContext } from '../protocol/operation.ts';
import type { InstallRequest } from '../protocol/requests.ts';
import { openTrackDisk } from './track-disk.ts';

export async function installMod(
  { world, mod, uninstall, uninstallPath, dryRun }: InstallRequest,
  { log, trackProgress }: Partial<Pick<OperationContext, 'log' | 'trackProgress'>> = {},
): Promise<InstallReport> {
  if (isUrl(world))
    throw new InputError('world is a URL; a mod can be installed only into a game on this machine', world);
  const hasSelector = uninstall !== undefined || uninstallPath !== undefined;
  if (mod !== undefined && hasSelector)
    throw new InputError('mod cannot be combined with uninstall or uninstallPath');
  const directory =
    mod === undefined ? undefined : await locations.openDirectory(resolve(mod), 'replacements');
  const track = await openTrack(await openDiskDirectory(world));
  await using disk = dryRun ? undefined : await openTrackDisk(join(track.directory.name, track.journalPath));
  const options = { disk, log, trackProgress, findSource };
  if (directory) return await install(track, directory, options);
  if (!hasSelector) return await uninstallAll(track, options);
  const identity = uninstallPath === undefined ? undefined : await readIdentity(resolve(uninstallPath));
  return await uninstallMod(track, { idOrName: uninstall, identity }, options);
}

function findSource(path: string): Promise<Folder | undefined> {
  return new ProblemLog().attempt(path, () => locations.openDirectory(path, 'replacements'));
}

/** A mod that is gone or unreadable is identified by its path alone. */
async function readIdentity(path: string): Promise<ModIdentity> {
  const directory = await findSource(path);
  const mod = directory && (await new ProblemLog().attempt(path, () => openMod(directory)));
  return { id: mod?.id, path: directory?.name ?? path };
}
