/** Finds and reads a world's splat files and ground layers. */
import { LRUCache } from 'lru-cache';
import type { ProblemLog } from '../../io/errors.ts';
import { getBaseName } from '../../io/folder.ts';
import type { GroundLayer, LayerRecord, Splat } from '../../shading/splat.ts';
import { type CellId, formatCellKey } from '../../world/cells.ts';
import type { NearFieldReader, SplatRef } from '../../world/near-field-reader.ts';
import { SEASONS, type Season } from '../../world/world.ts';
import type { GameFile } from './catalogue.ts';
import {
  type HeightRecord,
  LAYER_PARTS,
  type LayerPart,
  parseColourLayer,
  parseHeightLayer,
} from './ground-layer.ts';
import { getSplatFileName, getSplatGamePath, LAYER_FILE_NAME, SPLAT_FILE_NAME } from './near-field-names.ts';
import { parseSplat } from './splat.ts';

/** Returns a key that is equal for the seasons in which a cell has the same far-field maps. */
export type ReadMapKey = (cell: CellId, season: Season) => Promise<string>;

/** Our choice. Several workers ask for the same file at about the same time. */
const FILE_CACHE_BYTES = 16 * 2 ** 20;
/** Our choice, for a layer whose heights cannot be read. */
const FALLBACK_HEIGHTS: HeightRecord = { width: 1, data: Uint8Array.of(128) };

/** Returns `undefined` if there is no splat file. */
export function createNearFieldReader(
  files: readonly GameFile[],
  readMapKey: ReadMapKey,
  log: ProblemLog,
): NearFieldReader<Season> | undefined {
  const filesByName = new Map(files.map((file) => [getBaseName(file.path).toLowerCase(), file]));
  return filesByName.keys().some((name) => SPLAT_FILE_NAME.test(name))
    ? new ForzaNearFieldReader(filesByName, readMapKey, log)
    : undefined;
}

class ForzaNearFieldReader implements NearFieldReader<Season> {
  readonly layerNames: readonly string[];
  readonly #filesByName: ReadonlyMap<string, GameFile>;
  readonly #readMapKey: ReadMapKey;
  readonly #log: ProblemLog;
  /** By the name of the splat file that is missing. */
  readonly #substitutes = new Map<string, Promise<GameFile | undefined>>();
  readonly #fileCache = new LRUCache<GameFile, Uint8Array>({
    maxSize: FILE_CACHE_BYTES,
    sizeCalculation: ({ length }) => Math.max(length, 1),
    ignoreFetchAbort: true,
    fetchMethod: (file) => file.read(),
  });

  constructor(filesByName: ReadonlyMap<string, GameFile>, readMapKey: ReadMapKey, log: ProblemLog) {
    this.#filesByName = filesByName;
    this.#readMapKey = readMapKey;
    this.#log = log;
    const textureNames = filesByName.keys().map((name) => LAYER_FILE_NAME.exec(name)?.[1] ?? '');
    this.layerNames = [...new Set(textureNames.filter((name) => name.endsWith('_diffuse')))].sort();
  }

  async readSplat(cell: CellId, season: Season): Promise<Splat | undefined> {
    return (await (await this.findSplatFile(cell, season))?.read())?.splat;
  }

  decodeSplatFile(bytes: Uint8Array): Splat {
    return parseSplat(bytes);
  }

  async findSplatFile(cell: CellId, season: Season): Promise<SplatRef | undefined> {
    const name = getSplatFileName(cell, season);
    if (!this.#filesByName.has(name) && !this.#substitutes.has(name))
      this.#substitutes.set(name, this.#findSubstitute(cell, season));
    const file = this.#filesByName.get(name) ?? (await this.#substitutes.get(name));
    if (!file) return undefined;
    const { path, archive, entry = 0 } = file;
    return {
      path: archive ? path : (getSplatGamePath(path) ?? path),
      slot: archive?.getSlot(entry),
      read: () =>
        this.#parseFile(file, (cachedBytes) => {
          const bytes = new Uint8Array(cachedBytes);
          return { bytes, splat: parseSplat(bytes) };
        }),
    };
  }

  async readLayerRecord({ name, heightName }: GroundLayer, ring: number): Promise<LayerRecord | undefined> {
    const [image, heights] = await Promise.all([
      // The high-quality diffuse set has another density, and how the rings change with it is unknown.
      this.#readRecord(name, 'dxt', ring, parseColourLayer),
      // Inferred: record 1 substitutes for record 0, whose coding is unknown.
      this.#readRecord(heightName, 'hqdxt', Math.max(ring, 1), parseHeightLayer),
    ]);
    return (
      image && {
        width: image.width,
        palette: image.palette,
        endpoints: new Uint8Array(image.endpoints),
        selectors: new Uint8Array(image.selectors),
        heights: resampleHeights(heights ?? FALLBACK_HEIGHTS, image.width),
      }
    );
  }

  /** Our choice: the splat of a season in which the cell has the same far-field maps. */
  async #findSubstitute(cell: CellId, season: Season): Promise<GameFile | undefined> {
    let expectedKey: string | undefined;
    for (const other of SEASONS) {
      const file = this.#filesByName.get(getSplatFileName(cell, other));
      if (!file) continue;
      expectedKey ??= await this.#readMapKey(cell, season);
      if (expectedKey === (await this.#readMapKey(cell, other))) return file;
    }
    if (expectedKey !== undefined)
      this.#log.absent(`cell ${formatCellKey(cell)}`, `no splat file for ${season}, so the far field shows`);
    return undefined;
  }

  async #readRecord<T>(
    textureName: string,
    extension: string,
    ring: number,
    parse: (bytes: Uint8Array, part: LayerPart) => T[],
  ): Promise<T | undefined> {
    const part = ring < LAYER_PARTS.chain.firstRing ? 'top' : 'chain';
    const name = `${textureName}_${part}.${extension}`;
    const file = this.#filesByName.get(name);
    if (file) return this.#parseFile(file, (bytes) => parse(bytes, part)[ring - LAYER_PARTS[part].firstRing]);
    this.#log.absent(name, 'a splat file uses this ground layer, but the world does not have it');
    return undefined;
  }

  #parseFile<T>(file: GameFile, parse: (bytes: Uint8Array) => T): Promise<T | undefined> {
    return this.#log.attempt(file.path, async () => parse(await this.#fileCache.forceFetch(file)));
  }
}

/** Inferred: heights span the same repeat as the colours, whatever their own width. */
function resampleHeights(source: HeightRecord, width: number): Uint8Array {
  if (source.width === width) return new Uint8Array(source.data);
  const sourceIndices = new Uint32Array(width).map((_, index) => ((index + 0.5) * source.width) / width);
  const heights = new Uint8Array(width * width);
  for (let row = 0, index = 0; row < width; row++) {
    const rowOffset = sourceIndices[row] * source.width;
    for (let column = 0; column < width; column++)
      heights[index++] = source.data[rowOffset + sourceIndices[column]];
  }
  return heights;
}
