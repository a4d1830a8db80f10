import type { Camera } from '@babylonjs/core/Cameras/camera.js';
import type { Material } from '@babylonjs/core/Materials/material.js';
import type { NodeMaterial } from '@babylonjs/core/Materials/Node/nodeMaterial.js';
import type { BaseTexture } from '@babylonjs/core/Materials/Textures/baseTexture.js';
import type { Mesh } from '@babylonjs/core/Meshes/mesh.js';
import type { TransformNode } from '@babylonjs/core/Meshes/transformNode.js';
import type { Observable } from '@babylonjs/core/Misc/observable.js';
import type { Node } from '@babylonjs/core/node.js';
import type { Scene } from '@babylonjs/core/scene.js';
import type { Placement } from '../../core/documents/store-file.ts';
import type { TerrainDocument } from '../../core/documents/terrain-document.ts';
import { InputError, type Problem, type ProblemLog } from '../../core/io/errors.ts';
import type { XZ } from '../../core/math/vectors.ts';
import type { Draft } from '../../core/mod/draft.ts';
import type { MapUser } from '../../core/repaint/texture-set.ts';
import type { RingSettings } from '../../core/shading/rings.ts';
import { getLegend, type LegendEntry, type View } from '../../core/shading/views.ts';
import type { RingStatistics } from '../../core/streaming/clipmap/ring-streamer.ts';
import { createCoarsePlan, createFixedPlan } from '../../core/streaming/patches/initial-plan.ts';
import type { PatchStatistics } from '../../core/streaming/patches/patch-streamer.ts';
import { type CellId, getRangeAround } from '../../core/world/cells.ts';
import { type Painting, TerrainMaterial } from '../../materials/terrain-material.ts';
import { chooseRings, NearField } from '../near-field/near-field.ts';
import type { BackgroundWorld, ReplaceOptions } from '../world/background-world.ts';
import type { ReplacementLocations } from '../world/open-replacements.ts';
import { createRoot } from './meshes.ts';
import { type TerrainCell, TerrainPatches } from './terrain-patches.ts';
import type { TerrainSources } from './terrain-sources.ts';
import { getCameraView } from './viewpoint.ts';

export interface TerrainOptions {
  /** The caller's own node to build under. It is not disposed with the terrain. */
  readonly root?: TransformNode;
  /** Where a streaming terrain starts. Default: the middle of the world. */
  readonly around?: XZ;
  /** Whether streaming also loads what is out of view, so that the camera can turn. Default: `true`. */
  readonly prefetch?: boolean;
  /**
   * Whether the maps that a rule reaches are composited for display while their swatches are not built, instead of
   * being built in memory. It is much faster, but has none of the swatches' compression error. Default: `false`.
   */
  readonly isPreview?: boolean;
  /** Called for each mesh once it has its material, before it is first drawn. */
  readonly onMesh?: (mesh: Mesh) => void;
  readonly signal?: AbortSignal;
}

const terrainByNode = new WeakMap<Node, Terrain>();

/** Returns the terrain that an imported node belongs to. */
export function terrainOf(node: Node | null | undefined): Terrain | undefined {
  return node ? terrainByNode.get(node) : undefined;
}

/**
 * A terrain in a scene: it ties the patches, the near field and their material to a camera and a lifetime.
 * Disposing it, its root or the scene frees all its textures and workers.
 */
export class Terrain implements Disposable {
  /** Move, turn or scale this freely. Under it, units are metres and the axes are the game's. */
  readonly root: TransformNode;
  /** The terrain file, with the loader's options and all defaults applied. */
  readonly settings: TerrainDocument;
  readonly world: BackgroundWorld;
  /** The settings' rings, unless the GPU budget has narrowed them. */
  readonly rings: RingSettings;
  /** Fires during streaming, whenever what is loaded or visible may have changed. */
  readonly onChangedObservable: Observable<void>;
  /** The camera that streaming and the rings follow. Default: the scene's active camera. */
  camera: Camera | undefined;
  /** Fixes the rings at a point on the map. Default: they follow the camera. */
  ringCentre: XZ | undefined;

  readonly #scene: Scene;
  readonly #log: ProblemLog;
  readonly #options: TerrainOptions;
  readonly #disposables: DisposableStack;
  readonly #material: TerrainMaterial;
  readonly #nearField: NearField | undefined;
  readonly #patches: TerrainPatches;
  #isOpen = false;

