/** Draws a ground layer's pattern at 256 texels per metre. Colours are relative: each layer is scaled to its mean later. */
import { createTilingNoise, LayerImage, type Shape } from './layer-image.ts';
import { createRandom } from './noise.ts';
import { type LinearColour, parseColour } from './paint.ts';

const TEXELS_PER_METRE = 256;
const TAU = 2 * Math.PI;
/** Blades that lean away from the viewer appear to stand, and the start camera faces north. */
const NORTH_LEAN = 0.55;

type Range = readonly [min: number, max: number];

/** Sizes are in texels. */
interface ScatterOptions {
  readonly perSquareMetre: number;
  /** sRGB, in hexadecimal, separated by spaces. */
  readonly colours: string;
  readonly length: Range;
  readonly base: Range;
  readonly rise: number;
  /** Shapes come in clusters of `count`, within `radius`. */
  readonly cluster?: { readonly count: number; readonly radius: number };
  /** Keeps clusters within this many texels of drill rows, which run north at every metre. */
  readonly rowHalfWidth?: number;
}

export class PatternPainter {
  readonly image: LayerImage;
  readonly #random: () => number;
  readonly #seed: number;

  constructor(width: number, seed: number) {
    this.image = new LayerImage(width);
    this.#random = createRandom(seed);
    this.#seed = seed;
  }

  /** Fills the image with noise of `period` texels and finer, plus per-texel `speckle`. */
  fill(colour: string, period: number, contrast: number, speckle: number, relief = 0.15): this {
    const { width } = this.image;
    const linear = parseColour(colour);
    const noise = createTilingNoise(width, period, 4, this.#seed);
    for (let y = 0, texel = 0; y < width; y++) {
      for (let x = 0; x < width; x++, texel++) {
        const brightness = 1 + contrast * noise[texel] + speckle * (2 * this.#random() - 1);
        this.image.drawTexel(x, y, linear, brightness, relief * (1.6 + noise[texel]));
      }
    }
    return this;
  }

  /** Varies the brightness of all that is drawn so far, at 8 texels and finer. */
  addGrain(contrast: number): this {
    const { width, data } = this.image;
    const noise = createTilingNoise(width, 8, 4, this.#seed + 5);
    for (let texel = 0; texel < noise.length; texel++)
      for (let channel = 0; channel < 3; channel++) data[4 * texel + channel] *= 1 + contrast * noise[texel];
    return this;
  }

  /** Adds ridges that run north, `period` texels apart, displaced by noise of up to `warp` periods. */
  addRidges(period: number, warp: number, contrast: number): this {
    const { width, data } = this.image;
    const noise = createTilingNoise(width, 128, 3, this.#seed + 1);
    for (let texel = 0; texel < noise.length; texel++) {
      const phase = TAU * ((texel % width) / period + warp * noise[texel]);
      const light = 1 + contrast * Math.sin(phase + 0.9);
      for (let channel = 0; channel < 3; channel++) data[4 * texel + channel] *= light;
      data[4 * texel + 3] += 0.3 * contrast * Math.sin(phase);
    }
    return this;
  }

  /** Blades radiate from their cluster's centre, and lean north. */
  addBlades(scatter: ScatterOptions, width: number): this {
    return this.#scatter(scatter, (shape) => {
      const angle = Math.atan2(Math.sin(shape.angle) + NORTH_LEAN, Math.cos(shape.angle));
      shape.angle = angle;
      shape.width = width;
      this.image.drawBlade(shape, 2 * this.#random() - 1);
    });
  }

  /** Stones, clods, leaves and petals. `aspect` is the minimum ratio of width to length. */
  addDomes(scatter: ScatterOptions, aspect: number, relief: number): this {
    return this.#scatter(scatter, (shape) => {
      shape.width = shape.length * this.#randomInRange([aspect, Math.min(1.5 * aspect, 1)]);
      this.image.drawDome(shape, relief);
    });
  }

  bakeShadows(strength: number): LayerImage {
    this.image.bakeShadows(strength);
    return this.image;
  }

  #randomInRange([min, max]: Range): number {
    return min + (max - min) * this.#random();
  }

  #scatter(
    scatter: ScatterOptions,
    draw: (shape: { -readonly [Key in keyof Shape]: Shape[Key] }) => void,
  ): this {
    const { width } = this.image;
    const { cluster = { count: 1, radius: 0 }, rowHalfWidth, rise } = scatter;
    const colours = scatter.colours.split(' ').map(parseColour);
    const pickColour = (): LinearColour => colours[Math.floor(colours.length * this.#random())];
    const clusterCount = (scatter.perSquareMetre * (width / TEXELS_PER_METRE) ** 2) / cluster.count;
    for (let clusterIndex = 0; clusterIndex < clusterCount; clusterIndex++) {
      let x = width * this.#random();
      if (rowHalfWidth)
        x += rowHalfWidth * (this.#random() - this.#random()) - (x % TEXELS_PER_METRE) + TEXELS_PER_METRE / 2;
      const y = width * this.#random();
      const clusterColour = pickColour();
      const clusterBase = this.#randomInRange(scatter.base);
      const clusterBrightness = this.#randomInRange([0.8, 1.2]);
      for (let index = 0; index < cluster.count; index++) {
        const angle = TAU * this.#random();
        const distance = cluster.radius * this.#random();
        draw({
          x: x + distance * Math.cos(angle),
          y: y + distance * Math.sin(angle),
          angle,
          length: this.#randomInRange(scatter.length),
          width: 0,
          colour: this.#random() < 0.6 ? clusterColour : pickColour(),
          brightness: clusterBrightness * this.#randomInRange([0.8, 1.2]),
          base: clusterBase + 0.1 * this.#random(),
          rise,
        });
      }
    }
    return this;
  }
}

/** Draws one surface with a blank painter. */
export type Pattern = (painter: PatternPainter) => LayerImage;
