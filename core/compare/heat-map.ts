import { createBlankRaster, type Raster } from '../codecs/raster.ts';
import type { Size } from './projection.ts';

/** Our choice: a ramp from error 0 to error 1, with monotonically increasing lightness. */
export const HEAT_COLOURS = ['#05030f', '#451a78', '#b5366f', '#f8833c', '#fdf6b2'];
/** Unscored pixels are hatched in these two greys. */
const HATCH_COLOURS = [0xff464646, 0xff565656];

export function drawHeatMap(errors: Float32Array, scored: Uint8Array, [width, height]: Size): Raster {
  const rampColours = HEAT_COLOURS.map((colour) => Uint8Array.fromHex(`${colour.slice(1)}ff`));
  const ramp = new Uint8Array(4 * 256).map((_, byteOffset) => {
    const position = ((byteOffset >> 2) / 255.001) * (rampColours.length - 1);
    const [lower, upper] = [
      rampColours[Math.floor(position)][byteOffset & 3],
      rampColours[Math.floor(position) + 1][byteOffset & 3],
    ];
    return Math.round(lower + (upper - lower) * (position % 1));
  });
  const image = createBlankRaster('rgba8', width, height);
  const [colours, pixels] = [ramp, image.data].map(({ buffer }) => new Uint32Array(buffer));
  for (let y = 0, index = 0; y < height; y++)
    for (let x = 0; x < width; x++, index++)
      pixels[index] = scored[index]
        ? colours[(255 * errors[index] + 0.5) | 0]
        : HATCH_COLOURS[((x + y) >> 3) & 1];
  return image;
}
