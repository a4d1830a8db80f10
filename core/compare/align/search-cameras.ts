/** Proposes cameras by correlating a screenshot with low-resolution panoramas, over headings, pitches and fields of view. */
import { createBlankRaster, type Raster } from '../../codecs/raster.ts';
import { getSunDirection, type PerspectiveCamera, toDegrees, toRadians } from '../../math/camera.ts';
import { addScaled, type Vec3 } from '../../math/vectors.ts';
import { createUnprojector, projectToPixel, type Size } from '../projection.ts';
import { CHANNEL_COUNT, createFeatureImage, type FeatureImage, normaliseContrast } from './features.ts';
import { renderView } from './render-view.ts';
import type { Scene } from './scene.ts';

export type Range = readonly [min: number, max: number];

/** One camera position, and the directions to try there, in degrees. */
export interface SearchSite {
  readonly position: Vec3;
  readonly headings: Range;
  readonly pitches: Range;
}

export interface Proposal {
  readonly camera: PerspectiveCamera;
  readonly score: number;
}

/** The panorama is equirectangular, from the zenith down and from north clockwise. */
const STEP_DEGREES = 2;
const [COLUMN_COUNT, ROW_COUNT] = [360 / STEP_DEGREES, 180 / STEP_DEGREES];
const CONTRAST_RADIUS = 3;
/** Every heading is scored on this many samples, and only the best on all of them. */
const PREVIEW_SAMPLE_COUNT = 96;
const TARGET_METRES = 200;
const FACE_SIZE: Size = [96, 96];
const FACE_DIRECTIONS = [
  [0, 0],
  [90, 0],
  [180, 0],
  [270, 0],
  [0, -90],
  [0, 90],
];

export function createCamera(
  position: Vec3,
  headingDegrees: number,
  pitchDegrees: number,
  verticalFovDegrees: number,
): PerspectiveCamera {
  return {
    position,
    target: addScaled(position, getSunDirection(headingDegrees, pitchDegrees), TARGET_METRES),
    verticalFovDegrees,
    rollDegrees: 0,
  };
}

const createFaceCamera = (position: Vec3, face: number): PerspectiveCamera => {
  const [heading, pitch] = FACE_DIRECTIONS[face];
  // A vertical direction is made exact, since rounding errors would otherwise determine its heading.
  return {
    ...createCamera(position, heading, pitch, 90),
    ...(pitch !== 0 && { target: addScaled(position, [0, pitch, 0]) }),
  };
};

/** Returns the cube face and the pixel index of each pixel of a panorama at twice the resolution. */
function mapPanoramaToFaces(): (readonly [face: number, index: number])[] {
  const cameras = FACE_DIRECTIONS.map((_, face) => createFaceCamera([0, 0, 0], face));
  return Array.from({ length: 4 * COLUMN_COUNT * ROW_COUNT }, (_, index) => {
    const heading = ((index % (2 * COLUMN_COUNT)) + 0.5) * (STEP_DEGREES / 2);
    const direction = getSunDirection(
      heading,
      90 - (Math.floor(index / (2 * COLUMN_COUNT)) + 0.5) * (STEP_DEGREES / 2),
    );
    const [x, y, z] = direction.map(Math.abs);
    const face = y > Math.max(x, z) ? 4 + Number(direction[1] > 0) : Math.round(heading / 90) % 4;
    const [column, row] = (projectToPixel(cameras[face], FACE_SIZE, direction) ?? [0, 0]).map((value) =>
      Math.min(Math.max(Math.floor(value), 0), FACE_SIZE[0] - 1),
    );
    return [face, row * FACE_SIZE[0] + column];
  });
}

let faceLookup: ReturnType<typeof mapPanoramaToFaces> | undefined;

/** Each row is stored twice in succession, so that a heading offset needs no wrapping. */
function renderPanorama(scene: Scene, position: Vec3): Float32Array {
  faceLookup ??= mapPanoramaToFaces();
  const faces = FACE_DIRECTIONS.map(
    (_, face) =>
      new Uint32Array(
        renderView(scene, createFaceCamera(position, face), FACE_SIZE, [0, 1, 0]).image.data.buffer,
      ),
  );
  const image = createBlankRaster('rgba8', 2 * COLUMN_COUNT, 2 * ROW_COUNT);
  const pixels = new Uint32Array(image.data.buffer);
  for (let index = 0; index < pixels.length; index++)
    pixels[index] = faces[faceLookup[index][0]][faceLookup[index][1]];
  const { data } = normaliseContrast(createFeatureImage(image, [COLUMN_COUNT, ROW_COUNT]), CONTRAST_RADIUS);
  const rowLength = CHANNEL_COUNT * COLUMN_COUNT;
  const repeated = new Float32Array(2 * data.length);
  for (let row = 0; row < 2 * ROW_COUNT; row++)
    repeated.set(data.subarray((row >> 1) * rowLength, ((row >> 1) + 1) * rowLength), row * rowLength);
  return repeated;
}

