import { resolve } from 'node:path';
import { formatRepaintReport } from '../core/repaint/describe.ts';
import type { RepaintRequest } from '../services/protocol/requests.ts';
import { operations } from '../services/runners/local-runner.ts';
import { readWorldArgument } from './inputs.ts';
import { createEventPrinter, type OutputOptions, printProblem, printResult } from './terminal.ts';

export async function runRepaintCommand(
  path: string,
  imagePaths: string[],
  options: Pick<
    RepaintRequest,
    'out' | 'from' | 'season' | 'tier' | 'threads' | 'fit' | 'near' | 'rule' | 'preset' | 'flatten'
  > &
    OutputOptions,
): Promise<void> {
  const { world } = await readWorldArgument(path, {});
  const { from, season, tier, threads, fit, near, rule, preset, flatten } = options;
  const result = await operations.repaintMod(
    {
      from,
      season,
      tier,
      threads,
      fit,
      near,
      rule,
      preset,
      flatten,
      world,
      picture: imagePaths,
      out: resolve(options.out),
    },
    { onEvent: createEventPrinter() },
  );
  for (const problem of result.problems) printProblem(problem);
  const { out, edits, files, removed } = result;
  printResult(options, result, () => [
    `${out}: ${edits.length} ${edits.length === 1 ? 'edit' : 'edits'}, ${files.length} swatches${removed.length > 0 ? `, ${removed.length} removed` : ''}`,
    ...(files.length > 0
      ? formatRepaintReport(result).map(([term, value]) => `  ${term.padEnd(16)}${value}`)
      : []),
  ]);
}
