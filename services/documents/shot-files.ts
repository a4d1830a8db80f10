import { basename } from 'node:path';
import { formatDocument, parseDocument, validateSchema } from '../../core/documents/document.ts';
import { type PartialShot, partialShotSchema } from '../../core/documents/shot-file.ts';
import type { TerrainDocument } from '../../core/documents/terrain-document.ts';
import { InputError } from '../../core/io/errors.ts';
import { readFileIfExists } from '../../loaders/io/node/disk-directory.ts';
import { locations } from '../../loaders/io/node/locations.ts';
import { findUnusedPath, writeOutput } from '../../loaders/io/node/output-file.ts';
import {
  readTerrain,
  toRelativePath,
  withAbsolutePaths,
  withRelativePaths,
} from '../../loaders/io/node/terrain-paths.ts';
import type { ShotFiles } from '../protocol/requests.ts';

/** The JPEG signature, in base64. */
const JPEG_BASE64_PREFIX = '/9j/';

/** Returns the shot with absolute paths. Its terrain is not opened. */
export async function readPartialShot(path: string): Promise<PartialShot> {
  const shot = parseDocument(partialShotSchema, await locations.readDocument(path), path);
  const [screenshot, mask] = [shot.screenshot, shot.mask].map(
    (imagePath) => imagePath && locations.resolveLocation(imagePath, path),
  );
  return {
    ...shot,
    screenshot,
    mask,
    terrain:
      typeof shot.terrain === 'string'
        ? locations.resolveLocation(shot.terrain, path)
        : withAbsolutePaths(shot.terrain, path),
  };
}

export async function readShotTerrain({ terrain }: PartialShot): Promise<TerrainDocument> {
  return typeof terrain === 'string' ? readTerrain(terrain) : terrain;
}

export async function readShotFiles(path: string): Promise<ShotFiles> {
  const partialShot = await readPartialShot(path);
  const { terrain, screenshot, mask, ...shot } = partialShot;
  const readBase64 = async (imagePath: string | undefined): Promise<string | undefined> =>
    imagePath && (await locations.readDocument(imagePath)).toBase64();
  return {
    shot,
    terrain: await readShotTerrain(partialShot),
    terrainPath: typeof terrain === 'string' ? terrain : undefined,
    screenshot: await readBase64(screenshot),
    mask: await readBase64(mask),
  };
}

/** An unchanged image keeps its path. A changed one gets an unused name, except that a mask saved by this function is overwritten. */
export async function saveShotFiles(
  path: string,
  { shot, terrain, terrainPath, screenshot, mask }: ShotFiles,
): Promise<void> {
  if (!/\.json$/i.test(path)) throw new InputError('a shot must be saved as a .shot.json file', path);
  const document = {
    ...shot,
    terrain: terrainPath ? toRelativePath(terrainPath, path) : withRelativePaths(terrain, path),
  };
  validateSchema(partialShotSchema, document);
  const previousShot = await readPartialShot(path).catch(() => undefined);
  const stem = path.replace(/(\.shot)?\.json$/i, '');
  const saveImage = async (
    base64: string | undefined,
    kind: 'screenshot' | 'mask',
  ): Promise<string | undefined> => {
    if (!base64) return undefined;
    const previousPath = previousShot?.[kind];
    if (previousPath && (await readFileIfExists(previousPath))?.toBase64() === base64)
      return toRelativePath(previousPath, path);
    const name = `${stem}.${kind}.${base64.startsWith(JPEG_BASE64_PREFIX) ? 'jpg' : 'png'}`;
    const outputPath = kind === 'mask' && previousPath === name ? name : await findUnusedPath(name);
    await writeOutput(outputPath, Uint8Array.fromBase64(base64));
    return basename(outputPath);
  };
  await writeOutput(
    path,
    formatDocument({
      ...document,
      screenshot: await saveImage(screenshot, 'screenshot'),
      mask: await saveImage(mask, 'mask'),
    }),
  );
}
