/** A PKWARE zip archive, ZIP64 included. The central directory is read once, and each entry by position. */
import { ByteReader, createDataView, formatHex } from '../io/byte-reader.ts';
import { type ByteSource, MAX_IN_MEMORY_BYTES } from '../io/byte-source.ts';
import { InputError, withFileContext } from '../io/errors.ts';
import { DEFLATE, getMethodError, MAX_EXPANSION, STORED } from './compression-methods.ts';
import { crc32 } from './crc.ts';
import { decodeDeflate } from './deflate.ts';

export interface ZipEntry {
  /** As stored, with forward slashes. */
  readonly name: string;
  readonly method: number;
  readonly crc: number;
  readonly storedBytes: number;
  readonly size: number;
  readonly headerOffset: number;
}

interface DirectoryLocation {
  readonly entryCount: number;
  readonly byteLength: number;
  readonly offset: number;
}

const LOCAL_HEADER_SIGNATURE = 0x04034b50;
const DIRECTORY_RECORD_SIGNATURE = 0x02014b50;
const END_RECORD_SIGNATURE = 0x06054b50;
const ZIP64_END_RECORD_SIGNATURE = 0x06064b50;
const ZIP64_LOCATOR_SIGNATURE = 0x07064b50;
const LOCAL_HEADER_BYTES = 0x1e;
const END_RECORD_BYTES = 0x16;
const ZIP64_END_RECORD_BYTES = 0x38;
const ZIP64_LOCATOR_BYTES = 0x14;
const MAX_COMMENT_BYTES = 0xffff;
const ZIP64_EXTRA_FIELD_ID = 1;
/** A 32-bit field with this value is stored in the ZIP64 extra field instead. */
const ZIP64_SENTINEL = 0xffffffff;

/** Our limits. Observed: the track's `bin.zip` has 27,544 entries. */
const MAX_ENTRIES = 1_000_000;
const MAX_DIRECTORY_BYTES = 128 * 2 ** 20;

export class ZipArchive {
  /** In central directory order. */
  readonly entries: readonly ZipEntry[];
  readonly #source: ByteSource;

  /** Reads the central directory, and no entry. */
  static async open(source: ByteSource): Promise<ZipArchive> {
    const { entryCount, byteLength, offset } = await locateDirectory(source);
    if (entryCount > MAX_ENTRIES)
      throw new InputError(`entry count is ${entryCount}; the limit is ${MAX_ENTRIES}`, source.name);
    if (byteLength > MAX_DIRECTORY_BYTES)
      throw new InputError(
        `central directory size is ${byteLength} bytes; the limit is ${MAX_DIRECTORY_BYTES}`,
        source.name,
      );
    const reader = new ByteReader(await source.read(offset, byteLength));
    const entries = withFileContext(source.name, () =>
      reader.repeat(entryCount, () => parseDirectoryRecord(reader)),
    );
    return new ZipArchive(source, entries);
  }

  private constructor(source: ByteSource, entries: readonly ZipEntry[]) {
    this.#source = source;
    this.entries = entries;
  }

  /** Returns the path that error messages give for `entry`. */
  getEntryPath(entry: ZipEntry): string {
    return `${this.#source.name}/${entry.name}`;
  }

