import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { readWorldArgument } from '../cli/inputs.ts';
import { createWorkbenchRoutes } from '../cli/server/workbench-routes.ts';
import { lightingSchema } from '../core/documents/shot-file.ts';
import { TRACK_DIRECTORY } from '../examples/writers/install.ts';
import { startServer } from '../services/pages/server.ts';
import { CLI_PATH, measurePeakRssBytes } from './cli.ts';
import { FLIGHT_Z, getMapCells, writeSparseInstall } from './full-install.ts';
import {
  type BenchmarkRow,
  formatDuration,
  formatMegabytes,
  getMedian,
  measureMedianTimes,
} from './measure.ts';
import { type BenchScene, measureLongestTask, openBenchScene } from './scene.ts';
import { createSyntheticCells } from './synthetic-cells.ts';
import { measurePageLoad } from './workbench.ts';

const SPLIT_NAME_LISTS = `for (const index of [0, 2]) fs.readFileSync(process.argv[1] + '/ChunkContentsMiniZip' + index + '.txt', 'utf8').split('\\r\\n')`;
/** Smaller than the flight's view requires, so that the budgets limit streaming. */
const TIGHT_BUDGET = { gpuMegabytes: 300, cpuMegabytes: 120 };
const [FROM_X, TO_X] = [-9000, 8000];

/** Needs a file system with sparse files, and about 3 GB of it. */
export async function* benchWholeMap(temporaryDirectory: string): AsyncGenerator<BenchmarkRow> {
  if (process.platform === 'win32')
    return yield { job: 'The whole map', ours: 'skipped: its files would not be sparse on Windows' };
  const source = createSyntheticCells();
  const full = writeSparseInstall(join(temporaryDirectory, 'full'), source, getMapCells(), true);
  const tenth = writeSparseInstall(join(temporaryDirectory, 'tenth'), source, getMapCells(140), true);
  const small = writeSparseInstall(
    join(temporaryDirectory, 'small'),
    source,
    [0, 1, 2, 3].map((index) => ({ i: index & 1, j: index >> 1 })),
    false,
  );
  yield* benchInfo(full, tenth);
  yield await benchFirstFrame(full, small);
  await using scene = await openBenchScene(temporaryDirectory, ['full']);
  yield* benchCellsInView(scene);
  yield* benchFlight(scene);
}

async function* benchInfo(full: string, tenth: string): AsyncGenerator<BenchmarkRow> {
  const info = (world: string) => () =>
    execFileSync(process.execPath, [CLI_PATH, 'info', world], { stdio: 'ignore' });
  const split = (): unknown =>
    execFileSync(process.execPath, ['-e', SPLIT_NAME_LISTS, join(full, TRACK_DIRECTORY)]);
  const [ours, small, peer] = await measureMedianTimes(5, info(full), info(tenth), split);
  const [peak, smallPeak] = [full, tenth].map((world) => measurePeakRssBytes([CLI_PATH, 'info', world]));
  const result = `${formatDuration(ours)}, ${formatMegabytes(peak)}`;
  yield {
    job: '`info`, 495,000 entries',
    ours: result,
    peer: `Node splitting the name lists: ${formatDuration(peer)}`,
    ratio: peer / ours,
    target: '0.25x; 400 MB',
  };
  yield {
    job: 'The same, beside a tenth of the entries',
    ours: result,
    peer: `${formatDuration(small)}, ${formatMegabytes(smallPeak)}`,
    ratio: small / ours,
    target: '0.10x',
  };
}

