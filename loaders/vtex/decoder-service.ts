import { decodeTile } from '../../core/vtex/tile.ts';

/** The worker call that decompresses one tile and checks its CRC. */
export const decoderService = {
  decodeTile: ({ stored, crc }: { stored: Uint8Array; crc: number }): Uint8Array => decodeTile(stored, crc),
};

export type DecoderService = typeof decoderService;
