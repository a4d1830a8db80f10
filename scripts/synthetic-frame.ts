/** Makes a render look like a frame of a game. Its formulas deliberately differ from those that `compare` fits. */
import sharp, { type Sharp } from 'sharp';
import type { Raster } from '../core/codecs/raster.ts';
import { decodeDepth, isWaterPixel } from '../core/compare/depth.ts';
import type { Pixel } from '../core/compare/projection.ts';
import { encodeSrgbByte, LINEAR_BY_SRGB_BYTE } from '../core/image/srgb.ts';
import { type PerspectiveCamera, toRadians } from '../core/math/camera.ts';

export interface FrameOptions {
  readonly camera: PerspectiveCamera;
  readonly random: () => number;
  /** Trees and buildings are added until this fraction of the image is covered. */
  readonly occludedFraction: number;
  readonly hasCar: boolean;
  /** Nothing is planted within a tenth of the image's width of this. */
  readonly clearPixel?: Pixel | undefined;
}

const MAX_OBJECT_COUNT = 1500;

/** Applies a cosine-power vignette and Narkowicz's filmic curve, blended with the identity. */
export function applyCameraResponse({ width, height, data }: Raster, random: () => number): Uint8Array {
  const [falloff, strength] = [0.08 + 0.14 * random(), 0.4 + 0.6 * random()];
  return data.map((byte, offset) => {
    if ((offset & 3) === 3) return 255;
    const [x, y] = [((offset >> 2) % width) - width / 2, Math.floor(offset / 4 / width) - height / 2];
    const light =
      LINEAR_BY_SRGB_BYTE[byte] / (1 + (4 * falloff * (x * x + y * y)) / (width ** 2 + height ** 2)) ** 2;
    const exposed = 0.7 * light;
    const filmic = (exposed * (2.51 * exposed + 0.03)) / (exposed * (2.43 * exposed + 0.59) + 0.14);
    return encodeSrgbByte(light + strength * (filmic - light));
  });
}

/** Returns SVG in pixels: trees and buildings that stand on the ground at their true sizes, far to near, and then a car. */
export function drawObjects({ width, height, data }: Raster, options: FrameOptions): string {
  const { camera, random, occludedFraction, hasCar, clearPixel } = options;
  const focalPixels = height / 2 / Math.tan(toRadians(camera.verticalFovDegrees) / 2);
  const objects: { depth: number; svg: string }[] = [];
  let groveCentre = [0, 0];
  for (
    let attempt = 0, area = 0;
    attempt < 20 * MAX_OBJECT_COUNT &&
    objects.length < MAX_OBJECT_COUNT &&
    area < occludedFraction * width * height;
    attempt++
  ) {
    if (attempt % 12 === 0) groveCentre = [random() * width, random() * height];
    const [x, y] = groveCentre.map((centre, axis) =>
      Math.floor(centre + (random() - 0.5) * [0.14 * width, 0.1 * height][axis]),
    );
    const depth = x >= 0 && x < width && y >= 0 && y < height ? decodeDepth(data, y * width + x) : undefined;
    if (!depth || depth < 25 || isWaterPixel(data, y * width + x)) continue;
    const size = ((8 + 8 * random()) * focalPixels) / depth;
    const isInClearing =
      clearPixel &&
      Math.abs(x - clearPixel[0]) < 0.1 * width + size / 2 &&
      y > clearPixel[1] - 0.08 * height &&
      y - size < clearPixel[1] + 0.08 * height;
    if (isInClearing) continue;
    area += 0.4 * size * size;
    objects.push({
      depth,
      svg: `<g transform="translate(${x} ${y}) scale(${size})">${random() < 0.12 ? drawBuilding(random) : drawTree(random)}</g>`,
    });
  }
  const car = `<g transform="translate(${width / 2} ${0.97 * height}) scale(${0.26 * height})">${drawCar(random)}</g>`;
  return [...objects.sort((a, b) => b.depth - a.depth).map(({ svg }) => svg), hasCar ? car : ''].join('');
}

/** Each shape is one unit high, and stands on the origin. */
function drawTree(random: () => number): string {
  const hue = 80 + 50 * random();
  const leaves = Array.from({ length: 70 }, () => {
    const [angle, radius] = [2 * Math.PI * random(), Math.sqrt(random())];
    const [x, y] = [0.3 * radius * Math.cos(angle), 0.36 * radius * Math.sin(angle)];
    return `<circle cx="${x}" cy="${y - 0.6}" r="${0.035 + 0.045 * random()}" fill="hsl(${hue},42%,${7 + 17 * random() - 14 * y}%)"/>`;
  });
  return `<rect x="-0.025" y="-0.5" width="0.05" height="0.5" fill="#33261c"/>${leaves.join('')}`;
}

function drawBuilding(random: () => number): string {
  const windows = [-0.38, -0.06, 0.26].map(
    (x) => `<rect x="${x}" y="-0.33" width="0.12" height="0.14" fill="#2b3440"/>`,
  );
  return `<rect x="-0.5" y="-0.45" width="1" height="0.45" fill="hsl(${20 + 30 * random()},20%,${62 + 22 * random()}%)"/><path d="M-.56-.45h1.12l-.16-.25h-.8z" fill="#7a3b2e"/>${windows.join('')}`;
}

function drawCar(random: () => number): string {
  return `<path d="M-.68 0h.26v-.2h-.26zM.42 0h.26v-.2h-.26z" fill="#111"/><path d="M-.72-.14h1.44v-.38l-.24-.4h-.96l-.24.4z" fill="hsl(${360 * random()},70%,42%)"/><path d="M-.54-.56h1.08l-.14-.28h-.8z" fill="#1a222b"/><path d="M-.66-.36h.3v-.09h-.3zM.36-.36h.3v-.09h-.3z" fill="#ff3b2a"/><rect x="-.14" y="-.32" width=".28" height=".1" fill="#eee"/>`;
}

export function overlaySvg(pixels: Uint8Array, width: number, height: number, content: string): Sharp {
  const svg = `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}" font-family="sans-serif" font-weight="bold" text-anchor="middle">${content}</svg>`;
  return sharp(pixels, { raw: { width, height, channels: 4 } }).composite([{ input: Buffer.from(svg) }]);
}
