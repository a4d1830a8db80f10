/** Seeded worlds and degraded screenshots, for evaluating automatic alignment. */
import sharp from 'sharp';
import { createNoise2D } from 'simplex-noise';
import { createBlankRaster, type Raster } from '../core/codecs/raster.ts';
import { drawDepthBuffer } from '../core/compare/align/depth-buffer.ts';
import { selectDistantPoints } from '../core/compare/align/evidence.ts';
import { measureMeanDisplacement, renderView, sampleGround } from '../core/compare/align/render-view.ts';
import { createSceneCell, getGroundHeight, type Scene } from '../core/compare/align/scene.ts';
import type { Size } from '../core/compare/projection.ts';
import { getSunAngles, getSunDirection, type PerspectiveCamera } from '../core/math/camera.ts';
import { addScaled, normaliseVector, type Vec3, type XZ } from '../core/math/vectors.ts';
import { getCellCorner } from '../core/world/cells.ts';
import { getStandardUvTransform, MAP_METRES, MAP_OVERHANG_METRES } from '../core/world/uv-transform.ts';
import { createRandom, hashIntegers, smoothstep } from '../examples/island/noise.ts';
import { createGridGeometry } from '../examples/writers/grid.ts';

const FIELD_COLOURS = [
  [92, 128, 60],
  [120, 145, 75],
  [190, 165, 95],
  [118, 92, 70],
  [75, 110, 58],
  [135, 140, 80],
];
const [HEDGE_COLOUR, ROAD_COLOUR, ROCK_COLOUR] = [
  [45, 75, 42],
  [95, 95, 100],
  [135, 128, 118],
];
const CENTRE_METRES = 256;

/** Returns 3 x 3 cells of irregular fields, hedges and roads, within a ring of hills. `texelCount` is the centre cell's map width. */
export function createSeededScene(seed: number, texelCount = 1024): Scene {
  const noise = createNoise2D(createRandom(seed));
  const fieldMetres = 55 + 40 * hashIntegers(seed, -1);
  const getHeight = (x: number, z: number): number =>
    130 +
    12 * noise(x / 400, z / 400) +
    2 * noise(x / 110, z / 110 + 9) +
    smoothstep(350, 700, Math.hypot(x - CENTRE_METRES, z - CENTRE_METRES)) *
      (55 + 45 * noise(x / 380 + 20, z / 380) + 14 * noise(x / 95, z / 95 + 40));
  const getColour = (x: number, z: number): number[] => {
    if (Math.abs(noise(x / 700 + 50, z / 700)) < 0.014) return ROAD_COLOUR;
    let nearest = 1e9,
      second = 1e9,
      field = 0;
    for (let index = 0; index < 9; index++) {
      const column = Math.floor(x / fieldMetres) + (index % 3) - 1;
      const row = Math.floor(z / fieldMetres) + Math.floor(index / 3) - 1;
      const key = 1000 * column + row;
      const distance = Math.sqrt(
        ((column + hashIntegers(key, 3 * seed)) * fieldMetres - x) ** 2 +
          ((row + hashIntegers(key, 3 * seed + 1)) * fieldMetres - z) ** 2,
      );
      second = Math.min(second, Math.max(nearest, distance));
      if (distance < nearest) {
        nearest = distance;
        field = key;
      }
    }
    return second - nearest < 2.5
      ? HEDGE_COLOUR
      : FIELD_COLOURS[Math.floor(FIELD_COLOURS.length * hashIntegers(field, 3 * seed + 2))];
  };
  return Array.from({ length: 9 }, (_, index) => {
    const id = { i: (index % 3) - 1, j: Math.floor(index / 3) - 1 };
    const [west, south] = getCellCorner(id);
    const paintMap = (size: number, getTexel: (x: number, z: number) => number[]): Raster => {
      const raster = createBlankRaster('rgba8', size, size);
      const toMetres = (texel: number): number => ((texel + 0.5) * MAP_METRES) / size - MAP_OVERHANG_METRES;
      for (let texel = 0; texel < size * size; texel++)
        raster.data.set(
          getTexel(west + toMetres(texel % size), south + toMetres(size - 1 - Math.floor(texel / size))),
          4 * texel,
        );
      return raster;
    };
    const getLocalHeight = (x: number, z: number): number => getHeight(west + x, south + z);
    return createSceneCell({
      id,
      uv: getStandardUvTransform(id),
      ground: createGridGeometry(64, getLocalHeight),
      coarseGround: createGridGeometry(32, getLocalHeight),
      albedo: paintMap(index === 4 ? texelCount : texelCount / 2, (x, z) => {
        const isRock = Math.hypot(x - CENTRE_METRES, z - CENTRE_METRES) > 620 + 60 * noise(x / 80, z / 80);
        const brightness = 1 + 0.05 * noise(x / 25, z / 25) + 0.04 * noise(x / 1.7, z / 1.7);
        return (isRock ? ROCK_COLOUR : getColour(x, z)).map((value) => value * brightness);
      }),
      normals: paintMap(128, (x, z) => {
        const normal = normaliseVector([
          getHeight(x - 1, z) - getHeight(x + 1, z),
          2,
          getHeight(x, z - 1) - getHeight(x, z + 1),
        ]);
        return [128 + 127 * normal[0], 128 + 127 * normal[2]];
      }),
    });
  });
}

