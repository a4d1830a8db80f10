/** Runs a build's jobs in worker threads. */
import { availableParallelism, totalmem } from 'node:os';
import { extname } from 'node:path';
import type { ProblemLog } from '../../core/io/errors.ts';
import { startWorkerThread } from '../../loaders/platforms/node/worker-thread.ts';
import { WorkerClient } from '../../loaders/workers/worker-client.ts';
import { WorkerPool } from '../../loaders/workers/worker-pool.ts';
import type { BuildJobs } from './build-jobs.ts';
import type { BuildHost, BuildService, BuildSettings } from './build-service.ts';

/** The entry point is `.ts` in a checkout and `.js` once built. */
const WORKER_URL = new URL(`./build-worker${extname(import.meta.filename)}`, import.meta.url);

/** Our choice. A stroke on a corner reaches four cells and four regions, and needs the calling thread's warm cache. */
const MAX_LOCAL_TARGETS = 8;
/** Our choice, so that a worker repays the cost of opening the world. */
const MIN_TARGETS_PER_WORKER = 3;
/** Our allowance for a worker's caches, its current target and its garbage. */
const WORKER_BYTES = 600 * 2 ** 20;

/** Returns how many threads should build `targetCount` targets. A count of 1 means the calling thread. */
export function chooseThreadCount(targetCount: number, maxThreadCount = getDefaultThreadCount()): number {
  if (targetCount <= MAX_LOCAL_TARGETS) return 1;
  return Math.min(maxThreadCount, Math.floor(targetCount / MIN_TARGETS_PER_WORKER));
}

function getDefaultThreadCount(): number {
  // Free memory would leave out the file cache, which the system gives back on demand.
  const memoryBytes = Math.min(totalmem(), process.constrainedMemory() || Number.POSITIVE_INFINITY);
  return Math.max(Math.min(availableParallelism(), Math.floor((0.75 * memoryBytes) / WORKER_BYTES)), 1);
}

/** Workers write no file, so disposal terminates them at once. Their diagnostics go to `log`. */
export function createPooledJobs(
  threadCount: number,
  settings: BuildSettings,
  log: ProblemLog,
): BuildJobs & Disposable {
  const host: BuildHost = { getSettings: () => settings, addProblem: (problem) => log.add(problem) };
  const pool = new WorkerPool<BuildService>(
    threadCount,
    () => new WorkerClient(host, (onCrash) => startWorkerThread(WORKER_URL, onCrash)),
  );
  return {
    // The queued jobs keep every worker busy while a slower job, or the disk, holds up the results.
    concurrency: 2 * threadCount,
    buildTarget: ({ name }, signal) => pool.run(({ call }) => call('buildTarget', name, signal), signal),
    measureSeam({ targets, edgeIndices }, builtNames, signal) {
      const request = { targetNames: targets.map(({ name }) => name), edgeIndices, builtNames };
      return pool.run(({ call }) => call('measureSeam', request, signal), signal);
    },
    [Symbol.dispose]: () => pool[Symbol.dispose](),
  };
}
