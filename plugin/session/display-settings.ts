import type { Mesh } from '@babylonjs/core/Meshes/mesh.js';
import type { Lighting } from '../../core/documents/shot-file.ts';
import type { View } from '../../core/shading/views.ts';
import type { Terrain } from '../../loaders/scene/terrain.ts';
import { createCellGrid } from '../viewport/cell-grid.ts';
import { applyLighting, createSky, getSceneLighting } from '../viewport/sky.ts';
import type { History } from './history.ts';
import type { Host } from './host.ts';
import { Store } from './store.ts';

export interface DisplayState {
  readonly view: View;
  readonly hasSky: boolean;
  readonly hasGrid: boolean;
  readonly lighting: Lighting;
}

/** The view, sky, cell grid and lighting. A terrain file stores none of them. */
export class DisplaySettings implements Disposable {
  readonly state: Store<DisplayState>;
  readonly #host: Host;
  readonly #history: History;
  #terrain: Terrain | undefined;
  #helperMeshes = new DisposableStack();

  constructor(host: Host, history: History, initialState: Partial<Pick<DisplayState, 'view' | 'hasSky'>>) {
    this.#host = host;
    this.#history = history;
    this.state = new Store({
      view: 'lit',
      hasSky: false,
      hasGrid: false,
      ...initialState,
      lighting: getSceneLighting(host.scene),
    });
  }

  setTerrain(terrain: Terrain | undefined): void {
    this.#terrain = terrain;
    this.update({});
  }

  update(changes: Partial<Omit<DisplayState, 'lighting'>>): void {
    // Reads the lighting again, because the host's own controls may have changed it.
    this.state.update({ ...changes, lighting: getSceneLighting(this.#host.scene) });
    const { view, hasSky, hasGrid } = this.state.get();
    const terrain = this.#terrain;
    if (terrain) terrain.view = view;
    const onMesh = (mesh: Mesh): void => this.#host.onMeshGenerated?.(mesh);
    // Disposes the previous helper meshes last, so that the new ones reuse their compiled shaders.
    const previousMeshes = this.#helperMeshes;
    this.#helperMeshes = new DisposableStack();
    if (hasSky && view === 'lit')
      onMesh(this.#helperMeshes.adopt(createSky(this.#host.scene), (sky) => sky.dispose()));
    if (hasGrid && terrain) this.#helperMeshes.use(createCellGrid(terrain, onMesh));
    previousMeshes.dispose();
  }

  /** @param previous The lighting at the start of a finished gesture. If given, one undo step is recorded. */
  setLighting(lighting: Lighting, previous?: Lighting): void {
    applyLighting(this.#host.scene, lighting);
    this.state.update({ lighting });
    if (previous)
      this.#history.record({
        label: 'Change the lighting',
        undo: () => this.setLighting(previous),
        redo: () => this.setLighting(lighting),
      });
  }

  [Symbol.dispose](): void {
    this.#helperMeshes.dispose();
  }
}
