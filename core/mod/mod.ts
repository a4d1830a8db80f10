/** A mod's edits, read from a directory on disk, in a zip or over HTTP. */
import { sha256 } from '../codecs/sha256.ts';
import { BUILD_FILE, type BuildFile } from '../documents/build-file.ts';
import { type EditEntry, MOD_FILE, type ModFile, parseModFile } from '../documents/mod-file.ts';
import { readAllBytes } from '../io/byte-source.ts';
import { InputError, withFileContext } from '../io/errors.ts';
import { type Folder, joinPath, readRequiredFile } from '../io/folder.ts';
import type { Layer } from '../repaint/layer.ts';
import { decodeTile, getTileFileName } from '../repaint/stored-edit.ts';
import { migrateMod, type Version1Files } from './migrate-mod.ts';

export interface Mod extends Omit<ModFile, 'version'> {
  readonly directory: Folder;
  /** Set until a version 1 mod has been saved again. */
  readonly version1?: Version1Files | undefined;
  /** Set by `applyBuildSettings` if the edits are left out of the near field. */
  readonly isFarOnly?: boolean | undefined;
  /** Returns a file that an edit names, after verifying the hash in its name. */
  readFile(name: string): Promise<Uint8Array>;
}

/** Returns the path in a mod of a file that an edit names. */
export function getEditFilePath(name: string): string {
  return `edits/${name}`;
}

/** Returns every file that `edits` name, once each. */
export function listEditFiles(edits: readonly EditEntry[]): string[] {
  const tiles = edits.flatMap(({ images }) => images.flatMap((image) => image.tiles));
  const hashes = tiles.flatMap(({ hash, maskHash }) => (maskHash ? [hash, maskHash] : [hash]));
  const ruleFiles = edits.flatMap(({ rule }) => rule?.apply.texture?.image ?? rule?.apply.lut ?? []);
  return [...new Set([...hashes.map(getTileFileName), ...ruleFiles])];
}

/** Returns `undefined` if `directory` has no mod file. A version 1 mod is migrated in memory. */
export async function openMod(directory: Folder): Promise<Mod | undefined> {
  const source = await directory.open(MOD_FILE);
  if (!source) return undefined;
  const file = parseModFile(await readAllBytes(source), source.name);
  return createModReader(directory, file.version === 1 ? await migrateMod(directory, file) : file);
}

/** Returns the path of every file, other than a swatch, that a reader of the mod in `directory` may open. */
export async function listModFiles(directory: Folder): Promise<string[]> {
  const listFiles = async (path: string): Promise<string[]> =>
    (await directory.list(path)).filter(({ isFolder }) => !isFolder).map(({ name }) => joinPath(path, name));
  const documents = (await listFiles('')).filter((path) =>
    [MOD_FILE, BUILD_FILE].includes(path.toLowerCase()),
  );
  if (documents.length === 0) return [];
  return [...documents, ...(await listFiles('edits')).filter((path) => /\.(png|cube)$/i.test(path))];
}

export function createModReader(
  directory: Folder,
  { id, info, edits, history, version1 }: Omit<Mod, 'directory' | 'readFile'>,
): Mod {
  const version1Paths = new Map(version1?.namesByPath.entries().map(([path, name]) => [name, path]));
  const readFile = async (name: string): Promise<Uint8Array> => {
    const path = version1Paths.get(name) ?? getEditFilePath(name);
    const bytes = await readRequiredFile(directory, path);
    if (name.startsWith(await sha256(bytes))) return bytes;
    throw new InputError(
      'SHA-256 differs from the file name, so the file is damaged or was edited; put back the original, or remove its edit',
      `${directory.name}/${path}`,
    );
  };
  return { directory, id, info, edits, history, version1, readFile };
}

/** Returns `mod` with the settings of its build file that belong to its edits, whichever mods they are composed with. */
export function applyBuildSettings(mod: Mod, { near }: BuildFile): Mod {
  return near ? mod : { ...mod, isFarOnly: true };
}

export function createLayer(mod: Mod, edit: EditEntry): Layer {
  return {
    ...edit,
    isFarOnly: mod.isFarOnly,
    readFile: mod.readFile,
    async readTile(tile) {
      const image = await mod.readFile(getTileFileName(tile.hash));
      const mask = tile.maskHash ? await mod.readFile(getTileFileName(tile.maskHash)) : undefined;
      return withFileContext(`${mod.directory.name}/${getEditFilePath(getTileFileName(tile.hash))}`, () =>
        decodeTile(tile, image, mask),
      );
    },
  };
}

/** Returns the edits of `mods` that have an effect, bottom first. */
export function getVisibleLayers(mods: readonly Mod[]): Layer[] {
  return mods.flatMap((mod) =>
    mod.edits.filter(({ visible, opacity }) => visible && opacity > 0).map((edit) => createLayer(mod, edit)),
  );
}
