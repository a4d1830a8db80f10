/** Validates a replacement against the archive entry that it replaces, and packs it for that entry's slot. */
import { sha256 } from '../codecs/sha256.ts';
import { fillSlot, type Slot } from '../codecs/slot.ts';
import { InputError, withFileContext } from '../io/errors.ts';
import type { Folder } from '../io/folder.ts';
import type { Journal } from './journal.ts';
import type { ArchivedFile, Track } from './track.ts';

/** A file in a mod's directory. */
export interface ModFile {
  readonly diskPath: string;
  /** Its location, for messages. */
  readonly name: string;
  readonly file: ArchivedFile;
}

export interface Replacement extends Pick<ModFile, 'name' | 'file'> {
  readonly bytes: Uint8Array;
}

/** Each of `diskPaths` must replace a file that the game has, and no two the same one. */
export function resolveModFiles(track: Track, directory: Folder, diskPaths: readonly string[]): ModFile[] {
  const modFilesByPath = new Map<string, ModFile>();
  for (const diskPath of diskPaths) {
    const name = `${directory.name}/${diskPath}`;
    const file = withFileContext(name, () => getArchivedFile(track, track.getTargetPath(diskPath)));
    const duplicate = modFilesByPath.get(file.path);
    if (duplicate) throw new InputError(`file replaces the same entry as ${duplicate.name}`, name);
    modFilesByPath.set(file.path, { diskPath, name, file });
  }
  return [...modFilesByPath.values()];
}

export function getArchivedFile(track: Track, path: string): ArchivedFile {
  const file = track.files.get(path);
  if (!file) {
    const cause = track.archiveProblems.at(0);
    throw new InputError(
      `the game has no entry named ${path}${cause ? `, unless it is in ${cause.file}: ${cause.reason}` : ''}`,
    );
  }
  const entryError = file.archive.getEntryError(file.entry);
  if (entryError) throw new InputError(`the archive entry cannot be replaced: ${entryError}`);
  return file;
}

/** Returns the unpacked hash of what the slot holds now. */
export async function hashArchivedFile({ path, archive, entry }: ArchivedFile): Promise<string> {
  const stored = await archive.readStored(entry);
  return sha256(withFileContext(path, () => archive.unpack(entry, stored)));
}

/** Returns the slot's current, shipped and replaced bytes. Throws `InputError` if the replacement cannot be installed. */
export async function packReplacement(track: Track, journal: Journal, { name, file, bytes }: Replacement) {
  const { path, archive, entry } = file;
  const stored = await archive.readStored(entry);
  const journalEntry = await journal.findEntry(path, stored);
  const shipped = journalEntry ? await journal.readVersion(journalEntry.shipped) : stored;
  const original = withFileContext(path, () => archive.unpack(entry, shipped));
  const actual = withFileContext(name, () => track.describeLayout(path, bytes));
  const expected = withFileContext(path, () => track.describeLayout(path, original));
  if (actual !== expected) throw new InputError(`file is ${actual}, but the game's is ${expected}`, name);
  const slot = archive.getSlot(entry) as Slot;
  const { filled, used } =
    (await sha256(bytes)) === (await sha256(original))
      ? { filled: shipped, used: slot.length }
      : fillSlot(bytes, slot);
  if (!filled) throw new InputError(describeSlotMismatch(used, slot), name);
  return { stored, shipped, filled, slot, used };
}

function describeSlotMismatch(used: number, { coding, length }: Slot): string {
  const cause =
    used > length
      ? `file is ${used - length} bytes too long: ${used} bytes as ${coding}, for a slot of ${length}`
      : `no ${coding} encoding of the file fills its slot of exactly ${length} bytes`;
  return `${cause}. Make it with "farfield repaint", without --no-fit, or paint less fine detail`;
}
