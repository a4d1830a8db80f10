import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, extname, join, parse } from 'node:path';
import * as z from 'zod';
import { validateSchema } from '../../core/documents/document.ts';
import { InputError } from '../../core/io/errors.ts';
import { openDiskDirectory } from '../../loaders/io/node/disk-directory.ts';
import { locations } from '../../loaders/io/node/locations.ts';
import { requireOutsideGames } from '../../loaders/io/node/output-file.ts';
import { OPERATIONS } from '../../services/operations/table.ts';
import { OpenedFiles } from '../../services/pages/opened-files.ts';
import { createPageRoutes } from '../../services/pages/page-routes.ts';
import type { CallHandler, Routes } from '../../services/pages/server.ts';
import type { DirectoryListing, PageStartState } from '../../services/protocol/pages.ts';
import { IMAGE_EXTENSIONS } from '../../services/protocol/requests.ts';
import type { OperationName } from '../../services/runners/client.ts';
import { createHostRunner } from '../../services/runners/host-runner.ts';
import { runInThread, ThreadRunner } from '../../services/runners/thread-runner.ts';

const LISTED_EXTENSIONS = ['farfield', 'json', 'zip', 'glb', 'html', ...IMAGE_EXTENSIONS];

const browseNearestArguments = z.tuple([z.string(), z.boolean()]);
const pathArguments = z.tuple([z.string(), z.string()]);
const runOperation = createHostRunner(new ThreadRunner().run, runInThread);

function listShortcutDirectories(): string[] {
  const roots =
    process.platform === 'win32'
      ? [...'CDEFGHIJKLMNOPQRSTUVWXYZ'].map((drive) => `${drive}:\\`)
      : [parse(homedir()).root];
  return [...new Set([homedir(), process.cwd(), ...roots.filter((root) => existsSync(root))])];
}

function resolveTypedPath(typedPath: string, baseDirectory: string): string {
  const expandedPath = typedPath.replace(/^~(?=$|[\\/])/, () => homedir());
  return locations.resolveLocation(expandedPath || '.', join(baseDirectory, 'here'));
}

async function listNearestDirectory(path: string, isOutput: boolean): Promise<DirectoryListing> {
  for (let ancestor = resolveTypedPath(path, ''); ; ancestor = dirname(ancestor)) {
    try {
      if (isOutput) await requireOutsideGames(ancestor);
      return await listDirectory(ancestor);
    } catch (error) {
      if (!(error instanceof InputError) || dirname(ancestor) === ancestor) throw error;
    }
  }
}

async function listDirectory(path: string): Promise<DirectoryListing> {
  const directory = await openDiskDirectory(path);
  const entries = (await directory.list(''))
    .filter(
      ({ name, isFolder }) =>
        !name.startsWith('.') &&
        (isFolder || LISTED_EXTENSIONS.includes(extname(name).slice(1).toLowerCase())),
    )
    .map((entry) => ({ ...entry, path: join(directory.name, entry.name) }))
    .sort(
      (left, right) => Number(right.isFolder) - Number(left.isFolder) || left.name.localeCompare(right.name),
    );
  return {
    path: directory.name,
    parent: dirname(directory.name),
    entries,
    shortcuts: listShortcutDirectories(),
  };
}

/** Runs an operation, restricted to the paths that the user has opened or chosen. */
function createOperationHandler(name: OperationName, openedFiles: OpenedFiles): CallHandler {
  return (input, { signal, onEvent }) =>
    runOperation(name, input, {
      signal,
      allowedPaths: openedFiles.grantedPaths,
      onEvent: (event) => (event.type === 'opened' ? openedFiles.grant(event.path) : onEvent?.(event)),
    });
}

/** Serves the workbench's page, the calls of `WorkbenchApi`, and every operation. */
export async function createWorkbenchRoutes(start: PageStartState): Promise<Routes> {
  const openedFiles = new OpenedFiles();
  openedFiles.grant(start.path);
  const { openFile: file, calls } = await createPageRoutes('workbench', start, openedFiles);
  const operationNames = Object.keys(OPERATIONS) as OperationName[];
  return {
    openFile: file,
    calls: {
      ...Object.fromEntries(operationNames.map((name) => [name, createOperationHandler(name, openedFiles)])),
      ...calls,
      browse: (input) => listDirectory(resolveTypedPath(...validateSchema(pathArguments, input))),
      browseNearest: (input) => listNearestDirectory(...validateSchema(browseNearestArguments, input)),
      async choose(input) {
        const path = resolveTypedPath(...validateSchema(pathArguments, input));
        openedFiles.grant(path);
        return { path, exists: existsSync(path) };
      },
    },
  };
}
