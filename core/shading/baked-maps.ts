/** The far-field formula's results as ordinary images, over the same ground as the maps they come from. */
import { createBlankRaster, type Raster } from '../codecs/raster.ts';
import { createRowSampler, type SampleFrame } from '../image/filtering.ts';
import { encodeSrgbByte } from '../image/srgb.ts';
import type { Sample, Swatch } from '../image/swatch.ts';
import type { Vec3 } from '../math/vectors.ts';
import { getLinearAlbedo, getRoughness, getWorldNormal } from './far-field.ts';

/** Each map's samples at one texel's centre. They are overwritten for the next. */
type Samples = readonly [first: Sample, second: Sample];

/** Returns an opaque image. `getValue` is called with each texel's index, and `toByte` encodes its result. */
function bakeImage(
  frame: SampleFrame,
  swatches: readonly Swatch[],
  toByte: (value: number) => number,
  getValue: (samples: Samples, texel: number) => Vec3,
): Raster {
  const { width, height } = frame;
  const baked = createBlankRaster('rgba8', width, height);
  const { data } = baked;
  const samplers = swatches.map((swatch) => createRowSampler(swatch, frame));
  const [firstSample, secondSample] = [new Float64Array(4), new Float64Array(4)];
  const samples = [firstSample, secondSample] as unknown as Samples;
  for (let row = 0, texel = 0; row < height; row++) {
    const [first, second = first] = samplers.map((sampler) => sampler(row));
    for (let column = 0; column < width; column++, texel++) {
      for (let channel = 0; channel < 4; channel++) {
        firstSample[channel] = first[4 * column + channel];
        secondSample[channel] = second[4 * column + channel];
      }
      const value = getValue(samples, texel);
      data[4 * texel] = toByte(value[0]);
      data[4 * texel + 1] = toByte(value[1]);
      data[4 * texel + 2] = toByte(value[2]);
      data[4 * texel + 3] = 255;
    }
  }
  return baked;
}

/** In sRGB, after `shade` if there is one. By default it is the mainmap's grid, texel for texel. */
export function bakeAlbedo(
  mainmap: Swatch,
  submap: Swatch,
  frame: SampleFrame = mainmap,
  shade?: (albedo: Vec3, texel: number) => Vec3,
): Raster {
  return bakeImage(frame, [mainmap, submap], encodeSrgbByte, (samples, texel) => {
    const albedo = getLinearAlbedo(samples[0], samples[1]);
    return shade ? shade(albedo, texel) : albedo;
  });
}

/** As n / 2 + 0.5, after `transform` has converted it from game axes into the caller's. */
export function bakeNormal(mainmap: Swatch, transform: (normal: Vec3, texel: number) => Vec3): Raster {
  const toByte = (value: number): number => Math.min(128 + 127.5 * value, 255);
  return bakeImage(mainmap, [mainmap], toByte, (samples, texel) =>
    transform(getWorldNormal(samples[0]), texel),
  );
}

/** Plain grey. */
export function bakeRoughness(gloss: Swatch, frame: SampleFrame = gloss): Raster {
  return bakeImage(
    frame,
    [gloss],
    (value) => 255 * value + 0.5,
    (samples) => {
      const grey = getRoughness(samples[0]);
      return [grey, grey, grey];
    },
  );
}
