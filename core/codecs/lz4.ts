import { InputError } from '../io/errors.ts';
import { copyLiterals, copyMatch } from './lz-window.ts';

export const MIN_MATCH = 4;

/** Decodes one raw LZ4 block, which must give exactly `size` bytes. */
export function decodeLz4(input: Uint8Array, size: number): Uint8Array {
  const output = new Uint8Array(size);
  let inputOffset = 0;
  let outputOffset = 0;

  const readByte = (): number => {
    if (inputOffset >= input.length) throw new InputError('the LZ4 block is truncated');
    return input[inputOffset++];
  };
  const readLength = (nibble: number): number => {
    let length = nibble;
    for (let byte = nibble === 15 ? 255 : 0; byte === 255; length += byte) byte = readByte();
    return length;
  };

  for (;;) {
    const token = readByte();
    const literalCount = readLength(token >> 4);
    outputOffset = copyLiterals(input, inputOffset, output, outputOffset, literalCount);
    inputOffset += literalCount;
    if (inputOffset === input.length) break;
    const distance = readByte() | (readByte() << 8);
    outputOffset = copyMatch(output, outputOffset, distance, readLength(token & 15) + MIN_MATCH);
  }
  if (outputOffset !== size) throw new InputError(`the LZ4 block gives ${outputOffset} bytes, not ${size}`);
  return output;
}