  /** Called by the scene loader; `terrainOf` finds the result. It takes ownership of `sources`. */
  constructor(scene: Scene, name: string, sources: TerrainSources, options: TerrainOptions) {
    // If anything below throws, this frees what has been created so far.
    using disposables = new DisposableStack();
    const { settings, world, ringSource, log, budget } = disposables.use(sources);
    this.#scene = scene;
    this.#log = log;
    this.#options = options;
    this.settings = settings;
    this.world = world;
    this.rings = chooseRings(settings.nearField?.rings, ringSource, budget.gpu, (reason) =>
      log.guess(name, reason),
    );
    this.ringCentre = this.rings.centre;

    this.#nearField = disposables.use(ringSource && new NearField(scene, ringSource, this.rings, log));
    const ringBytes = this.#nearField?.gpuBytes ?? 0;
    if (ringBytes >= budget.gpu) {
      throw new InputError(
        `budget.gpuMegabytes is ${budget.gpu / 1e6}; the ring textures require ${Math.ceil(ringBytes / 1e6)}. Raise it, or lower nearField.rings.texels`,
        name,
      );
    }
    this.#material = disposables.use(new TerrainMaterial(scene, name, this.rings, this.#nearField?.textures));
    this.root = options.root ?? disposables.adopt(createRoot(scene, name), (root) => root.dispose());

    const onMesh = (mesh: Mesh): void => {
      terrainByNode.set(mesh, this);
      options.onMesh?.(mesh);
    };
    this.#patches = disposables.use(
      new TerrainPatches(
        { root: this.root, material: this.#material, onMesh },
        { world, settings, log, budget: { ...budget, gpu: budget.gpu - ringBytes } },
        options.isPreview,
      ),
    );
    this.onChangedObservable = this.#patches.onChangedObservable;

    const observers = [
      // A terrain that is only in an asset container streams nothing.
      scene.onBeforeRenderObservable.add(() => scene.transformNodes.includes(this.root) && this.update()),
      scene.onDisposeObservable.add(() => this.dispose()),
      this.root.onDisposeObservable.add(() => this.dispose()),
    ];
    for (const observer of observers) disposables.defer(() => observer.remove());
    this.#disposables = disposables.move();
  }

