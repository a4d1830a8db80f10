import type { Camera } from '@babylonjs/core/Cameras/camera.js';
import { Frustum } from '@babylonjs/core/Maths/math.frustum.js';
import { Matrix, Vector3 } from '@babylonjs/core/Maths/math.vector.js';
import type { TransformNode } from '@babylonjs/core/Meshes/transformNode.js';
import { toRadians } from '../../core/math/camera.ts';
import type { CameraView } from '../../core/streaming/patches/plan.ts';

/** The reference camera: 50 degrees from top to bottom, over 720 pixels. */
const REFERENCE_HALF_HEIGHT = Math.tan(toRadians(25));
const REFERENCE_PIXEL_SIZE = REFERENCE_HALF_HEIGHT / 360;

export interface KeyedCameraView extends CameraView {
  /** Equal for equal views. */
  readonly key: string;
}

/** Converts a camera to game metres, however `root` has been moved, turned or scaled. */
export function getCameraView(camera: Camera, root: TransformNode): KeyedCameraView {
  const rootToWorld = root.computeWorldMatrix(true);
  // This brings `globalPosition` up to date.
  const toView = rootToWorld.multiply(camera.getViewMatrix());
  const position = Vector3.TransformCoordinates(camera.globalPosition, Matrix.Invert(rootToWorld)).asArray();
  const scales = root.absoluteScaling.asArray().map(Math.abs);

  const engine = camera.getEngine();
  const projection = camera.getProjectionMatrix();
  // The image's half-extents: in world units, or with perspective, per unit of depth.
  const [halfWidth, halfHeight] = [projection.m[0], projection.m[5]].map((scale) => 1 / Math.abs(scale));
  const pixelSize =
    Math.min(
      (2 * halfWidth) / (engine.getRenderWidth() * camera.viewport.width),
      (2 * halfHeight) / (engine.getRenderHeight() * camera.viewport.height),
    ) / Math.max(...scales);

  // Only the four side planes, since a host may set the near and far planes by what has been loaded.
  const sidePlanes = Frustum.GetPlanes(toView.multiply(projection)).slice(2);
  const view = {
    position,
    key: [pixelSize, ...sidePlanes.flatMap((plane) => plane.asArray())].join(),
    isBoxVisible: (({ min, max }) =>
      sidePlanes.every(
        ({ normal: { x, y, z }, d }) =>
          x * (x > 0 ? max : min)[0] + y * (y > 0 ? max : min)[1] + z * (z > 0 ? max : min)[2] + d >= 0,
      )) satisfies CameraView['isBoxVisible'],
  };
  if (projection.m[11] === 0) {
    const referenceDistance = Math.min(
      (2 * Math.max(halfWidth, halfHeight)) / Math.max(...scales),
      pixelSize / REFERENCE_PIXEL_SIZE,
    );
    return { ...view, getMinPixelMetres: () => pixelSize, getReferenceDistance: () => referenceDistance };
  }
  // Pixels in the corners span the smallest angle.
  const pixelSizePerMetre = (pixelSize * Math.min(...scales)) / (1 + halfWidth ** 2 + halfHeight ** 2);
  const zoom = Math.min(halfHeight / REFERENCE_HALF_HEIGHT, 1);
  return {
    ...view,
    getMinPixelMetres: (distance) => distance * pixelSizePerMetre,
    getReferenceDistance: (distance) => distance * zoom,
  };
}
