/** Decides whether a refined camera is certain enough to report. */

import type { PerspectiveCamera } from '../../math/camera.ts';
import { addScaled, type Vec3 } from '../../math/vectors.ts';
import { type Pixel, projectToPixel } from '../projection.ts';
import type { PointPair } from '../solve-camera.ts';
import type { Refinement } from './refine-camera.ts';

/** Nearer ground is not evidence: a screenshot shows the near field there, and a far-field texel covers many pixels. */
export const FOREGROUND_METRES = 30;

/** Measured on the ground beyond `FOREGROUND_METRES`. */
export interface Evidence {
  /** The count of the render's patches that were found within a pixel of where the camera projects them. */
  readonly inlierCount: number;
  /** `inlierCount` as a fraction of the patches that have ground and contrast. */
  readonly inlierFraction: number;
  /** The fraction of the image regions with such patches in which many of them are inliers. */
  readonly coverage: number;
  /** The predicted mean reprojection error over the visible ground, in pixels of a 1280 x 720 image. */
  readonly uncertaintyPixels: number;
}

/** Our choices. The errors of adjacent patches are correlated, so the true error is several times the predicted one. */
const LIMITS = { minInlierCount: 100, minInlierFraction: 0.35, minCoverage: 0.6, maxUncertaintyPixels: 0.3 };
const [REGION_COLUMNS, REGION_ROWS] = [6, 4];
/** A region counts if it has this many patches, and is covered if this fraction of them are inliers. */
const [MIN_REGION_PATCHES, MIN_REGION_FRACTION] = [6, 0.25];
const REFERENCE_SIDE_PIXELS = Math.sqrt(1280 * 720);

export const NO_EVIDENCE: Evidence = {
  inlierCount: 0,
  inlierFraction: 0,
  coverage: 0,
  uncertaintyPixels: REFERENCE_SIDE_PIXELS,
};

const getRegion = ([x, y]: Pixel, { size: [width, height] }: Refinement): number =>
  Math.floor((REGION_ROWS * y) / height) * REGION_COLUMNS + Math.floor((REGION_COLUMNS * x) / width);

/** Returns the standard deviation of the matches in pixels, from the median residual, which outliers barely change. */
export function estimateNoise({ residuals }: Refinement): number {
  return 1.5 * residuals.toSorted((a, b) => a - b)[residuals.length >> 1];
}

/** Returns the predicted mean reprojection error of the visible ground beyond `minMetres`, in pixels of a 1280 x 720 image. */
export function measureUncertainty(refinement: Refinement, minMetres: number): number {
  const { ground, camera, size } = refinement;
  const uncertainty =
    estimateNoise(refinement) * refinement.getUncertainty(selectDistantPoints(ground, camera, minMetres));
  const pixels = (uncertainty * REFERENCE_SIDE_PIXELS) / Math.sqrt(size[0] * size[1]);
  // With no match or no ground, it is NaN or infinite.
  return Number.isFinite(pixels) ? pixels : REFERENCE_SIDE_PIXELS;
}

export function selectDistantPoints(
  points: readonly Vec3[],
  { position }: PerspectiveCamera,
  minMetres: number,
): Vec3[] {
  return points.filter((point) => Math.hypot(...addScaled(point, position, -1)) >= minMetres);
}

export function measureEvidence(refinement: Refinement): Evidence {
  const [candidates, inliers] = [refinement.candidates, refinement.inliers].map((patches) =>
    patches.filter(({ depth }) => depth >= FOREGROUND_METRES),
  );
  const inliersByRegion = Map.groupBy(inliers, ({ pixel }) => getRegion(pixel, refinement));
  const fractions = [...Map.groupBy(candidates, ({ pixel }) => getRegion(pixel, refinement))]
    .filter(([, patches]) => patches.length >= MIN_REGION_PATCHES)
    .map(([region, patches]) => (inliersByRegion.get(region)?.length ?? 0) / patches.length);
  return {
    inlierCount: inliers.length,
    inlierFraction: inliers.length / candidates.length || 0,
    coverage: fractions.filter((fraction) => fraction >= MIN_REGION_FRACTION).length / fractions.length || 0,
    uncertaintyPixels: measureUncertainty(refinement, FOREGROUND_METRES),
  };
}

export function listWarnings(refinement: Refinement): string[] {
  const { ground, camera } = refinement;
  return selectDistantPoints(ground, camera, FOREGROUND_METRES).length < ground.length
    ? [
        `the ground within ${FOREGROUND_METRES} m of the camera has too little far-field detail to verify, and may be off by several pixels`,
      ]
    : [];
}

/** Returns the reason why `evidence` is insufficient, or `undefined` if it is sufficient. */
export function describeInsufficientEvidence({
  inlierCount,
  inlierFraction,
  coverage,
  uncertaintyPixels,
}: Evidence): string | undefined {
  const formatPercent = (fraction: number): string => `${Math.floor(100 * fraction)}%`;
  if (inlierCount < LIMITS.minInlierCount)
    return `only ${inlierCount} patches match the screenshot, and ${LIMITS.minInlierCount} are required`;
  if (inlierFraction < LIMITS.minInlierFraction)
    return `only ${formatPercent(inlierFraction)} of the patches match the screenshot, and ${formatPercent(LIMITS.minInlierFraction)} are required`;
  if (coverage < LIMITS.minCoverage)
    return `the matches cover only ${formatPercent(coverage)} of the terrain in the image, and ${formatPercent(LIMITS.minCoverage)} is required`;
  return uncertaintyPixels > LIMITS.maxUncertaintyPixels
    ? `the matches leave the camera uncertain by ${uncertaintyPixels.toFixed(2)} pixels, and the limit is ${LIMITS.maxUncertaintyPixels}`
    : undefined;
}

/** Returns the most reliable inlier of each region, with its pixel in an image of `width` x `height`. */
export function selectPoints(refinement: Refinement, width: number, height: number): PointPair[] {
  const { inliers, size, camera } = refinement;
  const roundValue = (value: number): number => Number(value.toFixed(3));
  const getCost = ({ pixel, world, information: [xx, xy, yy] }: Refinement['inliers'][number]): number => {
    const [x, y] = projectToPixel(camera, size, world) ?? [Number.POSITIVE_INFINITY, 0];
    // The determinant favours corners, which constrain both axes and are easy to recognise.
    return Math.hypot(x - pixel[0], y - pixel[1]) - 0.2 * (xx * yy - xy * xy);
  };
  return [...Map.groupBy(inliers, ({ pixel }) => getRegion(pixel, refinement)).values()]
    .filter((matches) => matches.length >= 3)
    .map((matches) => {
      const [
        {
          pixel,
          world: [x, y, z],
        },
      ] = matches.toSorted((a, b) => getCost(a) - getCost(b));
      return {
        pixel: [roundValue((pixel[0] * width) / size[0]), roundValue((pixel[1] * height) / size[1])],
        world: [roundValue(x), roundValue(y), roundValue(z)],
      };
    });
}
