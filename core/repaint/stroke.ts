/** Brush strokes and stamps, rasterised on a square grid around their start. */

import { cropRaster, pasteRaster, type Raster } from '../codecs/raster.ts';
import { resizeWithAlpha } from '../image/resize-with-alpha.ts';
import { saturate, type XZ } from '../math/vectors.ts';
import { type Edit, type Grid, trimEdit } from './edit.ts';
import type { Rect } from './texel-rect.ts';

export interface Brush {
  readonly radiusMetres: number;
  /** The fraction of the radius over which the coverage falls to zero. */
  readonly softness: number;
  readonly opacity: number;
  /** sRGB bytes. */
  readonly colour: readonly number[];
}

export const STROKE_TEXELS = 2048;
/** The finest tier's texel size. */
const FINEST_TEXEL_METRES = 0.25;
/** A brush with a larger radius uses larger texels, which bounds the cost of a step. */
const MAX_RADIUS_TEXELS = 256;

/**
 * Returns `current` if it has the brush's texel size and contains the brush at `position`, or else a new grid
 * centred there.
 *
 * @param minSizeMetres The minimum width of the grid.
 */
export function getStrokeGrid(
  position: XZ,
  { radiusMetres }: Brush,
  current?: Grid,
  minSizeMetres = 0,
): Grid {
  const minTexelMetres = Math.max(
    radiusMetres / MAX_RADIUS_TEXELS,
    minSizeMetres / STROKE_TEXELS,
    FINEST_TEXEL_METRES,
  );
  const texelMetres = 2 ** Math.ceil(Math.log2(minTexelMetres));
  const halfSizeMetres = (STROKE_TEXELS * texelMetres) / 2;
  const centreDistance =
    current &&
    Math.max(
      Math.abs(position[0] - current.origin[0] - halfSizeMetres),
      Math.abs(position[1] - current.origin[1] + halfSizeMetres),
    );
  if (current?.texelMetres[0] === texelMetres && (centreDistance ?? 0) + radiusMetres < halfSizeMetres)
    return current;
  const [x, z] = position.map((metres) => Math.round(metres / texelMetres) * texelMetres);
  return {
    origin: [x - halfSizeMetres, z + halfSizeMetres],
    texelMetres: [texelMetres, texelMetres],
    width: STROKE_TEXELS,
    height: STROKE_TEXELS,
  };
}

export class Stroke {
  readonly grid: Grid;
  /** sRGB, with the coverage as alpha. */
  readonly texels = new Uint8Array(4 * STROKE_TEXELS ** 2);
  #dirtyRect: Rect | undefined;

  constructor(grid: Grid) {
    this.grid = grid;
  }

  get dirtyRect(): Rect | undefined {
    return this.#dirtyRect;
  }

  /** Draws a segment. Coverage is the maximum over the stroke, not a sum. Returns the texels that may have changed. */
  drawSegment(from: XZ, to: XZ, { radiusMetres, softness, opacity, colour }: Brush): Rect {
    const [[ax, ay], [bx, by]] = [from, to].map((position) => this.#toTexels(position));
    const radius = radiusMetres / this.grid.texelMetres[0];
    const falloffTexels = Math.max(softness * radius, 1);
    const rect = this.#markDirty(
      Math.min(ax, bx) - radius,
      Math.min(ay, by) - radius,
      Math.max(ax, bx) + radius,
      Math.max(ay, by) + radius,
    );
    const [dx, dy] = [bx - ax, by - ay];
    const inverseLengthSquared = 1 / (dx * dx + dy * dy || 1);
    const rgb = colour[0] | (colour[1] << 8) | (colour[2] << 16);
    const packedTexels = new Uint32Array(this.texels.buffer);
    for (let row = rect.y; row < rect.y + rect.height; row++) {
      for (
        let column = rect.x, offset = row * STROKE_TEXELS + column;
        column < rect.x + rect.width;
        column++, offset++
      ) {
        const x = column + 0.5 - ax;
        const y = row + 0.5 - ay;
        const t = saturate((x * dx + y * dy) * inverseLengthSquared);
        const falloff = saturate((radius - Math.sqrt((x - t * dx) ** 2 + (y - t * dy) ** 2)) / falloffTexels);
        packedTexels[offset] =
          rgb |
          (Math.max(
            packedTexels[offset] >>> 24,
            255 * opacity * falloff * falloff * (3 - 2 * falloff) + 0.5,
          ) <<
            24);
      }
    }
    return rect;
  }

  /** Draws `image` north up, scaled so that its longer dimension is the brush's diameter. */
  drawStamp(image: Raster, centre: XZ, { radiusMetres, opacity }: Brush): Rect {
    const scale = (2 * radiusMetres) / this.grid.texelMetres[0] / Math.max(image.width, image.height);
    const [width, height] = [image.width, image.height].map((size) => Math.max(Math.round(size * scale), 1));
    const [x, y] = this.#toTexels(centre).map((coordinate, axis) =>
      Math.round(coordinate - [width, height][axis] / 2),
    );
    const resized = resizeWithAlpha(image, width, height, opacity);
    pasteRaster(
      resized,
      { format: 'rgba8', width: STROKE_TEXELS, height: STROKE_TEXELS, data: this.texels },
      x,
      y,
    );
    return this.#markDirty(x, y, x + width, y + height);
  }

  /** Returns `undefined` if the stroke covers no texel. */
  toEdit(properties: Pick<Edit, 'season' | 'restores'>): Edit | undefined {
    if (!this.#dirtyRect) return undefined;
    const { x, y, width, height } = this.#dirtyRect;
    const { origin, texelMetres } = this.grid;
    const values = cropRaster(
      { format: 'rgba8', width: STROKE_TEXELS, height: STROKE_TEXELS, data: this.texels },
      x,
      y,
      width,
      height,
    ).data;
    const coverage = new Uint8Array(width * height).map((_, texel) => values[4 * texel + 3]);
    return trimEdit({
      ...properties,
      map: 'albedo',
      origin: [origin[0] + x * texelMetres[0], origin[1] - y * texelMetres[1]],
      texelMetres,
      width,
      height,
      values,
      coverage,
    });
  }

  #toTexels([x, z]: XZ): number[] {
    const { origin, texelMetres } = this.grid;
    return [(x - origin[0]) / texelMetres[0], (origin[1] - z) / texelMetres[1]];
  }

  #markDirty(left: number, top: number, right: number, bottom: number): Rect {
    const createClampedRect = (...edges: number[]): Rect => {
      const [x, y, toX, toY] = edges.map((edge, index) =>
        Math.min(Math.max(index < 2 ? Math.floor(edge) : Math.ceil(edge), 0), STROKE_TEXELS),
      );
      return { x, y, width: toX - x, height: toY - y };
    };
    const rect = createClampedRect(left - 1, top - 1, right + 1, bottom + 1);
    const previous = this.#dirtyRect ?? rect;
    this.#dirtyRect = createClampedRect(
      Math.min(previous.x, rect.x),
      Math.min(previous.y, rect.y),
      Math.max(previous.x + previous.width, rect.x + rect.width),
      Math.max(previous.y + previous.height, rect.y + rect.height),
    );
    return rect;
  }
}
