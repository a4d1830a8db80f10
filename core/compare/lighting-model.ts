/** Predicts a screenshot at sample blocks, from a render. The effect of moving the sun is predicted as diffuse light. */
import type { Raster } from '../codecs/raster.ts';
import type { Lighting } from '../documents/shot-file.ts';
import { FRACTION_BY_BYTE } from '../image/srgb.ts';
import { getSunDirection, toRadians } from '../math/camera.ts';
import { dot, type Vec3 } from '../math/vectors.ts';
import { getDaylight, SKY_LIGHT, SUN } from '../shading/daylight.ts';
import { type BlockLayout, forEachPixel, getBlockMeans, getCentrePixel } from './block-image.ts';
import { applyToneCurve, type ColourGrade, getRadiusSquared, getTransmittance } from './colour-grade.ts';
import { computeHorizons, getSunVisibility, type HeightGrid } from './horizons.ts';

export interface LitImage {
  readonly image: Raster;
  readonly lighting: Lighting;
}

export type SunAngles = Omit<Lighting, 'exposure'>;

export interface LitSurface {
  /** Both have one pixel for each block. */
  readonly albedo: Raster;
  readonly normal: Raster;
  readonly heights: HeightGrid;
}

export interface LightingScene {
  readonly layout: BlockLayout;
  readonly screenshot: Raster;
  readonly scored: Uint8Array;
  /** Each pixel's distance through the air, in metres. 0 for the sky, and for a map camera. */
  readonly distances: Float32Array;
  readonly raw: LitImage;
  /** Undefined for an unlit view, in which case the sun direction is not fitted. */
  readonly surface?: LitSurface | undefined;
  /** Returns `undefined` for the sky. */
  getPosition(pixel: number): Vec3 | undefined;
}

const SAMPLE_COUNT = 700;
const CLIPPING_THRESHOLD = 253;

/** Returns an even sample of the blocks in which every pixel is scored, and is not clipped in the screenshot. */
function selectSampleBlocks({ layout, screenshot: { data }, scored, getPosition }: LightingScene): number[] {
  const isUsable = new Uint8Array(layout.columns * layout.rows).fill(1);
  forEachPixel(layout, (pixel, block) => {
    if (
      scored[pixel] === 0 ||
      Math.max(data[4 * pixel], data[4 * pixel + 1], data[4 * pixel + 2]) >= CLIPPING_THRESHOLD
    )
      isUsable[block] = 0;
  });
  const usable = [...isUsable.keys()].filter((block) => isUsable[block]);
  // The golden ratio's multiples are evenly spread, and do not alias with the image's rows.
  const indices = Array.from({ length: SAMPLE_COUNT }, (_, index) =>
    Math.floor(((index * 0.618033988749895) % 1) * usable.length),
  );
  return [...new Set(indices)]
    .flatMap((index) => usable[index] ?? [])
    .filter((block) => getPosition(getCentrePixel(layout, block)));
}

export class LightingModel {
  readonly sampleCount: number;
  readonly meanDistanceMetres: number;
  readonly #layout: BlockLayout;
  readonly #blocks: readonly number[];
  readonly #distances: readonly number[];
  readonly #radiiSquared: readonly number[];
  /** The square root of the screenshot's linear light. */
  readonly #targets: Float64Array;
  readonly #surface: { albedos: Float64Array; normals: Vec3[]; horizons: Float32Array[] } | undefined;

