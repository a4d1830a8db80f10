/** The lights that shots are drawn under. Our choice: with the sun at 45 degrees, level ground comes out at about its albedo. */
import { toRadians } from '../math/camera.ts';
import { saturate, type Vec3 } from '../math/vectors.ts';

export const SUN = { intensity: 3, colour: [1, 0.96, 0.9] } as const;
export const SKY_LIGHT = { intensity: 0.4, above: [0.8, 0.9, 1], below: [0.25, 0.25, 0.2] } as const;

export interface Daylight {
  /** Linear. It replaces `SUN.colour`. */
  readonly sunColour: Vec3;
  /** It replaces `SKY_LIGHT.above`. */
  readonly skyColour: Vec3;
  /** 0 with the sun above `DUSK_ELEVATION_DEGREES`, and 1 with it on the horizon. */
  readonly dusk: number;
}

const REFERENCE_ELEVATION_DEGREES = 45;
const DUSK_ELEVATION_DEGREES = 20;
/** Our choices: the extinction of clear air per air mass, and the light of the sky at sunset. */
const EXTINCTION = [0.04, 0.085, 0.17];
const DUSK_SKY_COLOUR = [0.62, 0.55, 0.62];

/** Kasten and Young's formula. */
function getAirMass(elevationDegrees: number): number {
  return 1 / (Math.sin(toRadians(elevationDegrees)) + 0.50572 * (elevationDegrees + 6.07995) ** -1.6364);
}

/** A sun below 45 degrees is dimmer and redder. */
export function getDaylight(sunElevationDegrees: number): Daylight {
  const elevation = Math.min(Math.max(sunElevationDegrees, 0), REFERENCE_ELEVATION_DEGREES);
  const extraAirMass = getAirMass(elevation) - getAirMass(REFERENCE_ELEVATION_DEGREES);
  const dusk = (1 - saturate(elevation / DUSK_ELEVATION_DEGREES)) ** 2;
  const mapChannels = (getValue: (channel: number) => number): Vec3 => [
    getValue(0),
    getValue(1),
    getValue(2),
  ];
  return {
    sunColour: mapChannels(
      (channel) =>
        saturate(sunElevationDegrees + 1) *
        SUN.colour[channel] *
        Math.exp(-EXTINCTION[channel] * extraAirMass),
    ),
    skyColour: mapChannels(
      (channel) => (1 - dusk) * SKY_LIGHT.above[channel] + dusk * DUSK_SKY_COLOUR[channel],
    ),
    dusk,
  };
}

/** Our choice: ground within this distance of the camera casts shadows. */
export const SHADOW_RADIUS_METRES = 3000;
