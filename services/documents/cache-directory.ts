import { resolve } from 'node:path';
import envPaths from 'env-paths';

/** The directory for data that is safe to delete: the example island, and the list of recent files. */
export function getCacheDirectory(): string {
  return resolve(process.env.FARFIELD_CACHE || envPaths('farfield', { suffix: '' }).cache);
}
