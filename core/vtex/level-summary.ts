import type { TileOrder, TileWindow } from '../streaming/clipmap/tiles.ts';
import { getTileAddress } from './tile-index.ts';
import type { VtexStore } from './vtex-store.ts';

export interface LevelSummary {
  readonly level: number;
  /** As the index lists them, whether or not the file is there. */
  readonly tiles: number;
  /** The smallest window that holds them all. */
  readonly window: TileWindow | null;
  /** `null` if the file is missing. */
  readonly bytes: number | null;
}

export function summariseLevel(store: VtexStore, level: number, order: TileOrder): LevelSummary {
  const rows = store.listRows(level);
  const window = { x0: Number.POSITIVE_INFINITY, y0: Number.POSITIVE_INFINITY, x1: 0, y1: 0 };
  for (const row of rows) {
    const { x, y } = getTileAddress(level, row, order);
    window.x0 = Math.min(window.x0, x);
    window.y0 = Math.min(window.y0, y);
    window.x1 = Math.max(window.x1, x);
    window.y1 = Math.max(window.y1, y);
  }
  return {
    level,
    tiles: rows.length,
    window: rows.length > 0 ? window : null,
    bytes: store.levels[level]?.size ?? null,
  };
}