/** The screenshot's features, with their offsets in a panorama for a heading of 0. They are in a low-discrepancy order. */
interface Template {
  readonly offsets: Int32Array;
  readonly values: Float32Array;
}

function createTemplate({ width, height, data }: FeatureImage, pitch: number, fovDegrees: number): Template {
  const unproject = createUnprojector(createCamera([0, 0, 0], 0, pitch, fovDegrees), [width, height]);
  const getEnergy = (pixel: number): number =>
    Math.hypot(...data.subarray(CHANNEL_COUNT * pixel, CHANNEL_COUNT * (pixel + 1)));
  // High-contrast samples tend to come first, since the preview learns most from them.
  const pixels = Array.from({ length: width * height }, (_, pixel) => ({
    pixel,
    key: ((pixel * Math.SQRT2) % 1) / (getEnergy(pixel) ** 2 + 1e-3),
  }))
    .sort((a, b) => a.key - b.key)
    .map(({ pixel }) => pixel);
  return {
    offsets: Int32Array.from(pixels, (pixel) => {
      const [x, y, z] = unproject((pixel % width) + 0.5, Math.floor(pixel / width) + 0.5, 1);
      const row = Math.min(
        Math.floor((90 - toDegrees(Math.atan2(y, Math.hypot(x, z)))) / STEP_DEGREES),
        ROW_COUNT - 1,
      );
      const column = Math.floor((toDegrees(Math.atan2(x, z)) + 360) / STEP_DEGREES) % COLUMN_COUNT;
      return CHANNEL_COUNT * (2 * COLUMN_COUNT * row + column);
    }),
    values: Float32Array.from(
      pixels.flatMap((pixel) => [...data.subarray(CHANNEL_COUNT * pixel, CHANNEL_COUNT * (pixel + 1))]),
    ),
  };
}

/** Returns the normalised cross-correlation of the template's first `sampleCount` samples, at a heading of `column` steps. */
function correlateTemplate(
  { offsets, values }: Template,
  panorama: Float32Array,
  column: number,
  sampleCount: number,
): number {
  const shift = CHANNEL_COUNT * ((column + COLUMN_COUNT) % COLUMN_COUNT);
  let product = 0,
    templateEnergy = 1e-6,
    panoramaEnergy = 0.05 * sampleCount;
  for (let sample = 0; sample < sampleCount; sample++) {
    const offset = offsets[sample] + shift;
    const a = values[3 * sample],
      b = values[3 * sample + 1],
      c = values[3 * sample + 2];
    const x = panorama[offset],
      y = panorama[offset + 1],
      z = panorama[offset + 2];
    product += a * x + b * y + c * z;
    templateEnergy += a * a + b * b + c * c;
    panoramaEnergy += x * x + y * y + z * z;
  }
  return product / Math.sqrt(templateEnergy * panoramaEnergy);
}

/** Returns a function that gives the best camera at a site. */
export function createSiteSearch(
  scene: Scene,
  screenshot: Raster,
  mask: Uint8Array,
  fovsDegrees: readonly number[],
): (site: SearchSite) => Proposal {
  const lenses = fovsDegrees.map((fovDegrees) => {
    const height = Math.max(
      Math.round((2 * Math.tan(toRadians(Math.min(fovDegrees, 120)) / 2)) / toRadians(STEP_DEGREES)),
      4,
    );
    const features = createFeatureImage(
      screenshot,
      [Math.ceil((height * screenshot.width) / screenshot.height), height],
      mask,
    );
    return {
      fovDegrees,
      features: normaliseContrast(features, CONTRAST_RADIUS),
      templates: new Map<number, Template>(),
    };
  });
  return ({ position, headings, pitches }) => {
    const panorama = renderPanorama(scene, position);
    const [firstColumn, lastColumn] = headings.map((degrees) => Math.round(degrees / STEP_DEGREES));
    let best = { score: -1, camera: createCamera(position, headings[0], pitches[0], fovsDegrees[0]) };
    for (const { fovDegrees, features, templates } of lenses) {
      for (
        let pitch = STEP_DEGREES * Math.ceil(pitches[0] / STEP_DEGREES);
        pitch <= pitches[1];
        pitch += STEP_DEGREES
      ) {
        const template = templates.getOrInsertComputed(pitch, () =>
          createTemplate(features, pitch, fovDegrees),
        );
        const previewCount = Math.min(PREVIEW_SAMPLE_COUNT, template.offsets.length);
        for (let column = firstColumn, maxPreview = 0; column <= lastColumn; column++) {
          const preview = correlateTemplate(template, panorama, column, previewCount);
          maxPreview = Math.max(maxPreview, preview);
          if (preview < 0.8 * Math.max(maxPreview, best.score)) continue;
          const score = correlateTemplate(template, panorama, column, template.offsets.length);
          if (score > best.score)
            best = { score, camera: createCamera(position, column * STEP_DEGREES, pitch, fovDegrees) };
        }
      }
    }
    return best;
  };
}
