/**
 * An install with the real one's counts and sizes, as sparse files. Every entry is listed, but only those
 * that a camera along `FLIGHT_Z` can request have data. Reading any other produces a diagnostic, which the
 * benchmark checks.
 */
import { closeSync, ftruncateSync, mkdirSync, openSync, writeFileSync, writeSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { deflateRawSync } from 'node:zlib';
import { DEFLATE, STORED } from '../core/games/forza/minizip.ts';
import { parseTierFromPath } from '../core/games/forza/names.ts';
import { CELL_METRES, type CellId, formatCellKey, getRegionOfCell } from '../core/world/cells.ts';
import { type PlannedFile, planCellFiles } from '../examples/writers/cell.ts';
import {
  getChunkIndex,
  type ListedFile,
  TRACK_DIRECTORY,
  writeTrackTables,
} from '../examples/writers/install.ts';
import { computeMinizipLayout } from '../examples/writers/minizip.ts';
import type { createSyntheticCells } from './synthetic-cells.ts';

export const FLIGHT_Z = 256;

/** Observed: 1,400 cells from column -18, 495,000 entries, 90 GB, and an instance table of 43 MB. */
const [MIN_COLUMN, COLUMN_COUNT, CELL_COUNT] = [-18, 34, 1400];
const ENTRY_COUNT = 495_000;
const OTHER_INSTANCE_COUNT = 450_000;
const NOMINAL_BYTES = [90_000, 0, 640_000];

/** The maximum distance from the flight path at which each mesh LOD, and each tier from 1, has data. */
const LOD_MAX_DISTANCE_METRES = [1100, 1900, 2700];
const TIER_MAX_DISTANCE_METRES = [Number.POSITIVE_INFINITY, 7000, 3600, 2000, 1100];

type Entry = ListedFile & Partial<Pick<PlannedFile, 'write'>>;

/** The first `count` of the map's cells, in rows outward from the flight. */
export function getMapCells(count = CELL_COUNT): CellId[] {
  return Array.from({ length: count }, (_, index) => {
    const row = Math.floor(index / COLUMN_COUNT);
    return { i: MIN_COLUMN + (index % COLUMN_COUNT), j: row % 2 === 0 ? row / 2 : -(row + 1) / 2 };
  });
}

function isNeeded({ path, instance }: PlannedFile, { j }: CellId, isRegion: boolean): boolean {
  const distance = isRegion ? 0 : Math.abs((j + 0.5) * CELL_METRES - FLIGHT_Z) - CELL_METRES / 2;
  if (instance) return distance < (LOD_MAX_DISTANCE_METRES[instance.band] ?? Number.POSITIVE_INFINITY);
  if (path.includes('_tint_')) return distance < LOD_MAX_DISTANCE_METRES[0];
  return path.includes('xsummerx') && distance < TIER_MAX_DISTANCE_METRES[parseTierFromPath(path) - 1];
}

/** Creates a non-terrain entry: a building model, or one tier of a building texture. */
function createPaddingEntry(index: number): Entry {
  const name = `bld_cty_block_${Math.floor(index / 20)}`;
  const assetDirectory = `assets\\city\\buildings\\${name}`;
  return index % 20 < 8
    ? { path: `tracks\\brio\\scene\\${assetDirectory}\\${name}_lod${index % 20}.i.modelbin` }
    : {
        path: `tracks\\brio\\textures\\${assetDirectory}\\swatches\\tex_${name}_${(index % 20) >> 2}_bclr_2b7c5d03-e9d7-4023-8970-b24feb22a499_quality${(index % 4) + 1}.pb`,
      };
}

/** @param isPadded Whether to add the rest of a game's entries and instances, in proportion to the cells. */
export function writeSparseInstall(
  outputDirectory: string,
  source: ReturnType<typeof createSyntheticCells>,
  cells: readonly CellId[],
  isPadded: boolean,
): string {
  const regions = new Map(cells.map(getRegionOfCell).map((id) => [formatCellKey(id), id])).values();
  const entries = [...cells.map(source.cell), ...regions.map(source.region)].flatMap((spec) =>
    planCellFiles(spec).map(
      (file): Entry =>
        isNeeded(file, spec.id, spec.isRegion ?? false) ? file : { ...file, write: undefined },
    ),
  );
  const paddingFraction = isPadded ? cells.length / CELL_COUNT : 0;
  for (let index = 0; entries.length < paddingFraction * ENTRY_COUNT; index++)
    entries.push(createPaddingEntry(index));

  const chunks = Map.groupBy(entries, getChunkIndex);
  const trackDirectory = join(outputDirectory, TRACK_DIRECTORY);
  for (const [name, bytes] of writeTrackTables(chunks, Math.round(paddingFraction * OTHER_INSTANCE_COUNT))) {
    mkdirSync(dirname(join(trackDirectory, name)), { recursive: true });
    writeFileSync(join(trackDirectory, name), bytes);
  }
  for (const [chunk, chunkEntries] of chunks)
    writeArchive(join(trackDirectory, `GeoChunk${chunk}.minizip`), chunkEntries, NOMINAL_BYTES[chunk]);
  return outputDirectory;
}

/** Models are deflated. Textures are stored, and generated twice so that they are never all in memory. */
function writeArchive(path: string, entries: readonly Entry[], nominalBytes: number): void {
  const packed = entries.map(({ write, instance }) => {
    const bytes = write?.();
    const deflated = bytes && instance && deflateRawSync(bytes, { level: 1 });
    const size = bytes?.length ?? nominalBytes;
    return { deflated, size, method: deflated ? DEFLATE : STORED, storedBytes: deflated?.length ?? size };
  });
  const { head, offsets, length } = computeMinizipLayout(packed);
  const file = openSync(path, 'w');
  ftruncateSync(file, length);
  writeSync(file, head);
  for (const [index, { write }] of entries.entries()) {
    if (write)
      writeSync(file, packed[index].deflated ?? write(), 0, packed[index].storedBytes, offsets[index]);
  }
  closeSync(file);
}
