import type { BaseTexture } from '@babylonjs/core/Materials/Textures/baseTexture.js';
import type { Mesh } from '@babylonjs/core/Meshes/mesh.js';
import { Observable } from '@babylonjs/core/Misc/observable.js';
import type { TerrainDocument } from '../../core/documents/terrain-document.ts';
import { getErrorMessage } from '../../core/io/errors.ts';
import type { Draft } from '../../core/mod/draft.ts';
import type { MapUser } from '../../core/repaint/texture-set.ts';
import type { Patch } from '../../core/streaming/patches/patch.ts';
import type { PatchData } from '../../core/streaming/patches/patch-data.ts';
import { type PatchStatistics, PatchStreamer } from '../../core/streaming/patches/patch-streamer.ts';
import { listPlanRegions, planPatches, type Region } from '../../core/streaming/patches/plan.ts';
import { type CellId, getCellCorner } from '../../core/world/cells.ts';
import type { UvTransform } from '../../core/world/uv-transform.ts';
import { getLodWidthMetres, REGION_LOD } from '../../core/world/world.ts';
import type { BackgroundWorld, ReplaceOptions } from '../world/background-world.ts';
import type { ReplacementLocations } from '../world/open-replacements.ts';
import { PatchLoader, type ScenePatch } from './patch-loader.ts';
import type { PatchSceneContext } from './patch-meshes.ts';
import { PreviewRefresher } from './preview-refresher.ts';
import type { TerrainSources } from './terrain-sources.ts';
import type { KeyedCameraView } from './viewpoint.ts';
import { VisiblePatches } from './visible-patches.ts';

/** A visible cell, or at detail 4, a region. */
export interface TerrainCell {
  readonly id: CellId;
  readonly detail: number;
  /** Of its mainmap. */
  readonly tier: number;
  readonly uv: UvTransform;
  /** Each map's finest file, and all its tiers. */
  readonly maps: PatchData['maps'];
  /** Ground, roads and pavements. */
  readonly ground: Mesh | undefined;
  readonly water: Mesh | undefined;
  /** City roads, pavements and decals again, with their own textures. */
  readonly roads: readonly Mesh[];
}

/** A terrain's meshes and far-field maps: plans them for a view, loads them within a budget, and shows them. */
export class TerrainPatches implements Disposable {
  /** Fires whenever what is loaded or visible may have changed. */
  readonly onChangedObservable = new Observable<void>();
  readonly visible = new VisiblePatches();
  readonly #world: BackgroundWorld;
  readonly #settings: TerrainDocument;
  readonly #isPreview: boolean;
  readonly #loader: PatchLoader;
  readonly #refresher: PreviewRefresher;
  readonly #streamer: PatchStreamer<ScenePatch>;
  /** `undefined` if the settings name the cells, so that the plan never changes. */
  readonly #regions: readonly Region[] | undefined;
  #visibleSet: readonly ScenePatch[] = [];
  /** `undefined` until the first `show`, before which nothing is visible. */
  #isLit: boolean | undefined;
  #view: KeyedCameraView | undefined;

