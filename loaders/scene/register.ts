import { RegisterSceneLoaderPlugin } from '@babylonjs/core/Loading/sceneLoader.js';
import { LOADER_METADATA } from './loader-options.ts';

/** Registers the loader of `.farfield` and `.modelbin` files. Importing `farfield` calls it; it is safe to repeat. */
export function registerFarfieldLoader(): void {
  RegisterSceneLoaderPlugin({
    ...LOADER_METADATA,
    async createPlugin(options) {
      const { createSceneLoader } = await import('./scene-loader.ts');
      return createSceneLoader(options.farfield ?? {});
    },
  });
}
