import { ArcRotateCamera } from '@babylonjs/core/Cameras/arcRotateCamera.js';
import { Engine } from '@babylonjs/core/Engines/engine.js';
import { HemisphericLight } from '@babylonjs/core/Lights/hemisphericLight.js';
import { ImportMeshAsync } from '@babylonjs/core/Loading/sceneLoader.js';
import { Vector3 } from '@babylonjs/core/Maths/math.vector.js';
import { Scene } from '@babylonjs/core/scene.js';
import { type Terrain, terrainOf } from 'farfield';

const canvas = document.querySelector('canvas') as HTMLCanvasElement;
const engine = new Engine(canvas, true, { useExactSrgbConversions: true });
const scene = new Scene(engine);
scene.clearColor.set(0.6, 0.78, 0.9, 1);
new HemisphericLight('sky', new Vector3(1, 1.5, -0.5), scene);

const camera = new ArcRotateCamera('camera', -1.3, 1.2, 800, new Vector3(256, 150, 256), scene);
Object.assign(camera, { maxZ: 100_000, wheelDeltaPercentage: 0.02 });
camera.attachControl();

const bakedFarFieldCheckbox = document.querySelector('input') as HTMLInputElement;
let terrain: Terrain | undefined;

async function loadTerrain(): Promise<void> {
  bakedFarFieldCheckbox.disabled = true;
  const farfield = { tier: 4, farField: { enabled: bakedFarFieldCheckbox.checked } };
  const { meshes } = await ImportMeshAsync('island/summer.farfield', scene, { pluginOptions: { farfield } });
  terrain?.dispose();
  terrain = terrainOf(meshes[0]);
  bakedFarFieldCheckbox.disabled = false;
}

bakedFarFieldCheckbox.addEventListener('change', loadTerrain);
await loadTerrain();

engine.runRenderLoop(() => {
  scene.render();
  canvas.ariaBusy = String(terrain?.isLoading || !scene.isReady());
});
addEventListener('resize', () => engine.resize());
