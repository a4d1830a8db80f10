/** The `Grub` container that holds textures, models, materials and shaders. */
import { ByteReader } from '../../io/byte-reader.ts';
import { InputError } from '../../io/errors.ts';

export interface BundleBlob {
  readonly tag: string;
  readonly major: number;
  readonly minor: number;
  readonly data: Uint8Array;
  /** The payload of the metadata record with this tag. */
  metadata(tag: string): Uint8Array | undefined;
}

/** In a metadata record, this size says that the real one is stored just before the payload. */
const LONG_METADATA = 0xfff;
/** Our limit. Real blobs have at most four records. */
const MAX_METADATA_RECORDS = 64;

/** Tags are stored in reverse byte order. */
function readTag(reader: ByteReader): string {
  return String.fromCharCode(...reader.bytes(4).toReversed());
}

export function isBundle(bytes: Uint8Array): boolean {
  return bytes.length >= 4 && readTag(new ByteReader(bytes)) === 'Grub';
}

export function parseBundle(bytes: Uint8Array): BundleBlob[] {
  if (!isBundle(bytes)) throw new InputError('not a Forza bundle: signature is not "burG"');
  const reader = new ByteReader(bytes).skip(4);
  const version = `${reader.u8()}.${reader.u8()}`;
  if (version !== '1.0' && version !== '1.1') {
    throw new InputError(`bundle version ${version} is unknown; 1.0 and 1.1 are supported`);
  }
  const shortCount = reader.u16();
  reader.seek(0x10);
  return reader.repeat(version === '1.0' ? shortCount : reader.u32(), () => {
    const tag = readTag(reader);
    const major = reader.u8();
    const minor = reader.u8();
    const metadataCount = reader.u16();
    const metadataOffset = reader.u32();
    const data = new ByteReader(bytes).seek(reader.u32()).bytes(reader.u32());
    reader.skip(4);
    if (metadataCount > MAX_METADATA_RECORDS) {
      throw new InputError(
        `a blob has ${metadataCount} metadata records; the limit is ${MAX_METADATA_RECORDS}`,
      );
    }
    return {
      tag,
      major,
      minor,
      data,
      metadata: (metadataTag) => findMetadata(bytes, metadataOffset, metadataCount, metadataTag),
    };
  });
}

function findMetadata(
  bundle: Uint8Array,
  offset: number,
  count: number,
  tag: string,
): Uint8Array | undefined {
  const reader = new ByteReader(bundle);
  for (let recordOffset = offset; recordOffset < offset + 8 * count; recordOffset += 8) {
    if (readTag(reader.seek(recordOffset)) !== tag) continue;
    const size = reader.u16() >> 4;
    const payloadOffset = recordOffset + reader.u16();
    return size === LONG_METADATA
      ? reader.seek(payloadOffset - 4).table(1)
      : reader.seek(payloadOffset).bytes(size);
  }
  return undefined;
}

export function findBlob(blobs: readonly BundleBlob[], tag: string): BundleBlob | undefined {
  return blobs.find((blob) => blob.tag === tag);
}

export function isAtLeast(blob: Pick<BundleBlob, 'major' | 'minor'>, major: number, minor: number): boolean {
  return blob.major > major || (blob.major === major && blob.minor >= minor);
}
