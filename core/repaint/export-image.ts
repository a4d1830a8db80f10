/** Bakes the image that is exported for painting, one tile at a time. */
import { LRUCache } from 'lru-cache';
import { crc32 } from '../codecs/crc.ts';
import { createBlankRaster, cropRaster, decodeRaster, pasteRaster, type Raster } from '../codecs/raster.ts';
import type { Paintable } from '../documents/paintable-maps.ts';
import { MAX_EXPORT_SIZE } from '../documents/sidecar-file.ts';
import type { Swatch } from '../image/swatch.ts';
import { InputError, type ProblemLog } from '../io/errors.ts';
import { bakeAlbedo, bakeRoughness } from '../shading/baked-maps.ts';
import {
  CELL_METRES,
  type CellId,
  type CellRange,
  describeRange,
  formatCellKey,
  getBoundingRange,
  getCellCorner,
} from '../world/cells.ts';
import { createFallbackTier, readTiers, type Tier } from '../world/mip-chain.ts';
import { MAP_METRES, MAP_OVERHANG_METRES, type UvTransform, worldToUv } from '../world/uv-transform.ts';
import { requireCellsInRange, type Season, type World } from '../world/world.ts';
import { type Grid, getGrid, isRawMap, MAPS_BY_PAINTABLE } from './edit.ts';

export interface ExportImageSpec {
  readonly map: Paintable;
  readonly cells: CellRange;
  readonly season: Season;
  /** The finest tier to read. */
  readonly tier: number;
}

export interface ExportTile {
  /** In row-major order. */
  readonly index: number;
  readonly left: number;
  readonly top: number;
  readonly width: number;
  readonly height: number;
}

export interface ExportBaker {
  readonly grid: Grid;
  /** The stored blocks of a raw map. */
  readonly rawSwatch: Swatch | undefined;
  /** The CRC of the blocks of each swatch that has been read so far, by path. */
  readonly sources: Readonly<Record<string, number>>;
  /** Returns RGBA8. */
  bakeTile(tile: ExportTile): Promise<Raster>;
}

type ImageSize = readonly [width: number, height: number];

interface CellSources {
  readonly uv: UvTransform;
  readonly tiers: Tier[];
}

/** Sidecars store a checksum per tile, so this is part of their format. */
const TILE_SIZE = 256;
/** A row of tiles crosses at most two rows of 8 cells at tier 5. Coarser tiers have more cells, but smaller ones. */
const MAX_CACHED_BYTES = 96 * 2 ** 20;
const OPAQUE_BLACK = 0xff000000;

export function listExportTiles({ width, height }: Pick<Grid, 'width' | 'height'>): ExportTile[] {
  const tiles: ExportTile[] = [];
  for (let top = 0; top < height; top += TILE_SIZE)
    for (let left = 0; left < width; left += TILE_SIZE)
      tiles.push({
        index: tiles.length,
        left,
        top,
        width: Math.min(TILE_SIZE, width - left),
        height: Math.min(TILE_SIZE, height - top),
      });
  return tiles;
}

export function cropTile(image: Raster, { left, top, width, height }: ExportTile): Raster {
  return decodeRaster(cropRaster(image, left, top, width, height));
}

/**
 * One cell uses its map's grid, texel for texel. Several use one uniform grid, at the finest tier of any of them.
 *
 * @param knownSize The size of an earlier export. With it, only the cells under a baked tile are read.
 */
