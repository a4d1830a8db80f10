import { MOD_FILE } from '../../core/documents/mod-file.ts';
import { InputError } from '../../core/io/errors.ts';
import { type Mod, openMod } from '../../core/mod/mod.ts';
import { locations } from '../../loaders/io/node/locations.ts';

/** Opens a mod's directory or zip for reading. It takes no lock, since the mod file is replaced atomically. */
export async function requireMod(path: string): Promise<Mod> {
  const mod = await openMod(await locations.openDirectory(path, 'replacements'));
  if (!mod) throw new InputError(`directory is not a mod: it has no ${MOD_FILE}`, path);
  return mod;
}
