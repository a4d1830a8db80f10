/** A tile's streams one by one, for `lzma-js` and the other decoders that ours is compared with. */
import { decodeLzma } from '../core/codecs/lzma.ts';
import { PLANE_BYTES, TILE_BYTES, TILE_HEADER_BYTES } from '../core/vtex/tile.ts';
import { decodeWithLzmaJs as decodeInto } from '../loaders/vtex/node/lzma-js.ts';

export interface LzmaStream {
  readonly bytes: Uint8Array;
  readonly start: number;
  readonly properties: number;
  readonly size: number;
}

export function decodeWithLzmaJs({ bytes, start, properties, size }: LzmaStream): Uint8Array {
  const output = new Uint8Array(size);
  decodeInto(bytes, start, properties, output);
  return output;
}

/** A stored tile's streams. `lzma-js` cannot tell where one ends, so `findEnd` must. */
export function splitStreams(bytes: Uint8Array, findEnd: (stream: LzmaStream) => number): LzmaStream[] {
  const mode = bytes[8];
  if (mode === 13) return [];
  const isSplit = mode === 16;
  let start = TILE_HEADER_BYTES + (isSplit ? PLANE_BYTES.length : 0);
  return (isSplit ? PLANE_BYTES : [TILE_BYTES]).map((size, index) => {
    const stream = { bytes, start, size, properties: bytes[isSplit ? TILE_HEADER_BYTES + index : 0] };
    start = findEnd(stream);
    return stream;
  });
}

/** Returns a stored tile's streams, whose ends are found by `decodeLzma`. */
export function listStreams(bytes: Uint8Array): LzmaStream[] {
  return splitStreams(bytes, ({ start, properties, size }) =>
    decodeLzma(bytes, start, properties, new Uint8Array(size)),
  );
}
