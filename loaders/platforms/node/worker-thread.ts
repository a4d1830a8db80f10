import { Worker } from 'node:worker_threads';
import type { Thread } from '../../workers/thread.ts';

/** Starts the module at `url`, which answers calls on its `parentPort`. */
export function startWorkerThread(url: URL, onCrash: (error: unknown) => void): Thread {
  const worker = new Worker(url, { execArgv: [] }).on('error', onCrash);
  return {
    port: {
      post: (message, transfer) => worker.postMessage(message, transfer),
      listen: (onMessage) => worker.on('message', onMessage),
    },
    setBusy: (isBusy) => (isBusy ? worker.ref() : worker.unref()),
    terminate: () => void worker.terminate(),
  };
}
