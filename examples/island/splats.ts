/** A cell's splat files. The seasons share their weights, and differ in their layers and modulate maps. */
import { createBlankRaster, type Raster } from '../../core/codecs/raster.ts';
import { MODULATE_MAP_TEXELS } from '../../core/games/forza/splat.ts';
import { linearToSrgb } from '../../core/image/srgb.ts';
import { saturate } from '../../core/math/vectors.ts';
import { OVERLAY_PIVOT } from '../../core/shading/near-field.ts';
import { SPLAT_TILES_PER_AXIS } from '../../core/shading/splat.ts';
import { CELL_METRES, type CellId, getCellCorner } from '../../core/world/cells.ts';
import type { GameFile } from '../writers/cell.ts';
import { getSplatPath, packSplat, writeSplatTiles } from '../writers/splat.ts';
import type { WeightTileSpec } from '../writers/weight-tile.ts';
import { getLayerName, LAYER_SURFACES, type LayerSurface } from './layers.ts';
import { sampleFractalNoise, sampleSimplex, smoothstep } from './noise.ts';
import {
  applyGrowth,
  blendWildGround,
  computeSiteColour,
  getMeanColour,
  ISLAND_SEASONS,
  type IslandSeason,
} from './paint.ts';
import {
  CROP_MARGIN_METRES,
  DASH_HALF_LENGTH,
  getSite,
  ROAD_HALF_WIDTH,
  type Site,
  TRACK_HALF_WIDTH,
} from './site.ts';

const TILE_METRES = CELL_METRES / SPLAT_TILES_PER_AXIS;
const LAYER_COUNT = LAYER_SURFACES.length;
const INDEX_BY_SURFACE = new Map(LAYER_SURFACES.map((surface, index) => [surface, index]));
/** Below this height above the sea all is sand, which the modulate map tints as wet sand, foam and sea bed. */
const BEACH_METRES = 0.9;
/** The modulate map is computed at every third texel, which includes both edges of the cell. */
const MODULATE_STEP = 3;
const MODULATE_GRID_SIZE = (MODULATE_MAP_TEXELS - 1) / MODULATE_STEP + 1;

export function writeIslandSplats(cell: CellId): GameFile[] {
  const [x0, z0] = getCellCorner(cell);
  // Weight texels are 0.25 m apart, so a line that is not along an axis needs to be wider to stay unbroken.
  const lineHalfWidth = cell.i === 0 && cell.j === 0 ? 0.095 : 0.15;
  const tiles = writeSplatTiles((column, row) =>
    createTile(x0 + column * TILE_METRES, z0 + row * TILE_METRES, lineHalfWidth),
  );
  const grids = solveModulateGrids(x0, z0);
  return ISLAND_SEASONS.map((season, index) => ({
    path: getSplatPath(cell, season),
    bytes: packSplat(
      LAYER_SURFACES.map((surface) => getLayerName(surface, season)),
      tiles,
      enlargeModulateGrid(grids[index]),
    ),
  }));
}

/** One half where `distance` is 0. The height blend turns such a ramp into an edge, finer than the weight texels. */
function getRamp(distance: number, rampMetres: number): number {
  return saturate(0.5 + distance / rampMetres);
}

/** Writes one weight for each of `LAYER_SURFACES`. */
function computeWeights(
  site: Site,
  x: number,
  z: number,
  lineHalfWidth: number,
  weights: Float32Array,
): void {
  const noise = 0.6 * sampleSimplex(x / 1.3, z / 1.3) + 0.5 * sampleSimplex(x / 4.7, z / 4.7);
  const blendSurface = (surface: LayerSurface, fraction: number): void => {
    if (fraction <= 0) return;
    for (let index = 0; index < LAYER_COUNT; index++) weights[index] *= 1 - fraction;
    weights[INDEX_BY_SURFACE.get(surface) ?? 0] += fraction;
  };
  blendSurface('verge', 1);
  if (site.cover !== 'verge') {
    blendSurface(site.cover, smoothstep(CROP_MARGIN_METRES, CROP_MARGIN_METRES + 0.5, site.boundary));
    if (site.track < 2 * TRACK_HALF_WIDTH)
      blendSurface('soil', 0.75 * getRamp(TRACK_HALF_WIDTH + 0.1 - site.track, 0.3));
  }
  // The blend shows only the dominant layer, so noise breaks the far field's gradients up into patches.
  blendWildGround(site, noise, (surface, fraction) =>
    blendSurface(surface, saturate(fraction + 1.6 * fraction * (1 - fraction) * noise)),
  );
  blendSurface('gravel', getRamp(ROAD_HALF_WIDTH + 0.75 + 0.2 * noise - site.road, 1.8));
  blendSurface('asphalt', getRamp(ROAD_HALF_WIDTH + 0.1 + 0.03 * noise - site.road, 0.5));
  blendSurface('line', getRamp(lineHalfWidth - Math.abs(site.road - ROAD_HALF_WIDTH + 0.22), 0.4));
  // The centre line is wider, or it would fall between the texel centres of ring 6.
  blendSurface(
    'line',
    Math.min(getRamp(lineHalfWidth + 0.02 - site.road, 0.25), getRamp(DASH_HALF_LENGTH - site.dash, 0.5)),
  );
}

