/** Observed: level 0 is 1,024 tiles wide, and each of the next six is half the one before. */
export const LEVEL_COUNT = 7;
export const COARSEST_LEVEL = LEVEL_COUNT - 1;

export const TILE_ORDERS = ['row', 'morton'] as const;
export type TileOrder = (typeof TILE_ORDERS)[number];

/** Columns run east and rows south. */
export interface TileAddress {
  readonly level: number;
  readonly x: number;
  readonly y: number;
}

/** Tiles from (x0, y0) to (x1, y1), inclusive. The window may be empty. */
export interface TileWindow {
  readonly x0: number;
  readonly y0: number;
  readonly x1: number;
  readonly y1: number;
}

/** Our limit on the border width in texels. No engine uses a wider one. */
export const MAX_BORDER = 8;

/** Neither value is published for the game's own store. */
export interface TileLayout {
  readonly order: TileOrder;
  /** Texels on each side of a stored tile that repeat its neighbours. */
  readonly border: number;
}

/** @template Tile By default a vtex tile: three BC3 layers, which must not be mutated. */
export interface TileSource<Tile = Uint8Array> {
  readonly layout: TileLayout;
  /** Resolves to `undefined` for an absent tile, and rejects for a corrupt one. */
  readTile(address: TileAddress, signal?: AbortSignal): Promise<Tile | undefined>;
}

export function getTilesPerAxis(level: number): number {
  return 1024 >> level;
}

export function isOnTexture({ level, x, y }: TileAddress): boolean {
  return Math.min(x, y) >= 0 && Math.max(x, y) < getTilesPerAxis(level);
}

export function getParentTile({ level, x, y }: TileAddress): TileAddress {
  return { level: level + 1, x: x >> 1, y: y >> 1 };
}

/** Returns the window's tile addresses in row-major order. */
export function listWindowTiles(level: number, { x0, y0, x1, y1 }: TileWindow): TileAddress[] {
  const columnCount = x1 - x0 + 1;
  return Array.from({ length: Math.max(columnCount, 0) * Math.max(y1 - y0 + 1, 0) }, (_, index) => ({
    level,
    x: x0 + (index % columnCount),
    y: y0 + Math.floor(index / columnCount),
  }));
}