export async function openExportBaker(
  world: World,
  spec: ExportImageSpec,
  log: ProblemLog,
  knownSize?: ImageSize,
): Promise<ExportBaker> {
  const ids = requireCellsInRange(world, spec.cells);
  const throwRangeError = (reason: string): never => {
    throw new InputError(`cannot export cells ${describeRange(spec.cells)}: ${reason}`, world.name);
  };
  if (isRawMap(spec.map) && ids.length > 1)
    throwRangeError(`the range has ${ids.length} cells, and a raw map is exported one cell at a time`);

  const sources: Record<string, number> = {};
  const cells = new LRUCache<CellId, CellSources>({
    maxSize: MAX_CACHED_BYTES,
    sizeCalculation: ({ tiers }) => tiers.reduce((sum, { swatch }) => sum + swatch.data.length, 0),
  });
  const readCell = async (id: CellId): Promise<CellSources> => {
    const cell = cells.get(id) ?? (await readCellSources(world, id, spec, log));
    cells.set(id, cell);
    for (const tier of cell.tiers) if (!isFallback(tier)) sources[tier.path] ??= crc32(tier.swatch.data);
    return cell;
  };

  const [[west, south], [east, north]] = getBoundingRange(ids);
  const sizeMetres = [east - west + 1, north - south + 1].map(
    (count) => count * CELL_METRES + 2 * MAP_OVERHANG_METRES,
  );
  const measureSize = async (): Promise<number[]> => {
    let [size, hasMap] = [[0, 0], false];
    for (const id of ids) {
      const [tier] = (await readCell(id)).tiers;
      hasMap ||= !isFallback(tier);
      size = sizeMetres.map((metres, axis) =>
        Math.max(size[axis], Math.round((metres * tier.swatch.width) / MAP_METRES)),
      );
      if (Math.max(...size) > MAX_EXPORT_SIZE)
        throwRangeError(
          `image size ${size.join('x')} exceeds the limit of ${MAX_EXPORT_SIZE} per axis; export fewer cells, or a lower tier`,
        );
    }
    if (!hasMap)
      throwRangeError(
        `no cell has a ${MAPS_BY_PAINTABLE[spec.map][0]}, so there is no ${spec.map} to export`,
      );
    return size;
  };
  const [width, height] = knownSize ?? (await measureSize());

  if (ids.length === 1) {
    const { uv, tiers } = await readCell(ids[0]);
    const rawSwatch = isRawMap(spec.map) ? tiers[0].swatch : undefined;
    const grid = getGrid(uv, knownSize && !rawSwatch ? { width, height } : tiers[0].swatch);
    const getUv = (column: number, row: number) => [column / grid.width, row / grid.height] as const;
    const bakeTile = async (tile: ExportTile): Promise<Raster> =>
      rawSwatch
        ? cropTile(rawSwatch, tile)
        : bakeRect(tiers, [tile.left, tile.top, tile.left + tile.width, tile.top + tile.height], getUv);
    return { grid, rawSwatch, sources, bakeTile };
  }

  const grid: Grid = {
    origin: [west * CELL_METRES - MAP_OVERHANG_METRES, (north + 1) * CELL_METRES + MAP_OVERHANG_METRES],
    texelMetres: [sizeMetres[0] / width, sizeMetres[1] / height],
    width,
    height,
  };
  const { origin, texelMetres } = grid;
  const cellRects = ids.map((id) => getCellRect(grid, id));
  const bakeTile = async (tile: ExportTile): Promise<Raster> => {
    const image = createBlankRaster('rgba8', tile.width, tile.height);
    new Uint32Array(image.data.buffer).fill(OPAQUE_BLACK);
    for (const [index, cellRect] of cellRects.entries()) {
      const [left, top] = [Math.max(cellRect[0], tile.left), Math.max(cellRect[1], tile.top)];
      const right = Math.min(cellRect[2], tile.left + tile.width);
      const bottom = Math.min(cellRect[3], tile.top + tile.height);
      if (left >= right || top >= bottom) continue;
      const { uv, tiers } = await readCell(ids[index]);
      const baked = bakeRect(tiers, [left, top, right, bottom], (column, row) =>
        worldToUv(uv, [origin[0] + column * texelMetres[0], origin[1] - row * texelMetres[1]]),
      );
      pasteRaster(baked, image, left - tile.left, top - tile.top);
    }
    return image;
  };
  return { grid, rawSwatch: undefined, sources, bakeTile };
}

/** Returns the whole image as RGBA8. */
export async function bakeExportImage({
  grid,
  bakeTile,
}: Pick<ExportBaker, 'grid' | 'bakeTile'>): Promise<Raster> {
  const image = createBlankRaster('rgba8', grid.width, grid.height);
  for (const tile of listExportTiles(grid)) pasteRaster(await bakeTile(tile), image, tile.left, tile.top);
  return image;
}

/** Returns left, top, right and bottom. A cell has the pixels whose centres it contains, and any adjacent overhang. */
export function getCellRect({ origin, texelMetres, width, height }: Grid, id: CellId): number[] {
  const [x, z] = getCellCorner(id);
  const edgesMetres = [
    x - origin[0],
    origin[1] - z - CELL_METRES,
    x + CELL_METRES - origin[0],
    origin[1] - z,
  ];
  return edgesMetres.map((metres, index) => {
    const [size, pixelMetres] = [[width, height][index % 2], texelMetres[index % 2]];
    return metres < 1 ? 0 : metres > size * pixelMetres - 1 ? size : Math.round(metres / pixelMetres);
  });
}

function bakeRect(
  [first, second]: readonly Tier[],
  [left, top, right, bottom]: readonly number[],
  getUv: (column: number, row: number) => readonly [number, number],
): Raster {
  const window = [...getUv(left, top), ...getUv(right, bottom)] as const;
  const frame = { width: right - left, height: bottom - top, window };
  return second ? bakeAlbedo(first.swatch, second.swatch, frame) : bakeRoughness(first.swatch, frame);
}

function isFallback({ tier }: Tier): boolean {
  return tier === 0;
}

async function readCellSources(
  world: World,
  id: CellId,
  { map, season, tier }: ExportImageSpec,
  log: ProblemLog,
): Promise<CellSources> {
  const { maps, uv } = await world.readMaps(id, season);
  const tiers = await Array.fromAsync(MAPS_BY_PAINTABLE[map], async (kind) => {
    if (maps[kind].length === 0) return createFallbackTier(kind);
    const { value } = await readTiers(maps[kind], tier, log).next();
    if (!value) throw new InputError(`no tier of the ${kind} is readable`, `cell ${formatCellKey(id)}`);
    return value;
  });
  return { uv, tiers };
}
