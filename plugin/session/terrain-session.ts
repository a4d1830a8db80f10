import type { Mesh } from '@babylonjs/core/Meshes/mesh.js';
import {
  getFarFieldVtex,
  isTerrainPath,
  overrideTerrain,
  type TerrainDocument,
  type TerrainOverrides,
} from '../../core/documents/terrain-document.ts';
import { ProblemLog } from '../../core/io/errors.ts';
import { getBaseName } from '../../core/io/folder.ts';
import type { XZ } from '../../core/math/vectors.ts';
import { getRing, LAST_RING } from '../../core/shading/rings.ts';
import { filterCellsInRange, formatCellKey, getCellAt, getRangeAround } from '../../core/world/cells.ts';
import type { Probe } from '../../core/world/probe.ts';
import type { Terrain } from '../../loaders/scene/terrain.ts';
import { openTerrainWorld } from '../../loaders/scene/terrain-sources.ts';
import type { BackgroundWorld } from '../../loaders/world/background-world.ts';
import { importTerrain } from '../viewport/import-terrain.ts';
import {
  aimCameraAtPoint,
  frameTerrain,
  getPointUnderCamera,
  watchGroundClicks,
} from '../viewport/viewport.ts';
import { DisplaySettings, type DisplayState } from './display-settings.ts';
import type { DialogPurpose } from './file-dialogs.ts';
import { GroundCamera } from './ground-camera.ts';
import { History } from './history.ts';
import type { Host } from './host.ts';
import { Jobs } from './jobs.ts';
import { listLoadRemedies } from './load-remedies.ts';
import { Messages } from './messages.ts';
import { watchShortcuts } from './shortcuts.ts';
import { Store } from './store.ts';
import { isUnsaved, type TerrainSource, watchSourceFile } from './terrain-source.ts';
import { Tools } from './tools.ts';
import { UnsavedWork } from './unsaved-work.ts';
import { TabSelection } from './workspaces.ts';

export interface SessionState {
  /** The loaded source and its terrain. Both are set, or neither. */
  readonly source?: TerrainSource | undefined;
  readonly terrain?: Terrain | undefined;
  readonly loading?:
    | { readonly source: TerrainSource; readonly done: number; readonly total: number }
    | undefined;
  readonly probe?: Probe | undefined;
  /** Set by a host that keeps a hidden panel mounted. Tools and the probe are then suspended. */
  readonly isPanelHidden?: boolean;
  readonly recentPaths: readonly string[];
}

interface LoadOptions {
  /** Default: `true`. */
  readonly isUndoable?: boolean;
  /** Called by a remedy, with the corrected source. Default: loads it with the same options. */
  readonly retryLoad?: (source: TerrainSource) => unknown;
}

const GO_TO_SPAN_METRES = 120;

const getWorldKey = (settings: TerrainDocument): string =>
  JSON.stringify([settings.world, settings.replacements, settings.shipped, getFarFieldVtex(settings)]);

/** Returns a getter that calls `create` on first use for each session, and caches the result. */
export function createSessionCache<Value>(
  create: (session: TerrainSession) => Value,
): (session: TerrainSession) => Value {
  const instances = new WeakMap<TerrainSession, Value>();
  return (session) =>
    instances.get(session) ?? (instances.set(session, create(session)).get(session) as Value);
}

/**
 * One scene's terrain and the panels' operations on it. A change builds the new terrain before disposing the
 * old one, so a failure or cancellation leaves the scene unchanged. No action rejects: errors are shown in
 * `messages`.
 */
export class TerrainSession implements Disposable {
  readonly host: Host;
  readonly display: DisplaySettings;
  readonly state = new Store<SessionState>({ recentPaths: [] });
  readonly #lifetimeController = new AbortController();
  readonly messages: Messages = new Messages(this.signal, (text) => this.host.onError?.(text));
  readonly jobs: Jobs = new Jobs(this.messages, this.signal);
  readonly unsaved: UnsavedWork = new UnsavedWork(this.signal);
  readonly tools: Tools = new Tools();
  readonly tabs: TabSelection = new TabSelection();
  readonly groundCamera: GroundCamera = new GroundCamera(this);
  readonly history: History;
  #loadController = new AbortController();
  #watchController = new AbortController();
  /** Cached across settings changes, because opening a world reads all its name lists. */
  #cachedWorld: { key: string; world: BackgroundWorld } | undefined;

