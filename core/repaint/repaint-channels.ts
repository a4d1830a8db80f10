/** Edits that are written directly to one map's channels: roughness, and the raw maps. */

import { encodeSrgbByte, FRACTION_BY_BYTE, LINEAR_BY_SRGB_BYTE } from '../image/srgb.ts';
import { FULLY_ROUGH_GLOSS } from '../shading/far-field.ts';
import type { Tier } from '../world/mip-chain.ts';
import { ROUGHNESS_RULE, UNIFORM_RULE } from './block-rules.ts';
import { COLOUR_STRIDE, COVERAGE } from './colour-layout.ts';
import { compositeLayers, hasCoverage } from './composite.ts';
import { encodeTile } from './encode-tile.ts';
import { type PaintContext, repaintTiles } from './map-tiles.ts';
import { decodeRect } from './texel-rect.ts';

/** Every layer of the context's stack must have the same `map`. */
export async function repaintChannels(tier: Tier, context: PaintContext): Promise<Tier> {
  if (context.stack.length === 0) return tier;
  const isRoughness = context.stack[0].map === 'roughness';
  const { swatch } = tier;
  const channelCount = isRoughness ? 1 : 4;
  /** The stored value of a painted 1. */
  const scale = isRoughness ? FULLY_ROUGH_GLOSS : 1;
  const isSrgbChannel = (channel: number): boolean => swatch.isSrgb && channel < 3;
  return repaintTiles('channels', [tier], context, async (tile) => {
    const before = decodeRect(swatch, tile.rect);
    const texelCount = before.length / 4;
    const base = new Float32Array(COLOUR_STRIDE * texelCount);
    for (let channel = 0; channel < channelCount; channel++) {
      const valueByByte = isSrgbChannel(channel) ? LINEAR_BY_SRGB_BYTE : FRACTION_BY_BYTE;
      for (let texel = 0; texel < texelCount; texel++)
        base[COLOUR_STRIDE * texel + channel] = valueByByte[before[4 * texel + channel]] / scale;
    }
    const colours = await compositeLayers(tile.stack, tile.grid, tile.rect, base, {
      isSrgb: swatch.isSrgb && !isRoughness,
      cache: context.cache,
    });
    if (!hasCoverage(colours)) return undefined;
    const values = new Float32Array(before);
    for (let texel = 0; texel < texelCount; texel++) {
      if (colours[COLOUR_STRIDE * texel + COVERAGE] === 0) continue;
      for (let channel = 0; channel < channelCount; channel++) {
        const value = scale * colours[COLOUR_STRIDE * texel + channel];
        values[4 * texel + channel] = isSrgbChannel(channel) ? encodeSrgbByte(value) : 255 * value;
      }
    }
    return encodeTile(swatch, tile, { before, values, colours }, isRoughness ? ROUGHNESS_RULE : UNIFORM_RULE);
  });
}
