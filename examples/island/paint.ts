/** The colour of a site. The far field and the vtex are painted by this one function, and the splats follow it. */

import { srgbToLinear } from '../../core/image/srgb.ts';
import { saturate } from '../../core/math/vectors.ts';
import { smoothstep } from './noise.ts';
import {
  CROP_MARGIN_METRES,
  CROPS,
  DASH_HALF_LENGTH,
  HEDGE_METRES,
  type LandCover,
  ROAD_HALF_WIDTH,
  type Site,
  TRACK_HALF_WIDTH,
} from './site.ts';

export const ISLAND_SEASONS = ['summer', 'winter'] as const;
export type IslandSeason = (typeof ISLAND_SEASONS)[number];

/** Linear red, green and blue; roughness; and grain amplitude. */
type SurfaceMaterial = readonly [number, number, number, number, number];
type Palette = Record<
  | LandCover
  | 'hedge'
  | 'soil'
  | 'heath'
  | 'wood'
  | 'rock'
  | 'sand'
  | 'wetSand'
  | 'seaBed'
  | 'gravel'
  | 'asphalt'
  | 'line',
  SurfaceMaterial
>;

export type LinearColour = readonly [red: number, green: number, blue: number];

/** @param srgb Six hexadecimal digits. */
export function parseColour(srgb: string): LinearColour {
  const [red, green, blue] = Array.from(Uint8Array.fromHex(srgb), (byte) => srgbToLinear(byte / 255));
  return [red, green, blue];
}

function createMaterial(srgb: string, roughness: number, graininess: number): SurfaceMaterial {
  return [...parseColour(srgb), roughness, graininess];
}

const SUMMER: Palette = {
  verge: createMaterial('6c8040', 0.95, 0.75),
  pasture: createMaterial('62803d', 0.92, 0.6),
  wheat: createMaterial('bda667', 0.9, 0.4),
  barley: createMaterial('8c9b52', 0.9, 0.45),
  rape: createMaterial('bfb245', 0.9, 0.55),
  plough: createMaterial('7b6249', 1, 0.6),
  hedge: createMaterial('2f4d24', 1, 1),
  soil: createMaterial('7a6a45', 1, 0.4),
  heath: createMaterial('7c7848', 1, 0.45),
  wood: createMaterial('34552a', 1, 0.8),
  rock: createMaterial('8a857b', 0.8, 0.55),
  sand: createMaterial('d9c9a0', 0.9, 0.1),
  wetSand: createMaterial('b3a47e', 0.4, 0.08),
  seaBed: createMaterial('4fa7a0', 0.9, 0.15),
  gravel: createMaterial('8d8573', 1, 0.7),
  asphalt: createMaterial('58595c', 0.65, 0.34),
  line: createMaterial('e6e4da', 0.55, 0.14),
};

const SNOW = createMaterial('d5dae2', 0.6, 0.05);
const PALETTES: Record<IslandSeason, Palette> = {
  summer: SUMMER,
  winter: {
    ...SUMMER,
    verge: createMaterial('c8cdd1', 0.7, 0.14),
    pasture: SNOW,
    wheat: createMaterial('c9c6bb', 0.8, 0.2),
    barley: createMaterial('c6cfcf', 0.7, 0.1),
    rape: SNOW,
    plough: createMaterial('a6a19f', 0.9, 0.45),
    hedge: createMaterial('55504a', 1, 1),
    soil: createMaterial('9a9896', 0.8, 0.4),
    heath: SNOW,
    wood: createMaterial('66736d', 1, 1),
    rock: createMaterial('6f6f73', 0.7, 0.7),
    sand: createMaterial('c7c0ae', 0.9, 0.1),
    gravel: createMaterial('a9aaab', 0.7, 0.4),
    asphalt: createMaterial('46484d', 0.35, 0.25),
  },
};

/** A texel's world x, its size in metres, and its noise value. */
export interface TexelContext {
  readonly x: number;
  readonly metres: number;
  /** From about -1 to 1. */
  readonly grain: number;
}

/** Returns the fraction of a texel that a stripe covers. */
function getStripeCoverage(distance: number, halfWidth: number, texelMetres: number): number {
  return (
    saturate((halfWidth - distance) / texelMetres + 0.5) -
    saturate((-halfWidth - distance) / texelMetres + 0.5)
  );
}

function getHedgeCoverage(site: Site, grain: number): number {
  return smoothstep(HEDGE_METRES + 0.15, HEDGE_METRES - 0.25, site.boundary + 0.25 * grain);
}

function getWoodCoverage(site: Site, grain: number): number {
  return (
    smoothstep(0.15, 0.17, site.upland) *
    smoothstep(0.42, 0.36, site.upland - 0.22 * site.patch + 0.05 * grain) *
    smoothstep(4, 6, site.road)
  );
}

