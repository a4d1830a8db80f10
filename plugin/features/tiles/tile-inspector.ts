import { decodeRaster } from '../../../core/codecs/raster.ts';
import { InputError } from '../../../core/io/errors.ts';
import type { TileAddress } from '../../../core/streaming/clipmap/tiles.ts';
import { createLayerRaster, getTileLayer, getTileMode, TILE_HEADER_BYTES } from '../../../core/vtex/tile.ts';
import { isolateChannel, TILE_CHANNELS, type TileChannel } from '../../../core/vtex/tile-channels.ts';
import { isTileInFile } from '../../../core/vtex/tile-errors.ts';
import type { StoredTile } from '../../../core/vtex/vtex-store.ts';
import type { VtexTileLoader } from '../../../loaders/vtex/vtex-tile-loader.ts';

export const CHANNELS = ['RGB', 'R', 'G', 'B', 'A'] as const;
export type Channels = (typeof CHANNELS)[number];

export function getTileChannel(channels: Channels): TileChannel | undefined {
  return TILE_CHANNELS.find((channel) => channel === channels.toLowerCase());
}

export interface TileStatus {
  readonly state: 'loading' | 'valid' | 'corrupt' | 'absent';
  readonly stored?: StoredTile | undefined;
  readonly mode?: number | undefined;
  readonly reason?: string;
  readonly layers?: Uint8Array;
}

const getTileKey = ({ level, x, y }: TileAddress): string => `${level} ${x} ${y}`;

/**
 * Tracks the status of the visible tiles. A tile that leaves the view is evicted, and its read is cancelled.
 */
export class TileInspector {
  readonly loader: VtexTileLoader;
  readonly #onChange: () => void;
  readonly #tiles = new Map<string, { status: TileStatus; controller: AbortController }>();
  readonly #imageCache = new WeakMap<TileStatus, { displayKey: string; canvas: OffscreenCanvas }>();

  constructor(loader: VtexTileLoader, onChange: () => void) {
    this.loader = loader;
    this.#onChange = onChange;
  }

  setVisibleTiles(addresses: readonly TileAddress[]): void {
    const visibleKeys = new Set(addresses.map(getTileKey));
    for (const [key, { controller }] of this.#tiles)
      if (!visibleKeys.has(key) && this.#tiles.delete(key)) controller.abort();
    for (const address of addresses.filter((candidate) => !this.#tiles.has(getTileKey(candidate)))) {
      const entry = { status: { state: 'loading' } as TileStatus, controller: new AbortController() };
      this.#tiles.set(getTileKey(address), entry);
      this.#inspectTile(address, entry.controller.signal).then(
        (status) => {
          entry.status = status;
          this.#onChange();
        },
        // `#inspectTile` rejects only on cancellation.
        () => {},
      );
    }
  }

  getStatus(address: TileAddress): TileStatus {
    return this.#tiles.get(getTileKey(address))?.status ?? { state: 'loading' };
  }

  /** Returns a tile layer as an opaque image without borders. A single channel is shown as greyscale. */
  getImage(status: TileStatus, layer: number, channels: Channels): OffscreenCanvas | undefined {
    const displayKey = `${layer} ${channels}`;
    const cached = this.#imageCache.get(status);
    if (!status.layers || cached?.displayKey === displayKey) return cached?.canvas;
    const { width, data } = isolateChannel(
      decodeRaster(createLayerRaster(getTileLayer(status.layers, layer), this.loader.layout.border)),
      getTileChannel(channels),
    );
    const pixels = new Uint8ClampedArray(data);
    const canvas = new OffscreenCanvas(width, width);
    canvas.getContext('2d', { willReadFrequently: true })?.putImageData(new ImageData(pixels, width), 0, 0);
    this.#imageCache.set(status, { displayKey, canvas });
    return canvas;
  }

  async #inspectTile(address: TileAddress, signal: AbortSignal): Promise<TileStatus> {
    const { store, layout } = this.loader;
    let metadata: Pick<TileStatus, 'stored' | 'mode'> = {};
    try {
      const stored = store.locateTile(address, layout.order);
      if (!stored)
        return {
          state: 'absent',
          reason: store.levels[address.level]
            ? 'the index has no entry for this tile'
            : "this level's file is missing",
        };
      const header =
        isTileInFile(stored) &&
        (await stored.file.read(stored.position, Math.min(stored.storedBytes, TILE_HEADER_BYTES), signal));
      metadata = { stored, mode: header ? getTileMode(header) : undefined };
      return { ...metadata, state: 'valid', layers: await this.loader.readStored(stored, signal) };
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      return { ...metadata, state: 'corrupt', reason: error.reason };
    }
  }
}