  constructor(
    stage: PatchSceneContext,
    { world, settings, log, budget }: Pick<TerrainSources, 'world' | 'settings' | 'log' | 'budget'>,
    isPreview = false,
  ) {
    this.#world = world;
    this.#settings = settings;
    this.#regions = settings.cells ? undefined : listPlanRegions(world);
    this.#isPreview = isPreview;
    this.#loader = new PatchLoader(stage, world, { ...settings, isPreview });
    this.#refresher = new PreviewRefresher({
      listOnScreenMaps: () => this.#listOnScreen().map(({ textures }) => Object.values(textures.maps)),
      onUploaded: () => this.onChangedObservable.notifyObservers(),
    });
    this.#streamer = new PatchStreamer({
      budget,
      load: (patch, acquire) => this.#loader.load(patch, acquire),
      onVisibleSetChanged: (visibleSet) => this.#setVisibleSet(visibleSet),
      onFailure: ({ nodeKey }, error) => log.unreadable(nodeKey, getErrorMessage(error)),
    });
  }

  get cells(): TerrainCell[] {
    return this.visible.all.map(
      ({ id, detail, textures: { tier }, meshes: { data, ground, water, roads } }) => ({
        id,
        detail,
        tier,
        uv: data.uv,
        maps: data.maps,
        ground,
        water,
        roads,
      }),
    );
  }

  get meshes(): Mesh[] {
    return [...this.#loader.meshes].flatMap(({ meshes }) => meshes);
  }

  get textures(): BaseTexture[] {
    const { meshes, textures } = this.#loader;
    return [...textures.map(({ texture }) => texture), ...[...meshes].flatMap((patch) => patch.textures)];
  }

  /** Of the streamed textures, on the GPU. */
  get textureBytes(): number {
    return this.#loader.textures.reduce((sum, { bytes }) => sum + bytes, 0);
  }

  get statistics(): PatchStatistics {
    return this.#streamer.statistics;
  }

  get isLoading(): boolean {
    return this.statistics.pending > 0 || this.#loader.isReloading || this.#refresher.isRunning;
  }

  /** Loads a fixed plan. `onProgress` is called once for each patch that arrives. */
  async loadPlan(
    plan: readonly Patch[],
    onProgress: (loadedCount: number, totalCount: number) => void,
  ): Promise<void> {
    let loadedCount = 0;
    const observer = this.onChangedObservable.add(() => {
      while (loadedCount < this.#visibleSet.length) onProgress(++loadedCount, plan.length);
    });
    this.#streamer.update(() => plan);
    await this.#streamer.whenIdle();
    observer.remove();
  }

  /** @param prefetch Whether to load what is out of view too. */
  followView(view: KeyedCameraView, prefetch: boolean): void {
    const isViewChanged = view.key !== this.#view?.key;
    this.#view = view;
    const regions = this.#regions;
    const finestTier = this.#settings.tier;
    this.#streamer.update(
      regions && isViewChanged
        ? (known) => planPatches(regions, view, { finestTier, prefetch, ...known })
        : undefined,
    );
    if (isViewChanged) this.#refresher.resume();
  }

  /** @param isLit Whether water and roads' own textures are drawn. */
  show(isLit: boolean): void {
    this.#isLit = isLit;
    this.#setVisibleSet(this.#visibleSet);
  }

  /** Reloads, in place, each map whose hash has changed. */
  async setReplacements(
    replacements: ReplacementLocations | undefined,
    options?: ReplaceOptions,
  ): Promise<void> {
    await this.#reload(await this.#world.replace(replacements, options), options?.isProgressive);
  }

  /** Resolves once the screen shows `draft`, at least at a coarse tier. */
  async setDraft(draft: Draft | undefined): Promise<void> {
    await this.#reload(await this.#world.call('setDraft', draft), true);
  }

  /** The cells and regions in the last view, nearest first. */
  get onScreen(): MapUser[] {
    return this.#listOnScreen().map(({ id, detail }) => ({ id, lod: detail === REGION_LOD ? detail : 0 }));
  }

  async whenIdle(): Promise<void> {
    await Promise.all([this.#streamer.whenIdle(), this.#loader.whenReloaded(), this.#refresher.whenIdle()]);
  }

  [Symbol.dispose](): void {
    this.onChangedObservable.clear();
    this.#streamer[Symbol.dispose]();
  }

  async #reload(paths: readonly string[], isProgressive = false): Promise<void> {
    const previewedPaths = new Set(
      this.#isPreview && paths.length > 0 ? await this.#world.call('listPreviewedTextures', undefined) : [],
    );
    const sources = this.#loader.invalidate(paths);
    for (const { path, reload } of sources) if (!previewedPaths.has(path)) reload();
    const previewed = sources.filter(({ path }) => previewedPaths.has(path));
    await Promise.all([
      this.#refresher.invalidate(previewed, isProgressive ? 'coarse' : 'full'),
      this.#loader.whenReloaded(),
    ]);
  }

  #listOnScreen(): ScenePatch[] {
    const view = this.#view;
    if (!view) return [...this.#visibleSet];
    const getDistance = ({ id, detail }: ScenePatch): number => {
      const [x, z] = getCellCorner(id);
      const halfWidth = getLodWidthMetres(detail) / 2;
      return Math.hypot(x + halfWidth - view.position[0], z + halfWidth - view.position[2]);
    };
    return this.#visibleSet
      .filter(({ bounds }) => bounds && view.isBoxVisible(bounds))
      .sort((a, b) => getDistance(a) - getDistance(b));
  }

  #setVisibleSet(visibleSet: readonly ScenePatch[]): void {
    this.#visibleSet = visibleSet;
    if (this.#isLit !== undefined) this.visible.replace(visibleSet, this.#isLit);
    this.#refresher.resume();
    this.onChangedObservable.notifyObservers();
  }
}
