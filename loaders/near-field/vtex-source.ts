import type { Placement } from '../../core/documents/store-file.ts';
import type { NearFieldSettings } from '../../core/documents/terrain-document.ts';
import { RING_0_TEXEL_METRES, type RingTile } from '../../core/shading/rings.ts';
import type { TexturePlacement } from '../../core/streaming/clipmap/clipmap.ts';
import { getTilesPerAxis, type TileAddress, type TileLayout } from '../../core/streaming/clipmap/tiles.ts';
import { TILE_TEXELS } from '../../core/vtex/tile.ts';
import { decodeTileAlbedo, getAlbedoFormat } from '../../core/vtex/tile-albedo.ts';
import type { VtexTileLoader } from '../vtex/vtex-tile-loader.ts';
import type { RingSource } from './ring-source.ts';

/** Fills the rings from a vtex. It takes ownership of `tiles`. */
export class VtexRingSource implements RingSource {
  /** `settings` override the store's own file, which overrides the defaults. */
  readonly settings: Placement;
  readonly layout: TileLayout;
  readonly placement: TexturePlacement;
  readonly format: RingSource['format'];
  readonly #tiles: VtexTileLoader;

  constructor(tiles: VtexTileLoader, settings: NearFieldSettings | undefined) {
    const stored = tiles.store.description;
    const origin = settings?.origin ?? stored?.origin ?? [0, 0];
    const texelMetres = settings?.texelMetres ?? stored?.texelMetres ?? RING_0_TEXEL_METRES;
    const layout = settings?.layout ?? stored?.layout ?? 'colour';
    const { border } = tiles.layout;
    this.#tiles = tiles;
    this.layout = tiles.layout;
    this.settings = { ...tiles.layout, origin, texelMetres, layout };
    this.format = getAlbedoFormat(layout, border);
    this.placement = {
      origin,
      texelMetres,
      bounds: stored?.bounds,
      hasAlpha: layout === 'colour' && stored?.alpha === 'premultiplied',
      tileTexels: TILE_TEXELS - 2 * border,
      tileCount: getTilesPerAxis(0),
    };
  }

  get cachedBytes(): number {
    return this.#tiles.cachedBytes;
  }

  async readTile(address: TileAddress, signal?: AbortSignal): Promise<RingTile | undefined> {
    const tile = await this.#tiles.readTile(address, signal);
    if (!tile) return undefined;
    // Cached tiles would otherwise resolve in one task, and their uploads would stall a frame.
    await new Promise((resolve) => setTimeout(resolve));
    return {
      albedo: decodeTileAlbedo(tile, this.settings.layout, this.layout.border, this.placement.hasAlpha),
    };
  }

  [Symbol.dispose](): void {
    this.#tiles[Symbol.dispose]();
  }
}
