/** `install` and `uninstall`. Without a `disk`, each is a dry run. */
import type { InstalledMod, JournalEntry } from '../documents/journal-file.ts';
import { InputError, ProblemLog } from '../io/errors.ts';
import type { Folder } from '../io/folder.ts';
import { readBuildOutput } from './composition.ts';
import { isSameMod } from './journal.ts';
import {
  containsEntries,
  type FindSource,
  getModEntries,
  type ListedMod,
  type ModSelector,
  openListedMod,
  readListedMod,
  recoverEdits,
  selectMod,
} from './mod-list.ts';
import { createPlan, createReportedEntry, type PlanInput } from './plan.ts';
import { hashArchivedFile, resolveModFiles } from './replacement.ts';
import { describeUnjournalled, type InstallReport, type ReportedEntry, type ReportedMod } from './report.ts';
import { findUnjournalledEntries, openJournal, readSlotStates, type SlotState, type Track } from './track.ts';
import { getActiveEntries, type ProgressCallback, type TrackDisk, Transaction } from './transaction.ts';

export interface InstallOptions {
  readonly disk?: TrackDisk | undefined;
  readonly log?: ProblemLog | undefined;
  readonly findSource?: FindSource | undefined;
  /** Returns the progress callback of one stage. */
  readonly trackProgress?: ((stage: string) => ProgressCallback) | undefined;
}

type TrackState = Awaited<ReturnType<typeof readTrackState>>;

/** Installs a mod after the others, or in the position that it already has. */
export async function install(
  track: Track,
  directory: Folder,
  options: InstallOptions = {},
): Promise<InstallReport> {
  const { findSource = async () => undefined, log = new ProblemLog() } = options;
  const incoming = await readListedMod(directory);
  const { record, mod } = incoming;
  const { plainPaths, hashesByPath } = await readBuildOutput(track, directory, mod, log);
  const plainFiles = resolveModFiles(track, directory, plainPaths);
  if (plainFiles.length === 0 && !mod?.edits.length)
    throw new InputError('mod holds no swatch, and no edit', directory.name);
  const state = await recoverTrack(track, options);
  await requireNotInstalled(track, state, record, hashesByPath);

  const previous = await findPreviousRecord(track, state, directory, record, findSource);
  const mods = await Array.fromAsync(state.activeMods, async (other): Promise<ListedMod> => {
    if (other === previous) return incoming;
    const entries = getModEntries(state.activeEntries, other);
    const recovered = other.editsHash ? undefined : await recoverEdits(track, other, entries, findSource);
    return recovered && recovered.record.id !== record.id ? recovered : openListedMod(state.journal, other);
  });
  if (!previous) mods.push(incoming);
  const plan = await applyMods(track, state, { mods, incoming: { record, directory, plainFiles } }, options);
  if (plan.entries.length === 0)
    throw new InputError('mod changes nothing: none of its visible edits reaches this world', directory.name);
  return createReport(state, [createReportedMod(record, plan.state.entries)], plan.entries);
}

/** Removes one mod. The archives are then as if only the others had been installed. */
export async function uninstallMod(
  track: Track,
  selector: ModSelector,
  options: InstallOptions = {},
): Promise<InstallReport> {
  const { mods: records } = await openJournal(track);
  if (records.length === 0) requireJournalled(track, (await readTrackState(track)).unjournalled);
  const record = selectMod(records, selector);
  if (records.length === 1) return uninstallAll(track, options);
  const state = await recoverTrack(track, options);
  const mods = await Array.fromAsync(
    state.activeMods.filter(({ id }) => id !== record.id),
    (other) => openListedMod(state.journal, other),
  );
  const plan = await applyMods(track, state, { mods }, options);
  return createReport(state, [createReportedMod(record, state.activeEntries)], plan.entries);
}

/** Removes every mod. It needs no free disk space. */
export async function uninstallAll(track: Track, options: InstallOptions = {}): Promise<InstallReport> {
  const state = await readTrackState(track);
  const transaction = createTransaction(track, options);
  if (transaction) {
    await transaction.restoreAll();
    requireJournalled(track, state.unjournalled);
    await transaction.removeCopies();
  }
  const entries = state.slotStates
    .filter(({ entry, current }) => current && current.hash !== entry.shipped)
    .map(({ entry }) => entry);
  return createReport(
    state,
    state.journal.mods
      .map((mod) => createReportedMod(mod, entries))
      .filter(({ entryCount }) => entryCount > 0),
    entries.map((entry) => createReportedEntry(entry, 'restore')),
  );
}

