/** The workbench's baseline: the same Inspector and canvas, over a scene of one box. */
import { FreeCamera } from '@babylonjs/core/Cameras/freeCamera.js';
import { Engine } from '@babylonjs/core/Engines/engine.js';
import { HemisphericLight } from '@babylonjs/core/Lights/hemisphericLight.js';
import { StandardMaterial } from '@babylonjs/core/Materials/standardMaterial.js';
import { Vector3 } from '@babylonjs/core/Maths/math.vector.js';
import { CreateBox } from '@babylonjs/core/Meshes/Builders/boxBuilder.js';
import { Tools } from '@babylonjs/core/Misc/tools.js';
import { Scene } from '@babylonjs/core/scene.js';
import { ShowInspector } from '@babylonjs/inspector';

// Prevents the Inspector's capture tool from using the network.
Tools.PreprocessUrl = (url) => (url.startsWith('https:') ? 'data:,' : url);

const engine = new Engine(document.querySelector('canvas'), true);
const scene = new Scene(engine);
new FreeCamera('camera', new Vector3(0, 0, -4), scene);
new HemisphericLight('light', Vector3.Up(), scene);
CreateBox('box', {}, scene).material = new StandardMaterial('box', scene);
ShowInspector(scene, { layoutMode: 'inline', disableTeachingMoments: true, leftPaneDefaultCollapsed: true });

engine.runRenderLoop(() => {
  if (!scene.isReady() || !document.querySelector('#babylon-inspector-container canvas')) return;
  scene.render();
  performance.mark('first frame');
  engine.stopRenderLoop();
});
