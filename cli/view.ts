import { join } from 'node:path';
import open from 'open';
import { platform } from '#platform';
import { shotSchema } from '../core/documents/shot-file.ts';
import { getActiveVtex, getFarFieldVtex, type TerrainOverrides } from '../core/documents/terrain-document.ts';
import { ProblemLog } from '../core/io/errors.ts';
import { VtexStore } from '../core/vtex/vtex-store.ts';
import { applyReplacements } from '../loaders/world/open-replacements.ts';
import { openWorld } from '../loaders/world/open-world.ts';
import { startServer } from '../services/pages/server.ts';
import type { PageStartState } from '../services/protocol/pages.ts';
import { getExampleDirectory } from './example.ts';
import { readShotArgument, readWorldArgument } from './inputs.ts';
import { createWorkbenchRoutes } from './server/workbench-routes.ts';
import { type OutputOptions, printProblem, printResult } from './terminal.ts';

interface ViewOptions extends TerrainOverrides, OutputOptions {
  readonly port?: number;
  readonly open: boolean;
}

const DEFAULT_PORT = 5120;
const DEFAULT_DISPLAY_SETTINGS = shotSchema.pick({ size: true, view: true, lighting: true }).parse({});

export async function runViewCommand(path: string | undefined, options: ViewOptions): Promise<void> {
  const start = await readStart(path, options);
  // The server runs until it is stopped, so input that cannot be opened is rejected before it starts.
  const log = new ProblemLog((problem) => problem.kind === 'notice' && printProblem(problem));
  await applyReplacements(await openWorld(start.terrain.world, log, start.terrain), start.terrain, log);
  for (const vtex of [getActiveVtex(start.terrain), getFarFieldVtex(start.terrain)])
    if (vtex) await VtexStore.open(await platform.openDirectory(vtex, 'vtex'));

  const ports = options.port === undefined ? [DEFAULT_PORT, 0] : [options.port];
  const { url } = await startServer(await createWorkbenchRoutes(start), ports);
  printResult(options, { url }, () => [url]);
  console.error('Press Ctrl+C to stop.');
  if (options.open)
    await open(url).catch(() => console.error('No browser could be opened; go to the address above.'));
}

async function readStart(path: string | undefined, options: ViewOptions): Promise<PageStartState> {
  if (path === undefined) {
    const shot = join(await getExampleDirectory(), 'summer.shot.json');
    return { ...(await readShotArgument(shot, options)), path: 'Example island' };
  }
  if (/\.json$/i.test(path))
    return { ...(await readShotArgument(path, options)), path: platform.resolveLocation(path) };
  return {
    ...DEFAULT_DISPLAY_SETTINGS,
    terrain: await readWorldArgument(path, options),
    path: platform.resolveLocation(path),
  };
}
