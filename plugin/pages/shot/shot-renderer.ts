import type { Mesh } from '@babylonjs/core/Meshes/mesh.js';
import type { Scene } from '@babylonjs/core/scene.js';
import { type HeightGrid, sampleHeightGrid } from '../../../core/compare/horizons.ts';
import type { Size } from '../../../core/compare/projection.ts';
import { getCameraGroundPosition, type Lighting, lightingSchema } from '../../../core/documents/shot-file.ts';
import { listReplacementPaths } from '../../../core/documents/terrain-document.ts';
import { InputError } from '../../../core/io/errors.ts';
import type { View } from '../../../core/shading/views.ts';
import type { Terrain } from '../../../loaders/scene/terrain.ts';
import type { LocatedShot, ShotMetadata, ShotPage } from '../../../services/protocol/pages.ts';
import { importTerrain } from '../../viewport/import-terrain.ts';
import { applyLighting, createSky } from '../../viewport/sky.ts';
import { addSunShadows } from '../../viewport/sun-shadows.ts';
import { createScene } from '../served/scene.ts';
import { openServedDirectory } from '../served/server-api.ts';
import { drawLabelledImages } from './labelled-images.ts';
import { drawDepth, drawGround } from './offscreen-images.ts';
import { createShotCamera, waitForShot } from './shot-camera.ts';

interface LoadedShot {
  readonly path: string;
  readonly shot: LocatedShot;
  readonly terrain: Terrain;
  /** Set once the terrain no longer shows what its settings name. */
  isModHidden?: boolean;
}

/** One scene for any number of shots, so that shaders are compiled once and a shared terrain is loaded once. */
export class ShotRenderer implements ShotPage {
  readonly #canvas = document.createElement('canvas');
  readonly #scene: Scene;
  readonly #sky: Mesh | undefined;
  /** Streaming would wait for a lost context to be restored, which never happens on this page. */
  readonly #contextLost: Promise<undefined>;
  #loaded: LoadedShot | undefined;

  constructor(isLit: boolean) {
    const scene = createScene(this.#canvas, isLit);
    this.#scene = scene;
    this.#contextLost = new Promise((resolve) =>
      scene.getEngine().onContextLostObservable.add(() => resolve(undefined)),
    );
    applyLighting(scene, lightingSchema.parse({}));
    if (!isLit) return;
    this.#sky = createSky(scene);
    addSunShadows(scene, () => this.#loaded?.terrain);
  }

  async show(path: string, shot: LocatedShot): Promise<void> {
    const { size, camera, lighting } = shot;
    const scene = this.#scene;
    const engine = scene.getEngine();
    engine.setSize(...size);
    if (engine.getRenderWidth() !== size[0] || engine.getRenderHeight() !== size[1])
      throw new InputError(`size: this browser cannot render an image of ${size.join(' x ')}`, path);
    applyLighting(scene, lighting);
    this.#sky?.setEnabled(!('map' in camera));
    scene.activeCamera?.dispose();
    const sceneCamera = createShotCamera(scene, camera);
    const loadShot = async (): Promise<void> => {
      const terrain = await this.#openTerrain(shot);
      this.#loaded = { path, shot, terrain };
      await waitForShot(terrain, sceneCamera, camera);
    };
    await Promise.race([loadShot(), this.#contextLost]);
    this.#requireContext(path);
  }

  async draw(view: View | 'depth', lighting: Lighting): Promise<string> {
    const { terrain } = this.#requireShot();
    return this.#encode(
      view === 'depth' ? await drawDepth(this.#scene, terrain) : await this.#render(view, lighting),
    );
  }

  async drawGround(view: View, size: Size): Promise<string> {
    const { terrain } = this.#requireShot();
    terrain.view = view;
    return this.#encode(await drawGround(this.#scene, terrain, size));
  }

  async drawBeforeAfter(): Promise<string> {
    const { shot, terrain } = this.#requireShot();
    const mods = await Array.fromAsync(listReplacementPaths(shot.terrain), (path) =>
      openServedDirectory(path, 'replacements'),
    );
    const capture = async (): Promise<ImageBitmap> =>
      createImageBitmap(await this.#render(shot.view, shot.lighting));
    const after = await capture();
    this.#requireShot().isModHidden = true;
    await terrain.replace(mods, { isHidden: true });
    await terrain.whenSettled();
    const before = await capture();
    return this.#encode(
      drawLabelledImages([
        ['Before', before],
        ['After', after],
      ]),
    );
  }

  async readHeights(): Promise<HeightGrid> {
    const { shot, terrain } = this.#requireShot();
    return sampleHeightGrid(getCameraGroundPosition(shot.camera), (x, z) => terrain.heightAt(x, z));
  }

  async describe(): Promise<ShotMetadata> {
    const { terrain } = this.#requireShot();
    return {
      problems: terrain.problems,
      residentTiles: terrain.ringStatistics?.resident ?? [],
      legend: terrain.legend,
      nearField: { rings: terrain.rings, composedCells: terrain.composedCells ?? [] },
      patches: terrain.cells.map(({ id, detail, uv, maps }) => ({
        id,
        detail,
        uv,
        swatches: [maps.mainmap, maps.submap].flatMap(({ path, tiers }) =>
          tiers.slice(-1).map((tier) => ({ path, tier })),
        ),
      })),
    };
  }

  /** Reuses the loaded terrain if it has the same settings. */
  async #openTerrain({ terrain: settings, view, camera }: LocatedShot): Promise<Terrain> {
    const previous = this.#loaded;
    this.#loaded = undefined;
    if (
      previous &&
      !previous.isModHidden &&
      JSON.stringify(previous.shot.terrain) === JSON.stringify(settings)
    ) {
      previous.terrain.view = view;
      return previous.terrain;
    }
    // The old terrain's materials keep the compiled shaders alive until the new one uses them.
    using _previousTerrain = previous?.terrain;
    previous?.terrain.root.setEnabled(false);
    const terrain = await importTerrain(this.#scene, 'shot', settings, {
      view,
      around: getCameraGroundPosition(camera),
      prefetch: false,
      resolver: openServedDirectory,
      onProblem() {},
    });
    if (previous) await this.#scene.whenReadyAsync();
    return terrain;
  }

  async #render(view: View, lighting: Lighting): Promise<HTMLCanvasElement> {
    this.#requireShot().terrain.view = view;
    applyLighting(this.#scene, lighting);
    await this.#scene.whenReadyAsync();
    this.#scene.render();
    return this.#canvas;
  }

  #encode(canvas: HTMLCanvasElement): string {
    const png = canvas.toDataURL('image/png').split(',')[1];
    this.#requireContext(this.#requireShot().path);
    return png;
  }

  #requireShot(): LoadedShot {
    if (!this.#loaded) throw new Error('no shot is loaded; call show first');
    return this.#loaded;
  }

  #requireContext(path: string): void {
    if (this.#canvas.getContext('webgl2')?.isContextLost())
      throw new InputError('the browser ran out of graphics memory', path);
  }
}