async function benchFirstFrame(full: string, small: string): Promise<BenchmarkRow> {
  const startWorkbench = async (path: string) =>
    startServer(
      await createWorkbenchRoutes({
        path,
        terrain: await readWorldArgument(path, {}),
        size: [1280, 720],
        view: 'lit',
        lighting: lightingSchema.parse({}),
      }),
      [0],
    );
  await using fullServer = await startWorkbench(full);
  await using smallServer = await startWorkbench(small);
  const rounds = await Array.fromAsync({ length: 3 }, async () => [
    await measurePageLoad(fullServer.url),
    await measurePageLoad(smallServer.url),
  ]);
  const [ours, peer] = [0, 1].map((index) => getMedian(rounds.map((round) => round[index].frame)));
  return {
    job: "Workbench's first frame, full-size install",
    ours: formatDuration(ours),
    peer: `2 x 2 install: ${formatDuration(peer)}`,
    ratio: peer / ours,
    target: '0.50x',
  };
}

async function* benchCellsInView(scene: BenchScene): AsyncGenerator<BenchmarkRow> {
  const open = (east: number, north: number) =>
    scene.call('open', {
      settings: {
        world: 'full',
        cells: [
          [0, -1],
          [east, north],
        ],
      },
      from: [256, 6000, -257],
      to: [256, 0, -256],
    });
  await open(0, -1);
  yield {
    job: 'Draw calls for a cell of 13 clusters: ground, tinted roads and water',
    ours: String(await scene.call('drawCalls')),
    target: '3',
  };
  const [few, many] = [await open(1, 0), await open(9, 2)];
  const formatLoad = ({ milliseconds, gpu, cpu }: typeof few): string =>
    `${formatDuration(milliseconds)}, ${formatMegabytes(gpu + cpu)}`;
  yield {
    job: 'Loading 40 cells in full',
    ours: formatLoad(many),
    peer: `4 cells: ${formatLoad(few)}`,
    ratio: few.milliseconds / many.milliseconds,
    target: '0.10x',
  };
}

async function* benchFlight(scene: BenchScene): AsyncGenerator<BenchmarkRow> {
  const cameraPose = { from: [FROM_X, 300, FLIGHT_Z], to: [TO_X, 0, FLIGHT_Z] } as const;
  const whole = await scene.call('open', { settings: { world: 'full' }, ...cameraPose });
  yield {
    job: 'Streaming a view in full, from nothing',
    ours: `${formatDuration(whole.milliseconds)}; GPU ${formatMegabytes(whole.gpu)}, CPU ${formatMegabytes(whole.cpu)}`,
  };

  const devtools = await scene.page.context().newCDPSession(scene.page);
  const measureHeapBytes = async (): Promise<number> => {
    await devtools.send('HeapProfiler.collectGarbage');
    const { usedSize, backingStorageSize } = await devtools.send('Runtime.getHeapUsage');
    return usedSize + backingStorageSize;
  };
  await scene.call('open', { settings: { world: 'full', budget: TIGHT_BUDGET }, ...cameraPose });
  const heaps = [await measureHeapBytes()];
  const legs = await Array.fromAsync([TO_X, FROM_X], async (x) => {
    const leg = await measureLongestTask(scene, () => scene.call('fly', x));
    if (leg.result.unreadable.length > 0) throw new Error(leg.result.unreadable[0]);
    heaps.push(await measureHeapBytes());
    return { ...leg, ...leg.result, cpuTime: leg.cpu };
  });
  const getMax = (field: 'gpu' | 'cpu' | 'wall' | 'cpuTime'): number =>
    Math.max(...legs.map((leg) => leg[field]));
  const { gpuMegabytes, cpuMegabytes } = TIGHT_BUDGET;
  yield {
    job: 'A flight of 17 km and back: peak memory',
    ours: `GPU ${formatMegabytes(getMax('gpu'))}, CPU ${formatMegabytes(getMax('cpu'))}`,
    target: `${gpuMegabytes} MB; ${cpuMegabytes} MB`,
  };
  yield {
    job: "The page's whole heap at the start, the turn and the end",
    ours: heaps.map(formatMegabytes).join(', '),
  };
  yield {
    job: 'Its longest main-thread task',
    ours: `${formatDuration(getMax('wall'))} (${formatDuration(getMax('cpuTime'))} of CPU time)`,
    target: '50 ms',
  };
}