/** Metres that hedges, trees and tussocks stand above the mesh. They show only through the normals. */
export function getReliefHeight(site: Site, grain: number, canopy: number): number {
  const tussocks =
    (0.1 + 0.5 * smoothstep(0.3, 0.8, site.upland)) *
    smoothstep(3.5, 6, site.road) *
    smoothstep(1, 4, site.shore);
  return 0.35 * getHedgeCoverage(site, grain) + (tussocks + 1.3 * getWoodCoverage(site, grain)) * canopy;
}

/** How much of a field's colour is that of the ground between its rows. */
const ROW_FRACTION = 0.12;

function getRowMaterial(palette: Palette, cover: keyof Palette): SurfaceMaterial {
  return cover === 'plough' ? palette.hedge : palette.soil;
}

/** Returns the colour that `computeSiteColour` gives a surface on average. */
export function getMeanColour(surface: keyof Palette, season: IslandSeason): LinearColour {
  const palette = PALETTES[season];
  const fraction = CROPS.some((crop) => crop === surface) ? ROW_FRACTION : 0;
  const [red, green, blue] = palette[surface].map(
    (value, channel) => value + fraction * (getRowMaterial(palette, surface)[channel] - value),
  );
  return [red, green, blue];
}

/** Calls `blendSurface` for each surface that covers the fields, from the bottom up, with the fraction that it covers. */
export function blendWildGround(
  site: Site,
  grain: number,
  blendSurface: (surface: 'hedge' | 'heath' | 'wood' | 'rock' | 'sand', fraction: number) => void,
): void {
  blendSurface('hedge', getHedgeCoverage(site, grain));
  blendSurface('heath', smoothstep(0.2, 0.5, site.upland + 0.15 * site.patch));
  blendSurface('wood', getWoodCoverage(site, grain));
  blendSurface('rock', smoothstep(0.66, 0.82, site.upland + 0.3 * site.patch + 0.14 * grain));
  blendSurface('sand', smoothstep(2.1, 1.5, site.shore + 0.35 * site.patch + 0.2 * grain));
}

/** Tints the linear `colour` in place, by `patch` from about -1 to 1. */
export function applyGrowth(patch: number, season: IslandSeason, colour: Float64Array): void {
  const growth = patch * (season === 'summer' ? 1 : 0.25);
  colour[0] *= 1 + 0.26 * growth;
  colour[1] *= 1 + 0.17 * growth;
  colour[2] *= 1 + 0.1 * growth;
}

/** Writes linear red, green and blue, then roughness. */
export function computeSiteColour(
  site: Site,
  texel: TexelContext,
  season: IslandSeason,
  output: Float64Array,
): void {
  const palette = PALETTES[season];
  const { grain, metres } = texel;
  const blendSurface = (material: SurfaceMaterial, fraction: number): void => {
    if (fraction <= 0) return;
    const light = Math.max(1 + material[4] * grain, 0.15);
    for (let channel = 0; channel < 3; channel++)
      output[channel] += fraction * (light * material[channel] - output[channel]);
    output[3] += fraction * (material[3] - output[3]);
  };

  blendSurface(palette.verge, 1);
  if (site.cover !== 'verge') {
    const crop = smoothstep(
      CROP_MARGIN_METRES,
      CROP_MARGIN_METRES + 0.25,
      site.boundary - 0.12 * (1 + grain),
    );
    blendSurface(palette[site.cover], crop);
    // Drill rows a metre apart, faded out before they would alias.
    const rows = site.cover === 'pasture' ? 0 : (1 + Math.cos(2 * Math.PI * texel.x + grain)) / 2;
    blendSurface(
      getRowMaterial(palette, site.cover),
      crop * (ROW_FRACTION + 0.4 * (rows - 0.3) * smoothstep(0.5, 0.1, metres)),
    );
    blendSurface(
      palette.soil,
      0.75 *
        crop *
        getStripeCoverage(
          site.track + 0.06 * grain,
          TRACK_HALF_WIDTH - 0.05,
          Math.min(Math.max(metres, 0.15), 0.4),
        ),
    );
  }
  blendWildGround(site, grain, (surface, fraction) => blendSurface(palette[surface], fraction));
  blendSurface(palette.wetSand, smoothstep(0.5, 0.15, site.shore));
  blendSurface(palette.seaBed, smoothstep(-0.2, -2.2, site.shore));
  blendSurface(palette.line, 0.8 * smoothstep(0.09, 0.02, Math.abs(site.shore + 0.06 + 0.06 * grain)));

  applyGrowth(site.patch, season, output);

  blendSurface(
    palette.gravel,
    smoothstep(ROAD_HALF_WIDTH + 0.8, ROAD_HALF_WIDTH + 0.3, site.road + 0.2 * grain),
  );
  blendSurface(palette.asphalt, getStripeCoverage(site.road, ROAD_HALF_WIDTH, metres));
  blendSurface(palette.line, getStripeCoverage(Math.abs(site.road - ROAD_HALF_WIDTH + 0.25), 0.07, metres));
  blendSurface(
    palette.line,
    getStripeCoverage(site.road, 0.08, metres) * getStripeCoverage(site.dash, DASH_HALF_LENGTH, metres),
  );
}
