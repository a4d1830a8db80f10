import { extname } from 'node:path';
import { locations } from '../../io/node/locations.ts';
import type { Platform } from '../../workers/thread.ts';
import { startWorkerThread } from './worker-thread.ts';

export const platform: Platform = {
  ...locations,
  // The worker is `.ts` in a checkout and `.js` once built.
  startThread: (onCrash) =>
    startWorkerThread(new URL(`./worker${extname(import.meta.filename)}`, import.meta.url), onCrash),
};
