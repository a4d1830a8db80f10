/** The example world, as the files of a game install, two vtex stores, a baked far field, two terrains and three shots. */

import { once } from 'node:events';
import { cp, mkdir, writeFile } from 'node:fs/promises';
import { availableParallelism } from 'node:os';
import { dirname, extname, join } from 'node:path';
import { Worker } from 'node:worker_threads';
import { STORE_FILE } from '../../core/documents/store-file.ts';
import { text } from '../../core/io/byte-writer.ts';
import { ProblemLog } from '../../core/io/errors.ts';
import type { XZ } from '../../core/math/vectors.ts';
import { RING_0_TEXEL_METRES } from '../../core/shading/rings.ts';
import { bakeVtex } from '../../services/vtex/bake-vtex.ts';
import type { GameFile } from '../writers/cell.ts';
import { writeInstall } from '../writers/install.ts';
import type { IslandJob } from './island-worker.ts';
import { getIslandHeight, ISLAND_CENTRE_METRES } from './landform.ts';
import { LAYER_SURFACES } from './layers.ts';
import { NEAR_FIELD_ORIGIN } from './near-field.ts';
import { ISLAND_SEASONS } from './paint.ts';

/** At the road's eastern edge, where asphalt, paint, gravel and grass are all in ring 0 or 1. */
const START_POSITION: XZ = [ISLAND_CENTRE_METRES + 3, ISLAND_CENTRE_METRES];
const EYE_HEIGHT_METRES = 2;
const MAX_WORKERS = 4;
const FAR_FIELD_STORE = 'far-summer';
/** Tier 5 would take four times as long, for the one cell that has it. */
const FAR_FIELD_TIER = 4;

type OnProgress = (completedCount: number, total: number) => void;

async function runJobs(jobs: readonly IslandJob[], onProgress: OnProgress): Promise<GameFile[][]> {
  const results: GameFile[][] = [];
  const queue = jobs.entries();
  let completedCount = 0;
  const runWorker = async (): Promise<void> => {
    // The worker is `.ts` in a checkout and `.js` once built.
    await using worker = new Worker(
      new URL(`./island-worker${extname(import.meta.filename)}`, import.meta.url),
      { execArgv: [] },
    );
    for (const [index, job] of queue) {
      worker.postMessage(job);
      [results[index]] = await once(worker, 'message');
      onProgress(++completedCount, jobs.length);
    }
  };
  await Promise.all(Array.from({ length: Math.min(availableParallelism(), MAX_WORKERS) }, runWorker));
  return results;
}

/** Writes the island into `outputDirectory`, which must be empty. */
export async function writeIsland(
  outputDirectory: string,
  createProgressCallback: (label: string) => OnProgress,
): Promise<void> {
  for (const [path, bytes] of await generateIsland(
    createProgressCallback('Making the example island, this once'),
  )) {
    await mkdir(dirname(join(outputDirectory, path)), { recursive: true });
    await writeFile(join(outputDirectory, path), bytes);
  }
  await cp(new URL('shot', import.meta.url), outputDirectory, { recursive: true });
  const terrain = {
    version: 1,
    world: join(outputDirectory, 'game'),
    season: 'summer',
    tier: FAR_FIELD_TIER,
  } as const;
  await bakeVtex(join(outputDirectory, FAR_FIELD_STORE), terrain, new ProblemLog(), {
    onProgress: createProgressCallback('Baking its far field'),
  });
}

async function generateIsland(onProgress: OnProgress): Promise<Map<string, Uint8Array>> {
  // The longest jobs come first, so that the workers finish together.
  const nearFields = ISLAND_SEASONS.map((season) => ({ start: START_POSITION, season }));
  const cells = [0, -1, 1].flatMap((i) => [0, -1, 1].map((j) => ({ i, j })));
  const layers = LAYER_SURFACES.map((surface) => ({ surface }));
  const results = await runJobs([...nearFields, ...cells, ...layers], onProgress);

  const files = new Map<string, Uint8Array>();
  const addJson = (name: string, value: object): void =>
    void files.set(name, text(`${JSON.stringify({ version: 1, ...value }, undefined, 2)}\n`));
  for (const [path, bytes] of writeInstall(results.slice(nearFields.length).flat()))
    files.set(`game/${path}`, bytes);

  const eyeHeight = Math.round(10 * (getIslandHeight(...START_POSITION) + EYE_HEIGHT_METRES)) / 10;
  const camera = {
    position: [START_POSITION[0], eyeHeight, START_POSITION[1]],
    target: [START_POSITION[0] + 6, eyeHeight - 14, START_POSITION[1] + 40],
  };
  const nearField = { source: 'game', vtex: 'vt-summer', seasons: { winter: 'vt-winter' } };
  const farField = { vtex: FAR_FIELD_STORE, enabled: false };
  for (const [index, season] of ISLAND_SEASONS.entries()) {
    for (const { path, bytes } of results[index]) files.set(`vt-${season}/${path}`, bytes);
    addJson(`vt-${season}/${STORE_FILE}`, {
      origin: NEAR_FIELD_ORIGIN,
      texelMetres: RING_0_TEXEL_METRES,
      layout: 'colour',
      order: 'row',
      border: 0,
    });
    addJson(`${season}.farfield`, {
      world: 'game',
      season,
      nearField,
      ...(season === 'summer' && { farField }),
    });
    addJson(`${season}.shot.json`, {
      terrain: `${season}.farfield`,
      camera,
      lighting: { sunAzimuthDegrees: 100, sunElevationDegrees: 40 },
    });
  }
  return files;
}
