import { describeLighting, describeRegion, describeScores, formatPercent } from '../core/compare/report.ts';
import type { CompareRequest, ShotResult } from '../services/compare/compare-shots.ts';
import { operations } from '../services/runners/local-runner.ts';
import { getTerrainOverrides, type WorldOptions } from './inputs.ts';
import { createEventPrinter, type OutputOptions, printError, printResult } from './terminal.ts';

type CompareOptions = WorldOptions & OutputOptions & Omit<CompareRequest, 'shots' | 'overrides'>;

export async function runCompareCommand(
  shotPaths: readonly string[],
  options: CompareOptions,
): Promise<void> {
  const { out, include, suggestedMask, maxFlip, maxRawFlip } = options;
  const { report, shots } = await operations.compareShots(
    {
      shots: shotPaths,
      out,
      include,
      suggestedMask,
      maxFlip,
      maxRawFlip,
      overrides: getTerrainOverrides(options),
    },
    { onEvent: createEventPrinter() },
  );
  const errors = shots.flatMap((shot) => ('error' in shot ? [shot.error] : []));
  for (const error of errors) printError(error);
  printResult(options, { report, shots: shots.map(({ name: _, ...result }) => result) }, () => [
    ...shots.flatMap(formatShotResult),
    `Wrote ${report}`,
  ]);
  if (errors.length > 0) process.exitCode = 2;
  else if (shots.some((shot) => 'failure' in shot && shot.failure)) process.exitCode = 1;
}

function formatShotResult(result: ShotResult): string[] {
  if ('error' in result) return [`${result.name}: not compared`];
  const fitted = describeScores(result.fitted);
  return [
    `${result.name}: ${formatPercent(result.scored)} of the pixels scored${result.failure ? `; ${result.failure}` : ''}`,
    ...(result.suggested > 0
      ? [`  The suggested mask excludes ${formatPercent(result.suggested)} of the pixels.`]
      : []),
    `${''.padEnd(17)}raw      fitted`,
    ...describeScores(result.raw).map(
      ([term, raw], index) => `  ${term.padEnd(15)}${raw.padEnd(9)}${fitted[index][1]}`,
    ),
    ...describeLighting(result.lighting).map(([term, value]) => `  ${term.padEnd(15)}${value}`),
    ...result.hotSpots.map(
      (spot, index) => `  ${`Region ${index + 1}`.padEnd(15)}${describeRegion(spot).join(', ')}`,
    ),
  ];
}
