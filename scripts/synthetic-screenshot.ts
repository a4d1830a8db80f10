/** Creates a substitute for a game screenshot: a render with a different sun, exposure and haze, and a HUD. */
import type { Sharp } from 'sharp';
import { decodeDepth } from '../core/compare/depth.ts';
import { createUnprojector, type Pixel } from '../core/compare/projection.ts';
import type { PointPair } from '../core/compare/solve-camera.ts';
import { decodeImageBytes } from '../loaders/io/node/image-file.ts';
import type { LocatedShot, ShotPage } from '../services/protocol/pages.ts';
import { applyCameraResponse, drawObjects, type FrameOptions, overlaySvg } from './synthetic-frame.ts';

const HAZE_COLOUR = [190, 205, 225];

/**
 * Haze is blended in sRGB and by depth instead of distance, so that it differs from the model that `compare` fits.
 *
 * @param page Shows `shot`.
 * @param frame Adds a tone curve, a vignette and objects. `mask` covers only the HUD.
 */
export async function createSyntheticScreenshot(
  page: ShotPage,
  shot: LocatedShot,
  hazeMetres: number,
  frame?: FrameOptions,
): Promise<{ screenshot: Sharp; mask: Sharp; getPointPair(pixel: Pixel): PointPair }> {
  const [lit, depth] = await Array.fromAsync(['lit', 'depth'] as const, async (view) =>
    decodeImageBytes(Buffer.from(await page.draw(view, shot.lighting), 'base64'), view),
  );
  const hazedPixels = lit.data.map((value, byteOffset) => {
    const haze =
      (byteOffset & 3) === 3
        ? 0
        : 1 - Math.exp(-(((decodeDepth(depth.data, byteOffset >> 2) ?? 0) / hazeMetres) ** 1.5));
    return Math.round(value + haze * ((HAZE_COLOUR[byteOffset & 3] ?? 0) - value));
  });
  const [width, height] = shot.size;
  const scaleHud = (content: string): string =>
    `<g transform="scale(${width / 160} ${height / 90})">${content}</g>`;
  const createHud = (fill: string): string =>
    `<rect x="3" y="79" width="62" height="8" rx="1" fill="${fill}"/><circle cx="145" cy="75" r="11" fill="${fill}"/>`;
  const labels =
    '<g fill="white"><text x="34" y="84.2" font-size="3">SYNTHETIC: not from the game</text><text x="145" y="78" font-size="8">128</text></g>';
  const unproject = createUnprojector(shot.camera, shot.size);
  const pixels = frame ? applyCameraResponse({ ...lit, data: hazedPixels }, frame.random) : hazedPixels;
  return {
    screenshot: overlaySvg(
      pixels,
      width,
      height,
      (frame ? drawObjects(depth, frame) : '') + scaleHud(createHud('#b0126b') + labels),
    ),
    mask: overlaySvg(
      new Uint8Array(pixels.length).fill(255),
      width,
      height,
      scaleHud(`<g stroke="black" stroke-width="2">${createHud('black')}</g>`),
    ),
    getPointPair(pixel) {
      const [x, y, z] = unproject(
        ...pixel,
        decodeDepth(depth.data, Math.floor(pixel[1]) * width + Math.floor(pixel[0])) ?? 0,
      ).map((metres) => Number(metres.toFixed(1)));
      return { pixel, world: [x, y, z] };
    },
  };
}
