/** `ChunkContentsMiniZipN.txt`, whose line k names entry k of GeoChunk N. */
import { getTextureStem, hashTexturePath } from './names.ts';

/** What precedes the game path. Observed: some of Horizon 5's lines have `../../../../` in place of a build directory. */
const BUILD_PREFIX = /^(?:.*?[\\/]zipcache[\\/]pc[\\/]|(?:<[^>]*>)?(?:\.\.[\\/])*)/iy;

/** Keeps half a million lines in one string, and slices only those that are requested. */
export class NameList {
  readonly lineCount: number;
  readonly #text: string;
  /** The offset of each line, followed by the length of the text. */
  readonly #lineOffsets: Uint32Array;
  #texturesByHash: Map<number, number[]> | undefined;

  constructor(bytes: Uint8Array) {
    const text = new TextDecoder().decode(bytes).trimEnd();
    const lineOffsets: number[] = [];
    for (let start = 0; start < text.length; start = text.indexOf('\n', start) + 1 || text.length)
      lineOffsets.push(start);
    this.lineCount = lineOffsets.length;
    lineOffsets.push(text.length);
    this.#text = text;
    this.#lineOffsets = new Uint32Array(lineOffsets);
  }

  /** Returns an entry's game path. A line reads `[<PREZIPPED>]<build path>|<directory index>`. */
  getPath(entry: number): string {
    const line = this.#text.slice(this.#lineOffsets[entry], this.#lineOffsets[entry + 1]);
    BUILD_PREFIX.lastIndex = 0;
    BUILD_PREFIX.test(line);
    const start = BUILD_PREFIX.lastIndex;
    const separatorIndex = line.lastIndexOf('|');
    const path = line.slice(start, separatorIndex < 0 ? undefined : separatorIndex).trim();
    // A path that is already in the game's spelling stays a view of the text, and takes no memory of its own.
    return /[A-Z/]/.test(path) ? path.toLowerCase().replaceAll('/', '\\') : path;
  }

  /** Returns the entries in the directories of cells and regions. */
  findTerrainEntries(): number[] {
    return this.#findMatchingEntries(/(?:tb|uber)heightfield[\\/]/gi);
  }

  /** Returns the entries that have the extension of a splat file or a ground layer. */
  findNearFieldEntries(): number[] {
    return this.#findMatchingEntries(/\.(?:mtxmoddxt|dxt|hqdxt|hqbc3)\b/gi);
  }

  /** Returns the entries that are the tiers of a texture. The first call hashes every texture's name. */
  findTextureEntries(hash: number): readonly number[] {
    if (!this.#texturesByHash) {
      this.#texturesByHash = new Map();
      let previous = { stem: '', hash: 0 };
      for (const entry of this.#findMatchingEntries(/_quality[1-9]\.pb/gi)) {
        const path = this.getPath(entry);
        if (getTextureStem(path) !== previous.stem)
          previous = { stem: getTextureStem(path), hash: hashTexturePath(path) };
        const entries = this.#texturesByHash.get(previous.hash);
        if (entries) entries.push(entry);
        else this.#texturesByHash.set(previous.hash, [entry]);
      }
    }
    return this.#texturesByHash.get(hash) ?? [];
  }

  #findMatchingEntries(pattern: RegExp): number[] {
    const entries: number[] = [];
    for (let entry = 0; pattern.test(this.#text); pattern.lastIndex = this.#lineOffsets[entry + 1]) {
      while (this.#lineOffsets[entry + 1] < pattern.lastIndex) entry++;
      entries.push(entry);
    }
    return entries;
  }
}
