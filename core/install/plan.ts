/** Computes the journal's target state for a list of mods. Only one build target's files are in memory at a time. */
import { sha256 } from '../codecs/sha256.ts';
import type { InstalledMod, JournalEntry, JournalFile } from '../documents/journal-file.ts';
import { describeDiskShortage } from '../io/disk-space.ts';
import { InputError, type ProblemLog, withFileContext } from '../io/errors.ts';
import { type Folder, readRequiredFile } from '../io/folder.ts';
import { type ComposedTarget, composeMods } from './composition.ts';
import type { Journal } from './journal.ts';
import type { ListedMod } from './mod-list.ts';
import { getArchivedFile, type ModFile, packReplacement, type Replacement } from './replacement.ts';
import type { ReportedEntry } from './report.ts';
import { getArchiveName, type SlotState, type Track } from './track.ts';
import { getActiveEntries, type ProgressCallback, type StoreVersion } from './transaction.ts';

export interface PlanInput {
  readonly track: Track;
  readonly journal: Journal;
  readonly slotStates: readonly SlotState[];
  /** The target list, in order. */
  readonly mods: readonly ListedMod[];
  /** The mod that is being installed, with the files in it that are not build output. */
  readonly incoming?: { record: InstalledMod; directory: Folder; plainFiles: readonly ModFile[] } | undefined;
  readonly log: ProblemLog;
  readonly onProgress?: ProgressCallback | undefined;
  /** Unset in a dry run. */
  readonly disk?: { storeVersion: StoreVersion; freeBytes: number } | undefined;
}

/** Our bound on one entry of `pending.json` and its copy, and on the block padding of its two versions. */
const OVERHEAD_BYTES_PER_ENTRY = 10_000;

export function createReportedEntry(
  { path, archive, mod }: JournalEntry,
  action: ReportedEntry['action'],
): ReportedEntry {
  return { path, archive, mod, action };
}

/** Returns the target state, and what it changes. Every version that it names has been passed to `storeVersion`. */
export async function createPlan(
  input: PlanInput,
): Promise<{ state: JournalFile; entries: ReportedEntry[] }> {
  const { track, journal, slotStates, mods, incoming, disk } = input;
  const recordsById = new Map(mods.map(({ record }) => [record.id, record]));
  const activeEntries = getActiveEntries(slotStates);
  const targetEntries = new Map<string, JournalEntry>();
  const reportedEntries = new Map<string, ReportedEntry>();
  const claimGroup = createCollisionCheck(track, recordsById);

  const addReplacement = async (replacement: Replacement, modIds: readonly string[], target?: string) => {
    const { path, archive } = replacement.file;
    const { stored, shipped, filled, slot, used } = await packReplacement(track, journal, replacement);
    const [shippedHash, installedHash, currentHash] = await Promise.all(
      [shipped, filled, stored].map(sha256),
    );
    const [mod, over] = modIds.toReversed().map((id) => recordsById.get(id)?.path ?? id);
    const entry = {
      path,
      archive: getArchiveName(archive),
      mod,
      modIds,
      target,
      shipped: shippedHash,
      installed: installedHash,
    };
    if (installedHash !== shippedHash) {
      claimGroup(entry);
      targetEntries.set(path, entry);
      await disk?.storeVersion(shippedHash, shipped);
      await disk?.storeVersion(installedHash, filled);
    }
    const action = installedHash === currentHash ? 'keep' : 'write';
    reportedEntries.set(path, {
      ...createReportedEntry(entry, action),
      coding: slot.coding,
      used,
      available: slot.length,
      over,
    });
  };

  const isRetained = (id: string): boolean => recordsById.has(id) && id !== incoming?.record.id;
  for (const entry of activeEntries.values())
    if (entry.target === undefined && entry.modIds.every(isRetained)) {
      claimGroup(entry);
      targetEntries.set(entry.path, entry);
    }

  // A target is rebuilt unless the same unchanged mods reach it, and all that they wrote is still there.
  const entriesByTarget = Map.groupBy(journal.entries.values(), ({ target }) => target);
  const changedTargets: ComposedTarget[] = [];
  for (const target of await composeMods(
    track,
    mods.flatMap(({ mod }) => mod ?? []),
    input.log,
  )) {
    const entries = entriesByTarget.get(target.name) ?? [];
    const isUnchanged =
      entries.length > 0 &&
      target.modIds.every(isRetained) &&
      entries.every(({ path, modIds }) => activeEntries.has(path) && modIds.join() === target.modIds.join());
    if (!isUnchanged) changedTargets.push(target);
    else
      for (const entry of entries) {
        claimGroup(entry);
        targetEntries.set(entry.path, entry);
      }
  }

  const plainFiles = incoming?.plainFiles ?? [];
  if (disk) {
    const paths = [
      ...plainFiles.map(({ file }) => file.path),
      ...changedTargets.flatMap((target) => target.paths),
    ];
    requireFreeSpace(input, new Set(paths), disk.freeBytes);
    for (const { record, archive } of mods)
      if (record.editsHash && archive) await disk.storeVersion(record.editsHash, archive);
  }

  let doneCount = 0;
  const advanceProgress = () => input.onProgress?.(++doneCount, plainFiles.length + changedTargets.length);
  if (incoming)
    for (const { diskPath, name, file } of plainFiles) {
      const bytes = await readRequiredFile(incoming.directory, diskPath);
      await addReplacement({ name, file, bytes }, [incoming.record.id]);
      advanceProgress();
    }
  for (const target of changedTargets) {
    for (const { path, bytes } of await target.readFiles()) {
      claimGroup({ path, modIds: target.modIds, target: target.name });
      // A mod's plain file takes precedence over its own edits, and the first target to write a map over later ones.
      if (targetEntries.has(path)) continue;
      const file = withFileContext(path, () => getArchivedFile(track, path));
      await addReplacement({ name: path, file, bytes }, target.modIds, target.name);
    }
    advanceProgress();
  }

  for (const entry of activeEntries.values())
    if (!targetEntries.has(entry.path) && !reportedEntries.has(entry.path))
      reportedEntries.set(entry.path, createReportedEntry(entry, 'restore'));
  const entries = [...targetEntries.values()];
  const usedIds = new Set(entries.flatMap(({ modIds }) => modIds));
  return {
    state: { mods: [...recordsById.values()].filter(({ id }) => usedIds.has(id)), entries },
    entries: [...reportedEntries.values()],
  };
}

