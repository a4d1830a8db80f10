/** Finds a render's patches in a screenshot, by normalised cross-correlation. */
import type { PerspectiveCamera } from '../../math/camera.ts';
import { createUnprojector, type Pixel } from '../projection.ts';
import type { PointPair } from '../solve-camera.ts';
import { WATER_ID } from './depth-buffer.ts';
import { CHANNEL_COUNT, type FeatureImage } from './features.ts';
import type { View } from './render-view.ts';

/** A symmetric 2 x 2 matrix. */
export type Information = readonly [xx: number, xy: number, yy: number];

export interface PatchMatch extends PointPair {
  /** The weight of an error in each direction, at most 1. A patch on an edge has none along the edge. */
  readonly information: Information;
  readonly correlation: number;
  readonly depth: number;
}

export interface PatchMatches {
  /** Each patch of the render that has ground and enough contrast. */
  readonly candidates: readonly Pick<PatchMatch, 'pixel' | 'depth'>[];
  readonly matches: readonly PatchMatch[];
}

export interface PatchSearch {
  /** The distance between patches, in pixels. */
  readonly spacing: number;
  /** The largest displacement on each axis, in pixels. */
  readonly radius: number;
}

const PATCH_RADIUS = 4;
const PATCH_WIDTH = 2 * PATCH_RADIUS + 1;
/** Our choices: the mean squared feature that a patch needs, and the correlation that a match needs. */
const [MIN_ENERGY, MIN_CORRELATION] = [0.2, 0.5];
/** Subtracted from the correlation per squared pixel of displacement, so that a patch does not slide along an edge. */
const DISPLACEMENT_PENALTY = 0.002;

/** `view` may have a multiple of the resolution of `rendered`, its feature image. Results are in the feature images' pixels. */
export function matchPatches(
  view: View,
  camera: PerspectiveCamera,
  rendered: FeatureImage,
  screenshot: FeatureImage,
  { spacing, radius }: PatchSearch,
): PatchMatches {
  const { width, height } = rendered;
  const unproject = createUnprojector(camera, [view.width, view.height]);
  const viewScale = view.width / width;
  const candidates: PatchMatches['candidates'][number][] = [];
  const matches: PatchMatch[] = [];
  const margin = PATCH_RADIUS + 1;
  for (let row = margin; row < height - margin; row += spacing) {
    for (let column = margin; column < width - margin; column += spacing) {
      const anchor = findAnchor(view, rendered, column, row);
      if (!anchor) continue;
      const { energy, tensor } = measurePatch(rendered, column, row);
      if (energy < MIN_ENERGY * PATCH_WIDTH ** 2) continue;
      const [x, y, depth] = anchor;
      candidates.push({ pixel: [x / viewScale, y / viewScale], depth });
      const peak = findPeak(rendered, screenshot, column, row, radius, energy);
      if (!peak) continue;
      matches.push({
        world: unproject(x, y, depth),
        pixel: [x / viewScale + peak.offset[0], y / viewScale + peak.offset[1]],
        information: getInformation(tensor, peak.correlation),
        correlation: peak.correlation,
        depth,
      });
    }
  }
  return { candidates, matches };
}

/** Returns the position in `view` and the depth of the ground at a patch's strongest gradient. At a silhouette, that is the nearer side. */
function findAnchor(
  view: View,
  { width, data }: FeatureImage,
  column: number,
  row: number,
): [x: number, y: number, depth: number] | undefined {
  let maxGradient = 0,
    bestColumn = column,
    bestRow = row;
  for (let y = row - PATCH_RADIUS + 1; y < row + PATCH_RADIUS; y++) {
    for (let x = column - PATCH_RADIUS + 1; x < column + PATCH_RADIUS; x++) {
      let gradient = 0;
      for (
        let channel = 0, offset = CHANNEL_COUNT * (y * width + x);
        channel < CHANNEL_COUNT;
        channel++, offset++
      )
        gradient +=
          (data[offset + CHANNEL_COUNT] - data[offset - CHANNEL_COUNT]) ** 2 +
          (data[offset + CHANNEL_COUNT * width] - data[offset - CHANNEL_COUNT * width]) ** 2;
      if (gradient > maxGradient) {
        maxGradient = gradient;
        bestColumn = x;
        bestRow = y;
      }
    }
  }
  const scale = view.width / width;
  const [centreX, centreY] = [Math.floor(scale * (bestColumn + 0.5)), Math.floor(scale * (bestRow + 0.5))];
  const getInverseDepth = (y: number): number =>
    view.ids[y * view.width + centreX] === WATER_ID ? 0 : view.inverseDepths[y * view.width + centreX];
  // Ground below a silhouette is nearer than the slope above or below it predicts.
  let y = centreY;
  for (let below = centreY + 1; below <= centreY + scale; below++)
    if (
      getInverseDepth(below) - getInverseDepth(below - 1) >
      4 * Math.abs(getInverseDepth(below + 1) - getInverseDepth(below))
    )
      y = below;
  return getInverseDepth(y) > 0 ? [centreX + 0.5, y + 0.5, 1 / getInverseDepth(y)] : undefined;
}

