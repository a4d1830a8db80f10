/** Converts between map coordinates in metres and a viewport, for any transform of the terrain's root. */

import type { TargetCamera } from '@babylonjs/core/Cameras/targetCamera.js';
import { type PerspectiveCamera, toDegrees, toRadians } from '../../core/math/camera.ts';
import '@babylonjs/core/Culling/ray.js';
import { Matrix, Vector3 } from '@babylonjs/core/Maths/math.vector.js';
import type { Scene } from '@babylonjs/core/scene.js';
import type { Vec3, XZ } from '../../core/math/vectors.ts';
import {
  CELL_METRES,
  type CellRange,
  filterCellsInRange,
  getBoundingRange,
  getRangeAround,
  SEA_LEVEL_METRES,
} from '../../core/world/cells.ts';
import type { Terrain } from '../../loaders/scene/terrain.ts';

interface Viewport {
  readonly scene: Scene;
  readonly camera: TargetCamera;
  /** The canvas that receives pointer events, which may differ from the engine's. */
  readonly canvas: HTMLCanvasElement;
}

/** The maximum pointer movement between press and release that counts as a click. */
const CLICK_TOLERANCE_PIXELS = 4;
/** Any distance gives the same view. */
const TARGET_DISTANCE_METRES = 100;

function transformToMap(terrain: Terrain, point: Vector3): Vector3 {
  return Vector3.TransformCoordinates(point, Matrix.Invert(terrain.root.computeWorldMatrix(true)));
}

/** Returns the camera's position, and the unit direction of its `localAxis`, in map coordinates. */
function getCameraAxis(
  camera: TargetCamera,
  terrain: Terrain,
  localAxis: Vector3,
): { position: Vector3; direction: Vector3 } {
  // This updates `globalPosition`.
  camera.getViewMatrix(true);
  const position = transformToMap(terrain, camera.globalPosition);
  const axisEnd = transformToMap(terrain, camera.globalPosition.add(camera.getDirection(localAxis)));
  return { position, direction: axisEnd.subtract(position).normalize() };
}

export function getGroundHeight(terrain: Terrain | undefined, [x, z]: XZ): number {
  return terrain?.heightAt(x, z) ?? SEA_LEVEL_METRES;
}

/** Returns the camera's position in map coordinates, and its heading in degrees clockwise from north. */
export function getCameraMapPose(
  { camera }: Viewport,
  terrain: Terrain,
): { position: Vec3; headingDegrees: number } {
  const { position, direction: right } = getCameraAxis(camera, terrain, Vector3.Right());
  return { position: position.asArray(), headingDegrees: (Math.atan2(-right.z, right.x) * 180) / Math.PI };
}

function aimCamera({ camera }: Viewport, terrain: Terrain, position: Vec3, target: Vec3): void {
  // A camera's position and target are relative to its parent.
  const mapToParent = terrain.root
    .computeWorldMatrix(true)
    .multiply(Matrix.Invert(camera.parent?.computeWorldMatrix(true) ?? Matrix.Identity()));
  const [from, to] = [position, target].map((point) =>
    Vector3.TransformCoordinates(Vector3.FromArray(point), mapToParent),
  );
  camera.position.copyFrom(from);
  camera.setTarget(to);
}

/** @param heightFraction The fraction of the canvas height that `verticalFovDegrees` spans. */
export function applyPerspectiveCamera(
  viewport: Viewport,
  terrain: Terrain,
  { position, target, verticalFovDegrees, rollDegrees }: PerspectiveCamera,
  heightFraction = 1,
): void {
  const { camera } = viewport;
  camera.fov = 2 * Math.atan(Math.tan(toRadians(verticalFovDegrees) / 2) / heightFraction);
  aimCamera(viewport, terrain, position, target);
  // Otherwise the up vector would stay tilted after the roll is reset.
  camera.updateUpVectorFromRotation = true;
  camera.rotation.z = -toRadians(rollDegrees);
}

/** Returns the camera in map coordinates. It is the inverse of `applyPerspectiveCamera`. */
export function getPerspectiveCamera({ camera }: Viewport, terrain: Terrain): PerspectiveCamera {
  const { position, direction: forward } = getCameraAxis(camera, terrain, Vector3.Forward());
  return {
    position: position.asArray(),
    target: position.add(forward.scale(TARGET_DISTANCE_METRES)).asArray(),
    verticalFovDegrees: toDegrees(camera.fov),
    rollDegrees: -toDegrees(camera.rotation.z),
  };
}

