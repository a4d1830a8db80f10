/** Reads textures and converts them to a GPU format, so that the main thread only uploads them. */
import { decodeRaster } from '../../codecs/raster.ts';
import type { Swatch, SwatchRef } from '../../image/swatch.ts';
import type { ProblemLog } from '../../io/errors.ts';
import { buildMipChain, type MipChain, readTiers, type TextureUse } from '../../world/mip-chain.ts';
import { MAP_KINDS } from '../../world/world.ts';

/** Which compressed formats a GPU supports. */
export interface GpuSupport {
  readonly bc7: boolean;
  readonly bc3: boolean;
  readonly bc3Srgb: boolean;
}

export type GpuFormat = 'bc7' | 'bc3' | 'rgba8';

export function selectGpuFormat(
  support: GpuSupport,
  { format, isSrgb, width, height }: Omit<Swatch, 'data'>,
  hasMips: boolean,
): GpuFormat {
  // WebGL accepts only whole blocks, except in the last two mips of a power of two.
  const isWholeBlocks = [width, height].every(
    (size) => size % 4 === 0 && (!hasMips || (size & (size - 1)) === 0),
  );
  if (isWholeBlocks && format === 'bc7' && support.bc7) return format;
  if (isWholeBlocks && format === 'bc3' && (isSrgb ? support.bc3Srgb : support.bc3)) return format;
  return 'rgba8';
}

/** Identifies a texture across threads. */
export interface TextureName {
  readonly path: string;
  readonly use: TextureUse;
  /** Coarsest first. */
  readonly tiers: readonly number[];
}

export interface TextureRequest {
  readonly use: TextureUse;
  /** The maximum tier to read. */
  readonly tier: number;
  readonly support: GpuSupport;
}

export async function readTexture(
  refs: readonly SwatchRef[],
  { use, tier, support }: TextureRequest,
  log: ProblemLog,
  signal?: AbortSignal,
): Promise<MipChain> {
  const isFarField = MAP_KINDS.some((kind) => kind === use);
  const tiers = await Array.fromAsync(readTiers(refs, tier, log, signal), (stored) => ({
    ...stored,
    swatch: isFarField ? { ...stored.swatch, wraps: false } : prepareRoadTexture(use, stored.swatch),
  }));
  const chain = buildMipChain(use, tiers);
  const needsDecoding =
    selectGpuFormat(support, { ...chain.levels[0], isSrgb: chain.isSrgb }, true) === 'rgba8';
  return needsDecoding ? { ...chain, levels: chain.levels.map(decodeRaster) } : chain;
}

/** Returns a string that changes whenever mods change what `readTexture` gives for `maxTier`. */
export async function readTextureVersion(
  refs: readonly SwatchRef[],
  maxTier: number,
  signal?: AbortSignal,
): Promise<string> {
  const usedRefs = refs.filter(({ tier }, index) => tier <= maxTier || index === 0);
  return (await Array.fromAsync(usedRefs, async (ref) => (await ref.findOverride?.(signal))?.version)).join();
}

/** A normal map is linear whatever its header says, and a single-channel colour is grey. */
function prepareRoadTexture(use: TextureUse, swatch: Swatch): Swatch {
  if (use === 'normal') return { ...swatch, isSrgb: false };
  if (use !== 'colour' || !/^(bc4|r8)/.test(swatch.format)) return swatch;
  const decoded = decodeRaster(swatch);
  const data = decoded.data.slice();
  for (let offset = 0; offset < data.length; offset += 4) data.fill(data[offset], offset + 1, offset + 3);
  return { ...decoded, data, wraps: swatch.wraps, isSrgb: swatch.isSrgb };
}
