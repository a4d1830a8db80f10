/** Checks that a build's files fit on the disk, before it writes the first. */
import { type BuildFile, getModSwatchPath } from '../../core/documents/build-file.ts';
import { describeDiskShortage } from '../../core/io/disk-space.ts';
import { InputError } from '../../core/io/errors.ts';
import type { BuildTarget } from '../../core/repaint/build-target.ts';
import { MAPS_BY_PAINTABLE } from '../../core/repaint/edit.ts';
import { listSplatPaths } from '../../core/repaint/repaint-near-field.ts';
import type { SwatchBuilder } from '../../core/repaint/swatch-builder.ts';
import { getTierTexels, REGION_LOD, SEASONS, type World } from '../../core/world/world.ts';
import { readFreeBytes } from '../../loaders/io/node/free-space.ts';

/** Our allowance for a swatch's header, its last disk block, and its entries in two copies of the build file. */
const OVERHEAD_BYTES_PER_FILE = 8192;

/** Our allowance: 0.5 MB for the modulate map, and the rest for the weights, whose size is known only once they are read. */
const SPLAT_FILE_BYTES = 4e6;

export interface SpaceCheckContext {
  readonly directory: string;
  readonly world: World;
  readonly builder: SwatchBuilder;
  readonly build: BuildFile;
  readonly signal: AbortSignal | undefined;
}

/** Assumes that the paint changes every map that it can. A file that the mod already has is replaced, and needs no space. */
export async function requireBuildSpace(
  targets: readonly BuildTarget[],
  { directory, world, builder, build, signal }: SpaceCheckContext,
): Promise<void> {
  const bytesByName = new Map<string, number>();
  const addFile = (gamePath: string, byteCount: number): void => {
    const name = getModSwatchPath(gamePath);
    if (!build.fingerprints[name]) bytesByName.set(name, byteCount + OVERHEAD_BYTES_PER_FILE);
  };
  for (const target of targets) {
    for (const path of await listSplatPaths(world, target)) addFile(path, SPLAT_FILE_BYTES);
    // Maps by name need no mesh to be read, but exist for cells only.
    const textureSets =
      target.lod === REGION_LOD
        ? await builder.readTextureSets(target, signal)
        : SEASONS.map((season) => ({ seasons: [season], refs: world.getMapsByName(target.id, season) }));
    for (const { seasons, refs } of textureSets) {
      const layers = target.stack.filter(({ season }) => season === 'all' || seasons.includes(season));
      // BC7 has one byte per texel.
      for (const kind of new Set(layers.flatMap(({ map }) => MAPS_BY_PAINTABLE[map])))
        for (const { path, tier } of refs[kind]) addFile(path, getTierTexels(tier) ** 2);
    }
  }
  const requiredBytes = bytesByName.values().reduce((sum, byteCount) => sum + byteCount, 0);
  const freeBytes = await readFreeBytes(directory);
  if (requiredBytes > freeBytes)
    throw new InputError(
      `the build ${describeDiskShortage(requiredBytes, freeBytes)}; the edits are saved, so free some space and build again`,
      directory,
    );
}
