/**
 * Decodes a depth image. Red, green and blue form a 24-bit integer: bit 0 marks water, and the other bits hold the
 * logarithm of the depth along the camera's axis. The sky is 0.
 */

export const DEPTH_STEPS_PER_OCTAVE = 2 ** 15;
export const MIN_DEPTH_METRES = 1 / 64;

/** Returns the depth in metres, or `undefined` for the sky. */
export function decodeDepth(rgba: ArrayLike<number>, pixelIndex: number): number | undefined {
  const steps =
    (rgba[4 * pixelIndex] << 15) | (rgba[4 * pixelIndex + 1] << 7) | (rgba[4 * pixelIndex + 2] >> 1);
  return steps === 0 ? undefined : MIN_DEPTH_METRES * 2 ** (steps / DEPTH_STEPS_PER_OCTAVE);
}

export function isWaterPixel(rgba: ArrayLike<number>, pixelIndex: number): boolean {
  return (rgba[4 * pixelIndex + 2] & 1) === 1;
}
