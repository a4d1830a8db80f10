import { getErrorMessage, InputError, type ProblemLog } from '../../io/errors.ts';
import type { XZ } from '../../math/vectors.ts';
import { type Clipmap, getTileWindow } from './clipmap.ts';
import { LEVEL_COUNT, listWindowTiles, type TileAddress, type TileSource, type TileWindow } from './tiles.ts';

/** The storage that tiles are rendered from. A cleared slot falls back to the coarser levels, or to the far field. */
export interface RingSink<Tile> {
  /** `slot` holds slot coordinates, not tile coordinates. */
  write(slot: TileAddress, tile: Tile): void;
  clear(slot: TileAddress): void;
}

export interface RingStatistics {
  /** Tiles on the GPU, by level. */
  readonly resident: readonly number[];
  /** Tiles queued or loading. */
  readonly pending: number;
}

interface Entry {
  readonly address: TileAddress;
  readonly abort: AbortController;
  state: 'pending' | 'resident' | 'empty';
  /** Whether its slot holds a tile. While it is pending, that is the tile before `reload`. */
  isWritten: boolean;
  readonly onStored?: () => void;
}

/** Our choice: low enough that priorities stay current, and high enough to saturate the decoders and coalesce reads. */
const MAX_CONCURRENT_REQUESTS = 48;
/** Shared, because a fast camera evicts hundreds of pending tiles per frame and a `DOMException` is slow to create. */
const EVICTED = new DOMException('The tile left its ring', 'AbortError');

/** Keeps each level's window filled, coarse first, with no knowledge of a scene or a GPU. */
export class RingStreamer<Tile> implements Disposable {
  readonly #clipmap: Clipmap;
  readonly #source: TileSource<Tile>;
  readonly #sink: RingSink<Tile>;
  readonly #log: ProblemLog;
  readonly #entries = new Map<string, Entry>();
  /** Sorted by ascending priority. */
  #queue: Entry[] = [];
  #inFlightCount = 0;
  #lastRequestKey = '';
  #idle: PromiseWithResolvers<void> | undefined;

  constructor(clipmap: Clipmap, source: TileSource<Tile>, sink: RingSink<Tile>, log: ProblemLog) {
    this.#clipmap = clipmap;
    this.#source = source;
    this.#sink = sink;
    this.#log = log;
  }

  get statistics(): RingStatistics {
    const resident = new Array<number>(LEVEL_COUNT).fill(0);
    let pending = 0;
    for (const { address, state } of this.#entries.values()) {
      if (state === 'resident') resident[address.level]++;
      if (state === 'pending') pending++;
    }
    return { resident, pending };
  }

