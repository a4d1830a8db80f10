/** Finds where a cell's splat differs from the versions that tiles were composed from, so that a dab refills few tiles. */
import { crc32 } from '../codecs/crc.ts';
import { cropRaster } from '../codecs/raster.ts';
import type { XZ } from '../math/vectors.ts';
import type { Splat } from '../shading/splat.ts';
import { CELL_METRES, type CellId, formatCellKey, getCellCorner } from './cells.ts';

/** Takes the south-west corner and the width of a square in the cell, in world metres. */
export type SquarePredicate = (corner: XZ, sizeMetres: number) => boolean;

/** Our choice: areas of about 32 m. */
const AREAS_PER_AXIS = 16;

export class SplatVersions {
  /** For each cell, the hashes of every version that has been added since its last `replaceVersions`. */
  readonly #versionsByCell = new Map<string, Uint32Array[]>();

  addVersion(cell: CellId, splat: Splat): void {
    const hashes = hashAreas(splat);
    const versions = this.#versionsByCell.getOrInsert(formatCellKey(cell), []);
    if (!versions.some((version) => version.every((hash, area) => hash === hashes[area])))
      versions.push(hashes);
  }

  /** Makes `splat` the cell's only version. Returns a predicate for the squares in which any earlier one differs. */
  replaceVersions(cell: CellId, splat: Splat | undefined): SquarePredicate {
    const versions = this.#versionsByCell.get(formatCellKey(cell));
    this.#versionsByCell.delete(formatCellKey(cell));
    if (!splat) return () => true;
    const hashes = hashAreas(splat);
    this.#versionsByCell.set(formatCellKey(cell), [hashes]);
    if (!versions) return () => true;

    const [west, south] = getCellCorner(cell);
    const { width } = splat.modulateMap;
    // Bilinear filtering reads the texel on either side of a position.
    const getAreaRange = (startMetres: number, sizeMetres: number): number[] =>
      [
        Math.floor((startMetres * (width - 1)) / CELL_METRES),
        Math.ceil(((startMetres + sizeMetres) * (width - 1)) / CELL_METRES),
      ].map((texel) => Math.floor((texel * AREAS_PER_AXIS) / width));
    return ([x, z], sizeMetres) => {
      const [left, right] = getAreaRange(x - west, sizeMetres);
      const [top, bottom] = getAreaRange(south + CELL_METRES - z - sizeMetres, sizeMetres);
      for (let row = top; row <= bottom; row++)
        for (let area = row * AREAS_PER_AXIS + left; area <= row * AREAS_PER_AXIS + right; area++)
          if (versions.some((version) => version[area] !== hashes[area])) return true;
      return false;
    };
  }
}

/** Returns a hash for each area, north row first. A change to the layers or their weights changes them all. */
function hashAreas({ layers, tileData, modulateMap }: Splat): Uint32Array {
  const groundHash = crc32(tileData) ^ crc32(JSON.stringify(layers));
  const size = modulateMap.width / AREAS_PER_AXIS;
  return new Uint32Array(AREAS_PER_AXIS ** 2).map((_, area) => {
    const [x, y] = [area % AREAS_PER_AXIS, Math.floor(area / AREAS_PER_AXIS)];
    return groundHash ^ crc32(cropRaster(modulateMap, x * size, y * size, size, size).data);
  });
}
