/**
 * Selects the patches that a view requires. Planning is stateless and makes no GPU queries, so the same view
 * always converges to the same image.
 */

import type { Box } from '../../math/geometry.ts';
import {
  CELL_METRES,
  type CellId,
  formatCellKey,
  getCellCorner,
  getRegionOfCell,
  listRegionCells,
  REGION_CELLS,
} from '../../world/cells.ts';
import { getLodWidthMetres, getTierTexels, PROXY_LOD, REGION_LOD, type World } from '../../world/world.ts';
import type { Viewpoint } from '../clipmap/clipmap.ts';
import { createCoarsePatch, createPatch, type Patch } from './patch.ts';

export interface CameraView extends Viewpoint {
  /** Scales `distanceMetres` to a 50° reference field of view. */
  getReferenceDistance(distanceMetres: number): number;
  isBoxVisible(box: Box): boolean;
}

export interface Region {
  readonly id: CellId;
  /** Whether the region can be drawn as a single mesh. */
  readonly hasMesh: boolean;
  /** The cells that replace the region at close range. */
  readonly cells: readonly CellId[];
}

export interface PlanOptions {
  readonly finestTier: number;
  /** Also plans patches outside the frustum, so that they are resident when the camera turns. */
  readonly prefetch: boolean;
  /** 0 is full quality. Each step multiplies distances by 1.5. */
  readonly coarseness: number;
  /** Returns the bounds of a node's coarse patch: `undefined` until it has been read, and `null` if it is empty. */
  getBounds(nodeKey: string): Box | null | undefined;
}

/** Our choice: the maximum distance of each of the three mesh LODs and of the proxy meshes. Regions are drawn beyond. */
const LOD_MAX_DISTANCE_METRES = [800, 1600, 2400, 4800];
/** At this step, only coarse patches are planned. */
export const MAX_COARSENESS = 12;
const MIN_DISTANCE_METRES = 16;
/** The minimum pixel size per metre of distance outside the frustum: about 1440p at the reference field of view. */
const OFFSCREEN_PIXEL_PER_METRE = 0.0003;
const DEFAULT_HEIGHT_BOUNDS = { min: [0, -1000, 0], max: [0, 5000, 0] } as const;

/** Lower values load first. A cell's priority is its distance divided by the maximum distance of the LOD that it replaces. */
const PRIORITY = { visibleRegion: -2, offscreenRegion: -1, offscreen: 1000 };

/** A region with any cell is replaced by all 16. Cells that the world lacks are clipped from the region's mesh. */
export function listPlanRegions({
  cells,
  regions,
  mixedRegions = [],
}: Pick<World, 'cells' | 'regions' | 'mixedRegions'>): Region[] {
  const regionKeysWithMesh = new Set(regions.map(formatCellKey));
  const mixedRegionKeys = new Set(mixedRegions.map(formatCellKey));
  const cellsByRegion = Map.groupBy(cells, (cell) => formatCellKey(getRegionOfCell(cell)));
  return [
    ...regions.map((id) => ({
      id,
      hasMesh: !mixedRegionKeys.has(formatCellKey(id)),
      cells: cellsByRegion.has(formatCellKey(id)) ? listRegionCells(id) : [],
    })),
    ...[...cellsByRegion]
      .filter(([key]) => !regionKeysWithMesh.has(key))
      .map(([, regionCells]) => ({
        id: getRegionOfCell(regionCells[0]),
        hasMesh: false,
        cells: regionCells,
      })),
  ];
}

