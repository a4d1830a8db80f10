/** Predicts the terrain's shadows on the CPU, for any sun, so that the lighting fit need not render each trial. */
import type { Vec3, XZ } from '../math/vectors.ts';
import { SHADOW_RADIUS_METRES } from '../shading/daylight.ts';
import { floorMod } from '../shading/weight-spans.ts';

/** Ground heights on a square of points about `centre`. They are closer together near it, and `null` where there is no ground. */
export interface HeightGrid {
  readonly centre: XZ;
  readonly heights: readonly (number | null)[];
}

/** Our choices. The grid's step grows from about 1 m at its centre to 100 m at its edge. */
const HALF_SIZE = 64;
const SIZE = 2 * HALF_SIZE + 1;
const AZIMUTH_COUNT = 48;
const RAY_DISTANCES_METRES = Array.from({ length: 26 }, (_, index) => 8 * 1.26 ** index);
/** The angle over which a shadow's edge fades, which also keeps the fit differentiable. */
const PENUMBRA_RADIANS = 0.04;

export function sampleHeightGrid(
  centre: XZ,
  getHeight: (x: number, z: number) => number | undefined,
): HeightGrid {
  const offsets = Array.from({ length: SIZE }, (_, index) => {
    const fraction = index / HALF_SIZE - 1;
    return fraction * Math.abs(fraction) * SHADOW_RADIUS_METRES;
  });
  return {
    centre,
    heights: offsets.flatMap((dz) => offsets.map((dx) => getHeight(centre[0] + dx, centre[1] + dz) ?? null)),
  };
}

/** Returns the elevation of the horizon, in radians, at each of `AZIMUTH_COUNT` azimuths around each of `points`. */
export function computeHorizons({ centre, heights }: HeightGrid, points: readonly Vec3[]): Float32Array[] {
  const values = Float32Array.from(heights, (height) => height ?? Number.NaN);
  const toGrid = (metres: number): number =>
    HALF_SIZE * (1 + Math.sign(metres) * Math.sqrt(Math.abs(metres) / SHADOW_RADIUS_METRES));
  const getHeight = (x: number, z: number): number => {
    const column = toGrid(x - centre[0]);
    const row = toGrid(z - centre[1]);
    if (Math.min(column, row) < 0 || Math.max(column, row) >= SIZE - 1) return Number.NaN;
    const index = (row | 0) * SIZE + (column | 0);
    const south = values[index] + (values[index + 1] - values[index]) * (column % 1);
    const north = values[index + SIZE] + (values[index + SIZE + 1] - values[index + SIZE]) * (column % 1);
    return south + (north - south) * (row % 1);
  };
  return points.map(([x, , z]) => {
    // The grid's own height, since the true one would put the point above or below a coarse grid.
    const height = getHeight(x, z);
    return new Float32Array(AZIMUTH_COUNT).map((_, index) => {
      const dx = Math.sin((2 * Math.PI * index) / AZIMUTH_COUNT);
      const dz = Math.cos((2 * Math.PI * index) / AZIMUTH_COUNT);
      let maxSlope = -1;
      for (const distance of RAY_DISTANCES_METRES) {
        const slope = (getHeight(x + dx * distance, z + dz * distance) - height) / distance;
        if (slope > maxSlope) maxSlope = slope;
      }
      return Math.atan(maxSlope);
    });
  });
}

/** Returns how much of the sun a point sees, from 0 to 1. */
export function getSunVisibility(
  horizon: Float32Array,
  azimuthRadians: number,
  elevationRadians: number,
): number {
  const position = floorMod((azimuthRadians * AZIMUTH_COUNT) / (2 * Math.PI), AZIMUTH_COUNT);
  const low = horizon[(position | 0) % AZIMUTH_COUNT];
  const horizonRadians = low + (horizon[((position | 0) + 1) % AZIMUTH_COUNT] - low) * (position % 1);
  return Math.min(Math.max(0.5 + (elevationRadians - horizonRadians) / PENUMBRA_RADIANS, 0), 1);
}
