/** Lays game files out as an install: archives, name lists, materials and the instance table. */
import { parseTierFromPath } from '../../core/games/forza/names.ts';
import { MODEL_TYPE } from '../../core/games/forza/pvs.ts';
import type { GameFile } from './cell.ts';
import { writeMaterialLibrary } from './materials.ts';
import {
  createDeflatedEntry,
  createStoredEntry,
  type PackedEntry,
  writeMinizip,
  writeNameList,
} from './minizip.ts';
import { writePvs } from './pvs.ts';

/** A file without its contents. */
export type ListedFile = Omit<GameFile, 'bytes'>;

export const TRACK_DIRECTORY = 'media/Tracks/Brio';
const TEXTURE_TYPE = 5;
const SPLAT_TYPE = 17;
/** Observed for `.dxt`. That `.hqdxt` shares it is our own choice. */
const LAYER_TYPE = 18;

const isModel = ({ path }: ListedFile): boolean => path.endsWith('.modelbin');

function getEntryType(file: ListedFile): number {
  if (isModel(file)) return MODEL_TYPE;
  if (file.path.endsWith('.mtxmoddxt')) return SPLAT_TYPE;
  return /\.(hq)?dxt$/.test(file.path) ? LAYER_TYPE : TEXTURE_TYPE;
}

/** As in the game: large tiers and layers' top records go in chunk 2, or 3 if high-quality, and all else in 0. */
export function getChunkIndex({ path }: ListedFile): number {
  if (path.endsWith('_top.dxt')) return 2;
  if (path.endsWith('_top.hqdxt')) return 3;
  return path.endsWith('.pb') && parseTierFromPath(path) > 3 ? 2 : 0;
}

/** All of a track's files but the archives themselves, by their paths in the track directory. */
export function writeTrackTables(
  chunks: ReadonlyMap<number, readonly ListedFile[]>,
  extraInstanceCount = 0,
): [string, Uint8Array][] {
  const files = [...chunks.values()].flat();
  const idByFile = new Map(files.map((file, index) => [file, index + 1]));
  const instances = Map.groupBy(
    files.filter(({ instance }) => instance),
    ({ instance }) => instance?.name,
  )
    .values()
    .map((models) => {
      const bands: number[] = [];
      for (const file of models) bands[file.instance?.band ?? 0] = idByFile.get(file) ?? 0;
      return { bands, hiddenSeasons: models[0].instance?.hiddenSeasons ?? 0 };
    });
  const getChunkMapRecord = (file: ListedFile): number =>
    (getEntryType(file) << 24) | (idByFile.get(file) ?? 0);
  return [
    ['bin.zip', writeMaterialLibrary()],
    ['Ribbon_00/brio_00.pvs', writePvs([...instances], extraInstanceCount)],
    ...[...chunks].flatMap(([chunk, entries]): [string, Uint8Array][] => [
      [`ChunkContentsMiniZip${chunk}.txt`, writeNameList(entries.map(({ path }) => path))],
      [`ChunkMap${chunk}.dat`, new Uint8Array(Uint32Array.from(entries, getChunkMapRecord).buffer)],
    ]),
  ];
}

/** The install's files by path. A texture that several cells share goes in once. */
export function writeInstall(
  files: readonly GameFile[],
  packEntry = (file: GameFile): PackedEntry =>
    (isModel(file) ? createDeflatedEntry : createStoredEntry)(file.bytes),
): Map<string, Uint8Array> {
  const chunks = Map.groupBy(new Map(files.map((file) => [file.path, file])).values(), getChunkIndex);
  const archives = [...chunks].map(
    ([chunk, entries]) => [`GeoChunk${chunk}.minizip`, writeMinizip(entries.map(packEntry))] as const,
  );
  return new Map(
    [...writeTrackTables(chunks), ...archives].map(([name, bytes]) => [`${TRACK_DIRECTORY}/${name}`, bytes]),
  );
}
