/** The camera positions and directions that a search tries. All values are our choices. */
import { getSunAngles, type PerspectiveCamera } from '../../math/camera.ts';
import { addScaled, normaliseVector, type XZ } from '../../math/vectors.ts';
import { getGroundHeight, type Scene } from './scene.ts';
import type { Range, SearchSite } from './search-cameras.ts';

export const AROUND_RADIUS_METRES = 100;
export const AROUND_FOVS_DEGREES = [36, 43, 51, 60];
/** Heights above the ground, each with the spacing of its sites and its range of pitch. */
const AROUND_LAYERS: readonly (readonly [heightMetres: number, spacingMetres: number, pitches: Range])[] = [
  [2, 16, [-16, 8]],
  [8, 30, [-24, 4]],
  [25, 30, [-36, 0]],
  [60, 28, [-50, -4]],
  [90, 30, [-56, -8]],
  [125, 34, [-60, -10]],
  [170, 40, [-60, -10]],
  [225, 48, [-64, -12]],
  [300, 60, [-70, -14]],
  [400, 75, [-80, -16]],
];
const DIRECTION_TOLERANCE_DEGREES = 12;
/** As a fraction of the distance to the camera's target. */
const POSITION_TOLERANCE = 0.1;

/** Returns the points of a hexagonal lattice that cover a disc. */
function listDiscPoints([x, z]: XZ, radius: number, spacing: number): XZ[] {
  const points: XZ[] = [];
  const extent = Math.ceil((1.2 * radius) / spacing) + 1;
  for (let row = -extent; row <= extent; row++) {
    for (let column = -extent; column <= extent; column++) {
      const [east, north] = [spacing * (column + (row & 1) / 2), (spacing * row * Math.sqrt(3)) / 2];
      if (Math.hypot(east, north) <= radius + spacing / 4) points.push([x + east, z + north]);
    }
  }
  return points;
}

export function listSitesAround(scene: Scene, centre: XZ): SearchSite[] {
  return AROUND_LAYERS.flatMap(([height, spacing, pitches]) =>
    listDiscPoints(centre, AROUND_RADIUS_METRES, spacing).flatMap(([x, z]): SearchSite[] => {
      const ground = getGroundHeight(scene, [x, z]);
      return ground === undefined ? [] : [{ position: [x, ground + height, z], headings: [0, 358], pitches }];
    }),
  );
}

/** Sites keep the camera's height above the ground, since a low camera's view depends on that most. */
export function listSitesNear(scene: Scene, { position, target }: PerspectiveCamera): SearchSite[] {
  const offset = addScaled(target, position, -1);
  const { sunAzimuthDegrees: heading, sunElevationDegrees: pitch } = getSunAngles(normaliseVector(offset));
  const getRange = (degrees: number): Range => [
    degrees - DIRECTION_TOLERANCE_DEGREES,
    degrees + DIRECTION_TOLERANCE_DEGREES,
  ];
  const [x, y, z] = position;
  const ground = getGroundHeight(scene, [x, z]);
  const height = ground === undefined ? y : Math.max(y - ground, 1.5);
  const radius = POSITION_TOLERANCE * Math.max(Math.hypot(...offset), height);
  const isLow = height < 2 * radius;
  return listDiscPoints([x, z], radius, isLow ? radius / 4 : 0.8 * radius).flatMap((point) => {
    const altitude = isLow ? (getGroundHeight(scene, point) ?? y - height) + height : y;
    return (isLow ? [0] : [-0.6, 0, 0.6]).map(
      (fraction): SearchSite => ({
        position: [point[0], altitude + fraction * radius, point[1]],
        headings: getRange(heading),
        pitches: [Math.max(getRange(pitch)[0], -88), Math.min(getRange(pitch)[1], 88)],
      }),
    );
  });
}
