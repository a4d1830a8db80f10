import { type PointerEvent, type ReactNode, useEffect, useRef, useState, type WheelEvent } from 'react';
import { type Pixel, projectToPixel } from '../../../core/compare/projection.ts';
import type { Tool } from '../../session/tools.ts';
import { type PanelProps, usePeriodicRender, useStore } from '../../ui/controls.tsx';
import { ViewportOverlay } from '../../ui/large-pane.tsx';
import { useTool } from '../../ui/use-tool.ts';
import { applyPerspectiveCamera } from '../../viewport/viewport.ts';
import { MAGNIFIER_SIZE, Magnifier } from './magnifier.tsx';
import type { MaskStroke } from './painted-mask.ts';
import type { Screenshot, ShotEditor } from './shot-editor.ts';

type OverlayProps = PanelProps & { editor: ShotEditor };

type Gesture =
  | { readonly type: 'click' }
  | { readonly type: 'pin'; readonly index: number; isMoved: boolean }
  | (MaskStroke & { readonly type: 'stroke'; readonly points: Pixel[] });

/** The minimum, maximum and step, in the screenshot's pixels. */
export const BRUSH_RADIUS_RANGE = [2, 300, 1] as const;

const TOOL_DESCRIPTIONS = {
  points: {
    name: 'Points',
    hints: [
      ['Click', 'add a point'],
      ['Drag', 'move a pin'],
    ],
  },
  mask: {
    name: 'Mask',
    hints: [
      ['Drag', 'exclude pixels'],
      ['Scroll', 'radius'],
    ],
  },
  unmask: {
    name: 'Unmask',
    hints: [
      ['Drag', 'include pixels'],
      ['Scroll', 'radius'],
    ],
  },
} satisfies Record<string, Pick<Tool, 'name' | 'hints'>>;

/** In CSS pixels. */
const PIN_RADIUS = 9;

