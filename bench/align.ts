import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { getExampleDirectory } from '../cli/example.ts';
import type { Raster } from '../core/codecs/raster.ts';
import { type AlignRequest, alignCamera } from '../core/compare/align/align-camera.ts';
import { FOREGROUND_METRES } from '../core/compare/align/evidence.ts';
import { loadScene, type Scene } from '../core/compare/align/scene.ts';
import { DEFAULT_SHOT_SIZE } from '../core/documents/shot-file.ts';
import { ProblemLog } from '../core/io/errors.ts';
import { ISLAND_CENTRE_METRES } from '../examples/island/landform.ts';
import { readImageFile } from '../loaders/io/node/image-file.ts';
import { openWorld } from '../loaders/world/open-world.ts';
import {
  createSeededScene,
  createSeededView,
  degradeImage,
  measureReprojectionError,
  renderSeededView,
  type SeededView,
} from './align-views.ts';
import { createCliRunner } from './cli.ts';
import { type BenchmarkRow, formatDuration, measureMedianTimes } from './measure.ts';

/** Seeds below this are for tuning and for the tests. Even seeds give aerial views, and odd seeds views at car height. */
const FIRST_SEED = 1000;
const [VIEW_COUNT, VIEWS_PER_WORLD, ISLAND_VIEW_COUNT] = [20, 4, 4];
const OTHER_VIEW_SEED_OFFSET = 500;

const STARTS = {
  rough: { label: 'from a rough camera', target: '19 of 20 within 1 px' },
  around: { label: '`--around` a point within 100 m', target: '15 of 20 within 1 px' },
  // The start is in the same world, so the search can occasionally reach the true camera.
  other: { label: "from another view's camera", target: 'no match, or the true camera' },
};
export type StartKind = keyof typeof STARTS;

export interface Trial {
  readonly seed: number;
  /** The mean reprojection errors in pixels, of all the ground and of that beyond the foreground. Unset if there is no match. */
  readonly errors: readonly [all: number, distant: number] | undefined;
}

export async function runTrial(
  scene: Scene,
  seed: number,
  kind: StartKind,
  screenshot: Raster,
): Promise<Trial> {
  const view = createView(scene, seed);
  const starts: Record<StartKind, AlignRequest['start']> = {
    rough: view.roughCamera,
    around: view.roughPosition,
    other: createView(scene, seed + OTHER_VIEW_SEED_OFFSET).roughCamera,
  };
  const alignment = await alignCamera(scene, { screenshot, start: starts[kind] });
  if (!alignment.isMatched) return { seed, errors: undefined };
  const measureError = (minMetres: number): number =>
    measureReprojectionError(scene, view.camera, alignment.camera, DEFAULT_SHOT_SIZE, minMetres);
  return { seed, errors: [measureError(0), measureError(FOREGROUND_METRES)] };
}

const createView = (scene: Scene, seed: number): SeededView => createSeededView(scene, seed, seed % 2 === 0);

function formatTrials(trials: readonly Trial[]): string {
  const errors = trials.flatMap((trial) => (trial.errors ? [trial.errors] : []));
  if (errors.length === 0) return `0 of ${trials.length} matched`;
  const [allCount, distantCount] = [0, 1].map((index) => errors.filter((pair) => pair[index] <= 1).length);
  const [allMax, distantMax] = [0, 1].map((index) =>
    Math.max(...errors.map((pair) => pair[index])).toFixed(2),
  );
  return `${errors.length} of ${trials.length} matched, ${allCount} within 1 px (worst ${allMax}); beyond ${FOREGROUND_METRES} m, ${distantCount} (worst ${distantMax})`;
}

async function* evaluateViews(
  source: string,
  views: readonly { scene: Scene; seed: number; screenshot: Raster }[],
): AsyncGenerator<BenchmarkRow> {
  for (const kind of Object.keys(STARTS) as StartKind[]) {
    const trials = await Array.fromAsync(views, ({ scene, seed, screenshot }) =>
      runTrial(scene, seed, kind, screenshot),
    );
    const [aerial, low] = [0, 1].map((parity) =>
      formatTrials(trials.filter(({ seed }) => seed % 2 === parity)),
    );
    yield {
      job: `Aligning ${STARTS[kind].label}, ${source}`,
      ours: formatTrials(trials),
      peer: `Aerial: ${aerial}. Car height: ${low}`,
      target: STARTS[kind].target,
    };
  }
}

export async function* benchAlign(temporaryDirectory: string): AsyncGenerator<BenchmarkRow> {
  const listSeeds = (count: number): number[] =>
    Array.from({ length: count }, (_, index) => FIRST_SEED + index);
  const scenes = listSeeds(VIEW_COUNT / VIEWS_PER_WORLD).map((seed) => createSeededScene(seed));
  const seededViews = await Array.fromAsync(listSeeds(VIEW_COUNT), async (seed, index) => {
    const scene = scenes[Math.floor(index / VIEWS_PER_WORLD)];
    return {
      scene,
      seed,
      screenshot: await degradeImage(
        renderSeededView(scene, createView(scene, seed), DEFAULT_SHOT_SIZE),
        seed,
      ),
    };
  });
  yield* evaluateViews("seeded worlds drawn by the matcher's CPU renderer", seededViews);

  const farfield = createCliRunner(temporaryDirectory);
  const island = await getExampleDirectory();
  const log = new ProblemLog();
  const centre = [ISLAND_CENTRE_METRES, ISLAND_CENTRE_METRES] as const;
  const scene = await loadScene(
    await openWorld(join(island, 'game'), log),
    { season: 'summer', centre },
    log,
  );
  const writeShot = (fields: object): void =>
    writeFileSync(
      join(temporaryDirectory, 'view.shot.json'),
      JSON.stringify({ version: 1, terrain: join(island, 'summer.farfield'), ...fields }),
    );
  const islandViews = await Array.fromAsync(listSeeds(ISLAND_VIEW_COUNT), async (seed) => {
    const { camera, lighting } = createView(scene, seed);
    writeShot({ camera, lighting });
    farfield('render', 'view.shot.json', '--out', 'view.png');
    return {
      scene,
      seed,
      screenshot: await degradeImage(await readImageFile(join(temporaryDirectory, 'view.png')), seed),
    };
  });
  yield* evaluateViews('the island drawn by `render`', islandViews);

  const examplePath = join(island, 'synthetic.shot.json');
  const { screenshot } = JSON.parse(readFileSync(examplePath, 'utf8'));
  writeShot({
    screenshot: join(island, screenshot),
    camera: { position: [670, 450, -520], target: [350, 110, 250], verticalFovDegrees: 46 },
  });
  const [alignTime, renderTime] = await measureMedianTimes(
    1,
    () => farfield('match', 'view.shot.json', '--auto'),
    () => farfield('render', examplePath, '--out', 'view.png'),
  );
  yield {
    job: '`match --auto` from a rough camera, 1280 x 720',
    ours: formatDuration(alignTime),
    peer: `\`render\` of the same: ${formatDuration(renderTime)}`,
    ratio: renderTime / alignTime,
    target: 'at most 3 times `render`',
  };
}
