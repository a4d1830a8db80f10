/** A small image of a layer's paint, north up and cropped to the paint. It is approximate: it blends sRGB values. */
import { LRUCache } from 'lru-cache';
import { createBlankRaster, type Raster } from '../codecs/raster.ts';
import type { TileEntry } from '../documents/mod-file.ts';
import { getGridBounds } from '../repaint/edit.ts';
import { getTileGrid, type Layer } from '../repaint/layer.ts';
import type { TileTexels } from '../repaint/stored-edit.ts';

export const THUMBNAIL_SIZE = 64;
const MAX_CACHE_BYTES = 32 << 20;
const MARGIN_PIXELS = 3;

/** RGBA8 with premultiplied alpha, at most `THUMBNAIL_SIZE` square. */
type ReducedTile = Omit<Raster, 'format'>;

/** Caches each tile's reduction by its hash, so that a new stroke costs only the decoding of its own tiles. */
export class ThumbnailRenderer {
  readonly #reducedTiles = new LRUCache<string, ReducedTile>({
    maxSize: MAX_CACHE_BYTES,
    sizeCalculation: ({ data }) => data.length,
  });

  async render(layer: Layer): Promise<Raster> {
    const tiles = layer.images.flatMap((image) =>
      image.tiles.map((tile) => ({ tile, bounds: getGridBounds(getTileGrid(image, tile)) })),
    );
    const [west, south, east, north] = [Math.min, Math.min, Math.max, Math.max].map((select, edge) =>
      tiles.reduce((limit, { bounds }) => select(limit, bounds[edge]), tiles[0]?.bounds[edge] ?? 0),
    );
    const pixelsPerMetre = (THUMBNAIL_SIZE - 2 * MARGIN_PIXELS) / Math.max(east - west, north - south);
    const toColumn = (x: number): number => THUMBNAIL_SIZE / 2 + (x - (west + east) / 2) * pixelsPerMetre;
    const toRow = (z: number): number => THUMBNAIL_SIZE / 2 - (z - (south + north) / 2) * pixelsPerMetre;
    const composite = new Float32Array(4 * THUMBNAIL_SIZE ** 2);
    for (const { tile, bounds } of tiles) {
      const key = `${tile.hash} ${tile.maskHash}`;
      const reduced = this.#reducedTiles.get(key) ?? reduceTile(tile, await layer.readTile(tile));
      this.#reducedTiles.set(key, reduced);
      const edges = [toColumn(bounds[0]), toRow(bounds[3]), toColumn(bounds[2]), toRow(bounds[1])];
      drawTile(composite, reduced, edges.map(Math.round));
    }
    const thumbnail = createBlankRaster('rgba8', THUMBNAIL_SIZE, THUMBNAIL_SIZE);
    for (const [offset, value] of composite.entries())
      thumbnail.data[offset] = Math.round(
        offset % 4 === 3 ? value : Math.min((255 * value) / (composite[offset | 3] || 1), 255),
      );
    return thumbnail;
  }
}

/** Applies a box filter. */
function reduceTile(tile: TileEntry, { values, coverage }: TileTexels): ReducedTile {
  const [width, height] = [tile.width, tile.height].map((size) => Math.min(size, THUMBNAIL_SIZE));
  const sums = new Float64Array(4 * width * height);
  const texelCounts = new Uint32Array(width * height);
  for (let y = 0, texel = 0; y < tile.height; y++) {
    const rowStart = Math.floor((y * height) / tile.height) * width;
    for (let x = 0; x < tile.width; x++, texel++) {
      const pixel = rowStart + Math.floor((x * width) / tile.width);
      for (let channel = 0; channel < 3; channel++)
        sums[4 * pixel + channel] += (values[4 * texel + channel] * coverage[texel]) / 255;
      sums[4 * pixel + 3] += coverage[texel];
      texelCounts[pixel]++;
    }
  }
  return {
    width,
    height,
    data: Uint8Array.from(sums, (sum, offset) => Math.round(sum / texelCounts[offset >> 2])),
  };
}

/** Composites `source` over a rectangle, which is enlarged to at least one pixel so that a small dab stays visible. */
function drawTile(composite: Float32Array, source: ReducedTile, [left, top, right, bottom]: number[]): void {
  const [width, height] = [Math.max(right - left, 1), Math.max(bottom - top, 1)];
  for (let y = 0; y < height; y++) {
    const rowStart = Math.floor(((y + 0.5) * source.height) / height) * source.width;
    for (let x = 0; x < width; x++) {
      const sourceOffset = 4 * (rowStart + Math.floor(((x + 0.5) * source.width) / width));
      const targetOffset = 4 * ((top + y) * THUMBNAIL_SIZE + left + x);
      const transmittance = 1 - source.data[sourceOffset + 3] / 255;
      for (let channel = 0; channel < 4; channel++)
        composite[targetOffset + channel] =
          source.data[sourceOffset + channel] + composite[targetOffset + channel] * transmittance;
    }
  }
}
