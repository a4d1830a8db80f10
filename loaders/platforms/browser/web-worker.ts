// The worker is embedded in the library as text, so it works under any bundler with no configuration.
import workerSource from 'inline-worker:./worker.ts';
import type { Thread } from '../../workers/thread.ts';
import { wrapMessagePort } from './message-port.ts';

/**
 * If a worker cannot start, as under a strict Content Security Policy, the calling thread serves the worker's port.
 * Each message is still a separate task, so frames and input events run between them.
 */
export function startWebWorker(onCrash: (error: unknown) => void): Thread {
  const { port1: hostPort, port2: workerPort } = new MessageChannel();
  const blobUrl = workerSource && URL.createObjectURL(new Blob([workerSource], { type: 'text/javascript' }));
  const serveOnThisThread = (): void =>
    void import('../serve.ts').then(
      ({ serveWorkerCalls }) => serveWorkerCalls(wrapMessagePort(workerPort)),
      onCrash,
    );
  let worker: Worker | undefined;
  try {
    // A nested worker runs its parent's script.
    const newWorker = new Worker(blobUrl ?? location.href, { name: 'Farfield' });
    newWorker.onerror = serveOnThisThread;
    newWorker.onmessage = () => {
      newWorker.onerror = ({ message }) => onCrash(new Error(message));
      newWorker.postMessage(null, [workerPort]);
    };
    worker = newWorker;
  } catch {
    serveOnThisThread();
  }
  return {
    port: wrapMessagePort(hostPort),
    terminate() {
      hostPort.close();
      worker?.terminate();
      if (blobUrl) URL.revokeObjectURL(blobUrl);
    },
  };
}
