/** A square, tiling image with heights, and the operations that ground layers are drawn with. */
import { createBlankRaster, type Raster } from '../../core/codecs/raster.ts';
import { encodeSrgbByte } from '../../core/image/srgb.ts';
import { saturate } from '../../core/math/vectors.ts';
import { hashIntegers, smoothstep } from './noise.ts';
import type { LinearColour } from './paint.ts';

/** Lengths are in texels, and angles in radians from east towards north. */
export interface Shape {
  readonly x: number;
  readonly y: number;
  readonly angle: number;
  readonly length: number;
  readonly width: number;
  readonly colour: LinearColour;
  readonly brightness: number;
  /** Its height at the root or rim, and how far it rises above that. */
  readonly base: number;
  readonly rise: number;
}

export class LayerImage {
  /** A power of two. */
  readonly width: number;
  /** Linear red, green and blue, then the height. Row 0 is the southmost. */
  readonly data: Float32Array;

  constructor(width: number) {
    this.width = width;
    this.data = new Float32Array(4 * width * width);
  }

  /** Wraps the integer coordinates `x` and `y`. */
  getOffset(x: number, y: number): number {
    return 4 * ((y & (this.width - 1)) * this.width + (x & (this.width - 1)));
  }

  /** Has no effect where the image is already higher than `height`. */
  drawTexel(x: number, y: number, colour: LinearColour, brightness: number, height: number): void {
    const { data } = this;
    const offset = this.getOffset(x, y);
    if (height < data[offset + 3]) return;
    data[offset] = colour[0] * brightness;
    data[offset + 1] = colour[1] * brightness;
    data[offset + 2] = colour[2] * brightness;
    data[offset + 3] = height;
  }

  /** Draws a tapering blade that turns by `bend` radians, and is darker at its root. */
  drawBlade({ x, y, angle, length, width, colour, brightness, base, rise }: Shape, bend: number): void {
    let dx = Math.cos(angle);
    let dy = Math.sin(angle);
    const turn = bend / length;
    for (let step = 0; step < length; step++) {
      const t = step / length;
      const radius = 0.5 * width * (1 - t * t);
      for (let lateralOffset = -radius; lateralOffset <= radius; lateralOffset += 0.8) {
        const shade = brightness * (0.55 + 0.6 * t) * (lateralOffset < 0 ? 0.85 : 1.15);
        this.drawTexel(
          Math.round(x - lateralOffset * dy),
          Math.round(y + lateralOffset * dx),
          colour,
          shade,
          base + rise * t,
        );
      }
      x += dx;
      y += dy;
      dx -= turn * dy;
      dy += turn * dx;
    }
  }

  /** Draws an elliptical dome, lit from the east by `relief`, from 0 to 1. */
  drawDome({ x, y, angle, length, width, colour, brightness, base, rise }: Shape, relief: number): void {
    const cos = Math.cos(angle);
    const sin = Math.sin(angle);
    const radius = Math.max(length, width) / 2;
    for (let row = Math.ceil(y - radius); row <= y + radius; row++) {
      for (let column = Math.ceil(x - radius); column <= x + radius; column++) {
        const u = (2 * ((column - x) * cos + (row - y) * sin)) / length;
        const v = (2 * ((row - y) * cos - (column - x) * sin)) / width;
        if (u * u + v * v >= 1) continue;
        const elevation = Math.sqrt(1 - u * u - v * v);
        const shade = 1 + relief * (0.6 * (elevation - 0.7) + (0.5 * (column - x)) / radius);
        this.drawTexel(column, row, colour, brightness * shade, base + rise * elevation);
      }
    }
  }

  /** Darkens texels that have higher ones to the east. Layers have no normal maps, so relief is in the colour. */
  bakeShadows(strength: number): void {
    const { data, width } = this;
    for (let y = 0, offset = 0; y < width; y++) {
      for (let x = 0; x < width; x++, offset += 4) {
        const occluder = Math.max(
          data[this.getOffset(x + 2, y) + 3],
          data[this.getOffset(x + 5, y - 1) + 3] - 0.1,
        );
        const light = 1 - strength * saturate(3 * (occluder - data[offset + 3]));
        for (let channel = 0; channel < 3; channel++) data[offset + channel] *= light;
      }
    }
  }

