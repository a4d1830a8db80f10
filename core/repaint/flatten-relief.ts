import { getStepCount, samplePlane } from '../rules/cell-planes.ts';
import type { Tier } from '../world/mip-chain.ts';
import { UNIFORM_RULE } from './block-rules.ts';
import { COLOUR_STRIDE, COVERAGE, RELIEF } from './colour-layout.ts';
import { compositeLayers, hasCoverage } from './composite.ts';
import { encodeTile } from './encode-tile.ts';
import { readGround } from './ground-colour.ts';
import { type MapTile, type PaintContext, repaintTiles } from './map-tiles.ts';
import type { PaintLayer } from './paint-stack.ts';
import { getTexelBlock, requireBinding } from './rule-layers.ts';

/** Turns a mainmap's normals towards the mesh's own, under the layers that flatten. The stored normals are in world space. */
export async function flattenRelief(mainmap: Tier, submap: Tier, context: PaintContext): Promise<Tier> {
  const flatteningLayer = context.stack.find(({ flatten }) => flatten);
  if (!flatteningLayer) return mainmap;
  const { key } = requireBinding(flatteningLayer);
  return repaintTiles(`relief ${key}`, [mainmap, submap], context, async (tile) => {
    const { grid, rect, stack } = tile;
    if (!stack.some(({ flatten }) => flatten)) return undefined;
    const ground = readGround(mainmap.swatch, submap.swatch, grid, rect);
    const colours = await compositeLayers(stack, grid, rect, ground.base, {
      isSrgb: true,
      cache: context.cache,
    });
    for (let offset = 0; offset < colours.length; offset += COLOUR_STRIDE)
      colours[offset + COVERAGE] = colours[offset + RELIEF];
    if (!hasCoverage(colours)) return undefined;
    const before = ground.mainmap.texels;
    const values = new Float32Array(before);
    await blendMeshNormals(values, { grid, rect, colours }, flatteningLayer);
    return encodeTile(mainmap.swatch, tile, { before, values, colours }, UNIFORM_RULE);
  });
}

/** Moves the normals in a mainmap's RGBA `values` towards the mesh's, by the relief channel of `colours`. */
export async function blendMeshNormals(
  values: Float32Array | Uint8ClampedArray,
  { grid, rect, colours }: Pick<MapTile, 'grid' | 'rect'> & { readonly colours: Float32Array },
  flatteningLayer: PaintLayer,
): Promise<void> {
  const { area, inputs } = requireBinding(flatteningLayer);
  const block = getTexelBlock(area, grid, rect);
  for (const [channel, plane] of (await inputs.readNormals(area, getStepCount(area, block))).entries()) {
    const normals = samplePlane(plane, area, block);
    for (let texel = 0, offset = channel; texel < normals.length; texel++, offset += 4)
      values[offset] += colours[COLOUR_STRIDE * texel + RELIEF] * (normals[texel] - values[offset]);
  }
}
