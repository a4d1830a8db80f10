/** Completes a shot for rendering. It is apart from `shot-files.ts` because reading an image needs a native module. */
import { DEFAULT_SHOT_SIZE, type PartialShot, type Shot } from '../../core/documents/shot-file.ts';
import { overrideTerrain, type TerrainOverrides } from '../../core/documents/terrain-document.ts';
import { InputError } from '../../core/io/errors.ts';
import { findOnDisk } from '../../loaders/io/node/disk-directory.ts';
import { locations } from '../../loaders/io/node/locations.ts';
import type { LocatedShot } from '../protocol/pages.ts';
import { readPartialShot, readShotTerrain } from './shot-files.ts';

/** Returns the shot's `size`, or else that of its screenshot. */
export async function readShotSize({ size, screenshot }: PartialShot): Promise<Shot['size']> {
  if (size || !screenshot || !(await findOnDisk(screenshot))) return size ?? DEFAULT_SHOT_SIZE;
  const { readImageFile: readPicture } = await import('../../loaders/io/node/image-file.ts');
  const { width, height } = await readPicture(screenshot);
  return [width, height];
}

export async function readLocatedShot(path: string, overrides: TerrainOverrides): Promise<LocatedShot> {
  const location = locations.resolveLocation(path);
  const shot = await readPartialShot(location);
  const { camera } = shot;
  if (!camera)
    throw new InputError('camera: is missing; "farfield match --write" solves it from points', location);
  return {
    ...shot,
    camera,
    size: await readShotSize(shot),
    terrain: overrideTerrain(await readShotTerrain(shot), overrides),
  };
}
