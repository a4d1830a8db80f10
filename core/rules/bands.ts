/**
 * Finds the smooth east-west bands in the far field. Observed in one cell: they have a period of 27 m, and are in the
 * mainmap's alpha and the submap's green. That they scale the colour below them is our inference.
 *
 * Fields and roads are far stronger than the bands, but they have edges, and the bands have none. So the fit is to each
 * row's typical north-south gradient, and ignores the texels and the rows that hold an edge.
 */
import { Matrix, solve } from 'ml-matrix';
import type { UvTransform } from '../world/uv-transform.ts';

/** The bands in one channel, as a Fourier series of its logarithm over world Z. */
export interface Bands {
  readonly periodMetres: number;
  /** The cosine's and the sine's amplitude, for each harmonic. */
  readonly coefficients: readonly number[];
}

const PERIOD_METRES = 27;
/** Our choices. The observed period is approximate, so it is refined by this many steps each way, coarse and then fine. */
const PERIOD_STEP_COUNT = 5;
const PERIOD_STEPS_METRES = [0.2, 0.02];
const [MAX_HARMONIC_COUNT, MIN_TEXELS_PER_PERIOD] = [3, 3];
/** Periods at which a map should have no bands, to measure its noise. */
const CONTROL_PERIODS_METRES = [19, 20, 21, 22, 23, 24, 31, 33, 35, 37, 40];
/** Bands count as found at this multiple of the noise, and above this amplitude, which is under one 8-bit step. */
const [MIN_SIGNAL_TO_NOISE, MIN_AMPLITUDE] = [4, 0.005];
/** The distance over which a gradient is taken. A shorter one vanishes in 8-bit steps, and a longer one meets more edges. */
const GRADIENT_METRES = 7;
/** A whole row whose logarithm changes faster than this is an edge. Bands of 30% would reach it. */
const MAX_SLOPE_PER_METRE = 0.07;
const MIN_USABLE_FRACTION = 0.2;
/** Tukey's biweight ignores a residual beyond this many median absolute deviations. */
const OUTLIER_DEVIATIONS = 7;
const REWEIGHTING_PASSES = 4;
const MIN_VALUE = 0.002;

/** One channel of a map, in linear light. */
export interface MapChannel {
  readonly width: number;
  readonly height: number;
  readonly values: Float32Array;
  readonly uv: UvTransform;
}

interface Gradient {
  readonly northZ: number;
  readonly southZ: number;
  readonly value: number;
}

function getMedian(values: ArrayLike<number>): number {
  return Float64Array.from(values).sort()[values.length >> 1];
}

function getRobustWeights(residuals: readonly number[]): number[] {
  const limit = OUTLIER_DEVIATIONS * getMedian(residuals.map(Math.abs)) + 1e-3;
  return residuals.map((residual) => Math.max(1 - (residual / limit) ** 2, 0) ** 2);
}

function getRobustMean(values: readonly number[]): number {
  const median = getMedian(values);
  const weights = getRobustWeights(values.map((value) => value - median));
  return (
    weights.reduce((sum, weight, index) => sum + weight * values[index], 0) / weights.reduce((a, b) => a + b)
  );
}

function getBasis(periodMetres: number, harmonicCount: number, z: number): number[] {
  return Array.from({ length: 2 * harmonicCount }, (_, index) => {
    const angle = (2 * Math.PI * ((index >> 1) + 1) * z) / periodMetres;
    return index & 1 ? Math.sin(angle) : Math.cos(angle);
  });
}

/** Fits a Fourier series to `gradients` by iteratively reweighted least squares. */
function fitBands(gradients: readonly Gradient[], periodMetres: number, harmonicCount: number): Bands {
  const rows = gradients.map(({ northZ, southZ }) => {
    const south = getBasis(periodMetres, harmonicCount, southZ);
    return getBasis(periodMetres, harmonicCount, northZ).map((north, index) => north - south[index]);
  });
  const size = 2 * harmonicCount;
  let coefficients = new Array<number>(size).fill(0);
  for (let pass = 0; pass < REWEIGHTING_PASSES; pass++) {
    const weights = getRobustWeights(
      rows.map(
        (row, index) =>
          gradients[index].value - row.reduce((sum, term, k) => sum + term * coefficients[k], 0),
      ),
    );
    const [normalMatrix, projection] = [Matrix.eye(size, size, 1e-9), Matrix.zeros(size, 1)];
    for (const [index, row] of rows.entries())
      for (let a = 0; a < size; a++) {
        projection.set(a, 0, projection.get(a, 0) + weights[index] * row[a] * gradients[index].value);
        for (let b = 0; b < size; b++)
          normalMatrix.set(a, b, normalMatrix.get(a, b) + weights[index] * row[a] * row[b]);
      }
    coefficients = solve(normalMatrix, projection).to1DArray();
  }
  return { periodMetres, coefficients };
}