/** Returns a map point's canvas coordinates (0 to 1 from the top left), or `undefined` if it is out of view. */
export function projectToCanvas(
  { camera }: Viewport,
  terrain: Terrain,
  point: Vec3,
): [u: number, v: number] | undefined {
  const toView = terrain.root.computeWorldMatrix(true).multiply(camera.getViewMatrix());
  const viewPoint = Vector3.TransformCoordinates(Vector3.FromArray(point), toView);
  const { x, y } = Vector3.TransformCoordinates(viewPoint, camera.getProjectionMatrix());
  const isInView = viewPoint.z > 0 && Math.abs(x) <= 1 && Math.abs(y) <= 1;
  return isInView ? [(1 + x) / 2, (1 - y) / 2] : undefined;
}

/** Aims the camera at a point from the south, at a distance that shows `spanMetres` of ground. */
export function aimCameraAtPoint(
  viewport: Viewport,
  terrain: Terrain,
  [x, z]: XZ,
  spanMetres: number,
  y = getGroundHeight(terrain, [x, z]),
): void {
  const cameraZ = z - 0.95 * spanMetres;
  aimCamera(
    viewport,
    terrain,
    [x, Math.max(y, getGroundHeight(terrain, [x, cameraZ])) + 0.7 * spanMetres, cameraZ],
    [x, y, z],
  );
}

export function getRangeExtent([[i0, j0], [i1, j1]]: CellRange): { centre: XZ; spanMetres: number } {
  return {
    centre: [((i0 + i1 + 1) / 2) * CELL_METRES, ((j0 + j1 + 1) / 2) * CELL_METRES],
    spanMetres: (Math.max(i1 - i0, j1 - j0) + 1) * CELL_METRES,
  };
}

export function getPointUnderCamera(viewport: Viewport, terrain: Terrain): XZ {
  const [x, , z] = getCameraMapPose(viewport, terrain).position;
  return [x, z];
}

/** Returns the range of `settings.cells`, or of the whole world if the terrain streams it. */
export function getOpenCellRange({ world, settings }: Terrain): CellRange {
  return getBoundingRange(settings.cells ? filterCellsInRange(world.cells, settings.cells) : world.cells);
}

/** Returns the default range of a bake or export: `settings.cells`, or the 3 x 3 cells around the camera. */
export function getDefaultCellRange(viewport: Viewport, terrain: Terrain): CellRange {
  return terrain.settings.cells
    ? getOpenCellRange(terrain)
    : getRangeAround(terrain.world.cells, getPointUnderCamera(viewport, terrain));
}

export function frameTerrain(viewport: Viewport, terrain: Terrain): void {
  const { centre, spanMetres } = getRangeExtent(getOpenCellRange(terrain));
  aimCameraAtPoint(viewport, terrain, centre, spanMetres);
}

/** Returns the ground point, in scene units, at canvas coordinates `u` and `v` (0 to 1 from the top left). */
export function pickGround(
  { scene, camera }: Viewport,
  terrain: Terrain,
  u: number,
  v: number,
): Vector3 | undefined {
  const engine = scene.getEngine();
  const scale = engine.getHardwareScalingLevel();
  const grounds = new Set<unknown>(terrain.cells.map(({ ground }) => ground));
  const [x, y] = [u * engine.getRenderWidth() * scale, v * engine.getRenderHeight() * scale];
  return (
    scene.pick(x, y, (mesh) => grounds.has(mesh) && mesh.isEnabled(), false, camera).pickedPoint ?? undefined
  );
}

export function getPointUnderPointer(
  viewport: Viewport,
  terrain: Terrain,
  { clientX, clientY }: Pick<PointerEvent, 'clientX' | 'clientY'>,
): XZ | undefined {
  const { left, top, width, height } = viewport.canvas.getBoundingClientRect();
  const point = pickGround(viewport, terrain, (clientX - left) / width, (clientY - top) / height);
  return point && [transformToMap(terrain, point).x, transformToMap(terrain, point).z];
}

/** Calls `onClick` for each click on the ground, ignoring drags, until `signal` is aborted. */
export function watchGroundClicks(
  viewport: Viewport,
  getTerrain: () => Terrain | undefined,
  onClick: (point: XZ) => void,
  signal: AbortSignal,
): void {
  const { canvas } = viewport;
  let pressEvent: PointerEvent | undefined;
  const onRelease = ({ button, clientX, clientY }: PointerEvent): void => {
    const terrain = getTerrain();
    const start = pressEvent;
    pressEvent = undefined;
    if (
      !terrain ||
      !start ||
      button !== 0 ||
      Math.hypot(clientX - start.clientX, clientY - start.clientY) > CLICK_TOLERANCE_PIXELS
    )
      return;
    const point = getPointUnderPointer(viewport, terrain, { clientX, clientY });
    if (point) onClick(point);
  };
  canvas.addEventListener(
    'pointerdown',
    (event) => {
      pressEvent = event;
    },
    { signal },
  );
  canvas.addEventListener('pointerup', onRelease, { signal });
}
