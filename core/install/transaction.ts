/**
 * Brings the archives from one set of installed entries to another, so that a crash at any step loses nothing:
 *
 * 1. Every version of every slot goes into the journal, and is flushed.
 * 2. `pending.json` is created atomically and flushed, after its copy. From here on, a later run can complete or revert it.
 * 3. The slots are written, flushed and read back.
 * 4. `pending.json` is renamed to `installed.json`. Neither this nor a rollback needs free space.
 */
import { sha256 } from '../codecs/sha256.ts';
import { formatJournalFile, type JournalFile, parseJournalFile } from '../documents/journal-file.ts';
import { InputError } from '../io/errors.ts';
import { getBaseName } from '../io/folder.ts';
import {
  type EntriesByPath,
  getCopyPath,
  INSTALLED_COPY,
  INSTALLED_FILE,
  indexByPath,
  PENDING_COPY,
  PENDING_FILE,
} from './journal.ts';
import { openJournal, readSlotStates, type SlotState, type Track } from './track.ts';

/** Every write that an install makes. None is durable until it has been flushed. */
export interface TrackDisk {
  /** These four take paths relative to the journal's directory. */
  create(name: string, bytes: Uint8Array): Promise<void>;
  rename(oldName: string, newName: string): Promise<void>;
  remove(name: string): Promise<void>;
  /** `''` flushes the entries of that directory and of its parent. */
  flush(name: string): Promise<void>;
  getFreeBytes(): Promise<number>;
  /** Opens an archive for writing, by file name. Throws `InputError` if it is not writable. */
  openArchive(
    archive: string,
  ): Promise<{ write(offset: number, bytes: Uint8Array): Promise<void>; flush(): Promise<void> }>;
}

export type StoreVersion = (hash: string, bytes: Uint8Array) => Promise<void>;
export type ProgressCallback = (doneCount: number, totalCount: number) => void;

const TEMPORARY_FILE = 'pending.tmp';
const VERSION_FILE = /^([\da-f]{64})\.bin$/;

/** Returns the entries whose slots hold what the journal says is installed. */
export function getActiveEntries(slotStates: readonly SlotState[]): EntriesByPath {
  return indexByPath(
    slotStates.filter(({ entry, current }) => current?.hash === entry.installed).map(({ entry }) => entry),
  );
}

export class Transaction {
  readonly #track: Track;
  readonly #disk: TrackDisk;
  readonly #onProgress: ProgressCallback | undefined;

  /** @param onProgress Called for each slot that is written. */
  constructor(track: Track, disk: TrackDisk, onProgress?: ProgressCallback) {
    this.#onProgress = onProgress;
    this.#track = track;
    this.#disk = disk;
  }

