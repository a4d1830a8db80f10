import { Camera } from '@babylonjs/core/Cameras/camera.js';
import { TargetCamera } from '@babylonjs/core/Cameras/targetCamera.js';
import { Quaternion, Vector3 } from '@babylonjs/core/Maths/math.vector.js';
import type { Scene } from '@babylonjs/core/scene.js';
import { MAP_HEIGHT_METRES } from '../../../core/compare/projection.ts';
import { getCameraGroundPosition, type Shot } from '../../../core/documents/shot-file.ts';
import { getCameraUp, toRadians } from '../../../core/math/camera.ts';
import { SEA_LEVEL_METRES } from '../../../core/world/cells.ts';
import type { Terrain } from '../../../loaders/scene/terrain.ts';
import { FAR_PLANE_METRES, getNearPlaneMetres } from '../served/scene.ts';

/**
 * Makes the shot's camera the active one. The camera stays over the scene's origin and the terrain moves
 * under it, so that a shot 10 km out is as precise as any other.
 */
export function createShotCamera(scene: Scene, shotCamera: Shot['camera']): Camera {
  const [x, z] = getCameraGroundPosition(shotCamera);
  const height = 'map' in shotCamera ? MAP_HEIGHT_METRES : shotCamera.position[1];
  // The terrain moves by whole metres, so that neighbouring cells still meet exactly.
  const camera = new TargetCamera('shot', new Vector3(x - Math.round(x), height, z - Math.round(z)), scene);
  scene.activeCamera = camera;
  scene.fogEnabled = !('map' in shotCamera);
  const setOrientation = (forward: Vector3, up: Vector3): void => {
    camera.rotationQuaternion = Quaternion.RotationQuaternionFromAxis(up.cross(forward), up, forward);
    camera.upVector = up;
  };

  if ('map' in shotCamera) {
    const [x0, z0, x1, z1] = shotCamera.map;
    const [halfWidth, halfHeight] = [Math.abs(x1 - x0) / 2, Math.abs(z1 - z0) / 2];
    Object.assign(camera, {
      mode: Camera.ORTHOGRAPHIC_CAMERA,
      orthoLeft: -halfWidth,
      orthoRight: halfWidth,
      orthoBottom: -halfHeight,
      orthoTop: halfHeight,
      maxZ: 1.25 * MAP_HEIGHT_METRES,
    });
    setOrientation(Vector3.Down(), Vector3.Forward());
    return camera;
  }
  camera.fov = toRadians(shotCamera.verticalFovDegrees);

  camera.maxZ = FAR_PLANE_METRES;
  setOrientation(
    Vector3.FromArray(shotCamera.target).subtract(Vector3.FromArray(shotCamera.position)).normalize(),
    Vector3.FromArray(getCameraUp(shotCamera)),
  );
  return camera;
}

/** Moves the terrain under the camera, and resolves when streaming and shader compilation have finished. */
export async function waitForShot(
  terrain: Terrain,
  camera: Camera,
  shotCamera: Shot['camera'],
): Promise<void> {
  const [x, z] = getCameraGroundPosition(shotCamera);
  terrain.root.position.set(-Math.round(x), 0, -Math.round(z));
  const scene = camera.getScene();
  // Shaders compile while files load. The second wait covers the materials that loaded last.
  await Promise.all([terrain.whenSettled(), scene.whenReadyAsync()]);
  await scene.whenReadyAsync();
  if (!('map' in shotCamera))
    camera.minZ = getNearPlaneMetres(shotCamera.position[1] - (terrain.heightAt(x, z) ?? SEA_LEVEL_METRES));
}
