import type { Slot } from '../codecs/slot.ts';
import type { InstalledMod } from '../documents/journal-file.ts';
import { getBaseName } from '../io/folder.ts';
import { VERIFY_ADVICE } from './journal.ts';

export interface ReportedEntry {
  readonly path: string;
  readonly archive: string;
  /** The directory or zip that it came from; of several, the last to be installed. */
  readonly mod: string;
  readonly action: 'write' | 'restore' | 'keep';
  /** These are set for a replacement: its coding, and the bytes that it needs and that its slot has. */
  readonly coding?: Slot['coding'];
  readonly used?: number;
  readonly available?: number;
  /** The directory or zip of the mod that it is composed over, if any. */
  readonly over?: string | undefined;
}

export interface ReportedMod extends Omit<InstalledMod, 'editsHash'> {
  /** The entries that it has a part in. */
  readonly entryCount: number;
}

export interface InstallReport {
  /** The mods that the run installs or removes, in the order of installing. */
  readonly mods: readonly ReportedMod[];
  readonly entries: readonly ReportedEntry[];
  /** Those that were installed, and that an update or a repair has since replaced. */
  readonly lapsed: readonly ReportedEntry[];
  /** Those that hold a mod's bytes, and whose shipped bytes were lost with the journal. */
  readonly unjournalled: readonly ReportedEntry[];
  /** Whether an earlier run was interrupted. */
  readonly wasUnfinished: boolean;
}

const formatSwatchCount = (count: number): string => `${count} ${count === 1 ? 'swatch' : 'swatches'}`;

/** A game with no journal may still hold a mod, so this does not call it unmodded. */
export const NO_MODS_MESSAGE = `The journal lists no mod. If the game shows one, ${VERIFY_ADVICE}.`;

export function describeMod({ name, version, author, entryCount }: ReportedMod): string {
  return `${name}${version && ` ${version}`}${author && ` by ${author}`}: ${formatSwatchCount(entryCount)}`;
}

/** Returns one line for each mod in `entries`. */
export function describeEntries(entries: readonly Pick<ReportedEntry, 'mod'>[]): string[] {
  return [...Map.groupBy(entries, ({ mod }) => mod)].map(
    ([mod, modEntries]) => `${getBaseName(mod)}: ${formatSwatchCount(modEntries.length)}`,
  );
}

export function describeUnjournalled(entries: readonly Pick<ReportedEntry, 'mod'>[]): string {
  return `the game holds a mod (${describeEntries(entries).join(', ')}) whose journal is missing, so Farfield cannot restore the shipped bytes; ${VERIFY_ADVICE}`;
}

/** Returns a run's summary, for both the command line and the panel. */
export function describeInstall(report: InstallReport, isDone: boolean): string[] {
  const { entries, lapsed, unjournalled } = report;
  const { write = [], restore = [], keep = [] } = Object.groupBy(entries, ({ action }) => action);
  const composed = entries.flatMap(({ over }) => (over ? [{ mod: over }] : []));
  const lines = [
    write.length > 0 &&
      `${isDone ? 'Wrote' : 'Would write'} ${formatSwatchCount(write.length)} into the game.`,
    restore.length > 0 &&
      `${isDone ? 'Put' : 'Would put'} back ${formatSwatchCount(restore.length)} as shipped.`,
    keep.length > 0 && `Already in the game: ${formatSwatchCount(keep.length)}.`,
    entries.length + unjournalled.length === 0 && NO_MODS_MESSAGE,
    unjournalled.length > 0 && `Warning: ${describeUnjournalled(unjournalled)}.`,
    ...describeEntries(composed).map((mod) => `Composed over another mod, ${mod}.`),
    ...describeEntries(lapsed).map(
      (mod) => `No longer applies, since the game has been updated or repaired, ${mod}.`,
    ),
  ];
  return lines.filter((line) => line !== false);
}