  /**
   * Loads what the import resolves with, and then shows it all at once. That is the named cells. For a streaming
   * terrain it is the coarsest patches, or with no camera to follow, 3 x 3 cells in full.
   */
  async open(onProgress: (loadedCount: number, totalCount: number) => void): Promise<void> {
    const { world, settings } = this;
    const { around, signal } = this.#options;
    const plan =
      !settings.cells && this.#scene.activeCamera
        ? createCoarsePlan(world, around)
        : createFixedPlan(world, settings.cells ?? getRangeAround(world.cells, around), settings.tier);
    const cancel = (): void => queueMicrotask(() => this.dispose());
    signal?.throwIfAborted();
    signal?.addEventListener('abort', cancel);
    await this.#patches
      .loadPlan(plan, onProgress)
      .finally(() => signal?.removeEventListener('abort', cancel));
    signal?.throwIfAborted();
    if (this.#disposables.disposed)
      throw new InputError('the scene was disposed while it loaded', this.root.name);
    if (settings.cells && this.streaming.isCut) {
      throw new InputError(
        `the ${plan.length} named cells do not fit the memory budget; raise "budget", name fewer "cells", or name none and let the world stream`,
        world.name,
      );
    }
    terrainByNode.set(this.root, this);
    this.#isOpen = true;
    this.#patches.show(this.view === 'lit');
  }

  /** The one material that all ground shares. */
  get material(): NodeMaterial {
    return this.#material.ground.material;
  }

  /** What is visible now. No two overlap. */
  get cells(): TerrainCell[] {
    return this.#patches.cells;
  }

  /** All that are loaded. Those that are not visible are disabled. */
  get meshes(): Mesh[] {
    return this.#patches.meshes;
  }

  get materials(): Material[] {
    const meshMaterials = this.meshes.flatMap(({ material }) => material ?? []);
    return [...new Set([this.material, this.#material.water.material, ...meshMaterials])];
  }

  get textures(): BaseTexture[] {
    return [...this.#patches.textures, ...this.#material.textures];
  }

  /** In bytes. `gpu` and `cpu` are what the budgets count, and the rest are parts of them. */
  get memory(): Record<'gpu' | 'cpu' | 'maps' | 'rings' | 'decodedTiles', number> {
    const { gpu, cpu } = this.streaming.used;
    const { gpuBytes: rings = 0, cpuBytes: decodedTiles = 0 } = this.#nearField ?? {};
    return {
      gpu: gpu + rings,
      cpu: cpu + decodedTiles,
      maps: this.#patches.textureBytes,
      rings,
      decodedTiles,
    };
  }

  /** All that has been skipped or guessed so far. It grows as the camera moves. */
  get problems(): Problem[] {
    return [...new Set([this.world.log, this.#log])].flatMap(({ all }) => all);
  }

  get streaming(): PatchStatistics {
    return this.#patches.statistics;
  }

  /** The position and tile layout of the near field's vtex, as set, stated or detected. */
  get placement(): Placement | undefined {
    return this.#nearField?.vtexPlacement;
  }

  /** The rectangle of the near field's vtex that holds its image, in texels, if the store states one. */
  get vtexBounds(): NearField['vtexBounds'] {
    return this.#nearField?.vtexBounds;
  }

  /** The cells whose near field has been composed from the game's files. `undefined` if those are not its source. */
  get composedCells(): CellId[] | undefined {
    return this.#nearField?.composedCells;
  }

  /** The current view's palette. That of `layer` follows the rings. */
  get legend(): LegendEntry[] {
    return [...(this.#nearField?.layerLegend ?? []), ...getLegend(this.view)];
  }

  /** `undefined` without a near field. */
  get ringStatistics(): RingStatistics | undefined {
    return this.#nearField?.streamer.statistics;
  }

  /** Whether anything that the last frame requested has yet to arrive. */
  get isLoading(): boolean {
    return this.#patches.isLoading || (this.ringStatistics?.pending ?? 0) > 0;
  }

  get view(): View {
    return this.#material.view;
  }

  set view(view: View) {
    this.#material.view = view;
    this.#material.showsRings = this.#nearField?.setView(view) ?? false;
    if (this.#isOpen) this.#patches.show(view === 'lit');
  }

  /** Drawn over the ground, in both the near and the far field. */
  set painting(painting: Painting | undefined) {
    this.#material.painting = painting;
  }

  /** Shows other mods, the same ones as they now are, or none. Only the maps and ring tiles that change are reloaded. */
  async replace(replacements: ReplacementLocations | undefined, options?: ReplaceOptions): Promise<void> {
    await this.#patches.setReplacements(replacements, options);
    if (!this.#disposables.disposed) await this.#nearField?.reloadChangedTiles();
  }

  /** Shows an unsaved change to an edit of the top mod, or none. It requires the `isPreview` option. */
  async setDraft(draft: Draft | undefined): Promise<void> {
    await this.#patches.setDraft(draft);
    if (!this.#disposables.disposed) await this.#nearField?.reloadChangedTiles();
  }

  /** The cells and regions in the camera's view, nearest first. */
  get onScreen(): MapUser[] {
    return this.#patches.onScreen;
  }

  /** The height of the visible ground at a point on the map, under any water. */
  heightAt(x: number, z: number): number | undefined {
    return this.#patches.visible.getHeight(x, z);
  }

  /** Moves streaming and the rings to the camera. It is called before every frame. */
  update(): void {
    const camera = this.camera ?? this.#scene.activeCamera;
    if (!camera || !this.#isOpen || this.#disposables.disposed) return;
    const view = getCameraView(camera, this.root);
    this.#patches.followView(view, this.#options.prefetch ?? true);
    const centre = this.ringCentre ?? [view.position[0], view.position[2]];
    const finestLevel = this.#nearField?.update(centre, view, this.#patches.visible.getHeightRange) ?? 0;
    this.#material.setViewpoint(view.position, centre, finestLevel);
  }

  /** Resolves when all that the camera needs has arrived or failed, so that once the scene is ready, its next frame is final. */
  async whenSettled(): Promise<void> {
    await Promise.all([this.#material.ground.built, this.#material.water.built]);
    // Which rings are needed depends on the ground's height, so this iterates until neither has more to load.
    for (this.update(); this.isLoading; this.update())
      await Promise.all([this.#patches.whenIdle(), this.#nearField?.streamer.whenIdle()]);
    const { coarseness, isCut } = this.streaming;
    if (coarseness > 0) {
      this.#log.guess(
        this.world.name,
        `the view does not fit the memory budget, so it is drawn ${isCut ? 'only in part' : 'more coarsely'}`,
      );
    }
  }

  dispose(): void {
    if (terrainByNode.get(this.root) === this) terrainByNode.delete(this.root);
    this.#disposables.dispose();
  }

  [Symbol.dispose](): void {
    this.dispose();
  }
}
