/** The scene loader's name, extensions and options, apart from its implementation so that they load first. */
import type {} from '@babylonjs/core/Loading/sceneLoader.js';
import type { TerrainOverrides } from '../../core/documents/terrain-document.ts';
import type { Problem } from '../../core/io/errors.ts';
import type { View } from '../../core/shading/views.ts';
import type { TerrainOptions } from './terrain.ts';
import type { SourceOptions } from './terrain-sources.ts';

export const LOADER_METADATA = {
  name: 'farfield',
  extensions: { '.farfield': { isBinary: true }, '.modelbin': { isBinary: true } },
} as const;

interface Options extends TerrainOverrides, SourceOptions, TerrainOptions {
  /** Default: `lit`. */
  readonly view?: View;
  /** Called once for each thing that is skipped or guessed. Default: a warning in Babylon's log. */
  readonly onProblem?: (problem: Problem) => void;
}

/** Given as `pluginOptions.farfield`. It is a mapped type because Babylon will not take an interface there. */
export type FarfieldLoaderOptions = Readonly<Options>;

declare module '@babylonjs/core/Loading/sceneLoader.js' {
  export interface SceneLoaderPluginOptions {
    farfield: FarfieldLoaderOptions;
  }
}