  constructor(host: Host, initialDisplay: Partial<Pick<DisplayState, 'view' | 'hasSky'>> = {}) {
    this.host = host;
    this.history = new History(host, (action) => this.runAction(action));
    this.display = new DisplaySettings(host, this.history, initialDisplay);
    // A host that keeps the terrain's root saves the settings with its own scene.
    if (!host.getTerrainRoot)
      this.unsaved.register("the terrain's settings", () => {
        const { source } = this.state.get();
        return source !== undefined && isUnsaved({ ...source, saved: source.saved ?? source.initial });
      });
    watchShortcuts(this);
    watchGroundClicks(
      host,
      () => (this.state.get().isPanelHidden ? undefined : this.state.get().terrain),
      (point) => this.runAction(() => (this.tools.active?.onGroundClick ?? ((xz) => this.probe(xz)))(point)),
      this.#lifetimeController.signal,
    );
    void this.runAction(() => this.#updateRecentPaths());
  }

  /** Aborted when the session is disposed. */
  get signal(): AbortSignal {
    return this.#lifetimeController.signal;
  }

  /** Runs `action` and displays any error that it throws. Returns whether it succeeded. */
  runAction(action: () => unknown): Promise<boolean> {
    return this.messages.catchErrors(action);
  }

  /** Shows a file dialog and, unless it is cancelled, clears the last message and runs `action`. */
  runWithPath(purpose: DialogPurpose, action: (path: string) => unknown): Promise<boolean> {
    return this.runAction(async () => {
      const path = await this.host.choosePath(purpose);
      if (!path) return;
      this.messages.clear();
      await action(path);
    });
  }

  /** Opens a terrain file or a world directory, and frames the terrain. Asks before discarding unsaved work. */
  async open(path: string): Promise<void> {
    await this.runAction(async () => {
      const settings = await this.host.operations.readTerrain({ path });
      if (this.unsaved.confirmDiscard())
        await this.openSource({ path, settings, saved: isTerrainPath(path) ? settings : undefined });
    });
  }

  /** Loads `source` as a new document, and frames it. Returns whether it succeeded. */
  async openSource(source: TerrainSource): Promise<boolean> {
    this.#cachedWorld &&= { ...this.#cachedWorld, key: '' };
    if (
      !(await this.loadSource(source, {
        retryLoad: (corrected) => this.unsaved.confirmDiscard() && this.openSource(corrected),
      }))
    )
      return false;
    this.history.clear();
    this.frameTerrain();
    await this.runAction(() => this.#updateRecentPaths(source.path));
    return true;
  }

  /** Closes the terrain. Asks before discarding unsaved work. */
  async close(): Promise<void> {
    if (this.unsaved.confirmDiscard() && (await this.loadSource(undefined))) this.history.clear();
  }

  /** Invalidates the cached world and reloads it, after its files have changed. */
  reopen(): Promise<boolean> {
    this.#cachedWorld &&= { ...this.#cachedWorld, key: '' };
    return this.changeSettings({});
  }

  /** Applies `overrides` to the settings, including those of a change that is still loading. */
  async changeSettings(overrides: TerrainOverrides): Promise<boolean> {
    const { loading, source: currentSource, terrain } = this.state.get();
    const around = terrain && getPointUnderCamera(this.host, terrain);
    const source = loading?.source ?? currentSource;
    let isLoaded = false;
    await this.runAction(async () => {
      if (source)
        isLoaded = await this.loadSource({
          ...source,
          around,
          settings: overrideTerrain(source.settings, overrides),
        });
    });
    return isLoaded;
  }

  /** Loads `source` into the scene, or closes the terrain if it is undefined. Returns whether it succeeded. */
  async loadSource(source: TerrainSource | undefined, options: LoadOptions = {}): Promise<boolean> {
    const { isUndoable = true, retryLoad = (corrected) => this.loadSource(corrected, options) } = options;
    this.cancelLoad();
    const signal = AbortSignal.any([this.#loadController.signal, this.signal]);
    this.messages.clear();
    this.state.update({ loading: source && { source, done: 0, total: 0 } });
    let isWorldOpen = false;
    const isLoaded = await this.messages.catchErrors(
      async () => {
        const terrain = source && (await this.#buildTerrain(source, signal, () => (isWorldOpen = true)));
        const previousSource = this.state.get().source;
        this.#replaceTerrain(source && { initial: source.settings, ...source }, terrain);
        if (isUndoable) this.#recordSourceChange(previousSource, source);
      },
      {
        listRemedies: (error) =>
          source ? listLoadRemedies(this, { error, source, isWorldOpen, retryLoad }) : [],
      },
    );
    if (!signal.aborted) this.state.update({ loading: undefined });
    return isLoaded;
  }

  cancelLoad(): void {
    this.#loadController.abort();
    this.#loadController = new AbortController();
    this.state.update({ loading: undefined });
  }

  /** Saves to the terrain's file. Prompts for a path if there is no file or `isCopy` is set. */
  async save(isCopy: boolean): Promise<void> {
    await this.runAction(async () => {
      const { source } = this.state.get();
      const path = source?.saved && !isCopy ? source.path : await this.host.choosePath('save');
      if (!source || !path) return;
      await this.host.operations.saveTerrain({ path, terrain: source.settings });
      if (this.state.get().source === source) this.#setSource({ ...source, path, saved: source.settings });
      this.messages.clear();
      await this.#updateRecentPaths(path);
    });
  }

  frameTerrain(): void {
    const { terrain } = this.state.get();
    this.groundCamera.deactivate();
    if (terrain) frameTerrain(this.host, terrain);
  }

  /** Aims the camera at `point`. If its cell is not open, first opens the surrounding cells. */
  async goTo(point: XZ, spanMetres = GO_TO_SPAN_METRES): Promise<void> {
    const { terrain } = this.state.get();
    if (!terrain) return;
    const key = formatCellKey(getCellAt(point));
    if (!terrain.world.cells.some((cell) => formatCellKey(cell) === key))
      return this.messages.showError(`${point.join(', ')} is in cell ${key}, which this world does not have`);
    const { cells, season } = terrain.settings;
    const isOpen = !cells || filterCellsInRange([getCellAt(point)], cells).length > 0;
    if (!isOpen && !(await this.changeSettings({ cells: getRangeAround(terrain.world.cells, point) })))
      return;
    await this.runAction(async () => {
      // Probes the height, because the mesh at `point` may be unloaded or at a coarse LOD.
      const [{ height }] = await terrain.world.call('probe', {
        points: [point],
        season,
        tier: 1,
        isPreview: true,
      });
      this.groundCamera.deactivate();
      aimCameraAtPoint(
        this.host,
        this.state.get().terrain ?? terrain,
        point,
        spanMetres,
        height ?? undefined,
      );
      this.messages.clear();
    });
  }

  /** @param ring For the game's near field. Default: the ring that holds the point, or else the last. */
  async probe(point: XZ, ring?: number): Promise<void> {
    const { terrain } = this.state.get();
    if (!terrain) return;
    const { season, tier } = terrain.settings;
    const centre = terrain.ringCentre ?? getPointUnderCamera(this.host, terrain);
    ring ??= Math.min(Math.floor(getRing(point, centre, terrain.rings)), LAST_RING);
    await this.runAction(async () => {
      const [probe] = await terrain.world.call('probe', { points: [point], season, tier, ring });
      if (this.state.get().terrain === terrain) this.state.update({ probe });
    });
  }

  [Symbol.dispose](): void {
    this.#lifetimeController.abort();
    this.#watchController.abort();
    this.display[Symbol.dispose]();
    this.state.get().terrain?.dispose();
    this.#cachedWorld?.world[Symbol.dispose]();
  }

  async #buildTerrain(source: TerrainSource, signal: AbortSignal, onWorldOpen: () => void): Promise<Terrain> {
    const { scene, openDirectory } = this.host;
    const { path, settings, around } = source;
    using disposables = new DisposableStack();
    const world =
      this.#cachedWorld?.key === getWorldKey(settings)
        ? this.#cachedWorld.world
        : disposables.use(await openTerrainWorld(settings, openDirectory, new ProblemLog(), signal));
    onWorldOpen();
    const options = {
      world,
      resolver: openDirectory,
      root: this.host.getTerrainRoot?.(),
      around,
      isPreview: true,
      signal,
      onMesh: (mesh: Mesh) => this.host.onMeshGenerated?.(mesh),
      onProblem() {},
    };
    const terrain = await importTerrain(scene, getBaseName(path), settings, options, ({ loaded, total }) => {
      if (!signal.aborted) this.state.update({ loading: { source, done: loaded, total } });
    });
    if (signal.aborted) terrain.dispose();
    signal.throwIfAborted();
    disposables.move();
    return terrain;
  }

  #recordSourceChange(previousSource: TerrainSource | undefined, source: TerrainSource | undefined): void {
    const isSameDocument = previousSource?.path === source?.path;
    const isUnchanged = JSON.stringify(previousSource?.settings) === JSON.stringify(source?.settings);
    if (isSameDocument && isUnchanged) return;
    const createRestoreAction = (target: TerrainSource | undefined) => () => {
      const { source: currentSource, terrain } = this.state.get();
      const around = terrain && getPointUnderCamera(this.host, terrain);
      // The document may have been saved since, so only its settings are restored.
      const restored =
        isSameDocument && currentSource && target
          ? { ...currentSource, around, settings: target.settings }
          : target;
      return this.loadSource(restored, { isUndoable: false });
    };
    this.history.record({
      label: 'Change the terrain settings',
      undo: createRestoreAction(previousSource),
      redo: createRestoreAction(source),
    });
  }

  #replaceTerrain(source: TerrainSource | undefined, terrain: Terrain | undefined): void {
    const previousTerrain = this.state.get().terrain;

    this.display.setTerrain(terrain);
    previousTerrain?.dispose();
    if (previousTerrain?.world !== terrain?.world) previousTerrain?.world[Symbol.dispose]();
    this.#cachedWorld = source && terrain && { key: getWorldKey(source.settings), world: terrain.world };
    this.#setSource(source, { terrain, probe: undefined });
    this.host.onTerrain?.(terrain);
  }

  /** Sets the source and watches its file, reloading it when another program saves it. */
  #setSource(source: TerrainSource | undefined, otherChanges: Partial<SessionState> = {}): void {
    this.state.update({ source, ...otherChanges });
    this.#watchController.abort();
    this.#watchController = new AbortController();
    const { signal } = this.#watchController;
    if (source?.saved)
      void this.runAction(() => watchSourceFile(this, source, (changed) => this.loadSource(changed), signal));
  }

  async #updateRecentPaths(path?: string): Promise<void> {
    if (path) await this.host.operations.addRecentPath({ path });
    this.state.update({ recentPaths: await this.host.operations.listRecentPaths({}) });
  }
}
