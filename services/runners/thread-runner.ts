import { extname } from 'node:path';
import { MessageChannel, Worker } from 'node:worker_threads';
import type { Thread } from '../../loaders/workers/thread.ts';
import type { OperationRunner } from './client.ts';
import { RemoteRunner } from './remote-runner.ts';

/** The entry point is `.ts` in a checkout and `.js` once built. */
const WORKER_URL = new URL(`./operation-worker${extname(import.meta.filename)}`, import.meta.url);

/** Runs operations in one thread. It starts on first use and again after a crash, and lets the process exit while idle. */
export class ThreadRunner implements Disposable {
  readonly #workerUrl: URL;
  #remote: RemoteRunner | undefined;

  constructor(workerUrl = WORKER_URL) {
    this.#workerUrl = workerUrl;
  }

  readonly run: OperationRunner = (name, input, options) => {
    if (!this.#remote || this.#remote.isStopped)
      this.#remote = new RemoteRunner((onCrash) => startThread(this.#workerUrl, onCrash));
    return this.#remote.run(name, input, options);
  };

  [Symbol.dispose](): void {
    this.#remote?.[Symbol.dispose]();
  }
}

/** Runs an operation in a thread of its own, so that the calling thread stays responsive. */
export const runInThread: OperationRunner = async (name, input, options) => {
  using runner = new ThreadRunner();
  return await runner.run(name, input, options);
};

function startThread(workerUrl: URL, onCrash: (error: unknown) => void): Thread {
  const { port1: hostPort, port2: workerPort } = new MessageChannel();
  const worker = new Worker(workerUrl, { workerData: workerPort, transferList: [workerPort], execArgv: [] })
    .on('error', onCrash)
    .on('exit', (code) => onCrash(new Error(`the operation thread exited with code ${code}`)));
  return {
    port: {
      post: (message) => hostPort.postMessage(message),
      listen: (onMessage) => hostPort.on('message', onMessage),
    },
    setBusy(isBusy) {
      for (const handle of [worker, hostPort]) handle[isBusy ? 'ref' : 'unref']();
    },
    terminate() {
      // A cancelled operation may still be cleaning up.
      worker.ref();
      hostPort.close();
    },
  };
}
