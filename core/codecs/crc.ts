import CRC32 from 'crc-32';

/** The CRC-32 of zip and PNG, unsigned. Text is hashed as UTF-8. */
export function crc32(data: Uint8Array | string): number {
  return (typeof data === 'string' ? CRC32.str(data) : CRC32.buf(data)) >>> 0;
}
