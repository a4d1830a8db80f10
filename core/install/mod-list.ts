/** The ordered list of installed mods, and how `install` and `uninstall` find a mod in it. */
import { sha256 } from '../codecs/sha256.ts';
import { createPlainMod, type InstalledMod, type JournalEntry } from '../documents/journal-file.ts';
import { createMemorySource } from '../io/byte-source.ts';
import { InputError } from '../io/errors.ts';
import { type Folder, getBaseName, readRequiredFile } from '../io/folder.ts';
import { type Mod, openMod } from '../mod/mod.ts';
import { openModArchive } from '../mod/open-mod-archive.ts';
import { packMod } from '../mod/pack-mod.ts';
import type { ModIdentity } from '../world/world.ts';
import { isSameMod, type Journal } from './journal.ts';
import { getArchivedFile, hashArchivedFile } from './replacement.ts';
import type { Track } from './track.ts';

export interface ListedMod {
  readonly record: InstalledMod;
  /** Unset if only its files are known. */
  readonly mod?: Mod | undefined;
  /** The zip of its edits, if the journal may lack it. */
  readonly archive?: Uint8Array | undefined;
}

/** Opens the directory or zip that a mod was installed from. Returns `undefined` if it is gone. */
export type FindSource = (path: string) => Promise<Folder | undefined>;

/** At least one is set. `identity` is that of the directory or zip that the user named. */
export interface ModSelector {
  readonly idOrName?: string | undefined;
  readonly identity?: ModIdentity | undefined;
}

export async function readListedMod(directory: Folder): Promise<ListedMod> {
  const mod = await openMod(directory);
  if (!mod) return { record: createPlainMod(directory.name) };
  const archive = await packMod(mod);
  const { id, info } = mod;
  const name = info.name || getBaseName(directory.name);
  return {
    record: { id, ...info, name, path: directory.name, editsHash: await sha256(archive) },
    mod,
    archive,
  };
}

/** Reads an installed mod's edits from the journal. */
export async function openListedMod(journal: Journal, record: InstalledMod): Promise<ListedMod> {
  if (!record.editsHash) return { record };
  const source = createMemorySource(record.path, await journal.readVersion(record.editsHash));
  return { record, mod: await openMod(await openModArchive(source)) };
}

export function getModEntries(entries: readonly JournalEntry[], { id }: InstalledMod): JournalEntry[] {
  return entries.filter(({ modIds }) => modIds.includes(id));
}

/** Returns whether the slot of each of `entries` holds one of the files in `directory`. */
export async function containsEntries(
  track: Track,
  directory: Folder,
  entries: readonly JournalEntry[],
): Promise<boolean> {
  const hashes = new Set(
    await Array.fromAsync(await track.listModFiles(directory), async (path) =>
      sha256(await readRequiredFile(directory, path)),
    ),
  );
  for (const { path } of entries)
    if (!hashes.has(await hashArchivedFile(getArchivedFile(track, path)))) return false;
  return true;
}

/** Returns the edits of a mod that version 1 installed, if its directory is still as it was then. */
export async function recoverEdits(
  track: Track,
  record: InstalledMod,
  entries: readonly JournalEntry[],
  findSource: FindSource,
): Promise<ListedMod | undefined> {
  const directory = await findSource(record.path);
  try {
    const swatches = directory && (await openMod(directory))?.version1?.swatches;
    if (!swatches || Object.keys(swatches).length !== entries.length) return undefined;
    return (await containsEntries(track, directory, entries)) ? await readListedMod(directory) : undefined;
  } catch (error) {
    if (error instanceof InputError) return undefined;
    throw error;
  }
}

/** Tries the id, then the directory or zip, then the name. */
export function selectMod(mods: readonly InstalledMod[], { idOrName, identity }: ModSelector): InstalledMod {
  const named = mods.filter(({ name }) => name.toLowerCase() === idOrName?.toLowerCase());
  const selected =
    mods.find(({ id }) => id === idOrName) ??
    mods.find((mod) => identity && isSameMod(mod, identity)) ??
    mods.find(({ path }) => path === identity?.path) ??
    (named.length === 1 ? named[0] : undefined);
  if (selected) return selected;
  throw new InputError(
    named.length > 0
      ? `${named.length} installed mods are named "${idOrName}"; use one of the ids ${named.map(({ id }) => id).join(', ')}`
      : `no mod in the journal has the name, id or path "${idOrName ?? identity?.path}"; "farfield installed" lists them`,
  );
}
