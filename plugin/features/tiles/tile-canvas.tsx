import { type KeyboardEvent, type PointerEvent, type ReactNode, useEffect, useRef, useState } from 'react';
import {
  getTilesPerAxis,
  listWindowTiles,
  type TileAddress,
  type TileWindow,
} from '../../../core/streaming/clipmap/tiles.ts';
import type { KeyHint } from '../../session/tools.ts';
import type { Channels, TileInspector, TileStatus } from './tile-inspector.ts';
import {
  getBoundingWindow,
  getTileAt,
  getTileCoordinates,
  getViewLevel,
  panView,
  type TileSelection,
  type TileView,
  zoomView,
} from './tile-view.ts';

interface TileCanvasProps {
  readonly inspector: TileInspector;
  readonly view: TileView;
  readonly layer: number;
  readonly channels: Channels;
  readonly selection: TileSelection | undefined;
  onViewChange(change: (view: TileView) => TileView): void;
  onSelect(selection: TileSelection): void;
  onHover(address: TileAddress | undefined): void;
}

type CanvasSize = readonly [width: number, height: number];

export const TILE_CANVAS_HINTS: readonly KeyHint[] = [
  ['Drag, arrows', 'pan'],
  ['Scroll, + −', 'zoom'],
  ['Click, Enter', 'select'],
  ['Shift+drag', 'select a range'],
];

const KEY_VIEW_CHANGES: Partial<Record<string, (view: TileView) => TileView>> = {
  ArrowLeft: (view) => panView(view, 1 / 8, 0),
  ArrowRight: (view) => panView(view, -1 / 8, 0),
  ArrowUp: (view) => panView(view, 0, 1 / 8),
  ArrowDown: (view) => panView(view, 0, -1 / 8),
  '+': (view) => zoomView(view, 1 / 2, 0.5, 0.5),
  '=': (view) => zoomView(view, 1 / 2, 0.5, 0.5),
  '-': (view) => zoomView(view, 2, 0.5, 0.5),
};

const STATE_COLOURS: Record<TileStatus['state'], string> = {
  loading: '#262b33',
  valid: '#000',
  absent: '#14181d',
  corrupt: '#5a1512',
};
/** The maximum pointer movement that counts as a click, as a fraction of the canvas size. */
const CLICK_TOLERANCE = 0.012;

const getPointerUv = ({
  clientX,
  clientY,
  currentTarget,
}: Pick<PointerEvent, 'clientX' | 'clientY'> & { currentTarget: EventTarget | null }): [number, number] => {
  const { x, y, width, height } = (currentTarget as Element).getBoundingClientRect();
  const side = Math.min(width, height);
  return [0.5 + (clientX - x - width / 2) / side, 0.5 + (clientY - y - height / 2) / side];
};

