/** The tile browser's view, in UV coordinates: the virtual texture spans 0 to 1 on each axis. */
import {
  COARSEST_LEVEL,
  getTilesPerAxis,
  type TileAddress,
  type TileWindow,
} from '../../../core/streaming/clipmap/tiles.ts';

export interface TileView {
  /** The view's centre. */
  readonly x: number;
  readonly y: number;
  /** The fraction of the texture's width that the canvas's shorter side spans. */
  readonly span: number;
}

export interface TileSelection {
  readonly level: number;
  readonly window: TileWindow;
}

/** The view switches to the next coarser level when the canvas spans more tiles than this. */
const MAX_VISIBLE_COLUMNS = 10;

export function getViewLevel({ span }: TileView): number {
  return Math.min(
    Math.max(Math.ceil(Math.log2((span * getTilesPerAxis(0)) / MAX_VISIBLE_COLUMNS)), 0),
    COARSEST_LEVEL,
  );
}

/** Converts canvas coordinates `u` and `v` (0 to 1 across its central square) to tile coordinates at the view's level. */
export function getTileCoordinates(view: TileView, u: number, v: number): readonly [number, number] {
  const columnCount = getTilesPerAxis(getViewLevel(view));
  return [(view.x + (u - 0.5) * view.span) * columnCount, (view.y + (v - 0.5) * view.span) * columnCount];
}

export function getTileAt(view: TileView, u: number, v: number): TileAddress {
  const level = getViewLevel(view);
  const [x, y] = getTileCoordinates(view, u, v).map((coordinate) =>
    Math.min(Math.max(Math.floor(coordinate), 0), getTilesPerAxis(level) - 1),
  );
  return { level, x, y };
}

export function getBoundingWindow(a: TileAddress, b: TileAddress): TileWindow {
  return { x0: Math.min(a.x, b.x), y0: Math.min(a.y, b.y), x1: Math.max(a.x, b.x), y1: Math.max(a.y, b.y) };
}

export function panView(view: TileView, u: number, v: number): TileView {
  const clampToUnit = (value: number): number => Math.min(Math.max(value, 0), 1);
  return { ...view, x: clampToUnit(view.x - u * view.span), y: clampToUnit(view.y - v * view.span) };
}

/**
 * Zooms about canvas coordinates `u` and `v`. The span is clamped between a quarter of a level 0 tile and
 * 1.1.
 */
export function zoomView(view: TileView, factor: number, u: number, v: number): TileView {
  const span = Math.min(Math.max(view.span * factor, 0.25 / getTilesPerAxis(0)), 1.1);
  return panView({ ...panView(view, 0.5 - u, 0.5 - v), span }, u - 0.5, v - 0.5);
}

/** Returns a view of `level`. Keeps the centre of `previous` if it lies within `tiles`. */
export function createLevelView(level: number, tiles: TileWindow | null, previous?: TileView): TileView {
  const columnCount = getTilesPerAxis(level);
  const span = (0.8 * MAX_VISIBLE_COLUMNS) / columnCount;
  const { x0, y0, x1, y1 } = tiles ?? { x0: 0, y0: 0, x1: columnCount - 1, y1: columnCount - 1 };
  const isInside =
    previous &&
    x0 <= previous.x * columnCount &&
    previous.x * columnCount <= x1 + 1 &&
    y0 <= previous.y * columnCount &&
    previous.y * columnCount <= y1 + 1;
  if (isInside) return { ...previous, span };
  const fittedSpan =
    level === COARSEST_LEVEL ? Math.max(span, (1.05 * (Math.max(x1 - x0, y1 - y0) + 1)) / columnCount) : span;
  return { x: (x0 + x1 + 1) / 2 / columnCount, y: (y0 + y1 + 1) / 2 / columnCount, span: fittedSpan };
}
