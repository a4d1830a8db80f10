/**
 * Fits a screenshot's lighting, without hiding a tint. A first fit may also tint and veil the whole image freely, so that
 * haze, the tone curve and the sun explain only what varies across it. The tint is then limited to daylight, and the veil dropped.
 */
import type { Raster } from '../codecs/raster.ts';
import type { Lighting } from '../documents/shot-file.ts';
import { formatSrgbHex } from '../image/srgb.ts';
import { getSunAngles, getSunDirection, toDegrees, toRadians } from '../math/camera.ts';
import { dot, type Vec3 } from '../math/vectors.ts';
import { applyColourGrade, type ColourGrade, getTransmittance } from './colour-grade.ts';
import { type Solution, solveLeastSquares } from './least-squares.ts';
import { LightingModel, type LightingScene, type LitImage, type SunAngles } from './lighting-model.ts';

export interface FittedLighting extends Lighting, Pick<ColourGrade, 'hazePower' | 'contrast' | 'shoulder'> {
  /** The red, green and blue multipliers. Green is 1. */
  readonly whiteBalance: Vec3;
  /** The fraction of the ground's light that the first kilometre of haze replaces, in addition to the renderer's own slight haze. */
  readonly hazePerKilometre: number;
  /** sRGB, as `#rrggbb`. */
  readonly hazeColour: string;
  /** The fraction of their light that the corners lose. */
  readonly vignette: number;
}

/** The free fit's parameters, each of a magnitude of about 1. One that the image does not constrain stays near 0. */
const PARAMETERS = [
  'red',
  'green',
  'blue',
  'haze',
  'hazePower',
  'hazeRed',
  'hazeGreen',
  'hazeBlue',
  'vignette',
  'contrast',
  'shoulder',
  'veil',
  'azimuth',
  'elevation',
] as const;
type ParameterName = (typeof PARAMETERS)[number];
type Parameters = Record<ParameterName, number>;

const GRADE_PARAMETERS = PARAMETERS.slice(0, -2);
/** The gradient of these is 0 at 0, so the solver must start elsewhere. */
const INITIAL_OFFSETS = { haze: 0.3, vignette: 0.2, shoulder: 0.2, veil: 0.1 };
const PRIOR_WEIGHT = 0.02;

/** Our choices, in natural logarithms: daylight from about 5,000 to 8,500 K against a white of 6,500 K. */
const MAX_WHITE_BALANCE = [0.14, 0, -0.24];
const MAX_CONTRAST = 0.4;

/** With fewer sample blocks than this, the fit is skipped. */
const MIN_SAMPLE_COUNT = 10;
const MAX_RENDER_COUNT = 2;
/** The first new render is always worth its time. A second must move the sun further. */
const MIN_SUN_MOVES_DEGREES = [0.3, 3];
/** The search for the sun starts from the best few of these, to avoid a local minimum. */
const TRIAL_SUNS: SunAngles[] = [8, 16, 28, 45, 65].flatMap((sunElevationDegrees) =>
  Array.from({ length: 12 }, (_, index) => ({ sunAzimuthDegrees: 30 * index, sunElevationDegrees })),
);
const START_COUNT = 2;
/** Low enough that sunlit snow is not clipped. */
const RENDER_EXPOSURE = 0.7;
/** Tolerances for `computeResiduals`. */
const [COARSE_TOLERANCE, FINE_TOLERANCE] = [0.06, 0.02];

function getGrade(parameters: Parameters, hazeMetres: number): ColourGrade {
  const { red, green, blue, haze, hazePower, hazeRed, hazeGreen, hazeBlue, vignette, contrast, shoulder } =
    parameters;
  return {
    gains: [red, green, blue].map(Math.exp),
    hazeDensity: haze ** 2,
    hazeMetres,
    hazePower: 2 ** Math.tanh(hazePower),
    hazeColour: [hazeRed, hazeGreen, hazeBlue].map((angle) => Math.sin(0.8 + angle) ** 2),
    vignette: Math.sin(vignette) ** 2,
    contrast: Math.exp(MAX_CONTRAST * Math.tanh(contrast)),
    shoulder: 2 * Math.sin(shoulder) ** 2,
  };
}

/** The sun's parameters are its offsets from the shot's, in radians. */
function getSun(
  { azimuth, elevation }: Parameters,
  { sunAzimuthDegrees, sunElevationDegrees }: SunAngles,
): SunAngles {
  return {
    sunAzimuthDegrees: sunAzimuthDegrees + toDegrees(azimuth),
    sunElevationDegrees: sunElevationDegrees + toDegrees(elevation),
  };
}

const toDirection = (sun: SunAngles): Vec3 => getSunDirection(sun.sunAzimuthDegrees, sun.sunElevationDegrees);

