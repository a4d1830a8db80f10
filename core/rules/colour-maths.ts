/** The colour formulas of rules. Colours are linear sRGB. */
import { differenceCiede2000, modeLab65, modeRgb, useMode } from 'culori/fn';
import type { Rule } from '../documents/rule-file.ts';
import { toRadians } from '../math/camera.ts';
import type { ColourTable } from './colour-table.ts';

const LUMINANCE_WEIGHTS = [0.2126, 0.7152, 0.0722];
/** Our choice: steps of 8/255, between which CIEDE2000 is close to linear. */
const DISTANCE_TABLE_SIZE = 33;

// biome-ignore lint/correctness/useHookAtTopLevel: `useMode` is a culori function, not a React hook
for (const mode of [modeRgb, modeLab65]) useMode(mode);

export function parseSrgbHex(hex: string): Uint8Array {
  return Uint8Array.fromHex(hex.slice(1));
}

/**
 * Returns a row-major 3 x 3 matrix. Hue turns about the grey axis, from red towards green, and both it and saturation
 * keep the luminance. Being linear, the adjustment commutes with filtering, so every tier agrees.
 */
export function getAdjustmentMatrix({
  hueDegrees = 0,
  saturation = 1,
  exposureStops = 0,
}: NonNullable<Rule['apply']['adjust']>): number[] {
  const [cosine, sine] = [Math.cos(toRadians(hueDegrees)), Math.sin(toRadians(hueDegrees)) / Math.sqrt(3)];
  // Rodrigues' formula about (1, 1, 1), less its grey term, which the luminance correction replaces.
  const getRotation = (row: number, column: number): number => [cosine, -sine, sine][(column - row + 3) % 3];
  return Array.from({ length: 9 }, (_, index) => {
    const [row, column] = [Math.floor(index / 3), index % 3];
    const rotatedLuminance = LUMINANCE_WEIGHTS.reduce(
      (sum, weight, k) => sum + weight * getRotation(k, column),
      0,
    );
    return (
      2 ** exposureStops *
      (LUMINANCE_WEIGHTS[column] + saturation * (getRotation(row, column) - rotatedLuminance))
    );
  });
}

/** Tabulates the CIEDE2000 from `hex` to every sRGB colour, since the formula is too slow to run for each texel. */
export function createDistanceTable(hex: string): ColourTable {
  const size = DISTANCE_TABLE_SIZE;
  const getDifference = differenceCiede2000();
  const [r, g, b] = Array.from(parseSrgbHex(hex), (byte) => byte / 255);
  const getLevel = (index: number): number => (Math.floor(index) % size) / (size - 1);
  const values = new Float32Array(size ** 3).map((_, index) =>
    getDifference(
      { mode: 'rgb', r, g, b },
      { mode: 'rgb', r: getLevel(index), g: getLevel(index / size), b: getLevel(index / size ** 2) },
    ),
  );
  return { size, channelCount: 1, values };
}
