/** Little-endian fields, to be nested in arrays and joined by `pack`. */
import { createDataView } from './byte-reader.ts';

export type Fields = Uint8Array | readonly Fields[];

function createFieldEncoder(
  fieldBytes: number,
  setValue: (view: DataView, offset: number, value: number) => void,
) {
  return (...values: number[]): Uint8Array => {
    const bytes = new Uint8Array(fieldBytes * values.length);
    for (const [index, value] of values.entries()) setValue(createDataView(bytes), fieldBytes * index, value);
    return bytes;
  };
}

export const u8 = createFieldEncoder(1, (view, offset, value) => view.setUint8(offset, value));
export const u16 = createFieldEncoder(2, (view, offset, value) => view.setUint16(offset, value, true));
export const u32 = createFieldEncoder(4, (view, offset, value) => view.setUint32(offset, value, true));
export const u64 = createFieldEncoder(8, (view, offset, value) =>
  view.setBigUint64(offset, BigInt(value), true),
);
export const f32 = createFieldEncoder(4, (view, offset, value) => view.setFloat32(offset, value, true));

export function zeros(length: number): Uint8Array {
  return new Uint8Array(length);
}

export function text(value: string): Uint8Array {
  return new TextEncoder().encode(value);
}

export function str32(value: string): Fields {
  return [u32(text(value).length), text(value)];
}

export function str7(value: string): Fields {
  const { length } = text(value);
  return [length < 128 ? u8(length) : u8(length | 128, length >> 7), text(value)];
}

export function list(items: readonly Fields[]): Fields {
  return [u32(items.length), items];
}

export function pack(...fields: Fields[]): Uint8Array {
  const parts = (fields as unknown[]).flat(Number.POSITIVE_INFINITY) as Uint8Array[];
  const bytes = new Uint8Array(parts.reduce((sum, part) => sum + part.length, 0));
  let offset = 0;
  for (const part of parts) {
    bytes.set(part, offset);
    offset += part.length;
  }
  return bytes;
}

/** Returns the byte count that pads `length` to a multiple of `alignment`. */
export function getPaddingLength(length: number, alignment: number): number {
  return (alignment - (length % alignment)) % alignment;
}
