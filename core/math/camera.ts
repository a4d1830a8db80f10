import type { Vec3 } from './vectors.ts';

export interface PerspectiveCamera {
  readonly position: Vec3;
  readonly target: Vec3;
  readonly verticalFovDegrees: number;
  /** A positive roll tilts the camera's up vector to its right. */
  readonly rollDegrees: number;
}

export function toRadians(angleDegrees: number): number {
  return (angleDegrees * Math.PI) / 180;
}

export function toDegrees(angleRadians: number): number {
  return (angleRadians * 180) / Math.PI;
}

/** Returns the camera's up vector in world space. Looking straight down with no roll, that is north. */
export function getCameraUp({ position, target, rollDegrees }: PerspectiveCamera): Vec3 {
  const [x, y, z] = target.map((value, axis) => value - position[axis]);
  const heading = Math.atan2(x, z);
  const pitch = Math.atan2(y, Math.hypot(x, z));
  const unrolledUp = [
    -Math.sin(pitch) * Math.sin(heading),
    Math.cos(pitch),
    -Math.sin(pitch) * Math.cos(heading),
  ];
  const [cos, sin] = [Math.cos(toRadians(rollDegrees)), Math.sin(toRadians(rollDegrees))];
  return [
    unrolledUp[0] * cos + Math.cos(heading) * sin,
    unrolledUp[1] * cos,
    unrolledUp[2] * cos - Math.sin(heading) * sin,
  ];
}

/** The unit vector toward the sun. Azimuth runs clockwise from north. */
export function getSunDirection(azimuthDegrees: number, elevationDegrees: number): Vec3 {
  const [azimuth, elevation] = [toRadians(azimuthDegrees), toRadians(elevationDegrees)];
  return [
    Math.sin(azimuth) * Math.cos(elevation),
    Math.sin(elevation),
    Math.cos(azimuth) * Math.cos(elevation),
  ];
}

/** The inverse of `getSunDirection`. */
export function getSunAngles([x, y, z]: Vec3): { sunAzimuthDegrees: number; sunElevationDegrees: number } {
  return {
    sunAzimuthDegrees: (toDegrees(Math.atan2(x, z)) + 360) % 360,
    sunElevationDegrees: toDegrees(Math.asin(y)),
  };
}