/** Returns the functions that fit the free model to one render. */
function createFitter(model: LightingModel, render: LitImage, shotSun: SunAngles) {
  const relight = model.createRelighter(render);
  const getResiduals = (
    parameters: Parameters,
    tolerance: number,
    sun = getSun(parameters, shotSun),
  ): Float64Array => {
    const residuals = new Float64Array(3 * model.sampleCount + PARAMETERS.length);
    const grade = getGrade(parameters, model.meanDistanceMetres);
    model.computeResiduals(relight(sun), grade, 0.2 * parameters.veil ** 2, tolerance, residuals);
    for (const [index, name] of PARAMETERS.entries())
      if (index > 2) residuals[3 * model.sampleCount + index] = PRIOR_WEIGHT * parameters[name];
    return residuals;
  };
  const solve = (
    start: Parameters,
    names: readonly ParameterName[],
    tolerance: number,
    sun?: SunAngles,
  ): Omit<Solution, 'parameters'> & { parameters: Parameters } => {
    const merge = (values: number[]): Parameters => ({
      ...start,
      ...Object.fromEntries(names.map((name, index) => [name, values[index]])),
    });
    const { parameters, error } = solveLeastSquares(
      (values) => getResiduals(merge(values), tolerance, sun),
      names.map((name) => start[name]),
    );
    return { parameters: merge(parameters), error };
  };
  return { relight, solve };
}

/** Ranks the trial suns, each with only the gains fitted, and refines the best. */
function findSun(
  { relight, solve }: ReturnType<typeof createFitter>,
  model: LightingModel,
  start: Parameters,
  shotSun: SunAngles,
): Parameters {
  const trials = [shotSun, ...TRIAL_SUNS].map((sun) => ({
    sun,
    error: model.measureShadingError(relight(sun)),
  }));
  const solutions = trials
    .sort((a, b) => a.error - b.error)
    .slice(0, START_COUNT)
    .map(({ sun }) => {
      const azimuth = toRadians(((sun.sunAzimuthDegrees - shotSun.sunAzimuthDegrees + 900) % 360) - 180);
      const elevation = toRadians(sun.sunElevationDegrees - shotSun.sunElevationDegrees);
      return solve({ ...start, azimuth, elevation }, PARAMETERS, COARSE_TOLERANCE);
    });
  return solutions.reduce((best, solution) => (solution.error < best.error ? solution : best)).parameters;
}

/** Refits the exposure, and a white balance within daylight, with the rest of `freeGrade` fixed. */
function limitToDaylight(model: LightingModel, light: Float64Array, freeGrade: ColourGrade): ColourGrade {
  const getDaylightGrade = ([exposure, warmth]: number[]): ColourGrade => ({
    ...freeGrade,
    gains: MAX_WHITE_BALANCE.map((limit) => Math.exp(exposure + limit * Math.tanh(warmth))),
  });
  let parameters = [Math.log(freeGrade.gains[1]), 0];
  for (const tolerance of [COARSE_TOLERANCE, FINE_TOLERANCE])
    ({ parameters } = solveLeastSquares((values) => {
      const residuals = new Float64Array(3 * model.sampleCount);
      model.computeResiduals(light, getDaylightGrade(values), 0, tolerance, residuals);
      return residuals;
    }, parameters));
  return getDaylightGrade(parameters);
}

/** @param draw Renders the shot again, which captures the effects of the sun that the model omits. */
export async function fitLighting(
  scene: LightingScene,
  draw: (lighting: Lighting) => Promise<Raster>,
): Promise<{ lighting: FittedLighting; image: Raster }> {
  const model = new LightingModel(scene);
  const shotSun = scene.raw.lighting;
  const logExposure = Math.log(shotSun.exposure);
  const zeros = Object.fromEntries(PARAMETERS.map((name) => [name, 0])) as Parameters;
  let parameters = { ...zeros, red: logExposure, green: logExposure, blue: logExposure };
  let grade = getGrade(parameters, model.meanDistanceMetres);
  let render = scene.raw;
  if (model.sampleCount >= MIN_SAMPLE_COUNT) {
    let fitter = createFitter(model, render, shotSun);
    parameters = { ...parameters, ...INITIAL_OFFSETS };
    parameters = scene.surface
      ? findSun(fitter, model, parameters, shotSun)
      : fitter.solve(parameters, GRADE_PARAMETERS, COARSE_TOLERANCE).parameters;
    for (let round = 0; scene.surface && round < MAX_RENDER_COUNT; round++) {
      ({ parameters } = fitter.solve(parameters, PARAMETERS, FINE_TOLERANCE));
      const direction = toDirection(getSun(parameters, shotSun));
      if (dot(direction, toDirection(render.lighting)) > Math.cos(toRadians(MIN_SUN_MOVES_DEGREES[round])))
        break;
      const lighting = { ...getSunAngles(direction), exposure: RENDER_EXPOSURE };
      render = { lighting, image: await draw(lighting) };
      fitter = createFitter(model, render, shotSun);
    }
    ({ parameters } = fitter.solve(parameters, GRADE_PARAMETERS, FINE_TOLERANCE, render.lighting));
    grade = limitToDaylight(
      model,
      fitter.relight(render.lighting),
      getGrade(parameters, model.meanDistanceMetres),
    );
  }
  const {
    gains: [red, exposure, blue],
    hazePower,
    contrast,
    shoulder,
  } = grade;
  return {
    image: applyColourGrade(render.image, render.lighting.exposure, scene.distances, grade),
    lighting: {
      ...render.lighting,
      exposure,
      whiteBalance: [red / exposure, 1, blue / exposure],
      hazePerKilometre: 1 - getTransmittance(grade, 1000),
      hazePower,
      hazeColour: formatSrgbHex(grade.hazeColour),
      vignette: 1 - Math.exp(-grade.vignette),
      contrast,
      shoulder,
    },
  };
}
