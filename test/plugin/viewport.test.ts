import { test } from 'node:test';
import { TargetCamera } from '@babylonjs/core/Cameras/targetCamera.js';
import { NullEngine } from '@babylonjs/core/Engines/nullEngine.js';
import { Vector3 } from '@babylonjs/core/Maths/math.vector.js';
import { TransformNode } from '@babylonjs/core/Meshes/transformNode.js';
import { Scene } from '@babylonjs/core/scene.js';
import {
  applyPerspectiveCamera,
  getCameraMapPose,
  getPerspectiveCamera,
} from '../../plugin/viewport/viewport.ts';
import { assertClose } from '../support/checks.ts';

test('a camera that has a parent is aimed and read in map coordinates', (t) => {
  const engine = new NullEngine();
  t.after(() => engine.dispose());
  const scene = new Scene(engine);
  const [root, rig] = ['root', 'rig'].map((name) => new TransformNode(name, scene));
  root.scaling.setAll(2);
  rig.position.set(50, 10, -20);
  rig.rotation.y = 1;
  const camera = new TargetCamera('camera', Vector3.Zero(), scene);
  camera.parent = rig;
  const [viewport, terrain] = [{ scene, camera }, { root }];
  const [position, target] = [
    [100, 200, 300],
    [200, 200, 300],
  ];

  applyPerspectiveCamera(viewport, terrain, { position, target, verticalFovDegrees: 50, rollDegrees: 0 });
  const pose = getCameraMapPose(viewport, terrain);
  assertClose(camera.globalPosition.asArray(), [200, 400, 600], 0.01);
  assertClose([...pose.position, pose.headingDegrees], [...position, 90], 0.01);
  assertClose(getPerspectiveCamera(viewport, terrain).target, target, 0.1);
});
