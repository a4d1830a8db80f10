import { sha256 } from '../../codecs/sha256.ts';
import { Journal, readCopiedEntries, VERIFY_ADVICE } from '../../install/journal.ts';
import { InputError, type ProblemLog, withFileContext } from '../../io/errors.ts';
import type { Folder } from '../../io/folder.ts';
import type { Catalogue, GameFile } from './catalogue.ts';

export interface ShippedFiles {
  readonly journal: Journal;
  /** Reads the shipped bytes of every modded entry. */
  readonly catalogue: Catalogue;
}

/**
 * Returns `undefined` if nothing is installed. Logs an unfinished install.
 *
 * @param isRequired Makes an unreadable journal an error, since a modded swatch would be taken for an original.
 */
export async function openShippedFiles(
  catalogue: Catalogue,
  directory: Folder,
  isRequired: boolean,
  log: ProblemLog,
): Promise<ShippedFiles | undefined> {
  const { journalPath } = catalogue;
  if (journalPath === undefined) return undefined;
  const openJournal = (): Promise<Journal> => Journal.open(directory, journalPath);
  const journal = await (isRequired ? openJournal() : log.attempt(journalPath, openJournal));
  if (!journal) return undefined;
  if (journal.pending)
    log.notice(
      directory.name,
      'an install or uninstall is unfinished; run either to recover before you start the game',
    );
  const { entries } = journal;
  const copiesByPath = Map.groupBy(await readCopiedEntries(directory, journalPath), ({ path }) => path);
  if (entries.size + copiesByPath.size === 0) return undefined;

  const getShippedFile = <File extends GameFile>(file: File): File => {
    const { path, archive, entry = 0 } = file;
    if (!archive || !(entries.has(path) || copiesByPath.has(path))) return file;
    const readShipped = async (stored: Uint8Array): Promise<Uint8Array> => {
      const journalEntry = await journal.findEntry(path, stored);
      if (journalEntry) return journal.readVersion(journalEntry.shipped);
      const hash = await sha256(stored);
      if (copiesByPath.get(path)?.some(({ installed }) => installed === hash))
        throw new InputError(
          `entry holds a mod, and the journal with its shipped bytes is gone; ${VERIFY_ADVICE}`,
          path,
        );
      return stored;
    };
    return {
      ...file,
      async read(signal?: AbortSignal) {
        const bytes = await readShipped(await archive.readStored(entry, signal));
        return withFileContext(path, () => archive.unpack(entry, bytes));
      },
    };
  };
  return {
    journal,
    catalogue: {
      ...catalogue,
      files: catalogue.files.map(getShippedFile),
      listNearFieldFiles: () => catalogue.listNearFieldFiles().map(getShippedFile),
    },
  };
}
