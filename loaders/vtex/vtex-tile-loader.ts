import { LRUCache } from 'lru-cache';
import pLimit, { type LimitFunction } from 'p-limit';
import { InputError, type ProblemLog } from '../../core/io/errors.ts';
import type { Folder } from '../../core/io/folder.ts';
import type { TileAddress, TileLayout, TileSource } from '../../core/streaming/clipmap/tiles.ts';
import { detectLayout, type LayoutFindings } from '../../core/vtex/detect-layout.ts';
import { TILE_BYTES } from '../../core/vtex/tile.ts';
import { diagnoseTileError, isTileInFile } from '../../core/vtex/tile-errors.ts';
import { type StoredTile, VtexStore } from '../../core/vtex/vtex-store.ts';
import { MAX_HTTP_ATTEMPTS } from '../io/http-file.ts';
import { resolveDirectory } from '../io/resolve-directory.ts';
import type { Platform } from '../workers/thread.ts';
import { WorkerClient } from '../workers/worker-client.ts';
import { getDefaultWorkerCount, WorkerPool } from '../workers/worker-pool.ts';
import type { DecoderService } from './decoder-service.ts';

export interface VtexTileLoaderOptions {
  /** By default, these two come from the store's description file, or else are detected from its tiles. */
  readonly order?: TileLayout['order'] | undefined;
  readonly border?: number | undefined;
  /** The size of the LRU cache of decoded tiles. Default: 64 MiB. */
  readonly budgetBytes?: number;
  /** Default: one per core, up to 4. */
  readonly workers?: number;
  readonly startThread?: Platform['startThread'];
  /** Cancels opening. */
  readonly signal?: AbortSignal | undefined;
}

/** A tile that is being read or decoded, shared by all callers that requested it. */
interface PendingTile {
  readonly tile: Promise<Uint8Array>;
  readonly controller: AbortController;
  callerCount: number;
}

const DEFAULT_BUDGET_BYTES = 64 * 2 ** 20;
/** Bounds the memory held between reading and decoding, however many tiles are requested. */
const MAX_CONCURRENT_LOADS = 64;

/**
 * Reads a vtex's tiles by byte range, and decodes them in a pool of workers.
 *
 * @example
 * using tiles = await VtexTileLoader.open('Firefall/system/vt');
 * const layers = await tiles.readTile({ level: 6, x: 8, y: 9 });
 */
export class VtexTileLoader implements TileSource, Disposable {
  readonly store: VtexStore;
  readonly #pool: WorkerPool<DecoderService>;
  readonly #limitLoads: LimitFunction = pLimit(MAX_CONCURRENT_LOADS);
  /** Both are keyed by file position, so rows that share a tile decode it once. */
  readonly #cache: LRUCache<string, Uint8Array>;
  readonly #pendingTiles = new Map<string, PendingTile>();
  #findings!: LayoutFindings;

  /** @param vtex A directory, or its path or URL. */
  static async open(vtex: Folder | string, options: VtexTileLoaderOptions = {}): Promise<VtexTileLoader> {
    const { order, border, signal } = options;
    using disposables = new DisposableStack();
    const loader = disposables.use(
      new VtexTileLoader(await VtexStore.open(await resolveDirectory(vtex, 'vtex'), signal), options),
    );
    loader.#findings = await detectLayout(loader.store, (tile) => loader.readStored(tile, signal), {
      order,
      border,
    });
    disposables.move();
    return loader;
  }

  private constructor(store: VtexStore, options: VtexTileLoaderOptions) {
    const { budgetBytes = DEFAULT_BUDGET_BYTES, workers = getDefaultWorkerCount() } = options;
    this.store = store;
    this.#pool = new WorkerPool(workers, () => new WorkerClient({}, options.startThread));
    this.#cache = new LRUCache({
      maxSize: Math.max(Math.floor(budgetBytes), 1),
      sizeCalculation: () => TILE_BYTES,
    });
  }

  get layout(): TileLayout {
    return { order: this.#findings.order.value, border: this.#findings.border.value };
  }

  /** The evidence and confidence for each field of the layout. */
  get findings(): LayoutFindings {
    return this.#findings;
  }

  get cachedBytes(): number {
    return this.#cache.calculatedSize;
  }

  /** Logs a guess for each part of the layout that is not certain. */
  reportDoubts(log: ProblemLog): void {
    for (const [field, { value, confidence, evidence }] of Object.entries(this.#findings)) {
      if (confidence === 'guess' || confidence === 'likely')
        log.guess(
          this.store.index.name,
          `tile ${field} is assumed to be ${value} (${evidence}); set "${field}" if that is wrong`,
        );
    }
  }

  async readTile(address: TileAddress, signal?: AbortSignal): Promise<Uint8Array | undefined> {
    signal?.throwIfAborted();
    const stored = this.store.locateTile(address, this.layout.order);
    try {
      return stored && (await this.readStored(stored, signal));
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      const { level, x, y } = address;
      throw new InputError(
        `tile ${stored?.row} (level ${level}, column ${x}, row ${y}): ${error.reason}`,
        stored?.file.name,
      );
    }
  }

  /** Reads a tile by its index row, which needs no layout. The load is aborted once every caller has cancelled. */
  async readStored(stored: StoredTile, signal?: AbortSignal): Promise<Uint8Array> {
    signal?.throwIfAborted();
    const key = `${stored.level} ${stored.position} ${stored.crc}`;
    const cached = this.#cache.get(key);
    if (cached) return cached;
    const pendingTile = this.#pendingTiles.get(key) ?? this.#startLoad(key, stored);
    const releaseTile = (): void => {
      if (--pendingTile.callerCount > 0) return;
      this.#pendingTiles.delete(key);
      if (signal?.aborted) pendingTile.controller.abort(signal.reason);
    };
    pendingTile.callerCount++;
    signal?.addEventListener('abort', releaseTile);
    try {
      const tile = await pendingTile.tile;
      signal?.throwIfAborted();
      return tile;
    } finally {
      signal?.removeEventListener('abort', releaseTile);
      if (!signal?.aborted) releaseTile();
    }
  }

  [Symbol.dispose](): void {
    for (const { controller } of this.#pendingTiles.values()) controller.abort();
    this.#pool[Symbol.dispose]();
    this.#cache.clear();
  }

  #startLoad(key: string, stored: StoredTile): PendingTile {
    const controller = new AbortController();
    const tile = this.#limitLoads(async () => {
      const decoded = await this.#readAndDecode(stored, controller.signal);
      this.#cache.set(key, decoded);
      return decoded;
    });
    const pendingTile = { tile, controller, callerCount: 0 };
    this.#pendingTiles.set(key, pendingTile);
    return pendingTile;
  }

  /** An HTTP response may be corrupted in transit, so a tile that does not decode is fetched again. */
  async #readAndDecode(stored: StoredTile, signal: AbortSignal): Promise<Uint8Array> {
    if (!isTileInFile(stored)) throw new InputError(await diagnoseTileError(this.store, stored));
    for (let attempt = 1; ; attempt++) {
      // Copied, because the buffer is transferred and the source may have returned a view of its own.
      const job = { stored: new Uint8Array(await this.store.read(stored, signal)), crc: stored.crc };
      try {
        return await this.#pool.run(({ call }) => call('decodeTile', job), signal);
      } catch (error) {
        if (!(error instanceof InputError)) throw error;
        if (!stored.file.url || attempt === MAX_HTTP_ATTEMPTS)
          throw new InputError(await diagnoseTileError(this.store, stored, error.reason));
      }
    }
  }
}
