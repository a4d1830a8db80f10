/** `farfield`: importing it registers the scene loader. */
import { registerFarfieldLoader } from './scene/register.ts';

export * from './data.ts';
export type { FarfieldLoaderOptions } from './scene/loader-options.ts';
export { type Terrain, terrainOf } from './scene/terrain.ts';
export type { TerrainCell } from './scene/terrain-patches.ts';
export type { FolderResolver } from './scene/terrain-sources.ts';
export { registerFarfieldLoader };

registerFarfieldLoader();
