/** Paint as a mod stores it: lossless tiles of the painted texels only, named by their contents. */

import { encodePng } from '../codecs/png.ts';
import { decodePng } from '../codecs/png-decoder.ts';
import { cropRaster } from '../codecs/raster.ts';
import { sha256 } from '../codecs/sha256.ts';
import type { ImageEntry, TileEntry } from '../documents/mod-file.ts';
import { type Edit, isRawMap } from './edit.ts';

export interface StoredImage {
  readonly entry: ImageEntry;
  /** The PNG of each tile and mask, by hash. */
  readonly files: Readonly<Record<string, Uint8Array>>;
}

export type TileTexels = Pick<Edit, 'values' | 'coverage'>;
type TileRect = Pick<TileEntry, 'x' | 'y' | 'width' | 'height'>;

/** Our choice: a tile decodes in a few milliseconds, and a tier 5 cell has at most 16. */
const TILE_SIZE = 512;

export function getTileFileName(hash: string): string {
  return `${hash}.png`;
}

/** Splits `edit` into tiles, each cropped to its covered texels. The result has no tile if nothing is covered. */
export async function encodeEdit(edit: Edit): Promise<StoredImage> {
  const { origin, texelMetres, restores, exportBounds } = edit;
  const tiles: TileEntry[] = [];
  const files: Record<string, Uint8Array> = {};
  const addFile = async (bytes: Uint8Array): Promise<string> => {
    const hash = await sha256(bytes);
    files[hash] = bytes;
    return hash;
  };
  for (let top = 0; top < edit.height; top += TILE_SIZE) {
    for (let left = 0; left < edit.width; left += TILE_SIZE) {
      const rect = findCoveredRect(edit, left, top);
      if (!rect) continue;
      const [hash, maskHash] = await Promise.all(encodeTile(edit, rect).map(addFile));
      tiles.push({ ...rect, hash, ...(maskHash && { maskHash }) });
    }
  }
  return {
    entry: {
      origin,
      texelMetres,
      ...(restores && { restores }),
      ...(exportBounds && { exportBounds }),
      tiles,
    },
    files,
  };
}

/** Returns the bounds of the covered texels in the tile whose first texel is at `left` and `top`. */
function findCoveredRect({ width, height, coverage }: Edit, left: number, top: number): TileRect | undefined {
  const [right, bottom] = [Math.min(left + TILE_SIZE, width), Math.min(top + TILE_SIZE, height)];
  let [minX, minY, maxX, maxY] = [right, bottom, -1, -1];
  for (let y = top; y < bottom; y++) {
    let [first, last] = [left, right - 1];
    while (first < right && coverage[y * width + first] === 0) first++;
    if (first === right) continue;
    while (coverage[y * width + last] === 0) last--;
    [minX, minY, maxX, maxY] = [Math.min(minX, first), Math.min(minY, y), Math.max(maxX, last), y];
  }
  return maxY < 0 ? undefined : { x: minX, y: minY, width: maxX - minX + 1, height: maxY - minY + 1 };
}

/** Returns a tile's PNG, then its mask if it is of a raw map. Uncovered texels may be the game's, so they are zeroed. */
function encodeTile(edit: Edit, { x, y, width, height }: TileRect): Uint8Array[] {
  const values = cropRaster({ ...edit, format: 'rgba8', data: edit.values }, x, y, width, height);
  const coverage = cropRaster({ ...edit, format: 'r8', data: edit.coverage }, x, y, width, height);
  const hasMask = isRawMap(edit.map);
  const packedTexels = new Uint32Array(values.data.buffer);
  for (let texel = 0; texel < packedTexels.length; texel++) {
    if (coverage.data[texel] === 0) packedTexels[texel] = 0;
    else if (!hasMask) values.data[4 * texel + 3] = coverage.data[texel];
  }
  return [encodePng(values, 'rgba'), ...(hasMask ? [encodePng(coverage, 'grey')] : [])];
}

export function decodeTile(tile: TileEntry, image: Uint8Array, mask: Uint8Array | undefined): TileTexels {
  const values = decodePng(image, tile);
  const [source, channel] = mask ? [decodePng(mask, tile), 0] : [values, 3];
  const coverage = new Uint8Array(tile.width * tile.height);
  for (let texel = 0; texel < coverage.length; texel++) coverage[texel] = source[4 * texel + channel];
  return { values, coverage };
}
