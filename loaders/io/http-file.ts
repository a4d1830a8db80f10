/** Files over HTTP, read by byte ranges. */

import { type ByteSource, createByteSource } from '../../core/io/byte-source.ts';
import { coalesceReads } from '../../core/io/coalesced-reads.ts';
import { getErrorMessage, InputError } from '../../core/io/errors.ts';
import type { Folder } from '../../core/io/folder.ts';

interface HttpFile {
  readonly url: string;
  /** Identifies the file in messages. */
  readonly name: string;
}

/** Our choices. */
export const MAX_HTTP_ATTEMPTS = 3;
export const READ_TIMEOUT_MILLISECONDS = 15_000;
const INITIAL_RETRY_DELAY_MILLISECONDS = 100;

/**
 * Sends a request and reads its response. An `InputError` from `read` is final. Any other error is retried, as is
 * a timeout; `read` calls `onProgress` to restart the timer.
 */
async function fetchWithRetry<T>(
  { url, name }: HttpFile,
  { signal, ...init }: RequestInit,
  read: (response: Response, onProgress: () => void) => T | Promise<T>,
): Promise<T> {
  for (let attempt = 1; ; attempt++) {
    const controller = new AbortController();
    let timer: ReturnType<typeof setTimeout> | undefined;
    const onProgress = (): void => {
      clearTimeout(timer);
      timer = setTimeout(
        () => controller.abort(new Error(`read timed out after ${READ_TIMEOUT_MILLISECONDS} ms`)),
        READ_TIMEOUT_MILLISECONDS,
      );
    };
    const cancel = (): void => controller.abort(signal?.reason);
    signal?.throwIfAborted();
    signal?.addEventListener('abort', cancel);
    try {
      onProgress();
      // Browsers queue cacheable requests for one URL behind each other, even for different ranges.
      const response = await fetch(url, { cache: 'no-store', ...init, signal: controller.signal });
      if (response.status >= 500 || response.status === 429)
        throw new Error(`the server answered ${response.status}`);
      return await read(response, onProgress);
    } catch (error) {
      // Discards the response body, which may be gigabytes long.
      controller.abort();
      if (error instanceof InputError || signal?.aborted) throw error;
      if (attempt === MAX_HTTP_ATTEMPTS)
        throw new InputError(`request failed after ${attempt} attempts (${getErrorMessage(error)})`, name);
    } finally {
      clearTimeout(timer);
      signal?.removeEventListener('abort', cancel);
    }
    await new Promise((resolve) =>
      setTimeout(resolve, INITIAL_RETRY_DELAY_MILLISECONDS * 4 ** (attempt - 1)),
    );
  }
}

/** Reads exactly `length` bytes, and stops as soon as the server sends more. */
async function readBody(response: Response, length: number, onProgress: () => void): Promise<Uint8Array> {
  const bytes = new Uint8Array(length);
  const reader = response.body?.getReader();
  let receivedBytes = 0;
  for (let chunk = await reader?.read(); chunk?.value; chunk = await reader?.read()) {
    if (receivedBytes + chunk.value.length > length)
      throw new Error(`the server sent more than the ${length} bytes requested`);
    bytes.set(chunk.value, receivedBytes);
    receivedBytes += chunk.value.length;
    onProgress();
  }
  if (receivedBytes < length) throw new Error(`the server sent ${receivedBytes} of ${length} bytes`);
  return bytes;
}

/** Development servers answer a missing file with their home page. */
function isMissing(response: Response): boolean {
  return (
    response.status === 404 || (response.ok && /^text\/html/.test(response.headers.get('content-type') ?? ''))
  );
}

function createResponseError(response: Response, name: string, reason?: string): InputError {
  return new InputError(
    reason ?? (isMissing(response) ? 'not found' : `the server answered ${response.status}`),
    name,
  );
}

export function fetchDocument(url: string, signal?: AbortSignal): Promise<Uint8Array> {
  return fetchWithRetry({ url, name: url }, { signal }, (response) => {
    if (!response.ok || isMissing(response)) throw createResponseError(response, url);
    return response.bytes();
  });
}

async function openHttpFile(file: HttpFile): Promise<ByteSource | undefined> {
  // Requesting a range also stops a server from reporting the length of a compressed copy.
  const headResponse = await fetchWithRetry(
    file,
    { method: 'HEAD', headers: { range: 'bytes=0-' } },
    (response) => response,
  );
  if (isMissing(headResponse)) return undefined;
  const isEmpty = headResponse.status === 416;
  if (!headResponse.ok && !isEmpty) throw createResponseError(headResponse, file.name);
  const contentLength = isEmpty ? '0' : headResponse.headers.get('content-length');
  if (contentLength === null)
    throw createResponseError(headResponse, file.name, 'the response has no Content-Length header');
  return createHttpSource(file, Number(contentLength));
}

export function createHttpSource(file: HttpFile, size: number): ByteSource {
  const source = createByteSource(file.name, size, (offset, length, signal) => {
    const range = `${offset}-${offset + length - 1}`;
    return fetchWithRetry(file, { signal, headers: { range: `bytes=${range}` } }, (response, onProgress) => {
      if (!response.ok) throw createResponseError(response, file.name);
      if (response.status !== 206 && length !== size)
        throw createResponseError(
          response,
          file.name,
          'the server ignores Range requests, and would send the whole file',
        );
      // Across origins, this header may be hidden.
      const contentRange = response.headers.get('content-range');
      if (contentRange && !contentRange.includes(` ${range}/`))
        throw new Error(`the server sent "${contentRange}" for bytes ${range}`);
      return readBody(response, length, onProgress);
    });
  });
  return coalesceReads({ ...source, url: file.url });
}

/** Returns a function that opens files under `url`. Messages identify each as `name` and its path. */
export function createHttpFileOpener(url: string, name: string): Folder['open'] {
  return (path) =>
    openHttpFile({
      url: `${url}/${path.split('/').map(encodeURIComponent).join('/')}`,
      name: `${name}/${path}`,
    });
}