/** Shows the screenshot scaled to fit the viewport, and sets the camera so that the terrain aligns with it. */
export function ScreenshotOverlay({
  session,
  terrain,
  editor,
  screenshot,
}: OverlayProps & { screenshot: Screenshot }): ReactNode {
  usePeriodicRender();
  const { host } = session;
  const { tool, opacity, brushRadius, match } = useStore(editor.state);
  const { points, camera } = editor;
  const { size, url, mask } = screenshot;
  const canvasRect = host.canvas.getBoundingClientRect();
  const scale = Math.min(canvasRect.width / size[0], canvasRect.height / size[1]);
  const [width, height] = [scale * size[0], scale * size[1]];
  const [left, top] = [
    canvasRect.left + (canvasRect.width - width) / 2,
    canvasRect.top + (canvasRect.height - height) / 2,
  ];
  const heightFraction = height / canvasRect.height;
  useEffect(() => {
    if (!camera || !(heightFraction > 0)) return undefined;
    const alignCamera = (): void => applyPerspectiveCamera(host, terrain, camera, heightFraction);
    alignCamera();
    // A host's own navigation and the Frame command may move the camera at any time.
    const observer = host.scene.onBeforeRenderObservable.add(alignCamera);
    return () => observer.remove();
  }, [host, terrain, camera, heightFraction]);

  const [cursor, setCursor] = useState<Pixel>();
  /** A ref, because a press may follow the last pointer event before React has rendered it. */
  const gesture = useRef<Gesture | undefined>(undefined);
  const cancelGesture = (): void => {
    gesture.current = undefined;
    editor.cancelGesture();
  };
  useTool(session, {
    ...TOOL_DESCRIPTIONS[tool === 'terrain' ? 'points' : tool],
    locksCamera: camera !== undefined,
    onCancel: () => (gesture.current ? cancelGesture() : editor.state.update({ tool: 'terrain' })),
  });
  const getEventPixel = ({ clientX, clientY }: PointerEvent): Pixel => [
    Math.round((10 * (clientX - left)) / scale) / 10,
    Math.round((10 * (clientY - top)) / scale) / 10,
  ];
  const handlePointerMove = (event: PointerEvent): void => {
    const [pixel, { current }] = [getEventPixel(event), gesture];
    setCursor(pixel);
    if (current?.type === 'stroke') {
      current.points.push(pixel);
      mask.drawStroke({ ...current, points: current.points.slice(-2) });
    } else if (current?.type === 'pin' && points[current.index]) {
      current.isMoved = true;
      editor.updateShot({ points: points.with(current.index, { ...points[current.index], pixel }) }, false);
    }
  };
  const handlePointerDown = (event: PointerEvent): void => {
    if (event.button !== 0) return;
    event.currentTarget.setPointerCapture(event.pointerId);
    const [x, y] = getEventPixel(event);
    if (tool === 'points') {
      const index = points.findIndex(
        ({ pixel }) => Math.hypot(pixel[0] - x, pixel[1] - y) * scale <= PIN_RADIUS,
      );
      gesture.current = index < 0 ? { type: 'click' } : { type: 'pin', index, isMoved: false };
    } else {
      gesture.current = { type: 'stroke', points: [], radius: brushRadius, isErasing: tool === 'unmask' };
      handlePointerMove(event);
    }
  };
  const handlePointerUp = (event: PointerEvent): void => {
    const { current } = gesture;
    gesture.current = undefined;
    if (current?.type === 'stroke') editor.addMaskStroke(current);
    else if (current?.type === 'pin' && current.isMoved) editor.updateShot({});
    else if (current?.type === 'click')
      editor.state.update({ pending: { pixel: getEventPixel(event), index: points.length } });
  };
  const handleWheel = ({ deltaY }: WheelEvent): void => {
    const radius = brushRadius - Math.sign(deltaY) * Math.ceil(brushRadius / 8);
    if (tool !== 'points')
      editor.state.update({
        brushRadius: Math.min(Math.max(radius, BRUSH_RADIUS_RANGE[0]), BRUSH_RADIUS_RANGE[1]),
      });
  };

  const outliers = typeof match === 'object' ? match.outliers : [];
  const getMagnifierOffset = (coordinate: number, extent: number): number =>
    scale * coordinate + 20 + MAGNIFIER_SIZE < extent
      ? scale * coordinate + 20
      : scale * coordinate - 20 - MAGNIFIER_SIZE;
  return (
    <ViewportOverlay className="screenshot-overlay" style={{ left, top, width, height }}>
      <img src={url} alt="Screenshot" style={{ opacity }} />
      <div className="mask" ref={(container) => void container?.append(mask.canvas)} />
      <svg
        role="img"
        aria-label="Pins"
        onPointerDown={handlePointerDown}
        onPointerMove={handlePointerMove}
        onPointerUp={handlePointerUp}
        onPointerCancel={cancelGesture}
        onWheel={handleWheel}
        onPointerLeave={() => setCursor(undefined)}
      >
        {points.map(({ pixel, world }, index) => {
          const [x, y] = ((camera && projectToPixel(camera, size, world)) ?? pixel).map(
            (coordinate, axis) => scale * (coordinate - pixel[axis]),
          );
          return (
            <g
              // biome-ignore lint/suspicious/noArrayIndexKey: a pin is identified by its index
              key={index}
              className={outliers.includes(index) ? 'pin outlier' : 'pin'}
              transform={`translate(${scale * pixel[0]} ${scale * pixel[1]})`}
            >
              <circle r={PIN_RADIUS} />
              <path d={`M0 0L${x} ${y}`} />
              <text x={PIN_RADIUS + 3} y={-PIN_RADIUS}>
                {index + 1}
              </text>
            </g>
          );
        })}
        {cursor && tool !== 'points' && (
          <circle className="pin" cx={scale * cursor[0]} cy={scale * cursor[1]} r={scale * brushRadius} />
        )}
      </svg>
      {cursor && tool === 'points' && (
        <Magnifier
          screenshot={screenshot}
          pixel={cursor}
          style={{
            position: 'absolute',
            left: getMagnifierOffset(cursor[0], width),
            top: getMagnifierOffset(cursor[1], height),
          }}
        />
      )}
    </ViewportOverlay>
  );
}
