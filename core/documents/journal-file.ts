/** A journal's `installed.json` and `pending.json`: the current state of the archives, and the target state. */
import * as z from 'zod';
import { getBaseName } from '../io/folder.ts';
import { formatDocument, parseDocument } from './document.ts';
import { hashSchema } from './mod-file.ts';

const version1EntrySchema = z.strictObject({
  /** The entry's game path. No offset is stored, since a game update may move the entry. */
  path: z.string(),
  /** The file name of the archive that it was in. */
  archive: z.string(),
  /** The directory or zip that the entry was installed from; of several, the last. */
  mod: z.string(),
  /** The SHA-256 of its slot's bytes, which the journal holds as `<hash>.bin`. */
  shipped: hashSchema,
  installed: hashSchema,
});

const entrySchema = version1EntrySchema.extend({
  /** The mods that it came from, in the order of installing. */
  modIds: z.array(z.string()).min(1).readonly(),
  /** The cell or region that those mods' edits were built for. Unset if the entry is a copy of a file. */
  target: z.string().optional(),
});

const installedModSchema = z.strictObject({
  /** `Mod.id`. For a plain directory, and for a mod that version 1 installed, it equals `path`. */
  id: z.string(),
  name: z.string(),
  author: z.string(),
  version: z.string(),
  /** The directory or zip that it was last installed from. */
  path: z.string(),
  /** The SHA-256 of the zip of its edits, which the journal holds as `<hash>.bin`. */
  editsHash: hashSchema.optional(),
});

const version2Schema = z
  .strictObject({
    version: z.literal(2),
    /** In the order of installing. */
    mods: z.array(installedModSchema).readonly(),
    entries: z.array(entrySchema).readonly(),
  })
  .refine(
    ({ mods, entries }) =>
      new Set(entries.flatMap(({ modIds }) => modIds)).isSubsetOf(new Set(mods.map(({ id }) => id))),
    'an entry has an id in modIds that is not in mods',
  );

const journalSchema = z.discriminatedUnion(
  'version',
  [version2Schema, z.strictObject({ version: z.literal(1), entries: z.array(version1EntrySchema) })],
  { error: ({ code }) => (code === 'invalid_union' ? 'is unknown; 1 and 2 are supported' : undefined) },
);

export type JournalEntry = z.output<typeof entrySchema>;
export type InstalledMod = z.output<typeof installedModSchema>;
export type JournalFile = Omit<z.output<typeof version2Schema>, 'version'>;

/** Returns the record of a directory whose edits are unknown. */
export function createPlainMod(path: string): InstalledMod {
  return { id: path, name: getBaseName(path), author: '', version: '', path };
}

/** A version 1 file is migrated: each directory that it names becomes a plain mod. */
export function parseJournalFile(bytes: Uint8Array, file: string): JournalFile {
  const journal = parseDocument(journalSchema, bytes, file);
  if (journal.version === 2) return { mods: journal.mods, entries: journal.entries };
  return {
    mods: Array.from(new Set(journal.entries.map(({ mod }) => mod)), createPlainMod),
    entries: journal.entries.map((entry) => ({ ...entry, modIds: [entry.mod] })),
  };
}

export function formatJournalFile({ mods, entries }: JournalFile): Uint8Array {
  return new TextEncoder().encode(formatDocument({ version: 2, mods, entries }));
}
