import { type Fields, getPaddingLength, pack, text, u8, u16, u32, zeros } from '../../core/io/byte-writer.ts';

export interface BlobSpec {
  readonly tag: string;
  readonly version: readonly [major: number, minor: number];
  readonly data: Fields;
  readonly metadata?: Readonly<Record<string, Fields>>;
}

const encodeTag = (name: string): Uint8Array => text(name).reverse();

function writeMetadataBlock(metadata: BlobSpec['metadata'] = {}): Uint8Array {
  const payloads = Object.values(metadata).map((payload) => pack(payload));
  const records = Object.keys(metadata).map((name, index) => {
    const distance = 8 * (payloads.length - index) + pack(payloads.slice(0, index)).length;
    return [encodeTag(name), u16(payloads[index].length << 4, distance)];
  });
  return pack(records, payloads);
}

export function writeBundle(blobs: readonly BlobSpec[]): Uint8Array {
  const metadata = blobs.map((blob) => writeMetadataBlock(blob.metadata));
  const data = blobs.map((blob) => pack(blob.data));
  let metadataOffset = 20 + 24 * blobs.length;
  const metadataEnd = metadataOffset + pack(metadata).length;
  const headerSize = metadataEnd + getPaddingLength(metadataEnd, 4);
  let dataOffset = headerSize;
  const records = blobs.map((blob, index) => {
    const { length } = data[index];
    const record = [
      encodeTag(blob.tag),
      u8(...blob.version),
      u16(Object.keys(blob.metadata ?? {}).length),
      u32(metadataOffset, dataOffset, length, length),
    ];
    metadataOffset += metadata[index].length;
    dataOffset += length + getPaddingLength(length, 4);
    return record;
  });
  const header = [encodeTag('Grub'), u8(1, 1), u16(0), u32(headerSize, dataOffset, blobs.length)];
  return pack(
    header,
    records,
    metadata,
    zeros(headerSize - metadataEnd),
    data.map((bytes) => [bytes, zeros(getPaddingLength(bytes.length, 4))]),
  );
}
