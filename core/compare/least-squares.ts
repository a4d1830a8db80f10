import { levenbergMarquardt } from 'ml-levenberg-marquardt';

export type ResidualFunction = (parameters: number[]) => ArrayLike<number>;

export interface Solution {
  readonly parameters: number[];
  /** The sum of the squared residuals. */
  readonly error: number;
}

/** Parameters should have a magnitude of about 1. They are clamped to this, so that a divergent step cannot overflow. */
const MAX_PARAMETER = 20;
export const FINITE_DIFFERENCE_STEP = 1e-6;
const [MAX_ROUNDS, ITERATIONS_PER_ROUND] = [20, 4];
const CONVERGENCE_THRESHOLD = 1e-4;

/** The library neither rejects a step that raises the error nor stops on convergence, so it runs in short rounds, each from the best solution so far. */
export function solveLeastSquares(getResiduals: ResidualFunction, initialParameters: number[]): Solution {
  const initialResiduals = Array.from(getResiduals(initialParameters));
  const data = { x: initialResiduals.map((_, index) => index), y: initialResiduals.map(() => 0) };
  const model = (parameters: number[]) => {
    const residuals = getResiduals(parameters);
    return (index: number): number => residuals[index];
  };
  let best = {
    parameters: initialParameters,
    error: initialResiduals.reduce((sum, value) => sum + value * value, 0),
  };
  for (let round = 0, damping = 1e-2, failureCount = 0; round < MAX_ROUNDS && failureCount < 3; round++) {
    const options = {
      initialValues: best.parameters,
      damping,
      maxIterations: ITERATIONS_PER_ROUND,
      gradientDifference: FINITE_DIFFERENCE_STEP,
      minValues: initialParameters.map(() => -MAX_PARAMETER),
      maxValues: initialParameters.map(() => MAX_PARAMETER),
    };
    const { parameterValues: parameters, parameterError: error } = levenbergMarquardt(data, model, options);
    const improvement = 1 - error / best.error;
    if (improvement > 0) best = { parameters, error };
    if (improvement > 0 && improvement < CONVERGENCE_THRESHOLD) break;
    [damping, failureCount] =
      improvement > 0 ? [damping / 100, 0] : [Math.max(1000 * damping, best.error), failureCount + 1];
  }
  return best;
}
