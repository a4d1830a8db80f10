import { LRUCache } from 'lru-cache';
import type { Match } from '../codecs/lz4-matches.ts';
import type { TileEntry } from '../documents/mod-file.ts';
import { RuleInputs } from '../rules/rule-inputs.ts';
import type { World } from '../world/world.ts';
import type { PaintLayer } from './paint-stack.ts';
import { getUserName } from './shared-maps.ts';
import type { TileTexels } from './stored-edit.ts';
import { type MapUser, readTextureSets, type TextureSet } from './texture-set.ts';

/** Our choices: the blocks of about six fully painted tier 5 cells, and the paint of three. */
const MAX_RESULT_BYTES = 96 * 2 ** 20;
const MAX_PAINT_BYTES = 64 * 2 ** 20;
/** About 32 MB. */
const MAX_CACHED_MATCHES = 600_000;
/** The approximate size of an entry apart from its key and its arrays. */
const ENTRY_BYTES = 300;

/** Bounded caches of a build's intermediate results. A key covers every input, so one cache serves any world and mod. */
export class BuildCache {
  /** The number of blocks in the tiles that were encoded because they were not cached. */
  encodedBlockCount = 0;
  readonly #results = new LRUCache<string, object>({ maxSize: MAX_RESULT_BYTES });
  readonly #paint = new LRUCache<string, TileTexels>({
    maxSize: MAX_PAINT_BYTES,
    sizeCalculation: ({ values, coverage }) => values.length + coverage.length,
  });
  /** The LZ4 parses of segments of swatch files. They are read synchronously. */
  readonly lz4Parses = new LRUCache<string, readonly Match[]>({
    maxSize: MAX_CACHED_MATCHES,
    sizeCalculation: ({ length }) => length + 8,
  });
  readonly #textureSetsByWorld = new WeakMap<World, Map<string, TextureSet[]>>();
  #ruleInputs: RuleInputs | undefined;
  /** A migrated tile can exceed `MAX_PAINT_BYTES`, and must not be decoded again for each use. */
  #lastPaint: { readonly key: string; readonly texels: TileTexels } | undefined;

  getRuleInputs(shippedWorld: World): RuleInputs {
    if (this.#ruleInputs?.world !== shippedWorld) this.#ruleInputs = new RuleInputs(shippedWorld);
    return this.#ruleInputs;
  }

  /** Returns the cached result for `key`, or else computes it. `getByteLength` returns the size of its arrays. */
  async memoise<T extends object>(
    key: string,
    compute: () => T | Promise<T>,
    getByteLength: (result: T) => number = () => 0,
  ): Promise<T> {
    const cached = this.#results.get(key);
    if (cached) return cached as T;
    const result = await compute();
    this.#results.set(key, result, { size: ENTRY_BYTES + key.length + getByteLength(result) });
    return result;
  }

  /** A region's texture sets are found by reading its whole mesh in each season. */
  async readTextureSets(world: World, user: MapUser, signal?: AbortSignal): Promise<TextureSet[]> {
    const setsByName = this.#textureSetsByWorld.get(world) ?? new Map<string, TextureSet[]>();
    // Without a fingerprint the world may be remote, and a failed read must not outlive its cause.
    if (world.fingerprint !== undefined) this.#textureSetsByWorld.set(world, setsByName);
    const textureSets = setsByName.get(getUserName(user)) ?? (await readTextureSets(world, user, signal));
    setsByName.set(getUserName(user), textureSets);
    return textureSets;
  }

  async readPaint(layer: PaintLayer, tile: TileEntry): Promise<TileTexels> {
    const key = [tile.hash, tile.maskHash, tile.width, tile.height].join();
    if (this.#lastPaint?.key === key) return this.#lastPaint.texels;
    const texels = this.#paint.get(key) ?? (await layer.readTile(tile));
    this.#paint.set(key, texels);
    if (!this.#paint.has(key)) this.#lastPaint = { key, texels };
    return texels;
  }
}
