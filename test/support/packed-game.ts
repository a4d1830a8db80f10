/** Installs whose swatches are packed as a game's are, by independent encoders. */
import { deflateRawSync } from 'node:zlib';
import lz4 from 'lz4js';
import { DEFLATE, LZ4 } from '../../core/games/forza/minizip.ts';
import { parseTierFromPath } from '../../core/games/forza/names.ts';
import { writeInstall } from '../../examples/writers/install.ts';
import { createStoredEntry } from '../../examples/writers/minizip.ts';

export function packLz4(data) {
  const block = new Uint8Array(lz4.compressBound(data.length));
  return block.subarray(0, lz4.compressBlock(data, block, 0, data.length, new Uint32Array(1 << 16)));
}

export function unpackLz4(block, size) {
  const data = new Uint8Array(size);
  return data.subarray(0, lz4.decompressBlock(block, data, 0, block.length, 0));
}

/** Submaps are LZ4, tier 2 of a mainmap is stored, and the rest is DEFLATE. */
export function createPackedGame(files) {
  return writeInstall(files, ({ path, bytes }) => {
    if (path.includes('submap')) return { method: LZ4, stored: packLz4(bytes), size: bytes.length };
    if (path.includes('mainmap') && parseTierFromPath(path) === 2) return createStoredEntry(bytes);
    return { method: DEFLATE, stored: deflateRawSync(bytes), size: bytes.length };
  });
}

/** Returns a mod of the swatches whose paths match, with their last blocks all set to one value. */
export function createModFiles(files, pattern, value) {
  return new Map(
    files
      .filter(({ path }) => pattern.test(path))
      .map(({ path, bytes }) => [path.split('\\').at(-1), bytes.slice().fill(value, -4000)]),
  );
}
