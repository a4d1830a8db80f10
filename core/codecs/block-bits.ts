/** Builds one 16-byte block from its lowest bit up. Encoding is synchronous, so every encoder shares it. */
const words = new Int32Array(5);
const bytes = new Uint8Array(words.buffer, 0, 16);
let bitOffset = 0;

/** `value` must fit in `bitCount` bits, which is at most 16. */
export function writeBits(value: number, bitCount: number): void {
  const shift = bitOffset & 31;
  words[bitOffset >> 5] |= value << shift;
  if (shift + bitCount > 32) words[(bitOffset >> 5) + 1] = value >>> (32 - shift);
  bitOffset += bitCount;
}

/** Copies the block to `output` at `offset`, and resets the writer. */
export function flushBlock(output: Uint8Array, offset: number): void {
  for (let n = 0; n < 16; n++) output[offset + n] = bytes[n];
  words[0] = words[1] = words[2] = words[3] = 0;
  bitOffset = 0;
}
