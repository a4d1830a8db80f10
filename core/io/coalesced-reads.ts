import { type ByteSource, createByteSource } from './byte-source.ts';

interface ReadRequest extends PromiseWithResolvers<Uint8Array> {
  readonly offset: number;
  readonly end: number;
  readonly signal: AbortSignal | undefined;
}

/** Our choices. A browser opens six connections to a server, and a gap this small costs less than a request. */
const MAX_CONCURRENT_READS = 4;
const MAX_GAP_BYTES = 32 * 1024;
const MAX_MERGED_BYTES = 4 * 2 ** 20;

/** Coalesces pending reads that are within `MAX_GAP_BYTES` of each other, for a source with high latency. */
export function coalesceReads(source: ByteSource): ByteSource {
  const pendingRequests = new Set<ReadRequest>();
  let activeReadCount = 0;
  let isScheduled = false;

  /** Defers by one task, so that adjacent reads are queued first. */
  const scheduleDispatch = (): void => {
    if (!isScheduled) setTimeout(dispatch);
    isScheduled = true;
  };
  const dispatch = (): void => {
    isScheduled = false;
    while (activeReadCount < MAX_CONCURRENT_READS && pendingRequests.size > 0) {
      const batch = findOldestBatch([...pendingRequests]);
      for (const request of batch) pendingRequests.delete(request);
      activeReadCount++;
      void readBatch(source, batch).finally(() => {
        activeReadCount--;
        scheduleDispatch();
      });
    }
  };

  const coalescedSource = createByteSource(source.name, source.size, (offset, length, signal) => {
    const request = { ...Promise.withResolvers<Uint8Array>(), offset, end: offset + length, signal };
    const cancel = (): void => {
      pendingRequests.delete(request);
      request.reject(signal?.reason);
    };
    signal?.addEventListener('abort', cancel);
    pendingRequests.add(request);
    scheduleDispatch();
    return request.promise.finally(() => signal?.removeEventListener('abort', cancel));
  });
  return { ...coalescedSource, url: source.url };
}

function findOldestBatch(pendingRequests: readonly ReadRequest[]): ReadRequest[] {
  const batches: ReadRequest[][] = [];
  let end = Number.NEGATIVE_INFINITY;
  for (const request of pendingRequests.toSorted((a, b) => a.offset - b.offset)) {
    const batch = batches.at(-1);
    const isAdjacent =
      batch && request.offset - end <= MAX_GAP_BYTES && request.end - batch[0].offset <= MAX_MERGED_BYTES;
    if (isAdjacent) batch.push(request);
    else batches.push([request]);
    end = isAdjacent ? Math.max(end, request.end) : request.end;
  }
  return batches.find((batch) => batch.includes(pendingRequests[0])) ?? [];
}

/** Issues one read for the batch, which is aborted only when all of its requests are. */
async function readBatch(source: ByteSource, batch: readonly ReadRequest[]): Promise<void> {
  const controller = new AbortController();
  const abortIfAllCancelled = (): void =>
    void (batch.every(({ signal }) => signal?.aborted) && controller.abort());
  for (const { signal } of batch) signal?.addEventListener('abort', abortIfAllCancelled);
  try {
    const { offset } = batch[0];
    const bytes = await source.read(
      offset,
      Math.max(...batch.map(({ end }) => end)) - offset,
      controller.signal,
    );
    // Copies, since each caller owns the buffer that it receives.
    for (const request of batch)
      request.resolve(
        batch.length === 1 ? bytes : bytes.slice(request.offset - offset, request.end - offset),
      );
  } catch (error) {
    for (const { reject } of batch) reject(error);
  } finally {
    for (const { signal } of batch) signal?.removeEventListener('abort', abortIfAllCancelled);
  }
}
