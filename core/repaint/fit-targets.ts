/**
 * What each changed block of a map should decode to, given the other map's current blocks, and the weight of each
 * error. Colour is compared as the square root of linear albedo, which is close to sRGB, and is linear in a
 * mainmap's alpha.
 */
import type { WeightedBlock } from '../codecs/refit-bc7.ts';
import { encodeSrgbByte, srgbToLinear } from '../image/srgb.ts';
import type { Tier } from '../world/mip-chain.ts';
import type { MapKind } from '../world/world.ts';
import { COLOUR_STRIDE, COVERAGE } from './colour-layout.ts';
import { compositeLayers } from './composite.ts';
import { findChangedBlocks } from './error-meter.ts';
import { computeLuminance, decodeFootprint, getChroma, readGround, resampleWindow } from './ground-colour.ts';
import { listPaintedTiles, type MapTile, type PaintContext } from './map-tiles.ts';
import { selectMapLayers } from './repaint-maps.ts';
import { smoothBorders } from './smooth-borders.ts';
import { createSharedPredicate, decodeRect } from './texel-rect.ts';

/** The versions of one tier that fitting reads. */
export interface TierVersions {
  readonly kind: MapKind;
  readonly shipped: Tier;
  /** With every edit but colour. */
  readonly base: Tier;
  /** With every edit, at full quality. */
  readonly painted: Tier;
  /** The latest result. */
  current: Tier;
}

/** The mainmaps that will be solved again for a submap, and how much of its squared error in brightness is ignored. */
interface Absorption {
  readonly absorbingMaps: readonly TierVersions[];
  readonly absorbedFraction: number;
}

type TileTargets = Pick<WeightedBlock, 'values' | 'weights'>;

/** Our choices, for channels that are not solved from the colour. */
const CHANNEL_WEIGHTS: Record<MapKind, readonly number[]> = {
  mainmap: [1, 1, 0.25, 2],
  submap: [0.4, 0.4, 0.4, 1],
  gloss: [1, 2, 2, 2],
};
/** Our choices. Unpainted texels should not change, and an error in a texel that two cells share shows as a seam. */
const UNPAINTED_WEIGHT = 1.5;
const BORDER_WEIGHT = 64;
/** These keep a chroma's weight above 0, and a luminance defined, where the other map is black. */
const [MIN_WEIGHT, REGULARISATION] = [0.01, 1e-4];
/** Values and weights are stored as 8.8 fixed point. */
const FIXED_POINT_SCALE = 256;

/** The derivative of the square root of linear light by its sRGB encoding, by byte. */
const ROOT_SLOPE_BY_SRGB_BYTE = Float32Array.from(
  { length: 256 },
  (_, byte) => 255 * (Math.sqrt(srgbToLinear((byte + 1) / 255)) - Math.sqrt(srgbToLinear(byte / 255))),
);

/** The targets of the blocks that fitting may change. */
export class BlockTargets {
  /** Ascending byte offsets. */
  readonly offsets: Int32Array;
  /** For each block of the map, its index in `offsets`, or -1. */
  readonly indexByBlock: Int32Array;
  /** For each block, 1 if a mainmap will correct its errors in brightness. */
  readonly #absorbedFlags: Uint8Array;
  readonly #absorbedFraction: number;
  readonly #values: Uint16Array;
  readonly #weights: Uint16Array;

