import type { TileSelection } from '../services/protocol/requests.ts';
import { operations } from '../services/runners/local-runner.ts';
import { type OutputOptions, printProblem, printResult } from './terminal.ts';

export async function runVtexExportCommand(
  vtex: string,
  { json, ...request }: Omit<TileSelection, 'vtex'> & OutputOptions & { readonly out: string },
): Promise<void> {
  const { out } = request;
  const result = await operations.exportTiles({ ...request, vtex });
  for (const problem of result.problems) printProblem(problem);
  printResult({ json }, { out, ...result }, () => [
    `Wrote ${out}: ${result.width} x ${result.height}, from ${result.tiles} tiles`,
  ]);
}
