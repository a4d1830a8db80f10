/** The island's ground layers. As in the game, each has a near, a middle and a far image, with their mips. */
import type { GameFile } from '../writers/cell.ts';
import { writeGroundLayer } from '../writers/ground-layer.ts';
import { BARE_GROUND_PATTERNS } from './bare-ground-patterns.ts';
import { createTilingNoise, type LayerImage } from './layer-image.ts';
import { smoothstep } from './noise.ts';
import { getMeanColour, ISLAND_SEASONS, type IslandSeason } from './paint.ts';
import { PatternPainter } from './pattern-painter.ts';
import { ROAD_PATTERNS } from './road-patterns.ts';
import { paintCanopy, VEGETATION_PATTERNS } from './vegetation-patterns.ts';

const PATTERNS = { ...VEGETATION_PATTERNS, ...BARE_GROUND_PATTERNS, ...ROAD_PATTERNS };

export type LayerSurface = keyof typeof PATTERNS;

interface LayerSpec {
  /** Of record 0. The surfaces around the start repeat every 4 m, and the others every 2 m. */
  readonly width: 512 | 1024;
  /** Amplitude of the variation in brightness at 0.5 m and below. */
  readonly mottling: number;
  /** Scales the heights. Low values give the layer straight edges. */
  readonly heightContrast: number;
  /** In winter, snow covers what is lower than the mean height plus this. */
  readonly snowDepth?: number;
}

const LAYERS: Record<LayerSurface, LayerSpec> = {
  verge: { width: 1024, mottling: 0.3, heightContrast: 1.8, snowDepth: 0.3 },
  pasture: { width: 1024, mottling: 0.24, heightContrast: 1.8, snowDepth: 0.42 },
  wheat: { width: 512, mottling: 0.14, heightContrast: 1.5, snowDepth: 0.25 },
  barley: { width: 512, mottling: 0.16, heightContrast: 1.5, snowDepth: 0.32 },
  rape: { width: 512, mottling: 0.2, heightContrast: 1.5, snowDepth: 0.55 },
  plough: { width: 512, mottling: 0.18, heightContrast: 1.5, snowDepth: 0.03 },
  soil: { width: 512, mottling: 0.15, heightContrast: 1.5, snowDepth: 0 },
  hedge: { width: 512, mottling: 0.55, heightContrast: 1.8 },
  heath: { width: 512, mottling: 0.3, heightContrast: 1.8, snowDepth: 0.42 },
  wood: { width: 512, mottling: 0.3, heightContrast: 1.8, snowDepth: -0.15 },
  rock: { width: 1024, mottling: 0.28, heightContrast: 1.5 },
  sand: { width: 512, mottling: 0.04, heightContrast: 1.5 },
  gravel: { width: 1024, mottling: 0.14, heightContrast: 1.8, snowDepth: 0.03 },
  asphalt: { width: 512, mottling: 0.05, heightContrast: 0.6 },
  line: { width: 512, mottling: 0.04, heightContrast: 0.6 },
};

export const LAYER_SURFACES = Object.keys(LAYERS) as LayerSurface[];

/** Of records 3 and 5, which then repeat every 16 m and 64 m. */
const DISTANT_WIDTH = 512;
const MIDDLE_TEXELS_PER_METRE = 32;
const FAR_TEXELS_PER_METRE = 8;
const SNOW_COLOUR = [0.68, 0.71, 0.77];
const DEAD_GROWTH_COLOUR = [1.25, 1, 0.7];

export function getLayerName(surface: LayerSurface, season: IslandSeason): string {
  return `island_${surface}_${season}`;
}

/** Returns the files of one surface in every season. */
export function writeIslandLayer(surface: LayerSurface): GameFile[] {
  const { width, mottling, heightContrast, snowDepth } = LAYERS[surface];
  const seed = 1000 * LAYER_SURFACES.indexOf(surface);
  const pattern = PATTERNS[surface](new PatternPainter(width, seed));
  const canopy = surface === 'wood' ? paintCanopy(new PatternPainter(DISTANT_WIDTH, seed)) : undefined;
  // Each image has its own noise, which is coarser the farther it is seen from.
  const nearNoise = createTilingNoise(width, 64, 2, seed + 2);
  const middleNoise = createTilingNoise(DISTANT_WIDTH, 16, 3, seed + 3);
  const farNoise = createTilingNoise(DISTANT_WIDTH, 8, 3, seed + 4);

  return ISLAND_SEASONS.flatMap((season) => {
    const isSnowy = season === 'winter' && snowDepth !== undefined;
    const near = pattern.clone();
    if (isSnowy) addSnow(near, snowDepth, nearNoise);
    const coarse = near.halve().halve().halve();
    const middle = coarse.scatterPatches(DISTANT_WIDTH, MIDDLE_TEXELS_PER_METRE);
    const far = canopy?.clone() ?? coarse.halve().halve().scatterPatches(DISTANT_WIDTH, FAR_TEXELS_PER_METRE);
    const amplitude = isSnowy ? mottling / 4 : mottling;
    addMottling(near, nearNoise, 0.7 * amplitude);
    addMottling(middle, middleNoise, amplitude);
    addMottling(far, farNoise, amplitude);
    const nearMip = near.halve();
    const images = [near, nearMip, nearMip.halve(), middle, middle.halve(), far, far.halve()];
    // Equal means in all seven records hide the boundaries of the rings, and that with the far field.
    const mean = getMeanColour(surface, season);
    return writeGroundLayer(
      getLayerName(surface, season),
      images.map((image) => image.toRecord(mean, heightContrast)),
    );
  });
}

/** Brighter patches are also yellower and higher. */
function addMottling({ data }: LayerImage, noise: Float32Array, amplitude: number): void {
  for (let texel = 0; texel < noise.length; texel++) {
    const change = amplitude * noise[texel];
    data[4 * texel] *= 1 + 1.2 * change;
    data[4 * texel + 1] *= 1 + change;
    data[4 * texel + 2] *= 1 + 0.9 * change;
    data[4 * texel + 3] += 0.6 * change;
  }
}

function addSnow(image: LayerImage, depth: number, drifts: Float32Array): void {
  const { data } = image;
  const meanLevel = image.getMeans()[3] + depth;
  for (let texel = 0, offset = 0; texel < drifts.length; texel++, offset += 4) {
    const level = meanLevel + 0.12 * drifts[texel];
    const coverage = smoothstep(0.04, -0.06, data[offset + 3] - level);
    const luminance = (data[offset] + data[offset + 1] + data[offset + 2]) / 3;
    // The snow's surface follows what it covers, and its eastern slopes are brighter.
    const slope =
      drifts[texel] - drifts[image.getOffset((texel % image.width) + 6, Math.floor(texel / image.width)) / 4];
    const light = 1 + 0.25 * slope + 0.1 * (data[offset + 3] - level);
    for (let channel = 0; channel < 3; channel++) {
      const exposed = luminance * DEAD_GROWTH_COLOUR[channel];
      data[offset + channel] = exposed + coverage * (light * SNOW_COLOUR[channel] - exposed);
    }
  }
}
