/** A track is the directory of a game's archives and their journal. This is all that `install` knows about a game. */
import { sha256 } from '../codecs/sha256.ts';
import type { Slot } from '../codecs/slot.ts';
import type { JournalEntry } from '../documents/journal-file.ts';
import { InputError, type Problem, type ProblemLog } from '../io/errors.ts';
import { type Folder, getBaseName } from '../io/folder.ts';
import type { World } from '../world/world.ts';
import { Journal, readCopiedEntries } from './journal.ts';

/** An archive whose entries can be overwritten in place. */
export interface Archive {
  /** Its path, for messages. */
  readonly name: string;
  getEntryOffset(index: number): number;
  /** Returns why the entry cannot be read, or `undefined` if its record is valid. */
  getEntryError(index: number): string | undefined;
  /** Returns `undefined` if the entry cannot be read. */
  getSlot(index: number): Slot | undefined;
  /** Returns the slot's bytes, still compressed. */
  readStored(index: number): Promise<Uint8Array>;
  unpack(index: number, stored: Uint8Array): Uint8Array;
}

export interface ArchivedFile {
  /** The game path. */
  readonly path: string;
  readonly archive: Archive;
  /** The index in `archive`. */
  readonly entry: number;
}

export interface Track {
  readonly directory: Folder;
  /** The journal's directory, relative to `directory`. */
  readonly journalPath: string;
  /** The files that a mod may replace, by game path. No other entry may be written. */
  readonly files: ReadonlyMap<string, ArchivedFile>;
  /** The archives that could be opened, by `getArchiveName`. */
  readonly archiveNames: ReadonlySet<string>;
  /** Why an archive could not be opened, or is incomplete. */
  readonly archiveProblems: readonly Problem[];
  /** Returns the path of every file in `mod` that is meant to replace one of the game's. */
  listModFiles(mod: Folder): Promise<string[]>;
  /** Returns the game path that a mod's file replaces, or throws `InputError` if it may replace none. */
  getTargetPath(modFilePath: string): string;
  /** Names the set of files that must be consistent with the one at this game path, such as a cell's maps. */
  getGroupName(path: string): string;
  /** Describes what a replacement must have in common with the shipped file. Throws `InputError` if `bytes` are invalid. */
  describeLayout(path: string, bytes: Uint8Array): string;
  /** Opens the world as shipped, whatever the journal says is installed. */
  openShippedWorld(log: ProblemLog): Promise<World>;
}

/** A journal entry, and the current content of its slot. */
export interface SlotState {
  readonly entry: JournalEntry;
  /** Unset if the slot is gone, or holds bytes that the journal does not account for. Such a slot is never written. */
  readonly current?: { readonly file: ArchivedFile; readonly hash: string };
}

/** Returns the archive's name as the journal stores it. */
export function getArchiveName({ name }: Archive): string {
  return getBaseName(name).toLowerCase();
}

export function openJournal({ directory, journalPath }: Track): Promise<Journal> {
  return Journal.open(directory, journalPath);
}

/** Finds each journal entry's slot by path and hashes it. An unreadable slot throws, so that it is not taken for removed. */
export function readSlotStates(track: Track, journal: Journal): Promise<SlotState[]> {
  return Array.fromAsync(journal.entries.values(), async (entry): Promise<SlotState> => {
    const file = track.files.get(entry.path);
    if (!file) {
      if (track.archiveNames.has(entry.archive)) return { entry };
      const cause = track.archiveProblems.find(({ file }) => file.toLowerCase().endsWith(entry.archive));
      throw new InputError(
        `archive holds an installed mod and cannot be read: ${cause?.reason ?? 'file is missing'}`,
        cause?.file ?? entry.archive,
      );
    }
    const entryError = file.archive.getEntryError(file.entry);
    if (entryError) throw new InputError(entryError, entry.path);
    const stored = await file.archive.readStored(file.entry);
    return (await journal.findEntry(entry.path, stored))
      ? { entry, current: { file, hash: await sha256(stored) } }
      : { entry };
  });
}

/** Returns the entries whose slots hold a mod's bytes according to the journal's copies, and that `journal` cannot restore. */
export async function findUnjournalledEntries(track: Track, journal: Journal): Promise<JournalEntry[]> {
  const journalEntries = journal.entries;
  const entriesByPath = new Map<string, JournalEntry>();
  for (const entry of await readCopiedEntries(track.directory, track.journalPath)) {
    const file = track.files.get(entry.path);
    if (!file || journalEntries.has(entry.path) || file.archive.getEntryError(file.entry)) continue;
    if ((await sha256(await file.archive.readStored(file.entry))) === entry.installed)
      entriesByPath.set(entry.path, entry);
  }
  return [...entriesByPath.values()];
}
