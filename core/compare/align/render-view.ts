/** The matcher's CPU renderer: far-field albedo under a diffuse sun, with a plain sky and plain water. */
import { createBlankRaster, type Raster } from '../../codecs/raster.ts';
import type { PerspectiveCamera } from '../../math/camera.ts';
import type { Vec3 } from '../../math/vectors.ts';
import { getPixelDistance } from '../match.ts';
import { createUnprojector, getCameraBasis, projectToPixel, type Size } from '../projection.ts';
import { type DepthBuffer, drawDepthBuffer, WATER_ID } from './depth-buffer.ts';
import type { Scene } from './scene.ts';

export interface View extends DepthBuffer {
  /** RGBA, in sRGB. */
  readonly image: Raster;
}

/** Our choices, in sRGB. Matching uses local contrast, so only their relation to the ground's colours matters. */
const SKY_COLOUR = [185, 205, 230];
const WATER_COLOUR = [100, 128, 155];
const [AMBIENT_LIGHT, SUN_LIGHT] = [0.3, 0.9];
/** Limits the blur of ground that is seen at a grazing angle. */
const MIN_GRAZING_SINE = 0.02;
const GROUND_SAMPLE_COLUMNS = 40;

/** @param sun The unit vector toward the sun. */
export function renderView(scene: Scene, camera: PerspectiveCamera, size: Size, sun: Vec3): View {
  const buffer = drawDepthBuffer(scene, camera, size);
  const { width, height, inverseDepths, ids } = buffer;
  const image = createBlankRaster('rgba8', width, height);
  const colours = new Uint8ClampedArray(image.data.buffer).fill(255);
  const { forward, up, right, focalPixels } = getCameraBasis(camera, size);
  const [cameraX, , cameraZ] = camera.position;
  const [sunX, sunY, sunZ] = sun;
  const texel = new Float64Array(3);
  for (let row = 0, index = 0; row < height; row++) {
    const viewY = (height / 2 - row - 0.5) / focalPixels;
    for (let column = 0; column < width; column++, index++) {
      if (inverseDepths[index] === 0 || ids[index] === WATER_ID) {
        const colour = inverseDepths[index] === 0 ? SKY_COLOUR : WATER_COLOUR;
        for (let channel = 0; channel < 3; channel++) colours[4 * index + channel] = colour[channel];
        continue;
      }
      const depth = 1 / inverseDepths[index];
      const viewX = (column + 0.5 - width / 2) / focalPixels;
      const { uv, albedoLevels, normalLevels } = scene[ids[index]];
      const rayX = forward[0] + viewX * right[0] + viewY * up[0];
      const rayY = forward[1] + viewX * right[1] + viewY * up[1];
      const rayZ = forward[2] + viewX * right[2] + viewY * up[2];
      const u = (cameraX + depth * rayX) * uv.scale[0] + uv.offset[0];
      const v = (cameraZ + depth * rayZ) * uv.scale[1] + uv.offset[1];
      const footprint = (depth * uv.scale[0]) / focalPixels;
      sampleLevels(normalLevels, u, v, 2 * footprint, texel);
      const normalX = texel[0] / 127.5 - 1;
      const normalZ = texel[1] / 127.5 - 1;
      const normalY = Math.sqrt(Math.max(1 - normalX * normalX - normalZ * normalZ, 0));
      // The square root approximates the sRGB encoding.
      const light = Math.sqrt(
        AMBIENT_LIGHT + SUN_LIGHT * Math.max(normalX * sunX + normalY * sunY + normalZ * sunZ, 0),
      );
      const grazingSine = Math.max(
        Math.abs(normalX * rayX + normalY * rayY + normalZ * rayZ),
        MIN_GRAZING_SINE,
      );
      sampleLevels(albedoLevels, u, v, footprint / Math.sqrt(grazingSine), texel);
      for (let channel = 0; channel < 3; channel++) colours[4 * index + channel] = light * texel[channel];
    }
  }
  return { ...buffer, image };
}

/** Writes a bilinear RGB sample to `output`, from the mip level whose texels best match `footprint`, in UV units. */
function sampleLevels(
  levels: readonly Raster[],
  u: number,
  v: number,
  footprint: number,
  output: Float64Array,
): void {
  const level = Math.min(31 - Math.clz32(Math.max(footprint * levels[0].width, 1)), levels.length - 1);
  const { width, height, data } = levels[level];
  const x = Math.min(Math.max(u * width - 0.5, 0), width - 1);
  const y = Math.min(Math.max(v * height - 0.5, 0), height - 1);
  const column = x | 0;
  const row = y | 0;
  const columnStep = column + 1 < width ? 4 : 0;
  const rowStep = row + 1 < height ? 4 * width : 0;
  for (let channel = 0, offset = 4 * (row * width + column); channel < 3; channel++, offset++) {
    const top = data[offset] + (x - column) * (data[offset + columnStep] - data[offset]);
    const bottom =
      data[offset + rowStep] + (x - column) * (data[offset + rowStep + columnStep] - data[offset + rowStep]);
    output[channel] = top + (y - row) * (bottom - top);
  }
}

/** Returns the world positions of a regular grid of a view's ground pixels. */
export function sampleGround(
  { width, height, inverseDepths, ids }: DepthBuffer,
  camera: PerspectiveCamera,
): Vec3[] {
  const unproject = createUnprojector(camera, [width, height]);
  const step = Math.ceil(width / GROUND_SAMPLE_COLUMNS);
  const points: Vec3[] = [];
  for (let row = step >> 1; row < height; row += step) {
    for (let column = step >> 1; column < width; column += step) {
      const index = row * width + column;
      if (inverseDepths[index] > 0 && ids[index] !== WATER_ID)
        points.push(unproject(column + 0.5, row + 0.5, 1 / inverseDepths[index]));
    }
  }
  return points;
}

/** Returns the mean distance in pixels between two cameras' projections of `points`. */
export function measureMeanDisplacement(
  points: readonly Vec3[],
  from: PerspectiveCamera,
  to: PerspectiveCamera,
  size: Size,
): number {
  const getDisplacement = (point: Vec3): number => {
    const pixel = projectToPixel(from, size, point);
    return pixel ? getPixelDistance(projectToPixel(to, size, point), pixel) : Number.POSITIVE_INFINITY;
  };
  return points.reduce((sum, point) => sum + getDisplacement(point), 0) / points.length;
}
