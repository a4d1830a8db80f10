/**
 * Solves the camera that best fits point pairs, without an initial guess.
 *
 * The camera is parameterised relative to the points: view direction, roll, the pixel position and scale of their
 * centroid, and the perspective strength. For a fixed direction the problem is linear, so directions are sampled over
 * the sphere and the best are refined. Unlike position and field of view, these parameters are nearly uncorrelated.
 */
import { Matrix, pseudoInverse, solve } from 'ml-matrix';
import { getCameraUp, type PerspectiveCamera, toDegrees, toRadians } from '../math/camera.ts';
import { addScaled, cross, dot, normaliseVector, scaleVector, type Vec3 } from '../math/vectors.ts';
import { FINITE_DIFFERENCE_STEP, type ResidualFunction, solveLeastSquares } from './least-squares.ts';
import type { Pixel, Size } from './projection.ts';

export interface PointPair {
  readonly pixel: Pixel;
  readonly world: Vec3;
}

export interface SolvedCamera {
  readonly camera: PerspectiveCamera;
  /** The sum of the squared residuals, in pixels. */
  readonly error: number;
  /** Returns the standard deviation of the field of view, in degrees per pixel of noise. */
  getFovStandardDeviation(): number;
}

interface Axes {
  readonly right: Vec3;
  readonly up: Vec3;
  readonly forward: Vec3;
}

/** `point` lies within the unit sphere. `x` and `y` are in half-heights from the image centre, with Y up. */
interface NormalisedPair {
  readonly point: Vec3;
  readonly x: number;
  readonly y: number;
}

const DIRECTION_COUNT = 160;
const REFINED_GUESS_COUNT = 3;
/** If the points do not constrain the field of view, it is regularised toward this, with the weight of a fraction of a pixel. */
const PRIOR_FOV_DEGREES = 50;
const PRIOR_WEIGHT_PIXELS = 0.25;

/** Evenly distributed over the sphere, in a Fibonacci spiral. */
const DIRECTIONS = Array.from({ length: DIRECTION_COUNT }, (_, index): Axes => {
  const y = (2 * index + 1) / DIRECTION_COUNT - 1;
  const angle = index * Math.PI * (3 - Math.sqrt(5));
  return createAxes(
    [Math.sqrt(1 - y * y) * Math.sin(angle), y, Math.sqrt(1 - y * y) * Math.cos(angle)],
    [0, 1, 0],
    0,
  );
});

function createAxes(direction: Vec3, upHint: Vec3, roll: number): Axes {
  const forward = normaliseVector(direction);
  const levelRight = normaliseVector(cross(upHint, forward));
  const levelUp = cross(forward, levelRight);
  const [cos, sin] = [Math.cos(roll), Math.sin(roll)];
  return {
    forward,
    right: addScaled(scaleVector(levelRight, cos), levelUp, -sin),
    up: addScaled(scaleVector(levelUp, cos), levelRight, sin),
  };
}

/** Rotates the axes by the first three parameters: toward the right, toward the top, and about the view direction. */
function rotateAxes({ right, up, forward }: Axes, [yaw, pitch, roll]: number[]): Axes {
  return createAxes(addScaled(addScaled(forward, right, yaw), up, pitch), up, roll);
}

