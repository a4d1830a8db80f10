/** The calls that only Node's workers have. Each loads its libraries on first use. */
import type { CheckJob } from './check-tiles.ts';
import type { TileJob } from './encode-tiles.ts';

export const nodeService = {
  encodeTiles: async (job: TileJob) => (await import('./encode-tiles.ts')).encodeTiles(job),
  checkTiles: async (job: CheckJob) => (await import('./check-tiles.ts')).checkTiles(job),
};

export type NodeService = typeof nodeService;
