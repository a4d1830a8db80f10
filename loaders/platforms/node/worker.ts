import { parentPort } from 'node:worker_threads';
import { nodeService } from '../../vtex/node/tile-service.ts';
import { serveWorkerCalls } from '../serve.ts';

serveWorkerCalls(
  {
    post: (message, transfer) => parentPort?.postMessage(message, transfer),
    listen: (onMessage) => parentPort?.on('message', onMessage),
  },
  nodeService,
);
