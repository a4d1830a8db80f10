export function srgbToLinear(encoded: number): number {
  return encoded <= 0.04045 ? encoded / 12.92 : ((encoded + 0.055) / 1.055) ** 2.4;
}

export function linearToSrgb(linear: number): number {
  return linear <= 0.0031308 ? 12.92 * linear : 1.055 * linear ** (1 / 2.4) - 0.055;
}

export const LINEAR_BY_SRGB_BYTE = Float64Array.from({ length: 256 }, (_, byte) => srgbToLinear(byte / 255));

export const FRACTION_BY_BYTE = Float64Array.from({ length: 256 }, (_, byte) => byte / 255);

/** Indexed by the square root, which spaces the steps nearly as sRGB does. */
const SRGB_BYTE_BY_ROOT = Uint8Array.from({ length: 4096 }, (_, n) =>
  Math.round(255 * linearToSrgb((n / 4095) ** 2)),
);

/** Encodes by lookup table, clamping to 0 to 1. It is the exact inverse of `LINEAR_BY_SRGB_BYTE`. */
export function encodeSrgbByte(linear: number): number {
  return SRGB_BYTE_BY_ROOT[(Math.sqrt(Math.min(Math.max(linear, 0), 1)) * 4095 + 0.5) | 0];
}

/** As `#rrggbb`. */
export function formatSrgbHex(linear: readonly number[]): string {
  return `#${Uint8Array.from(linear, encodeSrgbByte).toHex()}`;
}

const TABLE_STEPS = 1024;
const createTable = (getValue: (fraction: number) => number): Float64Array =>
  Float64Array.from({ length: TABLE_STEPS + 2 }, (_, index) => getValue(index / TABLE_STEPS));
const LINEAR_BY_SRGB = createTable(srgbToLinear);
const SRGB_BY_ROOT = createTable((root) => linearToSrgb(root * root));

function interpolateTable(table: Float64Array, fraction: number): number {
  const position = fraction * TABLE_STEPS;
  const index = position | 0;
  return table[index] + (table[index + 1] - table[index]) * (position - index);
}

/** By an interpolated table, for inner loops. `encoded` must be from 0 to 1. */
export function srgbToLinearFast(encoded: number): number {
  return interpolateTable(LINEAR_BY_SRGB, encoded);
}

/** By an interpolated table, for inner loops. `linear` must not be negative, and is clamped to 1. */
export function linearToSrgbFast(linear: number): number {
  return interpolateTable(SRGB_BY_ROOT, Math.sqrt(Math.min(linear, 1)));
}
