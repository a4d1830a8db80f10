/** The list of recently opened terrains. It is only a convenience, so errors in reading or writing it are ignored. */
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import * as z from 'zod';
import { writeOutput } from '../../loaders/io/node/output-file.ts';
import { getCacheDirectory } from './cache-directory.ts';

const MAX_RECENT_COUNT = 8;

const getListPath = (): string => join(getCacheDirectory(), 'recent.json');

export function readRecentPaths(): Promise<string[]> {
  return readFile(getListPath(), 'utf8')
    .then((text) => z.array(z.string()).parse(JSON.parse(text)))
    .catch(() => []);
}

export async function addRecentPath(path: string): Promise<void> {
  const paths = [...new Set([path, ...(await readRecentPaths())])].slice(0, MAX_RECENT_COUNT);
  await writeOutput(getListPath(), JSON.stringify(paths)).catch(() => {});
}
