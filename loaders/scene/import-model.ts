import { PBRMaterial } from '@babylonjs/core/Materials/PBR/pbrMaterial.js';
import { Color3 } from '@babylonjs/core/Maths/math.color.js';
import type { Mesh } from '@babylonjs/core/Meshes/mesh.js';
import type { TransformNode } from '@babylonjs/core/Meshes/transformNode.js';
import type { Scene } from '@babylonjs/core/scene.js';
import { type Geometry, reverseWinding } from '../../core/math/geometry.ts';
import { createMesh, createRoot } from './meshes.ts';

/** Creates a loose model's meshes, in plain grey, at their world positions. */
export function importModel(
  scene: Scene,
  name: string,
  geometries: readonly Geometry[],
): { root: TransformNode; meshes: Mesh[] } {
  const root = createRoot(scene, name);
  const meshes = geometries.map((geometry, index) =>
    createMesh(`${name} ${index}`, root, [0, 0], reverseWinding(geometry)),
  );
  const material = Object.assign(new PBRMaterial(name, scene), {
    albedoColor: new Color3(0.4, 0.4, 0.4),
    metallic: 0,
    roughness: 0.9,
  });
  for (const mesh of meshes) mesh.material = material;
  root.onDisposeObservable.add(() => material.dispose());
  return { root, meshes };
}
