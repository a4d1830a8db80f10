/** Filters layers onto a map's grid, and composites them over a base colour. */

import { FRACTION_BY_BYTE, LINEAR_BY_SRGB_BYTE, linearToSrgbFast, srgbToLinearFast } from '../image/srgb.ts';
import type { BuildCache } from './build-cache.ts';
import { COLOUR_STRIDE, COVERAGE, RELIEF } from './colour-layout.ts';
import type { Grid } from './edit.ts';
import { computeFilterTaps } from './filter-taps.ts';
import { getTileGrid } from './layer.ts';
import { filterOpaqueTexels, type TileSamples } from './opaque-paint.ts';
import type { PaintImage, PaintLayer, PaintStack } from './paint-stack.ts';
import { blendRule } from './rule-layers.ts';
import type { Rect } from './texel-rect.ts';

export interface CompositeOptions {
  /** Whether the layers' red, green and blue are sRGB-encoded. */
  readonly isSrgb: boolean;
  readonly cache: BuildCache;
}

/** One image after filtering. */
interface FilteredImage {
  /** Premultiplied by `weights`. */
  readonly colours: Float32Array;
  /** The fraction of each texel's colour that the image replaces. */
  readonly weights: Float32Array;
}

interface BlendMode {
  readonly valueByByte: Float64Array;
  readonly alphaScale: number;
  /** Set for albedo, whose fourth channel is the relief. */
  readonly flatten: number | undefined;
  /** Whether alpha blends sRGB values, as in an image editor, rather than linear light. */
  readonly blendsInSrgb: boolean;
}

/** A lower weight is dropped, so that a rounding error between two grids does not change an adjacent block. */
const MIN_WEIGHT = 0.003;

/** Interpolates two sRGB values, and returns the result in linear light. */
const mixSrgb = (from: number, to: number, fraction: number): number =>
  srgbToLinearFast(from + (to - from) * fraction);

/**
 * Returns `stack` composited over `base`, bottom first. Both have `COLOUR_STRIDE` floats for each texel of `rect`.
 * A texel's result does not depend on the rest of `rect`.
 */
export async function compositeLayers(
  stack: PaintStack,
  grid: Grid,
  rect: Rect,
  base: Float32Array,
  { isSrgb, cache }: CompositeOptions,
): Promise<Float32Array> {
  const colours = base.slice();
  let filtered: FilteredImage | undefined;
  for (const layer of stack) {
    if (layer.rule) {
      await blendRule(colours, base, { ...layer, rule: layer.rule }, grid, rect);
      continue;
    }
    const blendsInSrgb = isSrgb && layer.kind === 'image';
    const colourBelow = layer.opacity < 1 ? colours.slice() : undefined;
    for (const image of layer.images) {
      const mode = {
        valueByByte: isSrgb ? LINEAR_BY_SRGB_BYTE : FRACTION_BY_BYTE,
        alphaScale: layer.alphaScale,
        flatten: layer.flatten,
        blendsInSrgb: blendsInSrgb && !image.restores,
      };
      // The tiles are summed before they are blended, so that their edges do not show.
      filtered ??= {
        colours: new Float32Array(base.length),
        weights: new Float32Array(rect.width * rect.height),
      };
      const tiles = await readTileSamples(layer, image, grid, rect, cache);
      const opaque =
        isSrgb && canHideGround(layer, image)
          ? filterOpaqueTexels(tiles, filtered.weights.length).colours
          : undefined;
      for (const tile of tiles) accumulateTile(filtered, colours, tile, mode, opaque);
      if (opaque) replaceOpaqueTexels(colours, opaque, layer.flatten ?? 0);
      blendImage(colours, filtered, image.restores ? base : undefined);
    }
    if (colourBelow) applyOpacity(colours, colourBelow, layer.opacity, blendsInSrgb);
  }
  return colours;
}

function canHideGround({ map, alphaScale }: PaintLayer, { restores }: PaintImage): boolean {
  return map === 'albedo' && alphaScale === 1 && !restores;
}

/**
 * Returns the albedo that `compositeLayers` would, bit for bit but without the relief, if the top image is opaque
 * over all of `rect`. It needs no base, and no other layer.
 */
export async function compositeOpaqueTop(
  stack: PaintStack,
  grid: Grid,
  rect: Rect,
  cache: BuildCache,
): Promise<Float32Array | undefined> {
  const layer = stack.at(-1);
  const image = layer?.images.at(-1);
  if (!layer || !image || layer.opacity < 1 || !canHideGround(layer, image)) return undefined;
  const texelCount = rect.width * rect.height;
  const { colours, count } = filterOpaqueTexels(
    await readTileSamples(layer, image, grid, rect, cache),
    texelCount,
  );
  return count === texelCount ? colours : undefined;
}

/** Sets each texel of `colours` that `opaque` covers. */
function replaceOpaqueTexels(colours: Float32Array, opaque: Float32Array, flatten: number): void {
  for (let offset = 0; offset < colours.length; offset += COLOUR_STRIDE) {
    if (opaque[offset + COVERAGE] === 0) continue;
    for (let channel = 0; channel < 3; channel++) colours[offset + channel] = opaque[offset + channel];
    colours[offset + RELIEF] += flatten * (1 - colours[offset + RELIEF]);
    colours[offset + COVERAGE] = 1;
  }
}