/** Returns a function that throws once a group holds both a plain file of one mod and any file of another. */
function createCollisionCheck(
  track: Track,
  recordsById: ReadonlyMap<string, InstalledMod>,
): (entry: Pick<JournalEntry, 'path' | 'modIds' | 'target'>) => void {
  const groups = new Map<string, { modIds: Set<string>; plainModId?: string }>();
  return ({ path, modIds, target }) => {
    const groupName = track.getGroupName(path);
    const group = groups.getOrInsertComputed(groupName, () => ({ modIds: new Set() }));
    for (const id of modIds) group.modIds.add(id);
    if (target === undefined) group.plainModId ??= modIds[0];
    const otherId = [...group.modIds].find((id) => id !== group.plainModId);
    if (group.plainModId === undefined || otherId === undefined) return;
    const [plain, other] = [group.plainModId, otherId].map((id) => recordsById.get(id));
    throw new InputError(
      `"${plain?.name}" (${plain?.path}) and "${other?.name}" (${other?.path}) both change ${groupName}, and cannot be composed, since "${plain?.name}" has files there with no edits; install only one of them`,
    );
  };
}

/** @param paths Every file that the run may replace. */
function requireFreeSpace(
  { track, journal, mods }: PlanInput,
  paths: ReadonlySet<string>,
  freeBytes: number,
): void {
  const journalEntries = journal.entries;
  let requiredBytes = mods.reduce((sum, { archive }) => sum + (archive?.length ?? 0), 0);
  for (const path of paths) {
    const file = track.files.get(path);
    const slotLength = file?.archive.getSlot(file.entry)?.length ?? 0;
    requiredBytes += slotLength * (journalEntries.has(path) ? 1 : 2) + OVERHEAD_BYTES_PER_ENTRY;
  }
  if (requiredBytes <= freeBytes) return;
  throw new InputError(
    `the journal ${describeDiskShortage(requiredBytes, freeBytes)}; uninstalling every mod needs none`,
    track.directory.name,
  );
}