export function solveCamera(
  pairs: readonly PointPair[],
  [width, height]: Size,
  lockedFovDegrees?: number,
): SolvedCamera {
  const centroid = scaleVector(
    pairs.reduce<Vec3>((sum, { world }) => addScaled(sum, world), [0, 0, 0]),
    1 / pairs.length,
  );
  const radius = pairs.reduce(
    (max, { world }) => Math.max(max, Math.hypot(...addScaled(world, centroid, -1))),
    0,
  );
  const halfHeight = height / 2;
  const points = pairs.map(({ pixel, world }) => ({
    point: scaleVector(addScaled(world, centroid, -1), 1 / radius),
    x: (pixel[0] - width / 2) / halfHeight,
    y: (halfHeight - pixel[1]) / halfHeight,
  }));
  const priorLogTanHalfFov = Math.log(Math.tan(toRadians(lockedFovDegrees ?? PRIOR_FOV_DEGREES) / 2));
  const isLocked = lockedFovDegrees !== undefined;

  const createResidualFunction =
    (base: Axes): ResidualFunction =>
    (parameters) => {
      const { right, up, forward } = rotateAxes(base, parameters);
      const [, , , u, v, logScale, logTanHalfFov = priorLogTanHalfFov] = parameters;
      const [scale, perspective] = [Math.exp(logScale), Math.exp(logScale + logTanHalfFov)];
      const residuals = points.flatMap(({ point, x, y }) => {
        const depth = Math.max(1 + perspective * dot(point, forward), 1e-4);
        return [
          halfHeight * ((u + scale * dot(point, right)) / depth - x),
          halfHeight * ((v + scale * dot(point, up)) / depth - y),
        ];
      });
      return [...residuals, PRIOR_WEIGHT_PIXELS * (logTanHalfFov - priorLogTanHalfFov)];
    };
  const guesses = DIRECTIONS.map((base) => solveInitialGuess(base, points, priorLogTanHalfFov)).sort(
    (a, b) => a.error - b.error,
  );
  const [{ base, parameters, error }] = guesses
    .slice(0, REFINED_GUESS_COUNT)
    .map(({ base, parameters }) => ({
      base,
      ...solveLeastSquares(createResidualFunction(base), isLocked ? parameters.slice(0, -1) : parameters),
    }))
    .sort((a, b) => a.error - b.error);

  const { right, up, forward } = rotateAxes(base, parameters);
  const [, , , u, v, logScale, logTanHalfFov = priorLogTanHalfFov] = parameters;
  const [metresPerUnit, tanHalfFov] = [radius / Math.exp(logScale), Math.exp(logTanHalfFov)];
  const target = addScaled(addScaled(centroid, right, -u * metresPerUnit), up, -v * metresPerUnit);
  const levelCamera = {
    position: addScaled(target, forward, -metresPerUnit / tanHalfFov),
    target,
    verticalFovDegrees: toDegrees(2 * Math.atan(tanHalfFov)),
    rollDegrees: 0,
  };
  const levelUp = getCameraUp(levelCamera);
  return {
    camera: {
      ...levelCamera,
      rollDegrees: toDegrees(Math.atan2(dot(up, cross(levelUp, forward)), dot(up, levelUp))),
    },
    error,
    getFovStandardDeviation: () =>
      isLocked
        ? 0
        : toDegrees((2 * tanHalfFov) / (1 + tanHalfFov ** 2)) *
          getLastStandardDeviation(createResidualFunction(base), parameters),
  };
}

/** Solves (x, y) * (1 + perspective * depth) = (u, v) + the point's view-plane position, scaled and rolled. */
function solveInitialGuess(base: Axes, points: readonly NormalisedPair[], priorLogTanHalfFov: number) {
  const rows = points.flatMap(({ point, x, y }) => {
    const [viewX, viewY, depth] = [base.right, base.up, base.forward].map((axis) => dot(point, axis));
    return [
      [1, 0, viewX, -viewY, -x * depth, x],
      [0, 1, viewY, viewX, -y * depth, y],
    ];
  });
  const getNormalMatrixEntry = (a: number, b: number): number =>
    rows.reduce((sum, row) => sum + row[a] * row[b], a === b ? 1e-9 : 0);
  const unknowns = [0, 1, 2, 3, 4];
  const solution = solve(
    unknowns.map((a) => unknowns.map((b) => getNormalMatrixEntry(a, b))),
    unknowns.map((a) => [getNormalMatrixEntry(a, 5)]),
  ).to1DArray();
  const [u, v, cos, sin, perspective] = solution;
  const scale = Math.hypot(cos, sin);
  // Flat ground also fits a camera below it with negative perspective, so that solution is penalised. No point may start behind the camera.
  const minDepth = points.reduce((min, { point }) => Math.min(min, dot(point, base.forward)), -1e-9);
  const clampedPerspective = Math.min(
    Math.max(perspective, (scale * Math.exp(priorLogTanHalfFov)) / 20),
    -0.97 / minDepth,
  );
  const error = rows.reduce(
    (sum, row) =>
      sum +
      (u * row[0] + v * row[1] + cos * row[2] + sin * row[3] + Math.max(perspective, 0) * row[4] - row[5]) **
        2,
    0,
  );
  return {
    base,
    error,
    parameters: [0, 0, Math.atan2(sin, cos), u, v, Math.log(scale), Math.log(clampedPerspective / scale)],
  };
}

/** Returns the standard deviation of the last parameter, per unit of noise in the residuals. */
function getLastStandardDeviation(getResiduals: ResidualFunction, parameters: number[]): number {
  const residuals = Array.from(getResiduals(parameters));
  const derivatives = new Matrix(
    parameters.map((value, index) =>
      Array.from(
        getResiduals(parameters.with(index, value + FINITE_DIFFERENCE_STEP)),
        (perturbed, row) => (perturbed - residuals[row]) / FINITE_DIFFERENCE_STEP,
      ),
    ),
  );
  return Math.hypot(...pseudoInverse(derivatives.transpose()).getRow(parameters.length - 1));
}
