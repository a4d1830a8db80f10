import type { Alignment, AlignRequest } from '../../core/compare/align/align-camera.ts';
import { requireImageSize } from '../../core/compare/masks.ts';
import { MIN_POINT_COUNT, matchCamera } from '../../core/compare/match.ts';
import type { Size } from '../../core/compare/projection.ts';
import type { PartialShot } from '../../core/documents/shot-file.ts';
import { InputError, type ProblemLog, withFileContext } from '../../core/io/errors.ts';
import type { PerspectiveCamera } from '../../core/math/camera.ts';
import type { XZ } from '../../core/math/vectors.ts';
import { readImageFile, readMask } from '../../loaders/io/node/image-file.ts';
import { readShotTerrain } from '../documents/shot-files.ts';
import { alignScreenshot } from './align-screenshot.ts';

/** Starts from `around` if it is set, or else from the shot's points, or else from its camera. */
export async function alignShot(
  path: string,
  shot: PartialShot,
  { around, onProgress }: Pick<AlignRequest, 'onProgress'> & { readonly around?: XZ | undefined },
  log: ProblemLog,
): Promise<Alignment> {
  if (!shot.screenshot)
    throw new InputError('screenshot: is missing, so there is nothing to align with', path);
  const screenshot = await readImageFile(shot.screenshot);
  const size = shot.size ?? [screenshot.width, screenshot.height];
  withFileContext(shot.screenshot, () => requireImageSize(screenshot, size, "the shot's size"));
  const mask = shot.mask ? await readMask(shot.mask, size, 'the screenshot') : undefined;
  const start = around ?? withFileContext(path, () => getInitialCamera(shot, size));
  const { lockedFovDegrees } = shot;
  return alignScreenshot(
    await readShotTerrain(shot),
    { screenshot, mask, start, lockedFovDegrees, onProgress },
    log,
  );
}

function getInitialCamera(
  { points = [], camera, lockedFovDegrees }: PartialShot,
  size: Size,
): PerspectiveCamera {
  if (points.length >= MIN_POINT_COUNT) return matchCamera(points, size, lockedFovDegrees).camera;
  if (camera && 'position' in camera) return camera;
  throw new InputError(
    `camera: --auto needs a rough perspective camera, ${MIN_POINT_COUNT} or more points, or --around X,Z`,
  );
}
