/** The shipped splats and ground layers that one build reads, with a record of their hashes. */
import { sha256, sha256Text } from '../codecs/sha256.ts';
import { decodeWeightTile, readTileHeader } from '../codecs/splat-weights.ts';
import type { NearSource } from '../documents/build-file.ts';
import { ByteReader } from '../io/byte-reader.ts';
import { pack } from '../io/byte-writer.ts';
import type { XZ } from '../math/vectors.ts';
import { computeTileMeans, createLowPassLayer, type LowPassLayer } from '../shading/mean-ground.ts';
import { LAST_RING } from '../shading/rings.ts';
import { type GroundLayer, SPLAT_TILE_METRES } from '../shading/splat.ts';
import { getSplatTileIndex } from '../shading/weight-spans.ts';
import { type CellId, getCellAt } from '../world/cells.ts';
import type { NearFieldReader, SplatFile, SplatRef } from '../world/near-field-reader.ts';
import type { Season, World } from '../world/world.ts';
import type { BuildCache } from './build-cache.ts';

export interface HashedSplat extends SplatFile {
  readonly ref: SplatRef;
  /** Of the file's bytes. */
  readonly hash: string;
}

/** One splat tile, with what its mean colours depend on. */
export interface GroundTile {
  readonly hashes: readonly string[];
  /** Returns what `computeTileMeans` does. */
  readMeans(): Promise<Float32Array | undefined>;
}

type HashedLayer = LowPassLayer & { readonly hash: string };

export class NearInputs {
  readonly reader: NearFieldReader<Season>;
  readonly #fingerprint: string | undefined;
  readonly #cache: BuildCache;
  readonly #reads = new Map<string, Promise<unknown>>();
  readonly #sources = new Map<string, NearSource>();

  /** Returns `undefined` if the world has no near field of its own. */
  static open(shippedWorld: World, cache: BuildCache): NearInputs | undefined {
    const reader = shippedWorld.getNearField();
    return reader && new NearInputs(reader, shippedWorld.fingerprint, cache);
  }

  constructor(reader: NearFieldReader<Season>, fingerprint: string | undefined, cache: BuildCache) {
    this.reader = reader;
    this.#fingerprint = fingerprint;
    this.#cache = cache;
  }

  /** Everything read so far, in an order that does not depend on that of the reads. */
  listSources(): NearSource[] {
    return [...this.#sources].sort(([a], [b]) => (a < b ? -1 : 1)).map(([, source]) => source);
  }

  /** Returns whether each of `sources` still has its hash. */
  async verifySources(sources: readonly NearSource[]): Promise<boolean> {
    for (const source of sources) {
      if ('layer' in source) await this.#readLayer(source.layer);
      else await this.readSplat(source.cell, source.season);
    }
    return JSON.stringify(this.listSources()) === JSON.stringify(sources);
  }

  readSplat({ i, j }: CellId, season: Season): Promise<HashedSplat | undefined> {
    const key = `splat ${i},${j} ${season}`;
    return this.#readOnce(key, async () => {
      const ref = await this.reader.findSplatFile({ i, j }, season);
      const readAndHash = async (): Promise<HashedSplat | undefined> => {
        const file = await ref?.read();
        return ref && file && { ...file, ref, hash: await sha256(file.bytes) };
      };
      const splat = ref && (await this.#readCached(ref.path, readAndHash, ({ bytes }) => bytes.length));
      const hash = await sha256Text(JSON.stringify([ref?.path, ref?.slot, splat?.hash]));
      this.#sources.set(key, { cell: { i, j }, season, hash: ref && !splat ? null : hash });
      return splat;
    });
  }

  /** Returns `undefined` if its cell has no splat. `column` and `row` count splat tiles from the world's origin. */
  readGroundTile(column: number, row: number, season: Season): Promise<GroundTile | undefined> {
    return this.#readOnce(`tile ${column},${row} ${season}`, async () => {
      const corner: XZ = [column * SPLAT_TILE_METRES, row * SPLAT_TILE_METRES];
      const file = await this.readSplat(getCellAt(corner), season);
      if (!file) return undefined;
      const { tileData, tileOffsets, layers } = file.splat;
      const offset = tileOffsets[getSplatTileIndex(corner)];
      const { layerIndices } = readTileHeader(new ByteReader(tileData.subarray(offset)));
      const tileLayers = await Array.fromAsync(layerIndices, (index) => this.#readLayer(layers[index]));
      const hashes = [file.hash, ...tileLayers.map((layer) => layer?.hash ?? '')];
      const computeMeans = () => ({
        means: computeTileMeans(decodeWeightTile(tileData, offset), column, row, tileLayers),
      });
      const key = ['mean ground', column, row, hashes].join();
      return {
        hashes,
        readMeans: async () =>
          (await this.#cache.memoise(key, computeMeans, ({ means }) => means?.byteLength ?? 0)).means,
      };
    });
  }

  #readLayer({ name, heightName }: GroundLayer): Promise<HashedLayer | undefined> {
    const key = `layer ${name} ${heightName}`;
    const readAndFilter = async (): Promise<HashedLayer | undefined> => {
      const record = await this.reader.readLayerRecord({ name, heightName }, LAST_RING);
      if (!record) return undefined;
      const { palette, endpoints, selectors, heights } = record;
      const hash = await sha256(pack(new Uint8Array(palette.slice().buffer), endpoints, selectors, heights));
      return this.#cache.memoise(
        `low-pass ${hash}`,
        () => ({ ...createLowPassLayer(record), hash }),
        countLayerBytes,
      );
    };
    return this.#readOnce(key, async () => {
      const layer = await this.#readCached(key, readAndFilter, countLayerBytes);
      this.#sources.set(key, { layer: { name, heightName }, hash: layer?.hash ?? null });
      return layer;
    });
  }

  #readOnce<T>(key: string, read: () => Promise<T>): Promise<T> {
    return this.#reads.getOrInsertComputed(key, read) as Promise<T>;
  }

  /** A successful read is shared with later builds for as long as the world keeps its fingerprint. */
  async #readCached<T>(
    name: string,
    read: () => Promise<T | undefined>,
    getByteLength: (value: T) => number,
  ): Promise<T | undefined> {
    if (this.#fingerprint === undefined) return read();
    let isFresh = false;
    const readEntry = async (): Promise<{ value: T | undefined }> => {
      isFresh = true;
      return { value: await read() };
    };
    const { value } = await this.#cache.memoise(`source ${this.#fingerprint} ${name}`, readEntry, (entry) =>
      entry.value ? getByteLength(entry.value) : 0,
    );
    return value ?? (isFresh ? undefined : read());
  }
}

function countLayerBytes({ record: { endpoints, selectors, heights }, colours }: LowPassLayer): number {
  return endpoints.length + selectors.length + heights.length + colours.byteLength;
}
