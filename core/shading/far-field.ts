/** The ground's colour. The far-field formula is observed in the game's shaders.
 * `materials/` holds the one other copy, in GLSL. */
import type { Sample } from '../image/swatch.ts';
import { saturate, type Vec3 } from '../math/vectors.ts';

/** The gloss map's red at which the ground is fully rough. */
export const FULLY_ROUGH_GLOSS = 0.93;

export function getLinearAlbedo(mainmap: Sample, submap: Sample): Vec3 {
  const luminance = mainmap[3] * mainmap[3];
  return [submap[0] * luminance, submap[1] * luminance, submap[2] * luminance];
}

export function getWorldNormal(mainmap: Sample): Vec3 {
  const x = 2 * mainmap[0] - 1;
  const z = 2 * mainmap[1] - 1;
  return [x, Math.sqrt(saturate(1 - x * x - z * z)), z];
}

export function getRoughness(gloss: Sample): number {
  return saturate(gloss[0] / FULLY_ROUGH_GLOSS);
}

/** Our choice: the tint that changes nothing. It is sRGB's middle grey. */
export const NEUTRAL_TINT = 0.214;

/**
 * Our choice, since the game's formula is not public: a country road's tint scales its colour about middle
 * grey, by its alpha, and fades out with the last ring.
 */
export function applyRoadTint(albedo: Vec3, tint: Sample, farWeight: number): Vec3 {
  const strength = tint[3] * (1 - farWeight);
  const tintChannel = (channel: number): number =>
    saturate(albedo[channel] * (1 + strength * (tint[channel] / NEUTRAL_TINT - 1)));
  return [tintChannel(0), tintChannel(1), tintChannel(2)];
}
