/** The linear albedo that a mainmap and a submap give, on the grid of either. */
import { FRACTION_BY_BYTE, LINEAR_BY_SRGB_BYTE } from '../image/srgb.ts';
import type { Swatch } from '../image/swatch.ts';
import { COLOUR_STRIDE } from './colour-layout.ts';
import type { Grid } from './edit.ts';
import { createSharedPredicate, decodeRect, getFootprint, type Rect } from './texel-rect.ts';

/** A rectangle of a square map of `size`, with `channelCount` values per texel. */
export interface MapWindow {
  readonly size: number;
  readonly rect: Rect;
  readonly channelCount: number;
  readonly values: Float32Array;
}

/** The RGBA8 texels of the part of a map that lies under a rectangle of some grid. */
export interface DecodedWindow {
  readonly swatch: Swatch;
  readonly rect: Rect;
  readonly texels: Uint8Array;
}

export function decodeFootprint(swatch: Swatch, grid: Grid, rect: Rect): DecodedWindow {
  const footprint = getFootprint(rect, grid.width, swatch.width);
  return { swatch, rect: footprint, texels: decodeRect(swatch, footprint) };
}

/** Returns a mainmap's mean luminance under each texel of `rect`. */
export function computeLuminance(mainmap: DecodedWindow, grid: Grid, rect: Rect): Float32Array {
  const { texels, rect: window } = mainmap;
  const ratio = mainmap.swatch.width / grid.width;
  const boxSize = Math.ceil(ratio);
  const scale = 1 / (255 * 255 * boxSize * boxSize);
  const means = new Float32Array(rect.width * rect.height);
  if (ratio === 1) {
    for (let texel = 0; texel < means.length; texel++)
      means[texel] = texels[4 * texel + 3] * texels[4 * texel + 3] * scale;
    return means;
  }
  for (let row = 0, texel = 0; row < rect.height; row++) {
    const rowStart = (Math.floor((rect.y + row) * ratio) - window.y) * window.width - window.x;
    for (let column = 0; column < rect.width; column++, texel++) {
      const firstTexel = rowStart + Math.floor((rect.x + column) * ratio);
      let sum = 0;
      for (let y = 0; y < boxSize; y++) {
        for (let x = 0, offset = 4 * (firstTexel + y * window.width) + 3; x < boxSize; x++, offset += 4)
          sum += texels[offset] * texels[offset];
      }
      means[texel] = sum * scale;
    }
  }
  return means;
}

/** Returns a submap's linear red, green and blue. */
export function getChroma({ swatch, rect, texels }: DecodedWindow): MapWindow {
  const linearByByte = swatch.isSrgb ? LINEAR_BY_SRGB_BYTE : FRACTION_BY_BYTE;
  const values = new Float32Array(3 * rect.width * rect.height);
  for (let offset = 0, index = 0; index < values.length; offset += 4, index += 3) {
    values[index] = linearByByte[texels[offset]];
    values[index + 1] = linearByByte[texels[offset + 1]];
    values[index + 2] = linearByByte[texels[offset + 2]];
  }
  return { size: swatch.width, rect, channelCount: 3, values };
}

/** Samples `window` bilinearly at each texel of `rect`. It must be the footprint of `rect`. */
export function resampleWindow(window: MapWindow, grid: Grid, rect: Rect): Float32Array {
  const { size, values, channelCount } = window;
  if (size === grid.width) return values;
  const ratio = size / grid.width;
  const isShared = createSharedPredicate(grid);
  // Texels that two cells share take the value at the edge itself, so that both get the same one.
  const getCoordinate = (index: number): number =>
    Math.min(
      Math.max(isShared(index) ? Math.floor((index + 0.5) * ratio) : (index + 0.5) * ratio - 0.5, 0),
      size - 1,
    );
  const rowLength = channelCount * window.rect.width;
  // One spare texel lets the last column read its neighbour with a weight of 0.
  const mixedRow = new Float32Array(rowLength + channelCount);
  const samples = new Float32Array(channelCount * rect.width * rect.height);
  // Each sample of a row, as its left neighbour's index in `mixedRow` and its distance from it.
  const lefts = new Int32Array(channelCount * rect.width);
  const fractions = new Float64Array(lefts.length);
  for (let column = 0, sample = 0; column < rect.width; column++) {
    const x = getCoordinate(rect.x + column) - window.rect.x;
    for (let channel = 0; channel < channelCount; channel++, sample++) {
      lefts[sample] = channelCount * Math.floor(x) + channel;
      fractions[sample] = x - Math.floor(x);
    }
  }
  for (let row = 0, index = 0; row < rect.height; row++) {
    const y = getCoordinate(rect.y + row) - window.rect.y;
    const top = Math.floor(y) * rowLength;
    const bottom = Math.ceil(y) * rowLength;
    const fractionY = y - Math.floor(y);
    for (let offset = 0; offset < rowLength; offset++)
      mixedRow[offset] = values[top + offset] + (values[bottom + offset] - values[top + offset]) * fractionY;
    for (let sample = 0; sample < lefts.length; sample++) {
      const left = lefts[sample];
      samples[index++] =
        mixedRow[left] + (mixedRow[left + channelCount] - mixedRow[left]) * fractions[sample];
    }
  }
  return samples;
}

export interface Ground {
  readonly mainmap: DecodedWindow;
  readonly submap: DecodedWindow;
  readonly luminance: Float32Array;
  /** The albedo, as a base for `compositeLayers`. */
  readonly base: Float32Array;
}

export function readGround(mainmapSwatch: Swatch, submapSwatch: Swatch, grid: Grid, rect: Rect): Ground {
  const mainmap = decodeFootprint(mainmapSwatch, grid, rect);
  const submap = decodeFootprint(submapSwatch, grid, rect);
  const luminance = computeLuminance(mainmap, grid, rect);
  const chroma = resampleWindow(getChroma(submap), grid, rect);
  const base = new Float32Array(COLOUR_STRIDE * luminance.length);
  const stride = COLOUR_STRIDE;
  for (
    let texel = 0, offset = 0, index = 0;
    texel < luminance.length;
    texel++, offset += stride, index += 3
  ) {
    const scale = luminance[texel];
    base[offset] = scale * chroma[index];
    base[offset + 1] = scale * chroma[index + 1];
    base[offset + 2] = scale * chroma[index + 2];
  }
  return { mainmap, submap, luminance, base };
}
