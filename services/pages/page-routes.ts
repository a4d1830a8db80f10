import { readdir } from 'node:fs/promises';
import { fileURLToPath } from 'node:url';
import * as z from 'zod';
import { validateSchema } from '../../core/documents/document.ts';
import { openDiskDirectory } from '../../loaders/io/node/disk-directory.ts';
import { DIRECTORY_PURPOSES } from '../../loaders/io/platform.ts';
import { listTerrainPaths } from '../documents/terrain-inputs.ts';
import type { PageStartState } from '../protocol/pages.ts';
import { OpenedFiles } from './opened-files.ts';
import type { Routes } from './server.ts';

export const PAGES_DIRECTORY = fileURLToPath(
  new URL('dist/pages', import.meta.resolve('farfield/package.json')),
);

const mountArguments = z.tuple([z.string(), z.enum(DIRECTORY_PURPOSES)]);

/** Serves one page, the calls of `PageApi`, and the files that the user has opened. */
export async function createPageRoutes(
  page: 'workbench' | 'shot',
  start: PageStartState,
  openedFiles = new OpenedFiles(),
): Promise<Routes> {
  for (const path of listTerrainPaths(start.terrain)) openedFiles.grant(path);
  const pages = await openDiskDirectory(PAGES_DIRECTORY);
  const pageFiles = new Set(await readdir(PAGES_DIRECTORY));
  return {
    async openFile(path) {
      if (path === '') return pages.open(`${page}.html`);
      return pageFiles.has(path) ? pages.open(path) : openedFiles.open(path);
    },
    calls: {
      start: async () => start,
      mount: (input) => openedFiles.mount(...validateSchema(mountArguments, input)),
    },
  };
}
