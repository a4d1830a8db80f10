/** The terrain files of a world under their game paths, whether they are archived or extracted. */
import { type ByteSource, readAllBytes } from '../../io/byte-source.ts';
import { InputError, type ProblemLog, withFileContext } from '../../io/errors.ts';
import { type Folder, getBaseName } from '../../io/folder.ts';
import type { WorldFiles } from '../interface/game.ts';
import { getJournalPath, isArchive, readLooseFile } from './find-files.ts';
import { Minizip } from './minizip.ts';
import { NameList } from './name-list.ts';
import {
  getGamePath,
  getTextureGamePath,
  hashTexturePath,
  parseTerrainName,
  type TerrainName,
} from './names.ts';
import { isNearFieldPath } from './near-field-names.ts';
import { findModelInstances, type Instance, parseModelIds, parsePvs } from './pvs.ts';

export interface GameFile {
  readonly path: string;
  /** Unset for an extracted file. */
  readonly archive?: Minizip;
  readonly entry?: number;
  read(signal?: AbortSignal): Promise<Uint8Array>;
}

export interface CatalogueFile<Name = TerrainName> extends GameFile {
  readonly name: Name;
}

export interface Catalogue {
  readonly isExtracted: boolean;
  /** The journal's path in the world's directory, whether or not it exists. An extracted world has none. */
  readonly journalPath: string | undefined;
  /** Includes files known to be unreadable, so that no other file is substituted for them. */
  readonly files: readonly CatalogueFile[];
  /** The archives that could be opened. An extracted world has none. */
  readonly chunks: readonly Chunk[];
  /** Opens the first of the world's files whose name matches, if there is one. */
  readonly openFile: OpenFile;
  /** Returns the tiers of any texture, unordered. */
  findTexture(hash: number): GameFile[];
  /** Splat files and ground layers. */
  listNearFieldFiles(): GameFile[];
  /** `bin.zip`, if there is one. */
  openLibrary(): Promise<ByteSource | undefined>;
  /** The terrain's instances, if the files that define them exist. */
  readInstances(): Promise<Instance<CatalogueFile>[] | undefined>;
}

type OpenFile = (pattern: RegExp) => Promise<ByteSource | undefined>;

/** Chunk 0's names, with the terrain files that they name, by entry. */
interface FirstChunk {
  readonly names: NameList;
  readonly files: ReadonlyMap<number, CatalogueFile>;
}

export interface Chunk extends FirstChunk {
  /** The N of `GeoChunkN.minizip`. */
  readonly chunkNumber: string;
  readonly archive: Minizip;
}

type Contents = Pick<Catalogue, 'files' | 'chunks' | 'findTexture' | 'listNearFieldFiles'> & {
  readFirstChunk(): Promise<FirstChunk | undefined>;
};

export async function openCatalogue({ directory, paths }: WorldFiles, log: ProblemLog): Promise<Catalogue> {
  const openFile: OpenFile = async (pattern) => {
    const path = paths.find((candidate) => pattern.test(getBaseName(candidate)));
    return path === undefined ? undefined : directory.open(path);
  };
  const isExtracted = !paths.some(isArchive);
  const { readFirstChunk, ...contents } = isExtracted
    ? listExtractedContents(directory, paths, openFile, log)
    : await openArchivedContents(paths, openFile, log);

  return {
    isExtracted,
    journalPath: getJournalPath(paths),
    ...contents,
    openFile,
    openLibrary: () => openFile(/^bin\.zip$/i),
    async readInstances() {
      const [pvs, chunkMap, chunk] = await Promise.all([
        openFile(/\.pvs$/i),
        openFile(/^chunkmap0\.dat$/i),
        readFirstChunk(),
      ]);
      if (!pvs || !chunkMap || !chunk) return undefined;
      const [pvsBytes, chunkMapBytes] = await Promise.all([readAllBytes(pvs), readAllBytes(chunkMap)]);
      const models = withFileContext(chunkMap.name, () =>
        parseModelIds(
          chunkMapBytes,
          chunk.names.lineCount,
          [...chunk.files].filter(([, { name }]) => name.type === 'cluster'),
        ),
      );
      return withFileContext(pvs.name, () => findModelInstances(parsePvs(pvsBytes), models));
    },
  };
}

async function readNames(chunk: string, openFile: OpenFile): Promise<NameList | undefined> {
  const source = await openFile(new RegExp(`^ChunkContentsMiniZip${chunk}\\.txt$`, 'i'));
  return source && new NameList(await readAllBytes(source));
}