function measureGradients({ width, height, values, uv }: MapChannel, texelMetres: number): Gradient[] {
  const rowCount = Math.max(Math.round(GRADIENT_METRES / texelMetres), 1);
  const logarithms = values.map((value) => Math.log(Math.max(value, MIN_VALUE)));
  const getZ = (row: number): number => ((row + 0.5) / height - uv.offset[1]) / uv.scale[1];
  const measureRows = (distance: number): number[] =>
    Array.from({ length: height - distance }, (_, row) =>
      getRobustMean(
        Array.from(
          { length: width },
          (_, x) => logarithms[row * width + x] - logarithms[(row + distance) * width + x],
        ),
      ),
    );
  const isEdge = measureRows(1).map((step) => Math.abs(step) > MAX_SLOPE_PER_METRE * texelMetres);
  // The rows next to an edge may hold a fraction of it.
  return measureRows(rowCount).flatMap((value, row) =>
    isEdge.slice(Math.max(row - 1, 0), row + rowCount + 1).includes(true)
      ? []
      : [{ northZ: getZ(row), southZ: getZ(row + rowCount), value }],
  );
}

/** Returns `undefined` if no bands stand out from the noise. */
export function findBands(channel: MapChannel): Bands | undefined {
  const texelMetres = Math.abs(1 / (channel.uv.scale[1] * channel.height));
  const maxHarmonicCount = Math.min(
    Math.floor(PERIOD_METRES / texelMetres / MIN_TEXELS_PER_PERIOD),
    MAX_HARMONIC_COUNT,
  );
  if (maxHarmonicCount === 0) return undefined;
  const gradients = measureGradients(channel, texelMetres);
  if (gradients.length < MIN_USABLE_FRACTION * channel.height) return undefined;
  const measureAmplitude = (periodMetres: number): number =>
    Math.hypot(...fitBands(gradients, periodMetres, 1).coefficients);
  let best = { periodMetres: PERIOD_METRES, amplitude: 0 };
  for (const step of PERIOD_STEPS_METRES) {
    const centre = best.periodMetres;
    for (let index = -PERIOD_STEP_COUNT; index <= PERIOD_STEP_COUNT; index++) {
      const periodMetres = centre + index * step;
      const amplitude = measureAmplitude(periodMetres);
      if (amplitude > best.amplitude) best = { periodMetres, amplitude };
    }
  }
  const noise = getMedian(CONTROL_PERIODS_METRES.map(measureAmplitude));
  const threshold = Math.max(MIN_SIGNAL_TO_NOISE * noise, MIN_AMPLITUDE);
  if (best.amplitude < threshold) return undefined;
  const { periodMetres, coefficients } = fitBands(gradients, best.periodMetres, maxHarmonicCount);
  const isSignificant = (index: number): boolean =>
    index < 2 || Math.hypot(coefficients[index & ~1], coefficients[index | 1]) > threshold;
  return {
    periodMetres,
    coefficients: coefficients.map((value, index) => (isSignificant(index) ? value : 0)),
  };
}

/** Returns the factor by which `bands` scale their channel, averaged over a texel at `z`. */
export function getBandGain({ periodMetres, coefficients }: Bands, z: number, texelMetres: number): number {
  const logGain = getBasis(periodMetres, coefficients.length / 2, z).reduce((sum, term, index) => {
    const halfAngle = (Math.PI * ((index >> 1) + 1) * texelMetres) / periodMetres;
    return sum + (term * coefficients[index] * Math.sin(halfAngle)) / halfAngle;
  }, 0);
  return Math.exp(logGain);
}