export interface SeededView {
  readonly camera: PerspectiveCamera;
  readonly lighting: { readonly sunAzimuthDegrees: number; readonly sunElevationDegrees: number };
  /** Off by 8% of the distance to the target, 6 degrees of direction, and 8 degrees of field of view. */
  readonly roughCamera: PerspectiveCamera;
  /** Within 100 m of the camera, uniformly by area. */
  readonly roughPosition: XZ;
}

/** An aerial camera is 80 to 320 m above the ground. A camera at car height is 1.5 to 2.5 m above it, with its target 200 m away. */
export function createSeededView(scene: Scene, seed: number, isAerial: boolean): SeededView {
  const random = createRandom(seed);
  const pick = (min: number, max: number): number => min + (max - min) * random();
  const [x, z] = [pick(60, 450), pick(60, 450)];
  const height = isAerial ? pick(80, 320) : pick(1.5, 2.5);
  const pitch = isAerial ? pick(-50, -18) : pick(-8, 2);
  const position: Vec3 = [x, (getGroundHeight(scene, [x, z]) ?? 0) + height, z];
  const direction = getSunDirection(pick(0, 360), pitch);
  const distance = isAerial ? height / -direction[1] : 200;
  const camera = {
    position,
    target: addScaled(position, direction, distance),
    verticalFovDegrees: pick(38, 60),
    rollDegrees: pick(-2, 2),
  };

  // A low camera moves along the ground, since half of all other offsets would be underground.
  const moved = addScaled(
    position,
    getSunDirection(pick(0, 360), isAerial ? pick(-60, 60) : 0),
    0.08 * distance,
  );
  const roughHeight = isAerial
    ? moved[1]
    : (getGroundHeight(scene, [moved[0], moved[2]]) ?? 0) + pick(1.5, 4);
  const roughPosition: Vec3 = [moved[0], roughHeight, moved[2]];
  const turn = pick(0, 2 * Math.PI);
  const { sunAzimuthDegrees: heading } = getSunAngles(direction);
  const roughDirection = getSunDirection(
    heading + (6 * Math.cos(turn)) / Math.hypot(direction[0], direction[2]),
    pitch + 6 * Math.sin(turn),
  );
  const [east, , north] = addScaled(position, getSunDirection(pick(0, 360), 0), 100 * Math.sqrt(random()));
  return {
    camera,
    lighting: { sunAzimuthDegrees: pick(0, 360), sunElevationDegrees: pick(15, 60) },
    roughCamera: {
      position: roughPosition,
      target: addScaled(roughPosition, roughDirection, distance),
      verticalFovDegrees: camera.verticalFovDegrees + (random() < 0.5 ? -8 : 8),
      rollDegrees: 0,
    },
    roughPosition: [east, north],
  };
}

