import { locations } from '../../io/node/locations.ts';
import type { Platform } from '../../workers/thread.ts';
import { startWebWorker } from '../browser/web-worker.ts';

/** The desktop Editor's window has Node's file system and a browser's workers. */
export const platform: Platform = { ...locations, startThread: startWebWorker };