  constructor({ shipped, painted }: TierVersions, { absorbingMaps, absorbedFraction }: Absorption) {
    this.#absorbedFraction = absorbedFraction;
    this.offsets = Int32Array.from(findChangedBlocks(shipped.swatch, painted.swatch));
    this.indexByBlock = new Int32Array(shipped.swatch.data.length / 16).fill(-1);
    for (const [index, offset] of this.offsets.entries()) this.indexByBlock[offset / 16] = index;
    this.#absorbedFlags = Uint8Array.from(this.offsets, (offset) =>
      Number(
        absorbingMaps.length > 0 &&
          absorbingMaps.every((map) => isChangedAt(map, offset, shipped.swatch.width)),
      ),
    );
    this.#values = new Uint16Array(64 * this.offsets.length);
    this.#weights = new Uint16Array(64 * this.offsets.length);
  }

  readBlock(index: number, { values, weights, discounts }: WeightedBlock): void {
    for (let n = 0, offset = 64 * index; n < 64; n++, offset++) {
      values[n] = this.#values[offset] / FIXED_POINT_SCALE;
      weights[n] = this.#weights[offset] / FIXED_POINT_SCALE;
    }
    discounts.fill(0);
    // A change of brightness is an error along the colour itself.
    for (let n = 0; n < 64 && this.#absorbedFlags[index] === 1; n += 4) {
      let squaredLength = 1;
      for (let k = n; k < n + 3; k++) squaredLength += weights[k] * values[k] * values[k];
      const scale = Math.sqrt(this.#absorbedFraction / squaredLength);
      for (let k = n; k < n + 3; k++) discounts[k] = scale * weights[k] * values[k];
    }
  }

  /** `values` and `weights` are RGBA, and cover the tile. */
  writeTile({ grid, rect }: MapTile, { values, weights }: TileTargets): void {
    const isShared = createSharedPredicate(grid);
    for (let y = rect.y, source = 0; y < rect.y + rect.height; y++) {
      for (let x = rect.x; x < rect.x + rect.width; x++, source += 4) {
        const index = this.indexByBlock[(y >> 2) * (grid.width >> 2) + (x >> 2)];
        if (index < 0) continue;
        const weightScale = FIXED_POINT_SCALE * (isShared(x) || isShared(y) ? BORDER_WEIGHT : 1);
        for (
          let channel = 0, offset = 64 * index + 16 * (y & 3) + 4 * (x & 3);
          channel < 4;
          channel++, offset++
        ) {
          this.#values[offset] = FIXED_POINT_SCALE * Math.min(values[source + channel], 255);
          this.#weights[offset] = Math.min(weightScale * weights[source + channel] + 1, 0xffff);
        }
      }
    }
  }
}

/** Returns whether paint changes the block of `map` at the corner of the block at `offset` in a map of `size`. */
function isChangedAt({ shipped, painted }: TierVersions, offset: number, size: number): boolean {
  const { width, data } = shipped.swatch;
  const [column, row] = [(offset / 16) % (size / 4), Math.floor(offset / (4 * size))];
  const start = 4 * width * Math.floor((row * width) / size) + 16 * Math.floor((column * width) / size);
  for (let n = start; n < start + 16; n++) if (data[n] !== painted.swatch.data[n]) return true;
  return false;
}

/** @param partners A mainmap's submap, or a submap's mainmaps. */
export async function computeBlockTargets(
  map: TierVersions,
  partners: readonly TierVersions[],
  absorption: Absorption,
  context: PaintContext,
): Promise<BlockTargets> {
  const targets = new BlockTargets(map, absorption);
  const inputs = [map, ...partners].map(({ base }) => base);
  for (const tile of listPaintedTiles('fit', inputs, context)) {
    const albedoTile = { ...tile, stack: tile.stack.filter((layer) => layer.map === 'albedo') };
    const solvesColour = partners.length > 0 && albedoTile.stack.length > 0;
    const values = new Float32Array(decodeRect((solvesColour ? map.base : map.painted).swatch, tile.rect));
    const weights = new Float32Array(values.length);
    const channelWeights = CHANNEL_WEIGHTS[map.kind];
    for (let offset = 0; offset < weights.length; offset++) weights[offset] = channelWeights[offset & 3];
    if (solvesColour && map.kind === 'mainmap')
      await solveLuminance(map, partners[0], albedoTile, context, { values, weights });
    else if (solvesColour) await solveChroma(map, partners, albedoTile, context, { values, weights });
    targets.writeTile(tile, { values, weights });
  }
  return targets;
}

/** Returns the painted colour, before any encoding. */
async function computeExpectedColours(
  mainmap: TierVersions,
  submap: TierVersions,
  { grid, rect, stack }: MapTile,
  { cache }: PaintContext,
): Promise<Float32Array> {
  const { base } = readGround(mainmap.base.swatch, submap.base.swatch, grid, rect);
  return smoothBorders(await compositeLayers(stack, grid, rect, base, { isSrgb: true, cache }), grid, rect);
}

