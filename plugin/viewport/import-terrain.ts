import { ImportMeshAsync, type ImportMeshOptions } from '@babylonjs/core/Loading/sceneLoader.js';
import type { Scene } from '@babylonjs/core/scene.js';
import type { TerrainDocument } from '../../core/documents/terrain-document.ts';
import { unwrapError } from '../../core/io/errors.ts';
import { type FarfieldLoaderOptions, type Terrain, terrainOf } from '../../loaders/index.ts';

/** Loads in-memory `settings` through the scene loader that `.farfield` files use. */
export async function importTerrain(
  scene: Scene,
  name: string,
  settings: TerrainDocument,
  farfield: FarfieldLoaderOptions,
  onProgress?: ImportMeshOptions['onProgress'],
): Promise<Terrain> {
  try {
    const file = new File([JSON.stringify(settings)], name);
    const { transformNodes } = await ImportMeshAsync(file, scene, {
      pluginExtension: '.farfield',
      pluginOptions: { farfield },
      onProgress,
    });
    return terrainOf(transformNodes[0]) as Terrain;
  } catch (error) {
    throw unwrapError(error);
  }
}
