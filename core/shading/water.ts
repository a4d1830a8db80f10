/** The game's water colour. `materials/` holds the one other copy, in GLSL. */
import type { Geometry } from '../math/geometry.ts';
import type { Vec3 } from '../math/vectors.ts';

/** Lengths are metres, and colours linear. */
export interface WaterOptics {
  /** K: how fast each channel of the bed fades. */
  readonly extinction: Vec3;
  /** Sigma: how fast the water's own colour takes over. */
  readonly scattering: number;
  /** S: the water's own colour. */
  readonly inScatter: Vec3;
  /** P: how much of its brightness the bed keeps when wet. */
  readonly porosity: number;
}

/** Observed, in summer. The game keeps them in a file whose layout is unknown, so they serve all year. */
export const SEA: WaterOptics = {
  extinction: [1, 0, 0],
  scattering: 0.1,
  inScatter: [0.01, 0.02, 0.03],
  porosity: 0.6,
};

/** Observed in a summer rice field. It serves for inland water whose material cannot be read. */
export const INLAND_WATER: WaterOptics = {
  extinction: [2.057, 1.204, 1.204],
  scattering: 0.025,
  inScatter: [0.0203, 0.0307, 0.0262],
  porosity: 1,
};

/** Observed: the fraction of light that the surface reflects, seen from straight above. */
export const NORMAL_INCIDENCE_REFLECTANCE = 0.02;
/** Our choice: the colour that it reflects, which grows toward the horizon by Schlick's rule. */
export const REFLECTED_SKY: Vec3 = [0.24, 0.4, 0.6];
/** Our choice for water with no ground under it. */
const FALLBACK_DEPTH_METRES = 500;
/** Keeps the path through the water finite at the horizon. */
export const MIN_COSINE = 0.01;

/**
 * @param bottom The far-field albedo at the same X and Z.
 * @param cosine Of the angle between the line of sight and the vertical.
 */
export function getWaterColour(optics: WaterOptics, bottom: Vec3, depthMetres: number, cosine = 1): Vec3 {
  const verticalPath = Math.max(depthMetres, 0);
  const viewPath = verticalPath / Math.max(cosine, MIN_COSINE);
  const transmittance = Math.exp(-optics.scattering * viewPath);
  const reflectance = NORMAL_INCIDENCE_REFLECTANCE + (1 - NORMAL_INCIDENCE_REFLECTANCE) * (1 - cosine) ** 5;
  const shadeChannel = (channel: number): number => {
    const bed =
      Math.exp(-optics.extinction[channel] * (viewPath + verticalPath)) * optics.porosity * bottom[channel];
    return (
      (1 - reflectance) * (transmittance * bed + (1 - transmittance) * optics.inScatter[channel]) +
      reflectance * REFLECTED_SKY[channel]
    );
  };
  return [shadeChannel(0), shadeChannel(1), shadeChannel(2)];
}

/** Observed: the sea's vertices hold their own depth. */
export function getFallbackDepth({ uvs }: Geometry, vertex: number): number {
  return uvs?.[2 * vertex] ?? FALLBACK_DEPTH_METRES;
}

/** Our choice, for the sun's glint. */
export const WATER_ROUGHNESS = 0.3;
