import { getErrorMessage, InputError } from './errors.ts';

/** A file that is read by byte ranges, whether on disk, dropped, over HTTP or in memory. */
export interface ByteSource {
  /** Identifies the file in messages. */
  readonly name: string;
  readonly size: number;
  /** Set if plain range requests return the same bytes, so that a worker can fetch them directly. */
  readonly url?: string | undefined;
  /** If set, it changes whenever the file does. */
  readonly fingerprint?: string | undefined;
  /** Returns exactly `length` bytes, or throws. */
  read(offset: number, length: number, signal?: AbortSignal): Promise<Uint8Array>;
}

/** Wraps `readRange` with bounds, length and cancellation checks. */
export function createByteSource(name: string, size: number, readRange: ByteSource['read']): ByteSource {
  return {
    name,
    size,
    async read(offset, length, signal) {
      signal?.throwIfAborted();
      const rangeText = `bytes ${offset} to ${offset + length}`;
      if (offset < 0 || length < 0 || offset + length > size) {
        throw new InputError(`truncated: ${rangeText} are needed, but the file size is ${size}`, name);
      }
      const bytes = length === 0 ? new Uint8Array() : await readRange(offset, length, signal);
      if (bytes.length !== length) {
        throw new InputError(`a read of ${rangeText} returned ${bytes.length} bytes`, name);
      }
      return bytes;
    },
  };
}

export function createMemorySource(name: string, bytes: Uint8Array): ByteSource {
  return createByteSource(name, bytes.length, async (offset, length) =>
    bytes.subarray(offset, offset + length),
  );
}

export function createBlobSource(name: string, blob: Blob): ByteSource {
  return createByteSource(name, blob.size, async (offset, length) => {
    try {
      return new Uint8Array(await blob.slice(offset, offset + length).arrayBuffer());
    } catch (error) {
      throw new InputError(getErrorMessage(error), name);
    }
  });
}

/** Our limit on a file that is read into memory in full. The largest real case, a name list, is under 100 MB. */
export const MAX_IN_MEMORY_BYTES = 400 * 2 ** 20;

export async function readAllBytes(
  source: ByteSource,
  maxBytes = MAX_IN_MEMORY_BYTES,
  signal?: AbortSignal,
): Promise<Uint8Array> {
  if (source.size > maxBytes) {
    throw new InputError(`the file is ${source.size} bytes long; the limit is ${maxBytes}`, source.name);
  }
  return source.read(0, source.size, signal);
}
