import { deflateSync } from 'fflate';
import { DEFLATE, type MinizipEntry, STORED } from '../../core/games/forza/minizip.ts';
import { type Fields, getPaddingLength, pack, text, u32, u64, zeros } from '../../core/io/byte-writer.ts';

export interface PackedEntry {
  readonly method: number;
  readonly stored: Uint8Array;
  /** The uncompressed size in bytes. */
  readonly size: number;
}

export function createStoredEntry(bytes: Uint8Array): PackedEntry {
  return { method: STORED, stored: bytes, size: bytes.length };
}

export function createDeflatedEntry(bytes: Uint8Array): PackedEntry {
  return { method: DEFLATE, stored: deflateSync(bytes, { level: 1 }), size: bytes.length };
}

/** Returns an archive's header and directory, each entry's offset, and the total length. */
export function computeMinizipLayout(
  entries: readonly Omit<MinizipEntry, 'offset'>[],
  groupSize = 512,
): { head: Uint8Array; offsets: number[]; length: number } {
  const groupCount = Math.ceil(entries.length / groupSize);
  const header = pack(
    text('PGZP'),
    u32(101, 32, entries.length, 1, groupSize, groupCount, 0),
    u32(0, entries.length),
  );
  const directory: Fields[] = [];
  let length = header.length + 8 * groupCount + 12 * (entries.length + 1);
  let base = 0;
  const offsets = entries.map(({ method, storedBytes, size }, index) => {
    const offset = length;
    if (index % groupSize === 0) {
      base = offset;
      directory.push(u64(base));
    }
    const padding = getPaddingLength(storedBytes, 4);
    directory.push(u32(offset - base, size, method | (padding << 12)));
    length += storedBytes + padding;
    return offset;
  });
  return { head: pack(header, directory, u32(length - base, 0, 0)), offsets, length };
}

export function writeMinizip(entries: readonly PackedEntry[], groupSize?: number): Uint8Array {
  const { head, offsets, length } = computeMinizipLayout(
    entries.map((entry) => ({ ...entry, storedBytes: entry.stored.length })),
    groupSize,
  );
  const archive = zeros(length);
  archive.set(head);
  for (const [index, { stored }] of entries.entries()) archive.set(stored, offsets[index]);
  return archive;
}

export function writeNameList(gamePaths: readonly string[]): Uint8Array {
  return text(gamePaths.map((path) => `<PREZIPPED>d:\\build\\zipcache\\pc\\${path}|0\r\n`).join(''));
}
