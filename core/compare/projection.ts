/** Converts between world positions and a shot's pixel coordinates, whose origin is the image's top left corner. */
import type { Shot } from '../documents/shot-file.ts';
import { getCameraUp, type PerspectiveCamera, toRadians } from '../math/camera.ts';
import { addScaled, cross, dot, normaliseVector, type Vec3 } from '../math/vectors.ts';

export type Pixel = readonly [x: number, y: number];
export type Size = readonly [width: number, height: number];

/** The height of a map camera: above all ground, and distant enough that specular highlights are nearly orthographic. */
export const MAP_HEIGHT_METRES = 20_000;

export function getCameraBasis(camera: PerspectiveCamera, [, height]: Size) {
  const forward = normaliseVector(addScaled(camera.target, camera.position, -1));
  const up = getCameraUp(camera);
  return {
    forward,
    up,
    right: cross(up, forward),
    focalPixels: height / 2 / Math.tan(toRadians(camera.verticalFovDegrees) / 2),
  };
}

/** Returns `undefined` if `point` is behind the camera. */
export function projectToPixel(camera: PerspectiveCamera, size: Size, point: Vec3): Pixel | undefined {
  const { forward, up, right, focalPixels } = getCameraBasis(camera, size);
  const offset = addScaled(point, camera.position, -1);
  const scale = focalPixels / dot(offset, forward);
  return scale > 0
    ? [size[0] / 2 + scale * dot(offset, right), size[1] / 2 - scale * dot(offset, up)]
    : undefined;
}

/** Returns a function that maps a pixel, and a depth along the camera's axis, to a world position. */
export function createUnprojector(
  camera: Shot['camera'],
  size: Size,
): (x: number, y: number, depth: number) => Vec3 {
  const [width, height] = size;
  if ('map' in camera) {
    const [x0, z0, x1, z1] = camera.map;
    return (x, y, depth) => [
      Math.min(x0, x1) + (x / width) * Math.abs(x1 - x0),
      MAP_HEIGHT_METRES - depth,
      Math.max(z0, z1) - (y / height) * Math.abs(z1 - z0),
    ];
  }
  const { forward, up, right, focalPixels } = getCameraBasis(camera, size);
  const [px, py, pz] = camera.position;
  return (x, y, depth) => {
    const viewX = (x - width / 2) / focalPixels;
    const viewY = (height / 2 - y) / focalPixels;
    return [
      px + depth * (forward[0] + viewX * right[0] + viewY * up[0]),
      py + depth * (forward[1] + viewX * right[1] + viewY * up[1]),
      pz + depth * (forward[2] + viewX * right[2] + viewY * up[2]),
    ];
  };
}
