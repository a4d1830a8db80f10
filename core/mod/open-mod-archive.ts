import { ZipArchive } from '../codecs/zip-archive.ts';
import { MOD_FILE } from '../documents/mod-file.ts';
import { type ByteSource, createMemorySource } from '../io/byte-source.ts';
import { InputError } from '../io/errors.ts';
import { type Folder, getBaseName, listedFolder } from '../io/folder.ts';

export function isZipPath(path: string): boolean {
  return /\.zip$/i.test(path);
}

/** Opens a zip as a directory. If a user has zipped the mod's own directory, that is the root. */
export async function openModArchive(source: ByteSource): Promise<Folder> {
  const archive = await ZipArchive.open(source);
  const files = archive.entries
    .map((entry) => ({ entry, path: entry.name.replaceAll('\\', '/') }))
    .filter(({ path }) => !path.endsWith('/'));
  const modPaths = files
    .map(({ path }) => path)
    .filter((path) => getBaseName(path).toLowerCase() === MOD_FILE);
  if (modPaths.length > 1)
    throw new InputError(`zip holds ${modPaths.length} mods: ${modPaths.join(', ')}`, source.name);
  const root = modPaths[0]?.slice(0, -MOD_FILE.length) ?? '';
  const entriesByPath = new Map(
    files
      .filter(({ path }) => path.startsWith(root))
      .map(({ entry, path }) => [path.slice(root.length), entry]),
  );
  return listedFolder(source.name, entriesByPath.keys(), async (path) => {
    const entry = entriesByPath.get(path);
    return entry && createMemorySource(archive.getEntryPath(entry), await archive.readEntry(entry));
  });
}