function createTile(x0: number, z0: number, lineHalfWidth: number): WeightTileSpec {
  const probes = Array.from({ length: 25 }, (_, index) =>
    getSite(x0 + (TILE_METRES / 4) * (index % 5), z0 + (TILE_METRES / 4) * Math.floor(index / 5)),
  );
  if (probes.every(({ shore }) => shore < 0))
    return { layerIndices: [LAYER_SURFACES.indexOf('sand')], size: 32, getWeights: () => [1] };

  const size = probes.some(({ road }) => road < ROAD_HALF_WIDTH + 2) ? 64 : 32;
  const texelWeights = new Float32Array(LAYER_COUNT);
  const maxWeights = new Float32Array(LAYER_COUNT);
  const weights = new Float32Array(size * size * LAYER_COUNT);
  for (let texel = 0; texel < size * size; texel++) {
    const x = x0 + (TILE_METRES * (texel % size)) / (size - 1);
    const z = z0 + (TILE_METRES * Math.floor(texel / size)) / (size - 1);
    computeWeights(getSite(x, z), x, z, lineHalfWidth, texelWeights);
    for (let index = 0; index < LAYER_COUNT; index++) {
      weights[texel * LAYER_COUNT + index] = texelWeights[index];
      if (texelWeights[index] > maxWeights[index]) maxWeights[index] = texelWeights[index];
    }
  }
  const layerIndices = [...maxWeights.keys().filter((index) => maxWeights[index] > 0.01)];
  return {
    layerIndices,
    size,
    getWeights(x, y) {
      for (let slot = 0; slot < layerIndices.length; slot++)
        texelWeights[slot] = weights[(y * size + x) * LAYER_COUNT + layerIndices[slot]];
      return texelWeights;
    },
  };
}

/** Returns the modulate value whose overlay turns `base` into `target`. All three are sRGB-encoded, 0 to 1. */
function invertOverlay(base: number, target: number): number {
  return base > OVERLAY_PIVOT
    ? 1 - ((1 - target) * (1 - OVERLAY_PIVOT)) / (1 - base)
    : (target * OVERLAY_PIVOT) / base;
}

/**
 * For each season, a grid from the north-west corner: the modulate colour that turns the dominant layer's mean
 * into the far field's colour, then the distance to the road.
 */
function solveModulateGrids(x0: number, z0: number): Float32Array[] {
  const grids = ISLAND_SEASONS.map(() => new Float32Array(4 * MODULATE_GRID_SIZE ** 2));
  const means = ISLAND_SEASONS.map((season) =>
    LAYER_SURFACES.map((surface) => getMeanColour(surface, season)),
  );
  const encodedMeans = means.map((colours) => colours.map((colour) => colour.map(linearToSrgb)));
  const weights = new Float32Array(LAYER_COUNT);
  const target = new Float64Array(4);
  const spacing = CELL_METRES / (MODULATE_GRID_SIZE - 1);
  for (let point = 0; point < MODULATE_GRID_SIZE ** 2; point++) {
    const x = x0 + spacing * (point % MODULATE_GRID_SIZE);
    const z = z0 + CELL_METRES - spacing * Math.floor(point / MODULATE_GRID_SIZE);
    const site = getSite(x, z);
    computeWeights(site, x, z, 0, weights);
    let dominantLayer = 0;
    for (let index = 1; index < LAYER_COUNT; index++)
      if (weights[index] > weights[dominantLayer]) dominantLayer = index;
    // Variation with a mean of 0 hides the layers' repeats.
    const variation = site.shore < BEACH_METRES ? 0 : 0.55 * sampleFractalNoise(x, z, 15, 3);
    const patch = (site.patch + variation) * smoothstep(ROAD_HALF_WIDTH, ROAD_HALF_WIDTH + 2, site.road);
    for (let index = 0; index < grids.length; index++) {
      const season: IslandSeason = ISLAND_SEASONS[index];
      if (site.shore < BEACH_METRES)
        computeSiteColour(site, { x, metres: spacing, grain: 0 }, season, target);
      else {
        target.set(means[index][dominantLayer]);
        applyGrowth(patch, season, target);
      }
      for (let channel = 0; channel < 3; channel++)
        grids[index][4 * point + channel] = invertOverlay(
          encodedMeans[index][dominantLayer][channel],
          linearToSrgb(target[channel]),
        );
      grids[index][4 * point + 3] = site.road;
    }
  }
  return grids;
}

/** Interpolates the grid bilinearly, and adds the wheel paths of each lane. */
function enlargeModulateGrid(grid: Float32Array): Raster {
  const map = createBlankRaster('rgba8', MODULATE_MAP_TEXELS, MODULATE_MAP_TEXELS);
  const stride = 4 * MODULATE_GRID_SIZE;
  const row = new Float32Array(stride + 4);
  for (let y = 0, offset = 0; y < map.height; y++) {
    const north = Math.floor(y / MODULATE_STEP) * stride;
    const south = Math.ceil(y / MODULATE_STEP) * stride;
    const v = (y % MODULATE_STEP) / MODULATE_STEP;
    for (let index = 0; index < stride; index++)
      row[index] = grid[north + index] + v * (grid[south + index] - grid[north + index]);
    for (let x = 0; x < map.width; x++, offset += 4) {
      const west = 4 * Math.floor(x / MODULATE_STEP);
      const u = (x % MODULATE_STEP) / MODULATE_STEP;
      const road = row[west + 3] + u * (row[west + 7] - row[west + 3]);
      const wear = road < ROAD_HALF_WIDTH ? 1 + 0.055 * Math.cos((road - 1.7) * 4) : 1;
      for (let channel = 0; channel < 3; channel++) {
        const value = row[west + channel] + u * (row[west + 4 + channel] - row[west + channel]);
        map.data[offset + channel] = 255 * saturate(value * wear) + 0.5;
      }
    }
  }
  return map;
}
