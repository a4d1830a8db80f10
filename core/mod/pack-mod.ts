/** A mod as a zip file, which holds its current edits and its `near` setting: no history, and no swatch. */
import { type Zippable, zipSync } from 'fflate';
import { BUILD_FILE, readBuildFile } from '../documents/build-file.ts';
import { formatDocument } from '../documents/document.ts';
import { MOD_FILE } from '../documents/mod-file.ts';
import { InputError, ProblemLog } from '../io/errors.ts';
import { getEditFilePath, listEditFiles, type Mod } from './mod.ts';

/** Zip timestamps are in local time, so this one gives the same bytes in every time zone. */
const TIMESTAMP = new Date(2000, 0, 1, 12);
/** The limit of a zip without ZIP64, which fflate does not write. */
const MAX_ENTRY_COUNT = 0xffff;

/** The same edits always give the same bytes. */
export async function packMod(mod: Mod): Promise<Uint8Array> {
  const { id, info, edits } = mod;
  const names = listEditFiles(edits);
  if (names.length >= MAX_ENTRY_COUNT)
    throw new InputError(
      `mod has ${names.length} tiles; the limit of a zip is ${MAX_ENTRY_COUNT - 1}`,
      mod.directory.name,
    );
  const entries: Zippable = {
    [MOD_FILE]: new TextEncoder().encode(formatDocument({ version: 2, id, info, edits })),
  };
  // Whoever builds the mod reports a damaged build file, and then uses the default.
  const build = await new ProblemLog().attempt(BUILD_FILE, () => readBuildFile(mod.directory));
  if (build?.near === false)
    entries[BUILD_FILE] = new TextEncoder().encode(formatDocument({ version: 1, near: false, swatches: {} }));
  for (const name of names) entries[getEditFilePath(name)] = [await mod.readFile(name), { level: 0 }];
  return zipSync(entries, { mtime: TIMESTAMP });
}
