/** All of a cell's road tints as one texture array, so that its ground stays one draw call. */
import type { Raster } from '../../codecs/raster.ts';
import { resizeSwatch } from '../../image/filtering.ts';
import type { Swatch } from '../../image/swatch.ts';
import type { ProblemLog } from '../../io/errors.ts';
import { createVertexAttribute } from '../../math/geometry.ts';
import { readTiers, selectTier } from '../../world/mip-chain.ts';
import type { Surface } from '../../world/surface.ts';

export interface RoadTints {
  /** Per vertex: u, v, and the layer plus one. 0 is no tint. */
  readonly texcoords: Float32Array;
  /** RGBA8, all of one size, and treated as sRGB. */
  readonly layers: readonly Raster[];
  readonly wraps: boolean;
}

/** Our choices. A tint has little fine detail, and a cell may have dozens. */
const TINT_TIER = 3;
const MAX_TEXELS = 2 ** 21;
/** The array layer count that WebGL 2 guarantees. */
const MAX_LAYERS = 256;

export async function readRoadTints(
  surfaces: readonly Pick<Surface, 'geometry' | 'findTextures'>[],
  maxTier: number,
  log: ProblemLog,
  signal?: AbortSignal,
): Promise<RoadTints | undefined> {
  const parts = surfaces.map(({ geometry, findTextures }) => ({
    geometry,
    tiers: geometry.uvSet2 && findTextures?.().tint?.tiers,
    layer: 0,
  }));
  const swatches: Swatch[] = [];
  for (const [path, group] of Map.groupBy(parts, ({ tiers }) => tiers?.[0].path)) {
    if (!path || swatches.length === MAX_LAYERS) continue;
    const refs = group[0].tiers ?? [];
    const tier = selectTier(
      refs.map((ref) => ref.tier),
      TINT_TIER,
      maxTier,
    );
    const { value: finest } = await readTiers(refs, tier, log, signal).next();
    const layer = finest ? swatches.push(finest.swatch) : 0;
    for (const part of group) part.layer = layer;
  }
  if (swatches.length === 0) return undefined;

  const maxSize = [
    Math.max(...swatches.map(({ width }) => width)),
    Math.max(...swatches.map(({ height }) => height)),
  ];
  const scale = Math.min(Math.sqrt(MAX_TEXELS / (swatches.length * maxSize[0] * maxSize[1])), 1);
  const [width, height] = maxSize.map((size) => Math.ceil(size * scale));
  return {
    texcoords: createVertexAttribute(parts, 3, ({ geometry: { uvSet2: uvs }, layer }, vertex) =>
      uvs && layer ? [uvs[2 * vertex], uvs[2 * vertex + 1], layer] : [],
    ),
    layers: swatches.map((swatch) =>
      resizeSwatch({ ...swatch, isSrgb: true }, width, height, { isSrgb: true }),
    ),
    wraps: swatches.some(({ wraps }) => wraps),
  };
}
