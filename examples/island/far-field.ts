/** One cell of the island: its meshes, and its three maps in each season at each tier. */
import { createBlankRaster, type Raster } from '../../core/codecs/raster.ts';
import { halveRaster } from '../../core/image/filtering.ts';
import { encodeSrgbByte } from '../../core/image/srgb.ts';
import type { Swatch } from '../../core/image/swatch.ts';
import { createFlatSquare } from '../../core/math/geometry.ts';
import { FULLY_ROUGH_GLOSS } from '../../core/shading/far-field.ts';
import { CELL_METRES, type CellId, getCellCorner, SEA_LEVEL_METRES } from '../../core/world/cells.ts';
import { MAP_METRES, MAP_OVERHANG_METRES } from '../../core/world/uv-transform.ts';
import { createMapKindRecord, type MapKind } from '../../core/world/world.ts';
import { convertWithBasis } from '../../loaders/vtex/node/basis.ts';
import type { CellSpec, ClusterSpec } from '../writers/cell.ts';
import { createGridGeometry } from '../writers/grid.ts';
import { getIslandHeight, ISLAND_CENTRE_METRES } from './landform.ts';
import { sampleGrain, sampleSimplex } from './noise.ts';
import { computeSiteColour, getReliefHeight, ISLAND_SEASONS } from './paint.ts';
import { getSite, ROAD_HALF_WIDTH } from './site.ts';

const TIER_1_TEXELS = 128;
const FINEST_TIERS: Record<MapKind, number> = { mainmap: 5, submap: 4, gloss: 3 };
const HORIZON_METRES = 40_000;

export function createIslandCell(id: CellId): CellSpec {
  const isCentreCell = id.i === 0 && id.j === 0;
  const painted = paintCell(id, TIER_1_TEXELS << (isCentreCell ? 4 : 3));
  const maps = Object.fromEntries(
    ISLAND_SEASONS.map((season, seasonIndex) => [
      season,
      createMapKindRecord((kind) => encodeTiers(kind, painted[seasonIndex][kind])),
    ]),
  );

  const [x0, z0] = getCellCorner(id);
  const heightAt = (x: number, z: number): number => getIslandHeight(x0 + x, z0 + z);
  const isRoad = (x: number, z: number): boolean => getSite(x0 + x, z0 + z).road < ROAD_HALF_WIDTH;
  const clusters: ClusterSpec[] = [
    { family: 'terr_mega', geometry: createGridGeometry(128, heightAt, (x, z) => !isRoad(x, z)) },
    { family: 'uber_megaroad', geometry: createGridGeometry(128, heightAt, isRoad) },
    createSeaCluster(64, heightAt),
    ...(isCentreCell ? createOpenSeaClusters() : []),
  ];
  const standIn: ClusterSpec[] = [
    { family: 'terr_mega', geometry: createGridGeometry(32, heightAt) },
    createSeaCluster(32, heightAt),
    ...(isCentreCell ? createOpenSeaClusters() : []),
  ];
  const hasTriangles = ({ geometry }: ClusterSpec): boolean => geometry.indices.length > 0;
  return { id, maps, clusters: clusters.filter(hasTriangles), proxyClusters: standIn.filter(hasTriangles) };
}

/** The water extends slightly under the shore. */
function createSeaCluster(size: number, heightAt: (x: number, z: number) => number): ClusterSpec {
  const isUnderWater = (x: number, z: number): boolean => heightAt(x, z) < SEA_LEVEL_METRES + 96 / size;
  return { family: 'ocean', geometry: createGridGeometry(size, () => SEA_LEVEL_METRES, isUnderWater) };
}

