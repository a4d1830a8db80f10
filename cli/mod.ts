/** The `mod` commands. None needs a world, or builds a swatch. */
import type { ModInfo } from '../core/documents/mod-file.ts';
import type { ModSummary } from '../core/mod/summary.ts';
import type { ModChange } from '../services/operations/change-mod.ts';
import { operations } from '../services/runners/local-runner.ts';
import { createEventPrinter, type OutputOptions, printResult } from './terminal.ts';

/** Aligns `rows` in columns. */
function formatTable(rows: readonly string[][]): string[] {
  const widths = rows[0].map((_, column) => Math.max(...rows.map((row) => row[column].length)));
  return rows.map((row) =>
    `  ${row.map((cell, column) => cell.padEnd(widths[column])).join('  ')}`.trimEnd(),
  );
}

function formatStack({
  info: { name, version, author },
  edits,
}: Pick<ModSummary, 'info' | 'edits'>): string[] {
  const title = [name, version, author && `by ${author}`].filter(Boolean).join(' ');
  if (edits.length === 0) return [`${title}: no edits`];
  return [
    `${title}, bottom first:`,
    ...formatTable([
      ['Index', 'Id', 'Kind', 'Season', 'Visible', 'Opacity', 'Name'],
      ...edits.map((edit, index) => [
        String(index),
        edit.id,
        edit.map === 'albedo' ? edit.kind : `${edit.kind} (${edit.map})`,
        edit.season,
        edit.visible ? 'yes' : 'no',
        `${Math.round(100 * edit.opacity)}%`,
        edit.name,
      ]),
    ]),
  ];
}

export async function runModListCommand(mod: string, options: OutputOptions): Promise<void> {
  const summary = await operations.readMod({ mod });
  printResult(options, summary, () => formatStack(summary));
}

export async function runModChangeCommand(
  mod: string,
  change: ModChange,
  options: OutputOptions,
): Promise<void> {
  const result = await operations.changeMod({ mod, change });
  const prefix = change.type === 'undo' ? 'Undone' : change.type === 'redo' ? 'Redone' : 'Done';
  printResult(options, result, () => [`${prefix}: ${result.label}`, ...formatStack(result)]);
}

export function runModInfoCommand(
  mod: string,
  options: Partial<Omit<ModInfo, 'version'>> & { modVersion?: string } & OutputOptions,
): Promise<void> {
  const { name, author, modVersion: version } = options;
  return (name ?? author ?? version) === undefined
    ? runModListCommand(mod, options)
    : runModChangeCommand(mod, { type: 'info', name, author, version }, options);
}

export async function runModHistoryCommand(
  mod: string,
  options: { clear?: boolean } & OutputOptions,
): Promise<void> {
  const summary = await (options.clear
    ? operations.changeMod({ mod, change: { type: 'clearHistory' } })
    : operations.readMod({ mod }));
  const { undo, redo, discarded } = summary.history;
  const formatSection = (title: string, rows: string[][]): string[] =>
    rows.length > 0 ? [title, ...formatTable(rows)] : [];
  const lines = [
    ...formatSection('"mod undo" reverts, next first:', undo.map((label) => [label]).reverse()),
    ...formatSection('"mod redo" repeats, next first:', redo.map((label) => [label]).reverse()),
    ...formatSection(
      '"mod restore" adds back:',
      discarded.map(({ id, name }) => [id, name]),
    ),
  ];
  printResult(options, summary, () => (lines.length > 0 ? lines : ['The history is empty.']));
}

export async function runModMergeCommand(
  mods: string[],
  options: { out: string } & OutputOptions,
): Promise<void> {
  const summary = await operations.mergeMods({ mods, out: options.out });
  printResult(options, { out: options.out, ...summary }, () => formatStack(summary));
}

export async function runModPackCommand(
  mod: string,
  options: { out: string } & OutputOptions,
): Promise<void> {
  const result = await operations.packMod({ mod, out: options.out }, { onEvent: createEventPrinter() });
  printResult(options, result, () => [
    `Wrote ${result.out}: ${result.bytes.toLocaleString('en')} bytes`,
    ...formatStack(result),
  ]);
}