/** Returns patches in load order. A node's finer patch is planned only after its coarse patch has supplied its bounds. */
export function planPatches(regions: readonly Region[], view: CameraView, options: PlanOptions): Patch[] {
  const { prefetch, getBounds } = options;
  const plan: (readonly [Patch, priority: number])[] = [];
  const proxyMaxDistance = LOD_MAX_DISTANCE_METRES[PROXY_LOD];

  const planFinerPatch = (
    coarse: Patch,
    { distance, isVisible, referenceDistance, pixelMetres }: ViewMetrics,
  ): void => {
    const distanceLod = LOD_MAX_DISTANCE_METRES.findIndex((maxDistance) => referenceDistance < maxDistance);
    const detail = coarse.detail === REGION_LOD ? REGION_LOD : distanceLod < 0 ? PROXY_LOD : distanceLod;
    // A tier stops contributing once pixels are as large as the texels of the one below.
    const requiredTier = Math.ceil(Math.log2(getLodWidthMetres(detail) / pixelMetres / getTierTexels(0)));
    const patch = createPatch(coarse.id, detail, Math.min(Math.max(requiredTier, 1), options.finestTier));
    if (patch.key !== coarse.key && (isVisible || prefetch))
      plan.push([patch, (2 * distance) / proxyMaxDistance + (isVisible ? 0 : PRIORITY.offscreen)]);
  };

  for (const { id, hasMesh, cells } of regions) {
    const regionPatch = createCoarsePatch(id, true);
    const estimatedMetrics = getViewMetrics(regionPatch, undefined, view, options);
    // Nearby regions are always planned: the camera may be above one, and its sea may extend far past its borders.
    if (!prefetch && !estimatedMetrics.isVisible && estimatedMetrics.distance > REGION_CELLS * CELL_METRES)
      continue;
    if (hasMesh)
      plan.push([
        regionPatch,
        (estimatedMetrics.isVisible ? PRIORITY.visibleRegion : PRIORITY.offscreenRegion) +
          estimatedMetrics.distance / 1e7,
      ]);
    const bounds = hasMesh ? getBounds(regionPatch.nodeKey) : null;
    if (bounds === undefined) continue;
    const regionMetrics = bounds ? getViewMetrics(regionPatch, bounds, view, options) : estimatedMetrics;
    if (bounds && (cells.length === 0 || regionMetrics.referenceDistance >= proxyMaxDistance)) {
      planFinerPatch(regionPatch, regionMetrics);
      continue;
    }
    for (const cell of cells) {
      const proxyPatch = createCoarsePatch(cell, false);
      plan.push([
        proxyPatch,
        regionMetrics.distance / proxyMaxDistance + (regionMetrics.isVisible ? 0 : PRIORITY.offscreen),
      ]);
      const cellBounds = getBounds(proxyPatch.nodeKey);
      if (cellBounds) planFinerPatch(proxyPatch, getViewMetrics(proxyPatch, cellBounds, view, options));
    }
  }
  return plan.sort((a, b) => a[1] - b[1]).map(([patch]) => patch);
}

interface ViewMetrics {
  readonly distance: number;
  readonly isVisible: boolean;
  readonly referenceDistance: number;
  readonly pixelMetres: number;
}

function getViewMetrics(
  { id, detail }: Patch,
  bounds: Box | undefined,
  view: CameraView,
  { coarseness }: PlanOptions,
): ViewMetrics {
  const [x, z] = getCellCorner(id);
  const sizeMetres = getLodWidthMetres(detail);
  const { min, max } = bounds ?? DEFAULT_HEIGHT_BOUNDS;
  // A coarse mesh approximates the surface, so the true ground may lie outside its bounds.
  const paddedBounds: Box = {
    min: [x, min[1] - sizeMetres / 16, z],
    max: [x + sizeMetres, max[1] + sizeMetres / 16, z + sizeMetres],
  };
  const isVisible = view.isBoxVisible(paddedBounds) || (bounds !== undefined && view.isBoxVisible(bounds));
  const getAxisDistance = (axis: number): number =>
    Math.max(paddedBounds.min[axis] - view.position[axis], view.position[axis] - paddedBounds.max[axis], 0);
  const distance = Math.max(
    Math.hypot(getAxisDistance(0), getAxisDistance(1), getAxisDistance(2)),
    MIN_DISTANCE_METRES,
  );
  const minPixelMetres = view.getMinPixelMetres(distance);
  // Patches outside the frustum are coarsened twice as fast.
  const scale =
    coarseness === MAX_COARSENESS
      ? Number.POSITIVE_INFINITY
      : 1.5 ** (isVisible ? coarseness : 2 * coarseness);
  return {
    distance,
    isVisible,
    referenceDistance: scale * (isVisible ? view.getReferenceDistance(distance) : distance),
    pixelMetres:
      scale * (isVisible ? minPixelMetres : Math.max(minPixelMetres, distance * OFFSCREEN_PIXEL_PER_METRE)),
  };
}