  /** Returns the decompressed bytes of `entry`, after verifying their CRC-32. */
  async readEntry(entry: ZipEntry, signal?: AbortSignal): Promise<Uint8Array> {
    const path = this.getEntryPath(entry);
    withFileContext(path, () => validateEntry(entry));
    const header = new ByteReader(await this.#source.read(entry.headerOffset, LOCAL_HEADER_BYTES, signal));
    withFileContext(path, () => readSignature(header, LOCAL_HEADER_SIGNATURE, 'local header'));
    // The local name and extra field can differ in length from those of the central directory.
    const dataOffset = entry.headerOffset + LOCAL_HEADER_BYTES + header.seek(0x1a).u16() + header.u16();
    const stored = await this.#source.read(dataOffset, entry.storedBytes, signal);
    const bytes =
      entry.method === STORED
        ? stored
        : withFileContext(path, () => decodeDeflate(stored, entry.size, 'raw'));
    const crc = crc32(bytes);
    if (crc !== entry.crc)
      throw new InputError(`CRC-32 is ${formatHex(crc)}; expected ${formatHex(entry.crc)}`, path);
    return bytes;
  }
}

function readSignature(reader: ByteReader, expected: number, recordName: string): void {
  const signature = reader.u32();
  if (signature !== expected)
    throw new InputError(
      `${recordName} signature is ${formatHex(signature)}; expected ${formatHex(expected)}`,
    );
}

async function locateDirectory(source: ByteSource): Promise<DirectoryLocation> {
  const tailLength = Math.min(source.size, ZIP64_LOCATOR_BYTES + END_RECORD_BYTES + MAX_COMMENT_BYTES);
  const tail = await source.read(source.size - tailLength, tailLength);
  const endOffset = withFileContext(source.name, () => findEndRecord(tail));
  const locatorOffset = endOffset - ZIP64_LOCATOR_BYTES;
  const reader = new ByteReader(tail);
  if (locatorOffset < 0 || reader.seek(locatorOffset).u32() !== ZIP64_LOCATOR_SIGNATURE)
    return {
      entryCount: reader.seek(endOffset + 0x0a).u16(),
      byteLength: reader.u32(),
      offset: reader.u32(),
    };

  const record = new ByteReader(await source.read(reader.skip(4).u64(), ZIP64_END_RECORD_BYTES));
  withFileContext(source.name, () => readSignature(record, ZIP64_END_RECORD_SIGNATURE, 'ZIP64 end record'));
  return { entryCount: record.seek(0x20).u64(), byteLength: record.u64(), offset: record.u64() };
}

/** Searches backwards, since a comment of variable length follows the record. */
function findEndRecord(tail: Uint8Array): number {
  const view = createDataView(tail);
  for (let offset = tail.length - END_RECORD_BYTES; offset >= 0; offset--) {
    if (view.getUint32(offset, true) !== END_RECORD_SIGNATURE) continue;
    const commentLength = view.getUint16(offset + 0x14, true);
    if (offset + END_RECORD_BYTES + commentLength <= tail.length) return offset;
  }
  throw new InputError('not a zip archive, or truncated: no end of central directory record');
}

function parseDirectoryRecord(reader: ByteReader): ZipEntry {
  const start = reader.position;
  readSignature(reader, DIRECTORY_RECORD_SIGNATURE, 'central directory record');
  const method = reader.seek(start + 0x0a).u16();
  const crc = reader.seek(start + 0x10).u32();
  let [storedBytes, size] = [reader.u32(), reader.u32()];
  const [nameLength, extraLength, commentLength] = [reader.u16(), reader.u16(), reader.u16()];
  let headerOffset = reader.seek(start + 0x2a).u32();
  const name = reader.text(nameLength);
  const extraFields = reader.bytes(extraLength);
  reader.skip(commentLength);
  if ([size, storedBytes, headerOffset].includes(ZIP64_SENTINEL)) {
    const field = findZip64Field(extraFields, name);
    if (size === ZIP64_SENTINEL) size = field.u64();
    if (storedBytes === ZIP64_SENTINEL) storedBytes = field.u64();
    if (headerOffset === ZIP64_SENTINEL) headerOffset = field.u64();
  }
  return { name, method, crc, storedBytes, size, headerOffset };
}

function findZip64Field(extraFields: Uint8Array, entryName: string): ByteReader {
  for (const reader = new ByteReader(extraFields); reader.remaining > 0; ) {
    const [id, data] = [reader.u16(), reader.bytes(reader.u16())];
    if (id === ZIP64_EXTRA_FIELD_ID) return new ByteReader(data);
  }
  throw new InputError(`entry ${entryName} has no ZIP64 extra field for its size or offset`);
}

/** Rejects an unsupported method or an impossible size before anything is allocated. */
function validateEntry({ method, storedBytes, size }: ZipEntry): void {
  const methodError = getMethodError(method, [STORED, DEFLATE]);
  if (methodError) throw new InputError(methodError);
  const maxBytes = Math.max(size, storedBytes);
  if (maxBytes > MAX_IN_MEMORY_BYTES)
    throw new InputError(`entry size is ${maxBytes} bytes; the limit is ${MAX_IN_MEMORY_BYTES}`);
  if (method === STORED ? storedBytes !== size : size > MAX_EXPANSION * storedBytes)
    throw new InputError(`directory record is damaged: ${storedBytes} stored bytes for a size of ${size}`);
}
