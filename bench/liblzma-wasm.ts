/** `node-liblzma`'s wasm, in its fastest configuration: one decoder and one pair of buffers, reused for each stream. */
import { readFileSync } from 'node:fs';
import { pack, u8, u32, u64 } from '../core/io/byte-writer.ts';
import type { LzmaStream } from './lzma-js.ts';

const wasm = await import(import.meta.resolve('node-liblzma/wasm'));
const { default: loadModule } = await import(import.meta.resolve('node-liblzma/wasm/liblzma.js'));
const binary = readFileSync(new URL(import.meta.resolve('node-liblzma/wasm/liblzma.wasm')));
const module = await wasm.initModule(() => loadModule({ wasmBinary: binary }));

const BUFFER_BYTES = 2 ** 17;
const LZMA_FINISH = 3;
const LZMA_STREAM_END = 1;
const decoder = new wasm.WasmLzmaStream(module);
const [input, output] = [0, 1].map(() => module._malloc(BUFFER_BYTES));

/** The library accepts no raw stream, so each is given the header of a `.lzma` file. */
export function decodeWithLiblzma({ bytes, start, properties, size }: LzmaStream): Uint8Array {
  const header = pack(u8(properties), u32(1 << 16), u64(size));
  module.HEAPU8.set(header, input);
  module.HEAPU8.set(bytes.subarray(start), input + header.length);
  wasm.autoDecoderInit(decoder);
  decoder.setInput(input, header.length + bytes.length - start);
  decoder.setOutput(output, size);
  const status = wasm.code(decoder, LZMA_FINISH);
  if (status > LZMA_STREAM_END || decoder.availOut !== 0)
    throw new Error(`liblzma returned status ${status} with ${decoder.availOut} bytes unwritten`);
  return module.HEAPU8.slice(output, output + size);
}
