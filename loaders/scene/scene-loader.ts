import { AssetContainer } from '@babylonjs/core/assetContainer.js';
import type {
  ISceneLoaderPluginAsync,
  ISceneLoaderProgressEvent,
} from '@babylonjs/core/Loading/sceneLoader.js';
import type { Material } from '@babylonjs/core/Materials/material.js';
import type { BaseTexture } from '@babylonjs/core/Materials/Textures/baseTexture.js';
import type { Mesh } from '@babylonjs/core/Meshes/mesh.js';
import type { TransformNode } from '@babylonjs/core/Meshes/transformNode.js';
import { Logger } from '@babylonjs/core/Misc/logger.js';
import type { Observable } from '@babylonjs/core/Misc/observable.js';
import type { Scene } from '@babylonjs/core/scene.js';
import { platform } from '#platform';
import { overrideTerrain, parseTerrainDocument } from '../../core/documents/terrain-document.ts';
import { decodeLooseModel } from '../../core/games/find-game.ts';
import { createBlobSource, readAllBytes } from '../../core/io/byte-source.ts';
import { describeProblem, InputError, ProblemLog, withFileContext } from '../../core/io/errors.ts';
import { importModel } from './import-model.ts';
import { type FarfieldLoaderOptions, LOADER_METADATA } from './loader-options.ts';
import { Terrain } from './terrain.ts';
import { openTerrainSources } from './terrain-sources.ts';

interface LoadedFile {
  readonly bytes: Uint8Array;
  /** Unknown for a `File` or bytes that came with no `rootUrl`. */
  readonly location: string | undefined;
}

interface ImportResult {
  readonly root: TransformNode;
  readonly meshes: Mesh[];
  readonly materials?: Material[];
  readonly textures?: BaseTexture[];
  readonly onChangedObservable?: Observable<void>;
}

type ProgressCallback = (event: ISceneLoaderProgressEvent) => void;

export function createSceneLoader(options: FarfieldLoaderOptions): ISceneLoaderPluginAsync {
  return {
    ...LOADER_METADATA,

    // Babylon's own reader needs XMLHttpRequest, which Node lacks, and refuses plain bytes.
    loadFile(_scene, source, rootUrl, onSuccess) {
      // A rejection reaches the caller unchanged when the importing function awaits this.
      const file = readSource(source, rootUrl, options.signal);
      file.catch(() => {});
      onSuccess({ file });
      return null;
    },

    async importMeshAsync(_names, scene, data, _rootUrl, onProgress, fileName) {
      const { root, meshes } = await importFile(scene, data, fileName, options, onProgress);
      const geometries = meshes.flatMap(({ geometry }) => geometry ?? []);
      return {
        meshes,
        geometries,
        transformNodes: [root],
        particleSystems: [],
        skeletons: [],
        animationGroups: [],
        lights: [],
        spriteManagers: [],
      };
    },

    async loadAsync(scene, data, _rootUrl, onProgress, fileName) {
      await importFile(scene, data, fileName, options, onProgress);
    },

    async loadAssetContainerAsync(scene, data, _rootUrl, onProgress, fileName) {
      return createAssetContainer(await importFile(scene, data, fileName, options, onProgress));
    },
  };
}

function createAssetContainer(imported: ImportResult): AssetContainer {
  const { root } = imported;
  const scene = root.getScene();
  const container = new AssetContainer(scene);
  const updateContainer = (): void => {
    const { meshes, materials = meshes.flatMap(({ material }) => material ?? []), textures = [] } = imported;
    const geometries = meshes.flatMap(({ geometry }) => geometry ?? []);
    Object.assign(container, {
      transformNodes: [root],
      meshes,
      geometries,
      materials: [...new Set(materials)],
      textures,
    });
  };
  updateContainer();
  container.populateRootNodes();
  container.removeAllFromScene();
  // A streaming terrain adds and removes meshes, and may still add some after its removal from the scene.
  imported.onChangedObservable?.add(() => {
    updateContainer();
    if (!scene.transformNodes.includes(root)) container.removeAllFromScene();
  });
  return container;
}

async function readSource(
  source: File | string | ArrayBufferView,
  rootUrl: string,
  signal?: AbortSignal,
): Promise<LoadedFile> {
  if (typeof source === 'string') {
    const location = platform.resolveLocation(source);
    return { bytes: await platform.readDocument(location, signal), location };
  }
  const bytes = ArrayBuffer.isView(source)
    ? new Uint8Array(source.buffer, source.byteOffset, source.byteLength)
    : await readAllBytes(createBlobSource(source.name, source));
  return {
    bytes,
    location:
      rootUrl === '' || rootUrl === 'file:' ? undefined : platform.resolveLocation(`${rootUrl}terrain`),
  };
}

async function importFile(
  scene: Scene,
  data: unknown,
  fileName: string | undefined,
  options: FarfieldLoaderOptions,
  onProgress?: ProgressCallback,
): Promise<ImportResult> {
  const { bytes, location } = await (data as { file: Promise<LoadedFile> }).file;
  const name = fileName || 'terrain';
  const geometries = withFileContext(name, () => decodeLooseModel(name, bytes));
  if (geometries) return importModel(scene, name, geometries);

  const settings = overrideTerrain(parseTerrainDocument(bytes, name), options);
  const log = new ProblemLog(options.onProblem ?? ((problem) => Logger.Warn(describeProblem(problem))));
  const sources = await openTerrainSources(settings, location, log, options);
  using disposables = new DisposableStack();
  disposables.use(sources);
  if (scene.isDisposed) throw new InputError('the scene was disposed while it loaded', name);
  const terrain = disposables.use(new Terrain(scene, name, sources, options));
  terrain.view = options.view ?? 'lit';
  await terrain.open((loaded, total) => onProgress?.({ lengthComputable: true, loaded, total }));
  disposables.move();
  return terrain;
}
