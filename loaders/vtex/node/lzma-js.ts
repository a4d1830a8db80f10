/** `lzma-js`: an independent decoder, against which ours is checked. The build copies it into the package. */
import { createRequire } from 'node:module';
import { fileURLToPath } from 'node:url';

const LZMA = createRequire(import.meta.url)(
  fileURLToPath(new URL('dist/node/lzma-js.cjs', import.meta.resolve('farfield/package.json'))),
);

/**
 * Has the signature of `decodeLzma`, and uses the library's fastest path: buffered output and a tile-sized dictionary.
 * Returns the offset where reading stopped, which is before the stream's end if there is an end marker.
 */
export function decodeWithLzmaJs(
  bytes: Uint8Array,
  start: number,
  properties: number,
  output: Uint8Array,
): number {
  const decoder = new LZMA.Decoder();
  decoder.setProperties({
    lc: properties % 9,
    lp: Math.floor(properties / 9) % 5,
    pb: Math.floor(properties / 45),
    dictionarySize: 1 << 16,
  });
  const input = {
    position: start,
    readByte(): number {
      return bytes[this.position++];
    },
  };
  const sink = {
    writeBytes: (buffer: Uint8Array, length: number): void => output.set(buffer.subarray(0, length)),
  };
  if (!decoder.decodeBody(input, sink, output.length)) throw new Error('lzma-js rejected the stream');
  return input.position;
}
