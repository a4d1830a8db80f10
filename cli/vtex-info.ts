import { describeProblem, ProblemLog } from '../core/io/errors.ts';
import type { TileLayout } from '../core/streaming/clipmap/tiles.ts';
import { type LevelSummary, summariseLevel } from '../core/vtex/level-summary.ts';
import { VtexTileLoader } from '../loaders/vtex/vtex-tile-loader.ts';
import { type OutputOptions, printResult } from './terminal.ts';
import { formatMissingLevels } from './vtex-missing-levels.ts';

export async function runVtexInfoCommand(
  vtex: string,
  options: Partial<TileLayout> & OutputOptions,
): Promise<void> {
  using loader = await VtexTileLoader.open(vtex, { ...options, workers: 1 });
  const { store, layout, findings } = loader;
  const log = new ProblemLog();
  const summaries = await Array.fromAsync(store.levels, (_, level) =>
    log.attempt(store.index.name, () => summariseLevel(store, level, layout.order)),
  );
  const levels = summaries.filter((level) => level !== undefined);
  const { missingLevels, description = null } = store;
  const pickFromFindings = (key: 'confidence' | 'evidence') => ({
    order: findings.order[key],
    border: findings.border[key],
  });
  const value = {
    ...layout,
    confidence: pickFromFindings('confidence'),
    evidence: pickFromFindings('evidence'),
    missingLevels,
    levels,
    store: description,
    problems: log.all,
  };
  printResult(options, value, () => [
    store.index.name,
    ...Object.entries(findings).map(
      ([field, { value, confidence, evidence }]) => `${field}: ${value} (${confidence}: ${evidence})`,
    ),
    ...(description
      ? [
          `${description.layout} layers${description.season ? ` of ${description.season}` : ''}, ${description.texelMetres} m a texel from ${description.origin.join(', ')}`,
        ]
      : []),
    '',
    `Level${'Tiles'.padStart(9)}${'File'.padStart(13)}  Tiles lie in`,
    ...levels.map(formatLevel),
    ...formatMissingLevels(missingLevels),
    ...log.all.map(describeProblem),
  ]);
}

function formatLevel({ level, tiles, bytes, window }: LevelSummary): string {
  const fileSize = bytes === null ? 'not there' : `${(bytes / 1e6).toFixed(1)} MB`;
  const tileRange = window ? `${window.x0},${window.y0}:${window.x1},${window.y1}` : '';
  return `${String(level).padEnd(5)}${String(tiles).padStart(9)}${fileSize.padStart(13)}  ${tileRange}`;
}
