/** The Editor's cameras have a 1 cm near plane, with which distant shorelines z-fight. */
import { Vector3 } from '@babylonjs/core/Maths/math.vector.js';
import type { AbstractMesh } from '@babylonjs/core/Meshes/abstractMesh.js';
import type { Scene } from '@babylonjs/core/scene.js';
import type { Terrain } from '../../../loaders/scene/terrain.ts';
import { getCameraView } from '../../../loaders/scene/viewpoint.ts';
import { getNearPlaneMetres } from '../../pages/served/scene.ts';
import { getGroundHeight } from '../../viewport/viewport.ts';
import { isGenerated } from './generated-meshes.ts';

/** The starter project's sky is a box around the camera, without `infiniteDistance`. */
function isSky({ infiniteDistance, material }: AbstractMesh): boolean {
  return infiniteDistance || material?.getClassName() === 'SkyMaterial';
}

/** Returns the distance from `position` to the nearest bounding box of a visible mesh of the user's. */
function getUserMeshDistance(scene: Scene, position: Vector3): number {
  let minDistance = Number.POSITIVE_INFINITY;
  for (const mesh of scene.meshes) {
    if (isGenerated(mesh) || isSky(mesh) || !mesh.isVisible || !mesh.isEnabled()) continue;
    mesh.computeWorldMatrix();
    const { minimumWorld, maximumWorld } = mesh.getBoundingInfo().boundingBox;
    const distance = Vector3.Distance(position, Vector3.Clamp(position, minimumWorld, maximumWorld));
    minDistance = Math.min(minDistance, distance);
  }
  return minDistance;
}

/**
 * Raises the active camera's `minZ` as far as the ground and the user's meshes allow. It is restored after each
 * frame, so that the project saves the user's value.
 */
export function adaptNearPlane(scene: Scene, getTerrain: () => Terrain | undefined): Disposable {
  const observer = scene.onBeforeRenderObservable.add(() => {
    const [camera, terrain] = [scene.activeCamera, getTerrain()];
    if (!camera || !terrain) return;
    const [x, y, z] = getCameraView(camera, terrain.root).position;
    const unitsPerMetre = Math.abs(terrain.root.absoluteScaling.y);
    const groundLimit = getNearPlaneMetres(y - getGroundHeight(terrain, [x, z])) * unitsPerMetre;
    // A point within 60 degrees of the view axis has a depth of at least half its distance.
    const meshLimit = getUserMeshDistance(scene, camera.globalPosition) / 2;
    const { minZ, maxZ } = camera;
    camera.minZ = Math.max(minZ, Math.min(groundLimit, meshLimit, (maxZ || Number.POSITIVE_INFINITY) / 16));
    scene.onAfterRenderObservable.addOnce(() => {
      camera.minZ = minZ;
    });
  });
  return { [Symbol.dispose]: () => observer.remove() };
}
