import type { ThinEngine } from '@babylonjs/core/Engines/thinEngine.js';
import type { BaseTexture } from '@babylonjs/core/Materials/Textures/baseTexture.js';
import type { TerrainDocument } from '../../core/documents/terrain-document.ts';
import { InputError } from '../../core/io/errors.ts';
import type { Patch } from '../../core/streaming/patches/patch.ts';
import { MAX_ROAD_LOD } from '../../core/streaming/patches/patch-data.ts';
import type { AcquireResource, LoadedPatch } from '../../core/streaming/patches/patch-streamer.ts';
import type { MemoryCost, PreparedResource } from '../../core/streaming/patches/resource-pool.ts';
import type { RoadData } from '../../core/streaming/patches/road-data.ts';
import type { TextureName } from '../../core/streaming/patches/texture-data.ts';
import { type MipChain, selectTier } from '../../core/world/mip-chain.ts';
import { createMapKindRecord, createMapKindRecordAsync, FINEST_TIER } from '../../core/world/world.ts';
import {
  type GpuTexture,
  getGpuSupport,
  getTextureBytes,
  uploadMipChain,
} from '../../materials/gpu-texture.ts';
import type { BackgroundWorld } from '../world/background-world.ts';
import { getMeshCost, PatchMeshes, type PatchSceneContext, type PatchTextures } from './patch-meshes.ts';
import type { RefreshableTexture } from './preview-refresher.ts';

export interface ScenePatch extends LoadedPatch, Patch {
  readonly meshes: PatchMeshes;
  readonly textures: PatchTextures;
}

type PatchSettings = Pick<TerrainDocument, 'season' | 'tier'> & { readonly isPreview: boolean };

interface StreamedTexture extends Disposable {
  readonly texture: BaseTexture;
  /** 0 if no tier could be read. */
  readonly tier: number;
}

/** Our choice. A city has dozens of road textures, and those that are not BC3 or BC7 must be decoded. */
const FINEST_ROAD_TIER = 4;

interface TextureSource extends RefreshableTexture {
  readonly path: string;
  /** Uploads the texture again if its version has changed. */
  reload(): void;
}

type VersionedChain = MipChain & { readonly version: string };
/** Returns `undefined` if the texture still has `knownVersion`. */
type ChainReader = (options?: {
  knownVersion: string | undefined;
  maxTier: number;
  signal: AbortSignal | undefined;
}) => Promise<VersionedChain | undefined>;

/** Reads a patch's meshes and textures in a worker, and adds each to the scene as it arrives, in a task of its own. */
export class PatchLoader {
  readonly meshes = new Set<PatchMeshes>();

  readonly #stage: PatchSceneContext;
  readonly #world: BackgroundWorld;
  readonly #settings: PatchSettings;
  /** Where several LODs of a node have the same meshes, maps each one's key to that of the first that was read. */
  readonly #meshKeyAliases = new Map<string, string>();
  readonly #pendingReloads = new Set<Promise<void>>();
  readonly #sourceByTexture = new Map<GpuTexture, TextureSource>();
  /** Incremented by each `invalidate`. */
  #generation = 0;

  constructor(stage: PatchSceneContext, world: BackgroundWorld, { season, tier, isPreview }: PatchSettings) {
    this.#stage = stage;
    this.#world = world;
    this.#settings = { season, tier, isPreview };
  }

