/** Images of local contrast in log-opponent colour, which exposure, white balance and a vignette barely change. */
import type { Raster } from '../../codecs/raster.ts';
import type { Size } from '../projection.ts';

export const CHANNEL_COUNT = 3;

export interface FeatureImage {
  readonly width: number;
  readonly height: number;
  /** Interleaved: luminance, red minus green, and blue minus yellow. */
  readonly data: Float32Array;
}

/** Our choices. The offset, in sRGB bytes, limits the noise of dark pixels. Chroma is weighted up, as shading does not change it. */
const [BLACK_OFFSET, CHROMA_WEIGHT] = [16, 2];
/** Contrast below this, in log units, is treated as noise and is not amplified. */
const NOISE_CONTRAST = 0.025;

/** Box-filters an RGBA image to `size`. A pixel is excluded, and becomes NaN, if `mask` is 0 anywhere within it. */
export function createFeatureImage(image: Raster, [width, height]: Size, mask?: Uint8Array): FeatureImage {
  const data = new Float32Array(CHANNEL_COUNT * width * height);
  const [scaleX, scaleY] = [image.width / width, image.height / height];
  const source = image.data;
  for (let row = 0, offset = 0; row < height; row++) {
    const top = row * scaleY;
    const bottom = Math.min(top + scaleY, image.height);
    for (let column = 0; column < width; column++, offset += CHANNEL_COUNT) {
      const left = column * scaleX;
      const right = Math.min(left + scaleX, image.width);
      let red = 0,
        green = 0,
        blue = 0;
      for (let y = top | 0; y < bottom; y++) {
        const rowWeight = (Math.min(y + 1, bottom) - Math.max(y, top)) / (scaleX * scaleY);
        for (let x = left | 0; x < right; x++) {
          const index = y * image.width + x;
          const weight =
            mask?.[index] === 0 ? Number.NaN : rowWeight * (Math.min(x + 1, right) - Math.max(x, left));
          red += weight * source[4 * index];
          green += weight * source[4 * index + 1];
          blue += weight * source[4 * index + 2];
        }
      }
      red = Math.log(red + BLACK_OFFSET);
      green = Math.log(green + BLACK_OFFSET);
      blue = Math.log(blue + BLACK_OFFSET);
      data[offset] = (red + green + blue) / 3;
      data[offset + 1] = CHROMA_WEIGHT * (red - green);
      data[offset + 2] = (CHROMA_WEIGHT / 2) * (blue - (red + green) / 2);
    }
  }
  return { width, height, data };
}

/** Returns the mean of the square of `radius` around each value, ignoring NaN. */
function blurValues(values: Float32Array, width: number, height: number, radius: number): Float32Array {
  const channelCount = values.length / (width * height);
  const blurLines = (source: Float32Array, length: number, stride: number): Float32Array => {
    const blurred = new Float32Array(source.length);
    for (let block = 0; block < source.length; block += length * stride) {
      for (let start = block; start < block + stride; start++) {
        for (let position = -radius, sum = 0, count = 0; position < length; position++) {
          const entering =
            position + radius < length ? source[start + (position + radius) * stride] : Number.NaN;
          const leaving = position > radius ? source[start + (position - radius - 1) * stride] : Number.NaN;
          if (!Number.isNaN(entering)) {
            sum += entering;
            count++;
          }
          if (!Number.isNaN(leaving)) {
            sum -= leaving;
            count--;
          }
          if (position >= 0) blurred[start + position * stride] = count > 0 ? sum / count : Number.NaN;
        }
      }
    }
    return blurred;
  };
  return blurLines(blurLines(values, width, channelCount), height, channelCount * width);
}

/** Subtracts the local mean within `radius` pixels, and divides by the local contrast. Excluded pixels become 0. */
export function normaliseContrast({ width, height, data }: FeatureImage, radius: number): FeatureImage {
  const contrast = blurValues(data, width, height, radius);
  const energies = new Float32Array(width * height);
  for (let pixel = 0, offset = 0; pixel < energies.length; pixel++) {
    for (let channel = 0; channel < CHANNEL_COUNT; channel++, offset++) {
      contrast[offset] = data[offset] - contrast[offset] || 0;
      energies[pixel] += contrast[offset] * contrast[offset];
    }
  }
  const meanEnergies = blurValues(energies, width, height, radius);
  for (let pixel = 0, offset = 0; pixel < energies.length; pixel++) {
    const scale = 1 / Math.sqrt(meanEnergies[pixel] + NOISE_CONTRAST ** 2);
    for (let channel = 0; channel < CHANNEL_COUNT; channel++, offset++) contrast[offset] *= scale;
  }
  return { width, height, data: contrast };
}