const getTexelWeight = (colours: Float32Array, texel: number): number =>
  colours[COLOUR_STRIDE * texel + COVERAGE] > 0 ? 1 : UNPAINTED_WEIGHT;

/** Returns the weighted sum of the absolute colour errors of the current blocks, over painted and unpainted texels. */
export async function measureFitError(
  submap: TierVersions,
  mainmaps: readonly TierVersions[],
  context: PaintContext,
): Promise<number> {
  let sum = 0;
  for (const mainmap of mainmaps) {
    for (const tile of listPaintedTiles(
      'fit',
      [mainmap.base, submap.base],
      selectMapLayers(context, 'albedo'),
    )) {
      const expected = await computeExpectedColours(mainmap, submap, tile, context);
      const actual = readGround(mainmap.current.swatch, submap.current.swatch, tile.grid, tile.rect).base;
      for (let texel = 0; texel < tile.rect.width * tile.rect.height; texel++)
        for (let offset = COLOUR_STRIDE * texel; offset < COLOUR_STRIDE * texel + 3; offset++)
          sum +=
            getTexelWeight(expected, texel) *
            Math.abs(encodeSrgbByte(actual[offset]) - encodeSrgbByte(expected[offset]));
    }
  }
  return sum;
}

/** Sets the alpha of `values` and `weights`. */
async function solveLuminance(
  mainmap: TierVersions,
  submap: TierVersions,
  tile: MapTile,
  context: PaintContext,
  { values, weights }: TileTargets,
): Promise<void> {
  const { grid, rect } = tile;
  const colours = await computeExpectedColours(mainmap, submap, tile, context);
  const chroma = resampleWindow(getChroma(decodeFootprint(submap.current.swatch, grid, rect)), grid, rect);
  for (let texel = 0; texel < rect.width * rect.height; texel++) {
    let productSum = (REGULARISATION * values[4 * texel + 3]) / 255;
    let weight = REGULARISATION;
    for (let channel = 0; channel < 3; channel++) {
      productSum += Math.sqrt(
        chroma[3 * texel + channel] * Math.max(colours[COLOUR_STRIDE * texel + channel], 0),
      );
      weight += chroma[3 * texel + channel];
    }
    values[4 * texel + 3] = (255 * productSum) / weight;
    weights[4 * texel + 3] = weight * getTexelWeight(colours, texel);
  }
}

/** Sets the red, green and blue of `values` and `weights`, by least squares over all of `mainmaps`. */
async function solveChroma(
  submap: TierVersions,
  mainmaps: readonly TierVersions[],
  tile: MapTile,
  context: PaintContext,
  { values, weights }: TileTargets,
): Promise<void> {
  const { grid, rect } = tile;
  const texelCount = rect.width * rect.height;
  const productSums = new Float32Array(3 * texelCount);
  const weightSums = new Float32Array(texelCount);
  for (const mainmap of mainmaps) {
    const colours = await computeExpectedColours(mainmap, submap, tile, context);
    const luminance = computeLuminance(decodeFootprint(mainmap.current.swatch, grid, rect), grid, rect);
    for (let texel = 0; texel < texelCount; texel++) {
      const weight = getTexelWeight(colours, texel) / mainmaps.length;
      weightSums[texel] += weight * luminance[texel];
      for (let channel = 0; channel < 3; channel++)
        productSums[3 * texel + channel] +=
          weight * Math.sqrt(luminance[texel] * Math.max(colours[COLOUR_STRIDE * texel + channel], 0));
    }
  }
  const { isSrgb } = submap.base.swatch;
  for (let texel = 0; texel < texelCount; texel++) {
    for (let channel = 0; channel < 3 && weightSums[texel] > 0; channel++) {
      const root = productSums[3 * texel + channel] / weightSums[texel];
      const value = isSrgb ? encodeSrgbByte(root * root) : 255 * root * root;
      const slope = isSrgb ? ROOT_SLOPE_BY_SRGB_BYTE[value] : 0.5 / Math.max(root, 0.1);
      values[4 * texel + channel] = value;
      weights[4 * texel + channel] = weightSums[texel] * slope * slope + MIN_WEIGHT;
    }
  }
}