  /** Every tile that is pending, resident or empty. */
  get addresses(): TileAddress[] {
    return Array.from(this.#entries.values(), ({ address }) => address);
  }

  /** Moves the windows to `centre`. Levels finer than `finestLevel` keep their resident tiles, and load no new ones. */
  update(centre: XZ, finestLevel: number): void {
    const windows = Array.from({ length: LEVEL_COUNT }, (_, level) =>
      getTileWindow(this.#clipmap, level, centre),
    );
    const requestKey = JSON.stringify([windows, finestLevel]);
    if (requestKey === this.#lastRequestKey) return;
    this.#lastRequestKey = requestKey;

    this.#evict(
      ({ address, state }) =>
        !containsTile(windows[address.level], address) ||
        (state === 'pending' && address.level < finestLevel),
    );

    for (let level = finestLevel; level < LEVEL_COUNT; level++) {
      for (const address of listWindowTiles(level, windows[level])) this.#enqueue(address);
    }
    const getCentreDistance = ({ address: { level, x, y } }: Entry): number => {
      const { x0, y0, x1, y1 } = windows[level];
      return Math.max(Math.abs(2 * x - x0 - x1), Math.abs(2 * y - y0 - y1));
    };
    this.#queue.sort(
      (a, b) => a.address.level - b.address.level || getCentreDistance(b) - getCentreDistance(a),
    );
    this.#dispatch();
  }

  /** Resolves when nothing is left to load. */
  async whenIdle(): Promise<void> {
    if (this.#inFlightCount === 0) return;
    this.#idle ??= Promise.withResolvers();
    await this.#idle.promise;
  }

  /** Evicts every tile, for when the sink has lost them or the source has changed. The next update requests them again. */
  restart(): void {
    this.#lastRequestKey = '';
    this.#evict(() => true);
  }

  /**
   * Requests the matching tiles again. Each stays visible until its replacement arrives. Resolves when all of them
   * have arrived, failed or been evicted.
   */
  async reload(isChanged: (address: TileAddress) => boolean): Promise<void> {
    const completions: Promise<void>[] = [];
    for (const [key, entry] of this.#entries) {
      if (!isChanged(entry.address)) continue;
      entry.abort.abort(EVICTED);
      const { promise, resolve } = Promise.withResolvers<void>();
      const replacement: Entry = {
        ...entry,
        abort: new AbortController(),
        state: 'pending',
        onStored: resolve,
      };
      replacement.abort.signal.addEventListener('abort', () => resolve());
      completions.push(promise);
      this.#entries.set(key, replacement);
      this.#queue.push(replacement);
    }
    this.#queue = this.#queue
      .filter(({ abort }) => !abort.signal.aborted)
      .sort((a, b) => a.address.level - b.address.level);
    this.#dispatch();
    await Promise.all(completions);
  }

  [Symbol.dispose](): void {
    this.#evict(({ state }) => state === 'pending');
  }

  #evict(shouldEvict: (entry: Entry) => boolean): void {
    for (const [key, entry] of this.#entries) {
      if (!shouldEvict(entry)) continue;
      this.#entries.delete(key);
      if (entry.state === 'pending') entry.abort.abort(EVICTED);
      if (entry.isWritten) this.#sink.clear(this.#getSlot(entry.address));
    }
    this.#queue = this.#queue.filter(({ abort }) => !abort.signal.aborted);
  }

  #enqueue(address: TileAddress): void {
    const key = `${address.level} ${address.x} ${address.y}`;
    if (this.#entries.has(key)) return;
    const entry: Entry = { address, abort: new AbortController(), state: 'pending', isWritten: false };
    this.#entries.set(key, entry);
    this.#queue.push(entry);
  }

  #dispatch(): void {
    while (this.#inFlightCount < MAX_CONCURRENT_REQUESTS) {
      const entry = this.#queue.pop();
      if (!entry) break;
      this.#inFlightCount++;
      void this.#load(entry).finally(() => {
        this.#inFlightCount--;
        this.#dispatch();
      });
    }
    if (this.#inFlightCount > 0) return;
    this.#idle?.resolve();
    this.#idle = undefined;
  }

  async #load(entry: Entry): Promise<void> {
    const { address, abort } = entry;
    try {
      const tile = await this.#source.readTile(address, abort.signal);
      if (abort.signal.aborted) return;
      this.#storeTile(entry, tile);
    } catch (error) {
      if (abort.signal.aborted) return;
      this.#storeTile(entry, undefined);
      if (error instanceof InputError && error.file) this.#log.unreadable(error.file, error.reason);
      else this.#log.unreadable('the near field', getErrorMessage(error));
    }
  }

  #storeTile(entry: Entry, tile: Tile | undefined): void {
    const slot = this.#getSlot(entry.address);
    if (tile) this.#sink.write(slot, tile);
    else if (entry.isWritten) this.#sink.clear(slot);
    entry.isWritten = Boolean(tile);
    entry.state = tile ? 'resident' : 'empty';
    entry.onStored?.();
  }

  #getSlot({ level, x, y }: TileAddress): TileAddress {
    return { level, x: x % this.#clipmap.slots, y: y % this.#clipmap.slots };
  }
}

function containsTile({ x0, y0, x1, y1 }: TileWindow, { x, y }: TileAddress): boolean {
  return x0 <= x && x <= x1 && y0 <= y && y <= y1;
}
