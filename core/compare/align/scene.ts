/** The terrain around a position, decoded for the matcher's CPU renderer. */
import { decodeRaster, type Raster } from '../../codecs/raster.ts';
import { halveRaster } from '../../image/filtering.ts';
import type { ProblemLog } from '../../io/errors.ts';
import { type Box, type Geometry, getGeometryBounds } from '../../math/geometry.ts';
import type { XZ } from '../../math/vectors.ts';
import { bakeAlbedo } from '../../shading/baked-maps.ts';
import { CELL_METRES, type CellId, getCellAt, getCellCorner } from '../../world/cells.ts';
import { buildHeightIndex, type HeightIndex, sampleHeightIndex } from '../../world/height-index.ts';
import { createFallbackTier, readFinestTiers } from '../../world/mip-chain.ts';
import type { UvTransform } from '../../world/uv-transform.ts';
import { mergeCellSurfaces, PROXY_LOD, type Season, type World } from '../../world/world.ts';

export interface SceneCellSource {
  readonly id: CellId;
  readonly uv: UvTransform;
  readonly ground: Geometry;
  /** Drawn instead of `ground` where a pixel covers several metres. */
  readonly coarseGround: Geometry;
  readonly water?: Geometry | undefined;
  /** RGBA, in sRGB. */
  readonly albedo: Raster;
  /** RGBA, with the normal's X and Z in red and green, as in a mainmap. */
  readonly normals: Raster;
}

export interface SceneCell extends Omit<SceneCellSource, 'albedo' | 'normals'> {
  /** The bounds of `ground`, with X and Z relative to the cell's corner. */
  readonly bounds: Box;
  readonly albedoLevels: readonly Raster[];
  readonly normalLevels: readonly Raster[];
  getHeightIndex(): HeightIndex;
}

export type Scene = readonly SceneCell[];

/** Our choices: the mesh LOD and the map tier of the cells within each distance. More distant cells are omitted. */
const DETAIL_BANDS = [
  { maxMetres: 400, lod: 0, tier: 4 },
  { maxMetres: 1200, lod: 0, tier: 3 },
  { maxMetres: 2500, lod: 2, tier: 2 },
  { maxMetres: 8000, lod: PROXY_LOD, tier: 1 },
];

function buildLevels(base: Raster, isSrgb: boolean): Raster[] {
  const levels = [base];
  for (let level = base; Math.min(level.width, level.height) > 4; levels.push(level))
    level = halveRaster(level, { isSrgb });
  return levels;
}

export function createSceneCell({ albedo, normals, ...source }: SceneCellSource): SceneCell {
  let heightIndex: HeightIndex | undefined;
  return {
    ...source,
    bounds: getGeometryBounds([source.ground]),
    albedoLevels: buildLevels(albedo, true),
    normalLevels: buildLevels(normals, false),
    getHeightIndex: () => (heightIndex ??= buildHeightIndex(source.ground)),
  };
}

/** Returns the horizontal distance from a point to the nearest point of a cell. */
export function getCellDistance(id: CellId, [x, z]: XZ): number {
  const [west, south] = getCellCorner(id);
  return Math.hypot(
    Math.max(west - x, x - west - CELL_METRES, 0),
    Math.max(south - z, z - south - CELL_METRES, 0),
  );
}

export async function loadScene(
  world: World,
  { season, centre }: { readonly season: Season; readonly centre: XZ },
  log: ProblemLog,
  signal?: AbortSignal,
): Promise<Scene> {
  const cells: SceneCell[] = [];
  for (const id of world.cells) {
    const band = DETAIL_BANDS.find(({ maxMetres }) => getCellDistance(id, centre) <= maxMetres);
    if (!band) continue;
    signal?.throwIfAborted();
    const cell = await world.readCell(id, season, { detail: band.lod, signal });
    const proxy =
      band.lod === PROXY_LOD ? cell : await world.readCell(id, season, { detail: PROXY_LOD, signal });
    const { mainmap = createFallbackTier('mainmap'), submap = createFallbackTier('submap') } =
      await readFinestTiers({ ...cell.maps, gloss: [] }, band.tier, log);
    cells.push(
      createSceneCell({
        id,
        uv: cell.uv,
        ground: mergeCellSurfaces(cell, 'ground'),
        coarseGround: mergeCellSurfaces(proxy, 'ground'),
        water: mergeCellSurfaces(cell, 'water'),
        albedo: bakeAlbedo(mainmap.swatch, submap.swatch),
        normals: decodeRaster(mainmap.swatch),
      }),
    );
  }
  return cells;
}

/** Returns `undefined` where the scene has no ground. */
export function getGroundHeight(scene: Scene, [x, z]: XZ): number | undefined {
  const { i, j } = getCellAt([x, z]);
  const cell = scene.find(({ id }) => id.i === i && id.j === j);
  return cell && sampleHeightIndex(cell.getHeightIndex(), x - i * CELL_METRES, z - j * CELL_METRES);
}
