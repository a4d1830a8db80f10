import { parentPort } from 'node:worker_threads';
import type { XZ } from '../../core/math/vectors.ts';
import type { CellId } from '../../core/world/cells.ts';
import { createCellFiles, type GameFile } from '../writers/cell.ts';
import { createIslandCell } from './far-field.ts';
import { type LayerSurface, writeIslandLayer } from './layers.ts';
import { createIslandNearField } from './near-field.ts';
import type { IslandSeason } from './paint.ts';
import { writeIslandSplats } from './splats.ts';

/** One cell, one season's vtex, or one ground layer. */
export type IslandJob =
  CellId | { readonly start: XZ; readonly season: IslandSeason } | { readonly surface: LayerSurface };

async function runJob(job: IslandJob): Promise<GameFile[]> {
  if ('i' in job) return [...createCellFiles(createIslandCell(job)), ...writeIslandSplats(job)];
  if ('surface' in job) return writeIslandLayer(job.surface);
  return [...(await createIslandNearField(job.start, job.season))].map(([path, bytes]) => ({ path, bytes }));
}

parentPort?.on('message', async (job: IslandJob) => parentPort?.postMessage(await runJob(job)));
