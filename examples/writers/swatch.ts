import { CLAMP, FORMAT_BY_ENCODING } from '../../core/games/forza/swatch.ts';
import type { Swatch } from '../../core/image/swatch.ts';
import { u8, u16, u32, zeros } from '../../core/io/byte-writer.ts';
import { writeBundle } from './bundle.ts';

const END_OF_CHAIN = 0xffffffff;

/** One tier: a single slice with a single mip. */
export function writeSwatch(
  { format, width, height, isSrgb, wraps, data }: Swatch,
  guid = zeros(16),
): Uint8Array {
  const encoding = FORMAT_BY_ENCODING.entries().find(([, candidate]) => candidate === format)?.[0] ?? -1;
  const TXCH = [
    [u32(0x38, 0x50), guid, u32(width, height, 1), u16(1), u8(1, 4)],
    u32(0, Number(isSrgb), Number(isSrgb), wraps ? 0 : CLAMP, 0x40, 0x44),
    u32(encoding, 0x4c, END_OF_CHAIN),
    u32(data.length, 0, END_OF_CHAIN),
  ];
  return writeBundle([{ tag: 'TXCB', version: [0, 0], data, metadata: { TXCH } }]);
}