  async load(patch: Patch, acquire: AcquireResource): Promise<ScenePatch> {
    const lodKey = `${patch.nodeKey} ${patch.detail}`;
    const meshKey = this.#meshKeyAliases.get(lodKey) ?? lodKey;
    const meshes = await acquire(meshKey, (signal) => this.#readMeshes(patch, meshKey, signal));
    const { maps, roads, bounds } = meshes.data;

    const acquireTexture = (name: TextureName, requestedTier: number): Promise<StreamedTexture> => {
      const tier = selectTier(name.tiers, requestedTier, this.#settings.tier);
      return acquire(`${name.use} ${name.path} ${tier}`, (signal) => this.#readTexture(name, tier, signal));
    };
    const acquireRoadTextures = async ({ textures }: RoadData): Promise<BaseTexture[] | undefined> => {
      const loaded = await Promise.all(
        textures.map(({ name }) => acquireTexture(name, Math.min(patch.tier, FINEST_ROAD_TIER))),
      );
      const isDrawable = loaded.every(
        ({ tier }, index) => tier > 0 || !['colour', 'mask'].includes(textures[index].name.use),
      );
      return isDrawable ? loaded.map(({ texture }) => texture) : undefined;
    };
    const [farField, ...roadTextures] = await Promise.all([
      createMapKindRecordAsync((kind) => acquireTexture(maps[kind], patch.tier)),
      ...(patch.detail <= MAX_ROAD_LOD ? roads.map(acquireRoadTextures) : []),
    ]);
    return {
      ...patch,
      bounds,
      meshes,
      textures: {
        maps: createMapKindRecord((kind) => farField[kind].texture),
        tier: farField.mainmap.tier,
        roads: roadTextures,
      },
    };
  }

  /** Returns the loaded textures with these paths, for the caller to reload. A read in progress starts again. */
  invalidate(paths: readonly string[]): TextureSource[] {
    if (paths.length > 0) this.#generation++;
    const pathSet = new Set(paths);
    return [...this.#sourceByTexture.values()].filter(({ path }) => pathSet.has(path));
  }

  /** Resolves when every reload has finished, including those after a lost context. */
  async whenReloaded(): Promise<void> {
    await Promise.all(this.#pendingReloads);
  }

  get textures(): GpuTexture[] {
    return [...this.#sourceByTexture.keys()];
  }

  get isReloading(): boolean {
    return this.#pendingReloads.size > 0;
  }

  async #readMeshes(
    patch: Patch,
    meshKey: string,
    signal: AbortSignal,
  ): Promise<PreparedResource<PatchMeshes>> {
    const { id, detail, nodeKey } = patch;
    const data = await this.#world.call('readPatch', { id, detail, ...this.#settings }, signal);
    for (let lod = data.details[0]; lod <= data.details[1]; lod++)
      this.#meshKeyAliases.set(`${nodeKey} ${lod}`, meshKey);
    await this.#waitForContext();
    return {
      cost: getMeshCost(data),
      create: () => {
        const meshes = new PatchMeshes(this.#stage, patch, data);
        this.meshes.add(meshes);
        signal.addEventListener('abort', () => this.meshes.delete(meshes));
        return meshes;
      },
    };
  }

  async #readTexture(
    { path, use }: TextureName,
    tier: number,
    signal: AbortSignal,
  ): Promise<PreparedResource<StreamedTexture>> {
    const scene = this.#stage.root.getScene();
    const readChain: ChainReader = (options) =>
      this.#world.call(
        'readTexture',
        {
          path,
          use,
          tier: Math.min(tier, options?.maxTier ?? tier),
          support: getGpuSupport(scene),
          knownVersion: options?.knownVersion,
          isPreview: this.#settings.isPreview,
        },
        options?.signal ? AbortSignal.any([signal, options.signal]) : signal,
      );
    let [chain, generation]: [VersionedChain | undefined, number] = [undefined, -1];
    // A read that overlaps a reload may be stale.
    while (!chain || generation !== this.#generation) {
      generation = this.#generation;
      chain = await readChain();
      await this.#waitForContext();
    }
    return {
      cost: { gpu: getTextureBytes({ ...chain.levels[0], hasMips: true }), cpu: 0 },
      // Bound, not a closure, which would retain `chain` for the lifetime of `readChain`.
      create: this.#uploadTexture.bind(this, path || `${use} fallback`, chain, readChain),
    };
  }

  /** Retains no CPU copy. After a lost context, the texture is read again. */
  #uploadTexture(
    name: string,
    chain: VersionedChain,
    readChain: ChainReader,
    setCost: (cost: MemoryCost) => void,
  ): StreamedTexture {
    let uploadedVersion: string | undefined = chain.version;
    let latestRequestId = 0;
    const prepareUpload: TextureSource['prepareUpload'] = async (maxTier, signal) => {
      const requestId = ++latestRequestId;
      const reloaded = await readChain({ knownVersion: uploadedVersion, maxTier, signal }).catch((error) => {
        signal?.throwIfAborted();
        // Any other failure means that the texture or the whole terrain has been disposed.
        if (error instanceof InputError) this.#world.log.unreadable(error.file ?? name, error.reason);
      });
      return () => {
        if (requestId !== latestRequestId || !this.#sourceByTexture.has(gpuTexture)) return;
        if (reloaded) gpuTexture.writeMips(reloaded);
        uploadedVersion = reloaded ? reloaded.version : uploadedVersion;
        // A coarse preview keeps the full tier's cost, so that the plan does not change during a drag.
        if (maxTier === FINEST_TIER) setCost({ gpu: gpuTexture.bytes, cpu: 0 });
      };
    };
    const reload = (): void => {
      const pendingReload: Promise<void> = prepareUpload(FINEST_TIER)
        .then((upload) => upload())
        .finally(() => this.#pendingReloads.delete(pendingReload));
      this.#pendingReloads.add(pendingReload);
    };
    const gpuTexture = uploadMipChain(this.#stage.root.getScene(), name, chain, () => {
      uploadedVersion = undefined;
      reload();
    });
    const { texture } = gpuTexture;
    this.#sourceByTexture.set(gpuTexture, { path: name, texture, prepareUpload, reload });
    return {
      texture,
      tier: chain.tier,
      [Symbol.dispose]: () => {
        this.#sourceByTexture.delete(gpuTexture);
        gpuTexture[Symbol.dispose]();
      },
    };
  }

  async #waitForContext(): Promise<void> {
    const engine = this.#stage.root.getEngine() as ThinEngine;
    if (engine._gl?.isContextLost())
      await new Promise((resolve) => engine.onContextRestoredObservable.addOnce(resolve));
  }
}
