/**
 * Adjusts a camera to patch matches by iteratively reweighted Gauss-Newton steps. Unlike `solveCamera`, it needs an
 * initial camera, accepts matches that constrain one direction only, and tolerates a majority of outliers.
 */
import { inverse, Matrix, solve } from 'ml-matrix';
import { getCameraUp, type PerspectiveCamera, toDegrees, toRadians } from '../../math/camera.ts';
import { addScaled, cross, dot, normaliseVector, type Vec3 } from '../../math/vectors.ts';
import { getCameraBasis, type Size } from '../projection.ts';
import type { PatchMatch } from './match-patches.ts';

export interface CameraFit {
  readonly camera: PerspectiveCamera;
  /** Each match's reprojection error in pixels, in the directions that it constrains. */
  readonly residuals: readonly number[];
  /** Returns the mean standard deviation of the points' projections in pixels, per pixel of noise in the matches. */
  getUncertainty(points: readonly Vec3[]): number;
  /** The standard deviation of the field of view, in degrees per pixel of noise. */
  readonly fovStandardDeviation: number;
}

/** Translation along right, up and forward in metres, then yaw, pitch and roll in radians, then the log of the focal length. */
const PARAMETER_COUNT = 7;
/** The scale of the robust kernel at each step, as a multiple of the final scale. */
const KERNEL_SCHEDULE = [5, 4, 3, 2, 1.5, 1, 1, 1];
/** Damping: a step of this size in each parameter costs as much as one match that is one pixel off. */
const DAMPED_STEPS = [30, 30, 30, 0.3, 0.3, 0.1, 0.15];
const LOCKED_STEP = 1e-7;

/** Returns a function that gives the derivatives of a point's projected X and Y, each followed by its value, or `undefined` behind the camera. */
function createLineariser(camera: PerspectiveCamera, size: Size) {
  const { forward, up, right, focalPixels: focal } = getCameraBasis(camera, size);
  return (point: Vec3): [x: number[], y: number[]] | undefined => {
    const offset = addScaled(point, camera.position, -1);
    const depth = dot(offset, forward);
    if (depth <= 0) return undefined;
    const x = dot(offset, right) / depth;
    const y = dot(offset, up) / depth;
    return [
      [
        -focal / depth,
        0,
        (focal * x) / depth,
        -focal * (1 + x * x),
        -focal * x * y,
        -focal * y,
        focal * x,
        size[0] / 2 + focal * x,
      ],
      [
        0,
        focal / depth,
        (-focal * y) / depth,
        focal * x * y,
        focal * (1 + y * y),
        -focal * x,
        -focal * y,
        size[1] / 2 - focal * y,
      ],
    ];
  };
}

function applyStep(
  camera: PerspectiveCamera,
  size: Size,
  [x, y, z, yaw, pitch, roll, zoom]: number[],
): PerspectiveCamera {
  const { forward, up, right } = getCameraBasis(camera, size);
  const position = addScaled(addScaled(addScaled(camera.position, right, x), up, y), forward, z);
  const direction = normaliseVector(addScaled(addScaled(forward, right, yaw), up, pitch));
  const levelCamera = {
    position,
    target: addScaled(position, direction, Math.hypot(...addScaled(camera.target, camera.position, -1))),
    verticalFovDegrees: toDegrees(
      2 * Math.atan(Math.tan(toRadians(camera.verticalFovDegrees) / 2) * Math.exp(-zoom)),
    ),
    rollDegrees: 0,
  };
  const [levelUp, rolledUp] = [
    getCameraUp(levelCamera),
    addScaled(addScaled(up, forward, -pitch), right, roll),
  ];
  return {
    ...levelCamera,
    rollDegrees: toDegrees(Math.atan2(dot(rolledUp, cross(levelUp, direction)), dot(rolledUp, levelUp))),
  };
}

export interface FitOptions {
  /** The residual at which a match's weight has fallen to a quarter. */
  readonly kernelPixels: number;
  /** Matches nearer than this lose weight, since a few false ones would otherwise determine the position. */
  readonly nearMetres: number;
  readonly isFovLocked: boolean;
}

export function fitCamera(
  initialCamera: PerspectiveCamera,
  size: Size,
  matches: readonly PatchMatch[],
  { kernelPixels, nearMetres, isFovLocked }: FitOptions,
): CameraFit {
  const damping = (isFovLocked ? DAMPED_STEPS.with(-1, LOCKED_STEP) : DAMPED_STEPS).map((step) => step ** -2);
  const buildEquations = (camera: PerspectiveCamera, kernel: number) => {
    const linearise = createLineariser(camera, size);
    const normal = Matrix.diag(damping).to2DArray();
    const gradient = damping.map(() => 0);
    const residuals = matches.map(({ world, pixel, depth, information: [xx, xy, yy], correlation }) => {
      const rows = linearise(world);
      if (!rows) return Number.POSITIVE_INFINITY;
      const [rowX, rowY] = rows;
      const errorX = pixel[0] - rowX[PARAMETER_COUNT];
      const errorY = pixel[1] - rowY[PARAMETER_COUNT];
      const squared =
        Math.abs(xx * errorX * errorX + 2 * xy * errorX * errorY + yy * errorY * errorY) / correlation ** 2;
      const weight = 1 / ((1 + squared / kernel ** 2) ** 2 * (1 + (nearMetres / depth) ** 4));
      for (let row = 0; row < PARAMETER_COUNT; row++) {
        const weightedX = weight * (xx * rowX[row] + xy * rowY[row]);
        const weightedY = weight * (xy * rowX[row] + yy * rowY[row]);
        gradient[row] += weightedX * errorX + weightedY * errorY;
        for (let column = 0; column < PARAMETER_COUNT; column++)
          normal[row][column] += weightedX * rowX[column] + weightedY * rowY[column];
      }
      return Math.sqrt(squared);
    });
    return { normal, gradient, residuals };
  };
  let camera = initialCamera;
  for (const multiple of KERNEL_SCHEDULE) {
    const { normal, gradient } = buildEquations(camera, multiple * kernelPixels);
    camera = applyStep(camera, size, solve(normal, Matrix.columnVector(gradient)).to1DArray());
  }
  const { normal, residuals } = buildEquations(camera, kernelPixels);
  const covariance = inverse(normal).to2DArray();
  return {
    camera,
    residuals,
    fovStandardDeviation: toDegrees(
      Math.sin(toRadians(camera.verticalFovDegrees)) * Math.sqrt(covariance[6][6]),
    ),
    getUncertainty(points) {
      const linearise = createLineariser(camera, size);
      const getVariance = (derivatives: number[]): number =>
        covariance.reduce(
          (sum, entries, row) =>
            sum +
            derivatives[row] *
              entries.reduce((rowSum, entry, column) => rowSum + entry * derivatives[column], 0),
          0,
        );
      const deviations = points
        .map(linearise)
        .map((rows) =>
          rows ? Math.sqrt(getVariance(rows[0]) + getVariance(rows[1])) : Number.POSITIVE_INFINITY,
        );
      return deviations.reduce((sum, deviation) => sum + deviation, 0) / points.length;
    },
  };
}
