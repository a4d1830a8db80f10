/** Whole-map builds of a rule: how time and memory scale with threads and cells. */
import { rmSync, writeFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import type { CellId } from '../core/world/cells.ts';
import { CLI_PATH, measurePeakRssBytes } from './cli.ts';
import { type BenchmarkRow, formatDuration, formatMegabytes } from './measure.ts';
import { listSquareCells, writeSummerWorld } from './summer-world.ts';

const MAP_CELL_COUNT = 1400;
/** Tier 5 would take the group past two minutes, and 2 GB of disk. */
const SCALING_TIER = 4;

export async function* benchRuleBuilds(scratchDirectory: string): AsyncGenerator<BenchmarkRow> {
  const rulePath = join(scratchDirectory, 'fill.rule.json');
  writeFileSync(
    rulePath,
    JSON.stringify({ version: 1, name: 'Fill', season: 'summer', apply: { fill: '#b09060' } }),
  );
  const writeWorld = (cells: readonly CellId[], tier: number): string =>
    writeSummerWorld(join(scratchDirectory, `rule-game-${cells.length}-${tier}`), cells, () => tier);
  /** Runs `repaint` in a new process, so that the peak memory is that of one build. */
  const measureBuild = (world: string, threadCount: number) => {
    const out = join(scratchDirectory, 'rule-mod');
    const args = ['repaint', world, '--rule', rulePath, '--out', out, '--threads', String(threadCount)];
    const start = performance.now();
    const peakBytes = measurePeakRssBytes([CLI_PATH, ...args]);
    const milliseconds = performance.now() - start;
    // Throws if the command failed, and so wrote no swatch.
    rmSync(join(out, 'tracks'), { recursive: true });
    rmSync(out, { recursive: true });
    return { peakBytes, milliseconds };
  };

  const tier5Cells = listSquareCells(4);
  const tier5World = writeWorld(tier5Cells, 5);
  const [oneThread, twoThreads] = [1, 2].map(
    (threadCount) => measureBuild(tier5World, threadCount).milliseconds,
  );
  yield {
    job: `A fill over ${tier5Cells.length} tier 5 cells, on two threads`,
    ours: formatDuration(twoThreads),
    peer: `On one: ${formatDuration(oneThread)}`,
    ratio: oneThread / twoThreads,
    target: '1.7x',
  };
  const formatProjection = (milliseconds: number): string =>
    `${Math.round((milliseconds * MAP_CELL_COUNT) / tier5Cells.length / 60_000)} min`;
  yield {
    job: 'Projected from that: 1,400 tier 5 cells in one season, on two threads',
    ours: formatProjection(twoThreads),
    peer: `On one: ${formatProjection(oneThread)}`,
  };

  const threadCount = Math.min(availableParallelism(), 2);
  const [large, small] = [100, 10].map((cellCount) =>
    measureBuild(writeWorld(listSquareCells(10).slice(0, cellCount), SCALING_TIER), threadCount),
  );
  yield {
    job: `A fill over 100 tier ${SCALING_TIER} cells`,
    ours: formatDuration(large.milliseconds),
    peer: `Over 10: ${formatDuration(small.milliseconds)}`,
    ratio: small.milliseconds / large.milliseconds,
    target: '0.1x',
  };
  yield {
    job: 'Its peak memory',
    ours: formatMegabytes(large.peakBytes),
    peer: `Over 10: ${formatMegabytes(small.peakBytes)}`,
    ratio: small.peakBytes / large.peakBytes,
    target: '0.67x',
  };
}
