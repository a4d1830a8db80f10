/** Scores a shot against its screenshot, before and after the lighting fit. */
import type { Raster } from '../codecs/raster.ts';
import type { Lighting, Shot } from '../documents/shot-file.ts';
import { InputError } from '../io/errors.ts';
import type { Vec3 } from '../math/vectors.ts';
import type { View } from '../shading/views.ts';
import { getBlockLayout } from './block-image.ts';
import { decodeDepth } from './depth.ts';
import { drawHeatMap } from './heat-map.ts';
import type { HeightGrid } from './horizons.ts';
import { type FittedLighting, fitLighting } from './lighting-fit.ts';
import {
  createGroundMask,
  drawMask,
  excludeBlackBars,
  getScoredFraction,
  type ScoredNearField,
} from './masks.ts';
import { createUnprojector, type Size } from './projection.ts';
import { findRegions, type Region } from './regions.ts';
import { type Scores, scoreImages } from './scores.ts';
import { suggestMask } from './suggest-mask.ts';

export interface Comparison {
  /** The fraction of the pixels that are scored. */
  readonly scored: number;
  readonly raw: Scores;
  readonly fitted: Scores;
  readonly lighting: FittedLighting;
  /** The fraction of the pixels that only the suggested mask excludes. */
  readonly suggested: number;
  /** The regions that differ most after the fit, in descending order. */
  readonly hotSpots: readonly Region[];
}

export type ComparedImages = Readonly<
  Record<'screenshot' | 'raw' | 'fitted' | 'rawHeat' | 'fittedHeat' | 'depth' | 'suggestedMask', Raster>
>;

export interface ComparisonInputs {
  readonly shot: Pick<Shot, 'camera' | 'include' | 'lighting' | 'size' | 'view'>;
  readonly nearField: ScoredNearField;
  /** `screenshot` and `mask` both have the size `shot.size`. */
  readonly screenshot: Raster;
  readonly mask: Uint8Array | undefined;
  readonly suggestsMask: boolean;
  draw(view: View | 'depth', lighting: Lighting): Promise<Raster>;
  drawGround(view: View, size: Size): Promise<Raster>;
  readHeights(): Promise<HeightGrid>;
}

export async function compareShot({
  shot,
  nearField,
  screenshot,
  mask,
  suggestsMask,
  draw,
  drawGround,
  readHeights,
}: ComparisonInputs): Promise<{ comparison: Comparison; images: ComparedImages }> {
  const { view, size, lighting } = shot;
  const raw = await draw(view, lighting);
  const depth = await draw('depth', lighting);
  const groundMask = createGroundMask(depth, shot, nearField);
  const scored = groundMask.map((value, index) => value & (mask?.[index] ?? 1));
  excludeBlackBars(screenshot, scored);
  if (!scored.includes(1)) {
    const cause = groundMask.includes(1)
      ? 'the mask, or black in the screenshot, covers all the distant ground'
      : 'the render shows only sky, water and ground within the rings';
    throw new InputError(
      `no pixel is left to score: ${cause}. To score those too, add --include sky,water,rings`,
    );
  }

  const isLit = view === 'lit';
  const layout = getBlockLayout(size);
  const blocks = [layout.columns, layout.rows] as const;
  const surface = isLit
    ? {
        albedo: await drawGround('albedo', blocks),
        normal: await drawGround('normal', blocks),
        heights: await readHeights(),
      }
    : undefined;
  const unproject = createUnprojector(shot.camera, size);
  const getPosition = (pixel: number): Vec3 | undefined => {
    const metres = decodeDepth(depth.data, pixel);
    return metres === undefined
      ? undefined
      : unproject((pixel % size[0]) + 0.5, Math.floor(pixel / size[0]) + 0.5, metres);
  };
  const scene = { layout, screenshot, scored, surface, getPosition };
  const fit = await fitLighting(
    {
      ...scene,
      distances: computeDistances(shot, getPosition),
      raw: { image: raw, lighting: isLit ? lighting : { ...lighting, exposure: 1 } },
    },
    (trialLighting) => draw(view, trialLighting),
  );

  const unmaskedFraction = getScoredFraction(scored);
  const suggestedMask = suggestsMask
    ? suggestMask({ ...scene, fitted: fit.image, camera: shot.camera })
    : new Uint8Array(scored.length).fill(1);
  if (suggestedMask.some((value, pixel) => value & scored[pixel]))
    for (let pixel = 0; pixel < scored.length; pixel++) scored[pixel] &= suggestedMask[pixel];
  const [rawResult, fittedResult] = [raw, fit.image].map((image) => scoreImages(screenshot, image, scored));
  const [rawHeat, fittedHeat] = [rawResult, fittedResult].map(({ errors }) =>
    drawHeatMap(errors, scored, size),
  );
  return {
    comparison: {
      scored: getScoredFraction(scored),
      suggested: unmaskedFraction - getScoredFraction(scored),
      raw: rawResult.scores,
      fitted: fittedResult.scores,
      lighting: fit.lighting,
      hotSpots: findRegions(fittedResult.errors, { ...scene, fitted: fit.image }),
    },
    images: {
      screenshot,
      raw,
      fitted: fit.image,
      rawHeat,
      fittedHeat,
      depth,
      suggestedMask: drawMask(suggestedMask, size),
    },
  };
}

/** Returns each pixel's distance from the camera in metres. It is 0 for the sky, and for a map camera, which sees no haze. */
function computeDistances(
  { camera, size }: ComparisonInputs['shot'],
  getPosition: (pixel: number) => Vec3 | undefined,
): Float32Array {
  const distances = new Float32Array(size[0] * size[1]);
  if ('map' in camera) return distances;
  const [x, y, z] = camera.position;
  for (let pixel = 0; pixel < distances.length; pixel++) {
    const position = getPosition(pixel);
    if (position)
      distances[pixel] = Math.sqrt((position[0] - x) ** 2 + (position[1] - y) ** 2 + (position[2] - z) ** 2);
  }
  return distances;
}
