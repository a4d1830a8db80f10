import { InputError } from './errors.ts';

const utf8Decoder = new TextDecoder();

export function createDataView(bytes: Uint8Array): DataView {
  return new DataView(bytes.buffer, bytes.byteOffset, bytes.byteLength);
}

export function formatHex(value: number): string {
  return `0x${value.toString(16).toUpperCase()}`;
}

/** A little-endian cursor. Every read and every item count is bounds-checked. */
export class ByteReader {
  readonly #bytes: Uint8Array;
  readonly #view: DataView;
  #position = 0;

  constructor(bytes: Uint8Array) {
    this.#bytes = bytes;
    this.#view = createDataView(bytes);
  }

  get position(): number {
    return this.#position;
  }

  get remaining(): number {
    return this.#bytes.length - this.#position;
  }

  seek(position: number): this {
    this.#position = 0;
    return this.skip(position);
  }

  skip(length: number): this {
    this.#advance(length);
    return this;
  }

  /** Returns a view, not a copy. */
  bytes(length: number): Uint8Array {
    const start = this.#advance(length);
    return this.#bytes.subarray(start, start + length);
  }

  u8(): number {
    return this.#bytes[this.#advance(1)];
  }

  u16(): number {
    return this.#view.getUint16(this.#advance(2), true);
  }

  i16(): number {
    return this.#view.getInt16(this.#advance(2), true);
  }

  u32(): number {
    return this.#view.getUint32(this.#advance(4), true);
  }

  i32(): number {
    return this.#view.getInt32(this.#advance(4), true);
  }

  /** Exact up to 2^53, which exceeds any file's size. */
  u64(): number {
    return this.u32() + this.u32() * 2 ** 32;
  }

  f32(): number {
    return this.#view.getFloat32(this.#advance(4), true);
  }

  floats(count: number): number[] {
    return this.repeat(count, () => this.f32());
  }

  text(length: number): string {
    return utf8Decoder.decode(this.bytes(length));
  }

  /** Reads UTF-8 prefixed with a u32 byte count. */
  str32(): string {
    return this.text(this.u32());
  }

  /** Reads UTF-8 prefixed with a LEB128 byte count. */
  str7(): string {
    let length = 0;
    for (let multiplier = 1, hasNextByte = true; hasNextByte; multiplier *= 128) {
      const byte = this.u8();
      length += (byte & 0x7f) * multiplier;
      hasNextByte = byte >= 0x80;
    }
    return this.text(length);
  }

  /** Reads `count` items, each of which must take at least one byte. */
  repeat<T>(count: number, readItem: () => T): T[] {
    if (count < 0 || count > this.remaining) {
      throw new InputError(
        `a count of ${count} before offset ${formatHex(this.#position)} cannot fit in the ${this.remaining} bytes left`,
      );
    }
    const items: T[] = [];
    while (items.length < count) items.push(readItem());
    return items;
  }

  /** Reads a u32 count, then that many items. */
  list<T>(readItem: () => T): T[] {
    return this.repeat(this.u32(), readItem);
  }

  /** Reads a u32 count, then returns that many fixed-size records as a single view. */
  table(recordBytes: number): Uint8Array {
    return this.bytes(this.u32() * recordBytes);
  }

  #advance(length: number): number {
    const start = this.#position;
    if (!(length >= 0 && length <= this.#bytes.length - start)) {
      throw new InputError(
        `truncated or corrupt: ${length} bytes are needed at offset ${formatHex(start)}, but ${this.remaining} remain`,
      );
    }
    this.#position = start + length;
    return start;
  }
}
