/** The colour that a pair of maps should have once painted, and how we would split it into luminance and chroma. */
import type { Tier } from '../world/mip-chain.ts';
import { COLOUR_STRIDE, COVERAGE } from './colour-layout.ts';
import { compositeLayers, compositeOpaqueTop } from './composite.ts';
import { getGrid } from './edit.ts';
import { type Ground, getChroma, type MapWindow, readGround } from './ground-colour.ts';
import { getTileSize, type MapTile, type PaintContext } from './map-tiles.ts';
import { cropPaintStack } from './paint-stack.ts';
import { smoothBorders } from './smooth-borders.ts';
import { getRectBounds, type Rect } from './texel-rect.ts';

/**
 * Our choice for the chroma's brightest channel. It is close to the game's, and leaves headroom to compensate for
 * low luminance.
 */
const CHROMA_PEAK = 0.8;
/** Below this, luminance has too few quantisation steps, so the chroma is darkened instead. */
const MIN_LUMINANCE = 0.004;

export interface PaintedGround {
  /** The paint composited over the ground. The relief is not set. */
  readonly colours: Float32Array;
  /** The paint's luminance regardless of the chroma, blended with the ground's by coverage. */
  readonly nominalLuminance: Float32Array;
  /** Unset if the paint hides the ground, which is then not decoded. */
  readonly ground?: Ground;
}

export const getBrightness = (colours: Float32Array, offset: number): number =>
  0.25 * colours[offset] + 0.65 * colours[offset + 1] + 0.1 * colours[offset + 2];

const getPeak = (colours: Float32Array, offset: number): number =>
  Math.max(colours[offset], colours[offset + 1], colours[offset + 2]);

export function computeBrightness(chroma: MapWindow): MapWindow {
  const values = new Float32Array(chroma.values.length / 3);
  for (let texel = 0; texel < values.length; texel++) values[texel] = getBrightness(chroma.values, 3 * texel);
  return { ...chroma, channelCount: 1, values };
}

export async function paintGround(
  mainmap: Tier,
  submap: Tier,
  { grid, rect, stack }: Omit<MapTile, 'key'>,
  { cache }: PaintContext,
): Promise<PaintedGround> {
  const opaqueColours = await compositeOpaqueTop(stack, grid, rect, cache);
  if (opaqueColours) {
    const colours = smoothBorders(opaqueColours, grid, rect);
    return { colours, nominalLuminance: computeOpaqueLuminance(colours) };
  }
  const ground = readGround(mainmap.swatch, submap.swatch, grid, rect);
  const composited = await compositeLayers(stack, grid, rect, ground.base, { isSrgb: true, cache });
  const colours = smoothBorders(composited, grid, rect);
  return { colours, nominalLuminance: computeNominalLuminance(colours, ground), ground };
}

/** Equals `computeNominalLuminance` where the coverage is 1. */
function computeOpaqueLuminance(colours: Float32Array): Float32Array {
  const stride = COLOUR_STRIDE;
  const nominal = new Float32Array(colours.length / stride);
  for (let texel = 0; texel < nominal.length; texel++) {
    const luminance = getPeak(colours, stride * texel) / CHROMA_PEAK;
    nominal[texel] = Math.min(Math.max(luminance, MIN_LUMINANCE), 1);
  }
  return nominal;
}

function computeNominalLuminance(colours: Float32Array, { base, luminance }: Ground): Float32Array {
  const nominal = new Float32Array(luminance.length);
  for (let texel = 0; texel < nominal.length; texel++) {
    const offset = COLOUR_STRIDE * texel;
    const covered = colours[offset + COVERAGE];
    const transmittance = 1 - covered;
    const peak = Math.max(
      colours[offset] - transmittance * base[offset],
      colours[offset + 1] - transmittance * base[offset + 1],
      colours[offset + 2] - transmittance * base[offset + 2],
    );
    const blended =
      Math.min(Math.max(peak / CHROMA_PEAK, covered * MIN_LUMINANCE), covered) +
      transmittance * luminance[texel];
    // A grade that brightens must not take the chroma past its shipped peak, or past ours if that is higher.
    const maxChroma = Math.max(getPeak(base, offset) / (luminance[texel] || 1), CHROMA_PEAK);
    nominal[texel] = Math.max(blended, Math.min(getPeak(colours, offset) / maxChroma, 1));
  }
  return nominal;
}

interface SubmapTile extends Omit<PaintedGround, 'ground'> {
  /** The chroma brightness that gives `colours` at `nominalLuminance`. */
  readonly idealBrightness: Float32Array;
}

/** The painted ground on a submap's tiles. Both maps of the pair need it, so each tile is composited once and kept. */
export class SubmapGround {
  readonly #mainmap: Tier;
  readonly #submap: Tier;
  readonly #context: PaintContext;
  readonly #tilesByOrigin = new Map<string, SubmapTile>();

  constructor(mainmap: Tier, submap: Tier, context: PaintContext) {
    this.#mainmap = mainmap;
    this.#submap = submap;
    this.#context = context;
  }

  /** `rect` must be one of the submap's tiles. */
  async readTile(rect: Rect): Promise<SubmapTile> {
    const key = `${rect.x},${rect.y}`;
    const tile = this.#tilesByOrigin.get(key) ?? (await this.#paintTile(rect));
    this.#tilesByOrigin.set(key, tile);
    return tile;
  }

  async readIdealBrightness(rect: Rect): Promise<MapWindow> {
    const { swatch } = this.#submap;
    const tileSize = getTileSize(getGrid(this.#context.uv, swatch));
    const [right, bottom] = [rect.x + rect.width, rect.y + rect.height];
    const values = new Float32Array(rect.width * rect.height);
    for (let y = rect.y - (rect.y % tileSize); y < bottom; y += tileSize) {
      for (let x = rect.x - (rect.x % tileSize); x < right; x += tileSize) {
        const { idealBrightness } = await this.readTile({ x, y, width: tileSize, height: tileSize });
        const overlap = { x: Math.max(x, rect.x), right: Math.min(x + tileSize, right) };
        for (let row = Math.max(y, rect.y); row < Math.min(y + tileSize, bottom); row++) {
          const rowStart = (row - y) * tileSize - x;
          values.set(
            idealBrightness.subarray(rowStart + overlap.x, rowStart + overlap.right),
            (row - rect.y) * rect.width + overlap.x - rect.x,
          );
        }
      }
    }
    return { size: swatch.width, rect, channelCount: 1, values };
  }

  async #paintTile(rect: Rect): Promise<SubmapTile> {
    const grid = getGrid(this.#context.uv, this.#submap.swatch);
    // A border texel's filter adds half a texel.
    const stack = cropPaintStack(this.#context.stack, getRectBounds(grid, rect, 0.5));
    const painted = await paintGround(this.#mainmap, this.#submap, { grid, rect, stack }, this.#context);
    const { colours, nominalLuminance } = painted;
    return { colours, nominalLuminance, idealBrightness: computeIdealBrightness(painted) };
  }
}

function computeIdealBrightness({ colours, nominalLuminance, ground }: PaintedGround): Float32Array {
  const ideal = ground
    ? computeBrightness(getChroma(ground.submap)).values
    : new Float32Array(nominalLuminance.length);
  for (let texel = 0; texel < ideal.length; texel++)
    if (colours[COLOUR_STRIDE * texel + COVERAGE] > 0)
      ideal[texel] = getBrightness(colours, COLOUR_STRIDE * texel) / nominalLuminance[texel];
  return ideal;
}
