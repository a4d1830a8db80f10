/** `farfield/gltf`. A separate entry point, because glTF-Transform imports Node modules that a page's bundler must mark as external. */
import { writeGlb } from '../core/export/glb.ts';
import { getBaseName } from '../core/io/folder.ts';
import type { BackgroundWorld } from './world/background-world.ts';
import { bakeCells, type ExportOptions } from './world/bake-cells.ts';

export type { ExportOptions };

/**
 * Returns a `.glb` file of cells at their finest LOD, with the far field baked into images.
 *
 * @example
 * using world = await openBackgroundWorld('island/game', new ProblemLog());
 * const glb = await exportGlb(world, { cells: [[0, 0], [0, 0]], season: 'summer', tier: 4 });
 */
export async function exportGlb(world: BackgroundWorld, options: ExportOptions): Promise<Uint8Array> {
  return writeGlb(getBaseName(world.name), await bakeCells(world, options));
}
