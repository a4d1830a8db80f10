import { getArchiveName, type Track } from '../../install/track.ts';
import { InputError, ProblemLog } from '../../io/errors.ts';
import type { WorldFiles } from '../interface/game.ts';
import { openCatalogue } from './catalogue.ts';
import { findLooseReplacements, isArchive } from './find-files.ts';
import { openForzaWorld, parseMapOwner } from './forza-world.ts';
import { getArchivedSwatchPath } from './names.ts';
import { getSplatGamePath, parseSplatCell } from './near-field-names.ts';
import { parseSplat } from './splat.ts';
import { parseSwatch } from './swatch.ts';

/** Opens the archives for `install` and `uninstall`. */
export async function openForzaTrack(files: WorldFiles): Promise<Track> {
  const { directory } = files;
  const log = new ProblemLog();
  const { journalPath, chunks, listNearFieldFiles } = await openCatalogue(files, log);
  if (journalPath === undefined)
    throw new InputError(
      "directory holds extracted files; a mod can be installed only into the game's archives",
      directory.name,
    );
  const terrainChunks = chunks.filter((chunk) => chunk.files.size > 0);
  const swatches = terrainChunks.flatMap(({ archive, files: filesByEntry }) =>
    [...filesByEntry]
      .filter(([, { name }]) => name.type === 'swatch')
      .map(([entry, { path }]) => [path, { path, archive, entry }] as const),
  );
  const splats = listNearFieldFiles().flatMap(({ path, archive, entry = 0 }) =>
    archive && parseSplatCell(path) ? [[path, { path, archive, entry }] as const] : [],
  );
  return {
    directory,
    journalPath,
    files: new Map([...swatches, ...splats]),
    archiveNames: new Set(terrainChunks.map(({ archive }) => getArchiveName(archive))),
    archiveProblems: log.all.filter(({ file }) => isArchive(file)),
    listModFiles: findLooseReplacements,
    getTargetPath,
    getGroupName,
    describeLayout: (path, bytes) =>
      parseSplatCell(path) ? describeSplatLayout(bytes) : describeSwatchLayout(bytes),
    openShippedWorld: (worldLog) => openForzaWorld(files, worldLog, { shipped: true }),
  };
}

function getTargetPath(modFilePath: string): string {
  const path = getArchivedSwatchPath(modFilePath) ?? getSplatGamePath(modFilePath);
  if (path) return path;
  throw new InputError(
    'file name is not that of a terrain swatch or a splat file; nothing else can be installed',
  );
}

/** The season is left out, since materials may use one season's file for another. */
function getGroupName(path: string): string {
  const name = parseMapOwner(path);
  return name ? `the maps of ${name.isRegion ? 'region' : 'cell'} ${name.cell.i},${name.cell.j}` : path;
}

function describeSplatLayout(bytes: Uint8Array): string {
  parseSplat(bytes);
  return `a splat of ${bytes.length} bytes`;
}

function describeSwatchLayout(bytes: Uint8Array): string {
  const { width, height, format, isSrgb } = parseSwatch(bytes);
  return `${width} x ${height} ${format}${isSrgb ? ' (sRGB)' : ''} in ${bytes.length} bytes`;
}