/** Four water planes, in a pinwheel arrangement around the island's cells. */
function createOpenSeaClusters(): ClusterSpec[] {
  // They overlap each other and the cells' water, since abutting edges would leave cracks.
  const inner = 1.5 * CELL_METRES - 16;
  return [0, 1, 2, 3].map((quarterTurns) => {
    const geometry = createFlatSquare(HORIZON_METRES, SEA_LEVEL_METRES);
    const { positions } = geometry;
    for (let offset = 0; offset < positions.length; offset += 3) {
      let [x, z] = [positions[offset] + inner, positions[offset + 2] - inner - 32];
      for (let turn = 0; turn < quarterTurns; turn++) [x, z] = [-z, x];
      [positions[offset], positions[offset + 2]] = [ISLAND_CENTRE_METRES + x, ISLAND_CENTRE_METRES + z];
    }
    return { family: 'ocean', geometry };
  });
}

function paintCell(id: CellId, size: number): Record<MapKind, Raster>[] {
  const [x0, z0] = getCellCorner(id);
  const texelMetres = MAP_METRES / size;
  const seasons = ISLAND_SEASONS.map(() => createMapKindRecord(() => createBlankRaster('rgba8', size, size)));
  // Has a border of one texel, so that each normal can be computed from four neighbours.
  const heights = new Float32Array((size + 2) ** 2);
  const colour = new Float64Array(4);

  for (let row = -1; row <= size; row++) {
    const z = z0 + CELL_METRES + MAP_OVERHANG_METRES - (row + 0.5) * texelMetres;
    for (let column = -1; column <= size; column++) {
      const x = x0 - MAP_OVERHANG_METRES + (column + 0.5) * texelMetres;
      const site = getSite(x, z);
      // The same grain as the coarsest near-field level, which blends into this.
      const texel = {
        x,
        metres: texelMetres,
        grain: sampleGrain(Math.floor(4 * x), Math.floor(4 * (CELL_METRES - z))),
      };
      const canopy = site.shore > 1 ? sampleSimplex(x / 7, z / 7) : 0;
      heights[(row + 1) * (size + 2) + column + 1] =
        getIslandHeight(x, z) + getReliefHeight(site, texel.grain, canopy);
      if (Math.min(row, column) < 0 || Math.max(row, column) === size) continue;

      const offset = 4 * (row * size + column);
      for (let seasonIndex = 0; seasonIndex < seasons.length; seasonIndex++) {
        const { mainmap, submap, gloss } = seasons[seasonIndex];
        computeSiteColour(site, texel, ISLAND_SEASONS[seasonIndex], colour);
        const luminance = Math.min(Math.max(colour[0], colour[1], colour[2]), 1);
        mainmap.data[offset + 3] = 255 * Math.sqrt(luminance) + 0.5;
        for (let channel = 0; channel < 3; channel++)
          submap.data[offset + channel] = encodeSrgbByte(colour[channel] / luminance);
        gloss.data[offset] = 255 * FULLY_ROUGH_GLOSS * colour[3] + 0.5;
        submap.data[offset + 3] = gloss.data[offset + 3] = 255;
      }
    }
  }
  for (const { mainmap } of seasons) writeNormals(mainmap, heights, texelMetres);
  return seasons;
}

function writeNormals({ width, data }: Raster, heights: Float32Array, texelMetres: number): void {
  const stride = width + 2;
  for (let row = 0, offset = 0; row < width; row++) {
    for (let column = 0, centre = (row + 1) * stride + 1; column < width; column++, centre++, offset += 4) {
      const x = heights[centre - 1] - heights[centre + 1];
      const z = heights[centre + stride] - heights[centre - stride];
      const scale = 127.5 / Math.sqrt(x * x + z * z + 4 * texelMetres * texelMetres);
      data[offset] = 128 + x * scale;
      data[offset + 1] = 128 + z * scale;
    }
  }
}

function encodeTiers(kind: MapKind, painted: Raster): Swatch[] {
  const isSrgb = kind === 'submap';
  const tiers: Swatch[] = [];
  for (
    let level = painted;
    level.width >= TIER_1_TEXELS;
    level = halveRaster(level, { isSrgb, alphaIsRoot: kind === 'mainmap' })
  ) {
    if (level.width < TIER_1_TEXELS << FINEST_TIERS[kind])
      tiers.unshift({ ...convertWithBasis(level, 'bc7'), isSrgb });
  }
  return tiers;
}