function createTransaction(track: Track, { disk, trackProgress }: InstallOptions): Transaction | undefined {
  return disk && new Transaction(track, disk, trackProgress?.('Writing the archives'));
}

async function readTrackState(track: Track) {
  const journal = await openJournal(track);
  const slotStates = await readSlotStates(track, journal);
  const activeEntries = [...getActiveEntries(slotStates).values()];
  return {
    journal,
    slotStates,
    activeEntries,
    /** A mod that an update or a repair has entirely replaced is no longer installed. */
    activeMods: journal.mods.filter((mod) => getModEntries(activeEntries, mod).length > 0),
    unjournalled: await findUnjournalledEntries(track, journal),
    wasUnfinished: Boolean(journal.pending),
  };
}

/** Completes an interrupted run, and returns the resulting state. */
async function recoverTrack(track: Track, options: InstallOptions): Promise<TrackState> {
  const wasUnfinished = Boolean((await openJournal(track)).pending);
  await createTransaction(track, options)?.completePending();
  const state = await readTrackState(track);
  requireJournalled(track, state.unjournalled);
  return { ...state, wasUnfinished };
}

function requireJournalled(track: Track, unjournalled: readonly Pick<JournalEntry, 'mod'>[]): void {
  if (unjournalled.length > 0) throw new InputError(describeUnjournalled(unjournalled), track.directory.name);
}

/** Throws if a slot with no journal entry holds a file that the mod built. That needs no copy of the journal. */
async function requireNotInstalled(
  track: Track,
  { journal }: TrackState,
  record: InstalledMod,
  hashesByPath: ReadonlyMap<string, readonly string[]>,
): Promise<void> {
  const journalEntries = journal.entries;
  const unjournalled: Pick<JournalEntry, 'mod'>[] = [];
  for (const [path, hashes] of hashesByPath) {
    const file = track.files.get(path);
    if (!file || journalEntries.has(path) || file.archive.getEntryError(file.entry)) continue;
    if (hashes.includes(await hashArchivedFile(file))) unjournalled.push({ mod: record.path });
  }
  requireJournalled(track, unjournalled);
}

/** Finds the mod by id, then by path. One that has no id is also found after a move, by its files. */
async function findPreviousRecord(
  track: Track,
  { activeMods, activeEntries }: TrackState,
  directory: Folder,
  record: InstalledMod,
  findSource: FindSource,
): Promise<InstalledMod | undefined> {
  const match =
    activeMods.find((mod) => isSameMod(mod, record)) ?? activeMods.find(({ path }) => path === record.path);
  if (match) return match;
  for (const mod of activeMods) {
    if (mod.editsHash || (await findSource(mod.path))) continue;
    if (await containsEntries(track, directory, getModEntries(activeEntries, mod))) return mod;
  }
  return undefined;
}

async function applyMods(
  track: Track,
  { journal, slotStates }: TrackState,
  change: Pick<PlanInput, 'mods' | 'incoming'>,
  options: InstallOptions,
): ReturnType<typeof createPlan> {
  const { disk, log = new ProblemLog() } = options;
  const input = {
    track,
    journal,
    slotStates,
    ...change,
    log,
    onProgress: options.trackProgress?.('Preparing files'),
  };
  const transaction = createTransaction(track, options);
  if (!transaction || !disk) return createPlan(input);
  const freeBytes = await disk.getFreeBytes();
  return transaction.commit((storeVersion) => createPlan({ ...input, disk: { storeVersion, freeBytes } }));
}

function createReportedMod(mod: InstalledMod, entries: readonly JournalEntry[]): ReportedMod {
  const { id, name, author, version, path } = mod;
  return { id, name, author, version, path, entryCount: getModEntries(entries, mod).length };
}

function createReport(
  state: TrackState,
  mods: readonly ReportedMod[],
  entries: readonly ReportedEntry[],
): InstallReport {
  return {
    mods,
    entries,
    lapsed: getLapsedEntries(state.slotStates, Boolean(state.journal.pending)),
    unjournalled: state.unjournalled.map((entry) => createReportedEntry(entry, 'keep')),
    wasUnfinished: state.wasUnfinished,
  };
}

/** While a transaction is pending, a slot with its shipped bytes has not lapsed: it has not been written yet. */
function getLapsedEntries(slotStates: readonly SlotState[], isUnfinished: boolean): ReportedEntry[] {
  return slotStates
    .filter(({ entry, current }) => !current || (current.hash === entry.shipped && !isUnfinished))
    .map(({ entry }) => createReportedEntry(entry, 'keep'));
}
