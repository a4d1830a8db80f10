import { type PointerEvent, type ReactNode, useEffect, useMemo, useState } from 'react';
import { getGame } from '../../../core/games/find-game.ts';
import { InputError } from '../../../core/io/errors.ts';
import type { XZ } from '../../../core/math/vectors.ts';
import {
  CELL_METRES,
  type CellId,
  type CellRange,
  filterCellsInRange,
  formatCellKey,
  getBoundingRange,
  getCellAt,
} from '../../../core/world/cells.ts';
import {
  ActionButton,
  type PanelProps,
  PropertyList,
  Switch,
  usePeriodicRender,
  useStore,
} from '../../ui/controls.tsx';
import { CellRangeField, PointField } from '../../ui/text-fields.tsx';
import { getCameraMapPose, getDefaultCellRange, getOpenCellRange } from '../../viewport/viewport.ts';
import { getMapImageUrl } from './map-image.ts';

/** Returns a cell range in SVG coordinates, whose unit is one cell and whose Y axis points south. */
function getRangeRectangle([[i0, j0], [i1, j1]]: CellRange) {
  return { x: i0, y: -j1 - 1, width: i1 - i0 + 1, height: j1 - j0 + 1 };
}

const getCellPath = ({ i, j }: CellId): string => `M${i} ${-j - 1}h1v1h-1z`;

function getPointerMapPoint({ currentTarget, clientX, clientY }: PointerEvent<SVGSVGElement>): XZ {
  const { x, y } = new DOMPoint(clientX, clientY).matrixTransform(currentTarget.getScreenCTM()?.inverse());
  return [Math.round(x * CELL_METRES), Math.round(-y * CELL_METRES)];
}

