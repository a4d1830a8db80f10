/** A city road, pavement or decal, which the lit view draws over the ground with its own textures. */
import type { SwatchRef } from '../../image/swatch.ts';
import {
  type Geometry,
  reverseWinding,
  stripAttributes,
  type VertexAttribute,
  type VertexAttributes,
} from '../../math/geometry.ts';
import type { XZ } from '../../math/vectors.ts';
import { getTextureKind, type RoadParameters, type RoadSlot } from '../../shading/roads.ts';
import type { TextureUse } from '../../world/mip-chain.ts';
import type { Surface, UvMapping } from '../../world/surface.ts';
import type { TextureName } from './texture-data.ts';

export interface RoadData {
  readonly isDecal: boolean;
  /** Positions, normals and indices only. */
  readonly geometry: Geometry;
  /** The vertex attributes that the textures and parameters use. */
  readonly attributes: VertexAttributes;
  readonly parameters: RoadParameters;
  readonly textures: readonly {
    readonly slot: RoadSlot;
    readonly name: TextureName;
    /** Its `position` is relative to the cell's corner. */
    readonly mapping: UvMapping;
  }[];
}

/** Returns `undefined` for a surface that keeps the far-field colour. */
export function createRoadData(
  { role, geometry, roadParameters, findTextures }: Surface,
  corner: XZ,
  registerTexture: (use: TextureUse, refs: readonly SwatchRef[]) => TextureName,
): RoadData | undefined {
  if (!roadParameters || !findTextures) return undefined;
  const textures = Object.entries(findTextures())
    .filter(([, { mapping }]) => mapping.source === 'position' || geometry[mapping.source])
    .map(([slot, texture]) => ({ ...texture, slot: slot as RoadSlot }));
  if (!textures.some(({ slot }) => slot === 'colour' || slot === 'mask')) return undefined;

  const hasVertexFade = roadParameters.hasVertexFade && geometry.vertexGreen !== undefined;
  const attributes: VertexAttribute[] = hasVertexFade ? ['vertexGreen'] : [];
  for (const { mapping } of textures) if (mapping.source !== 'position') attributes.push(mapping.source);
  return {
    isDecal: role === 'decal',
    geometry: reverseWinding(stripAttributes(geometry)),
    attributes: Object.fromEntries(attributes.map((name) => [name, geometry[name]])),
    parameters: { ...roadParameters, hasVertexFade },
    textures: textures.map(({ slot, tiers, mapping }) => ({
      slot,
      name: registerTexture(getTextureKind(slot), tiers),
      mapping: toCellSpace(mapping, corner),
    })),
  };
}

/** Reduces the offset modulo 1 in double precision: 20 km from the origin, a float could not resolve a texel. */
function toCellSpace(mapping: UvMapping, corner: XZ): UvMapping {
  if (mapping.source !== 'position') return mapping;
  const [u, v] = corner.map((metres, axis) => (metres * mapping.scale[axis] + mapping.offset[axis]) % 1);
  return { ...mapping, offset: [u, v] };
}
