/** Where a vtex near field lies on the map, and how to bring it into view. */
import type { XZ } from '../../../core/math/vectors.ts';
import type { Terrain } from '../../../loaders/scene/terrain.ts';
import type { TerrainSession } from '../../session/terrain-session.ts';
import { getPointUnderCamera, getPointUnderPointer } from '../../viewport/viewport.ts';

/** Our choices. From further away than the maximum, the rings would not reach the image. */
const [MIN_SPAN_METRES, MAX_SPAN_METRES] = [4, 120];

export const roundToCentimetres = ([x, z]: XZ): XZ => [Number(x.toFixed(2)), Number(z.toFixed(2))];

/** Returns the centre and longer side of the vtex's image. A store that states no bounds counts as its corner. */
function getImageExtent({ placement, vtexBounds }: Terrain): { centre: XZ; sizeMetres: number } | undefined {
  if (!placement) return undefined;
  const { origin, texelMetres } = placement;
  if (!vtexBounds) return { centre: origin, sizeMetres: MAX_SPAN_METRES };
  const [left, top, right, bottom] = vtexBounds.map((texels) => texels * texelMetres);
  return {
    centre: [origin[0] + (left + right) / 2, origin[1] - (top + bottom) / 2],
    sizeMetres: Math.max(right - left, bottom - top),
  };
}

/** Returns the origin that centres the vtex's image on `point`. */
export function getCentringOrigin(terrain: Terrain, [x, z]: XZ): XZ {
  const [origin, centre] = [terrain.placement?.origin ?? [0, 0], getImageExtent(terrain)?.centre ?? [0, 0]];
  return roundToCentimetres([x + origin[0] - centre[0], z + origin[1] - centre[1]]);
}

export async function goToNearField(session: TerrainSession): Promise<void> {
  const { terrain } = session.state.get();
  const extent = terrain && getImageExtent(terrain);
  if (extent)
    await session.goTo(
      extent.centre,
      Math.min(Math.max(2 * extent.sizeMetres, MIN_SPAN_METRES), MAX_SPAN_METRES),
    );
}

/** Returns the ground at the viewport's centre, or else under the camera, in whole metres. */
export function getPointInView({ host }: TerrainSession, terrain: Terrain): XZ {
  const { x, y, width, height } = host.canvas.getBoundingClientRect();
  const point =
    getPointUnderPointer(host, terrain, { clientX: x + width / 2, clientY: y + height / 2 }) ??
    getPointUnderCamera(host, terrain);
  return [Math.round(point[0]), Math.round(point[1])];
}
