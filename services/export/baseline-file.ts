/**
 * An export's difference from the shipped ground. It makes the export's pixels reproducible after the mod that it
 * showed has changed. Each changed tile is stored as its bytewise difference modulo 256, compressed with zlib.
 */
import { dirname, join } from 'node:path';
import { deflateSync } from 'node:zlib';
import { crc32 } from '../../core/codecs/crc.ts';
import { decodeDeflate } from '../../core/codecs/deflate.ts';
import type { Raster } from '../../core/codecs/raster.ts';
import type { PaintableSidecar } from '../../core/documents/sidecar-file.ts';
import { InputError, type ProblemLog, withFileContext } from '../../core/io/errors.ts';
import { openExportBaker } from '../../core/repaint/export-image.ts';
import type { Baseline } from '../../core/repaint/find-paint.ts';
import type { World } from '../../core/world/world.ts';
import { findOnDisk, openDiskFile } from '../../loaders/io/node/disk-directory.ts';

/** Returns no bytes if the tiles are equal. */
export function encodeTileDifference(shipped: Raster, exported: Raster): Uint8Array {
  if (Buffer.compare(shipped.data, exported.data) === 0) return new Uint8Array();
  return deflateSync(exported.data.map((value, offset) => value - shipped.data[offset]));
}

export function getBaselinePath(sidecarPath: string, fileName: string): string {
  return join(dirname(sidecarPath), fileName);
}

/** Reproduces the tiles of an export on demand, from the shipped `world`. */
export async function openBaseline(
  world: World,
  sidecar: PaintableSidecar,
  sidecarPath: string,
  log: ProblemLog,
): Promise<Baseline> {
  const { checksums, baseline, sources } = sidecar;
  const baker = await openExportBaker(world, sidecar, log, checksums && sidecar.size);
  const throwGameChanged = (subject: string): never => {
    throw new InputError(
      `the game has changed since this image was exported: ${subject} differs. Export again, and copy your paint onto the new image`,
    );
  };
  const requireSameSources = (paths: readonly string[]): void => {
    const changedPath = paths.find((path) => sources[path] !== baker.sources[path]);
    if (changedPath) throwGameChanged(changedPath);
  };
  // Without checksums, every cell has been read, and only this detects a swatch that no longer exists.
  if (!checksums) requireSameSources(Object.keys(sources));
  requireSameSources(Object.keys(baker.sources));

  const addDifference = async ({ data }: Raster, index: number): Promise<void> => {
    if (!baseline?.byteLengths[index]) return;
    const path = getBaselinePath(sidecarPath, baseline.fileName);
    if (!(await findOnDisk(path)))
      throw new InputError(
        `baseline ${path} not found; the export showed a mod, so keep that file beside the sidecar`,
      );
    const byteOffset = baseline.byteLengths.slice(0, index).reduce((sum, length) => sum + length, 0);
    const bytes = await (await openDiskFile(path)).read(byteOffset, baseline.byteLengths[index]);
    const difference = withFileContext(path, () => decodeDeflate(bytes, data.length, 'zlib'));
    for (let offset = 0; offset < data.length; offset++) data[offset] += difference[offset];
  };
  return {
    grid: baker.grid,
    checksums,
    async bakeTile(tile) {
      const image = await baker.bakeTile(tile);
      requireSameSources(Object.keys(baker.sources));
      await addDifference(image, tile.index);
      if (checksums && checksums[tile.index] !== crc32(image.data))
        throwGameChanged(`the checksum of the tile at pixel ${tile.left},${tile.top}`);
      return image;
    },
  };
}
