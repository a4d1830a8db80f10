/** The entry point of the workbench's operation threads, and of the Editor's child process. */
import { isMainThread, type MessagePort, workerData } from 'node:worker_threads';
import { runLocally } from './local-runner.ts';
import { serveOperations } from './remote-runner.ts';

const threadPort: MessagePort | undefined = isMainThread ? undefined : workerData;

serveOperations(
  {
    // The callback discards the error of a send after the host has disconnected.
    post: (message) => (threadPort ? threadPort.postMessage(message) : process.send?.(message, () => {})),
    listen: (onMessage) =>
      threadPort ? threadPort.on('message', onMessage) : process.on('message', onMessage),
  },
  runLocally,
);