export function MapPanel({ session, terrain }: PanelProps): ReactNode {
  usePeriodicRender();
  const { probe } = useStore(session.state);
  const { world, settings } = terrain;
  const [imageUrl, setImageUrl] = useState<string>();
  const [cursor, setCursor] = useState<XZ>();
  const [pressPoint, setPressPoint] = useState<XZ>();
  /** The last clicked point, if it lies outside the open cells. */
  const [closedPoint, setClosedPoint] = useState<XZ>();
  // biome-ignore lint/correctness/useExhaustiveDependencies: another terrain may have other open cells
  useEffect(() => setClosedPoint(undefined), [terrain]);
  useEffect(() => {
    let isCurrent = true;
    void session.runAction(() =>
      getMapImageUrl(world, settings.season).then((url) => isCurrent && setImageUrl(url)),
    );
    return () => {
      isCurrent = false;
    };
  }, [session, world, settings.season]);
  const { bounds, borderPath } = useMemo(
    () => ({
      bounds: getRangeRectangle(getBoundingRange(world.cells)),
      borderPath: world.cells.map(getCellPath).join(''),
    }),
    [world],
  );

  /** 1% of the map's size, which gives markers a constant size on screen. */
  const markerUnit = Math.max(bounds.width, bounds.height) / 100;
  const isDrag =
    pressPoint &&
    cursor &&
    Math.hypot(cursor[0] - pressPoint[0], cursor[1] - pressPoint[1]) > 2 * markerUnit * CELL_METRES;
  const draggedRange = isDrag ? getBoundingRange([pressPoint, cursor].map(getCellAt)) : undefined;
  const isPointInWorld = (point: XZ): boolean =>
    world.cells.some((cell) => formatCellKey(cell) === formatCellKey(getCellAt(point)));
  const openCells = async (cells: CellRange): Promise<void> => {
    if (await session.changeSettings({ cells })) session.frameTerrain();
  };
  const requirePointInWorld = (point: XZ): void => {
    if (!isPointInWorld(point))
      throw new InputError(
        `${point.join(', ')} is in cell ${formatCellKey(getCellAt(point))}, which this world does not have.`,
      );
  };
  const handleClick = (point: XZ): void => {
    const isOpen = !settings.cells || filterCellsInRange([getCellAt(point)], settings.cells).length > 0;
    // `goTo` would replace the open cells with those around the point, so that needs a second click.
    if (isOpen || !isPointInWorld(point)) void session.goTo(point);
    else setClosedPoint(point);
  };
  const handlePointerUp = (): void => {
    if (draggedRange) void openCells(draggedRange);
    else if (pressPoint) handleClick(pressPoint);
    setPressPoint(undefined);
  };
  const { position, headingDegrees } = getCameraMapPose(session.host, terrain);
  // Clamps the camera marker to the map's bounds.
  const cameraX = Math.min(
    Math.max(position[0] / CELL_METRES, bounds.x + 3 * markerUnit),
    bounds.x + bounds.width - 3 * markerUnit,
  );
  const cameraY = Math.min(
    Math.max(-position[2] / CELL_METRES, bounds.y + 3 * markerUnit),
    bounds.y + bounds.height - 3 * markerUnit,
  );

  return (
    <>
      <svg
        className="map"
        role="img"
        aria-label="Map of the world, north up"
        viewBox={`${bounds.x} ${bounds.y} ${bounds.width} ${bounds.height}`}
        onPointerDown={(event) => {
          if (event.button !== 0) return;
          setClosedPoint(undefined);
          event.currentTarget.setPointerCapture(event.pointerId);
          setPressPoint(getPointerMapPoint(event));
        }}
        onPointerMove={(event) => setCursor(getPointerMapPoint(event))}
        onPointerLeave={() => setCursor(undefined)}
        onPointerUp={handlePointerUp}
        onPointerCancel={() => setPressPoint(undefined)}
      >
        {imageUrl && <image href={imageUrl} preserveAspectRatio="none" {...bounds} />}
        <path className="cell-borders" d={borderPath} />
        {cursor && <path className="hovered-cell" d={getCellPath(getCellAt(cursor))} />}
        {(draggedRange ?? settings.cells) && (
          <rect className="open-range" {...getRangeRectangle(draggedRange ?? getOpenCellRange(terrain))} />
        )}
        {probe && (
          <circle
            className="map-marker"
            cx={probe.x / CELL_METRES}
            cy={-probe.z / CELL_METRES}
            r={1.3 * markerUnit}
          />
        )}
        <path
          className="map-marker"
          d="M0 -4L2.6 3L0 1.4L-2.6 3z"
          transform={`translate(${cameraX} ${cameraY}) rotate(${headingDegrees}) scale(${markerUnit})`}
        />
        <text
          transform={`translate(${bounds.x + 3 * markerUnit} ${bounds.y + 7 * markerUnit}) scale(${markerUnit / 3})`}
        >
          ↑ N
        </text>
      </svg>
      {closedPoint ? (
        <div className="row">
          <span className="hint">Cell {formatCellKey(getCellAt(closedPoint))} is not open.</span>
          <ActionButton label="Open the cells around it" onClick={() => session.goTo(closedPoint)} />
        </div>
      ) : (
        <p className="hint">Click to move the camera. Drag to open only those cells, at full detail.</p>
      )}
      <PropertyList
        rows={[
          [
            'Cursor',
            cursor
              ? `cell ${formatCellKey(getCellAt(cursor))} · ${getGame(world.gameId).getCellLabel(getCellAt(cursor))} · ${cursor.join(', ')}`
              : '–',
          ],
          ['Camera', `X ${position[0].toFixed(0)}, Y ${position[1].toFixed(0)}, Z ${position[2].toFixed(0)}`],
        ]}
      />
      <PointField
        label="Go to X, Z"
        validate={requirePointInWorld}
        onChange={(point) => session.goTo(point)}
      />
      <Switch
        label="Stream the whole world"
        value={!settings.cells}
        onChange={(isStreaming) =>
          session.changeSettings({ cells: !isStreaming && getDefaultCellRange(session.host, terrain) })
        }
      />
      <CellRangeField
        label="Open cells"
        world={world}
        value={getOpenCellRange(terrain)}
        onChange={openCells}
      />
      <ActionButton label="Frame the open cells" onClick={() => session.frameTerrain()} />
    </>
  );
}
