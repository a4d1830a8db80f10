/**
 * What the air and the game's camera do to the light of the ground, in our own model. In order, in linear light: a gain
 * for each channel, haze by distance, a vignette, and a monotonic tone curve.
 */
import { createBlankRaster, type Raster } from '../codecs/raster.ts';
import { encodeSrgbByte, LINEAR_BY_SRGB_BYTE } from '../image/srgb.ts';
import type { Size } from './projection.ts';

export interface ColourGrade {
  readonly gains: readonly number[];
  /** The transmittance is `exp(-hazeDensity * (distance / hazeMetres) ^ hazePower)`. */
  readonly hazeDensity: number;
  readonly hazeMetres: number;
  readonly hazePower: number;
  readonly hazeColour: readonly number[];
  /** The corners keep `exp(-vignette)` of their light. */
  readonly vignette: number;
  /** The tone curve's exponent about middle grey, and the strength of its highlight roll-off. 1 and 0 change nothing. */
  readonly contrast: number;
  readonly shoulder: number;
}

const MIDDLE_GREY = 0.18;
const [TONE_TABLE_SIZE, MAX_LIGHT] = [8192, 8];

export function getTransmittance(
  { hazeDensity, hazeMetres, hazePower }: ColourGrade,
  metres: number,
): number {
  return Math.exp(-hazeDensity * (metres / hazeMetres) ** hazePower);
}

export function applyToneCurve({ contrast, shoulder }: ColourGrade, light: number): number {
  const value = MIDDLE_GREY * (Math.max(light, 0) / MIDDLE_GREY) ** contrast;
  return value / (1 + shoulder * value);
}

/** Returns a pixel's squared distance from the image's centre, which is 1 at a corner. */
export function getRadiusSquared([width, height]: Size, pixel: number): number {
  const x = 2 * (pixel % width) + 1 - width;
  const y = 2 * Math.floor(pixel / width) + 1 - height;
  return (x * x + y * y) / (width * width + height * height);
}

/**
 * @param exposure The exposure that `image` was rendered with.
 * @param distances Each pixel's distance in metres.
 */
export function applyColourGrade(
  image: Raster,
  exposure: number,
  distances: Float32Array,
  grade: ColourGrade,
): Raster {
  const { gains, hazeColour, vignette } = grade;
  const size = [image.width, image.height] as const;
  const byteByRoot = Uint8Array.from({ length: TONE_TABLE_SIZE + 1 }, (_, index) =>
    encodeSrgbByte(applyToneCurve(grade, MAX_LIGHT * (index / TONE_TABLE_SIZE) ** 2)),
  );
  const graded = createBlankRaster('rgba8', ...size);
  graded.data.fill(255);
  for (let pixel = 0; pixel < distances.length; pixel++) {
    const transmittance = getTransmittance(grade, distances[pixel]);
    const scale = Math.exp(-vignette * getRadiusSquared(size, pixel)) / MAX_LIGHT;
    for (let channel = 0, offset = 4 * pixel; channel < 3; channel++, offset++) {
      const light = (gains[channel] * LINEAR_BY_SRGB_BYTE[image.data[offset]]) / exposure;
      const hazed = transmittance * light + (1 - transmittance) * hazeColour[channel];
      graded.data[offset] = byteByRoot[(TONE_TABLE_SIZE * Math.sqrt(Math.min(scale * hazed, 1)) + 0.5) | 0];
    }
  }
  return graded;
}
