/** Runs in a worker: decodes a batch of tiles, and returns only their errors. */
import { decodeLzma } from '../../../core/codecs/lzma.ts';
import { getErrorMessage, InputError } from '../../../core/io/errors.ts';
import { decodeTile } from '../../../core/vtex/tile.ts';

export interface CheckJob {
  readonly bytes: Uint8Array;
  readonly tiles: readonly (readonly [offset: number, length: number, crc: number])[];
  readonly crossCheck: boolean;
}

export interface TileCheckResult {
  /** Why our decoder rejects the tile. */
  readonly error?: string | undefined;
  /** How the reference decoder's result differs from ours. */
  readonly disagreement?: string | undefined;
}

/** Returns one result for each tile, in order. */
export async function checkTiles({ bytes, tiles, crossCheck }: CheckJob): Promise<TileCheckResult[]> {
  const decodeReference = crossCheck ? await loadReferenceDecoder() : undefined;
  return tiles.map(([offset, length, crc]) => {
    const stored = bytes.subarray(offset, offset + length);
    const ownResult = tryDecodeTile(stored, crc, decodeLzma);
    const error = typeof ownResult === 'string' ? ownResult : undefined;
    return {
      error,
      disagreement:
        decodeReference && describeDisagreement(ownResult, tryDecodeTile(stored, crc, decodeReference)),
    };
  });
}

/** `lzma-js` cannot find the end of a stream that has a marker, so our decoder supplies the next stream's offset where it can. */
async function loadReferenceDecoder(): Promise<typeof decodeLzma> {
  const { decodeWithLzmaJs } = await import('./lzma-js.ts');
  return (bytes, start, properties, output) => {
    let end: number;
    try {
      end = decodeWithLzmaJs(bytes, start, properties, output);
    } catch (error) {
      throw new InputError(getErrorMessage(error));
    }
    try {
      return decodeLzma(bytes, start, properties, new Uint8Array(output.length));
    } catch {
      return end;
    }
  };
}

/** Returns the decoded tile, or the reason that decoding failed. */
function tryDecodeTile(
  stored: Uint8Array,
  crc: number,
  decodeStream: typeof decodeLzma,
): Uint8Array | string {
  try {
    return decodeTile(stored, crc, decodeStream);
  } catch (error) {
    if (error instanceof InputError) return error.reason;
    throw error;
  }
}

function describeDisagreement(
  ownResult: Uint8Array | string,
  referenceResult: Uint8Array | string,
): string | undefined {
  if (typeof ownResult === 'string')
    return typeof referenceResult === 'string'
      ? undefined
      : `lzma-js decodes the tile with the expected CRC, but Farfield reports: ${ownResult}`;
  if (typeof referenceResult === 'string')
    return `Farfield decodes the tile with the expected CRC, but lzma-js reports: ${referenceResult}`;
  return Buffer.compare(ownResult, referenceResult) === 0
    ? undefined
    : 'the two decoders return different bytes';
}
