/** The names of splat files and ground layers. Both are found by file name alone, in any directory. */
import { getBaseName } from '../../io/folder.ts';
import type { CellId } from '../../world/cells.ts';
import { formatCellLabel, getTrackName, parseCellLabels } from './names.ts';

/** Captures the cell's labels. */
export const SPLAT_FILE_NAME = /^autoterrain_x(-?\d+)_z(-?\d+)_[a-z]+\.mtxmoddxt$/;
/** Captures the texture's name, the part and the extension. */
export const LAYER_FILE_NAME = /^(.+)_(top|chain)\.(dxt|hqdxt|hqbc3)$/;

export function isNearFieldPath(path: string): boolean {
  const name = getBaseName(path).toLowerCase();
  return SPLAT_FILE_NAME.test(name) || LAYER_FILE_NAME.test(name);
}

export function getSplatFileName(cell: CellId, season: string): string {
  return `autoterrain_${formatCellLabel(cell)}_${season}.mtxmoddxt`;
}

/** Returns the cell of the splat file at `path`, or `undefined` for any other file. */
export function parseSplatCell(path: string): CellId | undefined {
  const match = SPLAT_FILE_NAME.exec(getBaseName(path).toLowerCase());
  return match ? parseCellLabels(match[1], match[2], 1) : undefined;
}

/** Returns the game path of a splat file in any extracted layout, or `undefined` for any other file. */
export function getSplatGamePath(path: string): string | undefined {
  return (
    parseSplatCell(path) &&
    `tracks\\${getTrackName(path)}\\scene\\intheightfield\\${getBaseName(path)}`.toLowerCase()
  );
}

/** Whether a splat's texture names carry a directory or an extension is unknown, so both are removed. */
export function normaliseTextureName(name: string): string {
  return getBaseName(name)
    .toLowerCase()
    .replace(/\.(hq)?dxt$/, '');
}