  constructor(scene: LightingScene) {
    const { layout, screenshot, distances, surface, getPosition } = scene;
    this.#layout = layout;
    this.#blocks = selectSampleBlocks(scene);
    const pixels = this.#blocks.map((block) => getCentrePixel(layout, block));
    this.sampleCount = pixels.length;
    this.#distances = pixels.map((pixel) => distances[pixel]);
    this.meanDistanceMetres = this.#distances.reduce((a, b) => a + b, 0) / pixels.length || 1;
    this.#radiiSquared = pixels.map((pixel) => getRadiusSquared([layout.width, layout.height], pixel));
    this.#targets = this.#sampleImage(screenshot).map(Math.sqrt);
    const normals =
      surface &&
      this.#sampleImage(
        surface.normal,
        FRACTION_BY_BYTE.map((value) => 2 * value - 1),
      );
    this.#surface = surface &&
      normals && {
        albedos: this.#sampleImage(surface.albedo),
        normals: pixels.map((_, index) => [
          normals[3 * index],
          normals[3 * index + 1],
          normals[3 * index + 2],
        ]),
        horizons: computeHorizons(
          surface.heights,
          pixels.map((pixel) => getPosition(pixel) as Vec3),
        ),
      };
  }

  /** Returns a function that gives each sample's light at an exposure of 1, under another sun. */
  createRelighter({ image, lighting }: LitImage): (sun: SunAngles) => Float64Array {
    const rendered = this.#sampleImage(image).map((value) => value / lighting.exposure);
    const renderedDiffuse = this.#computeDiffuseLight(lighting);
    let last = { sun: lighting as SunAngles, light: rendered };
    return (sun) => {
      if (
        sun.sunAzimuthDegrees !== last.sun.sunAzimuthDegrees ||
        sun.sunElevationDegrees !== last.sun.sunElevationDegrees
      )
        last = {
          sun,
          light: this.#computeDiffuseLight(sun).map(
            (value, index) => rendered[index] + value - renderedDiffuse[index],
          ),
        };
      return last.light;
    };
  }

  /**
   * Writes each sample's error to `residuals`, in the square root of linear light.
   *
   * @param tolerance A much larger error, as of a tree or of repainted ground, is down-weighted.
   * @param veil Light that is added everywhere, whatever the distance.
   */
  computeResiduals(
    light: Float64Array,
    grade: ColourGrade,
    veil: number,
    tolerance: number,
    residuals: Float64Array,
  ): void {
    const { gains, hazeColour, vignette } = grade;
    for (let sample = 0, index = 0; sample < this.sampleCount; sample++) {
      const transmittance = getTransmittance(grade, this.#distances[sample]);
      const scale = Math.exp(-vignette * this.#radiiSquared[sample]);
      for (let channel = 0; channel < 3; channel++, index++) {
        const hazed =
          transmittance * gains[channel] * light[index] + (1 - transmittance) * hazeColour[channel] + veil;
        const error = Math.sqrt(applyToneCurve(grade, scale * hazed)) - this.#targets[index];
        residuals[index] = error / (1 + Math.abs(error) / (2 * tolerance));
      }
    }
  }

  /** Returns how badly `light` explains the screenshot's shading, whatever the exposure: the mean absolute deviation of their log ratio. */
  measureShadingError(light: Float64Array): number {
    const ratios = new Float64Array(this.sampleCount)
      .map((_, sample) =>
        Math.log((this.#targets[3 * sample + 1] ** 2 + 0.005) / (Math.max(light[3 * sample + 1], 0) + 0.005)),
      )
      .sort();
    const median = ratios[ratios.length >> 1];
    return ratios.reduce((sum, ratio) => sum + Math.min(Math.abs(ratio - median), 0.5), 0) / ratios.length;
  }

  #computeDiffuseLight({ sunAzimuthDegrees, sunElevationDegrees }: SunAngles): Float64Array {
    const light = new Float64Array(3 * this.sampleCount);
    if (!this.#surface) return light;
    const { albedos, normals, horizons } = this.#surface;
    const direction = getSunDirection(sunAzimuthDegrees, sunElevationDegrees);
    const [azimuth, elevation] = [sunAzimuthDegrees, sunElevationDegrees].map(toRadians);
    const { sunColour, skyColour } = getDaylight(sunElevationDegrees);
    for (let sample = 0, index = 0; sample < this.sampleCount; sample++) {
      const visibility = getSunVisibility(horizons[sample], azimuth, elevation);
      const sunlight = (Math.max(dot(normals[sample], direction), 0) * visibility * SUN.intensity) / Math.PI;
      const skylight = SKY_LIGHT.intensity * (0.5 + 0.5 * normals[sample][1]);
      for (let channel = 0; channel < 3; channel++, index++)
        light[index] = albedos[index] * (sunlight * sunColour[channel] + skylight * skyColour[channel]);
    }
    return light;
  }

  #sampleImage(image: Raster, valueByByte?: Float64Array): Float64Array {
    const means = getBlockMeans(image, this.#layout, valueByByte);
    return new Float64Array(3 * this.sampleCount).map(
      (_, index) => means[3 * this.#blocks[Math.floor(index / 3)] + (index % 3)],
    );
  }
}
