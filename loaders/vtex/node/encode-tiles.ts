/** Runs in a worker: encodes images as stored tiles. */

import { createBlankRaster, cropRaster, pasteRaster } from '../../../core/codecs/raster.ts';
import { type ChannelEncoding, resizeSwatch } from '../../../core/image/filtering.ts';
import type { Swatch } from '../../../core/image/swatch.ts';
import { pack } from '../../../core/io/byte-writer.ts';
import { listWindowTiles, type TileWindow } from '../../../core/streaming/clipmap/tiles.ts';
import { LAYER_COUNT, TILE_TEXELS } from '../../../core/vtex/tile.ts';
import { convertWithBasis } from './basis.ts';
import { type PackedTile, packTile } from './pack-tile.ts';

/** A source image, and the rectangle of a level that it is resized to fill. */
export interface TileSourceImage {
  readonly layer: number;
  readonly swatch: Swatch;
  readonly encoding: ChannelEncoding;
  readonly texels: readonly [x: number, y: number, width: number, height: number];
}

export interface TileJob {
  readonly level: number;
  readonly window: TileWindow;
  readonly sources: readonly TileSourceImage[];
}

/** Returns the window's tiles in row-major order. Texels that no source covers are transparent black. */
export function encodeTiles({ level, window, sources }: TileJob): Promise<PackedTile[]> {
  const [left, top] = [window.x0 * TILE_TEXELS, window.y0 * TILE_TEXELS];
  const size = [(window.x1 + 1) * TILE_TEXELS - left, (window.y1 + 1) * TILE_TEXELS - top] as const;
  const layers = Array.from({ length: LAYER_COUNT }, (_, layerIndex) => {
    const layerSources = sources.filter(({ layer }) => layer === layerIndex);
    if (layerSources.length === 0) return createBlankRaster('bc3', ...size);
    const layerImage = createBlankRaster('rgba8', ...size);
    for (const {
      swatch,
      encoding,
      texels: [x, y, width, height],
    } of layerSources)
      pasteRaster(resizeSwatch(swatch, width, height, encoding), layerImage, x - left, y - top);
    return convertWithBasis(layerImage, 'bc3');
  });
  return Array.fromAsync(listWindowTiles(level, window), ({ x, y }) =>
    packTile(
      pack(
        layers.map(
          (layer) =>
            cropRaster(layer, x * TILE_TEXELS - left, y * TILE_TEXELS - top, TILE_TEXELS, TILE_TEXELS).data,
        ),
      ),
    ),
  );
}
