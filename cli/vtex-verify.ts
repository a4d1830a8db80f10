import { describeProblem } from '../core/io/errors.ts';
import { operations } from '../services/runners/local-runner.ts';
import type { TileErrorReport } from '../services/vtex/verify-vtex.ts';
import { createEventPrinter, type OutputOptions, printResult } from './terminal.ts';
import { formatMissingLevels } from './vtex-missing-levels.ts';

/** An index from another build of the game fails every tile, all for one reason. */
const MAX_LISTED_TILES = 40;

export async function runVtexVerifyCommand(
  vtex: string,
  options: OutputOptions & { readonly crossCheck?: boolean },
): Promise<void> {
  const { crossCheck } = options;
  const printEvent = createEventPrinter();
  const { checked, broken, disagreements, levelPaths, missingLevels, problems } = await operations.verifyVtex(
    { vtex, crossCheck },
    // Problems are part of the report on standard output.
    { onEvent: (event) => event.type === 'progress' && printEvent(event) },
  );
  const formatTiles = (tiles: readonly TileErrorReport[]): string[] => [
    ...tiles
      .slice(0, MAX_LISTED_TILES)
      .map(({ level, index, reason }) => `  ${levelPaths[level]}: tile ${index}: ${reason}`),
    ...(tiles.length > MAX_LISTED_TILES
      ? [`  and ${tiles.length - MAX_LISTED_TILES} more, which --json lists`]
      : []),
  ];
  printResult(
    options,
    { checked, broken, missingLevels, ...(crossCheck && { disagreements }), problems },
    () => [
      `${checked} tiles checked, ${broken.length} broken`,
      ...formatTiles(broken),
      ...(crossCheck ? [`lzma-js disagrees on ${disagreements.length}`, ...formatTiles(disagreements)] : []),
      ...problems.map(describeProblem),
      ...formatMissingLevels(missingLevels),
    ],
  );
  if (broken.length + disagreements.length + problems.length > 0) process.exitCode = 1;
}
