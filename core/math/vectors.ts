export const dot = (a: Vec3, b: Vec3): number => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
export const scaleVector = (a: Vec3, factor: number): Vec3 => [a[0] * factor, a[1] * factor, a[2] * factor];
/** `a` plus a multiple of `b`. */
export const addScaled = (a: Vec3, b: Vec3, factor = 1): Vec3 => [
  a[0] + factor * b[0],
  a[1] + factor * b[1],
  a[2] + factor * b[2],
];
export const normaliseVector = (a: Vec3): Vec3 => scaleVector(a, 1 / Math.hypot(...a));
export const cross = (a: Vec3, b: Vec3): Vec3 => [
  a[1] * b[2] - a[2] * b[1],
  a[2] * b[0] - a[0] * b[2],
  a[0] * b[1] - a[1] * b[0],
];

export type Vec3 = readonly [number, number, number];

export function saturate(value: number): number {
  return Math.min(Math.max(value, 0), 1);
}

/** A point on the map. */
export type XZ = readonly [x: number, z: number];