/** Returns the tiles of `image` that reach `rect`. */
async function readTileSamples(
  layer: PaintLayer,
  image: PaintImage,
  grid: Grid,
  rect: Rect,
  cache: BuildCache,
): Promise<TileSamples[]> {
  const tiles: TileSamples[] = [];
  for (const tile of image.tiles) {
    const source = { ...getTileGrid(image, tile), exportBounds: image.exportBounds };
    const columnTaps = computeFilterTaps(grid, source, 0, rect.x, rect.width);
    const rowTaps = computeFilterTaps(grid, source, 1, rect.y, rect.height);
    if (columnTaps.counts.some(Boolean) && rowTaps.counts.some(Boolean))
      tiles.push({ texels: await cache.readPaint(layer, tile), tileWidth: tile.width, columnTaps, rowTaps });
  }
  return tiles;
}

/**
 * Adds a tile's box-filtered texels to `filtered`, apart from those that `opaque` covers. A translucent texel is first
 * blended with `below` if the mode says so.
 */
function accumulateTile(
  { colours, weights }: FilteredImage,
  below: Float32Array,
  { texels: { values, coverage }, tileWidth, columnTaps, rowTaps }: TileSamples,
  { valueByByte, alphaScale, flatten, blendsInSrgb }: BlendMode,
  opaque: Float32Array | undefined,
): void {
  const width = columnTaps.counts.length;
  for (let row = 0; row < rowTaps.counts.length; row++) {
    const rowTapCount = rowTaps.counts[row];
    for (let column = 0; rowTapCount > 0 && column < width; column++) {
      const columnTapCount = columnTaps.counts[column];
      if (columnTapCount === 0) continue;
      const offset = COLOUR_STRIDE * (row * width + column);
      if (opaque?.[offset + COVERAGE]) continue;
      const relief =
        flatten === undefined ? -1 : below[offset + RELIEF] + flatten * (1 - below[offset + RELIEF]);
      let red = 0;
      let green = 0;
      let blue = 0;
      let alpha = 0;
      let covered = 0;
      let replaced = 0;
      let redBelow = -1;
      let greenBelow = 0;
      let blueBelow = 0;
      for (let rowTap = 0; rowTap < rowTapCount; rowTap++) {
        const rowWeight = rowTaps.weights[row * rowTaps.maxTapCount + rowTap];
        let texel = (rowTaps.first[row] + rowTap) * tileWidth + columnTaps.first[column];
        for (let tap = 0; tap < columnTapCount; tap++, texel++) {
          if (coverage[texel] === 0) continue;
          const area = rowWeight * columnTaps.weights[column * columnTaps.maxTapCount + tap];
          const opacity = alphaScale * FRACTION_BY_BYTE[coverage[texel]];
          const weight = area * opacity;
          alpha += weight * (relief < 0 ? FRACTION_BY_BYTE[values[4 * texel + 3]] : relief);
          covered += weight;
          if (opacity === 1 || !blendsInSrgb) {
            red += weight * valueByByte[values[4 * texel]];
            green += weight * valueByByte[values[4 * texel + 1]];
            blue += weight * valueByByte[values[4 * texel + 2]];
            replaced += weight;
            continue;
          }
          if (redBelow < 0) {
            redBelow = linearToSrgbFast(below[offset]);
            greenBelow = linearToSrgbFast(below[offset + 1]);
            blueBelow = linearToSrgbFast(below[offset + 2]);
          }
          red += area * mixSrgb(redBelow, FRACTION_BY_BYTE[values[4 * texel]], opacity);
          green += area * mixSrgb(greenBelow, FRACTION_BY_BYTE[values[4 * texel + 1]], opacity);
          blue += area * mixSrgb(blueBelow, FRACTION_BY_BYTE[values[4 * texel + 2]], opacity);
          alpha += (area - weight) * below[offset + 3];
          covered += (area - weight) * below[offset + COVERAGE];
          replaced += area;
        }
      }
      colours[offset] += red;
      colours[offset + 1] += green;
      colours[offset + 2] += blue;
      colours[offset + 3] += alpha;
      colours[offset + COVERAGE] += covered;
      weights[row * width + column] += replaced;
    }
  }
}

/** Blends `filtered` over `colours`, and clears it. If `restored` is set, its colours are used instead of the image's. */
function blendImage(
  colours: Float32Array,
  filtered: FilteredImage,
  restored: Float32Array | undefined,
): void {
  const { colours: sums, weights } = filtered;
  for (let texel = 0; texel < weights.length; texel++) {
    const weight = weights[texel];
    if (weight === 0) continue;
    const fraction = weight < MIN_WEIGHT ? 0 : weight > 1 - MIN_WEIGHT ? 1 : weight;
    const scale = 1 / weight;
    weights[texel] = 0;
    for (let offset = COLOUR_STRIDE * texel; offset < COLOUR_STRIDE * (texel + 1); offset++) {
      const value = restored ? restored[offset] : scale * sums[offset];
      colours[offset] = (1 - fraction) * colours[offset] + fraction * value;
      sums[offset] = 0;
    }
  }
}

function applyOpacity(
  colours: Float32Array,
  below: Float32Array,
  opacity: number,
  blendsInSrgb: boolean,
): void {
  for (let offset = 0; offset < colours.length; offset++) {
    if (colours[offset] === below[offset]) continue;
    colours[offset] =
      blendsInSrgb && offset % COLOUR_STRIDE < 3
        ? mixSrgb(linearToSrgbFast(below[offset]), linearToSrgbFast(colours[offset]), opacity)
        : below[offset] + (colours[offset] - below[offset]) * opacity;
  }
}

export function hasCoverage(colours: Float32Array): boolean {
  for (let offset = COVERAGE; offset < colours.length; offset += COLOUR_STRIDE)
    if (colours[offset] > 0) return true;
  return false;
}
