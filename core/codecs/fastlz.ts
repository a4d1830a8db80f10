import { InputError } from '../io/errors.ts';
import { copyLiterals, copyMatch } from './lz-window.ts';

/** In level 2, this distance says that 16 more bits follow. */
const FAR_DISTANCE = 8191;

/** Decodes FastLZ level 1 or 2. The stream does not state its size, so the caller bounds it. */
export function decodeFastLz(input: Uint8Array, maxSize: number): Uint8Array {
  const level = (input[0] >> 5) + 1;
  if (level > 2) throw new InputError(`FastLZ level ${level} is unknown; 1 and 2 are supported`);
  const output = new Uint8Array(maxSize);
  let inputOffset = 0;
  let outputOffset = 0;

  const readByte = (): number => {
    if (inputOffset >= input.length) throw new InputError('the FastLZ stream is truncated');
    return input[inputOffset++];
  };

  while (inputOffset < input.length) {
    const opcode = inputOffset === 0 ? readByte() & 31 : readByte();
    if (opcode < 32) {
      outputOffset = copyLiterals(input, inputOffset, output, outputOffset, opcode + 1);
      inputOffset += opcode + 1;
      continue;
    }
    let length = (opcode >> 5) + 2;
    for (let hasMoreBytes = opcode >> 5 === 7; hasMoreBytes; ) {
      const byte = readByte();
      length += byte;
      hasMoreBytes = level === 2 && byte === 255;
    }
    let distance = ((opcode & 31) << 8) | readByte();
    if (level === 2 && distance === FAR_DISTANCE) distance += (readByte() << 8) | readByte();
    outputOffset = copyMatch(output, outputOffset, distance + 1, length);
  }
  return output.subarray(0, outputOffset);
}