  /** Completes the transaction of an interrupted run. */
  async completePending(): Promise<void> {
    const { pending } = await openJournal(this.#track);
    if (!pending) return;
    await this.#writeSlots(pending);
    await this.#promotePending();
  }

  /** Restores the shipped bytes of every slot, and removes the journal. It creates no file, so it needs no free space. */
  async restoreAll(): Promise<void> {
    const journal = await openJournal(this.#track);
    if (!journal.pending && journal.installed.size > 0) {
      await this.#prepareWrites(new Map());
      await this.#disk.rename(INSTALLED_FILE, PENDING_FILE);
    }
    await this.#disk.flush('');
    await this.#writeSlots(new Map());
    await this.#disk.remove(INSTALLED_FILE);
    await this.#disk.flush('');
    await this.#disk.remove(PENDING_FILE);
    await this.#removeUnusedFiles();
  }

  /** Removes the journal's copies. No slot may hold a mod's bytes. */
  async removeCopies(): Promise<void> {
    for (const name of [PENDING_COPY, INSTALLED_COPY]) await this.#disk.remove(`../${name}`);
  }

  /**
   * No transaction may be pending. On `InputError`, the archives are rolled back.
   *
   * @param prepare Returns the target state, after passing each version that the journal may lack to `storeVersion`.
   */
  async commit<Plan extends { state: JournalFile }>(
    prepare: (storeVersion: StoreVersion) => Promise<Plan>,
  ): Promise<Plan> {
    const journal = await openJournal(this.#track);
    const previousEntries = getActiveEntries(await readSlotStates(this.#track, journal));
    let plan: Plan;
    try {
      plan = await prepare(async (hash, bytes) => {
        // An intact version may be the only copy, so it is never rewritten.
        await journal.readVersion(hash).catch(() => this.#disk.create(`${hash}.bin`, bytes));
        await this.#disk.flush(`${hash}.bin`);
      });
      for (const { path } of [...previousEntries.values(), ...plan.state.entries])
        await this.#disk.openArchive(getBaseName(this.#track.files.get(path)?.archive.name ?? ''));
      const bytes = formatJournalFile(plan.state);
      // A state that exceeds the parser's size limit could never be uninstalled.
      parseJournalFile(bytes, PENDING_FILE);
      for (const name of [`../${PENDING_COPY}`, PENDING_FILE]) {
        await this.#disk.create(TEMPORARY_FILE, bytes);
        for (const flushedName of [TEMPORARY_FILE, '']) await this.#disk.flush(flushedName);
        await this.#disk.rename(TEMPORARY_FILE, name);
      }
      await this.#disk.flush('');
      await this.#writeSlots(indexByPath(plan.state.entries));
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      const outcome = await this.#rollBack(previousEntries).then(
        () => 'The game is unchanged',
        () => 'The transaction is unfinished: run "uninstall" before you start the game',
      );
      throw new InputError(`${error.reason}. ${outcome}`, error.file);
    }
    await this.#promotePending();
    return plan;
  }

  /** Verifies every version that `#writeSlots` needs, and opens the archives. Returns the writes for each archive. */
  async #prepareWrites(targetEntries: EntriesByPath) {
    const journal = await openJournal(this.#track);
    const slots = (await readSlotStates(this.#track, journal)).flatMap(({ entry, current }) =>
      current ? [{ ...current, targetHash: targetEntries.get(entry.path)?.installed ?? entry.shipped }] : [],
    );
    const changes = slots.filter(({ hash, targetHash }) => hash !== targetHash);
    for (const { targetHash } of changes) await journal.readVersion(targetHash);
    // An interrupted run may have written a slot and not flushed it, so every archive is flushed, changed or not.
    return Array.fromAsync(
      Map.groupBy(slots, ({ file }) => file.archive),
      async ([archive, archiveSlots]) => ({
        archive,
        writer: await this.#disk.openArchive(getBaseName(archive.name)),
        changedSlots: archiveSlots.filter(({ hash, targetHash }) => hash !== targetHash),
      }),
    );
  }

  /** Journalled slots that `targetEntries` omits get their shipped bytes. */
  async #writeSlots(targetEntries: EntriesByPath): Promise<void> {
    const journal = await openJournal(this.#track);
    const writesByArchive = await this.#prepareWrites(targetEntries);
    const totalCount = writesByArchive.reduce((sum, { changedSlots }) => sum + changedSlots.length, 0);
    let doneCount = 0;
    for (const { archive, writer, changedSlots } of writesByArchive) {
      for (const { file, targetHash } of changedSlots) {
        await writer.write(archive.getEntryOffset(file.entry), await journal.readVersion(targetHash));
        this.#onProgress?.(++doneCount, totalCount);
      }
      await writer.flush();
      for (const { file, targetHash } of changedSlots)
        if ((await sha256(await archive.readStored(file.entry))) !== targetHash)
          throw new InputError(`SHA-256 mismatch after writing entry ${file.path}`, archive.name);
    }
  }

  async #promotePending(): Promise<void> {
    const { directory } = this.#track;
    if (await directory.open(getCopyPath(this.#track.journalPath, PENDING_COPY)))
      await this.#disk.rename(`../${PENDING_COPY}`, `../${INSTALLED_COPY}`);
    await this.#disk.rename(PENDING_FILE, INSTALLED_FILE);
    await this.#removeUnusedFiles();
  }

  async #rollBack(previousEntries: EntriesByPath): Promise<void> {
    if ((await openJournal(this.#track)).pending) await this.#writeSlots(previousEntries);
    for (const name of [PENDING_FILE, `../${PENDING_COPY}`]) await this.#disk.remove(name);
    await this.#removeUnusedFiles();
  }

  /** Removes what the journal no longer needs, once the change that frees it is durable. */
  async #removeUnusedFiles(): Promise<void> {
    const { directory, journalPath } = this.#track;
    await this.#disk.flush('');
    const { installed, mods } = await openJournal(this.#track);
    const referencedHashes = new Set([
      ...installed.values().flatMap((entry) => [entry.shipped, entry.installed]),
      ...mods.flatMap(({ editsHash }) => editsHash ?? []),
    ]);
    for (const { name } of await directory.list(journalPath)) {
      const hash = VERSION_FILE.exec(name)?.[1];
      const isUnused = hash
        ? !referencedHashes.has(hash)
        : name === TEMPORARY_FILE || (name === INSTALLED_FILE && referencedHashes.size === 0);
      if (isUnused) await this.#disk.remove(name);
    }
  }
}
