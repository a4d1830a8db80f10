/** Refines a camera at one resolution: renders it, matches patches, fits the camera, and repeats. */
import type { Raster } from '../../codecs/raster.ts';
import { getSunDirection, type PerspectiveCamera } from '../../math/camera.ts';
import { addScaled, type Vec3 } from '../../math/vectors.ts';
import type { Size } from '../projection.ts';
import { createFeatureImage, type FeatureImage, normaliseContrast } from './features.ts';
import { type CameraFit, type FitOptions, fitCamera } from './fit-camera.ts';
import { matchPatches, type PatchMatch, type PatchMatches, type PatchSearch } from './match-patches.ts';
import { measureMeanDisplacement, renderView, sampleGround, type View } from './render-view.ts';
import { getGroundHeight, type Scene } from './scene.ts';

export interface Level extends PatchSearch {
  /** The square root of the pixel count. */
  readonly sidePixels: number;
  readonly supersampling: number;
  readonly maxIterations: number;
  readonly maxRestarts: number;
  /** See `FitOptions`. */
  readonly nearMetres: number;
}

export interface Estimate {
  readonly camera: PerspectiveCamera;
  readonly sun: Vec3;
}

export interface Refinement extends Estimate, CameraFit, PatchMatches {
  /** The resolution that the matches and residuals refer to. */
  readonly size: Size;
  /** A regular sample of the visible ground. */
  readonly ground: readonly Vec3[];
  readonly inliers: readonly PatchMatch[];
  /** The sum of the inliers' squared correlations, relative to the count of patches. */
  readonly score: number;
  /** The mean distance by which the last fit moved the visible ground. */
  readonly movementPixels: number;
}

export const OVERHEAD_SUN: Vec3 = [0, 1, 0];
const SUN_CANDIDATES = [
  OVERHEAD_SUN,
  ...[20, 50].flatMap((elevation) =>
    Array.from({ length: 8 }, (_, index) => getSunDirection(45 * index, elevation)),
  ),
];
const CONTRAST_RADIUS = 4;
const [KERNEL_PIXELS, INLIER_PIXELS] = [0.7, 0.7];
const MIN_CLEARANCE_METRES = 0.5;
const CONVERGED_PIXELS = 0.2;
const [RESTART_DEPTH_QUANTILE, MIN_RESTART_DEPTH_RATIO] = [0.6, 6];
/** Restarts stop when one fails to raise the score by this factor. */
const MIN_IMPROVEMENT = 1.03;

export class CameraRefiner {
  readonly #scene: Scene;
  readonly #screenshot: Raster;
  readonly #mask: Uint8Array;
  readonly #isFovLocked: boolean;
  readonly #featuresByLevel = new Map<Level, FeatureImage>();

  constructor(scene: Scene, screenshot: Raster, mask: Uint8Array, isFovLocked: boolean) {
    this.#scene = scene;
    this.#screenshot = screenshot;
    this.#mask = mask;
    this.#isFovLocked = isFovLocked;
  }

  refine(estimate: Estimate, level: Level): Refinement {
    let best = this.#converge(estimate, level);
    // Near matches can hold a low camera in a local minimum, so it is restarted from a fit of the distant ones.
    for (let restart = 0; restart < level.maxRestarts && best.matches.length > 0; restart++) {
      const depths = best.matches.map(({ depth }) => depth).sort((a, b) => a - b);
      const nearMetres = depths[Math.floor(RESTART_DEPTH_QUANTILE * depths.length)];
      if (depths[0] > nearMetres / MIN_RESTART_DEPTH_RATIO) break;
      const { camera } = fitCamera(best.camera, best.size, best.matches, this.#getFitOptions(nearMetres));
      const restarted = this.#converge(
        this.#iterate({ camera, sun: best.sun }, level, nearMetres / 2),
        level,
      );
      const isImproved = restarted.score > MIN_IMPROVEMENT * best.score;
      if (restarted.score > best.score) best = restarted;
      if (!isImproved) break;
    }
    return best;
  }