  /** Returns the next mip. */
  halve(): LayerImage {
    const half = new LayerImage(this.width / 2);
    const { data } = this;
    const stride = 4 * this.width;
    for (let y = 0, target = 0; y < half.width; y++) {
      for (let x = 0; x < half.width; x++) {
        for (let source = 2 * y * stride + 8 * x, end = source + 4; source < end; source++)
          half.data[target++] =
            (data[source] + data[source + 4] + data[source + stride] + data[source + stride + 4]) / 4;
      }
    }
    return half;
  }

  clone(): LayerImage {
    const copy = new LayerImage(this.width);
    copy.data.set(this.data);
    return copy;
  }

  /**
   * Fills a larger tiling image with randomly offset patches of this one, so that this one's repeat does not show.
   * Offsets along x are multiples of `patchWidth`, which keeps drill rows aligned.
   */
  scatterPatches(width: number, patchWidth: number): LayerImage {
    const image = new LayerImage(width);
    const patchMask = width / patchWidth - 1;
    // Displacing the patches' edges hides their grid.
    const displacements = createTilingNoise(width, patchWidth / 2, 2, patchWidth);
    for (let y = 0, target = 0; y < width; y++) {
      for (let x = 0; x < width; x++) {
        const displacement = displacements[y * width + x];
        const column = Math.floor(x / patchWidth + 0.6 * displacement) & patchMask;
        const row = Math.floor(y / patchWidth + 0.6 * displacement + hashIntegers(column, 0)) & patchMask;
        const offset = Math.floor(2 ** 24 * hashIntegers(column, row + 1));
        const source = this.getOffset(x + patchWidth * (offset >> 12), y + offset);
        for (let channel = 0; channel < 4; channel++) image.data[target++] = this.data[source + channel];
      }
    }
    return image;
  }

  getMeans(): number[] {
    const { data } = this;
    let [red, green, blue, height] = [0, 0, 0, 0];
    for (let offset = 0; offset < data.length; offset += 4) {
      red += data[offset];
      green += data[offset + 1];
      blue += data[offset + 2];
      height += data[offset + 3];
    }
    return [red, green, blue, height].map((sum) => sum / this.width ** 2);
  }

  /** Scales each channel so that the mean colour is `mean`, and centres the heights on one half. */
  toRecord(mean: LinearColour, heightContrast: number): Raster {
    const means = this.getMeans();
    const [red, green, blue] = mean.map((value, channel) => value / means[channel]);
    const record = createBlankRaster('rgba8', this.width, this.width);
    const { data } = this;
    for (let offset = 0; offset < data.length; offset += 4) {
      record.data[offset] = encodeSrgbByte(data[offset] * red);
      record.data[offset + 1] = encodeSrgbByte(data[offset + 1] * green);
      record.data[offset + 2] = encodeSrgbByte(data[offset + 2] * blue);
      record.data[offset + 3] = 255 * saturate(0.5 + heightContrast * (data[offset + 3] - means[3]));
    }
    return record;
  }
}

/** Returns `width` x `width` tiling value noise, from about -1 to 1, whose longest period is `period` texels. */
export function createTilingNoise(
  width: number,
  period: number,
  octaveCount: number,
  seed: number,
): Float32Array {
  const noise = new Float32Array(width * width);
  const row = new Float32Array(width + 1);
  for (let octave = 0; octave < octaveCount && period >> octave >= 1; octave++) {
    const spacing = period >> octave;
    const count = width / spacing;
    const amplitude = 1.3 * 0.7 ** octave;
    const lattice = new Float32Array(count * count).map(
      (_, index) => hashIntegers(seed + 97 * octave, index) - 0.5,
    );
    const fades = new Float32Array(spacing).map((_, index) => smoothstep(0, spacing, index));
    // Each octave is shifted, so that their lattices do not line up.
    const shift = Math.floor(width * hashIntegers(seed, -octave));
    for (let y = 0; y < width; y++) {
      const south = Math.floor(y / spacing) * count;
      const north = (south + count) % lattice.length;
      for (let column = 0; column <= count; column++) {
        const start = lattice[south + (column & (count - 1))];
        row[column] =
          amplitude * (start + fades[y % spacing] * (lattice[north + (column & (count - 1))] - start));
      }
      const offset = ((y + shift) & (width - 1)) * width;
      for (let column = 0, x = shift; column < count; column++) {
        for (let index = 0; index < spacing; index++, x++)
          noise[offset + (x & (width - 1))] += row[column] + fades[index] * (row[column + 1] - row[column]);
      }
    }
  }
  return noise;
}
