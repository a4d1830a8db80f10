/** The page in which the library is timed: the stage that `render` uses, at 1280 x 720. */
import { TargetCamera } from '@babylonjs/core/Cameras/targetCamera.js';
import type { ThinEngine } from '@babylonjs/core/Engines/thinEngine.js';
import { SceneInstrumentation } from '@babylonjs/core/Instrumentation/sceneInstrumentation.js';
import { PBRMaterial } from '@babylonjs/core/Materials/PBR/pbrMaterial.js';
import { Vector3 } from '@babylonjs/core/Maths/math.vector.js';
import type { Mesh } from '@babylonjs/core/Meshes/mesh.js';
import { lightingSchema } from '../core/documents/shot-file.ts';
import type { TerrainDocument } from '../core/documents/terrain-document.ts';
import { formatCellLabel } from '../core/games/forza/names.ts';
import { describeProblem } from '../core/io/errors.ts';
import { toRadians } from '../core/math/camera.ts';
import type { Vec3 } from '../core/math/vectors.ts';
import type { Terrain } from '../loaders/index.ts';
import { createScene } from '../plugin/pages/served/scene.ts';
import { importTerrain } from '../plugin/viewport/import-terrain.ts';
import { applyLighting } from '../plugin/viewport/sky.ts';
import { measureMedianTimes } from './measure.ts';

const scene = createScene(
  Object.assign(document.createElement('canvas'), { width: 1280, height: 720 }),
  false,
);
const engine = scene.getEngine() as ThinEngine;
engine.setSize(1280, 720);
applyLighting(scene, lightingSchema.parse({}));
const camera = Object.assign(new TargetCamera('camera', Vector3.Zero(), scene), {
  fov: toRadians(50),
  minZ: 2,
  maxZ: 100_000,
});
let terrain: Terrain;

/** The mark lets a trace tell this task from ours. */
function draw(): void {
  performance.mark('draw');
  scene.render();
  waitForGpu();
}

/** Reading a pixel back waits for all earlier commands. */
function waitForGpu(): void {
  const gl = engine._gl;
  gl.readPixels(0, 0, 1, 1, gl.RGBA, gl.UNSIGNED_BYTE, new Uint8Array(4));
}

const waitForNextTask = (): Promise<void> => new Promise((resume) => setTimeout(resume));

/** What a mesh would be drawn with, had its maps been baked for a stock material. */
function createStockMaterial(mesh: Mesh, label: string): PBRMaterial {
  const map = (prefix: string) =>
    terrain.textures.find(({ name }) => name.includes(`tbheightfield\\swatches\\${prefix}_${label}_`)) ??
    null;
  const positions = mesh.getVerticesData('position') ?? [];
  mesh.setVerticesData(
    'uv',
    Float32Array.from(
      { length: (positions.length / 3) * 2 },
      (_, n) => positions[3 * (n >> 1) + 2 * (n & 1)] / 512,
    ),
  );
  return Object.assign(new PBRMaterial(label, scene), {
    albedoTexture: map('submap'),
    bumpTexture: map('mainmap'),
    useObjectSpaceNormalMap: true,
    metallicTexture: map('autoglossf0'),
    metallic: 0,
    roughness: 1,
  });
}

