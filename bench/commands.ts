import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { NullEngine } from '@babylonjs/core/Engines/nullEngine.js';
import { ImportMeshAsync } from '@babylonjs/core/Loading/sceneLoader.js';
import { Logger } from '@babylonjs/core/Misc/logger.js';
import { Scene } from '@babylonjs/core/scene.js';
import '../loaders/index.ts';
import { createCliRunner } from './cli.ts';
import { type BenchmarkRow, formatDuration, measureMedianTimes } from './measure.ts';

/** Whole commands, start-up included, on the example island. No other tool does these jobs. */
export async function* benchCommands(temporaryDirectory: string): AsyncGenerator<BenchmarkRow> {
  const farfield = createCliRunner(temporaryDirectory, {
    ...process.env,
    FARFIELD_CACHE: temporaryDirectory,
  });
  const [help, bareNode] = await measureMedianTimes(
    9,
    () => farfield('--help'),
    () => execFileSync(process.execPath, ['-e', '0']),
  );
  yield {
    job: '`--help`',
    ours: formatDuration(help),
    peer: `bare Node: ${formatDuration(bareNode)}`,
    ratio: bareNode / help,
    target: '0.50x',
  };

  const start = performance.now();
  farfield('example', '--out', 'island');
  yield { job: '`example`, uncached', ours: formatDuration(performance.now() - start), target: 'under 30 s' };

  const points = Array.from({ length: 1000 }, (_, index) => [
    '--at',
    `${((index * 37) % 1500) - 500},${((index * 101) % 1500) - 500}`,
  ]).flat();
  const commands: [string, number, string[]][] = [
    ['`info`', 5, ['info', 'island/game']],
    ['`info --cell`', 5, ['info', 'island/game', '--cell', '0,0']],
    ['`probe`, 1 point', 5, ['probe', 'island/game', '--at', '100,100']],
    ['`probe`, 1,000 points in 9 cells', 3, ['probe', 'island/game', ...points]],
    ['`export`, 1 cell at tier 5', 3, ['export', 'island/game', '--cells', '0,0', '--out', 'cell.glb']],
    ['`export`, 9 cells', 1, ['export', 'island/game', '--cells', '-1,-1:1,1', '--out', 'all.glb']],
    ['`render`, 1280 x 720, lit, 2,200 tiles', 1, ['render', 'island/summer.shot.json', '--out', 'shot.png']],
  ];
  for (const [job, roundCount, args] of commands)
    yield { job, ours: formatDuration((await measureMedianTimes(roundCount, () => farfield(...args)))[0]) };

  Logger.LogLevels = Logger.ErrorLogLevel;
  const [load] = await measureMedianTimes(3, async () => {
    const engine = new NullEngine();
    await ImportMeshAsync(join(temporaryDirectory, 'island/summer.farfield'), new Scene(engine));
    engine.dispose();
  });
  yield { job: '`ImportMeshAsync`, 9 cells, no GPU', ours: formatDuration(load) };
}