async function openArchivedContents(
  paths: readonly string[],
  openFile: OpenFile,
  log: ProblemLog,
): Promise<Contents> {
  const chunkNumbers = paths.flatMap(
    (path) => /^(?:geochunk|chunkcontentsminizip|chunkmap)(\d+)\./i.exec(getBaseName(path))?.[1] ?? [],
  );
  const opened: (Chunk | undefined)[] = [];
  for (const chunk of new Set(['0', ...chunkNumbers]))
    opened.push(await log.attempt(`GeoChunk${chunk}.minizip`, () => openChunk(chunk, openFile, log)));
  const chunks = opened.filter((chunk) => chunk !== undefined);
  const listFiles = (findEntries: (names: NameList) => readonly number[]): GameFile[] =>
    chunks.flatMap(({ names, archive }) =>
      findEntries(names).map((entry) => ({
        path: names.getPath(entry),
        archive,
        entry,
        read: (signal?: AbortSignal) => archive.read(entry, signal),
      })),
    );
  return {
    files: chunks.flatMap(({ files }) => [...files.values()]),
    chunks,
    findTexture: (hash) => listFiles((names) => names.findTextureEntries(hash)),
    listNearFieldFiles: () =>
      listFiles((names) => names.findNearFieldEntries()).filter(({ path }) => isNearFieldPath(path)),
    readFirstChunk: async () => opened[0],
  };
}

async function openChunk(chunk: string, openFile: OpenFile, log: ProblemLog): Promise<Chunk> {
  const source = await openFile(new RegExp(`^GeoChunk${chunk}\\.minizip$`, 'i'));
  if (!source) throw new InputError('file is missing');
  const listName = `ChunkContentsMiniZip${chunk}.txt`;
  const [archive, names] = await Promise.all([Minizip.open(source), readNames(chunk, openFile)]);
  if (!names) throw new InputError(`name list ${listName} is missing`, source.name);
  if (names.lineCount !== archive.entryCount) {
    throw new InputError(
      `archive has ${archive.entryCount} entries, but ${listName} names ${names.lineCount}: the list is truncated, or from another build`,
      source.name,
    );
  }
  if (archive.endOffset > source.size) {
    log.unreadable(source.name, `truncated: file has ${source.size} of its ${archive.endOffset} bytes`);
  }

  const files = new Map<number, CatalogueFile>();
  for (const entry of names.findTerrainEntries()) {
    const path = names.getPath(entry);
    const name = parseTerrainName(path);
    if (!name) continue;
    const entryError = archive.getEntryError(entry);
    if (entryError) log.unreadable(path, entryError);
    files.set(entry, { path, name, archive, entry, read: (signal) => archive.read(entry, signal) });
  }
  return { chunkNumber: chunk, archive, names, files };
}

function listExtractedContents(
  directory: Folder,
  paths: readonly string[],
  openFile: OpenFile,
  log: ProblemLog,
): Contents {
  const createReader = (diskPath: string) => (signal?: AbortSignal) =>
    readLooseFile(directory, diskPath, signal);
  const files = new Map<string, CatalogueFile & { diskPath: string }>();
  // Of two files with one name, the one in the game's own directory layout is more likely the original.
  const rankByLayout = (path: string): number => Number(/heightfield\//i.test(path));
  for (const diskPath of paths.toSorted((a, b) => rankByLayout(b) - rankByLayout(a))) {
    const name = parseTerrainName(diskPath);
    if (!name) continue;
    const path = getGamePath(diskPath, name);
    const duplicate = files.get(path);
    if (duplicate)
      log.guess(
        `${directory.name}/${diskPath}`,
        `file has the same name as ${duplicate.diskPath}, which is used instead`,
      );
    else files.set(path, { path, name, diskPath, read: createReader(diskPath) });
  }

  let textures: Map<number, GameFile[]> | undefined;
  return {
    files: [...files.values()],
    chunks: [],
    findTexture(hash) {
      textures ??= Map.groupBy(
        paths.flatMap((diskPath) => {
          const path = getTextureGamePath(diskPath);
          return path ? [{ path, read: createReader(diskPath) }] : [];
        }),
        ({ path }) => hashTexturePath(path),
      );
      return textures.get(hash) ?? [];
    },
    listNearFieldFiles: () =>
      paths
        .filter(isNearFieldPath)
        .map((path) => ({ path: `${directory.name}/${path}`, read: createReader(path) })),
    async readFirstChunk() {
      const names = await readNames('0', openFile);
      const byEntry = names?.findTerrainEntries().flatMap((entry) => {
        const file = files.get(names.getPath(entry));
        return file ? [[entry, file] as const] : [];
      });
      return names && { names, files: new Map(byEntry) };
    },
  };
}
