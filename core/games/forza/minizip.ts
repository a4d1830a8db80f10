/** `GeoChunkN.minizip`: tens of gigabytes of nameless entries, read by position. */

import { DEFLATE, getMethodError, MAX_EXPANSION, STORED } from '../../codecs/compression-methods.ts';
import { decodeDeflate } from '../../codecs/deflate.ts';
import { decodeLz4 } from '../../codecs/lz4.ts';
import type { Slot } from '../../codecs/slot.ts';
import type { Archive } from '../../install/track.ts';
import { ByteReader, createDataView } from '../../io/byte-reader.ts';
import { type ByteSource, MAX_IN_MEMORY_BYTES } from '../../io/byte-source.ts';
import { InputError, withFileContext } from '../../io/errors.ts';

export { DEFLATE, STORED };
export const LZ4 = 31;

const METHODS = [STORED, DEFLATE, LZ4];
const HEADER_BYTES = 0x20;
const RECORD_BYTES = 12;
/** Our limit. The largest real archive has 411,013. */
const MAX_ENTRIES = 4_000_000;

export interface MinizipEntry {
  readonly offset: number;
  readonly storedBytes: number;
  readonly size: number;
  readonly method: number;
}

interface Header {
  readonly version: number;
  readonly entryCount: number;
  readonly groupSize: number;
  readonly directoryOffset: number;
  readonly directoryBytes: number;
}

function parseHeader(bytes: Uint8Array): Header {
  const reader = new ByteReader(bytes);
  if (reader.text(4) !== 'PGZP') throw new InputError('not a GeoChunk archive: signature is not "PGZP"');
  const version = reader.u32();
  if (version !== 100 && version !== 101) {
    throw new InputError(`archive version ${version} is unknown; 100 and 101 are supported`);
  }
  const [directoryTableOffset, entryCount, directoryCount, groupSize, groupCount] = reader.repeat(5, () =>
    reader.u32(),
  );
  if (entryCount > MAX_ENTRIES)
    throw new InputError(`entry count is ${entryCount}; the limit is ${MAX_ENTRIES}`);
  if (groupCount !== Math.ceil(entryCount / groupSize)) {
    throw new InputError(
      `header is damaged: ${entryCount} entries do not make ${groupCount} groups of ${groupSize}`,
    );
  }
  return {
    version,
    entryCount,
    groupSize,
    directoryOffset: Math.ceil((directoryTableOffset + 4 * (directoryCount + 1)) / 8) * 8,
    directoryBytes: 8 * groupCount + RECORD_BYTES * (entryCount + 1),
  };
}

export class Minizip implements Archive {
  readonly #source: ByteSource;
  readonly #header: Header;
  readonly #directory: DataView;

  /** Reads the directory, and nothing else. */
  static async open(source: ByteSource): Promise<Minizip> {
    const headerBytes = await source.read(0, HEADER_BYTES);
    const header = withFileContext(source.name, () => parseHeader(headerBytes));
    return new Minizip(source, header, await source.read(header.directoryOffset, header.directoryBytes));
  }

  private constructor(source: ByteSource, header: Header, directory: Uint8Array) {
    this.#source = source;
    this.#header = header;
    this.#directory = createDataView(directory);
  }

  get name(): string {
    return this.#source.name;
  }

  get entryCount(): number {
    return this.#header.entryCount;
  }

  /** The end of the data according to the directory. A shorter file is truncated. */
  get endOffset(): number {
    return this.entryCount === 0 ? 0 : this.#getStartOffset(this.entryCount);
  }

  getEntry(index: number): MinizipEntry {
    const recordOffset = this.#getRecordOffset(index);
    const flags = this.#directory.getUint16(recordOffset + 8, true);
    const methodBits = this.#header.version === 101 ? 12 : 14;
    const offset = this.#getStartOffset(index);
    return {
      offset,
      storedBytes: this.#getStartOffset(index + 1) - offset - (flags >> methodBits),
      size: this.#directory.getUint32(recordOffset + 4, true),
      method: flags & ((1 << methodBits) - 1),
    };
  }

  getEntryOffset(index: number): number {
    return this.#getStartOffset(index);
  }

  /** Checks the directory record only. */
  getEntryError(index: number): string | undefined {
    const { offset, storedBytes, size, method } = this.getEntry(index);
    const { name, size: archiveSize } = this.#source;
    if (offset + storedBytes > archiveSize) return `entry lies past the end of ${name}, which is truncated`;
    const isSizeValid =
      method === STORED ? storedBytes === size : storedBytes > 0 && size <= MAX_EXPANSION * storedBytes;
    return (
      getMethodError(method, METHODS) ??
      (isSizeValid && Math.max(size, storedBytes) <= MAX_IN_MEMORY_BYTES
        ? undefined
        : `directory record in ${name} is damaged: ${storedBytes} stored bytes for a size of ${size}`)
    );
  }

  getSlot(index: number): Slot | undefined {
    if (this.getEntryError(index)) return undefined;
    const { method, storedBytes: length } = this.getEntry(index);
    // Inferred: version 100 wraps its streams as zlib.
    const deflateCoding = this.#header.version === 100 ? 'zlib' : 'deflate';
    return { coding: method === STORED ? 'stored' : method === LZ4 ? 'lz4' : deflateCoding, length };
  }

  /** Errors carry no file name, since only the name list knows it. */
  async readStored(index: number, signal?: AbortSignal): Promise<Uint8Array> {
    const reason = this.getEntryError(index);
    if (reason) throw new InputError(reason);
    const { offset, storedBytes } = this.getEntry(index);
    return this.#source.read(offset, storedBytes, signal);
  }

  unpack(index: number, stored: Uint8Array): Uint8Array {
    const { coding } = this.getSlot(index) as Slot;
    const { size } = this.getEntry(index);
    if (coding === 'stored') return stored;
    return coding === 'lz4'
      ? decodeLz4(stored, size)
      : decodeDeflate(stored, size, coding === 'zlib' ? 'zlib' : 'raw');
  }

  async read(index: number, signal?: AbortSignal): Promise<Uint8Array> {
    return this.unpack(index, await this.readStored(index, signal));
  }

  /** The closing record, at `entryCount`, belongs to the last group. */
  #getGroupIndex(index: number): number {
    return Math.floor(Math.min(index, this.entryCount - 1) / this.#header.groupSize);
  }

  #getRecordOffset(index: number): number {
    return 8 * (this.#getGroupIndex(index) + 1) + RECORD_BYTES * index;
  }

  #getStartOffset(index: number): number {
    const groupOffset = this.#getGroupIndex(index) * (8 + RECORD_BYTES * this.#header.groupSize);
    const base =
      this.#directory.getUint32(groupOffset, true) +
      2 ** 32 * this.#directory.getUint32(groupOffset + 4, true);
    return base + this.#directory.getUint32(this.#getRecordOffset(index), true);
  }
}
