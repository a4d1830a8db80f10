/**
 * Composites paint onto one tier of a mainmap and a submap, and leaves the result uncompressed. It has none of a
 * build's encoding and fitting, and so none of their cost or error.
 */
import { createBlankRaster } from '../codecs/raster.ts';
import { encodeSrgbByte } from '../image/srgb.ts';
import type { Swatch } from '../image/swatch.ts';
import { COLOUR_STRIDE } from './colour-layout.ts';
import { compositeLayers } from './composite.ts';
import { type Grid, getGrid } from './edit.ts';
import { blendMeshNormals } from './flatten-relief.ts';
import { decodeFootprint, type Ground, getChroma, readGround, resampleWindow } from './ground-colour.ts';
import type { PaintContext } from './map-tiles.ts';
import { cropPaintStack } from './paint-stack.ts';
import { getBrightness } from './painted-ground.ts';
import { getRectBounds, type Rect } from './texel-rect.ts';

export interface PreviewContext extends Omit<PaintContext, 'signal'> {
  /** Awaited before each strip. It may yield to the event loop, or throw to cancel. */
  checkpoint(): Promise<void>;
}

export interface MapPair {
  readonly mainmap: Swatch;
  readonly submap: Swatch;
}

interface PaintedStrip extends Ground {
  readonly grid: Grid;
  readonly rect: Rect;
  /** The paint composited over `base`. */
  readonly colours: Float32Array;
}

/** Our choice: a strip takes about 10 ms. */
const STRIP_TEXELS = 1 << 16;
/** Keeps a ratio of brightnesses finite on black. */
const MIN_BRIGHTNESS = 1e-5;

/** Returns both maps with the context's albedo layers. The mainmap's luminance absorbs the change in brightness. */
export async function previewPair(shipped: MapPair, context: PreviewContext): Promise<MapPair> {
  const submap = createBlankSwatch(shipped.submap);
  const hasSameSize = shipped.mainmap.width === submap.width;
  const mainmap = createBlankSwatch(shipped.mainmap);
  for await (const strip of paintStrips(shipped, submap, context)) {
    const { rect, colours, base, luminance } = strip;
    const texels = strip.submap.texels.slice();
    const alphas = new Uint8Array(luminance.length);
    for (let texel = 0, offset = 0; texel < luminance.length; texel++, offset += COLOUR_STRIDE) {
      const gain = getBrightness(colours, offset) / (getBrightness(base, offset) + MIN_BRIGHTNESS);
      const peak = Math.max(colours[offset], colours[offset + 1], colours[offset + 2]);
      alphas[texel] = Math.max(encodeLuminance(Math.max(gain * luminance[texel], peak)), 1);
      const scale = (255 / alphas[texel]) ** 2;
      for (let channel = 0; channel < 3; channel++) {
        const chroma = Math.min(scale * colours[offset + channel], 1);
        texels[4 * texel + channel] = submap.isSrgb ? encodeSrgbByte(chroma) : 255 * chroma + 0.5;
      }
    }
    submap.data.set(texels, 4 * rect.y * rect.width);
    if (hasSameSize) await writeMainmapStrip(mainmap, strip, alphas, context);
  }
  return { submap, mainmap: hasSameSize ? mainmap : await previewMainmap(shipped, submap, context) };
}

/** Returns the mainmap whose luminance gives the painted brightness when it is sampled with `newSubmap`. */
export async function previewMainmap(
  shipped: MapPair,
  newSubmap: Swatch,
  context: PreviewContext,
): Promise<Swatch> {
  const mainmap = createBlankSwatch(shipped.mainmap);
  for await (const strip of paintStrips(shipped, mainmap, context)) {
    const { grid, rect, colours } = strip;
    const chroma = resampleWindow(getChroma(decodeFootprint(newSubmap, grid, rect)), grid, rect);
    const alphas = new Uint8Array(rect.width * rect.height);
    for (let texel = 0; texel < alphas.length; texel++)
      alphas[texel] = encodeLuminance(
        getBrightness(colours, COLOUR_STRIDE * texel) / (getBrightness(chroma, 3 * texel) + MIN_BRIGHTNESS),
      );
    await writeMainmapStrip(mainmap, strip, alphas, context);
  }
  return mainmap;
}

function createBlankSwatch({ width, height, isSrgb }: Swatch): Swatch {
  return { ...createBlankRaster('rgba8', width, height), isSrgb };
}

function encodeLuminance(luminance: number): number {
  return Math.round(255 * Math.sqrt(Math.min(luminance, 1)));
}

/** Generates the painted ground on the grid of `target`, in strips of whole rows. */
async function* paintStrips(
  { mainmap, submap }: MapPair,
  target: Swatch,
  { uv, stack, cache, checkpoint }: PreviewContext,
): AsyncGenerator<PaintedStrip> {
  const grid = getGrid(uv, target);
  const { width, height } = grid;
  const rowCount = 4 * Math.ceil(STRIP_TEXELS / width / 4);
  for (let y = 0; y < height; y += rowCount) {
    await checkpoint();
    const rect = { x: 0, y, width, height: Math.min(rowCount, height - y) };
    const ground = readGround(mainmap, submap, grid, rect);
    const layers = cropPaintStack(stack, getRectBounds(grid, rect, 0.5));
    const colours = await compositeLayers(layers, grid, rect, ground.base, { isSrgb: true, cache });
    yield { ...ground, grid, rect, colours };
  }
}

async function writeMainmapStrip(
  mainmap: Swatch,
  strip: PaintedStrip,
  alphas: Uint8Array,
  { stack }: PreviewContext,
): Promise<void> {
  const { rect } = strip;
  const texels = new Uint8ClampedArray(mainmap.data.buffer, 4 * rect.y * rect.width, 4 * alphas.length);
  texels.set(strip.mainmap.texels);
  for (let texel = 0; texel < alphas.length; texel++) texels[4 * texel + 3] = alphas[texel];
  const flatteningLayer = stack.find(({ flatten }) => flatten);
  if (flatteningLayer) await blendMeshNormals(texels, strip, flatteningLayer);
}