const api = {
  /** Returns the milliseconds until all is loaded, and the bytes then in use. */
  async open({ settings, from, to }: { settings: object; from: Vec3; to: Vec3 }) {
    terrain?.dispose();
    camera.position.fromArray(from);
    camera.setTarget(Vector3.FromArray(to));
    const start = performance.now();
    terrain = await importTerrain(scene, 'bench', { version: 1, ...settings } as TerrainDocument, {
      around: [from[0], from[2]],
    });
    await terrain.whenSettled();
    const milliseconds = performance.now() - start;
    await scene.whenReadyAsync();
    draw();
    return { milliseconds, ...terrain.memory };
  },

  /** Times the rings alone: the terrain has loaded its cells, and has not been updated, before the clock starts. */
  async fillRings({ settings, position }: { settings: object; position: Vec3 }) {
    terrain?.dispose();
    camera.position.fromArray(position);
    terrain = await importTerrain(scene, 'bench', { version: 1, ...settings } as TerrainDocument, {});
    waitForGpu();
    const start = performance.now();
    await terrain.whenSettled();
    waitForGpu();
    return { milliseconds: performance.now() - start, resident: terrain.ringStatistics?.resident ?? [] };
  },

  /** Drives east in real time, 2 m above the ground, without waiting for anything. It updates at 60 Hz, and draws at both ends. */
  async drive({ metresPerSecond, seconds }: { metresPerSecond: number; seconds: number }) {
    const samples: { gpu: number; cpu: number; resident: readonly number[] }[] = [];
    draw();
    const [startX, startTime] = [camera.position.x, performance.now()];
    for (let elapsed = 0; elapsed < seconds; elapsed = (performance.now() - startTime) / 1000) {
      await new Promise((resolve) => setTimeout(resolve, 1000 / 60));
      const { position } = camera;
      position.x = startX + metresPerSecond * elapsed;
      position.y = 2 + (terrain.heightAt(position.x, position.z) ?? position.y - 2);
      terrain.update();
      samples.push({ ...terrain.memory, resident: terrain.ringStatistics?.resident ?? [] });
    }
    await waitForNextTask();
    draw();
    return {
      gpu: Math.max(...samples.map(({ gpu }) => gpu)),
      cpu: Math.max(...samples.map(({ cpu }) => cpu)),
      meanResident: samples[0].resident.map(
        (_, level) => samples.reduce((sum, { resident }) => sum + resident[level], 0) / samples.length,
      ),
    };
  },

  /** Flies to an X in steps, and waits at each for all that it needs. Returns the peak memory in use at any moment. */
  async fly(toX: number) {
    const peak = { gpu: 0, cpu: 0 };
    const observer = terrain.onChangedObservable.add(() => {
      for (const kind of ['gpu', 'cpu'] as const) peak[kind] = Math.max(peak[kind], terrain.memory[kind]);
    });
    const stride = 256 * Math.sign(toX - camera.position.x);
    camera.setTarget(camera.position.add(new Vector3(stride, -50, 0)));
    for (let step = 1; (toX - camera.position.x) / stride >= 1; step++) {
      await waitForNextTask();
      camera.position.x += stride;
      await terrain.whenSettled();
      await waitForNextTask();
      if (step % 8 === 0) draw();
    }
    observer.remove();
    return {
      ...peak,
      unreadable: terrain.problems.filter(({ kind }) => kind === 'unreadable').map(describeProblem),
    };
  },

  drawCalls() {
    const instrumentation = new SceneInstrumentation(scene);
    draw();
    const calls = instrumentation.drawCallsCounter.current;
    instrumentation.dispose();
    return calls;
  },

  /** The median frame with our material, and with stock ones on the same meshes. Water is left out of both. */
  async frames() {
    const grounds = terrain.cells.flatMap(({ id, ground, water }) => {
      water?.setEnabled(false);
      return ground ? [{ ground, stockMaterial: createStockMaterial(ground, formatCellLabel(id)) }] : [];
    });
    const stockMeshes = grounds.map(({ ground, stockMaterial }) =>
      Object.assign(ground.clone(), { material: stockMaterial }),
    );
    await scene.whenReadyAsync();
    const times = await measureMedianTimes(
      7,
      ...[false, true].map((isStock) => () => {
        for (const { ground } of grounds) ground.isVisible = !isStock;
        for (const mesh of stockMeshes) mesh.isVisible = isStock;
        draw();
      }),
    );
    for (const mesh of stockMeshes) mesh.dispose(false, false);
    for (const { stockMaterial } of grounds) stockMaterial.dispose();
    return times;
  },
};

export type ScenePage = typeof api;
Object.assign(globalThis, { bench: api });