/** Fills its positioned parent. */
export function TileCanvas(props: TileCanvasProps): ReactNode {
  const { inspector, view, onViewChange, onSelect, onHover } = props;
  const canvas = useRef<HTMLCanvasElement>(null);
  const [size, setSize] = useState<CanvasSize>([1, 1]);
  const drag = useRef<{ start: [number, number]; last: [number, number]; anchor: TileAddress | undefined }>(
    undefined,
  );

  useEffect(() => {
    const frame = requestAnimationFrame(() => canvas.current && drawTiles(canvas.current, props));
    return () => cancelAnimationFrame(frame);
  });
  useEffect(() => inspector.setVisibleTiles(getVisibleTiles(view, size)), [inspector, view, size]);
  useEffect(() => {
    const observer = new ResizeObserver(([{ contentRect }]) => {
      const [width, height] = [contentRect.width, contentRect.height].map((pixels) =>
        Math.round(pixels * devicePixelRatio),
      );
      if (width > 0 && height > 0) setSize([width, height]);
    });
    if (canvas.current) observer.observe(canvas.current);
    return () => observer.disconnect();
  }, []);
  useEffect(() => {
    // React's wheel listener is passive, so it cannot prevent the panel from scrolling.
    const listenerController = new AbortController();
    const handleWheel = (event: WheelEvent): void => {
      event.preventDefault();
      const uv = getPointerUv(event);
      onViewChange((current) => zoomView(current, Math.exp(0.002 * event.deltaY), ...uv));
    };
    canvas.current?.addEventListener('wheel', handleWheel, {
      passive: false,
      signal: listenerController.signal,
    });
    return () => listenerController.abort();
  }, [onViewChange]);

  const selectTiles = (a: TileAddress, b: TileAddress): void =>
    onSelect({ level: a.level, window: getBoundingWindow(a, b) });
  const handlePointerMove = (event: PointerEvent): void => {
    const uv = getPointerUv(event);
    onHover(getTileAt(view, ...uv));
    if (!drag.current) return;
    const { last, anchor } = drag.current;
    if (anchor) selectTiles(anchor, getTileAt(view, ...uv));
    else onViewChange((current) => panView(current, uv[0] - last[0], uv[1] - last[1]));
    drag.current.last = uv;
  };
  const handleKeyDown = (event: KeyboardEvent): void => {
    const change = KEY_VIEW_CHANGES[event.key];
    if (event.ctrlKey || event.metaKey || (!change && event.key !== 'Enter')) return;
    event.preventDefault();
    event.stopPropagation();
    onHover(undefined);
    if (change) onViewChange(change);
    else selectTiles(getTileAt(view, 0.5, 0.5), getTileAt(view, 0.5, 0.5));
  };
  return (
    <canvas
      ref={canvas}
      className="tile-canvas"
      role="img"
      aria-label="Tiles"
      tabIndex={0}
      width={size[0]}
      height={size[1]}
      onKeyDown={handleKeyDown}
      onPointerDown={(event) => {
        event.currentTarget.setPointerCapture(event.pointerId);
        const start = getPointerUv(event);
        drag.current = { start, last: start, anchor: event.shiftKey ? getTileAt(view, ...start) : undefined };
      }}
      onPointerMove={handlePointerMove}
      onPointerLeave={() => onHover(undefined)}
      onPointerUp={(event) => {
        const [uv, start] = [getPointerUv(event), drag.current?.start];
        if (start && Math.hypot(uv[0] - start[0], uv[1] - start[1]) < CLICK_TOLERANCE)
          selectTiles(getTileAt(view, ...uv), getTileAt(view, ...uv));
        drag.current = undefined;
      }}
    />
  );
}

function getVisibleTiles(view: TileView, size: CanvasSize): TileAddress[] {
  const [u, v] = size.map((pixels) => pixels / Math.min(...size) / 2);
  const corners = [getTileAt(view, 0.5 - u, 0.5 - v), getTileAt(view, 0.5 + u, 0.5 + v)] as const;
  return listWindowTiles(getViewLevel(view), getBoundingWindow(...corners));
}

function drawTiles(
  canvas: HTMLCanvasElement,
  { inspector, view, layer, channels, selection }: TileCanvasProps,
): void {
  const context = canvas.getContext('2d', { willReadFrequently: true });
  if (!context) return;
  const size = [canvas.width, canvas.height] as const;
  const side = Math.min(...size);
  const [left, top] = getTileCoordinates(view, 0.5 - size[0] / side / 2, 0.5 - size[1] / side / 2);
  const scale = side / (view.span * getTilesPerAxis(getViewLevel(view)));
  const getCanvasRectangle = ({ x0, y0, x1, y1 }: TileWindow): [number, number, number, number] => {
    const [x, y, right, bottom] = [x0 - left, y0 - top, x1 + 1 - left, y1 + 1 - top].map((coordinate) =>
      Math.round(coordinate * scale),
    );
    return [x, y, right - x, bottom - y];
  };
  context.reset();
  context.imageSmoothingEnabled = scale < 200;
  for (const address of getVisibleTiles(view, size)) {
    const status = inspector.getStatus(address);
    const box = getCanvasRectangle(getBoundingWindow(address, address));
    const [x, y, width, height] = box;
    const image = inspector.getImage(status, layer, channels);
    Object.assign(context, { fillStyle: STATE_COLOURS[status.state], strokeStyle: '#fff2', lineWidth: 1 });
    context.fillRect(...box);
    if (image) context.drawImage(image, ...box);
    context.strokeRect(...box);
    // Marks an absent tile with a diagonal, and a corrupt tile with a cross.
    if (status.state === 'absent') context.stroke(new Path2D(`M${x} ${y + height}l${width} ${-height}`));
    Object.assign(context, { strokeStyle: '#ff7b6b', lineWidth: 4 });
    if (status.state === 'corrupt')
      context.stroke(new Path2D(`M${x} ${y}l${width} ${height}m0 ${-height}l${-width} ${height}`));
  }
  Object.assign(context, { strokeStyle: '#ffd75e', lineWidth: 4 });
  if (selection) context.strokeRect(...getCanvasRectangle(selection.window));
}
