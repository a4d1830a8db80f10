import type { Raster } from '../../core/codecs/raster.ts';
import type { RingTile } from '../../core/shading/rings.ts';
import type { TexturePlacement } from '../../core/streaming/clipmap/clipmap.ts';
import type { TileSource } from '../../core/streaming/clipmap/tiles.ts';

/** A virtual texture that can fill the rings: a vtex, or the game's own near field. */
export interface RingSource extends TileSource<RingTile>, Disposable {
  readonly placement: TexturePlacement;
  /** Of every tile's albedo. */
  readonly format: Raster['format'];
  /** On the CPU. */
  readonly cachedBytes: number;
}