  /** Returns the sun direction under which the render correlates best with the screenshot. */
  estimateSun(camera: PerspectiveCamera, level: Level): Vec3 {
    const target = this.#getFeatures(level).data;
    const scores = SUN_CANDIDATES.map((sun) => {
      const { data } = this.#render({ camera, sun }, level).features;
      let [product, energy] = [0, 1e-6];
      for (let index = 0; index < data.length; index++) {
        product += data[index] * target[index];
        energy += data[index] * data[index];
      }
      return product / Math.sqrt(energy);
    });
    return SUN_CANDIDATES[scores.indexOf(Math.max(...scores))];
  }

  #converge(estimate: Estimate, level: Level): Refinement {
    let current = this.#iterate(estimate, level);
    for (
      let iteration = 1;
      iteration < level.maxIterations && current.movementPixels > CONVERGED_PIXELS;
      iteration++
    )
      current = this.#iterate(current, level);
    return current;
  }

  #getFitOptions(nearMetres: number): FitOptions {
    return { kernelPixels: KERNEL_PIXELS, nearMetres, isFovLocked: this.#isFovLocked };
  }

  #getFeatures(level: Level): FeatureImage {
    return this.#featuresByLevel.getOrInsertComputed(level, () => {
      const { width, height } = this.#screenshot;
      return normaliseContrast(
        createFeatureImage(this.#screenshot, getLevelSize([width, height], level), this.#mask),
        CONTRAST_RADIUS,
      );
    });
  }

  #render({ camera, sun }: Estimate, level: Level): { view: View; features: FeatureImage } {
    const { width, height } = this.#getFeatures(level);
    const view = renderView(
      this.#scene,
      camera,
      [level.supersampling * width, level.supersampling * height],
      sun,
    );
    return {
      view,
      features: normaliseContrast(createFeatureImage(view.image, [width, height]), CONTRAST_RADIUS),
    };
  }

  #iterate(
    { camera: initialCamera, sun }: Estimate,
    level: Level,
    nearMetres = level.nearMetres,
  ): Refinement {
    const camera = this.#raiseAboveGround(initialCamera);
    const { view, features } = this.#render({ camera, sun }, level);
    const size: Size = [features.width, features.height];
    const patches = matchPatches(view, camera, features, this.#getFeatures(level), level);
    const fit = fitCamera(camera, size, patches.matches, this.#getFitOptions(nearMetres));
    const inliers = patches.matches.filter((_, index) => fit.residuals[index] < INLIER_PIXELS);
    const score =
      (inliers.reduce((sum, { correlation }) => sum + correlation ** 2, 0) * level.spacing ** 2) /
      (size[0] * size[1]);
    const ground = sampleGround(view, camera);
    const movementPixels = measureMeanDisplacement(ground, camera, fit.camera, size);
    return { ...fit, ...patches, sun, size, ground, inliers, score, movementPixels };
  }

  #raiseAboveGround(camera: PerspectiveCamera): PerspectiveCamera {
    const [x, y, z] = camera.position;
    const lift =
      (getGroundHeight(this.#scene, [x, z]) ?? Number.NEGATIVE_INFINITY) + MIN_CLEARANCE_METRES - y;
    return lift > 0
      ? { ...camera, position: [x, y + lift, z], target: addScaled(camera.target, [0, lift, 0]) }
      : camera;
  }
}

/** Both sides are integers, so the height near the nominal one that best preserves the aspect ratio is chosen. */
function getLevelSize([width, height]: Size, { sidePixels }: Level): Size {
  const nominalHeight = Math.max(Math.round(Math.min(sidePixels * Math.sqrt(height / width), height)), 1);
  const getWidth = (rowCount: number): number => (rowCount * width) / height;
  const getError = (rowCount: number): number =>
    Math.abs(getWidth(rowCount) - Math.round(getWidth(rowCount)));
  const [rowCount] = Array.from(
    { length: Math.ceil(nominalHeight / 10) },
    (_, index) => nominalHeight - index,
  ).sort((a, b) => getError(a) - getError(b));
  return [Math.max(Math.round(getWidth(rowCount)), 1), rowCount];
}
