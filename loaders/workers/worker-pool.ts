import pLimit, { type LimitFunction } from 'p-limit';
import type { Service } from './channel.ts';
import type { WorkerClient } from './worker-client.ts';

/** Returns one worker per core, up to 4. */
export function getDefaultWorkerCount(): number {
  return Math.min(navigator.hardwareConcurrency, 4);
}

/** Runs jobs on up to `maxWorkerCount` workers, one job each, and starts each worker when it is first needed. */
export class WorkerPool<Remote extends Service> implements Disposable {
  readonly #startWorker: () => WorkerClient<Remote>;
  readonly #limit: LimitFunction;
  readonly #idleWorkers: WorkerClient<Remote>[] = [];
  readonly #disposables = new DisposableStack();

  constructor(maxWorkerCount: number, startWorker: () => WorkerClient<Remote>) {
    this.#limit = pLimit(maxWorkerCount);
    this.#startWorker = startWorker;
  }

  /** A job that is cancelled while queued is never started. */
  run<T>(job: (worker: WorkerClient<Remote>) => Promise<T>, signal?: AbortSignal): Promise<T> {
    return this.#limit(async () => {
      signal?.throwIfAborted();
      if (this.#disposables.disposed) throw new DOMException('the worker pool is disposed', 'AbortError');
      const worker = this.#idleWorkers.pop() ?? this.#disposables.use(this.#startWorker());
      try {
        return await job(worker);
      } finally {
        if (!worker.isStopped) this.#idleWorkers.push(worker);
      }
    });
  }

  [Symbol.dispose](): void {
    this.#disposables.dispose();
  }
}
