/** The entry point of a build's worker threads. */
import { parentPort } from 'node:worker_threads';
import { type Call, connect } from '../../loaders/workers/channel.ts';
import { type BuildHost, createBuildService } from './build-service.ts';

const callHost: Call<BuildHost> = connect(
  {
    post: (message, transfer) => parentPort?.postMessage(message, transfer),
    listen: (onMessage) => parentPort?.on('message', onMessage),
  },
  createBuildService(() => callHost),
);
