/** What the game's file names mean. A "game path" is lower case with backslashes, from `tracks\` on. */
import { crc32 } from '../../codecs/crc.ts';
import { getBaseName } from '../../io/folder.ts';
import { type CellId, REGION_CELLS } from '../../world/cells.ts';
import type { MapKind } from '../../world/world.ts';

/** Observed: file names label cell (i, j) as 1023 times each index. */
const LABEL_STEP = 1023;

/** As in `autoterrain_x-2046_z1023_cluster000`. */
export function formatCellLabel({ i, j }: CellId): string {
  return `x${i * LABEL_STEP}_z${j * LABEL_STEP}`;
}

export interface ClusterName {
  readonly type: 'cluster';
  readonly cell: CellId;
  readonly isRegion: boolean;
  /** An `_ul` file: the cell's distant proxy mesh. */
  readonly isProxy: boolean;
}

export interface SwatchName {
  readonly type: 'swatch';
  readonly cell: CellId;
  readonly isRegion: boolean;
  readonly kind: MapKind;
  /** Only a hint: materials may use one season's file for another. */
  readonly season: string;
  readonly tier: number;
}

export type TerrainName = ClusterName | SwatchName;

// Whole names only: `_cb` variants and collision files share the prefix.
const CLUSTER = /^auto(terrain|uberlod)_x(-?\d+)_z(-?\d+)(_ul)?_cluster\d+\.i\.modelbin$/;
const SWATCH =
  /^(mainmap|submap|autoglossf0|autouberglossmap)_x(-?\d+)_z(-?\d+)_x([a-z]+)x_\w+?_([\w-]+)_quality([1-9])\.(?:pb|swatchbin)$/;
/** Inferred: a region's maps can have a cell's name, and differ only in directory and in this id. */
const REGION_ID = /^12345678-9abc-def0-0be[345]-/;

export function parseCellLabels(x: string, z: string, cellsPerStep: number): CellId | undefined {
  const cell = { i: Number(x) / LABEL_STEP, j: Number(z) / LABEL_STEP };
  return Number.isSafeInteger(cell.i / cellsPerStep) && Number.isSafeInteger(cell.j / cellsPerStep)
    ? cell
    : undefined;
}

/** Recognises the visible clusters and far-field maps of cells and regions, by a path in any spelling. */
export function parseTerrainName(path: string): TerrainName | undefined {
  const name = getBaseName(path).toLowerCase();
  const cluster = CLUSTER.exec(name);
  if (cluster) {
    const isRegion = cluster[1] === 'uberlod';
    const cell = parseCellLabels(cluster[2], cluster[3], isRegion ? REGION_CELLS : 1);
    return cell && { type: 'cluster', cell, isRegion, isProxy: cluster[4] !== undefined };
  }
  const swatch = SWATCH.exec(name);
  const cell = swatch && parseCellLabels(swatch[2], swatch[3], 1);
  if (!swatch || !cell) return undefined;
  const prefix = swatch[1];
  const isRegion =
    prefix === 'autouberglossmap' || REGION_ID.test(swatch[5]) || /uberheightfield[\\/]/i.test(path);
  const kind = prefix === 'mainmap' || prefix === 'submap' ? prefix : 'gloss';
  return { type: 'swatch', cell, isRegion, kind, season: swatch[4], tier: Number(swatch[6]) };
}

export function getTrackName(path: string): string {
  return /(?:^|[\\/])tracks[\\/]([^\\/]+)[\\/](?:scene|textures)[\\/]/i.exec(path)?.[1] ?? 'brio';
}

/** Returns the game path of a terrain file in any extracted layout. The track defaults to Brio. */
export function getGamePath(
  path: string,
  { type, isRegion }: Pick<TerrainName, 'type' | 'isRegion'>,
): string {
  const field = isRegion ? 'uberheightfield' : 'tbheightfield';
  const directory = type === 'cluster' ? `scene\\${field}` : `textures\\${field}\\swatches`;
  return `tracks\\${getTrackName(path)}\\${directory}\\${getBaseName(path)}`.toLowerCase();
}

/** The same for any other texture, which must still lie in the game's directories from `textures` down. */
export function getTextureGamePath(path: string): string | undefined {
  const trackRelativePath = /(?:^|.*\/)(textures\/.+_quality[1-9]\.(?:pb|swatchbin))$/i.exec(path)?.[1];
  return (
    trackRelativePath &&
    `tracks\\${getTrackName(path)}\\${trackRelativePath.replaceAll('/', '\\')}`.toLowerCase()
  );
}

/** Returns the game path of the archive entry that a loose terrain file replaces. Extractors name `.pb` files `.swatchbin` too. */
export function getArchivedSwatchPath(path: string): string | undefined {
  const name = parseTerrainName(path);
  return name && getGamePath(path, name).replace(/\.swatchbin$/, '.pb');
}

/** Returns a texture's path without its tier and extension. */
export function getTextureStem(gamePath: string): string {
  return gamePath.slice(0, gamePath.lastIndexOf('_quality'));
}

export function parseTierFromPath(gamePath: string): number {
  return Number(gamePath[gamePath.lastIndexOf('.') - 1]);
}

/** The hash by which materials name a texture. All its tiers share it. */
export function hashTexturePath(gamePath: string): number {
  return crc32(`game:\\media\\${getTextureStem(gamePath)}.swatchbin`);
}
