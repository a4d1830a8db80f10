import { LRUCache } from 'lru-cache';

interface CacheEntry {
  readonly value: unknown;
  readonly byteCount: number;
}

/** What an entry costs beyond its arrays. */
const ENTRY_OVERHEAD_BYTES = 1024;

/** An LRU cache of loaded values of any type, with a budget in bytes. */
export class AsyncCache {
  readonly #entries: LRUCache<string, CacheEntry, () => Promise<CacheEntry>>;

  constructor(maxBytes: number) {
    this.#entries = new LRUCache({
      maxSize: Math.max(Math.floor(maxBytes), 1),
      sizeCalculation: ({ byteCount }) => byteCount + ENTRY_OVERHEAD_BYTES,
      ignoreFetchAbort: true,
      fetchMethod: (_key, _stale, { context: load }) => load(),
    });
  }

  get byteCount(): number {
    return this.#entries.calculatedSize;
  }

  /** Concurrent calls for one key share one load, and an `undefined` value is cached too. */
  async get<T>(
    key: string,
    load: () => Promise<T>,
    countBytes?: (value: NonNullable<T>) => number,
  ): Promise<T> {
    const context = async (): Promise<CacheEntry> => {
      const value = await load();
      return { value, byteCount: value && countBytes ? countBytes(value) : 0 };
    };
    return (await this.#entries.forceFetch(key, { context })).value as T;
  }
}
