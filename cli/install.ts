import { platform } from '#platform';
import {
  describeEntries,
  describeInstall,
  describeMod,
  describeUnjournalled,
  NO_MODS_MESSAGE,
  type ReportedEntry,
} from '../core/install/report.ts';
import { getBaseName } from '../core/io/folder.ts';
import type { InstallRequest } from '../services/protocol/requests.ts';
import { operations } from '../services/runners/local-runner.ts';
import { readWorldArgument } from './inputs.ts';
import { createEventPrinter, type OutputOptions, printResult } from './terminal.ts';

function formatEntry({ action, path, coding, used, available }: ReportedEntry): string {
  return `  ${action.padEnd(9)}${getBaseName(path)}${coding ? `  ${coding}, ${used} of ${available} bytes` : ''}`;
}

/** Uninstalls if `mod` is undefined. */
export async function runInstallCommand(
  path: string,
  { mod, uninstall }: Pick<InstallRequest, 'mod' | 'uninstall'>,
  options: OutputOptions & { dryRun?: boolean },
): Promise<void> {
  const { dryRun = false } = options;
  const { world } = await readWorldArgument(path, {});
  const report = await operations.installMod(
    {
      world,
      mod: mod && platform.resolveLocation(mod),
      uninstall,
      uninstallPath: uninstall && platform.resolveLocation(uninstall),
      dryRun,
    },
    { onEvent: createEventPrinter() },
  );
  printResult(options, { dryRun, ...report }, () => [
    ...(report.wasUnfinished
      ? [`An earlier run ${dryRun ? 'is unfinished' : 'was unfinished, and has been put right'}.`]
      : []),
    ...(dryRun ? report.entries.map(formatEntry) : []),
    ...describeInstall(report, !dryRun),
    ...report.lapsed.map(({ path }) => `  ${getBaseName(path)}`),
  ]);
}

export async function runInstalledCommand(path: string, options: OutputOptions): Promise<void> {
  const { world } = await readWorldArgument(path, {});
  const report = await operations.installMod({ world, dryRun: true });
  const { mods, wasUnfinished: isUnfinished } = report;
  const [entries, lapsed, unjournalled] = [report.entries, report.lapsed, report.unjournalled].map((list) =>
    list.map(({ path, archive, mod }) => ({ path, archive, mod })),
  );
  printResult(options, { mods, entries, lapsed, unjournalled, isUnfinished }, () => [
    ...(isUnfinished ? ['An install or uninstall is unfinished; run either to put it right.'] : []),
    ...mods.map(describeMod),
    ...(mods.length + unjournalled.length === 0 ? [NO_MODS_MESSAGE] : []),
    ...(unjournalled.length > 0 ? [`Warning: ${describeUnjournalled(unjournalled)}.`] : []),
    ...describeEntries(lapsed).map((mod) => `No longer applies, ${mod}`),
  ]);
}
