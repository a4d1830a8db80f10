import { inflateSync, unzlibSync } from 'fflate';
import { InputError, wrapLibraryErrors } from '../io/errors.ts';

/** Decodes DEFLATE that must give exactly `size` bytes. Bytes after the end of the stream are ignored. */
export function decodeDeflate(input: Uint8Array, size: number, wrapper: 'raw' | 'zlib'): Uint8Array {
  // fflate discards output that does not fit in `out`, so one extra byte detects an overlong stream.
  const out = new Uint8Array(size + 1);
  const inflate = wrapper === 'zlib' ? unzlibSync : inflateSync;
  const output = wrapLibraryErrors('the DEFLATE stream is damaged', () => inflate(input, { out }));
  if (input.length === 0 || output.length !== size) {
    throw new InputError(`the DEFLATE stream does not give the expected ${size} bytes`);
  }
  return output;
}
