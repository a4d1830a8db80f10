/** The land use at each point: fields, hedges, roads and wild ground. */
import { SEA_LEVEL_METRES } from '../../core/world/cells.ts';
import {
  getGrowthVariation,
  getInlandDistance,
  getIslandHeight,
  getUplandWeight,
  getWarpX,
  getWarpZ,
  ISLAND_CENTRE_METRES,
} from './landform.ts';
import { hashIntegers } from './noise.ts';

export const CROPS = [
  'pasture',
  'wheat',
  'pasture',
  'rape',
  'plough',
  'wheat',
  'barley',
  'pasture',
  'barley',
] as const;
export type LandCover = (typeof CROPS)[number] | 'verge';

/**
 * Every input of a point's colour except the grain. Each distance is clamped to the range in which it has an effect,
 * so points of equal appearance have equal sites, and near-field tiles can be deduplicated by comparing them.
 */
export interface Site {
  readonly cover: LandCover;
  /** Metres to the field's boundary. */
  readonly boundary: number;
  /** Metres to a tractor's wheel track. */
  readonly track: number;
  /** Metres to a road's centre line. */
  readonly road: number;
  /** Metres along the centre line to the middle of a dash. */
  readonly dash: number;
  readonly patch: number;
  readonly upland: number;
  /** Metres above the sea. */
  readonly shore: number;
}

export const ROAD_HALF_WIDTH = 3.5;
export const HEDGE_METRES = 1;
export const CROP_MARGIN_METRES = 2;
export const TRACK_HALF_WIDTH = 0.25;
export const DASH_HALF_LENGTH = 1.5;
const VERGE_METRES = 6;
const COAST_ROAD_INLAND = 62;
const ROW_METRES = 96;

function getDistanceToMultiple(value: number, spacing: number): number {
  return Math.abs(value - spacing * Math.round(value / spacing));
}

function clamp(value: number, min: number, max: number): number {
  return Math.min(Math.max(value, min), max);
}

export function getSite(x: number, z: number): Site {
  const u = x + getWarpX(x, z) - ISLAND_CENTRE_METRES;
  const v = z + getWarpZ(x, z);
  const coastRoadOffset = getInlandDistance(x, z) - COAST_ROAD_INLAND;
  const uplandWeight = getUplandWeight(x, z);

  const mainRoadDistance = coastRoadOffset > 0 ? Math.abs(u) : Number.POSITIVE_INFINITY;
  const isCoastRoad = Math.abs(coastRoadOffset) < mainRoadDistance;
  const road = Math.min(mainRoadDistance, Math.abs(coastRoadOffset));
  const distanceAlongRoad = isCoastRoad
    ? 560 * Math.atan2(z - ISLAND_CENTRE_METRES, x - ISLAND_CENTRE_METRES)
    : v;

  // Rows of fields, each cut to its own width, and all on the 32 m grid of the coarsest tiles.
  const row = Math.floor(v / ROW_METRES);
  const width = 64 + 32 * Math.floor(3 * hashIntegers(row, u < 0 ? 3 : 4));
  const wildGroundDistance = Math.min(coastRoadOffset, 260 * (0.13 - uplandWeight));
  const boundary = Math.min(
    getDistanceToMultiple(u, width),
    getDistanceToMultiple(v, ROW_METRES),
    wildGroundDistance,
  );
  const isField = Math.min(boundary, road - VERGE_METRES + CROP_MARGIN_METRES) > CROP_MARGIN_METRES;
  const cover = isField
    ? CROPS[Math.floor(CROPS.length * hashIntegers(row + 20, Math.floor(u / width)))]
    : 'verge';
  const hasTracks = cover === 'wheat' || cover === 'rape' || cover === 'barley';
  const isHedged = road > VERGE_METRES && wildGroundDistance > -HEDGE_METRES;

  return {
    cover,
    boundary: clamp(
      isField
        ? Math.min(boundary, road - VERGE_METRES + CROP_MARGIN_METRES)
        : isHedged
          ? Math.abs(boundary)
          : 2,
      0,
      isField ? CROP_MARGIN_METRES + 0.5 : 1.5,
    ),
    track: hasTracks
      ? Math.min(Math.abs(getDistanceToMultiple(u - 7, 16) - 1), 2 * TRACK_HALF_WIDTH)
      : 2 * TRACK_HALF_WIDTH,
    road: Math.min(road, VERGE_METRES),
    dash:
      road < 0.25
        ? Math.min(getDistanceToMultiple(distanceAlongRoad, 8), DASH_HALF_LENGTH + 0.5)
        : DASH_HALF_LENGTH + 0.5,
    patch: getGrowthVariation(x, z),
    upland: uplandWeight,
    shore: Math.min(getIslandHeight(x, z) - SEA_LEVEL_METRES, 5),
  };
}