/** Draws a view with the matcher's own renderer, and adds haze and a cloudy sky, which the matcher does not model. */
export function renderSeededView(scene: Scene, { camera, lighting }: SeededView, size: Size): Raster {
  const { image, inverseDepths, width } = renderView(
    scene,
    camera,
    size,
    getSunDirection(lighting.sunAzimuthDegrees, lighting.sunElevationDegrees),
  );
  const noise = createNoise2D(createRandom(Math.round(lighting.sunAzimuthDegrees)));
  for (const [index, inverseDepth] of inverseDepths.entries()) {
    const cloud =
      inverseDepth > 0
        ? 0
        : smoothstep(0, 0.8, noise((4 * (index % width)) / width, (12 * index) / width ** 2));
    const haze = 1 - Math.exp(-1 / (3000 * inverseDepth));
    for (const [channel, sky] of [150 + 80 * cloud, 180 + 52 * cloud, 220 + 15 * cloud].entries())
      image.data[4 * index + channel] += haze * (sky - image.data[4 * index + channel]);
  }
  return image;
}

/** Applies occluders over 15% of the image, a tone curve, a white balance, a vignette, and JPEG compression at quality 80. */
export async function degradeImage({ width, height, data: source }: Raster, seed: number): Promise<Raster> {
  const random = createRandom(seed + 1e6);
  const data = Uint8ClampedArray.from(source);
  const occluded = new Set<number>();
  while (occluded.size < 0.15 * width * height) {
    const [x, y, radiusX, radiusY] = [
      width * random(),
      height * random(),
      width * (0.02 + 0.07 * random()),
      height * (0.05 + 0.12 * random()),
    ];
    const isTree = random() < 0.6;
    const colour = isTree ? [40, 75, 35] : [random(), random(), random()].map((value) => 230 * value);
    for (let row = Math.max(Math.ceil(y - radiusY), 0); row < Math.min(y + radiusY, height); row++) {
      for (
        let column = Math.max(Math.ceil(x - radiusX), 0);
        column < Math.min(x + radiusX, width);
        column++
      ) {
        if (isTree && Math.hypot((column - x) / radiusX, (row - y) / radiusY) > 1) continue;
        const brightness = isTree ? 0.6 + 0.8 * hashIntegers(column >> 2, row >> 2) : 1;
        data.set(
          colour.map((value) => value * brightness),
          4 * (row * width + column),
        );
        occluded.add(row * width + column);
      }
    }
  }
  const [gamma, contrast, vignette] = [0.75 + 0.5 * random(), 0.3 + 0.5 * random(), 0.2 + 0.25 * random()];
  const curves = [0, 1, 2].map(() => {
    const gain = 0.92 + 0.16 * random();
    return Float32Array.from({ length: 256 }, (_, byte) => {
      const value = ((gain * byte) / 255) ** gamma;
      return 255 * (value + contrast * (smoothstep(0, 1, value) - value));
    });
  });
  for (let index = 0; index < width * height; index++) {
    const falloff =
      1 - 2 * vignette * (((index % width) / width - 0.5) ** 2 + (index / width / height - 0.5) ** 2);
    for (let channel = 0; channel < 3; channel++)
      data[4 * index + channel] = falloff * curves[channel][data[4 * index + channel]];
  }
  const jpeg = await sharp(data, { raw: { width, height, channels: 4 } })
    .removeAlpha()
    .jpeg({ quality: 80 })
    .toBuffer();
  return { format: 'rgba8', width, height, data: await sharp(jpeg).ensureAlpha().raw().toBuffer() };
}

/** Returns the mean distance in pixels between two cameras' projections of the ground beyond `minMetres` that `expected` sees. */
export function measureReprojectionError(
  scene: Scene,
  expected: PerspectiveCamera,
  actual: PerspectiveCamera,
  size: Size,
  minMetres = 0,
): number {
  const depthBuffer = drawDepthBuffer(scene, expected, [320, Math.round((320 * size[1]) / size[0])]);
  return measureMeanDisplacement(
    selectDistantPoints(sampleGround(depthBuffer, expected), expected, minMetres),
    expected,
    actual,
    size,
  );
}
