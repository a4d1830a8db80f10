import { availableParallelism } from 'node:os';
import type { Call } from '../../workers/channel.ts';
import { WorkerClient } from '../../workers/worker-client.ts';
import { WorkerPool } from '../../workers/worker-pool.ts';
import type { NodeService } from './tile-service.ts';

export interface ProgressOptions {
  readonly signal?: AbortSignal | undefined;
  /** In tiles. */
  readonly onProgress?: ((doneCount: number, totalCount: number) => void) | undefined;
}

/**
 * Maps `items` on one worker per core, and yields the results in order. About three items per core are in
 * flight, which bounds memory while no worker waits for a read.
 */
export async function* mapInWorkers<Item, Result>(
  items: Iterable<Item> | AsyncIterable<Item>,
  processItem: (item: Item, call: Call<NodeService>) => Promise<Result>,
  signal?: AbortSignal,
): AsyncGenerator<Result> {
  const coreCount = availableParallelism();
  using pool = new WorkerPool<NodeService>(coreCount, () => new WorkerClient());
  const call: Call<NodeService> = (name, argument) =>
    pool.run((worker) => worker.call(name, argument, signal), signal) as never;
  const pendingResults: Promise<Result>[] = [];
  for await (const item of items) {
    signal?.throwIfAborted();
    const result = processItem(item, call);
    // Marks the rejection as handled; it is thrown when this result is awaited.
    result.catch(() => {});
    if (pendingResults.push(result) > 3 * coreCount) yield await (pendingResults.shift() as Promise<Result>);
  }
  for (const result of pendingResults) yield await result;
}
