/** Solves a screenshot's camera from the image itself, starting from a rough camera or a position on the map. */
import type { Raster } from '../../codecs/raster.ts';
import type { PerspectiveCamera } from '../../math/camera.ts';
import type { XZ } from '../../math/vectors.ts';
import { excludeBlackBars } from '../masks.ts';
import { getPixelDistance, type Match, roundCamera } from '../match.ts';
import { projectToPixel, type Size } from '../projection.ts';
import type { PointPair } from '../solve-camera.ts';
import {
  describeInsufficientEvidence,
  type Evidence,
  estimateNoise,
  listWarnings,
  measureEvidence,
  measureUncertainty,
  NO_EVIDENCE,
  selectPoints,
} from './evidence.ts';
import { CameraRefiner, type Estimate, type Level, OVERHEAD_SUN, type Refinement } from './refine-camera.ts';
import type { Scene } from './scene.ts';
import { createSiteSearch } from './search-cameras.ts';
import { AROUND_FOVS_DEGREES, AROUND_RADIUS_METRES, listSitesAround, listSitesNear } from './search-sites.ts';

export interface AlignRequest {
  readonly screenshot: Raster;
  /** One byte per pixel, and 0 where the pixel is excluded. */
  readonly mask?: Uint8Array | undefined;
  /** A rough camera, or the rough X and Z of the camera. */
  readonly start: PerspectiveCamera | XZ;
  readonly lockedFovDegrees?: number | undefined;
  /** Called between steps, and awaited. It may throw to cancel the alignment. */
  readonly onProgress?: ((doneCount: number, totalCount: number) => unknown) | undefined;
}

export type Alignment = { readonly evidence: Evidence } & (
  | (Match & { readonly isMatched: true; readonly points: readonly PointPair[] })
  | { readonly isMatched: false; readonly reason: string }
);

const LEVELS: readonly Level[] = [
  {
    sidePixels: 60,
    supersampling: 2,
    spacing: 5,
    radius: 3,
    maxIterations: 4,
    maxRestarts: 0,
    nearMetres: 30,
  },
  {
    sidePixels: 120,
    supersampling: 2,
    spacing: 6,
    radius: 3,
    maxIterations: 4,
    maxRestarts: 2,
    nearMetres: 20,
  },
  {
    sidePixels: 240,
    supersampling: 2,
    spacing: 7,
    radius: 4,
    maxIterations: 5,
    maxRestarts: 3,
    nearMetres: 15,
  },
  {
    sidePixels: 480,
    supersampling: 2,
    spacing: 8,
    radius: 3,
    maxIterations: 4,
    maxRestarts: 1,
    nearMetres: 10,
  },
];
/** Only a camera that is accepted, but less certain than `FINAL_LEVEL_PIXELS`, is refined at this level. */
const FINAL_LEVEL: Level = {
  sidePixels: 960,
  supersampling: 1,
  spacing: 8,
  radius: 2,
  maxIterations: 3,
  maxRestarts: 0,
  nearMetres: 3,
};
const FINAL_LEVEL_PIXELS = 0.1;
/** The count of cameras that enter each level, after a search near a camera and after a search around a position. */
const NEAR_BEAM_WIDTHS = [20, 6, 2, 1];
const AROUND_BEAM_WIDTHS = [48, 12, 3, 1];
/** The sun is estimated before this level, at the resolution of the previous one. */
const SUN_LEVEL = 2;
const NEAR_FOV_FACTORS = [0.82, 0.91, 1, 1.1, 1.22];

export async function alignCamera(scene: Scene, request: AlignRequest): Promise<Alignment> {
  const { screenshot, start, lockedFovDegrees, onProgress } = request;
  const mask = request.mask?.slice() ?? new Uint8Array(screenshot.width * screenshot.height).fill(1);
  excludeBlackBars(screenshot, mask);
  const refiner = new CameraRefiner(scene, screenshot, mask, lockedFovDegrees !== undefined);
  const isNear = 'position' in start;
  const sites = isNear ? listSitesNear(scene, start) : listSitesAround(scene, start);
  if (sites.length === 0)
    return {
      isMatched: false,
      reason: `the terrain has no ground within ${AROUND_RADIUS_METRES} m of ${start}`,
      evidence: NO_EVIDENCE,
    };
  const beamWidths = isNear ? NEAR_BEAM_WIDTHS : AROUND_BEAM_WIDTHS;
  const totalCount = beamWidths.reduce((sum, width) => sum + width, sites.length);
  let doneCount = 0;
  const mapWithProgress = <Item, Result>(
    items: readonly Item[],
    run: (item: Item) => Result,
  ): Promise<Result[]> =>
    Array.fromAsync(items, async (item) => {
      await onProgress?.(doneCount++, totalCount);
      return run(item);
    });

  const fovsDegrees = isNear
    ? NEAR_FOV_FACTORS.map((factor) => Math.min(factor * start.verticalFovDegrees, 170))
    : AROUND_FOVS_DEGREES;
  const proposals = await mapWithProgress(
    sites,
    createSiteSearch(scene, screenshot, mask, lockedFovDegrees ? [lockedFovDegrees] : fovsDegrees),
  );
  let estimates: Estimate[] = [
    ...(isNear ? [{ ...start, verticalFovDegrees: lockedFovDegrees ?? start.verticalFovDegrees }] : []),
    ...proposals.sort((a, b) => b.score - a.score).map(({ camera }) => camera),
  ].map((camera) => ({ camera, sun: OVERHEAD_SUN }));
  let refinements: Refinement[] = [];
  for (const [index, level] of LEVELS.entries()) {
    refinements = await mapWithProgress(estimates.slice(0, beamWidths[index]), ({ camera, sun }) =>
      refiner.refine(
        { camera, sun: index === SUN_LEVEL ? refiner.estimateSun(camera, LEVELS[index - 1]) : sun },
        level,
      ),
    );
    estimates = refinements.sort((a, b) => b.score - a.score);
  }

  const evidence = measureEvidence(refinements[0]);
  const reason = describeInsufficientEvidence(evidence);
  const needsFinalLevel = !reason && measureUncertainty(refinements[0], 0) > FINAL_LEVEL_PIXELS;
  const best = needsFinalLevel ? refiner.refine(refinements[0], FINAL_LEVEL) : refinements[0];
  await onProgress?.(totalCount, totalCount);
  if (reason) return { isMatched: false, reason, evidence };
  const size: Size = [screenshot.width, screenshot.height];
  const points = selectPoints(best, ...size);
  return {
    isMatched: true,
    camera: roundCamera(best.camera),
    points,
    residuals: points.map(({ pixel, world }) =>
      getPixelDistance(projectToPixel(best.camera, size, world), pixel),
    ),
    outliers: [],
    fovSpreadDegrees: estimateNoise(best) * best.fovStandardDeviation,
    warnings: listWarnings(best),
    evidence,
  };
}
