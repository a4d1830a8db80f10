/** Reads an install's journal, and tells which of an archive's bytes it accounts for. */

import { sha256 } from '../codecs/sha256.ts';
import {
  type InstalledMod,
  type JournalEntry,
  type JournalFile,
  parseJournalFile,
} from '../documents/journal-file.ts';
import { readAllBytes } from '../io/byte-source.ts';
import { InputError, ProblemLog } from '../io/errors.ts';
import { type Folder, joinPath } from '../io/folder.ts';
import type { ModIdentity } from '../world/world.ts';

export const INSTALLED_FILE = 'installed.json';
/** While this exists, a slot that either file names may hold any mixture of its versions. */
export const PENDING_FILE = 'pending.json';

/** Copies of those two beside the journal's directory, by which modded slots are recognised if it is deleted. */
export const INSTALLED_COPY = 'farfield-installed.json';
export const PENDING_COPY = 'farfield-pending.json';

export const VERIFY_ADVICE = "have the store verify the game's files";

export type EntriesByPath = ReadonlyMap<string, JournalEntry>;

export const indexByPath = (entries: Iterable<JournalEntry>): EntriesByPath =>
  new Map(Array.from(entries, (entry) => [entry.path, entry]));

export async function readJournalFile(directory: Folder, path: string): Promise<JournalFile | undefined> {
  const source = await directory.open(path);
  return source && parseJournalFile(await readAllBytes(source), source.name);
}

export function getCopyPath(journalPath: string, name: string): string {
  return journalPath.replace(/[^/]+$/, name);
}

/** Returns the entries in the journal's copies. A damaged copy is ignored, so that it cannot prevent an uninstall. */
export async function readCopiedEntries(directory: Folder, journalPath: string): Promise<JournalEntry[]> {
  const copies = await Array.fromAsync([INSTALLED_COPY, PENDING_COPY], (name) =>
    new ProblemLog().attempt(name, () => readJournalFile(directory, getCopyPath(journalPath, name))),
  );
  return copies.flatMap((copy) => copy?.entries ?? []);
}

/** A mod whose edits the journal holds is matched by id, and any other by path. */
export function isSameMod(installedMod: InstalledMod, { id, path }: ModIdentity): boolean {
  return installedMod.editsHash ? installedMod.id === id : installedMod.path === path;
}

export class Journal {
  readonly installed: EntriesByPath;
  readonly pending: EntriesByPath | undefined;
  /** In the order of installing. While a transaction is pending, those of both its states. */
  readonly mods: readonly InstalledMod[];
  readonly #directory: Folder;
  readonly #path: string;

  /** @param path The journal's directory within `directory`. It need not exist. */
  static async open(directory: Folder, path: string): Promise<Journal> {
    const [installed, pending] = await Array.fromAsync([INSTALLED_FILE, PENDING_FILE], (name) =>
      readJournalFile(directory, joinPath(path, name)),
    );
    return new Journal(directory, path, installed, pending);
  }

  private constructor(
    directory: Folder,
    path: string,
    installed: JournalFile | undefined,
    pending: JournalFile | undefined,
  ) {
    this.#directory = directory;
    this.#path = path;
    this.installed = indexByPath(installed?.entries ?? []);
    this.pending = pending && indexByPath(pending.entries);
    const mods = [installed, pending].flatMap((file) => file?.mods ?? []);
    this.mods = [...new Map(mods.map((mod) => [mod.id, mod])).values()];
  }

  /** Returns whether `entry` came from the mod, alone or composed with others. */
  isFromMod({ modIds }: JournalEntry, identity: ModIdentity): boolean {
    return this.mods.some((mod) => modIds.includes(mod.id) && isSameMod(mod, identity));
  }

  /** The installed entries, overridden by the pending ones. */
  get entries(): EntriesByPath {
    return new Map([...this.installed, ...(this.pending ?? [])]);
  }

  /** Returns one version of a slot, verified against `hash`. */
  async readVersion(hash: string): Promise<Uint8Array> {
    const path = joinPath(this.#path, `${hash}.bin`);
    const source = await this.#directory.open(path);
    const bytes = source && (await readAllBytes(source));
    if (bytes && (await sha256(bytes)) === hash) return bytes;
    throw new InputError(
      `journal file is ${bytes ? 'damaged' : 'missing'}; ${VERIFY_ADVICE}, and then uninstall`,
      `${this.#directory.name}/${path}`,
    );
  }

  /** Returns the entry that accounts for `stored`, or `undefined` if another program, such as an updater, wrote the slot. */
  async findEntry(path: string, stored: Uint8Array): Promise<JournalEntry | undefined> {
    const journalEntries = [this.pending?.get(path), this.installed.get(path)].filter(
      (entry) => entry !== undefined,
    );
    if (journalEntries.length === 0) return undefined;
    const [latest] = journalEntries;
    const versions = journalEntries
      .filter(({ shipped }) => shipped === latest.shipped)
      .flatMap(({ shipped, installed }) => [shipped, installed]);
    if (versions.includes(await sha256(stored))) return latest;
    if (!this.pending) return undefined;
    const candidates = await Array.fromAsync(new Set(versions), (hash) => this.readVersion(hash));
    const isTorn =
      stored.length === candidates[0].length &&
      stored.every((byte, offset) => candidates.some((bytes) => bytes[offset] === byte));
    return isTorn ? latest : undefined;
  }
}