/** Returns a patch's sum of squares and its structure tensor. */
function measurePatch(
  { width, data }: FeatureImage,
  column: number,
  row: number,
): { energy: number; tensor: Information } {
  let energy = 0,
    xx = 0,
    xy = 0,
    yy = 0;
  for (let y = row - PATCH_RADIUS; y <= row + PATCH_RADIUS; y++) {
    const start = CHANNEL_COUNT * (y * width + column - PATCH_RADIUS);
    for (let offset = start; offset < start + CHANNEL_COUNT * PATCH_WIDTH; offset++) {
      const gradientX = data[offset + CHANNEL_COUNT] - data[offset - CHANNEL_COUNT];
      const gradientY = data[offset + CHANNEL_COUNT * width] - data[offset - CHANNEL_COUNT * width];
      energy += data[offset] * data[offset];
      xx += gradientX * gradientX;
      xy += gradientX * gradientY;
      yy += gradientY * gradientY;
    }
  }
  return { energy, tensor: [xx, xy, yy] };
}

/** Squares the tensor, which suppresses the gradient that aliasing adds along an edge, and scales it by the correlation. */
function getInformation([xx, xy, yy]: Information, correlation: number): Information {
  const largestEigenvalue = (xx + yy) / 2 + Math.hypot((xx - yy) / 2, xy);
  const scale = (correlation / largestEigenvalue) ** 2;
  return [scale * (xx * xx + xy * xy), scale * xy * (xx + yy), scale * (yy * yy + xy * xy)];
}

function findPeak(
  rendered: FeatureImage,
  screenshot: FeatureImage,
  column: number,
  row: number,
  radius: number,
  energy: number,
): { offset: Pixel; correlation: number } | undefined {
  const { width, height } = rendered;
  const [patch, target] = [rendered.data, screenshot.data];
  const correlate = (shiftX: number, shiftY: number): number => {
    let product = 0,
      targetEnergy = 1e-6;
    const shift = CHANNEL_COUNT * (shiftY * width + shiftX);
    for (let y = row - PATCH_RADIUS; y <= row + PATCH_RADIUS; y++) {
      const start = CHANNEL_COUNT * (y * width + column - PATCH_RADIUS);
      for (let offset = start; offset < start + CHANNEL_COUNT * PATCH_WIDTH; offset++) {
        const value = target[offset + shift];
        product += value * patch[offset];
        targetEnergy += value * value;
      }
    }
    return product / Math.sqrt(energy * targetEnergy);
  };
  const margin = PATCH_RADIUS + 1;
  let maxScore = -1,
    peakX = 0,
    peakY = 0;
  for (let y = Math.max(-radius, margin - row); y <= Math.min(radius, height - 1 - margin - row); y++) {
    for (
      let x = Math.max(-radius, margin - column);
      x <= Math.min(radius, width - 1 - margin - column);
      x++
    ) {
      const score = correlate(x, y) - DISPLACEMENT_PENALTY * (x * x + y * y);
      if (score > maxScore) {
        maxScore = score;
        peakX = x;
        peakY = y;
      }
    }
  }
  const correlation = correlate(peakX, peakY);
  if (correlation < MIN_CORRELATION) return undefined;
  // A Newton step on the 3 x 3 neighbourhood. The damping keeps it short along an edge.
  const [west, east, north, south] = [
    correlate(peakX - 1, peakY),
    correlate(peakX + 1, peakY),
    correlate(peakX, peakY - 1),
    correlate(peakX, peakY + 1),
  ];
  const damping = 0.03 * Math.abs(4 * correlation - west - east - north - south);
  const xx = Math.max(2 * correlation - west - east, 0) + damping;
  const yy = Math.max(2 * correlation - north - south, 0) + damping;
  const maxCrossTerm = 0.9 * Math.sqrt(xx * yy);
  const crossTerm =
    (correlate(peakX + 1, peakY - 1) +
      correlate(peakX - 1, peakY + 1) -
      correlate(peakX + 1, peakY + 1) -
      correlate(peakX - 1, peakY - 1)) /
    4;
  const xy = Math.min(Math.max(crossTerm, -maxCrossTerm), maxCrossTerm);
  const getStep = (numerator: number): number =>
    Math.min(Math.max(numerator / (2 * (xx * yy - xy * xy)) || 0, -1), 1);
  return {
    offset: [
      peakX + getStep(yy * (east - west) - xy * (south - north)),
      peakY + getStep(xx * (south - north) - xy * (east - west)),
    ],
    correlation,
  };
}
