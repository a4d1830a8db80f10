/**
 * Splits painted colour into a submap's chroma and a mainmap's luminance, in linear light. The game's own split is
 * unknown.
 *
 * Each map is solved against the other's decoded values, so the second absorbs the first's encoding error. Where
 * two mainmaps share a submap, as tiers 5 and 4 do, the finer is solved before the submap and the coarser after
 * it.
 */

import { encodeSrgbByte } from '../image/srgb.ts';
import type { Tier } from '../world/mip-chain.ts';
import { createMainmapRule, SUBMAP_RULE } from './block-rules.ts';
import { COLOUR_STRIDE } from './colour-layout.ts';
import { hasCoverage } from './composite.ts';
import { encodeTile } from './encode-tile.ts';
import { computeLuminance, decodeFootprint, getChroma, resampleWindow } from './ground-colour.ts';
import { type PaintContext, repaintTiles } from './map-tiles.ts';
import {
  computeBrightness,
  getBrightness,
  type PaintedGround,
  paintGround,
  SubmapGround,
} from './painted-ground.ts';
import { decodeRect, getFootprint } from './texel-rect.ts';

/** Stabilises the luminance solution where the chroma is nearly black. */
const REGULARISATION = 0.002;

/** A tile's target values. They are solved and encoded synchronously, so every tile shares one array. */
let scratchValues = new Float32Array(0);

/**
 * Returns the submap that is sampled with a mainmap: the one of its size, or else the nearest. `submaps` is
 * coarsest first.
 */
export function findPairedSubmap({ swatch }: Tier, submaps: readonly Tier[]): Tier {
  return submaps.findLast((submap) => submap.swatch.width <= swatch.width) ?? submaps[0];
}

/**
 * Returns every tier with the context's paint, by path. Both lists of tiers are coarsest first.
 *
 * @param finalByPath Tiers that another season's pair, or fitting, has made final. They are read but not changed.
 */
export async function repaintAlbedo(
  mainmaps: readonly Tier[],
  submaps: readonly Tier[],
  context: PaintContext,
  finalByPath: ReadonlyMap<string, Tier>,
): Promise<Map<string, Tier>> {
  const resultByPath = new Map(finalByPath);
  const finaliseTier = async ({ path }: Tier, repaint: () => Promise<Tier>): Promise<Tier> => {
    const tier = resultByPath.get(path) ?? (await repaint());
    resultByPath.set(path, tier);
    return tier;
  };
  for (const submap of submaps) {
    const pairedMainmaps = mainmaps.filter((mainmap) => findPairedSubmap(mainmap, submaps) === submap);
    // A submap with no mainmap of its size is sampled with a finer mainmap's mip, or with the finest mainmap.
    const primary =
      pairedMainmaps.at(-1) ??
      mainmaps.find(({ swatch }) => swatch.width >= submap.swatch.width) ??
      (mainmaps.at(-1) as Tier);
    const newSubmap = await finaliseTier(submap, async () => {
      const ground = new SubmapGround(primary, submap, context);
      const newPrimary = await finaliseTier(primary, () => repaintMainmap(primary, submap, ground, context));
      return repaintSubmap(submap, [primary, newPrimary], ground, context);
    });
    for (const mainmap of [primary, ...pairedMainmaps])
      await finaliseTier(mainmap, () => repaintMainmap(mainmap, submap, newSubmap, context));
  }
  return resultByPath;
}

/**
 * Solves the luminance against the new submap, or if there is none yet, against the ideal chroma. Keeps the normal
 * and blue.
 */
function repaintMainmap(
  mainmap: Tier,
  submap: Tier,
  chromaSource: Tier | SubmapGround,
  context: PaintContext,
): Promise<Tier> {
  const isIdeal = chromaSource instanceof SubmapGround;
  const inputs = isIdeal ? [mainmap, submap] : [mainmap, submap, chromaSource];
  return repaintTiles('mainmap', inputs, context, async (tile) => {
    const { grid, rect } = tile;
    const painted: PaintedGround =
      isIdeal && submap.swatch.width === grid.width
        ? await chromaSource.readTile(rect)
        : await paintGround(mainmap, submap, tile, context);
    if (!hasCoverage(painted.colours)) return undefined;
    const brightnessWindow = isIdeal
      ? await chromaSource.readIdealBrightness(getFootprint(rect, grid.width, submap.swatch.width))
      : computeBrightness(getChroma(decodeFootprint(chromaSource.swatch, grid, rect)));
    const before = painted.ground?.mainmap.texels ?? decodeRect(mainmap.swatch, rect);
    const values = solveLuminance(before, painted, resampleWindow(brightnessWindow, grid, rect));
    return encodeTile(
      mainmap.swatch,
      tile,
      { before, values, colours: painted.colours },
      createMainmapRule(),
    );
  });
}

/** Solves for the chroma that gives the painted colour at the luminance of `newMainmap`. Keeps alpha. */
function repaintSubmap(
  submap: Tier,
  [mainmap, newMainmap]: readonly Tier[],
  ground: SubmapGround,
  context: PaintContext,
): Promise<Tier> {
  return repaintTiles('submap', [submap, mainmap, newMainmap], context, async (tile) => {
    const { grid, rect } = tile;
    const { colours } = await ground.readTile(rect);
    if (!hasCoverage(colours)) return undefined;
    const luminance = computeLuminance(decodeFootprint(newMainmap.swatch, grid, rect), grid, rect);
    const before = decodeRect(submap.swatch, rect);
    const values = solveChroma(before, colours, luminance, submap.swatch.isSrgb);
    return encodeTile(submap.swatch, tile, { before, values, colours }, SUBMAP_RULE);
  });
}

/** Returns `texels` as floats, in an array that the next call reuses. */
function copyToScratch(texels: Uint8Array): Float32Array {
  if (scratchValues.length !== texels.length) scratchValues = new Float32Array(texels.length);
  scratchValues.set(texels);
  return scratchValues;
}

function solveLuminance(
  before: Uint8Array,
  { colours, nominalLuminance }: PaintedGround,
  chromaBrightness: Float32Array,
): Float32Array {
  const values = copyToScratch(before);
  const stride = COLOUR_STRIDE;
  for (let texel = 0; texel < chromaBrightness.length; texel++) {
    const luminance =
      (getBrightness(colours, stride * texel) + REGULARISATION * nominalLuminance[texel]) /
      (chromaBrightness[texel] + REGULARISATION);
    values[4 * texel + 3] = luminance < 1 ? 255 * Math.sqrt(luminance) : 255;
  }
  return values;
}

function solveChroma(
  before: Uint8Array,
  colours: Float32Array,
  luminance: Float32Array,
  isSrgb: boolean,
): Float32Array {
  const values = copyToScratch(before);
  for (let texel = 0; texel < luminance.length; texel++) {
    for (let channel = 0; channel < 3 && luminance[texel] > 0; channel++) {
      const chroma = colours[COLOUR_STRIDE * texel + channel] / luminance[texel];
      values[4 * texel + channel] = isSrgb ? encodeSrgbByte(chroma) : 255 * Math.min(chroma, 1);
    }
  }
  return values;
}
