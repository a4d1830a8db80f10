/** Converts a version 1 mod in memory. Each of its images becomes one tile, byte for byte. */
import { readPngSize } from '../codecs/png-decoder.ts';
import { sha256 } from '../codecs/sha256.ts';
import { type EditEntry, EMPTY_HISTORY, type ModFile, type Version1ModFile } from '../documents/mod-file.ts';
import { MAX_NAME_LENGTH } from '../documents/rule-file.ts';
import { withFileContext } from '../io/errors.ts';
import { type Folder, getBaseName, readRequiredFile } from '../io/folder.ts';
import { isRawMap } from '../repaint/edit.ts';
import { getTileFileName } from '../repaint/stored-edit.ts';

export interface Version1Files extends Pick<Version1ModFile, 'swatches' | 'originals'> {
  /** The path of each image in the mod, and its name in version 2. Two images may get the same name. */
  readonly namesByPath: ReadonlyMap<string, string>;
}

export async function migrateMod(
  directory: Folder,
  { edits: entries, swatches, originals }: Version1ModFile,
): Promise<Omit<ModFile, 'version'> & { version1: Version1Files }> {
  const namesByPath = new Map<string, string>();
  const readImage = async (path: string) => {
    const bytes = await readRequiredFile(directory, path);
    const hash = await sha256(bytes);
    namesByPath.set(path, getTileFileName(hash));
    return { ...withFileContext(`${directory.name}/${path}`, () => readPngSize(bytes)), hash };
  };
  const edits: EditEntry[] = [];
  for (const [index, { id, from, map, season, canvas, ...placement }] of entries.entries()) {
    const tile = { x: 0, y: 0, ...(await readImage(`edits/${id}.png`)) };
    const mask = isRawMap(map) ? await readImage(`edits/${id}.mask.png`) : undefined;
    const fileName = from && getBaseName(from);
    edits.push({
      // Version 1 gave one image the same id each time that it was listed.
      id: edits.some((edit) => edit.id === id) ? `${id.slice(0, 48)}-${index}` : id,
      name:
        fileName?.slice(0, MAX_NAME_LENGTH) || `${placement.restores ? 'Restore' : 'Stroke'} ${index + 1}`,
      kind: fileName ? 'image' : 'strokes',
      map,
      season,
      visible: true,
      opacity: 1,
      ...(fileName && { source: { fileName } }),
      images: [
        {
          ...placement,
          ...(canvas && { exportBounds: canvas }),
          tiles: [{ ...tile, ...(mask && { maskHash: mask.hash }) }],
        },
      ],
    });
  }
  // The id must be the same on every read. Mods with no edit differ only by their location.
  const identity = entries.length > 0 ? entries.map(({ id }) => id).join() : directory.name;
  return {
    id: (await sha256(new TextEncoder().encode(identity))).slice(0, 32),
    info: { name: getBaseName(directory.name).slice(0, MAX_NAME_LENGTH), author: '', version: '' },
    edits,
    history: EMPTY_HISTORY,
    version1: { swatches, originals, namesByPath },
  };
}
