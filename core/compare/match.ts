/** Solves a screenshot's camera from point pairs, and rejects outliers. */
import { Matrix, SingularValueDecomposition } from 'ml-matrix';
import { InputError } from '../io/errors.ts';
import type { PerspectiveCamera } from '../math/camera.ts';
import type { Vec3 } from '../math/vectors.ts';
import { type Pixel, projectToPixel, type Size } from './projection.ts';
import { type PointPair, type SolvedCamera, solveCamera } from './solve-camera.ts';

export interface Match {
  readonly camera: PerspectiveCamera;
  /** Each pair's reprojection error in pixels, or `null` if its point is behind the camera. */
  readonly residuals: readonly (number | null)[];
  /** The zero-based indices of the rejected pairs. */
  readonly outliers: readonly number[];
  /** The standard deviation of the field of view. */
  readonly fovSpreadDegrees: number;
  readonly warnings: readonly string[];
}

export const MIN_POINT_COUNT = 4;
/** Our limit. */
const MAX_POINT_COUNT = 200;
/** With fewer inliers than this, an outlier cannot be identified. */
const MIN_INLIER_COUNT = 5;
const MAX_OUTLIER_COUNT = 8;
/** Each round tests only this many pairs, those with the largest residuals. */
const CANDIDATE_COUNT = 12;
/** Our choices: a pair is an outlier if its p-value is below the first, and it adds more than the second to the squared error in pixels. */
const SIGNIFICANCE_LEVEL = 0.005;
const MIN_ERROR_REDUCTION = 16;
/** The lower bound on the noise of a clicked position, in pixels. */
const MIN_NOISE_PIXELS = 0.5;
const [WARNING_FOV_DEGREES, WARNING_NOISE_PIXELS] = [1, 3];

export function matchCamera(pairs: readonly PointPair[], size: Size, lockedFovDegrees?: number): Match {
  validatePairs(pairs, size);
  const parameterCount = lockedFovDegrees === undefined ? 7 : 6;
  const fitPairs = (inliers: readonly number[]): Fit => ({
    inliers,
    ...solveCamera(
      inliers.map((index) => pairs[index]),
      size,
      lockedFovDegrees,
    ),
  });
  const getResidual = ({ camera }: Fit, index: number): number =>
    getPixelDistance(projectToPixel(camera, size, pairs[index].world), pairs[index].pixel);
  /** An F-test of whether the one pair that is in `superset` but not in `subset` is an outlier. */
  const hasOutlier = (superset: Fit, subset: Fit): boolean =>
    superset.error - subset.error >
    Math.max(
      MIN_ERROR_REDUCTION,
      subset.error *
        ((SIGNIFICANCE_LEVEL / pairs.length) ** (-2 / (2 * subset.inliers.length - parameterCount)) - 1),
    );

  // One outlier can mask another, so elimination continues even when removing one pair barely lowers the error.
  let current = fitPairs([...pairs.keys()]);
  let best = current;
  const minInlierCount = Math.max(
    MIN_INLIER_COUNT,
    Math.ceil((2 * pairs.length) / 3),
    pairs.length - MAX_OUTLIER_COUNT,
  );
  while (current.inliers.length > minInlierCount && current.error > MIN_ERROR_REDUCTION) {
    const superset = current;
    const candidates = superset.inliers
      .toSorted((a, b) => getResidual(superset, b) - getResidual(superset, a))
      .slice(0, CANDIDATE_COUNT);
    [current] = candidates
      .map((candidate) => fitPairs(superset.inliers.filter((index) => index !== candidate)))
      .sort((a, b) => a.error - b.error);
    if (hasOutlier(superset, current)) best = current;
  }
  for (const index of pairs.keys()) {
    const superset = best.inliers.includes(index) ? undefined : fitPairs([...best.inliers, index]);
    if (superset && !hasOutlier(superset, best)) best = superset;
  }

  const noise = Math.sqrt(best.error / (2 * best.inliers.length - parameterCount));
  const fovSpreadDegrees = best.getFovStandardDeviation() * Math.max(noise, MIN_NOISE_PIXELS);
  const warnings = [
    fovSpreadDegrees > WARNING_FOV_DEGREES &&
      `the points do not separate the field of view from the distance (standard deviation ${fovSpreadDegrees.toFixed(1)} degrees); add points both near and far, or lock the field of view`,
    noise > WARNING_NOISE_PIXELS &&
      `the reprojection error is about ${noise.toFixed(1)} pixels per point; check the points, and that the screenshot is not cropped off centre`,
    best.inliers.length <= MIN_INLIER_COUNT &&
      `with ${best.inliers.length} inliers, an outlier cannot be detected; add more points`,
  ];
  return {
    camera: roundCamera(best.camera),
    residuals: pairs
      .map((_, index) => getResidual(best, index))
      .map((pixels) => (Number.isFinite(pixels) ? pixels : null)),
    outliers: [...pairs.keys()].filter((index) => !best.inliers.includes(index)),
    fovSpreadDegrees,
    warnings: warnings.filter((warning) => warning !== false),
  };
}

type Fit = SolvedCamera & { readonly inliers: readonly number[] };

export const getPixelDistance = (a: Pixel | undefined, b: Pixel): number =>
  a ? Math.hypot(a[0] - b[0], a[1] - b[1]) : Number.POSITIVE_INFINITY;

export function roundCamera({
  position,
  target,
  verticalFovDegrees,
  rollDegrees,
}: PerspectiveCamera): PerspectiveCamera {
  const roundValue = (value: number): number => Number(value.toFixed(4)) + 0;
  const roundPoint = ([x, y, z]: Vec3): Vec3 => [roundValue(x), roundValue(y), roundValue(z)];
  return {
    position: roundPoint(position),
    target: roundPoint(target),
    verticalFovDegrees: roundValue(verticalFovDegrees),
    rollDegrees: roundValue(rollDegrees),
  };
}

/** Returns the ratio of the second singular value of the centred `points` to the first. It is 0 for collinear points. */
function getAspectRatio(points: readonly (readonly number[])[]): number {
  const [major, minor] = new SingularValueDecomposition(
    new Matrix(points.map((point) => [...point])).center('column'),
  ).diagonal;
  return minor / major || 0;
}

function validatePairs(pairs: readonly PointPair[], [width, height]: Size): void {
  const throwInputError = (reason: string): never => {
    throw new InputError(`points: ${reason}`);
  };
  const distinctCount = new Set(pairs.map(({ world }) => world.join())).size;
  if (distinctCount < MIN_POINT_COUNT)
    throwInputError(
      `too few distinct points (${distinctCount}); a camera needs at least ${MIN_POINT_COUNT}, and 6 or more are recommended`,
    );
  if (pairs.length > MAX_POINT_COUNT)
    throwInputError(`count ${pairs.length} exceeds the limit of ${MAX_POINT_COUNT}`);
  const outsideIndex = pairs.findIndex(
    ({ pixel: [x, y] }) => x < -width / 2 || y < -height / 2 || x > 1.5 * width || y > 1.5 * height,
  );
  if (outsideIndex >= 0)
    throwInputError(
      `pixel ${pairs[outsideIndex].pixel.join(', ')} is far outside an image of ${width} x ${height}; check the shot's size`,
    );
  if (
    getAspectRatio(pairs.map(({ world }) => world)) < 0.002 ||
    getAspectRatio(pairs.map(({ pixel }) => pixel)) < 0.005
  )
    throwInputError(
      'all points are collinear, so the rotation about that line is undetermined; add points off the line',
    );
}
